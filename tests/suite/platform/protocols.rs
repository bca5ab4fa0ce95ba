//! What each provider is sent, and how its replies are read.

use serde_json::{Value, json};
use triplecheck::model::{Client, Model, ModelError, Request};

use super::client::{ask, request, settings, with_notices};
use crate::support::{Response, Server};

fn constrained() -> Request {
    let mut request = request("Pick one.");
    request.schema = Some(json!({"type": "string", "enum": ["yes", "no"]}));
    request.top_logprobs = Some(50);
    request.max_tokens = Some(30);
    request
}

fn answering(body: Value) -> Server {
    Server::replying([Response::json(200, body)])
}

#[tokio::test]
async fn every_provider_reports_text_usage_and_cut_off() {
    for provider in ["ollama", "openai", "anthropic", "gemini", "vllm", "llama-server"] {
        let server = Server::replying([Response::text("whole"), Response::CutOff("half".into())]);
        let client = Client::connect(settings(provider, &server)).await.unwrap();
        let whole = client.complete(&request("Go.")).await.unwrap();
        assert_eq!((whole.text.as_str(), whole.cut_off), ("whole", false), "{provider}");
        assert_eq!((whole.usage.input_tokens, whole.usage.output_tokens), (10, 5), "{provider}");
        assert!(client.complete(&request("Go.")).await.unwrap().cut_off, "{provider}");
        assert_eq!(server.requests()[0].prompt(), "Be brief.\nGo.", "{provider}");
    }
}

#[tokio::test]
async fn ollama_is_told_not_to_drop_tokens() {
    let server = Server::replying(["\"yes\""]);
    let mut settings = settings("ollama", &server);
    settings.context = Some(2048);
    settings.seed = 7;
    settings.think = Some("off".into());
    settings.add_request_field("options".into(), json!({"num_thread": 1}));
    let mut request = constrained();
    request.sample = 2;
    ask(settings, &request).await.unwrap();

    let sent = &server.requests()[0];
    assert_eq!(sent.path, "/api/chat");
    for field in ["stream", "truncate", "shift", "think"] {
        assert_eq!(sent.body[field], false, "{field}");
    }
    let options = json!({"num_ctx": 2048, "num_predict": 30, "temperature": 0.7, "seed": 9, "repeat_penalty": 1.0, "num_thread": 1});
    assert_eq!(sent.body["options"], options);
    assert_eq!(sent.schema(), request.schema.as_ref());
    assert_eq!((&sent.body["logprobs"], &sent.body["top_logprobs"]), (&json!(true), &json!(20)));
}

#[tokio::test]
async fn an_ollama_reply_that_is_not_done_is_cut_off() {
    let server = answering(json!({
        "message": {"content": "a a a", "thinking": "hm"},
        "done": false,
        "logprobs": [{"token": "a", "logprob": -0.5, "top_logprobs": [{"token": "b", "logprob": -1.5}]}],
    }));
    let reply = ask(settings("ollama", &server), &request("Go.")).await.unwrap();
    assert!(reply.cut_off);
    assert_eq!(reply.thinking.as_deref(), Some("hm"));
    assert_eq!((reply.tokens[0].logprob, &reply.tokens[0].alternatives), (-0.5, &vec![("b".to_owned(), -1.5)]));
}

#[tokio::test]
async fn ollama_tells_which_models_are_small() {
    for (size, small) in
        [("134.52M", true), ("1.7B", true), ("4.3B", true), ("7.6B", false), ("1.0T", false), ("", false)]
    {
        let server = Server::replying([""]).with_parameter_size(size);
        let client = Client::connect(settings("ollama", &server)).await.unwrap();
        assert_eq!(client.is_small().await, small, "{size}");
        assert_eq!(client.description().digest, Some("5c21".repeat(16)));
    }
}

#[tokio::test]
async fn a_reasoning_model_is_learnt_once() {
    let server = Server::start(|request| {
        let refuse =
            |param, code| Response::json(400, json!({"error": {"message": "No.", "param": param, "code": code}}));
        if request.body.get("max_tokens").is_some() {
            refuse("max_tokens", "unsupported_parameter")
        } else if request.body.get("temperature").is_some() {
            refuse("temperature", "unsupported_value")
        } else {
            Response::text("thought through")
        }
    });
    let (settings, notices) = with_notices(settings("openai", &server));
    let client = Client::connect(settings.clone()).await.unwrap();
    let mut request = request("Go.");
    request.max_tokens = Some(500);
    for _ in 0..2 {
        assert_eq!(client.complete(&request).await.unwrap().text, "thought through");
    }
    assert_eq!(server.request_count(), 4);
    assert_eq!(server.requests()[3].body["max_completion_tokens"], 500);
    assert_eq!(notices.lock().unwrap().len(), 2);

    // A temperature that the user chose is never dropped.
    let mut chosen = settings;
    chosen.temperature = Some(0.2);
    assert!(
        matches!(ask(chosen, &request).await, Err(ModelError::Fatal(message)) if message.contains("--temperature"))
    );
}

