//! The few forms of the graph language that guided mode writes, as syntax trees.

use super::tokens::Amount;
use super::vocabulary::Vocabulary;
use crate::diagnostic::Span;
use crate::syntax::ast::{Comparison, Expr, ExprKind, Word};

const IS_A: &str = "is_a";

/// Someone by name, or by the path that leads to them from a name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Referent {
    pub root: String,
    pub path: Vec<usize>,
}

impl Referent {
    pub fn named(name: &str) -> Self {
        Self { root: name.to_owned(), path: Vec::new() }
    }

    pub fn then(&self, relation: usize) -> Self {
        Self { root: self.root.clone(), path: [&self.path[..], &[relation]].concat() }
    }

    /// As a graph writes it.
    pub fn term(&self, vocabulary: &Vocabulary) -> Expr {
        self.path.iter().fold(expr(ExprKind::Name(self.root.clone())), |term, &step| {
            expr(ExprKind::Path(Box::new(term), word(&vocabulary.relations[step].name)))
        })
    }

    pub fn aloud(&self, vocabulary: &Vocabulary) -> String {
        self.path.iter().fold(self.root.clone(), |phrase, &step| format!("{phrase}'s {}", vocabulary.word(step)))
    }

    /// The one word that a model would answer with.
    pub fn label(&self, vocabulary: &Vocabulary) -> String {
        self.path.last().map_or_else(|| self.root.clone(), |&step| vocabulary.word(step))
    }
}

pub(super) fn expr(kind: ExprKind) -> Expr {
    Expr::new(kind, Span::default())
}

pub(super) fn word(text: &str) -> Word {
    Word { text: text.to_owned(), span: Span::default() }
}

pub(super) fn triple(subject: Expr, relation: &str, object: Expr) -> Expr {
    expr(ExprKind::Triple(Box::new(subject), word(relation), Box::new(object)))
}

pub(super) fn is_a(subject: Expr, kind: &str) -> Expr {
    triple(subject, IS_A, expr(ExprKind::Name(kind.to_owned())))
}

pub(super) fn gives_type(claim: &Expr) -> bool {
    matches!(&claim.kind, ExprKind::Triple(_, relation, _) if relation.text == IS_A)
}

/// A count of nouns, each given by its words. With no amount, it is asked for.
pub(super) fn has(owner: Expr, amount: Option<Amount>, nouns: &[Vec<&str>]) -> Expr {
    let bound = amount.map_or(Comparison::Equal, |amount| amount.bound);
    let amount = Box::new(expr(amount.map_or(ExprKind::Hole, |amount| ExprKind::Number(amount.value))));
    let nouns = nouns.iter().map(|noun| noun.iter().copied().map(word).collect()).collect();
    triple(owner, "has", expr(ExprKind::Quantity { bound, amount, nouns }))
}

pub(super) fn denied_if(is_denied: bool, claim: Expr) -> Expr {
    if is_denied { expr(ExprKind::Not(Box::new(claim))) } else { claim }
}
