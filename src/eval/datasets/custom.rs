//! A user's own questions, a record or a row each.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::{Context, bail, ensure};
use clap::ValueEnum;
use serde::Serialize;
use serde_json::Value;

use super::files::is_json;
use super::mapping::Mapper;
use super::{Reading, for_each_json, group_by_passage, layouts, listed, multihop, scalar};
use crate::eval::scoring::parse_number;
use crate::eval::{Item, Key, Scoring};
use crate::problem::{Document, Problem, option_label, without_labels};
use crate::table::{self, Fields, field_name};
use crate::text::{counted, join_words};

const QUESTION: &[&str] = &["question", "problem", "prompt", "input"];
const ANSWER: &[&str] =
    &["answer_index", "answer", "target_text", "target", "label_text", "label", "correct_answer", "gold", "answerkey"];
const PASSAGE: &[&str] = &["passage", "context", "story"];
const OPTIONS: &[&str] = &["options", "choices"];
const ALIASES: &[&str] = &["aliases", "answer_aliases"];
const SYNONYMS: [&[&str]; 5] = [QUESTION, ANSWER, PASSAGE, OPTIONS, ALIASES];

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

pub(super) fn parse(text: &str, reading: &Reading) -> anyhow::Result<Vec<Item>> {
    let mut reader = Reader {
        scoring: reading.scoring,
        mapper: Mapper::new(reading.fields),
        items: Vec::new(),
        found: BTreeSet::new(),
        unused: BTreeSet::new(),
        odd_keys: 0,
    };
    if is_json(text) {
        for_each_json(text, |record| reader.add_json(layouts::tidy(record)))?;
    } else {
        let is_header = |names: &[String]| {
            let has = |wanted: &[&str]| {
                let mapped = reading.fields.iter().find(|mapping| wanted.contains(&mapping.name.as_str()));
                let is_wanted = |name: &String| {
                    mapped.map_or(wanted.contains(&name.as_str()), |mapping| field_name(&mapping.column) == *name)
                };
                names.iter().any(is_wanted)
            };
            has(QUESTION) && has(ANSWER) || has(&["conclusion"]) && has(&["premises"])
        };
        let needed = "`question` and `answer` (--field question=COLUMN names another)";
        table::for_each_row(text, needed, is_header, |row| reader.add(row, false))?;
    }
    reader.finish()
}

struct Reader<'a> {
    scoring: Option<Scoring>,
    mapper: Mapper<'a>,
    items: Vec<Item>,
    found: BTreeSet<String>,
    unused: BTreeSet<String>,
    odd_keys: usize,
}

