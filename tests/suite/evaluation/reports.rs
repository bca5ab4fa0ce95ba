//! Tables, errata and the audit.

use serde_json::json;

use super::datasets::desk_with_every_set;
use super::{Desk, assert_says, box_number, column, mostly_right};
use crate::support::{Response, Server};

#[test]
fn text_from_data_stays_text_in_every_format() {
    let desk = Desk::new();
    let item = |id: &str, kind: &str| json!({"id": id, "question": "Who?", "answer": "Al", "type": kind});
    desk.write_lines("odd.jsonl", [item("=1+1", "a|<b>\u{1b}[31m"), item("x", "50% & \\input{y}")]);
    desk.eval(&Server::replying(["Answer: Al"]), "odd.jsonl --method cot --out run").exits(0);
    let printed = |flags: &str| desk.run(&format!("report run {flags}")).exits(0).stdout;
    assert_says(&printed("--format text"), "a|<b>␛[31m");
    assert_says(&printed("--format markdown"), "| a\\|\\<b\\>␛[31m | 1 | 1 | 100.0% | [20.7, 100.0] |");
    assert_says(&printed("--format latex"), "50\\% \\& \\textbackslash{}input\\{y\\} & 1 & 1 & 100.0\\%");
    assert_says(&printed("--format csv"), "section,label,count,of,rate,low,high\noverall,accuracy,2,2,1,0.342");
    assert_says(&printed("--items --format csv"), "\n'=1+1,correct,unverified,Al,Al,0,1,10,5,,");
}

#[test]
fn scores_appear_by_both_keys() {
    let desk = desk_with_every_set();
    let outcome = desk.eval(&Server::replying(["Answer: 10"]), "aiw --data aiw.json --type all --method cot --out run");
    assert_says(&outcome.exits(0).stdout, "accuracy by the corrected key");
    let report = desk.report("run");
    assert_eq!([&report["correct"], &report["corrected"]["count"], &report["corrected"]["of"]], [0, 1, 6]);
    assert_eq!(desk.run("compare run run --corrected --json").exits(0).json()["runs"][0]["accuracy"]["count"], 1);
}

#[test]
fn compare_pairs_only_items_that_both_runs_finished() {
    let desk = Desk::with_boxes(6);
    desk.eval(&Server::start(mostly_right), "boxes.jsonl --method cot --out all").exits(0);
    let flaky = Server::start(|request| match box_number(request) {
        0 => Response::error(500, "broken"),
        number => format!("Answer: {number}").into(),
    });
    desk.eval(&flaky, "boxes.jsonl --method vanilla --limit 4 --out some").exits(1);
    let comparison = desk.run("compare all some --json").exits(0).json();
    assert_eq!(
        [&comparison["items"], &comparison["runs"][0]["left_out"], &comparison["runs"][1]["left_out"]],
        [3, 3, 1]
    );
    assert_says(&desk.run("compare all some --format markdown").exits(0).stdout, "| some | gained | 1 | box-2 |");
    assert_eq!(
        column(desk.run("report all some --json").exits(0).json().as_array().unwrap(), "/method"),
        ["cot", "vanilla"]
    );

    desk.write_lines("other.jsonl", [json!({"id": "box-1", "question": "Who?", "answer": "Al"})]);
    desk.eval(&Server::replying(["Al"]), "other.jsonl --method cot --out other").exits(0);
    assert_says(&desk.run("compare all other").exits(2).stderr, "no finished item in common");
}
