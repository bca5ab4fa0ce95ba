//! True statements about concrete people, some of them unnamed, and questions whose true answer is known.

use std::collections::BTreeSet;

use rand::Rng;
use rand::seq::SliceRandom;
use triplecheck::{Status, Verdict};

use super::{Case, Random, pick, require};

pub type People = BTreeSet<usize>;

pub struct Relation {
    pub name: &'static str,
    pub plural: String,
    pub is_single_valued: bool,
    /// For each person who may be spoken of, their relatives of this kind.
    pub of: Vec<People>,
}

pub struct Society {
    pub pack: &'static str,
    pub is_male: Vec<bool>,
    pub named: Vec<usize>,
    pub relations: Vec<Relation>,
    /// Lines that the graph must have.
    pub lines: Vec<String>,
}

pub fn name(person: usize) -> String {
    format!("P{person}")
}

pub fn sex(is_male: bool) -> &'static str {
    if is_male { "male" } else { "female" }
}

impl Society {
    fn any_relation(&self, random: &mut Random) -> &Relation {
        &self.relations[random.random_range(0..self.relations.len())]
    }

    /// A name, or a path that can stand for one person only.
    fn someone(&mut self, random: &mut Random) -> (String, usize) {
        let start = pick(random, &self.named);
        let (mut text, mut person) = (name(start), start);
        for _ in 0..pick(random, &[0, 0, 0, 0, 0, 1, 1, 2]) {
            let relation = self.any_relation(random);
            let (step, ends) = (relation.name, &relation.of[person]);
            let Some(&end) = ends.first().filter(|&&end| end < relation.of.len()) else { continue };
            if !relation.is_single_valued && ends.iter().any(|end| self.named.contains(end)) {
                if ends.len() > 1 {
                    continue;
                }
                // A path stands for a named person only if they fit in every world.
                self.lines.push(format!("({text}, {step}, {})", name(end)));
            }
            (text, person) = (format!("{text}.{step}"), end);
        }
        (text, person)
    }

    /// A count's noun, and how many the person has.
    fn noun(&self, random: &mut Random, person: usize) -> (String, usize) {
        let (relation, other, is_male) = (self.any_relation(random), self.any_relation(random), random.random());
        let relatives = &relation.of[person];
        match random.random_range(0..5) {
            0 => {
                let count = relatives.iter().filter(|&&relative| self.is_male[relative] == is_male).count();
                (format!("{} {}", sex(is_male), relation.plural), count)
            }
            1 => (format!("{} or {}", relation.plural, other.plural), relatives.union(&other.of[person]).count()),
            _ => (relation.plural.clone(), relatives.len()),
        }
    }

    /// A triple and its truth. Most are true.
    fn triple(&mut self, random: &mut Random) -> (String, bool) {
        let (subject, person) = self.someone(random);
        match random.random_range(0..10) {
            0 | 1 => {
                let is_male = random.random();
                (format!("({subject}, is_a, {})", sex(is_male)), self.is_male[person] == is_male)
            }
            2..=4 => {
                let (noun, count) = self.noun(random, person);
                let said = if random.random_bool(0.7) { count } else { random.random_range(0..4) };
                let exactly = ("", count == said);
                let (bound, truth) =
                    pick(random, &[exactly, exactly, ("at least ", count >= said), ("at most ", count <= said)]);
                (format!("({subject}, has, {bound}{said} {noun})"), truth)
            }
            _ => {
                let (object, other) = self.someone(random);
                let holding: Vec<&Relation> =
                    self.relations.iter().filter(|own| own.of[person].contains(&other)).collect();
                let is_any = holding.is_empty() || random.random_bool(0.15);
                let relation = if is_any { self.any_relation(random) } else { pick(random, &holding) };
                let step = relation.name;
                let spellings = [format!("({subject}, {step}, {object})"), format!("({object}, {step}_of, {subject})")];
                (pick(random, &spellings), relation.of[person].contains(&other))
            }
        }
    }

    fn true_statement(&mut self, random: &mut Random) -> String {
        let (mut text, mut truth) = self.triple(random);
        if random.random_bool(0.2) {
            let (other, other_truth) = self.triple(random);
            let joined = [
                (format!("({text} or {other})"), truth || other_truth),
                (format!("({text} xor {other})"), truth != other_truth),
                (format!("(if {text} then {other})"), !truth || other_truth),
            ];
            (text, truth) = pick(random, &joined);
        }
        if truth { text } else { format!("not {text}") }
    }

    /// What to ask, and every answer or member of one that is true.
    fn question(&mut self, random: &mut Random) -> (String, Vec<String>) {
        let (subject, person) = self.someone(random);
        match random.random_range(0..6) {
            0..=2 => {
                let (noun, count) = self.noun(random, person);
                (format!("({subject}, has, ? {noun})"), vec![count.to_string()])
            }
            3 => {
                let (object, other) = self.someone(random);
                let holding = self.relations.iter().filter(|relation| relation.of[person].contains(&other));
                (format!("({subject}, ?, {object})"), holding.map(|relation| relation.name.to_owned()).collect())
            }
            4 => {
                let relation = self.any_relation(random);
                (format!("({subject}, {}, ?)", relation.name), relation.of[person].iter().copied().map(name).collect())
            }
            _ => {
                let (triple, truth) = self.triple(random);
                (triple, vec![if truth { "yes" } else { "no" }.to_owned()])
            }
        }
    }

    fn graph(mut self, random: &mut Random, ask: &str) -> String {
        let names: Vec<String> = self.named.iter().copied().map(name).collect();
        self.lines.shuffle(random);
        format!("use {}\n([{}], is_a, person)\n{}\nask {ask}", self.pack, names.join(", "), self.lines.join("\n"))
    }

    /// Some true statements. They cannot conflict, and whatever they prove is true.
    pub fn partly_told(mut self, random: &mut Random) -> Case {
        for _ in 0..random.random_range(1..=9) {
            let statement = self.true_statement(random);
            self.lines.push(statement);
        }
        let (ask, true_answers) = self.question(random);
        let oracle = move |verdict: &Verdict| match (verdict.status, &verdict.answer) {
            (Status::Proved, Some(answer)) => {
                let is_true = answer.split(", ").all(|part| true_answers.iter().any(|own| own == part));
                require(is_true, format!("an answer among {true_answers:?}"))
            }
            (status, _) => require(matches!(status, Status::Open | Status::Assumed), "a world"),
        };
        Case { graph: self.graph(random, &ask), oracle: Box::new(oracle) }
    }

    /// For a society whose lines already settle every edge between named people: any such edge is decided.
    pub fn fully_told(self, random: &mut Random) -> Case {
        let (person, relation) = (pick(random, &self.named), self.any_relation(random));
        let relative = relation.of[person].iter().copied().find(|relative| self.named.contains(relative));
        let other = relative.filter(|_| random.random_bool(0.7)).unwrap_or_else(|| pick(random, &self.named));
        let answer = if relation.of[person].contains(&other) { "yes" } else { "no" };
        let ask = format!("({}, {}, {})", name(person), relation.name, name(other));
        let oracle = move |verdict: &Verdict| {
            require(verdict.status == Status::Proved && verdict.answer.as_deref() == Some(answer), answer)
        };
        Case { graph: self.graph(random, &ask), oracle: Box::new(oracle) }
    }
}
