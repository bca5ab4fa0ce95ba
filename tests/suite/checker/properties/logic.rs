//! The open world, against models that are listed one by one, and against forward chaining.

use std::collections::{BTreeSet, HashMap};

use rand::Rng;
use triplecheck::{Status, Verdict, World};

use super::{Case, Random, holds_for_seeds, pick, require};

const TYPES: [&str; 2] = ["heron", "diver"];
const NAMES: [&str; 2] = ["Ida", "Jon"];

/// A name, or the variable of a quantifier, counted from the outermost.
#[derive(Clone, Copy)]
enum Who {
    Name(usize),
    Variable(usize),
}

enum Claim {
    Frost,
    Is(Who, usize),
    Sees(Who, Who),
    Same(Who, Who),
    Not(Box<Claim>),
    Join(&'static str, Box<Claim>, Box<Claim>),
    /// `all`, `some`, `none` or `count`, over a type or over everything.
    Bind(&'static str, Option<usize>, Box<Claim>),
}

/// The named things come first.
#[derive(Default)]
struct Model {
    /// For each thing, a bit for each type.
    types: Vec<u32>,
    /// A bit for each pair.
    sees: u128,
    frost: bool,
}

fn claim(random: &mut Random, names: usize, bound: usize, depth: usize, relates: bool) -> Claim {
    let who = |random: &mut Random| match bound > 0 && random.random_bool(0.8) {
        true => Who::Variable(random.random_range(0..bound)),
        false => Who::Name(random.random_range(0..names)),
    };
    let inner = |random: &mut Random, bound| Box::new(claim(random, names, bound, depth - 1, relates));
    match random.random_range(if depth == 0 { 0..7 } else { 5..16 }) {
        0 => Claim::Frost,
        1 if relates => Claim::Same(who(random), who(random)),
        2 | 3 | 5 if relates => Claim::Sees(who(random), who(random)),
        1..=6 => Claim::Is(who(random), random.random_range(0..TYPES.len())),
        7 | 8 => Claim::Not(inner(random, bound)),
        9..=11 => Claim::Join(pick(random, &["and", "or", "if", "iff"]), inner(random, bound), inner(random, bound)),
        _ => {
            let quantifier = pick(random, &["all", "some", "none", if relates { "count" } else { "all" }]);
            let of_type = random.random_bool(0.4).then(|| random.random_range(0..TYPES.len()));
            Claim::Bind(quantifier, of_type, inner(random, bound + 1))
        }
    }
}

impl Claim {
    fn text(&self, bound: usize) -> String {
        let name = |who: &Who| match who {
            Who::Name(index) => NAMES[*index].to_owned(),
            Who::Variable(index) => format!("v{index}"),
        };
        match self {
            Self::Frost => "frost".to_owned(),
            Self::Is(who, of_type) => format!("({}, is_a, {})", name(who), TYPES[*of_type]),
            Self::Sees(from, to) => format!("({}, sees, {})", name(from), name(to)),
            Self::Same(left, right) => format!("({} = {})", name(left), name(right)),
            Self::Not(inner) => format!("not {}", inner.text(bound)),
            Self::Join("if", left, right) => format!("(if {} then {})", left.text(bound), right.text(bound)),
            Self::Join(word, left, right) => format!("({} {word} {})", left.text(bound), right.text(bound)),
            Self::Bind(quantifier, of_type, body) => {
                let set = of_type.map_or(String::new(), |of_type| format!(" in {}", TYPES[of_type]));
                let call = format!("{quantifier}(v{bound}{set}: {})", body.text(bound + 1));
                if *quantifier == "count" { format!("({call} = 2)") } else { call }
            }
        }
    }

    fn holds(&self, model: &Model, bound: &mut Vec<usize>) -> bool {
        let thing = |who: &Who| match who {
            Who::Name(index) => *index,
            Who::Variable(index) => bound[*index],
        };
        match self {
            Self::Frost => model.frost,
            Self::Is(who, of_type) => model.types[thing(who)] >> of_type & 1 == 1,
            Self::Sees(from, to) => model.sees >> (thing(from) * model.types.len() + thing(to)) & 1 == 1,
            Self::Same(left, right) => thing(left) == thing(right),
            Self::Not(inner) => !inner.holds(model, bound),
            Self::Join(word, left, right) => match (*word, left.holds(model, bound), right.holds(model, bound)) {
                ("and", left, right) => left && right,
                ("or", left, right) => left || right,
                ("if", left, right) => !left || right,
                (_, left, right) => left == right,
            },
            Self::Bind(quantifier, of_type, body) => {
                let (mut members, mut fitting) = (0, 0);
                for thing in
                    (0..model.types.len()).filter(|&thing| of_type.is_none_or(|id| model.types[thing] >> id & 1 == 1))
                {
                    bound.push(thing);
                    (members, fitting) = (members + 1, fitting + usize::from(body.holds(model, bound)));
                    bound.pop();
                }
                match *quantifier {
                    "all" => fitting == members,
                    "some" => fitting > 0,
                    "none" => fitting == 0,
                    _ => fitting == 2,
                }
            }
        }
    }
}

struct Argument {
    names: usize,
    premises: Vec<Claim>,
    conclusion: Claim,
}

impl Argument {
    fn new(random: &mut Random, names: usize, relates: bool) -> Self {
        let premises = (0..random.random_range(1..4)).map(|_| claim(random, names, 0, 3, relates)).collect();
        Self { names, premises, conclusion: claim(random, names, 0, 2, relates) }
    }

    /// The premises stand from line 3 on. The line before them brings in every name.
    fn graph(&self) -> String {
        let premises: String = self.premises.iter().map(|premise| premise.text(0) + "\n").collect();
        let names = NAMES[..self.names].join(", ");
        format!("use logic\n([{names}], is_a, named)\n{premises}ask truth({})", self.conclusion.text(0))
    }

    /// The conclusion's truth, in a model that fits the premises.
    fn truth_in(&self, model: &Model) -> Option<bool> {
        let holds = |claim: &Claim| claim.holds(model, &mut Vec::new());
        self.premises.iter().all(holds).then(|| holds(&self.conclusion))
    }

    /// None for a world with more things than a model has room for.
    fn model_of(&self, world: &World) -> Option<Model> {
        let mut things: Vec<&str> = NAMES[..self.names].to_vec();
        for end in world.edges.iter().flatten().filter(|end| end.starts_with("unnamed")) {
            things.extend((!things.contains(&end.as_str())).then_some(end.as_str()));
        }
        let place = |name: &str| things.iter().position(|thing| *thing == name).unwrap();
        let mut model = Model { types: vec![0; things.len()], ..Model::default() };
        for [subject, relation, object] in &world.edges {
            match (relation.as_str(), TYPES.iter().position(|name| name == object)) {
                ("is_a", Some(of_type)) => model.types[place(subject)] |= 1 << of_type,
                ("sees", _) => {
                    model.sees |= 1u128.checked_shl((place(subject) * things.len() + place(object)) as u32)?
                }
                ("is", _) => model.frost = object == "true",
                _ => {}
            }
        }
        (things.len() <= 11).then_some(model)
    }
}

fn outcome(verdict: &Verdict) -> &str {
    verdict.answer.as_deref().unwrap_or(verdict.status.as_str())
}

fn outcome_of(truths: &BTreeSet<bool>) -> &'static str {
    match (truths.contains(&true), truths.contains(&false)) {
        (true, true) => "unknown",
        (true, false) => "yes",
        (false, true) => "no",
        (false, false) => "conflict",
    }
}

/// With types alone, all that tells worlds apart is what the named things are, and which kinds of others there are.
fn models_of_types() -> impl Iterator<Item = Model> {
    (0..1u32 << 9).map(|bits| {
        let others = (0..4).filter(|kind| bits >> (5 + kind) & 1 == 1);
        Model {
            types: [bits & 3, bits >> 2 & 3].into_iter().chain(others).collect(),
            sees: 0,
            frost: bits >> 4 & 1 == 1,
        }
    })
}

#[test]
fn arguments_about_types_get_the_verdict_of_all_their_models() {
    holds_for_seeds(60, &[Status::Proved, Status::Conflict], |random| {
        let argument = Argument::new(random, 2, false);
        let expected = outcome_of(&models_of_types().filter_map(|model| argument.truth_in(&model)).collect());
        let graph = argument.graph();
        let oracle = move |verdict: &Verdict| {
            require(verdict.status != Status::Unknown && outcome(verdict) == expected, expected)?;
            if verdict.status != Status::Conflict {
                return Ok(());
            }
            let lines = &verdict.diagnostics[0].lines;
            let can_hold = |left_out: usize| {
                let kept = || lines.iter().filter(|&&line| line != left_out).map(|line| &argument.premises[line - 3]);
                models_of_types().any(|model| kept().all(|premise| premise.holds(&model, &mut Vec::new())))
            };
            require(!can_hold(0) && lines.iter().all(|&line| can_hold(line)), "a minimal conflict")
        };
        Case { graph, oracle: Box::new(oracle) }
    });
}

/// Every model of up to two things, and a sample of larger ones.
fn small_models(random: &mut Random) -> Vec<Model> {
    let model = |size: usize, bits: u64| Model {
        types: (0..size).map(|thing| (bits >> (1 + 2 * thing) & 3) as u32).collect(),
        sees: u128::from(bits >> (1 + 2 * size)),
        frost: bits & 1 == 1,
    };
    let listed = (1..=2).flat_map(|size| (0..1u64 << (1 + 2 * size + size * size)).map(move |bits| model(size, bits)));
    listed.chain((0..1500).map(|index| model(3 + index % 3, random.random()))).collect()
}

#[test]
fn no_proof_about_relations_has_a_small_countermodel_and_every_world_shown_is_a_model() {
    holds_for_seeds(60, &[Status::Proved, Status::Conflict], |random| {
        let argument = Argument::new(random, 1, true);
        let seen: BTreeSet<bool> = small_models(random).iter().filter_map(|model| argument.truth_in(model)).collect();
        let graph = argument.graph();
        let oracle = move |verdict: &Verdict| match (verdict.status, outcome(verdict)) {
            (Status::Unknown, _) => require(seen.len() < 2, "the answer unknown"),
            (Status::Proved, "unknown") => verdict.worlds.iter().zip([true, false]).try_for_each(|(world, truth)| {
                let fits = argument.model_of(world).is_none_or(|model| argument.truth_in(&model) == Some(truth));
                require(fits, format!("a model where it is {truth}, not {:?}", world.edges))
            }),
            (_, got) => {
                require(got == outcome_of(&seen) || (seen.is_empty() && verdict.answer.is_some()), outcome_of(&seen))
            }
        };
        Case { graph, oracle: Box::new(oracle) }
    });
}

/// A subject, a relation or a type, and an object. Variables are in lower case.
type Atom = [&'static str; 3];

fn atom(random: &mut Random, ends: &[&'static str]) -> Atom {
    match random.random_bool(0.5) {
        true => [pick(random, ends), "is_a", pick(random, &["heron", "diver", "wader"])],
        false => [pick(random, ends), pick(random, &["sees", "feeds"]), pick(random, ends)],
    }
}

/// The facts that follow, or None if they break a rule with no head.
fn chained(facts: &[Atom], rules: &[(Vec<Atom>, Option<Atom>)], names: &[&'static str]) -> Option<BTreeSet<Atom>> {
    let mut known: BTreeSet<Atom> = facts.iter().copied().collect();
    loop {
        let before = known.len();
        for ((body, head), choice) in
            rules.iter().flat_map(|rule| (0..names.len().pow(3)).map(move |choice| (rule, choice)))
        {
            let value = |place: u32| names[choice / names.len().pow(place) % names.len()];
            let values = HashMap::from([("u", value(0)), ("v", value(1)), ("w", value(2))]);
            let ground = |atom: &Atom| atom.map(|end| values.get(end).copied().unwrap_or(end));
            if body.iter().all(|atom| known.contains(&ground(atom))) {
                known.insert(ground(head.as_ref()?));
            }
        }
        if known.len() == before {
            return Some(known);
        }
    }
}

#[test]
fn horn_rules_prove_what_forward_chaining_derives() {
    holds_for_seeds(60, &[Status::Proved, Status::Conflict], |random| {
        let names = ["Ida", "Jon", "Kit"];
        let ends = ["u", "u", "u", "v", "v", "w", "Ida"];
        let facts: Vec<Atom> = (0..random.random_range(2..7)).map(|_| atom(random, &names)).collect();
        let mut rules = Vec::new();
        for _ in 0..random.random_range(2..7) {
            let body: Vec<Atom> = (0..random.random_range(1..3)).map(|_| atom(random, &ends)).collect();
            rules.push((body, random.random_bool(0.85).then(|| atom(random, &ends))));
        }
        let asked = atom(random, &names);
        let expected = match chained(&facts, &rules, &names) {
            None => "conflict",
            Some(known) if known.contains(&asked) => "yes",
            Some(_) if chained(&[&facts[..], &[asked]].concat(), &rules, &names).is_none() => "no",
            Some(_) => "unknown",
        };
        let written = |atom: &Atom| format!("({})", atom.join(", "));
        let mut lines = vec!["use logic".to_owned(), "([Ida, Jon, Kit], is_a, named)".to_owned()];
        lines.extend(facts.iter().map(written));
        for (body, head) in &rules {
            let body = body.iter().map(written).collect::<Vec<_>>().join(" and ");
            lines.push(head.map_or(format!("none(u, v, w: {body})"), |head| {
                format!("all(u, v, w: if {body} then {})", written(&head))
            }));
        }
        lines.push(format!("ask truth({})", written(&asked)));
        let oracle = move |verdict: &Verdict| {
            require(verdict.status != Status::Unknown && outcome(verdict) == expected, expected)
        };
        Case { graph: lines.join("\n"), oracle: Box::new(oracle) }
    });
}
