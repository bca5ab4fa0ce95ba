//! Leaves to the solver which nodes are one individual and which units are one, under the laws of the pack.

use rustc_hash::FxHashMap;

use super::Population;
use crate::limits::{Budget, Halt};
use crate::solver::circuit::{Assignment, Circuit, Lit};

/// An equivalence that the solver chooses. The earliest of each class stands for it.
#[derive(Default)]
pub(super) struct Identity {
    /// For each item, those that it may be, with the condition and whether they come earlier.
    others: FxHashMap<usize, Vec<(usize, Lit, bool)>>,
    pairs: FxHashMap<(usize, usize), Lit>,
    firsts: FxHashMap<usize, Lit>,
}

impl Identity {
    /// Each of the `shadows` is another item under a condition, and else nothing but itself. That takes no choices.
    pub fn of_units(
        alike: &[(usize, usize)],
        shadows: &FxHashMap<usize, (usize, Lit)>,
        circuit: &mut Circuit,
        budget: &Budget,
    ) -> Result<Self, Halt> {
        let (shadowed, plain): (Vec<_>, Vec<_>) =
            alike.iter().partition(|(earlier, later)| shadows.contains_key(earlier) || shadows.contains_key(later));
        let mut identity = Self::free(&plain, circuit);
        identity.require_transitivity(circuit, budget)?;
        for (earlier, later) in shadowed {
            let [left, right] = [earlier, later].map(|item| shadows.get(&item).copied().unwrap_or((item, Lit::TRUE)));
            let same = circuit.and([left.1, right.1, identity.same(left.0, right.0)]);
            identity.relate(earlier, later, same);
        }
        identity.find_firsts(circuit);
        Ok(identity)
    }

    /// An `optional` item is nothing at all unless its condition holds. Transitivity is still to be required.
    pub fn of_people(alike: &[(usize, usize)], optional: Vec<(usize, Lit)>, circuit: &mut Circuit) -> Self {
        let mut identity = Self::free(alike, circuit);
        identity.find_firsts(circuit);
        for (item, is_present) in optional {
            identity.class(item).skip(1).for_each(|(_, same)| circuit.require_any([!same, is_present]));
            identity.firsts.insert(item, circuit.and([identity.is_first(item), is_present]));
        }
        identity
    }

    fn free(alike: &[(usize, usize)], circuit: &mut Circuit) -> Self {
        let mut identity = Self::default();
        alike.iter().for_each(|&(earlier, later)| identity.relate(earlier, later, circuit.flag()));
        identity
    }

    fn relate(&mut self, earlier: usize, later: usize, same: Lit) {
        self.pairs.extend([((earlier, later), same), ((later, earlier), same)]);
        self.others.entry(earlier).or_default().push((later, same, false));
        self.others.entry(later).or_default().push((earlier, same, true));
    }

    fn find_firsts(&mut self, circuit: &mut Circuit) {
        for (&item, others) in &self.others {
            self.firsts.insert(item, circuit.and(others.iter().filter(|other| other.2).map(|other| !other.1)));
        }
    }

    fn require_transitivity(&self, circuit: &mut Circuit, budget: &Budget) -> Result<(), Halt> {
        for others in self.others.values() {
            budget.limits.check_size(circuit.size + others.len() * others.len())?;
            for (index, &(first, is_first, _)) in others.iter().enumerate() {
                for &(second, is_second, _) in &others[..index] {
                    circuit.require_any([!is_first, !is_second, self.same(first, second)]);
                }
            }
        }
        Ok(())
    }

    pub fn same(&self, left: usize, right: usize) -> Lit {
        self.pairs.get(&(left, right)).copied().unwrap_or(Lit::of(left == right))
    }

    /// The item itself, and each that it may be.
    pub fn class(&self, item: usize) -> impl Iterator<Item = (usize, Lit)> {
        [(item, Lit::TRUE)]
            .into_iter()
            .chain(self.others.get(&item).into_iter().flatten().map(|&(other, same, _)| (other, same)))
    }

    pub fn is_settled(&self, item: usize) -> bool {
        !self.others.contains_key(&item)
    }

    /// Whether the item stands for its class.
    pub fn is_first(&self, item: usize) -> Lit {
        self.firsts.get(&item).copied().unwrap_or(Lit::TRUE)
    }

