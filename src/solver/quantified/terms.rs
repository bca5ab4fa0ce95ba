//! Translates terms: paths, arithmetic, counts and sums.

use z3::ast::{Ast, Bool, Real};

use super::sets::Each;
use super::vocabulary::{is_attribute, numeral, origin, real};
use super::{Cases, Operand, Translator, all, any, both, for_all};
use crate::graph::amounts::steps_in_one;
use crate::graph::ir::{Binder, Fold, Formula, Set, Term};
use crate::syntax::ast::{Arithmetic, Comparison, Rounding, Unary};
use crate::values::calendar::{Length, Period};
use crate::values::{Dimension, Step};

fn certain(operand: Operand) -> Cases {
    vec![(Bool::from_bool(true), operand)]
}

fn provided(condition: &Bool, cases: Cases) -> impl Iterator<Item = (Bool, Operand)> {
    cases.into_iter().map(move |(inner, operand)| (both(condition, &inner), operand))
}

/// The formula whose truth a term counts, as 1 or 0.
fn indicated(term: &Term) -> Option<&Formula> {
    let Term::If(formula, then, otherwise) = term else { return None };
    (then.constant() == Term::number(1).constant() && otherwise.constant() == Term::number(0).constant())
        .then_some(formula)
}

/// How many items there are.
fn count<T>(items: Vec<Each<T>>) -> Option<Cases> {
    if let [Each { variables, condition, .. }] = items.as_slice()
        && let [variable] = variables.as_slice()
    {
        return Some(certain(Operand::Count(variable.clone(), condition.clone())));
    }
    let mut ones = vec![numeral(0)];
    for Each { condition, .. } in listed(items)? {
        ones.push(condition.ite(&numeral(1), &numeral(0)));
    }
    Some(certain(Operand::Number(Real::add(&ones))))
}

fn listed<T>(items: Vec<Each<T>>) -> Option<Vec<Each<T>>> {
    items.iter().all(|each| each.variables.is_empty()).then_some(items)
}

fn is_ticks(number: &Real, dimension: Dimension, per: i64) -> Bool {
    let size = Real::sub(&[number.clone(), origin(dimension).unwrap_or_else(|| numeral(0))]);
    Real::mul(&[size, numeral(per)]).is_int()
}

/// None for months and years, which differ in length.
fn moved(start: Real, count: Real, period: Period) -> Option<Real> {
    let later = |dimension| match period.added_to(dimension)? {
        Length::Ticks(ticks) => Some(Real::add(&[start.clone(), Real::mul(&[count.clone(), numeral(ticks)])])),
        Length::Months(_) => None,
    };
    match (later(Dimension::Date), later(Dimension::Time)) {
        (Some(date), Some(time)) => Some(is_ticks(&start, Dimension::Time, 1).ite(&time, &date)),
        (date, time) => date.or(time),
    }
}

fn applied(unary: Unary, number: Real) -> Option<Real> {
    let is_negative = number.lt(numeral(0));
    let (rounding, steps) = match unary {
        Unary::Abs => return Some(is_negative.ite(&number.unary_minus(), &number)),
        Unary::Year => return None,
        Unary::Round(rounding, places) => (rounding, real(Dimension::Number.of(steps_in_one(places)))),
    };
    let (number, half) = (Real::mul(&[number, steps.clone()]), numeral(1).div(numeral(2)));
    let down = |number: Real| number.to_int().to_real();
    let up = |number: Real| down(number.unary_minus()).unary_minus();
    let whole = match rounding {
        Rounding::Down => down(number),
        Rounding::Up => up(number),
        Rounding::Nearest => is_negative.ite(&up(Real::sub(&[&number, &half])), &down(Real::add(&[&number, &half]))),
    };
    Some(whole.div(steps))
}

