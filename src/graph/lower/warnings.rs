//! Warns of formulas that are legal, and probably say something other than what was meant.

use super::Lowerer;
use crate::diagnostic::{Code, Span};
use crate::graph::Domain;
use crate::graph::ir::{Set, Term};
use crate::graph::sorts::{Sort, sort_of};
use crate::graph::written::Usage;
use crate::syntax::ast::{Choice, Comparison, Expr, ExprKind};
use crate::syntax::quote;
use crate::values::{Step, Value};

impl Lowerer<'_, '_> {
    fn warn(&mut self, code: Code, span: Span, message: impl Into<String>, fix: impl Into<String>) {
        if self.is_on_its_line() {
            self.reporter.add(code, span, message, fix);
        }
    }

    pub(super) fn warn_if_over_a_list(&mut self, negated: &Expr, span: Span) {
        let ExprKind::Triple(subject, relation, object) = &negated.kind else { return };
        let is_several =
            |end: &Expr| sort_of(end) == Sort::Set && !matches!(&end.kind, ExprKind::List(items) if items.len() < 2);
        let fix = match (is_several(subject), is_several(object)) {
            _ if relation.text == "ordered_by" || relation.text == "share" => return,
            (false, true) => {
                format!("if it holds of none of them, write ({subject}, {}, none of {object})", relation.text)
            }
            (true, _) => format!(
                "if it holds of none of them, write none(x in {}: (x, {}, {object}))",
                subject.to_string().trim_start_matches("each "),
                relation.text
            ),
            (false, false) => return,
        };
        let message = "`not` over a list says only that the triple fails for at least one member";
        self.warn(Code::NotOverList, span, message, fix);
    }

    pub(super) fn note_comparison(&mut self, comparison: Comparison, left: &Term, right: &Term, span: Span) {
        for (path, other) in [(left, right), (right, left)] {
            let (Term::Path(subject, step), Some(value)) = (path, other.constant()) else { continue };
            let ends = self.graph.possible_ends(*step).unwrap_or_default();
            let by_place =
                ends.iter().any(|&end| end != value && self.graph.compare(Comparison::Equal, end, value) == Some(true));
            self.warn_if_outside(
                *step,
                subject.constant(),
                Some(value).filter(|_| comparison.is_equality() && !by_place),
                span,
            );
        }
    }

    pub(super) fn warn_of_choice(&mut self, subject: &Term, step: Step, choice: Choice, set: &Set, span: Span) {
        let relation = &self.graph.relations[step.relation];
        let row = subject
            .constant()
            .and_then(|subject| relation.rows.get(&subject))
            .filter(|row| !step.backwards && row.line != self.context.line);
        let (Some(row), Set::Values(offered)) = (row, set) else { return };
        let Domain::Values(declared) = &row.domain else { return };
        let stray = offered.iter().copied().find(|value| !declared.contains(value));
        let excluded: Vec<Value> = declared.iter().copied().filter(|value| !offered.contains(value)).collect();
        if !relation.single_valued && !excluded.is_empty() && matches!(choice, Choice::One | Choice::AtMostOne) {
            let name = &relation.spec.name;
            let message =
                format!("`{choice}` also rules out every other {name}: {}", self.graph.list_names(excluded, "and"));
            let owner = subject.constant().map_or(String::new(), |subject| {
                subject.amount().map_or_else(|| quote(&self.graph.name(subject)), |amount| amount.to_string())
            });
            let fix = format!(
                "to limit only these, write count(v in SET: ({owner}, {name}, v)) {} 1",
                if choice == Choice::One { "=" } else { "<=" }
            );
            self.warn(Code::ExcludesOtherValues, span, message, fix);
        }
        if self.context.usage != Usage::Stated || choice == Choice::None {
            stray.into_iter().for_each(|value| self.warn_if_outside(step, subject.constant(), Some(value), span));
        }
    }

    /// Warns of an edge that is false in every world, only because of what was declared.
    pub(super) fn warn_if_outside(&mut self, step: Step, subject: Option<Value>, object: Option<Value>, span: Span) {
        let (subject, object) = step.orient(subject, object);
        let graph = &self.graph;
        let object = object.map(|object| graph.counts_as(object).filter(|_| graph.is_spelt(object)).unwrap_or(object));
        let relation = &graph.relations[step.relation];
        let Some((_, first)) = relation.rows.first() else { return };
        let name = &relation.spec.name;
        if let Some(field) = graph.schema.fields.get(&step.relation) {
            // Clauses may give an amount that lies between the steps of its range, or beyond them.
            let is_outside =
                |&object: &Value| !first.domain.contains(object) && (!field.is_computed || object.thing().is_some());
            let Some(object) = object.filter(is_outside) else { return };
            let allowed = graph.describe_domain(&first.domain);
            let message = format!("no {name} can be {}: the pack allows {allowed}", graph.name(object));
            return self.warn(
                Code::OutOfRange,
                span,
                message,
                "correct the value, or give the pack's `values` more room or more digits",
            );
        }
        if !self.is_on_its_line() || relation.spec.pack.is_some() {
            return;
        }
        let (message, row) = match (subject.map(|subject| (subject, relation.rows.get(&subject))), object) {
            (Some((subject, None)), _) => {
                let backwards = object
                    .is_some_and(|object| relation.rows.get(&object).is_some_and(|row| row.domain.contains(subject)));
                let message =
                    format!("{} has no {name}, since line {} does not cover it", graph.name(subject), first.line);
                let fix = if backwards {
                    "swap the subject and the object"
                } else {
                    "correct the name, or widen the declaration"
                };
                return self.warn(Code::OutOfRange, span, message, fix);
            }
            (Some((subject, Some(row))), Some(object)) if !row.domain.contains(object) => {
                (format!("{}'s {name} can never be {}", graph.name(subject), graph.name(object)), row)
            }
            (None, Some(object)) if relation.rows.values().all(|row| !row.domain.contains(object)) => {
                (format!("no {name} can be {}", graph.name(object)), first)
            }
            _ => return,
        };
        let message = format!("{message}: line {} allows {}", row.line, graph.describe_domain(&row.domain));
        self.warn(Code::OutOfRange, span, message, "correct the value, or widen the declaration");
    }
}
