//! A client for model servers.

mod cache;
mod failure;
mod protocol;
mod provider;
mod settings;
mod throttle;
mod transport;

use std::collections::BTreeSet;
use std::sync::Mutex;

pub use provider::Provider;
pub use settings::{Description, Settings};

use self::cache::Cache;
use self::failure::Failure;
use self::protocol::{Feature, Protocol, Wire};
use self::throttle::lock;
use self::transport::Transport;
use super::{Model, ModelError, Reply, Request, Usage, without_thinking};

/// Models sold as "4B" have up to about 4.5 billion parameters.
const SMALL_MODEL_PARAMETERS: u64 = 4_800_000_000;
/// Repeated samples would all be the same at the default temperature of 0.
const SAMPLING_TEMPERATURE: f64 = 0.7;

/// A [`Model`] on a server, with retries, bounded concurrency and an optional reply cache.
///
/// ```no_run
/// # use triplecheck::model::{Client, ModelError, Settings};
/// # async fn example() -> Result<(), ModelError> {
/// let model = Client::connect(Settings::new("ollama/qwen3:8b")?).await?;
/// # Ok(()) }
/// ```
pub struct Client {
    settings: Settings,
    description: Description,
    protocol: &'static dyn Protocol,
    /// Absent when offline.
    transport: Option<Transport>,
    cache: Option<Cache>,
    /// What this server has turned out not to support.
    refused: Mutex<BTreeSet<Feature>>,
    warned: Mutex<BTreeSet<String>>,
}

impl Client {
    /// Prepares a client. Ollama is asked for the model's digest and size; no other server is contacted yet.
    pub async fn connect(settings: Settings) -> Result<Self, ModelError> {
        let url = settings.provider.base_url(settings.base_url.as_deref()).map_err(ModelError::Fatal)?;
        let cache = settings.cache.clone().map(Cache::new);
        let mut description = Description::new(&settings, &url);
        let transport = if settings.offline { None } else { Some(Transport::new(&settings, url)?) };
        match (&transport, &cache) {
            (None, None) => return Err(ModelError::Fatal("--offline needs a reply cache; add --cache DIR".to_owned())),
            (None, Some(cache)) => description = cache.get(&description)?.unwrap_or(description),
            (Some(transport), _) if settings.provider == Provider::Ollama => {
                let unidentified = description.clone();
                protocol::ollama::identify(transport, &settings, &mut description).await?;
                if let Some(cache) = &cache {
                    cache.put(&unidentified, &description).map_err(ModelError::Fatal)?;
                }
            }
            (Some(_), _) => {}
        }
        Ok(Self {
            protocol: protocol::of(settings.provider),
            refused: Mutex::new(
                Feature::unsupported_by(settings.provider, &description.base_url).iter().copied().collect(),
            ),
            warned: Mutex::default(),
            settings,
            description,
            transport,
            cache,
        })
    }

    /// The model and every setting that shapes its replies. It holds no key.
    pub fn description(&self) -> &Description {
        &self.description
    }

    fn has_few_parameters(&self) -> bool {
        self.description.parameters.is_some_and(|count| count <= SMALL_MODEL_PARAMETERS)
    }

    fn warn_once(&self, message: String) {
        if lock(&self.warned).insert(message.clone()) {
            self.settings.notify(&message);
        }
    }