impl Translator<'_> {
    pub(super) fn term(&mut self, term: &Term) -> Option<Cases> {
        self.step()?;
        let cases = match term {
            Term::Constant(value) => certain(Operand::Known(*value)),
            Term::Missing => Vec::new(),
            Term::Variable(slot) => {
                certain(self.variables.get(slot).cloned().unwrap_or(Operand::Known(self.environment.get(*slot))))
            }
            Term::Path(subject, step) => self.path(subject, *step)?,
            Term::Arithmetic(operator, left, right) => {
                let ((has_left, left), (has_right, right)) = (self.calculated(left)?, self.calculated(right)?);
                let mut is_present = all(&[has_left, has_right, self.go_together(*operator, &left, &right)]);
                let result = match *operator {
                    Arithmetic::Add => Real::add(&[left, right]),
                    Arithmetic::Subtract => Real::sub(&[left, right]),
                    Arithmetic::Multiply => Real::mul(&[left, right]),
                    Arithmetic::Divide => {
                        is_present = both(&is_present, &right.eq(numeral(0)).not());
                        left.div(right)
                    }
                    Arithmetic::Later(period) => moved(left, right, period)?,
                    Arithmetic::Earlier(period) => moved(left, right.unary_minus(), period)?,
                    Arithmetic::Modulo => return None,
                };
                vec![(is_present, Operand::Number(result))]
            }
            Term::Unary(unary, inner) => {
                let (is_present, number) = self.calculated(inner)?;
                vec![(
                    both(&is_present, &self.are_alike(&number, &numeral(0))),
                    Operand::Number(applied(*unary, number)?),
                )]
            }
            Term::If(condition, then, otherwise) => {
                let (condition, then, otherwise) = (self.formula(condition), self.term(then)?, self.term(otherwise)?);
                provided(&condition, then).chain(provided(&condition.not(), otherwise)).collect()
            }
            Term::Fold(Fold::Sum, parts) => self.sum(parts)?,
            Term::Extreme(beats, binder, score) => self.winner(*beats, binder, score)?,
            Term::Size(set) => count(self.members(set)?)?,
            Term::Modal(modal) => self.modal(modal)?.map_or(Vec::new(), |value| certain(Operand::Known(value))),
            _ => return None,
        };
        // An unnamed thing of one small world means nothing in another.
        let is_unnamed = |operand: &Operand| matches!(operand, Operand::Known(value) if self.graph.is_unnamed(*value));
        cases.iter().all(|(_, operand)| !is_unnamed(operand)).then_some(cases)
    }

    /// Whether it counts as a number, and as which.
    pub(super) fn number(&mut self, operand: &Operand) -> Option<(Bool, Real)> {
        Some(match operand {
            Operand::Known(value) => match self.graph.amount(*value) {
                Some(amount) => {
                    self.vocabulary.has_moments |= amount.dimension.is_moment();
                    (Bool::from_bool(true), real(amount))
                }
                None => (Bool::from_bool(false), numeral(0)),
            },
            Operand::Thing(thing) => self.vocabulary.number(thing),
            Operand::Number(number) => (Bool::from_bool(true), number.clone()),
            Operand::Count(..) => return None,
        })
    }

    /// Whether two amounts are both dates, both times, or both plain numbers.
    pub(super) fn are_alike(&self, left: &Real, right: &Real) -> Bool {
        let agree = |dimension| is_ticks(left, dimension, 1).iff(is_ticks(right, dimension, 1));
        if self.vocabulary.has_moments { all(&[Dimension::Date, Dimension::Time].map(agree)) } else { all(&[]) }
    }

    fn go_together(&self, operator: Arithmetic, left: &Real, right: &Real) -> Bool {
        let (Arithmetic::Later(period) | Arithmetic::Earlier(period)) = operator else {
            let is_plain = if operator == Arithmetic::Subtract { all(&[]) } else { self.are_alike(left, &numeral(0)) };
            return both(&is_plain, &self.are_alike(left, right));
        };
        let fits = |dimension| {
            let (Length::Ticks(factor) | Length::Months(factor)) = period.added_to(dimension)?;
            Some(both(&is_ticks(left, dimension, 1), &is_ticks(right, Dimension::Number, factor)))
        };
        any(&[Dimension::Date, Dimension::Time].into_iter().filter_map(fits).collect::<Vec<_>>())
    }

    /// Whether a member of a range is on its steps, of which `per` make 1. With no dimension, it may have any.
    pub(super) fn is_on_steps(&mut self, member: &Operand, dimension: Option<Dimension>, per: i64) -> Bool {
        let Some((_, number)) = self.number(member) else { return Bool::from_bool(true) };
        let dimensions = dimension.map_or(vec![Dimension::Number, Dimension::Date, Dimension::Time], |own| vec![own]);
        any(&dimensions.into_iter().map(|dimension| is_ticks(&number, dimension, per)).collect::<Vec<_>>())
    }

    fn calculated(&mut self, term: &Term) -> Option<(Bool, Real)> {
        let (mut ways, mut result) = (Vec::new(), None);
        for (condition, operand) in self.term(term)? {
            let (counts, number) = self.number(&operand)?;
            ways.push(both(&condition, &counts));
            result = Some(result.map_or(number.clone(), |other: Real| condition.ite(&number, &other)));
        }
        Some((any(&ways), result.unwrap_or_else(|| numeral(0))))
    }

    pub(super) fn path(&mut self, subject: &Term, step: Step) -> Option<Cases> {
        let mut cases = Vec::new();
        for (condition, from) in self.term(subject)? {
            let Some(from) = self.as_thing(&from).filter(|_| !step.backwards) else {
                return self.only_neighbour(subject, step);
            };
            let vocabulary = &self.vocabulary;
            let (is_present, value) = match vocabulary.object(step.relation, &from) {
                Some(to) => (vocabulary.holds(step.relation, &[&from, &to]), Operand::Thing(to)),
                None if is_attribute(self.graph, step.relation) => (
                    vocabulary.holds(step.relation, &[&from]),
                    Operand::Number(vocabulary.attribute(step.relation, &from)),
                ),
                None => return self.only_neighbour(subject, step),
            };
            cases.push((both(&condition, &is_present), value));
        }
        Some(cases)
    }

    /// A new function picks a neighbour if there is any. It is the path's value if there is no other.
    fn only_neighbour(&mut self, subject: &Term, step: Step) -> Option<Cases> {
        if is_attribute(self.graph, step.relation) && !step.backwards {
            return None;
        }
        let Each { variables, condition, .. } = self.members(&Set::Neighbours(subject.clone().into(), step))?.pop()?;
        let (neighbour, picked) = (variables.first()?, self.vocabulary.unknown_thing(&self.scope));
        let fits = condition.substitute(&[(neighbour, &picked)]);
        self.definitions.push(for_all(&[&self.scope[..], &variables].concat(), &condition.implies(&fits)));
        let is_alone = for_all(&variables, &condition.implies(neighbour.eq(&picked)));
        Some(vec![(both(&fits, &is_alone), Operand::Thing(picked))])
    }

    fn sum(&mut self, parts: &[(Vec<Binder>, Term)]) -> Option<Cases> {
        if let [(binders, body)] = parts
            && let Some(formula) = indicated(body)
        {
            let mut items = self.bindings(binders, &mut |this| Some(this.formula(formula)))?;
            items.iter_mut().for_each(|each| each.condition = both(&each.condition, &each.item));
            return count(items);
        }
        let (mut complete, mut numbers) = (Vec::new(), vec![numeral(0)]);
        for (binders, body) in parts {
            for Each { condition, item, .. } in listed(self.bindings(binders, &mut |this| this.calculated(body))?)? {
                complete.push(condition.implies(both(&item.0, &self.are_alike(&item.1, &numeral(0)))));
                numbers.push(condition.ite(&item.1, &numeral(0)));
            }
        }
        Some(vec![(all(&complete), Operand::Number(Real::add(&numbers)))])
    }

    fn winner(&mut self, beats: Comparison, binder: &Binder, score: &Term) -> Option<Cases> {
        let entrant = &mut |this: &mut Self| Some((this.term(&Term::Variable(binder.slot))?, this.term(score)?));
        let entrants = listed(self.bindings(std::slice::from_ref(binder), entrant)?)?;
        let mut cases = Vec::new();
        for (index, Each { condition, item: (member, score), .. }) in entrants.iter().enumerate() {
            let has_score = any(&score.iter().map(|(condition, _)| condition.clone()).collect::<Vec<_>>());
            let mut wins = vec![condition.clone(), has_score];
            for (_, rival) in entrants.iter().enumerate().filter(|&(other, _)| other != index) {
                wins.push(rival.condition.implies(self.compare_cases(beats, score, &rival.item.1)?));
            }
            cases.extend(provided(&all(&wins), member.clone()));
        }
        Some(cases)
    }
}
