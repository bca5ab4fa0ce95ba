//! A graph as it was written: its statements, their labels, its comments, and the lines that do not parse.
//!
//! Whatever compares graphs, divides one or puts one together does so here, and so sees the labels and statements
//! that the checker sees. A document is a list of entries. To make another, filter or chain entries and collect them.

use std::fmt::{self, Display, Formatter};

use super::ast::{Statement, StatementKind};
use super::opening::{Opening, Role};
use super::{lines, parse};

/// A statement, a line that does not parse, or a line that is only a comment.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// The 1-based line on which it starts.
    pub line: usize,
    /// Text that means the same in any document. It is as written, unless it shared its line or had a dash for a bullet.
    pub text: String,
    pub labels: Vec<String>,
    pub role: Role,
    pub statement: Option<StatementKind>,
    /// Whether it can be told from prose. A few words of English may parse, as a name or as a triple without brackets.
    pub is_notation: bool,
}

impl Entry {
    pub fn has_label(&self, label: &str) -> bool {
        self.labels.iter().any(|own| own.to_lowercase() == label.to_lowercase())
    }

    /// What it says, whatever its spelling, spacing and comments. A comment says nothing.
    pub fn canonical(&self) -> Option<String> {
        match &self.statement {
            Some(statement) => Some(format!("{}: {statement}", self.labels.join(", ").to_lowercase())),
            None if self.role == Role::Comment => None,
            None => Some(self.text.split_whitespace().collect()),
        }
    }
}

/// Prints as the text that it was parsed from. Two are equal if they say the same in the same order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Document {
    source: String,
    entries: Vec<Entry>,
}

impl Document {
    pub fn parse(source: &str) -> Self {
        let parsed = parse(source);
        let mut statements = parsed.statements.into_iter().peekable();
        let mut entries = Vec::new();
        let mut read_to = 0;
        for (line, (offset, written)) in (1..).zip(lines(source)) {
            let on_line: Vec<Statement> =
                std::iter::from_fn(|| statements.next_if(|next| next.line() == line)).collect();
            if offset < read_to {
                continue;
            }
            let Some(opening) = Opening::of(written, parsed.dashes_are_bullets) else { continue };
            let is_notation = opening.is_notation(on_line.first().map(|statement| &statement.kind));
            let Opening { dash_length, labels, role, .. } = opening;
            let rest = on_line.last().map_or(offset, |last| last.span.end);
            read_to =
                source[rest..].find(['\r', '\n']).map_or(source.len(), |end| rest + end).max(offset + written.len());
            let text = source[offset + dash_length..read_to].to_owned();
            let whole = Entry { line, text, labels, role, statement: None, is_notation };
            let count = on_line.len();
            for statement in on_line {
                let text = if count == 1 { whole.text.clone() } else { statement.to_string() };
                let Statement { labels, kind, .. } = statement;
                let role = Role::of(&kind);
                entries.push(Entry { line, text, labels, role, statement: Some(kind), is_notation });
            }
            if count == 0 {
                entries.push(whole);
            }
        }
        Self { source: source.to_owned(), entries }
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entries that start on these 1-based lines.
    pub fn on_lines(&self, lines: &[usize]) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| lines.contains(&entry.line))
    }

    /// Whether it has only comments, or nothing.
    pub fn is_empty(&self) -> bool {
        self.entries.iter().all(|entry| entry.role == Role::Comment)
    }

    /// Whether one of its entries says what this one says.
    pub fn contains(&self, entry: &Entry) -> bool {
        let said = entry.canonical();
        said.is_some() && self.entries.iter().any(|own| own.role == entry.role && own.canonical() == said)
    }

    /// The entries that pass the test.
    pub fn filter(&self, mut test: impl FnMut(&Entry) -> bool) -> Self {
        self.entries.iter().filter(|entry| test(entry)).collect()
    }

    /// Its entries, and then those of `other` that it lacks.
    pub fn merge(&self, other: &Self) -> Self {
        self.entries.iter().chain(other.entries.iter().filter(|entry| !self.contains(entry))).collect()
    }
}

impl<'a> FromIterator<&'a Entry> for Document {
    fn from_iter<I: IntoIterator<Item = &'a Entry>>(entries: I) -> Self {
        Self::parse(&entries.into_iter().map(|entry| entry.text.as_str()).collect::<Vec<_>>().join("\n"))
    }
}

impl PartialEq for Document {
    fn eq(&self, other: &Self) -> bool {
        self.entries.iter().filter_map(Entry::canonical).eq(other.entries.iter().filter_map(Entry::canonical))
    }
}

impl Display for Document {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&self.source)
    }
}
