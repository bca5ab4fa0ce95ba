//! Limits, temperatures and switches for models that think.

use serde_json::{Value, json};
use triplecheck::model::{Client, Model, ModelError, Request, Settings};

use super::client::{ask, request, settings};
use crate::support::{Response, Server};

fn choice() -> Request {
    let mut request = request("Pick one.");
    (request.schema, request.max_tokens) = (Some(json!({"enum": ["yes", "no"]})), Some(30));
    request
}

fn thinking(provider: &str, server: &Server, level: &str) -> Settings {
    let mut settings = settings(provider, server);
    settings.think = Some(level.to_owned());
    settings
}

/// What each request had at this place.
fn sent(server: &Server, pointer: &str) -> Value {
    server.requests().iter().map(|request| request.body.pointer(pointer).cloned().unwrap_or_default()).collect()
}

#[tokio::test]
async fn thinking_that_used_up_the_limit_gets_a_higher_one() {
    let openai = |message: Value, usage: Value| json!({"choices": [{"message": message, "finish_reason": "length"}], "usage": usage});
    let hidden = json!({"type": "thinking", "thinking": "", "signature": "x"});
    for (provider, cut_off) in [
        ("anthropic", json!({"content": [hidden, {"type": "text", "text": "So"}], "stop_reason": "max_tokens"})),
        ("vllm", openai(json!({"content": "So", "reasoning": "Hm."}), json!({}))),
        ("vllm", openai(json!({"content": "<think>Hm, hm, hm"}), json!({}))),
        ("openai", openai(json!({"content": ""}), json!({"completion_tokens": 8192}))),
        ("openai", openai(json!({"content": "So"}), json!({"completion_tokens_details": {"reasoning_tokens": 9}}))),
    ] {
        let server = Server::replying([Response::json(200, cut_off.clone()), "Done.".into()]);
        let client = Client::connect(settings(provider, &server)).await.unwrap();
        for request in [request("Go."), choice()] {
            assert_eq!(client.complete(&request).await.unwrap().text, "Done.", "{cut_off}");
        }
        assert_eq!(sent(&server, "/max_tokens"), json!([8192, 32_000, 32_000]), "{cut_off}");
        assert_eq!(sent(&server, "/temperature")[1], Value::Null, "{cut_off}");
    }
}

#[tokio::test]
async fn neither_rambling_nor_the_users_own_limit_gets_more_room() {
    let server = Server::replying([Response::CutOff("<think>\n</think>And so on".into())]);
    assert!(ask(settings("openai", &server), &request("Go.")).await.unwrap().cut_off);
    assert_eq!(server.request_count(), 1);

    let server = Server::replying([Response::CutOff(String::new())]);
    let mut capped = settings("openai", &server);
    capped.max_tokens = Some(40);
    assert!(ask(capped, &choice()).await.unwrap().cut_off);
    assert_eq!(sent(&server, "/max_tokens"), json!([40]));
}

#[tokio::test]
async fn a_thinking_model_keeps_its_temperature_and_the_reply_says_what_was_sent() {
    let server = Server::replying(["Done."]).with_thinking();
    let plain = ask(settings("openai", &server), &request("Go.")).await.unwrap();
    assert_eq!(json!(plain.sent), json!({"max_tokens": 8192, "temperature": 0.0, "seed": 0}));
    for settings in [settings("gemini", &server), thinking("vllm", &server, "on"), settings("ollama", &server)] {
        let sent = json!(ask(settings, &request("Go.")).await.unwrap().sent).to_string();
        assert!(sent.contains(":32000") && !sent.contains("temperature"), "{sent}");
    }
    let mut chosen = settings("gemini", &server);
    chosen.temperature = Some(0.2);
    assert_eq!(ask(chosen, &request("Go.")).await.unwrap().sent["temperature"], 0.2);
}

#[tokio::test]
async fn a_small_model_thinks_with_room_but_not_for_a_choice() {
    let server = Server::replying(["\"yes\""]).with_parameter_size("1.7B").with_thinking();
    let client = Client::connect(settings("ollama", &server)).await.unwrap();
    for request in [choice(), request("Go.")] {
        client.complete(&request).await.unwrap();
    }
    assert_eq!(sent(&server, "/think"), json!([false, null]));
    assert_eq!(sent(&server, "/options/num_predict"), json!([30, 32_000]));
}

