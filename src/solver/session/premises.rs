//! What a session is built from.

use crate::graph::Graph;
use crate::graph::ir::{Formula, Part, Query};
use crate::solver::edges::unit_premises;
use crate::solver::units::{Bindings, Survey};

/// What a session takes for granted, and what else it must be ready to speak of.
#[derive(Clone)]
pub(crate) struct Premises<'a> {
    /// The lines in force, in order. A line of the question only says that the individuals on its paths exist.
    pub lines: Vec<usize>,
    pub bindings: &'a Bindings,
    /// Formulas that will be asked about, besides the question's.
    pub topics: Vec<&'a Formula>,
    /// Formulas that will only be asked to hold, and never to fail.
    pub goals: Vec<&'a Formula>,
    /// Whether the packs' violations are ruled out.
    pub obeys_packs: bool,
}

impl<'a> Premises<'a> {
    /// Every line of a graph.
    pub fn all(graph: &Graph, bindings: &'a Bindings) -> Self {
        let asked = graph.question.iter().flat_map(|question| question.parts()).map(|(line, _)| line);
        let mut lines: Vec<usize> = graph.claims.iter().map(|claim| claim.line).chain(asked).collect();
        lines.sort_unstable();
        lines.dedup();
        Self { lines, bindings, topics: Vec::new(), goals: Vec::new(), obeys_packs: true }
    }

    pub fn only(&self, lines: &[usize]) -> Self {
        Self { lines: lines.to_vec(), topics: self.topics.clone(), goals: self.goals.clone(), ..*self }
    }

    pub fn about(mut self, topic: &'a Formula) -> Self {
        self.topics.push(topic);
        self
    }

    pub(super) fn has(&self, line: usize) -> bool {
        self.lines.binary_search(&line).is_ok()
    }
}

/// How many members of each set are taken one by one, in each attempt.
pub(crate) const STAND_INS: [usize; 5] = [1, 3, 6, 12, 24];

/// What it takes to start a session again.
pub(crate) struct Recipe {
    pub lines: Vec<usize>,
    pub bindings: Bindings,
    pub topics: Vec<Formula>,
    pub obeys_packs: bool,
    pub attempt: usize,
    /// How many provisos the premises themselves have.
    pub lasting: usize,
}

impl Recipe {
    pub fn new(premises: &Premises, attempt: usize, lasting: usize) -> Self {
        let (lines, bindings) = (premises.lines.clone(), premises.bindings.clone());
        let topics = premises.topics.iter().chain(&premises.goals).map(|&topic| topic.clone()).collect();
        Self { lines, bindings, topics, obeys_packs: premises.obeys_packs, attempt, lasting }
    }
}

pub(super) fn survey<'a>(
    graph: &'a Graph,
    premises: &Premises<'a>,
    claims: &[(usize, &Formula)],
    stand_ins: usize,
) -> Survey<'a> {
    let mut survey = Survey::new(graph, premises.bindings, stand_ins);
    if graph.crowds > 0 {
        let asked = graph.question.iter().flat_map(|question| question.parts()).filter(|&(line, _)| premises.has(line));
        let formulas =
            claims.iter().map(|&(_, formula)| formula).chain(premises.topics.iter().chain(&premises.goals).copied());
        survey.foresee(&formulas.map(Part::Formula).chain(asked.map(|(_, part)| part)).collect::<Vec<_>>());
    }
    claims.iter().for_each(|(_, formula)| survey.premise(formula));
    if let Some(question) = &graph.question {
        let has_target = matches!(question.query, Query::Value(_) | Query::Fillers { .. } | Query::Relation { .. });
        for (line, part) in question.parts().into_iter().filter(|&(line, _)| premises.has(line)) {
            if has_target && line == question.line { survey.target(part) } else { survey.mention(part) }
        }
    }
    premises.topics.iter().copied().chain(&graph.violations).for_each(|topic| survey.mention(Part::Formula(topic)));
    premises.goals.iter().for_each(|goal| survey.goal(goal, true));
    for relation in unit_premises(graph).into_iter().filter(|&relation| graph.spec(relation).counts_unnamed()) {
        survey.tie_everyone(graph.spec(relation).chains().iter().map(|chain| chain.len() - 1).max().unwrap_or(0));
    }
    survey
}
