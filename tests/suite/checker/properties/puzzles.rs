//! On small puzzles, the verdict is what listing every world gives.

use std::collections::HashSet;
use std::sync::LazyLock;

use rand::Rng;
use triplecheck::{Status, Verdict};

use super::formulas::{Formula, Table, Term, World, Writer, name, names};
use super::{Case, Random, holds_for_seeds, pick, require};

const LABELS: [&str; 3] = ["A", "B", "C"];

/// Every world that the declarations allow, before any line says that someone has a value.
static UNIVERSE: LazyLock<Vec<World>> = LazyLock::new(|| {
    let world = |number: i64| {
        let digit = |place: i64| Some((number >> (2 * place)) & 3).filter(|&value| value > 0);
        let bit = |place: i64| (number >> place) & 1 == 1;
        World {
            seat: [digit(0), digit(1), digit(2)],
            pal: [digit(3), digit(4), None],
            tags: [[bit(10), bit(11)], [bit(12), bit(13)], [false; 2]],
        }
    };
    (0..1 << 14).map(world).collect()
});

pub fn satisfying<'a>(lines: impl IntoIterator<Item = &'a Formula> + Clone) -> impl Iterator<Item = World> {
    UNIVERSE.iter().copied().filter(move |world| lines.clone().into_iter().all(|line| line.at(world, &[])))
}

fn unstated(text: impl Into<String>) -> Formula {
    Formula::new(text, |_, _| true)
}

/// The graph's lines but the question. The last is labelled `last`.
pub fn premises(writer: &mut Writer, wide_seats: bool) -> Vec<Formula> {
    let mut lines = vec![unstated("([Ada, Bo, Cy], is_a, guest)"), unstated("([Ada, Bo], tag, any of [red, blue])")];
    if wide_seats {
        lines.push(unstated("(each guest, seat, at most one of -1000000..1000000)"));
    }
    lines.push(match writer.random.random_bool(0.6) {
        true => Formula::new("(each guest, seat, one of 1..3)", |world, _| !world.seat.contains(&None)),
        false => unstated("(each guest, seat, at most one of 1..3)"),
    });
    lines.push(match writer.random.random_bool(0.6) {
        true => Formula::new("([Ada, Bo], pal, one of guest)", |world, _| !world.pal[..2].contains(&None)),
        false => unstated("([Ada, Bo], pal, at most one of guest)"),
    });
    if writer.seats_are_distinct {
        lines.push(Formula::new("(seat, is, distinct)", |world, _| {
            (1..=3).all(|seat| world.seat.iter().filter(|&&own| own == Some(seat)).count() < 2)
        }));
    }
    if writer.random.random_bool(0.3) {
        let body = writer.formula(1, 2);
        lines.push(unstated(format!("define (x0, near, x1) as {body}")));
        writer.near = Some(body);
    }
    if writer.random.random_bool(0.1) {
        lines.extend([unstated(format!("gone: {}", writer.formula(1, 0))), unstated("drop gone")]);
    }
    // Most lines are true of one hidden world, or nearly every puzzle would be a conflict.
    let hidden = pick(writer.random, &satisfying(&lines).collect::<Vec<_>>());
    let count = writer.random.random_range(1..=7);
    for remaining in (0..count).rev() {
        let mut line = loop {
            let depth = writer.random.random_range(0..=2);
            let line = writer.formula(depth, 0);
            if line.at(&hidden, &[]) || writer.random.random_bool(0.15) {
                break line;
            }
        };
        let opening = if remaining == 0 { "last: " } else { pick(writer.random, &["", "", "", "assume "]) };
        line.text.insert_str(0, opening);
        lines.push(line);
    }
    lines
}

/// The question's lines, and its answer if it has exactly one.
type Question = (String, Option<String>);

fn with_options(ask: &str, mut option: impl FnMut() -> (String, bool)) -> Question {
    let options = LABELS.map(|label| (label, option()));
    let lines: Vec<String> = options.iter().map(|(label, (text, _))| format!("option {label}: {text}")).collect();
    let answering: Vec<&str> = options.iter().filter(|(_, (_, answers))| *answers).map(|(label, _)| *label).collect();
    (format!("ask {ask}\n{}", lines.join("\n")), (answering.len() == 1).then(|| answering[0].to_owned()))
}

