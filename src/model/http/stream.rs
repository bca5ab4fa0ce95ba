//! Reads a streamed reply, which is server-sent events or, from Ollama, JSON Lines.

use std::time::Duration;

use reqwest::Response;
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use super::failure::{Failure, REPLY_MEGABYTES, error_in};
use super::protocol::Protocol;

/// A response's body, which must arrive by the deadline. Each event of a stream moves that on by `patience`.
pub(super) async fn receive(
    response: &mut Response,
    mut deadline: Instant,
    patience: Duration,
) -> Result<String, Failure> {
    let (mut bytes, mut scanned) = (Vec::new(), 0);
    while let Some(chunk) = timeout_at(deadline, response.chunk()).await?? {
        if bytes.len() + chunk.len() > REPLY_MEGABYTES << 20 {
            return Err(Failure::TooLarge);
        }
        bytes.extend_from_slice(&chunk);
        if let Some(newline) = chunk.iter().rposition(|&byte| byte == b'\n') {
            let end = bytes.len() - chunk.len() + newline;
            if String::from_utf8_lossy(&bytes[scanned..end]).lines().any(|line| event(line).is_some()) {
                deadline = Instant::now() + patience;
            }
            scanned = end;
        }
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The JSON of a line that is an event. Other lines name an event, end the stream or keep the connection open.
fn event(line: &str) -> Option<&str> {
    Some(line.strip_prefix("data:").unwrap_or(line).trim()).filter(|data| data.starts_with('{'))
}

/// The reply to a request for a stream, as if it had come whole. Some servers send it whole anyway.
pub(super) fn whole(text: String, protocol: &dyn Protocol) -> Result<String, Failure> {
    if serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok() {
        return Ok(text);
    }
    let events: Vec<Value> = text.lines().filter_map(event).map(serde_json::from_str).collect::<Result<_, _>>()?;
    match events.iter().find(|event| error_in(event).is_some()) {
        Some(error) => Ok(error.to_string()),
        None if events.is_empty() => Ok(text),
        None => Ok(protocol.join(&events)?.to_string()),
    }
}
