//! Decides what a request is sent with, from what its server and model have turned out to be like.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::failure::{Cause, Rejection};
use super::protocol::Wire;
use super::provider::Provider;
use super::settings::Settings;
use crate::model::Request;

/// Repeated samples would all be the same at the default temperature of 0.
const SAMPLING_TEMPERATURE: f64 = 0.7;
/// Every request has a limit, since a model may loop.
const LIMIT: u32 = 8192;
/// A small model that writes more than this is rambling, and on a CPU that takes minutes.
const SMALL_MODEL_LIMIT: u32 = 1536;
const THINKING_LIMIT: u32 = 32_000;
/// A server that finds even this too much has no room for the prompt.
const LEAST_LIMIT: u32 = 1000;

/// Something that not every server or model supports, and that a request can do without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Feature {
    Temperature,
    Seed,
    Logprobs,
    Schema,
    MaxTokensField,
    /// A stop sequence, which some servers refuse and others apply to the thinking too.
    Stop,
    Stream,
    /// Anthropic's thinking by effort, which its older models know only as a budget of tokens.
    AdaptiveThinking,
    /// Answering without thinking first. A model that thinks needs more room, and loops at temperature 0.
    DirectAnswers,
    /// Turning a small model's thinking off for a short reply, such as a guided choice.
    BriefAnswers,
}

impl Feature {
    pub fn consequence(self) -> &'static str {
        match self {
            Self::Temperature => "takes no temperature, so it samples at its own",
            Self::Seed => "takes no seed, so its replies may differ between runs",
            Self::Logprobs => "gives no log probabilities",
            Self::Schema => "refused a reply's schema, which goes into the prompt instead",
            Self::MaxTokensField => "refused max_tokens, so it gets max_completion_tokens",
            Self::Stop => "cannot be given a stop sequence, so its replies run to their end",
            Self::Stream => "refused to stream, so a long reply must come whole within --timeout",
            Self::AdaptiveThinking => "refused adaptive thinking, so it gets a budget of tokens",
            Self::DirectAnswers => "thinks, so from now on it gets the temperature and limit of a thinking model",
            Self::BriefAnswers => "cannot answer without thinking, so it thinks before short replies too",
        }
    }
}

/// How a request that the server rejected must change.
pub(super) enum Remedy {
    Without(Feature),
    LimitOfAtMost(u32),
}

/// What is known of a server and its model.
#[derive(Clone)]
pub(super) struct Plan {
    pub refused: BTreeSet<Feature>,
    /// Limits above this were too much for the server.
    pub ceiling: u32,
    pub is_small: bool,
}

impl Plan {
    /// What is known without trying.
    pub fn new(settings: &Settings, shown_url: &str, is_small: bool, thinks_by_default: bool) -> Self {
        let provider = settings.provider;
        let thinks = match settings.think.as_deref() {
            Some(level) => level != "off",
            None => thinks_by_default || provider == Provider::Gemini,
        };
        let refused = [
            (Feature::Temperature, provider == Provider::Anthropic),
            (Feature::MaxTokensField, provider == Provider::OpenAi && provider.is_hosted_at(shown_url)),
            (Feature::DirectAnswers, thinks),
        ];
        let refused = refused.into_iter().filter_map(|(feature, is_refused)| is_refused.then_some(feature)).collect();
        Self { refused, ceiling: u32::MAX, is_small }
    }

    fn allows(&self, feature: Feature) -> bool {
        !self.refused.contains(&feature)
    }

