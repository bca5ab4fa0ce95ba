//! The outcome of a check.

use serde::{Deserialize, Serialize};

/// The outcome of a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// Exactly one option or value answers the question.
    Proved,
    /// The same, once a pack's defaults are added, or lines that may not come from the text.
    Assumed,
    /// The statements can all hold, and nothing is asked.
    Consistent,
    /// No option, or several options or values, answer the question.
    Open,
    /// The statements cannot all hold.
    Conflict,
    /// A line does not parse or type-check.
    Invalid,
    /// A time or size limit was reached.
    Unknown,
}

impl Status {
    /// Whether the graph holds: `proved`, `assumed` or `consistent`.
    pub fn holds(self) -> bool {
        matches!(self, Self::Proved | Self::Assumed | Self::Consistent)
    }

    /// The status as it is written in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Assumed => "assumed",
            Self::Consistent => "consistent",
            Self::Open => "open",
            Self::Conflict => "conflict",
            Self::Invalid => "invalid",
            Self::Unknown => "unknown",
        }
    }
}

impl std::fmt::Display for Status {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(self.as_str())
    }
}
