//! Divides a reply to several questions into the passage's lines and each question's own.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::extract::graph_in;
use super::{Draft, without_thinking};
use crate::model::Reply;
use crate::syntax::Document;
use crate::text::pattern;

/// Words may follow a heading only where they cannot be a statement: in a comment, or in bold.
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^(?:(?:#|\*\*|//)\W*question\s*(\d+)\s*(?:[^\w\s].*)?|\W*question\s*(\d+)\W*|\W*passage\W*)$")
});

const FENCE: &str = "```\n";

pub(super) struct Parts {
    /// Empty if the reply has none.
    pub passage: Document,
    /// By the question's 1-based number. Where a heading recurs, the last one stands.
    pub questions: BTreeMap<usize, Draft>,
    /// The reason, if the model finds the whole passage unfit.
    pub unfit: Option<String>,
}

/// The text under one heading, with fences of its own.
#[derive(Default)]
struct Section {
    question: Option<usize>,
    text: String,
}

impl Parts {
    pub fn of(reply: &Reply) -> Self {
        let mut parts = Self { passage: Document::default(), questions: BTreeMap::new(), unfit: None };
        let sections = sections(&without_thinking(&reply.text));
        let count = sections.len();
        for (Section { question, text }, place) in sections.into_iter().zip(1..) {
            let draft = graph_in(&Reply { cut_off: reply.cut_off && place == count, ..Reply::new(text) });
            match (question, draft) {
                (_, Draft::Missing) => {}
                (Some(number), draft) => _ = parts.questions.insert(number, draft),
                (None, Draft::Graph(lines)) => parts.passage = Document::parse(&lines),
                (None, Draft::Unfit(reason)) => parts.unfit = Some(reason),
                (None, Draft::CutOff(_)) => {}
            }
        }
        parts
    }
}

fn sections(reply: &str) -> Vec<Section> {
    let (mut sections, mut current) = (Vec::new(), Section::default());
    // Where in `current` the fence that is now open began.
    let mut open_fence: Option<usize> = None;
    for line in reply.lines() {
        let trimmed = line.trim();
        if trimmed.starts_with("```") || trimmed.starts_with("~~~") {
            open_fence = if open_fence.is_some() { None } else { Some(current.text.len()) };
            current.text += FENCE;
        } else if let Some(heading) = HEADING.captures(trimmed) {
            let number = heading.get(1).or(heading.get(2));
            let question = number.map(|number| number.as_str().parse().unwrap_or(usize::MAX));
            let text = if open_fence.is_some() { FENCE.to_owned() } else { String::new() };
            let mut ended = std::mem::replace(&mut current, Section { question, text });
            ended.text += &current.text;
            // A second fence that leads up to a heading starts the reply over, with the passage.
            let restart = open_fence.filter(|&start| ended.text[..start].contains(FENCE));
            let passage = restart.map(|start| Section { question: None, text: ended.text.split_off(start) });
            sections.push(ended);
            sections.extend(passage);
            open_fence = open_fence.map(|_| 0);
        } else {
            current.text += line;
            current.text.push('\n');
        }
    }
    sections.push(current);
    sections
}
