//! Other publishers' layouts, Hugging Face's exports and `--field`, with items of our own.

use serde_json::{Value, json};

use super::datasets::desk_with_every_set;
use super::{Desk, assert_says, column};
use crate::support::Server;

fn only_item(record: Value, flags: &str) -> Value {
    let items = Desk::new().write_lines("own.jsonl", [record]).items(&format!("own.jsonl{flags}"));
    assert_eq!(items.len(), 1);
    items[0].clone()
}

fn refusal(record: Value, flags: &str) -> String {
    Desk::new().write_lines("own.jsonl", [record]).run(&format!("data show own.jsonl{flags}")).exits(2).stderr
}

#[test]
fn one_question_reads_the_same_in_each_layout() {
    let (passage, question) = ("Kit beat Lou.", "Who lost?");
    let query = format!("{passage}Q: {question} Answer Choices: (A)Kit (B)Lou\nA: Among A through B, the answer is");
    for (record, flags) in [
        (
            json!({"passage": passage, "question": question, "options": ["(A)Kit", "(B)Lou"], "label": "B", "answer": null}),
            "",
        ),
        (json!({"context": passage, "question": question, "options": ["A) Kit", "B) Lou"], "answer": "Lou"}), ""),
        (json!({"context": passage, "query": question, "options": ["Kit", "Lou"], "correct_option": 1}), ""),
        (
            json!({"context": passage, "id_string": "1", "question": question, "answers": ["Kit", "Lou"], "label": 1}),
            "",
        ),
        (json!({"query": query, "choices": ["(A)Kit", "(B)Lou"], "gold": [1]}), ""),
        (json!({"story": [passage], "question": question, "choices": {"text": ["Kit", "Lou"]}, "answerKey": "B"}), ""),
        (json!({"passage": passage, "question": format!("{question}\n(A) Kit\n(B) Lou"), "answer": "B"}), ""),
        (
            json!({"examples": [{"input": format!("{passage} {question}\nOptions:\n(A) Kit\n(B) Lou"), "target": "(B)"}]}),
            "",
        ),
        (
            json!({"Text": passage, "question": "No.", "ask": {"stem": question}, "picks": ["Kit", "Lou"], "label": 1}),
            " --field passage=text --field question=ask.stem --field options=picks --field answer_index=label",
        ),
    ] {
        let expected = json!({"id": "1", "passage": passage, "question": question, "options": ["Kit", "Lou"], "scoring": "option", "answer": "B"});
        assert_eq!(only_item(record.clone(), flags), expected, "{record}");
    }
}

#[test]
fn a_column_of_a_spreadsheet_can_be_mapped() {
    let desk = Desk::new();
    desk.write("own.csv", "\u{feff}Quiz\r\nThe Query;Result\r\nWho won?;Kit\r\n");
    let items = desk.items("own.csv --field question=the_query --field answer=Result");
    assert_eq!([&items[0]["question"], &items[0]["answer"]], ["Who won?", "Kit"]);
}

#[test]
fn nothing_is_dropped_or_guessed() {
    for (record, flags, message) in [
        (json!({"conclusion": "Kit hums.", "label": "True"}), "", "but no `premises`"),
        (json!({"q": "Who?", "a": "Kit"}), "", "no `question`; its fields are `q` and `a`, and --field question="),
        (
            json!({"question": "Who?", "answer": "Kit"}),
            " --field passage=txt",
            "`txt`, but the fields are `answer` and",
        ),
        (json!({"question": "Who?", "answer": "Kit"}), " --field text=question", "one of question, answer"),
        (json!({"question": "Who?", "endings": ["Kit", "Lou"], "label": 0}), "", "--field options=endings"),
        (json!({"question": "Who?", "picks": ["Kit", "Lou"], "answer": "B"}), "", "--field options=picks"),
        (json!({"question": "How many?", "options": [2, 1], "label": 1}), "", "--field answer_index=label"),
        (json!({"question": "Who?", "options": ["Kit", "Lou"], "answer_index": 2}), "", "no index 2"),
        (json!({"question": "Who?", "B": "Kit", "C": "Lou", "answer": "B"}), "", "option A is empty"),
        (json!({"question": "Who?", "A": "Kit", "B": "", "D": "Lou", "answer": "A"}), "", "option B is empty"),
        (json!({"question": "Who?", "options": ["Kit", " ", "Lou"], "answer": "A"}), "", "option B is empty"),
        (json!({"question": "Who?", "options": {"x": "Kit", "y": "Lou"}, "answer": "x"}), "", "`options` must be"),
    ] {
        assert_says(&refusal(record, flags), message);
    }
    let class = json!({"question": "What is Kit to Lou?", "target": 3, "target_text": "niece"});
    assert_eq!(only_item(class, "")["answer"], "niece");
    let worked = json!({"question": "How many?", "steps": ["Count.", "Add."], "answer": 2});
    assert_eq!(only_item(worked, "")["answer"], "2");
}

#[test]
fn a_published_task_with_an_odd_key_is_scored_as_text() {
    let desk = Desk::new();
    let examples = [
        json!({"input": "Which boxes are full?", "target": "3,4"}),
        json!({"input": "Which dish?\nOptions:\n(A) Salt\n(B) Pepper", "target": "Salt, Pepper"}),
    ];
    desk.write("boxes.json", serde_json::to_string_pretty(&json!({"examples": examples})).unwrap());
    let items = desk.items("bbeh --data boxes.json");
    assert_eq!(column(&items, "/scoring"), ["text", "text"]);
    assert_eq!(items[1]["question"], "Which dish?\n(A) Salt\n(B) Pepper");
    let report =
        desk.eval(&Server::replying(["Answer: 3, 4"]), "bbeh --data boxes.json --method cot --json").exits(0).json();
    assert_eq!((&report["correct"], &report["dataset"]), (&json!(1), &json!("bbeh boxes.json")));
}

