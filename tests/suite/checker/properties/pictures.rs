//! A drawing says only what its lines say, and a board says what listing every world does.

use std::collections::{BTreeSet, HashSet};

use rand::{Rng, SeedableRng};
use serde_json::Value;
use triplecheck::{NodeKind, Picture, PictureEdge, Status, Verdict};

use super::formulas::{Formula, PEOPLE, TAGS, World, Writer};
use super::puzzles::{premises, satisfying};
use super::{Case, Random, holds_for_seeds, pick, require, seed_count};
use crate::support::run_with_input;

fn text_of(lines: &[Formula]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn place(names: &[&str], name: &str) -> Option<i64> {
    names.iter().position(|own| *own == name).map(|index| index as i64 + 1)
}

/// Whether a world has this edge. An empty `value` stands for having none.
fn has_edge(world: &World, thing: &str, relation: &str, value: &str) -> bool {
    let Some(person) = place(&PEOPLE, thing).map(|place| place as usize - 1) else { return false };
    match relation {
        "seat" => world.seat[person] == value.parse().ok(),
        "pal" => world.pal[person] == place(&PEOPLE, value),
        "tag" => place(&TAGS, value).is_some_and(|tag| world.tags[person][tag as usize - 1]),
        _ => panic!("no such relation: {relation}"),
    }
}

/// What a reader takes an arrow to mean. None if its relation is one that the graph defines.
fn reading(world: &World, from: &str, label: &str, to: &str) -> Option<bool> {
    let number = |name: &str| name.parse().ok().or(place(&PEOPLE, name));
    let of = |name: &str, relation: &str| {
        let values = if relation == "seat" { world.seat } else { world.pal };
        values[place(&PEOPLE, name)? as usize - 1]
    };
    let compare = |left: Option<i64>, sign: &str, right: Option<i64>| {
        left.zip(right).is_some_and(|(left, right)| match sign {
            "<" => left < right,
            "<=" => left <= right,
            ">" => left > right,
            ">=" => left >= right,
            "same" => left == right,
            "!=" | "different" => left != right,
            _ => panic!("no such comparison: {label}"),
        })
    };
    Some(match label.split(' ').collect::<Vec<_>>()[..] {
        ["near"] | ["not", "near"] => return None,
        [relation] => has_edge(world, from, relation, to),
        ["not", relation] => !has_edge(world, from, relation, to),
        [sign @ ("same" | "different"), relation] | [relation, sign, _, "of"] => {
            compare(of(from, relation), sign, of(to, relation))
        }
        [relation, sign] => compare(of(from, relation), sign, number(to)),
        _ => panic!("no such label: {label}"),
    })
}

fn ends<'a>(picture: &'a Picture, edge: &PictureEdge) -> [&'a str; 2] {
    [&edge.from, &edge.to].map(|id| picture.nodes.iter().find(|node| node.id == *id).unwrap().label.as_str())
}

/// Each line of the conflict has a mark, and each mark has such a line.
fn marks_the_conflict(verdict: &Verdict, picture: &Picture) -> Result<(), String> {
    let errors = verdict.diagnostics.iter().filter(|found| found.severity == triplecheck::Severity::Error);
    let blamed: BTreeSet<usize> =
        errors.filter(|_| verdict.status == Status::Conflict).flat_map(|found| found.lines.clone()).collect();
    let nodes = picture.nodes.iter().filter(|node| node.conflict).map(|node| &node.lines);
    let marks: Vec<_> =
        nodes.chain(picture.edges.iter().filter(|edge| edge.conflict).map(|edge| &edge.lines)).collect();
    let is_marked = |line: &usize| marks.iter().any(|lines| lines.contains(line));
    require(blamed.iter().all(is_marked), format!("a mark on each of {blamed:?}"))?;
    let is_blamed = |lines: &&Vec<usize>| lines.iter().any(|line| blamed.contains(line));
    require(marks.iter().all(is_blamed), format!("marks only on {blamed:?}"))
}

