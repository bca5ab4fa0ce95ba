//! A client for model servers.

mod cache;
mod failure;
mod identify;
mod plan;
mod protocol;
mod provider;
mod settings;
mod stream;
mod throttle;
mod transport;

use std::collections::BTreeSet;
use std::sync::Mutex;

pub use provider::Provider;
use serde_json::{Map, Value};
pub use settings::{Description, Settings};

use self::cache::Cache;
use self::failure::{Cause, Failure};
use self::plan::{Feature, Plan, Remedy};
use self::protocol::{Protocol, Wire};
use self::throttle::lock;
use self::transport::Transport;
use super::thinking::holds_thinking;
use super::{Model, ModelError, Reply, Request, Usage, without_thinking};

/// Models sold as "4B" have up to about 4.5 billion parameters.
const SMALL_MODEL_PARAMETERS: u64 = 4_800_000_000;
/// The parts of a request that are stored elsewhere, and so are left out of [`Reply::sent`].
const CONTENTS: [&str; 7] =
    ["model", "system", "messages", "format", "response_format", "grammar", "structured_outputs"];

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
    plan: Mutex<Plan>,
    warned: Mutex<BTreeSet<String>>,
}

impl Client {
    /// Prepares a client. Ollama is asked for the model's digest and size; no other server is contacted yet.
    pub async fn connect(settings: Settings) -> Result<Self, ModelError> {
        let url = settings.provider.base_url(settings.base_url.as_deref()).map_err(ModelError::Fatal)?;
        let cache = settings.cache.clone().map(Cache::new);
        let mut description = Description::new(&settings, &url);
        let transport = if settings.offline { None } else { Some(Transport::new(&settings, url)?) };
        let mut thinks = false;
        match (&transport, &cache) {
            (None, None) => return Err(ModelError::Fatal("--offline needs a reply cache; add --cache DIR".to_owned())),
            (None, Some(cache)) => description = cache.get(&description)?.unwrap_or(description),
            (Some(transport), _) if settings.provider == Provider::Ollama => {
                let unidentified = description.clone();
                thinks = identify::identify(transport, &settings, &mut description).await?;
                if let Some(cache) = &cache {
                    cache.put(&unidentified, &description).map_err(ModelError::Fatal)?;
                }
            }
            (Some(_), _) => {}
        }
        let is_small = description.parameters.is_some_and(|count| count <= SMALL_MODEL_PARAMETERS);
        Ok(Self {
            protocol: protocol::of(settings.provider),
            plan: Mutex::new(Plan::new(&settings, &description.base_url, is_small, thinks)),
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

    fn warn_once(&self, message: String) {
        if lock(&self.warned).insert(message.clone()) {
            self.settings.notify(&message);
        }
    }

    /// Sends the request, and changes one thing after another until the server takes it and the model can answer.
    async fn negotiate(&self, transport: &Transport, request: &Request) -> Result<Reply, ModelError> {
        let mut plan = lock(&self.plan).clone();
        let mut spent = Usage::default();
        loop {
            let wire = plan.wire(&self.settings, request);
            let mut body = self.protocol.body(&wire);
            self.settings.amend(&mut body);
            let read = |reply: &_| Ok((self.protocol.read(reply, &wire)?, self.protocol.hides_thinking(reply)));
            match transport.post(self.protocol, &body, read).await {
                Ok((reply, hides_thinking)) => {
                    spent = spent.plus(reply.usage);
                    if !self.asks_again(&mut plan, &wire, &reply, hides_thinking) {
                        return Ok(Reply { usage: spent, sent: settings_in(body), ..reply });
                    }
                }
                Err(Failure::Rejected(rejection)) => match plan.remedy(&rejection, &wire, &body) {
                    Some(Remedy::Without(Feature::Temperature)) if self.settings.temperature.is_some() => {
                        let advice = "this model takes no such temperature; leave --temperature out";
                        return Err(ModelError::Fatal(format!("{advice} ({})", rejection.message)));
                    }
                    Some(Remedy::Without(feature)) => _ = self.give_up(&mut plan, feature),
                    Some(Remedy::LimitOfAtMost(ceiling)) => {
                        plan.ceiling = ceiling;
                        // The next prompt may be shorter, and leave room.
                        if rejection.cause != Cause::Overflow {
                            lock(&self.plan).ceiling = ceiling;
                        }
                    }
                    None => return Err(transport.explain(Failure::Rejected(rejection))),
                },
                Err(failure) => return Err(transport.explain(failure)),
            }
        }
    }

    /// Learns from a reply, and tells whether it was spoilt by a choice of ours that the plan no longer makes.
    fn asks_again(&self, plan: &mut Plan, wire: &Wire, reply: &Reply, hides_thinking: bool) -> bool {
        let is_all_thought = is_blank(reply) && reply.usage.output_tokens > 0;
        let thought = hides_thinking
            || reply.thinking.as_ref().is_some_and(|thinking| !thinking.trim().is_empty())
            || holds_thinking(&reply.text)
            || is_all_thought && reply.cut_off;
        // Ollama holds some thinking models to a schema only after they have thought.
        let breaks_schema = wire.schema.is_some() && json_fault(reply).is_some_and(|fault| !fault.is_eof());
        if wire.is_hushed && (thought && reply.cut_off || breaks_schema) {
            return self.give_up(plan, Feature::BriefAnswers);
        }
        let is_news = thought && self.give_up(plan, Feature::DirectAnswers);
        if reply.cut_off {
            let is_context_full = reply.finish_reason.as_deref() == Some("model_context_window_exceeded");
            is_news && self.settings.max_tokens.is_none() && !is_context_full
        } else {
            is_all_thought && wire.stop.is_some() && self.give_up(plan, Feature::Stop)
        }
    }

    /// Tells whether the plan still had the feature.
    fn give_up(&self, plan: &mut Plan, feature: Feature) -> bool {
        let is_news = plan.refused.insert(feature);
        if is_news {
            // The next schema may be one that the server can enforce.
            if feature != Feature::Schema {
                lock(&self.plan).refused.insert(feature);
            }
            self.warn_once(format!("{} {}", self.description.model(), feature.consequence()));
        }
        is_news
    }

    fn recall(&self, request: &Request) -> Result<Option<Reply>, ModelError> {
        let Some(cache) = &self.cache else { return Ok(None) };
        let mut reply: Option<Reply> = cache.get(&(&self.description, request))?;
        if reply.is_none() && request.sample > 0 {
            let released: Option<Reply> = cache.get(&(&self.description, request.as_first_released()))?;
            reply = released.filter(|reply| reply.sent.is_empty());
        }
        Ok(reply.filter(|reply| !is_blank(reply)))
    }
}

#[async_trait::async_trait]
impl Model for Client {
    async fn complete(&self, request: &Request) -> Result<Reply, ModelError> {
        if let Some(reply) = self.recall(request)? {
            return Ok(Reply { cached: true, ..reply });
        }
        let Some(transport) = &self.transport else {
            return Err(ModelError::Failed("the reply cache lacks this request; run without --offline".to_owned()));
        };
        let reply = self.negotiate(transport, request).await?;
        if request.schema.is_some() && !reply.cut_off && json_fault(&reply).is_some() {
            self.warn_once(format!("{} was not held to the reply's schema", self.description.model()));
        }
        // A reply that met the token limit would meet it again. Any other early end may not recur.
        let has_met_limit = matches!(reply.finish_reason.as_deref(), Some("length" | "max_tokens"));
        if let Some(cache) = &self.cache
            && !is_blank(&reply)
            && (!reply.cut_off || has_met_limit)
            && let Err(problem) = cache.put(&(&self.description, request), &reply)
        {
            self.warn_once(problem);
        }
        Ok(reply)
    }

    async fn is_small(&self) -> bool {
        lock(&self.plan).is_small
    }

    fn accepts_grammar(&self) -> bool {
        self.settings.provider.accepts_grammar()
    }
}

fn is_blank(reply: &Reply) -> bool {
    without_thinking(&reply.text).trim().is_empty()
}

fn json_fault(reply: &Reply) -> Option<serde_json::Error> {
    serde_json::from_str::<serde::de::IgnoredAny>(&reply.text).err()
}

fn settings_in(mut body: Map<String, Value>) -> Map<String, Value> {
    body.retain(|name, _| !CONTENTS.contains(&name.as_str()));
    if let Some(Value::Object(config)) = body.get_mut("output_config") {
        config.remove("format");
    }
    body
}
