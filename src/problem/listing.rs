//! Finds the list of options in a problem's text.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::english::{self, Words};
use crate::text::pattern;

static MARK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?mx) ^[\ \t]*(?:[-*•][\ \t]+)?(?:\*\*)?(?i:option[\ \t]+)?[(\[]?(?<leading>[A-Za-z])[.):\]](?:\*\*)?[\ \t]*
        | (?:[\ \t]\(?|\B\()(?<inline>[A-Za-z])\)[\ \t]*",
    )
});
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix) (?:(?:^|\n)[\W_]*|(?<end>[.?!])\s+)(?:the\ )?(?:answer\ |possible\ )?(?:options|choices|answers)(?:\ are)?[*:\s]*$
        | (?-i:\s(?:Options|Choices|OPTIONS):\s*$)",
    )
});
static BULLETS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)(?:^[ \t]*[-*•][ \t]+\S.*\n?){2,}"));
static INSTRUCTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\b(?:answer|choice|letter|option|reply)"));
/// The place where a prompt waits for its reply.
static CUE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)(?:^|\n)\s*(?:answer|a)\s*:\s*$"));

/// The label of the option at this 0-based place: A to Z, then AA and so on.
pub(crate) fn option_label(index: usize) -> String {
    let last = char::from(b'A' + (index % 26) as u8);
    if index < 26 { last.to_string() } else { format!("{}{last}", option_label(index / 26 - 1)) }
}

/// A text divided around its options.
pub(super) struct Listing<'a> {
    pub before: &'a str,
    pub options: Vec<&'a str>,
    pub after: &'a str,
}

struct Mark {
    range: Range<usize>,
    letter: char,
    starts_line: bool,
}

/// Options are the last run of marks that goes A, B, …, or else bullets under a heading such as "Options:".
pub(super) fn find_options(text: &str) -> Option<Listing<'_>> {
    let text = CUE.find(text).map_or(text, |cue| &text[..cue.start()]);
    let marks: Vec<Mark> = MARK.captures_iter(text).filter_map(|found| mark(&found)).collect();
    // A mark inside an option, as in "Both (A) and (B)", does not start a line.
    let on_lines = last_listing(text, marks.iter().filter(|mark| mark.starts_line).collect());
    on_lines.or_else(|| last_listing(text, marks.iter().collect())).or_else(|| bulleted(text))
}

/// Options without their labels, if each begins with its own.
pub(crate) fn without_labels(options: Vec<String>) -> Vec<String> {
    let unlabelled = |(index, option): (usize, &String)| {
        let mark = mark(&MARK.captures(option)?)?;
        let rest = option[mark.range.end..].trim();
        let is_own = mark.range.start == 0 && option_label(index).eq_ignore_ascii_case(&mark.letter.to_string());
        (is_own && !rest.is_empty()).then(|| rest.to_owned())
    };
    options.iter().enumerate().map(unlabelled).collect::<Option<_>>().unwrap_or(options)
}

fn mark(found: &regex::Captures) -> Option<Mark> {
    let letter = found.name("leading").or(found.name("inline"))?.as_str().chars().next()?;
    Some(Mark { range: found.get(0)?.range(), letter, starts_line: found.name("leading").is_some() })
}

fn last_listing<'a>(text: &'a str, marks: Vec<&Mark>) -> Option<Listing<'a>> {
    /// Earlier runs than this many are lists of the passage.
    const MOST_RUNS: usize = 4;
    let starts = (0..marks.len()).rev().filter(|&at| marks[at].letter.eq_ignore_ascii_case(&'a')).take(MOST_RUNS);
    let run_from = |start: usize| {
        let mut run = vec![marks[start]];
        for &mark in &marks[start + 1..] {
            if mark.letter as usize == run[0].letter as usize + run.len() {
                run.push(mark);
            }
        }
        run
    };
    starts.map(run_from).find_map(|run| listing(text, &run))
}

/// The options that a run of marks begins, unless it is a list within the problem.
fn listing<'a>(text: &'a str, run: &[&Mark]) -> Option<Listing<'a>> {
    let [first, .., last] = run else { return None };
    let mut options: Vec<&str> =
        run.windows(2).map(|pair| text[pair[0].range.end..pair[1].range.start].trim()).collect();
    let rest = &text[last.range.end..];
    let (last_option, after) = rest.split_at(end_of_last(rest, &options, last.starts_line));
    options.push(last_option.trim());
    if options.iter().any(|option| ["", ",", "and", "or", "nor"].contains(option)) {
        return None;
    }
    let (before, has_heading) = without_heading(&text[..first.range.start]);
    let is_asked_later = if last.starts_line { after.contains('?') } else { rest.contains('?') };
    let goes_on = !after.trim().is_empty() && !INSTRUCTION.is_match(after);
    let is_in_sentence = !first.starts_line && first.letter == 'a' && last_option.trim_end().ends_with('.');
    let is_part_of_problem = match before.contains('?') {
        true => is_asked_later && last.starts_line && MARK.is_match(after),
        false => is_asked_later || goes_on || is_in_sentence,
    };
    (has_heading || !is_part_of_problem).then_some(Listing { before, options, after })
}

/// The last option has the shape of the others: a paragraph, a line or a sentence.
fn end_of_last(rest: &str, others: &[&str], starts_line: bool) -> usize {
    let has_lines = others.iter().any(|option| option.contains('\n'));
    let continues = |line: &&str| {
        !line.trim().is_empty()
            && (has_lines || line.starts_with(|first: char| first.is_lowercase() || first.is_whitespace()))
    };
    let skipped = rest.len() - rest.trim_start().len();
    let mut lines = rest[skipped..].split_inclusive('\n');
    let end = skipped + lines.next().map_or(0, str::len) + lines.take_while(continues).map(str::len).sum::<usize>();
    let words = Words::built_in();
    if starts_line || others.iter().any(|option| english::sentences(option, &words).len() > 1) {
        return end;
    }
    match english::sentences(&rest[..end], &words)[..] {
        [sentence, _, ..] => rest.find(sentence).map_or(end, |start| start + sentence.len()),
        _ => end,
    }
}

fn without_heading(text: &str) -> (&str, bool) {
    match HEADING
        .captures(text)
        .and_then(|found| Some(found.name("end").map_or(found.get(0)?.start(), |end| end.end())))
    {
        Some(end) => (&text[..end], true),
        None => (text, false),
    }
}

fn bulleted(text: &str) -> Option<Listing<'_>> {
    let list = BULLETS.find_iter(text).last()?;
    let (before, has_heading) = without_heading(&text[..list.start()]);
    let options =
        list.as_str().lines().filter_map(|line| line.trim().split_once([' ', '\t'])).map(|(_, option)| option);
    has_heading.then(|| Listing { before, options: options.collect(), after: &text[list.end()..] })
}
