//! Data sets, scoring and run folders.
