//! Tests of the checker and its packs.

mod commands;
mod language;
mod limits;
mod packs;
mod properties;
