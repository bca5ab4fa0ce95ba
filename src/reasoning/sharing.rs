//! Which lines of a graph are its passage's, and so go to the passage's other questions.
//!
//! A question's supposition that reached another question would give a wrong proof. So a line is shared only if it is
//! known to be the passage's: it cites the passage and nothing else, or the lines that do have no meaning without it.

use crate::problem::Sentence;
use crate::syntax::ast::{Choice, Expr, ExprKind, StatementKind};
use crate::syntax::{Document, Entry, Role};
use crate::values::names::{fold, singulars};

/// A graph, divided between its passage and its question.
#[derive(Clone)]
pub(super) struct Division {
    pub passage: Document,
    /// All other lines.
    pub question: Document,
    /// The claims among those that may be the passage's after all. If there are any, `passage` may be incomplete.
    pub doubtful: Document,
}

impl Division {
    pub fn of(graph: &Document, sentences: &[Sentence]) -> Self {
        let cites_only = |entry: &Entry, in_question: bool| {
            let part = sentences.iter().filter(|sentence| sentence.in_question == in_question);
            let is_in_part = |label: &String| part.clone().any(|sentence| sentence.label.eq_ignore_ascii_case(label));
            !entry.labels.is_empty() && entry.labels.iter().all(is_in_part)
        };
        let entries = graph.entries();
        let is_cited = |entry: &Entry| match entry.role {
            Role::Use => !cites_only(entry, true),
            Role::Claim | Role::Define => cites_only(entry, false),
            Role::Comment | Role::Question | Role::Option(_) => false,
        };
        let mut is_shared: Vec<bool> = entries.iter().map(is_cited).collect();
        let may_be_shared = |entry: &Entry| {
            entry.labels.is_empty() && (entry.role == Role::Define || declares_for_passage(entry, graph, sentences))
        };
        let candidates: Vec<usize> = (0..entries.len()).filter(|&index| may_be_shared(&entries[index])).collect();
        include_needed(entries, &mut is_shared, &candidates);
        // A comment goes with the line below it.
        for index in (1..entries.len()).rev().filter(|&index| entries[index - 1].role == Role::Comment) {
            is_shared[index - 1] = is_shared[index];
        }

        let question = select(entries, &is_shared, false);
        let doubtful =
            question.filter(|entry| entry.role == Role::Claim && entry.statement.is_some() && !cites_only(entry, true));
        Self { passage: select(entries, &is_shared, true), question, doubtful }
    }
}

/// Whether a line that the model put before all of a passage's questions may hold for each of them. `sentences` are
/// those of the passage and of every question. What is labelled `background` supposes nothing, and is listed as a doubt.
pub(super) fn may_hold_for_all(entry: &Entry, passage: &Document, sentences: &[Sentence]) -> bool {
    let is_general = |label: &String| {
        label.eq_ignore_ascii_case("background")
            || sentences.iter().any(|sentence| !sentence.in_question && sentence.label.eq_ignore_ascii_case(label))
    };
    match entry.role {
        Role::Question | Role::Option(_) => false,
        // A line that does not parse gets an error of its own.
        Role::Claim if entry.statement.is_none() => true,
        Role::Claim if entry.labels.is_empty() => declares_for_passage(entry, passage, sentences),
        Role::Claim => entry.labels.iter().all(is_general),
        Role::Comment | Role::Use | Role::Define => true,
    }
}

/// `graph`, with those definitions of `earlier` that it uses and lacks.
pub(super) fn with_definitions(graph: Document, earlier: &Document) -> Document {
    let is_lacking = |old: &&Entry| {
        old.role == Role::Define && graph.entries().iter().all(|entry| introduced(entry) != introduced(old))
    };
    let mut entries: Vec<Entry> = earlier.entries().iter().filter(is_lacking).cloned().collect();
    let candidates: Vec<usize> = (0..entries.len()).collect();
    entries.extend_from_slice(graph.entries());
    let mut is_kept: Vec<bool> = (0..entries.len()).map(|index| index >= candidates.len()).collect();
    include_needed(&entries, &mut is_kept, &candidates);
    if is_kept[..candidates.len()].contains(&true) { select(&entries, &is_kept, true) } else { graph }
}

