//! Grids of runs, their table over seeds, and the export of proofs.

use serde_json::json;

use super::{Desk, assert_says, box_number, column, mostly_right};
use crate::support::{Response, Server, fenced};

#[test]
fn a_grid_resumes_and_its_table_averages_over_seeds() {
    let desk = Desk::with_boxes(4);
    // With seed N, the first N answers of the model `weak` are wrong.
    let server = Server::start(|request| {
        let (number, seed) = (box_number(request) as u64, request.body["seed"].as_u64().unwrap());
        format!("Answer: {}", if request.body["model"] == "weak<" && number < seed { 99 } else { number }).into()
    });
    let url = server.url();
    let grid =
        format!("grid boxes.jsonl --methods vanilla,cot --models openai/weak<,vllm/good@{url} --seeds 0,1,2 --out all");
    let grid = grid.replace("weak<", &format!("weak<@{url}"));
    let printed = desk.run(&grid).exits(0).stdout;
    assert_eq!(desk.run(&grid).exits(0).stdout, printed);
    assert_eq!(server.request_count(), 2 * 2 * 3 * 4);
    assert_eq!(desk.run("table all").exits(0).stdout, printed);

    let rows = desk.run("table all --json --figure all.svg").exits(0).json();
    assert_eq!(column(rows.as_array().unwrap(), "/dataset"), ["boxes.jsonl"; 4]);
    assert_eq!([&rows[0]["accuracy"], &rows[0]["deviation"], &rows[3]["accuracy"]], [0.75, 0.25, 1.0]);
    let figure = desk.read("all.svg");
    assert_eq!(figure.matches("<circle").count(), 12);
    assert!(figure.contains("openai/weak&lt;") && figure.contains("75.0 ± 25.0"), "{figure}");
}

#[test]
fn runs_with_other_settings_are_never_averaged_together() {
    let (desk, server) = (Desk::with_boxes(3), Server::start(mostly_right));
    for flags in ["--out all/a", "--seed 1 --temperature 1 --out all/b"] {
        desk.eval(&server, &format!("boxes.jsonl --method cot {flags}")).exits(0);
    }
    let rows = desk.run("table all --json").exits(0).json();
    assert_says(rows[1]["differences"][0].as_str().unwrap(), "temperature");
    assert_says(&desk.run("table all all/a").exits(2).stderr, "the same settings and seed");
}

#[test]
fn a_model_that_cannot_run_does_not_hold_up_the_others() {
    let desk = Desk::with_boxes(2);
    let server = Server::start(|request| match request.body["model"] == "gone" {
        true => Response::error(404, "no such model"),
        false => mostly_right(request),
    });
    let grid = |models: &str| {
        desk.run(&format!("grid boxes.jsonl --method cot --models {models} --base-url {} --out all", server.url()))
    };
    assert_says(&grid("openai/a,vllm/b").exits(2).stderr, "several providers");
    assert_eq!(server.request_count(), 0);
    let outcome = grid("openai/gone,openai/here").exits(2);
    assert!(outcome.stderr.contains("no such model") && outcome.stdout.contains("100.0%"), "{outcome:?}");
}

#[test]
fn only_proved_and_right_graphs_are_exported_under_the_first_prompt() {
    let desk = Desk::new();
    let item = |name: &str, answer| json!({"question": format!("{name} finishes before Sol. Who finishes before Sol?"), "answer": answer});
    desk.write_lines("race.jsonl", [item("Wren", "Wren"), item("Tam", "Sol")]);
    let graph = |name: &str| format!("use ordering\ns1: ({name}, before, Sol)\nask (?, before, Sol)");
    let server = Server::start(move |request| match request.index {
        0 => fenced("s1: (Wren, before\nask (?, before, Sol)").into(),
        _ => fenced(&graph(if request.prompt().contains("Wren finishes") { "Wren" } else { "Tam" })).into(),
    });
    desk.eval(&server, "race.jsonl --concurrency 1 --out run").exits(0);
    assert_eq!(column(&desk.records("run"), "/solution/status"), ["proved", "proved"]);

    let lines = desk.run("export run run").exits(0).json_lines();
    assert_eq!(lines.len(), 1);
    let (reply, prompt) = lines[0]["messages"].as_array().unwrap().split_last().unwrap();
    assert_eq!(*reply, json!({"role": "assistant", "content": format!("```\n{}\n```", graph("Wren"))}));
    let first = server.requests().into_iter().find(|request| request.prompt().contains("Wren finishes")).unwrap();
    assert_eq!(json!(prompt), first.body["messages"]);
    assert_eq!(desk.run("export run --no-guide").exits(0).json_lines()[0]["messages"][0]["role"], "user");

    desk.write("run/items.jsonl", desk.read("run/items.jsonl").replace("(Wren, before, Sol)", "(Sol, before, Wren)"));
    let outcome = desk.run("export run").exits(0);
    assert!(outcome.stdout.is_empty() && outcome.stderr.contains("Left out 1 proof"), "{outcome:?}");
}
