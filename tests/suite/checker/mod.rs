//! Tests of the checker and its packs.

mod codes;
mod commands;
mod language;
mod limits;
mod packs;
mod policies;
mod properties;
mod validate;

/// A slow machine must not change a verdict.
fn unhurried() -> triplecheck::Limits {
    let mut limits = triplecheck::Limits::default();
    limits.time_ms = 600_000;
    limits
}
