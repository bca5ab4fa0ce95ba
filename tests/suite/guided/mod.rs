//! Tests of guided translation.
