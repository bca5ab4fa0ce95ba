//! Random stratified rules: the engine, the solver's encoding and a naive evaluator must all agree.

use std::collections::BTreeSet;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng as Random;

use crate::{Checker, Detail, Packs, Status};

const NODES: i64 = 4;
/// The relations `r0` and `r1` are stated, and the others derived. A rule negates only a lower level.
const LEVELS: [usize; 6] = [0, 0, 1, 1, 2, 3];
const STATED: usize = 2;
const VARIABLES: [&str; 3] = ["x", "y", "z"];

/// A relation, a subject and an object.
type Fact = (usize, i64, i64);
type Facts = BTreeSet<Fact>;
type Comparison = (&'static str, fn(&i64, &i64) -> bool);

const COMPARISONS: [Comparison; 4] = [("=", i64::eq), ("!=", i64::ne), ("<", i64::lt), (">=", i64::ge)];

#[derive(Clone, Copy)]
enum End {
    Variable(usize),
    Node(i64),
    /// The variable `next`, which the rule calculates from the subject of its first triple.
    Next,
}

#[derive(Clone, Copy)]
struct Atom(usize, End, End);

struct Rule {
    head: Atom,
    present: Vec<Atom>,
    absent: Option<Atom>,
    test: Option<(End, Comparison, End)>,
}

impl std::fmt::Display for End {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Variable(variable) => out.write_str(VARIABLES[variable]),
            Self::Node(node) => node.fmt(out),
            Self::Next => out.write_str("next"),
        }
    }
}

impl std::fmt::Display for Atom {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "({}, r{}, {})", self.1, self.0, self.2)
    }
}

impl Rule {
    fn random(random: &mut Random, relation: usize) -> Self {
        let up_to =
            |random: &mut Random, level| random.random_range(0..LEVELS.partition_point(|&lower| lower <= level));
        let end = |random: &mut Random| match random.random_bool(0.9) {
            true => End::Variable(random.random_range(0..VARIABLES.len())),
            false => End::Node(random.random_range(1..=NODES)),
        };
        let level = LEVELS[relation];
        let present: Vec<Atom> =
            (0..random.random_range(1..=3)).map(|_| Atom(up_to(random, level), end(random), end(random))).collect();
        let ends: Vec<End> = present.iter().flat_map(|atom| [atom.1, atom.2]).chain([End::Next]).collect();
        let bound = |random: &mut Random| *ends.choose(random).unwrap();
        Self {
            head: Atom(relation, bound(random), bound(random)),
            absent: random.random_bool(0.4).then(|| Atom(up_to(random, level - 1), bound(random), bound(random))),
            test: random.random_bool(0.3).then(|| (bound(random), *COMPARISONS.choose(random).unwrap(), bound(random))),
            present,
        }
    }

    fn toml(&self) -> String {
        let mut parts: Vec<String> = self.present.iter().map(Atom::to_string).collect();
        parts.push(format!("next = {} mod {NODES} + 1", self.present[0].1));
        parts.extend(self.test.map(|(left, (sign, _), right)| format!("{left} {sign} {right}")));
        parts.extend(self.absent.map(|atom| format!("not {atom}")));
        format!("[[rule]]\nif = '{}'\nthen = '{}'\n", parts.join(" and "), self.head)
    }

    fn value(&self, end: End, values: [i64; 3]) -> i64 {
        match end {
            End::Variable(variable) => values[variable],
            End::Node(node) => node,
            End::Next => self.value(self.present[0].1, values) % NODES + 1,
        }
    }

    fn conclusion(&self, values: [i64; 3], facts: &Facts) -> Option<Fact> {
        let value = |end| self.value(end, values);
        let fact = |Atom(relation, subject, object)| (relation, value(subject), value(object));
        let fires = self.present.iter().all(|&atom| facts.contains(&fact(atom)))
            && self.absent.is_none_or(|atom| !facts.contains(&fact(atom)))
            && self.test.is_none_or(|(left, (_, compare), right)| compare(&value(left), &value(right)));
        fires.then(|| fact(self.head))
    }
}

