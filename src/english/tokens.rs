//! Text as words, numerals and marks, and where its clauses break.

use std::ops::Range;

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

const APOSTROPHES: [char; 2] = ['\'', '’'];
/// After an apostrophe, each of these is a word of its own.
const CLITICS: [&str; 6] = ["s", "m", "ve", "re", "ll", "d"];

/// A word, a numeral or one mark.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub text: &'a str,
    /// Its byte offset in the text.
    pub start: usize,
}

/// Unicode's word segments without the spaces, so `1,200`, `2.5`, `don't` and `red_car` stay whole. Beyond those,
/// "Kit's" is two tokens, and a mark with no space after it still divides words.
pub(crate) fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token<'_>> = Vec::new();
    let mut push = |range: Range<usize>| match tokens.last_mut() {
        _ if text[range.clone()].trim().is_empty() => {}
        // Unicode makes a segment of each ideograph, which would take names apart.
        Some(last)
            if last.start + last.text.len() == range.start && is_word(last.text) && is_word(&text[range.clone()]) =>
        {
            last.text = &text[last.start..range.end];
        }
        _ => tokens.push(Token { text: &text[range.clone()], start: range.start }),
    };
    for (offset, segment) in text.split_word_bound_indices() {
        let mut start = offset;
        for (at, mark) in segment.char_indices() {
            let (before, after) = (&segment[..at], &segment[at + mark.len_utf8()..]);
            if APOSTROPHES.contains(&mark) && CLITICS.iter().any(|clitic| clitic.eq_ignore_ascii_case(after)) {
                push(start..offset + at);
                start = offset + at;
            } else if matches!(mark, '.' | ',' | ':' | ';') && !is_within_numeral(before, mark, after) {
                push(start..offset + at);
                start = offset + at + 1;
                push(start - 1..start);
            }
        }
        push(start..offset + segment.len());
    }
    tokens
}

fn is_word(text: &str) -> bool {
    text.starts_with(char::is_alphanumeric)
}

fn is_within_numeral(before: &str, mark: char, after: &str) -> bool {
    let digits_after = after.bytes().take(4).take_while(u8::is_ascii_digit).count();
    before.ends_with(|letter: char| letter.is_ascii_digit()) && matches!((mark, digits_after), (',', 3) | ('.', 1..))
}

impl<'a> Token<'a> {
    /// Its words, which apostrophes and underscores divide. A mark has none.
    pub fn words(self) -> impl Iterator<Item = &'a str> {
        let parts = self.text.split(|letter| letter == '_' || APOSTROPHES.contains(&letter));
        parts.filter(|part| is_word(part))
    }
}

/// The words and numerals of a text.
pub(crate) fn split_words(text: &str) -> Vec<&str> {
    tokens(text).into_iter().flat_map(Token::words).collect()
}

/// The words of a text in lower case.
pub(crate) fn lower_words(text: &str) -> Vec<String> {
    split_words(text).into_iter().map(str::to_lowercase).collect()
}

/// In lower case, with no accents or marks.
pub(crate) fn plain(text: &str) -> String {
    text.nfd().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The words of a name, which also divides at a change of case or at a digit.
pub(crate) fn name_parts(name: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for word in split_words(name) {
        let mut start = 0;
        for ((_, before), (at, letter)) in word.char_indices().zip(word.char_indices().skip(1)) {
            let starts_word = before.is_lowercase() || word[at..].chars().nth(1).is_some_and(char::is_lowercase);
            if (letter.is_uppercase() && starts_word) || before.is_alphabetic() != letter.is_alphabetic() {
                parts.push(&word[std::mem::replace(&mut start, at)..at]);
            }
        }
        parts.push(&word[start..]);
    }
    parts
}

/// How surely a token starts a clause.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Break {
    Firm,
    /// It may only join the items of a list, or enclose an aside.
    Possible,
}

/// Whether a clause starts at this lower-case token. A hyphen inside a word is not to be asked about.
pub(crate) fn clause_break(token: &str) -> Option<Break> {
    match token {
        ";" | ":" | "-" | "–" | "—" | "although" | "because" | "but" | "if" | "otherwise" | "since" | "so" | "then"
        | "though" | "unless" | "when" | "whereas" | "while" => Some(Break::Firm),
        "," | "(" | ")" | "and" => Some(Break::Possible),
        _ => None,
    }
}

/// Words and phrases to look for among lower-case words.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "Vec<String>")]
pub(crate) struct Phrases(Vec<Vec<String>>);

impl From<Vec<String>> for Phrases {
    fn from(phrases: Vec<String>) -> Self {
        Self(phrases.iter().map(|phrase| lower_words(phrase)).filter(|words| !words.is_empty()).collect())
    }
}

impl Phrases {
    pub(super) fn add(&mut self, phrase: &str) {
        self.0.push(lower_words(phrase));
    }

    pub fn contains(&self, word: &str) -> bool {
        self.0.iter().any(|phrase| phrase == &[word])
    }

    pub fn occur_in(&self, words: &[String]) -> bool {
        self.find_in(words).next().is_some()
    }

    /// Where they stand, from left to right, taking the longest at each place.
    pub fn find_in(&self, words: &[String]) -> impl Iterator<Item = Range<usize>> {
        (0..words.len()).filter_map(move |start| {
            let lengths = self.0.iter().filter(|phrase| words[start..].starts_with(phrase)).map(Vec::len);
            lengths.max().map(|length| start..start + length)
        })
    }
}
