//! Lowers terms: names, paths, arithmetic and folds.

use super::Lowerer;
use super::formulas::{count_of, only_argument};
use crate::diagnostic::{Code, Span};
use crate::graph::ir::{Fold, ModalKind, Part, Purpose, Term};
use crate::graph::report::{Outcome, error};
use crate::graph::sorts::{Sort, mismatch, sort_of};
use crate::graph::written::Referent;
use crate::packs::schema::Meaning;
use crate::syntax::ast::{Arithmetic, Comparison, Expr, ExprKind, Function, Word};
use crate::values::calendar::Period;
use crate::values::literal::MOST_PLACES;
use crate::values::{RelationId, Step};

impl Lowerer<'_, '_> {
    pub(super) fn term(&mut self, expr: &Expr) -> Outcome<Term> {
        self.nested(expr.span, |this| this.term_kind(expr))
    }

    fn term_kind(&mut self, expr: &Expr) -> Outcome<Term> {
        use ExprKind as Kind;
        if let Some(value) = expr.value() {
            return Ok(Term::Constant(value));
        }
        if let Some((unary, argument)) = expr.as_unary() {
            return Ok(Term::Unary(unary, self.term(argument)?.into()));
        }
        Ok(match &expr.kind {
            Kind::Name(name) => self.name(name, expr.span)?,
            Kind::Path(subject, relation) => {
                let (subject, step) = (self.term(subject)?, self.step(relation)?);
                self.warn_if_outside(step, subject.constant(), None, expr.span);
                self.path(subject, step, expr.span)?
            }
            Kind::Negative(operand) => {
                Term::Arithmetic(Arithmetic::Subtract, Term::number(0).into(), self.term(operand)?.into())
            }
            Kind::Arithmetic(operator, left, right) => {
                let span =
                    self.run_on_span(right).filter(|_| matches!(operator, Arithmetic::Add | Arithmetic::Subtract));
                let (operator, right) = span
                    .as_ref()
                    .map_or((*operator, &**right), |(amount, period)| (operator.of_spans(*period), amount));
                Term::Arithmetic(operator, self.term(left)?.into(), self.term(right)?.into())
            }
            Kind::If(condition, then, Some(otherwise)) => {
                Term::If(self.formula(condition)?.into(), self.term(then)?.into(), self.term(otherwise)?.into())
            }
            Kind::Call(function, arguments) => self.call(*function, arguments, expr)?,
            Kind::Quantified(Function::Count, binders, body) => {
                let (mut binders, test) = self.under(binders, |this| this.formula(body))?;
                if let [only] = binders.as_slice()
                    && let Some(set) = self.passing(only, &test, &[], Purpose::Count)
                {
                    return Ok(Term::Size(set.into()));
                }
                let body = Term::indicator(test);
                if binders.len() > 1 {
                    self.one_by_one(&mut binders, &body);
                }
                Term::Fold(Fold::Sum, vec![(binders, body)])
            }
            Kind::Quantified(function @ (Function::Sum | Function::Min | Function::Max), binders, body) => {
                let (mut binders, body) = self.under(binders, |this| this.term(body))?;
                self.one_by_one(&mut binders, &body);
                Term::Fold(fold_of(*function), vec![(binders, body)])
            }
            Kind::Quantified(function @ (Function::ArgMin | Function::ArgMax), binders, body) if binders.len() == 1 => {
                let (mut binders, body) = self.under(binders, |this| this.term(body))?;
                self.one_by_one(&mut binders, &body);
                let beats = if *function == Function::ArgMin { Comparison::Less } else { Comparison::Greater };
                Term::Extreme(beats, binders.remove(0).into(), body.into())
            }
            _ => return mismatch(expr, "one value"),
        })
    }

    /// In `+ n days` and `+ x.notice days` the unit was read as part of the name. It is, only if the graph has that name.
    fn run_on_span(&self, expr: &Expr) -> Option<(Expr, Period)> {
        let (kind, unit) = match &expr.kind {
            ExprKind::Name(name) if self.find_value(name).is_none() => {
                let (amount, unit) = name.rsplit_once(' ')?;
                self.find_value(amount)?;
                (ExprKind::Name(amount.to_owned()), unit)
            }
            ExprKind::Path(subject, relation) if self.graph.relation_names.step(&relation.text).is_none() => {
                let (text, unit) = relation.text.rsplit_once('_')?;
                self.graph.relation_names.step(text)?;
                (ExprKind::Path(subject.clone(), Word { text: text.to_owned(), span: relation.span }), unit)
            }
            _ => return None,
        };
        Some((Expr::new(kind, expr.span), Period::from_word(unit)?))
    }

