//! Intervals and tests against values worked out with statsmodels 0.15 and SciPy 1.17: `proportion_confint`,
//! `OLS` with `cov_type="cluster"`, `mcnemar`, `multipletests`, root finding, and all 64 swaps of the six groups.

use serde_json::{Value, json};

use super::{Desk, box_number};
use crate::support::Server;

const GROUPS: &str = "aaaaaabbbbbccccddddeeeff";
const RUNS: [(&str, &str); 4] = [
    ("first", "111110000001100000010000"),
    ("second", "111111111101100111101110"),
    ("third", "111110110001100110010011"),
    ("perfect", "111111111111111111111111"),
];

fn desk_with_runs(grouped: bool) -> Desk {
    let desk = Desk::new();
    let item = |(n, group)| json!({"question": format!("How many are in box #{n}?"), "answer": 1, "group": grouped.then_some(group)});
    desk.write_lines("items.jsonl", GROUPS.chars().enumerate().map(item));
    for (name, answers) in RUNS {
        let server = Server::start(move |request| format!("Answer: {}", &answers[box_number(request)..][..1]).into());
        desk.eval(&server, &format!("items.jsonl --method vanilla --out {name}")).exits(0);
    }
    desk
}

#[track_caller]
fn assert_near(found: &Value, expected: &[f64]) {
    let found = found.as_array().cloned().unwrap_or_else(|| vec![found.clone()]);
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!((found.as_f64().unwrap() - expected).abs() < 1e-8, "{found} is not {expected}");
    }
}

#[test]
fn independent_items() {
    let desk = desk_with_runs(false);
    assert_near(&desk.report("first")["interval"], &[0.179_721_903_3, 0.532_936_831_6]);
    assert_near(&desk.report("perfect")["interval"], &[0.862_023_795_3, 1.0]);

    let differences = &desk.run("compare first second third --json").exits(0).json()["differences"];
    assert_near(&differences[0]["difference"], &[11.0 / 24.0]);
    assert_near(&differences[0]["interval"], &[0.180_603_463_4, 0.665_550_382_7]);
    assert_near(&differences[0]["p_value"], &[0.003_417_968_75]);
    assert_near(&differences[0]["p_holm"], &[0.006_835_937_5]);
    assert_near(&differences[1]["p_holm"], &[0.031_25]);
    assert_eq!(differences[0]["lost"], json!(["20"]));
    assert_eq!(differences[1]["gained"], json!(["7", "8", "16", "17", "23", "24"]));
    assert_near(&desk.run("compare first first --json").exits(0).json()["differences"][0]["p_value"], &[1.0]);
}

#[test]
fn items_in_groups() {
    let desk = desk_with_runs(true);
    let report = desk.report("first");
    assert_eq!(report["clusters"], 6);
    assert_near(&report["interval"], &[0.078_666_866_1, 0.745_414_796_0]);

    let differences = &desk.run("compare first second third --json").exits(0).json()["differences"];
    assert_near(&differences[0]["interval"], &[-0.018_809_443_2, 0.864_963_289_3]);
    assert_near(&differences[0]["p_value"], &[0.0625]);
    assert_near(&differences[1]["interval"], &[-0.093_220_123_1, 0.554_758_584_6]);
    assert_near(&differences[1]["p_value"], &[0.25]);
}
