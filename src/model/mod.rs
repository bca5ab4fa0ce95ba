//! Language models behind one trait.

#[cfg(feature = "http")]
mod http;
mod thinking;

use serde::{Deserialize, Serialize};

#[cfg(feature = "http")]
pub use http::{Client, Description, Provider, Settings};
pub(crate) use thinking::without_thinking;

/// A language model. Implement it to run the loop with a model of your own.
#[async_trait::async_trait]
pub trait Model: Send + Sync {
    /// Answers one request.
    async fn complete(&self, request: &Request) -> Result<Reply, ModelError>;

    /// Whether this is a small model that needs to be guided sentence by sentence.
    async fn is_small(&self) -> bool {
        false
    }

    /// Whether the model can be held to a [`Request::grammar`].
    fn accepts_grammar(&self) -> bool {
        false
    }
}

/// Who wrote a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// Standing instructions.
    System,
    /// The caller.
    User,
    /// The model.
    Assistant,
}

/// One turn of a conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Message {
    /// Who wrote it.
    pub role: Role,
    /// Its text.
    pub content: String,
}

impl Message {
    /// A message.
    pub fn new(role: Role, content: impl Into<String>) -> Self {
        Self { role, content: content.into() }
    }
}

/// What is asked of a model. Settings left out are the client's to choose.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Request {
    /// The conversation so far.
    pub messages: Vec<Message>,
    /// A JSON Schema that the reply must match. Where a server takes only objects, another value comes back as
    /// `{"answer": value}`.
    pub schema: Option<serde_json::Value>,
    /// A GBNF grammar that the reply must match, for a model that [accepts one](Model::accepts_grammar).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grammar: Option<String>,
    /// Texts that end the reply, and are left out of it. A model may ignore them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stop: Vec<String>,
    /// A limit on the reply's length.
    pub max_tokens: Option<u32>,
    /// The sampling temperature.
    pub temperature: Option<f64>,
    /// How many alternatives to report for each token of the reply.
    pub top_logprobs: Option<u8>,
    /// Tells apart repeated samples of one request, in seeds and cache keys.
    pub sample: u32,
}

#[cfg(feature = "http")]
impl Request {
    /// The request as the caches and runs of release 0.1.0 hold it, where samples are numbered in thousands.
    pub(crate) fn as_first_released(&self) -> Self {
        Self { sample: self.sample.wrapping_mul(1000), ..self.clone() }
    }
}

/// What a model answered.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Reply {
    /// The reply's text.
    pub text: String,
    /// Reasoning that the server reported apart from the text.
    pub thinking: Option<String>,
    /// Whether the reply stopped before the model had finished.
    pub cut_off: bool,
    /// Why it stopped, in the server's own word.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finish_reason: Option<String>,
    /// The settings that the server was sent, such as the temperature and the limit, under its own names for them.
    #[serde(skip_serializing_if = "serde_json::Map::is_empty")]
    pub sent: serde_json::Map<String, serde_json::Value>,
    /// The tokens spent.
    pub usage: Usage,
    /// The reply's tokens, where log probabilities were asked for and given.
    pub tokens: Vec<Token>,
    /// Whether it came from the reply cache, so that its tokens were not paid for again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cached: bool,
}

impl Reply {
    /// A complete reply.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// Token counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Usage {
    /// Tokens read.
    pub input_tokens: u64,
    /// Tokens written, reasoning included.
    pub output_tokens: u64,
    /// How many of the input tokens came from the provider's prompt cache.
    #[serde(skip_serializing_if = "is_zero")]
    pub cached_input_tokens: u64,
    /// How many of the input tokens the provider charged for putting into its prompt cache.
    #[serde(skip_serializing_if = "is_zero")]
    pub cache_write_tokens: u64,
}

impl Usage {
    pub(crate) fn map(self, change: impl Fn(u64) -> u64) -> Self {
        Self {
            input_tokens: change(self.input_tokens),
            output_tokens: change(self.output_tokens),
            cached_input_tokens: change(self.cached_input_tokens),
            cache_write_tokens: change(self.cache_write_tokens),
        }
    }

    #[cfg(feature = "http")]
    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            input_tokens: self.input_tokens.saturating_add(other.input_tokens),
            output_tokens: self.output_tokens.saturating_add(other.output_tokens),
            cached_input_tokens: self.cached_input_tokens.saturating_add(other.cached_input_tokens),
            cache_write_tokens: self.cache_write_tokens.saturating_add(other.cache_write_tokens),
        }
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// One token of a reply, with the likeliest alternatives.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Token {
    /// Its text.
    pub text: String,
    /// Its log probability.
    pub logprob: f64,
    /// Other tokens at this place, with theirs.
    pub alternatives: Vec<(String, f64)>,
}

/// Why a model gave no reply. Each message is one line that says what to do.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// The prompt does not fit the model's context.
    #[error("{0}")]
    Overflow(String),
    /// No later request can succeed either: a wrong key, an unknown model, a server that is down, a spent quota.
    #[error("{0}")]
    Fatal(String),
    /// This request failed, even after retries.
    #[error("{0}")]
    Failed(String),
}
