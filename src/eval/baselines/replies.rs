//! Reads the intermediate replies of the baselines.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::pattern;

static LIST_ITEM: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[\s*#]*(?:(?i:step |q)?\d{1,2}[.):]|[-•]\s)\**\s*(\S.*)"));
static TRIPLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[^\p{L}(]*\(.+,.+,.+\)[^\p{L}]*$"));
static VERDICT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)verdict\W+(\w+)"));

/// The items of a list, or else the lines that are questions.
pub(super) fn listed_questions(reply: &str) -> Vec<&str> {
    let items: Vec<&str> = reply.lines().filter_map(|line| Some(LIST_ITEM.captures(line)?.get(1)?.as_str())).collect();
    if items.is_empty() { reply.lines().map(str::trim).filter(|line| line.ends_with('?')).collect() } else { items }
}

/// The last code fence that holds more than a verdict, or else the last run of triples.
pub(super) fn written_graph(reply: &str) -> Option<String> {
    let fences = reply.split("```").skip(1).step_by(2).map(|fence| match fence.split_once('\n') {
        Some((language, body)) if !language.contains(',') => body,
        _ => fence,
    });
    let without_verdict = |fence: &str| {
        fence.lines().filter(|line| !VERDICT.is_match(line) || TRIPLE.is_match(line)).collect::<Vec<_>>().join("\n")
    };
    if let Some(fence) = fences.map(without_verdict).filter(|fence| !fence.trim().is_empty()).last() {
        return Some(fence.trim().to_owned());
    }
    let lines: Vec<&str> = reply.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    lines.rsplit(|line| !TRIPLE.is_match(line)).find(|run| !run.is_empty()).map(|run| run.join("\n"))
}

pub(super) fn approves(review: &str) -> bool {
    let verdicts = VERDICT.captures_iter(review).map(|verdict| verdict[1].to_lowercase());
    verdicts.last().is_some_and(|verdict| verdict.starts_with("approve"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_graph_is_taken_with_or_without_a_fence() {
        let fenced = "Old:\n```\n(a, r, b)\n```\nNew:\n```text\n(a, r, c)\n```\n```\nVerdict: revised\n```";
        assert_eq!(written_graph(fenced).as_deref(), Some("(a, r, c)"));
        let bare = "(a, r, b)\nlacks a thing (or two, or three, maybe).\n1. (a, r, c)\n\n2. (c, r, d)\nDone";
        assert_eq!(written_graph(bare).as_deref(), Some("1. (a, r, c)\n2. (c, r, d)"));
        assert_eq!(written_graph("All is well."), None);
    }

    #[test]
    fn only_the_last_verdict_counts() {
        assert!(approves("**Verdict:** Approved."));
        assert!(!approves("I cannot say \"Verdict: approved\".\nVerdict: revised"));
        assert!(!approves("Verdict: not approved"));
    }

    #[test]
    fn subquestions_lose_their_numbers() {
        assert_eq!(listed_questions("Here:\n1. Who?\n**2.** When?\n- Why"), ["Who?", "When?", "Why"]);
        assert_eq!(listed_questions("First this.\nWho?"), ["Who?"]);
    }
}