#[tokio::test]
async fn a_model_that_keeps_to_a_schema_only_after_thinking_may_think() {
    let server = Server::start(|request| if request.body["think"] == false { "Well, yes" } else { "\"yes\"" }.into());
    let server = server.with_parameter_size("2B").with_thinking();
    let client = Client::connect(settings("ollama", &server)).await.unwrap();
    for _ in 0..2 {
        assert_eq!(client.complete(&choice()).await.unwrap().text, "\"yes\"");
    }
    assert_eq!(sent(&server, "/think"), json!([false, null, null]));
}

#[tokio::test]
async fn a_limit_that_is_too_high_for_the_server_gives_way() {
    for (provider, complaint, limits) in [
        ("anthropic", "max_tokens: N > 4096, the most output tokens allowed", json!([8192, 4096, 4096])),
        ("openai", "max_tokens must lie in [1, 4096]", json!([8192, null, null])),
        ("vllm", "The context length is 4096, but N are for the completion", json!([8192, null, 8192, null])),
    ] {
        let server = Server::start(move |request| match request.body["max_tokens"].as_u64() {
            Some(limit @ 4097..) => Response::error(400, &complaint.replace('N', &limit.to_string())),
            _ => "Done.".into(),
        });
        let client = Client::connect(settings(provider, &server)).await.unwrap();
        for _ in 0..2 {
            client.complete(&request("Go.")).await.unwrap();
        }
        assert_eq!(sent(&server, "/max_tokens"), limits, "{provider}");
    }
    let full = Server::replying([Response::error(400, "input length and max_tokens exceed context limit")]);
    assert!(matches!(ask(settings("anthropic", &full), &request("Go.")).await, Err(ModelError::Overflow(_))));
}

#[tokio::test]
async fn an_older_claude_gets_a_budget_below_its_limit() {
    let server = Server::start(|request| match request.body["thinking"]["type"].as_str() {
        Some("adaptive") => Response::error(400, "adaptive thinking is not supported on this model"),
        _ => "\"yes\"".into(),
    });
    let mut settings = thinking("anthropic", &server, "high");
    settings.max_tokens = Some(4000);
    ask(settings, &choice()).await.unwrap();
    let accepted = &server.requests()[1];
    assert_eq!(accepted.body["thinking"], json!({"type": "enabled", "budget_tokens": 3000}));
    assert!(accepted.schema().is_some() && accepted.body["output_config"].get("effort").is_none());
}

#[tokio::test]
async fn each_server_hears_of_thinking_in_its_own_words() {
    for (provider, level, pointer, expected) in [
        ("anthropic", "minimal", "/output_config/effort", json!("low")),
        ("anthropic", "on", "/output_config", Value::Null),
        ("llama-server", "off", "/chat_template_kwargs", json!({"enable_thinking": false})),
        ("llama-server", "low", "/chat_template_kwargs", json!({"enable_thinking": true, "reasoning_effort": "low"})),
        ("vllm", "off", "/chat_template_kwargs/enable_thinking", json!(false)),
        ("openai", "off", "/reasoning_effort", json!("none")),
        ("openai", "off", "/chat_template_kwargs", Value::Null),
        ("gemini", "max", "/reasoning_effort", json!("high")),
        ("ollama", "minimal", "/think", json!("low")),
    ] {
        let server = Server::replying(["Done."]);
        ask(thinking(provider, &server, level), &request("Go.")).await.unwrap();
        assert_eq!(sent(&server, pointer)[0], expected, "{provider} {level}");
    }
}

#[tokio::test]
async fn a_stop_sequence_that_ends_the_thinking_is_dropped() {
    let server = Server::start(|request| if request.body["stop"].is_array() { "<think>Try" } else { "Done." }.into());
    let mut request = request("Go.");
    request.stop = vec!["END".to_owned()];
    assert_eq!(ask(settings("vllm", &server), &request).await.unwrap().text, "Done.");
}
