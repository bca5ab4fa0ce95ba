//! What a text leaves to its reader. The model here takes the first option, which is the one that word order favours.

use serde_json::{Value, json};

use super::{options, solve, statements};
use crate::support::{Response, Server, run};

fn solution(problem: &str) -> Value {
    let server = Server::start(|request| Response::text(json!(options(request)[0]).to_string()));
    solve(&server.with_parameter_size("1.7B"), problem, &[])
}

#[track_caller]
fn assert_states(text: &str, line: &str) {
    let graph = statements(&solution(&format!("{text} How many cousins does Ugo have?")), 0);
    assert!(graph.iter().any(|own| own == line), "{text} {graph:?}");
}

#[track_caller]
fn assert_proves(problem: &str, answer: &str) {
    let solution = solution(problem);
    assert_eq!(solution["answer"], answer, "{problem} {:?}", statements(&solution, 0));
}

#[test]
fn an_omitted_noun_is_the_last_one_counted() {
    assert_states("Ugo has 2 sons, and Vic has five.", "(Vic, has, 5 sons)");
    assert_states("Ugo has 2 sons, but Vic doesn't have any.", "(Vic, has, 0 sons)");
    assert_states("Ugo has 3 daughters. One of them is named Ida.", "(Ugo, daughter, Ida)");
}

#[test]
fn the_narrator_may_have_a_name() {
    assert_states("I'm Ugo. I've got 2 sons.", "(Ugo, has, 2 sons)");
    assert_states("Ugo says: \"I have 2 sons.\"", "(Ugo, has, 2 sons)");
    assert_states("My name is Ugo. Dad has 4 sisters.", "(Ugo.father, has, 4 sisters)");
    assert_states("I am Ugo's son. I have 2 sons.", "(I, has, 2 sons)");
}

#[test]
fn an_owner_needs_no_name_and_children_may_be_boys_and_girls() {
    assert_proves("A baker has 7 boys and 2 girls. How many brothers does each boy have?", "6");
    assert_states("Ugo has 3 boy cousins.", "(Ugo, has, 3 male cousins)");
}

#[test]
fn a_title_after_a_noun_states_no_second_relation() {
    let graph = statements(&solution("Ugo's father has 1 sibling, Uncle Vic. How many uncles does Ugo have?"), 0);
    assert!(graph.iter().all(|line| !line.contains(", uncle, ")), "{graph:?}");
}

#[test]
fn only_means_one() {
    assert_states("Ugo's only child is a son with 3 daughters.", "(Ugo, has, 1 child)");
    assert_states("Ugo's only child is a son with 3 daughters.", "(Ugo, son, Ugo.child)");
}

#[test]
fn parts_add_up_only_where_the_pack_says_that_they_do_not_overlap() {
    assert_proves("Ugo has 4 older sisters and a younger sister. How many sisters does Ugo have?", "5");
    let overlapping = "Ugo has 4 tall sisters and 2 clever sisters. How many sisters does Ugo have?";
    assert_eq!(solution(overlapping)["status"], "abstained");
}

#[test]
fn the_longest_paraphrase_wins() {
    assert_states("Ugo married Ida.", "(Ida, spouse, Ugo)");
    assert_states("Ugo has 2 married sisters.", "(Ugo, has, at least 2 sisters)");
}

#[test]
fn a_paraphrase_may_carry_a_number() {
    assert_proves("Ugo is one of six children. How many siblings does Ugo have?", "5");
}

#[test]
fn a_sentence_that_a_count_leaves_out_draws_a_warning() {
    for rest in ["Two of them moved away.", "Last week he welcomed a baby."] {
        let solution = solution(&format!("Ugo has 3 sons. {rest} How many sons does Ugo have?"));
        let findings = solution["rounds"][0]["verdict"]["diagnostics"].as_array().unwrap();
        let warning = findings.iter().find(|finding| finding["code"] == "not-read").expect(rest);
        assert!(warning["message"].as_str().unwrap().contains(rest), "{warning}");
    }
}

#[test]
fn without_a_graph_a_count_is_held_to_a_number() {
    let server = Server::replying([Response::text("{\"answer\": 12}")]).with_parameter_size("1.7B");
    let model = server.args("ollama");
    let arguments = ["solve", "How many months are in a year?", "--json"].into_iter();
    let solution = run(arguments.chain(model.iter().map(String::as_str))).exits(1).json();
    assert_eq!((&solution["status"], &solution["answer"]), (&json!("unverified"), &json!("12")));
    assert_eq!(server.requests()[0].schema().unwrap()["properties"]["answer"]["type"], "number");
}
