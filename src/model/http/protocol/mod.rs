//! The three wire formats. Each is a pure mapping to and from JSON.

mod anthropic;
mod ollama;
mod openai;

use serde_json::{Map, Value, json};

use super::failure::Failure;
use super::provider::Provider;
use super::settings::Settings;
use crate::model::{Message, Reply, Role, Token};

pub(super) trait Protocol: Sync {
    fn path(&self) -> &'static str;
    fn body(&self, wire: &Wire) -> Map<String, Value>;
    /// Joins the events of a stream into the reply that would have come whole.
    fn join(&self, events: &[Value]) -> Result<Value, Failure>;
    fn read(&self, reply: &Value, wire: &Wire) -> Result<Reply, Failure>;
    /// Whether the model thought without showing it.
    fn hides_thinking(&self, _reply: &Value) -> bool {
        false
    }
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
    pub think: Option<&'a str>,
    /// Whether it was we who turned the thinking off.
    pub is_hushed: bool,
    pub adaptive_thinking: bool,
    pub stream: bool,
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

/// The pieces of text that a stream's events have at this place, in one.
fn joined(events: &[Value], pointer: &str) -> String {
    events.iter().filter_map(|event| event.pointer(pointer)?.as_str()).collect()
}

/// The members of the lists that a stream's events have at this place.
fn gathered(events: &[Value], pointer: &str) -> Vec<Value> {
    events.iter().filter_map(|event| event.pointer(pointer)?.as_array()).flatten().cloned().collect()
}

fn latest<'a>(events: &'a [Value], pointer: &str) -> Option<&'a Value> {
    events.iter().filter_map(|event| event.pointer(pointer)).rfind(|value| !value.is_null())
}

fn ended_early() -> Failure {
    Failure::Garbled("its stream ended early".to_owned())
}

pub(super) fn nonempty(text: &Value) -> Option<String> {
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
