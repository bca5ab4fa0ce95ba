//! Links units, roles and the relations that are chains of hops between roles.

use toml::Spanned;

use super::format::{OneOrMore, RelationEntry, Text, UnitsEntry};
use super::link::Linker;
use super::pack::{Origin, PackError};
use super::schema::{Argument, Atom, Chain, Hop, Meaning, RelationSpec, Role, Rule, Units};
use crate::values::{RelationId, Value};

const LONGEST_CHAIN: usize = 8;
const MOST_CHAINS: usize = 64;

impl Linker<'_> {
    pub(super) fn add_units(&mut self, located: &Spanned<UnitsEntry>) -> Result<(), PackError> {
        let (entry, origin) = (located.get_ref(), self.pack.origin(located));
        let members = self.type_at(&entry.members)?;
        let mut units = self.schema.units.take().unwrap_or(Units { members, roles: Vec::new() });
        if units.members != members || (entry.forest && units.roles.iter().any(|role| role.forest)) {
            return Err(origin.error("packs used together must have the same `members`, and at most one `forest`"));
        }
        let partitions = self.schema.partitions.iter().filter(|partition| partition.whole == members);
        let partitions: Vec<Vec<RelationId>> = partitions.map(|partition| partition.parts.clone()).collect();
        partitions.iter().flatten().for_each(|&part| self.spec(part).meaning = Meaning::Trait);

        let first = units.roles.len();
        for (name, role) in &entry.roles {
            let places = role.places.iter().map(|place| self.type_at(place)).collect::<Result<Vec<_>, _>>()?;
            let is_partition =
                |parts: &Vec<RelationId>| parts.len() == places.len() && parts.iter().all(|part| places.contains(part));
            if !(places.is_empty() || places == [members] || partitions.iter().any(is_partition)) {
                return Err(origin
                    .error(format!("the places of `{name}` must be the members' type, or one whole partition of it")));
            }
            if units.roles.iter().any(|other| other.name == *name) {
                return Err(origin.error(format!("another pack has a role `{name}`")).with_fix("rename it"));
            }
            let filled_when = role.filled_when.as_ref().map(|other| {
                let index = entry.roles.get_index_of(other.get_ref()).filter(|_| !places.is_empty());
                let message = "`filled_when` needs `places`, and must name a role of the same units";
                index.map(|index| first + index).ok_or_else(|| self.pack.origin(other).error(message))
            });
            let (name, filled_when) = (name.clone(), filled_when.transpose()?);
            units.roles.push(Role { name, kind: first, forest: entry.forest, places, filled_when, row: role.row });
        }
        self.schema.units = Some(units);
        Ok(())
    }

    fn roles(&self) -> &[Role] {
        self.schema.units.as_ref().map_or(&[], |units| &units.roles)
    }

    fn role(&self, name: &Text) -> Result<usize, PackError> {
        self.roles().iter().position(|role| role.name == *name.get_ref()).ok_or_else(|| {
            let fault = self.pack.origin(name).error(format!("there is no role `{}`", name.get_ref()));
            fault.with_fix(format!("declare it with [units.role.{}]", name.get_ref()))
        })
    }

    pub(super) fn seat_role(&self, name: &Text) -> Result<usize, PackError> {
        let role = self.role(name)?;
        if self.roles()[role].forest {
            let fault = self.pack.origin(name).error("the units of a forest have no names");
            return Err(fault.with_fix("remove `seat` or `forest`"));
        }
        Ok(role)
    }

    /// Works out the chains of a pack's new relations, in whatever order their paths need.
    pub(super) fn add_chains(&mut self, added: &[(RelationId, &Spanned<RelationEntry>)]) -> Result<(), PackError> {
        let mut waiting = Vec::new();
        for &(relation, entry) in added {
            if let Some([from, to]) = &entry.get_ref().hop {
                let (from, to, origin) = (self.role(from)?, self.role(to)?, self.pack.origin(entry));
                if self.roles()[from].kind != self.roles()[to].kind {
                    return Err(
                        origin.error("a hop stays within one unit, so both roles must belong to the same units")
                    );
                }
                let mut chain = vec![Hop { from, to, traits: Vec::new(), edges: self.hop_edges(relation, from, to) }];
                self.restrict(relation, &mut chain);
                self.spec(relation).meaning = Meaning::Chains(vec![chain]);
                self.finish_chains(relation, &origin);
            }
            waiting.extend(entry.get_ref().path.as_ref().map(|paths| (relation, paths)));
        }
        while !waiting.is_empty() {
            let ready = waiting
                .iter()
                .enumerate()
                .find_map(|(index, &(relation, paths))| Some((index, self.compose(relation, paths).ok()?)));
            let (index, chains) = match ready {
                Some(found) => found,
                None => (0, self.compose(waiting[0].0, waiting[0].1)?),
            };
            let (relation, paths) = waiting.remove(index);
            self.spec(relation).meaning = Meaning::Chains(chains);
            self.finish_chains(relation, &self.pack.origin(paths));
        }
        Ok(())
    }

    fn hop_edges(&mut self, named_after: RelationId, from: usize, to: usize) -> RelationId {
        let mut hops = self.schema.relations.iter().flat_map(|spec| spec.chains()).flatten();
        let existing = hops.find(|hop| (hop.from, hop.to) == (from, to)).map(|hop| hop.edges);
        existing.unwrap_or_else(|| {
            let spec = RelationSpec { hidden: true, ..(*self.schema.relations[named_after]).clone() };
            self.push(spec)
        })
    }

    /// A relation whose range is a trait reaches only members with that trait.
    fn restrict(&self, relation: RelationId, chain: &mut Chain) {
        let range = self.schema.relations[relation].range;
        let range = range.filter(|&range| matches!(self.schema.relations[range].meaning, Meaning::Trait));
        if let Some(last) = chain.last_mut() {
            last.traits.extend(range);
            last.traits.sort_unstable();
            last.traits.dedup();
        }
    }

    /// The chains of paths written as `first.second`.
    pub(super) fn compose(&self, relation: RelationId, paths: &Spanned<OneOrMore>) -> Result<Vec<Chain>, PackError> {
        let origin = self.pack.origin(paths);
        let mut all = Vec::new();
        for path in paths.get_ref().items() {
            let mut chains: Vec<Chain> = vec![Vec::new()];
            for name in path.split('.').map(str::trim) {
                let step = self.step_named(name, &origin)?;
                let next = self.schema.relations[step.relation].chains();
                if next.is_empty() || step.backwards {
                    let message =
                        format!("`{name}` cannot be a step: it is no hop or path, or it is defined by this one");
                    let fault = origin.error(message);
                    return Err(fault.with_fix("use relations with `hop` or `path`; otherwise write a [[rule]]"));
                }
                chains =
                    chains.iter().flat_map(|start| next.iter().map(move |end| [&start[..], end].concat())).collect();
                if chains.len() + all.len() > MOST_CHAINS || chains.iter().any(|chain| chain.len() > LONGEST_CHAIN) {
                    return Err(origin
                        .error(format!("a relation may have {MOST_CHAINS} paths of {LONGEST_CHAIN} hops at most")));
                }
            }
            for mut chain in chains {
                self.check_chain(&chain, path, &origin)?;
                self.restrict(relation, &mut chain);
                all.push(chain);
            }
        }
        if all.is_empty() { Err(origin.error("the list of paths is empty")) } else { Ok(all) }
    }

    /// Counting along a chain is exact only if it cannot reach one individual in two ways.
    fn check_chain(&self, chain: &Chain, path: &str, origin: &Origin) -> Result<(), PackError> {
        if chain.len() > 1 && chain.iter().any(|hop| !self.roles()[hop.from].forest) {
            return Err(origin.error(format!("`{path}` has several hops, which needs `forest = true` under [units]")));
        }
        let Some(pair) = chain.windows(2).find(|pair| pair[0].to == pair[1].from) else { return Ok(()) };
        let role = &self.roles()[pair[0].to].name;
        let fault = origin.error(format!("`{path}` hops twice within one unit, through the role `{role}`"));
        Err(fault.with_fix("make those two hops one"))
    }

    /// Derives what follows from a relation's chains: whether it is single-valued, and its closure rules.
    pub(super) fn finish_chains(&mut self, relation: RelationId, origin: &Origin) {
        let chains = self.schema.relations[relation].chains().to_vec();
        let Some(members) = self.schema.units.as_ref().map(|units| units.members).filter(|_| !chains.is_empty()) else {
            return;
        };
        let reaches_one = |hop: &Hop| {
            let (from, to) = (&self.roles()[hop.from], &self.roles()[hop.to]);
            let picks_a_place = to.places.iter().any(|place| hop.traits.contains(place));
            from.forest && (picks_a_place || to.places.len() == 1 + usize::from(hop.from == hop.to))
        };
        let single_valued = matches!(chains.as_slice(), [chain] if chain.iter().all(reaches_one));
        let spec = self.spec(relation);
        (spec.single_valued, spec.domain) = (single_valued, Some(members));
        spec.range = spec.range.or(Some(members));

        self.schema.rules.retain(|rule| rule.head.relation != relation);
        for chain in chains {
            let mut present = Vec::new();
            for (index, hop) in chain.iter().enumerate() {
                let (subject, object) = (Argument::Variable(index), Argument::Variable(index + 1));
                present.push(Atom { subject, relation: hop.edges, object });
                let has_trait =
                    |&relation| Atom { subject: object, relation, object: Argument::Constant(Value::MEMBER) };
                present.extend(hop.traits.iter().map(has_trait));
            }
            let head = Atom { subject: Argument::Variable(0), relation, object: Argument::Variable(chain.len()) };
            let variables = (0..=chain.len()).map(|index| format!("v{index}")).collect();
            let says = format!("by the definition of {}", self.schema.relations[relation].name);
            self.schema.rules.push(Rule::plain(head, present, variables, says, origin));
        }
    }
}
