//! HTTP with time-outs, a cap on the reply, and visible retries. Keys stay inside this file.

use std::error::Error;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{RequestBuilder, Url};
use serde_json::{Map, Value};

use super::failure::{Cause, Failure, Rejection, one_line};
use super::provider::{Provider, is_loopback, shown};
use super::settings::Settings;
use super::throttle::Throttle;
use crate::model::ModelError;

const REPLY_MEGABYTES: usize = 32;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(15);
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);
const LONGEST_REQUESTED_WAIT: Duration = Duration::from_secs(120);
/// A request that was too slow three times will be so again, and each try costs a whole time-out.
const TIMEOUT_RETRIES: u32 = 2;
/// Rate limits are routine in a long run, so they get this many times the retries.
const RATE_LIMIT_PATIENCE: u32 = 3;
/// Shorter keys are placeholders such as `EMPTY`, which a model may well write by itself.
const SHORTEST_REAL_KEY: usize = 12;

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
        if settings.key.is_none() && provider.is_hosted_at(&shown(&url)) {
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
    pub async fn get(&self, path: &str) -> Result<Value, Failure> {
        self.attempt(self.http.get(self.endpoint(path)).timeout(LOOKUP_TIMEOUT.min(self.settings.timeout))).await
    }

    /// Posts until `read` accepts a reply, or trying again is pointless.
    pub async fn post<T>(
        &self,
        path: &str,
        body: &Map<String, Value>,
        read: impl Fn(&Value) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let backoff = ExponentialBuilder::new().with_min_delay(FIRST_WAIT).with_max_delay(LONGEST_BACKOFF);
        let mut backoff = backoff.with_jitter().without_max_times().build();
        let (mut faults, mut timeouts, mut rate_limits) = (0, 0, 0);
        loop {
            let slot = self.throttle.enter().await;
            let request = self.http.post(self.endpoint(path)).timeout(self.settings.timeout).json(body);
            let failure = match self.attempt(request).await.and_then(|reply| read(&reply)) {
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

    async fn attempt(&self, request: RequestBuilder) -> Result<Value, Failure> {
        let mut response = request.send().await.map_err(network_failure)?;
        self.has_answered.store(true, Ordering::Relaxed);
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(network_failure)? {
            if bytes.len() + chunk.len() > REPLY_MEGABYTES << 20 {
                return Err(Failure::TooLarge);
            }
            bytes.extend_from_slice(&chunk);
        }
        let succeeded = response.status().is_success();
        let mut text = String::from_utf8_lossy(&bytes);
        for secret in [self.settings.key.as_deref(), self.url.password()].into_iter().flatten() {
            let is_real = secret.len() >= SHORTEST_REAL_KEY;
            if (is_real || (!succeeded && secret.len() > 4)) && text.contains(secret) {
                text = text.replace(secret, "[key]").into();
            }
        }
        let rejected = |status| Failure::Rejected(Rejection::read(status, response.headers(), &text));
        if !succeeded {
            return Err(rejected(response.status().as_u16()));
        }
        let reply: Value =
            serde_json::from_str(&text).map_err(|error| Failure::Garbled(format!("not JSON: {error}")))?;
        if reply["error"].is_null() {
            return Ok(reply);
        }
        // Ollama and some gateways report a late error under status 200.
        Err(rejected(reply["error"]["code"].as_u64().and_then(|code| code.try_into().ok()).unwrap_or(500)))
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
                (Cause::Quota, _) => (Fatal, "the quota is spent: add credit or raise the limit, and run again".into()),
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
    Ok(headers)
}

fn network_failure(error: reqwest::Error) -> Failure {
    if error.is_connect() {
        Failure::Unreachable(root_cause(error))
    } else if error.is_timeout() {
        Failure::TimedOut
    } else {
        Failure::Garbled(root_cause(error))
    }
}

fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let mut cause: &dyn Error = &error;
    while let Some(source) = cause.source() {
        cause = source;
    }
    one_line(&cause.to_string())
}
