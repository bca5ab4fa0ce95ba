//! Where sentences end. Stored graphs cite sentences by number, so these rules are part of what they mean.

use std::sync::LazyLock;

use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;

use super::Words;
use crate::text::pattern;

/// How many bytes before a mark decide whether it ends a sentence.
const LOOK_BACK: usize = 80;
const SHORTEST_WRAPPED_LINE: usize = 60;
const OPENERS: [char; 4] = ['(', '[', '“', '‘'];
const CLOSERS: [char; 6] = ['"', '\'', '”', '’', ')', ']'];
/// Before a number or a word in lower case, the full stop after one of these ends no sentence.
const SHORT_DATES: [&str; 23] = [
    "Mon", "Tue", "Tues", "Wed", "Weds", "Thu", "Thur", "Thurs", "Fri", "Sat", "Sun", "Jan", "Feb", "Mar", "Apr",
    "Jun", "Jul", "Aug", "Sep", "Sept", "Oct", "Nov", "Dec",
];

static BULLET: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[-*•–]|\(?\d{1,3}[.)]|s\d{1,4}:)\s+"));

/// The sentences of a text, without their bullets.
pub(crate) fn sentences<'a>(text: &'a str, words: &Words) -> Vec<&'a str> {
    let skip_bullet = |from: usize| {
        let from = text.len() - text[from..].trim_start().len();
        from + BULLET.find(&text[from..]).map_or(0, |bullet| bullet.end())
    };
    // Unicode sees no end at a colon, before a dash or comma, or at a full stop before lower case. Lists of clues and texts
    // typed in haste have all three, so it reads a copy of the same length without those cases.
    let plain = text.replace(['.', ':'], "!").replace(['-', ',', ';'], "*").replace(['–', '—'], "•");
    let mut sentences = Vec::new();
    let mut start = skip_bullet(0);
    for (offset, piece) in plain.split_sentence_bound_indices().filter(|(_, piece)| !piece.trim().is_empty()) {
        let end = offset + piece.trim_end_matches(OPENERS).trim_end().len();
        if end > start && ends_sentence(&text[start..end], &text[end..], words) {
            sentences.push(&text[start..end]);
            start = skip_bullet(end);
        }
    }
    sentences.push(text[start..].trim());
    sentences.retain(|sentence| sentence.chars().any(char::is_alphanumeric));
    sentences
}

pub(crate) fn is_question(sentence: &str) -> bool {
    sentence.trim_end_matches(CLOSERS).ends_with('?')
}

/// Whether a boundary that Unicode proposes is a real one.
fn ends_sentence(sentence: &str, rest: &str, words: &Words) -> bool {
    let recent = &sentence[sentence.ceil_char_boundary(sentence.len().saturating_sub(LOOK_BACK))..];
    let next = rest.trim_start();
    let gap = &rest[..rest.len() - next.len()];
    let continues = next.starts_with(char::is_lowercase);
    let line_breaks = gap.matches('\n').count();
    if line_breaks > 1 || (line_breaks == 1 && (BULLET.is_match(next) || !(continues || is_wrapped(recent)))) {
        return true;
    }

    let mut letters = recent.trim_end_matches(CLOSERS).chars();
    let (mark, before) = (letters.next_back(), letters.as_str());
    let last_word = before.rsplit(|c: char| !c.is_alphanumeric() && c != '.').next().unwrap_or_default();
    let last_is_in = |list: &[String]| list.iter().any(|word| word.eq_ignore_ascii_case(last_word));
    match mark {
        Some('.') if last_is_in(&words.splitting.abbreviations) => false,
        Some('.' | ':' | '?' | '!') if line_breaks > 0 => true,
        Some('.') if SHORT_DATES.contains(&last_word) && (continues || next.starts_with(char::is_numeric)) => false,
        Some('.') if gap.is_empty() => {
            let mut letters = next.chars();
            let starts_word = letters.next().is_some_and(char::is_uppercase) && letters.next() != Some('.');
            starts_word && last_word.len() > 1 && last_word.ends_with(char::is_lowercase)
        }
        // In "P.M. on Friday" the sentence goes on; a text typed all in lower case still has its ends.
        Some('.') => !(is_initial(before, last_word, next) || continues && last_word.contains('.')),
        Some(':') if !gap.is_empty() && !continues && last_is_in(&words.splitting.announcements) => {
            !next.split_whitespace().next().is_some_and(|first| first.ends_with(','))
        }
        Some('?' | '!') => !gap.is_empty() && !continues,
        mark => matches!(mark, Some('。' | '？')),
    }
}

/// "John F. Kennedy" has an initial, but "before G. If …" and "Room B. The …" do not.
fn is_initial(before: &str, last_word: &str, next: &str) -> bool {
    let is_name = |word: &str| word.starts_with(char::is_uppercase) && word.chars().skip(1).any(char::is_lowercase);
    let earlier = before[..before.len() - last_word.len()].split_whitespace().next_back().unwrap_or_default();
    let following = next.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let is_capital = last_word.chars().count() == 1 && last_word.starts_with(char::is_uppercase);
    is_capital && is_name(earlier) && !earlier.ends_with(',') && is_name(following) && following.chars().count() > 4
}

/// Whether a line without a full stop was broken by an editor, rather than being a sentence of its own.
fn is_wrapped(before: &str) -> bool {
    let line = before.rsplit('\n').next().unwrap_or_default();
    line.ends_with(',') || line.len() >= SHORTEST_WRAPPED_LINE
}
