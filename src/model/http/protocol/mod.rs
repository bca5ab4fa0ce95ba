//! The three wire formats. Each is a pure mapping to and from JSON.

mod anthropic;
pub(super) mod ollama;
mod openai;

use serde_json::{Map, Value, json};

use super::failure::{Cause, Failure, Rejection};
use super::provider::Provider;
use super::settings::Settings;
use crate::model::{Message, Reply, Role, Token};

pub(super) trait Protocol: Sync {
    fn path(&self) -> &'static str;
    fn body(&self, wire: &Wire) -> Map<String, Value>;
    fn read(&self, reply: &Value, wire: &Wire) -> Result<Reply, Failure>;
}

pub(super) fn of(provider: Provider) -> &'static dyn Protocol {
    match provider {
        Provider::Ollama => &ollama::Ollama,
        Provider::Anthropic => &anthropic::Anthropic,
        Provider::OpenAi | Provider::Gemini | Provider::Vllm | Provider::LlamaServer => &openai::OpenAi,
    }
}

/// A request with every choice made.
pub(super) struct Wire<'a> {
    pub settings: &'a Settings,
    pub messages: &'a [Message],
    pub schema: Option<&'a Value>,
    pub enforce_schema: bool,
    pub grammar: Option<&'a str>,
    pub temperature: Option<f64>,
    pub max_tokens: Option<u32>,
    pub stop: Option<&'a [String]>,
    /// What an OpenAI-compatible server calls the output limit.
    pub limit_field: &'static str,
    pub seed: Option<u64>,
    pub top_logprobs: Option<u8>,
    pub small: bool,
}

impl Wire<'_> {
    fn enforced_schema(&self) -> Option<Value> {
        let schema = self.schema.filter(|_| self.enforce_schema && self.grammar.is_none())?;
        let needs_object = matches!(self.settings.provider, Provider::OpenAi | Provider::Anthropic);
        Some(if needs_object && schema["type"] != "object" {
            let properties = json!({"answer": schema});
            json!({"type": "object", "properties": properties, "required": ["answer"], "additionalProperties": false})
        } else {
            schema.clone()
        })
    }

    /// The conversation. A schema that the server will not enforce is at least shown to the model.
    fn conversation(&self) -> Vec<Message> {
        let mut messages = self.messages.to_vec();
        if let Some(schema) = self.schema.filter(|_| !self.enforce_schema)
            && let Some(last) = messages.iter_mut().rfind(|message| message.role == Role::User)
        {
            last.content += &format!("\n\nReply with nothing but JSON that matches this schema: {schema}");
        }
        messages
    }
}

/// Something that not every server or model supports, and that a request can do without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Feature {
    Temperature,
    Seed,
    Logprobs,
    Schema,
    MaxTokensField,
    /// A stop sequence, which some servers refuse and others apply to the thinking too.
    Stop,
    /// An output limit that the caller sized for the answer alone, with no room for thinking.
    ShortLimit,
}

impl Feature {
    /// What is known to be refused without trying.
    pub fn unsupported_by(provider: Provider, shown_url: &str) -> &'static [Self] {
        match provider {
            Provider::Anthropic => &[Self::Temperature],
            Provider::OpenAi if provider.is_hosted_at(shown_url) => &[Self::MaxTokensField],
            _ => &[],
        }
    }

    /// The feature of `body` that the server objects to. Many servers name it only in their message.
    pub fn blamed_by(rejection: &Rejection, body: &Map<String, Value>) -> Option<Self> {
        let said = format!("{} {}", rejection.field.as_deref().unwrap_or_default(), rejection.message).to_lowercase();
        let suspects: [(Self, &str, &[&str]); 9] = [
            (Self::MaxTokensField, "max_tokens", &["max_completion_tokens", "unsupported parameter: 'max_tokens'"]),
            (Self::Temperature, "temperature", &["temperature"]),
            (Self::Stop, "stop", &["stop"]),
            (Self::Stop, "stop_sequences", &["stop_sequences"]),
            (Self::Seed, "seed", &["seed"]),
            (Self::Logprobs, "logprobs", &["logprobs"]),
            (Self::Schema, "response_format", &["response_format", "schema", "grammar"]),
            (Self::Schema, "output_config", &["output_config", "output format", "schema"]),
            (Self::Schema, "format", &["format", "schema", "grammar"]),
        ];
        let blamed = |&(_, field, words): &(Self, &str, &[&str])| {
            let named = rejection.field.as_deref() == Some(field) || words.iter().any(|word| said.contains(word));
            named && body.contains_key(field) && rejection.cause == Cause::BadRequest
        };
        suspects.into_iter().find(blamed).map(|(feature, ..)| feature)
    }

    pub fn consequence(self) -> &'static str {
        match self {
            Self::Temperature => "takes no temperature, so it samples at its own",
            Self::Seed => "takes no seed, so its replies may differ between runs",
            Self::Logprobs => "gives no log probabilities",
            Self::Schema => "refused a reply's schema, which goes into the prompt instead",
            Self::MaxTokensField => "refused max_tokens, so it gets max_completion_tokens",
            Self::Stop => "cannot be given a stop sequence, so its replies run to their end",
            Self::ShortLimit => "spent a short reply's tokens on thinking, so it gets the full limit",
        }
    }
}

/// The fields of a JSON object that have a value.
fn without_nulls(object: Value) -> Map<String, Value> {
    let Value::Object(mut fields) = object else { return Map::new() };
    fields.retain(|_, value| !value.is_null());
    fields
}

/// The `text` of a list of content blocks, or the like.
fn join_blocks(blocks: &[Value], kind: &str) -> String {
    blocks.iter().filter(|block| block["type"] == kind).filter_map(|block| block[kind].as_str()).collect()
}

fn nonempty(text: &Value) -> Option<String> {
    text.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

fn count(number: &Value) -> u64 {
    number.as_u64().unwrap_or(0)
}

fn missing(field: &str) -> Failure {
    Failure::Garbled(format!("it has no {}", json!(field)))
}

/// Log probabilities, which Ollama and OpenAI write alike.
fn tokens(list: &Value) -> Vec<Token> {
    /// OpenAI's stand-in for minus infinity, which JSON cannot hold.
    const VERY_UNLIKELY: f64 = -9999.0;
    fn entries(list: &Value) -> impl Iterator<Item = &Value> {
        list.as_array().into_iter().flatten()
    }
    let pair = |entry: &Value| {
        (nonempty(&entry["token"]).unwrap_or_default(), entry["logprob"].as_f64().unwrap_or(VERY_UNLIKELY))
    };
    let token = |entry: &Value| {
        let (text, logprob) = pair(entry);
        Token { text, logprob, alternatives: entries(&entry["top_logprobs"]).map(pair).collect() }
    };
    entries(list).map(token).collect()
}
