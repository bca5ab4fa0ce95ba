//! Makes fresh problems whose answers are known by construction.

mod family;
mod ordering;

use std::collections::{HashMap, HashSet};

use anyhow::{Context, bail};
use minijinja::{Environment, UndefinedBehavior, Value};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Deserialize;

use super::{Item, sha256, value_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Puzzle {
    /// Counting a sibling's siblings
    Aiw,
    /// Counting cousins from nephews and nieces
    #[value(name = "aiw+", alias = "aiw-plus")]
    AiwPlus,
    /// Finding who has a place, from clues that fix one order
    Ordering,
}

#[derive(Deserialize)]
struct Wording {
    women: Vec<String>,
    men: Vec<String>,
    numbers: Vec<String>,
    ordinals: Vec<String>,
    plurals: HashMap<String, String>,
    female: family::Sex,
    male: family::Sex,
    siblings: family::Siblings,
    cousins: family::Cousins,
    ordering: Vec<ordering::Scene>,
}

/// The source of every choice in a problem.
struct Writer<'a> {
    wording: &'a Wording,
    random: ChaCha8Rng,
    templates: Environment<'static>,
    spells_numbers: bool,
}

impl Writer<'_> {
    fn pick<'b, T>(&mut self, choices: &'b [T]) -> anyhow::Result<&'b T> {
        choices.choose(&mut self.random).context("a list of wordings is empty")
    }

    fn say(&mut self, ways: &[String], values: &Value) -> anyhow::Result<String> {
        let template = self.pick(ways)?;
        Ok(self.templates.render_str(template, values)?)
    }

    fn number(&self, number: u32) -> String {
        let word = self.wording.numbers.get(number as usize).filter(|_| self.spells_numbers || number == 0);
        word.cloned().unwrap_or_else(|| number.to_string())
    }

    fn count(&self, number: u32, noun: &str) -> String {
        let plural = || self.wording.plurals.get(noun).cloned().unwrap_or_else(|| format!("{noun}s"));
        format!("{} {}", self.number(number), if number == 1 { noun.to_owned() } else { plural() })
    }
}

/// Hands `count` different problems to `emit`. The same seed gives the same problems.
pub(crate) fn generate(
    puzzle: Puzzle,
    count: u64,
    seed: u64,
    mut emit: impl FnMut(&Item) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    const MOST_REPEATS: usize = 1000;
    let wording = toml::from_str(include_str!("../../../data/generate.toml"))?;
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    let mut writer =
        Writer { wording: &wording, random: ChaCha8Rng::seed_from_u64(seed), templates, spells_numbers: false };
    let mut seen = HashSet::new();
    let mut repeats = 0;
    while (seen.len() as u64) < count {
        writer.spells_numbers = writer.random.random_ratio(1, 3);
        let id = format!("{}-{seed}-{}", value_name(&puzzle), seen.len() + 1);
        let item = match puzzle {
            Puzzle::Aiw => family::siblings(&mut writer, id),
            Puzzle::AiwPlus => family::cousins(&mut writer, id),
            Puzzle::Ordering => ordering::problem(&mut writer, id),
        }?;
        // Two questions on one passage would not be independent.
        repeats = if seen.insert(sha256([&item.problem.passage])) { 0 } else { repeats + 1 };
        match repeats {
            0 => emit(&item)?,
            MOST_REPEATS => bail!("there are only about {} different problems of this kind", seen.len()),
            _ => {}
        }
    }
    Ok(())
}
