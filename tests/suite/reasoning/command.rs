//! The input and output of `solve`, and its prompts.

use std::fs;

use super::{FAMILY, FAMILY_GRAPH, outcome, replying_with_graphs, solve, solve_with_input};
use crate::support::{Response, Server, run};

#[test]
fn the_problem_may_come_from_a_file_or_standard_input() {
    let folder = tempfile::tempdir().unwrap();
    let (text, json) = (folder.path().join("a problem.txt"), folder.path().join("problem.json"));
    fs::write(&text, format!("\u{feff}{}\r\n\r\n", FAMILY.replace(". ", ".\r\n"))).unwrap();
    let (passage, question) = FAMILY.rsplit_once(". ").unwrap();
    fs::write(&json, serde_json::json!({ "passage": format!("{passage}."), "question": question }).to_string())
        .unwrap();

    let server = replying_with_graphs(&[FAMILY_GRAPH]);
    solve(&server, &[FAMILY]).exits(0);
    solve(&server, &[text.to_str().unwrap()]).exits(0);
    solve(&server, &["--file", json.to_str().unwrap()]).exits(0);
    solve_with_input(&server, &["-"], FAMILY).exits(0);
    solve_with_input(&server, &[], FAMILY).exits(0);
    let requests = server.requests();
    assert!(requests.len() == 5 && requests.iter().all(|request| request.prompt() == requests[0].prompt()));
}

#[test]
fn bad_input_is_refused_before_any_call() {
    let server = replying_with_graphs(&[FAMILY_GRAPH]);
    for (arguments, complaint) in [
        (&["missing.txt"][..], "cannot read missing.txt"),
        (&["  "], "is empty"),
        (&[r#"{"pasage": "Uma is here."}"#], "pasage"),
        (&["Who? (A) Kit (B) Lou", "--option", "Mo"], "options of its own"),
        (&[FAMILY, "--pack", "kinsihp"], "kinship"),
        (&[FAMILY, "--html", "no/such/folder/page.html"], "does not exist"),
        (&[FAMILY, "--rounds", "0"], "--rounds"),
    ] {
        let stderr = solve(&server, arguments).exits(2).stderr;
        assert!(stderr.contains(complaint), "{stderr}");
    }
    assert_eq!(server.request_count(), 0);
}

#[test]
fn the_answer_has_its_reasons_and_says_what_a_proof_is_about() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    let shown = solve(&replying_with_graphs(&[FAMILY_GRAPH]), &[FAMILY, "--html", page.to_str().unwrap()]).exits(0);
    assert!(shown.stdout.starts_with("Answer: 5\nStatus: proved."), "{}", shown.stdout);
    assert!(shown.stdout.contains("Reasons") && shown.stdout.contains("what the text says is not proved"));
    assert!(shown.stderr.contains("Round 1: proved, 5"));
    assert!(fs::read_to_string(page).unwrap().contains("four sisters"));
}

#[test]
fn a_proved_value_picks_its_option() {
    let server = replying_with_graphs(&[FAMILY_GRAPH]);
    let solution = solve(&server, &[FAMILY, "--json", "--option", "four", "--option", "five"]).exits(0).json();
    assert_eq!(outcome(&solution), (Some("B"), "proved"));
}

#[test]
fn a_models_control_characters_do_not_reach_the_terminal() {
    let shown = solve(&replying_with_graphs(&[&format!("{FAMILY_GRAPH} # \u{1b}]0;title\u{7}")]), &[FAMILY]).exits(0);
    assert!(!format!("{}{}", shown.stdout, shown.stderr).contains(['\u{1b}', '\u{7}']));
}

#[test]
fn a_failing_model_is_an_error_and_not_an_answer() {
    let shown = solve(&Server::replying([Response::error(401, "bad key")]), &[FAMILY, "--json", "--quiet"]).exits(2);
    assert!(shown.stdout.is_empty() && shown.stderr.contains("OPENAI_API_KEY"), "{}", shown.stderr);
}

#[test]
fn prompts_can_be_written_out_and_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_str().unwrap();
    run(["prompts", path]).exits(0);
    assert!(run(["prompts", path]).exits(2).stderr.contains("exists already"));

    fs::write(folder.path().join("solve/translate.j2"), "\u{feff}Go: {{ sentences[0].text }}\r\n").unwrap();
    let server = replying_with_graphs(&[FAMILY_GRAPH]);
    solve(&server, &[FAMILY, "--prompts", path]).exits(0);
    assert_eq!(server.requests()[0].last_message(), "Go: Uma has two brothers.");

    fs::write(folder.path().join("solve/translat.j2"), "").unwrap();
    assert!(solve(&server, &[FAMILY, "--prompts", path]).exits(2).stderr.contains("did you mean solve/translate.j2?"));
}

#[test]
fn a_users_pack_is_chosen_by_its_words() {
    let folder = tempfile::tempdir().unwrap();
    let pack = folder.path().join("rivers");
    fs::create_dir(&pack).unwrap();
    let relation = "[relation.upstream]\nproperties = [\"transitive\"]\nreading = \"{y} is upstream of {x}\"";
    fs::write(
        pack.join("pack.toml"),
        format!("format = 1\nname = \"rivers\"\nabout = \"Rivers.\"\nopen_names = true\n{relation}"),
    )
    .unwrap();
    fs::write(pack.join("prompt.toml"), "words = [\"upstream\"]").unwrap();
    let problem = folder.path().join("problem.txt");
    fs::write(&problem, "Ely is upstream of Lynn. What is upstream of Lynn?").unwrap();

    let server = replying_with_graphs(&["use rivers\ns1: (Lynn, upstream, Ely)\nask (Lynn, upstream, ?)"]);
    let solution = solve(&server, &[problem.to_str().unwrap(), "--json"]).exits(0).json();
    assert_eq!(outcome(&solution), (Some("Ely"), "proved"));
    assert!(server.requests()[0].prompt().contains("y is upstream of x"));
}
