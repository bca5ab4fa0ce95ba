//! Questions over documents: HotpotQA (Yang et al.), 2WikiMultiHopQA (Ho et al.) and MuSiQue (Trivedi et al.).

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Context;
use serde::Deserialize;
use serde_json::Value;

use super::{for_each_json, json_records, read};
use crate::eval::{Item, Key, Scoring};
use crate::problem::{Document, Problem};

/// The other names of each Wikidata entity, which 2WikiMultiHopQA's scorer accepts.
#[derive(Default)]
pub(crate) struct Aliases(HashMap<String, Vec<String>>);

#[derive(Deserialize)]
struct Entity {
    #[serde(rename = "Q_id")]
    id: String,
    aliases: Vec<String>,
    #[serde(default)]
    demonyms: Vec<String>,
}

impl Aliases {
    pub const FILE: &str = "id_aliases.json";

    /// Also gives the file's SHA-256.
    pub fn load(path: &Path) -> anyhow::Result<(Self, String)> {
        let load = || {
            let (text, hash) = read(path)?;
            let names = |Entity { id, aliases, demonyms }| (id, [aliases, demonyms].concat());
            anyhow::Ok((Self(json_records(&text)?.into_iter().map(names).collect()), hash))
        };
        load().with_context(|| format!("cannot read the aliases in {}", path.display()))
    }
}

/// HotpotQA's record, which 2WikiMultiHopQA extends.
#[derive(Deserialize)]
struct WikiRecord {
    #[serde(rename = "_id", alias = "id")]
    id: String,
    question: String,
    answer: String,
    answer_id: Option<String>,
    #[serde(default)]
    answer_aliases: Vec<String>,
    #[serde(deserialize_with = "context")]
    context: Vec<Document>,
    #[serde(default)]
    supporting_facts: Value,
    #[serde(default)]
    evidences: Value,
    #[serde(rename = "type")]
    kind: Option<String>,
    level: Option<String>,
}

fn context<'de, D: serde::Deserializer<'de>>(source: D) -> Result<Vec<Document>, D::Error> {
    documents(&Value::deserialize(source)?)
        .ok_or_else(|| serde::de::Error::custom("its paragraphs lack titles or text"))
}

/// A list's entries. Hugging Face turns a list of objects into an object of lists, and some copies into JSON text.
fn entries(list: &Value) -> Option<Vec<Value>> {
    match list {
        Value::Array(entries) => Some(entries.clone()),
        Value::String(text) => entries(&serde_json::from_str(text).ok()?),
        Value::Object(columns) => {
            let count = columns.values().next()?.as_array()?.len();
            let entry = |at: usize| columns.iter().map(|(name, column)| (name.clone(), column[at].clone())).collect();
            let is_even = columns.values().all(|column| column.as_array().is_some_and(|column| column.len() == count));
            is_even.then(|| (0..count).map(entry).collect())
        }
        _ => None,
    }
}

fn title(entry: &Value) -> Option<&str> {
    entry.get(0).or(entry.get("title"))?.as_str()
}

/// Paragraphs, each a title and its text or sentences, as a pair or an object.
pub(super) fn documents(list: &Value) -> Option<Vec<Document>> {
    let document = |entry: &Value| {
        let body = entry
            .get(1)
            .or_else(|| ["text", "sentences", "content", "paragraph_text"].iter().find_map(|&name| entry.get(name)));
        let text = match body? {
            Value::Array(sentences) => {
                sentences.iter().map(|sentence| sentence.as_str().map(str::trim)).collect::<Option<Vec<_>>>()?.join(" ")
            }
            text => text.as_str()?.to_owned(),
        };
        Some(Document { title: title(entry)?.to_owned(), text })
    };
    entries(list)?.iter().map(document).collect()
}

pub(super) fn parse_wiki(text: &str, aliases: &Aliases) -> anyhow::Result<Vec<Item>> {
    let mut items = Vec::new();
    let mut has_ids = false;
    for_each_json(text, |mut record: WikiRecord| {
        has_ids |= record.answer_id.is_some();
        let names = record.answer_id.as_ref().and_then(|id| aliases.0.get(id));
        record.answer_aliases.extend(names.into_iter().flatten().cloned());
        items.push(wiki_item(record));
        Ok(())
    })?;
    anyhow::ensure!(has_ids || aliases.0.is_empty(), "no record has the `answer_id` that its aliases are looked up by");
    Ok(items)
}

fn wiki_item(record: WikiRecord) -> Item {
    let documents = record.context;
    let facts = entries(&record.supporting_facts).unwrap_or_default();
    let titles: HashSet<&str> = facts.iter().filter_map(title).collect();
    let evidences = entries(&record.evidences).unwrap_or_default();
    let hops = [evidences.len(), titles.len()].into_iter().find(|&count| count > 0);
    let kind = match (record.level, record.kind) {
        (Some(level), Some(kind)) => Some(format!("{level}-{kind}")),
        (_, kind) => kind,
    };
    let problem = Problem { documents, question: record.question, ..Problem::default() };
    let key = Key { aliases: record.answer_aliases, ..Key::new(Scoring::Text, record.answer) };
    Item { hops: hops.and_then(|hops| hops.try_into().ok()), kind, ..Item::new(record.id, problem, key) }
}

#[derive(Deserialize)]
struct MusiqueRecord {
    id: String,
    question: String,
    answer: String,
    #[serde(default)]
    answer_aliases: Vec<String>,
    #[serde(deserialize_with = "context")]
    paragraphs: Vec<Document>,
    answerable: Option<bool>,
}

/// Leaves out the unanswerable twins that MuSiQue-Full adds.
pub(super) fn parse_musique(text: &str) -> anyhow::Result<Vec<Item>> {
    let records = json_records::<MusiqueRecord>(text)?;
    Ok(records.into_iter().filter(|record| record.answerable != Some(false)).map(musique_item).collect())
}

fn musique_item(record: MusiqueRecord) -> Item {
    let documents = record.paragraphs;
    let hops = record.id.split_once("hop").and_then(|(hops, _)| hops.parse().ok());
    let kind = record.id.split_once("__").map(|(shape, _)| shape.to_owned());
    let problem = Problem { documents, question: record.question, ..Problem::default() };
    let key = Key { aliases: record.answer_aliases, ..Key::new(Scoring::Text, record.answer) };
    Item { hops, kind, ..Item::new(record.id, problem, key) }
}
