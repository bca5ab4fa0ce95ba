//! Methods that do without the checker.
