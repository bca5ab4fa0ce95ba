//! Published layouts that need only other field names to read like a user's own file. Each is known by its fields.

use anyhow::{Context, bail, ensure};
use serde_json::{Value, json};

use super::scalar;
use crate::table::{Fields, field_name};

/// A record's fields that have a value, under their plain names.
pub(super) fn tidy(fields: Fields) -> Fields {
    let is_blank = |value: &Value| value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty());
    fields.into_iter().filter(|(_, value)| !is_blank(value)).map(|(name, value)| (field_name(&name), value)).collect()
}

/// The questions of one record, in our names. `number` counts the items before it.
pub(super) fn rows(mut record: Fields, has_question: bool, number: usize) -> anyhow::Result<Vec<Fields>> {
    let has = |names: &[&str]| names.iter().all(|&name| record.contains_key(name));
    let (present, missing): (Vec<&str>, _) =
        ["premises", "conclusion", "label"].into_iter().partition(|&name| has(&[name]));
    if present.len() > 1 && !has_question {
        ensure!(missing.is_empty(), "it has `{}` and `{}`, but no `{}`", present[0], present[1], missing[0]);
        return Ok(vec![folio(&record)?]);
    }
    if has(&["theory", "questions"]) || has(&["theory", "question", "qdep"]) {
        return proofwriter(&record, number);
    }
    // Hugging Face's copies of LogiQA, AR-LSAT and AGIEval, which count options from 0.
    let renamings: &[(&str, &str)] = if has(&["query", "options", "correct_option"]) {
        &[("query", "question"), ("correct_option", "answer_index")]
    } else if has(&["id_string", "answers", "label"]) {
        &[("id_string", "id"), ("answers", "options"), ("label", "answer_index")]
    } else if has(&["query", "choices", "gold"]) {
        let query = record["query"].as_str().map(agieval_question);
        record["query"] = query.context("`query` must be text")?.into();
        &[("query", "question"), ("gold", "answer_index")]
    } else {
        &[]
    };
    for &(theirs, ours) in renamings {
        let value = record.remove(theirs).unwrap_or_default();
        record.insert(ours.to_owned(), value);
    }
    Ok(vec![record])
}

/// A query is a whole prompt: the passage, "Q: " and the question, the options, and the start of an answer.
fn agieval_question(query: &str) -> String {
    let asked = query.rsplit_once("Answer Choices:").map_or(query, |(asked, _)| asked);
    asked.rsplit_once("Q: ").map_or_else(|| asked.to_owned(), |(passage, question)| format!("{passage}\n{question}"))
}

/// A claim to judge. `open` names the third answer; without one, what does not follow is false.
fn claim(passage: &Value, claim: &Value, label: &Value, open: Option<&str>) -> anyhow::Result<Fields> {
    let claim = scalar(claim).context("its statement must be text")?;
    let label = scalar(label).unwrap_or_default();
    let answer = match (label.to_lowercase().as_str(), open) {
        ("true", _) => "True",
        ("false", _) => "False",
        ("unknown" | "uncertain", Some(open)) => open,
        _ => bail!("its answer {label:?} is no truth value"),
    };
    let question = match open {
        Some(open) => format!("By the text alone, is this statement true, false or {}? {claim}", open.to_lowercase()),
        None => {
            format!("Taking all that does not follow from the text as false, is this statement true or false? {claim}")
        }
    };
    let options: Vec<&str> = ["True", "False"].into_iter().chain(open).collect();
    Ok(object(json!({"passage": passage, "question": question, "options": options, "answer": answer, "type": answer})))
}

fn object(value: Value) -> Fields {
    if let Value::Object(fields) = value { tidy(fields) } else { Fields::new() }
}

/// FOLIO (Han et al.).
fn folio(record: &Fields) -> anyhow::Result<Fields> {
    let mut row = claim(&record["premises"], &record["conclusion"], &record["label"], Some("Uncertain"))?;
    row.extend(object(json!({"id": record.get("example_id").or(record.get("id")), "group": record.get("story_id")})));
    Ok(row)
}

/// ProofWriter (Tafjord et al.): a theory with its questions, or on Hugging Face a row for each under the theory's id.
fn proofwriter(record: &Fields, number: usize) -> anyhow::Result<Vec<Fields>> {
    let theory = record.get("id").and_then(scalar);
    let is_closed_world = theory.as_ref().is_some_and(|id| id.contains("CWA"));
    let questions: Vec<(String, Fields)> = match record.get("questions") {
        None => vec![((number + 1).to_string(), record.clone())],
        Some(Value::Object(named)) => named.iter().map(|(name, one)| (name.clone(), object(one.clone()))).collect(),
        Some(_) => bail!("`questions` must be an object"),
    };
    let row = |(name, question): (String, Fields)| {
        let field = |name: &str| question.get(name).unwrap_or(&Value::Null);
        let mut row =
            claim(&record["theory"], field("question"), field("answer"), (!is_closed_world).then_some("Unknown"))?;
        let id = theory.as_ref().map(|theory| format!("{theory}-{name}"));
        row.extend(object(json!({"id": id, "group": theory, "hops": field("qdep")})));
        Ok(row)
    };
    questions.into_iter().filter(|(_, question)| !question.is_empty()).map(row).collect()
}
