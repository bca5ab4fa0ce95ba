//! Questions over documents: HotpotQA (Yang et al.), 2WikiMultiHopQA (Ho et al.) and MuSiQue (Trivedi et al.).

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::json_records;
use crate::eval::{Item, Key, Scoring};
use crate::problem::{Document, Problem};

/// HotpotQA's record, which 2WikiMultiHopQA extends.
#[derive(Deserialize)]
struct WikiRecord {
    #[serde(rename = "_id", alias = "id")]
    id: String,
    question: String,
    answer: String,
    #[serde(default)]
    answer_aliases: Vec<String>,
    context: Vec<(String, Vec<String>)>,
    #[serde(default)]
    supporting_facts: Vec<(String, IgnoredAny)>,
    #[serde(default)]
    evidences: Vec<IgnoredAny>,
    #[serde(rename = "type")]
    kind: Option<String>,
    level: Option<String>,
}

pub(super) fn parse_wiki(text: &str) -> anyhow::Result<Vec<Item>> {
    Ok(json_records(text)?.into_iter().map(wiki_item).collect())
}

fn wiki_item(record: WikiRecord) -> Item {
    let paragraph = |(title, sentences): (String, Vec<String>)| {
        let sentences: Vec<&str> = sentences.iter().map(|sentence| sentence.trim()).collect();
        Document { title, text: sentences.join(" ") }
    };
    let documents = record.context.into_iter().map(paragraph).collect();
    let titles: std::collections::HashSet<_> = record.supporting_facts.iter().map(|(title, _)| title).collect();
    let hops = [record.evidences.len(), titles.len()].into_iter().find(|&count| count > 0);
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
    paragraphs: Vec<Paragraph>,
    answerable: Option<bool>,
}

#[derive(Deserialize)]
struct Paragraph {
    title: String,
    paragraph_text: String,
}

/// Leaves out the unanswerable twins that MuSiQue-Full adds.
pub(super) fn parse_musique(text: &str) -> anyhow::Result<Vec<Item>> {
    let records = json_records::<MusiqueRecord>(text)?;
    Ok(records.into_iter().filter(|record| record.answerable != Some(false)).map(musique_item).collect())
}

fn musique_item(record: MusiqueRecord) -> Item {
    let paragraph = |Paragraph { title, paragraph_text }| Document { title, text: paragraph_text };
    let documents = record.paragraphs.into_iter().map(paragraph).collect();
    let hops = record.id.split_once("hop").and_then(|(hops, _)| hops.parse().ok());
    let kind = record.id.split_once("__").map(|(shape, _)| shape.to_owned());
    let problem = Problem { documents, question: record.question, ..Problem::default() };
    let key = Key { aliases: record.answer_aliases, ..Key::new(Scoring::Text, record.answer) };
    Item { hops, kind, ..Item::new(record.id, problem, key) }
}
