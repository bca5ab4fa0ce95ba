//! Translates formulas, edges and comparisons.

use z3::ast::{Ast, Bool, Dynamic, Real};

use super::vocabulary::is_attribute;
use super::{Cases, Operand, Translator, all, any, both, for_all, for_some};
use crate::graph::ir::{Formula, Modal};
use crate::packs::schema::Kind;
use crate::syntax::ast::Comparison;
use crate::values::{RelationId, Value};

/// A count is spelt out thing by thing, in space that grows with its square.
const LARGEST_COUNT: i64 = 60;

fn presence(cases: &Cases) -> Bool {
    any(&cases.iter().map(|(condition, _)| condition.clone()).collect::<Vec<_>>())
}

fn ordered(comparison: Comparison, left: &Real, right: &Real) -> Bool {
    match comparison {
        Comparison::Equal => left.eq(right),
        Comparison::NotEqual => left.eq(right).not(),
        Comparison::Less => left.lt(right),
        Comparison::AtMost => left.le(right),
        Comparison::Greater => left.gt(right),
        Comparison::AtLeast => left.ge(right),
    }
}

fn mirrored(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Less => Comparison::Greater,
        Comparison::AtMost => Comparison::AtLeast,
        Comparison::Greater => Comparison::Less,
        Comparison::AtLeast => Comparison::AtMost,
        Comparison::Equal | Comparison::NotEqual => comparison,
    }
}

