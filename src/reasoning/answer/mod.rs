//! Finds the final answer in a model's free reply. A misreading skews a score unseen, so doubt gives no answer.
//!
//! This file finds the place: the last answer line, else the last "the answer is", else the reply's own conclusion.
//! `pieces` marks the numbers or options that are named there, and `claim` decides whether one of them is asserted.

mod claim;
mod pieces;

use std::sync::LazyLock;

use regex::Regex;

use self::claim::{Reader, Reading};
use self::pieces::{BOLD, MARKUP};
use super::AnswerStatus;
use crate::english::{self, Words, lower_words};
use crate::model::Reply;
pub(crate) use crate::model::without_thinking;
use crate::problem::Problem;
use crate::text::pattern;

static ANSWER_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?imx) \\boxed\s*\{ | <answer> | "(?:final_)?answer"\s*: | \bfinal\ answer[*_\ ]*(?:[:：]|is\b:?)
        | (?:^|[.!?]\ )[^\w\n]*_*(?:(?:so|thus|therefore|hence|the|my|final),?[*\ ]+)*
          (?:answer|(?:correct|right|best)\ (?:answer|option|choice))[*_\ ]*(?:[:=：]|\r?$)"#,
    )
});
static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?imx) (?: (?:^|[^\w\ ]|\b(?:the|my|our|so|correct|right|best)\b)\ *answer(?:\ to\ [^.\n]{1,60}?)?
                   | \b(?:correct|right|best)\ (?:option|choice) ) [*_\ ]*(?:[:=：]|(?:is|would\ be|must\ be)\b:?)
        | (?-i:\bAnswer:)",
    )
});
static YES_OR_NO: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^(yes|no|true|false)(?:\s*[,;:(–—.!]|\s+(?:-|because|since)\s)(.*)"));

const QUESTION_WORDS: [&str; 9] = ["how", "what", "when", "where", "which", "who", "whom", "whose", "why"];
const AUXILIARIES: [&str; 14] =
    ["are", "can", "could", "did", "do", "does", "has", "have", "is", "must", "was", "were", "will", "would"];

/// Over documents it never does: the answer is a span of their text, units and all.
pub(crate) fn asks_for_count(problem: &Problem, words: &Words) -> bool {
    problem.documents.is_empty() && words.splitting.counting.occur_in(&lower_words(&problem.question))
}

/// The answer that a reply ends on: an option's label, a number if the question counts, or else a phrase.
/// The error is [`AnswerStatus::CutOff`] or [`AnswerStatus::Unreadable`].
pub(crate) fn final_answer(reply: &Reply, problem: &Problem, words: &Words) -> Result<String, AnswerStatus> {
    if reply.cut_off {
        return Err(AnswerStatus::CutOff);
    }
    let text = without_thinking(&reply.text);
    if problem.options.is_empty() && !asks_for_count(problem, words) {
        phrase_in(&text, problem, words)
    } else {
        value_in(&text, &Reader::new(problem, words), words)
    }
    .ok_or(AnswerStatus::Unreadable)
}

/// The number that an answer to this problem asserts, in digits.
#[cfg(feature = "cli")]
pub(crate) fn number_in(answer: &str, problem: &Problem, words: &Words) -> Option<String> {
    let question = Problem { question: problem.question.clone(), ..Problem::default() };
    Reader::new(&question, words).line(answer).value()
}

fn value_in(mut text: &str, reader: &Reader, words: &Words) -> Option<String> {
    let mut is_settled = false;
    for find in [answer_line, statement] {
        let Some(marked) = find(text) else { continue };
        match reader.line(&marked.text) {
            Reading::Silent => (text, is_settled) = (marked.rest, is_settled || marked.is_binding),
            reading => return reading.value(),
        }
    }
    if is_settled { None } else { reader.conclusion(&english::sentences(text, words)) }
}

fn phrase_in(text: &str, problem: &Problem, words: &Words) -> Option<String> {
    let sentences = english::sentences(text, words);
    let phrase = match (answer_line(text).or_else(|| statement(text)), sentences.as_slice()) {
        // A title may hold a full stop.
        (Some(marked), _) if !problem.documents.is_empty() => plain(&marked.text),
        (Some(marked), _) => plain(first_sentence(&marked.text, words)),
        (None, [first, ..]) if yes_or_no(&format!("{}.", plain(first)), problem).is_some() => plain(first),
        (None, [.., last]) if BOLD.find_iter(last).count() == 1 && !claim::denies(last) => {
            plain(BOLD.find(last)?.as_str())
        }
        (None, [only]) => plain(only),
        (None, _) => return None,
    };
    let phrase = yes_or_no(&phrase, problem).unwrap_or(&phrase);
    (!phrase.is_empty()).then(|| phrase.to_owned())
}

/// The "Yes" of "Yes, she does". A list such as "yes, no, yes" is an answer as a whole.
fn yes_or_no<'a>(phrase: &'a str, problem: &Problem) -> Option<&'a str> {
    let asked = lower_words(&problem.question);
    let is_closed = asked.first().is_some_and(|first| AUXILIARIES.contains(&first.as_str()))
        || !asked.iter().any(|word| QUESTION_WORDS.contains(&word.as_str()));
    let found = YES_OR_NO.captures(phrase)?;
    let goes_on = |part: &str| match lower_words(part).as_slice() {
        [.., last] if ["yes", "no"].contains(&last.as_str()) => true,
        [first, ..] if first == "or" => true,
        [only] => ["true", "false", "unknown"].contains(&only.as_str()),
        _ => false,
    };
    (is_closed && !found[2].split(',').any(goes_on)).then_some(found.get(1)?.as_str())
}

