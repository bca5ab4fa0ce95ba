//! The `kinship` pack against concrete families.

use rand::Rng;
use rand::seq::IteratorRandom;
use triplecheck::Status;

use super::circles::circles;
use super::society::{People, Relation, Society, name, sex};
use super::{Random, holds_for_seeds, holds_within};

#[derive(Default)]
struct Family {
    is_male: Vec<bool>,
    spouse: Vec<Option<usize>>,
    father: Vec<Option<usize>>,
}

impl Family {
    fn add(&mut self, is_male: bool, father: Option<usize>) -> usize {
        self.is_male.push(is_male);
        self.spouse.push(None);
        self.father.push(father);
        self.is_male.len() - 1
    }

    /// Marries a single person to a stranger. Returns the husband.
    fn marry(&mut self, person: usize) -> usize {
        let spouse = self.spouse[person].unwrap_or_else(|| self.add(!self.is_male[person], None));
        (self.spouse[person], self.spouse[spouse]) = (Some(spouse), Some(person));
        if self.is_male[person] { person } else { spouse }
    }

    fn give_parents(&mut self, person: usize) -> usize {
        let father = self.father[person].unwrap_or_else(|| self.add(true, None));
        self.father[person] = Some(father);
        self.marry(father)
    }

    fn grow(random: &mut Random, size: usize) -> Self {
        let mut family = Self::default();
        family.add(random.random(), None);
        while family.is_male.len() < size {
            let person = random.random_range(0..family.is_male.len());
            let father = if random.random_bool(0.6) { family.give_parents(person) } else { family.marry(person) };
            if random.random_bool(0.8) {
                family.add(random.random(), Some(father));
            }
        }
        family
    }

    /// Follows steps such as `parent.sibling`.
    fn reach(&self, person: usize, path: &str) -> People {
        let everyone = || 0..self.is_male.len();
        let parents =
            |own: usize| self.father[own].into_iter().flat_map(|father| [father, self.spouse[father].unwrap()]);
        let step = |own: usize, step: &str| -> People {
            match step {
                "parent" => parents(own).collect(),
                "spouse" => self.spouse[own].into_iter().collect(),
                "child" => everyone().filter(|&other| parents(other).any(|parent| parent == own)).collect(),
                "sibling" => everyone()
                    .filter(|&other| {
                        other != own && self.father[own].is_some() && self.father[other] == self.father[own]
                    })
                    .collect(),
                _ => unreachable!("{step}"),
            }
        };
        path.split('.')
            .fold(People::from([person]), |reached, next| reached.iter().flat_map(|&own| step(own, next)).collect())
    }
}

