//! HTTP with time-outs, a cap on the reply, and visible retries. Keys stay inside this file.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{RequestBuilder, Url};
use serde_json::{Map, Value};
use tokio::time::{Instant, timeout_at};

use super::failure::{Cause, Failure, REPLY_MEGABYTES, Rejection, error_in, root_cause};
use super::protocol::Protocol;
use super::provider::{Provider, is_loopback, shown};
use super::settings::Settings;
use super::stream;
use super::throttle::Throttle;
use crate::model::ModelError;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(15);
/// A longer one could overflow the clock.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(1 << 30);
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);
const LONGEST_REQUESTED_WAIT: Duration = Duration::from_secs(120);
/// A request that was too slow three times will be so again, and each try costs a whole time-out.
const TIMEOUT_RETRIES: u32 = 2;
/// Rate limits are routine in a long run, so they get this many times the retries.
const RATE_LIMIT_PATIENCE: u32 = 3;
/// Shorter keys are placeholders such as `EMPTY`, which a model may well write by itself.
const SHORTEST_REAL_KEY: usize = 12;
/// A header whose name has one of these holds a key. Others hold plain words, which a reply may contain too.
const SECRET_HEADERS: [&str; 5] = ["key", "auth", "token", "secret", "cookie"];

pub(super) struct Transport {
    http: reqwest::Client,
    url: Url,
    settings: Settings,
    throttle: Throttle,
    /// A server that has answered before may only be restarting.
    has_answered: AtomicBool,
}

impl Transport {
    pub fn new(settings: &Settings, url: Url) -> Result<Self, ModelError> {
        let mut settings = settings.clone();
        settings.key = settings.key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        let provider = settings.provider;
        if settings.key.is_none() && settings.headers.is_empty() && provider.is_hosted_at(&shown(&url)) {
            let variable = provider.key_variable();
            return Err(ModelError::Fatal(format!("set {variable}, or name your own server with --base-url")));
        }
        let builder = reqwest::Client::builder()
            .user_agent(concat!("triplecheck/", env!("CARGO_PKG_VERSION")))
            .default_headers(headers(&settings)?)
            .connect_timeout(CONNECT_TIMEOUT)
            // A redirect could carry the key and the prompt to another host.
            .redirect(reqwest::redirect::Policy::none())
            .tls_built_in_root_certs(url.scheme() == "https");
        let http = if is_loopback(&url) { builder.no_proxy() } else { builder }
            .build()
            .map_err(|error| ModelError::Fatal(format!("cannot set up HTTP: {}", root_cause(error))))?;
        let throttle = Throttle::new(settings.concurrency);
        Ok(Self { http, url, settings, throttle, has_answered: AtomicBool::new(false) })
    }

    fn endpoint(&self, path: &str) -> Url {
        let mut url = self.url.clone();
        url.set_path(&format!("{}{path}", self.url.path().trim_end_matches('/')));
        url
    }

    /// One quick attempt.
    pub async fn look_up(&self, path: &str, body: Option<Value>) -> Result<Value, Failure> {
        let url = self.endpoint(path);
        let request = if let Some(body) = body { self.http.post(url).json(&body) } else { self.http.get(url) };
        self.attempt(request, LOOKUP_TIMEOUT.min(self.settings.timeout), None).await
    }

