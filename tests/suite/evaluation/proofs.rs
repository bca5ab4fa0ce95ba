//! Runs with the real checker: what reports say of proofs, shared passages, and the audit.

use serde_json::{Value, json};

use super::{Desk, assert_says, column};
use crate::support::{Received, Response, Server, fenced};

const PASSAGE: &str = "([Ada, Bo, Cy], is_a, runner)\n\
    s1: (each runner, position, one of 1..3)\n\
    s1: (position, is, distinct)\n\
    s2: Ada.position < Bo.position\n\
    s3: Ada.position < Cy.position\n";
const MUST: &str = "ask must be true\noption A: (Ada, position, 1)\noption B: (Bo, position, 2)";
const COULD: &str = "ask could be true\noption A: (Bo, position, 1)\noption B: (Cy, position, 3)";

/// Two questions on one race. The first one's key is wrong.
fn desk_with_race() -> Desk {
    let desk = Desk::new();
    let passage = "Ada, Bo and Cy run a race without ties. Ada finishes before Bo. Ada finishes before Cy.";
    let items = [
        json!({"id": "must", "passage": passage, "question": "Which must be true?", "options": ["Ada is first.", "Bo is second."], "answer": "B"}),
        json!({"id": "could", "passage": passage, "question": "Which could be true?", "options": ["Bo is first.", "Cy is third."], "answer": "B"}),
    ];
    desk.write_lines("race.jsonl", items);
    desk
}

fn is_about_could(request: &Received) -> bool {
    request.prompt().contains("Cy is third.")
}

/// Misspells a name in its first reply.
fn translator() -> Server {
    Server::start(|request| -> Response {
        let graph = format!("{PASSAGE}{}", if is_about_could(request) { COULD } else { MUST });
        fenced(&if request.index == 0 { graph.replace("< Cy.", "< Cyd.") } else { graph }).into()
    })
}

fn labels(slices: &Value) -> Vec<&str> {
    column(slices.as_array().unwrap(), "/label")
}

#[test]
fn a_report_sets_proofs_apart_and_a_replay_repeats_them() {
    let desk = desk_with_race();
    desk.eval(&translator(), "race.jsonl --out run").exits(0);
    let report = desk.report("run");
    assert_eq!([&report["proved"]["count"], &report["proof_precision"]["count"], &report["clusters"]], [2, 1, 1]);
    assert_eq!(labels(&report["by_rounds"]), ["1", "2"]);
    assert!(labels(&report["by_code"]).contains(&"unknown-name"), "{report}");

    desk.run("replay run --out again").exits(0);
    assert_eq!(desk.report("again"), report);
}

#[test]
fn each_level_of_trust_has_its_coverage_and_precision() {
    let desk = Desk::with_boxes(5);
    desk.eval(&Server::start(super::mostly_right), "boxes.jsonl --method cot --out run").exits(0);
    // The third answer is the wrong one.
    let statuses = ["proved", "assumed", "assumed", "unverified", "unverified"];
    let with_status = |(mut record, status): (Value, &str)| {
        record["solution"]["status"] = status.into();
        record
    };
    desk.write_lines("run/items.jsonl", desk.records("run").into_iter().zip(statuses).map(with_status));
    desk.write("run/manifest.json", desk.read("run/manifest.json").replace("\"cot\"", "\"triplecheck\""));
    let assumed = &desk.report("run")["by_trust"][1];
    assert_eq!([&assumed["coverage"]["rate"], &assumed["precision"]["rate"]], [0.4, 0.5]);
    let printed = |format: &str| desk.run(&format!("report run --format {format}")).exits(0).stdout;
    assert_says(&printed("markdown"), "| proved or assumed | 3 | 60.0% | 2 | 66.7% |");
    assert_says(&printed("csv"), "\noverall,share proved,1,5,0.2,");
    assert_says(&printed("csv"), "\nprecision,any answer,4,5,0.8,");
}

#[test]
fn a_passage_is_translated_once_unless_each_question_stands_alone() {
    for (flags, shares) in [("", true), (" --each-alone", false)] {
        let server = translator();
        desk_with_race().eval(&server, &format!("race.jsonl --concurrency 1{flags}")).exits(0);
        let second = server.requests().into_iter().find(is_about_could).unwrap();
        assert_eq!(second.prompt().contains("Ada.position < Cy.position"), shares);
    }
}

#[test]
fn the_audit_shows_a_world_where_the_key_fails() {
    let desk = desk_with_race();
    desk.eval(&translator(), "race.jsonl --out run").exits(0);
    let disputes = desk.run("audit run --json").exits(0).json_lines();
    assert_eq!(column(&disputes, "/id"), ["must"]);
    let edges = disputes[0]["counter_example"]["edges"].as_array().unwrap();
    assert!(edges.contains(&json!(["Bo", "position", "3"])), "{edges:?}");
    assert_says(&desk.run("audit run").exits(0).stdout, "must: the key is B, and the graph proves A");
}

#[test]
fn the_audit_of_a_count_cites_the_lines_that_fix_it() {
    let desk = Desk::new();
    let problem = "Mona has 2 sisters. She has 1 brother. How many sisters does her brother have?";
    desk.write_lines("count.jsonl", [json!({"problem": problem, "answer": 2})]);
    let graph = "use kinship\ns1: (Mona, is_a, female)\ns1: (Mona, has, 2 sisters)\ns2: (Mona, has, 1 brother)\n\
        ask (Mona.brother, has, ? sisters)";
    desk.eval(&Server::replying([fenced(graph)]), "count.jsonl --out run").exits(0);
    let audit = desk.run("audit run").exits(0).stdout;
    assert_says(&audit, "the key is 2, and the graph proves 3");
    assert_says(&audit, "3 | s1: (Mona, has, 2 sisters)");
}

#[test]
fn a_changed_pack_is_refused() {
    let (desk, server) = (desk_with_race(), translator());
    desk.run("pack new mine").exits(0);
    desk.eval(&server, "race.jsonl --pack mine --out run").exits(0);
    desk.write("mine/pack.toml", desk.read("mine/pack.toml") + "\n# edited\n");
    assert_says(&desk.eval(&server, "race.jsonl --pack mine --out run").exits(2).stderr, "the packs changed");
}
