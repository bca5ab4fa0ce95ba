//! Seats individuals in units as far as the premises settle it.

use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::survey::{Bindings, Guest, Survey, is_in_forest};
use crate::diagnostic::Code;
use crate::graph::Graph;
use crate::limits::{Budget, Halt};
use crate::packs::schema::{Hop, Meaning, Role};
use crate::values::RelationId;

#[derive(Clone, Debug, Default)]
pub(super) struct Person {
    /// Each role with the unit in which they have it.
    pub seats: Vec<(usize, usize)>,
    pub traits: Vec<RelationId>,
    /// They are none of the named things.
    pub is_stranger: bool,
    /// They are none of the earlier nodes.
    pub is_new: bool,
    /// They are there only if this option is taken.
    pub option: Option<usize>,
}

/// A stated edge with several possible walks, which enters the tree of `end`.
pub(super) struct Fork {
    pub end: usize,
    pub ways: Vec<Way>,
}

/// Under this option, a fork's end has this role in this unit.
pub(super) struct Way {
    pub option: usize,
    pub unit: usize,
    pub role: usize,
    /// The unit is there for this way alone.
    pub has_own_unit: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Unit {
    /// Each member with their role.
    pub members: Vec<(usize, usize)>,
    pub kind: usize,
    /// The thing that names it.
    pub name: Option<usize>,
}

pub(super) struct Seating<'g> {
    pub graph: &'g Graph,
    pub roles: &'g [Role],
    /// For each node, the first node that is certainly the same individual. Only those have seats.
    pub person_of: Vec<usize>,
    pub people: Vec<Person>,
    pub units: Vec<Unit>,
    /// The units that things name, by thing and kind.
    pub named_units: FxHashMap<(usize, usize), usize>,
    /// Pairs that may be one and the same, the earlier first.
    pub alike_people: Vec<(usize, usize)>,
    pub alike_units: Vec<(usize, usize)>,
    /// The premises make two names one individual.
    pub is_impossible: bool,
    /// For each option, the nodes that must be there for it to be taken.
    pub options: Vec<Vec<usize>>,
    /// Each starts in a tree that is a root, or that an earlier one enters.
    pub forks: Vec<Fork>,
    /// For each person and then each unit, its tree, taking forks as joins.
    pub tree_of: Vec<usize>,
    pub different: FxHashSet<(usize, usize)>,
    pub same_units: UnionFind<usize>,
    pub has_shared_roles: bool,
}

impl<'g> Seating<'g> {
    pub fn new(
        graph: &'g Graph,
        roles: &'g [Role],
        survey: &mut Survey,
        bindings: &Bindings,
        in_force: &dyn Fn(usize) -> bool,
        budget: &Budget,
    ) -> Result<Self, Halt> {
        let (person_of, people, units, named_units, alike_people, alike_units, different) = Default::default();
        let same_units = UnionFind::new_empty();
        let mut seating = Self {
            graph,
            roles,
            person_of,
            people,
            units,
            named_units,
            alike_people,
            alike_units,
            is_impossible: false,
            options: Vec::new(),
            forks: Vec::new(),
            tree_of: Vec::new(),
            different,
            same_units,
            has_shared_roles: false,
        };
        if survey.is_overgrown() {
            let message = "the quantifiers need too many unnamed individuals taken one by one";
            return Err(Halt::Limit(Code::LimitSize, message.into()));
        }
        (0..survey.nodes).for_each(|_| _ = seating.add_person());
        seating.seat_in_named_units(survey, in_force);
        for (key, end) in &survey.paths {
            seating.people[end.node].is_stranger |= bindings.get(key) == Some(&None);
        }
        survey.traits.iter().for_each(|&(node, id)| seating.people[node].traits.push(id));

        let mut guests = std::mem::take(&mut survey.guests);
        guests.iter().for_each(|guest| seating.admit(guest));
        let mut edges = survey.edges.clone();
        for ((_, steps), end) in &survey.paths {
            let relation = steps[steps.len() - 1];
            let chains = graph.spec(relation).chains();
            let always_exists =
                chains.iter().flatten().all(|hop| roles[hop.to].filled_when == Some(hop.from) && hop.from != hop.to);
            if end.is_certain || (always_exists && seating.people[end.base].option.is_none()) {
                edges.push((end.base, relation, end.node));
            } else {
                // A path that may have no value is single-valued, so it has one chain.
                let walk = Some((end.base, chains[0].clone()));
                let guest = Guest { node: end.node, walk, needs: vec![end.base], is_new: false };
                seating.admit(&guest);
                guests.push(guest);
            }
        }
        let mut forked = Vec::new();
        for (subject, relation, object) in edges {
            let chains = graph.spec(relation).chains();
            if chains.len() > 1 && is_in_forest(graph, relation) {
                let traits = chains.iter().filter_map(|chain| chain.last()).map(|hop| hop.traits.clone());
                let common = traits.reduce(|left, right| left.into_iter().filter(|id| right.contains(id)).collect());
                seating.people[object].traits.extend(common.unwrap_or_default());
                forked.push((subject, relation, object));
            } else if !seating.link(subject, relation, object) {
                survey.loose_ties.push(vec![subject, object]);
            }
        }
        seating.unify(budget)?;
        guests.iter().for_each(|guest| seating.seat_guest(guest, survey));
        seating.add_forks(&forked, survey);
        seating.settle();
        seating.find_alike(survey, budget)?;
        Ok(seating)
    }

