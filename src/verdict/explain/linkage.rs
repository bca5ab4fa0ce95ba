//! Spells out a link that has no word of its own, hop by hop.

use petgraph::algo::astar;
use petgraph::graphmap::DiGraphMap;

use super::Explainer;
use crate::graph::ir::Term;
use crate::values::{Edge, Value};

impl Explainer<'_> {
    /// "Ann's mother's brother's wife", if the lines settle a chain of hops from the one to the other.
    pub(super) fn chain_between(&self, subject: &Term, object: &Term) -> Option<String> {
        let (start, end) = self.encoded.identify(subject).zip(self.encoded.identify(object))?;
        let (traits, hops): (Vec<Edge>, Vec<Edge>) =
            self.encoded.session.certain_hops().into_iter().partition(|edge| self.graph.spec(edge.relation).is_type());
        let links: DiGraphMap<Value, usize> = hops.iter().map(|hop| (hop.subject, hop.object, hop.relation)).collect();
        let (_, walk) = astar(&links, start, |node| node == end, |_| 1, |_| 0).filter(|(length, _)| *length > 1)?;
        let mut words = vec![self.wording.term(subject)?];
        for pair in walk.windows(2) {
            let has = |&of_type| traits.contains(&Edge::new(pair[1], of_type, Value::MEMBER));
            let fitting = self.graph.schema.vocabulary().filter_map(|(_, spec)| match spec.chains() {
                [chain] if chain.len() == 1 && Some(&chain[0].edges) == links.edge_weight(pair[0], pair[1]) => {
                    chain[0].traits.iter().all(has).then_some((chain[0].traits.len(), &spec.name))
                }
                _ => None,
            });
            words.push(fitting.min_by_key(|&(traits, _)| std::cmp::Reverse(traits))?.1.replace('_', " "));
        }
        Some(words.join("'s "))
    }
}
