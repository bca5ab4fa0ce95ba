//! Looks names up, allowing for letter case, plurals and the two directions of a relation.

use rustc_hash::FxHashMap;

use super::Step;
pub(crate) use crate::english::plural;

/// One space of names. An exact match wins over one that differs in letter case or in spaces for underscores.
#[derive(Clone, Debug)]
pub(crate) struct Names<T> {
    exact: FxHashMap<String, T>,
    folded: FxHashMap<String, T>,
}

impl<T> Default for Names<T> {
    fn default() -> Self {
        Self { exact: FxHashMap::default(), folded: FxHashMap::default() }
    }
}

pub(crate) fn fold(name: &str) -> String {
    name.trim().to_lowercase().replace(|letter: char| letter.is_whitespace() || letter == '-', "_")
}

impl<T: Copy> Names<T> {
    pub fn insert(&mut self, name: &str, item: T) {
        self.exact.insert(name.to_owned(), item);
        self.folded.insert(fold(name), item);
    }

    pub fn get(&self, name: &str) -> Option<T> {
        self.exact.get(name).or_else(|| self.folded.get(&fold(name))).copied()
    }

    pub fn get_exact(&self, name: &str) -> Option<T> {
        self.exact.get(name).copied()
    }

    pub fn len(&self) -> usize {
        self.exact.len()
    }

    /// The known name that `name` is most likely a misspelling of.
    pub fn nearest(&self, name: &str) -> Option<&str> {
        let mut names: Vec<&str> = self.exact.keys().map(String::as_str).collect();
        names.sort_unstable();
        crate::text::nearest(name, names)
    }
}

impl Names<Step> {
    /// Also reads `has_r`, `r_of` and `is_r_of`, and `r` where only `r_of` is declared.
    pub fn step(&self, name: &str) -> Option<Step> {
        if let Some(step) = self.get(name) {
            return Some(step);
        }
        let name = fold(name);
        let bare =
            ["has_a_", "has_an_", "has_", "is_"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(&name);
        let reversed =
            || bare.strip_suffix("_of").and_then(|base| self.get(base)).or_else(|| self.get(&format!("{bare}_of")));
        self.get(bare).or_else(|| reversed().map(Step::reversed))
    }
}

/// The names that `plural` may be the plural of, itself first, all folded.
pub(crate) fn singulars(plural: &str) -> Vec<String> {
    crate::english::singulars(&fold(plural))
}
