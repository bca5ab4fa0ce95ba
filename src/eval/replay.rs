//! Runs a method again on a run's recorded replies.

use std::sync::{Arc, Mutex};

use super::meter::locked;
use super::runner::Passages;
use super::{Batch, Parameters, Run, Writer};
use crate::model::{Model, ModelError, Reply, Request};
use crate::reasoning::Call;

/// A model that knows only the replies that it was given.
#[derive(Default)]
pub(crate) struct Recording {
    calls: Mutex<Vec<Call>>,
    small_model: bool,
    accepts_grammar: bool,
}

#[async_trait::async_trait]
impl Model for Recording {
    async fn complete(&self, request: &Request) -> Result<Reply, ModelError> {
        let mut calls = locked(&self.calls);
        let place = |request: &Request| calls.iter().position(|call| call.request == *request);
        let Some(index) = place(request).or_else(|| place(&request.as_first_released())) else {
            return Err(ModelError::Failed("the run holds no reply to this request".to_owned()));
        };
        // Moved to the back, so that a request that was made twice gets its replies in turn.
        let reply = calls[index].reply.clone();
        calls[index..].rotate_left(1);
        Ok(reply)
    }

    async fn is_small(&self) -> bool {
        self.small_model
    }

    fn accepts_grammar(&self) -> bool {
        self.accepts_grammar
    }
}

/// The run's items in the batches that they were solved in, each with its own replies for a model.
/// Leaves out those that `target` has finished.
pub(crate) fn replay_batches<'a>(
    run: &'a Run,
    parameters: &Parameters,
    target: &Writer,
) -> anyhow::Result<impl Iterator<Item = anyhow::Result<Batch>> + use<'a>> {
    let mut passages = Passages::default();
    for record in run.records() {
        let record = record?;
        passages.add(record.position, &record.item, parameters.settings.share_passage);
    }
    let mut passages = passages.finish();
    passages.retain(|positions| !positions.iter().all(|&position| target.is_finished(position)));
    let &Parameters { small_model, accepts_grammar, .. } = parameters;
    Ok(passages.into_iter().map(move |positions| {
        let (mut items, mut calls) = (Vec::new(), Vec::new());
        for record in positions.into_iter().filter_map(|position| run.record_at(position).transpose()) {
            let record = record?;
            record.calls().for_each(|call| add_call(&mut calls, call));
            items.push((record.position, record.item));
        }
        Ok(Batch { items, model: Arc::new(Recording { calls: Mutex::new(calls), small_model, accepts_grammar }) })
    }))
}

/// Makes a call that several questions shared whole again.
fn add_call(calls: &mut Vec<Call>, call: &Call) {
    match calls.iter_mut().rfind(|first| call.is_copy && first.request == call.request) {
        Some(Call { reply, .. }) => reply.usage = reply.usage.plus(call.reply.usage),
        None => calls.push(call.clone()),
    }
}
