//! Leaves to the solver which nodes are one individual and which units are one, under the laws of the pack.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::Population;
use crate::limits::{Budget, Halt};
use crate::solver::circuit::{Assignment, Circuit, Linear, Lit};

/// An equivalence that the solver chooses. The earliest of each class stands for it.
#[derive(Default)]
pub(super) struct Identity {
    /// For each item, those that it may be, with the condition and whether they come earlier.
    others: FxHashMap<usize, Vec<(usize, Lit, bool)>>,
    pairs: FxHashMap<(usize, usize), Lit>,
    firsts: FxHashMap<usize, Lit>,
}

impl Identity {
    pub fn new(alike: &[(usize, usize)], circuit: &mut Circuit, budget: &Budget) -> Result<Self, Halt> {
        let mut identity = Self::default();
        for &(earlier, later) in alike {
            let same = circuit.flag();
            identity.pairs.extend([((earlier, later), same), ((later, earlier), same)]);
            identity.others.entry(earlier).or_default().push((later, same, false));
            identity.others.entry(later).or_default().push((earlier, same, true));
        }
        for (&item, others) in &identity.others {
            budget.limits.check_size(circuit.size + others.len() * others.len())?;
            identity.firsts.insert(item, circuit.and(others.iter().filter(|other| other.2).map(|other| !other.1)));
            for (index, &(first, is_first, _)) in others.iter().enumerate() {
                others[..index].iter().for_each(|&(second, is_second, _)| {
                    circuit.require_any([!is_first, !is_second, identity.same(first, second)])
                });
            }
        }
        Ok(identity)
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

    /// The seats in a forest that could lie on a cycle: what is left once settled leaves are pruned.
    fn core_seats(&self) -> Vec<(usize, usize)> {
        let seating = &self.seating;
        let offset = seating.people.len();
        let forest_seats = |person: usize| {
            seating.people[person]
                .seats
                .iter()
                .filter(|&&(role, _)| seating.roles[role].forest)
                .map(move |&(_, unit)| (person, offset + unit))
        };
        let seats: Vec<(usize, usize)> = seating.persons().flat_map(forest_seats).collect();
        let mut touching = vec![Vec::new(); offset + seating.units.len()];
        for (index, &(person, unit)) in seats.iter().enumerate() {
            [person, unit].into_iter().for_each(|end| touching[end].push(index));
        }
        let is_settled =
            |end: usize| if end < offset { self.people.is_settled(end) } else { self.units.is_settled(end - offset) };
        let (mut degrees, mut is_pruned): (Vec<usize>, _) =
            (touching.iter().map(Vec::len).collect(), vec![false; seats.len()]);
        let mut leaves: Vec<usize> = (0..degrees.len()).collect();
        while let Some(end) = leaves.pop() {
            if let Some(&seat) =
                touching[end].iter().find(|&&seat| degrees[end] == 1 && is_settled(end) && !is_pruned[seat])
            {
                is_pruned[seat] = true;
                for end in [seats[seat].0, seats[seat].1] {
                    degrees[end] -= 1;
                    leaves.extend((degrees[end] == 1).then_some(end));
                }
            }
        }
        seats
            .into_iter()
            .zip(is_pruned)
            .filter(|&(_, is_pruned)| !is_pruned)
            .map(|((person, unit), _)| (person, unit - offset))
            .collect()
    }

    /// A graph is a forest if each vertex can point along at most one edge, every edge is pointed along, and depth falls that way.
    pub(super) fn require_forest(&self, circuit: &mut Circuit) -> Result<(), Halt> {
        let seats = self.core_seats();
        let offset = self.seating.people.len();
        if seats.iter().all(|&(person, unit)| self.people.is_settled(person) && self.units.is_settled(unit)) {
            let mut trees = UnionFind::new(offset + self.seating.units.len());
            circuit.require(Lit::of(seats.iter().all(|&(person, unit)| trees.union(person, offset + unit))));
            return Ok(());
        }
        let mut depths = FxHashMap::default();
        let mut pointers = indexmap::IndexMap::<usize, Vec<Lit>>::new();
        for &(person, unit) in &seats {
            let (counts, points_to_unit) = (self.people.is_first(person), circuit.flag());
            pointers.entry(person).or_default().push(circuit.and([counts, points_to_unit]));
            for (other, same) in self.units.standing_for(unit, circuit) {
                let [own_depth, unit_depth] = [person, offset + other]
                    .map(|end| depths.entry(end).or_insert_with(|| Linear::int(circuit.unknown())).clone());
                let (rises, falls) =
                    (circuit.at_most(&own_depth, &unit_depth)?, circuit.at_most(&unit_depth, &own_depth)?);
                circuit.require_any([!counts, !same, !points_to_unit, !rises]);
                circuit.require_any([!counts, !same, points_to_unit, !falls]);
                pointers.entry(offset + other).or_default().push(circuit.and([counts, same, !points_to_unit]));
            }
            self.budget.limits.check_size(circuit.size)?;
        }
        for pointers in pointers.values() {
            let single = circuit.at_most_one(pointers);
            circuit.require(single);
        }
        Ok(())
    }
}
