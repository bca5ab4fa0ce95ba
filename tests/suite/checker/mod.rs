//! Tests of the checker and its packs.

mod codes;
mod commands;
mod language;
mod limits;
mod packs;
mod policies;
mod properties;
mod validate;
