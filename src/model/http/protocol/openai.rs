//! OpenAI's chat completions, which Gemini, vLLM and llama-server also speak.

use serde_json::{Map, Value, json};

use super::{
    Protocol, Wire, count, ended_early, gathered, join_blocks, joined, latest, missing, nonempty, tokens, without_nulls,
};
use crate::model::http::failure::{Failure, one_line};
use crate::model::http::provider::Provider;
use crate::model::{Reply, Usage};

/// OpenAI's reason for a finished reply, and those of servers that imitate it. Any other reason leaves it unfinished.
const NORMAL_ENDS: [&str; 5] = ["stop", "eos", "eos_token", "stop_sequence", "end_turn"];

pub(super) struct OpenAi;

impl Protocol for OpenAi {
    fn path(&self) -> &'static str {
        "/chat/completions"
    }

    fn body(&self, wire: &Wire) -> Map<String, Value> {
        let format = wire.enforced_schema().map(|schema| {
            let strict = schema["type"] == "object" && is_closed(&schema);
            json!({"type": "json_schema", "json_schema": {"name": "reply", "schema": schema, "strict": strict}})
        });
        let provider = wire.settings.provider;
        // These two hand the choice to the model's chat template, which knows efforts only if it cannot stop thinking.
        let has_template = matches!(provider, Provider::Vllm | Provider::LlamaServer);
        let effort = wire.think.and_then(|level| match level {
            "on" | "off" if has_template => None,
            "on" => Some("medium"),
            "off" => Some("none"),
            "minimal" if has_template => Some("low"),
            "xhigh" | "max" if provider != Provider::OpenAi => Some("high"),
            level => Some(level),
        });
        let template_settings = wire
            .think
            .filter(|_| has_template)
            .map(|level| without_nulls(json!({"enable_thinking": level != "off", "reasoning_effort": effort})));
        let mut body = json!({
            "model": wire.settings.name,
            "messages": wire.conversation(),
            wire.limit_field: wire.max_tokens,
            "stop": wire.stop,
            "temperature": wire.temperature,
            "seed": wire.seed,
            "reasoning_effort": effort,
            "chat_template_kwargs": template_settings,
            "stream": wire.stream.then_some(true),
            "stream_options": wire.stream.then(|| json!({"include_usage": true})),
            "response_format": format,
            "logprobs": wire.top_logprobs.map(|_| true),
            "top_logprobs": wire.top_logprobs,
        });
        match provider {
            Provider::Vllm => body["structured_outputs"] = json!(wire.grammar.map(|text| json!({"grammar": text}))),
            Provider::LlamaServer => {
                body["grammar"] = json!(wire.grammar);
                // With its prompt cache on, the same request can get different replies.
                body["cache_prompt"] = json!(false);
            }
            _ => {}
        }
        without_nulls(body)
    }

    fn join(&self, events: &[Value]) -> Result<Value, Failure> {
        let text = |field: &str| joined(events, &format!("/choices/0/delta/{field}"));
        let content: String = events.iter().map(|event| content(&event["choices"][0]["delta"])).collect();
        let message = json!({
            "content": content,
            "reasoning": text("reasoning"),
            "reasoning_content": text("reasoning_content"),
            "refusal": text("refusal"),
        });
        let choice = json!({
            "message": message,
            "finish_reason": latest(events, "/choices/0/finish_reason").ok_or_else(ended_early)?,
            "logprobs": {"content": gathered(events, "/choices/0/logprobs/content")},
        });
        Ok(json!({"choices": [choice], "usage": latest(events, "/usage")}))
    }

    fn hides_thinking(&self, reply: &Value) -> bool {
        let usage = &reply["usage"];
        let shown = count(&usage["prompt_tokens"]).saturating_add(count(&usage["completion_tokens"]));
        count(&usage["completion_tokens_details"]["reasoning_tokens"]) > 0 || count(&usage["total_tokens"]) > shown
    }

    fn read(&self, reply: &Value, wire: &Wire) -> Result<Reply, Failure> {
        let choice = &reply["choices"][0];
        let message = &choice["message"];
        if choice["finish_reason"] == "content_filter" {
            return Err(Failure::Declined("a content filter stopped it".to_owned()));
        }
        if let Some(refusal) = nonempty(&message["refusal"]) {
            return Err(Failure::Declined(one_line(&refusal)));
        }
        if !message.is_object() || choice["finish_reason"] == "error" {
            return Err(missing("choices[0].message"));
        }
        let mut text = content(message);
        let mut thinking = nonempty(&message["reasoning"]).or_else(|| nonempty(&message["reasoning_content"]));
        // llama-server holds the thinking to a grammar too, and then files the whole reply under it.
        if text.is_empty() && wire.grammar.is_some() && wire.settings.provider == Provider::LlamaServer {
            text = thinking.take().unwrap_or_default();
        }
        let usage = &reply["usage"];
        let input_tokens = count(&usage["prompt_tokens"]);
        // Gemini counts thinking only in the total.
        let beyond_input = count(&usage["total_tokens"]).saturating_sub(input_tokens);
        Ok(Reply {
            text,
            thinking,
            // Only a server that has no such field at all is taken at its word.
            cut_off: choice.get("finish_reason").is_some_and(|reason| {
                !NORMAL_ENDS.iter().any(|normal| normal.eq_ignore_ascii_case(reason.as_str().unwrap_or_default()))
            }),
            finish_reason: nonempty(&choice["finish_reason"]),
            usage: Usage {
                input_tokens,
                output_tokens: count(&usage["completion_tokens"]).max(beyond_input),
                cached_input_tokens: count(&usage["prompt_tokens_details"]["cached_tokens"]),
                cache_write_tokens: count(&usage["prompt_tokens_details"]["cache_write_tokens"]),
            },
            tokens: tokens(&choice["logprobs"]["content"]),
            ..Reply::default()
        })
    }
}

fn content(message: &Value) -> String {
    match &message["content"] {
        Value::Array(blocks) => join_blocks(blocks, "text"),
        content => nonempty(content).unwrap_or_default(),
    }
}

/// Whether every object requires all of its properties and allows no others, as strict mode demands.
fn is_closed(schema: &Value) -> bool {
    match schema {
        Value::Array(items) => items.iter().all(is_closed),
        Value::Object(fields) => {
            let required = schema["required"].as_array().map_or(0, Vec::len);
            let properties = schema["properties"].as_object().map_or(0, Map::len);
            let closed = schema["additionalProperties"] == false && required == properties;
            (closed || schema["type"] != "object") && fields.values().all(is_closed)
        }
        _ => true,
    }
}
