//! Reads the problem of `solve` from an argument, a file or standard input.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::bail;

use crate::cli::input::{display_name, is_json_problem, problem_in, read_text};
use crate::problem::Problem;

const MOST_BYTES: usize = 1 << 20;

#[derive(clap::Args)]
pub(in crate::cli) struct ProblemArgs {
    /// The problem in words, a file that holds it, or - for standard input. Options may follow as (A), (B), …
    #[arg(value_name = "TEXT|FILE")]
    text: Option<String>,
    /// Read the problem from this file, as text or as JSON
    #[arg(long, short, value_name = "FILE", conflicts_with = "text")]
    file: Option<PathBuf>,
    /// A multiple-choice option. Repeat it for each
    #[arg(long = "option", value_name = "TEXT", allow_hyphen_values = true)]
    options: Vec<String>,
    /// A question on the text. Repeat it, and the questions share one graph and test each other
    #[arg(long = "question", value_name = "TEXT")]
    questions: Vec<String>,
}

impl ProblemArgs {
    /// The file that holds the problem, or none if the argument is the problem itself.
    fn path(&self) -> Option<&Path> {
        match (&self.file, self.text.as_deref()) {
            (Some(file), _) => Some(file),
            (None, None) => Some(Path::new("-")),
            (None, Some(text)) => {
                let is_one_word =
                    !text.is_empty() && !text.contains(|c: char| c.is_whitespace() || c == '?') && text.is_ascii();
                (is_one_word || Path::new(text).is_file()).then(|| Path::new(text))
            }
        }
    }

    /// Where packs may lie beside the problem.
    pub fn folder(&self) -> PathBuf {
        self.path()
            .and_then(Path::parent)
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."))
            .to_owned()
    }

    /// One problem for each question.
    pub fn read(&self) -> anyhow::Result<Vec<Problem>> {
        if self.text.is_none() && self.file.is_none() && std::io::stdin().is_terminal() {
            bail!("give the problem as an argument, as a file, or on standard input");
        }
        let (name, text) = match self.path() {
            Some(path) => (display_name(path), read_text(path, MOST_BYTES)?),
            None => ("the problem".to_owned(), self.text.clone().unwrap_or_default()),
        };
        if text.len() > MOST_BYTES {
            bail!("{name} is over the limit of {MOST_BYTES} bytes for one problem");
        }
        if text.trim().is_empty() {
            bail!("{name} is empty");
        }

        let base = if self.questions.is_empty() || is_json_problem(&name, &text) {
            problem_in(&name, &text)?
        } else {
            Problem { passage: text, ..Problem::default() }
        };

        let mut problems: Vec<Problem> = self.questions.iter().map(|question| with_question(&base, question)).collect();
        if !base.question.trim().is_empty() {
            problems.insert(0, base);
        }
        if problems.is_empty() || problems.iter().any(|problem| problem.question.trim().is_empty()) {
            bail!("{name} has no question");
        }
        match problems.as_mut_slice() {
            _ if self.options.is_empty() => {}
            [only] if only.options.is_empty() => only.options.clone_from(&self.options),
            [_] => bail!("{name} has options of its own; leave out --option"),
            _ => bail!("--option needs a single question; write each question's options in its text, as (A) … (B) …"),
        }
        Ok(problems)
    }
}

fn with_question(base: &Problem, text: &str) -> Problem {
    let Problem { passage: lead, question, options, .. } = Problem::from_text(text);
    Problem { question: format!("{lead}\n{question}").trim().to_owned(), options, ..base.clone() }
}
