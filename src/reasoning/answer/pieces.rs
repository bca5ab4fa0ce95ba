//! Turns a stretch of a reply into words, marks and the numbers or options that it names.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::english::{Words, tokens};
use crate::problem::{option_label, without_labels};
use crate::text::pattern;

pub(super) static MARKUP: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\\(?:boxed|text|textbf|mathbf|mathrm)\b|\\[()\[\]]|</?answer>|\\?\$|[*`{}]|__"));
pub(super) static BOLD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\*\*([^*\n]+)\*\*"));
static GROUPED_DIGITS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b[0-9]{1,3}(?:(?:,?\\[,;! ]|[,' \u{a0}\u{2009}\u{202f}])[0-9]{3})+\b"));
static ASIDE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:i\.e|e\.g)\.|\s[-–]\s|\\[,;! ]"));

/// Words that may follow a label, but never the article "a" or the pronoun "I".
const AFTER_LABEL: [&str; 6] = ["and", "as", "because", "is", "or", "since"];
/// After these, "one" is a pronoun.
const BEFORE_PRONOUN: [&str; 8] = ["best", "correct", "no", "right", "that", "the", "this", "which"];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Piece {
    /// In lower case.
    Word(String),
    Mark(char),
    /// A number in digits, or the label of an option that is named by its text.
    Value(String),
    /// An option that is named by its label.
    Label(String),
}

impl Piece {
    pub fn value(&self) -> Option<&str> {
        match self {
            Self::Value(value) | Self::Label(value) => Some(value),
            Self::Word(_) | Self::Mark(_) => None,
        }
    }

    pub fn word(&self) -> Option<&str> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }

    pub fn is_among(&self, words: &[&str]) -> bool {
        self.word().is_some_and(|word| words.contains(&word))
    }
}

/// A piece, and whether it was written with a capital.
type Written = (Piece, bool);

/// The pieces of a text, in which each number is a value.
pub(super) fn with_numbers(text: &str, words: &Words) -> Vec<Piece> {
    written(text, words).into_iter().map(|(piece, _)| piece).collect()
}

fn written(text: &str, words: &Words) -> Vec<Written> {
    let text = MARKUP.replace_all(text, "");
    let text =
        GROUPED_DIGITS.replace_all(&text, |found: &Captures| found[0].replace(|c: char| !c.is_ascii_digit(), ""));
    let text = ASIDE.replace_all(&text, " — ").replace(['−', '–'], "-").replace('’', "'").replace('_', " ");
    let tokens = tokens(&text);
    let lower: Vec<String> = tokens.iter().map(|token| token.text.to_lowercase()).collect();
    let mut pieces: Vec<Written> = Vec::new();
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let is_pronoun = lower[at] == "one" && at > 0 && BEFORE_PRONOUN.contains(&lower[at - 1].as_str());
        let (piece, length) = match number_at(&lower[at..], words) {
            Some((number, length)) if !is_pronoun => {
                (Piece::Value(with_sign(number, &text[..token.start], &mut pieces)), length)
            }
            _ => match token.text.chars().next() {
                Some(mark) if token.words().next().is_none() => (Piece::Mark(mark), 1),
                _ => (Piece::Word(lower[at].clone()), 1),
            },
        };
        pieces.push((piece, token.text.starts_with(char::is_uppercase)));
        at += length;
    }
    pieces
}

/// Takes in the sign or the bare decimal point before a number. In "3-4" and "B-2" the mark is a hyphen.
fn with_sign(mut number: String, mut before: &str, pieces: &mut Vec<Written>) -> String {
    for (mark, prefix) in [('.', "0."), ('-', "-")] {
        if let Some(rest) = before.strip_suffix(mark)
            && !rest.ends_with(|letter: char| letter.is_alphanumeric() || matches!(letter, '.' | ')'))
        {
            pieces.pop();
            (number, before) = (format!("{prefix}{number}"), rest);
        }
    }
    if pieces.last().is_some_and(|(last, _)| last.is_among(&["minus", "negative"])) {
        pieces.pop();
        number.insert(0, '-');
    }
    number
}

/// The number that these tokens begin with, in digits, and how many it takes.
fn number_at(tokens: &[String], words: &Words) -> Option<(String, usize)> {
    /// No number in words is longer.
    const LONGEST: usize = 40;
    let is_numeral = tokens[0].chars().all(|letter| letter.is_ascii_digit() || letter == '.') && tokens[0] != ".";
    let is_joint = |at: usize| match tokens[at].as_str() {
        "-" => at > 0 && !is_numeral,
        // "a hundred and five", but not "one hundred and two hundred".
        "and" if at > 0 => {
            let value = |tokens| words.number_at(tokens).map(|(value, _)| value);
            let scale = value(&tokens[at - 1..at]).filter(|&scale| scale >= 100);
            value(&tokens[at + 1..]).zip(scale).is_some_and(|(rest, scale)| rest < scale)
        }
        _ => false,
    };
    if words.number_at(&tokens[..1]).is_none() {
        return is_numeral.then(|| (tokens[0].clone(), 1));
    }
    let places: Vec<usize> = (0..tokens.len().min(LONGEST)).filter(|&at| !is_joint(at)).collect();
    let joined: Vec<String> = places.iter().map(|&at| tokens[at].clone()).collect();
    let (value, length) = words.number_at(&joined)?;
    Some((value.to_string(), places[length - 1] + 1))
}

/// A problem's options, ready to be found in a reply.
pub(super) struct Options {
    texts: Vec<Vec<Piece>>,
}

impl Options {
    pub fn new(options: &[String], words: &Words) -> Self {
        let pieces = |text: &String| with_numbers(text.trim().trim_end_matches('.'), words);
        Self { texts: without_labels(options.to_vec()).iter().map(pieces).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    /// The pieces of a text, in which each option is a value. In `prose`, a bare letter may be a thing's name.
    pub fn find_in(&self, text: &str, prose: bool, words: &Words) -> Vec<Piece> {
        let (pieces, capitals): (Vec<Piece>, Vec<bool>) = written(text, words).into_iter().unzip();
        let mut found = Vec::new();
        let mut at = 0;
        while at < pieces.len() {
            let (piece, length) = match (self.label_at(&pieces, at, capitals[at], prose), self.text_at(&pieces[at..])) {
                (Some(index), None | Some((_, 1))) => {
                    (Piece::Label(option_label(index)), 1 + self.own_text(index, &pieces[at + 1..]))
                }
                (_, Some((index, length))) => (Piece::Value(option_label(index)), length),
                (None, None) => match &pieces[at] {
                    Piece::Value(number) => (Piece::Word(number.clone()), 1),
                    other => (other.clone(), 1),
                },
            };
            found.push(piece);
            at += length;
        }
        found
    }

    fn label_at(&self, pieces: &[Piece], at: usize, is_capital: bool, prose: bool) -> Option<usize> {
        let letter = pieces[at].word().filter(|word| word.len() == 1 || (is_capital && word.len() == 2))?;
        let index = (0..self.texts.len()).find(|&index| option_label(index).eq_ignore_ascii_case(letter))?;
        let (before, after) = (pieces[..at].last(), pieces.get(at + 1));
        if before.is_some_and(|before| before.is_among(&["option", "choice"])) || after == Some(&Piece::Mark(')')) {
            return Some(index);
        }
        let may_be_word = !is_capital || ["a", "i"].contains(&letter);
        let goes_on = after.is_some_and(|after| !matches!(after, Piece::Mark(_)) && !after.is_among(&AFTER_LABEL));
        let is_word = may_be_word && goes_on && self.own_text(index, &pieces[at + 1..]) == 0;
        let is_name = prose && letter != "a" && self.texts.iter().any(|text| text.contains(&pieces[at]))
            || prose && self.texts.iter().any(|text| text.last() == Some(&pieces[at]));
        (!is_word && !is_name).then_some(index)
    }

    /// The one option with the longest text that the pieces begin with, and its length.
    fn text_at(&self, pieces: &[Piece]) -> Option<(usize, usize)> {
        let fitting = || self.texts.iter().enumerate().filter(|(_, text)| !text.is_empty() && pieces.starts_with(text));
        let (index, text) = fitting().max_by_key(|(_, text)| text.len())?;
        (fitting().filter(|(_, other)| *other == text).count() == 1).then_some((index, text.len()))
    }

    /// How many of the pieces after an option's label repeat its text.
    fn own_text(&self, index: usize, pieces: &[Piece]) -> usize {
        let marks = pieces.iter().take(3).take_while(|piece| matches!(piece, Piece::Mark(_))).count();
        let text = &self.texts[index];
        (0..=marks).find(|&skipped| pieces[skipped..].starts_with(text)).map_or(0, |skipped| skipped + text.len())
    }
}
