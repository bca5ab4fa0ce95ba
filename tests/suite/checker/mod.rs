//! Tests of the checker and its packs.
