//! Faults are found, faithful graphs are left in peace, and only what could change the answer is a warning.

use serde::Deserialize;
use serde_json::Value;

use super::{listed, verdicts};
use crate::support::run_with_input;

#[derive(Deserialize)]
struct Cases {
    problem: Vec<Problem>,
}

#[derive(Deserialize)]
struct Problem {
    text: String,
    graph: String,
    faults: Vec<[String; 3]>,
    rewordings: Vec<[String; 2]>,
}

/// The severity and the code of each finding.
fn findings(verdict: &Value) -> Vec<String> {
    let text = |found: &Value, field: &str| found[field].as_str().unwrap().to_owned();
    listed(verdict, "diagnostics").map(|found| text(found, "severity") + " " + &text(found, "code")).collect()
}

#[test]
fn faults_are_found_and_faithful_graphs_get_no_warning() {
    let problems = toml::from_str::<Cases>(include_str!("warnings.toml")).unwrap().problem;
    let mut cases = Vec::new();
    for Problem { text, graph, faults, rewordings } in &problems {
        let faults = faults.iter().map(|[old, new, code]| (old.as_str(), new.as_str(), Some(code)));
        let rewordings = rewordings.iter().map(|[old, new]| (old.as_str(), new.as_str(), None));
        for (old, new, code) in faults.chain(rewordings).chain([("", "", None)]) {
            assert!(graph.contains(old), "{old}");
            cases.push((text.as_str(), graph.replace(old, new), code));
        }
    }
    let mut failures = Vec::new();
    for ((_, graph, code), verdict) in cases.iter().zip(verdicts(cases.iter().map(|case| (case.0, &case.1[..])))) {
        let found = findings(&verdict);
        let is_right = match code {
            Some(code) => found.iter().any(|finding| finding.ends_with(code.as_str())),
            None => verdict["status"] != "invalid" && found.iter().all(|finding| !finding.starts_with("warning")),
        };
        if !is_right {
            failures.push(format!("{graph}\nwanted {code:?}, got {}", verdict["diagnostics"]));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn a_suspect_line_is_a_warning_only_where_the_answer_needs_it() {
    let text = "Kit is 30. Lou is 25. Mo is 41. Is Kit older than Lou?";
    let graph = "s1: (Kit, age, 30)\ns2: (Lou, age, 25)\ns3: (Mo, age, 41)\nask Kit.age > Lou.age";
    let graph = format!("([Kit, Lou, Mo], is_a, person)\n(each person, age, one of 0..99)\n{graph}");
    let found = verdicts([(text, &graph.replace("41", "42")[..]), (text, &graph.replace("25", "26")[..])]);
    assert_eq!(findings(&found[0]), ["note number-not-in-sentence", "note number-not-in-graph"]);
    assert_eq!(findings(&found[1]), ["warning number-not-in-sentence", "warning number-not-in-graph"]);
    assert_eq!([&found[0]["status"], &found[1]["status"]], ["proved", "assumed"]);
}

#[test]
fn a_packs_readings_give_the_direction_of_its_relations() {
    let folder = tempfile::tempdir().unwrap();
    let pack = r#"
        format = 1
        name = "shelves"
        about = "Boxes on shelves."
        open_names = true
        relation.level = { range = "integer", open = true }
        relation.over = { formula = "x.level > y.level", reading = "{x} is stacked over {y}" }
        relation.under = { formula = "x.level < y.level", reading = "{x} is stacked under {y}" }
        relation.beside = { formula = "x.level = y.level", reading = "{x} stands beside {y}" }
    "#;
    std::fs::write(folder.path().join("pack.toml"), pack).unwrap();
    let problem = folder.path().join("problem.txt");
    std::fs::write(&problem, "Tea is over Rice. Rice is beside Salt.").unwrap();
    let check = |first: &str, second: &str| {
        let flags = ["--pack", folder.path().to_str().unwrap(), "--problem", problem.to_str().unwrap()];
        let graph = format!("use shelves\ns1: ({first})\ns2: ({second})");
        findings(&run_with_input([&["check", "-", "--json"], &flags[..]].concat(), graph).exits(0).json())
    };
    assert_eq!(check("Tea, over, Rice", "Salt, beside, Rice"), [""; 0]);
    assert_eq!(check("Rice, under, Tea", "Rice, beside, Salt"), [""; 0]);
    assert_eq!(check("Rice, over, Tea", "Rice, beside, Salt"), ["warning reversed-rule"]);
    assert_eq!(check("Tea, under, Rice", "Rice, beside, Salt"), ["warning relation-not-in-sentence"]);
}

#[test]
fn a_thing_without_a_name_may_be_called_by_its_packs_type() {
    let folder = tempfile::tempdir().unwrap();
    let problem = folder.path().join("problem.txt");
    std::fs::write(&problem, "I drove 90 miles. How many miles is that?").unwrap();
    let flags = ["check", "-", "--json", "--pack", "examples/travel", "--problem", problem.to_str().unwrap()];
    let verdict = run_with_input(flags, "use travel\ns1: (Claim, miles, 90)\nask Claim.miles").json();
    assert_eq!((&verdict["status"], findings(&verdict)), (&"proved".into(), vec![]));
}
