//! Files of triples against a pack.

use std::collections::BTreeSet;

use rand::{Rng, SeedableRng};
use triplecheck::{Checker, Limits, Packs, Severity, TripleFormat, Validation};

use crate::support::{run, run_with_input};

const STAFF: &str = include_str!("../../../examples/staff/pack.toml");

fn checker(pack: &str) -> (Checker, String) {
    let mut packs = Packs::new();
    let name = packs.add_text(pack).unwrap();
    (Checker::new().with_packs(packs), name)
}

fn validate(pack: &str, format: TripleFormat, text: &str) -> Validation {
    let (checker, name) = checker(pack);
    checker.validate(text, format, &[&name]).unwrap()
}

fn brief(validation: &Validation) -> Vec<(&str, &[usize])> {
    validation.violations.iter().map(|found| (found.code.as_str(), found.lines.as_slice())).collect()
}

#[track_caller]
fn finds(rules: &str, rows: &str, expected: &[(&str, &[usize])]) {
    let validation = validate(&format!("format = 1\nname = 'p'\n{rules}"), TripleFormat::Csv, rows);
    assert_eq!(brief(&validation), expected, "{validation:#?}");
}

#[test]
fn the_manual_shows_what_the_example_gives() {
    let arguments = ["validate", "examples/staff/triples.csv", "--pack", "examples/staff"];
    let shown = format!("$ triplecheck {}\n{}```", arguments.join(" "), run(arguments).exits(1).stdout);
    assert!(include_str!("../../../docs/validate.md").contains(&shown), "{shown}");
    run(["pack", "test", "examples/staff"]).exits(0);
}

