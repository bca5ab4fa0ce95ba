//! Who a quantifier ranges over: nodes one by one, and everyone else by the pool or by the class.

use indexmap::IndexMap;

use super::pools::Counted;
use super::{Party, Population, Reached};
use crate::limits::Halt;
use crate::solver::circuit::{Circuit, Linear, Lit};
use crate::solver::symbolic::Cases;
use crate::values::{RelationId, Step, Value};

pub(in crate::solver) struct Gathering {
    pub nodes: Cases,
    pub parties: Vec<Typical>,
    /// When a member is a node that the body's paths were not laid out from.
    pub beyond_paths: Vec<Lit>,
    /// A node was set aside for whoever makes the quantifier false.
    pub has_witness: bool,
}

/// A value that stands for each member of a pool, or for everyone of a class who is no node.
pub(in crate::solver) struct Typical {
    pub member: Value,
    pub class: usize,
    pub is_there: Lit,
    /// None for a class, which nobody counts.
    pub size: Option<Linear>,
}

impl Population<'_> {
    /// Those whom any of these steps leads to; with no steps, everyone.
    pub fn gather(&mut self, circuit: &mut Circuit, id: usize, among: &[(Reached, Step)]) -> Result<Gathering, Halt> {
        let (mut nodes, parties) = if among.is_empty() { self.everyone(circuit)? } else { self.ends(circuit, among)? };
        let limit = self.cast.path_roots.get(&id).copied().unwrap_or(usize::MAX);
        let beyond_paths: Vec<Lit> = nodes.extract_if(.., |(node, _)| *node >= limit).map(|(_, is_in)| is_in).collect();

        // Stand-ins go to members before any member is left without one.
        let mut is_provided = Vec::new();
        for (starts, step) in among {
            let mut ways = Vec::new();
            for &(start, is_start) in starts {
                let hosts = self.cast.hosts.iter().filter(|(_, hosted)| hosted == step);
                let same = circuit.or(hosts.map(|&(host, _)| self.people.same(start, self.seating.person_of[host])));
                ways.push(circuit.and([is_start, same]));
            }
            is_provided.push(circuit.or(ways));
        }
        let is_provided = circuit.and(is_provided);
        if !among.is_empty() && self.cast.served.contains(&id) && is_provided != Lit::FALSE {
            let mut covered = Linear::default();
            nodes.iter().try_for_each(|&(_, is_in)| covered.add_flag(1, is_in))?;
            let is_full = circuit.at_most(&Linear::constant(self.cast.stand_ins as i64), &covered)?;
            let has_others = circuit.or(parties.iter().map(|party| party.is_there).chain(beyond_paths.iter().copied()));
            circuit.require_any([!is_provided, !has_others, is_full]);
        }
        Ok(Gathering {
            nodes: nodes.into_iter().map(|(node, is_in)| (Value::Thing(node), is_in)).collect(),
            parties,
            beyond_paths,
            has_witness: self.cast.witnessed.contains(&id),
        })
    }

    fn value_of(&self, party: Party) -> Value {
        Value::Thing(party.number(self.seating.people.len()))
    }

    fn everyone(&mut self, circuit: &mut Circuit) -> Result<(Reached, Vec<Typical>), Halt> {
        self.list_classes(circuit)?;
        let named = &self.graph.relations[self.member_type].members;
        let is_member = |&node: &usize| !self.seating.is_named(node) || named.contains(&Value::Thing(node));
        let nodes = self.seating.persons().filter(is_member).map(|node| (node, self.people.is_first(node)));
        let typical = |(class, &(_, is_there)): (usize, &(Vec<RelationId>, Lit))| Typical {
            member: self.value_of(Party::Class(class)),
            class,
            is_there,
            size: None,
        };
        Ok((nodes.collect(), self.classes.iter().enumerate().map(typical).collect()))
    }

    fn ends(&mut self, circuit: &mut Circuit, among: &[(Reached, Step)]) -> Result<(Reached, Vec<Typical>), Halt> {
        let mut ways = IndexMap::<Counted, Vec<Lit>>::new();
        for (starts, step) in among {
            for &(start, is_start) in starts {
                for (counted, is_reached) in self.counted_by(circuit, start, &(*step).into())? {
                    ways.entry(counted).or_default().push(circuit.and([is_start, is_reached]));
                }
            }
        }
        let (mut nodes, mut parties) = (Vec::new(), Vec::new());
        for (counted, ways) in ways {
            let is_reached = circuit.or(ways);
            match counted {
                Counted::One(node) => nodes.push((node, is_reached)),
                Counted::Pool(pool) => {
                    let (class, size) = (self.pools[pool].class, self.pools[pool].size.clone());
                    let is_empty = circuit.at_most(&size, &Linear::constant(0))?;
                    let (member, is_there) = (self.value_of(Party::Pool(pool)), circuit.and([is_reached, !is_empty]));
                    parties.push(Typical { member, class, is_there, size: Some(size) });
                }
            }
        }
        nodes.sort_unstable();
        Ok((nodes, parties))
    }

    /// Whether a step from a node leads to the members of a pool.
    pub(super) fn reaches_pool(
        &mut self,
        circuit: &mut Circuit,
        from: usize,
        step: Step,
        pool: usize,
    ) -> Result<Lit, Halt> {
        let counted = self.counted_by(circuit, from, &step.into())?.into_iter();
        let ways: Vec<Lit> = counted.filter(|&(end, _)| end == Counted::Pool(pool)).map(|(_, way)| way).collect();
        Ok(circuit.or(ways))
    }

    /// The unnamed nodes that formulas can ask an attribute of, each with whether it stands for anyone.
    pub fn unnamed_nodes(&self) -> Reached {
        let is_spoken_of = |node: usize| self.graph.crowds > 0 || self.paths.values().any(|end| end.node == node);
        let unnamed = self.seating.persons().filter(|&node| !self.seating.is_named(node) && is_spoken_of(node));
        unnamed.map(|node| (node, self.people.is_first(node))).collect()
    }
}
