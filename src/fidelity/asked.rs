//! Whether `ask (x, ?, y)` runs the way that the question does.

use crate::diagnostic::{Code, Diagnostic};
use crate::english::lower_words;
use crate::graph::Graph;
use crate::problem::Sentence;
use crate::syntax::ast::{Expr, ExprKind};

/// Only among nouns, where the hole is what y is to x, does the question's wording show the direction.
pub(super) fn reversed_question(graph: &Graph, sentences: &[Sentence]) -> Option<Diagnostic> {
    if graph.schema.vocabulary().next().is_none() || graph.schema.has_predicates() {
        return None;
    }
    let asking = sentences.iter().rfind(|sentence| sentence.in_question && sentence.text.contains('?'))?;
    let ask = graph.statements.iter().find(|statement| statement.is_question())?;
    let ExprKind::Triple(owner, relation, described) = &ask.expr()?.kind else { return None };
    if relation.text != "?" {
        return None;
    }
    let words = lower_words(&asking.text);
    let (first, second) = (Mention::of(owner, &words)?, Mention::of(described, &words)?);
    if !second.owns(&first) || first.owns(&second) {
        return None;
    }
    let message =
        format!("this asks what {described} is to {owner}, and {} asks the reverse: \"{}\"", asking.label, asking.text);
    let fix = format!("write `ask {owner} is the ? of {described}`");
    Some(Diagnostic::new(Code::AskMismatch, message).on_lines([ask.line()]).with_fix(fix))
}

/// The words on either side of a name that the question has just once.
struct Mention<'a> {
    before: &'a str,
    after: &'a str,
}

impl<'a> Mention<'a> {
    fn of(name: &Expr, words: &'a [String]) -> Option<Self> {
        let name = lower_words(name.as_name()?);
        let places: Vec<usize> = (0..words.len()).filter(|&at| words[at..].starts_with(&name)).collect();
        let [at] = places[..] else { return None };
        let word = |place: Option<usize>| place.and_then(|place| words.get(place)).map_or("", String::as_str);
        Some(Self { before: word(at.checked_sub(1)), after: word(Some(at + name.len())) })
    }

    /// As Bo does in "What is Al to Bo?", "Al is Bo's what?" and "Al is the what of Bo?".
    fn owns(&self, other: &Self) -> bool {
        self.before == "to" && self.after != "s" || other.after == "is" && (self.after == "s" || self.before == "of")
    }
}
