//! The reply cache.

use std::path::{Path, PathBuf};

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
