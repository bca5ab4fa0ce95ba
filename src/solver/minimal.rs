//! Finds minimal sets of lines that cannot all hold.

use std::collections::VecDeque;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::session::{Premises, Session};
use crate::graph::Graph;
use crate::graph::ir::{Formula, Part, Term};
use crate::limits::{Budget, Halt};

/// Of more lines than this, those nearest to a goal are tried first.
const FEW_LINES: usize = 32;
/// The most things of a goal that nearness is measured from.
const MOST_ANCHORS: usize = 4;
const MOST_TRIED_SINGLY: usize = 64;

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
        let lines_shape_it = graph.schema.units.is_some()
            || !graph.schema.fields.is_empty()
            || graph.facts.iter().any(|fact| !fact.declares);
        let mut shared = if lines_shape_it { None } else { Some(Session::new(graph, &premises.only(&[]), budget)?) };
        if let Some(session) = &mut shared {
            let mut claims = premises.lines.iter().filter_map(|&line| graph.claim(line));
            claims.try_for_each(|claim| session.expect_often(&claim.formula))?;
        }
        Ok(Self { graph, premises, budget, shared })
    }

    pub fn can_hold(&mut self, lines: &[usize], goals: &[&Formula]) -> Result<bool, Halt> {
        let Some(session) = &mut self.shared else {
            let premises = Premises { goals: goals.to_vec(), ..self.premises.only(lines) };
            return match Session::new(self.graph, &premises, self.budget)?.might(goals) {
                // Lines that cannot be shown to clash are no conflict.
                Err(Halt::Refused(_)) => Ok(true),
                outcome => outcome,
            };
        };
        let claims = lines.iter().filter_map(|&line| self.graph.claim(line)).map(|claim| &claim.formula);
        session.might(&claims.chain(goals.iter().copied()).collect::<Vec<_>>())
    }

    /// A minimal set of lines that rules the goals out, given that all the lines do.
    pub fn lines_against(&mut self, goals: &[&Formula]) -> Result<Vec<usize>, Halt> {
        let lines = &self.premises.lines;
        if !self.graph.schema.fields.is_empty() && lines.len() <= MOST_TRIED_SINGLY {
            return self.without_idle_lines(lines, goals);
        }
        let lines = self.near_lines_against(goals)?;
        minimal_subset(&lines, &mut |lines| self.can_hold(lines, goals))
    }

    /// One line at a time leaves most of a policy's facts constant, where halving would multiply unknowns.
    fn without_idle_lines(&mut self, lines: &[usize], goals: &[&Formula]) -> Result<Vec<usize>, Halt> {
        let mut kept = lines.to_vec();
        for line in lines.iter().rev() {
            let others: Vec<usize> = kept.iter().copied().filter(|other| other != line).collect();
            if !self.can_hold(&others, goals)? {
                kept = others;
            }
        }
        Ok(kept)
    }

    /// Takes twice as many of the nearest lines each time, until they rule the goals out.
    fn near_lines_against(&mut self, goals: &[&Formula]) -> Result<Vec<usize>, Halt> {
        let (lines, anchors) = (&self.premises.lines, things_in(goals));
        if lines.len() > FEW_LINES && !anchors.is_empty() {
            let nearest = nearest_first(self.graph, lines, &anchors);
            let sizes = std::iter::successors(Some(FEW_LINES / 2), |size| Some(2 * size));
            for size in sizes.take_while(|&size| size < lines.len()) {
                let mut near = nearest[..size].to_vec();
                near.sort_unstable();
                if !self.can_hold(&near, goals)? {
                    return Ok(near);
                }
            }
        }
        Ok(lines.clone())
    }
}

fn things_in(formulas: &[&Formula]) -> IndexSet<usize> {
    let mut things = IndexSet::new();
    for formula in formulas {
        Part::Formula(formula).walk(&mut |part| {
            if let Part::Term(Term::Constant(value)) = part {
                things.extend(value.thing());
            }
        });
    }
    things
}

/// Orders lines by the sum of their distances from the anchors, so those that lie between two anchors lead.
/// A line that names nothing may speak of anything, and comes first.
fn nearest_first(graph: &Graph, lines: &[usize], anchors: &IndexSet<usize>) -> Vec<usize> {
    let things_on = |&line: &usize| graph.claim(line).map(|claim| things_in(&[&claim.formula])).unwrap_or_default();
    let things: Vec<IndexSet<usize>> = lines.iter().map(things_on).collect();
    let mut naming = FxHashMap::<usize, Vec<usize>>::default();
    for (index, named) in things.iter().enumerate() {
        named.iter().for_each(|&thing| naming.entry(thing).or_default().push(index));
    }
    let mut totals = vec![0; lines.len()];
    for &anchor in anchors.iter().take(MOST_ANCHORS) {
        let (mut distances, mut unvisited) = (vec![None; lines.len()], naming.clone());
        let mut waiting = VecDeque::from([(anchor, 1)]);
        while let Some((thing, distance)) = waiting.pop_front() {
            for index in unvisited.remove(&thing).unwrap_or_default() {
                if distances[index].is_none() {
                    distances[index] = Some(distance);
                    waiting.extend(things[index].iter().map(|&next| (next, distance + 1)));
                }
            }
        }
        for (index, total) in totals.iter_mut().enumerate().filter(|(index, _)| !things[*index].is_empty()) {
            *total += distances[index].unwrap_or(lines.len());
        }
    }
    let mut ranked: Vec<(usize, usize)> = totals.into_iter().zip(lines.iter().copied()).collect();
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, line)| line).collect()
}
