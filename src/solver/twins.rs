//! Two worlds of the same premises in one circuit, to ask whether some terms settle others.

use super::circuit::{Circuit, Lit};
use super::session::{Premises, Session};
use super::symbolic::Symbolic;
use crate::graph::Graph;
use crate::graph::ir::{Formula, Term};
use crate::limits::{Budget, Halt};

pub(crate) struct Twins<'g> {
    session: Session<'g>,
    /// For each term, when it is the same in both worlds.
    agreements: Vec<Lit>,
}

impl<'g> Twins<'g> {
    /// Both worlds satisfy `within`. The graph's things must all have names.
    pub fn new(
        graph: &'g Graph,
        premises: &Premises,
        budget: &'g Budget,
        terms: &[&Term],
        within: &Formula,
    ) -> Result<Self, Halt> {
        let world_in = |circuit: Circuit| -> Result<(Session<'g>, Vec<Symbolic>), Halt> {
            let mut session = Session::attempt(circuit, graph, premises, budget, 0, 0)?;
            let law = session.grounder.formula(within)?;
            session.grounder.circuit.require(law);
            let values = terms.iter().map(|term| session.grounder.term(term)).collect::<Result<_, _>>()?;
            Ok((session, values))
        };
        let (first, ours) = world_in(Circuit::new())?;
        let (mut session, theirs) = world_in(first.grounder.circuit)?;
        let (grounder, mut agreements) = (&mut session.grounder, Vec::new());
        for (ours, theirs) in ours.iter().zip(&theirs) {
            let both_missing = [!grounder.present(ours), !grounder.present(theirs)];
            let ways = [grounder.identical(ours, theirs)?, grounder.circuit.and(both_missing)];
            agreements.push(grounder.circuit.or(ways));
        }
        Ok(Self { session, agreements })
    }

    /// Looks for two worlds that agree on all the terms of `alike` and not on all of `unlike`. Says which they agree on.
    pub fn find(&mut self, alike: &[usize], unlike: &[usize]) -> Result<Option<Vec<bool>>, Halt> {
        let Session { grounder, backend, .. } = &mut self.session;
        let differ = grounder.circuit.or(unlike.iter().map(|&term| !self.agreements[term]));
        let mut goals: Vec<Lit> = alike.iter().map(|&term| self.agreements[term]).chain([differ]).collect();
        if goals.contains(&Lit::FALSE) || grounder.circuit.laws.contains(&Lit::FALSE) {
            return Ok(None);
        }
        goals.retain(|&goal| goal != Lit::TRUE);
        let found = backend.solve(&goals, &grounder.circuit, grounder.budget)?;
        Ok(found.map(|assignment| self.agreements.iter().map(|&agrees| assignment.holds(agrees)).collect()))
    }
}
