//! Reads a problem that is given as prose or as JSON. Every command, batch and tool comes through here.

use serde::Deserialize;
use serde_json::Value;

use super::{Document, Problem, without_labels};

/// Stricter than [`Problem`], so that a misspelt field is refused rather than left out.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ProblemFile {
    #[serde(default)]
    passage: String,
    #[serde(default)]
    documents: Vec<Document>,
    #[serde(default)]
    question: String,
    #[serde(default)]
    options: Vec<String>,
}

impl Problem {
    /// Whether a text begins as a JSON object does. Prose may begin with a set, as in "{1, 2} is …".
    pub(crate) fn is_json(text: &str) -> bool {
        let inside = text.trim_start_matches('\u{feff}').trim_start().strip_prefix('{');
        inside.is_some_and(|inside| inside.trim_start().starts_with(['"', '}']))
    }

    /// Reads prose, or a JSON object with `passage`, `documents`, `question` and `options`.
    pub(crate) fn read(text: &str) -> serde_json::Result<Self> {
        if Self::is_json(text) { Self::from_json(text) } else { Ok(Self::from_text(text)) }
    }

    pub(crate) fn from_json(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map(Self::from_fields)
    }

    /// Reads a field that holds a problem: an object, or a string as for [`Self::read`].
    pub(crate) fn from_value(value: Value) -> serde_json::Result<Self> {
        match value {
            Value::String(text) => Self::read(&text),
            Value::Object(_) => serde_json::from_value(value).map(Self::from_fields),
            _ => Err(serde::de::Error::custom("it is neither a string nor an object")),
        }
    }

    fn from_fields(ProblemFile { passage, documents, question, options }: ProblemFile) -> Self {
        Self { passage, documents, question, options: without_labels(options) }
    }
}
