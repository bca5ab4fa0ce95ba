//! Anthropic's messages API.

use serde_json::{Map, Value, json};

use super::{Protocol, Wire, count, ended_early, join_blocks, joined, latest, missing, nonempty, without_nulls};
use crate::model::http::failure::Failure;
use crate::model::{Message, Reply, Role, Usage};

const LEAST_BUDGET: u32 = 1024;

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
        // Our system prompts repeat from item to item. One that is too short to cache is just not cached.
        let system = Some(system.join("\n\n")).filter(|text| !text.is_empty());
        let system = system.map(|text| json!([{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]));
        let (thinking, effort) = match wire.think {
            None => (None, None),
            Some("off") => (Some(json!({"type": "disabled"})), None),
            Some(level) if wire.adaptive_thinking => {
                let effort = if level == "minimal" { "low" } else { level };
                (Some(json!({"type": "adaptive"})), Some(effort).filter(|&effort| effort != "on"))
            }
            Some(level) => (Some(json!({"type": "enabled", "budget_tokens": budget(level, wire.max_tokens)})), None),
        };
        let output_config = without_nulls(json!({
            "format": wire.enforced_schema().map(|schema| json!({"type": "json_schema", "schema": schema})),
            "effort": effort,
        }));
        without_nulls(json!({
            "model": wire.settings.name,
            "system": system,
            "messages": turns,
            "max_tokens": wire.max_tokens,
            "stop_sequences": wire.stop,
            "temperature": wire.temperature,
            "thinking": thinking,
            "output_config": Some(output_config).filter(|config| !config.is_empty()),
            "stream": wire.stream.then_some(true),
        }))
    }

    fn join(&self, events: &[Value]) -> Result<Value, Failure> {
        // The counts are running totals: the first event has the input's, and a late one the output's.
        let counts = events.iter().flat_map(|event| [&event["message"]["usage"], &event["usage"]]);
        let usage: Map<String, Value> = counts.cloned().flat_map(without_nulls).collect();
        Ok(json!({
            "content": [
                {"type": "thinking", "thinking": joined(events, "/delta/thinking")},
                {"type": "text", "text": joined(events, "/content_block/text") + &joined(events, "/delta/text")},
            ],
            "stop_reason": latest(events, "/delta/stop_reason").ok_or_else(ended_early)?,
            "usage": usage,
        }))
    }

    fn hides_thinking(&self, reply: &Value) -> bool {
        let mut blocks = reply["content"].as_array().into_iter().flatten();
        blocks.any(|block| block["signature"].is_string() || block["type"] == "redacted_thinking")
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
            finish_reason: nonempty(&reply["stop_reason"]),
            usage: Usage {
                input_tokens: input.into_iter().map(|field| count(&usage[field])).fold(0, u64::saturating_add),
                output_tokens: count(&usage["output_tokens"]),
                cached_input_tokens: count(&usage["cache_read_input_tokens"]),
                cache_write_tokens: count(&usage["cache_creation_input_tokens"]),
            },
            ..Reply::default()
        })
    }
}

/// The tokens for thinking, which count towards the limit and must leave room for the answer.
fn budget(level: &str, limit: Option<u32>) -> u32 {
    let wanted = match level {
        "minimal" => LEAST_BUDGET,
        "low" => 2048,
        "on" | "medium" => 8192,
        "high" => 16_384,
        _ => u32::MAX,
    };
    wanted.min(limit.unwrap_or_default() / 4 * 3).max(LEAST_BUDGET)
}
