//! Ollama's native API. Its OpenAI-compatible one cannot set the context size or report an overflow.

use serde_json::{Map, Value, json};

use super::{Protocol, Wire, count, gathered, joined, missing, nonempty, tokens, without_nulls};
use crate::model::http::failure::Failure;
use crate::model::{Reply, Usage};

/// Ollama lowers this to the model's trained length.
const CONTEXT: u32 = 16_384;

pub(super) struct Ollama;

impl Protocol for Ollama {
    fn path(&self) -> &'static str {
        "/api/chat"
    }

    fn body(&self, wire: &Wire) -> Map<String, Value> {
        let options = without_nulls(json!({
            "num_ctx": wire.settings.context.unwrap_or(CONTEXT),
            "num_predict": wire.max_tokens,
            "stop": wire.stop,
            "temperature": wire.temperature,
            "seed": wire.seed,
            // Ollama's default of 1.1 steers a model away from the names and brackets that a graph must repeat.
            "repeat_penalty": 1.0,
        }));
        let think = wire.think.map(|level| match level {
            "on" => json!(true),
            "off" => json!(false),
            "minimal" => json!("low"),
            "xhigh" => json!("max"),
            level => json!(level),
        });
        without_nulls(json!({
            "model": wire.settings.name,
            "messages": wire.conversation(),
            "stream": wire.stream,
            // Left on, these two drop part of a long conversation without a word.
            "truncate": false,
            "shift": false,
            "options": options,
            "think": think,
            "format": wire.enforced_schema(),
            "logprobs": wire.top_logprobs.map(|_| true),
            "top_logprobs": wire.top_logprobs,
        }))
    }

    fn join(&self, events: &[Value]) -> Result<Value, Failure> {
        let mut reply = without_nulls(events.last().cloned().unwrap_or_default());
        let (content, thinking) = (joined(events, "/message/content"), joined(events, "/message/thinking"));
        reply.insert("message".to_owned(), json!({"content": content, "thinking": thinking}));
        reply.insert("logprobs".to_owned(), gathered(events, "/logprobs").into());
        Ok(reply.into())
    }

    fn read(&self, reply: &Value, _: &Wire) -> Result<Reply, Failure> {
        let message = reply.get("message").filter(|message| message.is_object()).ok_or_else(|| missing("message"))?;
        Ok(Reply {
            text: nonempty(&message["content"]).unwrap_or_default(),
            thinking: nonempty(&message["thinking"]),
            // `done` is false when Ollama gives up on a model that repeats itself.
            cut_off: reply["done"] == false || reply["done_reason"].as_str().is_some_and(|reason| reason != "stop"),
            finish_reason: nonempty(&reply["done_reason"]),
            usage: Usage {
                input_tokens: count(&reply["prompt_eval_count"]),
                output_tokens: count(&reply["eval_count"]),
                ..Usage::default()
            },
            tokens: tokens(&reply["logprobs"]),
            ..Reply::default()
        })
    }
}
