//! Lays out walks that only some worlds have. Each hangs on a tree where it would start, and is there or not as a whole.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::seating::{Fork, Seating, Way};
use super::survey::{Guest, Survey, intermediates};
use super::walks;
use crate::packs::schema::Hop;
use crate::values::{RelationId, Step};

impl Seating<'_> {
    /// Lays out hops through new nodes, who are there under an option. Gives the last.
    fn lay_out(&mut self, mut from: usize, hops: &[Hop], option: usize) -> usize {
        for hop in hops {
            let to = self.add_person();
            self.people[to].option = Some(option);
            self.seat_beside(from, hop, to);
            from = to;
        }
        from
    }

    pub(super) fn seat_guest(&mut self, guest: &Guest, survey: &mut Survey) {
        let (Some((host, hops)), Some(option)) = (&guest.walk, self.people[guest.node].option) else { return };
        let host = self.root(*host);
        let is_seated = hops.split_last().is_some_and(|(last, before)| {
            let from = self.lay_out(host, before, option);
            self.seat_beside(from, last, guest.node)
        });
        if !is_seated {
            survey.loose_ties.push(vec![host, guest.node]);
        }
    }

    /// Takes stated edges that have several possible walks. One that joins two trees becomes a fork, with each walk
    /// laid out from the side nearer the root. One within a tree needs no nodes of its own.
    pub(super) fn add_forks(&mut self, edges: &[(usize, RelationId, usize)], survey: &mut Survey) {
        if edges.is_empty() {
            return;
        }
        let trees = self.joined(|role| role.forest);
        let mut leaving = FxHashMap::<usize, Vec<(usize, Step, usize)>>::default();
        for &(subject, relation, object) in edges {
            let (subject, object, step) = (self.root(subject), self.root(object), Step::forwards(relation));
            leaving.entry(trees.find(subject)).or_default().push((subject, step, object));
            leaving.entry(trees.find(object)).or_default().push((object, step.reversed(), subject));
            survey.ties.push((vec![subject, object], intermediates(self.graph.spec(relation).chains())));
        }
        let mut reached = FxHashSet::default();
        for root in self.persons().map(|person| trees.find(person)).collect::<Vec<_>>() {
            let mut waiting = VecDeque::from_iter(reached.insert(root).then_some(root));
            while let Some(tree) = waiting.pop_front() {
                for (from, step, end) in leaving.remove(&tree).unwrap_or_default() {
                    if reached.insert(trees.find(end)) {
                        self.add_fork(from, step, end);
                        waiting.push_back(trees.find(end));
                    }
                }
            }
        }
    }

    fn add_fork(&mut self, from: usize, step: Step, end: usize) {
        let mut ways = Vec::new();
        for (_, hops) in walks(self.graph, step) {
            let Some((last, before)) = hops.split_last() else { continue };
            let option = self.options.len();
            self.options.push(Vec::new());
            let before_last = self.lay_out(from, before, option);
            self.different.insert((before_last, end));
            let way = |unit| Way { option, unit, role: last.to, has_own_unit: !before.is_empty() };
            ways.extend(self.units_of(before_last, last.from).map(way));
        }
        self.forks.push(Fork { end, ways });
    }
}
