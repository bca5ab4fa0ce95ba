//! What the loop tells an observer.

use super::record::Round;
use crate::problem::Sentence;

/// Something that has just happened in the loop.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The model starts on a problem.
    #[non_exhaustive]
    Started {
        /// The problem's sentences.
        sentences: &'a [Sentence],
        /// The packs on offer.
        packs: &'a [String],
        /// Which sample this is, from 1.
        sample: usize,
        /// Whether a graph will be written. The guided mode writes none unless a pack fits the problem.
        translates: bool,
    },
    /// A graph was checked.
    #[non_exhaustive]
    Checked {
        /// The round's number, from 1.
        number: usize,
        /// The round.
        round: &'a Round,
    },
}

pub(super) type Observer = dyn Fn(Event<'_>) + Send + Sync;
