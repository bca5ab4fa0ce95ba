//! The `kinship` pack against concrete families.

use rand::Rng;
use rand::seq::IteratorRandom;
use triplecheck::Status;

use super::society::{People, Relation, Society, name, sex};
use super::{Random, holds_for_seeds};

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
const WORDS: [(&[&str], [&str; 3]); 12] = [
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

fn plural(word: &str) -> String {
    match word {
        "wife" => "wives".to_owned(),
        _ if word.ends_with("child") => format!("{word}ren"),
        _ if word.ends_with("_in_law") => word.replace("_in_law", "s_in_law"),
        _ => format!("{word}s"),
    }
}

fn society(mut family: Family, named: Vec<usize>, lines: Vec<String>) -> Society {
    let spoken_of = family.is_male.len();
    // Everyone has parents, and no relation looks further up than two generations.
    for _ in 0..2 {
        (0..family.is_male.len()).for_each(|person| _ = family.give_parents(person));
    }
    let mut relations = Vec::new();
    for (paths, words) in WORDS {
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
    Society { pack: "kinship", is_male: family.is_male, named, relations, lines }
}

#[test]
fn true_statements_about_a_family_prove_only_the_truth() {
    holds_for_seeds(40, &[Status::Proved, Status::Open], |random| {
        let (size, names) = (random.random_range(4..=14), random.random_range(1..=5));
        let family = Family::grow(random, size);
        let named = (0..size).choose_multiple(random, names);
        society(family, named, Vec::new()).partly_told(random)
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
        society(family, everyone, lines).fully_told(random)
    });
}
