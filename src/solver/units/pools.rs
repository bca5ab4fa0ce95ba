//! Counts. Individuals that are no node sit in pools of unknown size, so a count is a sum whatever its value.

use indexmap::IndexMap;

use super::{Party, Population, walks};
use crate::diagnostic::Code;
use crate::graph::ir::Noun;
use crate::limits::Halt;
use crate::packs::schema::{Hop, Meaning};
use crate::solver::circuit::{Circuit, Linear, Lit};
use crate::values::{RelationId, Value};

/// The most combinations of traits that pools are kept for.
const MOST_CLASSES: usize = 1 << 10;

/// Where pools sit: in one unit, or spread over the units in which another pool's members have a role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Site {
    Unit(usize),
    Beyond { pool: usize, role: usize },
}

/// All who have one role at one site, and one combination of traits.
pub(super) struct Pool {
    pub site: Site,
    pub role: usize,
    pub class: usize,
    pub size: Linear,
}

/// What a count may include.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Counted {
    One(usize),
    Pool(usize),
}

impl Population<'_> {
    /// Lists every combination of traits, once some count needs them.
    pub(super) fn list_classes(&mut self, circuit: &mut Circuit) -> Result<(), Halt> {
        if !self.classes.is_empty() {
            return Ok(());
        }
        let graph = self.graph;
        let partitions = graph
            .schema
            .partitions
            .iter()
            .filter(|partition| matches!(graph.spec(partition.parts[0]).meaning, Meaning::Trait));
        let mut choices: Vec<Vec<Option<RelationId>>> =
            partitions.map(|partition| partition.parts.iter().copied().map(Some).collect()).collect();
        choices.extend(
            graph
                .traits()
                .filter(|&of_type| graph.spec(of_type).pack.is_none())
                .map(|of_type| vec![None, Some(of_type)]),
        );
        let mut classes = vec![Vec::new()];
        for choice in choices {
            classes = classes
                .iter()
                .flat_map(|class| choice.iter().map(move |of_type| class.iter().copied().chain(*of_type).collect()))
                .collect();
            if classes.len() > MOST_CLASSES {
                return Err(Halt::Limit(
                    Code::LimitSize,
                    format!("the types that counts can filter by have more than {MOST_CLASSES} combinations"),
                ));
            }
        }
        let may_be_empty =
            graph.schema.open_types || graph.crowds > 0 || graph.traits().any(|id| graph.spec(id).pack.is_none());
        for class in classes {
            self.classes.push((class, if may_be_empty { circuit.flag() } else { Lit::TRUE }));
        }
        // In a forest, those who fill places call for others in turn, and no nodes can hold them all.
        let has_anyone = !graph.relations[self.member_type].members.is_empty();
        for (index, role) in self.seating.roles.iter().enumerate() {
            if has_anyone && role.forest && role.filled_when.is_some_and(|cause| cause != index) {
                for &place in &role.places {
                    let fitting = (0..self.classes.len()).filter(|&class| self.class_fits(class, place));
                    let is_inhabited = circuit.or(fitting.map(|class| self.classes[class].1));
                    circuit.require(is_inhabited);
                }
            }
        }
        Ok(())
    }

    /// Whether no individual anywhere has a combination of traits that passes this test.
    pub fn nobody(&mut self, circuit: &mut Circuit, test: &dyn Fn(&[RelationId]) -> bool) -> Result<Lit, Halt> {
        self.list_classes(circuit)?;
        let mut cases = Vec::new();
        for (class, is_inhabited) in self.classes.iter().filter(|(class, _)| test(class)) {
            cases.push(*is_inhabited);
            for person in self.seating.persons() {
                let agrees =
                    |id| if class.contains(&id) { self.has_trait(person, id) } else { !self.has_trait(person, id) };
                cases.push(circuit.and(self.graph.traits().map(agrees).chain([self.people.is_first(person)])));
            }
            self.budget.limits.check_size(circuit.size)?;
        }
        Ok(!circuit.or(cases))
    }

    pub(super) fn class_fits(&self, class: usize, place: RelationId) -> bool {
        place == self.member_type || self.classes[class].0.contains(&place)
    }

    /// How many who are in no pool of this site have a role there, in one place or in any.
    fn seated(
        &self,
        circuit: &mut Circuit,
        site: Site,
        role: usize,
        place: Option<RelationId>,
    ) -> Result<Linear, Halt> {
        let mut seated = Linear::default();
        match site {
            Site::Unit(unit) => {
                for (person, sits) in self.members(circuit, unit, role) {
                    seated
                        .add_flag(1, circuit.and([sits, place.map_or(Lit::TRUE, |place| self.fits(person, place))]))?;
                }
            }
            Site::Beyond { pool, role: entered }
                if entered == role && place.is_none_or(|place| self.class_fits(self.pools[pool].class, place)) =>
            {
                seated = self.pools[pool].size.clone();
            }
            Site::Beyond { .. } => {}
        }
        Ok(seated)
    }

    fn headcount(
        &self,
        circuit: &mut Circuit,
        site: Site,
        pools: &[usize],
        role: usize,
        place: Option<RelationId>,
    ) -> Result<Linear, Halt> {
        let fitting = pools
            .iter()
            .map(|&pool| &self.pools[pool])
            .filter(|pool| pool.role == role && place.is_none_or(|place| self.class_fits(pool.class, place)));
        fitting.into_iter().try_fold(self.seated(circuit, site, role, place)?, |total, pool| total.plus(1, &pool.size))
    }

    /// The pools of a site, made with their laws when first needed.
    fn pools_at(&mut self, circuit: &mut Circuit, site: Site) -> Result<Vec<usize>, Halt> {
        if let Some(pools) = self.sites.get(&site) {
            return Ok(pools.clone());
        }
        self.list_classes(circuit)?;
        let roles = self.seating.roles;
        let (kind, unit_count) = match site {
            Site::Unit(unit) => (self.seating.units[unit].kind, Linear::constant(1)),
            Site::Beyond { pool, role } => (roles[role].kind, self.pools[pool].size.clone()),
        };
        let own_roles = || (0..roles.len()).filter(|&role| roles[role].kind == kind);
        let zero = Linear::constant(0);
        let mut pools = Vec::new();
        for (role, class) in
            own_roles().flat_map(|role| (0..self.classes.len()).map(move |class| (role, class))).collect::<Vec<_>>()
        {
            let place = roles[role].places.iter().copied().find(|&place| self.class_fits(class, place));
            let seated = self.seated(circuit, site, role, place)?;
            let is_taken = seated.ints == unit_count.ints && seated.constant >= unit_count.constant;
            if place.is_some() && is_taken {
                continue;
            }
            let size = Linear::int(circuit.unknown());
            let (is_natural, is_empty) = (circuit.at_most(&zero, &size)?, circuit.at_most(&size, &zero)?);
            let has_no_units = circuit.at_most(&unit_count, &zero)?;
            circuit.require(is_natural);
            circuit.require_any([is_empty, self.classes[class].1]);
            circuit.require_any([is_empty, !has_no_units]);
            pools.push(self.pools.len());
            self.pools.push(Pool { site, role, class, size });
        }
        for (role, &place) in own_roles().flat_map(|role| roles[role].places.iter().map(move |place| (role, place))) {
            let holders = self.headcount(circuit, site, &pools, role, Some(place))?;
            let fit = circuit.at_most(&holders, &unit_count)?;
            circuit.require(fit);
            let Some(cause) = roles[role].filled_when else { continue };
            // Members with no places of their own can all crowd into one unit; others need a unit each.
            let mut needed =
                Vec::from_iter(matches!(site, Site::Beyond { role, .. } if role == cause).then(|| unit_count.clone()));
            for &place in &roles[cause].places {
                needed.push(self.headcount(circuit, site, &pools, cause, Some(place))?);
            }
            for needed in needed {
                let enough = circuit.at_most(&needed, &holders)?;
                circuit.require(enough);
            }
            let causes = self.headcount(circuit, site, &pools, cause, None)?;
            let options = [circuit.at_most(&causes, &zero)?, !circuit.at_most(&holders, &zero)?];
            circuit.require_any(options);
        }
        self.budget.limits.check_size(circuit.size)?;
        self.sites.insert(site, pools.clone());
        Ok(pools)
    }

    /// The pools that these hops end in, when the first is made at a site.
    fn pools_along(&mut self, circuit: &mut Circuit, site: Site, hops: &[Hop]) -> Result<Vec<usize>, Halt> {
        let (hop, later) = (&hops[0], &hops[1..]);
        let mut ends = Vec::new();
        for pool in self.pools_at(circuit, site)? {
            let Pool { role, class, .. } = self.pools[pool];
            if role == hop.to && hop.traits.iter().all(|&of_type| self.class_fits(class, of_type)) {
                ends.extend(match later.first() {
                    Some(next) => self.pools_along(circuit, Site::Beyond { pool, role: next.from }, later)?,
                    None => vec![pool],
                });
            }
        }
        Ok(ends)
    }

    /// All that a noun counts from a node, before its types are applied.
    pub(super) fn counted_by(
        &mut self,
        circuit: &mut Circuit,
        from: usize,
        noun: &Noun,
    ) -> Result<Vec<(Counted, Lit)>, Halt> {
        if let Party::Pool(pool) = Party::numbered(from, self.seating.people.len()) {
            return self.counted_beside(circuit, pool, noun);
        }
        let mut counted = Vec::new();
        match &self.graph.spec(noun.step.relation).meaning {
            Meaning::Seat(role) if noun.step.backwards => {
                let Some(unit) = self.unit_named(from, *role) else { return Ok(counted) };
                counted.extend(
                    self.members(circuit, unit, *role).into_iter().map(|(person, sits)| (Counted::One(person), sits)),
                );
                counted.extend(
                    self.pools_at(circuit, Site::Unit(unit))?
                        .into_iter()
                        .filter(|&pool| self.pools[pool].role == *role)
                        .map(|pool| (Counted::Pool(pool), Lit::TRUE)),
                );
            }
            Meaning::Seat(role) => counted.extend(
                self.units_from(circuit, from, *role).into_iter().map(|(unit, sits)| (Counted::One(unit), sits)),
            ),
            _ => {
                for (start_traits, hops) in walks(self.graph, noun.step) {
                    let mut reached = self.starts(circuit, from, &start_traits);
                    for index in 0..hops.len() {
                        for &(person, arrives) in &reached {
                            for (unit, sits) in self.units_from(circuit, person, hops[index].from) {
                                let enters = circuit.and([arrives, sits]);
                                counted.extend(
                                    self.pools_along(circuit, Site::Unit(unit), &hops[index..])?
                                        .into_iter()
                                        .map(|pool| (Counted::Pool(pool), enters)),
                                );
                            }
                        }
                        reached = self.hop(circuit, &reached, &hops[index])?;
                    }
                    counted.extend(reached.into_iter().map(|(person, arrives)| (Counted::One(person), arrives)));
                }
            }
        }
        Ok(counted)
    }

    /// All that a noun of one hop counts in a pool's own unit, which may include the pool.
    fn counted_beside(&mut self, circuit: &mut Circuit, pool: usize, noun: &Noun) -> Result<Vec<(Counted, Lit)>, Halt> {
        let (Site::Unit(unit), [hops]) = (self.pools[pool].site, self.graph.spec(noun.step.relation).chains()) else {
            return Err(Halt::Internal("a count is asked of a pool whose members may differ in it".into()));
        };
        let pools = self.pools_along(circuit, Site::Unit(unit), hops)?;
        let mut counted: Vec<_> = pools.into_iter().map(|pool| (Counted::Pool(pool), Lit::TRUE)).collect();
        for (person, sits) in self.members(circuit, unit, hops[0].to) {
            let fits = hops[0].traits.iter().map(|&id| self.has_trait(person, id));
            counted.push((Counted::One(person), circuit.and(fits.chain([sits]))));
        }
        Ok(counted)
    }

    fn is_of_types(&self, circuit: &mut Circuit, counted: Counted, noun: &Noun) -> Lit {
        let counts_units =
            matches!(self.graph.spec(noun.step.relation).meaning, Meaning::Seat(_)) && !noun.step.backwards;
        let has = |&of_type: &RelationId| {
            let relation = &self.graph.relations[of_type];
            let person = match counted {
                Counted::Pool(pool) => return Lit::of(self.class_fits(self.pools[pool].class, of_type)),
                Counted::One(unit) if counts_units => self.seating.units[unit].name,
                Counted::One(person) => Some(person),
            };
            person.map_or(Lit::FALSE, |person| match relation.is_fixed_type() {
                true => Lit::of(relation.members.contains(&Value::Thing(person))),
                false => self.has_trait(person, of_type),
            })
        };
        circuit.and(noun.types.iter().map(has))
    }

    /// How many are one of these nouns to every subject. Each subject is given by its cases.
    pub fn tally(
        &mut self,
        circuit: &mut Circuit,
        subjects: &[Vec<(usize, Lit)>],
        nouns: &[Noun],
    ) -> Result<Linear, Halt> {
        let mut ways = IndexMap::<Counted, Vec<Vec<Lit>>>::new();
        for (index, cases) in subjects.iter().enumerate() {
            for (&(subject, is_subject), noun) in
                cases.iter().flat_map(|case| nouns.iter().map(move |noun| (case, noun)))
            {
                for (counted, is_reached) in self.counted_by(circuit, subject, noun)? {
                    let is_of_types = self.is_of_types(circuit, counted, noun);
                    ways.entry(counted).or_insert_with(|| vec![Vec::new(); subjects.len()])[index].push(circuit.and([
                        is_subject,
                        is_reached,
                        is_of_types,
                    ]));
                }
            }
        }
        let mut total = Linear::default();
        for (counted, ways) in ways {
            let for_each_subject: Vec<Lit> = ways.into_iter().map(|ways| circuit.or(ways)).collect();
            let counts = circuit.and(for_each_subject);
            match counted {
                Counted::One(_) => total.add_flag(1, counts)?,
                Counted::Pool(pool) => {
                    total = total.plus(1, &circuit.gated(counts, &self.pools[pool].size)?)?;
                    // A member of the pool does not count themself.
                    let member = Party::Pool(pool).number(self.seating.people.len());
                    if subjects[0].iter().any(|&(subject, _)| subject == member) {
                        total.add_flag(-1, counts)?;
                    }
                }
            }
        }
        Ok(total)
    }
}
