//! Ollama's native API. Its OpenAI-compatible one cannot set the context size or report an overflow.

use serde_json::{Map, Value, json};

use super::{Protocol, Wire, count, missing, nonempty, tokens, without_nulls};
use crate::model::http::failure::{Failure, one_line};
use crate::model::http::settings::{Description, Settings};
use crate::model::http::transport::Transport;
use crate::model::{ModelError, Reply, Usage};

/// Ollama lowers this to the model's trained length.
const CONTEXT: u32 = 16_384;
const MAX_TOKENS: u32 = 8192;
/// A small model that writes more than this is rambling, and on a CPU that takes minutes.
const SMALL_MODEL_MAX_TOKENS: u32 = 1536;

pub(super) struct Ollama;

impl Protocol for Ollama {
    fn path(&self) -> &'static str {
        "/api/chat"
    }

    fn body(&self, wire: &Wire) -> Map<String, Value> {
        let options = without_nulls(json!({
            "num_ctx": wire.settings.context.unwrap_or(CONTEXT),
            "num_predict": wire.max_tokens.unwrap_or(if wire.small { SMALL_MODEL_MAX_TOKENS } else { MAX_TOKENS }),
            "stop": wire.stop,
            "temperature": wire.temperature,
            "seed": wire.seed,
            // Ollama's default of 1.1 steers a model away from the names and brackets that a graph must repeat.
            "repeat_penalty": 1.0,
        }));
        let think = wire.settings.think.as_deref().map(|level| match level {
            "on" => json!(true),
            "off" => json!(false),
            level => json!(level),
        });
        without_nulls(json!({
            "model": wire.settings.name,
            "messages": wire.conversation(),
            "stream": false,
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

    fn read(&self, reply: &Value, _: &Wire) -> Result<Reply, Failure> {
        let message = reply.get("message").filter(|message| message.is_object()).ok_or_else(|| missing("message"))?;
        Ok(Reply {
            text: nonempty(&message["content"]).unwrap_or_default(),
            thinking: nonempty(&message["thinking"]),
            // `done` is false when Ollama gives up on a model that repeats itself.
            cut_off: reply["done"] == false || reply["done_reason"].as_str().is_some_and(|reason| reason != "stop"),
            usage: Usage {
                input_tokens: count(&reply["prompt_eval_count"]),
                output_tokens: count(&reply["eval_count"]),
            },
            tokens: tokens(&reply["logprobs"]),
            cached: false,
        })
    }
}

/// Fills in the model's digest and size. A proxy may offer only the chat endpoint, so both may stay unknown.
pub(in crate::model::http) async fn identify(
    transport: &Transport,
    settings: &Settings,
    description: &mut Description,
) -> Result<(), ModelError> {
    let tags = match transport.get("/api/tags").await {
        Ok(tags) => tags,
        Err(failure @ Failure::Unreachable(_)) => return Err(transport.explain(failure)),
        Err(_) => return Ok(()),
    };
    let plain = |name: &str| name.trim_end_matches(":latest").to_lowercase();
    let is_ours = |model: &&Value| model["name"].as_str().map(plain) == Some(plain(&settings.name));
    if let Some(model) = tags["models"].as_array().into_iter().flatten().find(is_ours) {
        description.digest = nonempty(&model["digest"]);
        description.parameters = model["details"]["parameter_size"].as_str().and_then(parameter_count);
        if let Some(host) = nonempty(&model["remote_host"]) {
            settings.notify(&format!("{} is a cloud model: prompts go to {}", description.model(), one_line(&host)));
        }
    }
    Ok(())
}

/// Reads a size such as `134.52M` or `1.7B`.
fn parameter_count(size: &str) -> Option<u64> {
    let units = [('K', 1e3), ('M', 1e6), ('B', 1e9), ('T', 1e12)];
    let size = size.trim().to_uppercase();
    let (number, unit) = units.into_iter().find_map(|(letter, unit)| Some((size.strip_suffix(letter)?, unit)))?;
    Some((number.parse::<f64>().ok()? * unit).round() as u64).filter(|&count| count > 0)
}