    fn call(&mut self, function: Function, arguments: &[Expr], expr: &Expr) -> Outcome<Term> {
        Ok(match (function, arguments) {
            (Function::Abs | Function::Year, _) => {
                return only_argument(expr, arguments).and_then(|_| mismatch(expr, "one value"));
            }
            (Function::Floor | Function::Ceil | Function::Round, _) => {
                let message =
                    format!("`{}` takes a number, and may take how many decimal places to keep", function.name());
                let fix = format!("write {0}(t) or {0}(t, 2), with {MOST_PLACES} places at most", function.name());
                return error(Code::TypeMismatch, expr.span, message, fix);
            }
            (Function::Count, [Expr { kind: ExprKind::Path(subject, relation), .. }]) => {
                let subject = self.term(subject)?;
                self.count(vec![subject], &[vec![relation.clone()]], expr.span)?.0
            }
            (Function::Count, [set]) if sort_of(set) != Sort::Formula => self.set(set).map(|set| self.size(set))?,
            (Function::Count, _) => count_of(self.formulas(arguments)?),
            (Function::Min | Function::Max, [only]) => {
                let direction = if function == Function::Min { Comparison::Less } else { Comparison::Greater };
                let kind = ModalKind::Bound(direction, self.term(only)?);
                Term::Modal(self.modal(kind, expr)?)
            }
            (Function::Sum | Function::Min | Function::Max, [_, _, ..]) => {
                let parts = arguments.iter().map(|argument| Ok((Vec::new(), self.term(argument)?)));
                Term::Fold(fold_of(function), parts.collect::<Outcome<_>>()?)
            }
            (Function::Truth, _) => self.truth(arguments, expr)?,
            (Function::Ways, _) => {
                let word = |argument: &Expr| {
                    argument.as_name().map(|name| Word { text: name.to_owned(), span: argument.span })
                };
                let Some(words) = arguments.iter().map(word).collect::<Option<Vec<_>>>() else {
                    return mismatch(expr, "a use of this function");
                };
                let kind = ModalKind::Ways(self.viewed_relations(&words, expr.span)?);
                Term::Modal(self.modal(kind, expr)?)
            }
            (Function::ArgMin | Function::ArgMax | Function::Sum | Function::Min | Function::Max, _) => {
                return mismatch(expr, "a use of this function");
            }
            _ => return mismatch(expr, "one value"),
        })
    }

    /// The relations on which worlds are told apart: those named, or else all that are chosen.
    pub(super) fn viewed_relations(&mut self, names: &[Word], span: Span) -> Outcome<Vec<RelationId>> {
        let named = names.iter().map(|name| Ok(self.step(name)?.relation)).collect::<Outcome<Vec<_>>>()?;
        if self.graph.is_open_world() {
            let fix = "list the things and their choices, without `use logic`";
            return error(Code::TypeMismatch, span, "with any number of unnamed things, worlds cannot be counted", fix);
        }
        let has_unnamed = named.is_empty() && self.graph.schema.units.is_some();
        let is_chosen =
            |&relation: &RelationId| self.graph.spec(relation).is_stored() && !self.graph.is_computed(relation);
        if has_unnamed || !named.iter().all(is_chosen) {
            let message = "worlds can be told apart only on declared relations, not on formulas or unnamed individuals";
            return error(Code::TypeMismatch, span, message, "name relations that `one of` or `any of` declares");
        }
        let all = (0..self.graph.relations.len()).filter(is_chosen);
        Ok(if named.is_empty() { all.collect() } else { named })
    }

