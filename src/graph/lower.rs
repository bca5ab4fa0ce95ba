//! Lowers formulas and sets.

use std::rc::Rc;

use super::compile::{Compiler, Outcome, error};
use super::ir::{Binder, Fold, Formula, Modal, ModalKind, Set, Term};
use super::written::Usage;
use crate::diagnostic::{Code, Span};
use crate::packs::schema::Meaning;
use crate::syntax::ast::{Choice, Comparison, Expr, ExprKind, Function, Word};
use crate::values::{RelationId, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Formula,
    Set,
    Term,
}

pub(super) fn sort_of(expr: &Expr) -> Sort {
    use ExprKind as Kind;
    match &expr.kind {
        Kind::Triple(..) | Kind::Compare(..) | Kind::In(..) | Kind::Not(_) | Kind::And(_) | Kind::Or(_) => {
            Sort::Formula
        }
        Kind::Xor(..) | Kind::Iff(..) | Kind::Choice(..) => Sort::Formula,
        Kind::If(_, then, _) => sort_of(then),
        Kind::List(_) | Kind::Range(..) | Kind::Each(_) => Sort::Set,
        Kind::Call(function, _) | Kind::Quantified(function, ..) => match function {
            Function::All | Function::Some | Function::None => Sort::Formula,
            Function::Could | Function::Must | Function::Cannot | Function::Known => Sort::Formula,
            Function::List => Sort::Set,
            _ => Sort::Term,
        },
        _ => Sort::Term,
    }
}

/// An expression as a message quotes it.
pub(super) fn excerpt(expr: &Expr) -> String {
    crate::text::shortened(&expr.to_string(), 80)
}