/// Every seed is drawn, whatever detail its own check was given.
fn drawn(graph: String, judge: impl Fn(&Picture) -> Result<(), String> + 'static) -> Case {
    let source = graph.clone();
    let oracle = move |_: &Verdict| {
        let verdict =
            triplecheck::Checker::new().with_limits(super::unhurried()).check_in(&source, triplecheck::Detail::Drawn);
        let picture = verdict.picture.as_ref().unwrap();
        marks_the_conflict(&verdict, picture).and_then(|()| judge(picture))
    };
    Case { graph, oracle: Box::new(oracle) }
}

#[test]
fn each_arrow_of_a_puzzle_follows_from_its_line_and_a_conflict_is_marked() {
    holds_for_seeds(60, &[Status::Consistent, Status::Conflict], |random| {
        let mut writer = Writer { seats_are_distinct: random.random_bool(0.5), random, near: None };
        let lines = premises(&mut writer, false);
        drawn(text_of(&lines), move |picture| {
            for edge in &picture.edges {
                let ([from, to], label) = (ends(picture, edge), &edge.relation);
                require(!edge.lines.is_empty(), format!("a line for ({from}, {label}, {to})"))?;
                for line in edge.lines.iter().map(|line| &lines[line - 1]) {
                    let follows = match edge.mention {
                        true => line.text.contains(if label == "if" { from } else { to }),
                        false => satisfying([line]).all(|world| reading(&world, from, label, to) != Some(false)),
                    };
                    require(follows, format!("({from}, {label}, {to}) to follow from {line}"))?;
                    let is_supposed = line.text.starts_with("assume");
                    require(edge.mention || edge.supposed == is_supposed, format!("{line} to show if it is supposed"))?;
                }
            }
            Ok(())
        })
    });
}

#[test]
fn each_arrow_of_a_family_is_on_its_line_and_a_conflict_is_marked() {
    holds_for_seeds(40, &[Status::Consistent, Status::Conflict], |random| {
        let mut lines: Vec<Vec<[&str; 3]>> = Vec::new();
        for _ in 0..random.random_range(2..7) {
            let count = random.random_range(1..=2);
            let mut triple = || {
                let [from, to] = [(); 2].map(|()| pick(random, &["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus"]));
                match random.random_bool(0.3) {
                    true => [from, "has", pick(random, &["1 sister", "0 brothers", "2 sons", "1 daughter"])],
                    false => [from, pick(random, &["mother", "sister", "son", "brother", "uncle", "wife"]), to],
                }
            };
            lines.push((0..count).map(|_| triple()).collect());
        }
        let written =
            |line: &Vec<[&str; 3]>| line.iter().map(|triple| format!("({})", triple.join(", "))).collect::<Vec<_>>();
        let graph: String = lines.iter().map(|line| written(line).join(" and ") + "\n").collect();
        drawn(graph + "use kinship", move |picture| {
            require(picture.nodes.iter().all(|node| node.kind != NodeKind::Unnamed), "no one without a name")?;
            for edge in picture.edges.iter().filter(|edge| !edge.derived && !edge.mention) {
                let ([from, to], label) = (ends(picture, edge), edge.relation.as_str());
                let says_it = |triple: &[&str; 3]| match label.strip_prefix("only ") {
                    Some(noun) => *triple == [from, noun, to] || *triple == [from, "has", &format!("1 {noun}")],
                    None => *triple == [from, label, to],
                };
                let are_its_lines = edge.lines.iter().all(|line| lines[line - 1].iter().any(says_it));
                require(
                    are_its_lines && !edge.lines.is_empty(),
                    format!("({from}, {label}, {to}) on {:?}", edge.lines),
                )?;
            }
            Ok(())
        })
    });
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn named_lines<'a>(lines: &'a [Formula], numbers: &Value) -> Vec<&'a Formula> {
    list(numbers).iter().map(|number| &lines[number.as_u64().unwrap() as usize - 1]).collect()
}

