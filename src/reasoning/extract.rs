//! Takes the graph out of a model's reply. This finds the fences; the parser says which lines are a graph's.

use std::sync::LazyLock;

use regex::Regex;

use super::answer::without_thinking;
use super::translator::Draft;
use crate::model::Reply;
use crate::syntax::{Document, Entry, Role};
use crate::text::pattern;

static FENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:`{3,}|~{3,})(?:[\w+-]*[ \t]*(?:\n|$))?|</?graph>"));

static UNFIT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?im)^[ \t`*>-]*unfit\b[ \t:(*`]*(.*)$"));

const QUOTES: [char; 4] = ['"', '“', '”', '\''];

/// The final graph of a reply.
pub(super) fn graph_in(reply: &Reply) -> Draft {
    let text = without_thinking(&reply.text).replace("\r\n", "\n");
    let text = unwrap_json(&text).unwrap_or(text);
    let graph = final_graph(&text);
    if let Some(reason) = unfit_reason(&text, graph.is_some()) {
        return Draft::Unfit(reason);
    }
    if reply.cut_off {
        // Only a closing fence shows that no line of a graph is still to come.
        let closed = FENCE.find_iter(&text).skip(1).step_by(2).last().map_or("", |fence| &text[..fence.end()]);
        return match last_whole_graph(&fenced(closed)).filter(asks) {
            Some(complete) => Draft::Graph(complete.to_string()),
            None => Draft::CutOff(graph.unwrap_or_default().to_string()),
        };
    }
    graph.map_or(Draft::Missing, |graph| Draft::Graph(graph.to_string()))
}

/// The text in each code fence of a reply. If that was cut off, its last fence may be open, and is left out.
pub(crate) fn closed_fences(reply: &Reply) -> Vec<String> {
    let text = without_thinking(&reply.text).replace("\r\n", "\n");
    let mut pieces: Vec<&str> = FENCE.split(&text).collect();
    pieces.pop_if(|_| reply.cut_off);
    pieces.into_iter().skip(1).step_by(2).map(str::to_owned).collect()
}

/// A graph may have a proposition named `unfit`, and a model may think better of a refusal.
fn unfit_reason(text: &str, has_graph: bool) -> Option<String> {
    let reason = UNFIT.captures_iter(text).last()?.get(1)?;
    let stands = !has_graph || reason.as_str().starts_with(QUOTES) && !asks(&Document::parse(&text[reason.end()..]));
    stands.then(|| reason.as_str().trim_end_matches([' ', '`', '*', ')', '.']).trim_matches(QUOTES).to_owned())
}

fn final_graph(text: &str) -> Option<Document> {
    let fenced = fenced(text);
    // A fence that looks like no graph at all still goes to the checker, whose errors teach the language.
    last_whole_graph(&fenced)
        .or_else(|| last_whole_graph(&unfenced(&FENCE.replace_all(text, "\n"))))
        .or_else(|| fenced.into_iter().rfind(|block| block.entries().len() > 1))
}

fn fenced(text: &str) -> Vec<Document> {
    FENCE
        .split(text)
        .skip(1)
        .step_by(2)
        .map(|block| Document::parse(unwrap_json(block).as_deref().unwrap_or(block).trim_matches('\n').trim_end()))
        .collect()
}

fn unwrap_json(text: &str) -> Option<String> {
    Some(serde_json::from_str::<serde_json::Value>(text).ok()?.get("graph")?.as_str()?.to_owned())
}

fn is_question_line(entry: &Entry) -> bool {
    entry.is_notation && entry.role.is_of_question()
}

/// Prose has labels too, such as "Note:", but a sentence's label ends in a number.
fn cites_sentence(entry: &Entry) -> bool {
    entry.labels.iter().any(|label| label.starts_with(char::is_alphabetic) && label.ends_with(char::is_numeric))
}

fn asks(block: &Document) -> bool {
    block.entries().iter().any(is_question_line)
}

fn statement_count(block: &Document) -> usize {
    let is_statement = |entry: &&Entry| !is_question_line(entry) && (entry.is_notation || cites_sentence(entry));
    block.entries().iter().filter(is_statement).count()
}

/// Not a draft before it, nor a line quoted after it. Its question may have a block of its own.
fn last_whole_graph(blocks: &[Document]) -> Option<Document> {
    blocks.iter().filter(|block| asks(block) || statement_count(block) > 0).cloned().reduce(follow)
}

/// The graph that stands once `block` has come after `earlier`.
fn follow(earlier: Document, block: Document) -> Document {
    let (old, new) = (statement_count(&earlier), statement_count(&block));
    let is_old = |entry: &Entry| earlier.contains(entry);
    match (asks(&earlier), asks(&block)) {
        (false, true) if new < old && !block.entries().iter().any(is_old) => earlier.merge(&block),
        (_, true) if new == 0 && old > 0 => {
            let is_quoted = block.entries().iter().all(|entry| entry.role == Role::Comment || is_old(entry));
            if is_quoted { earlier } else { earlier.filter(|entry| !entry.role.is_of_question()).merge(&block) }
        }
        (true, false) if new == 1 || new < old => earlier,
        _ => block,
    }
}

/// Runs of graph lines among prose. Prose inside a run becomes a comment, so that no line vanishes unseen.
fn unfenced(text: &str) -> Vec<Document> {
    let mut runs: Vec<Vec<String>> = Vec::new();
    let mut prose: Vec<&str> = Vec::new();
    let mut asked = false;
    let reply = Document::parse(text);
    for entry in reply.entries() {
        let line = entry.text.trim();
        let continues = !runs.is_empty() && prose.is_empty();
        if !(entry.is_notation || continues && !asked && cites_sentence(entry)) {
            prose.push(line);
            continue;
        }
        let line = line.trim_matches('`').to_owned();
        match runs.last_mut() {
            Some(run) if continues || !(asked && !is_question_line(entry) || run.first() == Some(&line)) => {
                let words = prose.iter().flat_map(|words| words.lines());
                run.extend(words.map(|words| format!("# {}", words.trim_start_matches(['#', ' ']))));
                asked |= is_question_line(entry);
                run.push(line);
            }
            _ => {
                asked = is_question_line(entry);
                runs.push(vec![line]);
            }
        }
        prose.clear();
    }
    runs.iter().map(|run| Document::parse(&run.join("\n"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const GRAPH: &str = "use ordering\ns1: (Kit, before, Lou)\ns2: (Lou, before, Mo)\nask (Kit, ?, Mo)";

    fn graph(reply: &str) -> Option<String> {
        match graph_in(&Reply::new(reply)) {
            Draft::Graph(graph) => Some(graph),
            _ => None,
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
}
