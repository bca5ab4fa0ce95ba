//! Tests of the checker and its packs.

mod limits;
mod properties;