/// Whether a reply to a later question is a new version of the whole graph, and not lines to add to the passage's.
/// Unless a whole graph `was_asked_for`, it must cite every sentence that the passage does.
pub(super) fn is_whole(reply: &Document, passage: &Document, was_asked_for: bool) -> bool {
    let has_basis = |graph: &Document| graph.entries().iter().any(|entry| entry.role == Role::Use || declares(entry));
    let is_cited = |label: &String| reply.entries().iter().any(|entry| entry.has_label(label));
    claim_count(reply) * 2 > claim_count(passage)
        && (has_basis(reply) || !has_basis(passage))
        && (was_asked_for || passage.entries().iter().flat_map(|entry| &entry.labels).all(is_cited))
}

/// Whether `new` can be a correction of `old`: it cites the same sentence, and nothing declared would be lost.
pub(super) fn may_correct(new: &Entry, old: &Entry) -> bool {
    new.role == old.role
        && old.labels.iter().any(|label| new.has_label(label))
        && (introduced(old).is_none() || introduced(old) == introduced(new))
}

pub(super) fn claim_count(graph: &Document) -> usize {
    graph.entries().iter().filter(|entry| entry.role == Role::Claim).count()
}

fn select(entries: &[Entry], marks: &[bool], wanted: bool) -> Document {
    entries.iter().zip(marks).filter(|&(_, &mark)| mark == wanted).map(|(entry, _)| entry).collect()
}

/// Includes each candidate that introduces a name which an included entry uses.
fn include_needed(entries: &[Entry], is_included: &mut [bool], candidates: &[usize]) {
    let mut waiting: Vec<usize> = (0..entries.len()).filter(|&index| is_included[index]).collect();
    while let Some(user) = waiting.pop() {
        let used = names_used(&entries[user]);
        for &index in candidates {
            if !is_included[index] && introduced(&entries[index]).is_some_and(|name| used.contains(&name)) {
                is_included[index] = true;
                waiting.push(index);
            }
        }
    }
}

/// Whether it is the one declaration of a type or a relation, for several things that the question does not bring in.
fn declares_for_passage(entry: &Entry, graph: &Document, sentences: &[Sentence]) -> bool {
    let Some(StatementKind::Claim(claim @ Expr { kind: ExprKind::Triple(subject, _, object), .. })) = &entry.statement
    else {
        return false;
    };
    let is_general = matches!(subject.kind, ExprKind::List(_) | ExprKind::Range(..) | ExprKind::Each(_))
        || matches!(object.kind, ExprKind::Choice(Choice::Any, _));
    let is_in = |name: &str, in_question: bool| {
        let mut part = sentences.iter().filter(|sentence| sentence.in_question == in_question);
        part.any(|sentence| sentence.text.to_lowercase().contains(&name.to_lowercase()))
    };
    let mut has_newcomer = false;
    claim.walk(&mut |part| {
        if let ExprKind::List(members) = &part.kind {
            has_newcomer |=
                members.iter().filter_map(Expr::as_name).any(|name| is_in(name, true) && !is_in(name, false));
        }
    });
    let name = introduced(entry);
    is_general && !has_newcomer && graph.entries().iter().filter(|other| introduced(other) == name).count() == 1
}

fn declares(entry: &Entry) -> bool {
    entry.role == Role::Claim && introduced(entry).is_some()
}

/// The type or relation that it declares or defines.
fn introduced(entry: &Entry) -> Option<String> {
    let (triple, defines) = match entry.statement.as_ref()? {
        StatementKind::Define { head, .. } => (head, true),
        StatementKind::Claim(claim) => (claim.conjuncts()[0], false),
        _ => return None,
    };
    let ExprKind::Triple(_, relation, object) = &triple.kind else { return None };
    match object.kind {
        _ if relation.text.eq_ignore_ascii_case("is_a") => object.as_name().map(base_name),
        ExprKind::Choice(Choice::One | Choice::AtMostOne | Choice::Any, _) => Some(base_name(&relation.text)),
        _ => defines.then(|| base_name(&relation.text)),
    }
}

fn names_used(entry: &Entry) -> Vec<String> {
    let mut names = Vec::new();
    let Some(expr) = entry.statement.as_ref().and_then(StatementKind::expr) else { return names };
    expr.walk(&mut |part| match &part.kind {
        ExprKind::Name(name) => names.push(base_name(name)),
        ExprKind::Triple(_, relation, _) | ExprKind::Path(_, relation) => names.push(base_name(&relation.text)),
        ExprKind::Quantity { nouns, .. } => {
            for noun in nouns.iter().flatten().map(|noun| base_name(&noun.text)) {
                names.extend(singulars(&noun));
            }
        }
        _ => {}
    });
    names
}

/// `has_seat` and `Seat_of` speak of `seat`.
fn base_name(name: &str) -> String {
    fold(name).trim_start_matches("has_").trim_end_matches("_of").to_owned()
}