#[tokio::test]
async fn openai_gets_a_named_schema_that_is_strict_where_it_can_be() {
    let server = Server::replying(["{}"]);
    let mut loose = constrained();
    loose.schema = Some(json!({"type": "object", "properties": {"a": {"type": "string"}}}));
    for request in [constrained(), loose] {
        ask(settings("openai", &server), &request).await.unwrap();
    }
    let formats: Vec<Value> = server.requests().iter().map(|sent| sent.body["response_format"].clone()).collect();
    assert_eq!(formats[0]["json_schema"]["name"], "reply");
    assert_eq!(formats[0]["json_schema"]["schema"]["properties"]["answer"]["enum"], json!(["yes", "no"]));
    assert_eq!([&formats[0]["json_schema"]["strict"], &formats[1]["json_schema"]["strict"]], [true, false]);
}

#[tokio::test]
async fn a_refused_schema_goes_into_the_prompt() {
    let server = Server::start(|request| match request.schema() {
        Some(_) => Response::json(500, json!({"error": "invalid JSON schema in format"})),
        None => Response::text("Yes, I think."),
    });
    let (settings, notices) = with_notices(settings("ollama", &server));
    ask(settings, &constrained()).await.unwrap();
    assert_eq!(server.request_count(), 2);
    assert!(server.requests()[1].last_message().contains(r#""enum":["yes","no"]"#));
    assert!(notices.lock().unwrap()[1].contains("not held to"));
}

#[tokio::test]
async fn gemini_is_spared_the_fields_that_it_does_not_know() {
    let server = Server::start(|request| {
        match ["seed", "logprobs"].into_iter().find(|field| request.body.get(field).is_some()) {
            Some(field) => {
                let message = format!("Invalid JSON payload received. Unknown name \"{field}\": Cannot find field.");
                Response::json(400, json!([{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}]))
            }
            None => Response::text("\"yes\""),
        }
    });
    assert_eq!(ask(settings("gemini", &server), &constrained()).await.unwrap().text, "\"yes\"");
    assert_eq!(server.request_count(), 3);
}

#[tokio::test]
async fn a_grammar_goes_where_each_server_reads_it() {
    let grammar = "root ::= \"yes\"";
    let mut request = constrained();
    request.grammar = Some(grammar.into());
    let server = answering(json!({"choices": [{"message": {"content": null, "reasoning_content": "yes"}}]}));

    let llama = ask(settings("llama-server", &server), &request).await.unwrap();
    assert_eq!((llama.text.as_str(), llama.thinking), ("yes", None));
    let vllm = ask(settings("vllm", &server), &request).await.unwrap();
    assert_eq!((vllm.text.as_str(), vllm.thinking.as_deref()), ("", Some("yes")));
    ask(settings("openai", &server), &request).await.unwrap();

    let sent = server.requests();
    assert_eq!((&sent[0].body["grammar"], &sent[0].body["cache_prompt"]), (&json!(grammar), &json!(false)));
    assert_eq!(sent[1].body["structured_outputs"], json!({"grammar": grammar}));
    assert_eq!(sent.iter().map(|sent| sent.schema().is_some()).collect::<Vec<_>>(), [false, false, true]);
    assert!(!sent[2].body.to_string().contains("root"));
}

#[tokio::test]
async fn anthropic_gets_its_own_shape() {
    let server = answering(json!({
        "content": [
            {"type": "thinking", "thinking": "hm"},
            {"type": "text", "text": "one "},
            {"type": "redacted_thinking", "data": "x"},
            {"type": "text", "text": "two"},
        ],
        "stop_reason": "model_context_window_exceeded",
        "usage": {"input_tokens": 3, "cache_creation_input_tokens": null, "cache_read_input_tokens": 40, "output_tokens": 2},
    }));
    let mut settings = settings("anthropic", &server);
    settings.key = Some("made-up-key".into());
    let reply = ask(settings, &constrained()).await.unwrap();
    assert_eq!((reply.text.as_str(), reply.thinking.as_deref()), ("one two", Some("hm")));
    assert_eq!((reply.cut_off, reply.usage.input_tokens), (true, 43));

    let sent = &server.requests()[0];
    assert_eq!(sent.path, "/v1/messages");
    assert_eq!([&sent.headers["x-api-key"], &sent.headers["anthropic-version"]], ["made-up-key", "2023-06-01"]);
    let fields: Vec<&String> = sent.body.as_object().unwrap().keys().collect();
    assert_eq!(fields, ["model", "system", "messages", "max_tokens", "output_config"]);
    assert_eq!(sent.body["messages"], json!([{"role": "user", "content": "Pick one."}]));
}

#[tokio::test]
async fn a_refusal_is_no_reply() {
    for (provider, body) in [
        ("openai", json!({"choices": [{"message": {"content": null, "refusal": "I will not."}}]})),
        ("openai", json!({"choices": [{"message": {"content": "par"}, "finish_reason": "content_filter"}]})),
        ("anthropic", json!({"content": [], "stop_reason": "refusal"})),
    ] {
        let server = answering(body);
        let outcome = ask(settings(provider, &server), &request("Go.")).await;
        assert!(matches!(outcome, Err(ModelError::Failed(message)) if message.contains("declined")));
        assert_eq!(server.request_count(), 1);
    }
}
