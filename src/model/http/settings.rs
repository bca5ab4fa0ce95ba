//! How a client is configured, and the part of that which is safe to store.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::provider::{Provider, shown};
use crate::model::ModelError;

type Notifier = Arc<dyn Fn(&str) + Send + Sync>;

/// What a [`Client`](super::Client) needs to know. It has no `Debug`, so that the key cannot be logged by accident.
#[derive(Clone)]
pub struct Settings {
    /// The kind of server.
    pub provider: Provider,
    /// The model's name on that server.
    pub name: String,
    /// The server's address, if it is not the provider's usual one.
    pub base_url: Option<String>,
    /// The API key. It starts as the value of the provider's environment variable.
    pub key: Option<String>,
    /// Further headers for every request, as names and values. Like the key, they are never stored.
    pub headers: Vec<(String, String)>,
    /// A temperature for every request.
    pub temperature: Option<f64>,
    /// The seed of sample 0. Sample n uses this plus n.
    pub seed: u32,
    /// A limit on the length of every reply.
    pub max_tokens: Option<u32>,
    /// The context size that Ollama is asked for.
    pub context: Option<u32>,
    /// How hard a reasoning model thinks: `off`, `on`, or a level such as `low`.
    pub think: Option<String>,
    /// How long a reply may take, or a streamed one stay silent.
    pub timeout: Duration,
    /// How often a failed request is tried again.
    pub retries: u32,
    /// The most requests in flight at once.
    pub concurrency: usize,
    /// The folder of the reply cache.
    pub cache: Option<PathBuf>,
    /// Whether to answer from the cache alone.
    pub offline: bool,
    request_fields: Map<String, Value>,
    notifier: Option<Notifier>,
}

impl Settings {
    /// The defaults for a model written as `PROVIDER/NAME`.
    pub fn new(model: &str) -> Result<Self, ModelError> {
        let (provider, name) = Provider::split(model).map_err(ModelError::Fatal)?;
        Ok(Self {
            provider,
            name: name.to_owned(),
            base_url: None,
            key: std::env::var(provider.key_variable()).ok(),
            headers: Vec::new(),
            temperature: None,
            seed: 0,
            max_tokens: None,
            context: None,
            think: None,
            request_fields: Map::new(),
            timeout: Duration::from_secs(600),
            retries: 4,
            // These two answer one request at a time by default, and a queued request would use up its time-out.
            concurrency: if matches!(provider, Provider::Ollama | Provider::LlamaServer) { 1 } else { 8 },
            cache: None,
            offline: false,
            notifier: None,
        })
    }

    /// Calls `notifier` with one line for each retry, and for each feature that the server turns out to lack.
    pub fn on_notice(mut self, notifier: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.notifier = Some(Arc::new(notifier));
        self
    }

    /// Adds a field to every request. An object is merged with one of the same name, and null removes the field.
    pub fn add_request_field(&mut self, name: String, value: Value) {
        merge(&mut self.request_fields, &Map::from_iter([(name, value)]));
    }

    /// Puts the user's fields into a request.
    pub(super) fn amend(&self, body: &mut Map<String, Value>) {
        merge(body, &self.request_fields);
        body.retain(|_, value| !value.is_null());
    }

    pub(super) fn notify(&self, message: &str) {
        if let Some(notifier) = &self.notifier {
            notifier(message);
        }
    }
}

fn merge(into: &mut Map<String, Value>, fields: &Map<String, Value>) {
    for (name, value) in fields {
        match (into.get_mut(name), value) {
            (Some(Value::Object(inner)), Value::Object(fields)) => merge(inner, fields),
            _ => drop(into.insert(name.clone(), value.clone())),
        }
    }
}

/// A model and the settings that shape its replies, for run manifests and cache keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Description {
    /// The kind of server.
    pub provider: Provider,
    /// The model's name on that server.
    pub name: String,
    /// The server's address, without user, password or query.
    pub base_url: String,
    /// The digest of the weights, where the server reports one.
    pub digest: Option<String>,
    /// The number of parameters, where the server reports it.
    pub parameters: Option<u64>,
    /// See [`Settings::temperature`].
    pub temperature: Option<f64>,
    /// See [`Settings::seed`].
    pub seed: u32,
    /// See [`Settings::max_tokens`].
    pub max_tokens: Option<u32>,
    /// See [`Settings::context`].
    pub context: Option<u32>,
    /// See [`Settings::think`].
    pub think: Option<String>,
    /// See [`Settings::add_request_field`].
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub request_fields: Map<String, Value>,
}

impl Description {
    pub(super) fn new(settings: &Settings, url: &Url) -> Self {
        Self {
            provider: settings.provider,
            name: settings.name.clone(),
            base_url: shown(url),
            digest: None,
            parameters: None,
            temperature: settings.temperature,
            seed: settings.seed,
            max_tokens: settings.max_tokens,
            context: settings.context,
            think: settings.think.clone(),
            request_fields: settings.request_fields.clone(),
        }
    }

    /// The model as `PROVIDER/NAME`.
    pub fn model(&self) -> String {
        format!("{}/{}", self.provider.as_str(), self.name)
    }
}
