//! Random terms and formulas about three people, each as text together with its meaning.

use std::rc::Rc;

use rand::Rng;

use super::{Random, pick};

/// A person is their place in this list, from 1.
pub const PEOPLE: [&str; 3] = ["Ada", "Bo", "Cy"];
pub const TAGS: [&str; 2] = ["red", "blue"];

/// Anyone may have a seat. Only the first two people may have a pal or tags.
#[derive(Clone, Copy, Default)]
pub struct World {
    pub seat: [Option<i64>; 3],
    pub pal: [Option<i64>; 3],
    pub tags: [[bool; 2]; 3],
}

/// A function of a world and the values of the variables in scope.
type Meaning<T> = Rc<dyn Fn(&World, &[i64]) -> T>;

#[derive(Clone)]
pub struct Phrase<T> {
    pub text: String,
    meaning: Meaning<T>,
}

/// Spellings, each with its meaning.
pub type Table<Text, Function, const ROWS: usize> = [(Text, Function); ROWS];
/// A function, what follows its call, and what it makes of its body for each person.
type Quantifier = (&'static str, &'static str, fn([bool; 3]) -> bool);

pub type Formula = Phrase<bool>;
pub type Term = Phrase<Option<i64>>;

impl<T> Phrase<T> {
    pub fn new(text: impl Into<String>, meaning: impl Fn(&World, &[i64]) -> T + 'static) -> Self {
        Self { text: text.into(), meaning: Rc::new(meaning) }
    }

    pub fn at(&self, world: &World, scope: &[i64]) -> T {
        (self.meaning)(world, scope)
    }

    /// The meaning for each person in turn as the innermost variable.
    pub fn for_each_person(&self, world: &World, scope: &[i64]) -> [T; 3] {
        [1, 2, 3].map(|person| self.at(world, &[scope, &[person]].concat()))
    }
}

impl<T> std::fmt::Display for Phrase<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.text)
    }
}

fn index(person: i64) -> usize {
    person as usize - 1
}

pub fn name(person: i64) -> &'static str {
    PEOPLE[index(person)]
}

/// The people for whom a flag is set, as a list's inside.
pub fn names(flags: [bool; 3]) -> String {
    PEOPLE.iter().zip(flags).filter(|(_, flag)| *flag).map(|(name, _)| *name).collect::<Vec<_>>().join(", ")
}

pub struct Writer<'a> {
    pub random: &'a mut Random,
    /// Whether `2.seat_of` may be written.
    pub seats_are_distinct: bool,
    /// The body of `define (x0, near, x1)`, once there is one.
    pub near: Option<Formula>,
}

