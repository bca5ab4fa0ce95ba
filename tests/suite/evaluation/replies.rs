//! The answer that is read from a reply.

use serde_json::{Value, json};

use super::{Desk, json_lines, shared_targets};
use crate::support::{Response, Server};

/// Runs each case through `eval`, and lists those whose answer is not the expected one.
fn misread(cases: Vec<Value>) -> Vec<String> {
    let desk = Desk::new();
    let item = |(number, case): (usize, &Value)| {
        let has_options = case["options"].as_array().is_some_and(|options| !options.is_empty());
        let options = if has_options { &case["options"] } else { &Value::Null };
        json!({"passage": format!("Case #{number}."), "question": case["question"], "options": options, "answer": "A"})
    };
    desk.write_lines("cases.jsonl", cases.iter().enumerate().map(item));
    let replies = cases.clone();
    let server = Server::start(move |request| {
        let prompt = request.prompt();
        let number: usize = prompt.split("Case #").nth(1).unwrap().split('.').next().unwrap().parse().unwrap();
        let reason = replies[number]["finish_reason"].as_str().unwrap_or("stop");
        let choice = json!({"message": {"content": replies[number]["reply"]}, "finish_reason": reason});
        Response::json(200, json!({"choices": [choice]}))
    });
    desk.eval(&server, "cases.jsonl --method cot --out run");
    let records = desk.records("run");
    assert_eq!(records.len(), cases.len());
    let wrong = cases.iter().zip(records).filter(|(case, record)| case["expected"] != record["answer"]);
    wrong
        .map(|(case, record)| format!("{} gave {}, not {}", case["reply"], record["answer"], case["expected"]))
        .collect()
}

#[test]
fn an_answer_is_read_whole_or_not_at_all() {
    let misread = misread(json_lines(include_str!("replies.jsonl")));
    assert!(misread.is_empty(), "{}", misread.join("\n"));
}

#[test]
fn the_shared_replies_are_read_as_expected() {
    let Some(cases) = shared_targets("replies.jsonl") else { return };
    let misread = misread(cases);
    assert!(misread.is_empty(), "{}", misread.join("\n"));
}

#[test]
fn a_number_key_takes_the_same_reading_whatever_the_question() {
    let desk = Desk::new();
    desk.write_lines("sum.jsonl", [json!({"question": "What does it cost?", "answer": 1250.5})]);
    for (reply, correct) in [("Answer: $1,250.50 in all.", 1), ("Answer: at least 1250.5", 0)] {
        let report =
            desk.eval(&Server::replying([reply]), &format!("sum.jsonl --method vanilla --json --out {correct}")).json();
        assert_eq!(report["correct"], correct, "{reply}");
    }
}

#[test]
fn an_answer_from_documents_keeps_its_units() {
    let desk = Desk::new();
    let documents = json!([{"title": "Road", "text": "It is over 90 mi long."}]);
    desk.write_lines(
        "road.jsonl",
        [json!({"documents": documents, "question": "How many miles?", "answer": "over 90 mi"})],
    );
    let report = desk.eval(&Server::replying(["Answer: over 90 mi"]), "road.jsonl --method vanilla --json").json();
    assert_eq!(report["correct"], 1);
}
