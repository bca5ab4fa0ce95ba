//! What a check found. These types are the JSON that users store and parse, so fields are only ever added.

mod answer;
mod conflict;
mod contrast;
mod defaults;
mod derivation;
mod difference;
mod drawing;
mod english;
mod inquiry;
mod open;
mod picture;
mod reasons;
mod suspicion;
mod wording;

use serde::{Deserialize, Serialize};

pub(crate) use self::derivation::{derived_edges, explain};
pub(crate) use self::difference::diff;
pub(crate) use self::english::read_back;
pub(crate) use self::inquiry::{check, smt2};
pub use self::picture::{NodeKind, Picture, PictureEdge, PictureNode};

/// The outcome of a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// Exactly one option or value answers the question.
    Proved,
    /// The same, once a pack's defaults are added.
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

/// The result of checking one graph.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The outcome.
    pub status: Status,
    /// The option's label, or the value; present for `proved` and `assumed`.
    pub answer: Option<String>,
    /// Findings, worst first.
    pub diagnostics: Vec<Diagnostic>,
    /// Why the answer follows from the graph.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<Reason>,
    /// The defaults that an `assumed` answer rests on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub defaults: Vec<Reason>,
    /// How each option fared.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<OptionOutcome>,
    /// Worlds that witness the findings.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub worlds: Vec<World>,
    /// The graph as nodes and edges, when a drawing was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture: Option<Picture>,
}

impl Verdict {
    pub(crate) fn new(status: Status, diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            status,
            answer: None,
            diagnostics,
            reasons: Vec::new(),
            defaults: Vec::new(),
            options: Vec::new(),
            worlds: Vec::new(),
            picture: None,
        }
    }
}

/// How much a diagnostic matters. Errors sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The reason why the graph does not hold.
    Error,
    /// Legal, but probably not what was meant.
    Warning,
    /// Background.
    Note,
}

/// One finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// A stable name such as `unknown-name`.
    pub code: String,
    /// How much it matters.
    pub severity: Severity,
    /// The finding in plain words. The wording may change between versions.
    pub message: String,
    /// The 1-based lines at fault.
    pub lines: Vec<usize>,
    /// The exact text at fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span: Option<Span>,
    /// What to write instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

impl Diagnostic {
    pub(crate) fn new(severity: Severity, code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), severity, message: message.into(), lines: Vec::new(), span: None, fix: None }
    }

    pub(crate) fn error(code: &str, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message)
    }

    pub(crate) fn warning(code: &str, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    pub(crate) fn at(mut self, span: Span) -> Self {
        self.span = Some(span);
        self.on_lines([span.line])
    }

    pub(crate) fn on_lines(mut self, lines: impl IntoIterator<Item = usize>) -> Self {
        self.lines.extend(lines);
        self.lines.sort_unstable();
        self.lines.dedup();
        self
    }

    pub(crate) fn with_fix(mut self, fix: impl Into<String>) -> Self {
        self.fix = Some(fix.into());
        self
    }
}

/// A stretch of one line of a graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Span {
    /// The 1-based line.
    pub line: usize,
    /// The byte offset of its start in the whole text.
    pub start: usize,
    /// The byte offset just past its end.
    pub end: usize,
}

/// One step of an explanation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reason {
    /// The step in plain words.
    pub text: String,
    /// The lines that it rests on.
    pub lines: Vec<usize>,
}

/// How one option fared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OptionOutcome {
    /// The option's label, such as `B`.
    pub label: String,
    /// The option's own line.
    pub line: usize,
    /// Whether it answers the question.
    pub answers: bool,
    /// Why, in plain words.
    pub reason: String,
    /// The lines that force it or rule it out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<usize>,
    /// An index into [`Verdict::worlds`]: the world that allows or refutes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub world: Option<usize>,
}

/// One way of filling the graph's relations that satisfies every statement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct World {
    /// What this world shows.
    pub title: String,
    /// Its edges, as subject, relation and object.
    pub edges: Vec<[String; 3]>,
}

/// Whether two graphs allow the same worlds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "result", rename_all = "lowercase")]
pub(crate) enum Difference {
    Equivalent,
    /// `world` obeys one graph and breaks `broken_lines` of the other.
    Different {
        allowed_by_first: bool,
        world: World,
        broken_lines: Vec<usize>,
    },
    /// A graph is invalid, the two speak of different things, or a limit was reached.
    Undecided {
        reason: String,
    },
}

/// One rule of a graph, read back for a second opinion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ReadBack {
    pub line: usize,
    pub label: Option<String>,
    pub english: String,
    /// Only the edges that the rule mentions.
    pub obeys: Option<World>,
    pub breaks: Option<World>,
}

/// Why a triple holds, or a world where it fails.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "result", rename_all = "lowercase")]
pub(crate) enum Explanation {
    Holds { tree: Derivation },
    Fails { world: World, possible: bool },
    Undecided { verdict: Verdict },
}

/// A claim with the claims that it follows from. Leaves are lines of the graph.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Derivation {
    pub claim: String,
    pub because: String,
    pub line: Option<usize>,
    pub premises: Vec<Derivation>,
}
