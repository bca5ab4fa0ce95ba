//! One pack, parsed but not yet linked with those that it builds on.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::format::{FORMAT, Header, PackFile, Prompt, Tests};
use crate::values::names::fold;

pub(super) const PACK_FILE: &str = "pack.toml";
pub(super) const FILES: [&str; 4] = [PACK_FILE, "prompt.toml", "guided.toml", "tests.toml"];

/// The text of a pack's files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PackSource {
    /// Where the files came from, for messages.
    pub folder: String,
    pub files: BTreeMap<String, String>,
}

impl PackSource {
    /// The name that the pack gives itself, or its folder's if the file is too broken to tell.
    pub fn name(&self) -> String {
        let declared = self.read::<Header>(PACK_FILE).ok().flatten().and_then(|header| header.name);
        let folder = self.folder.rsplit(['/', '\\']).find(|part| !part.is_empty());
        fold(declared.as_deref().or(folder).unwrap_or_default())
    }

    fn read<T: DeserializeOwned>(&self, file: &str) -> Result<Option<T>, PackError> {
        let Some(text) = self.files.get(file) else { return Ok(None) };
        toml::from_str(text).map(Some).map_err(|error| {
            let fault = self.origin(file, error.span().map_or(0, |span| span.start)).error(error.message().trim());
            match misspelt_key(error.message()) {
                Some(key) => fault.with_fix(format!("write `{key}`")),
                None => fault,
            }
        })
    }

    fn origin(&self, file: &str, offset: usize) -> Origin {
        let before = self.files.get(file).and_then(|text| text.as_bytes().get(..offset)).unwrap_or_default();
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        Origin { file: format!("{}/{file}", self.folder.trim_end_matches('/')), line, offset }
    }
}

/// Serde lists the wrong key and then the expected ones, each in backticks.
fn misspelt_key(message: &str) -> Option<&str> {
    let mut keys = message.strip_prefix("unknown ")?.split('`').skip(1).step_by(2);
    crate::text::nearest(keys.next()?, keys)
}

#[derive(Debug)]
pub(crate) struct Pack {
    pub name: String,
    pub source: PackSource,
    pub file: PackFile,
    pub prompt: Prompt,
}

impl Pack {
    pub(super) fn parse(source: PackSource) -> Result<Self, PackError> {
        let top = source.origin(PACK_FILE, 0);
        match source.read::<Header>(PACK_FILE)?.and_then(|header| header.format) {
            None => {
                let fault = top.error("the pack does not state its format");
                return Err(fault.with_fix(format!("start it with `format = {FORMAT}`")));
            }
            Some(format) if !(1..=FORMAT).contains(format.get_ref()) => {
                let message = format!("this version reads pack formats up to {FORMAT}, not {}", format.get_ref());
                let origin = source.origin(PACK_FILE, format.span().start);
                return Err(origin.error(message).with_fix("upgrade triplecheck"));
            }
            Some(_) => {}
        }
        let mut file: PackFile = source.read(PACK_FILE)?.ok_or_else(|| top.error("the file is missing"))?;
        let (name, mut prompt) = (fold(file.name.get_ref()), source.read::<Prompt>("prompt.toml")?.unwrap_or_default());
        if file.is_a_policy() {
            if *file.format.get_ref() < 2 {
                let origin = source.origin(PACK_FILE, file.format.span().start);
                return Err(origin.error("facts, values and clauses need format 2").with_fix("write `format = 2`"));
            }
            file.open_names = true;
            prompt.guide = super::policy_guide::guide(&name, &file) + &prompt.guide;
        }
        let pack = Self { name, source, file, prompt };
        if crate::syntax::quote(&pack.name) != pack.name {
            let fault = pack.origin(&pack.file.name).error(format!("`{}` cannot follow `use`", pack.name));
            return Err(fault.with_fix("use letters, digits and underscores, starting with a letter"));
        }
        Ok(pack)
    }

    pub fn builds_on(&self) -> impl Iterator<Item = &str> {
        self.file.builds_on.iter().map(|name| name.get_ref().as_str())
    }

    /// The text of `guided.toml`.
    pub fn guided(&self) -> Option<&str> {
        self.source.files.get("guided.toml").map(String::as_str)
    }

    pub fn tests(&self) -> Result<Tests, PackError> {
        Ok(self.source.read("tests.toml")?.unwrap_or_default())
    }

    pub(super) fn origin<T>(&self, item: &Spanned<T>) -> Origin {
        self.source.origin(PACK_FILE, item.span().start)
    }
}

/// A place in a pack's file.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Origin {
    pub file: String,
    pub line: usize,
    /// Tells apart the keys of one line.
    offset: usize,
}

impl Origin {
    pub fn whole(file: String) -> Self {
        Self { file, ..Self::default() }
    }

    pub fn error(&self, message: impl Into<String>) -> PackError {
        PackError { file: self.file.clone(), line: self.line, message: message.into(), fix: None }
    }
}

/// What is wrong with a pack, and where.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PackError {
    /// The file at fault.
    pub file: String,
    /// The 1-based line, or 0 if the fault is not in the text.
    pub line: usize,
    /// The fault in plain words.
    pub message: String,
    /// What to do about it.
    pub fix: Option<String>,
}

impl PackError {
    pub(crate) fn with_fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }
}

impl std::fmt::Display for PackError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.line {
            0 => write!(out, "{}: {}", self.file, self.message)?,
            line => write!(out, "{}:{line}: {}", self.file, self.message)?,
        }
        self.fix.iter().try_for_each(|fix| write!(out, " (fix: {fix})"))
    }
}

impl std::error::Error for PackError {}
