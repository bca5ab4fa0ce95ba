//! Sets nodes aside for quantifiers, so that a body can be grounded for members who would otherwise sit in a pool.
//!
//! Each set that is ranged over gets a few stand-ins, and each quantifier without free variables a witness, who is
//! whoever makes it false. A guest is there only if it is needed, so it is never the same as an earlier node.

use super::survey::{Guest, Ranged, Survey, is_in_forest};
use super::walks;
use crate::graph::ir::{Binder, Crowd, Insight, Part, Purpose, Set, Term};
use crate::packs::schema::Meaning;
use crate::values::Step;

/// The most stand-ins for a quantifier over everyone. Each is a tree that may be joined to any other.
const MOST_STRANGERS: usize = 3;

fn crowd_of(set: &Set) -> Option<&Crowd> {
    match set {
        Set::Crowd(crowd) => Some(crowd),
        Set::Filter(binder, _) => crowd_of(&binder.set),
        _ => None,
    }
}

impl Survey<'_> {
    /// Gives nodes to all paths and guests that depend on no variable, so that every quantifier ranges over them.
    pub fn foresee(&mut self, parts: &[Part]) {
        for part in parts {
            part.walk(&mut |part| match part {
                Part::Term(term @ Term::Individual(root, _)) if root.constant().is_some() => _ = self.nodes_of(term),
                _ => {}
            });
        }
        let is_fixed = |term: &Term| crate::graph::written::Referent::of(term).is_some();
        for part in parts {
            part.walk(&mut |part| match part {
                Part::Set(Set::Crowd(crowd)) if crowd.among.iter().all(|(from, _)| is_fixed(from)) => {
                    self.invite(crowd)
                }
                _ => {}
            });
        }
    }

    /// Adds guests who may be at the end of a step, or anywhere. Each is there only if the one before is.
    fn add_guests(&mut self, from: Option<(usize, Step)>, count: usize) {
        let mut routes: Vec<_> =
            from.iter().flat_map(|&(_, step)| walks(self.graph, step)).map(|walk| walk.1).collect();
        if routes.is_empty() {
            routes.push(Vec::new());
        }
        for hops in routes {
            for index in 0..count {
                let (node, walk) = (self.nodes, from.map(|(host, _)| (host, hops.clone())));
                let needs = from.map(|(host, _)| host).into_iter().chain((index > 0).then(|| node - 1)).collect();
                self.guests.push(Guest { node, walk, needs, is_new: true });
                self.nodes += 1;
            }
        }
    }

    /// The nodes that stand-ins are given to, for steps from a term.
    fn hosts(&mut self, from: &Term) -> Option<Vec<usize>> {
        match from {
            Term::Variable(slot) if self.ranged.contains_key(slot) => {
                let guests = self.guests.iter().filter(|guest| guest.node < self.ranged[slot].earlier);
                Some((0..self.graph.things.len()).chain(guests.map(|guest| guest.node)).collect())
            }
            _ => self.nodes_of(from),
        }
    }

    pub(super) fn invite(&mut self, crowd: &Crowd) {
        let is_everyone = crowd.among.is_empty();
        for (from, step) in &crowd.among {
            self.nodes_of(from);
            if let Meaning::Seat(role) = self.graph.spec(step.relation).meaning {
                self.name_units(from, role);
            }
        }
        if let Some((_, step)) = crowd.among.first() {
            let starts: Vec<&Term> = crowd.among.iter().map(|(from, _)| from).collect();
            self.tie_by(step.relation, &starts, 2 * self.longest_walk(crowd));
        }
        let is_exact = crowd.insight == Insight::Alike
            && (crowd.purpose == Purpose::All || (crowd.purpose == Purpose::Count && !is_everyone));
        if is_exact || self.is_overgrown() || !self.cast.served.insert(crowd.id) {
            return;
        }
        let mut has_witness = crowd.is_closed && crowd.purpose == Purpose::All;
        if is_everyone {
            self.tie_everyone(0);
            self.add_guests(None, self.cast.stand_ins.min(MOST_STRANGERS));
        }
        for (from, step) in &crowd.among {
            let hosts = self.hosts(from);
            has_witness &= hosts.is_some();
            for host in hosts.unwrap_or_default() {
                if self.cast.hosts.insert((host, *step)) {
                    self.add_guests(Some((host, *step)), self.cast.stand_ins);
                }
                self.add_guests(Some((host, *step)), usize::from(has_witness));
            }
        }
        if has_witness {
            self.cast.witnessed.insert(crowd.id);
        }
    }

    fn longest_walk(&self, crowd: &Crowd) -> usize {
        let in_forest = crowd.among.iter().filter(|(_, step)| is_in_forest(self.graph, step.relation));
        let chains = in_forest.flat_map(|(_, step)| self.graph.spec(step.relation).chains());
        chains.map(Vec::len).max().unwrap_or(0)
    }

    /// Notes whom a variable ranges over, before its scope is read.
    pub(super) fn enter(&mut self, binder: &Binder) {
        let Some(crowd) = crowd_of(&binder.set) else { return drop(self.ranged.remove(&binder.slot)) };
        let starts: Option<Vec<Vec<usize>>> = crowd.among.iter().map(|(from, _)| self.nodes_of(from)).collect();
        let further = crowd.among.iter().map(|(from, _)| self.distance(from)).max().unwrap_or(0);
        let leaves_tree = crowd.among.iter().any(|(from, step)| {
            !is_in_forest(self.graph, step.relation) || self.range_of(from).is_some_and(|ranged| ranged.leaves_tree)
        });
        let ranged = Ranged {
            leaves_tree,
            crowd: crowd.id,
            near: starts.map(|starts| starts.concat()).filter(|_| !crowd.among.is_empty()),
            distance: further + self.longest_walk(crowd),
            earlier: self.cast.path_roots.get(&crowd.id).copied().unwrap_or(self.nodes),
        };
        self.ranged.insert(binder.slot, ranged);
    }
}
