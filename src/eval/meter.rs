//! Counts tokens and cost, and bounds them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Prices, Spend};
use crate::model::{Model, ModelError, Reply, Request, Usage};
use crate::reasoning::Call;

impl Spend {
    pub(super) fn of<'a>(replies: impl IntoIterator<Item = &'a Reply>, prices: Option<Prices>) -> Self {
        let mut total = Self::default();
        for Reply { usage, .. } in replies {
            let Usage { input_tokens, output_tokens, cached_input_tokens, cache_write_tokens } = *usage;
            let calls = 1;
            total.add(&Self {
                calls,
                input_tokens,
                output_tokens,
                cached_input_tokens,
                cache_write_tokens,
                ..Self::default()
            });
        }
        total.priced(prices)
    }

    pub(super) fn priced(self, prices: Option<Prices>) -> Self {
        let cost = |prices: Prices| {
            let fresh =
                self.input_tokens.saturating_sub(self.cached_input_tokens).saturating_sub(self.cache_write_tokens);
            let parts = [
                (fresh, prices.input),
                (self.cached_input_tokens, prices.cached_input.unwrap_or(prices.input)),
                (self.cache_write_tokens, prices.cache_write.unwrap_or(prices.input)),
                (self.output_tokens, prices.output),
            ];
            parts.into_iter().map(|(tokens, price)| tokens as f64 * price).sum::<f64>() / 1e6
        };
        Self { cost: prices.map(cost), ..self }
    }
}

/// Limits on a whole run, earlier sittings included. Once one is reached no further item starts.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Budget {
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
}

impl Budget {
    /// The flag whose limit is reached, if any.
    pub(super) fn exhausted(&self, spent: &Spend) -> Option<&'static str> {
        let tokens = self.tokens.is_some_and(|most| spent.tokens() >= most).then_some("--max-total-tokens");
        tokens.or(self.cost.is_some_and(|most| spent.cost.unwrap_or(0.0) >= most).then_some("--max-cost"))
    }
}

/// A model that adds each reply to the run's total as it arrives, and keeps one batch's calls in case it fails.
pub(super) struct Meter {
    pub model: Arc<dyn Model>,
    pub total: Arc<Mutex<Spend>>,
    pub calls: Mutex<Vec<Call>>,
}

pub(super) fn locked<T>(value: &Mutex<T>) -> MutexGuard<'_, T> {
    value.lock().unwrap_or_else(PoisonError::into_inner)
}

#[async_trait::async_trait]
impl Model for Meter {
    async fn complete(&self, request: &Request) -> Result<Reply, ModelError> {
        let reply = self.model.complete(request).await?;
        locked(&self.total).add(&Spend::of([&reply], None));
        let call = Call::new(0, "unfinished", request.clone(), reply.clone());
        locked(&self.calls).push(call);
        Ok(reply)
    }

    async fn is_small(&self) -> bool {
        self.model.is_small().await
    }

    fn accepts_grammar(&self) -> bool {
        self.model.accepts_grammar()
    }
}
