//! Seats individuals in units as far as the premises settle it, and finds who might still be the same as whom.
//!
//! In a forest, the walk between two individuals is unique. So individuals that stated edges connect need no others
//! to be related, and two of them can be one only if the walk between them folds back on itself.

use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::survey::{Bindings, Survey, intermediates};
use crate::graph::Graph;
use crate::limits::{Budget, Halt};
use crate::packs::schema::{Meaning, Role};
use crate::values::RelationId;

#[derive(Clone, Debug, Default)]
pub(super) struct Person {
    /// Each role with the unit in which they have it.
    pub seats: Vec<(usize, usize)>,
    pub traits: Vec<RelationId>,
    /// They are none of the named things.
    is_stranger: bool,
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
    graph: &'g Graph,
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
    different: FxHashSet<(usize, usize)>,
    same_units: UnionFind<usize>,
    has_shared_roles: bool,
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
            different,
            same_units,
            has_shared_roles: false,
        };
        (0..survey.nodes).for_each(|_| _ = seating.add_person());
        seating.seat_in_named_units(survey, in_force);
        for (key, end) in &survey.paths {
            seating.people[end.node].is_stranger |= bindings.get(key) == Some(&None);
        }
        survey.traits.iter().for_each(|&(node, id)| seating.people[node].traits.push(id));

        let mut edges = survey.edges.clone();
        for ((_, steps), end) in &survey.paths {
            let relation = steps[steps.len() - 1];
            let chains = graph.spec(relation).chains();
            let always_exists =
                chains.iter().flatten().all(|hop| roles[hop.to].filled_when == Some(hop.from) && hop.from != hop.to);
            match end.is_certain || always_exists {
                true => edges.push((end.base, relation, end.node)),
                false => survey.ties.push((vec![end.base, end.node], intermediates(chains))),
            }
        }
        for (subject, relation, object) in edges {
            if !seating.link(subject, relation, object) {
                survey.ties.push((vec![subject, object], intermediates(graph.spec(relation).chains())));
            }
        }
        seating.unify(budget)?;
        seating.find_alike(survey, budget)?;
        Ok(seating)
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

    fn add_person(&mut self) -> usize {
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
            self.different.insert((from, to));
            self.people[to].traits.extend(&hop.traits);
            let Some((left, right)) = self.only_unit(from, hop.from).zip(self.only_unit(to, hop.to)) else {
                return false;
            };
            self.same_units.union(left, right);
            from = to;
        }
        true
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
        self.person_of = (0..self.people.len()).map(|node| self.root(node)).collect();
        let both_ways = self.different.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
        self.different = both_ways.map(|(a, b)| (self.person_of[a], self.person_of[b])).collect();
        for unit in self.named_units.values_mut() {
            let (root, name) = (self.same_units.find_mut(*unit), self.units[*unit].name);
            self.is_impossible |= root != *unit && self.units[root].name.is_some();
            (self.units[root].name, *unit) = (name, root);
        }
        (0..self.people.len()).for_each(|person| self.enrol(person));
        Ok(())
    }

    fn root(&self, mut node: usize) -> usize {
        while self.person_of[node] != node {
            node = self.person_of[node];
        }
        node
    }

    fn merge(&mut self, earlier: usize, later: usize) {
        let Person { seats, traits, is_stranger } = std::mem::take(&mut self.people[later]);
        self.person_of[later] = earlier;
        for (role, unit) in seats {
            self.only_unit(earlier, role).into_iter().for_each(|seated| _ = self.same_units.union(seated, unit));
        }
        self.people[earlier].traits.extend(traits);
        self.people[earlier].is_stranger |= is_stranger;
        self.is_impossible |= self.is_named(later) || (self.is_named(earlier) && is_stranger);
    }

    fn enrol(&mut self, person: usize) {
        let Person { seats, traits, .. } = &mut self.people[person];
        traits.sort_unstable();
        traits.dedup();
        for (role, unit) in seats {
            *unit = self.same_units.find_mut(*unit);
            self.units[*unit].members.push((person, *role));
        }
    }

    fn may_be_one(&self, earlier: usize, later: usize) -> bool {
        let (first, second) = (&self.people[earlier], &self.people[later]);
        let clash = |parts: &[RelationId]| {
            first
                .traits
                .iter()
                .any(|id| parts.contains(id) && second.traits.iter().any(|other| other != id && parts.contains(other)))
        };
        let differ_by_name = self.is_named(later) || (self.is_named(earlier) && second.is_stranger);
        let differ_by_trait = || self.graph.schema.partitions.iter().any(|partition| clash(&partition.parts));
        !(differ_by_name || self.different.contains(&(earlier, later)) || differ_by_trait())
    }

    /// Joins each person with their units. Persons come first in the numbering, then units.
    fn joined(&self, by: impl Fn(&Role) -> bool) -> UnionFind<usize> {
        let mut groups = UnionFind::new(self.people.len() + self.units.len());
        for (person, individual) in self.people.iter().enumerate() {
            for &(_, unit) in individual.seats.iter().filter(|&&(role, _)| by(&self.roles[role])) {
                groups.union(person, self.people.len() + unit);
            }
        }
        groups
    }

    /// The clusters within which a formula may need individuals to meet. Those in different clusters can stay apart.
    fn clusters(&self, survey: &Survey, ties: &[(Vec<usize>, usize)]) -> UnionFind<usize> {
        let mut clusters = self.joined(|_| true);
        self.named_units.iter().for_each(|(&(name, _), &unit)| _ = clusters.union(name, self.people.len() + unit));
        for (nodes, _) in survey.ties.iter().chain(ties) {
            nodes.windows(2).for_each(|pair| _ = clusters.union(self.person_of[pair[0]], self.person_of[pair[1]]));
        }
        clusters
    }

    /// Adds spare individuals to pass through, for trees that formulas may join. Returns the ties that hold them.
    fn add_spares(&mut self, survey: &Survey, budget: &Budget) -> Result<Vec<(Vec<usize>, usize)>, Halt> {
        let mut ties: Vec<_> =
            survey.universal_tie.map(|between| (self.persons().collect(), between)).into_iter().collect();
        let (trees, clusters) = (self.joined(|role| role.forest), self.clusters(survey, &ties));
        let mut needs = IndexMap::<usize, (usize, FxHashSet<usize>, usize)>::new();
        for (nodes, between) in survey.ties.iter().chain(&ties).filter(|(nodes, _)| !nodes.is_empty()) {
            let tied: FxHashSet<usize> = nodes.iter().map(|&node| trees.find(self.person_of[node])).collect();
            if tied.len() > 1 {
                let first = self.person_of[nodes[0]];
                let (_, all, most) = needs.entry(clusters.find(first)).or_insert((first, FxHashSet::default(), 0));
                all.extend(tied);
                *most = (*most).max(*between);
            }
        }
        for (anchor, tied, between) in
            needs.into_values().filter(|_| self.roles.iter().any(|role| role.forest)).collect::<Vec<_>>()
        {
            let count = (tied.len() - 1) * between;
            budget.limits.check_size(count.saturating_pow(3))?;
            let spares: Vec<usize> = (0..count).map(|_| self.add_person()).collect();
            spares.iter().for_each(|&spare| self.enrol(spare));
            ties.push((spares.into_iter().chain([anchor]).collect(), 0));
        }
        Ok(ties)
    }

    /// Groups, within each tree, the persons and units that some folding might make one.
    fn foldable(&self, budget: &Budget) -> Result<UnionFind<usize>, Halt> {
        let offset = self.people.len();
        let mut blocks = UnionFind::new(offset + self.units.len());
        let mut changed = self.persons().any(|person| !self.is_named(person));
        while std::mem::take(&mut changed) {
            let mut neighbours = FxHashMap::<(usize, usize), Vec<usize>>::default();
            for person in self.persons() {
                for &(role, unit) in self.people[person].seats.iter().filter(|&&(role, _)| self.roles[role].forest) {
                    let beside = neighbours.entry((blocks.find_mut(offset + unit), role)).or_default();
                    for &earlier in beside.iter().filter(|_| !self.is_named(person)) {
                        budget.tick()?;
                        if self.may_be_one(earlier, person) && blocks.union(earlier, person) {
                            changed = true;
                            for role in (0..self.roles.len()).filter(|&role| self.roles[role].forest) {
                                self.units_of(earlier, role)
                                    .zip(self.units_of(person, role))
                                    .for_each(|(a, b)| _ = blocks.union(offset + a, offset + b));
                            }
                        }
                    }
                    beside.push(person);
                }
            }
        }
        Ok(blocks)
    }

    fn find_alike(&mut self, survey: &Survey, budget: &Budget) -> Result<(), Halt> {
        let ties = self.add_spares(survey, budget)?;
        let (trees, clusters, blocks) =
            (self.joined(|role| role.forest), self.clusters(survey, &ties), self.foldable(budget)?);
        // Within a tree only a block can meet; across the trees of a cluster, anything can.
        let pairs = |items: Vec<usize>, may_be_later: &dyn Fn(usize) -> bool| {
            let mut groups = IndexMap::<usize, IndexMap<usize, IndexMap<usize, Vec<usize>>>>::new();
            let mut pairs = Vec::new();
            for item in items {
                let cluster = groups.entry(clusters.find(item)).or_default();
                for (&tree, own_blocks) in cluster.iter().filter(|_| may_be_later(item)) {
                    let earlier: Vec<&Vec<usize>> = if tree == trees.find(item) {
                        own_blocks.get(&blocks.find(item)).into_iter().collect()
                    } else {
                        own_blocks.values().collect()
                    };
                    pairs.extend(earlier.into_iter().flatten().map(|&earlier| (earlier, item)));
                }
                cluster.entry(trees.find(item)).or_default().entry(blocks.find(item)).or_default().push(item);
                budget.limits.check_size(pairs.len())?;
            }
            Ok::<_, Halt>(pairs)
        };
        let people = pairs(self.persons().collect(), &|person| !self.is_named(person))?;
        let offset = self.people.len();
        let is_used = |&unit: &usize| {
            self.same_units.find(unit) == unit
                && (!self.units[unit].members.is_empty() || self.units[unit].name.is_some())
        };
        let (named, unnamed): (Vec<usize>, Vec<usize>) =
            (0..self.units.len()).filter(is_used).partition(|&unit| self.units[unit].name.is_some());
        let units = pairs(named.into_iter().chain(unnamed).map(|unit| offset + unit).collect(), &|unit| {
            self.units[unit - offset].name.is_none()
        })?;
        self.alike_people = people.into_iter().filter(|&(earlier, later)| self.may_be_one(earlier, later)).collect();
        self.alike_units = units
            .into_iter()
            .map(|(a, b)| (a - offset, b - offset))
            .filter(|&(a, b)| self.units[a].kind == self.units[b].kind)
            .collect();
        Ok(())
    }
}
