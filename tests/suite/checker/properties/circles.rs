//! The `circles` pack against concrete circles of friends.

use rand::Rng;
use triplecheck::Status;

use super::society::{People, Relation, Society, name};
use super::{Random, holds_for_seeds};

/// The relations among `size` people, and the `circle` lines of those who are `placed`. Only they may be in several.
pub fn circles(random: &mut Random, size: usize, placed: &[usize]) -> (Vec<Relation>, Vec<String>) {
    let mut circles_of = |person: usize| -> People {
        let most = if placed.contains(&person) { random.random_range(1..=3) } else { 1 };
        (0..most).map(|_| random.random_range(0..3)).collect()
    };
    let circles: Vec<People> = (0..size).map(&mut circles_of).collect();
    let friends =
        |own: usize| (0..size).filter(|&other| other != own && !circles[own].is_disjoint(&circles[other])).collect();
    let relation = |name| Relation {
        name,
        plural: format!("{name}s"),
        is_single_valued: false,
        of: (0..size).map(friends).collect(),
    };
    let lines_of =
        |&person: &usize| circles[person].iter().map(move |circle| format!("({}, circle, C{circle})", name(person)));
    (vec![relation("friend"), relation("colleague")], placed.iter().flat_map(lines_of).collect())
}

/// The first `named` people have names, and the first `placed` have `circle` lines.
fn society(random: &mut Random, named: usize, placed: usize) -> Society {
    let size = named + random.random_range(0..8);
    let (relations, lines) = circles(random, size, &Vec::from_iter(0..placed));
    let is_male = (0..size).map(|_| random.random()).collect();
    Society { lines, ..Society::new("circles", is_male, (0..named).collect(), relations) }
}

#[test]
fn quantifiers_and_shares_over_circles_prove_only_the_truth() {
    holds_for_seeds(40, &[Status::Proved, Status::Open], |random| {
        let named = random.random_range(1..=4);
        let placed = random.random_range(0..=named);
        society(random, named, placed).enriched(random).partly_told(random)
    });
}

#[test]
fn true_statements_about_circles_prove_only_the_truth() {
    holds_for_seeds(40, &[Status::Proved, Status::Open], |random| {
        let named = random.random_range(1..=4);
        let placed = random.random_range(0..=named);
        society(random, named, placed).partly_told(random)
    });
}

#[test]
fn circle_lines_decide_who_is_a_friend() {
    holds_for_seeds(20, &[Status::Proved], |random| society(random, 4, 4).fully_told(random));
}