fn assert_total(total: &Value, counts: impl Iterator<Item = usize> + Clone, graph: &str) {
    assert_eq!(*total, serde_json::json!([counts.clone().min(), counts.max()]), "{graph}");
}

#[test]
fn a_boards_cells_causes_and_totals_equal_brute_force() {
    let mut seen = HashSet::new();
    for seed in 0..seed_count(25) {
        let random = &mut Random::seed_from_u64(seed);
        let mut writer = Writer { seats_are_distinct: random.random_bool(0.5), random, near: None };
        let mut lines = premises(&mut writer, false);
        let options = [(); 2].map(|()| writer.formula(1, 0));
        let graph = format!("{}ask could be true\noption A: {}\noption B: {}", text_of(&lines), options[0], options[1]);
        let board = &run_with_input(["check", "-", "--emit", "json", "--time-limit", "600"], &graph).json()["board"];
        assert!(board.is_object(), "no board for\n{graph}");
        let set_aside = list(&board["set_aside"]);
        assert_eq!(set_aside.is_empty(), satisfying(&lines).next().is_some(), "{graph}");
        let obeyed = (1..).zip(&lines).filter(|(number, _)| !set_aside.contains(&Value::from(*number)));
        let worlds: Vec<World> = satisfying(obeyed.map(|(_, line)| line).collect::<Vec<_>>()).collect();

        for table in list(&board["tables"]) {
            let (rows, columns) = (list(&table["rows"]), list(&table["columns"]));
            let holds = |world: &World, row: &Value, column: &Value| {
                let [thing, relation, value] =
                    [&row["thing"], &table["relation"], column].map(|name| name.as_str().unwrap_or(""));
                has_edge(world, thing, relation, value)
            };
            for row in rows {
                for (cell, column) in list(&row["cells"]).iter().zip(columns) {
                    let [could, could_not] =
                        [true, false].map(|truth| worlds.iter().any(|world| holds(world, row, column) == truth));
                    let state = if !could {
                        "ruled_out"
                    } else if could_not {
                        "possible"
                    } else {
                        "forced"
                    };
                    assert_eq!(cell["state"], state, "{} {column} in\n{graph}", row["thing"]);
                    seen.insert(state);
                    let causes = named_lines(&lines, &cell["lines"]);
                    let is_decided = satisfying(causes).all(|world| holds(&world, row, column) == could);
                    assert_eq!(is_decided, state != "possible", "the lines of {} {column} in\n{graph}", row["thing"]);
                }
                if table["single_valued"] == false {
                    let count = |world| columns.iter().filter(|column| holds(world, row, column)).count();
                    assert_total(&row["total"], worlds.iter().map(count), &graph);
                }
            }
            for (total, column) in list(&table["totals"]).iter().zip(columns) {
                let count = |world| rows.iter().filter(|row| holds(world, row, column)).count();
                assert_total(total, worlds.iter().map(count), &graph);
            }
        }

        let impossible = options.iter().filter(|option| !worlds.iter().any(|world| option.at(world, &[])));
        let expected = if set_aside.is_empty() { impossible.count() } else { list(&board["clashes"]).len().max(1) };
        assert_eq!(list(&board["clashes"]).len(), expected, "{graph}");
        lines.extend([Formula::new("ask", |_, _| true)].into_iter().chain(options));
        for clash in list(&board["clashes"]) {
            let tried = &lines[clash["line"].as_u64().unwrap() as usize - 1];
            assert!(satisfying(named_lines(&lines, &clash["breaks"])).all(|world| !tried.at(&world, &[])), "{graph}");
            seen.insert(if set_aside.is_empty() { "option" } else { "conflict" });
        }
    }
    assert_eq!(seen.len(), 5, "only {seen:?} came up");
}
