//! A user's own questions, in JSON Lines, a JSON array or CSV.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::{Context, bail, ensure};
use clap::ValueEnum;
use serde::Serialize;
use serde_json::Value;

use super::{for_each_json, group_by_passage, scalar};
use crate::eval::scoring::parse_number;
use crate::eval::{Item, Key, Scoring};
use crate::problem::{Document, Problem, option_label};
use crate::table::{self, Fields, field_name};
use crate::text::join_words;

const QUESTION: &[&str] = &["question", "problem", "prompt", "input"];
const ANSWER: &[&str] = &["answer", "target", "label", "correct_answer", "gold"];
const PASSAGE: &[&str] = &["passage", "context", "story"];
const OPTIONS: &[&str] = &["options", "choices"];
const ALIASES: &[&str] = &["aliases", "answer_aliases"];

/// An item in the form that this module reads, as `data generate` and `data show` write it.
#[derive(Serialize)]
pub(crate) struct Row<'a> {
    id: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    passage: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    documents: &'a [Document],
    question: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    options: &'a [String],
    #[serde(flatten)]
    key: &'a Key,
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hops: Option<u32>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    kind: Option<&'a str>,
}

impl<'a> From<&'a Item> for Row<'a> {
    fn from(item: &'a Item) -> Self {
        let Problem { passage, documents, question, options } = &item.problem;
        let (group, kind) = (item.group.as_deref(), item.kind.as_deref());
        Self { id: &item.id, passage, documents, question, options, key: &item.key, group, hops: item.hops, kind }
    }
}

/// Whether the text is from `data generate` or `data show`, which may stand in for a publisher's file.
pub(super) fn is_written_by_us(text: &str) -> bool {
    let first_line = text.lines().next().unwrap_or_default();
    serde_json::from_str::<Fields>(first_line).is_ok_and(|fields| fields.contains_key("scoring"))
}

pub(super) fn parse(text: &str, scoring: Option<Scoring>) -> anyhow::Result<Vec<Item>> {
    let mut items = Vec::new();
    let mut unused = BTreeSet::new();
    let mut add = |fields: Fields| {
        unused.extend(fields.keys().filter(|name| !is_used(name, &fields)).cloned());
        items.push(item(&fields, items.len() + 1, scoring)?);
        Ok(())
    };
    if text.trim_start().starts_with(['{', '[']) {
        for_each_json(text, |fields: Fields| {
            let present = fields.into_iter().filter(|(_, value)| !is_blank(value));
            add(present.map(|(name, value)| (field_name(&name), value)).collect())
        })?;
    } else {
        let has = |names: &[String], wanted: &[&str]| names.iter().any(|name| wanted.contains(&name.as_str()));
        let is_header = |names: &[String]| has(names, QUESTION) && has(names, ANSWER);
        table::for_each_row(text, "`question` and `answer`", is_header, add)?;
    }
    if !unused.is_empty() {
        // One of them may be a passage under a name that we do not know.
        let names = crate::text::first_few(unused, 10);
        let _ = writeln!(std::io::stderr(), "note: these fields are not used: {}", join_words(&names, "and"));
    }
    group_by_passage(&mut items);
    Ok(items)
}

fn is_used(name: &str, fields: &Fields) -> bool {
    let is_chosen = |names: &&[&str]| names.iter().find(|&&known| fields.contains_key(known)) == Some(&name);
    let is_option = name.trim_start_matches("option").trim_start_matches('_').len() == 1;
    [QUESTION, ANSWER, PASSAGE, OPTIONS, ALIASES].iter().any(is_chosen)
        || is_option
        || ["id", "documents", "group", "hops", "type", "scoring"].contains(&name)
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}

fn find<'a>(fields: &'a Fields, names: &[&str]) -> Option<&'a Value> {
    names.iter().find_map(|&name| fields.get(name))
}

fn text(fields: &Fields, names: &[&str]) -> anyhow::Result<Option<String>> {
    find(fields, names).map(|value| scalar(value).with_context(|| format!("`{}` must be text", names[0]))).transpose()
}

/// A JSON list, also one inside a cell, or text divided by `|` or by lines.
fn list(value: &Value, name: &str) -> anyhow::Result<Vec<String>> {
    let wrong = || format!("`{name}` must be a JSON list of texts, or texts divided by `|`");
    match value {
        Value::Array(members) => members.iter().map(|member| scalar(member).with_context(wrong)).collect(),
        Value::String(text) if text.trim_start().starts_with('[') && !text.contains('|') => {
            list(&Value::Array(serde_json::from_str(text).ok().with_context(wrong)?), name)
        }
        Value::String(text) => Ok(match serde_json::from_str(text) {
            Ok(members) => list(&Value::Array(members), name)?,
            Err(_) => text.split(['|', '\n']).map(|member| member.trim().to_owned()).collect(),
        }),
        other => Ok(vec![scalar(other).with_context(wrong)?]),
    }
}

