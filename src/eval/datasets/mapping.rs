//! `--field`: reads a column under one of our names.

use anyhow::ensure;
use serde_json::Value;

use super::listed;
use crate::table::{Fields, field_name};
use crate::text::join_words;

const NAMES: [&str; 11] =
    ["question", "answer", "answer_index", "passage", "options", "documents", "aliases", "id", "group", "hops", "type"];

#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct Mapping {
    pub name: String,
    /// Dots reach into an object.
    pub column: String,
}

impl std::str::FromStr for Mapping {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, column) = text.split_once('=').ok_or("write it as NAME=COLUMN, such as question=query")?;
        let name = field_name(name);
        if !NAMES.contains(&name.as_str()) {
            return Err(format!("the name before `=` is one of {}", join_words(&NAMES, "or")));
        }
        Ok(Self { name, column: column.trim().to_owned() })
    }
}

impl Mapping {
    fn value_in<'a>(&self, fields: &'a Fields) -> Option<&'a Value> {
        fields.get(&field_name(&self.column)).or_else(|| {
            let (outer, inner) = self.column.split_once('.')?;
            let value = inner.split('.').try_fold(fields.get(&field_name(outer))?, |value, name| value.get(name));
            value.filter(|value| !value.is_null())
        })
    }
}

/// Applies mappings to a file's records, and notices one that never applies.
pub(super) struct Mapper<'a> {
    mappings: &'a [Mapping],
    unmet: Vec<&'a Mapping>,
}

impl<'a> Mapper<'a> {
    pub fn new(mappings: &'a [Mapping]) -> Self {
        Self { mappings, unmet: mappings.iter().collect() }
    }

    /// `rivals` gives the names that a mapped one puts out of use, itself included.
    pub fn apply(&mut self, mut fields: Fields, rivals: fn(&str) -> Vec<&str>) -> Fields {
        self.unmet.retain(|mapping| mapping.value_in(&fields).is_none());
        let mapped = |mapping: &Mapping| Some((mapping.name.clone(), mapping.value_in(&fields)?.clone()));
        let mapped: Fields = self.mappings.iter().filter_map(mapped).collect();
        for Mapping { name, column } in self.mappings {
            fields.retain(|field, _| *field != field_name(column) && !rivals(name).contains(&field.as_str()));
        }
        fields.extend(mapped);
        fields
    }

    pub fn finish<'b>(self, found: impl IntoIterator<Item = &'b String>) -> anyhow::Result<()> {
        let missing = self.unmet.iter().map(|mapping| &mapping.column);
        ensure!(self.unmet.is_empty(), "--field names {}, but the fields are {}", listed(missing), listed(found));
        Ok(())
    }
}
