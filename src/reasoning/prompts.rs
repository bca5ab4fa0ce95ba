//! Prompt templates and word lists: built in, and replaceable from a folder.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde::Serialize;

use super::SolveError;
use crate::english::Words;
use crate::text::{decode, nearest};

/// Builds in files of `prompts/`, each named by its path there.
macro_rules! templates {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/prompts/", $name)))),*]
    };
}

const TEMPLATES: &[(&str, &str)] = templates![
    "baselines/answer-line.j2",
    "baselines/cot.j2",
    "baselines/least-to-most-answer.j2",
    "baselines/least-to-most-split.j2",
    "baselines/least-to-most-step.j2",
    "baselines/rwg-answer.j2",
    "baselines/rwg-build.j2",
    "baselines/rwg-verify.j2",
    "baselines/structure-answer.j2",
    "baselines/structure-extract.j2",
    "baselines/structure-plan.j2",
    "baselines/vanilla.j2",
    "draft/feedback.j2",
    "draft/system.j2",
    "draft/task.j2",
    "guided/english.toml",
    "guided/examples.toml",
    "guided/query.j2",
    "guided/system.j2",
    "language.md",
    "problem.j2",
    "solve/answer.j2",
    "solve/answer-briefly.j2",
    "solve/feedback.j2",
    "solve/feedback-bare.j2",
    "solve/feedback-self.j2",
    "solve/judge-world.j2",
    "solve/numbered.j2",
    "solve/review.j2",
    "solve/short-guide.j2",
    "solve/system.j2",
    "solve/together.j2",
    "solve/together-feedback.j2",
    "solve/translate.j2",
    "verify/claiming.j2",
    "verify/claims.j2",
    "verify/facts.j2",
    "verify/feedback.j2",
    "verify/system.j2",
    "verify/whole.j2",
];
const WORDS_FILE: &str = "words.toml";

/// The prompt templates and word lists. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Prompts {
    files: Arc<BTreeMap<String, String>>,
    templates: Arc<Environment<'static>>,
    words: Arc<Words>,
}

impl Default for Prompts {
    fn default() -> Self {
        static BUILT_IN: LazyLock<Prompts> =
            LazyLock::new(|| Prompts::compile(built_in_files()).expect("the built-in prompts are valid"));
        BUILT_IN.clone()
    }
}

impl Prompts {
    /// The built-in prompts, with each file in `folder` replacing the one at the same path.
    pub fn from_folder(folder: impl AsRef<Path>) -> Result<Self, SolveError> {
        let mut files = built_in_files();
        replace_from(folder.as_ref(), "", &mut files).map_err(SolveError::Setup)?;
        Self::compile(files).map_err(SolveError::Setup)
    }

    /// Every file's path and text, sorted by path.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(name, text)| (name.as_str(), text.as_str()))
    }

    /// Fills in a template, and trims the result.
    pub(crate) fn render(&self, name: &str, values: impl Serialize) -> Result<String, SolveError> {
        let rendered = self.templates.get_template(name).and_then(|template| template.render(values));
        rendered
            .map(|text| text.trim().to_owned())
            .map_err(|error| SolveError::Setup(format!("prompt {name}: {error}")))
    }

    pub(crate) fn words(&self) -> &Words {
        &self.words
    }

    pub(super) fn words_file(&self) -> Option<&str> {
        self.files.get(WORDS_FILE).map(String::as_str)
    }

    fn compile(files: BTreeMap<String, String>) -> Result<Self, String> {
        let mut templates = Environment::new();
        templates.set_trim_blocks(true);
        templates.set_lstrip_blocks(true);
        templates.set_keep_trailing_newline(true);
        templates.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        templates.set_auto_escape_callback(|_| AutoEscape::None);
        templates.add_filter("option_label", crate::problem::option_label);
        let mut words = Words::built_in();
        for (name, text) in &files {
            if name != WORDS_FILE {
                let added = templates.add_template_owned(name.clone(), text.clone());
                added.map_err(|error| format!("prompt {name}: {error}"))?;
            } else if text != Words::BUILT_IN_TEXT {
                words = Arc::new(Words::parse(text).map_err(|problem| format!("cannot use {name}: {problem}"))?);
            }
        }
        Ok(Self { files: Arc::new(files), templates: Arc::new(templates), words })
    }
}

fn built_in_files() -> BTreeMap<String, String> {
    let tables = [TEMPLATES, &[(WORDS_FILE, Words::BUILT_IN_TEXT)]];
    tables.concat().into_iter().map(|(name, text)| (name.to_owned(), text.to_owned())).collect()
}

fn replace_from(folder: &Path, prefix: &str, files: &mut BTreeMap<String, String>) -> Result<(), String> {
    let unreadable = |path: &Path, cause: &dyn std::fmt::Display| format!("cannot read {}: {cause}", path.display());
    for entry in std::fs::read_dir(folder).map_err(|error| unreadable(folder, &error))? {
        let entry = entry.map_err(|error| unreadable(folder, &error))?;
        let (path, name) = (entry.path(), format!("{prefix}{}", entry.file_name().to_string_lossy()));
        let hidden = name[prefix.len()..].starts_with('.');
        if hidden {
            continue;
        }
        if path.is_dir() && prefix.is_empty() {
            replace_from(&path, &format!("{name}/"), files)?;
        } else if let Some(text) = files.get_mut(&name) {
            let bytes = std::fs::read(&path).map_err(|error| unreadable(&path, &error))?;
            *text = decode(&bytes).map_err(|problem| unreadable(&path, &problem))?.replace("\r\n", "\n");
        } else if path.extension().is_some_and(|extension| extension == "j2" || extension == "toml") {
            let hint = match nearest(&name, files.keys().map(String::as_str)) {
                Some(known) => format!("did you mean {known}?"),
                None => "`triplecheck prompts FOLDER` writes out the built-in ones".to_owned(),
            };
            return Err(format!("{} replaces no built-in prompt; {hint}", path.display()));
        }
    }
    Ok(())
}
