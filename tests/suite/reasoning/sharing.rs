//! Which lines pass from one question to the next, and how a later reply joins them.

use serde_json::Value;

use super::{outcome, replying_with_graphs, solve};

const TEXT: &str = "Kit, Lou and Mo finish a race, with no ties. Mo is not first.";
const SUPPOSING: &str = "If Kit is first, who could be second? (A) Kit (B) Lou";
const PLAIN: &str = "How many places could Kit take?";

const PASSAGE: &str = "s1: ([Kit, Lou, Mo], is_a, runner)
s1: (each runner, place, one of 1..3)
s1: (place, is, distinct)
s2: Mo.place != 1";
const WHO_IS_SECOND: &str = "ask could be true\noption A: (Kit, place, 2)\noption B: (Lou, place, 2)";
/// 3 by the passage, and 1 if Kit is supposed to be first.
const KITS_PLACES: &str = "ask count(p in 1..3: could(Kit, place, p))";

/// The ways to cite a sentence, with `@` for its number.
const LABELS: [&str; 11] =
    ["s@: ", "S@: ", "[s@] ", "[S@] ", "[s@]: ", "(s@): ", "- s@: ", "* s@: ", "1. s@: ", "**s@:** ", "s1, s@: "];

/// The solutions of both questions, and the prompt of the second. One round each, so the replies stay in step.
fn solve_both(first: &str, second: &str) -> (Vec<Value>, String) {
    let server = replying_with_graphs(&[first, second]);
    let arguments = [TEXT, "--json", "--strict", "--rounds", "1", "--question", SUPPOSING, "--question", PLAIN];
    let solutions = solve(&server, &arguments).json_lines();
    (solutions, server.requests()[1].last_message().to_owned())
}

fn last_graph(solution: &Value) -> &str {
    solution["rounds"].as_array().unwrap().last().unwrap()["graph"].as_str().unwrap()
}

fn assert_both_proved(solutions: &[Value], places: &str) {
    // Some of these graphs cite badly on purpose, so the checker's answer may be only `assumed`.
    let answers: Vec<_> = solutions.iter().map(|solution| outcome(solution).0).collect();
    let graphs: Vec<&str> = solutions.iter().map(last_graph).collect();
    assert_eq!(answers, [Some("B"), Some(places)], "{}", graphs.join("\n\n"));
}

fn first_graph(passage: &str) -> String {
    format!("{passage}\nassume (Kit, place, 1)\n{WHO_IS_SECOND}")
}

#[test]
fn a_supposition_stays_with_its_question_however_it_is_labelled() {
    let cited = LABELS.map(|label| label.replace('@', "3"));
    for label in cited.iter().map(String::as_str).chain(["", "q: ", "s9: ", "background: ", "s1 + s3: "]) {
        for supposition in ["assume (Kit, place, 1)", "Assume: Kit.place = 1", "(Kit, place, 1)"] {
            let (solutions, _) = solve_both(&format!("{PASSAGE}\n{label}{supposition}\n{WHO_IS_SECOND}"), KITS_PLACES);
            assert_both_proved(&solutions, "3");
        }
    }
}

#[test]
fn a_supposition_stays_with_its_question_wherever_it_stands() {
    for passage in [
        format!("(Kit, place, 1)\n{PASSAGE}"),
        format!("([Kit], place, one of [1])\n{PASSAGE}"),
        format!("{PASSAGE}; assume (Kit, place, 1)"),
        format!("{PASSAGE}; s3: (Kit, place, 1)"),
        format!("{PASSAGE}\ns2: assume (Kit, place, 1)"),
        format!("{PASSAGE}\nassume (Kit,\n  place, 1)"),
    ] {
        assert_both_proved(&solve_both(&format!("{passage}\n{WHO_IS_SECOND}"), KITS_PLACES).0, "3");
    }
}

