//! Lowers formulas.

use std::rc::Rc;

use super::Lowerer;
use crate::diagnostic::{Code, Span};
use crate::graph::ir::{Fold, Formula, Modal, ModalKind, Set, Term};
use crate::graph::report::{Outcome, error};
use crate::graph::sorts::{Sort, excerpt, mismatch, sort_of};
use crate::graph::written::Usage;
use crate::packs::schema::Meaning;
use crate::syntax::ast::{Choice, Comparison, Expr, ExprKind, Function};
use crate::values::RelationId;

impl Lowerer<'_, '_> {
    pub(super) fn formula(&mut self, expr: &Expr) -> Outcome<Formula> {
        let usage = self.context.usage;
        if usage == Usage::Stated && !matches!(expr.kind, ExprKind::And(_) | ExprKind::Triple(..)) {
            self.context.usage = Usage::Condition;
        }
        let formula = self.nested(expr.span, |this| this.formula_kind(expr));
        self.context.usage = usage;
        formula
    }

    pub(super) fn formulas(&mut self, exprs: &[Expr]) -> Outcome<Vec<Formula>> {
        exprs.iter().map(|expr| self.formula(expr)).collect()
    }

    fn formula_kind(&mut self, expr: &Expr) -> Outcome<Formula> {
        use ExprKind as Kind;
        Ok(match &expr.kind {
            Kind::Triple(subject, relation, object) => self.triple(subject, relation, object, expr.span)?,
            Kind::Compare(comparison, left, right) => self.comparison(*comparison, left, right, expr.span)?,
            Kind::In(member, set) => self.for_each(member, &mut |this, member| match set.as_name() {
                Some(name) => this.membership(member, this.type_named(name, set.span)?, set.span),
                None => this.set(set).map(|set| this.within(member, set)),
            })?,
            Kind::Not(inner) => {
                self.warn_if_over_a_list(inner, expr.span);
                self.formula(inner)?.negated()
            }
            Kind::And(parts) => Formula::And(self.formulas(parts)?),
            Kind::Or(parts) => Formula::Or(self.formulas(parts)?),
            Kind::Xor(left, right) => Formula::Iff(self.formula(left)?.into(), self.formula(right)?.into()).negated(),
            Kind::Iff(left, right) => Formula::Iff(self.formula(left)?.into(), self.formula(right)?.into()),
            Kind::If(condition, then, otherwise) => {
                let (condition, then) = (self.formula(condition)?, self.formula(then)?);
                let otherwise =
                    otherwise.as_ref().map_or(Ok(Formula::Constant(true)), |otherwise| self.formula(otherwise))?;
                Formula::If(condition.into(), then.into(), otherwise.into())
            }
            Kind::Choice(choice, list)
                if matches!(list.kind, Kind::List(_))
                    && list.children().iter().all(|item| {
                        sort_of(item) == Sort::Formula || self.may_be_proposition(item) || self.is_yes_or_no(item)
                    }) =>
            {
                let parts = list.children().into_iter().map(|item| self.formula(item)).collect::<Outcome<_>>()?;
                how_many(*choice, parts).map_or_else(|| mismatch(expr, "a formula"), Ok)?
            }
            Kind::Quantified(function @ (Function::All | Function::Some | Function::None), binders, body) => {
                let (binders, body) = self.under(binders, |this| this.formula(body))?;
                match function {
                    Function::All => self.all(binders, body),
                    Function::None => self.all(binders, body.negated()),
                    _ => self.all(binders, body.negated()).negated(),
                }
            }
            Kind::Call(Function::All, parts) if !parts.is_empty() => Formula::And(self.formulas(parts)?),
            Kind::Call(Function::Some, parts) if !parts.is_empty() => Formula::Or(self.formulas(parts)?),
            Kind::Call(Function::None, parts) if !parts.is_empty() => Formula::Or(self.formulas(parts)?).negated(),
            Kind::Call(function @ (Function::Could | Function::Must | Function::Cannot), arguments) => {
                let formula = self.formula(only_argument(expr, arguments)?)?;
                let formula = if *function == Function::Must { formula.negated() } else { formula };
                let could = Formula::Modal(self.modal(ModalKind::Could(formula), expr)?);
                if *function == Function::Could { could } else { could.negated() }
            }
            Kind::Call(Function::Known, arguments) => {
                let argument = only_argument(expr, arguments)?;
                let term = if self.sort(argument) == Sort::Formula {
                    Term::indicator(self.formula(argument)?)
                } else {
                    self.term(argument)?
                };
                Formula::Modal(self.modal(ModalKind::Known(term), expr)?)
            }
            Kind::Name(name) if name.eq_ignore_ascii_case("true") || name.eq_ignore_ascii_case("false") => {
                Formula::Constant(name.len() == 4)
            }
            Kind::Path(..) if self.is_yes_or_no(expr) => self.is_yes(expr)?,
            Kind::Name(name) if self.may_be_proposition(expr) => self.proposition(name, expr.span),
            _ => return mismatch(expr, "something true or false"),
        })
    }

