//! Expands formulas, terms and sets into the circuit.

use super::circuit::{Circuit, Linear, Lit};
use super::symbolic::{Cases, Symbolic};
use super::units::Population;
use super::{Gap, Grounder};
use crate::diagnostic::Code;
use crate::graph::ir::{Binder, Fold, Formula, Set, Term};
use crate::limits::Halt;
use crate::syntax::ast::Comparison;
use crate::values::Value;

type Visit<'v, 'g> = &'v mut dyn FnMut(&mut Grounder<'g>, Lit) -> Result<(), Halt>;

impl<'g> Grounder<'g> {
    pub fn spend(&mut self, amount: usize) -> Result<(), Halt> {
        self.circuit.size = self.circuit.size.saturating_add(amount);
        self.budget.limits.check_size(self.circuit.size)?;
        self.budget.tick()
    }

    pub fn note_gap(&mut self, gap: Gap) {
        let is_mirrored =
            matches!(gap, Gap::Incomparable(left, right) if self.gaps.contains(&Gap::Incomparable(right, left)));
        if self.graph.reads_documents() && !self.gaps.contains(&gap) && !is_mirrored {
            self.gaps.push(gap);
        }
    }

    /// Visits each binding of the variables, with the condition under which they range over it.
    pub fn bind(&mut self, binders: &[Binder], condition: Lit, visit: Visit<'_, 'g>) -> Result<(), Halt> {
        let Some((binder, rest)) = binders.split_first() else { return visit(self, condition) };
        for (value, is_member) in self.set(&binder.set)? {
            self.environment.set(binder.slot, value);
            let condition = self.circuit.and([condition, is_member]);
            self.bind(rest, condition, visit)?;
        }
        Ok(())
    }

    pub fn formula(&mut self, formula: &Formula) -> Result<Lit, Halt> {
        self.allowing_for_doubts(|grounder| grounder.formula_kind(formula))
    }

    fn formula_kind(&mut self, formula: &Formula) -> Result<Lit, Halt> {
        self.spend(1)?;
        Ok(match formula {
            Formula::Constant(truth) => Lit::of(*truth),
            Formula::Not(inner) => !self.formula(inner)?,
            Formula::And(parts) => self.conjunction(parts, false)?,
            Formula::Or(parts) => !self.conjunction(parts, true)?,
            Formula::Iff(left, right) => {
                let (left, right) = (self.formula(left)?, self.formula(right)?);
                self.circuit.iff(left, right)
            }
            Formula::If(condition, then, otherwise) => match self.formula(condition)? {
                Lit::TRUE => self.formula(then)?,
                Lit::FALSE => self.formula(otherwise)?,
                condition => {
                    let (then, otherwise) = (self.formula(then)?, self.formula(otherwise)?);
                    self.circuit.choose(condition, then, otherwise)
                }
            },
            Formula::All(binders, body) => {
                if let [Binder { slot, set: Set::Crowd(crowd) }] = binders.as_slice() {
                    return self.all_in(*slot, crowd, body);
                }
                let mut instances = Vec::new();
                self.bind(binders, Lit::TRUE, &mut |grounder, applies| {
                    let holds = grounder.formula(body)?;
                    instances.push(grounder.circuit.or([!applies, holds]));
                    Ok(())
                })?;
                self.circuit.and(instances)
            }
            Formula::Edge(subject, relation, object) => {
                let (subject, object) = (self.term(subject)?, self.term(object)?);
                self.edge(&subject, *relation, &object)?
            }
            Formula::Compare(comparison, left, right) => {
                if let Some(holds) = self.tabulate(*comparison, [left, right])? {
                    return Ok(holds);
                }
                let (left, right) = (self.term(left)?, self.term(right)?);
                self.compare(*comparison, &left, &right)?
            }
            Formula::Present(term) => {
                let value = self.term(term)?;
                self.present(&value)
            }
            Formula::In { member, set, by_place } => {
                let member = self.term(member)?;
                self.contains(set, &member, *by_place)?
            }
            Formula::SameMembers(left, right) => {
                let (left, right) = (Symbolic::Cases(self.set(left)?), Symbolic::Cases(self.set(right)?));
                let mut agreements = Vec::new();
                for value in [&left, &right].into_iter().flat_map(values_of) {
                    self.spend(1)?;
                    let (in_left, in_right) = (self.is(&left, value)?, self.is(&right, value)?);
                    agreements.push(self.circuit.iff(in_left, in_right));
                }
                self.circuit.and(agreements)
            }
            Formula::Distinct(relation) => self.distinct(*relation)?,
            Formula::Exclusive(traits) => self.with_population(|people, circuit| {
                people.nobody(circuit, &|has| traits.iter().filter(|id| has.contains(id)).count() > 1)
            })?,
            Formula::Exhaustive(traits) => self.with_population(|people, circuit| {
                people.nobody(circuit, &|has| !traits.iter().any(|id| has.contains(id)))
            })?,
            Formula::Modal(modal) => Lit::of(self.environment.modal(modal)? == Some(Value::Number(1))),
        })
    }

