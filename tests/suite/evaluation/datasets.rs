//! The publishers' formats, with items of our own.

use serde_json::{Value, json};

use super::{Desk, assert_says, column};

const COUSINS: &str = "Mona has 2 sisters. Her mother has 1 sister who is childless, with 5 nephews and nieces, and \
    2 brothers. Mona's father has a brother with 4 nephews and nieces and 1 son. How many cousins has Mona?";

/// Each data set's name and file, and how many items its name selects.
pub const FILES: [(&str, &str, usize); 8] = [
    ("aiw", "aiw.json", 3),
    ("aiw+", "aiw.json", 1),
    ("ar-lsat", "ar-lsat.json", 2),
    ("logiqa", "logiqa.txt", 2),
    ("clutrr", "clutrr.csv", 2),
    ("hotpotqa", "hotpot.json", 2),
    ("musique", "musique.jsonl", 1),
    ("2wiki", "2wiki.json", 1),
];

pub fn desk_with_every_set() -> Desk {
    let desk = Desk::new();
    let siblings = "Mona has 2 brothers and 1 sister. How many sisters has her brother?";
    let aiw = json!([
        {"id": 1, "prompt": format!("{siblings} Be brief."), "right_answer": "2"},
        {"id": 2, "prompt": [format!("{siblings} Think."), "Are you sure?"], "right_answer": 2.0},
        {"id": 3, "prompt": "### Problem: Is 1 odd? ### Answer: 1 ### Problem: Ed has 1 brother. How many siblings has Ed?", "right_answer": "1"},
        {"id": 4, "prompt": "Mona has N sisters. How many?", "right_answer": null},
        {"id": 5, "prompt": format!("DO NOT USE! {siblings}"), "right_answer": "2"},
        {"id": 6, "prompt": COUSINS, "right_answer": "4"},
        {"id": 7, "prompt": "Mona has 2 friends. How many friends has Mona?", "right_answer": "2"},
        {"id": 772, "prompt": "Mona has 9 sisters and 1 brother. How many sisters has he?", "right_answer": "9.0"},
    ]);
    let question = |id: &str, tag: &str| json!({"id": id, "question": "Who is first?", "tags": ["", tag, "", ""], "options": ["Ann", "Bo"], "answer": "B"});
    let questions = [question("g_1", "“if” clause/must be true"), question("g_2", "acceptability")];
    let ar_lsat = json!([{"id": "g", "passage": "Ann and Bo queue. Bo is before Ann.", "questions": questions}]);
    let logiqa = "\nc\nA passage.\nWhich?\nA.one\nC.three\nB.two\nD four\n\n\
        a\nAnother.\nWhich?\nA big part of C.Town\nProfessor B.Wu left.\nno letter\nd.last\n";
    let clutrr = ",id,story,query,target,target_text,task_name\n\
        0,x1,[Una] has a son [Ivo],\"('Una', 'Ivo')\",3,son,task_1.2\n\
        1,x2,\"[Una], wife of [Al], likes [Al]'s father [Bo].\",\"('Una', 'Bo')\",5,father-in-law,task_1.10\n";
    let wiki = |id: &str, kind: &str| {
        json!({"_id": id, "question": "Where was Ada born?", "answer": "Port Vale", "type": kind,
            "context": [["Ada", ["Ada is a poet.", " She was born in Port Vale."]]], "supporting_facts": [["Ada", 0], ["Ada", 1]]})
    };
    let with = |mut record: Value, name: &str, value: Value| {
        record[name] = value;
        record
    };
    let hotpot =
        json!([with(wiki("h1", "bridge"), "level", json!("hard")), with(wiki("h2", "bridge"), "level", json!("easy"))]);
    let two_wiki = json!([with(wiki("w1", "inference"), "evidences", json!([["a", "r", "b"], ["b", "r", "c"]]))]);
    let musique = json!({"id": "3hop1__1_2_3", "question": "Where?", "answer": "Port Vale", "answer_aliases": ["Vale"],
        "paragraphs": [{"idx": 0, "title": "Ada", "paragraph_text": "Born in Port Vale."}], "answerable": true});
    desk.write("aiw.json", aiw.to_string()).write("ar-lsat.json", ar_lsat.to_string());
    desk.write("logiqa.txt", logiqa).write("clutrr.csv", clutrr);
    desk.write("hotpot.json", hotpot.to_string()).write("2wiki.json", two_wiki.to_string());
    desk.write_lines("musique.jsonl", [musique.clone(), with(musique, "answerable", json!(false))]);
    desk
}

