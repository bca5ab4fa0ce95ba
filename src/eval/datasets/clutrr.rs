//! CLUTRR (Sinha et al.): family stories in CSV, or in Hugging Face's exports.

use anyhow::{Context, bail};

use super::files::is_json;
use super::{for_each_json, scalar};
use crate::eval::{Item, Key, Scoring};
use crate::problem::Problem;
use crate::table::{self, Fields};

pub(super) fn parse(text: &str) -> anyhow::Result<Vec<Item>> {
    let mut items = Vec::new();
    let is_header = |names: &[String]| ["story", "query"].iter().all(|name| names.iter().any(|found| found == name));
    let add = |row: Fields| {
        items.push(item(&row, items.len() + 1)?);
        Ok(())
    };
    if is_json(text) {
        for_each_json(text, add)
    } else {
        table::for_each_row(text, "`story` and `query`", is_header, add)
    }?;
    Ok(items)
}

fn item(row: &Fields, number: usize) -> anyhow::Result<Item> {
    let field = |name: &str| row.get(name).and_then(scalar);
    let mut passage = field("story").context("it has no story")?.replace(['[', ']'], "");
    if passage.ends_with(char::is_alphanumeric) {
        passage.push('.');
    }
    let query = field("query").or_else(|| Some(row.get("query")?.to_string())).unwrap_or_default();
    let names: Vec<&str> =
        query.split(',').map(|name| name.trim_matches(['(', ')', '[', ']', '\'', '"', ' '])).collect();
    let [subject, relative] = names[..] else { bail!("its query {query:?} is not a pair of names") };
    // The generator's own files have the relation's name in `target`; this copy has a class number there.
    let label = field("target_text").or(field("target")).filter(|label| label.parse::<u32>().is_err());
    let key = Key::new(Scoring::Relation, label.context("it has no target_text")?);

    let problem =
        Problem { passage, question: format!("How is {relative} related to {subject}?"), ..Problem::default() };
    let mut item = Item::new(field("id").unwrap_or_else(|| number.to_string()), problem, key);
    item.hops = field("task_name").and_then(|task| task.rsplit('.').next()?.parse().ok());
    item.kind = Some(item.key.answer.clone());
    Ok(item)
}
