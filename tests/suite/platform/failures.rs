//! Retries, rate limits, and errors that say what to do.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};
use std::time::Duration;

use futures::future::join_all;
use serde_json::{Value, json};
use triplecheck::model::{Client, Model, ModelError};

use super::client::{ask, request, settings, with_notices};
use crate::support::{Response, Server};

const KEY: &str = "sk-made-up-for-this-test";

/// The error for a response, which must not be tried again.
async fn error_for(provider: &str, response: Response) -> ModelError {
    let server = Server::replying([response]);
    let mut settings = settings(provider, &server);
    settings.key = Some(KEY.into());
    let error = ask(settings, &request("Go.")).await.unwrap_err();
    assert_eq!(server.request_count(), 1, "{error}");
    assert!(!error.to_string().contains(char::is_control), "{error:?}");
    error
}

fn error(status: u16, error: Value) -> Response {
    Response::json(status, json!({"error": error}))
}

fn gemini_quota(id: &str) -> Response {
    let details = json!([{"violations": [{"quotaId": id}]}, {"retryDelay": "0.1s"}]);
    Response::json(429, json!([{"error": {"code": 429, "message": "You exceeded your quota.", "details": details}}]))
}

#[tokio::test]
async fn geminis_quota_for_a_minute_is_waited_out() {
    let server = Server::replying([gemini_quota("GenerateRequestsPerMinutePerProjectPerModel"), "at last".into()]);
    let (settings, notices) = with_notices(settings("gemini", &server));
    assert_eq!(ask(settings, &request("Go.")).await.unwrap().text, "at last");
    assert!(notices.lock().unwrap()[0].ends_with("in 0.1 s"));
}

#[tokio::test]
async fn a_moderated_prompt_fails_alone() {
    for response in [
        error(
            403,
            json!({"code": 403, "message": "No.", "metadata": {"reasons": ["violence"], "flagged_input": "Go"}}),
        ),
        error(400, json!({"code": "content_filter", "message": "No.", "param": "prompt"})),
    ] {
        let error = error_for("openai", response).await;
        assert!(matches!(&error, ModelError::Failed(message) if message.contains("a filter")), "{error:?}");
    }
}

#[tokio::test]
async fn a_gateway_passes_on_the_real_reason() {
    let inner = json!({"error": {"message": "Roles must alternate."}});
    for raw in [json!("Roles must alternate."), json!(inner.to_string()), inner] {
        let outer = json!({"code": 400, "message": "Provider returned error", "metadata": {"raw": raw}});
        for response in [error(400, outer.clone()), Response::json(200, json!({"choices": [{"error": outer}]}))] {
            let error = error_for("openai", response).await.to_string();
            assert!(error.contains("(Provider returned error: Roles must alternate.)"), "{error}");
        }
    }
}

