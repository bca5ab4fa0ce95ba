//! Words, each tagged with what it is to the packs and to a count.

use super::lexicon::Lexicon;
use super::vocabulary::{Entry, Vocabulary};
use crate::english::{Bound, Words, bound_at};
use crate::syntax::ast::Comparison;

/// The most words that a relation, a number or a paraphrase may take.
pub(super) const LONGEST_PHRASE: usize = 6;

/// A number with its bound: "3", or "at least 3".
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Amount {
    pub bound: Comparison,
    pub value: i64,
}

impl Amount {
    pub const fn exactly(value: i64) -> Self {
        Self { bound: Comparison::Equal, value }
    }

    pub fn at_least(value: i64) -> Self {
        Self { bound: Comparison::AtLeast, value }
    }

    pub fn is_exact(self) -> bool {
        self.bound == Comparison::Equal
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Tag {
    Name(String),
    /// A form of the pronoun class at this place in the word lists.
    Pronoun(usize),
    /// The ending `'s`.
    Possessive,
    Number(Amount),
    Known(Entry),
    /// A word of the pack that a prefix has changed, such as "half".
    Altered,
    Word,
    Mark,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    /// As written, after paraphrases.
    pub text: String,
    pub lower: String,
    pub tag: Tag,
    /// What stands between it and the token before: nothing, a space or a hyphen.
    pub gap: &'static str,
    pub sentence: usize,
    pub clause: usize,
}

pub(super) fn capitalise(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Words and marks, untagged. A hyphen inside a word becomes the gap of the word after it.
pub(super) fn split(sentence: &str, index: usize) -> Vec<Token> {
    let sentence = sentence.replace(['’', '`', '´'], "'").replace(['[', ']', '*'], "");
    let mut tokens: Vec<Token> = Vec::new();
    let mut gap = " ";
    let mut end = 0;
    for piece in crate::english::tokens(&sentence) {
        if piece.start > end {
            gap = " ";
        }
        let text = piece.text;
        end = piece.start + text.len();
        let word_follows = sentence[end..].starts_with(char::is_alphanumeric);
        if text == "-" && gap.is_empty() && word_follows {
            gap = "-";
            continue;
        }
        let ends_in_s = tokens.last().is_some_and(|last| last.lower.ends_with('s'));
        let tag = match text {
            "'s" | "'S" => Tag::Possessive,
            "'" if gap.is_empty() && ends_in_s && !word_follows => Tag::Possessive,
            _ if text.starts_with(char::is_alphanumeric) => Tag::Word,
            _ => Tag::Mark,
        };
        tokens.push(Token { text: text.to_owned(), lower: text.to_lowercase(), tag, gap, sentence: index, clause: 0 });
        gap = "";
    }
    tokens
}

/// What `find` makes of the longest phrase that the tokens begin with, and that phrase's length.
pub(super) fn longest<T>(tokens: &[Token], find: impl Fn(&str) -> Option<T>) -> Option<(T, usize)> {
    let words: Vec<&str> = tokens.iter().take(LONGEST_PHRASE).map(|token| token.lower.as_str()).collect();
    (1..=words.len()).rev().find_map(|length| Some((find(&words[..length].join(" "))?, length)))
}

pub(super) fn tag(pieces: &[Token], lexicon: &Lexicon, words: &Words, vocabulary: &Vocabulary) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut at = 0;
    while at < pieces.len() {
        let (rest, piece) = (&pieces[at..], &pieces[at]);
        let (tag, length) = if piece.tag != Tag::Word {
            let is_copula = tokens.last().is_some_and(|last| matches!(last.tag, Tag::Pronoun(_)));
            (if piece.tag == Tag::Possessive && is_copula { Tag::Word } else { piece.tag.clone() }, 1)
        } else if let Some((entry, length)) = longest(rest, |phrase| vocabulary.entry(phrase)) {
            let altered = piece.gap == "-"
                || rest.get(length).is_some_and(|next| next.gap == "-")
                || tokens.last().is_some_and(|last| lexicon.modifiers.contains(&last.lower));
            (if altered { Tag::Altered } else { Tag::Known(entry) }, length)
        } else if let Some(number) = number(rest, lexicon, words) {
            number
        } else if let Some(class) = lexicon.pronoun_class(&piece.lower) {
            (Tag::Pronoun(class), 1)
        } else {
            let is_compound = lexicon
                .modifiers
                .iter()
                .any(|prefix| piece.lower.strip_prefix(prefix).is_some_and(|rest| vocabulary.entry(rest).is_some()));
            (if is_compound { Tag::Altered } else { Tag::Word }, 1)
        };
        let mut token = Token { tag, ..piece.clone() };
        for next in &rest[1..length] {
            token.text = format!("{}{}{}", token.text, next.gap, next.text);
        }
        token.lower = token.text.to_lowercase();
        tokens.push(token);
        at += length;
    }
    tokens
}

fn number(tokens: &[Token], lexicon: &Lexicon, words: &Words) -> Option<(Tag, usize)> {
    let lower: Vec<String> = tokens.iter().take(2 * LONGEST_PHRASE).map(|token| token.lower.clone()).collect();
    let (bound, skipped) = match bound_at(&lower) {
        Some((Bound::AtLeast, length)) => (Comparison::AtLeast, length),
        Some((Bound::AtMost, length)) => (Comparison::AtMost, length),
        Some((Bound::MoreThan, length)) => (Comparison::Greater, length),
        Some((Bound::LessThan, length)) => (Comparison::Less, length),
        Some((Bound::Exactly, _)) | None => (Comparison::Equal, 0),
    };
    let rest = &lower[skipped..];
    let (value, length) = words.number_at(rest).or_else(|| lexicon.zeros.contains(rest.first()?).then_some((0, 1)))?;
    if tokens.get(skipped + length).is_some_and(|next| next.gap == "-" || lexicon.units.contains(&next.lower)) {
        return None;
    }
    Some((Tag::Number(Amount { bound, value }), skipped + length))
}