impl Reader<'_> {
    /// BIG-Bench Hard (Suzgun et al.) and BBEH (Kazemi et al.) wrap their records in `examples`.
    fn add_json(&mut self, mut record: Fields) -> anyhow::Result<()> {
        let is_wrapper = find(&record, QUESTION).is_none();
        let Some(Value::Array(examples)) = record.get_mut("examples").filter(|_| is_wrapper) else {
            return self.add(record, false);
        };
        examples.drain(..).zip(1..).try_for_each(|(example, number)| {
            let added = serde_json::from_value(example).map_err(anyhow::Error::from);
            added
                .and_then(|example| self.add(layouts::tidy(example), true))
                .with_context(|| format!("example {number}"))
        })
    }

    /// A published task cannot be mended by its user, and is scored as text by its authors.
    fn add(&mut self, record: Fields, is_published: bool) -> anyhow::Result<()> {
        let names: Vec<String> = record.keys().cloned().collect();
        let record = self.mapper.apply(record, rivals);
        let has_question = find(&record, QUESTION).is_some();
        for row in layouts::rows(record, has_question, self.items.len())? {
            for (name, known) in [("question", QUESTION), ("answer", ANSWER)] {
                ensure!(
                    find(&row, known).is_some(),
                    "it has no `{name}`; its fields are {}, and --field {name}=FIELD chooses one",
                    listed(&names)
                );
            }
            self.unused.extend(row.keys().filter(|name| !is_used(name, &row)).cloned());
            let mut problem = problem(&row)?;
            let key = match key(&row, &problem.options, self.scoring) {
                Err(_) if is_published && self.scoring.is_none() && find(&row, OPTIONS).is_none() => {
                    self.odd_keys += 1;
                    let lines =
                        problem.options.drain(..).zip(0..).map(|(text, at)| format!("\n({}) {text}", option_label(at)));
                    problem.question.extend(lines);
                    key(&row, &[], Some(Scoring::Text))?
                }
                key => key?,
            };
            if problem.options.is_empty() && self.scoring.is_none() && !row.contains_key("scoring") {
                refuse_lost_options(&row, &key)?;
            }
            self.items.push(item(&row, self.items.len() + 1, problem, key)?);
        }
        self.found.extend(names);
        Ok(())
    }

    fn finish(mut self) -> anyhow::Result<Vec<Item>> {
        self.mapper.finish(&self.found)?;
        if !self.unused.is_empty() {
            // One of them may be a passage under a name that we do not know.
            let names = crate::text::first_few(self.unused, 10);
            note(&format!("these fields are not used: {}", join_words(&names, "and")));
        }
        if self.odd_keys > 0 {
            note(&format!(
                "scored as text, since the key is no option and no plain number: {}",
                counted(self.odd_keys, "item")
            ));
        }
        group_by_passage(&mut self.items);
        Ok(self.items)
    }
}

fn note(text: &str) {
    let _ = writeln!(std::io::stderr(), "note: {text}");
}

fn rivals(name: &str) -> Vec<&str> {
    SYNONYMS.into_iter().find(|names| names.contains(&name)).map_or_else(|| vec![name], |names| names.to_vec())
}

fn is_used(name: &str, fields: &Fields) -> bool {
    let is_option = name.trim_start_matches("option").trim_start_matches('_').len() == 1;
    SYNONYMS.iter().any(|names| chosen(fields, names) == Some(name))
        || is_option
        || ["id", "documents", "group", "hops", "type", "scoring"].contains(&name)
}

/// A key that points into a list which was not read would be scored as if it were the answer itself.
fn refuse_lost_options(fields: &Fields, key: &Key) -> anyhow::Result<()> {
    let may_count = chosen(fields, ANSWER) != Some("answer");
    for (name, value) in fields.iter().filter(|(name, _)| !is_used(name, fields)) {
        let Some(texts) = value.as_array().filter(|list| list.len() > 1 && list.iter().all(Value::is_string)) else {
            continue;
        };
        let is_letter =
            (0..texts.len()).any(|index| option_label(index).eq_ignore_ascii_case(key.answer.trim_matches(['(', ')'])));
        let is_index =
            (may_count || name == "answers") && key.answer.parse().is_ok_and(|index: usize| index <= texts.len());
        ensure!(
            !is_letter && !is_index,
            "its answer {} may point into `{name}`; pass --field options={name}, or --scoring if those are no options",
            key.answer
        );
    }
    Ok(())
}

/// The first of these names that the record has.
fn chosen<'a>(fields: &Fields, names: &[&'a str]) -> Option<&'a str> {
    names.iter().copied().find(|&name| fields.contains_key(name))
}

fn find<'a>(fields: &'a Fields, names: &[&str]) -> Option<&'a Value> {
    fields.get(chosen(fields, names)?)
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

