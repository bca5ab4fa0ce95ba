//! Decides a graph's status and answer. Whether a `proved` is right depends on this folder and the solver alone.
//!
//! A graph with no world is in conflict. Otherwise its question is proved if one option or value answers it over all
//! worlds. Only a question that stays open is tried again under the packs' defaults. Nothing here words a finding.

pub(super) mod answer;
pub(super) mod defaults;
mod kinds;

use self::answer::{Decision, decide_question};
use self::defaults::{Assumption, decide_by_defaults};
use super::encoded::EncodedGraph;
use crate::diagnostic::Status;
use crate::graph::ir::{Offer, Part, Query};
use crate::limits::Halt;

pub(super) enum Outcome<'g> {
    /// With a minimal set of lines that cannot all hold.
    Conflict(Vec<usize>),
    Consistent,
    Proved(Decision<'g>),
    /// With the defaults that were added, which stay in force as the session's suppositions.
    Assumed(Decision<'g>, Vec<Assumption<'g>>),
    Open(Decision<'g>),
}

impl<'g> Outcome<'g> {
    pub fn status(&self) -> Status {
        match self {
            Self::Conflict(_) => Status::Conflict,
            Self::Consistent => Status::Consistent,
            Self::Proved(_) => Status::Proved,
            Self::Assumed(..) => Status::Assumed,
            Self::Open(_) => Status::Open,
        }
    }

    pub fn decision(&self) -> Option<&Decision<'g>> {
        match self {
            Self::Conflict(_) | Self::Consistent => None,
            Self::Proved(decision) | Self::Assumed(decision, _) | Self::Open(decision) => Some(decision),
        }
    }
}

pub(super) fn decide<'g>(encoded: &mut EncodedGraph<'g>) -> Result<Outcome<'g>, Halt> {
    announce_options(encoded)?;
    if !encoded.session.could(&[])? {
        return minimal_conflict(encoded).map(Outcome::Conflict);
    }
    if encoded.graph.is_open_world() {
        kinds::check(&mut encoded.session)?;
    }
    let Some(question) = &encoded.graph.question else { return Ok(Outcome::Consistent) };
    let decision = decide_question(encoded, question)?;
    if decision.answer.is_some() {
        return Ok(Outcome::Proved(decision));
    }
    Ok(match decide_by_defaults(encoded, question)? {
        Some((assumed, assumptions)) => Outcome::Assumed(assumed, assumptions),
        None => Outcome::Open(decision),
    })
}

/// A `conflict` promises a minimal set, so a limit here leaves the verdict `unknown`. It still says that there is no world.
fn minimal_conflict(encoded: &mut EncodedGraph) -> Result<Vec<usize>, Halt> {
    match encoded.minimiser().and_then(|minimiser| minimiser.lines_against(&[])) {
        Err(Halt::Limit(code, message)) => {
            encoded.budget.blame_no_line();
            Err(Halt::Limit(
                code,
                format!("the lines cannot all hold, but while seeking the fewest that clash, {message}"),
            ))
        }
        lines => lines,
    }
}

fn announce_options(encoded: &mut EncodedGraph) -> Result<(), Halt> {
    let Some(question) = &encoded.graph.question else { return Ok(()) };
    for option in &question.options {
        if let (Query::Modal(modality), Offer::Formula(formula)) = (&question.query, &option.body)
            && !Part::Formula(formula).has_modal()
        {
            encoded.session.expect(&modality.witness_of(formula))?;
        }
    }
    Ok(())
}
