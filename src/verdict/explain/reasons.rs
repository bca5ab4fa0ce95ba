//! Explains an answer: how each option fared, and the lines and steps that force a value.

use super::Explainer;
use super::derivation::derivation_steps;
use super::worlds::{Scope, describe_world};
use crate::graph::ir::{Alternative, Formula, ModalKind, Offer, Part, Query, Question, Tally, Term};
use crate::limits::Halt;
use crate::solver::Session;
use crate::text::{capitalised, join_words};
use crate::values::{RelationId, Value};
use crate::verdict::decide::answer::{Decision, Settled, certainly_counted};
use crate::verdict::{OptionOutcome, Reason};

const MOST_LINES_QUOTED: usize = 40;

/// Why an option does or does not answer: the words, the lines behind them, and a world that shows it.
type OptionReason = (String, Vec<usize>, Option<usize>);

impl Explainer<'_> {
    pub(super) fn give_reasons(&mut self, decision: &Decision) -> Result<(), Halt> {
        let question = decision.question;
        if !self.encoded.session.gaps().is_empty() && decision.answer.is_none() {
            return Ok(());
        }
        for (option, &answers) in question.options.iter().zip(&decision.options) {
            let (reason, lines, world) = self.option_reason(option, decision, answers)?;
            let (label, line) = (option.label.clone(), option.line);
            self.verdict.options.push(OptionOutcome { label, line, answers, reason, lines, world });
        }
        match (&decision.answer, &decision.settled) {
            (None, _) => self.explain_open(decision),
            (Some(_), Some(settled)) => self.explain_settled(question, settled),
            (Some(_), None) => {
                let Some(outcome) = self.verdict.options.iter().find(|outcome| outcome.answers).cloned() else {
                    return Ok(());
                };
                self.cite(&outcome.lines);
                self.say(
                    format!("Option {} {}. No other option answers the question.", outcome.label, outcome.reason),
                    vec![outcome.line],
                );
                Ok(())
            }
        }
    }

    pub(super) fn say(&mut self, text: String, lines: Vec<usize>) {
        self.verdict.reasons.push(Reason { text, lines });
    }

    pub(super) fn cite(&mut self, lines: &[usize]) {
        for &line in lines.iter().take(MOST_LINES_QUOTED) {
            self.say(self.wording.quote(line), vec![line]);
        }
        if let Some(rest) = lines.get(MOST_LINES_QUOTED..).filter(|rest| !rest.is_empty()) {
            self.say(format!("and {}", self.wording.lines(rest)), rest.to_vec());
        }
        if let Some(rest @ [_, ..]) = lines.get(MOST_LINES_QUOTED..) {
            self.say(format!("And {} more.", rest.len()), rest.to_vec());
        }
    }

    fn option_reason(
        &mut self,
        option: &Alternative,
        decision: &Decision,
        answers: bool,
    ) -> Result<OptionReason, Halt> {
        let plain = |text: String| Ok((text, Vec::new(), None));
        let Offer::Formula(formula) = &option.body else {
            return plain(match (&decision.settled, answers) {
                (_, true) => "matches".to_owned(),
                (None, false)
                    if !matches!(decision.question.query, Query::Value(_))
                        && matches!(option.body, Offer::Term(Term::Missing)) =>
                {
                    "is only a name that nothing declares".to_owned()
                }
                (Some(settled), false) => format!("does not match [{}]", settled.text(self.graph)),
                (None, false) => "is not forced".to_owned(),
            });
        };
        match &decision.question.query {
            Query::Modal(modality) => {
                self.allowed_or_ruled_out(option, &modality.witness_of(formula), modality.must != modality.truth)
            }
            Query::Determines(relations) => self.determination(option, formula, relations),
            Query::Replaces(lines) => self.replacement(option, formula, lines),
            _ if Part::Formula(formula).has_modal() => plain(format!("is {answers}")),
            _ => self.allowed_or_ruled_out(option, &formula.clone().negated(), false),
        }
    }

    /// Shows a world in which the option has this truth value, or the lines that leave none.
    fn allowed_or_ruled_out(
        &mut self,
        option: &Alternative,
        goal: &Formula,
        truth: bool,
    ) -> Result<OptionReason, Halt> {
        if let Some(world) = self.show_world(&[goal], &format!("Option {} is {truth}", option.label))? {
            return Ok((format!("could be {truth}"), Vec::new(), Some(world)));
        }
        let lines = self.encoded.lines_forcing(&goal.clone().negated())?;
        Ok((format!("must be {}, by {}", !truth, self.wording.lines(&lines)), lines, None))
    }

    fn determination(
        &mut self,
        option: &Alternative,
        formula: &Formula,
        relations: &[RelationId],
    ) -> Result<OptionReason, Halt> {
        let mut worlds = Vec::new();
        self.encoded.session.count_worlds(relations, formula, 2, &mut |world| worlds.push(world))?;
        let label = &option.label;
        match worlds.as_slice() {
            [] => self.allowed_or_ruled_out(option, formula, true),
            [only] => Ok((
                "leaves exactly one world".to_owned(),
                Vec::new(),
                Some(self.add_world(only, &format!("The one world with option {label}"))?),
            )),
            [first, second, ..] => {
                let shown = self.add_world(first, &format!("One world with option {label}"))?;
                self.add_world(second, &format!("Another world with option {label}"))?;
                Ok(("leaves several worlds".to_owned(), Vec::new(), Some(shown)))
            }
        }
    }

    fn replacement(&mut self, option: &Alternative, formula: &Formula, lines: &[usize]) -> Result<OptionReason, Halt> {
        let (premises, replaced) = self.encoded.without_lines(lines);
        let mut session = Session::new(self.graph, &premises, self.encoded.budget)?;
        session.decide_modals(Part::Formula(formula))?;
        let cited = self.wording.lines(lines);
        let contrasts = [
            (formula, &replaced, format!("allows a world that breaks {cited}")),
            (&replaced, formula, format!("rules out a world that fits {cited}")),
        ];
        for (holds, fails, reason) in contrasts {
            if let Some(world) = session.find(&[holds, &fails.clone().negated()])? {
                let title = format!("Option {} {reason}", option.label);
                self.verdict.worlds.push(describe_world(&mut session, &world, &title, &[], Scope::Whole)?);
                return Ok((reason, Vec::new(), Some(self.verdict.worlds.len() - 1)));
            }
        }
        Ok((format!("gives exactly the same worlds as {cited}"), Vec::new(), None))
    }

    fn explain_settled(&mut self, question: &Question, settled: &Settled) -> Result<(), Halt> {
        let claim = settled.claim(&question.query);
        let (text, over_all_worlds) = (settled.text(self.graph), Part::Formula(&claim).has_modal());
        let text = if text.is_empty() { "the empty list".to_owned() } else { text };
        let mut lines =
            if self.graph.reads_documents() { self.lines_followed() } else { self.encoded.lines_forcing(&claim)? };
        lines.retain(|&line| line < question.line || self.graph.claim(line).is_some());
        match over_all_worlds {
            true => self.explain_modals(&claim, question.line)?,
            false => self.cite(&lines),
        }
        if let Formula::Edge(..) = &claim {
            self.verdict.reasons.extend(derivation_steps(&self.encoded, &self.wording, &claim)?);
        }
        let conclusion = match (&question.query, settled) {
            _ if over_all_worlds => format!("Over all the worlds that fit, the answer is {text}."),
            (Query::Value(term), Settled::Value(value)) => {
                let phrase = self.wording.term(term).unwrap_or("the value".to_owned());
                format!("So {phrase} is {text} in every world{}.", self.breakdown(term, *value)?)
            }
            (Query::Relation { subject, object, .. }, Settled::Relations(steps)) => {
                let (subject, object) =
                    (self.wording.term(subject).unwrap_or_default(), self.wording.term(object).unwrap_or_default());
                let (from, to) = steps[0].orient(subject, object);
                format!("So in every world {}.", self.graph.spec(steps[0].relation).read(&from, &to))
            }
            _ => format!("So the answer is {text} in every world."),
        };
        self.say(capitalised(&conclusion), vec![question.line]);
        if let (Query::Value(Term::Modal(modal)), Settled::Value(value)) = (&question.query, settled)
            && let ModalKind::Bound(_, term) = &modal.kind
        {
            self.show_world(&[&Formula::has_value(term, Some(*value))], &format!("A world that reaches {text}"))?;
        } else if !self.graph.reads_documents() && self.verdict.worlds.is_empty() {
            self.show_world(&[], "A world that fits every line")?;
        }
        Ok(())
    }

    /// In documents, the lines that state the edges which the question followed.
    fn lines_followed(&self) -> Vec<usize> {
        let stating = |edge| self.graph.facts.iter().find(|fact| fact.edge == edge);
        let mut lines: Vec<usize> =
            self.encoded.session.facts_followed().filter_map(stating).map(|fact| fact.line).collect();
        lines.sort_unstable();
        lines.dedup();
        lines
    }

    /// ": Nadia and 5 who have no name", for a count that certainly includes someone named.
    fn breakdown(&mut self, term: &Term, total: Value) -> Result<String, Halt> {
        let (Term::Tally(Tally { nouns, .. }), Some(total)) = (term, total.number()) else {
            return Ok(String::new());
        };
        let counted = if nouns.len() == 1 { certainly_counted(&mut self.encoded.session, term)? } else { Vec::new() };
        let mut names: Vec<String> = counted.into_iter().map(|member| self.wording.name(member)).collect();
        let others = total - names.len() as i64;
        if names.is_empty() || names.len() > 12 {
            return Ok(String::new());
        }
        names.extend((others > 0).then(|| format!("{others} more")));
        Ok(format!(": {}", join_words(&names, "and")))
    }
}