#[test]
fn claims_are_true_false_or_open() {
    let desk = Desk::new();
    let folio = |premises: Value, label| json!({"story_id": 4, "premises": premises, "conclusion": "Kit hums.", "label": label});
    desk.write_lines(
        "folio.jsonl",
        [folio(json!(["Bees hum.", "Kit flies."]), "Unknown"), folio(json!("Bees hum.\nKit flies."), "True")],
    );
    let items = desk.items("folio --data folio.jsonl");
    assert_eq!(column(&items, "/answer"), ["C", "A"]);
    assert_eq!(column(&items, "/passage"), ["Bees hum.\nKit flies."; 2]);
    assert_eq!(items[0]["options"], json!(["True", "False", "Uncertain"]));
    assert_says(column(&items, "/question")[0], "? Kit hums.");

    let questions = json!({"Q1": {"question": "Kit hums.", "answer": false, "QDep": 2}, "Q2": null});
    let flat = json!({"id": "t-OWA", "theory": "Bees hum.", "question": "Kit hums.", "answer": "Unknown", "QDep": 0});
    desk.write_lines(
        "pw.jsonl",
        [json!({"id": "t-CWA", "theory": "Bees hum.", "questions": questions}), flat.clone(), flat],
    );
    let items = desk.items("proofwriter --data pw.jsonl");
    assert_eq!(column(&items, "/id"), ["t-CWA-Q1", "t-OWA-2", "t-OWA-3"]);
    assert_eq!(column(&items, "/answer"), ["B", "C", "C"]);
    assert_eq!((&items[0]["options"], &items[0]["hops"]), (&json!(["True", "False"]), &json!(2)));
    assert_eq!(desk.items("pw.jsonl"), items);
}

/// PyArrow wrote this, with its defaults, from the two records of `hotpot.json` in Hugging Face's columns.
const PARQUET: &[u8] = include_bytes!("hotpot.parquet");

#[test]
fn hugging_faces_exports_read_like_the_publishers_files() {
    let desk = desk_with_every_set();
    desk.write("hotpot.parquet", PARQUET);
    assert_eq!(desk.items("hotpotqa --data hotpot.parquet"), desk.items("hotpotqa --data hotpot.json"));
    assert_eq!(desk.items("hotpot.parquet")[0]["documents"], desk.items("hotpotqa --data hotpot.json")[0]["documents"]);

    let mut record: Value = serde_json::from_str::<Value>(&desk.read("2wiki.json")).unwrap()[0].take();
    for name in ["context", "evidences", "supporting_facts"] {
        record[name] = record[name].to_string().into();
    }
    assert_eq!(
        desk.write_lines("2wiki.jsonl", [record]).items("2wiki --data 2wiki.jsonl"),
        desk.items("2wiki --data 2wiki.json")
    );

    let row = json!({"id": "x1", "story": "[Una] has a son [Ivo]", "query": "('Una', 'Ivo')", "target": 3, "target_text": "son", "task_name": "task_1.2"});
    assert_eq!(
        desk.write_lines("clutrr.jsonl", [row]).items("clutrr --data clutrr.jsonl"),
        desk.items("clutrr --data clutrr.csv")[..1]
    );

    let row =
        json!({"id_string": "g_1", "context": "Bo leads.", "question": "Who?", "answers": ["Ann", "Bo"], "label": 1});
    assert_eq!(column(&desk.write_lines("lsat.jsonl", [row]).items("ar-lsat --data lsat.jsonl"), "/id"), ["g_1"]);
    assert_says(
        &desk.run("data show musique --data lsat.jsonl").exits(2).stderr,
        "whose fields are `id_string`, `context`",
    );
}

#[test]
fn a_damaged_parquet_file_never_panics() {
    let desk = Desk::new();
    assert_says(&desk.write("cut", &PARQUET[..500]).run("data show cut").exits(2).stderr, "cannot read cut");
    for at in (4..PARQUET.len()).step_by(131) {
        let mut bytes = PARQUET.to_vec();
        bytes[at] ^= 0x15;
        let said = desk.write("odd", bytes).run("data show hotpotqa --data odd").stderr;
        assert!(!said.contains("panicked"), "{at}: {said}");
    }
}

#[test]
fn the_official_score_stands_beside_ours() {
    let desk = Desk::new();
    let record = |id: &str, answer: &str| json!({"_id": id, "question": format!("What is {id}?"), "answer": answer, "answer_id": id, "context": [["T", ["Text."]]]});
    desk.write_lines("dev.json", [record("Q1", "two"), record("Q2", "Port Vale")]);
    desk.write_lines("id_aliases.json", [json!({"Q_id": "Q2", "aliases": ["The Vale"], "demonyms": []})]);
    let server =
        Server::start(|request| if request.prompt().contains("Q1") { "Answer: 2" } else { "Answer: Vale" }.into());
    let report = |flags: &str| desk.eval(&server, &format!("2wiki --data dev.json --method vanilla{flags}")).exits(0);

    let bare = report(" --json").json();
    assert_eq!([&bare["correct"], &bare["official"]["exact_match"]["count"]], [1, 0]);
    assert_eq!(bare["official"]["f1"], 1.0 / 3.0);
    assert_says(&report(" --format csv").stdout, "official exact match, without aliases");
    let full = report(" --json --aliases id_aliases.json").json();
    assert_eq!([&full["correct"], &full["official"]["exact_match"]["count"]], [2, 1]);
}
