//! Tests of the views and exports.
