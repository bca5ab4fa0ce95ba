//! An answer is `proved` only if the lines that it needs come from the text.

use serde::Deserialize;
use serde_json::json;

use super::{listed, verdicts};
use crate::support::{Server, fenced, finish, run_with_input, triplecheck};

#[derive(Deserialize)]
struct Cases {
    problem: Vec<Problem>,
}

#[derive(Deserialize)]
struct Problem {
    text: String,
    graph: String,
    /// What to replace, its replacement, and the doubts that follow, each as its kind and its lines.
    edits: Vec<[String; 3]>,
}

#[test]
fn each_doubt_is_listed_and_nothing_else_demotes_an_answer() {
    let problems = toml::from_str::<Cases>(include_str!("standing.toml")).unwrap().problem;
    let mut cases = Vec::new();
    for Problem { text, graph, edits } in &problems {
        cases.push((text, graph.clone(), ""));
        for [old, new, doubts] in edits {
            assert!(graph.contains(old), "{old}");
            cases.push((text, graph.replace(old, new), doubts));
        }
    }
    let mut failures = Vec::new();
    for ((_, graph, wanted), verdict) in cases.iter().zip(verdicts(cases.iter().map(|case| (&case.0[..], &case.1[..]))))
    {
        let mut doubts: Vec<String> = listed(&verdict, "doubts")
            .map(|doubt| format!("{} {}", doubt["kind"].as_str().unwrap(), doubt["lines"]))
            .collect();
        let is_listed_twice = doubts.len() == listed(&verdict, "defaults").count();
        doubts.dedup();
        let status = if wanted.is_empty() { "proved" } else { "assumed" };
        if doubts.join("; ") != *wanted || verdict["status"] != status || !is_listed_twice {
            failures.push(format!("{graph}\nwanted `{wanted}`, got {verdict}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

const TEXT: &str = "Kit is 30. Lou is 25. Mo is 41. Is Kit older than Lou?";
const GRAPH: &str = "s1: (Kit, age, 30)\nbackground: (Lou, age, 25)\ns3: (Mo, age, 41)\nask Kit.age > Lou.age";

#[test]
fn an_answer_lists_the_facts_that_it_needs_with_or_without_a_text() {
    let alone = run_with_input(["check", "-", "--json"], GRAPH).exits(0).json();
    assert_eq!(alone["status"], "proved");
    let background = json!({"line": 2, "text": "(Lou, age, 25)", "sentences": ["background"]});
    assert_eq!(alone["grounds"], json!([{"line": 1, "text": "(Kit, age, 30)", "sentences": ["s1"]}, background]));

    let verdict = &verdicts([(TEXT, GRAPH)])[0];
    assert_eq!(verdict["grounds"][0]["quotes"], json!(["Kit is 30."]));
    assert_eq!(verdict["defaults"][0]["lines"], json!([2]));
}

#[test]
fn the_loop_gives_the_same_status_and_shows_why() {
    let server = Server::replying([fenced(GRAPH)]);
    let shown =
        finish(triplecheck().args(["solve", TEXT, "--rounds", "1"]).args(server.args("openai")), "").exits(0).stdout;
    for part in ["Status: assumed", "Stands on\n  s1: Kit is 30. (line 1)", "Doubts\n  - line 2 is background"] {
        assert!(shown.contains(part), "{part} is not in {shown}");
    }
}