#[test]
fn the_passage_is_shared_however_it_is_labelled() {
    for label in LABELS {
        let passage = PASSAGE.replace("s2: ", &label.replace('@', "2"));
        let (solutions, prompt) = solve_both(&first_graph(&passage), &KITS_PLACES.replace("Kit", "Mo"));
        assert_both_proved(&solutions, "2");
        assert!(prompt.contains("Mo.place != 1") && !prompt.contains("(Kit, place, 1)"), "{prompt}");
    }
}

#[test]
fn declarations_that_the_passage_needs_are_shared_without_a_label() {
    let (solutions, prompt) = solve_both(&first_graph(&PASSAGE.replacen("s1: ", "", 2)), KITS_PLACES);
    assert_both_proved(&solutions, "3");
    assert!(prompt.contains("is_a, runner") && prompt.contains("one of 1..3"), "{prompt}");
}

#[test]
fn a_passage_that_may_lack_a_rule_is_translated_anew() {
    let second = format!("{PASSAGE}\n{}", KITS_PLACES.replace("Kit", "Mo"));
    let (solutions, prompt) = solve_both(&first_graph(&PASSAGE.replace("s2: ", "")), &second);
    assert!(prompt.ends_with("Write the graph of this problem."), "{prompt}");
    assert_both_proved(&solutions, "2");
}

#[test]
fn an_added_line_replaces_none_with_its_label() {
    for label in LABELS {
        for (sentence, added) in [("1", "Kit.place != 3"), ("2", "Mo.place != 2"), ("1", "(Kit, place, one of 1..2)")] {
            let second = format!("{}{added}\n{KITS_PLACES}", label.replace('@', sentence));
            let (solutions, _) = solve_both(&format!("{PASSAGE}\nassume (Kit, place, 1)\n{WHO_IS_SECOND}"), &second);
            let graph = last_graph(&solutions[1]);
            assert!(graph.starts_with(PASSAGE) && graph.contains(added), "{graph}");
            assert_eq!(outcome(&solutions[1]).0, Some("2"), "{graph}");
        }
    }
}

#[test]
fn added_lines_are_no_whole_graph_however_many() {
    let second = format!("s1: Kit.place != 3\ns2: Kit.place >= 1\ns2: Lou.place >= 1\n{KITS_PLACES}");
    assert_both_proved(&solve_both(&first_graph(PASSAGE), &second).0, "2");
}

#[test]
fn a_line_that_contradicts_one_with_its_label_corrects_it() {
    for label in LABELS {
        let second = format!("{}Mo.place = 1\n{KITS_PLACES}", label.replace('@', "2"));
        let (solutions, _) = solve_both(&first_graph(PASSAGE), &second);
        assert_eq!(outcome(&solutions[1]).0, Some("2"), "{}", last_graph(&solutions[1]));
        assert!(last_graph(&solutions[1]).contains("distinct"));
    }
}

#[test]
fn a_revised_passage_keeps_the_definitions_of_an_earlier_question() {
    let cited = LABELS.iter().flat_map(|label| [label.replace('@', "2"), label.replace('@', "3")]);
    for label in cited.chain([String::new(), "q: ".to_owned()]) {
        let definitions = format!(
            "{label}define (x, is_a, early) as x.place < 2\n{label}define (x, is_a, winner) as (x, is_a, early)"
        );
        let first = format!("{PASSAGE}\n{definitions}\nassume (Kit, is_a, winner)\n{WHO_IS_SECOND}");
        let (solutions, _) = solve_both(&first, &format!("{}\n{KITS_PLACES}", PASSAGE.replace("!= 1", "> 1")));
        assert!(last_graph(&solutions[0]).contains("Mo.place > 1"), "{}", last_graph(&solutions[0]));
        assert_both_proved(&solutions, "3");
        assert_eq!(solutions[0]["final_round"], 2, "{}", last_graph(&solutions[0]));
    }
}

#[test]
fn two_questions_may_define_one_word_differently() {
    let first =
        format!("define (x, is_a, early) as x.place < 2\n{PASSAGE}\nassume (Kit, is_a, early)\n{WHO_IS_SECOND}");
    let second = "define (x, is_a, early) as x.place < 3\nask count(r in runner: could(r, is_a, early))";
    assert_both_proved(&solve_both(&first, second).0, "3");
}
