//! Takes the graph out of a model's reply.

use std::sync::LazyLock;

use regex::Regex;

use super::{Draft, without_thinking};
use crate::model::Reply;
use crate::text::pattern;

static FENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:`{3,}|~{3,})(?:[\w+-]*[ \t]*(?:\n|$))?|</?graph>"));
static LEAD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s*(?:(?:[-*•]|\d+[.)])\s+)?[`*]*(?:([A-Za-z]{1,2}\d+\w*)\**\s*:\**\s*)?"));
static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
    let name = r#"(?:\w+|"[^"]*")"#;
    pattern(&format!(
        r"^(?:(?:not|if|define)\s*)*(?:\(.*[,<>=].*\)|(?:all|some|none|count|sum|min|max|abs)\(|{name}(?:\.{name})+\s*(?:[-+*<>=!≠≤≥]|in\b|mod\b))|^use\s+\w+(?:\s*,\s*\w+)*\W*$|^{name}\s*(?:->|→).*(?:->|→)"
    ))
});
static QUESTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:(?:ask|assume|drop)\b|option\s+\w+\s*:|(?i:ask|assume|option\s+\w+\s*:)\s*(?:\(|(?:could|must) be\b|\w+\.\w))",
    )
});

/// A line's label, and the rest of it.
pub(super) fn split_label(line: &str) -> (Option<&str>, &str) {
    let Some(lead) = LEAD.captures(line) else { return (None, line) };
    (lead.get(1).map(|label| label.as_str()), &line[lead[0].len()..])
}

/// Whether this is an `assume`, `drop`, `ask` or `option` line.
pub(super) fn is_question_line(line: &str) -> bool {
    QUESTION.is_match(split_label(line).1)
}

/// A graph's lines without spaces, comments or blank lines, for telling whether it has changed.
pub(super) fn essence(graph: &str) -> Vec<String> {
    let bare = |line: &str| {
        let mut quoted = false;
        let code = line.chars().take_while(|&letter| {
            quoted ^= letter == '"';
            quoted || letter != '#'
        });
        code.filter(|letter| !letter.is_whitespace()).collect::<String>()
    };
    graph.lines().map(bare).filter(|line| !line.is_empty()).collect()
}

fn is_graph_line(line: &str) -> bool {
    is_question_line(line) || STATEMENT.is_match(split_label(line).1)
}

/// A stretch of a reply that may be a graph.
struct Block {
    text: String,
    statements: usize,
    asks: bool,
}

impl Block {
    fn new(text: &str) -> Self {
        let is_statement =
            |line: &&str| !is_question_line(line) && (is_graph_line(line) || split_label(line).0.is_some());
        let text = text.trim_matches('\n').trim_end();
        Self {
            text: text.to_owned(),
            statements: text.lines().filter(is_statement).count(),
            asks: text.lines().any(is_question_line),
        }
    }

    fn size(&self) -> usize {
        self.statements + usize::from(self.asks)
    }
}

/// The final graph of a reply.
pub(super) fn graph_in(reply: &Reply) -> Draft {
    let text = without_thinking(&reply.text).replace("\r\n", "\n");
    let text = unwrap_json(&text).unwrap_or(text);
    let fenced: Vec<Block> = FENCE
        .split(&text)
        .skip(1)
        .step_by(2)
        .map(|block| Block::new(unwrap_json(block).as_deref().unwrap_or(block)))
        .collect();
    // A fence that looks like no graph at all still goes to the checker, whose errors teach the language.
    let graph = choose(&fenced)
        .or_else(|| choose(&unfenced(&FENCE.replace_all(&text, "\n"))))
        .or_else(|| fenced.into_iter().map(|block| block.text).rfind(|text| text.lines().count() > 1));
    match (graph, reply.cut_off) {
        (graph, true) => Draft::CutOff(graph.unwrap_or_default()),
        (Some(graph), false) => Draft::Graph(graph),
        (None, false) => Draft::Missing,
    }
}

fn unwrap_json(text: &str) -> Option<String> {
    Some(serde_json::from_str::<serde_json::Value>(text).ok()?.get("graph")?.as_str()?.to_owned())
}

