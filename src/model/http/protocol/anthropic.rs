//! Anthropic's messages API.

use serde_json::{Map, Value, json};

use super::{Protocol, Wire, count, join_blocks, missing, without_nulls};
use crate::model::http::failure::Failure;
use crate::model::{Message, Reply, Role, Usage};

/// The API has no default of its own.
const MAX_TOKENS: u32 = 8192;

pub(super) struct Anthropic;

impl Protocol for Anthropic {
    fn path(&self) -> &'static str {
        "/v1/messages"
    }

    fn body(&self, wire: &Wire) -> Map<String, Value> {
        let (system, turns): (Vec<Message>, Vec<Message>) =
            wire.conversation().into_iter().partition(|message| message.role == Role::System);
        let system: Vec<String> = system.into_iter().map(|message| message.content).collect();
        // An empty turn is refused, and a model's empty reply would come back as one.
        let turns: Vec<Message> = turns.into_iter().filter(|message| !message.content.trim().is_empty()).collect();
        let think = wire.settings.think.as_deref();
        let output_config = without_nulls(json!({
            "format": wire.enforced_schema().map(|schema| json!({"type": "json_schema", "schema": schema})),
            "effort": think.filter(|level| !matches!(*level, "on" | "off")),
        }));
        without_nulls(json!({
            "model": wire.settings.name,
            "system": Some(system.join("\n\n")).filter(|text| !text.is_empty()),
            "messages": turns,
            "max_tokens": wire.max_tokens.unwrap_or(MAX_TOKENS),
            "stop_sequences": wire.stop,
            "temperature": wire.temperature,
            "thinking": think.map(|level| json!({"type": if level == "off" { "disabled" } else { "adaptive" }})),
            "output_config": Some(output_config).filter(|config| !config.is_empty()),
        }))
    }

    fn read(&self, reply: &Value, _: &Wire) -> Result<Reply, Failure> {
        let blocks = reply["content"].as_array().ok_or_else(|| missing("content"))?;
        let stop_reason = reply["stop_reason"].as_str().unwrap_or_default();
        if stop_reason == "refusal" {
            return Err(Failure::Declined("it stopped with a refusal".to_owned()));
        }
        let usage = &reply["usage"];
        let input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
        Ok(Reply {
            text: join_blocks(blocks, "text"),
            thinking: Some(join_blocks(blocks, "thinking")).filter(|text| !text.is_empty()),
            cut_off: !matches!(stop_reason, "end_turn" | "stop_sequence"),
            usage: Usage {
                input_tokens: input.into_iter().map(|field| count(&usage[field])).fold(0, u64::saturating_add),
                output_tokens: count(&usage["output_tokens"]),
            },
            ..Reply::default()
        })
    }
}
