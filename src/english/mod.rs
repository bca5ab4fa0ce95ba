//! Words, numbers, clauses and sentences of English text. It knows nothing of graphs.
//!
//! The graph language, the comparison with the text, guided translation and scoring all read English through this
//! module, so what is a number or a bound to one of them is so to all.

mod bounds;
#[cfg(feature = "reasoning")]
mod figures;
mod inflection;
mod numbers;
mod predicates;
#[cfg(feature = "reasoning")]
mod sentences;
#[cfg(all(test, feature = "reasoning"))]
mod tests;
#[cfg(feature = "reasoning")]
mod tokens;
#[cfg(feature = "reasoning")]
mod words;

pub(crate) use bounds::{BOUNDS, Bound};
pub(crate) use inflection::{plural, singulars};
pub(crate) use numbers::{cardinal, ordinal};
pub(crate) use predicates::{ends_in_preposition, takes_an_object, without_negation};
#[cfg(feature = "reasoning")]
pub(crate) use {
    bounds::bound_at,
    figures::{Stated, stated_numbers},
    inflection::stem,
    sentences::{is_question, sentences},
    tokens::{Break, Phrases, clause_break, lower_words, name_parts, plain, split_words, tokens},
    words::Words,
};

/// Abbreviations that stand before a name.
pub(crate) const TITLES: [&str; 9] = ["Mr", "Mrs", "Ms", "Mx", "Dr", "Prof", "Rev", "St", "Mt"];
