//! Lowers sets, and the variables that range over them.

use super::Lowerer;
use super::crowds::is_about_individuals;
use super::open::keep_to_named;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::graph::ir::{Binder, Formula, Purpose, Set, Term};
use crate::graph::report::Outcome;
use crate::graph::sorts::{Sort, mismatch, sort_of};
use crate::graph::written::Usage;
use crate::packs::schema::Meaning;
use crate::syntax::ast::{Choice, Expr, ExprKind, Function, Word};
use crate::values::RelationId;

impl Lowerer<'_, '_> {
    pub(super) fn set(&mut self, expr: &Expr) -> Outcome<Set> {
        self.nested(expr.span, |this| match &expr.kind {
            ExprKind::Name(name) => this.members(this.type_named(name, expr.span)?, expr.span),
            ExprKind::Everything => this.everything(expr.span),
            ExprKind::Each(inner) => this.set(inner),
            ExprKind::List(items) => {
                let parts = items.iter().map(|item| this.set_or_single(item)).collect::<Outcome<Vec<_>>>()?;
                let constant = |part: &Set| if let Set::Single(term) = part { term.constant() } else { None };
                Ok(parts.iter().map(constant).collect::<Option<Vec<_>>>().map_or(Set::Union(parts), Set::of))
            }
            ExprKind::Range(low, high) => {
                let ends = (this.term(low)?, this.term(high)?);
                Ok(this.graph.range(ends.0, ends.1, [low, high]))
            }
            ExprKind::Quantified(Function::List, binders, body) if binders.len() == 1 => {
                let (mut binders, body) = this.under(binders, |this| this.formula(body))?;
                let widened = this.passing(&binders[0], &body, &[], Purpose::List);
                Ok(widened.unwrap_or_else(|| Set::Filter(binders.remove(0).into(), body.into())))
            }
            ExprKind::Path(subject, relation) => {
                let (subject, step) = (this.term(subject)?, this.step(relation)?);
                this.neighbours(subject, step, expr.span)
            }
            _ => mismatch(expr, "a set: a type, a list or a range"),
        })
    }

    pub(super) fn set_or_single(&mut self, expr: &Expr) -> Outcome<Set> {
        if sort_of(expr) == Sort::Set { self.set(expr) } else { self.term(expr).map(|term| Set::Single(term.into())) }
    }

    pub(super) fn members(&mut self, of_type: RelationId, span: Span) -> Outcome<Set> {
        let candidates = self.candidates(Some(of_type));
        if self.graph.relations[of_type].is_fixed_type() {
            return Ok(candidates);
        }
        let members = self.filter(candidates, |this, member| this.membership(member, of_type, span))?;
        if let (Set::Filter(binder, test), Some(units)) = (&members, &self.graph.schema.units)
            && matches!(self.graph.spec(of_type).meaning, Meaning::Defined(_))
            && is_about_individuals(&self.graph, test)
            && !self.open_slots.contains(&binder.slot)
        {
            let individuals = Set::Values(self.graph.candidates(Some(units.members)));
            return self.filter(individuals, |this, member| this.membership(member, of_type, span));
        }
        Ok(members)
    }

    /// A new variable over a set.
    pub(super) fn binder(&mut self, set: Set) -> (Binder, Term) {
        let is_open = self.leaves_out_unnamed(&set);
        // With the filter's own variable, its test can later join the body.
        if is_open && let Set::Filter(inner, _) = &set {
            let slot = inner.slot;
            return (Binder { slot, set }, Term::Variable(slot));
        }
        let (slot, set) = (self.graph.slots.len(), self.listed_if_short(set));
        self.graph.slots.push(self.graph.possible_members(&set));
        if is_open || matches!(&set, Set::Filter(inner, _) if matches!(inner.set, Set::Crowd(_))) {
            self.open_slots.insert(slot);
        }
        (Binder { slot, set }, Term::Variable(slot))
    }

    /// Lowers a body with a new variable over a set.
    pub(super) fn with_member<T>(
        &mut self,
        set: Set,
        body: impl FnOnce(&mut Self, Term) -> Outcome<T>,
    ) -> Outcome<(Binder, T)> {
        let (binder, member) = self.binder(set);
        self.context.bound_slots.push(binder.slot);
        let body = body(self, member);
        self.context.bound_slots.pop();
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
        let outer = (self.context.variables.len(), self.context.bound_slots.len());
        let mut binders = Vec::new();
        for (variable, set) in written {
            if binders.len() >= self.work.limits.nesting_bound() {
                let message = "more variables than the limit `nesting`";
                return Err(Diagnostic::new(Code::LimitNesting, message).at(variable.span).into());
            }
            let set = self.set(set)?;
            let (binder, member) = self.binder(set);
            self.context.variables.push((variable.text.clone(), member));
            self.context.bound_slots.push(binder.slot);
            binders.push(binder);
        }
        let modals = self.modals;
        let body = body(self)?;
        if self.modals > modals {
            binders.iter_mut().for_each(|binder| keep_to_named(&mut binder.set));
        }
        self.context.variables.truncate(outer.0);
        self.context.bound_slots.truncate(outer.1);
        Ok((binders, body))
    }

    /// Says something of a term, or of every member of a list, a range or `each T`, or of `none of` or `at least one of` them.
    pub(super) fn for_each(
        &mut self,
        expr: &Expr,
        say: &mut dyn FnMut(&mut Self, Term) -> Outcome<Formula>,
    ) -> Outcome<Formula> {
        if let ExprKind::List(items) = &expr.kind {
            return items.iter().map(|item| self.for_each(item, say)).collect::<Outcome<_>>().map(Formula::all_of);
        }
        if let ExprKind::Choice(choice @ (Choice::AtLeastOne | Choice::None), set) = &expr.kind {
            let is_list = matches!(set.kind, ExprKind::List(_));
            let each = if is_list { (**set).clone() } else { Expr::new(ExprKind::Each(set.clone()), set.span) };
            let usage = self.context.usage;
            self.context.usage = if usage == Usage::Stated { Usage::Condition } else { usage };
            let of_none = self.for_each(&each, &mut |this, member| Ok(say(this, member)?.negated()));
            self.context.usage = usage;
            return Ok(if *choice == Choice::None { of_none? } else { of_none?.negated() });
        }
        if sort_of(expr) != Sort::Set {
            let term = self.term(expr)?;
            self.work.spend(1, expr.span)?;
            return say(self, term);
        }
        let set = self.set(expr)?;
        if self.leaves_out_unnamed(&set) {
            let (binder, body) = self.with_member(set.clone(), &mut *say)?;
            let all = self.all(vec![binder], body);
            // Where only names can matter, they are spelt out below.
            if !matches!(&all, Formula::All(binders, _) if matches!(binders[0].set, Set::Values(_))) {
                return Ok(all);
            }
        }
        match self.work.listed(&self.graph, &set, expr.span)? {
            Some(values) => {
                let parts = values.into_iter().map(|value| say(self, Term::Constant(value)));
                parts.collect::<Outcome<_>>().map(Formula::all_of)
            }
            None => self.with_member(set, say).map(|(binder, body)| Formula::All(vec![binder], body.into())),
        }
    }
}
