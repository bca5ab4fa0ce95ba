//! Finds the lines that an answer needs, by deciding the graph again without some of them.
//!
//! A trial compiles what is left from the start. So it serves every kind of question alike, and it sees the facts,
//! declarations and definitions that stay in force when the solver sets a line aside.

use std::cell::Cell;

use super::decide::decide;
use super::encoded::{EncodedGraph, accept, with_encoded};
use super::{Ground, Verdict};
use crate::diagnostic::Status;
use crate::graph::{Graph, Seeds, compile_seeded};
use crate::limits::{Budget, Halt};
use crate::packs::Catalog;
use crate::solver::minimal_subset;
use crate::syntax::ast::{ExprKind, Function, Statement};

/// How many bytes of graph the search for fewer lines may compile in all. Past that, the lines not yet tried count as needed.
const ALLOWANCE: usize = 400_000;

/// A graph that has an answer, ready to be tried on a part of its lines.
pub(crate) struct Trials<'a> {
    pub graph: &'a Graph,
    source: &'a str,
    packs: &'a Catalog,
    budget: &'a Budget<'a>,
    status: Status,
    answer: Option<String>,
    /// The lines that state, suppose or define something, in order. The question and `use` are always kept.
    lines: Vec<usize>,
    allowance: Cell<usize>,
}

impl<'a> Trials<'a> {
    pub(super) fn new(
        graph: &'a Graph,
        source: &'a str,
        packs: &'a Catalog,
        budget: &'a Budget<'a>,
        verdict: &Verdict,
    ) -> Self {
        let mut lines: Vec<usize> =
            graph.statements.iter().filter(|line| line.is_premise()).map(Statement::line).collect();
        lines.dedup();
        // Each line that is left out multiplies the worlds to count.
        let allowance = if counts_worlds(graph) { 0 } else { ALLOWANCE.max(2 * source.len()) };
        let (status, answer) = (verdict.status, verdict.answer.clone());
        Self { graph, source, packs, budget, status, answer, lines, allowance: Cell::new(allowance) }
    }

    pub fn answer(&self) -> &str {
        self.answer.as_deref().unwrap_or_default()
    }

    /// As few of these lines as give the answer together with all the others. None, if it follows without them.
    pub fn needed_among(&self, doubtful: &[usize]) -> Vec<usize> {
        let (doubtful, others): (Vec<usize>, Vec<usize>) = self.lines.iter().partition(|line| doubtful.contains(line));
        if doubtful.is_empty() || self.answers(&others) {
            return Vec::new();
        }
        let needed = self.fewest(&others, &doubtful);
        if needed.is_empty() { doubtful } else { needed }
    }

    /// Lines that give the answer by themselves. They have all that are `wanted`, and none that is `barred`.
    pub fn grounds(&self, verdict: &Verdict, wanted: &[usize], barred: &[usize]) -> Vec<Ground> {
        // The reasons have found most of them already.
        let in_reasons = verdict.reasons.iter().flat_map(|reason| &reason.lines);
        let in_options = verdict.options.iter().flat_map(|option| &option.lines);
        let known: rustc_hash::FxHashSet<usize> = in_reasons.chain(in_options).chain(wanted).copied().collect();
        let allowed = self.lines.iter().filter(|line| !barred.contains(line));
        let (mut needed, mut others): (Vec<usize>, Vec<usize>) = allowed.partition(|line| known.contains(line));
        let is_declaring = |line: &usize| self.graph.claim(*line).is_none_or(|claim| claim.declares);
        let declaring: Vec<usize> = others.iter().copied().filter(is_declaring).collect();
        if declaring.len() < others.len() && self.spend() && self.answers(&[&needed[..], &declaring].concat()) {
            others = declaring;
        }
        needed.extend(self.fewest(&needed, &others));
        needed.sort_unstable();
        needed.into_iter().map(|line| self.ground(line)).collect()
    }

    /// Whether the answer would be the same with the `rules` gone, and with the `unbound` lines only bringing in names.
    pub fn answers_without(&self, rules: &[usize], unbound: &[usize]) -> bool {
        !counts_worlds(self.graph)
            && self.trial(rules.to_vec(), |encoded| {
                let kept: Vec<usize> =
                    encoded.premises.lines.iter().copied().filter(|line| !unbound.contains(line)).collect();
                let premises = encoded.premises.only(&kept);
                self.agrees(EncodedGraph::new(encoded.graph, &premises, encoded.budget)?)
            })
    }

    /// As few of the `candidates` as give the answer beside the `given` lines.
    fn fewest(&self, given: &[usize], candidates: &[usize]) -> Vec<usize> {
        if candidates.is_empty() {
            return Vec::new();
        }
        let mut falls_short = |chosen: &[usize]| Ok(!(self.spend() && self.answers(&[given, chosen].concat())));
        let fewest = minimal_subset(candidates, &mut falls_short).unwrap_or_else(|_| candidates.to_vec());
        // Where what is not stated is false, lines that can each be spared may be needed together.
        let is_enough = fewest.len() == candidates.len() || self.answers(&[given, &fewest].concat());
        if is_enough { fewest } else { candidates.to_vec() }
    }

    /// Takes one trial from the allowance, if that much is left.
    fn spend(&self) -> bool {
        let Some(left) = self.allowance.get().checked_sub(self.source.len()) else { return false };
        self.allowance.set(left);
        true
    }

    fn answers(&self, kept: &[usize]) -> bool {
        let mut kept = kept.to_vec();
        kept.sort_unstable();
        let omitted = self.lines.iter().copied().filter(|line| kept.binary_search(line).is_err());
        self.trial(omitted.collect(), |encoded| self.agrees(encoded))
    }

    /// False, too, if the rest does not compile or a limit is reached.
    fn trial(&self, mut omitted: Vec<usize>, test: impl FnOnce(EncodedGraph) -> Result<bool, Halt>) -> bool {
        if self.budget.time_left().is_err() {
            return false;
        }
        omitted.sort_unstable();
        let seeds = Seeds { omitted, ..Seeds::default() };
        let compiled = compile_seeded(self.source, self.packs, self.budget.limits, &seeds);
        accept(&compiled).and_then(|graph| with_encoded(graph, &[], self.budget, test)).unwrap_or(false)
    }

    /// Whether it has the same answer, and needs no defaults for it unless the whole graph does.
    fn agrees(&self, mut encoded: EncodedGraph) -> Result<bool, Halt> {
        let outcome = decide(&mut encoded)?;
        let is_as_sure = outcome.status() == Status::Proved || outcome.status() == self.status;
        Ok(is_as_sure && outcome.decision().is_some_and(|decision| decision.answer == self.answer))
    }

    fn ground(&self, line: usize) -> Ground {
        let statements = self.graph.statements_on(line);
        let texts: Vec<String> = statements.iter().map(|statement| statement.kind.to_string()).collect();
        let mut sentences: Vec<String> = statements.iter().flat_map(|statement| statement.labels.clone()).collect();
        sentences.dedup();
        Ground { line, text: texts.join("; "), sentences, quotes: Vec::new() }
    }
}

fn counts_worlds(graph: &Graph) -> bool {
    let mut found = false;
    for expr in graph.statements.iter().filter(|statement| statement.is_question()).filter_map(Statement::expr) {
        expr.walk(&mut |part| found |= matches!(part.kind, ExprKind::Call(Function::Ways, _)));
    }
    found
}
