//! Divides a problem's text into its parts, and numbers its sentences.

use std::sync::LazyLock;

use regex::Regex;

use super::{Problem, Sentence};
use crate::english::Words;
use crate::text::pattern;

/// How many bytes before a mark decide whether it ends a sentence.
const LOOK_BACK: usize = 80;

static BULLET: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:[-*•–]|\(?\d{1,3}[.)]|s\d{1,4}:)\s+"));
static TERMINAL_CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*m|\x00"));
static OPTION_MARK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^[ \t]*(?:[-*•][ \t]+)?(?i:option[ \t]+)?\(?([A-Za-z])[.):][ \t]+|[ \t]\(?([A-Za-z])\)[ \t]*")
});

/// The label of the option at this 0-based place: A to Z, then AA and so on.
pub(crate) fn option_label(index: usize) -> String {
    let last = char::from(b'A' + (index % 26) as u8);
    if index < 26 { last.to_string() } else { format!("{}{last}", option_label(index / 26 - 1)) }
}

impl Problem {
    /// Reads a problem as a person would type it: some sentences, a question, and perhaps options marked `A.` or `(A)`.
    pub fn from_text(text: &str) -> Self {
        let text = TERMINAL_CODE.replace_all(text, "").replace("\r\n", "\n").replace('\r', "\n");
        let (body, options) = take_options(&text);
        let sentences = split(body, &Words::built_in());
        let asks = |sentence: &&str| sentence.trim_end_matches(is_closer).ends_with('?');
        let first_of_question = sentences.iter().rposition(asks).unwrap_or(sentences.len().saturating_sub(1));
        let (passage, question) = sentences.split_at(first_of_question);
        let tidy = |part: &[&str]| part.iter().map(|sentence| one_line(sentence)).collect::<Vec<_>>().join("\n");
        Self { passage: tidy(passage), documents: Vec::new(), question: tidy(question), options }
    }

    /// The documents, a paragraph each, then the sentences of the passage and of the question.
    pub(crate) fn sentences(&self, words: &Words) -> Vec<Sentence> {
        let documents = self.documents.iter().map(|document| match document.title.trim() {
            "" => (one_line(&document.text), false),
            title => (one_line(&format!("{title}: {}", document.text)), false),
        });
        let part = |text, in_question| split(text, words).into_iter().map(move |text| (one_line(text), in_question));
        documents
            .chain(part(&self.passage, false))
            .chain(part(&self.question, true))
            .enumerate()
            .map(|(index, (text, in_question))| Sentence { label: format!("s{}", index + 1), text, in_question })
            .collect()
    }
}

fn one_line(text: &str) -> String {
    TERMINAL_CODE.replace_all(text, "").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Options are the last run of marks that goes A, B, …. A question after them makes them a list in the passage.
fn take_options(text: &str) -> (&str, Vec<String>) {
    let mut run: Vec<std::ops::Range<usize>> = Vec::new();
    for mark in OPTION_MARK.captures_iter(text) {
        let (Some(whole), Some(letter)) = (mark.get(0), mark.get(1).or(mark.get(2))) else { continue };
        if letter.as_str().eq_ignore_ascii_case(&option_label(run.len())) {
            run.push(whole.range());
        } else if letter.as_str().eq_ignore_ascii_case("a") {
            run = vec![whole.range()];
        }
    }
    let [first, .., last] = run.as_slice() else { return (text, Vec::new()) };
    if text[last.end..].contains('?') && !text[..first.start].contains('?') {
        return (text, Vec::new());
    }
    let ends = run.iter().skip(1).map(|mark| mark.start).chain([text.len()]);
    (&text[..first.start], run.iter().zip(ends).map(|(mark, end)| one_line(&text[mark.end..end])).collect())
}

fn is_closer(letter: char) -> bool {
    matches!(letter, '"' | '\'' | '”' | '’' | ')' | ']')
}

/// The sentences of a text, without their bullets.
pub(crate) fn split<'a>(text: &'a str, words: &Words) -> Vec<&'a str> {
    let skip_bullet = |from: usize| {
        let from = text.len() - text[from..].trim_start().len();
        from + BULLET.find(&text[from..]).map_or(0, |bullet| bullet.end())
    };
    let mut sentences = Vec::new();
    let mut start = skip_bullet(0);
    for (at, mark) in text.char_indices() {
        if at < start || !matches!(mark, '.' | '?' | '!' | ':' | '\n' | '。' | '？') {
            continue;
        }
        let after = &text[at + mark.len_utf8()..];
        let rest = if mark == '\n' { after } else { after.trim_start_matches(is_closer) };
        let window =
            (at.saturating_sub(LOOK_BACK).max(start)..at).find(|&from| text.is_char_boundary(from)).unwrap_or(at);
        if ends_sentence(&text[window..at], mark, rest, words) {
            let end = text.len() - rest.len();
            sentences.push(text[start..end].trim());
            start = skip_bullet(end);
        }
    }
    sentences.push(text[start..].trim());
    sentences.retain(|sentence| sentence.chars().any(char::is_alphanumeric));
    sentences
}