fn item(fields: &Fields, number: usize, scoring: Option<Scoring>) -> anyhow::Result<Item> {
    let problem = problem(fields)?;
    let key = key(fields, &problem.options, scoring)?;
    let hops = text(fields, &["hops"])?.map(|hops| {
        let count = parse_number(&hops).and_then(|count| count.to_string().parse().ok());
        count.with_context(|| format!("`hops` must be a whole number, not {hops:?}"))
    });
    let id = text(fields, &["id"])?.unwrap_or_else(|| number.to_string());
    let (group, kind) = (text(fields, &["group"])?, text(fields, &["type"])?);
    Ok(Item { group, kind, hops: hops.transpose()?, ..Item::new(id, problem, key) })
}

fn problem(fields: &Fields) -> anyhow::Result<Problem> {
    let question = text(fields, QUESTION)?.context("it has no `question`")?;
    let documents: Vec<Document> = match fields.get("documents") {
        None => Ok(Vec::new()),
        Some(Value::String(cell)) => serde_json::from_str(cell),
        Some(documents) => serde_json::from_value(documents.clone()),
    }
    .context("`documents` must be a list of objects with `title` and `text`")?;
    let mut problem = match text(fields, PASSAGE)? {
        None if documents.is_empty() => Problem::from_text(&question),
        passage => Problem { passage: passage.unwrap_or_default(), documents, question, options: Vec::new() },
    };
    if let Some(options) = options(fields)? {
        ensure!(options.len() > 1, "it has a single option; divide options by `|`");
        problem.options = options;
    }
    Ok(problem)
}

/// One field, or a column for each option.
fn options(fields: &Fields) -> anyhow::Result<Option<Vec<String>>> {
    let column = |index: usize| {
        let letter = option_label(index).to_lowercase();
        find(fields, &[&letter, &format!("option_{letter}"), &format!("option{letter}")]).and_then(scalar)
    };
    let options = match find(fields, OPTIONS) {
        Some(Value::Object(lettered)) => {
            return options(&lettered.iter().map(|(name, text)| (field_name(name), text.clone())).collect());
        }
        Some(options) => list(options, "options")?,
        None => {
            let options: Vec<String> = (0..26).map_while(column).collect();
            ensure!(
                options.is_empty() || column(options.len() + 1).is_none(),
                "option {} is empty",
                option_label(options.len())
            );
            options
        }
    };
    Ok(Some(options).filter(|options| !options.is_empty()))
}

fn key(fields: &Fields, options: &[String], scoring: Option<Scoring>) -> anyhow::Result<Key> {
    let mut aliases = match find(fields, ANSWER).context("it has no `answer`")? {
        Value::Array(answers) => answers.iter().map(scalar).collect(),
        answer => scalar(answer).map(|answer| vec![answer]),
    }
    .filter(|answers: &Vec<String>| !answers.is_empty())
    .context("`answer` must be text, a number or a list of them")?;
    let answer = aliases.remove(0);
    if let Some(more) = find(fields, ALIASES) {
        aliases.extend(list(more, "aliases")?);
    }
    let stated = text(fields, &["scoring"])?.map(|name| {
        Scoring::from_str(&name, true)
            .ok()
            .with_context(|| format!("`scoring` is option, number, relation or text, not {name:?}"))
    });
    let scoring = match scoring.or(stated.transpose()?) {
        Some(scoring) => scoring,
        None if !options.is_empty() => Scoring::Option,
        None if parse_number(&answer).is_some() || has_digit_separators(&answer) => Scoring::Number,
        None => Scoring::Text,
    };
    let tidy = |answer: String| match scoring {
        Scoring::Option => option_key(&answer, options),
        Scoring::Number => number_key(&answer),
        Scoring::Relation | Scoring::Text => Ok(answer),
    };
    Ok(Key { scoring, answer: tidy(answer)?, aliases: aliases.into_iter().map(tidy).collect::<Result<_, _>>()? })
}

fn has_digit_separators(answer: &str) -> bool {
    let digits = answer.trim_start_matches(['-', '−', '+']);
    let is_numeric =
        |letter: char| letter.is_ascii_digit() || matches!(letter, ',' | '.' | '\'' | '\u{a0}' | '\u{202f}');
    digits.starts_with(|letter: char| letter.is_ascii_digit())
        && digits.chars().all(is_numeric)
        && digits.matches('.').count() < 2
}

/// `1,250` is 1250 in one country and 1.25 in another, so a key may have no comma.
fn number_key(answer: &str) -> anyhow::Result<String> {
    match parse_number(answer) {
        Some(number) => Ok(number.to_string()),
        None => {
            bail!("the answer {answer:?} is not a plain number; write it like 1250 or 1.25, or pass --scoring text")
        }
    }
}

fn option_key(answer: &str, options: &[String]) -> anyhow::Result<String> {
    let letter = answer.trim_matches(['(', ')', '.']);
    let by_letter = (0..options.len()).find(|&index| option_label(index).eq_ignore_ascii_case(letter));
    let same = |option: &String| {
        option.to_lowercase() == answer.to_lowercase()
            || parse_number(option).is_some_and(|number| parse_number(answer) == Some(number))
    };
    match by_letter.or_else(|| options.iter().position(same)) {
        Some(index) => Ok(option_label(index)),
        None if answer.parse::<usize>().is_ok() => {
            bail!("the answer {answer} could count the options from 0 or from 1; give the option's letter or its text")
        }
        None => {
            bail!("the answer {answer:?} is neither the letter nor the text of one of its {} options", options.len())
        }
    }
}
