//! Counting problems in the style of AIW and AIW+.

use minijinja::{Value, context};
use rand::Rng;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::Writer;
use crate::eval::{Item, Key, Scoring};
use crate::problem::Problem;

#[derive(Deserialize, Serialize)]
pub(super) struct Sex {
    they: String,
    their: String,
    person: String,
    young: String,
    sibling: String,
    parent: String,
}

#[derive(Deserialize)]
pub(super) struct Siblings {
    facts: Vec<String>,
    about_relative: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Cousins {
    household: Vec<String>,
    side: Vec<String>,
    question: Vec<String>,
}

/// Indexes the pairs below: 0 is female and 1 is male.
type SexIndex = usize;

/// The person that a problem is about, with their siblings.
struct Household {
    own: SexIndex,
    siblings: [u32; 2],
    /// The sex of the sibling that the question asks about. There is at least one.
    relative: SexIndex,
    values: Value,
}

impl<'a> Writer<'a> {
    fn sex(&self, index: SexIndex) -> &'a Sex {
        [&self.wording.female, &self.wording.male][index]
    }

    fn any_sex(&mut self) -> SexIndex {
        self.random.random::<bool>().into()
    }

    fn household(&mut self, most_of_each: u32) -> anyhow::Result<Household> {
        let own = self.any_sex();
        // The puzzle's trap is the sibling of the other sex, so that is the usual one to ask about.
        let relative = if self.random.random_ratio(3, 4) { 1 - own } else { own };
        let siblings = [(); 2].map(|()| self.random.random_range(1..=most_of_each));
        let names = [&self.wording.women, &self.wording.men];
        let name = self.pick(names[own])?;
        let others: Vec<&String> = names[relative].iter().filter(|&other| other != name).collect();
        let other = self.pick(&others)?;
        let mut counts = [0, 1].map(|sex| self.count(siblings[sex], &self.sex(sex).sibling));
        counts.shuffle(&mut self.random);
        let [first, second] = counts;
        let values =
            context! { name, other, first, second, own => self.sex(own), relative => self.sex(relative).sibling };
        Ok(Household { own, siblings, relative, values })
    }
}

pub(super) fn siblings(writer: &mut Writer, id: String) -> anyhow::Result<Item> {
    let Household { own, siblings, relative, values } = writer.household(9)?;
    let counted = if writer.random.random_ratio(3, 4) { own } else { 1 - own };
    let answer = siblings[counted] + u32::from(counted == own) - u32::from(counted == relative);
    let values = context! { counted => writer.sex(counted).sibling, ..values };
    let wording = &writer.wording.siblings;
    let sentences = [writer.say(&wording.facts, &values)?, writer.say(&wording.about_relative, &values)?];
    Ok(counting_item(id, "siblings", &sentences, answer))
}

pub(super) fn cousins(writer: &mut Writer, id: String) -> anyhow::Result<Item> {
    let Household { siblings, values, .. } = writer.household(3)?;
    let wording = &writer.wording.cousins;
    let mut sentences = vec![writer.say(&wording.household, &values)?];
    let mut answer = 0;
    let first_parent = writer.any_sex();
    for parent in [first_parent, 1 - first_parent] {
        let witness = writer.any_sex();
        let (others, children) = (writer.random.random_range(1..=3), writer.random.random_range(0..=3));
        let children_of_others = writer.random.random_range(0..=5);
        answer += children + children_of_others;
        let side = context! {
            parent => writer.sex(parent).parent,
            witness => writer.sex(witness),
            one => writer.number(1),
            others => writer.count(others, &writer.sex(1 - witness).sibling),
            children => writer.count(children, "child"),
            niblings => writer.number(1 + siblings[0] + siblings[1] + children_of_others),
            ..values.clone()
        };
        sentences.push(writer.say(&wording.side, &side)?);
    }
    sentences.push(writer.say(&wording.question, &values)?);
    Ok(counting_item(id, "aiw+", &sentences, answer))
}

fn counting_item(id: String, kind: &str, sentences: &[String], answer: u32) -> Item {
    let key = Key::new(Scoring::Number, answer.to_string());
    Item { kind: Some(kind.to_owned()), ..Item::new(id, Problem::from_text(&sentences.join(" ")), key) }
}