/// What follows a mark such as "Answer:".
struct Marked<'a> {
    text: String,
    /// The reply from there on.
    rest: &'a str,
    /// Whether the model gave this as its answer. A heading may only introduce the working.
    is_binding: bool,
}

fn answer_line(text: &str) -> Option<Marked<'_>> {
    let marks: Vec<_> = ANSWER_LINE.find_iter(text).collect();
    let mark = marks.into_iter().rfind(|mark| text[mark.end()..].contains(has_meaning))?;
    let rest = &text[mark.end()..];
    if mark.as_str().ends_with('{') {
        let line = text[..mark.start()].rsplit('\n').next().unwrap_or_default();
        let earlier = line.split("\\boxed").skip(1).map(|rest| braced(rest.trim_start().trim_start_matches('{')));
        let mut boxes: Vec<&str> = earlier.chain([braced(rest)]).collect();
        boxes.dedup();
        return Some(Marked { text: boxes.join(" or "), rest, is_binding: true });
    }
    let is_binding = rest.lines().next().is_some_and(|line| line.contains(has_meaning));
    // In JSON, other fields may follow on the same line.
    let field = serde_json::Deserializer::from_str(rest).into_iter().next().filter(|_| mark.as_str().starts_with('"'));
    let text = match field {
        Some(Ok(serde_json::Value::String(text))) => text,
        Some(Ok(value)) => value.to_string(),
        _ => first_line(rest).to_owned(),
    };
    Some(Marked { text, rest, is_binding })
}

fn statement(text: &str) -> Option<Marked<'_>> {
    let marks: Vec<_> = STATEMENT.find_iter(text).collect();
    let is_meant = |mark: &regex::Match| {
        let lead_in = text[..mark.end()].rsplit(['.', '!', '?', '\n']).next().unwrap_or_default();
        let clause = lead_in.split("answer to").next().and_then(|lead_in| lead_in.rsplit([',', ';']).next());
        let clause = clause.unwrap_or_default().rsplit(" so ").next().unwrap_or_default();
        !claim::supposes(lead_in) && !claim::denies(clause)
    };
    let rest = &text[marks.into_iter().rfind(is_meant)?.end()..];
    Some(Marked { text: first_line(rest).to_owned(), rest, is_binding: false })
}

fn has_meaning(letter: char) -> bool {
    !letter.is_whitespace() && !matches!(letter, '*' | '_' | '`' | '$' | '\\' | ':' | '#' | '-')
}

fn first_line(text: &str) -> &str {
    let line = text.lines().find(|line| plain(line).contains(has_meaning)).unwrap_or_default();
    line.split("</").next().unwrap_or_default()
}

/// The text up to the brace that closes one already open.
fn braced(text: &str) -> &str {
    let mut depth = 1;
    let closes = |letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        depth == 0
    };
    text.split(closes).next().unwrap_or_default()
}

/// Unlike a sentence of a problem, an answer is more likely to go on after "C." than to end there.
fn first_sentence<'a>(text: &'a str, words: &Words) -> &'a str {
    let ends_in_initial = |sentence: &&str| {
        let last = sentence.trim_end_matches('.').rsplit([' ', '.']).next().unwrap_or_default();
        last.len() == 1 && last.starts_with(char::is_uppercase)
    };
    let last = english::sentences(text, words).into_iter().find(|sentence| !ends_in_initial(sentence));
    last.and_then(|last| text.find(last).map(|start| &text[..start + last.len()])).unwrap_or(text)
}

fn plain(text: &str) -> String {
    let is_wrapping = |letter: char| letter.is_whitespace() || matches!(letter, '"' | '“' | '”' | ':' | '#' | '_');
    let text = MARKUP.replace_all(text, "");
    let text = text.trim_matches(is_wrapping).trim_end_matches(['.', '!']).trim_matches(is_wrapping);
    let inside = text.strip_prefix('<').and_then(|text| text.strip_suffix('>'));
    inside.filter(|inside| inside.starts_with(char::is_alphanumeric)).unwrap_or(text).to_owned()
}
