//! `check --batch`.

use serde_json::{Value, json};

use super::{TWO_SLOTS, batch_line, provable};
use crate::support::run_with_input;

fn batch(jobs: &str, input: impl AsRef<[u8]>) -> Vec<Value> {
    run_with_input(["check", "--batch", "-", "--jobs", jobs], input).exits(0).json_lines()
}

fn column(verdicts: &[Value], pointer: &str) -> Value {
    verdicts.iter().map(|verdict| verdict.pointer(pointer).cloned().unwrap_or_default()).collect()
}

#[test]
fn verdicts_keep_their_order_whatever_the_jobs() {
    let graphs =
        [provable(), format!("{TWO_SLOTS}ask Ines.slot"), format!("{TWO_SLOTS}Ines.slot = Omar.slot"), "(".into()];
    let input: String = (0..60).map(|index| batch_line(index, &graphs[index % 4])).collect();
    let verdicts = batch("3", &input);
    assert_eq!(column(&verdicts, "/id"), (0..60).collect::<Value>());
    assert_eq!(column(&verdicts[56..], "/status"), json!(["proved", "open", "conflict", "invalid"]));
    assert_eq!(verdicts, batch("1", &input));
}

#[test]
fn a_bad_line_gets_its_own_error() {
    let good = batch_line(json!({"any": ["json"]}), &provable());
    let lines: [&[u8]; 7] = [
        b"{\"id\": \"cut\", \"graph\": \"(A, is\n",
        b"\n",
        b"[1, 2]\n",
        b"{\"id\": 7}\n",
        b"{\"id\": 8, \"graph\": 5}\n",
        b"{\"id\": 9, \"graph\": \"Zo\xeb\"}\n",
        good.trim_end().as_bytes(),
    ];
    let verdicts = batch("2", lines.concat());
    assert_eq!(column(&verdicts, "/id"), json!(["cut", null, 7, 8, 9, {"any": ["json"]}]));
    assert_eq!(column(&verdicts, "/input_line"), json!([1, 3, 4, 5, 6, null]));
    assert_eq!(column(&verdicts[..5], "/diagnostics/0/code"), json!(vec!["bad-batch-line"; 5]));
    assert_eq!(verdicts[5]["answer"], "2");
}

#[test]
fn a_line_with_a_problem_is_checked_against_it() {
    let problem = "Omar speaks before Pia. When does Pia speak?";
    let input =
        format!("{}\n", json!({"id": 1, "graph": provable(), "problem": problem})) + &batch_line(2, &provable());
    let verdicts = batch("1", input);
    assert_eq!(column(&verdicts, "/diagnostics/0/code"), json!(["name-not-in-text", null]));
}

#[test]
fn a_line_past_the_size_limit_is_skipped_whole() {
    let input = batch_line("huge", &"# padding\n".repeat(3 << 20)) + &batch_line("next", &provable());
    let verdicts = batch("1", input);
    assert_eq!(column(&verdicts, "/id"), json!(["huge", "next"]));
    assert_eq!(column(&verdicts, "/status"), json!(["unknown", "proved"]));
}

#[test]
fn a_file_from_windows_reads_like_a_clean_one() {
    let clean = batch_line("Zoë", &provable()) + &batch_line(2, TWO_SLOTS);
    let saved = format!("\u{feff}{}\r\n", clean.replace('\n', "\r\n").replace("\"graph\"", "\"Graph\""));
    let expected = batch("1", &clean);
    assert_eq!(batch("1", &saved), expected);
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(batch("1", saved.encode_utf16().flat_map(bytes).collect::<Vec<u8>>()), expected);
    }
}
