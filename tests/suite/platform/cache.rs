//! The reply cache.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use triplecheck::model::{Client, Model, ModelError, Settings};

use super::client::{ask, request, settings};
use crate::support::{Response, Server};

fn counting() -> Server {
    Server::start(|request| Response::text(format!("reply {}", request.index)))
}

fn cached(provider: &str, server: &Server, folder: &Path) -> Settings {
    let mut settings = settings(provider, server);
    settings.cache = Some(folder.to_owned());
    settings
}

fn only_entry(folder: &Path) -> PathBuf {
    let only = |folder: &Path| folder.read_dir().unwrap().next().unwrap().unwrap().path();
    only(&only(folder))
}

#[tokio::test]
async fn the_key_holds_the_sample_and_the_settings() {
    let (server, folder) = (counting(), tempfile::tempdir().unwrap());
    let settings = cached("openai", &server, folder.path());
    let mut second_sample = request("Go.");
    second_sample.sample = 1;
    let mut other_seed = settings.clone();
    other_seed.seed = 5;

    for expected_cached in [false, true] {
        let calls = [(&settings, request("Go.")), (&settings, second_sample.clone()), (&other_seed, request("Go."))];
        for (index, (settings, request)) in calls.into_iter().enumerate() {
            let reply = ask(settings.clone(), &request).await.unwrap();
            assert_eq!((reply.text, reply.cached), (format!("reply {index}"), expected_cached));
        }
    }
    assert_eq!(server.request_count(), 3);
}

#[tokio::test]
async fn offline_needs_no_server_and_remembers_the_model() {
    let (server, folder) = (counting().with_parameter_size("1.7B"), tempfile::tempdir().unwrap());
    let mut settings = cached("ollama", &server, folder.path());
    ask(settings.clone(), &request("Go.")).await.unwrap();

    settings.offline = true;
    let client = Client::connect(settings).await.unwrap();
    assert!(client.is_small().await);
    assert_eq!(client.complete(&request("Go.")).await.unwrap().text, "reply 0");
    assert!(matches!(client.complete(&request("New.")).await, Err(ModelError::Failed(_))));
    assert_eq!(server.request_count(), 1);
}

#[tokio::test]
async fn a_damaged_entry_is_replaced_and_a_newer_one_refused() {
    let (server, folder) = (counting(), tempfile::tempdir().unwrap());
    let settings = cached("openai", &server, folder.path());
    ask(settings.clone(), &request("Go.")).await.unwrap();
    let entry = only_entry(folder.path());

    std::fs::write(&entry, "{\"version\": 1, \"val").unwrap();
    assert_eq!(ask(settings.clone(), &request("Go.")).await.unwrap().text, "reply 1");
    std::fs::write(&entry, "{\"version\": 2}").unwrap();
    let outcome = ask(settings, &request("Go.")).await;
    assert!(matches!(outcome, Err(ModelError::Fatal(message)) if message.contains("format 2")));
}

#[tokio::test]
async fn only_a_known_end_is_complete_and_no_accident_is_kept() {
    let choice =
        |text: &str, reason: Value| json!({"choices": [{"message": {"content": text}, "finish_reason": reason}]});
    for (provider, body, is_complete, is_kept) in [
        ("vllm", choice("Answer: 4", json!("stop")), true, true),
        ("vllm", choice("Answer: 4", json!("length")), false, true),
        ("vllm", choice("Answer: 4", json!("abort")), false, false),
        ("vllm", choice("Answer: 4", json!("repetition")), false, false),
        ("openai", choice("Answer: 4", json!("model_length")), false, false),
        ("openai", choice("Answer: 4", Value::Null), false, false),
        ("gemini", choice("Answer: 4", json!("content_filter: RECITATION")), false, false),
        ("openai", choice(" ", json!("stop")), true, false),
        ("ollama", json!({"message": {"content": "4 4 4"}, "done": false}), false, false),
        ("anthropic", json!({"content": [{"type": "text", "text": "4"}], "stop_reason": "pause_turn"}), false, false),
    ] {
        let (server, folder) = (Server::replying([Response::json(200, body.clone())]), tempfile::tempdir().unwrap());
        let client = Client::connect(cached(provider, &server, folder.path())).await.unwrap();
        assert_eq!(client.complete(&request("Go.")).await.unwrap().cut_off, !is_complete, "{body}");
        assert_eq!(client.complete(&request("Go.")).await.unwrap().cached, is_kept, "{body}");
    }
}

#[tokio::test]
async fn samples_that_the_first_release_numbered_in_thousands_are_found() {
    let (server, folder) = (counting(), tempfile::tempdir().unwrap());
    let settings = cached("openai", &server, folder.path());
    let mut request = request("Go.");
    request.sample = 2000;
    ask(settings.clone(), &request).await.unwrap();
    std::fs::write(only_entry(folder.path()), r#"{"version": 1, "value": {"text": "stored"}}"#).unwrap();
    request.sample = 2;
    assert_eq!(ask(settings, &request).await.unwrap().text, "stored");
}