    /// Posts until `read` accepts a reply, or trying again is pointless.
    pub async fn post<T>(
        &self,
        protocol: &dyn Protocol,
        body: &Map<String, Value>,
        read: impl Fn(&Value) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let backoff = ExponentialBuilder::new().with_min_delay(FIRST_WAIT).with_max_delay(LONGEST_BACKOFF);
        let mut backoff = backoff.with_jitter().without_max_times().build();
        let (mut faults, mut timeouts, mut rate_limits) = (0, 0, 0);
        loop {
            let slot = self.throttle.enter().await;
            let request = self.http.post(self.endpoint(protocol.path())).json(body);
            let streamed = (body.get("stream") == Some(&Value::Bool(true))).then_some(protocol);
            let failure =
                match self.attempt(request, self.settings.timeout, streamed).await.and_then(|reply| read(&reply)) {
                    Ok(value) => {
                        self.throttle.succeeded();
                        return Ok(value);
                    }
                    Err(failure) => failure,
                };

            let retries = self.settings.retries;
            let (cause, requested) = match &failure {
                Failure::Rejected(rejection) => (Some(rejection.cause), rejection.wait),
                _ => (None, None),
            };
            let (used, allowed) = match (&failure, cause) {
                _ if requested > Some(LONGEST_REQUESTED_WAIT) => return Err(failure),
                (_, Some(Cause::RateLimit)) => (&mut rate_limits, retries.saturating_mul(RATE_LIMIT_PATIENCE)),
                (Failure::TimedOut, _) => (&mut timeouts, retries.min(TIMEOUT_RETRIES)),
                (Failure::Garbled(_), _) | (_, Some(Cause::Passing)) => (&mut faults, retries),
                (Failure::Unreachable(_), _) if self.has_answered.load(Ordering::Relaxed) => (&mut faults, retries),
                _ => return Err(failure),
            };
            if *used >= allowed {
                return Err(failure);
            }
            *used += 1;

            let wait = requested.unwrap_or_else(|| backoff.next().unwrap_or(LONGEST_BACKOFF).min(LONGEST_BACKOFF));
            let what = self.what_happened(&failure);
            self.settings.notify(&format!("{what}; retry {used} of {allowed} in {:.1} s", wait.as_secs_f64()));
            if cause == Some(Cause::RateLimit) {
                self.throttle.back_off(slot, wait);
            } else {
                drop(slot);
                tokio::time::sleep(wait).await;
            }
        }
    }

    async fn attempt(
        &self,
        request: RequestBuilder,
        patience: Duration,
        streamed: Option<&dyn Protocol>,
    ) -> Result<Value, Failure> {
        let patience = patience.min(LONGEST_TIMEOUT);
        let deadline = Instant::now() + patience;
        let mut response = timeout_at(deadline, request.send()).await??;
        self.has_answered.store(true, Ordering::Relaxed);
        let mut text = stream::receive(&mut response, deadline, patience).await?;
        let succeeded = response.status().is_success();
        if let Some(protocol) = streamed.filter(|_| succeeded) {
            text = stream::whole(text, protocol)?;
        }
        for secret in self.secrets() {
            if secret.len() >= SHORTEST_REAL_KEY || (!succeeded && secret.len() > 4) {
                text = text.replace(secret, "[key]");
            }
        }
        let rejected = |status| Failure::Rejected(Rejection::read(status, response.headers(), &text));
        if !succeeded {
            return Err(rejected(response.status().as_u16()));
        }
        let reply: Value = serde_json::from_str(&text)?;
        match error_in(&reply) {
            Some(error) => Err(rejected(error["code"].as_u64().and_then(|code| code.try_into().ok()).unwrap_or(500))),
            None => Ok(reply),
        }
    }

    fn secrets(&self) -> impl Iterator<Item = &str> {
        let is_secret = |name: &str| SECRET_HEADERS.iter().any(|part| name.to_lowercase().contains(part));
        let headers = self.settings.headers.iter().filter(move |(name, _)| is_secret(name));
        let headers = headers.filter_map(|(_, value)| value.split_whitespace().next_back());
        [self.settings.key.as_deref(), self.url.password()].into_iter().flatten().chain(headers)
    }

    fn what_happened(&self, failure: &Failure) -> String {
        let url = shown(&self.url);
        match failure {
            Failure::Unreachable(reason) => format!("cannot reach {url} ({reason})"),
            Failure::TimedOut => format!("{url} gave no reply in {} s", self.settings.timeout.as_secs_f64()),
            Failure::Garbled(reason) => format!("{url} gave a broken reply ({reason})"),
            Failure::TooLarge => format!("{url} gave a reply of over {REPLY_MEGABYTES} MB"),
            Failure::Declined(reason) => format!("the model declined to answer ({reason})"),
            Failure::Rejected(rejection) => format!("{url} answered {} ({})", rejection.status, rejection.message),
        }
    }

