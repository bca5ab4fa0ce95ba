//! What can go wrong with a request, and what each server's errors mean.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use serde_json::Value;

/// The most characters of a server's message that are passed on.
const MESSAGE_LENGTH: usize = 300;

#[derive(Debug)]
pub(super) enum Failure {
    Unreachable(String),
    TimedOut,
    /// The connection broke, or the reply was not what the protocol promises.
    Garbled(String),
    TooLarge,
    /// The model, or a filter in front of it, would not answer.
    Declined(String),
    Rejected(Rejection),
}

/// An error that the server reported.
#[derive(Debug)]
pub(super) struct Rejection {
    pub status: u16,
    pub message: String,
    /// The request field that the server blames.
    pub field: Option<String>,
    pub cause: Cause,
    pub wait: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cause {
    Overflow,
    Quota,
    Key,
    NotFound,
    Redirect,
    Memory,
    RateLimit,
    /// A fault of the server's that may pass.
    Passing,
    BadRequest,
}

impl Rejection {
    pub fn read(status: u16, headers: &HeaderMap, body: &str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        // Gemini wraps its error in an array, and vLLM has had the fields at the top level.
        let outer = json.get(0).unwrap_or(&json);
        let error = outer.get("error").unwrap_or(outer);
        let message = [error, &error["message"], &error["detail"]].into_iter().find_map(Value::as_str).unwrap_or(body);
        let codes = [&error["code"], &error["type"], &error["details"]["error_code"]].map(Value::as_str);
        let cause = match (cause(status, &codes, &message.to_lowercase()), header(headers, "x-should-retry")) {
            (Cause::BadRequest, Some("true")) => Cause::Passing,
            (Cause::Passing | Cause::RateLimit, Some("false")) => Cause::BadRequest,
            (cause, _) => cause,
        };
        let field = error["param"].as_str().map(str::to_owned);
        Self { status, message: one_line(message), field, cause, wait: requested_wait(headers) }
    }
}

fn cause(status: u16, codes: &[Option<&str>], message: &str) -> Cause {
    let coded = |wanted: &[&str]| codes.iter().flatten().any(|code| wanted.contains(code));
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    let too_long = ["context length", "context window", "context size", "prompt is too long", "input token count"];
    match status {
        _ if coded(&["insufficient_quota", "enforced_spend_limit_reached", "billing_error"]) => Cause::Quota,
        _ if coded(&["context_length_exceeded", "exceed_context_size_error"]) => Cause::Overflow,
        _ if coded(&["model_not_found"]) => Cause::NotFound,
        300..=399 => Cause::Redirect,
        400 if says(&["credit balance"]) => Cause::Quota,
        400 if says(&["api key"]) => Cause::Key,
        400 | 422 | 500 if says(&too_long) => Cause::Overflow,
        402 => Cause::Quota,
        403 if says(&["logprobs"]) => Cause::BadRequest,
        401 | 403 => Cause::Key,
        404 | 405 => Cause::NotFound,
        413 => Cause::Overflow,
        429 => Cause::RateLimit,
        // Ollama answers 500 to these, and would again.
        500 if says(&["schema", "grammar", "for format"]) => Cause::BadRequest,
        500 if says(&["more system memory"]) => Cause::Memory,
        408 | 409 | 500.. => Cause::Passing,
        _ => Cause::BadRequest,
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

fn requested_wait(headers: &HeaderMap) -> Option<Duration> {
    let number = |name, per_second: f64| {
        Duration::try_from_secs_f64(header(headers, name)?.parse::<f64>().ok()? / per_second).ok()
    };
    number("retry-after-ms", 1000.0).or_else(|| number("retry-after", 1.0)).or_else(|| {
        let date = httpdate::parse_http_date(header(headers, "retry-after")?).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    })
}

/// A server's words as one short line that cannot drive a terminal.
pub(super) fn one_line(text: &str) -> String {
    let words =
        text.split(|letter: char| letter.is_whitespace() || letter.is_control()).filter(|word| !word.is_empty());
    let mut letters = words.flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let line: String = letters.by_ref().take(MESSAGE_LENGTH).collect();
    match letters.next() {
        Some(_) => line + "…",
        None if line.is_empty() => "no reason given".to_owned(),
        None => line,
    }
}