#[tokio::test]
async fn hopeless_errors_stop_at_once_and_say_what_to_do() {
    let spend_limit = json!({"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}});
    for (provider, response, advice) in [
        ("openai", error(401, json!({"message": "Bad\nkey\u{1b}[2J"})), "OPENAI_API_KEY"),
        ("anthropic", error(401, json!({"message": "invalid x-api-key"})), "ANTHROPIC_API_KEY"),
        (
            "gemini",
            Response::json(400, json!([{"error": {"code": 400, "message": "API key not valid"}}])),
            "GEMINI_API_KEY",
        ),
        ("ollama", error(404, json!("model 'scripted' not found")), "ollama pull scripted"),
        ("openai", error(404, json!({"code": "model_not_found"})), "model name"),
        ("openai", error(429, json!({"code": "insufficient_quota"})), "quota"),
        ("anthropic", error(429, spend_limit), "quota"),
        ("anthropic", error(400, json!({"message": "You have reached your specified API usage limits."})), "quota"),
        ("anthropic", error(429, json!({"message": "You have reached your workspace API usage limits."})), "quota"),
        ("gemini", gemini_quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier"), "quota"),
        ("openai", Response::raw(429, "").with_header("retry-after", "3600"), "3600 s"),
        ("openai", Response::raw(503, "").with_header("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT"), "a wait of"),
        ("anthropic", Response::raw(307, "").with_header("location", "/elsewhere"), "final address"),
    ] {
        let error = error_for(provider, response).await;
        assert!(matches!(&error, ModelError::Fatal(message) if message.contains(advice)), "{advice}: {error:?}");
    }
}

#[tokio::test]
async fn each_servers_overflow_is_recognised() {
    for (provider, response) in [
        ("ollama", error(400, json!("the input length exceeds the context length"))),
        ("openai", error(400, json!({"code": "context_length_exceeded", "param": "messages"}))),
        ("vllm", Response::json(400, json!({"message": "maximum context length is 8, and you sent 9"}))),
        ("llama-server", error(500, json!({"code": 500, "type": "exceed_context_size_error", "n_ctx": 8}))),
        ("anthropic", error(400, json!({"message": "prompt is too long: 9 tokens > 8 maximum"}))),
    ] {
        assert!(matches!(error_for(provider, response).await, ModelError::Overflow(_)), "{provider}");
    }
}

#[tokio::test]
async fn a_huge_reply_and_a_forbidden_retry_fail_the_one_request() {
    let huge = error_for("openai", Response::raw(200, vec![b' '; 33 << 20])).await;
    assert!(matches!(huge, ModelError::Failed(message) if message.contains("32 MB")));
    let forbidden = error_for("openai", Response::error(500, "no").with_header("x-should-retry", "false")).await;
    assert!(matches!(forbidden, ModelError::Failed(_)));
}

#[tokio::test]
async fn a_key_that_the_server_echoes_goes_no_further() {
    let error = error_for("openai", Response::error(401, &format!("Incorrect key {KEY}"))).await;
    assert!(error.to_string().contains("Incorrect key [key]"), "{error}");

    let server = Server::start(|request| Response::text(&request.headers["authorization"]));
    let mut settings = settings("openai", &server);
    settings.key = Some(format!("{KEY}\n"));
    settings.base_url = Some(format!("{}/v1?token=hidden", server.url()));
    let client = Client::connect(settings).await.unwrap();
    assert_eq!(client.complete(&request("Go.")).await.unwrap().text, "Bearer [key]");
    assert_eq!(server.requests()[0].path, "/v1/chat/completions?token=hidden");
    let stored = serde_json::to_string(client.description()).unwrap();
    assert!(!stored.contains(KEY) && !stored.contains("hidden"), "{stored}");
}

#[tokio::test]
async fn passing_faults_are_retried_in_plain_sight() {
    let faults = [
        Response::error(408, "slow"),
        Response::error(409, "busy"),
        Response::error(429, "too many"),
        Response::error(529, "overloaded"),
        Response::error(400, "odd").with_header("x-should-retry", "true"),
        Response::error(200, "late error"),
        Response::raw(200, "{\"choices\": ["),
        Response::json(200, json!({"choices": []})),
        Response::Disconnect,
    ];
    let recover = async |fault: Response| {
        let server = Server::replying([fault.clone(), Response::text("at last")]);
        let (settings, notices) = with_notices(settings("openai", &server));
        assert_eq!(ask(settings, &request("Go.")).await.unwrap().text, "at last", "{fault:?}");
        let notices = notices.lock().unwrap();
        assert!(notices.len() == 1 && notices[0].contains("retry 1 of"), "{fault:?}: {notices:?}");
    };
    join_all(faults.map(recover)).await;
}

#[tokio::test]
async fn retries_end() {
    let server = Server::replying([Response::error(503, "queue full")]);
    let outcome = ask(settings("ollama", &server), &request("Go.")).await;
    assert!(matches!(outcome, Err(ModelError::Failed(message)) if message.contains("queue full")));
    assert_eq!(server.request_count(), 5);

    let server = Server::replying([Response::Hang]);
    let (mut settings, notices) = with_notices(settings("openai", &server));
    (settings.timeout, settings.retries) = (Duration::from_millis(200), 1);
    let outcome = ask(settings, &request("Go.")).await;
    assert!(matches!(outcome, Err(ModelError::Failed(message)) if message.contains("--timeout")));
    assert_eq!(notices.lock().unwrap().len(), 1);
}

#[tokio::test]
async fn a_server_that_is_down_is_fatal() {
    // The near end of a connection holds its port without listening on it, so no other test can take it.
    let server = Server::replying([""]);
    let held = std::net::TcpStream::connect(server.url().trim_start_matches("http://")).unwrap();
    for (provider, advice) in [("ollama", "ollama serve"), ("openai", "start the server")] {
        let mut settings = settings(provider, &server);
        settings.base_url = Some(format!("http://{}", held.local_addr().unwrap()));
        let outcome = ask(settings, &request("Go.")).await;
        assert!(matches!(&outcome, Err(ModelError::Fatal(message)) if message.contains(advice)), "{outcome:?}");
    }
}

#[tokio::test]
async fn concurrency_is_reached_bounded_and_narrowed_by_rate_limits() {
    const WIDTH: usize = 3;
    let (together, in_flight, most) = (Barrier::new(WIDTH), AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let most_after_limit = Arc::clone(&most);
    let server = Server::start(move |request| {
        if request.index < WIDTH {
            together.wait();
            return Response::error(429, "too many");
        }
        most_after_limit.fetch_max(in_flight.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        std::thread::sleep(Duration::from_millis(20));
        in_flight.fetch_sub(1, Ordering::SeqCst);
        Response::text("done")
    });
    let mut settings = settings("openai", &server);
    settings.concurrency = WIDTH;
    let (client, request) = (Client::connect(settings).await.unwrap(), request("Go."));
    let replies = join_all((0..8).map(|_| client.complete(&request))).await;
    assert!(replies.iter().all(Result::is_ok));
    assert_eq!(most.load(Ordering::SeqCst), 1);
}
