//! Turns a run's proved and right graphs into conversations for fine-tuning.

use std::sync::Arc;

use super::{Procedure, Record};
use crate::model::{Message, Model, ModelError, Reply, Request, Role};
use crate::reasoning::{AnswerStatus, Mode, Settings, Solver};

/// A model that knows one reply.
struct Author {
    reply: String,
    is_small: bool,
}

#[async_trait::async_trait]
impl Model for Author {
    async fn complete(&self, _: &Request) -> Result<Reply, ModelError> {
        Ok(Reply::new(self.reply.clone()))
    }

    async fn is_small(&self) -> bool {
        self.is_small
    }
}

impl Record {
    /// The graph that proved an answer which the corrected key confirms.
    pub fn proof(&self) -> Option<&str> {
        let solution = self.solution.as_ref().filter(|solution| solution.status == AnswerStatus::Proved)?;
        let round =
            solution.final_round.map_or(solution.rounds.last(), |round| solution.rounds.get(round.checked_sub(1)?));
        round.filter(|_| self.corrected == Some(true)).map(|round| round.graph.as_str())
    }
}

impl Procedure {
    /// The loop's first request for a record's problem, with the proof as its reply. The graph may have come from
    /// later rounds, a shared passage or an older checker, so it must prove the same answer again, alone and at once.
    pub async fn conversation(&self, record: &Record) -> anyhow::Result<Option<Vec<Message>>> {
        let (Some(graph), Some(stored)) = (record.proof(), &record.solution) else { return Ok(None) };
        let reply = format!("```\n{}\n```", graph.trim());
        let author = Author { reply: reply.clone(), is_small: self.parameters.small_model };
        let packs = self.parameters.settings.packs.clone();
        let settings = Settings { mode: Mode::Whole, rounds: 1, strict: true, packs, ..Settings::default() };
        let solver = Solver::new(Arc::new(author) as Arc<dyn Model>).with_runner(self.runner.clone());
        let solution =
            solver.with_prompts(self.prompts.clone()).with_settings(settings).solve(&record.item.problem).await?;
        if solution.status != AnswerStatus::Proved || solution.answer != stored.answer {
            return Ok(None);
        }
        let first = solution.calls.into_iter().next();
        Ok(first.map(|call| [call.request.messages, vec![Message::new(Role::Assistant, reply)]].concat()))
    }
}
