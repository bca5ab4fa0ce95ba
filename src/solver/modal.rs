//! Questions about all worlds at once: `could`, `known`, `min`, `max` and `ways`.

use rustc_hash::FxHashSet;

use super::circuit::{Assignment, Linear, Lit};
use super::session::Session;
use super::symbolic::Symbolic;
use super::world::World;
use crate::diagnostic::Code;
use crate::graph::ir::{Binder, Formula, ModalKind, Part, Term};
use crate::limits::Halt;
use crate::syntax::ast::Comparison;
use crate::values::{Amount, Edge, RelationId, Scale, Value};

/// A search for a bound gives up once a value lies this far beyond the first one found.
const HORIZON: i64 = 1 << 50;
/// How many steps make 1, in the search over values that lie on no one scale.
const FINE_STEPS: i64 = 1_000;

/// How far a term's value goes in one direction.
pub(crate) enum Bound {
    Reached(Value),
    /// It has a value in no world.
    Absent,
    /// It goes past the horizon.
    Endless,
}

impl Session<'_> {
    /// Decides every modal in a part, under each binding of the variables around it, innermost first.
    pub fn decide_modals(&mut self, part: Part) -> Result<(), Halt> {
        for (binders, child) in part.scoped_children().into_iter().filter(|(_, child)| child.has_modal()) {
            self.decide_under(binders, child)?;
        }
        let Some(modal) = part.as_modal() else { return Ok(()) };
        let value = match &modal.kind {
            ModalKind::Could(formula) => Some(Value::Number(self.could(&[formula])?.into())),
            ModalKind::Truth(formula, [yes, no, unknown]) => Some(if !self.could(&[formula])? {
                *no
            } else if self.must(formula)? {
                *yes
            } else {
                *unknown
            }),
            ModalKind::Known(term) => {
                let first = self.sample(term, &[])?.and_then(|(_, value)| value);
                Some(Value::Number((first.is_some() && self.must(&Formula::has_value(term, first))?).into()))
            }
            ModalKind::Bound(direction, term) => match self.bound(*direction, term)? {
                Bound::Reached(value) => Some(value),
                Bound::Absent => None,
                Bound::Endless => {
                    let message = "a least or greatest value is asked for, but the values run on for more than 2^50";
                    return Err(Halt::Limit(Code::LimitRange, message.into()));
                }
            },
            ModalKind::Ways(relations) => {
                let limit = self.grounder.budget.limits.worlds_counted;
                let count =
                    self.count_worlds(relations, &Formula::Constant(true), limit.saturating_add(1), &mut |_| {})?;
                if count > limit {
                    return Err(Halt::Limit(
                        Code::LimitWorlds,
                        format!("there are more worlds than the limit `worlds_counted`, {limit}"),
                    ));
                }
                Some(Value::Number(count as i64))
            }
        };
        let environment = &mut self.grounder.environment;
        environment.modals.insert(environment.modal_key(modal), value);
        Ok(())
    }

    fn decide_under(&mut self, binders: &[Binder], part: Part) -> Result<(), Halt> {
        let Some((binder, rest)) = binders.split_first() else { return self.decide_modals(part) };
        for (value, _) in self.candidates(&binder.set)? {
            self.grounder.environment.set(binder.slot, value);
            self.decide_under(rest, part)?;
        }
        Ok(())
    }

    /// The least value under `Less`, the greatest under `Greater`. Steps double until one fails, and then halve.
    pub fn bound(&mut self, direction: Comparison, term: &Term) -> Result<Bound, Halt> {
        let graph = self.graph();
        let (sign, reaches) =
            if direction == Comparison::Less { (-1, Comparison::AtMost) } else { (1, Comparison::AtLeast) };
        let per = match self.grounder.term(term)? {
            Symbolic::Cases(cases) => self.grounder.scale_of(&cases).ok(),
            Symbolic::Sum(_, sum) => sum.scale(),
        };
        let per = per.map_or(FINE_STEPS, |scale| scale.per);
        let mut goal = Formula::Compare(reaches, term.clone(), term.clone());
        let (mut best, mut first) = (None, None);
        let (mut step, mut is_closing_in) = (1i64, false);
        loop {
            match (self.sample(term, &[&goal])?, best) {
                (Some((_, Some(value))), _) => {
                    if best.replace(value).is_some() && !is_closing_in {
                        step = step.saturating_mul(step.max(2)).min(HORIZON);
                    }
                }
                (_, None) => return Ok(Bound::Absent),
                (_, Some(best)) if step == 1 => return Ok(Bound::Reached(best)),
                _ => (step, is_closing_in) = (step / 2, true),
            }
            let Some(best) = best else { continue };
            // The last step is to anything beyond, since a quotient's values need not be evenly spaced.
            goal = Formula::Compare(direction, term.clone(), Term::Constant(best));
            let Some(Amount { dimension, size }) = graph.amount(best) else { continue };
            let scale = Scale { dimension, per: if dimension.is_moment() { 1 } else { per } };
            let ticks = scale.position(size).to_integer();
            if ticks.abs_diff(*first.get_or_insert(ticks)) >= HORIZON as u128 {
                return Ok(Bound::Endless);
            }
            if step > 1 {
                let target = i64::try_from(ticks + i128::from(sign * step)).map_err(|_| Halt::Overflow)?;
                goal = Formula::Compare(reaches, term.clone(), Term::Constant(scale.value(target)?));
            }
        }
    }

    /// Counts, up to `most`, the worlds with the goal that differ on these relations.
    pub fn count_worlds(
        &mut self,
        relations: &[RelationId],
        goal: &Formula,
        most: usize,
        visit: &mut dyn FnMut(World),
    ) -> Result<usize, Halt> {
        let goal = &self.with_suppositions(goal.clone());
        let goals = [self.exact_literal(goal)?, self.grounder.circuit.flag()];
        let mut seen = FxHashSet::<Vec<Edge>>::default();
        while seen.len() < most {
            let Some(assignment) = self.backend.solve(&goals, &self.grounder.circuit, self.grounder.budget)? else {
                break;
            };
            let world = self.replay(&assignment)?;
            let ids = relations.iter().flat_map(|&relation| world.edges.of_relation(relation));
            let mut view: Vec<Edge> = ids.map(|&id| world.edges.edge(id)).collect();
            view.retain(|&edge| self.grounder.edges.condition(edge) != Lit::TRUE);
            view.sort_unstable_by_key(|edge| (edge.relation, edge.subject, edge.object));
            if !self.evaluator(&world).holds(goal)? || !seen.insert(view) {
                return Err(Halt::Internal("the solver gave one world twice, or one that was not asked for".into()));
            }
            let changes = self.changes(relations, &assignment)?;
            self.backend.require_any(goals[1], changes);
            visit(world);
        }
        Ok(seen.len())
    }

    /// The ways in which another world could differ from this one.
    fn changes(&mut self, relations: &[RelationId], assignment: &Assignment) -> Result<Vec<Lit>, Halt> {
        let super::Grounder { graph, edges, circuit, .. } = &mut self.grounder;
        let mut changes = Vec::new();
        for &relation in relations {
            let possible = || {
                let ids = edges.possible.of_relation(relation).iter();
                ids.map(|&id| (edges.possible.edge(id).subject, edges.conditions[id]))
            };
            // A subject that has its one value cannot gain another without losing it.
            let filled: FxHashSet<Value> = possible()
                .filter(|&(_, holds)| graph.relations[relation].single_valued && assignment.holds(holds))
                .map(|(subject, _)| subject)
                .collect();
            changes.extend(possible().filter_map(|(subject, holds)| {
                if assignment.holds(holds) { Some(!holds) } else { (!filled.contains(&subject)).then_some(holds) }
            }));
        }
        for number in
            edges.numbers.iter().filter(|((relation, _), _)| relations.contains(relation)).map(|(_, number)| number)
        {
            if assignment.holds(number.present) {
                changes.extend([
                    !number.present,
                    !circuit.equal(&Linear::int(number.value), &Linear::constant(assignment.int(number.value)))?,
                ]);
            } else {
                changes.push(number.present);
            }
        }
        changes.retain(|&change| change != Lit::FALSE);
        Ok(changes)
    }
}
