//! Searches a circuit that may admit false worlds, since its quantifiers pass over some unnamed individuals.
//!
//! An assignment counts as a world only if it meets every proviso, and there is no world only if there is no assignment
//! at all. In between, the session starts again with more stand-ins, and in the end refuses.

use super::circuit::{Circuit, Lit};
use super::crowds::Proviso;
use super::session::{Premises, Recipe, STAND_INS, Session};
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::ir::Formula;
use crate::limits::Halt;

fn refusal(proviso: Proviso) -> Halt {
    let (message, fix) = if proviso.is_about_everyone {
        (
            "this cannot be decided for everyone, since there may be any number of people who have no name".to_owned(),
            "range over a list such as [Ann, Bo], or over someone's relatives, as in `each Ann.child`",
        )
    } else {
        (
            format!(
                "this needs each unnamed individual in turn, and the lines allow more than {} of them",
                STAND_INS[STAND_INS.len() - 1]
            ),
            "state how many there are if that is fewer, or count them by their types, as in (Ann, has, 2 female cousins)",
        )
    };
    Halt::Refused(Diagnostic::new(Code::UnnamedIndividual, message).on_lines([proviso.line]).with_fix(fix).into())
}

impl Session<'_> {
    /// The goals' literals, and the provisos of the goals and the premises.
    fn ground_goals(&mut self, goals: &[&Formula]) -> Result<(Vec<Lit>, Vec<Proviso>), Halt> {
        self.grounder.reservations.provisos.truncate(self.recipe.as_ref().map_or(0, |recipe| recipe.lasting));
        let literals = goals.iter().map(|goal| self.literal(goal)).collect::<Result<_, _>>()?;
        Ok((literals, self.grounder.reservations.provisos.clone()))
    }

    /// The index of a witness to these goals that is a true world.
    pub(super) fn true_witness(&mut self, goals: &[&Formula]) -> Result<Option<usize>, Halt> {
        loop {
            let (literals, provisos) = self.ground_goals(goals)?;
            let strict: Vec<Lit> =
                literals.iter().copied().chain(provisos.iter().map(|proviso| proviso.holds)).collect();
            let found = self.witness(&strict)?;
            if found.is_some() || provisos.is_empty() {
                return Ok(found);
            }
            let Some(doubtful) = self.witness(&literals)? else { return Ok(None) };
            let unmet = provisos.iter().find(|proviso| !self.assignment(doubtful).holds(proviso.holds));
            let unmet = *unmet.unwrap_or(&provisos[0]);
            if !self.start_again(unmet)? {
                return Err(refusal(unmet));
            }
        }
    }

    /// A goal's literal, if every assignment that meets it is a true world.
    pub(super) fn exact_literal(&mut self, goal: &Formula) -> Result<Lit, Halt> {
        loop {
            let (literals, provisos) = self.ground_goals(&[goal])?;
            let mut unmet = None;
            for proviso in provisos {
                unmet = unmet.or(self.witness(&[literals[0], !proviso.holds])?.map(|_| proviso));
            }
            let Some(unmet) = unmet else { return Ok(literals[0]) };
            if !self.start_again(unmet)? {
                return Err(refusal(unmet));
            }
        }
    }

    /// Encodes the premises anew with more stand-ins, if that may help.
    fn start_again(&mut self, unmet: Proviso) -> Result<bool, Halt> {
        let attempts = if unmet.is_about_everyone { 2 } else { STAND_INS.len() };
        let Some(recipe) = self.recipe.as_ref().filter(|recipe| recipe.attempt + 1 < attempts) else {
            return Ok(false);
        };
        let Recipe { lines, bindings, topics, obeys_packs, attempt, .. } = recipe;
        let premises = Premises {
            lines: lines.clone(),
            bindings,
            topics: topics.iter().collect(),
            goals: Vec::new(),
            obeys_packs: *obeys_packs,
        };
        let mut session =
            Self::attempt(Circuit::new(), self.grounder.graph, &premises, self.grounder.budget, 0, attempt + 1)?;
        session.suppositions = std::mem::take(&mut self.suppositions);
        session.grounder.environment = std::mem::take(&mut self.grounder.environment);
        *self = session;
        Ok(true)
    }
}
