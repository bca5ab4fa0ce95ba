//! Who sits where in one world. Relations and counts are read off it by plain walking, apart from the encoding.

use indexmap::{IndexMap, IndexSet};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::pools::Site;
use super::{Party, PathKey, Population, walks};
use crate::graph::Graph;
use crate::graph::ir::{Crowd, Insight, Noun};
use crate::limits::Halt;
use crate::packs::schema::{Hop, Meaning, Role};
use crate::solver::circuit::Assignment;
use crate::values::{RelationId, Step, Value};

struct PoolCount {
    traits: Vec<RelationId>,
    size: i64,
}

pub(crate) struct Census {
    /// For each node, the node that stands for it in this world.
    individual_of: Vec<usize>,
    /// The nodes that stand for someone.
    individuals: Vec<usize>,
    traits: Vec<Vec<RelationId>>,
    /// For each individual, each role with its unit.
    seats: Vec<Vec<(usize, usize)>>,
    /// Everyone at each site, with their role.
    sites: FxHashMap<Site, Vec<(Party, usize)>>,
    /// The sites whose pools were counted.
    pooled: Vec<Site>,
    pools: Vec<PoolCount>,
    unit_names: FxHashMap<usize, usize>,
    paths: IndexMap<PathKey, usize>,
    /// Each combination of traits, with whether anyone who is no node has it.
    classes: Vec<(Vec<RelationId>, bool)>,
}

impl Population<'_> {
    pub fn census(&self, assignment: &Assignment) -> Census {
        let seating = &self.seating;
        let individual_of: Vec<usize> =
            seating.person_of.iter().map(|&person| self.people.chosen(person, assignment)).collect();
        let all_traits: Vec<RelationId> = self.graph.traits().collect();
        let traits_of = |person| {
            all_traits.iter().copied().filter(|&of_type| assignment.holds(self.has_trait(person, of_type))).collect()
        };
        let mut seats = vec![Vec::new(); individual_of.len()];
        let mut sites = FxHashMap::<Site, Vec<(Party, usize)>>::default();
        let individuals: Vec<usize> =
            seating.persons().filter(|&person| assignment.holds(self.people.is_first(person))).collect();
        for &person in &individuals {
            for &(role, unit) in &seating.people[person].seats {
                let seat = (role, self.units.chosen(unit, assignment));
                if !seats[person].contains(&seat) {
                    seats[person].push(seat);
                    sites.entry(Site::Unit(seat.1)).or_default().push((Party::One(person), role));
                }
            }
        }
        let stands = |site: &Site| !matches!(*site, Site::Unit(unit) if self.units.chosen(unit, assignment) != unit);
        for (site, pools) in self.sites.iter().filter(|(site, _)| stands(site)) {
            sites
                .entry(*site)
                .or_default()
                .extend(pools.iter().map(|&pool| (Party::Pool(pool), self.pools[pool].role)));
        }
        Census {
            traits: (0..individual_of.len()).map(traits_of).collect(),
            seats,
            sites,
            pooled: self.sites.keys().copied().filter(stands).collect(),
            pools: self
                .pools
                .iter()
                .map(|pool| PoolCount { traits: self.classes[pool.class].0.clone(), size: assignment.sum(&pool.size) })
                .collect(),
            unit_names: seating.named_units.iter().map(|(&(name, _), &unit)| (unit, name)).collect(),
            paths: self.paths.iter().map(|(key, end)| (key.clone(), individual_of[end.node])).collect(),
            classes: self
                .classes
                .iter()
                .map(|(class, is_inhabited)| (class.clone(), assignment.holds(*is_inhabited)))
                .collect(),
            individual_of,
            individuals,
        }
    }
}

fn roles(graph: &Graph) -> &[Role] {
    graph.schema.units.as_ref().map_or(&[], |units| &units.roles)
}

