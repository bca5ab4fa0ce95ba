//! Lowers what gives an answer its shape: `truth(F)`, words of the problem's own, and the options that name them.

use super::Lowerer;
use super::formulas::only_argument;
use crate::diagnostic::Code;
use crate::graph::ir::{ModalKind, Offer, Query, Set, Term};
use crate::graph::report::Outcome;
use crate::graph::sorts::{Sort, is_quoted, mismatch, sort_of};
use crate::syntax::ast::{Expr, ExprKind, Function};
use crate::values::names::fold;

/// The three values of `truth`, each with the other names that an option may give it.
const TRUTHS: [&[&str]; 3] =
    [&["yes", "true"], &["no", "false"], &["unknown", "uncertain", "undetermined", "cannot_be_determined"]];

/// `yes`, `no` or `unknown`, for any of their names.
pub(crate) fn truth_named(name: &str) -> Option<&'static str> {
    TRUTHS.iter().find(|names| names.contains(&fold(name).as_str())).map(|names| names[0])
}

fn is_truth(query: &Query) -> bool {
    matches!(query, Query::Value(Term::Modal(modal)) if matches!(modal.kind, ModalKind::Truth(..)))
}

impl Lowerer<'_, '_> {
    pub(super) fn truth(&mut self, arguments: &[Expr], call: &Expr) -> Outcome<Term> {
        let claim = self.formula(only_argument(call, arguments)?)?;
        let values = TRUTHS.map(|names| self.graph.word(names[0]));
        Ok(Term::Modal(self.modal(ModalKind::Truth(claim, values), call)?))
    }

    /// The two sides of `truth(F) = unknown`, in either order.
    pub(super) fn compared_truth(&mut self, left: &Expr, right: &Expr) -> Outcome<Option<(Term, Term)>> {
        for (call, other) in [(left, right), (right, left)] {
            if let (ExprKind::Call(Function::Truth, _), Some(name)) =
                (&call.kind, other.as_name().and_then(truth_named))
            {
                return Ok(Some((self.term(call)?, Term::Constant(self.graph.word(name)))));
            }
        }
        Ok(None)
    }

    /// A term that is given back as the answer, so that a name in it may be just a word.
    pub(super) fn worded(&mut self, expr: &Expr) -> Outcome<Term> {
        match &expr.kind {
            ExprKind::If(condition, then, Some(otherwise)) => {
                let condition = self.formula(condition)?;
                Ok(Term::If(condition.into(), self.worded(then)?.into(), self.worded(otherwise)?.into()))
            }
            ExprKind::Name(name) if self.find_value(name).is_none() && (is_quoted(expr) || !self.is_a_slip(name)) => {
                Ok(Term::Constant(self.graph.word(name)))
            }
            _ => self.term(expr),
        }
    }

    /// Whether a new name is likely to be meant as something that the graph has.
    fn is_a_slip(&self, name: &str) -> bool {
        let graph = &self.graph;
        let nearest = self.reporter.suggest(&graph.thing_names, name).and_then(|name| graph.thing_names.get(name));
        nearest.is_some_and(|thing| !graph.words.contains(&thing))
            || graph.type_names.get(name).is_some()
            || graph.relation_names.get(name).is_some()
            || graph.spelt_term(&self.context.variables, name).is_some()
    }

    /// An option of a question that asks for a value.
    pub(super) fn offered_value(&mut self, query: &Query, body: &Expr) -> Outcome<Offer> {
        let name = body.as_name();
        Ok(match (query, name) {
            (Query::List(parts), None) => self.offered_list(parts, body)?,
            (Query::List(parts), Some(_)) if parts.len() == 1 => self.offered_list(parts, body)?,
            (Query::Relation { .. } | Query::Truth(_), Some(word)) => Offer::Word(word.to_owned()),
            (Query::Relation { .. }, None) => return mismatch(body, "a relation's name"),
            (Query::Truth(_), None) => return mismatch(body, "`yes` or `no`"),
            (_, Some(name)) if is_truth(query) => match truth_named(name) {
                Some(word) => Offer::Term(Term::Constant(self.graph.word(word))),
                None => self.wrong_option(name, body, "is none of `yes`, `no` and `unknown`"),
            },
            (Query::Members(_) | Query::Fillers { .. }, Some(name))
                if self.find_value(name).is_none() && ["none", "nobody", "nothing"].contains(&fold(name).as_str()) =>
            {
                Offer::Set(Set::of([]))
            }
            (_, Some(name)) if self.is_undeclared(name) => self.undeclared_option(name, body),
            (Query::Members(_) | Query::Fillers { .. }, _) => Offer::Set(self.set_or_single(body)?),
            _ if sort_of(body) == Sort::Set => Offer::Set(self.set(body)?),
            _ => Offer::Term(self.term(body)?),
        })
    }

    fn offered_list(&mut self, parts: &[Query], body: &Expr) -> Outcome<Offer> {
        let items = crate::graph::sorts::items(body);
        if items.len() != parts.len() {
            return Ok(Offer::List(Vec::new()));
        }
        let offers = parts.iter().zip(items).map(|(part, item)| self.offered_value(part, item));
        offers.collect::<Outcome<_>>().map(Offer::List)
    }

    pub(super) fn is_undeclared(&self, name: &str) -> bool {
        self.find_value(name).is_none()
            && !self.graph.reads_documents()
            && self.graph.spelt_term(&self.context.variables, name).is_none()
    }

    pub(super) fn undeclared_option(&mut self, name: &str, body: &Expr) -> Offer {
        self.wrong_option(name, body, "is declared by no line")
    }

    fn wrong_option(&mut self, name: &str, body: &Expr, why: &str) -> Offer {
        let fix = match self.reporter.suggest(&self.graph.thing_names, name) {
            Some(nearest) => format!("if it means `{nearest}`, write that"),
            None => "if it could be the answer, spell it as the other lines do".to_owned(),
        };
        let message = format!("`{name}` {why}, so an option that says it is wrong");
        self.reporter.add(Code::UndeclaredOption, body.span, message, fix);
        Offer::Term(Term::Missing)
    }
}
