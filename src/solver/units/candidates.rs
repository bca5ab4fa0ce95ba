//! Finds the nodes that might still be one individual, and the units that might be one.
//!
//! In a forest, the walk between two individuals is unique. So individuals that stated edges connect need no others
//! to be related, and two of them can be one only if the walk between them folds back on itself.

use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::seating::Seating;
use super::survey::Survey;
use crate::limits::{Budget, Halt};
use crate::values::RelationId;

/// The persons and units that a formula may need to meet. Those in different clusters can stay apart.
struct Clusters {
    /// For units outside the forest.
    loose: UnionFind<usize>,
    /// For persons, and the units of the forest. Names that only share a unit outside it need not be kin.
    close: UnionFind<usize>,
}

impl Seating<'_> {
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
        !(differ_by_name || second.is_new || self.different.contains(&(earlier, later)) || differ_by_trait())
    }

    fn clusters(&self, survey: &Survey, ties: &[(Vec<usize>, usize)]) -> Clusters {
        let (mut loose, mut close) = (self.joined(|_| true), self.joined(|role| role.forest));
        let join = |clusters: &mut UnionFind<usize>, nodes: &[usize]| {
            nodes.windows(2).for_each(|pair| _ = clusters.union(self.person_of[pair[0]], self.person_of[pair[1]]))
        };
        self.named_units.iter().for_each(|(&(name, _), &unit)| _ = loose.union(name, self.people.len() + unit));
        for (nodes, _) in survey.ties.iter().chain(ties) {
            join(&mut loose, nodes);
            join(&mut close, nodes);
        }
        survey.loose_ties.iter().for_each(|nodes| join(&mut loose, nodes));

        let shares_a_unit = |&person: &usize| {
            let mut seats = self.people[person].seats.iter();
            seats.any(|&(role, unit)| !self.roles[role].forest && self.units[unit].members.len() > 1)
        };
        let spoken_of = survey.loose_ties.iter().flatten().map(|&node| self.person_of[node]);
        let mut outside: Vec<usize> = self.persons().filter(shares_a_unit).chain(spoken_of).collect();
        // Only a name can have several seats in one role, so no unnamed copy can take such a person's part.
        if self.has_shared_roles {
            outside.extend(self.persons().filter(|&person| self.people[person].seats.len() > self.roles.len()));
            join(&mut loose, &outside);
        }
        // Someone unnamed there may have to be anyone else there, who brings their tree along.
        let may_be_another = |&&person: &&usize| !self.is_named(person) && !self.people[person].is_new;
        let unsettled: FxHashSet<usize> =
            outside.iter().filter(may_be_another).map(|&person| loose.find(person)).collect();
        let mut firsts = FxHashMap::default();
        for person in self.persons().filter(|&person| unsettled.contains(&loose.find(person))) {
            close.union(*firsts.entry(loose.find(person)).or_insert(person), person);
        }
        Clusters { loose, close }
    }

    /// Adds spare individuals to pass through, for trees that formulas may join. Returns the ties that hold them.
    fn add_spares(&mut self, survey: &Survey, budget: &Budget) -> Result<Vec<(Vec<usize>, usize)>, Halt> {
        let mut ties: Vec<_> =
            survey.universal_tie.map(|between| (self.persons().collect(), between)).into_iter().collect();
        let (trees, clusters) = (self.joined(|role| role.forest), self.clusters(survey, &ties).close);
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
        for fork in &self.forks {
            for way in &fork.ways {
                self.units_of(fork.end, way.role).for_each(|unit| _ = blocks.union(offset + unit, offset + way.unit));
            }
        }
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

    pub(super) fn find_alike(&mut self, survey: &Survey, budget: &Budget) -> Result<(), Halt> {
        let ties = self.add_spares(survey, budget)?;
        let (trees, clusters, blocks) =
            (self.joined(|role| role.forest), self.clusters(survey, &ties), self.foldable(budget)?);
        let offset = self.people.len();
        let cluster_of = |item: usize| match item.checked_sub(offset) {
            Some(unit) if !self.roles[self.units[unit].kind].forest => (false, clusters.loose.find(item)),
            _ => (true, clusters.close.find(item)),
        };
        // Within a tree only a block can meet; across the trees of a cluster, anything can.
        let pairs = |items: Vec<usize>, may_be_later: &dyn Fn(usize) -> bool| {
            let mut groups = IndexMap::<_, IndexMap<usize, IndexMap<usize, Vec<usize>>>>::new();
            let mut pairs = Vec::new();
            for item in items {
                let cluster = groups.entry(cluster_of(item)).or_default();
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
        self.tree_of = trees.into_labeling();
        Ok(())
    }
}
