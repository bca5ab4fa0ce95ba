//! Tests of the loop and the checks against the text.
