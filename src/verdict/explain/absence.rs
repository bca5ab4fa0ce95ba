//! Warns of a `no` that rests on nothing but the silence of the lines.

use std::rc::Rc;

use crate::diagnostic::{Code, Diagnostic};
use crate::graph::Graph;
use crate::graph::ir::{Formula, ModalKind, Part, Query, Set, Term};
use crate::limits::Halt;
use crate::text::join_words;
use crate::values::RelationId;
use crate::verdict::decide::answer::{Decision, Settled};
use crate::verdict::encoded::EncodedGraph;

pub(super) fn warning(encoded: &mut EncodedGraph, decision: &Decision) -> Result<Option<Diagnostic>, Halt> {
    let graph = encoded.graph;
    let Some(settled) = decision.settled.as_ref().filter(|_| !graph.reads_documents()) else { return Ok(None) };
    for claim in denied(&decision.question.query, settled) {
        let mut opener = Opener { graph, opened: Vec::new() };
        let granted = opener.granting(&claim, true);
        if opener.opened.is_empty()
            || Part::Formula(&claim).has_modal()
            || encoded.session.could(&[&claim])?
            || !encoded.session.could(&[&granted])?
        {
            continue;
        }
        let names: Vec<String> = opener.opened.iter().map(|&id| format!("`{}`", graph.spec(id).name)).collect();
        let message = format!(
            "no line denies this: it is `no` only because nothing is taken to be {} unless a line says so",
            join_words(&names, "or")
        );
        let fix = "if what is not stated may still hold, add the line `use logic`, with any rules that the text gives";
        return Ok(Some(
            Diagnostic::new(Code::RestsOnAbsence, message).on_lines([decision.question.line]).with_fix(fix),
        ));
    }
    Ok(None)
}

/// The formulas to which the answer is `no`.
pub(super) fn denied(query: &Query, settled: &Settled) -> Vec<Formula> {
    match (query, settled) {
        (Query::List(queries), Settled::List(parts)) => {
            queries.iter().zip(parts).flat_map(|(query, part)| denied(query, part)).collect()
        }
        (Query::Truth(Formula::Modal(modal)), Settled::Truth(false)) => match &modal.kind {
            ModalKind::Could(formula) => vec![formula.clone()],
            _ => Vec::new(),
        },
        (Query::Truth(formula), Settled::Truth(false)) => vec![formula.clone()],
        (Query::Value(Term::Modal(modal)), Settled::Value(value)) => match &modal.kind {
            ModalKind::Truth(formula, [_, no, _]) if value == no => vec![formula.clone()],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

struct Opener<'g> {
    graph: &'g Graph,
    opened: Vec<RelationId>,
}

impl Opener<'_> {
    /// The formula with each test of a closed type or relation granted, where granting it helps the whole to hold.
    fn granting(&mut self, formula: &Formula, helps: bool) -> Formula {
        match formula {
            Formula::Not(inner) => self.granting(inner, !helps).negated(),
            Formula::And(parts) => Formula::And(parts.iter().map(|part| self.granting(part, helps)).collect()),
            Formula::Or(parts) => Formula::Or(parts.iter().map(|part| self.granting(part, helps)).collect()),
            Formula::If(condition, then, otherwise) => {
                let (then, otherwise) = (self.granting(then, helps), self.granting(otherwise, helps));
                Formula::If(condition.clone(), then.into(), otherwise.into())
            }
            Formula::All(binders, body) => Formula::All(binders.clone(), self.granting(body, helps).into()),
            _ => match self.closed_in(formula).filter(|_| helps) {
                Some(id) => {
                    if !self.opened.contains(&id) {
                        self.opened.push(id);
                    }
                    Formula::Constant(true)
                }
                None => formula.clone(),
            },
        }
    }

    /// The graph's own type or plain relation that a formula tests.
    fn closed_in(&self, formula: &Formula) -> Option<RelationId> {
        let graph = self.graph;
        let id = match formula {
            // To give a subject one number is to deny it any other.
            Formula::Edge(subject, relation, _) if self.has_a_number(subject, *relation) => return None,
            Formula::Edge(_, relation, _) => *relation,
            Formula::In {
                member: Term::Constant(_) | Term::Variable(_) | Term::Individual(..),
                set: Set::Values(members),
                ..
            } => graph.relations.iter().position(|relation| Rc::ptr_eq(&relation.members, members))?,
            _ => return None,
        };
        let relation = &graph.relations[id];
        (relation.spec.pack.is_none() && relation.spec.is_only_declared() && relation.rows.is_empty()).then_some(id)
    }

    fn has_a_number(&self, subject: &Term, relation: RelationId) -> bool {
        let mut edges = self.graph.facts.iter().map(|fact| fact.edge).filter(|edge| edge.relation == relation);
        self.graph.relations[relation].single_valued
            && edges
                .any(|edge| edge.object.thing().is_none() && subject.constant().is_none_or(|own| own == edge.subject))
    }
}