fn item(fields: &Fields, number: usize, problem: Problem, key: Key) -> anyhow::Result<Item> {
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
    let mut documents = match fields.get("documents") {
        Some(documents) => {
            multihop::documents(documents).context("`documents` must be a list of objects with `title` and `text`")?
        }
        None => Vec::new(),
    };
    let passage = match find(fields, PASSAGE) {
        None => None,
        Some(Value::Array(lines)) if lines.iter().all(Value::is_string) => {
            Some(lines.iter().filter_map(scalar).collect::<Vec<_>>().join("\n"))
        }
        Some(titled @ (Value::Array(_) | Value::Object(_))) => {
            documents
                .extend(multihop::documents(titled).context("`passage` must be text, sentences or titled paragraphs")?);
            None
        }
        Some(text) => scalar(text),
    };
    let listed_options = options(fields)?;
    let mut problem = Problem::from_text(&question);
    if passage.is_some() || !documents.is_empty() {
        let Problem { passage: lead_in, question: asked, options, .. } = problem;
        let lists_options = !options.is_empty() && listed_options.is_none();
        let question = if lists_options { format!("{lead_in}\n{asked}").trim().to_owned() } else { question };
        problem = Problem { passage: passage.unwrap_or_default(), documents, question, options };
    }
    if let Some(options) = listed_options {
        ensure!(options.len() > 1, "it has a single option; divide options by `|`");
        problem.options = without_labels(options);
    }
    Ok(problem)
}

/// One field, or a column for each option.
fn options(fields: &Fields) -> anyhow::Result<Option<Vec<String>>> {
    let column = |index: usize| {
        let letter = option_label(index).to_lowercase();
        find(fields, &[&letter, &format!("option_{letter}"), &format!("option{letter}")]).and_then(scalar)
    };
    let mut options = match find(fields, OPTIONS) {
        Some(Value::Object(parts)) => match parts.get("text") {
            Some(texts) => list(texts, "options")?,
            None => {
                let lettered = options(&layouts::tidy(parts.clone()))?;
                return lettered.context("`options` must be a list, or an object with `A`, `B` and so on").map(Some);
            }
        },
        Some(options) => list(options, "options")?,
        // A lone column such as `c` is no option.
        None if column(0).is_none() && (1..5).filter_map(column).count() < 2 => Vec::new(),
        None => {
            let count = (0..26).find(|&index| index > 2 && (index..index + 3).all(|index| column(index).is_none()));
            (0..count.unwrap_or(26)).map(|index| column(index).unwrap_or_default()).collect()
        }
    };
    while options.pop_if(|last| last.is_empty()).is_some() {}
    if let Some(index) = options.iter().position(String::is_empty) {
        bail!("option {} is empty", option_label(index));
    }
    Ok(Some(options).filter(|options| !options.is_empty()))
}

/// The key that a file's `answer` would give.
pub(crate) fn key_of(answer: Value, options: &[String]) -> anyhow::Result<Key> {
    key(&Fields::from_iter([("answer".to_owned(), answer)]), options, None)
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
    let name = chosen(fields, ANSWER).unwrap_or_default();
    // Numbers among the options do not make a class number one of them.
    let is_class =
        matches!(name, "label" | "gold") && fields[name].as_u64().is_some_and(|class| class <= options.len() as u64);
    let tidy = |answer: String| match scoring {
        _ if name == "answer_index" => {
            let index = answer.parse().ok().filter(|&index| index < options.len());
            index.map(option_label).with_context(|| format!("its {} options have no index {answer}", options.len()))
        }
        Scoring::Option => option_key(&answer, if is_class { &[] } else { options }, name),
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

fn option_key(answer: &str, options: &[String], field: &str) -> anyhow::Result<String> {
    let letter = answer.trim_matches(['(', ')', '.']);
    let by_letter = (0..options.len()).find(|&index| option_label(index).eq_ignore_ascii_case(letter));
    let same = |option: &String| {
        option.to_lowercase() == answer.to_lowercase()
            || parse_number(option).is_some_and(|number| parse_number(answer) == Some(number))
    };
    match by_letter.or_else(|| options.iter().position(same)) {
        Some(index) => Ok(option_label(index)),
        None if answer.parse::<usize>().is_ok() => {
            bail!(
                "the answer {answer} could count the options from 0 or from 1; give the option's letter or its text, or pass --field answer_index={field} if it counts from 0"
            )
        }
        None => {
            bail!("the answer {answer:?} is neither the letter nor the text of one of its {} options", options.len())
        }
    }
}
