//! True statements about concrete people, some of them unnamed, and questions whose true answer is known.

use std::collections::{BTreeMap, BTreeSet};

use rand::Rng;
use rand::seq::SliceRandom;
use triplecheck::{Checker, Status, Verdict};

use super::{Case, Random, pick, require};

pub type People = BTreeSet<usize>;

#[derive(Clone)]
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
    /// Whom each name and path that has been written stands for.
    pub spoken_of: BTreeMap<String, usize>,
    /// Who is of the graph's own type, where it has one.
    pub tall: Option<People>,
    /// Each person's place, where the graph uses `ordering`.
    pub positions: Option<Vec<usize>>,
    /// How often a triple is a quantifier, a `share` or the like.
    pub richness: f64,
}

/// What is said of a variable, and of whom it is true.
type Property = (String, People);

pub fn name(person: usize) -> String {
    format!("P{person}")
}

pub fn sex(is_male: bool) -> &'static str {
    if is_male { "male" } else { "female" }
}

/// The statement that a question has this answer.
fn with_answer(question: &str, answer: &str) -> String {
    if question.contains('?') { question.replace('?', answer) } else { format!("({question} = {answer})") }
}

impl Society {
    pub fn new(pack: &'static str, is_male: Vec<bool>, named: Vec<usize>, relations: Vec<Relation>) -> Self {
        let (lines, spoken_of, tall, positions, richness) = Default::default();
        Self { pack, is_male, named, relations, lines, spoken_of, tall, positions, richness }
    }

    /// Lets statements quantify, and sometimes speak of a type of the graph's own or of positions.
    pub fn enriched(mut self, random: &mut Random) -> Self {
        self.richness = 0.4;
        if random.random_bool(0.3) {
            // Said of people who may have no name, a type is no longer just a list of names.
            let (person, relation) = (name(self.named[0]), self.relations[0].name);
            self.lines.push(format!("all(x in {person}.{relation}: (x, is_a, tall) or not (x, is_a, tall))"));
            self.tall = Some(self.everyone().filter(|_| random.random_bool(0.6)).collect());
        }
        if random.random_bool(0.3) {
            self.lines.push("use ordering".to_owned());
            self.positions = Some(self.everyone().map(|_| random.random_range(0..6)).collect());
        }
        self
    }

    fn everyone(&self) -> std::ops::Range<usize> {
        0..self.is_male.len()
    }

    /// Something to say of `who`. Only where the relatives of all of `among` are known may it speak of those.
    fn property(&mut self, random: &mut Random, who: &str, among: &People) -> Property {
        let (other_text, other) = self.someone(random);
        let (relation, is_male, amount) = (self.any_relation(random), random.random(), random.random_range(0..3));
        let (step, plural) = (relation.name, &relation.plural);
        let are_known = among.iter().all(|&person| person < relation.of.len());
        let those = |test: &dyn Fn(usize) -> bool| among.iter().copied().filter(|&person| test(person)).collect();
        match (random.random_range(0..8), &self.tall, &self.positions) {
            (0 | 1, Some(tall), _) => (format!("({who}, is_a, tall)"), tall.clone()),
            (1 | 2, _, Some(places)) => {
                (format!("({who}, before, {other_text})"), those(&|person| places[person] < places[other]))
            }
            (3, ..) => (format!("({other_text}, {step}, {who})"), relation.of[other].clone()),
            (4, ..) => (format!("({who}, !=, {other_text})"), those(&|person| person != other)),
            (5, ..) if are_known => {
                (format!("({who}, has, {amount} {plural})"), those(&|person| relation.of[person].len() == amount))
            }
            (6, ..) if are_known => (
                format!("({who}, has, at most {amount} {plural})"),
                those(&|person| relation.of[person].len() <= amount),
            ),
            _ => (format!("({who}, is_a, {})", sex(is_male)), those(&|person| self.is_male[person] == is_male)),
        }
    }

