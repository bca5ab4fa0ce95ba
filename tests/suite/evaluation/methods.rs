//! What each method asks, and how its answers are scored. A scripted server shows plumbing, not accuracy.

use serde_json::json;

use super::datasets::{FILES, desk_with_every_set};
use super::{Desk, assert_says, box_number, column};
use crate::support::{Response, Server, fenced};

const METHODS: [&str; 11] = [
    "triplecheck",
    "no-feedback",
    "bare-feedback",
    "model-answers",
    "random-choice",
    "vanilla",
    "cot",
    "least-to-most",
    "structure",
    "rwg",
    "rwg-relation",
];

#[test]
fn every_data_set_runs_with_every_method() {
    let desk = desk_with_every_set();
    let server = Server::replying([format!("1. Who?\n{}\nAnswer: B", fenced("(a, r, b)"))]);
    for (name, file, count) in FILES {
        for method in METHODS {
            let line = format!("{name} --data {file} --method {method} --rounds 2 --json");
            let report = desk.eval(&server, &line).exits(0).json();
            assert_eq!((&report["items"], &report["method"]), (&json!(count), &json!(method)), "{line}");
            assert_eq!(report["spend"]["calls"] == 0, method == "random-choice", "{line}");
        }
    }
}

#[test]
fn rwg_revises_until_it_approves_and_answers_from_the_last_graph() {
    let desk = Desk::with_boxes(1);
    let revision = format!("An egg is missing.\n{}\nVerdict: revised", fenced("(box, holds, egg)"));
    let approval = format!("{}\nVerdict: approved", fenced("(only, a, quotation)"));
    let server = Server::replying([fenced("(box, is, empty)"), revision, approval, "Answer: 0".to_owned()]);
    desk.eval(&server, "boxes.jsonl --method rwg-relation --relations holds,is --out run").exits(0);

    let solution = &desk.records("run")[0]["solution"];
    assert_eq!(column(solution["calls"].as_array().unwrap(), "/purpose"), ["graph", "verify", "verify", "answer"]);
    assert_eq!(column(solution["rounds"].as_array().unwrap(), "/graph"), ["(box, is, empty)", "(box, holds, egg)"]);
    assert_says(&server.requests()[0].prompt(), "only these relations: holds, is.");
    assert_says(&server.requests()[3].prompt(), "(box, holds, egg)");
}

#[test]
fn rwg_checks_at_most_five_times() {
    let server = Server::start(|request| fenced(&format!("(graph, number, {})", request.index)).into());
    Desk::with_boxes(1).eval(&server, "boxes.jsonl --method rwg").exits(0);
    assert_eq!(server.request_count(), 1 + 5 + 1);
    assert!(!server.requests()[0].prompt().contains("only these relations"));
}

#[test]
fn later_steps_see_earlier_ones_without_their_thinking() {
    let desk = Desk::with_boxes(1);
    let server = Server::replying([
        "1. Is it open?\n2. Is it full?",
        "<think>hm</think>It is open.",
        "Not at all.",
        "Answer: 0",
    ]);
    desk.eval(&server, "boxes.jsonl --method least-to-most").exits(0);
    assert_says(&server.requests()[3].prompt(), "Step 1: Is it open?\nIt is open.\n\nStep 2: Is it full?\nNot at all.");

    let server = Server::replying(["(box, is, empty)", "Start at the box.", "Answer: 0"]);
    desk.eval(&server, "boxes.jsonl --method structure").exits(0);
    assert_says(&server.requests()[2].prompt(), "(box, is, empty)\n```\n\nA route through it:\nStart at the box.");
}

#[test]
fn samples_vote_and_the_cache_keeps_them_apart() {
    let desk = Desk::with_boxes(1);
    let server = Server::replying(["Answer: 7", "no idea", "Answer: zero", "no idea", "no idea", "Answer: 0"]);
    let line = "boxes.jsonl --method cot --samples 6 --concurrency 1 --cache replies --out";
    desk.eval(&server, &format!("{line} run")).exits(0);
    let report = desk.report("run");
    assert_eq!((&report["correct"], &report["spend"]["calls"]), (&json!(1), &json!(6)));

    desk.eval(&server, &format!("{line} again --offline")).exits(0);
    assert_eq!(desk.report("again"), report);
    assert_eq!(server.request_count(), 6);
}

#[test]
fn the_final_answer_counts_and_a_missing_one_is_no_guess() {
    let replies = [
        ("At first the answer is A. On reflection, the answer is **B**.", "correct"),
        ("So: $B$", "correct"),
        ("\\boxed{B}", "correct"),
        ("<think>Answer: A</think>(B)", "correct"),
        ("Answer: A", "wrong"),
        ("Answer: A or B", "unreadable"),
        ("I cannot tell.", "unreadable"),
        ("Answer: B", "cut_off"),
        ("", "failed"),
    ];
    let desk = Desk::new();
    let item = |n| json!({"question": format!("What is in box #{n}?"), "options": ["tea", "rice"], "answer": "B"});
    desk.write_lines("choices.jsonl", (0..replies.len()).map(item));
    let server = Server::start(move |request| match replies[box_number(request)] {
        (reply, "cut_off") => Response::CutOff(reply.to_owned()),
        (_, "failed") => Response::error(500, "broken"),
        (reply, _) => reply.into(),
    });
    desk.eval(&server, "choices.jsonl --method vanilla --out run").exits(1);
    assert_eq!(column(&desk.records("run"), "/outcome"), replies.map(|(_, outcome)| outcome));
    let report = desk.report("run");
    assert_eq!(
        (&report["items"], &report["without_failed"]["of"], &report["outcomes"]["wrong"]),
        (&json!(9), &json!(8), &json!(1))
    );
}

#[test]
fn text_is_scored_by_exact_match_and_f1_over_aliases() {
    let desk = Desk::new();
    let item =
        |n| json!({"question": format!("Where is box #{n}?"), "answer": "Port Vale", "aliases": ["the old harbour"]});
    desk.write_lines("text.jsonl", (0..3).map(item));
    let server = Server::start(|request| {
        ["Answer: An Old Harbour!", "Answer: Vale", "Answer: Rome"][box_number(request)].into()
    });
    let report = desk.eval(&server, "text.jsonl --method vanilla --json").exits(0).json();
    assert_eq!(report["correct"], 1);
    assert!((report["f1"].as_f64().unwrap() - (1.0 + 2.0 / 3.0) / 3.0).abs() < 1e-12);
}
