//! Rule packs: everything that the checker knows about a domain.

mod amounts;
mod comparing;
mod files;
pub(crate) mod format;
mod laws;
mod link;
#[cfg(feature = "cli")]
mod outline;
mod pack;
mod policy;
mod policy_guide;
mod rules;
pub(crate) mod schema;
mod strata;
pub(crate) mod template;
mod units;

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

pub(crate) use self::amounts::Amounts;
#[cfg(feature = "cli")]
pub(crate) use self::outline::outline;
pub use self::pack::PackError;
pub(crate) use self::pack::{Origin, Pack, PackSource};
pub(crate) use self::rules::COUNTED_TYPES;
use self::schema::Schema;
use crate::values::names::fold;

/// Each pack in `rules/`, with its files.
const BUILT_IN: &[(&str, &[(&str, &str)])] = include!(concat!(env!("OUT_DIR"), "/rules.rs"));

/// How many linked combinations of packs are kept, since `use` lines come from untrusted text.
const SCHEMAS_KEPT: usize = 64;

#[derive(Clone, Debug)]
struct Entry {
    source: PackSource,
    built_in: bool,
    parsed: OnceLock<Result<Arc<Pack>, PackError>>,
}

/// The packs that a graph may `use`: the built-in ones, and any that were added.
#[derive(Debug)]
pub(crate) struct Catalog {
    entries: IndexMap<String, Entry>,
    schemas: Mutex<FxHashMap<Vec<String>, Arc<Schema>>>,
}

impl Default for Catalog {
    fn default() -> Self {
        let entry = |&(name, files): &(&str, &[(&str, &str)])| {
            let files = files.iter().map(|&(file, text)| (file.to_owned(), text.to_owned())).collect();
            let source = PackSource { folder: format!("rules/{name}"), files };
            (name.to_owned(), Entry { source, built_in: true, parsed: OnceLock::new() })
        };
        Self { entries: BUILT_IN.iter().map(entry).collect(), schemas: Mutex::default() }
    }
}

impl Clone for Catalog {
    fn clone(&self) -> Self {
        Self { entries: self.entries.clone(), schemas: Mutex::default() }
    }
}

impl Catalog {
    /// Adds a pack from the text of its `pack.toml`, and returns its name.
    pub(crate) fn add_text(&mut self, pack_toml: &str) -> String {
        let files = [(pack::PACK_FILE.to_owned(), pack_toml.to_owned())].into();
        self.insert(PackSource { folder: "text".to_owned(), files })
    }

    /// Adds the packs at a path. Their faults show only once they are used, when those that they build on are all there.
    pub(crate) fn add_path(&mut self, path: &Path) -> Result<Vec<String>, PackError> {
        let folders = files::pack_folders(path);
        if folders.is_empty() {
            return Err(files::none_found(path));
        }
        folders.iter().map(|folder| Ok(self.insert(files::read(folder)?))).collect()
    }

    /// Adds whatever packs are in `folder`, which need not exist.
    pub(crate) fn search(&mut self, folder: &Path) -> Vec<PackError> {
        let add = |folder: &std::path::PathBuf| files::read(folder).map(|source| self.insert(source)).err();
        files::pack_folders(folder).iter().filter_map(add).collect()
    }

    fn insert(&mut self, source: PackSource) -> String {
        let name = source.name();
        self.entries.insert(name.clone(), Entry { source, built_in: false, parsed: OnceLock::new() });
        self.schemas = Mutex::default();
        name
    }

    /// The packs that were added, for another process to rebuild this set from.
    pub(crate) fn sources(&self) -> Vec<PackSource> {
        self.entries.values().filter(|entry| !entry.built_in).map(|entry| entry.source.clone()).collect()
    }

    pub(crate) fn from_sources(sources: Vec<PackSource>) -> Self {
        let mut packs = Self::default();
        for source in sources {
            packs.insert(source);
        }
        packs
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        self.entries.contains_key(&fold(name))
    }

    pub(crate) fn is_built_in(&self, name: &str) -> bool {
        self.entries.get(&fold(name)).is_some_and(|entry| entry.built_in)
    }

    pub(crate) fn get(&self, name: &str) -> Result<Arc<Pack>, PackError> {
        let Some(entry) = self.entries.get(&fold(name)) else {
            return Err(Origin::whole(name.to_owned()).error("there is no such pack").with_fix(self.suggestion(name)));
        };
        entry.parsed.get_or_init(|| Pack::parse(entry.source.clone()).map(Arc::new)).clone()
    }

    /// What to write instead of a name that is no pack.
    pub(crate) fn suggestion(&self, name: &str) -> String {
        match crate::text::nearest(name, self.names()) {
            Some(nearest) => format!("use {nearest}"),
            None => format!("the packs are {}", crate::text::join_words(&self.names().collect::<Vec<_>>(), "and")),
        }
    }

    /// These packs and those that they build on, linked into one vocabulary.
    pub(crate) fn schema<S: AsRef<str>>(&self, names: &[S]) -> Result<Arc<Schema>, PackError> {
        let mut key: Vec<String> = names.iter().map(|name| fold(name.as_ref())).collect();
        key.sort();
        key.dedup();
        let mut schemas = self.schemas.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(schema) = schemas.get(&key) {
            return Ok(Arc::clone(schema));
        }
        let mut ordered = Vec::new();
        for name in &key {
            self.gather(self.get(name)?, &mut Vec::new(), &mut ordered)?;
        }
        let schema = Arc::new(link::link(ordered)?);
        if schemas.len() >= SCHEMAS_KEPT {
            schemas.clear();
        }
        schemas.insert(key, Arc::clone(&schema));
        Ok(schema)
    }

    /// Lists `pack` after those that it builds on.
    fn gather(&self, pack: Arc<Pack>, trail: &mut Vec<String>, ordered: &mut Vec<Arc<Pack>>) -> Result<(), PackError> {
        if ordered.iter().any(|listed| listed.name == pack.name) {
            return Ok(());
        }
        trail.push(pack.name.clone());
        for base in &pack.file.builds_on {
            let name = fold(base.get_ref());
            if trail.contains(&name) {
                let message = format!("packs build on each other in a loop: {} -> {name}", trail.join(" -> "));
                return Err(pack.origin(base).error(message).with_fix("move what they share into a pack of its own"));
            }
            if !self.contains(&name) {
                let fault = pack.origin(base).error(format!("there is no pack `{name}`"));
                return Err(fault.with_fix(self.suggestion(&name)));
            }
            self.gather(self.get(&name)?, trail, ordered)?;
        }
        trail.pop();
        ordered.push(pack);
        Ok(())
    }
}