    fn admit(&mut self, guest: &Guest) {
        let option = Some(self.options.len());
        self.options.push(guest.needs.clone());
        let person = &mut self.people[guest.node];
        (person.option, person.is_new, person.is_stranger) = (option, guest.is_new, guest.is_new);
    }

    pub fn is_named(&self, person: usize) -> bool {
        person < self.graph.things.len()
    }

    pub fn persons(&self) -> impl Iterator<Item = usize> {
        (0..self.people.len()).filter(|&node| self.person_of[node] == node)
    }

    pub fn units_of(&self, person: usize, role: usize) -> impl Iterator<Item = usize> {
        self.people[person].seats.iter().filter(move |(held, _)| *held == role).map(|&(_, unit)| unit)
    }

    fn add_unit(&mut self, role: usize, name: Option<usize>) -> usize {
        self.units.push(Unit { members: Vec::new(), kind: self.roles[role].kind, name });
        self.same_units.new_set()
    }

    pub fn add_person(&mut self) -> usize {
        let seats = (0..self.roles.len()).map(|role| (role, self.add_unit(role, None))).collect();
        self.people.push(Person { seats, ..Person::default() });
        self.person_of.push(self.people.len() - 1);
        self.people.len() - 1
    }

    fn named_unit(&mut self, name: usize, role: usize) -> usize {
        let key = (name, self.roles[role].kind);
        self.named_units.get(&key).copied().unwrap_or_else(|| {
            let unit = self.add_unit(role, Some(name));
            self.named_units.insert(key, unit);
            unit
        })
    }

    /// A seat whose line is not in force stays, in a unit that may be any.
    fn seat_in_named_units(&mut self, survey: &Survey, in_force: &dyn Fn(usize) -> bool) {
        survey.unit_names.iter().for_each(|&(name, role)| _ = self.named_unit(name, role));
        let mut stated = IndexMap::<(usize, usize), IndexMap<usize, bool>>::new();
        for fact in &self.graph.facts {
            if let (Meaning::Seat(role), Some(person), Some(name)) =
                (&self.graph.spec(fact.edge.relation).meaning, fact.edge.subject.thing(), fact.edge.object.thing())
            {
                *stated.entry((person, *role)).or_default().entry(name).or_default() |= in_force(fact.line);
            }
        }
        for ((person, role), names) in stated {
            self.has_shared_roles |= names.len() > 1;
            self.people[person].seats.retain(|&(held, _)| held != role);
            for (name, is_firm) in names {
                let named = self.named_unit(name, role);
                let unit = if is_firm { named } else { self.add_unit(role, None) };
                self.people[person].seats.push((role, unit));
            }
        }
    }

    /// The one unit in which a node certainly has a role. Someone unnamed may turn out to be a name with several.
    fn only_unit(&self, node: usize, role: usize) -> Option<usize> {
        let may_have_several =
            self.has_shared_roles && !self.roles[role].forest && !self.is_named(node) && !self.people[node].is_stranger;
        let mut units = self.units_of(node, role);
        units.next().filter(|_| units.next().is_none() && !may_have_several)
    }