#[test]
fn only_errors_fail_the_command() {
    let arguments = ["validate", "-", "--json", "--pack", "examples/staff"];
    let output = run_with_input(arguments, r#"[["Ann", "is_a", "person"]]"#).exits(0).json();
    assert_eq!(output["violations"][0]["code"], "no-employer");
    assert_eq!(output["violations"][0]["triples"], serde_json::json!([["Ann", "is_a", "person"]]));
    assert!(run_with_input(arguments, "[[").exits(2).stderr.contains("not JSON"));
    assert!(run_with_input(arguments, "a,b,c,d\n1,2,3,4").exits(2).stderr.contains("neither three columns"));
    assert!(run_with_input(arguments, "subject,predicate,object\n").exits(2).stderr.contains("no triple"));
    assert!(run_with_input(["validate", "-"], "a,b,c").exits(2).stderr.contains("--pack"));
    assert!(run_with_input(["validate", "-", "--pack", "kinship"], "a,b,c").exits(2).stderr.contains("`check`"));
}

#[test]
fn every_format_gives_the_same_violation_on_its_own_lines() {
    use TripleFormat::*;
    let pack = "format = 1\nname = 'p'\n[relation.born_in]\nproperties = ['single-valued']";
    let files: &[(TripleFormat, &str, [usize; 2])] = &[
        (Csv, "Ann,born_in,Rome\nAnn,born_in,Oslo", [1, 2]),
        (
            Csv,
            "\u{feff}Export\r\n\r\nObject;Subject;Score;Predicate\r\nRome;Ann;1;born in\r\n;;;\r\nOslo;ann;;bornIn\r\n",
            [4, 6],
        ),
        (Csv, "Export, day 2\rAnn\tborn_in\tRome\t\r\rAnn\tborn_in\t\"Oslo\"", [2, 4]),
        (
            Json,
            "{\"triples\": [\n[\"Ann\", \"born_in\", \"Rome\"],\n{\"head\": \"Ann\",\n\"relation\": \"born_in\", \"tail\": \"Oslo\"}]}",
            [2, 3],
        ),
        (
            JsonLines,
            "[\"Ann\", \"born_in\", \"Rome\"]\n\n{\"id\": 1, \"triples\": [[\"Ann\", \"born_in\", \"Oslo\"]]}",
            [1, 3],
        ),
        (NTriples, "# two\n<x:/Ann> <x:/born_in> <x:/Rome> .\n<x:/Ann> <x:#bornIn> \"Oslo\"@en .", [2, 3]),
        (Turtle, "@prefix : <x:/> .\n:Ann :bornIn :Rome ,\n  \"Oslo\"\n  ; :age 3 .", [2, 3]),
    ];
    for (format, text, lines) in files {
        let validation = validate(pack, *format, text);
        assert_eq!(brief(&validation), [("single-valued", &lines[..])], "{text}");
        assert_eq!(validation.violations[0].message, "Ann can have only one born_in, but has Rome and Oslo");
    }
}

#[test]
fn a_broken_line_is_one_violation_and_the_rest_is_read() {
    use TripleFormat::*;
    let pack = "format = 1\nname = 'p'\n[relation.r]\nproperties = ['irreflexive']";
    for (format, text) in [
        (Csv, "a,r,b\na,r\nc,r,c"),
        (Csv, "s,p,o\na,r,b,c\nc,r,c"),
        (Json, "[\n{\"s\": \"a\", \"p\": \"r\", \"o\": null},\n[\"c\", \"r\", \"c\"]]"),
        (JsonLines, "\n{\"s\": \"a\", \"p\n[\"c\", \"r\", \"c\"]"),
        (NTriples, "\n<x:a> <x:r> .\n<x:c> <x:r> <x:c> ."),
        (Turtle, "\n<x:a> no:r <x:b> .\n<x:c> <x:r> <x:c> ."),
    ] {
        assert_eq!(brief(&validate(pack, format, text)), [("bad-triple", &[2][..]), ("irreflexive", &[3])], "{text}");
    }
}

#[test]
fn things_that_only_look_alike_stay_apart() {
    let rules = "[relation.r]\nproperties = ['single-valued']";
    finds(rules, "007,r,a\n7,r,b", &[]);
    finds(rules, "Ann Lee,r,New York\nann-lee,r,New\u{a0}York", &[]);
    let rdf = "<x:/a> <x:r> 1 . <y:/a> <x:r> 2 . <x:/A> <x:r> 3 .";
    assert_eq!(validate(&format!("format = 1\nname = 'p'\n{rules}"), TripleFormat::Turtle, rdf).violations, []);
}

#[test]
fn one_bad_value_hides_no_other_and_causes_none() {
    let rules = "[type.item]\n[relation.cost]\nrange = 'integer'\nproperties = ['single-valued']\n\
        [[violation]]\ncode = 'dear'\nif = '(x, is_a, item) and 2 * x.cost > 10'\nmessage = '{x}'\n\
        [[violation]]\ncode = 'free'\nif = '(x, is_a, item) and (x, has, 0 cost)'\nmessage = '{x}'";
    finds(rules, "a,is_a,item\na,cost,lots\nb,is_a,item", &[("bad-value", &[2]), ("free", &[3])]);
    finds(
        rules,
        "a,is_a,item\na,cost,1\na,cost,9\na,cost,2",
        &[("dear", &[1, 2, 3, 4]), ("single-valued", &[2, 3, 4])],
    );
    let huge = format!("a,is_a,item\na,cost,{}\nb,is_a,item\nb,cost,6", i64::MAX);
    finds(rules, &huge, &[("integer-overflow", &[1]), ("dear", &[3, 4])]);
}

#[test]
fn types_are_inferred_unless_the_pack_checks_them() {
    let rules = "disjoint = [['person', 'city']]\n[type.person]\n[type.city]\n\
        [relation.spouse]\ndomain = 'person'\nrange = 'person'\nproperties = ['symmetric']";
    let rows = "Rome,is_a,city\nAnn,is_a,person\nAnn,spouse,Rome\nBo,spouse,Ann";
    finds(rules, rows, &[("disjoint", &[1, 3])]);
    finds(&format!("check_types = true\n{rules}"), rows, &[("range", &[3]), ("domain", &[4])]);
}

#[test]
fn a_long_loop_is_one_violation() {
    let rows: String = (0..5000).map(|node| format!("n{node},boss,n{}\n", (node + 1) % 5000)).collect();
    let lines: Vec<usize> = (1..=5000).collect();
    finds("[relation.boss]\nproperties = ['acyclic']", &(rows + "m,boss,n1"), &[("acyclic", &lines)]);
}

#[test]
fn derived_edges_lead_back_to_their_lines() {
    let rules = "[relation.part_of]\n[relation.within]\nderived = true\nproperties = ['transitive']\n\
        [relation.beside]\nformula = 'not (x, within, y)'\n\
        [[rule]]\nif = '(x, part_of, y)'\nthen = '(x, within, y)'\n\
        [[violation]]\ncode = 'deep'\nif = '(Key, within, Sea)'\nmessage = 'lost'";
    let rows = "Key,part_of,Ship\nShip,part_of,Sea\nKey,within,Sea\nSea,within,Key\nSea,beside,Key\nKey,beside,Sea";
    finds(rules, rows, &[("deep", &[1, 2]), ("conflict", &[4]), ("conflict", &[6])]);
}

#[test]
fn documents_keep_their_aliases_and_dates() {
    let rules = "builds_on = ['facts']\n[[violation]]\ncode = 'early'\nmessage = '{x}'\n\
        if = '(x, date_of_birth, b) and (x, date_of_death, d) and d < b'";
    finds(rules, "Jo Lee,born_on,4 May 1950\nJ. Lee,died_on,March 1940\nJo Lee,alias,J. Lee", &[("early", &[1, 2])]);
}

#[test]
fn nothing_goes_unchecked_in_silence() {
    let open = validate("format = 1\nname = 'p'", TripleFormat::Csv, "a,likes,b\nb,likes,a\na,is_a,cat");
    let unchecked: Vec<_> = open.unchecked.iter().map(|entry| (entry.name.as_str(), entry.triples)).collect();
    assert_eq!(unchecked, [("likes", 2), ("is_a cat", 1)]);

    let (checker, name) = checker("format = 1\nname = 'p'\n[relation.r]\nproperties = ['transitive']");
    let mut limits = Limits::default();
    limits.derived_edges = 1;
    let cut = checker.with_limits(limits).validate("a,r,b\nb,r,c\nc,r,d", TripleFormat::Csv, &[&name]).unwrap();
    assert_eq!((brief(&cut), cut.is_valid()), (vec![("limit-derived", &[][..])], false));
}

#[test]
fn check_lists_every_violation_once() {
    let pack = "format = 1\nname = 'p'\n[relation.r]\n\
        [[violation]]\ncode = 'two'\nif = '(x, r, a) and (x, r, b) and a != b'\nmessage = '{x} has {a} and {b}'";
    let graph: String = (0..60).map(|thing| format!("(P{thing}, r, A) and (P{thing}, r, B)\n")).collect();
    for severity in ["error", "warning"] {
        let verdict = checker(&format!("{pack}\nseverity = '{severity}'")).0.check(&format!("use p\n{graph}"));
        let lines: Vec<usize> = verdict.diagnostics.iter().flat_map(|found| found.lines.clone()).collect();
        assert_eq!(lines, (2..=61).collect::<Vec<_>>());
    }
}

/// The solver reads the same facts as a graph, by other code.
#[test]
fn the_solver_agrees_on_random_facts() {
    let quantified = "[[violation]]\ncode = 'lone'\nmessage = '{x}'\nseverity = 'warning'\n\
        if = '(x, is_a, person) and none(y in person: (y, reports_to, x)) and count(c in city: (x, born_in, c)) = 1'";
    let (checker, name) = checker(&format!("{STAFF}\n{quantified}"));
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(15);
    let (mut valid, mut warned) = (0, BTreeSet::new());
    for _ in 0..150 {
        let mut rows: Vec<String> =
            ["A,is_a,person", "B,is_a,person", "C,is_a,person", "D,is_a,city", "E,is_a,company"]
                .map(String::from)
                .into();
        for _ in 0..random.random_range(1..5) {
            let kinds = [("works_for", "EEED"), ("born_in", "DDDA"), ("reports_to", "ABCC"), ("is_a", "")];
            let (relation, objects) = kinds[random.random_range(0..7) % 4];
            let object = objects.chars().nth(random.random_range(0..4)).map_or("city".into(), String::from);
            rows.push(format!("{},{relation},{object}", ["A", "A", "B", "C", "C", "D"][random.random_range(0..6)]));
        }
        let validation = checker.validate(&rows.join("\n"), TripleFormat::Csv, &[&name]).unwrap();
        let verdict = checker.check(&format!("({})\nuse {name}", rows.join(")\n(")));
        assert_eq!(validation.is_valid(), verdict.status.holds(), "{rows:?}");
        if validation.is_valid() {
            let ours: BTreeSet<_> =
                validation.violations.iter().map(|found| (found.code.clone(), format!("{}.", found.message))).collect();
            let of_the_pack = verdict.diagnostics.iter().filter(|found| {
                found.severity == Severity::Warning && ["lone", "no-employer"].contains(&found.code.as_str())
            });
            assert_eq!(
                ours,
                of_the_pack.map(|found| (found.code.clone(), found.message.clone())).collect(),
                "{rows:?}"
            );
            valid += 1;
            warned.extend(ours.into_iter().map(|(code, _)| code));
        }
    }
    assert!((15..135).contains(&valid) && warned.len() == 2, "{valid} {warned:?}");
}
