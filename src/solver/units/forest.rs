//! The law that members and units of a forest never form a cycle, whoever turns out to be the same as whom.
//!
//! Persons and units are vertices, persons first, and each seat is an edge.

use std::collections::VecDeque;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Population;
use crate::limits::Halt;
use crate::solver::circuit::{Circuit, Linear, Lit};

#[derive(Clone, Copy)]
struct Seat {
    person: usize,
    role: usize,
    /// As a vertex.
    unit: usize,
}

/// A vertex of a tree that has been given a root.
struct Rooted {
    /// Whether it is there at all.
    is_present: Lit,
    /// The vertices that it may be entered from, each with the seat's role and the condition.
    parents: Vec<(usize, usize, Lit)>,
}

impl Population<'_> {
    pub(super) fn require_forest(&self, circuit: &mut Circuit) -> Result<(), Halt> {
        let seating = &self.seating;
        let offset = seating.people.len();
        let mut seats = Vec::new();
        for person in seating.persons() {
            let in_forest = seating.people[person].seats.iter().filter(|&&(role, _)| seating.roles[role].forest);
            seats.extend(in_forest.map(|&(role, unit)| Seat { person, role, unit: offset + unit }));
        }
        let alike_units = seating.alike_units.iter().map(|&(left, right)| (offset + left, offset + right));
        let trees = seating
            .alike_people
            .iter()
            .copied()
            .chain(alike_units)
            .map(|(a, b)| [a, b].map(|end| seating.tree_of[end]));
        let joinable: FxHashSet<usize> = trees.filter(|[left, right]| left != right).flatten().collect();
        let (of_joinable, of_lone): (Vec<Seat>, Vec<Seat>) =
            self.core(&seats).into_iter().partition(|seat| joinable.contains(&seating.tree_of[seat.person]));
        let lone: FxHashSet<usize> = of_lone.iter().map(|seat| seating.tree_of[seat.person]).collect();
        seats.retain(|seat| lone.contains(&seating.tree_of[seat.person]));
        self.require_folds(circuit, &seats)?;
        self.require_depths(circuit, &of_joinable)
    }

    /// The vertex itself, and each that it may be.
    fn alike(&self, vertex: usize) -> Vec<(usize, Lit)> {
        let offset = self.seating.people.len();
        match vertex.checked_sub(offset) {
            Some(unit) => self.units.class(unit).map(|(other, same)| (offset + other, same)).collect(),
            None => self.people.class(vertex).collect(),
        }
    }

    /// The seats that could lie on a cycle: what is left once settled leaves are pruned.
    fn core(&self, seats: &[Seat]) -> Vec<Seat> {
        let offset = self.seating.people.len();
        // A leaf's one seat is what is left of all its seats' numbers, joined by exclusive or.
        let mut touching = vec![(0usize, 0usize); offset + self.seating.units.len()];
        for (index, seat) in seats.iter().enumerate() {
            for end in [seat.person, seat.unit] {
                touching[end] = (touching[end].0 + 1, touching[end].1 ^ index);
            }
        }
        let is_settled =
            |end: usize| if end < offset { self.people.is_settled(end) } else { self.units.is_settled(end - offset) };
        let mut is_pruned = vec![false; seats.len()];
        let mut leaves: Vec<usize> = (0..touching.len()).filter(|&end| touching[end].0 == 1).collect();
        while let Some(leaf) = leaves.pop() {
            let (degree, index) = touching[leaf];
            if degree == 1 && is_settled(leaf) {
                is_pruned[index] = true;
                for end in [seats[index].person, seats[index].unit] {
                    touching[end] = (touching[end].0 - 1, touching[end].1 ^ index);
                    leaves.push(end);
                }
            }
        }
        seats.iter().zip(is_pruned).filter(|&(_, is_pruned)| !is_pruned).map(|(&seat, _)| seat).collect()
    }

    /// The vertices of whole trees, each after its parents.
    fn rooted(&self, seats: &[Seat]) -> IndexMap<usize, Rooted> {
        let mut neighbours = FxHashMap::<usize, Vec<(usize, usize)>>::default();
        let mut roots = IndexMap::new();
        for seat in seats {
            neighbours.entry(seat.person).or_default().push((seat.unit, seat.role));
            neighbours.entry(seat.unit).or_default().push((seat.person, seat.role));
            roots.entry(self.seating.tree_of[seat.person]).or_insert(seat.person);
        }
        let offset = self.seating.people.len();
        let mut entrances: Vec<(usize, Vec<_>)> = roots.values().map(|&root| (root, Vec::new())).collect();
        for fork in self.seating.forks.iter().filter(|fork| neighbours.contains_key(&fork.end)) {
            let ways = fork.ways.iter().map(|way| (offset + way.unit, way.role, self.options[way.option]));
            entrances.push((fork.end, ways.collect()));
        }
        let mut vertices = IndexMap::<usize, Rooted>::new();
        for (entrance, parents) in entrances {
            vertices.insert(entrance, Rooted { is_present: self.is_present(entrance), parents });
            let mut waiting = VecDeque::from([entrance]);
            while let Some(parent) = waiting.pop_front() {
                for &(vertex, role) in &neighbours[&parent] {
                    if !vertices.contains_key(&vertex) {
                        let is_present = self.is_present(vertex.min(parent));
                        vertices.insert(vertex, Rooted { is_present, parents: vec![(parent, role, Lit::TRUE)] });
                        waiting.push_back(vertex);
                    }
                }
            }
        }
        vertices
    }

    /// For trees that can only fold on themselves. Of vertices that are one, the nearest to the root leads, and the
    /// seats by which leaders are entered form a tree. So there is no cycle if every seat is one of those.
    fn require_folds(&self, circuit: &mut Circuit, seats: &[Seat]) -> Result<(), Halt> {
        let vertices = self.rooted(seats);
        let rank = |vertex: usize| vertices.get_index_of(&vertex).unwrap_or(usize::MAX);
        let mut leads = Vec::new();
        for (index, (&vertex, Rooted { is_present, .. })) in vertices.iter().enumerate() {
            let mut conditions = vec![*is_present];
            for (other, same) in self.alike(vertex).into_iter().skip(1) {
                circuit.require_any([!same, *is_present]);
                conditions.extend((rank(other) < index).then_some(!same));
            }
            leads.push(circuit.and(conditions));
        }
        let offset = self.seating.people.len();
        let same = |left: usize, right: usize| match left.checked_sub(offset) {
            Some(unit) => self.units.same(unit, right - offset),
            None => self.people.same(left, right),
        };
        for seat in seats {
            let mut ways = vec![!self.is_present(seat.person)];
            for (lower, upper) in [(seat.person, seat.unit), (seat.unit, seat.person)] {
                for (leader, is_it) in self.alike(lower).into_iter().filter(|&(other, _)| rank(other) <= rank(lower)) {
                    for &(parent, _, is_entered) in vertices[&leader].parents.iter().filter(|way| way.1 == seat.role) {
                        ways.push(circuit.and([is_it, leads[rank(leader)], is_entered, same(parent, upper)]));
                    }
                }
            }
            let is_an_entrance = circuit.or(ways);
            circuit.require(is_an_entrance);
            self.budget.limits.check_size(circuit.size)?;
        }
        Ok(())
    }

    /// For trees that may be joined. Each vertex points along at most one seat, every seat is pointed along, and depth
    /// falls that way.
    fn require_depths(&self, circuit: &mut Circuit, seats: &[Seat]) -> Result<(), Halt> {
        let offset = self.seating.people.len();
        let mut depths = FxHashMap::default();
        let mut pointers = IndexMap::<usize, Vec<Lit>>::new();
        for &Seat { person, unit, .. } in seats {
            let (counts, points_to_unit) = (self.people.is_first(person), circuit.flag());
            pointers.entry(person).or_default().push(circuit.and([counts, points_to_unit]));
            for (other, same) in self.units.standing_for(unit - offset, circuit) {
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