    fn conjunction(&mut self, parts: &[Formula], negated: bool) -> Result<Lit, Halt> {
        let mut literals = Vec::with_capacity(parts.len());
        for part in parts {
            let literal = self.formula(part)?;
            literals.push(if negated { !literal } else { literal });
            if literals.last() == Some(&Lit::FALSE) {
                break;
            }
        }
        Ok(self.circuit.and(literals))
    }

    pub fn with_population<T>(
        &mut self,
        work: impl FnOnce(&mut Population<'g>, &mut Circuit) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        let population = self
            .population
            .as_mut()
            .ok_or_else(|| Halt::Internal("a relation over units is used without units".into()))?;
        work(population, &mut self.circuit)
    }

    pub fn term(&mut self, term: &Term) -> Result<Symbolic, Halt> {
        self.spend(1)?;
        Ok(match term {
            Term::Constant(value) => self.resolved(*value)?,
            Term::Missing => Symbolic::Cases(Vec::new()),
            Term::Variable(slot) => self.resolved(self.environment.get(*slot))?,
            Term::Path(subject, step) => {
                let subject = self.term(subject)?;
                self.path(&subject, *step)?
            }
            Term::Individual(root, steps) => {
                let mut branches = Vec::new();
                for (root, condition) in self.individuals(root)? {
                    let ends = self.with_population(|people, circuit| people.path_end(circuit, root, steps))?;
                    branches.push((condition, Symbolic::Cases(ends)));
                }
                self.select(branches)?
            }
            Term::Arithmetic(operator, left, right) => {
                let (left, right) = (self.term(left)?, self.term(right)?);
                self.arithmetic(*operator, &left, &right)?
            }
            Term::Unary(unary, inner) => {
                let inner = self.term(inner)?;
                self.apply(*unary, &inner)?
            }
            Term::If(condition, then, otherwise) => match self.formula(condition)? {
                Lit::TRUE => self.term(then)?,
                Lit::FALSE => self.term(otherwise)?,
                condition => {
                    let branches = vec![(condition, self.term(then)?), (!condition, self.term(otherwise)?)];
                    self.select(branches)?
                }
            },
            Term::Fold(fold, parts) => {
                let mut items = Vec::new();
                for (binders, body) in parts {
                    self.bind(binders, Lit::TRUE, &mut |grounder, applies| {
                        grounder.term(body).map(|value| items.push((applies, value)))
                    })?;
                }
                if *fold == Fold::Sum { self.total(&items)? } else { self.outermost(*fold, items)? }
            }
            Term::Extreme(beats, binder, body) => self.winner(*beats, binder, body)?,
            Term::Size(set) => {
                if let Set::Filter(binder, test) = &**set
                    && let Set::Crowd(crowd) = &binder.set
                {
                    return self.count_in(binder.slot, crowd, test);
                }
                let mut size = Linear::default();
                self.set(set)?.into_iter().try_for_each(|(_, is_member)| size.add_flag(1, is_member))?;
                Symbolic::sum(Lit::TRUE, size)
            }
            Term::Tally(tally) => {
                let subjects =
                    tally.subjects.iter().map(|subject| self.individuals(subject)).collect::<Result<Vec<_>, _>>()?;
                let present: Vec<Lit> = subjects
                    .iter()
                    .map(|cases| self.circuit.or(cases.iter().map(|&(_, condition)| condition)))
                    .collect();
                let count = self.with_population(|people, circuit| people.tally(circuit, &subjects, &tally.nouns))?;
                Symbolic::sum(self.circuit.and(present), count)
            }
            Term::Modal(modal) => {
                Symbolic::Cases(self.environment.modal(modal)?.map(|value| (value, Lit::TRUE)).into_iter().collect())
            }
        })
    }

    /// The things that a term may be, without its numbers.
    pub(super) fn individuals(&mut self, term: &Term) -> Result<Vec<(usize, Lit)>, Halt> {
        let Symbolic::Cases(cases) = self.term(term)? else { return Ok(Vec::new()) };
        Ok(cases.into_iter().filter_map(|(value, condition)| Some((value.thing()?, condition))).collect())
    }

    /// The least or greatest item; of equals, the first.
    fn outermost(&mut self, fold: Fold, items: Vec<(Lit, Symbolic)>) -> Result<Symbolic, Halt> {
        let beats = if fold == Fold::Min { Comparison::Less } else { Comparison::Greater };
        let (mut best, mut has_best, mut complete) = (Symbolic::Cases(Vec::new()), Lit::FALSE, Vec::new());
        for (applies, value) in items {
            let is_comparable = self.compare(Comparison::AtMost, &value, &value)?;
            complete.push(self.circuit.or([!applies, is_comparable]));
            let is_better = self.compare(beats, &value, &best)?;
            let would_replace = self.circuit.or([!has_best, is_better]);
            let replaces = self.circuit.and([applies, would_replace]);
            best = self.select(vec![(replaces, value), (!replaces, best)])?;
            has_best = self.circuit.or([has_best, applies]);
        }
        let complete = self.circuit.and(complete);
        self.select(vec![(complete, best)])
    }

    fn winner(&mut self, beats: Comparison, binder: &Binder, body: &Term) -> Result<Symbolic, Halt> {
        let mut entrants = Vec::new();
        self.bind(std::slice::from_ref(binder), Lit::TRUE, &mut |grounder, applies| {
            grounder.term(body).map(|score| entrants.push((grounder.environment.get(binder.slot), applies, score)))
        })?;
        let mut cases = Vec::new();
        for (member, applies, score) in &entrants {
            let mut conditions = vec![*applies, self.present(score)];
            for (_, other_applies, other_score) in entrants.iter().filter(|(other, ..)| other != member) {
                let wins = self.compare(beats, score, other_score)?;
                conditions.push(self.circuit.or([!*other_applies, wins]));
            }
            cases.push((*member, self.circuit.and(conditions)));
        }
        Ok(Symbolic::Cases(self.merged(cases)))
    }

    /// The values that may be in a set, each with the condition under which it is.
    pub fn set(&mut self, set: &Set) -> Result<Cases, Halt> {
        let members = match set {
            Set::Values(values) => values.iter().map(|&value| (value, Lit::TRUE)).collect(),
            Set::Single(term) => {
                let value = self.term(term)?;
                self.listed(&value)?
            }
            Set::Union(sets) => {
                let all = sets.iter().map(|set| self.set(set)).collect::<Result<Vec<_>, _>>()?;
                self.merged(all.concat())
            }
            Set::Range(low, high, per) => {
                let (low, high) = (self.term(low)?, self.term(high)?);
                let (lows, highs) = (self.listed(&low)?, self.listed(&high)?);
                let size = |&(value, _): &(Value, Lit)| self.graph.amount(value).map(|amount| amount.size);
                let ends = lows.into_iter().min_by_key(size).zip(highs.into_iter().max_by_key(size));
                let Some(((least, _), (greatest, _))) = ends else { return Ok(Vec::new()) };
                let mut members = Vec::new();
                for number in self.graph.steps(least, greatest, *per)?.values(self.budget.limits)? {
                    members.push((number, self.between(&low, &Symbolic::constant(number), &high)?));
                }
                members
            }
            Set::Crowd(_) => return Err(Halt::Internal("a crowd stands outside its quantifier".into())),
            Set::Filter(binder, test) => {
                if let Set::Crowd(crowd) = &binder.set {
                    let members = self.members_in(binder.slot, crowd, test)?;
                    return Ok(self.merged(members));
                }
                let mut members = Vec::new();
                self.bind(std::slice::from_ref(binder), Lit::TRUE, &mut |grounder, applies| {
                    let (value, passes) = (grounder.environment.get(binder.slot), grounder.formula(test)?);
                    members.push((value, grounder.circuit.and([applies, passes])));
                    Ok(())
                })?;
                members
            }
            Set::Things { named_only: true } => self.graph.named_values().map(|value| (value, Lit::TRUE)).collect(),
            Set::Things { named_only: false } => self.things.clone(),
            Set::Neighbours(from, step) => {
                let from = self.term(from)?;
                self.neighbours(&from, *step)?
            }
        };
        self.spend(members.len())?;
        Ok(members.into_iter().filter(|&(_, is_member)| is_member != Lit::FALSE).collect())
    }

    pub fn listed(&mut self, value: &Symbolic) -> Result<Cases, Halt> {
        let message = "a set is made from a number with too many possible values to list; compare the number instead";
        self.as_cases(value)?.ok_or_else(|| Halt::Limit(Code::LimitRange, message.into()))
    }

    fn between(&mut self, low: &Symbolic, member: &Symbolic, high: &Symbolic) -> Result<Lit, Halt> {
        let bounds = [self.compare(Comparison::AtMost, low, member)?, self.compare(Comparison::AtMost, member, high)?];
        Ok(self.circuit.and(bounds))
    }

    /// Under `in`, an amount between two steps is refused: a reader may take the range for an interval.
    fn in_range(
        &mut self,
        low: &Symbolic,
        mut member: Symbolic,
        high: &Symbolic,
        per: i64,
        by_place: bool,
    ) -> Result<Lit, Halt> {
        let graph = self.graph;
        let (is_on_steps, may_be_between) = match &mut member {
            Symbolic::Cases(cases) => {
                let count = cases.len();
                cases.retain(|&(value, _)| graph.is_on_steps(value, per) && (by_place || graph.is_measured(value)));
                (Lit::TRUE, cases.len() < count && (count == 1 || !graph.is_open_world()))
            }
            Symbolic::Sum(_, sum) => self.is_on_steps(sum, per).map(|holds| (holds, holds != Lit::TRUE))?,
        };
        if by_place && may_be_between {
            return Err(Halt::mismatch(
                "this amount may lie between two members of the range, which steps by its last written digit",
                "write `low <= x <= high` for any amount between, or write the range with more decimal places",
            ));
        }
        let parts = [is_on_steps, self.between(low, &member, high)?];
        Ok(self.circuit.and(parts))
    }

    fn contains(&mut self, set: &Set, member: &Symbolic, by_place: bool) -> Result<Lit, Halt> {
        let matches = |this: &mut Self, other: &Symbolic| {
            if by_place { this.compare(Comparison::Equal, member, other) } else { this.identical(member, other) }
        };
        let mut ways = Vec::new();
        match (set, member) {
            (Set::Values(values), Symbolic::Cases(cases)) => {
                self.spend(cases.len() * if by_place { values.len() } else { 1 })?;
                let is_equal = |value: Value| {
                    values.iter().any(|&other| self.graph.compare(Comparison::Equal, value, other) == Some(true))
                };
                let is_listed = |value: Value| values.contains(&value) || (by_place && is_equal(value));
                ways.extend(cases.iter().filter(|&&(value, _)| is_listed(value)).map(|&(_, condition)| condition));
            }
            (Set::Range(low, high, per), _) => {
                let (low, high) = (self.term(low)?, self.term(high)?);
                ways.push(self.in_range(&low, member.clone(), &high, *per, by_place)?);
            }
            (Set::Single(term), _) => {
                let other = self.term(term)?;
                ways.push(matches(self, &other)?);
            }
            (Set::Union(sets), _) => {
                ways = sets.iter().map(|set| self.contains(set, member, by_place)).collect::<Result<_, _>>()?
            }
            _ => {
                for case in self.set(set)? {
                    ways.push(matches(self, &Symbolic::Cases(vec![case]))?);
                }
            }
        }
        Ok(self.circuit.or(ways))
    }
}

fn values_of(value: &Symbolic) -> Vec<Value> {
    match value {
        Symbolic::Cases(cases) => cases.iter().map(|&(value, _)| value).collect(),
        Symbolic::Sum(..) => Vec::new(),
    }
}