impl Writer<'_> {
    /// A name or a variable, which is never missing.
    fn someone(&mut self, variables: usize) -> Term {
        if variables > 0 && self.random.random_bool(0.7) {
            let variable = self.random.random_range(0..variables);
            return Term::new(format!("x{variable}"), move |_, scope| Some(scope[variable]));
        }
        let person = self.random.random_range(1..=3);
        Term::new(name(person), move |_, _| Some(person))
    }

    pub fn person(&mut self, variables: usize) -> Term {
        match self.random.random_range(0..9) {
            0 | 1 => {
                let from = self.person(variables);
                Term::new(format!("{from}.pal"), move |world, scope| world.pal[index(from.at(world, scope)?)])
            }
            2 if self.seats_are_distinct => {
                let seat = self.random.random_range(1..=3);
                Term::new(format!("{seat}.seat_of"), move |world, _| {
                    let seated: Vec<i64> = (1..=3).filter(|&person| world.seat[index(person)] == Some(seat)).collect();
                    (seated.len() == 1).then(|| seated[0])
                })
            }
            _ => self.someone(variables),
        }
    }

    fn seat(&mut self, variables: usize) -> Term {
        let person = self.person(variables);
        Term::new(format!("{person}.seat"), move |world, scope| world.seat[index(person.at(world, scope)?)])
    }

    fn constant(&mut self) -> Term {
        let number = pick(self.random, &[-2, 0, 1, 1, 2, 2, 3, 3, 4]);
        Term::new(number.to_string(), move |_, _| Some(number))
    }

    pub fn number(&mut self, depth: usize, variables: usize) -> Term {
        let Some(depth) = depth.checked_sub(1) else {
            return if self.random.random_bool(0.7) { self.seat(variables) } else { self.constant() };
        };
        match self.random.random_range(0..10) {
            0..=2 => {
                let left =
                    if self.random.random_bool(0.2) { self.person(variables) } else { self.number(depth, variables) };
                let right = self.number(depth, variables);
                let operators: Table<&str, fn(i64, i64) -> i64, 3> =
                    [("+", |a, b| a + b), ("-", |a, b| a - b), ("*", |a, b| a * b)];
                let (sign, apply) = pick(self.random, &operators);
                Term::new(format!("({left} {sign} {right})"), move |world, scope| {
                    Some(apply(left.at(world, scope)?, right.at(world, scope)?))
                })
            }
            3 | 4 => {
                let inner = self.number(depth, variables);
                let operators: Table<String, fn(i64) -> i64, 4> = [
                    (format!("abs({inner} - 2)"), |a| (a - 2).abs()),
                    (format!("(-({inner}))"), |a| -a),
                    (format!("({inner} mod 2)"), |a| a.rem_euclid(2)),
                    (format!("(({inner} - 4) mod 3)"), |a| (a - 4).rem_euclid(3)),
                ];
                let (text, apply) = pick(self.random, &operators);
                Term::new(text, move |world, scope| inner.at(world, scope).map(apply))
            }
            5 => {
                let body = self.formula(depth, variables + 1);
                Term::new(format!("count(x{variables} in guest: {body})"), move |world, scope| {
                    Some(body.for_each_person(world, scope).map(i64::from).iter().sum())
                })
            }
            6 => {
                let parts = [(); 3].map(|()| self.formula(depth, variables));
                Term::new(format!("count({}, {}, {})", parts[0], parts[1], parts[2]), move |world, scope| {
                    Some(parts.iter().map(|part| i64::from(part.at(world, scope))).sum())
                })
            }
            7 => {
                let body = self.number(depth, variables + 1);
                let folds: Table<&str, fn(i64, i64) -> i64, 3> =
                    [("sum", |a, b| a + b), ("min", i64::min), ("max", i64::max)];
                let (function, fold) = pick(self.random, &folds);
                Term::new(format!("{function}(x{variables} in guest: {body})"), move |world, scope| {
                    let [first, second, third] = body.for_each_person(world, scope);
                    Some(fold(fold(first?, second?), third?))
                })
            }
            _ => self.number(0, variables),
        }
    }

    fn comparison(&mut self, left: Term, right: Term) -> Formula {
        let comparisons: Table<&str, fn(&i64, &i64) -> bool, 6> =
            [("=", i64::eq), ("!=", i64::ne), ("<", i64::lt), ("<=", i64::le), (">", i64::gt), (">=", i64::ge)];
        let (sign, compare) = pick(self.random, &comparisons);
        let text = pick(self.random, &[format!("{left} {sign} {right}"), format!("({left}, {sign}, {right})")]);
        Formula::new(text, move |world, scope| {
            left.at(world, scope).zip(right.at(world, scope)).is_some_and(|(left, right)| compare(&left, &right))
        })
    }

    fn edge(&mut self, subject: Term, relation: &str, object: Term, holds: fn(&World, usize, i64) -> bool) -> Formula {
        let spellings = [
            format!("({subject}, {relation}, {object})"),
            format!("({subject}, has_{relation}, {object})"),
            format!("({object}, {relation}_of, {subject})"),
        ];
        Formula::new(pick(self.random, &spellings), move |world, scope| {
            subject
                .at(world, scope)
                .zip(object.at(world, scope))
                .is_some_and(|(from, to)| holds(world, index(from), to))
        })
    }

    /// Triples whose object is a set.
    fn choice(&mut self) -> Formula {
        let person = self.random.random_range(0..2);
        let choices: Table<&str, fn(&World, usize) -> bool, 9> = [
            ("seat, one of [1, 3]", |world, own| matches!(world.seat[own], Some(1 | 3))),
            ("seat, at most one of 2..3", |world, own| matches!(world.seat[own], None | Some(2 | 3))),
            ("seat, none of [1, 2]", |world, own| !matches!(world.seat[own], Some(1 | 2))),
            ("pal, only [Cy]", |world, own| world.pal[own] == Some(3)),
            ("tag, only [red]", |world, own| world.tags[own] == [true, false]),
            ("tag, at least one of [red, blue]", |world, own| world.tags[own] != [false, false]),
            ("tag, one of [red, blue]", |world, own| world.tags[own][0] != world.tags[own][1]),
            ("tag, none of [red, blue]", |world, own| world.tags[own] == [false, false]),
            ("tag, [red, blue]", |world, own| world.tags[own] == [true, true]),
        ];
        let (rest, holds) = pick(self.random, &choices);
        if self.random.random_bool(0.2) {
            return Formula::new(format!("([Ada, Bo], {rest})"), move |world, _| holds(world, 0) && holds(world, 1));
        }
        Formula::new(format!("({}, {rest})", PEOPLE[person]), move |world, _| holds(world, person))
    }

    fn counted_edges(&mut self, subject: Term) -> Formula {
        let amount = self.random.random_range(0..=2);
        let bounds: Table<&str, fn(&usize, &usize) -> bool, 3> =
            [("", usize::eq), ("at least ", usize::ge), ("at most ", usize::le)];
        let nouns: Table<&str, fn(&World, i64) -> usize, 3> = [
            ("tags", |world, own| world.tags[index(own)].iter().filter(|&&held| held).count()),
            ("seats", |world, own| world.seat[index(own)].iter().count()),
            ("pal_of", |world, own| world.pal.iter().filter(|&&pal| pal == Some(own)).count()),
        ];
        let ((bound, compare), (noun, count)) = (pick(self.random, &bounds), pick(self.random, &nouns));
        Formula::new(format!("({subject}, has, {bound}{amount} {noun})"), move |world, scope| {
            subject.at(world, scope).is_some_and(|own| compare(&count(world, own), &amount))
        })
    }

    fn atom(&mut self, depth: usize, variables: usize) -> Formula {
        let (subject, other) = (self.person(variables), self.person(variables));
        let number = self.number(depth, variables);
        match (self.random.random_range(0..13), self.near.clone()) {
            (0, _) => self.edge(subject, "seat", number, |world, own, seat| world.seat[own] == Some(seat)),
            (1, _) => self.edge(subject, "pal", other, |world, own, pal| world.pal[own] == Some(pal)),
            (2, _) => {
                let tag = self.random.random_range(0..2);
                let tag = Term::new(TAGS[tag], move |_, _| Some(tag as i64));
                self.edge(subject, "tag", tag, |world, own, tag| world.tags[own][tag as usize])
            }
            (3, _) => self.comparison(subject, other),
            (4, _) => self.counted_edges(subject),
            (5, _) => self.choice(),
            (6, _) => {
                let (set, members) = pick(self.random, &[("[1, 3]", [1, 3]), ("2..3", [2, 3]), ("[0, 2]", [0, 2])]);
                Formula::new(format!("{number} in {set}"), move |world, scope| {
                    number.at(world, scope).is_some_and(|number| members.contains(&number))
                })
            }
            (7, _) => {
                let order = pick(self.random, &[&[3, 1, 2][..], &[2, 1], &[1, 3]]);
                let listed: Vec<&str> = order.iter().map(|&person| name(person)).collect();
                Formula::new(format!("([{}], ordered_by, seat)", listed.join(", ")), move |world, _| {
                    let seats = order.iter().map(|&person| world.seat[index(person)]);
                    seats.collect::<Option<Vec<_>>>().is_some_and(|seats| seats.is_sorted_by(|a, b| a < b))
                })
            }
            (8, Some(near)) => Formula::new(format!("({subject}, near, {other})"), move |world, scope| {
                subject.at(world, scope).zip(other.at(world, scope)).is_some_and(|(x, y)| near.at(world, &[x, y]))
            }),
            _ => {
                let right = self.number(0, variables);
                self.comparison(number, right)
            }
        }
    }

    pub fn formula(&mut self, depth: usize, variables: usize) -> Formula {
        let Some(inner) = depth.checked_sub(1) else { return self.atom(0, variables) };
        match self.random.random_range(0..12) {
            0 => {
                let operand = self.formula(inner, variables);
                Formula::new(format!("not {operand}"), move |world, scope| !operand.at(world, scope))
            }
            1..=4 => {
                let [left, right] = [(); 2].map(|()| self.formula(inner, variables));
                let connectives: Table<String, fn(bool, bool) -> bool, 5> = [
                    (format!("({left} and {right})"), |a, b| a && b),
                    (format!("({left} or {right})"), |a, b| a || b),
                    (format!("({left} xor {right})"), |a, b| a != b),
                    (format!("({left} iff {right})"), |a, b| a == b),
                    (format!("(if {left} then {right})"), |a, b| !a || b),
                ];
                let (text, join) = pick(self.random, &connectives);
                Formula::new(text, move |world, scope| join(left.at(world, scope), right.at(world, scope)))
            }
            5 => {
                let [condition, then, otherwise] = [(); 3].map(|()| self.formula(inner, variables));
                Formula::new(format!("(if {condition} then {then} else {otherwise})"), move |world, scope| {
                    if condition.at(world, scope) { then.at(world, scope) } else { otherwise.at(world, scope) }
                })
            }
            6 | 7 => {
                let body = self.formula(inner, variables + 1);
                let quantifiers: [Quantifier; 4] = [
                    ("all", "", |holds| holds == [true; 3]),
                    ("some", "", |holds| holds != [false; 3]),
                    ("none", "", |holds| holds == [false; 3]),
                    ("list", " = [Cy, Ada]", |holds| holds == [true, false, true]),
                ];
                let (function, rest, accepts) = pick(self.random, &quantifiers);
                Formula::new(format!("{function}(x{variables} in guest: {body}){rest}"), move |world, scope| {
                    accepts(body.for_each_person(world, scope))
                })
            }
            _ => self.atom(depth, variables),
        }
    }
}