    /// The user's settings beat the request's, which beat the defaults.
    fn wire<'a>(&'a self, request: &'a Request, refused: &BTreeSet<Feature>) -> Wire<'a> {
        let allowed = |feature| !refused.contains(&feature);
        let default_temperature = if request.sample == 0 { 0.0 } else { SAMPLING_TEMPERATURE };
        let temperature = allowed(Feature::Temperature).then(|| request.temperature.unwrap_or(default_temperature));
        Wire {
            settings: &self.settings,
            messages: &request.messages,
            schema: request.schema.as_ref(),
            enforce_schema: allowed(Feature::Schema),
            grammar: request.grammar.as_deref().filter(|_| self.accepts_grammar()),
            temperature: self.settings.temperature.or(temperature),
            max_tokens: self.settings.max_tokens.or(request.max_tokens.filter(|_| allowed(Feature::ShortLimit))),
            stop: Some(request.stop.as_slice()).filter(|stop| !stop.is_empty() && allowed(Feature::Stop)),
            limit_field: if allowed(Feature::MaxTokensField) { "max_tokens" } else { "max_completion_tokens" },
            seed: allowed(Feature::Seed).then(|| u64::from(self.settings.seed) + u64::from(request.sample)),
            top_logprobs: request.top_logprobs.filter(|_| allowed(Feature::Logprobs)).map(|count| count.min(20)),
            small: self.has_few_parameters(),
        }
    }

    /// Sends the request, leaving out one refused feature after another until the server takes it.
    async fn negotiate(&self, transport: &Transport, request: &Request) -> Result<Reply, ModelError> {
        let mut refused = lock(&self.refused).clone();
        let mut spent = Usage::default();
        loop {
            let wire = self.wire(request, &refused);
            let mut body = self.protocol.body(&wire);
            self.settings.amend(&mut body);
            let read = |reply: &_| self.protocol.read(reply, &wire);
            let feature = match transport.post(self.protocol.path(), &body, read).await {
                Ok(mut reply) => {
                    spent.input_tokens = spent.input_tokens.saturating_add(reply.usage.input_tokens);
                    spent.output_tokens = spent.output_tokens.saturating_add(reply.usage.output_tokens);
                    reply.usage = spent;
                    let only_thought = without_thinking(&reply.text).trim().is_empty() && spent.output_tokens > 0;
                    match (only_thought, reply.cut_off) {
                        (true, true) if wire.max_tokens != self.settings.max_tokens => Feature::ShortLimit,
                        (true, false) if wire.stop.is_some() => Feature::Stop,
                        _ => return Ok(reply),
                    }
                }
                Err(Failure::Rejected(rejection)) => match Feature::blamed_by(&rejection, &body) {
                    Some(Feature::Temperature) if self.settings.temperature.is_some() => {
                        let advice = "this model takes no such temperature; leave --temperature out";
                        return Err(ModelError::Fatal(format!("{advice} ({})", rejection.message)));
                    }
                    Some(feature) if !refused.contains(&feature) => feature,
                    _ => return Err(transport.explain(Failure::Rejected(rejection))),
                },
                Err(failure) => return Err(transport.explain(failure)),
            };
            refused.insert(feature);
            // The next schema may be one that the server can enforce.
            if feature != Feature::Schema {
                lock(&self.refused).insert(feature);
            }
            self.warn_once(format!("{} {}", self.description.model(), feature.consequence()));
        }
    }
}

#[async_trait::async_trait]
impl Model for Client {
    async fn complete(&self, request: &Request) -> Result<Reply, ModelError> {
        let key = (&self.description, request);
        if let Some(cache) = &self.cache
            && let Some(reply) = cache.get(&key)?
        {
            return Ok(Reply { cached: true, ..reply });
        }
        let Some(transport) = &self.transport else {
            return Err(ModelError::Failed("the reply cache lacks this request; run without --offline".to_owned()));
        };
        let reply = self.negotiate(transport, request).await?;
        let is_json = || serde_json::from_str::<serde::de::IgnoredAny>(&reply.text).is_ok();
        if request.schema.is_some() && !reply.cut_off && !is_json() {
            self.warn_once(format!("{} was not held to the reply's schema", self.description.model()));
        }
        if let Some(Err(problem)) = self.cache.as_ref().map(|cache| cache.put(&key, &reply)) {
            self.warn_once(problem);
        }
        Ok(reply)
    }

    async fn is_small(&self) -> bool {
        self.has_few_parameters()
    }

    fn accepts_grammar(&self) -> bool {
        matches!(self.settings.provider, Provider::Vllm | Provider::LlamaServer)
    }
}
