//! Items where a proof contradicts the key: either the key or the graph is wrong.

use std::io::{self, Write};

use serde::Serialize;

use crate::eval::{Erratum, Outcome, Record};
use crate::reasoning::AnswerStatus;
use crate::text::visible;
use crate::verdict::World;

#[derive(Debug, Serialize)]
pub(crate) struct Dispute {
    id: String,
    question: String,
    key: String,
    answer: String,
    status: AnswerStatus,
    /// Present if the key is already known to be at fault.
    erratum: Option<Erratum>,
    /// Why the key does not answer the question, given the graph.
    reasons: Vec<String>,
    /// The graph's lines that those reasons rest on.
    lines: Vec<usize>,
    /// A world of the graph in which the key fails. A key that no world allows has `lines` instead.
    counter_example: Option<World>,
    graph: String,
}

impl Dispute {
    pub fn of(record: Record) -> Option<Self> {
        let Record { item, outcome, answer, solution, .. } = record;
        let mut solution = solution.filter(|_| outcome == Outcome::Wrong)?;
        if !matches!(solution.status, AnswerStatus::Proved | AnswerStatus::Assumed) {
            return None;
        }
        solution.rounds.truncate(solution.final_round.unwrap_or(usize::MAX));
        let round = solution.rounds.pop()?;
        let verdict = round.verdict?;
        let keyed = verdict.options.iter().find(|option| option.label.eq_ignore_ascii_case(&item.key.answer));
        let (reasons, mut lines, world): (_, Vec<usize>, _) = match keyed {
            Some(option) => (vec![option.reason.clone()], option.lines.clone(), option.world),
            // Every world gives the proved value, so any one of them refutes the key.
            None => {
                let steps = || verdict.reasons.iter().chain(&verdict.defaults);
                let lines = steps().flat_map(|step| step.lines.clone()).collect();
                (steps().map(|step| step.text.clone()).collect(), lines, verdict.options.is_empty().then_some(0))
            }
        };
        lines.sort_unstable();
        lines.dedup();
        Some(Self {
            id: item.id,
            question: item.problem.question,
            key: item.key.answer,
            answer: answer?,
            status: solution.status,
            erratum: item.erratum,
            reasons,
            lines,
            counter_example: world.and_then(|index| verdict.worlds.get(index).cloned()),
            graph: round.graph,
        })
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let rests_on = if self.status == AnswerStatus::Assumed { "the graph with defaults" } else { "the graph" };
        let mut lines = vec![format!("{}: the key is {}, and {rests_on} proves {}", self.id, self.key, self.answer)];
        lines.push(format!("  {}", self.question));
        lines.extend(self.erratum.iter().map(|erratum| format!("  Known fault: {}.", erratum.fault)));
        lines.extend(self.reasons.iter().map(|reason| format!("  Against the key: {reason}")));
        let cited = self.graph.lines().zip(1..).filter(|(_, number)| self.lines.contains(number));
        lines.extend(cited.map(|(line, number)| format!("    {number:>3} | {line}")));
        if let Some(world) = &self.counter_example {
            lines.push(format!("  Counter-example: {}", world.title));
            lines.extend(world.edges.iter().map(|edge| format!("    ({})", edge.join(", "))));
        }
        writeln!(out, "{}\n", visible(&lines.join("\n")))
    }
}