impl Compiler<'_> {
    /// Counts work against the size limit.
    pub(super) fn spend(&mut self, amount: usize, span: Span) -> Outcome<()> {
        self.work = self.work.saturating_add(amount);
        self.limits.check_size(self.work).map_err(|halt| halt.diagnostic().at(span).into())
    }

    /// Runs one level of lowering, bounding the depth that definitions add.
    pub(super) fn nested<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.spend(4, span)?;
        if self.depth > 2 * self.limits.nesting_bound() {
            return error(
                Code::LimitNesting,
                span,
                format!("definitions nest deeper than the limit `nesting`, {}", self.limits.nesting_bound()),
                None,
            );
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        lowered
    }

    pub(super) fn formula(&mut self, expr: &Expr) -> Outcome<Formula> {
        let usage = self.usage;
        if usage == Usage::Stated && !matches!(expr.kind, ExprKind::And(_) | ExprKind::Triple(..)) {
            self.usage = Usage::Condition;
        }
        let formula = self.nested(expr.span, |own| own.formula_kind(expr));
        self.usage = usage;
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
            Kind::In(member, set) => self.for_each(member, &mut |own, member| match set.as_name() {
                Some(name) => own.membership(member, own.type_named(name, set.span)?, set.span),
                None => Ok(Formula::In { member, set: own.set(set)?, by_place: true }),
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
                    && list.children().iter().all(|item| sort_of(item) == Sort::Formula) =>
            {
                let parts = list.children().into_iter().map(|item| self.formula(item)).collect::<Outcome<_>>()?;
                how_many(*choice, parts).map_or_else(|| self.mismatch(expr, "a formula"), Ok)?
            }
            Kind::Quantified(function @ (Function::All | Function::Some | Function::None), binders, body) => {
                let (binders, body) = self.under(binders, |own| own.formula(body))?;
                match function {
                    Function::All => Formula::All(binders, body.into()),
                    Function::None => Formula::All(binders, body.negated().into()),
                    _ => Formula::All(binders, body.negated().into()).negated(),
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
                let term = if sort_of(argument) == Sort::Formula {
                    Term::indicator(self.formula(argument)?)
                } else {
                    self.term(argument)?
                };
                Formula::Modal(self.modal(ModalKind::Known(term), expr)?)
            }
            Kind::Name(name) if name.eq_ignore_ascii_case("true") || name.eq_ignore_ascii_case("false") => {
                Formula::Constant(name.len() == 4)
            }
            _ => return self.mismatch(expr, "something true or false"),
        })
    }

    pub(super) fn mismatch<T>(&self, expr: &Expr, wanted: &str) -> Outcome<T> {
        let (found, fix) = match (&expr.kind, sort_of(expr)) {
            (ExprKind::Hole, _) => ("a hole", "a `?` stands only in the one triple after `ask`".to_owned()),
            (ExprKind::Name(name), _) if name.contains(' ') => {
                ("prose", "write triples, (subject, relation, object); start a comment with #".to_owned())
            }
            (ExprKind::Choice(..) | ExprKind::Quantity { .. }, _) => {
                ("the object of a triple", "write (subject, relation, …) around it".to_owned())
            }
            (ExprKind::Call(function, _) | ExprKind::Quantified(function, ..), _)
                if wanted == "a use of this function" =>
            {
                ("misused", format!("write {}(x in TYPE: …) or give it the right arguments", function.name()))
            }
            (_, Sort::Formula) => {
                ("true or false", "join formulas with and, or, iff; count them with count(F, G)".to_owned())
            }
            (_, Sort::Set) => ("several values", "use `in`, or a quantifier such as all(x in SET: …)".to_owned()),
            (_, Sort::Term) => {
                ("one value", "compare it with something, put it in a triple, or write [value] for a set".to_owned())
            }
        };
        error(Code::TypeMismatch, expr.span, format!("expected {wanted}, but `{}` is {found}", excerpt(expr)), fix)
    }

    fn warn_if_over_a_list(&mut self, negated: &Expr, span: Span) {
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
        self.warn(
            Code::NotOverList,
            span,
            "`not` over a list says only that the triple fails for at least one member",
            fix,
        );
    }

    pub(super) fn modal(&mut self, kind: ModalKind, expr: &Expr) -> Outcome<Rc<Modal>> {
        if !self.in_question {
            let message =
                format!("`{}` speaks of all worlds, so it stands only in `ask` and `option` lines", excerpt(expr));
            return error(
                Code::MisplacedModal,
                expr.span,
                message,
                "state the rule plainly, or move it to the `ask` line".to_owned(),
            );
        }
        self.modals += 1;
        Ok(Rc::new(Modal { id: self.modals, scope: self.bound_slots.clone(), kind }))
    }

    /// A new variable over a set.
    pub(super) fn binder(&mut self, set: Set) -> (Binder, Term) {
        let slot = self.graph.slots.len();
        self.graph.slots.push(self.graph.possible_members(&set));
        (Binder { slot, set }, Term::Variable(slot))
    }

    /// Lowers a body with a new variable over a set.
    pub(super) fn with_member<T>(
        &mut self,
        set: Set,
        body: impl FnOnce(&mut Self, Term) -> Outcome<T>,
    ) -> Outcome<(Binder, T)> {
        let (binder, member) = self.binder(set);
        self.bound_slots.push(binder.slot);
        let body = body(self, member);
        self.bound_slots.pop();
        Ok((binder, body?))
    }

    pub(super) fn filter(&mut self, set: Set, test: impl FnOnce(&mut Self, Term) -> Outcome<Formula>) -> Outcome<Set> {
        self.with_member(set, test).map(|(binder, test)| Set::Filter(binder.into(), test.into()))
    }

    /// Lowers a body under written binders.
    pub(super) fn under<T>(
        &mut self,
        written: &[(Word, Expr)],
        body: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<(Vec<Binder>, T)> {
        let outer = (self.scope.len(), self.bound_slots.len());
        let mut binders = Vec::new();
        for (variable, set) in written {
            if binders.len() >= self.limits.nesting_bound() {
                return error(Code::LimitNesting, variable.span, "more variables than the limit `nesting`", None);
            }
            let set = self.set(set)?;
            let (binder, member) = self.binder(set);
            self.scope.push((variable.text.clone(), member));
            self.bound_slots.push(binder.slot);
            binders.push(binder);
        }
        let body = body(self)?;
        self.scope.truncate(outer.0);
        self.bound_slots.truncate(outer.1);
        Ok((binders, body))
    }

    /// Says something of a term, or of every member of a list, a range or `each T`.
    pub(super) fn for_each(
        &mut self,
        expr: &Expr,
        say: &mut dyn FnMut(&mut Self, Term) -> Outcome<Formula>,
    ) -> Outcome<Formula> {
        if let ExprKind::List(items) = &expr.kind {
            return items.iter().map(|item| self.for_each(item, say)).collect::<Outcome<_>>().map(Formula::all_of);
        }
        if sort_of(expr) != Sort::Set {
            let term = self.term(expr)?;
            self.spend(1, expr.span)?;
            return say(self, term);
        }
        let set = self.set(expr)?;
        match self.listed(&set, expr.span)? {
            Some(values) => values
                .into_iter()
                .map(|value| say(self, Term::Constant(value)))
                .collect::<Outcome<_>>()
                .map(Formula::all_of),
            None => self.with_member(set, say).map(|(binder, body)| Formula::All(vec![binder], body.into())),
        }
    }

    /// The members of a set that is the same in every world.
    pub(super) fn listed(&mut self, set: &Set, span: Span) -> Outcome<Option<Vec<Value>>> {
        let values: Vec<Value> = match set {
            Set::Values(values) => values.iter().copied().collect(),
            Set::Range(low, high) => {
                let number = |term: &Term| self.graph.number(term.constant()?);
                let Some((low, high)) = number(low).zip(number(high)) else { return Ok(None) };
                self.limits.range(low, high).map_err(|halt| halt.diagnostic().at(span))?.map(Value::Number).collect()
            }
            _ => return Ok(None),
        };
        self.spend(values.len(), span)?;
        Ok(Some(values))
    }

    pub(super) fn set(&mut self, expr: &Expr) -> Outcome<Set> {
        self.nested(expr.span, |own| match &expr.kind {
            ExprKind::Name(name) => own.members(own.type_named(name, expr.span)?, expr.span),
            ExprKind::Each(inner) => own.set(inner),
            ExprKind::List(items) => {
                let parts = items.iter().map(|item| own.set_or_single(item)).collect::<Outcome<Vec<_>>>()?;
                let constant = |part: &Set| if let Set::Single(term) = part { term.constant() } else { None };
                Ok(parts.iter().map(constant).collect::<Option<Vec<_>>>().map_or(Set::Union(parts), Set::of))
            }
            ExprKind::Range(low, high) => {
                let (low, high) = (own.term(low)?, own.term(high)?);
                Ok(own.range_of_things(&low, &high).unwrap_or(Set::Range(low.into(), high.into())))
            }
            ExprKind::Quantified(Function::List, binders, body) if binders.len() == 1 => {
                let (mut binders, body) = own.under(binders, |own| own.formula(body))?;
                Ok(Set::Filter(binders.remove(0).into(), body.into()))
            }
            ExprKind::Path(subject, relation) => {
                let (subject, step) = (own.term(subject)?, own.step(relation)?);
                own.neighbours(subject, step, expr.span)
            }
            _ => own.mismatch(expr, "a set: a type, a list or a range"),
        })
    }

    pub(super) fn set_or_single(&mut self, expr: &Expr) -> Outcome<Set> {
        if sort_of(expr) == Sort::Set { self.set(expr) } else { self.term(expr).map(|term| Set::Single(term.into())) }
    }

    /// `Mon..Wed` is the members of their type from the one to the other.
    fn range_of_things(&self, low: &Term, high: &Term) -> Option<Set> {
        let (low, high) = (low.constant().filter(|low| low.thing().is_some())?, high.constant()?);
        self.graph.relations.iter().filter(|relation| relation.is_fixed_type()).find_map(|relation| {
            let (first, last) = (relation.members.get_index_of(&low)?, relation.members.get_index_of(&high)?);
            Some(Set::of(relation.members.iter().copied().take(last + 1).skip(first)))
        })
    }

    pub(super) fn members(&mut self, of_type: RelationId, span: Span) -> Outcome<Set> {
        let candidates = Set::Values(self.graph.candidates(Some(of_type)));
        if self.graph.relations[of_type].is_fixed_type() {
            return Ok(candidates);
        }
        self.filter(candidates, |own, member| own.membership(member, of_type, span))
    }

    pub(super) fn membership(&mut self, member: Term, of_type: RelationId, span: Span) -> Outcome<Formula> {
        let relation = &self.graph.relations[of_type];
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
        let is_type = |expr: &Expr| {
            expr.as_name().is_some_and(|name| self.find_value(name).is_none() && self.find_type(name).is_some())
        };
        let is_listing = |expr: &Expr| matches!(expr.kind, ExprKind::Quantified(Function::List, ..));
        let is_written_list = |expr: &Expr| matches!(expr.kind, ExprKind::List(_));
        if comparison.is_equality()
            && (is_listing(left) || is_listing(right) || (is_written_list(left) && is_written_list(right)))
        {
            let [left, right] = [left, right].map(|side| (side, is_type(side)));
            let mut side = |(side, is_type)| if is_type { self.set(side) } else { self.set_or_single(side) };
            let same = Formula::SameMembers(side(left)?, side(right)?);
            return Ok(if comparison == Comparison::Equal { same } else { same.negated() });
        }
        self.for_each(left, &mut |own, left| {
            own.for_each(right, &mut |own, right| {
                own.note_comparison(comparison, &left, &right, span);
                Ok(Formula::Compare(comparison, left.clone(), right))
            })
        })
    }

    fn note_comparison(&mut self, comparison: Comparison, left: &Term, right: &Term, span: Span) {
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
}

pub(super) fn only_argument<'e>(call: &Expr, arguments: &'e [Expr]) -> Outcome<&'e Expr> {
    match arguments {
        [only] => Ok(only),
        _ => error(
            Code::TypeMismatch,
            call.span,
            format!("`{}` takes one argument", excerpt(call)),
            "join several formulas with `and`".to_owned(),
        ),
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