/// Paths, and the words for anyone, a man and a woman at their end.
type Words = (&'static [&'static str], [&'static str; 3]);

const WORDS: [Words; 12] = [
    (&["parent"], ["parent", "father", "mother"]),
    (&["child"], ["child", "son", "daughter"]),
    (&["sibling"], ["sibling", "brother", "sister"]),
    (&["spouse"], ["spouse", "husband", "wife"]),
    (&["parent.parent"], ["grandparent", "grandfather", "grandmother"]),
    (&["child.child"], ["grandchild", "grandson", "granddaughter"]),
    (&["parent.sibling"], ["", "uncle", "aunt"]),
    (&["sibling.child"], ["", "nephew", "niece"]),
    (&["parent.sibling.child"], ["cousin", "", ""]),
    (&["spouse.parent"], ["", "father_in_law", "mother_in_law"]),
    (&["child.spouse"], ["", "son_in_law", "daughter_in_law"]),
    (&["spouse.sibling", "sibling.spouse"], ["", "brother_in_law", "sister_in_law"]),
];

/// What `kinship_everyday` adds or widens.
const EVERYDAY_WORDS: [Words; 19] = [
    (&["sibling.child", "spouse.sibling.child"], ["", "nephew", "niece"]),
    (&["parent.parent.parent"], ["great_grandparent", "great_grandfather", "great_grandmother"]),
    (&["child.child.child"], ["great_grandchild", "great_grandson", "great_granddaughter"]),
    (
        &["parent.parent.parent.parent"],
        ["great_great_grandparent", "great_great_grandfather", "great_great_grandmother"],
    ),
    (&["child.child.child.child"], ["great_great_grandchild", "great_great_grandson", "great_great_granddaughter"]),
    (&["parent.parent.sibling"], ["", "great_uncle", "great_aunt"]),
    (&["sibling.child.child"], ["", "great_nephew", "great_niece"]),
    (&["parent.parent.parent.sibling"], ["", "great_great_uncle", "great_great_aunt"]),
    (&["sibling.child.child.child"], ["", "great_great_nephew", "great_great_niece"]),
    (&["parent.sibling.child.child", "parent.parent.sibling.child"], ["cousin_once_removed", "", ""]),
    (&["parent.sibling.child.child.child", "parent.parent.parent.sibling.child"], ["cousin_twice_removed", "", ""]),
    (&["parent.parent.sibling.child.child"], ["second_cousin", "", ""]),
    (&["parent.sibling.spouse", "spouse.parent.sibling"], ["", "uncle_in_law", "aunt_in_law"]),
    (&["sibling.child.spouse"], ["", "nephew_in_law", "niece_in_law"]),
    (&["spouse.parent.parent"], ["", "grandfather_in_law", "grandmother_in_law"]),
    (&["child.child.spouse"], ["", "grandson_in_law", "granddaughter_in_law"]),
    (&["child.spouse.parent"], ["", "co_father_in_law", "co_mother_in_law"]),
    (&["spouse.sibling.spouse", "sibling.spouse.sibling"], ["", "co_brother_in_law", "co_sister_in_law"]),
    (&["parent.sibling.child.spouse", "spouse.parent.sibling.child"], ["cousin_in_law", "", ""]),
];

fn plural(word: &str) -> String {
    match word {
        "wife" => "wives".to_owned(),
        _ if word.ends_with("child") => format!("{word}ren"),
        _ if word.ends_with("_in_law") => word.replace("_in_law", "s_in_law"),
        _ if word.ends_with("_removed") => word.replace("cousin", "cousins"),
        _ => format!("{word}s"),
    }
}

fn society(pack: &'static str, mut family: Family, named: Vec<usize>) -> Society {
    let spoken_of = family.is_male.len();
    let (mut words, mut generations) = (WORDS.to_vec(), 2);
    if pack == "kinship_everyday" {
        words.retain(|(_, own)| EVERYDAY_WORDS.iter().all(|(_, wider)| wider != own));
        (words, generations) = ([&words[..], &EVERYDAY_WORDS].concat(), 4);
    }
    // Everyone has parents, as far up as any relation looks.
    for _ in 0..generations {
        (0..family.is_male.len()).for_each(|person| _ = family.give_parents(person));
    }
    let mut relations = Vec::new();
    for (paths, words) in words {
        for (name, is_male) in
            words.into_iter().zip([None, Some(true), Some(false)]).filter(|(word, _)| !word.is_empty())
        {
            let relatives = |person| {
                let reached = paths.iter().flat_map(|path| family.reach(person, path));
                reached.filter(|&other| is_male.is_none_or(|is_male| family.is_male[other] == is_male)).collect()
            };
            let is_single_valued = ["father", "mother", "spouse", "husband", "wife"].contains(&name);
            let of = (0..spoken_of).map(relatives).collect();
            relations.push(Relation { name, plural: plural(name), is_single_valued, of });
        }
    }
    Society::new(pack, family.is_male, named, relations)
}

fn any_family(pack: &'static str, random: &mut Random) -> Society {
    let (size, names) = (random.random_range(4..=14), random.random_range(1..=5));
    society(pack, Family::grow(random, size), (0..size).choose_multiple(random, names))
}

#[test]
fn true_statements_about_a_family_prove_only_the_truth() {
    holds_for_seeds(40, &[Status::Proved, Status::Open], |random| any_family("kinship", random).partly_told(random));
}

#[test]
fn quantifiers_and_shares_over_a_family_prove_only_the_truth() {
    holds_within(60_000, 30, &[Status::Proved, Status::Open], |random| {
        any_family("kinship", random).enriched(random).partly_told(random)
    });
}

#[test]
fn a_family_in_circles_proves_only_the_truth() {
    holds_within(60_000, 30, &[Status::Proved, Status::Open], |random| {
        let mut society = any_family("kinship", random);
        let placed = &society.named[..random.random_range(0..=society.named.len())];
        let (friends, lines) = circles(random, society.relations[0].of.len(), placed);
        // Friends come up about as often as relatives.
        society.relations.extend(friends.iter().cycle().take(20).cloned());
        society.lines = [lines, vec!["use circles".to_owned()]].concat();
        society.enriched(random).partly_told(random)
    });
}

#[test]
fn an_assumed_count_is_true_where_its_defaults_are() {
    holds_for_seeds(60, &[Status::Proved, Status::Assumed], |random| {
        let (size, names) = (random.random_range(4..=9), random.random_range(3..=9));
        society("kinship", Family::grow(random, size), (0..size).choose_multiple(random, names)).told_in_counts(random)
    });
}

#[test]
fn a_story_in_everyday_words_proves_only_the_truth() {
    holds_for_seeds(30, &[Status::Proved, Status::Assumed], |random| {
        let family = Family::grow(random, 12);
        let named = (0..12).choose_multiple(random, 5);
        society("kinship_everyday", family, named).told_as_a_story(random)
    });
}

#[test]
fn a_whole_family_tree_decides_every_relation() {
    holds_for_seeds(20, &[Status::Proved], |random| {
        let family = Family::grow(random, 9);
        let everyone: Vec<usize> = (0..family.is_male.len()).collect();
        let mut lines = Vec::new();
        for &person in &everyone {
            let edge = |relation, other| format!("({}, {relation}, {})", name(person), name(other));
            lines.push(format!("({}, is_a, {})", name(person), sex(family.is_male[person])));
            lines.extend(family.father[person].map(|father| edge("parent", father)));
            lines.extend(family.spouse[person].filter(|&spouse| spouse < person).map(|spouse| edge("spouse", spouse)));
        }
        Society { lines, ..society("kinship", family, everyone) }.fully_told(random)
    });
}
