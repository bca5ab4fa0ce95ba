//! Hostile graphs, through the binary and under its memory cap. Each ends with a verdict that names its limit.

use serde_json::Value;

use crate::support::run_with_input;

const TEN_ITEMS: &str = "([A, B, C, D, E, F, G, H, I, J], is_a, item)\n(each item, size, one of 1..10)\n";

fn check(graph: &str, flags: &[&str]) -> Value {
    let outcome = run_with_input([&["check", "-", "--json", "--memory-limit", "2048"], flags].concat(), graph);
    assert!([0, 1].contains(&outcome.code), "{outcome:?}");
    outcome.json()
}

/// The time limit is generous unless the test sets it, so that a slow machine still reaches the limit under test.
#[track_caller]
fn assert_stops_at(limit: &str, graph: &str, flags: &[&str]) {
    let patience: &[&str] = if flags.contains(&"--time-limit") { &[] } else { &["--time-limit", "300"] };
    let verdict = check(graph, &[flags, patience].concat());
    assert_eq!(verdict["status"], "unknown", "{verdict}");
    let message = verdict["diagnostics"][0]["message"].as_str().unwrap();
    assert!(message.contains(&format!("`{limit}`")), "{verdict}");
}

#[track_caller]
fn assert_proves(answer: &str, graph: &str) {
    let verdict = check(graph, &["--time-limit", "300"]);
    assert_eq!((&verdict["status"], &verdict["answer"]), (&"proved".into(), &answer.into()), "{verdict}");
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
fn a_huge_range_is_never_listed() {
    assert_proves("1000000000", "(A, size, one of 1..1000000000)\nA.size > 999999999\nask A.size");
    for graph in [
        "(1..1000000000, is_a, number)",
        "all(x in 1..1000000000: x > 0)",
        "(A, size, any of 1..1000000000)",
        "(-9223372036854775807..9223372036854775807, is_a, number)",
    ] {
        assert_stops_at("range_size", graph, &[]);
    }
}

#[test]
fn a_conflict_that_cannot_be_narrowed_in_time_is_still_told() {
    let graph = "([a, b], size, one of 2..3000000000)\na.size * b.size = 4611685975477714963\n1 = 2";
    let verdict = check(graph, &["--time-limit", "2"]);
    let message = verdict["diagnostics"][0]["message"].as_str().unwrap();
    assert_eq!(verdict["status"], "unknown");
    assert!(message.starts_with("the lines cannot all hold") && !message.contains("line 1"), "{verdict}");
}

#[test]
fn a_limit_names_the_costly_line() {
    let costly = "all(a in item, b in item, c in item, d in item: a.size + b.size != c.size * d.size)";
    let verdict =
        check(&format!("{TEN_ITEMS}A.size > 2\n{costly}\nB.size > 2"), &["--set-limit", "grounded_size=50000"]);
    assert_eq!(verdict["diagnostics"][0]["lines"], serde_json::json!([4]), "{verdict}");
}

#[test]
fn eight_nested_quantifiers() {
    let opening: String = (0..8).map(|level| format!("all(x{level} in item: ")).collect();
    let sizes: Vec<String> = (0..8).map(|level| format!("x{level}.size")).collect();
    assert_stops_at("grounded_size", &format!("{TEN_ITEMS}{opening}{} > 8{}", sizes.join(" + "), ")".repeat(8)), &[]);
}

#[test]
fn a_hundred_thousand_brackets() {
    for (open, close) in [("(", ")"), ("[", "]"), ("abs(", ")"), ("(", "")] {
        assert_stops_at("nesting", &format!("ask {}1{}", open.repeat(100_000), close.repeat(100_000)), &[]);
    }
}

#[test]
fn long_chains_of_operators() {
    for link in ["1 + ", "not ", "-", "1 = 1 xor ", "A.", "if 1 = 1 then 1 = 1 else ", "1 = 1 -> "] {
        assert_stops_at("nesting", &format!("{TEN_ITEMS}{}size = 1", link.repeat(2_000)), &[]);
    }
}

#[test]
fn a_long_flat_conjunction_is_within_the_limits() {
    assert_proves("10", &format!("{TEN_ITEMS}{}A.size > 9\nask A.size", "A.size > 1 and ".repeat(5_000)));
}

#[test]
fn a_hard_non_linear_product() {
    let cube = |name| format!("{name}.size * {name}.size * {name}.size");
    let graph = format!("([A, B, C], size, one of 1..1000000)\n{} + {} = {}", cube("A"), cube("B"), cube("C"));
    assert_stops_at("time_ms", &graph, &["--time-limit", "1"]);
}

#[test]
fn ways_over_twenty_free_items() {
    let graph = "(1..20, is_a, item)\n(each item, place, one of 1..20)\n(place, is, distinct)\nask ways()";
    assert_stops_at("worlds_counted", graph, &[]);
    assert_stops_at("time_ms", graph, &["--set-limit", "worlds_counted=1000000000000", "--time-limit", "1"]);
}

#[test]
fn integer_overflow_is_an_error() {
    for graph in [
        "ask 9223372036854775808",
        "ask 9223372036854775807 + 1",
        "ask abs(-9223372036854775807 - 1)",
        "ask sum(x in 1..3: 4611686018427387904)",
        "(A, size, one of [4000000000, 5000000000])\nask max(A.size * A.size)",
        "(A, size, one of 1..9223372036854775807)\nA.size > 9000000000000000000\nask A.size + A.size",
        "use kinship\n(A, has, 9223372036854775807 sisters)\n(A, has, 9 brothers)\nask (A, has, ? siblings)",
    ] {
        let verdict = check(graph, &[]);
        assert_eq!(verdict["diagnostics"][0]["code"], "integer-overflow", "{graph}\n{verdict}");
        assert_eq!(verdict["status"], "invalid", "{graph}");
    }
}

#[test]
fn rules_that_never_stop_deriving() {
    let folder = tempfile::tempdir().unwrap();
    let pack = "format = 1\nname = 'endless'\n[relation.level]\n\
        [[rule]]\nif = '(x, level, n) and m = n + 1'\nthen = '(x, level, m)'";
    std::fs::write(folder.path().join("pack.toml"), pack).unwrap();
    let flags = ["--pack", folder.path().to_str().unwrap(), "--set-limit", "derived_edges=20000"];
    assert_stops_at("derived_edges", "use endless\n(1, level, 1)", &flags);
}

#[test]
fn definitions_that_double_or_chain() {
    let start = format!("{TEN_ITEMS}define (x, d0, y) as x.size < y.size\n");
    let doubling = lines(60, |level| format!("define (x, d{}, y) as (x, d{level}, y) xor (y, d{level}, x)", level + 1));
    assert_stops_at(
        "grounded_size",
        &format!("{start}{doubling}(A, d60, B)"),
        &["--set-limit", "grounded_size=100000"],
    );
    let chain = lines(1_000, |level| format!("define (x, d{}, y) as (x, d{level}, y)", level + 1));
    assert_stops_at("nesting", &format!("{start}{chain}(A, d1000, B)"), &[]);
}

#[test]
fn products_of_long_lists() {
    let ranges: Vec<String> = (0..5_000).map(|index| format!("{index}00000..{index}90000")).collect();
    for graph in [
        "(1..90000, link, 1..90000)".to_owned(),
        "(1..90000, link, any of 1..90000)".to_owned(),
        format!("([{}], is_a, number)", ranges.join(", ")),
    ] {
        assert_stops_at("grounded_size", &graph, &["--set-limit", "grounded_size=200000"]);
    }
}

#[test]
fn thousands_of_unknown_names_are_each_reported() {
    let graph = lines(2_000, |index| format!("(known{index}, is_a, item)\nknown{index} < unknown{index}"));
    let verdict = check(&graph, &["--time-limit", "300"]);
    assert_eq!(verdict["status"], "invalid");
    assert_eq!(verdict["diagnostics"].as_array().unwrap().len(), 2_000);
}

#[test]
fn too_much_text() {
    assert_stops_at("input_bytes", &"# padding\n".repeat(500_000), &[]);
}
