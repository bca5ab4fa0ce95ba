//! Asks many small questions about one set of formulas, each grounded once.

use super::circuit::Lit;
use super::session::{Premises, Session};
use crate::graph::Graph;
use crate::graph::ir::Formula;
use crate::limits::{Budget, Halt};

/// A formula that a [`Probe`] has grounded.
#[derive(Clone, Copy)]
pub(crate) struct Goal(Lit);

impl Goal {
    /// This goal, or its negation.
    pub fn being(self, truth: bool) -> Self {
        if truth { self } else { Self(!self.0) }
    }
}

/// Has only what the graph declares in force. It replays no world, so it serves explanations and never a verdict.
/// It looks only at the graph's own things, which are not all that an open world has.
pub(crate) struct Probe<'g>(Session<'g>);

impl<'g> Probe<'g> {
    pub fn new(graph: &'g Graph, premises: &Premises<'g>, budget: &'g Budget) -> Result<Self, Halt> {
        let bare = graph.claims.iter().fold(premises.only(&[]), |bare, claim| bare.about(&claim.formula));
        Session::new(graph, &bare, budget).map(Self)
    }

    pub fn goal(&mut self, formula: &Formula) -> Result<Goal, Halt> {
        let literal = self.0.grounder.formula(formula)?;
        self.0.backend.expect(literal);
        Ok(Goal(literal))
    }

    pub fn allows(&mut self, goals: impl IntoIterator<Item = Goal>) -> Result<bool, Halt> {
        self.0.grounder.budget.time_left()?;
        let literals: Vec<Lit> = goals.into_iter().map(|goal| goal.0).collect();
        Ok(self.0.witness(&literals)?.is_some())
    }
}
