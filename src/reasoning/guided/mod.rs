//! Translation in small, constrained steps, for weak models.

pub(super) const TEMPLATES: &[(&str, &str)] = super::templates![];