impl Census {
    fn size(&self, party: Party) -> i64 {
        match party {
            Party::One(_) => 1,
            Party::Pool(pool) => self.pools[pool].size,
            Party::Class(class) => self.classes[class].1.into(),
        }
    }

    fn party(&self, thing: usize) -> Party {
        match Party::numbered(thing, self.individual_of.len()) {
            Party::One(node) => Party::One(self.individual_of[node]),
            party => party,
        }
    }

    /// How many individuals a member of a set stands for.
    pub fn heads(&self, member: Value) -> i64 {
        member.thing().map_or(1, |thing| self.size(self.party(thing)))
    }

    /// Whom a quantifier ranges over, nodes first. Others are left out unless they all look alike to it.
    pub fn members(&self, graph: &Graph, crowd: &Crowd, starts: &[(usize, Step)]) -> Vec<Value> {
        let mut parties: Vec<Party> = starts.iter().flat_map(|&(from, step)| self.follow(graph, from, step)).collect();
        if let (true, Some(units)) = (crowd.among.is_empty(), &graph.schema.units) {
            let is_member =
                |node: Value| graph.is_unnamed(node) || graph.relations[units.members].members.contains(&node);
            parties
                .extend(self.individuals.iter().copied().filter(|&node| is_member(Value::Thing(node))).map(Party::One));
            parties.extend((0..self.classes.len()).map(Party::Class));
        }
        parties.retain(|&party| {
            self.size(party) > 0 && (crowd.insight == Insight::Alike || matches!(party, Party::One(_)))
        });
        parties.sort_unstable();
        parties.into_iter().map(|party| Value::Thing(party.number(self.individual_of.len()))).collect()
    }

    fn is_of(&self, graph: &Graph, party: Party, of_type: RelationId) -> bool {
        let is_member_type = graph.schema.units.as_ref().is_some_and(|units| units.members == of_type);
        is_member_type
            || match party {
                Party::One(person) if graph.relations[of_type].is_fixed_type() => {
                    graph.relations[of_type].members.contains(&Value::Thing(person))
                }
                Party::One(person) => self.traits[person].contains(&of_type),
                Party::Pool(pool) => self.pools[pool].traits.contains(&of_type),
                Party::Class(class) => self.classes[class].0.contains(&of_type),
            }
    }

    fn at(&self, site: Site, role: usize) -> impl Iterator<Item = Party> {
        self.sites.get(&site).into_iter().flatten().filter(move |&&(_, held)| held == role).map(|&(party, _)| party)
    }

    fn units_of(&self, person: usize, role: usize) -> impl Iterator<Item = usize> {
        self.seats[person].iter().filter(move |&&(held, _)| held == role).map(|&(_, unit)| unit)
    }

    fn hop(&self, graph: &Graph, from: Party, hop: &Hop) -> Vec<Party> {
        let sites: Vec<Site> = match from {
            Party::One(person) => self.units_of(person, hop.from).map(Site::Unit).collect(),
            Party::Pool(pool) => vec![Site::Beyond { pool, role: hop.from }],
            Party::Class(_) => Vec::new(),
        };
        let members = sites.into_iter().flat_map(|site| self.at(site, hop.to));
        members
            .filter(|&other| other != from && hop.traits.iter().all(|&of_type| self.is_of(graph, other, of_type)))
            .collect()
    }

    /// Everyone that a step leads to. From a member to its units, it is their names.
    fn follow(&self, graph: &Graph, from: usize, step: Step) -> IndexSet<Party> {
        let from = self.individual_of[from];
        match graph.spec(step.relation).meaning {
            Meaning::Seat(role) if step.backwards => {
                let units = self.unit_names.iter().filter(|&(_, &name)| name == from);
                units.flat_map(|(&unit, _)| self.at(Site::Unit(unit), role)).collect()
            }
            Meaning::Seat(role) => self
                .units_of(from, role)
                .filter_map(|unit| self.unit_names.get(&unit).copied().map(Party::One))
                .collect(),
            _ => {
                let walk = |(traits, hops): (Vec<RelationId>, Vec<Hop>)| {
                    let start =
                        traits.iter().all(|of_type| self.traits[from].contains(of_type)).then_some(Party::One(from));
                    hops.iter().fold(Vec::from_iter(start), |parties, hop| {
                        parties.into_iter().flat_map(|party| self.hop(graph, party, hop)).collect()
                    })
                };
                walks(graph, step).flat_map(walk).collect()
            }
        }
    }