impl Translator<'_> {
    pub(super) fn formula(&mut self, formula: &Formula) -> Bool {
        self.exactly(formula).unwrap_or_else(|| self.vocabulary.unknown_truth(&self.scope))
    }

    pub(super) fn step(&mut self) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        Some(())
    }

    fn exactly(&mut self, formula: &Formula) -> Option<Bool> {
        self.step()?;
        Some(match formula {
            Formula::Constant(truth) => Bool::from_bool(*truth),
            Formula::Not(inner) => self.formula(inner).not(),
            Formula::And(parts) => all(&parts.iter().map(|part| self.formula(part)).collect::<Vec<_>>()),
            Formula::Or(parts) => any(&parts.iter().map(|part| self.formula(part)).collect::<Vec<_>>()),
            Formula::Iff(left, right) => self.formula(left).iff(self.formula(right)),
            Formula::If(condition, then, otherwise) if matches!(**otherwise, Formula::Constant(true)) => {
                self.formula(condition).implies(self.formula(then))
            }
            Formula::If(condition, then, otherwise) => {
                self.formula(condition).ite(&self.formula(then), &self.formula(otherwise))
            }
            Formula::All(binders, body) => {
                let instances = self.bindings(binders, &mut |this| Some(this.formula(body)))?;
                let instances =
                    instances.iter().map(|each| for_all(&each.variables, &each.condition.implies(&each.item)));
                all(&instances.collect::<Vec<_>>())
            }
            Formula::Edge(subject, relation, object) => {
                let (subject, object) = (self.term(subject)?, self.term(object)?);
                self.some_pair(&subject, &object, &mut |this, subject, object| this.edge(subject, *relation, object))?
            }
            Formula::Compare(comparison, left, right) => {
                let (left, right) = (self.term(left)?, self.term(right)?);
                self.compare_cases(*comparison, &left, &right)?
            }
            Formula::Present(term) => presence(&self.term(term)?),
            Formula::In { member, set, by_place } => {
                let mut ways = Vec::new();
                for (condition, member) in self.term(member)? {
                    ways.push(both(&condition, &self.contains(set, &member, *by_place)?));
                }
                any(&ways)
            }
            Formula::SameMembers(left, right) => both(&self.is_subset(left, right)?, &self.is_subset(right, left)?),
            Formula::Distinct(relation) => self.distinct(*relation),
            Formula::Modal(modal) => Bool::from_bool(self.modal(modal)? == Some(Value::MEMBER)),
            _ => return None,
        })
    }

    pub(super) fn modal(&self, modal: &Modal) -> Option<Option<Value>> {
        if modal.scope.iter().any(|slot| self.variables.contains_key(slot)) {
            return None;
        }
        self.environment.modal(modal).ok()
    }

    pub(super) fn some_pair(
        &mut self,
        left: &Cases,
        right: &Cases,
        test: &mut dyn FnMut(&mut Self, &Operand, &Operand) -> Option<Bool>,
    ) -> Option<Bool> {
        let mut ways = Vec::new();
        for (is_left, left) in left {
            for (is_right, right) in right {
                self.step()?;
                ways.push(all(&[is_left.clone(), is_right.clone(), test(self, left, right)?]));
            }
        }
        Some(any(&ways))
    }

    /// Says something of the thing that an operand is. A number is among the things of some worlds only.
    pub(super) fn of_thing(
        &mut self,
        operand: &Operand,
        say: &mut dyn FnMut(&mut Self, &Dynamic) -> Option<Bool>,
    ) -> Option<Bool> {
        if let Some(thing) = self.as_thing(operand) {
            return say(self, &thing);
        }
        let thing = self.vocabulary.variable();
        let is_it = self.identical(&Operand::Thing(thing.clone()), operand)?;
        let said = say(self, &thing)?;
        Some(for_some(&[thing], &both(&is_it, &said)))
    }

    pub(super) fn as_thing(&self, operand: &Operand) -> Option<Dynamic> {
        match operand {
            Operand::Thing(thing) => Some(thing.clone()),
            Operand::Known(value) => self.vocabulary.named.get(value).cloned(),
            Operand::Number(_) | Operand::Count(..) => None,
        }
    }

    pub(super) fn edge(&mut self, subject: &Operand, relation: RelationId, object: &Operand) -> Option<Bool> {
        let (kind, is_attribute) = (self.graph.spec(relation).kind, is_attribute(self.graph, relation));
        if kind == Kind::Proposition {
            return Some(self.vocabulary.holds(relation, &[]));
        }
        self.of_thing(subject, &mut |this, subject| match kind {
            Kind::Type => Some(this.vocabulary.holds(relation, &[subject])),
            _ if is_attribute => {
                let value = Operand::Number(this.vocabulary.attribute(relation, subject));
                Some(both(&this.vocabulary.holds(relation, &[subject]), &this.identical(&value, object)?))
            }
            _ => this.of_thing(object, &mut |this, object| Some(this.vocabulary.holds(relation, &[subject, object]))),
        })
    }

    /// Whether it is a number itself, and no thing that only counts as one.
    pub(super) fn is_number(&self, operand: &Operand) -> Bool {
        match operand {
            Operand::Known(value) => Bool::from_bool(value.thing().is_none()),
            Operand::Thing(thing) => self.vocabulary.is_number(thing),
            Operand::Number(_) | Operand::Count(..) => Bool::from_bool(true),
        }
    }

    pub(super) fn is_measured(&self, operand: &Operand) -> Bool {
        match operand {
            Operand::Known(value) => Bool::from_bool(self.graph.is_measured(*value)),
            Operand::Thing(thing) => self.vocabulary.is_measured(thing),
            Operand::Number(_) | Operand::Count(..) => Bool::from_bool(true),
        }
    }

    pub(super) fn identical(&mut self, left: &Operand, right: &Operand) -> Option<Bool> {
        if let (Operand::Known(left), Operand::Known(right)) = (left, right) {
            return Some(Bool::from_bool(left == right));
        }
        if let Some((left, right)) = self.as_thing(left).zip(self.as_thing(right)) {
            return Some(left.eq(&right));
        }
        let is_equal = self.compare_numbers(Comparison::Equal, left, right)?;
        Some(all(&[self.is_number(left), self.is_number(right), is_equal]))
    }

    pub(super) fn compare_cases(&mut self, comparison: Comparison, left: &Cases, right: &Cases) -> Option<Bool> {
        self.some_pair(left, right, &mut |this, left, right| this.compare(comparison, left, right))
    }

    pub(super) fn compare(&mut self, comparison: Comparison, left: &Operand, right: &Operand) -> Option<Bool> {
        if let (Operand::Known(left), Operand::Known(right)) = (left, right) {
            return Some(Bool::from_bool(self.graph.compare(comparison, *left, *right) == Some(true)));
        }
        if !comparison.is_equality() {
            return self.compare_numbers(comparison, left, right);
        }
        let mut is_equal = self.identical(left, right)?;
        if self.vocabulary.has_places {
            let are_measured = both(&self.is_measured(left), &self.is_measured(right));
            let has_a_number = any(&[self.is_number(left), self.is_number(right), are_measured]);
            is_equal = any(&[is_equal, both(&has_a_number, &self.compare_numbers(Comparison::Equal, left, right)?)]);
        }
        Some(if comparison == Comparison::Equal { is_equal } else { is_equal.not() })
    }

    fn compare_numbers(&mut self, comparison: Comparison, left: &Operand, right: &Operand) -> Option<Bool> {
        match (left, right) {
            (Operand::Count(variable, counted), Operand::Known(amount)) => {
                self.compare_count(comparison, variable, counted, self.graph.number(*amount)?)
            }
            (Operand::Known(_), Operand::Count(..)) => self.compare_numbers(mirrored(comparison), right, left),
            _ => {
                let ((has_left, left), (has_right, right)) = (self.number(left)?, self.number(right)?);
                let are_alike =
                    if comparison.is_equality() { Bool::from_bool(true) } else { self.are_alike(&left, &right) };
                Some(all(&[has_left, has_right, are_alike, ordered(comparison, &left, &right)]))
            }
        }
    }

    fn compare_count(
        &mut self,
        comparison: Comparison,
        variable: &Dynamic,
        counted: &Bool,
        amount: i64,
    ) -> Option<Bool> {
        if amount > LARGEST_COUNT {
            return None;
        }
        let reached = self.enumerate(amount + 1, variable, counted);
        let [reaches, passes] = [amount, amount + 1].map(|amount| &reached[amount.max(0) as usize]).map(Bool::clone);
        Some(match comparison {
            Comparison::Equal => both(&reaches, &passes.not()),
            Comparison::NotEqual => any(&[reaches.not(), passes]),
            Comparison::Less => reaches.not(),
            Comparison::AtMost => passes.not(),
            Comparison::Greater => passes,
            Comparison::AtLeast => reaches,
        })
    }

    /// For each n up to `most`, whether at least n things are counted.
    ///
    /// New functions pick them one by one, for as long as there is another. That takes one variable, where "there are n
    /// different things" takes n, whose combinations Z3 would have to try.
    fn enumerate(&mut self, most: i64, variable: &Dynamic, counted: &Bool) -> Vec<Bool> {
        let (mut reached, mut is_another) = (vec![Bool::from_bool(true)], counted.clone());
        let bound = [&self.scope[..], std::slice::from_ref(variable)].concat();
        for place in 0..most.max(0) as usize {
            let picked = self.vocabulary.picked(place, variable, counted, &self.scope);
            let is_reached = both(&reached[place], &is_another.substitute(&[(variable, &picked)]));
            self.definitions.push(for_all(&bound, &both(&reached[place], &is_another).implies(&is_reached)));
            is_another = both(&is_another, &variable.eq(&picked).not());
            reached.push(is_reached);
        }
        reached
    }

    fn distinct(&mut self, relation: RelationId) -> Bool {
        let [first, second, value] = [(); 3].map(|()| self.vocabulary.variable());
        let (vocabulary, is_one) = (&self.vocabulary, first.eq(&second));
        if is_attribute(self.graph, relation) {
            let is_equal = vocabulary.attribute(relation, &first).eq(vocabulary.attribute(relation, &second));
            let share = all(&[vocabulary.holds(relation, &[&first]), vocabulary.holds(relation, &[&second]), is_equal]);
            return for_all(&[first, second], &share.implies(is_one));
        }
        let share =
            both(&vocabulary.holds(relation, &[&first, &value]), &vocabulary.holds(relation, &[&second, &value]));
        for_all(&[first, second, value], &share.implies(is_one))
    }
}
