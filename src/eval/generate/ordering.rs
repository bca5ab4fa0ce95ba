//! Ordering problems whose clues allow exactly one order.

use minijinja::context;
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use serde::Deserialize;

use super::Writer;
use crate::eval::{Item, Key, Scoring};
use crate::problem::{Problem, option_label};

#[derive(Deserialize)]
pub(super) struct Scene {
    scene: Vec<String>,
    before: Vec<String>,
    right_before: Vec<String>,
    beside: Vec<String>,
    at: Vec<String>,
    not_at: Vec<String>,
    question: Vec<String>,
}

/// People and places are numbered from 0.
#[derive(Clone, Copy)]
enum Clue {
    Before(usize, usize),
    RightBefore(usize, usize),
    Beside(usize, usize),
    At(usize, usize),
    NotAt(usize, usize),
}

impl Clue {
    /// `places` gives each person's place.
    fn holds(self, places: &[usize]) -> bool {
        match self {
            Self::Before(a, b) => places[a] < places[b],
            Self::RightBefore(a, b) => places[a] + 1 == places[b],
            Self::Beside(a, b) => places[a].abs_diff(places[b]) == 1,
            Self::At(a, place) => places[a] == place,
            Self::NotAt(a, place) => places[a] != place,
        }
    }
}

pub(super) fn problem(writer: &mut Writer, id: String) -> anyhow::Result<Item> {
    let wording = writer.wording;
    let size = writer.random.random_range(4..=6_u32) as usize;
    let everyone: Vec<&String> = wording.women.iter().chain(&wording.men).collect();
    let names: Vec<&String> = everyone.choose_multiple(&mut writer.random, size).copied().collect();
    let orders = permutations(size);
    let places = writer.pick(&orders)?;
    let person = writer.random.random_range(0..size as u32) as usize;

    let scene = writer.pick(&wording.ordering)?;
    let mut sentences = vec![writer.say(&scene.scene, &context! { names => crate::text::join_words(&names, "and") })?];
    for clue in clues(writer, &orders, places, person) {
        let pair = |a: usize, b: usize| context! { a => names[a], b => names[b] };
        let placed = |a: usize, place: usize| context! { a => names[a], place => wording.ordinals[place] };
        let (ways, values) = match clue {
            Clue::Before(a, b) => (&scene.before, pair(a, b)),
            Clue::RightBefore(a, b) => (&scene.right_before, pair(a, b)),
            Clue::Beside(a, b) => (&scene.beside, pair(a, b)),
            Clue::At(a, place) => (&scene.at, placed(a, place)),
            Clue::NotAt(a, place) => (&scene.not_at, placed(a, place)),
        };
        sentences.push(writer.say(ways, &values)?);
    }
    let question = writer.say(&scene.question, &context! { place => wording.ordinals[places[person]] })?;
    let options = names.into_iter().cloned().collect();
    let problem = Problem { passage: sentences.join("\n"), question, options, ..Problem::default() };
    let key = Key::new(Scoring::Option, option_label(person));
    Ok(Item { kind: Some(format!("ordering-{size}")), ..Item::new(id, problem, key) })
}

/// True clues that leave only `places`, with none to spare, and none that states the place of `asked`.
fn clues(writer: &mut Writer, orders: &[Vec<usize>], places: &[usize], asked: usize) -> Vec<Clue> {
    let pairs = (0..places.len()).flat_map(|a| (0..places.len()).map(move |b| (a, b)));
    let mut candidates: Vec<Clue> = pairs
        .flat_map(|(a, b)| {
            [Clue::Before(a, b), Clue::RightBefore(a, b), Clue::Beside(a, b), Clue::At(a, b), Clue::NotAt(a, b)]
        })
        .filter(|clue| clue.holds(places) && !matches!(*clue, Clue::At(person, _) if person == asked))
        .collect();
    candidates.shuffle(&mut writer.random);

    let mut left: Vec<&Vec<usize>> = orders.iter().collect();
    candidates.retain(|clue| {
        let before = left.len();
        left.retain(|order| clue.holds(order));
        left.len() < before
    });
    for index in (0..candidates.len()).rev() {
        let clue = candidates.remove(index);
        if orders.iter().any(|order| order != places && candidates.iter().all(|other| other.holds(order))) {
            candidates.insert(index, clue);
        }
    }
    candidates
}

fn permutations(size: usize) -> Vec<Vec<usize>> {
    (0..size).fold(vec![Vec::new()], |orders, next| {
        let insertions = |order: &Vec<usize>| -> Vec<Vec<usize>> {
            (0..=order.len()).map(|at| [&order[..at], &[next], &order[at..]].concat()).collect()
        };
        orders.iter().flat_map(insertions).collect()
    })
}
