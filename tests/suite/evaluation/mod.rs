//! Tests of data sets, runs and reports.
