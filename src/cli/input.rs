//! Reads the text files that users name, however their editor saved them.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, bail};

use crate::problem::Problem;

/// Reads a file, or standard input for `-`. Stops just past `byte_limit`, so that the caller can refuse the input.
pub(super) fn read_text(path: &Path, byte_limit: usize) -> anyhow::Result<String> {
    let name = display_name(path);
    let cap = (byte_limit as u64).saturating_add(8);
    let mut bytes = Vec::new();
    if path == Path::new("-") {
        std::io::stdin().take(cap).read_to_end(&mut bytes)
    } else {
        std::fs::File::open(path).and_then(|file| file.take(cap).read_to_end(&mut bytes))
    }
    .with_context(|| format!("cannot read {name}"))?;

    if bytes.len() > byte_limit {
        return Ok(String::from_utf8_lossy(&bytes).into_owned());
    }
    match crate::text::decode(&bytes) {
        Ok(text) => Ok(text),
        Err(problem) => bail!("cannot read {name}: {problem}"),
    }
}

pub(super) fn display_name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

/// A file that is named as JSON is never taken for prose, however broken it is.
pub(super) fn is_json_problem(file_name: &str, text: &str) -> bool {
    file_name.to_lowercase().ends_with(".json") || Problem::is_json(text)
}

pub(super) fn problem_in(file_name: &str, text: &str) -> anyhow::Result<Problem> {
    let problem = if is_json_problem(file_name, text) { Problem::from_json(text) } else { Problem::read(text) };
    problem.with_context(|| format!("cannot read {file_name} as a problem in JSON"))
}
