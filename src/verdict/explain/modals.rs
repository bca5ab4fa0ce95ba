//! Explains what an answer says of all worlds at once: by the lines that rule a case out, or by a world that has it.

use super::Explainer;
use crate::graph::ir::{Formula, Modal, ModalKind, Part};
use crate::limits::Halt;

/// A question with more modals than this is a computation, and the worlds behind each would bury its answer.
const MOST_EXPLAINED: usize = 12;

impl Explainer<'_> {
    pub(super) fn explain_modals(&mut self, claim: &Formula, line: usize) -> Result<(), Halt> {
        let mut modals: Vec<&Modal> = Vec::new();
        Part::Formula(claim).walk(&mut |part| modals.extend(part.as_modal().filter(|modal| modal.scope.is_empty())));
        if modals.len() > MOST_EXPLAINED || self.graph.reads_documents() {
            return Ok(());
        }
        for Modal { kind, written, .. } in modals {
            match kind {
                ModalKind::Truth(formula, _) if !Part::Formula(formula).has_modal() => {
                    self.explain_truth(formula, written, line)?
                }
                ModalKind::Could(formula) if !Part::Formula(formula).has_modal() => {
                    let shown = self.show_world(&[formula], &format!("A world that decides {written}"))?;
                    if shown.is_none() {
                        self.cite_forcing(&formula.clone().negated())?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn explain_truth(&mut self, formula: &Formula, written: &str, line: usize) -> Result<(), Halt> {
        let denial = formula.clone().negated();
        let (with, without) = (self.encoded.session.find(&[formula])?, self.encoded.session.find(&[&denial])?);
        let finding = match (with, without) {
            (Some(with), Some(without)) => {
                self.add_world(&with, &format!("A world where {written} is true"))?;
                self.add_world(&without, &format!("A world where {written} is false"))?;
                "is true in one world that fits every line, and false in another"
            }
            (Some(_), None) => {
                self.cite_forcing(formula)?;
                "is true in every world"
            }
            (None, _) => {
                self.cite_forcing(&denial)?;
                "is false in every world"
            }
        };
        self.say(format!("So {written} {finding}."), vec![line]);
        Ok(())
    }

    fn cite_forcing(&mut self, formula: &Formula) -> Result<(), Halt> {
        let mut lines = self.encoded.lines_forcing(formula)?;
        lines.retain(|&line| self.graph.claim(line).is_some());
        self.cite(&lines);
        Ok(())
    }
}
