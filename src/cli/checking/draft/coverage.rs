//! Compares what a pack's clauses quote with the policy's sentences.

use crate::english::{Words, lower_words, sentences};
use crate::packs::Pack;
use crate::problem::Sentence;

/// A policy's sentences, as the pack accounts for them.
#[derive(Default)]
pub(super) struct Coverage {
    /// Not wholly quoted by clauses that decide something.
    pub uncovered: Vec<Sentence>,
    /// Those of them that no other clause quotes either.
    pub unquoted: Vec<Sentence>,
    /// A clause's id, and a sentence of its text that the policy does not have.
    pub misquoted: Vec<(String, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Unquoted,
    Quoted,
    Ruled,
}

impl Coverage {
    pub fn of(pack: &Pack, policy: &[Sentence], english: &Words) -> Self {
        let by_sentence: Vec<Vec<String>> = policy.iter().map(|sentence| lower_words(&sentence.text)).collect();
        let words = by_sentence.concat();
        let mut marks = vec![Mark::Unquoted; words.len()];
        let mut coverage = Self::default();
        let clauses = || pack.file.clauses.iter();
        for clause in clauses() {
            let decides = clauses().any(|other| other.id.get_ref() == clause.id.get_ref() && other.decides());
            let mark = if decides { Mark::Ruled } else { Mark::Quoted };
            for quote in sentences(clause.text.as_deref().unwrap_or_default(), english) {
                let quoted = lower_words(quote);
                // Where the policy repeats itself, one quotation covers one place.
                let places = (0..words.len()).filter(|&at| words[at..].starts_with(&quoted));
                match places.min_by_key(|&at| marks[at]) {
                    Some(at) => marks[at..at + quoted.len()].iter_mut().for_each(|old| *old = mark.max(*old)),
                    None => coverage.misquoted.push((clause.id.get_ref().clone(), quote.to_owned())),
                }
            }
        }

        let ids: Vec<String> = clauses().flat_map(|clause| lower_words(clause.id.get_ref())).collect();
        let mut rest = &marks[..];
        for (sentence, words) in policy.iter().zip(&by_sentence) {
            let (own, later) = rest.split_at(words.len());
            rest = later;
            let numbering = words.iter().take_while(|word| ids.contains(word)).count();
            let least = own[numbering..].iter().min().copied().unwrap_or(Mark::Ruled);
            if least < Mark::Ruled {
                coverage.uncovered.push(sentence.clone());
            }
            if least < Mark::Quoted {
                coverage.unquoted.push(sentence.clone());
            }
        }
        coverage
    }
}
