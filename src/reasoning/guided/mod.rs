//! Translation in small, constrained steps, for weak models.