fn the_one<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    let first = values.next()?;
    values.all(|value| value == first).then_some(first)
}

fn values<'a>(term: &'a Term, worlds: &'a [World]) -> impl Iterator<Item = Option<i64>> {
    worlds.iter().map(|world| term.at(world, &[]))
}

/// How many worlds differ on the relations named, or on all of them.
fn ways<'a>(relations: &str, worlds: impl Iterator<Item = &'a World>) -> usize {
    let sees = |relation| relations.is_empty() || relations.contains(relation);
    let seen = |world: &World| {
        (sees("seat").then_some(world.seat), sees("pal").then_some(world.pal), sees("tag").then_some(world.tags))
    };
    worlds.map(seen).collect::<HashSet<_>>().len()
}

/// `could`, `must` or `cannot`, with what it makes of a formula's truth in each world.
fn modal(random: &mut Random) -> (&'static str, fn(&[bool]) -> bool) {
    let modals: Table<&str, fn(&[bool]) -> bool, 3> = [
        ("could", |truths| truths.contains(&true)),
        ("must", |truths| !truths.contains(&false)),
        ("cannot", |truths| !truths.contains(&true)),
    ];
    pick(random, &modals)
}

fn truths(formula: &Formula, worlds: &[World], scope: &[i64]) -> Vec<bool> {
    worlds.iter().map(|world| formula.at(world, scope)).collect()
}

fn question_with_options(writer: &mut Writer, lines: &[Formula], worlds: &[World]) -> Question {
    match writer.random.random_range(0..7) {
        0..=2 => {
            let [must, truth, except] = [(); 3].map(|()| writer.random.random_bool(0.5));
            let ask =
                format!("{} be {truth}{}", if must { "must" } else { "could" }, if except { " except" } else { "" });
            with_options(&ask, || {
                let option = writer.formula(1, 0);
                let truths = truths(&option, worlds, &[]);
                (option.text, except != if must { !truths.contains(&!truth) } else { truths.contains(&truth) })
            })
        }
        3 => {
            let relations = pick(writer.random, &["", "seat", "seat", "pal", "seat, pal"]);
            with_options(&format!("determines {relations}"), || {
                let option = writer.formula(1, 0);
                let left = ways(relations, worlds.iter().filter(|world| option.at(world, &[])));
                (option.text, left == 1)
            })
        }
        4 => {
            let (last, others) = lines.split_last().unwrap();
            let wider: Vec<World> = satisfying(others).collect();
            with_options("replaces last", || {
                let (option, last) = (writer.formula(0, 0), last.clone());
                let expected = truths(&last, &wider, &[]);
                let widened = format!("{} or {option}", last.text.trim_start_matches("last: "));
                let widened = Formula::new(widened, move |world, _| last.at(world, &[]) || option.at(world, &[]));
                let other = writer.formula(1, 0);
                let option = pick(writer.random, &[widened, other]);
                let is_same = truths(&option, &wider, &[]) == expected;
                (option.text, is_same)
            })
        }
        5 => with_options("which", || {
            if writer.random.random_bool(0.3) {
                let term = writer.number(1, 0);
                return (format!("known({term})"), the_one(values(&term, worlds)).flatten().is_some());
            }
            let ((word, accepts), formula) = (modal(writer.random), writer.formula(1, 0));
            (format!("{word}({formula})"), accepts(&truths(&formula, worlds, &[])))
        }),
        _ => {
            let term = writer.number(1, 0);
            let (value, mut offered) = (the_one(values(&term, worlds)).flatten(), 0);
            with_options(&term.text, || {
                offered += 1;
                (offered.to_string(), value == Some(offered))
            })
        }
    }
}