    fn name(&mut self, name: &str, span: Span) -> Outcome<Term> {
        if let Some(term) = self.find_value(name) {
            if !matches!(term, Term::Constant(_) | Term::Variable(_)) {
                self.work.spend(Part::Term(&term).size(), span)?;
            }
            return Ok(term);
        }
        if self.graph.reads_documents() && !self.in_pack_rule() {
            return Ok(Term::Constant(self.graph.thing(name)));
        }
        match self.graph.spelt_term(&self.context.variables, name) {
            Some(term) => Ok(term),
            None if self.takes_new_names() => Ok(self.new_thing(name, span)),
            None if self.in_pack_rule() => {
                let message = format!("the variable `{name}` is unsafe: no plain triple under `if` gives it a value");
                let fix = format!("add a triple such as ({name}, is_a, TYPE); read a solver's integer as x.relation");
                error(Code::UnknownName, span, message, fix)
            }
            None => self.reporter.unknown_name(&self.graph, &self.context.variables, name, span),
        }
    }

    pub(super) fn step(&mut self, name: &Word) -> Outcome<Step> {
        match self.graph.relation_names.step(&name.text) {
            Some(step) => Ok(step),
            // Documents may simply not give it, which is a finding and no error.
            None if self.graph.reads_documents() && !self.in_pack_rule() => {
                Ok(self.graph.new_fact_relation(&name.text))
            }
            None => self.reporter.unknown_relation(&self.graph, &name.text, name.span),
        }
    }

    /// Whether a step leads to at most one value, so that a path may follow it.
    pub(super) fn is_functional(&self, step: Step) -> bool {
        let relation = &self.graph.relations[step.relation];
        relation.spec.is_stored()
            && if step.backwards {
                relation.distinct && !self.graph.is_computed(step.relation)
            } else {
                relation.single_valued
            }
    }

    pub(super) fn path(&mut self, subject: Term, step: Step, span: Span) -> Outcome<Term> {
        let name = self.graph.step_name(step);
        let starts_at_anyone =
            self.may_be_unnamed(if let Term::Individual(root, _) = &subject { root } else { &subject });
        let path = match (&self.graph.spec(step.relation).meaning, subject) {
            (Meaning::Chains(_), _) if self.in_pack_rule() => {
                let message = format!("a pack's rules cannot follow `{name}` as a path");
                let fix = format!("bind a variable with (x, {name}, y)");
                return error(Code::ManyValuedPath, span, message, fix);
            }
            (Meaning::Chains(_), _) if starts_at_anyone && !self.graph.spec(step.relation).single_valued => {
                let message = format!("a path from someone who may have no name cannot pick one `{name}` of several");
                let fix = format!("write `each x.{name}`, or some(y in x.{name}: …)");
                return error(Code::UnnamedIndividual, span, message, fix);
            }
            (Meaning::Chains(_), Term::Individual(root, mut steps)) if !step.backwards => {
                steps.push(step.relation);
                Term::Individual(root, steps)
            }
            (Meaning::Chains(_), root) if !step.backwards => Term::Individual(root.into(), vec![step.relation]),
            (Meaning::Listed(_), subject) if self.graph.reads_documents() => Term::Path(subject.into(), step),
            (_, subject) if self.is_functional(step) => Term::Path(subject.into(), step),
            (meaning, _) => {
                let base = &self.graph.spec(step.relation).name;
                let (why, fix) = match meaning {
                    Meaning::Listed(_) | Meaning::Attribute { .. } if step.backwards => (
                        format!("several things may have the same {base}"),
                        format!(
                            "if they may not, add ({base}, is, distinct); otherwise write (x, {base}, y) under some(x in TYPE: …)"
                        ),
                    ),
                    _ if self.in_pack_rule() => (
                        format!("`{name}` may have several values"),
                        format!("give it `properties = [\"single-valued\"]`, or bind a variable with (x, {name}, y)"),
                    ),
                    Meaning::Listed(_) if self.graph.is_open_world() => (
                        format!("`{name}` may have several values"),
                        format!(
                            "add a line such as (each TYPE, {name}, one of 0..1000), or write the triple (x, {name}, y)"
                        ),
                    ),
                    _ => (
                        format!("`{name}` may have several values"),
                        format!("write the triple (x, {name}, y), or count with (x, has, 1 {name})"),
                    ),
                };
                return error(Code::ManyValuedPath, span, format!("a path needs one value, but {why}"), fix);
            }
        };
        if self.is_on_its_line()
            && let Some(referent) = Referent::of(&path)
        {
            self.graph.written.node(&referent, self.context.line);
        }
        Ok(path)
    }
}

fn fold_of(function: Function) -> Fold {
    match function {
        Function::Min => Fold::Min,
        Function::Max => Fold::Max,
        _ => Fold::Sum,
    }
}
