//! Long replies, which are streamed.

use std::time::Duration;

use serde_json::{Value, json};
use triplecheck::model::{ModelError, Settings};

use super::client::{ask, request, settings};
use crate::support::{Response, Server};

fn long(provider: &str, server: &Server) -> Settings {
    let mut settings = settings(provider, server);
    (settings.max_tokens, settings.retries) = (Some(20_000), 0);
    settings
}

fn event(data: &Value) -> String {
    format!("event: any\r\ndata: {data}\r\n\r\n")
}

fn delta(delta: Value, reason: Option<&str>) -> String {
    event(&json!({"choices": [{"delta": delta, "finish_reason": reason}], "usage": null}))
}

fn streams() -> [(&'static str, Vec<String>); 3] {
    let openai = vec![
        ": waiting\n\n".to_owned(),
        delta(json!({"role": "assistant", "content": null, "reasoning_content": "Hm."}), None),
        delta(json!({"content": "Zo"}), None),
        delta(json!({"content": "ë"}), None),
        delta(json!({}), Some("stop")),
        event(&json!({"choices": [], "usage": {"prompt_tokens": 7, "completion_tokens": 3}})) + "data: [DONE]\n\n",
    ];
    let anthropic = [
        json!({"type": "message_start", "message": {"usage": {"input_tokens": 2, "cache_read_input_tokens": 5, "output_tokens": 1}}}),
        json!({"type": "content_block_delta", "delta": {"type": "thinking_delta", "thinking": "Hm."}}),
        json!({"type": "content_block_delta", "delta": {"type": "text_delta", "text": "Zo"}}),
        json!({"type": "content_block_delta", "delta": {"type": "text_delta", "text": "ë"}}),
        json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"input_tokens": null, "output_tokens": 3}}),
    ];
    let ollama = [
        json!({"message": {"content": "", "thinking": "H"}, "done": false}),
        json!({"message": {"content": "", "thinking": "m."}, "done": false}),
        json!({"message": {"content": "Zo"}, "done": false}),
        json!({"message": {"content": "ë"}, "done": false}),
        json!({"message": {"content": ""}, "done": true, "done_reason": "stop", "prompt_eval_count": 7, "eval_count": 3}),
    ];
    [
        ("openai", openai),
        ("anthropic", anthropic.iter().map(event).collect()),
        ("ollama", ollama.iter().map(|line| format!("{line}\n")).collect()),
    ]
}

#[tokio::test]
async fn a_stream_reads_like_a_whole_reply() {
    for (provider, pieces) in streams() {
        let server = Server::replying([Response::Trickle(pieces, Duration::ZERO)]);
        let reply = ask(long(provider, &server), &request("Go.")).await.unwrap();
        assert_eq!((reply.text.as_str(), reply.thinking.as_deref(), reply.cut_off), ("Zoë", Some("Hm."), false));
        assert_eq!((reply.usage.input_tokens, reply.usage.output_tokens), (7, 3), "{provider}");
        assert_eq!(server.requests()[0].body["stream"], true, "{provider}");
    }
}

#[tokio::test]
async fn a_stream_that_breaks_off_is_never_complete() {
    for (provider, pieces) in streams() {
        let begun = pieces[..4].concat();
        let server = Server::replying([Response::raw(200, begun.clone())]);
        let outcome = ask(long(provider, &server), &request("Go.")).await;
        assert!(!outcome.is_ok_and(|reply| !reply.cut_off), "{provider}");

        let server =
            Server::replying([Response::raw(200, begun + &event(&json!({"error": {"message": "Overloaded"}})))]);
        let outcome = ask(long(provider, &server), &request("Go.")).await;
        assert!(matches!(outcome, Err(ModelError::Failed(message)) if message.contains("Overloaded")), "{provider}");
    }
}

#[tokio::test]
async fn only_events_put_off_the_time_out() {
    let outcome = async |piece: String| {
        let pieces = [vec![piece; 60], vec![delta(json!({}), Some("stop"))]].concat();
        let server = Server::replying([Response::Trickle(pieces, Duration::from_millis(50))]);
        let mut settings = long("openai", &server);
        settings.timeout = Duration::from_secs(2);
        ask(settings, &request("Go.")).await
    };
    let (working, idling) = tokio::join!(outcome(delta(json!({"content": "a"}), None)), outcome(": waiting\n".into()));
    assert_eq!(working.unwrap().text.len(), 60);
    assert!(matches!(idling, Err(ModelError::Failed(message)) if message.contains("--timeout")));
}

#[tokio::test]
async fn a_key_that_is_echoed_in_pieces_goes_no_further() {
    let pieces = [delta(json!({"content": "made-up-"}), None), delta(json!({"content": "test-key"}), Some("stop"))];
    let server = Server::replying([Response::raw(200, pieces.concat())]);
    let mut settings = long("openai", &server);
    settings.key = Some("made-up-test-key".into());
    assert_eq!(ask(settings, &request("Go.")).await.unwrap().text, "[key]");
}

#[tokio::test]
async fn a_server_that_will_not_stream_answers_whole() {
    let server = Server::start(|request| match request.body.get("stream") {
        Some(_) => Response::json(400, json!({"error": {"message": "Verify first.", "param": "stream"}})),
        None => "Done.".into(),
    });
    assert_eq!(ask(long("openai", &server), &request("Go.")).await.unwrap().text, "Done.");
}