    pub fn has_edge(&self, graph: &Graph, subject: Value, relation: RelationId, object: Value) -> bool {
        let Some(subject) = subject.thing() else { return false };
        if matches!(graph.spec(relation).meaning, Meaning::Trait) {
            return self.is_of(graph, self.party(subject), relation);
        }
        let (step, Some(object)) = (Step::forwards(relation), object.thing()) else { return false };
        match (self.party(subject), self.party(object)) {
            (Party::One(from), to) => self.follow(graph, from, step).contains(&to),
            (to, Party::One(from)) => self.follow(graph, from, step.reversed()).contains(&to),
            _ => false,
        }
    }

    pub fn named_neighbours(&self, graph: &Graph, from: Value, step: Step) -> Vec<Value> {
        if matches!(graph.spec(step.relation).meaning, Meaning::Trait) {
            return Vec::from_iter(self.has_edge(graph, from, step.relation, Value::MEMBER).then_some(Value::MEMBER));
        }
        let parties = from.thing().into_iter().flat_map(|from| self.follow(graph, from, step));
        let mut named: Vec<Value> = parties
            .filter_map(|party| {
                if let Party::One(person) = party {
                    (person < graph.things.len()).then_some(Value::Thing(person))
                } else {
                    None
                }
            })
            .collect();
        named.sort_unstable();
        named
    }

    /// The individual that the world chose for a path, once it is seen to fit.
    pub fn path_end(&self, graph: &Graph, root: Value, steps: &[RelationId]) -> Result<Option<Value>, Halt> {
        let Some(root) = root.thing() else { return Ok(None) };
        let mut current = root;
        for length in 1..=steps.len() {
            let fitting = self.follow(graph, current, Step::forwards(steps[length - 1]));
            match self.paths.get(&(root, steps[..length].to_vec())) {
                Some(&chosen) if fitting.contains(&Party::One(chosen)) => current = chosen,
                _ if fitting.iter().all(|&party| self.size(party) == 0) => return Ok(None),
                _ => return Err(Halt::Internal("the individual chosen for a path does not fit it".into())),
            }
        }
        Ok(Some(Value::Thing(current)))
    }

    /// How many others in their unit a member of a pool counts, by nouns of one hop.
    fn tally_beside(&self, graph: &Graph, member: Party, nouns: &[Noun]) -> Result<i64, Halt> {
        let mut beside =
            self.sites.values().filter(|seated| seated.iter().any(|&(party, _)| party == member)).flatten();
        let counts = |party: Party, role: usize| {
            nouns.iter().any(|noun| {
                let hop = &graph.spec(noun.step.relation).chains()[0][0];
                role == hop.to && hop.traits.iter().chain(&noun.types).all(|&id| self.is_of(graph, party, id))
            })
        };
        let heads = |party: Party, role: usize| {
            (self.size(party) - i64::from(party == member)) * i64::from(counts(party, role))
        };
        beside.try_fold(0i64, |total, &(party, role)| total.checked_add(heads(party, role))).ok_or(Halt::Overflow)
    }

