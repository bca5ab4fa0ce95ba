//! The triples of a graph as they were written, on petgraph.
//!
//! A formula keeps what a line means, and forgets who was mentioned beside whom. Defaults, explanations and drawings
//! need just that, so lowering notes each triple and count here, with how its line uses it.

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use super::ir::{Noun, Term};
use crate::diagnostic::Span;
use crate::syntax::ast::Comparison;
use crate::values::{RelationId, Step, Value};

/// A value, or whatever a path from it leads to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Referent {
    pub root: Value,
    pub steps: Vec<Step>,
}

impl Referent {
    pub fn named(root: Value) -> Self {
        Self { root, steps: Vec::new() }
    }

    /// As a term, for a name or a path through units.
    pub fn individual(&self) -> Term {
        let root = Term::Constant(self.root);
        if self.steps.is_empty() {
            root
        } else {
            Term::Individual(root.into(), self.steps.iter().map(|step| step.relation).collect())
        }
    }

    pub fn of(term: &Term) -> Option<Self> {
        let (base, steps) = match term {
            Term::Constant(root) => return Some(Self::named(*root)),
            Term::Path(base, step) => (base, vec![*step]),
            Term::Individual(base, relations) => (base, relations.iter().copied().map(Step::forwards).collect()),
            _ => return None,
        };
        let mut referent = Self::of(base)?;
        referent.steps.extend(steps);
        Some(referent)
    }
}

/// How a line uses a triple.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Usage {
    Stated,
    /// Inside `or`, `not`, `if` or the like.
    #[default]
    Condition,
    /// A step of a path.
    Step,
    Asked,
}

#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub relation: RelationId,
    pub usage: Usage,
    pub line: usize,
    /// The triple that writes it; none for a step of a path.
    pub span: Option<Span>,
}

#[derive(Clone, Debug)]
pub(crate) struct WrittenCount {
    pub subject: NodeIndex,
    pub nouns: Vec<Noun>,
    pub bound: Comparison,
    /// None where it is asked for.
    pub amount: Option<i64>,
    pub usage: Usage,
    pub line: usize,
    pub span: Span,
}

#[derive(Debug, Default)]
pub(crate) struct WrittenTriples {
    pub links: DiGraph<Referent, Link>,
    pub counts: Vec<WrittenCount>,
    nodes: FxHashMap<Referent, NodeIndex>,
}

impl WrittenTriples {
    /// The lines that write a path.
    pub fn lines_of(&self, path: &Referent) -> Vec<usize> {
        let arriving =
            self.nodes.get(path).into_iter().flat_map(|&node| self.links.edges_directed(node, petgraph::Incoming));
        let mut lines: Vec<usize> =
            arriving.map(|edge| edge.weight()).filter(|link| link.usage == Usage::Step).map(|link| link.line).collect();
        lines.sort_unstable();
        lines
    }

    /// The node of a referent, linked to its root by each step of its path.
    pub fn node(&mut self, referent: &Referent, line: usize) -> NodeIndex {
        let node = *self.nodes.entry(referent.clone()).or_insert_with(|| self.links.add_node(referent.clone()));
        if let Some((step, before)) = referent.steps.split_last() {
            let base = self.node(&Referent { root: referent.root, steps: before.to_vec() }, line);
            let (subject, object) = step.orient(base, node);
            if !self.links.edges_connecting(subject, object).any(|edge| edge.weight().line == line) {
                self.links.add_edge(
                    subject,
                    object,
                    Link { relation: step.relation, usage: Usage::Step, line, span: None },
                );
            }
        }
        node
    }

    pub fn link(&mut self, subject: &Term, object: &Term, link: Link) {
        if let Some((subject, object)) = Referent::of(subject).zip(Referent::of(object)) {
            let (subject, object) = (self.node(&subject, link.line), self.node(&object, link.line));
            self.links.add_edge(subject, object, link);
        }
    }
}
