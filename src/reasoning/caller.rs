//! Calls a model and keeps the record.

use super::Call;
use crate::model::{Message, Model, ModelError, Reply, Request, Role};

/// A model, and every call made to it for one problem.
pub(crate) struct Caller<'a> {
    model: &'a dyn Model,
    /// The round that the next calls serve; 0 for none.
    pub round: usize,
    /// Which of several independent attempts the next calls serve. Attempts after the first are sampled.
    pub sample: u32,
    pub calls: Vec<Call>,
}

impl<'a> Caller<'a> {
    const SAMPLING_TEMPERATURE: f64 = 0.7;

    pub fn new(model: &'a dyn Model) -> Self {
        Self { model, round: 0, sample: 0, calls: Vec::new() }
    }

    pub async fn ask(&mut self, purpose: &str, mut request: Request) -> Result<Reply, ModelError> {
        if self.sample > 0 {
            request.sample = self.sample;
            request.temperature = request.temperature.filter(|&set| set > 0.0).or(Some(Self::SAMPLING_TEMPERATURE));
        }
        let reply = self.model.complete(&request).await?;
        self.calls.push(Call::new(self.round, purpose, request, reply.clone()));
        Ok(reply)
    }

    /// Sends one user message.
    pub async fn ask_text(&mut self, purpose: &str, prompt: String) -> Result<Reply, ModelError> {
        self.ask(purpose, Request { messages: vec![Message::new(Role::User, prompt)], ..Request::default() }).await
    }
}
