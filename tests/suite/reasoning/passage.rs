//! Questions that share a passage's graph.

use serde_json::Value;

use super::{codes, outcome, replying_with_graphs, solve};
use crate::support::Server;

const TEXT: &str = "Kit, Lou and Mo finish a race, with no ties. Kit outruns Lou. Mo is third.";

/// "Outruns" is in no word list, so only another question can show that this is reversed.
const REVERSED: &str = "s1: ([Kit, Lou, Mo], is_a, runner)
s1: (each runner, place, one of 1..3)
s1: (place, is, distinct)
s2: Kit.place > Lou.place
s3: (Mo, place, 3)";

const WINNER: [&str; 2] =
    ["Who is first? (A) Kit (B) Lou", "ask must be true\noption A: (Kit, place, 1)\noption B: (Lou, place, 1)"];
const SECOND: [&str; 2] =
    ["Who could be second? (A) Lou (B) Mo", "ask could be true\noption A: (Lou, place, 2)\noption B: (Mo, place, 2)"];

fn faithful() -> String {
    REVERSED.replace('>', "<")
}

fn solve_all(server: &Server, questions: &[&str], flags: &[&str]) -> Vec<Value> {
    let questions = questions.iter().flat_map(|question| ["--question", question]);
    let arguments: Vec<&str> =
        [TEXT, "--json", "--strict"].into_iter().chain(questions).chain(flags.iter().copied()).collect();
    solve(server, &arguments).json_lines()
}

#[test]
fn a_wrong_proof_is_withdrawn_when_another_question_fails() {
    let server = replying_with_graphs(&[
        &format!("{REVERSED}\n{}", WINNER[1]),
        SECOND[1],
        &format!("{}\n{}", faithful(), SECOND[1]),
    ]);
    let solutions = solve_all(&server, &[WINNER[0], SECOND[0]], &[]);

    let first_rounds = &solutions[0]["rounds"];
    assert_eq!((&first_rounds[0]["verdict"]["answer"], codes(&first_rounds[0]["verdict"])), (&"B".into(), vec![]));
    assert_eq!(solutions[1]["rounds"][0]["verdict"]["status"], "open");
    assert!(first_rounds[1]["verdict"]["diagnostics"].to_string().contains("B, is withdrawn"));
    assert_eq!(solutions.iter().map(outcome).collect::<Vec<_>>(), [(Some("A"), "proved"); 2]);
    assert_eq!(server.request_count(), 3, "deciding the first question again needs no call");
}

#[test]
fn taken_alone_the_wrong_proof_stands() {
    let server =
        replying_with_graphs(&[&format!("{REVERSED}\n{}", WINNER[1]), &format!("{}\n{}", faithful(), SECOND[1])]);
    let solutions = solve_all(&server, &[WINNER[0], SECOND[0]], &["--each-alone"]);
    assert_eq!(outcome(&solutions[0]), (Some("B"), "proved"));
    assert!(!server.requests()[1].prompt().contains("Kit.place"));
}

#[test]
fn one_corrected_line_revises_the_passage() {
    let correction = format!("s2: Kit.place < Lou.place\n{}", SECOND[1]);
    let server = replying_with_graphs(&[&format!("{REVERSED}\n{}", WINNER[1]), &correction]);
    let solutions = solve_all(&server, &[WINNER[0], SECOND[0]], &[]);
    assert_eq!(solutions.iter().map(outcome).collect::<Vec<_>>(), [(Some("A"), "proved"); 2]);
}

#[test]
fn a_proof_is_flagged_when_another_question_never_proves() {
    let server = replying_with_graphs(&[&format!("{REVERSED}\n{}", WINNER[1]), SECOND[1]]);
    let solutions = solve_all(&server, &[WINNER[0], SECOND[0]], &[]);
    assert_eq!(codes(&solutions[0]["rounds"][0]["verdict"]), ["passage-suspect"]);
    assert_eq!(outcome(&solutions[1]), (None, "abstained"));
}

#[test]
fn a_change_that_breaks_several_questions_is_not_shared() {
    let misread = "ask must be true\noption A: (Lou, place, 1)\noption B: (Mo, place, 1)";
    let third = "Who must be first? (A) Lou (B) Mo";
    let bent = format!("{REVERSED}\n{misread}");
    let server = replying_with_graphs(&[&format!("{}\n{}", faithful(), SECOND[1]), SECOND[1], misread, &bent]);
    let solutions = solve_all(&server, &[SECOND[0], SECOND[0], third], &[]);
    assert_eq!(solutions[0]["rounds"].as_array().unwrap().len(), 1);
    assert!(server.requests()[4].last_message().contains("2 other questions"));
    let rounds = solutions[2]["rounds"].as_array().unwrap();
    assert!(codes(&rounds.last().unwrap()["verdict"]).contains(&"breaks-other-questions"));
}