/// Tries every rule on every assignment, level by level, until nothing is new.
fn naive_closure(rules: &[Rule], mut facts: Facts) -> Facts {
    for level in LEVELS {
        let mut known = None;
        while known.replace(facts.len()) != Some(facts.len()) {
            for rule in rules.iter().filter(|rule| LEVELS[rule.head.0] == level) {
                for number in 0..NODES.pow(3) {
                    facts.extend(rule.conclusion([0, 1, 2].map(|place| number / NODES.pow(place) % NODES + 1), &facts));
                }
            }
        }
    }
    facts
}

fn all_facts(relations: std::ops::Range<usize>) -> impl Iterator<Item = Fact> {
    relations.flat_map(|relation| (0..NODES * NODES).map(move |pair| (relation, pair / NODES + 1, pair % NODES + 1)))
}

fn triple(&(relation, subject, object): &Fact) -> String {
    format!("({subject}, r{relation}, {object})")
}

/// Random rules, with a checker that has them as the pack `random`.
struct Program {
    rules: Vec<Rule>,
    pack: String,
    checker: Checker,
    random: Random,
}

impl Program {
    fn new(seed: u64) -> Self {
        let mut random = Random::seed_from_u64(seed);
        let mut pack = "format = 1\nname = 'random'\n".to_owned();
        pack.extend(
            (0..LEVELS.len()).map(|relation| format!("relation.r{relation}.derived = {}\n", relation >= STATED)),
        );
        let mut rules = Vec::new();
        for relation in STATED..LEVELS.len() {
            rules.extend((0..random.random_range(1..=3)).map(|_| Rule::random(&mut random, relation)));
        }
        pack.extend(rules.iter().map(Rule::toml));
        let mut packs = Packs::new();
        packs.add_text(&pack).unwrap_or_else(|fault| panic!("seed {seed}: {fault}\n{pack}"));
        Self { rules, pack, checker: Checker::new().with_packs(packs), random }
    }

    fn stated_facts(&mut self) -> Facts {
        all_facts(0..STATED).filter(|_| self.random.random_bool(0.3)).collect()
    }
}

fn seeds(default: u64) -> std::ops::Range<u64> {
    0..std::env::var("PROPERTY_SEEDS").map_or(default, |seeds| seeds.parse().unwrap())
}

#[test]
fn the_engine_equals_a_naive_evaluator() {
    let mut derived_in_all = 0;
    for seed in seeds(200) {
        let mut program = Program::new(seed);
        let stated = program.stated_facts();
        let graph = stated.iter().fold("use random".to_owned(), |graph, fact| graph + "\n" + &triple(fact));
        let expected = naive_closure(&program.rules, stated.clone());
        derived_in_all += expected.len() - stated.len();
        let derived =
            program.checker.derived_edges(&graph).unwrap_or_else(|verdict| panic!("seed {seed}: {verdict:?}")).concat();
        assert_eq!(
            derived.lines().map(str::to_owned).collect::<BTreeSet<_>>(),
            expected.iter().map(triple).collect(),
            "seed {seed}\n{}\n{graph}",
            program.pack
        );
    }
    assert!(derived_in_all > 0);
}

/// A free switch chooses between two sets of facts, so no edge is certain and only the solver can apply the rules.
#[test]
fn the_solver_equals_a_naive_evaluator() {
    let exactly = |relations, facts: &Facts| {
        let literal = |fact| format!("{}{}", if facts.contains(&fact) { "" } else { "not " }, triple(&fact));
        all_facts(relations).map(literal).collect::<Vec<_>>().join(" and ")
    };
    for seed in seeds(30) {
        let mut program = Program::new(seed);
        let [on, off] =
            [program.stated_facts(), program.stated_facts()].map(|facts| naive_closure(&program.rules, facts));
        let switched = |relations: std::ops::Range<usize>| {
            format!("if switch.state = 1 then {} else {}", exactly(relations.clone(), &on), exactly(relations, &off))
        };
        let graph = format!(
            "use random\n(1..{NODES}, r0, any of 1..{NODES})\n(1..{NODES}, r1, any of 1..{NODES})\n\
             (switch, state, one of 0..1)\n{}\nask which\noption A: ways() = 2 and must({})",
            switched(0..STATED),
            switched(STATED..LEVELS.len())
        );
        let verdict = program.checker.check_in(&graph, Detail::Brief);
        assert_eq!(verdict.status, Status::Proved, "seed {seed}: {:?}\n{}\n{graph}", verdict.diagnostics, program.pack);
    }
}
