//! A user's own CSV and JSON Lines, as people really save them.

use serde_json::json;

use super::{Desk, assert_says, column};

const CLEAN: &str = "id,passage,question,options,answer\n\
    q1,\"Zoë, Al and Bo race.\",Who wins?,Zoë|Al|Bo,B\n\
    q2,Al has 2 hats.,How many hats?,,2\n";

#[test]
fn spreadsheet_habits_change_nothing() {
    let desk = Desk::new();
    let expected = desk.write("clean.csv", CLEAN).items("clean.csv");
    assert_eq!(column(&expected, "/scoring"), ["option", "number"]);
    let utf16 = [0xFF, 0xFE].into_iter().chain(CLEAN.encode_utf16().flat_map(u16::to_le_bytes)).collect();
    let variants: [Vec<u8>; 6] = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")).into(),
        utf16,
        format!("My questions\n\n{}", CLEAN.replace('\n', "\n,,,,\n\n")).into(),
        "sep=;\nID;Context;Question;Choices;Answer\nq1;Zoë, Al and Bo race.;Who wins?;Zoë | Al | Bo;al\nq2;Al has 2 hats.;How many hats?;;2.0".into(),
        "id, passage, question, A, B, C, answer\nq1, \"Zoë, Al and Bo race.\", Who wins?, Zoë, Al, Bo, (b)\nq2, Al has 2 hats., How many hats?,,,, 2".into(),
        format!(
            "{}\n\n{}",
            json!({"Id": "q1", "passage": "Zoë, Al and Bo race.", "question": "Who wins?", "options": {"A": "Zoë", "B": "Al", "C": "Bo"}, "answer": "B"}),
            json!({"id": "q2", "passage": "Al has 2 hats.", "question": "How many hats?", "options": null, "answer": 2})
        ).into(),
    ];
    for variant in variants {
        assert_eq!(desk.write("variant", &variant).items("variant"), expected, "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn what_is_ambiguous_or_broken_is_refused_with_its_line() {
    let desk = Desk::new();
    for (content, message) in [
        ("question;answer\n\nHow far?;1,250\n", "line 3: the answer \"1,250\" is not a plain number"),
        ("question,options,answer\nWho?,Al|Bo,1\n", "line 2: the answer 1 could count the options from 0 or from 1"),
        ("question,answer\nWho, then?,Al\n", "line 2: it has more cells"),
        ("question,answer\nWho?,\"Al\nWhen?,now\n", "line 2: a quotation mark opens a cell and never closes"),
        ("question,answer\n\"Two\nlines?\",x\nWho?,\n", "line 4: it has no `answer`"),
        ("id,question,answer\n1,Who?,Al\n1,When?,now\n", "two items have the id \"1\""),
        ("text,result\nWho?,Al\n", "no header with the columns `question` and `answer`"),
        ("question,answer\n", "no items"),
        ("{\"question\": \"Who?\", \"answer\": \"Al\"}\n{\"answer\": 1}\n", "line 2: it has no `question`"),
        ("{\"question\": \"Who?\", \"answer\": \"Al\"}\n{\"question\" 1}\n", "at line 2"),
    ] {
        assert_says(&desk.write("file", content).run("data show file").exits(2).stderr, message);
    }
}

#[test]
fn a_whole_problem_in_one_cell_is_divided() {
    let desk = Desk::new();
    desk.write_lines("own.jsonl", [json!({"problem": "Al is first. Who is last?\nA. Al\nB. Bo", "answer": "Bo"})]);
    let expected = json!({"id": "1", "passage": "Al is first.", "question": "Who is last?", "options": ["Al", "Bo"], "scoring": "option", "answer": "B"});
    assert_eq!(desk.items("custom --data own.jsonl"), [expected]);
}

#[test]
fn a_column_that_is_not_used_is_named() {
    let desk = Desk::new();
    assert_eq!(desk.write("own.csv", CLEAN).run("data show own.csv").exits(0).stderr, "");
    desk.write("own.csv", "Premise,input,question,answer\nAl won.,A race.,Who won?,Al");
    assert_says(&desk.run("data show own.csv").exits(0).stderr, "not used: input and premise");
}
