//! Finds the final answer in a model's free reply.

use std::sync::LazyLock;

use regex::Regex;

use super::AnswerStatus;
use crate::english::{self, Words, lower_words};
use crate::model::Reply;
use crate::problem::{Problem, option_label};
use crate::text::pattern;

static THINKING: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)<(/?)(?:think|thinking|reasoning|scratchpad)>"));
static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?im)\\boxed\s*\{|<answer>|\b(?:answer|(?:correct|right|best) (?:option|choice))[*_\x22 ]*(?:[:=：]|$|(?:is|would be|must be)\b:?)",
    )
});
static MARKUP: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\\(?:boxed|text|textbf|mathbf|mathrm)\b|\\[()\[\]]|</?answer>|[*`{}$]|__"));
static BOLD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\*\*([^*\n]+)\*\*"));
static LEADING_LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?i:(?:option|choice)\s+)?[(\[]?([A-Za-z])(?:$|[)\].:,;]|\s+[-–—(]|\s+(?:is|because|since|as)\b)")
});
static NAMED_LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\(([A-Z])\)|(?i:option|choice)\s+([A-Z])\b|(?:\*\*|\$)([A-Z])[.)]?(?:\*\*|\$)|\b(?:is|be|choose|pick) ([A-Z])\.?$",
    )
});
static HEDGE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\W*[A-Z]\W*(?:or|and|/|,)\W*[A-Z]\b\W*(?:$|or\b|and\b)"));

/// A reply without its thinking blocks. A block that never closes takes the rest with it.
pub(crate) fn without_thinking(text: &str) -> String {
    let mut visible = String::new();
    let mut from = Some(0);
    for tag in THINKING.captures_iter(text) {
        let Some(whole) = tag.get(0) else { continue };
        match (from, tag[1].is_empty()) {
            (Some(start), true) => visible.push_str(&text[start..whole.start()]),
            // Some servers put the opening tag in the prompt.
            (Some(_), false) => visible.clear(),
            (None, _) => {}
        }
        from = (!tag[1].is_empty()).then_some(whole.end());
    }
    visible + from.map_or("", |start| &text[start..])
}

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
    let counts = asks_for_count(problem, words);
    let read = |candidate: &str| match problem.options.as_slice() {
        [] if counts => number(&plain(candidate), words),
        [] => Some(plain(candidate)).filter(|phrase| phrase.chars().any(char::is_alphanumeric)),
        options => option(candidate, options),
    };

    let last_marked = MARKER.find_iter(&text).last().map(|marker| marked_text(marker.as_str(), &text[marker.end()..]));
    let sentences = english::sentences(&text, words);
    let closing = sentences.last().copied().unwrap_or_default();
    let unmarked = || {
        let bold = BOLD.captures_iter(closing).last().and_then(|bold| read(&bold[1]));
        let is_definite = counts || !problem.options.is_empty() || sentences.len() == 1;
        let opening = || leading_label(&plain(text.trim().lines().next()?), problem.options.len());
        bold.or_else(|| read(closing).filter(|_| is_definite)).or_else(opening)
    };
    match last_marked {
        Some(marked) if problem.options.is_empty() && problem.documents.is_empty() => {
            read(first_sentence(marked, words))
        }
        Some(marked) => read(marked),
        None => unmarked(),
    }
    .ok_or(AnswerStatus::Unreadable)
}

/// Unlike a sentence of a problem, an answer is more likely to go on after "C." than to end there.
fn first_sentence<'a>(text: &'a str, words: &Words) -> &'a str {
    let ends_in_initial = |sentence: &&str| {
        sentence
            .trim_end_matches('.')
            .rsplit([' ', '.'])
            .next()
            .is_some_and(|last| last.len() == 1 && last.starts_with(char::is_uppercase))
    };
    let last = english::sentences(text, words).into_iter().find(|sentence| !ends_in_initial(sentence));
    last.and_then(|last| text.find(last).map(|start| &text[..start + last.len()])).unwrap_or(text)
}

fn marked_text<'a>(marker: &str, rest: &'a str) -> &'a str {
    if marker.ends_with('{') {
        let mut depth = 1;
        let closes = |letter| {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            depth == 0
        };
        return rest.split(closes).next().unwrap_or_default();
    }
    let line = rest.lines().find(|line| line.chars().any(char::is_alphanumeric)).unwrap_or_default();
    line.split("</").next().unwrap_or_default()
}

fn plain(text: &str) -> String {
    let is_wrapping = |letter: char| letter.is_whitespace() || matches!(letter, '"' | '“' | '”' | ':' | '#' | '_');
    MARKUP
        .replace_all(text, "")
        .trim_matches(is_wrapping)
        .trim_end_matches(['.', '!'])
        .trim_matches(is_wrapping)
        .to_owned()
}

/// The one number of a phrase, leaving aside its working and its reasons.
fn number(phrase: &str, words: &Words) -> Option<String> {
    let claim = phrase.split(" (").next().unwrap_or_default();
    let result = claim.rsplit('=').next().unwrap_or_default().trim();
    let said = lower_words(result);
    let decimal = |word: &&String| word.contains('.') && word.replace(',', "").parse::<f64>().is_ok();
    let leading = said.first().filter(decimal).cloned().or_else(|| Some(words.number_at(&said)?.0.to_string()));
    let whole = words.numbers_in(result).into_iter().map(|number| number.to_string());
    let mut numbers: Vec<String> = whole.chain(said.iter().filter(decimal).cloned()).collect();
    numbers.dedup();
    let sign = if result.starts_with(['-', '−']) && result.chars().nth(1).is_some_and(|c| c.is_ascii_digit()) {
        "-"
    } else {
        ""
    };
    match numbers.as_slice() {
        [only] => Some(format!("{sign}{only}")),
        _ if result.contains(" or ") || result.contains(['+', '/']) => None,
        _ => leading.map(|number| format!("{sign}{number}")),
    }
}

fn option(candidate: &str, options: &[String]) -> Option<String> {
    let phrase = plain(candidate);
    if HEDGE.is_match(&phrase) {
        return None;
    }
    let said = lower_words(&phrase);
    let by_text = || sole((0..options.len()).filter(|&index| lower_words(&options[index]) == said).map(option_label));
    let named = NAMED_LABEL.captures_iter(candidate.trim());
    let labels = named.filter_map(|found| known_label(found.iter().skip(1).flatten().next()?.as_str(), options.len()));
    let bare = || known_label(&phrase, options.len());
    bare().or_else(by_text).or_else(|| leading_label(&phrase, options.len())).or_else(|| sole(labels))
}

fn leading_label(phrase: &str, options: usize) -> Option<String> {
    known_label(&LEADING_LABEL.captures(phrase)?[1], options)
}

fn known_label(letter: &str, options: usize) -> Option<String> {
    (0..options).map(option_label).find(|label| label.eq_ignore_ascii_case(letter))
}

/// The item that all of them are.
fn sole(mut items: impl Iterator<Item = String>) -> Option<String> {
    let first = items.next()?;
    items.all(|item| item == first).then_some(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(question: &str, options: &[&str], reply: &str) -> Result<String, AnswerStatus> {
        let options = options.iter().map(|&option| option.to_owned()).collect();
        let problem = Problem { question: question.to_owned(), options, ..Problem::default() };
        final_answer(&Reply::new(reply), &problem, &Words::built_in())
    }

    #[test]
    fn reads_the_last_option() {
        for reply in [
            "B",
            "**B**",
            "So it is $B$.",
            "Hence \\boxed{\\text{B}}",
            "Only one is left: (B)",
            "(B) Lou\nKit cannot be first.",
            "The answer is A. No, wait.\n\n**Final answer:** B",
            "Answer:\n\n**(B)** because (A) fails",
            "The correct option is B, as shown.",
            "<think>Answer: A</think>Answer: b",
            "Answer: Lou",
            "{\"answer\": \"B\"}",
        ] {
            assert_eq!(read("Who?", &["Kit", "Lou", "Mo"], reply).as_deref(), Ok("B"), "{reply}");
        }
    }

    #[test]
    fn reads_the_last_number() {
        for reply in [
            "Answer: 12",
            "### Answer: twelve cats",
            "First 3, then 9. So she has 12 cats.",
            "The answer is 3 + 9 = 12.",
            "She has **12** cats and 2 dogs.",
            "Answer: 12 (3 black, 9 white)",
            "{\"answer\": \"12\"}",
        ] {
            assert_eq!(read("How many cats?", &[], reply).as_deref(), Ok("12"), "{reply}");
        }
    }

    #[test]
    fn reads_a_phrase() {
        for reply in
            ["St. Ives", "He was born there.\nAnswer: **St. Ives**.", "The answer is St. Ives. It is in Cornwall."]
        {
            assert_eq!(read("Where?", &[], reply).as_deref(), Ok("St. Ives"), "{reply}");
        }
    }

    #[test]
    fn keeps_decimals_initials_and_a_documents_units() {
        assert_eq!(read("How many hours?", &[], "Answer: 2.5 hours").as_deref(), Ok("2.5"));
        assert_eq!(read("Who?", &[], "Answer: T. R. Oakes. He wrote it.").as_deref(), Ok("T. R. Oakes"));
        let documents = vec![crate::problem::Document::default()];
        let problem = Problem { question: "How many miles?".to_owned(), documents, ..Problem::default() };
        assert_eq!(
            final_answer(&Reply::new("Answer: over 90 mi"), &problem, &Words::built_in()).as_deref(),
            Ok("over 90 mi")
        );
    }

    #[test]
    fn never_guesses() {
        for reply in
            ["", "A cat could be first.", "Answer: A or B", "Answer: F", "Both (A) and (B) work.", "<think>Answer: B"]
        {
            assert_eq!(read("Who?", &["Kit", "Lou"], reply), Err(AnswerStatus::Unreadable), "{reply}");
        }
        assert_eq!(read("How many?", &[], "Answer: 3 or 4"), Err(AnswerStatus::Unreadable));
        let cut = Reply { cut_off: true, ..Reply::new("Answer: 1") };
        assert_eq!(final_answer(&cut, &Problem::default(), &Words::built_in()), Err(AnswerStatus::CutOff));
    }
}