fn question_for_a_value(writer: &mut Writer, worlds: &[World]) -> Question {
    let number = |value: Option<i64>| value.map(|value| value.to_string());
    let (ask, answer) = match writer.random.random_range(0..10) {
        0 => {
            let term = writer.number(2, 0);
            (term.to_string(), number(the_one(values(&term, worlds)).flatten()))
        }
        1 => {
            let term = writer.person(0);
            (term.to_string(), the_one(values(&term, worlds)).flatten().map(|person| name(person).to_owned()))
        }
        2 => {
            let term = writer.number(2, 0);
            (format!("min({term})"), number(values(&term, worlds).flatten().min()))
        }
        3 => {
            let term = writer.number(2, 0);
            (format!("max({term})"), number(values(&term, worlds).flatten().max()))
        }
        4 => {
            let relations = if worlds.len() < 100 { "" } else { pick(writer.random, &["seat", "pal", "tag"]) };
            (format!("ways({relations})"), Some(ways(relations, worlds.iter()).to_string()))
        }
        5 => {
            let ((word, accepts), body) = (modal(writer.random), writer.formula(1, 1));
            let members = [1, 2, 3].map(|person| accepts(&truths(&body, worlds, &[person])));
            (format!("list(x0 in guest: {word}({body}))"), Some(names(members)))
        }
        6 => {
            let body = writer.formula(1, 1);
            let members = the_one(worlds.iter().map(|world| body.for_each_person(world, &[])));
            (format!("list(x0 in guest: {body})"), members.map(names))
        }
        7 => ("(Bo, seat, ?)".to_owned(), number(the_one(worlds.iter().map(|world| world.seat[1])).flatten())),
        8 => {
            let seated = the_one(worlds.iter().map(|world| world.seat.map(|seat| seat == Some(2))));
            ("(?, seat, 2)".to_owned(), seated.map(names).filter(|names| !names.is_empty()))
        }
        _ => {
            let counts = worlds.iter().map(|world| world.tags[0].map(i64::from).iter().sum());
            ("(Ada, has, ? tags)".to_owned(), number(the_one(counts)))
        }
    };
    (format!("ask {ask}"), answer)
}

fn is_minimal_conflict(verdict: &Verdict, lines: &[Formula]) -> Result<(), String> {
    let blamed = &verdict.diagnostics[0].lines;
    let can_hold_without = |spared: usize| {
        satisfying(blamed.iter().filter(|&&line| line != spared).map(|line| &lines[line - 1])).next().is_some()
    };
    require(!can_hold_without(0), format!("lines that clash, unlike {blamed:?}"))?;
    require(blamed.iter().all(|&line| can_hold_without(line)), format!("fewer lines than {blamed:?}"))
}

/// With `wide_seats`, a seat is declared as one of millions and then narrowed, which the solver encodes another way.
fn puzzle(random: &mut Random, wide_seats: bool) -> Case {
    let mut writer = Writer { seats_are_distinct: random.random_bool(0.5), random, near: None };
    let lines = premises(&mut writer, wide_seats);
    let worlds: Vec<World> = satisfying(&lines).collect();
    let (question, answer) = match writer.random.random_range(0..11) {
        0 => (String::new(), None),
        1..=5 => question_with_options(&mut writer, &lines, &worlds),
        _ => question_for_a_value(&mut writer, &worlds),
    };
    let status = match answer {
        _ if worlds.is_empty() => Status::Conflict,
        _ if question.is_empty() => Status::Consistent,
        Some(_) => Status::Proved,
        None => Status::Open,
    };
    let answer = answer.filter(|_| status == Status::Proved);
    let graph = lines.iter().map(|line| line.text.as_str()).chain([question.as_str()]).collect::<Vec<_>>().join("\n");
    let oracle = move |verdict: &Verdict| {
        require(verdict.status == status && verdict.answer == answer, format!("{status} {answer:?}"))?;
        // Without the line that narrows wide seats, there are too many worlds to list.
        if status == Status::Conflict && !wide_seats { is_minimal_conflict(verdict, &lines) } else { Ok(()) }
    };
    Case { graph, oracle: Box::new(oracle) }
}

const OUTCOMES: [Status; 3] = [Status::Proved, Status::Open, Status::Conflict];

#[test]
fn verdicts_equal_brute_force_and_conflicts_are_minimal() {
    holds_for_seeds(100, &OUTCOMES, |random| puzzle(random, false));
}

#[test]
fn verdicts_over_wide_ranges_equal_brute_force() {
    holds_for_seeds(50, &OUTCOMES, |random| puzzle(random, true));
}
