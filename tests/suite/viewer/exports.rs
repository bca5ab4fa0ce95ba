//! `check --emit`, and `check` for people.

use super::{MARKUP, QUEUE, assert_in_order};
use crate::support::{Outcome, run_with_input};

fn emit(format: &str, graph: &str) -> Outcome {
    run_with_input(["check", "-", "--emit", format], graph)
}

#[test]
fn every_export_marks_the_conflict_and_nothing_else() {
    let graph = format!("{QUEUE}(Bo, before, Ann)\n(Bo, before, Cy)");
    let picture = emit("json", &graph).json();
    let edges = picture["edges"].as_array().unwrap().iter().filter(|edge| edge["derived"] == false);
    let marks: Vec<_> = edges.map(|edge| (edge["lines"][0].as_u64().unwrap(), edge["conflict"] == true)).collect();
    assert_eq!(marks, [(2, true), (3, true), (4, false)]);
    assert_eq!(emit("dot", &graph).stdout.matches("✕ before").count(), 2);
    assert_eq!(emit("svg", &graph).stdout.matches("✕ before").count(), 2);
}

#[test]
fn a_name_stays_text_in_every_export() {
    let graph = format!("(\"{MARKUP}\", rank, 1)");
    assert_eq!(emit("json", &graph).exits(0).json()["nodes"][0]["label"], MARKUP);
    assert!(emit("dot", &graph).exits(0).stdout.contains(r#"[label="</script><b>&amp;amp;'""#));
    let svg = emit("svg", &graph).exits(0).stdout;
    assert!(svg.contains("&lt;/script&gt;&lt;b&gt;&amp;amp;&#39;") && !svg.contains("<b>"), "{svg}");
}

#[test]
fn a_verdict_for_people_shows_the_line_and_the_fix() {
    let text = run_with_input(
        ["check", "-"],
        "([Anna, Boris], is_a, guest)\n(each guest, seat, one of 1..2)\nAnna.seat < Borris.seat",
    )
    .exits(1)
    .stdout;
    assert_in_order(&text, &["error[", "3 | Anna.seat < Borris.seat", "^^^^^^", "fix:", "Boris", "invalid:"]);
}

#[test]
fn a_denied_triple_is_not_drawn_as_a_stated_one() {
    let graph = format!("{QUEUE}(Bo, before, Cy)\nnot (Ann, next_to, Cy)\n(Bo, next_to, Cy) or (Bo, next_to, Ann)");
    let picture = emit("json", &graph).exits(0).json();
    let labels: Vec<_> = picture["edges"].as_array().unwrap().iter().map(|edge| edge["relation"].clone()).collect();
    assert_eq!(labels, ["before", "before", "not next to", "next to?", "next to?"]);
}

#[test]
fn an_export_says_when_it_is_not_the_whole_graph() {
    let chain = |length: usize| (0..length).map(|at| format!("(n{at}, link, n{})\n", at + 1)).collect::<String>();
    assert_eq!(emit("json", &chain(10)).json()["partial"], false);
    assert_eq!(emit("json", &chain(500)).json()["partial"], true);
    assert!(emit("dot", &chain(500)).stdout.contains("too large"));
}
