//! Puts an outcome into words: findings, reasons, worlds and a picture. Nothing here changes a status or an answer.
//!
//! Every verdict gets the errors that say why it does not hold. The rest are extras, each with half of the time that is
//! left. They are written to the verdict as they are found, so a limit that cuts one short keeps what came before.

mod absence;
mod clauses;
mod conflict;
mod contrast;
pub(super) mod derivation;
pub(super) mod drawing;
pub(super) mod fields;
mod linkage;
mod missing;
mod modals;
mod open;
pub(super) mod paraphrase;
mod reasons;
mod totals;
mod uncertainty;
mod unstated;
mod violations;
mod warnings;
pub(super) mod wording;
pub(super) mod worlds;

use self::clauses::Trace;
use self::conflict::Conflicts;
use self::wording::Wording;
use self::worlds::{Scope, describe_world};
use super::decide::Outcome;
use super::decide::answer::Decision;
use super::decide::defaults::{Assumption, needed_assumptions};
use super::encoded::EncodedGraph;
use super::{Detail, Verdict};
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::Graph;
use crate::graph::ir::{Formula, Part, Query};
use crate::limits::Halt;
use crate::solver::World;

/// A verdict whose status and answer are set, while its explanation is being written.
struct Explainer<'g> {
    graph: &'g Graph,
    encoded: EncodedGraph<'g>,
    wording: Wording<'g>,
    detail: Detail,
    verdict: Verdict,
}

pub(super) fn explain<'g>(encoded: EncodedGraph<'g>, outcome: &Outcome<'g>, detail: Detail) -> Result<Verdict, Halt> {
    let answer = outcome.decision().and_then(|decision| decision.answer.clone());
    let verdict = Verdict { answer, ..Verdict::new(outcome.status(), Vec::new()) };
    let (graph, wording) = (encoded.graph, Wording::new(&encoded.session));
    let mut explainer = Explainer { graph, encoded, wording, detail, verdict };
    explainer.write(outcome)?;
    Ok(explainer.verdict)
}

impl<'g> Explainer<'g> {
    fn write(&mut self, outcome: &Outcome<'g>) -> Result<(), Halt> {
        match outcome {
            Outcome::Conflict(lines) => {
                self.verdict.diagnostics.push(Conflicts::new(&self.encoded, &self.wording).error(lines)?);
                self.extra(|Self { encoded, wording, verdict, .. }| {
                    let conflicts = Conflicts::new(encoded, wording);
                    conflicts.add_cause(&mut verdict.diagnostics[0])?;
                    conflicts.report_violations(verdict)
                })?;
                if self.detail == Detail::Drawn {
                    self.extra(|Self { encoded, verdict, .. }| drawing::draw_conflict(encoded, lines, verdict))?;
                }
                return Ok(());
            }
            Outcome::Consistent => self.extra(|this| this.show_world(&[], "A world that fits every line").map(drop))?,
            Outcome::Proved(_) => {}
            Outcome::Assumed(decision, assumptions) => self.list_defaults(decision, assumptions)?,
            Outcome::Open(decision) => {
                self.verdict.diagnostics = open::errors(&self.encoded.session, &self.wording, decision)
            }
        }
        let mut trace = Trace::default();
        if let Some(decision) = outcome.decision() {
            if !self.graph.rulings.is_empty() {
                self.extra(|this| Trace::of(&mut this.encoded.session, decision.question).map(|found| trace = found))?;
            }
            self.extra(|this| this.give_reasons(decision))?;
            // The clauses go between the lines and the conclusion.
            let last = self.verdict.reasons.len().saturating_sub(1);
            self.verdict.reasons.splice(last..last, trace.reasons());
            self.verdict.clauses.clone_from(&trace.citations);
        }
        self.extra(|Self { encoded, wording, verdict, .. }| {
            encoded.session.suppositions.clear();
            if let Outcome::Proved(decision) = outcome {
                verdict.diagnostics.extend(absence::warning(encoded, decision)?);
                verdict.diagnostics.extend(unstated::warning(encoded, decision)?);
            }
            warnings::report(encoded, wording, &mut verdict.diagnostics)?;
            Conflicts::new(encoded, wording).report_violations(verdict)
        })?;
        if self.detail == Detail::Drawn {
            self.extra(|Self { encoded, wording, verdict, .. }| {
                drawing::draw(encoded, wording, outcome.decision(), verdict)
            })?;
        }
        if let Outcome::Open(decision) | Outcome::Proved(decision) = outcome {
            // The leftovers of time are too little for these. Under a policy they are the point, and get the most.
            self.encoded.budget.restore();
            if self.graph.rulings.is_empty() {
                self.encoded.budget.halve();
            }
            self.extra(|this| this.name_missing_facts(decision, &trace))?;
        }
        Ok(())
    }

    /// Does work that the verdict can do without. A limit that cuts it short is noted, and ends the extras.
    fn extra(&mut self, work: impl FnOnce(&mut Self) -> Result<(), Halt>) -> Result<(), Halt> {
        if self.detail == Detail::Brief {
            return Ok(());
        }
        self.encoded.budget.halve();
        match work(self) {
            Err(halt @ (Halt::Limit(..) | Halt::Overflow | Halt::Mismatch(_) | Halt::Refused(_))) => {
                let message = format!("the explanation is incomplete: {}", halt.diagnostic().message);
                self.verdict.diagnostics.push(Diagnostic::new(Code::ExplanationCutShort, message));
                self.detail = Detail::Brief;
                Ok(())
            }
            outcome => outcome,
        }
    }

    fn list_defaults(&mut self, decision: &Decision<'g>, added: &[Assumption<'g>]) -> Result<(), Halt> {
        let listed = match self.detail {
            Detail::Brief => added,
            _ => &needed_assumptions(&mut self.encoded, decision, added)?,
        };
        for reason in listed.iter().map(|assumption| self.wording.assumption(assumption)) {
            let note = Diagnostic::new(Code::DefaultUsed, format!("assumed: {}", reason.text));
            self.verdict.diagnostics.push(note.on_lines(reason.lines.clone()));
            self.verdict.defaults.push(reason);
        }
        Ok(())
    }

    /// Finds a world for these goals, adds it to the verdict, and gives its index there.
    fn show_world(&mut self, goals: &[&Formula], title: &str) -> Result<Option<usize>, Halt> {
        let Some(world) = self.encoded.session.find(goals)? else { return Ok(None) };
        self.add_world(&world, title).map(Some)
    }

    fn add_world(&mut self, world: &World, title: &str) -> Result<usize, Halt> {
        let asked: &[Part] = match self.graph.question.as_ref().map(|question| &question.query) {
            Some(Query::Value(term)) => &[Part::Term(term)],
            _ => &[],
        };
        self.verdict.worlds.push(describe_world(&mut self.encoded.session, world, title, asked, Scope::Whole)?);
        Ok(self.verdict.worlds.len() - 1)
    }
}