#[test]
fn aiw_is_sorted_into_types_and_loses_its_instructions() {
    let desk = desk_with_every_set();
    let all = desk.items("aiw --data aiw.json --type all");
    assert_eq!(column(&all, "/type"), ["siblings", "siblings", "siblings", "aiw+", "friends", "faulty-key"]);
    assert_eq!(column(&all, "/answer"), ["2", "2", "1", "4", "2", "9"]);
    assert_eq!(column(&all[..3], "/group"), ["1", "1", "-"]);
    assert_eq!(all[1]["question"], "How many sisters has her brother?");
    assert_eq!(all[2]["passage"], "Ed has 1 brother.");
    assert_eq!(column(&desk.items("aiw --data aiw.json --distinct"), "/id"), ["1", "3"]);
}

#[test]
fn the_variants_of_aiw_plus_add_what_the_text_implies() {
    let desk = desk_with_every_set();
    let passage =
        |variant| column(&desk.items(&format!("aiw+ --data aiw.json --variant {variant}")), "/passage").concat();
    assert!(passage("closed").ends_with("son.\nMona's parents have no other children."));
    assert_says(&passage("complete"), "Mona's mother have 2 children in total");
    assert_says(&passage("complete"), "Mona's father have 1 child in total");

    desk.write("aiw.json", json!([{"id": 1, "prompt": COUSINS, "right_answer": "5"}]).to_string());
    assert_says(&desk.run("data show aiw+ --data aiw.json --variant complete").exits(2).stderr, "do not add up");
}

#[test]
fn ar_lsat_questions_are_grouped_by_passage() {
    let items = desk_with_every_set().items("ar-lsat --data ar-lsat.json");
    assert_eq!(column(&items, "/group"), ["g", "g"]);
    assert_eq!(column(&items, "/type"), ["if, must be true", "acceptability"]);
}

#[test]
fn logiqa_options_are_found_wherever_their_letters_are() {
    let items = desk_with_every_set().items("logiqa --data logiqa.txt");
    assert_eq!(column(&items, "/answer"), ["C", "A"]);
    assert_eq!(items[0]["options"], json!(["one", "two", "three", "four"]));
    assert_eq!(items[1]["options"], json!(["A big part of C.Town", "Professor Wu left.", "no letter", "last"]));
}

#[test]
fn clutrr_asks_about_the_second_name() {
    let desk = desk_with_every_set();
    let items = desk.items("clutrr --data clutrr.csv");
    assert_eq!(items[0]["passage"], "Una has a son Ivo.");
    assert_eq!(items[0]["question"], "How is Ivo related to Una?");
    assert_eq!(column(&desk.items("clutrr --data clutrr.csv --hops 4-10"), "/answer"), ["father-in-law"]);
    assert_says(&desk.run("data show clutrr --data clutrr.csv --hops 5").exits(2).stderr, "the items have 2, 10");
}

#[test]
fn document_questions_keep_their_paragraphs_hops_and_aliases() {
    let desk = desk_with_every_set();
    let hard = desk.items("hotpotqa --data hotpot.json --type hard-bridge");
    assert_eq!(column(&hard, "/documents/0/text"), ["Ada is a poet. She was born in Port Vale."]);
    assert_eq!(desk.items("2wiki --data 2wiki.json")[0]["hops"], 2);
    assert_eq!(column(&desk.items("musique --data musique.jsonl --hops 3"), "/aliases/0"), ["Vale"]);
}

#[test]
fn what_data_show_prints_reads_back_the_same() {
    let desk = desk_with_every_set();
    for (name, file, count) in FILES {
        let items = desk.items(&format!("{name} --data {file}"));
        assert_eq!(items.len(), count, "{name}");
        assert_eq!(desk.write_lines("again.jsonl", items.clone()).items("again.jsonl"), items, "{name}");
    }
}

#[test]
fn a_smaller_sample_is_the_start_of_a_larger_one() {
    let desk = Desk::with_boxes(50);
    let large = desk.items("boxes.jsonl --random 20");
    assert_eq!(large.len(), 20);
    assert_eq!(desk.items("boxes.jsonl --random 5"), large[..5]);
    assert_eq!(desk.items("boxes.jsonl --random 20 --limit 5"), large[..5]);
    assert_ne!(desk.items("boxes.jsonl --random 20 --data-seed 1"), large);
    assert_eq!(column(&desk.items("boxes.jsonl --limit 2"), "/id"), ["box-0", "box-1"]);
}

#[test]
fn a_file_in_another_format_is_named_as_such() {
    let desk = desk_with_every_set();
    assert_says(&desk.run("data show ar-lsat --data aiw.json").exits(2).stderr, "in the format of ar-lsat");
    assert_says(&desk.run("data show clutter").exits(2).stderr, "neither a data set nor a file");
}