    /// The user's settings beat the request's, which beat the defaults.
    pub fn wire<'a>(&self, settings: &'a Settings, request: &'a Request) -> Wire<'a> {
        let is_short = self.is_small && request.max_tokens.is_some() && settings.think.is_none();
        let is_hushed = is_short && !self.allows(Feature::DirectAnswers) && self.allows(Feature::BriefAnswers);
        let thinks = !self.allows(Feature::DirectAnswers) && !is_hushed;
        let temperature = match (thinks, request.sample) {
            (false, 0) => request.temperature.or(Some(0.0)),
            (false, _) => request.temperature.or(Some(SAMPLING_TEMPERATURE)),
            (true, 0) => request.temperature,
            // A later sample has a temperature only so that it differs, as it does at the model's own.
            (true, _) => None,
        };
        let wanted = match request.max_tokens {
            limit if thinks => THINKING_LIMIT.max(limit.unwrap_or_default()),
            Some(limit) => limit,
            None if self.is_small => SMALL_MODEL_LIMIT,
            None => LIMIT,
        };
        // A server that refused our limit has a lower one of its own, but Anthropic insists on a number.
        let limit =
            (wanted <= self.ceiling || settings.provider == Provider::Anthropic).then(|| wanted.min(self.ceiling));
        Wire {
            settings,
            messages: &request.messages,
            schema: request.schema.as_ref(),
            enforce_schema: self.allows(Feature::Schema),
            grammar: request.grammar.as_deref().filter(|_| settings.provider.accepts_grammar()),
            temperature: settings.temperature.or(temperature.filter(|_| self.allows(Feature::Temperature))),
            max_tokens: settings.max_tokens.or(limit),
            stop: Some(request.stop.as_slice()).filter(|stop| !stop.is_empty() && self.allows(Feature::Stop)),
            limit_field: if self.allows(Feature::MaxTokensField) { "max_tokens" } else { "max_completion_tokens" },
            seed: self.allows(Feature::Seed).then(|| u64::from(settings.seed) + u64::from(request.sample)),
            top_logprobs: request.top_logprobs.filter(|_| self.allows(Feature::Logprobs)).map(|count| count.min(20)),
            think: if is_hushed { Some("off") } else { settings.think.as_deref() },
            is_hushed,
            adaptive_thinking: self.allows(Feature::AdaptiveThinking),
            stream: settings.max_tokens.unwrap_or(wanted) > LIMIT && self.allows(Feature::Stream),
        }
    }

    /// What the server objects to in `body`. Many servers name it only in their message.
    pub fn remedy(&self, rejection: &Rejection, wire: &Wire, body: &Map<String, Value>) -> Option<Remedy> {
        use Feature::*;
        const OUT_OF_ROOM: &[&str] = &["output limit was reached"];
        let said = format!("{} {}", rejection.field.as_deref().unwrap_or_default(), rejection.message).to_lowercase();
        let suspects: [(Feature, &str, &[&str]); 13] = [
            (DirectAnswers, wire.limit_field, OUT_OF_ROOM),
            (MaxTokensField, "max_tokens", &["max_completion_tokens", "unsupported parameter: 'max_tokens'"]),
            (Temperature, "temperature", &["temperature"]),
            (Stream, "stream", &["to stream", "streaming", "stream_options", "'stream'"]),
            (Stream, "stream_options", &[]),
            (Stop, "stop", &["stop"]),
            (Stop, "stop_sequences", &["stop_sequences"]),
            (Seed, "seed", &["seed"]),
            (Logprobs, "logprobs", &["logprobs"]),
            (AdaptiveThinking, "thinking", &["adaptive", "effort"]),
            (Schema, "response_format", &["response_format", "schema", "grammar"]),
            (Schema, "output_config", &["output_config", "output format", "schema"]),
            (Schema, "format", &["format", "schema", "grammar"]),
        ];
        let is_blamed = |&(feature, field, words): &(Feature, &str, &[&str])| {
            let is_named = feature != DirectAnswers && rejection.field.as_deref() == Some(field);
            (is_named || words.iter().any(|word| said.contains(word)))
                && body.contains_key(field)
                && (self.allows(feature) || feature == Temperature && wire.settings.temperature.is_some())
        };
        let feature = suspects.into_iter().find(is_blamed).map(|(feature, ..)| Remedy::Without(feature));
        let feature = feature.filter(|_| rejection.cause == Cause::BadRequest);
        let may_be_limit = matches!(rejection.cause, Cause::BadRequest | Cause::Overflow);
        match wire.max_tokens {
            Some(limit) if may_be_limit && wire.settings.max_tokens.is_none() && limit > LEAST_LIMIT => {
                let lower = Remedy::LimitOfAtMost(limit / 2);
                let quotes_it = said.split(|letter: char| !letter.is_ascii_digit()).any(|n| n.parse() == Ok(limit));
                if quotes_it { Some(lower) } else { feature.or(said.contains(wire.limit_field).then_some(lower)) }
            }
            _ => feature,
        }
    }
}