    /// A set such as `P0.brother`, with its members. Most have some.
    fn relatives(&mut self, random: &mut Random) -> (String, &'static str, People) {
        let (subject, person) = self.someone(random);
        let tried = [(); 3].map(|()| self.any_relation(random));
        let relation = tried.iter().find(|relation| !relation.of[person].is_empty()).unwrap_or(&tried[0]);
        (subject, relation.name, relation.of[person].clone())
    }

    /// A count of those who pass a test, or of those whom two people have in common.
    fn rich_count(&mut self, random: &mut Random) -> (String, usize) {
        if random.random() {
            let ((first, one), (second, other)) = (self.someone(random), self.someone(random));
            let relation = self.any_relation(random);
            let shared = relation.of[one].intersection(&relation.of[other]).count();
            return (format!("([{first}, {second}], share, ? {})", relation.plural), shared);
        }
        let (subject, step, members) = self.relatives(random);
        let (test, passing) = self.property(random, "x", &members);
        (format!("count(x in {subject}.{step}: {test})"), members.intersection(&passing).count())
    }

    fn rich_triple(&mut self, random: &mut Random) -> (String, bool) {
        let form = random.random_range(0..9);
        if form < 2 {
            let (question, count) = self.rich_count(random);
            let said = count + usize::from(random.random_bool(0.25));
            return (with_answer(&question, &said.to_string()), said == count);
        }
        if form == 2 {
            let (subject, person) = self.someone(random);
            let (text, passing) = self.property(random, &subject, &People::from([person]));
            return (text, passing.contains(&person));
        }
        let (subject, step, members) = self.relatives(random);
        let who = if form < 5 { format!("each {subject}.{step}") } else { "x".to_owned() };
        let (test, passing) = self.property(random, &who, &members);
        let (all, some) = (members.is_subset(&passing), !members.is_disjoint(&passing));
        match form {
            3 | 4 => (test, all),
            5 => (format!("all(x in {subject}.{step}: {test})"), all),
            6 => (format!("some(x in {subject}.{step}: {test})"), some),
            7 => (format!("some(x in person: ({subject}, {step}, x) and {test})"), some),
            _ => (format!("all(x in person: if ({subject}, {step}, x) then {test})"), all),
        }
    }

    fn any_relation(&self, random: &mut Random) -> &Relation {
        &self.relations[random.random_range(0..self.relations.len())]
    }

