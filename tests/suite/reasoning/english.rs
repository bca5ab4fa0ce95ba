//! The graph language and the checks against the text read English alike.

use std::fs;

use super::{outcome, replying_with_graphs, solve};

/// The word lists as `triplecheck prompts` wrote them in version 0.1.0.
const STORED_WORDS: &str = include_str!("words-0.1.toml");

/// The codes of the findings on a graph that gives this answer.
fn findings(text: &str, graph: &str, answer: &str, flags: &[&str]) -> Vec<String> {
    let arguments = [&[text, "--json", "--mode", "whole", "--rounds", "1"], flags].concat();
    let solution = solve(&replying_with_graphs(&[graph]), &arguments).json();
    let verdict = &solution["rounds"][0]["verdict"];
    assert_eq!(verdict["answer"], answer, "{graph}\n{verdict}");
    assert_eq!(outcome(&solution).0, Some(answer), "{graph}");
    verdict["diagnostics"].as_array().unwrap().iter().map(|found| found["code"].as_str().unwrap().to_owned()).collect()
}

fn floor_findings(said: &str, written: &str, answer: &str, flags: &[&str]) -> Vec<String> {
    let text = format!("Kit has one floor, from 1 to 99. Kit is on the {said} floor. Which floor is Kit on?");
    let graph = format!("s1: (Kit, floor, one of 1..99)\ns2: Kit.floor = {written}\nask Kit.floor");
    findings(&text, &graph, answer, flags)
}

#[test]
fn an_ordinal_is_the_same_number_in_a_text_and_in_a_graph() {
    for (word, digits) in [("thirteenth", "13"), ("fortieth", "40"), ("twenty-first", "21")] {
        assert_eq!(floor_findings(word, digits, digits, &[]), [""; 0]);
        findings(
            "Which floor?",
            &format!("(Kit, floor, one of 1..99)\nKit.floor = \"{word}\"\nask Kit.floor"),
            digits,
            &[],
        );
        assert!(floor_findings(word, "7", "7", &[]).contains(&"number-not-in-graph".to_owned()));
    }
}

#[test]
fn a_bound_is_the_same_in_a_text_and_in_a_graph() {
    for (bound, reverse, extreme) in [("up to", "at least", "max"), ("minimum of", "at most", "min")] {
        let text = format!("Kit may have the pets Rex, Tom, Ben and Max. Kit has {bound} 3 pets. How many pets?");
        let graph = |bound: &str, extreme: &str| {
            format!(
                "s1: (Kit, pet, any of [Rex, Tom, Ben, Max])\ns2: (Kit, has, {bound} 3 pets)\nask {extreme}(count(Kit.pet))"
            )
        };
        assert_eq!(findings(&text, &graph(bound, extreme), "3", &[]), [""; 0]);
        let reversed = graph(reverse, if extreme == "max" { "min" } else { "max" });
        assert_eq!(findings(&text, &reversed, "3", &[]), ["reversed-rule"]);
    }
}

#[test]
fn stored_word_lists_keep_their_own_entries_and_gain_the_built_in_ones() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("words.toml"), STORED_WORDS.replace("[ordinals]", "[ordinals]\nsky = 50")).unwrap();
    let flags = ["--prompts", folder.path().to_str().unwrap()];
    assert_eq!(floor_findings("sky", "50", "50", &flags), [""; 0]);
    assert_eq!(floor_findings("thirteenth", "13", "13", &flags), [""; 0]);
    assert_eq!(floor_findings("sky", "50", "50", &[]), ["number-not-in-sentence"]);
}