    /// The items that may stand for this one.
    pub fn standing_for(&self, item: usize, circuit: &mut Circuit) -> Vec<(usize, Lit)> {
        let earlier = self.others.get(&item).into_iter().flatten().filter(|other| other.2);
        let earlier = earlier.map(|&(other, same, _)| (other, circuit.and([same, self.is_first(other)])));
        earlier.chain([(item, self.is_first(item))]).collect()
    }

    pub fn chosen(&self, item: usize, assignment: &Assignment) -> usize {
        let stands = |&(other, same): &(usize, Lit)| assignment.holds(same) && assignment.holds(self.is_first(other));
        self.class(item).find(stands).map_or(item, |(other, _)| other)
    }
}

impl Population<'_> {
    /// An option needs its nodes to be there, and each fork takes one of its ways.
    pub(super) fn require_options(&self, circuit: &mut Circuit) {
        for (needs, &is_taken) in self.seating.options.iter().zip(&self.options) {
            needs.iter().for_each(|&node| circuit.require_any([!is_taken, self.is_present(node)]));
        }
        for fork in &self.seating.forks {
            let taken: Vec<Lit> = fork.ways.iter().map(|way| self.options[way.option]).collect();
            let takes_one = circuit.exactly_one(&taken);
            circuit.require(takes_one);
            for (way, is_taken) in fork.ways.iter().zip(taken) {
                let arrives =
                    circuit.or(self.seating.units_of(fork.end, way.role).map(|unit| self.units.same(unit, way.unit)));
                circuit.require_any([!is_taken, arrives]);
            }
        }
    }

    /// One individual has the same traits and units under each of its nodes.
    pub(super) fn require_congruence(&self, circuit: &mut Circuit) {
        for &(earlier, later) in &self.seating.alike_people {
            let same = self.people.same(earlier, later);
            for id in self.graph.traits() {
                let agree = circuit.iff(self.has_trait(earlier, id), self.has_trait(later, id));
                circuit.require_any([!same, agree]);
            }
            for &(role, unit) in &self.seating.people[later].seats {
                let shared =
                    circuit.or(self.seating.units_of(earlier, role).map(|seated| self.units.same(seated, unit)));
                circuit.require_any([!same, shared]);
            }
        }
    }

    /// Two who share two units of a forest would close a cycle, so they are one. Then identity is transitive because
    /// that of units is, which takes a clause for each pair of persons in place of each three.
    pub(super) fn require_transitivity(&self, circuit: &mut Circuit) -> Result<(), Halt> {
        let seating = &self.seating;
        let mut roles = (0..seating.roles.len()).filter(|&role| seating.roles[role].forest);
        let Some((one, other)) = roles.next().zip(roles.next()) else {
            return self.people.require_transitivity(circuit, self.budget);
        };
        for person in seating.persons().filter(|&person| !self.people.is_settled(person)) {
            for (unit, shares_one) in seating.units_of(person, one).flat_map(|unit| self.units.class(unit)) {
                let members = seating.units[unit].members.iter();
                for &(rival, _) in members.filter(|&&(rival, role)| role == one && rival < person) {
                    for (own, theirs) in seating.units_of(person, other).zip(seating.units_of(rival, other)) {
                        let are_there = [person, rival].map(|node| self.is_present(node));
                        let shares_both = [shares_one, self.units.same(own, theirs), are_there[0], are_there[1]];
                        let [a, b, c, d] = shares_both.map(|condition| !condition);
                        circuit.require_any([a, b, c, d, self.people.same(person, rival)]);
                    }
                }
            }
            self.budget.limits.check_size(circuit.size)?;
        }
        Ok(())
    }

    pub(super) fn require_places(&self, circuit: &mut Circuit) -> Result<(), Halt> {
        let units = self.seating.units.iter().enumerate();
        for (unit, found) in units.filter(|(unit, found)| found.members.len() > 1 || !self.units.is_settled(*unit)) {
            let roles = self.seating.roles.iter().enumerate();
            for (role, spec) in roles.filter(|(_, spec)| spec.kind == found.kind && !spec.places.is_empty()) {
                let members = self.members(circuit, unit, role);
                for &place in &spec.places {
                    let holders: Vec<Lit> =
                        members.iter().map(|&(person, sits)| circuit.and([sits, self.fits(person, place)])).collect();
                    let single = circuit.at_most_one(&holders);
                    circuit.require(single);
                }
            }
            self.budget.limits.check_size(circuit.size)?;
        }
        Ok(())
    }
}
