//! The publishers' own scores, which are stricter than ours.

use super::scoring::{accepted, overlap, token_f1, tokens};
use super::{Dataset, Record};

/// Exact match and token F1 as the publisher's own script gives them, for the sets that have one.
pub(crate) fn official_score(dataset: Dataset, record: &Record) -> Option<(bool, f64)> {
    let f1 = match dataset {
        Dataset::Hotpotqa | Dataset::TwoWiki => token_f1,
        Dataset::Musique => |answer: &str, key: &str| match (tokens(answer), tokens(key)) {
            (answer, key) if answer == key => 1.0,
            (answer, key) => overlap(&answer, key),
        },
        _ => return None,
    };
    let Some(answer) = &record.answer else { return Some((false, 0.0)) };
    let keys = || accepted(&record.item.key);
    Some((keys().any(|key| tokens(key) == tokens(answer)), keys().map(|key| f1(answer, key)).fold(0.0, f64::max)))
}