/// The last whole graph: not a draft before it, nor a line quoted after it. Its question may have a block of its own.
fn choose(blocks: &[Block]) -> Option<String> {
    let mut chosen: Option<Block> = None;
    for block in blocks.iter().filter(|block| block.size() > 0) {
        let text = match &chosen {
            Some(earlier) if !earlier.asks && block.asks && !restates(block, earlier) => {
                format!("{}\n{}", earlier.text, block.text)
            }
            Some(earlier) if block.asks && block.statements == 0 && earlier.statements > 0 => {
                if essence(&block.text).iter().all(|line| essence(&earlier.text).contains(line)) {
                    continue;
                }
                let statements = earlier.text.lines().filter(|line| !is_question_line(line));
                statements.chain([block.text.as_str()]).collect::<Vec<_>>().join("\n")
            }
            Some(earlier)
                if earlier.asks && !block.asks && (block.size() == 1 || block.size() < earlier.statements) =>
            {
                continue;
            }
            _ => block.text.clone(),
        };
        chosen = Some(Block::new(&text));
    }
    chosen.map(|block| block.text)
}

/// Whether `block` is a new version of `earlier` rather than its continuation.
fn restates(block: &Block, earlier: &Block) -> bool {
    let old = essence(&earlier.text);
    block.statements >= earlier.statements || essence(&block.text).iter().any(|line| old.contains(line))
}

/// Runs of graph lines among prose. Prose inside a run becomes a comment, so that no line vanishes unseen.
fn unfenced(text: &str) -> Vec<Block> {
    let mut runs: Vec<Vec<String>> = Vec::new();
    let mut prose: Vec<&str> = Vec::new();
    let mut asked = false;
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let continues = !runs.is_empty() && prose.is_empty();
        if !(is_graph_line(line) || continues && !asked && split_label(line).0.is_some()) {
            prose.push(line);
            continue;
        }
        let line = line.trim_matches('`').to_owned();
        match runs.last_mut() {
            Some(run) if continues || !(asked && !is_question_line(&line) || run.first() == Some(&line)) => {
                run.extend(prose.iter().map(|words| format!("# {}", words.trim_start_matches(['#', ' ']))));
                asked |= is_question_line(&line);
                run.push(line);
            }
            _ => {
                asked = is_question_line(&line);
                runs.push(vec![line]);
            }
        }
        prose.clear();
    }
    runs.iter().map(|run| Block::new(&run.join("\n"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const GRAPH: &str = "use ordering\ns1: (Kit, before, Lou)\ns2: (Lou, before, Mo)\nask (Kit, ?, Mo)";

    fn graph(reply: &str) -> Option<String> {
        match graph_in(&Reply::new(reply)) {
            Draft::Graph(graph) => Some(graph),
            Draft::CutOff(_) | Draft::Missing => None,
        }
    }

    #[test]
    fn finds_the_final_graph() {
        let draft = GRAPH.replace("Lou, before", "Lou, after");
        let (statements, ask) = GRAPH.rsplit_once('\n').unwrap();
        for reply in [
            GRAPH.to_owned(),
            format!("Here it is:\n\n{GRAPH}\n\nSo Kit comes first (see above, line 2)."),
            format!("Sure.\n```graph\n{GRAPH}\n```\nDone."),
            format!("Sure: ```{GRAPH}```"),
            format!("~~~\n{GRAPH}\n~~~").replace('\n', "\r\n"),
            format!("```\n{GRAPH}"),
            format!("<graph>\n{GRAPH}\n</graph>"),
            format!("<think>```\n{draft}\n```</think>\n{GRAPH}"),
            format!("```\n{draft}\n```</think>\n{GRAPH}"),
            format!("```\n{draft}\n```\nNo, wait.\n```\n{GRAPH}\n```"),
            format!("{draft}\nNo, wait.\n{GRAPH}"),
            format!("```\n{GRAPH}\n```\nI changed\n```\ns2: (Lou, before, Mo)\n```\nand get\n```\nbefore\n```"),
            format!("```\n{GRAPH}\n```\nThe question is\n```\n{ask}\n```"),
            format!("```\n{statements}\n```\nAnd the question:\n```\n{ask}\n```"),
            format!("```json\n{}\n```", serde_json::json!({ "graph": GRAPH })),
        ] {
            assert_eq!(graph(&reply).as_deref(), Some(GRAPH), "{reply}");
        }
    }

    #[test]
    fn prose_within_an_unfenced_graph_stays_visible() {
        let found = graph("s1: (a, r, b)\nand then\ns2: (b, r, c)").unwrap();
        assert_eq!(found, "s1: (a, r, b)\n# and then\ns2: (b, r, c)");
    }

    #[test]
    fn an_answer_or_an_unfinished_thought_is_no_graph() {
        assert_eq!(graph("Assume that Kit is first. The answer is 4."), None);
        assert_eq!(graph(&format!("<think>```\n{GRAPH}\n```")), None);
    }

    #[test]
    fn a_cut_off_reply_is_never_complete() {
        let reply = Reply { cut_off: true, ..Reply::new(format!("```\n{GRAPH}\n```\nBut wait")) };
        assert!(matches!(graph_in(&reply), Draft::CutOff(_)));
    }
}
