//! Finds the lines that decide each cell, and the cells at which an option or a line set aside fails.

use super::outline::Square;
use super::types::{Board, Clash};
use crate::graph::Graph;
use crate::graph::ir::{Formula, ModalKind, Offer, Part, Query};
use crate::limits::Halt;
use crate::solver::{Goal, Probe, minimal_subset};
use crate::verdict::encoded::EncodedGraph;

/// A square's index, and whether its edge holds.
type Mark = (usize, bool);

pub(super) struct Causes<'a, 'g> {
    graph: &'g Graph,
    probe: Probe<'g>,
    /// The lines that the board obeys.
    lines: Vec<(usize, Goal)>,
    squares: &'a [Square],
    /// One for each square.
    edges: Vec<Goal>,
}

impl<'a, 'g> Causes<'a, 'g> {
    pub fn new(encoded: &EncodedGraph<'g>, in_force: &[usize], squares: &'a [Square]) -> Result<Self, Halt> {
        let graph = encoded.graph;
        let mut probe = Probe::new(graph, encoded.premises, encoded.budget)?;
        let mut lines = Vec::new();
        for claim in in_force.iter().filter_map(|&line| graph.claim(line)) {
            lines.push((claim.line, probe.goal(&claim.formula)?));
        }
        let edges = squares.iter().map(|square| probe.goal(&square.formula)).collect::<Result<_, _>>()?;
        Ok(Self { graph, probe, lines, squares, edges })
    }

    /// A minimal set of the candidates that cannot hold with what is given, or none if all of them can.
    fn culprits<T: Copy>(&mut self, given: &[Goal], candidates: &[(T, Goal)]) -> Result<Option<Vec<(T, Goal)>>, Halt> {
        let mut can_hold = |chosen: &[usize]| {
            self.probe.allows(given.iter().copied().chain(chosen.iter().map(|&index| candidates[index].1)))
        };
        let all: Vec<usize> = (0..candidates.len()).collect();
        if can_hold(&all)? {
            return Ok(None);
        }
        Ok(Some(minimal_subset(&all, &mut can_hold)?.into_iter().map(|index| candidates[index]).collect()))
    }

    fn marked(&self, mark: Mark) -> (Mark, Goal) {
        (mark, self.edges[mark.0].being(mark.1))
    }

    /// The squares that are the same in every world, the forced ones first.
    fn decided(&self, board: &Board) -> Vec<Mark> {
        let truth = |(index, square): (usize, &Square)| Some((index, board.cell(square.spot).state.truth()?));
        let mut marks: Vec<Mark> = self.squares.iter().enumerate().filter_map(truth).collect();
        marks.sort_by_key(|&(_, truth)| !truth);
        marks
    }

    pub fn explain_cells(&mut self, board: &mut Board) -> Result<(), Halt> {
        let lines = self.lines.clone();
        for (index, truth) in self.decided(board) {
            let Some(found) = self.culprits(&[self.edges[index].being(!truth)], &lines)? else { continue };
            let square = &self.squares[index];
            board.cell_mut(square.spot).lines =
                if found.is_empty() { vec![square.declared] } else { found.iter().map(|&(line, _)| line).collect() };
        }
        Ok(())
    }

    pub fn explain_clashes(&mut self, board: &mut Board) -> Result<(), Halt> {
        let set_aside = board.set_aside.iter().filter_map(|&line| self.graph.claim(line));
        let mut tried: Vec<_> = set_aside.map(|claim| (claim.line, claim.formula.clone(), false)).collect();
        if board.set_aside.is_empty() {
            tried = what_options_need(self.graph);
        }
        for (line, formula, denied) in tried {
            let goal = self.probe.goal(&formula)?;
            let clash = self.clash(board, line, goal)?;
            board.clashes.extend(clash.map(|clash| Clash { denied, ..clash }));
        }
        Ok(())
    }

    /// It fails at the cells that it sets itself, if those are enough, or else at the decided cells that stand in its way.
    fn clash(&mut self, board: &Board, line: usize, goal: Goal) -> Result<Option<Clash>, Halt> {
        let Some(broken) = self.culprits(&[goal], &self.lines.clone())? else { return Ok(None) };
        let (breaks, rules): (Vec<usize>, Vec<Goal>) = broken.into_iter().unzip();
        let is_declaration = |line: usize| self.graph.claim(line).is_some_and(|claim| claim.declares);
        let scene: Vec<Goal> = self.lines.iter().filter(|(line, _)| is_declaration(*line)).map(|line| line.1).collect();
        let own = self.set_by(&scene, goal)?;
        let mut fails_at = self.culprits(&rules, &own)?;
        if fails_at.is_none() {
            let decided: Vec<_> = self.decided(board).into_iter().map(|mark| self.marked(mark)).collect();
            fails_at = self.culprits(&[&scene[..], &[goal]].concat(), &decided)?;
        }
        let spot = |((index, _), _): (Mark, Goal)| self.squares[index].spot;
        Ok(Some(Clash {
            line,
            denied: false,
            fills: own.into_iter().filter(|((_, truth), _)| *truth).map(spot).collect(),
            fails_at: fails_at.into_iter().flatten().map(spot).collect(),
            breaks,
        }))
    }

    /// The squares that a goal fills, then those that it empties, with no rule but the declarations.
    fn set_by(&mut self, scene: &[Goal], goal: Goal) -> Result<Vec<(Mark, Goal)>, Halt> {
        let mut marks = Vec::new();
        if !self.probe.allows([scene, &[goal]].concat())? {
            return Ok(marks);
        }
        for truth in [true, false] {
            for index in 0..self.edges.len() {
                let opposite = self.edges[index].being(!truth);
                if !self.probe.allows([scene, &[goal, opposite]].concat())?
                    && self.probe.allows([scene, &[opposite]].concat())?
                {
                    marks.push(self.marked((index, truth)));
                }
            }
        }
        Ok(marks)
    }
}

/// For each option, its line, what a world would have to satisfy to allow it or to refute it, and whether to refute it.
fn what_options_need(graph: &Graph) -> Vec<(usize, Formula, bool)> {
    let Some(question) = &graph.question else { return Vec::new() };
    let mut needs = Vec::new();
    for option in &question.options {
        let Offer::Formula(formula) = &option.body else { continue };
        let (need, denied) = match &question.query {
            Query::Modal(modality) => (modality.witness_of(formula), modality.must == modality.truth),
            Query::Determines(_) => (formula.clone(), false),
            Query::Which => lone_possibility(formula).unwrap_or_else(|| (formula.clone().negated(), true)),
            _ => continue,
        };
        needs.extend((!Part::Formula(&need).has_modal()).then_some((option.line, need, denied)));
    }
    needs
}

/// What `could`, `must` or `cannot` looks for a world of, where it is the whole option, and whether that refutes it.
fn lone_possibility(formula: &Formula) -> Option<(Formula, bool)> {
    match formula {
        Formula::Not(inner) => lone_possibility(inner).map(|(need, denied)| (need, !denied)),
        Formula::Modal(modal) => match &modal.kind {
            ModalKind::Could(inner) => Some((inner.clone(), false)),
            _ => None,
        },
        _ => None,
    }
}
