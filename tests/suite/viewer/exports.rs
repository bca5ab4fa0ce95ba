//! `check --emit`, and `check` for people.

use serde_json::Value;

use super::{MARKUP, QUEUE, assert_in_order};
use crate::support::{Outcome, run_with_input};

fn emit(format: &str, graph: &str) -> Outcome {
    run_with_input(["check", "-", "--emit", format], graph)
}

const DESKS: &str = "([Ann, Bo, Cy, Di], is_a, clerk)\n(each clerk, desk, one of 1..3)\n";

fn marked(part: &Value, text: String) -> String {
    let mark = |field: &str, sign| if part[field] == true { sign } else { "" };
    format!("{}{}{text}", mark("conflict", "✕ "), mark("supposed", "suppose "))
}

/// The edges that state something.
fn arrows(picture: &Value) -> Vec<String> {
    let nodes = picture["nodes"].as_array().unwrap();
    let label = |id: &Value| nodes.iter().find(|node| node["id"] == *id).unwrap()["label"].as_str().unwrap();
    let edges = picture["edges"].as_array().unwrap().iter().filter(|edge| edge["mention"] != true);
    let text = |edge: &Value| [label(&edge["from"]), edge["relation"].as_str().unwrap(), label(&edge["to"])].join(" ");
    edges.map(|edge| marked(edge, text(edge))).collect()
}

/// The rule nodes, but for declarations.
fn rules(picture: &Value) -> Vec<String> {
    let nodes = picture["nodes"].as_array().unwrap().iter();
    let text = |node: &Value| ["caption", "label"].map(|field| node[field].as_str().unwrap()).join(": ");
    nodes
        .filter(|node| node["kind"] == "rule" && node["caption"] != "choice")
        .map(|node| marked(node, text(node)))
        .collect()
}

#[test]
fn a_line_of_two_halves_is_two_arrows_and_only_the_half_that_clashes_is_marked() {
    let picture = emit("json", &format!("{DESKS}Ann.desk = Di.desk and Bo.desk = Cy.desk\nBo.desk != Cy.desk")).json();
    assert_eq!(arrows(&picture), ["Ann same desk Di", "✕ Bo same desk Cy", "✕ Bo different desk Cy"]);
}

#[test]
fn a_rule_that_is_no_edge_has_a_node_that_names_its_form() {
    let lines = "not ((Ann, desk, 1) and (Bo, desk, 1))\nif (Ann, desk, 1) then (Cy, desk, 2)\nassume (Di, desk, 3)\n\
                 count(c in clerk: (c, desk, 3)) = 0";
    let picture = emit("json", &format!("{DESKS}{lines}")).json();
    assert_eq!(arrows(&picture), ["✕ suppose Di desk 3"]);
    assert_eq!(
        rules(&picture),
        [
            "not both: not ((Ann, desk, 1) and (Bo, desk, 1))",
            "if … then: if (Ann, desk, 1) then (Cy, desk, 2)",
            "✕ rule: count(c in clerk: (c, desk, 3)) = 0"
        ]
    );
}

#[test]
fn an_only_sister_is_one_box() {
    let picture = emit("json", "use kinship\n(Ann.mother, has, 1 sister)\n(Ann.mother.sister, has, 2 sons)").json();
    let expected = [
        "Ann mother Ann's mother",
        "Ann's mother only sister Ann's mother's sister",
        "Ann's mother's sister has 2 sons",
    ];
    assert_eq!(arrows(&picture), expected);
    assert_eq!(picture["nodes"].as_array().unwrap().len(), 4);
}

#[test]
fn the_terminal_shows_a_board_and_the_totals_of_a_counting_conflict() {
    let graph =
        format!("{DESKS}(Ann, desk, 1)\ncount(c in clerk: (c, desk, 2)) >= 2\ncount(c in clerk: (c, desk, 3)) >= 2");
    let text = run_with_input(["check", "-"], &graph).exits(1).stdout;
    let rows: Vec<String> = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_in_order(
        &rows.join("\n"),
        &["desk 1 2 3", "Ann ●", "Bo ○ ○ ○", "how many 1–2 2–3 0–1", "leaves out line 5"],
    );
    assert!(!run_with_input(["check", "-", "--brief"], &graph).stdout.contains("Board"));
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
    assert_eq!(arrows(&picture), ["Ann before Bo", "Bo before Cy", "Ann not next to Cy"]);
    assert_eq!(rules(&picture), ["at least one: (Bo, next_to, Cy) or (Bo, next_to, Ann)"]);
}

#[test]
fn an_export_says_when_it_is_not_the_whole_graph() {
    let chain = |length: usize| (0..length).map(|at| format!("(n{at}, link, n{})\n", at + 1)).collect::<String>();
    assert_eq!(emit("json", &chain(10)).json()["partial"], false);
    assert_eq!(emit("json", &chain(500)).json()["partial"], true);
    assert!(emit("dot", &chain(500)).stdout.contains("too large"));
}