fn ends_sentence(before: &str, mark: char, rest: &str, words: &Words) -> bool {
    let next = rest.trim_start();
    let gap = &rest[..rest.len() - next.len()];
    let last_word = before.rsplit(|c: char| !c.is_alphanumeric() && c != '.').next().unwrap_or_default();
    let last_is_in = |list: &[String]| list.iter().any(|word| word.eq_ignore_ascii_case(last_word));
    let continues = next.starts_with(char::is_lowercase);
    match mark {
        '\n' => gap.contains('\n') || BULLET.is_match(next) || !(continues || is_wrapped(before)),
        ':' => {
            let starts_list = next.split_whitespace().next().is_some_and(|first| first.ends_with(','));
            gap.contains('\n')
                || (!gap.is_empty() && !continues && !starts_list && last_is_in(&words.splitting.announcements))
        }
        '.' if last_is_in(&words.splitting.abbreviations) => false,
        '.' if gap.is_empty() => {
            let mut letters = next.chars();
            let starts_word = letters.next().is_some_and(char::is_uppercase) && letters.next() != Some('.');
            starts_word && last_word.len() > 1 && last_word.ends_with(char::is_lowercase)
        }
        // In "P.M. on Friday" the sentence goes on; a text typed all in lower case still has its ends.
        '.' => gap.contains('\n') || !(is_initial(before, last_word, next) || continues && last_word.contains('.')),
        '?' | '!' => !gap.is_empty() && !continues || gap.contains('\n'),
        _ => true,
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
    const SHORTEST_WRAPPED_LINE: usize = 60;
    let line = before.rsplit('\n').next().unwrap_or_default().trim_end();
    line.ends_with(',') || line.len() >= SHORTEST_WRAPPED_LINE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_where_a_reader_would() {
        for expected in [
            &["Dr. Roy leaves at 2 P.M. on Friday.", "Kit pays 2.50.", "Who is left?"][..],
            &["F is before G.", "If G is in Room B, so is H.", "John F. Kennedy is not."],
            &["There are three: Kit, Lou and Mo.", "These rules apply:", "Kit sings \"Why?\"", "Lou hums."],
            &["kit is first.", "lou is second."],
        ] {
            assert_eq!(split(&expected.join(" "), &Words::built_in()), expected);
        }
        assert_eq!(
            split("Clues:\n1. Kit is first\n- Lou is\nlast", &Words::built_in()),
            ["Clues:", "Kit is first", "Lou is\nlast"]
        );
    }

    #[test]
    fn finds_the_question_and_the_options() {
        for options in
            ["(A) Kit (B) Lou", "\r\nA. Kit\r\nB. Lou\r\n", "\n\na) Kit\nb) Lou", "\n- Option A: Kit\n- Option B: Lou"]
        {
            let problem = Problem::from_text(&format!("Kit beat Lou. Who won? {options}"));
            assert_eq!((problem.passage.as_str(), problem.question.as_str()), ("Kit beat Lou.", "Who won?"));
            assert_eq!(problem.options, ["Kit", "Lou"]);
        }
    }

    #[test]
    fn a_lettered_list_before_the_question_is_not_its_options() {
        assert!(Problem::from_text("We know (a) Kit beat Lou and (b) Lou beat Mo. Who won?").options.is_empty());
    }
}