    pub(super) fn modal(&mut self, kind: ModalKind, expr: &Expr) -> Outcome<Rc<Modal>> {
        if self.context.usage != Usage::Asked {
            let message =
                format!("`{}` speaks of all worlds, so it stands only in `ask` and `option` lines", excerpt(expr));
            let fix = "state the rule plainly, or move it to the `ask` line";
            return error(Code::MisplacedModal, expr.span, message, fix);
        }
        self.modals += 1;
        let written = match &expr.kind {
            ExprKind::Call(Function::Truth, arguments) => excerpt(&arguments[0]),
            _ => excerpt(expr),
        };
        Ok(Rc::new(Modal { id: self.modals, scope: self.context.bound_slots.clone(), kind, written }))
    }

    pub(super) fn membership(&mut self, member: Term, of_type: RelationId, span: Span) -> Outcome<Formula> {
        let relation = &self.graph.relations[of_type];
        if self.may_be_unnamed(&member)
            && self.graph.schema.units.as_ref().is_some_and(|units| units.members == of_type)
        {
            return Ok(Formula::Present(member));
        }
        if relation.is_fixed_type() {
            let by_place = matches!(member, Term::Arithmetic(..));
            return Ok(Formula::In { member, set: Set::Values(Rc::clone(&relation.members)), by_place });
        }
        match relation.spec.meaning {
            Meaning::Defined(_) => self.expand(of_type, &[member], span),
            _ => Ok(Formula::is_a(member, of_type)),
        }
    }

    fn comparison(&mut self, comparison: Comparison, left: &Expr, right: &Expr, span: Span) -> Outcome<Formula> {
        if comparison.is_equality()
            && let Some((truth, word)) = self.compared_truth(left, right)?
        {
            return Ok(Formula::Compare(comparison, truth, word));
        }
        let is_type = |expr: &Expr| {
            expr.as_name().is_some_and(|name| self.find_value(name).is_none() && self.graph.find_type(name).is_some())
        };
        let is_listing = |expr: &Expr| matches!(expr.kind, ExprKind::Quantified(Function::List, ..));
        let is_written_list = |expr: &Expr| matches!(expr.kind, ExprKind::List(_));
        if comparison.is_equality()
            && (is_listing(left) || is_listing(right) || (is_written_list(left) && is_written_list(right)))
        {
            let [left, right] = [left, right].map(|side| (side, is_type(side)));
            let mut side = |(side, is_type)| {
                let set = if is_type { self.set(side) } else { self.set_or_single(side) };
                set.map(|set| self.with_unnamed(set))
            };
            let same = Formula::SameMembers(side(left)?, side(right)?);
            return Ok(if comparison == Comparison::Equal { same } else { same.negated() });
        }
        self.for_each(left, &mut |this, left| {
            this.for_each(right, &mut |this, right| {
                this.note_comparison(comparison, &left, &right, span);
                Ok(Formula::Compare(comparison, left.clone(), right))
            })
        })
    }
}

pub(super) fn only_argument<'e>(call: &Expr, arguments: &'e [Expr]) -> Outcome<&'e Expr> {
    match arguments {
        [only] => Ok(only),
        _ => {
            let fix = "join several formulas with `and`";
            error(Code::TypeMismatch, call.span, format!("`{}` takes one argument", excerpt(call)), fix)
        }
    }
}

/// How many of these formulas hold.
pub(super) fn count_of(parts: Vec<Formula>) -> Term {
    Term::Fold(Fold::Sum, parts.into_iter().map(|part| (Vec::new(), Term::indicator(part))).collect())
}

/// `one of` and its like, said of formulas.
pub(super) fn how_many(choice: Choice, parts: Vec<Formula>) -> Option<Formula> {
    let (comparison, amount) = match choice {
        Choice::One => (Comparison::Equal, 1),
        Choice::AtMostOne => (Comparison::AtMost, 1),
        Choice::AtLeastOne => (Comparison::AtLeast, 1),
        Choice::None => (Comparison::Equal, 0),
        Choice::Any | Choice::Only => return None,
    };
    Some(Formula::Compare(comparison, count_of(parts), Term::number(amount)))
}