    /// Lays out an edge's walk, with a new node for each individual on the way. Fails if the walk is not certain.
    fn link(&mut self, subject: usize, relation: RelationId, object: usize) -> bool {
        let [chain] = self.graph.spec(relation).chains() else { return false };
        let mut from = subject;
        for (index, hop) in chain.iter().enumerate() {
            let to = if index + 1 == chain.len() { object } else { self.add_person() };
            if !self.seat_beside(from, hop, to) {
                return false;
            }
            from = to;
        }
        true
    }

    /// Puts the two ends of a hop in one unit. Fails if either may have several.
    pub fn seat_beside(&mut self, from: usize, hop: &Hop, to: usize) -> bool {
        self.different.insert((from, to));
        self.people[to].traits.extend(&hop.traits);
        let units = self.only_unit(from, hop.from).zip(self.only_unit(to, hop.to));
        units.map(|(left, right)| self.same_units.union(left, right)).is_some()
    }

    /// Merges those who fill the same place of one unit, and the units of those merged, until nothing changes.
    fn unify(&mut self, budget: &Budget) -> Result<(), Halt> {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            budget.time_left()?;
            let mut holders = FxHashMap::default();
            for person in 0..self.people.len() {
                let Person { seats, traits, .. } = &self.people[person];
                let rival = seats.iter().find_map(|&(role, unit)| {
                    let places = &self.roles[role].places;
                    let place = places.iter().position(|place| places.len() == 1 || traits.contains(place))?;
                    let holder = *holders.entry((self.same_units.find(unit), role, place)).or_insert(person);
                    (self.roles[role].forest && self.root(holder) != person).then(|| self.root(holder))
                });
                if let Some(earlier) = rival {
                    self.merge(earlier, person);
                    changed = true;
                }
            }
        }
        Ok(())
    }

    /// Lets each person and unit go by the first of those that it was merged with.
    fn settle(&mut self) {
        self.person_of = (0..self.people.len()).map(|node| self.root(node)).collect();
        for way in self.forks.iter_mut().flat_map(|fork| &mut fork.ways) {
            way.unit = self.same_units.find_mut(way.unit);
        }
        let both_ways = self.different.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
        self.different = both_ways.map(|(a, b)| (self.person_of[a], self.person_of[b])).collect();
        for unit in self.named_units.values_mut() {
            let (root, name) = (self.same_units.find_mut(*unit), self.units[*unit].name);
            self.is_impossible |= root != *unit && self.units[root].name.is_some();
            (self.units[root].name, *unit) = (name, root);
        }
        (0..self.people.len()).for_each(|person| self.enrol(person));
    }

    pub fn root(&self, mut node: usize) -> usize {
        while self.person_of[node] != node {
            node = self.person_of[node];
        }
        node
    }

    fn merge(&mut self, earlier: usize, later: usize) {
        let Person { seats, traits, is_stranger, .. } = std::mem::take(&mut self.people[later]);
        self.person_of[later] = earlier;
        for (role, unit) in seats {
            self.only_unit(earlier, role).into_iter().for_each(|seated| _ = self.same_units.union(seated, unit));
        }
        self.people[earlier].traits.extend(traits);
        self.people[earlier].is_stranger |= is_stranger;
        self.is_impossible |= self.is_named(later) || (self.is_named(earlier) && is_stranger);
    }

    pub fn enrol(&mut self, person: usize) {
        let Person { seats, traits, .. } = &mut self.people[person];
        traits.sort_unstable();
        traits.dedup();
        for (role, unit) in seats {
            *unit = self.same_units.find_mut(*unit);
            self.units[*unit].members.push((person, *role));
        }
    }

    /// Joins each person with their units. Persons come first in the numbering, then units.
    pub fn joined(&self, by: impl Fn(&Role) -> bool) -> UnionFind<usize> {
        let mut groups = UnionFind::new(self.people.len() + self.units.len());
        for (person, individual) in self.people.iter().enumerate() {
            for &(_, unit) in individual.seats.iter().filter(|&&(role, _)| by(&self.roles[role])) {
                groups.union(person, self.people.len() + self.same_units.find(unit));
            }
        }
        for fork in &self.forks {
            fork.ways.iter().for_each(|way| _ = groups.union(fork.end, self.people.len() + way.unit));
        }
        groups
    }
}