    pub fn tally(&self, graph: &Graph, subjects: &[usize], nouns: &[Noun]) -> Result<i64, Halt> {
        if let member @ Party::Pool(_) = self.party(subjects[0]) {
            return self.tally_beside(graph, member, nouns);
        }
        if let (Meaning::Seat(role), false) = (&graph.spec(nouns[0].step.relation).meaning, nouns[0].step.backwards) {
            let fits = |unit: &usize| {
                nouns.iter().any(|noun| {
                    noun.types.iter().all(|&of_type| {
                        self.unit_names.get(unit).is_some_and(|&name| self.is_of(graph, Party::One(name), of_type))
                    })
                })
            };
            let is_shared = |unit: &usize| {
                subjects.iter().all(|&subject| self.seats[self.individual_of[subject]].contains(&(*role, *unit)))
            };
            return Ok(
                self.units_of(self.individual_of[subjects[0]], *role).filter(fits).filter(is_shared).count() as i64
            );
        }
        let counted_by = |subject: usize| {
            let of_noun = |noun: &Noun| {
                self.follow(graph, subject, noun.step)
                    .into_iter()
                    .filter(|&party| noun.types.iter().all(|&of_type| self.is_of(graph, party, of_type)))
                    .collect::<Vec<_>>()
            };
            nouns.iter().flat_map(of_noun).collect::<IndexSet<Party>>()
        };
        let common = subjects
            .iter()
            .map(|&subject| counted_by(subject))
            .reduce(|left, right| &left & &right)
            .unwrap_or_default();
        common.into_iter().try_fold(0i64, |total, party| total.checked_add(self.size(party))).ok_or(Halt::Overflow)
    }

    /// Every combination of traits that someone has.
    pub fn classes(&self) -> impl Iterator<Item = &Vec<RelationId>> {
        let individuals = self.individuals.iter().map(|&person| &self.traits[person]);
        let others = self.classes.iter().filter(|(_, is_inhabited)| *is_inhabited).map(|(class, _)| class);
        individuals.chain(self.pools.iter().filter(|pool| pool.size > 0).map(|pool| &pool.traits)).chain(others)
    }

    pub fn broken_law(&self, graph: &Graph) -> Option<&'static str> {
        let roles = roles(graph);
        if (0..graph.things.len()).any(|thing| self.individual_of[thing] != thing) {
            return Some("the rule that different names are different things");
        }
        let last_unit = self.seats.iter().flatten().map(|&(_, unit)| unit).max().unwrap_or(0);
        let mut trees = UnionFind::new(self.seats.len() + last_unit + 1);
        let mut seats = self
            .seats
            .iter()
            .enumerate()
            .flat_map(|(person, seats)| seats.iter().map(move |&(role, unit)| (person, role, unit)));
        if seats.any(|(person, role, unit)| roles[role].forest && !trees.union(person, self.seats.len() + unit)) {
            return Some("the rule that units form a forest");
        }
        if self.pools.iter().any(|pool| pool.size < 0) {
            return Some("the rule that no count is negative");
        }
        self.sites.keys().any(|&site| !self.has_lawful_places(graph, site)).then_some("the places of a role")
    }

    fn has_lawful_places(&self, graph: &Graph, site: Site) -> bool {
        let (entrants, units) = match site {
            Site::Unit(_) => (None, 1),
            Site::Beyond { pool, role } => (Some((Party::Pool(pool), role)), self.pools[pool].size),
        };
        let heads = |role: usize, place: Option<RelationId>| -> i64 {
            let parties = self.at(site, role).chain(entrants.filter(|&(_, held)| held == role).map(|(party, _)| party));
            parties
                .filter(|&party| place.is_none_or(|place| self.is_of(graph, party, place)))
                .map(|party| self.size(party))
                .fold(0, i64::saturating_add)
        };
        // Where no pools were counted, unnamed individuals may fill any place that is free.
        let is_complete = || self.pooled.contains(&site);
        roles(graph).iter().enumerate().all(|(role, spec)| {
            let must_be_filled = spec.filled_when.is_some_and(|cause| heads(cause, None) > 0);
            let is_lawful = |&place: &RelationId| {
                heads(role, Some(place)) <= units && !(must_be_filled && heads(role, Some(place)) == 0 && is_complete())
            };
            spec.places.iter().all(is_lawful) && (units > 0 || heads(role, None) == 0)
        })
    }
}
