//! "Alice in Wonderland" (Nezhurina et al.): `prompts.json`.

use std::sync::LazyLock;

use anyhow::{Context, ensure};
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Dataset, Errata, group_by_text, json_records, scalar};
use crate::eval::{Item, Key, Scoring};
use crate::problem::Problem;

#[derive(Deserialize)]
struct Prompt {
    id: Value,
    /// Text, or a list of turns.
    prompt: Value,
    #[serde(default)]
    right_answer: Value,
}

#[derive(Deserialize)]
struct Rules {
    withdrawn: String,
    wrappers: Vec<String>,
    types: Vec<TypeRule>,
}

#[derive(Deserialize)]
struct TypeRule {
    name: String,
    pattern: String,
    #[serde(default)]
    whole: bool,
}

/// Leaves out prompts that have no number for a key, and those that the authors withdrew.
pub(super) fn parse(text: &str) -> anyhow::Result<Vec<Item>> {
    let rules: Rules = toml::from_str(include_str!("../../../data/aiw.toml"))?;
    let patterns = regex::RegexSet::new(rules.types.iter().map(|rule| &rule.pattern))?;
    let errata = Errata::load(Dataset::Aiw, None)?;
    let mut items = Vec::new();
    for Prompt { id, prompt, right_answer } in json_records(text)? {
        let id = scalar(&id).context("a prompt has no id")?;
        let turns: Vec<&str> = match &prompt {
            Value::Array(turns) => turns.iter().filter_map(Value::as_str).collect(),
            single => single.as_str().into_iter().collect(),
        };
        let first_turn = turns.first().with_context(|| format!("prompt {id} has no text"))?;
        let key = scalar(&right_answer).and_then(|key| Some(key.parse::<f64>().ok()?.to_string()));
        let Some(key) = key.filter(|_| !first_turn.contains(&rules.withdrawn)) else { continue };

        let stated = bare_problem(first_turn, &rules.wrappers);
        let rule = patterns.matches(stated).iter().next().map(|index| &rules.types[index]);
        let problem = match rule {
            Some(TypeRule { whole: true, .. }) => Problem::from_text(&turns.join(" ")),
            _ => Problem::from_text(stated),
        };
        let mut item = Item::new(id, problem, Key::new(Scoring::Number, key));
        errata.mark(&mut item);
        item.kind =
            if item.erratum.is_some() { Some("faulty-key".to_owned()) } else { rule.map(|rule| rule.name.clone()) };
        items.push(item);
    }
    group_by_text(&mut items, |item| Some(format!("{}\n{}", item.problem.passage, item.problem.question)));
    Ok(items)
}

/// The problem without the instructions around it, which each method replaces with its own.
fn bare_problem<'a>(prompt: &'a str, wrappers: &[String]) -> &'a str {
    let asked = prompt.rfind('?').map_or(prompt, |mark| &prompt[..=mark]);
    let start = wrappers.iter().filter_map(|wrapper| Some(asked.rfind(wrapper.as_str())? + wrapper.len())).max();
    let problem = &asked[start.unwrap_or(0)..];
    problem.split_inclusive('?').next().unwrap_or(problem).trim()
}

/// A rewording of AIW+ from the Reasoning-with-Graphs paper.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Variant {
    /// Add that the parents have no other children
    Closed,
    /// Add that, and spell out the implied relatives
    Complete,
}

impl Variant {
    pub(super) fn apply(self, item: &mut Item) -> anyhow::Result<()> {
        let passage = &mut item.problem.passage;
        let name = passage.split_whitespace().next().unwrap_or_default().to_owned();
        let implied = match self {
            Self::Closed => String::new(),
            Self::Complete => implied_relatives(passage, &name, &item.key.answer)
                .with_context(|| format!("cannot spell out the relatives of item {}", item.id))?,
        };
        passage.push_str(&format!("\n{name}'s parents have no other children.{implied}"));
        Ok(())
    }
}

/// The cousins that the text only implies, through an aunt's and an uncle's nephews and nieces.
fn implied_relatives(passage: &str, name: &str, key: &str) -> anyhow::Result<String> {
    static COUNT: LazyLock<Result<Regex, regex::Error>> =
        LazyLock::new(|| Regex::new(r"(\d{1,6}) (sister|brother|nephews and nieces|son|daughter)"));
    let pattern = COUNT.as_ref().map_err(Clone::clone)?;
    let counts = |text: &str, nouns: &[&str]| -> Vec<i64> {
        let found = pattern.captures_iter(text).filter(|count| nouns.contains(&&count[2]));
        found.filter_map(|count| count[1].parse().ok()).collect()
    };
    let own_sentence = passage.lines().next().unwrap_or_default();
    let household = 1 + counts(own_sentence, &["sister", "brother"]).iter().sum::<i64>();
    let uncles_children: i64 = counts(passage, &["son", "daughter"]).iter().sum();
    let [aunts_count, uncles_count] = counts(passage, &["nephews and nieces"])[..] else {
        anyhow::bail!("it does not count an aunt's and an uncle's nephews and nieces");
    };
    let (maternal, paternal) = (aunts_count - household, uncles_count - household);
    let total = maternal + paternal + uncles_children;
    ensure!(maternal >= 0 && paternal >= 0 && total.to_string() == key, "its numbers do not add up to its key");
    let children = |count| if count == 1 { "1 child".to_owned() } else { format!("{count} children") };
    Ok(format!(
        "\nThe brothers of {name}'s mother have {} in total.\n\
         Apart from that brother, the siblings of {name}'s father have {} in total.",
        children(maternal),
        children(paternal)
    ))
}