    /// A name, or a path that can stand for one person only.
    fn someone(&mut self, random: &mut Random) -> (String, usize) {
        let start = pick(random, &self.named);
        let (mut text, mut person) = (name(start), start);
        self.spoken_of.insert(text.clone(), person);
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
            self.spoken_of.insert(text.clone(), person);
        }
        (text, person)
    }

    /// A count's noun, and how many the person has.
    fn noun(&self, random: &mut Random, person: usize) -> (String, usize) {
        let (relation, other, is_male) = (self.any_relation(random), self.any_relation(random), random.random());
        let relatives = &relation.of[person];
        let is_by_circle = |relation: &Relation| ["friend", "colleague"].contains(&relation.name);
        match random.random_range(0..5) {
            0 => {
                let count = relatives.iter().filter(|&&relative| self.is_male[relative] == is_male).count();
                (format!("{} {}", sex(is_male), relation.plural), count)
            }
            1 if is_by_circle(relation) == is_by_circle(other) => {
                (format!("{} or {}", relation.plural, other.plural), relatives.union(&other.of[person]).count())
            }
            _ => (relation.plural.clone(), relatives.len()),
        }
    }

    /// A triple and its truth. Most are true.
    fn triple(&mut self, random: &mut Random) -> (String, bool) {
        if random.random_bool(self.richness) {
            return self.rich_triple(random);
        }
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
        if random.random_bool(self.richness / 2.0) {
            let (question, count) = self.rich_count(random);
            return (question, vec![count.to_string()]);
        }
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

    fn graph(&mut self, random: &mut Random, ask: &str) -> String {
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
        self.case(random, &ask, true_answers)
    }

    /// Exact counts of siblings and children, some leaving out a sex, and a count that needs the defaults for those.
    pub fn told_in_counts(mut self, random: &mut Random) -> Case {
        for person in self.named.clone() {
            self.spoken_of.insert(name(person), person);
            for word in ["brother", "sister", "son", "daughter"] {
                let count = self.relation(word).of[person].len();
                if random.random_bool(if count == 0 { 0.3 } else { 0.9 }) {
                    self.lines.push(format!("({}, has, {count} {word}s)", name(person)));
                }
            }
            for word in ["parent", "sibling", "spouse"] {
                let relatives = self.relation(word).of[person].clone().into_iter();
                let named = relatives.filter(|relative| self.named.contains(relative));
                self.lines.extend(named.map(|relative| format!("({}, {word}, {})", name(person), name(relative))));
            }
        }
        let person = pick(random, &self.named);
        let counted = self.relation(pick(random, &["cousin", "nephew", "niece", "uncle", "aunt", "grandchild"]));
        let (ask, count) = (format!("({}, has, ? {})", name(person), counted.plural), counted.of[person].len());
        self.case(random, &ask, vec![count.to_string()])
    }

    /// A chain of true edges between names, and how its two ends are related.
    pub fn told_as_a_story(mut self, random: &mut Random) -> Case {
        let holding = |society: &Self, one: usize, other: usize| -> Vec<String> {
            let holding = society.relations.iter().filter(|relation| relation.of[one].contains(&other));
            holding.map(|relation| relation.name.to_owned()).collect()
        };
        self.named.shuffle(random);
        for pair in self.named.windows(2) {
            let words = holding(&self, pair[0], pair[1]);
            if !words.is_empty() {
                self.lines.push(format!("({}, {}, {})", name(pair[0]), pick(random, &words), name(pair[1])));
            }
        }
        let (first, last) = (self.named[0], pick(random, &self.named[2..]));
        self.lines.push(format!("({}, is_a, {})", name(last), sex(self.is_male[last])));
        let true_answers = holding(&self, first, last);
        self.case(random, &format!("({}, ?, {})", name(first), name(last)), true_answers)
    }

    fn relation(&self, word: &str) -> &Relation {
        self.relations.iter().find(|relation| relation.name == word).unwrap()
    }

    /// Whether a default that a verdict lists is known to be true here.
    fn bears_out(&self, default: &str) -> bool {
        let person = |text: &str| self.spoken_of[&text.replace("'s ", ".")];
        let claim = default.split(", since").next().unwrap();
        claim
            .split_once(" has no ")
            .is_some_and(|(who, plural)| self.relation(plural.trim_end_matches('s')).of[person(who)].is_empty())
    }

    fn case(mut self, random: &mut Random, ask: &str, true_answers: Vec<String>) -> Case {
        let graph = self.graph(random, ask);
        let (lines, ask) = (graph[..graph.rfind("ask ").unwrap()].to_owned(), ask.to_owned());
        let oracle = move |verdict: &Verdict| {
            let answer = verdict.answer.as_deref().unwrap_or_default();
            let is_true = answer.split(", ").all(|part| true_answers.iter().any(|own| own == part));
            let defaults_hold = || verdict.defaults.iter().all(|default| self.bears_out(&default.text));
            match verdict.status {
                Status::Assumed if verdict.defaults.is_empty() => require(false, "the defaults to be listed"),
                // With a false default the answer may be false, but the lines must still allow it.
                Status::Assumed if !is_true && !defaults_hold() => {
                    let answered = Checker::new().check(&format!("{lines}{}", with_answer(&ask, answer)));
                    require(answered.status != Status::Conflict, "an answer that the lines allow")
                }
                Status::Proved | Status::Assumed => require(is_true, format!("an answer among {true_answers:?}")),
                Status::Invalid | Status::Unknown if self.richness > 0.0 => {
                    let code = verdict.diagnostics[0].code.as_str();
                    require(["unnamed-individual", "limit-size"].contains(&code), "a world, or a refusal")
                }
                status => require(status == Status::Open, "a world"),
            }
        };
        Case { graph, oracle: Box::new(oracle) }
    }

    /// For a society whose lines already settle every edge between named people: any such edge is decided.
    pub fn fully_told(mut self, random: &mut Random) -> Case {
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
