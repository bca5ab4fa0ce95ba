//! What release 0.1.0 (commit 01b026e) stored still opens and gives the same results.
//!
//! That build wrote the files in `tests/released/`, with a scripted model. Never write them again with a later one.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Outcome, Server, fenced, finish, triplecheck};

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(name)
}

fn stored_json(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(stored(name)).unwrap()).unwrap()
}

fn run_there(arguments: &[&str]) -> Outcome {
    finish(triplecheck().current_dir(stored("")).args(arguments), "")
}

/// Fields may be added, and sentences reworded. Nothing else may change.
#[track_caller]
fn assert_keeps(old: &Value, new: &Value, place: &str) {
    match old {
        Value::Object(fields) => {
            for (name, value) in fields {
                if ["message", "fix", "reason", "text"].contains(&name.as_str()) {
                    assert!(new[name].is_string(), "{place}.{name} is gone");
                } else {
                    assert_keeps(value, &new[name], &format!("{place}.{name}"));
                }
            }
        }
        Value::Array(members) => {
            assert!(new.as_array().is_some_and(|new| new.len() >= members.len()), "{place}: {old} became {new}");
            for (index, member) in members.iter().enumerate() {
                assert_keeps(member, &new[index], &format!("{place}[{index}]"));
            }
        }
        _ => assert_eq!(old, new, "{place}"),
    }
}

#[test]
fn graphs_get_the_same_verdicts() {
    let verdicts = stored_json("verdicts.json");
    assert_eq!(verdicts.as_object().unwrap().len(), std::fs::read_dir(stored("graphs")).unwrap().count());
    for (name, old) in verdicts.as_object().unwrap() {
        let new = run_there(&["check", &format!("graphs/{name}"), "--json", "--brief", "--pack", "packs"]).json();
        assert_keeps(old, &new, name);
    }
}

#[test]
fn an_exported_graph_keeps_its_fields() {
    let new = run_there(&["check", "graphs/chain.graph", "--emit", "json"]).exits(0).json();
    assert_keeps(&stored_json("chain.json"), &new, "export");
}

#[test]
fn packs_pass_their_own_tests() {
    for pack in ["packs/expenses", "packs/starter"] {
        run_there(&["pack", "test", pack]).exits(0);
    }
}

#[test]
fn run_folders_give_the_same_report_and_open_whole() {
    let folder = tempfile::tempdir().unwrap();
    for method in ["triplecheck", "cot"] {
        let run = format!("runs/{method}");
        let report = run_there(&["report", &run, "--json"]).exits(0).json();
        assert_keeps(&stored_json(&format!("report-{method}.json")), &report, &run);
        let page = folder.path().join("page.html");
        run_there(&["view", &run, "--out", page.to_str().unwrap()]).exits(0);
        assert!(std::fs::read_to_string(page).unwrap().contains("Wren"));
    }
    let item = run_there(&["show", "runs/triplecheck", "race"]).exits(0).stdout;
    assert!(item.contains("(Sol, before, Wren)") && item.contains("(Wren, before, Sol)"), "{item}");
}

#[test]
fn the_configuration_and_the_cache_repeat_a_run_offline() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = triplecheck();
    command.current_dir(stored("")).env("TRIPLECHECK_CONFIG", stored("config.toml"));
    command.args([
        "eval",
        "questions.jsonl",
        "--method",
        "cot",
        "--prompts",
        "prompts",
        "--offline",
        "--json",
        "--out",
    ]);
    let report = finish(command.arg(folder.path().join("run")), "").exits(0).json();
    let old = stored_json("report-cot.json");
    assert_eq!((&report["items"], &report["correct"]), (&old["items"], &old["correct"]));
}

#[test]
fn a_folder_of_prompts_still_drives_the_loop() {
    let graph =
        |first: &str| fenced(&format!("use ordering\ns1: {first}\ns2: (Sol, before, Tam)\nask (?, before, Sol)"));
    let server = Server::replying([graph("(Wren, before"), graph("(Wren, before, Sol)")]);
    let problem = "Wren finishes before Sol. Sol finishes before Tam. Who finishes before Sol?";
    let mut command = triplecheck();
    command.args(["solve", problem, "--json", "--prompts"]).arg(stored("prompts")).args(server.args("openai"));
    let solution = finish(&mut command, "").exits(0).json();
    assert_eq!((&solution["answer"], &solution["status"]), (&"Wren".into(), &"proved".into()));
}
