//! How a problem's text is divided into passage, question and options.

use serde_json::json;
use triplecheck::reasoning::Problem;

use super::Desk;
use crate::support::{Server, run};

#[test]
fn options_are_found_however_they_are_marked() {
    for options in [
        "(A) Kit (B) Lou",
        "(A)Kit (B)Lou",
        "\r\nA. Kit\r\nB. Lou\r\n",
        "\n\na) Kit\nb) Lou",
        "\n- Option A: Kit\n- Option B: Lou",
        "\n(A)Kit\n(B)Lou",
        "\nA.Kit\nB.Lou\nAnswer:",
        "\nOptions:\n(A) Kit\n(B) Lou",
        "Answer Choices: (A) Kit (B) Lou",
        "\nOptions:\n- Kit\n- Lou",
    ] {
        let problem = Problem::from_text(&format!("Kit beat Lou. Who won? {options}"));
        assert_eq!((problem.passage.as_str(), problem.question.as_str()), ("Kit beat Lou.", "Who won?"), "{options}");
        assert_eq!(problem.options, ["Kit", "Lou"], "{options}");
    }
}

#[test]
fn options_end_where_they_should() {
    let both = ["Kit", "Lou", "Neither (A) nor (B)"];
    for (text, question, options) in [
        ("Kit beat Lou. The winner is\nOptions:\n(A) Kit\n(B) Lou", "The winner is", &both[..2]),
        ("Who won?\nA. Kit\nB. Lou\nGive just the letter.", "Who won?\nGive just the letter.", &both[..2]),
        ("Who won?\n(A) Kit\n(B) Lou, who\n  ran", "Who won?", &["Kit", "Lou, who ran"]),
        ("Who won?\n(A) Kit\n(B) Lou\n(C) Neither (A) nor (B)", "Who won?", &both),
        ("Who won? (A) Kit (B) Lou (C) Neither (A) nor (B)", "Who won?", &both),
        ("Rules:\n(a) Kit ran.\n(b) Lou fell.\nWho won? (A) Kit (B) Lou", "Who won?", &both[..2]),
        ("We know (a) Kit beat Lou and (b) Lou beat Mo. Who won?", "Who won?", &[]),
        ("Pay is (a) 3 on weekdays, and (b) 5 at weekends. Find a week's pay.", "Find a week's pay.", &[]),
        ("Rules:\n(a) Kit ran.\n(b) Lou fell.\nName the winner.", "Name the winner.", &[]),
    ] {
        let problem = Problem::from_text(text);
        assert_eq!(problem.question, question, "{text}");
        assert_eq!(problem.options, options, "{text}");
    }
}

#[test]
fn a_short_weekday_or_month_ends_a_sentence_only_before_a_capital() {
    let listed = run(["sentences", "Kit rows on Thurs. nights from Oct. 3. Lou rows on Fri. Who rows first?"]).stdout;
    assert!(
        listed.contains("s3") && !listed.contains("s4") && listed.contains("Thurs. nights from Oct. 3."),
        "{listed}"
    );
}

#[test]
fn a_graph_in_any_kind_of_thinking_is_a_draft() {
    let desk = Desk::new();
    desk.write_lines(
        "map.jsonl",
        [json!({"question": "Kit sits upper left. Where does Kit sit?", "answer": "upper-left"})],
    );
    let graph = |place: &str| format!("s1: (Kit, seat, {place})\nask Kit.seat");
    for (opens, closes) in [
        ("<thought>", "</thought>"),
        ("[THINK]", "[/THINK]"),
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ] {
        let reply = format!("{opens}\n```\n{}\n```\n{closes}{}<|return|>", graph("middle"), graph("upper_left"));
        let report = desk.eval(&Server::replying([reply]), "map.jsonl --rounds 1 --strict --json").exits(0).json();
        assert_eq!(report["correct"], 1, "{opens}");
        std::fs::remove_dir_all(desk.path("runs")).unwrap();
    }
}