    /// One line with what happened and what to do.
    pub fn explain(&self, failure: Failure) -> ModelError {
        use ModelError::{Failed, Fatal, Overflow};
        let Settings { provider, name, key, .. } = &self.settings;
        let is_ollama = *provider == Provider::Ollama;
        let variable = provider.key_variable();
        let (kind, advice): (fn(String) -> ModelError, String) = match &failure {
            Failure::Unreachable(_) if is_ollama => {
                (Fatal, "start Ollama with `ollama serve` or scripts/run, or correct --base-url".into())
            }
            Failure::Unreachable(_) => (Fatal, "start the server, or correct --base-url".into()),
            Failure::TimedOut => (Failed, "raise --timeout".into()),
            Failure::Garbled(_) => (Failed, format!("check that it speaks the {} API", provider.as_str())),
            Failure::TooLarge => (Failed, "lower --max-tokens".into()),
            Failure::Declined(_) => (Failed, "reword the problem, or use another model".into()),
            Failure::Rejected(rejection) => match (rejection.cause, rejection.wait) {
                (Cause::Overflow, _) if is_ollama => {
                    (Overflow, "the prompt does not fit the context: raise --context, or shorten the problem".into())
                }
                (Cause::Overflow, _) => {
                    (Overflow, "the prompt does not fit the context: shorten the problem, or use another model".into())
                }
                (Cause::Quota, _) => (
                    Fatal,
                    "the quota is spent: add credit, raise the limit or wait for its renewal, and run again".into(),
                ),
                (Cause::Moderation, _) => {
                    (Failed, "a filter stopped this prompt; reword it, or use another model".into())
                }
                (Cause::Key, _) if !self.settings.headers.is_empty() => {
                    (Fatal, format!("check --header and {variable}"))
                }
                (Cause::Key, _) if key.is_none() => (Fatal, format!("set {variable}")),
                (Cause::Key, _) => (Fatal, format!("check the key in {variable}")),
                (Cause::NotFound, _) if is_ollama => {
                    (Fatal, format!("get the model with `ollama pull {name}`, or correct --model or --base-url"))
                }
                (Cause::NotFound, _) if *provider != Provider::Anthropic && self.url.path() == "/" => {
                    (Fatal, format!("check the model name {name:?}, and whether --base-url should end in /v1"))
                }
                (Cause::NotFound, _) => (Fatal, format!("check the model name {name:?} and --base-url")),
                (Cause::Redirect, _) => (Fatal, "redirects are not followed: give --base-url the final address".into()),
                (Cause::Memory, _) => (Fatal, "lower --context, or use a smaller model".into()),
                (_, Some(wait)) if wait > LONGEST_REQUESTED_WAIT => {
                    (Fatal, format!("it asks for a wait of {} s: run again after that", wait.as_secs()))
                }
                (Cause::RateLimit, _) => (Failed, "lower --concurrency, or raise --retries".into()),
                (Cause::Passing, _) => (Failed, "try again later, or raise --retries".into()),
                (Cause::BadRequest, _) => (Failed, "check the model's settings".into()),
            },
        };
        kind(format!("{}; {advice}", self.what_happened(&failure)))
    }
}

fn headers(settings: &Settings) -> Result<HeaderMap, ModelError> {
    let mut headers = HeaderMap::new();
    let (name, prefix) = if settings.provider == Provider::Anthropic {
        headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
        ("x-api-key", "")
    } else {
        ("authorization", "Bearer ")
    };
    if let Some(key) = &settings.key {
        let mut value = HeaderValue::from_str(&format!("{prefix}{key}")).map_err(|_| {
            let variable = settings.provider.key_variable();
            ModelError::Fatal(format!("{variable} holds a line break or control character; set it again"))
        })?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    for (name, value) in &settings.headers {
        // Neither is quoted, since a key may stand in the wrong place.
        let wrong =
            |part| ModelError::Fatal(format!("the {part} of a header has a character that HTTP does not allow"));
        let mut value = HeaderValue::from_str(value.trim()).map_err(|_| wrong("value"))?;
        value.set_sensitive(true);
        headers.insert(HeaderName::from_bytes(name.trim().as_bytes()).map_err(|_| wrong("name"))?, value);
    }
    Ok(headers)
}
