//! Methods that do without the checker.

pub(super) const TEMPLATES: &[(&str, &str)] = super::templates![];
