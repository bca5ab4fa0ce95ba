//! Resolves names and types into the relation graph. Knows nothing of Z3.

pub(crate) mod names;
pub(crate) mod value;
