//! Reads triples, each with its line. A line that holds none is a fault of its own, and reading goes on.

mod json;
mod rdf;
mod rows;
mod triple;

use std::path::Path;

pub(super) use self::triple::{Name, Triple, TripleFile, local_name};

/// How a file of triples is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum TripleFormat {
    /// Three columns or a header, divided by commas, semicolons, tabs or bars
    #[cfg_attr(feature = "cli", value(alias = "tsv"))]
    Csv,
    /// A list of triples, each an object or a list of three
    Json,
    /// One JSON value a line
    #[cfg_attr(feature = "cli", value(name = "jsonl"))]
    JsonLines,
    /// N-Triples
    #[cfg_attr(feature = "cli", value(name = "nt", alias = "ntriples"))]
    NTriples,
    /// Turtle
    #[cfg_attr(feature = "cli", value(name = "ttl", alias = "turtle"))]
    Turtle,
}

impl TripleFormat {
    /// The format that a file's extension names, or else the one that its text begins like.
    pub fn of(path: impl AsRef<Path>, text: &str) -> Self {
        let extension = path.as_ref().extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim_start);
        let opening = lines.find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
        match extension.as_str() {
            "csv" | "tsv" => Self::Csv,
            "json" => Self::Json,
            "jsonl" | "ndjson" => Self::JsonLines,
            "nt" => Self::NTriples,
            "ttl" => Self::Turtle,
            _ if opening.starts_with(['[', '{']) => Self::Json,
            _ if ["<", "@", "_:", "PREFIX ", "BASE "].iter().any(|start| opening.starts_with(start)) => Self::Turtle,
            _ => Self::Csv,
        }
    }
}

pub(super) fn read(text: &str, format: TripleFormat) -> Result<TripleFile, String> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    match format {
        TripleFormat::Csv => rows::read(&text).map_err(|error| format!("{error:#}")),
        TripleFormat::Json => json::read(&text),
        TripleFormat::JsonLines => Ok(json::read(&text).unwrap_or_else(|_| json::read_lines(&text))),
        TripleFormat::NTriples => Ok(rdf::read_n_triples(&text)),
        TripleFormat::Turtle => Ok(rdf::read_turtle(&text)),
    }
}
