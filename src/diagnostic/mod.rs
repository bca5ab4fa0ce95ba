//! Findings, which every layer reports. These types are JSON that users store and parse, so fields are only ever added.

mod code;
mod status;

use serde::{Deserialize, Serialize};

pub(crate) use self::code::Code;
pub use self::status::Status;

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
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        Self::of_pack(code.severity(), code.as_str(), message)
    }

    /// A finding whose code and severity a pack chose.
    pub(crate) fn of_pack(severity: Severity, code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), severity, message: message.into(), lines: Vec::new(), span: None, fix: None }
    }

    pub(crate) fn is(&self, code: Code) -> bool {
        self.code == code.as_str() && self.severity == code.severity()
    }

    /// The status that this finding gives a graph, if it is one of our own errors.
    pub(crate) fn status(&self) -> Option<Status> {
        Code::ALL.iter().find(|&&code| self.is(code))?.status()
    }

    /// A message says what is wrong on its first line. Any further ones quote the lines at fault.
    pub(crate) fn headline(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }

    /// On one line, for a model.
    pub(crate) fn summary(&self) -> String {
        match &self.fix {
            Some(fix) => format!("{} (fix: {fix})", self.headline()),
            None => self.headline().to_owned(),
        }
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
