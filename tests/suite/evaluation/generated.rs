//! `data generate`. The answers are worked out again here, from the problems' words.

use std::collections::HashSet;

use serde_json::Value;

use super::{Desk, assert_says, column};

const NUMBERS: [&str; 13] =
    ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];

fn generated(kind: &str, count: usize) -> Vec<Value> {
    let items = Desk::new().run(&format!("data generate {kind} --count {count} --seed 5")).exits(0).json_lines();
    assert_eq!(column(&items, "/passage").into_iter().collect::<HashSet<_>>().len(), count);
    items
}

fn words(text: &Value) -> Vec<&str> {
    text.as_str().unwrap().split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

/// The numbers that stand before a word that starts with `noun`.
fn counts(words: &[&str], noun: &str) -> Vec<usize> {
    let number = |word: &str| word.parse().ok().or(NUMBERS.iter().position(|name| *name == word));
    words.windows(2).filter(|pair| pair[1].starts_with(noun)).filter_map(|pair| number(pair[0])).collect()
}

#[test]
fn sibling_counts_follow_from_the_words() {
    for item in generated("aiw", 200) {
        let (passage, question) = (words(&item["passage"]), words(&item["question"]));
        let is_female = passage.iter().any(|word| ["she", "She", "her", "girl"].contains(word));
        let mut family = vec![if is_female { "sister" } else { "brother" }];
        for sex in ["sister", "brother"] {
            family.extend(vec![sex; counts(&passage, sex)[0]]);
        }
        let relative = passage.iter().chain(&question).rfind(|word| ["sister", "brother"].contains(word)).unwrap();
        family.remove(family.iter().rposition(|member| member == relative).unwrap());
        let counted = if question.contains(&"sisters") { "sister" } else { "brother" };
        assert_eq!(item["answer"], family.iter().filter(|&&member| member == counted).count().to_string(), "{item}");
    }
}

#[test]
fn cousin_counts_follow_from_the_words() {
    for item in generated("aiw+", 100) {
        let passage = words(&item["passage"]);
        let household = 1 + counts(&passage, "sister")[0] + counts(&passage, "brother")[0];
        let through_witnesses: usize = counts(&passage, "nephews").iter().map(|count| count - household).sum();
        let cousins = through_witnesses + counts(&passage, "child").iter().sum::<usize>();
        assert_eq!(item["answer"], cousins.to_string(), "{item}");
    }
}

/// Whether a clue about a race holds of an order.
fn race_clue_holds(clue: &str, order: &[&str]) -> bool {
    let mut named: Vec<(usize, usize)> =
        (0..order.len()).filter_map(|place| Some((clue.find(order[place])?, place))).collect();
    named.sort_unstable();
    let ordinal = ["first", "second", "third", "fourth", "fifth", "sixth"].iter().position(|word| clue.contains(word));
    match named[..] {
        [(_, place)] => (ordinal == Some(place)) != clue.contains(" not "),
        [(_, a), (_, b)] if clue.contains("consecutive") => a.abs_diff(b) == 1,
        [(_, a), (_, b)] if clue.contains("immediately before") => a + 1 == b,
        [(_, a), (_, b)] if clue.contains("right after") => a == b + 1,
        [(_, a), (_, b)] => (a > b) == clue.contains("later"),
        _ => panic!("{clue}"),
    }
}

fn orders<'a>(names: &[&'a str]) -> Vec<Vec<&'a str>> {
    let starting_with = |at: usize| {
        orders(&[&names[..at], &names[at + 1..]].concat())
            .into_iter()
            .map(move |rest| [&[names[at]], &rest[..]].concat())
    };
    if names.is_empty() { vec![Vec::new()] } else { (0..names.len()).flat_map(starting_with).collect() }
}

#[test]
fn the_clues_of_a_race_allow_one_order_and_it_gives_the_key() {
    let items = generated("ordering", 45);
    let races: Vec<&Value> = items.iter().filter(|item| words(&item["passage"]).contains(&"race")).collect();
    assert!(races.len() >= 10);
    for item in races {
        let names = column(item["options"].as_array().unwrap(), "");
        let mut allowed = orders(&names);
        allowed
            .retain(|order| item["passage"].as_str().unwrap().lines().skip(1).all(|clue| race_clue_holds(clue, order)));
        assert_eq!(allowed.len(), 1, "{item}");
        let keyed = names[usize::from(item["answer"].as_str().unwrap().as_bytes()[0] - b'A')];
        assert!(race_clue_holds(&format!("{keyed} {}", item["question"]), &allowed[0]), "{item}");
    }
}

#[test]
fn a_seed_fixes_the_file_and_another_file_is_not_overwritten() {
    let desk = Desk::new();
    desk.run("data generate aiw -n 5 --seed 1 --out fresh.jsonl").exits(0);
    assert_eq!(desk.run("data generate aiw -n 5 --seed 1").stdout, desk.read("fresh.jsonl"));
    assert_says(&desk.run("data generate aiw -n 5 --seed 2 --out fresh.jsonl").exits(2).stderr, "holds something else");
    assert_eq!(desk.items("fresh.jsonl").len(), 5);
    assert_eq!(desk.items("aiw --data fresh.jsonl").len(), 5);
}
