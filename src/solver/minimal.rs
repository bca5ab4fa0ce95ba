//! Finds minimal sets of lines that cannot all hold.

use super::session::{Premises, Session};
use crate::graph::Graph;
use crate::graph::ir::Formula;
use crate::limits::{Budget, Halt};

/// A minimal subset of `items` that still fails, given that they all do. Earlier items are preferred.
///
/// This is QuickXplain. Its result depends on the order of the items alone, never on the solver's mood.
pub(crate) fn minimal_subset<T: Copy + Ord>(
    items: &[T],
    holds: &mut dyn FnMut(&[T]) -> Result<bool, Halt>,
) -> Result<Vec<T>, Halt> {
    fn narrow<T: Copy + Ord>(
        kept: &[T],
        has_grown: bool,
        items: &[T],
        holds: &mut dyn FnMut(&[T]) -> Result<bool, Halt>,
    ) -> Result<Vec<T>, Halt> {
        let with = |more: &[T]| {
            let mut all = [kept, more].concat();
            all.sort_unstable();
            all
        };
        if has_grown && !holds(&with(&[]))? {
            return Ok(Vec::new());
        }
        if items.len() <= 1 {
            return Ok(items.to_vec());
        }
        let (early, late) = items.split_at(items.len() / 2);
        let needed_late = narrow(&with(early), true, late, holds)?;
        let needed_early = narrow(&with(&needed_late), !needed_late.is_empty(), early, holds)?;
        Ok([needed_early, needed_late].concat())
    }
    narrow(&[], true, items, holds)
}

/// Asks whether subsets of the premises' lines can hold, with what the graph declares always in place.
pub(crate) struct Minimiser<'g> {
    graph: &'g Graph,
    premises: &'g Premises<'g>,
    budget: &'g Budget<'g>,
    /// One session serves every subset, unless lines shape the encoding itself.
    shared: Option<Session<'g>>,
}

impl<'g> Minimiser<'g> {
    pub fn new(graph: &'g Graph, premises: &'g Premises, budget: &'g Budget) -> Result<Self, Halt> {
        let lines_shape_it = graph.schema.units.is_some() || graph.facts.iter().any(|fact| !fact.declares);
        let mut shared = if lines_shape_it { None } else { Some(Session::new(graph, &premises.only(&[]), budget)?) };
        if let Some(session) = &mut shared {
            let mut claims = premises.lines.iter().filter_map(|&line| graph.claim(line));
            claims.try_for_each(|claim| session.expect(&claim.formula))?;
        }
        Ok(Self { graph, premises, budget, shared })
    }

    pub fn can_hold(&mut self, lines: &[usize], goals: &[&Formula]) -> Result<bool, Halt> {
        let Some(session) = &mut self.shared else {
            let premises = goals.iter().fold(self.premises.only(lines), |premises, goal| premises.about(goal));
            return Session::new(self.graph, &premises, self.budget)?.might(goals);
        };
        let claims = lines.iter().filter_map(|&line| self.graph.claim(line)).map(|claim| &claim.formula);
        session.might(&claims.chain(goals.iter().copied()).collect::<Vec<_>>())
    }

    /// A minimal set of lines that rules the goals out, given that all the lines do.
    pub fn lines_against(&mut self, goals: &[&Formula]) -> Result<Vec<usize>, Halt> {
        let lines = &self.premises.lines;
        minimal_subset(lines, &mut |lines| self.can_hold(lines, goals))
    }
}
