//! The protocol against a real Ollama. `scripts/test-ollama` provides the server and runs these.

use serde_json::json;
use triplecheck::model::{Client, Model, ModelError, Settings};

use super::client::{ask, request};

const CONTEXT: u32 = 256;

fn settings() -> Settings {
    let variable = |name| std::env::var(name).expect("run this through scripts/test-ollama");
    let mut settings = Settings::new(&format!("ollama/{}", variable("TEST_OLLAMA_MODEL"))).unwrap();
    settings.base_url = Some(variable("TEST_OLLAMA_URL"));
    settings.context = Some(CONTEXT);
    // Ollama's threads wait for each other by spinning, which crawls on a busy machine.
    settings.add_request_field("options".into(), json!({"num_thread": 1}));
    settings
}

#[tokio::test]
#[ignore = "needs a real Ollama"]
async fn a_schema_binds_the_reply_and_usage_and_logprobs_come_back() {
    let client = Client::connect(settings()).await.unwrap();
    assert!(client.is_small().await);
    assert_eq!(client.description().digest.as_ref().map(String::len), Some(64));

    let mut request = request("What is the capital of France?");
    request.schema = Some(json!({"type": "string", "enum": ["zebra quilt", "walrus kite"]}));
    request.top_logprobs = Some(5);
    let reply = client.complete(&request).await.unwrap();
    let choice: String = serde_json::from_str(&reply.text).unwrap();
    assert!(["zebra quilt", "walrus kite"].contains(&choice.as_str()) && !reply.cut_off, "{reply:?}");
    assert!(reply.usage.input_tokens > 10 && reply.usage.output_tokens > 1, "{reply:?}");
    assert!(reply.tokens[0].logprob < 0.0 && reply.tokens[0].alternatives.len() == 5, "{reply:?}");
}

#[tokio::test]
#[ignore = "needs a real Ollama"]
async fn a_streamed_reply_comes_back_whole() {
    let mut request = request("What is the capital of France?");
    (request.schema, request.max_tokens) = (Some(json!({"enum": ["zebra quilt"]})), Some(20_000));
    let reply = ask(settings(), &request).await.unwrap();
    assert_eq!((reply.text.trim(), reply.cut_off, &reply.sent["stream"]), ("\"zebra quilt\"", false, &json!(true)));
    assert!(reply.usage.input_tokens > 10 && reply.usage.output_tokens > 1, "{reply:?}");
}

#[tokio::test]
#[ignore = "needs a real Ollama"]
async fn the_token_limit_cuts_a_reply_off() {
    let mut request = request("Tell a long story about a lighthouse.");
    request.max_tokens = Some(4);
    let reply = ask(settings(), &request).await.unwrap();
    assert_eq!((reply.cut_off, reply.usage.output_tokens), (true, 4), "{reply:?}");
}

#[tokio::test]
#[ignore = "needs a real Ollama"]
async fn a_full_context_cuts_a_reply_off() {
    let mut request = request(&format!("Copy this: {}", "red fox ".repeat(100)));
    request.schema = Some(json!({"type": "array", "items": {"enum": ["red fox"]}, "minItems": 60}));
    let reply = ask(settings(), &request).await.unwrap();
    assert!(reply.cut_off, "{reply:?}");
    assert!(reply.usage.input_tokens + reply.usage.output_tokens <= u64::from(CONTEXT) + 1, "{reply:?}");
}

#[tokio::test]
#[ignore = "needs a real Ollama"]
async fn a_prompt_past_the_context_is_an_overflow() {
    let outcome = ask(settings(), &request(&"red fox ".repeat(400))).await;
    assert!(matches!(outcome, Err(ModelError::Overflow(_))), "{outcome:?}");
}

#[tokio::test]
#[ignore = "needs a real Ollama"]
async fn an_unknown_model_is_fatal() {
    let mut settings = settings();
    settings.name = "never-imported".into();
    let outcome = ask(settings, &request("Hello.")).await;
    assert!(matches!(&outcome, Err(ModelError::Fatal(message)) if message.contains("ollama pull")), "{outcome:?}");
}
