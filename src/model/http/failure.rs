//! What can go wrong with a request, and what each server's errors mean.

use std::error::Error;
use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use serde_json::Value;

/// The most characters of a server's message that are passed on.
const MESSAGE_LENGTH: usize = 300;
pub(super) const REPLY_MEGABYTES: usize = 32;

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

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        if error.is_connect() { Self::Unreachable(root_cause(error)) } else { Self::Garbled(root_cause(error)) }
    }
}

impl From<tokio::time::error::Elapsed> for Failure {
    fn from(_: tokio::time::error::Elapsed) -> Self {
        Self::TimedOut
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::Garbled(format!("not JSON: {error}"))
    }
}

pub(super) fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let mut cause: &dyn Error = &error;
    while let Some(source) = cause.source() {
        cause = source;
    }
    one_line(&cause.to_string())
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
    /// A filter objects to this one prompt.
    Moderation,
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
        let error = error_object(&json);
        let mut message = message_of(error).unwrap_or(body).to_owned();
        // A gateway's own message only says that the provider behind it failed.
        let raw = &error["metadata"]["raw"];
        let parsed = raw.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        let upstream = error_object(parsed.as_ref().unwrap_or(raw));
        if !raw.is_null() {
            message += &format!(": {}", message_of(upstream).map_or_else(|| upstream.to_string(), str::to_owned));
        }
        let codes = [&error["code"], &error["type"], &error["details"]["error_code"]].map(Value::as_str);
        let cause = match (cause(status, &codes, &message.to_lowercase()), header(headers, "x-should-retry")) {
            _ if !error["metadata"]["reasons"].is_null() => Cause::Moderation,
            _ if is_daily_quota(error) => Cause::Quota,
            (Cause::BadRequest, Some("true")) => Cause::Passing,
            (Cause::Passing | Cause::RateLimit, Some("false")) => Cause::BadRequest,
            (cause, _) => cause,
        };
        let field = error["param"].as_str().or(upstream["param"].as_str()).map(str::to_owned);
        let wait = requested_wait(headers).or_else(|| retry_delay(error));
        Self { status, message: one_line(&message), field, cause, wait }
    }
}

/// The error in a body, which Ollama and some gateways send late and so under status 200.
pub(super) fn error_in(body: &Value) -> Option<&Value> {
    [&body["error"], &body["choices"][0]["error"]].into_iter().find(|error| !error.is_null())
}

/// Gemini wraps its error in an array, and vLLM has had the fields at the top level.
fn error_object(body: &Value) -> &Value {
    let outer = body.get(0).unwrap_or(body);
    error_in(outer).unwrap_or(outer)
}

fn message_of(error: &Value) -> Option<&str> {
    [error, &error["message"], &error["detail"]].into_iter().find_map(Value::as_str)
}

fn members(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Gemini words a limit for the day just like one for the minute, and even suggests a short wait.
fn is_daily_quota(error: &Value) -> bool {
    let mut violations = members(&error["details"]).flat_map(|detail| members(&detail["violations"]));
    violations.any(|violation| violation["quotaId"].as_str().is_some_and(|id| id.contains("PerDay")))
}

/// Gemini asks for its wait in the body.
fn retry_delay(error: &Value) -> Option<Duration> {
    let delay = members(&error["details"]).find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}

fn cause(status: u16, codes: &[Option<&str>], message: &str) -> Cause {
    let coded = |wanted: &[&str]| codes.iter().flatten().any(|code| wanted.contains(code));
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    let too_long = [
        "context length",
        "context limit",
        "context window",
        "context size",
        "prompt is too long",
        "input token count",
    ];
    match status {
        _ if coded(&["insufficient_quota", "enforced_spend_limit_reached", "billing_error"]) => Cause::Quota,
        _ if coded(&["context_length_exceeded", "exceed_context_size_error"]) => Cause::Overflow,
        _ if coded(&["model_not_found"]) => Cause::NotFound,
        300..=399 => Cause::Redirect,
        400 | 403 if coded(&["content_filter"]) || says(&["moderation", "flagged"]) => Cause::Moderation,
        400 | 429 if says(&["credit balance", "api usage limit"]) => Cause::Quota,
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
