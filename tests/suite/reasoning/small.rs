//! Whole graphs from a small model.

use serde_json::{Value, json};

use super::{FAMILY, FAMILY_GRAPH, outcome};
use crate::support::{Response, Server, fenced, run};

fn solve(server: &Server, arguments: &[&str]) -> Value {
    let model = server.args("ollama");
    run(["solve", "--json", "--strict"].iter().chain(arguments).copied().chain(model.iter().map(String::as_str))).json()
}

fn small_model(graph: &'static str) -> Server {
    let server = Server::start(move |request| match request.schema() {
        Some(schema) => Response::text(schema["enum"][0].to_string()),
        None => Response::text(fenced(graph)),
    });
    server.with_parameter_size("1.7B")
}

#[test]
fn a_logic_game_gets_a_whole_graph_that_ends_at_its_fence() {
    let server = small_model(
        "s1: ([Kit, Lou], lane, one of 1..2)\ns2: Kit.lane < Lou.lane\n\
         ask must be true\noption A: (Kit, lane, 1)\noption B: (Lou, lane, 1)",
    );
    let game = "Kit and Lou swim in lanes 1 and 2. Kit has a lower lane than Lou. Which must be true? \
                (A) Kit has lane 1 (B) Lou has lane 1";
    assert_eq!(outcome(&solve(&server, &[game])), (Some("A"), "proved"));
    let request = &server.requests()[0];
    assert_eq!(request.body["options"]["stop"], json!(["\n```\n\n"]));
    assert!(request.prompt().contains("one of 1..3") && request.prompt().contains("option A"));
}

#[test]
fn a_clause_that_guided_mode_cannot_read_leads_to_a_whole_graph() {
    let server = small_model(
        "use kinship\ns1: (Uma, has, 2 brothers)\ns2: (Uma, has, 2 * 2 sisters)\nask (Uma, has, ? sisters)",
    );
    let problem = "Uma has two brothers. Uma has twice as many sisters as brothers. How many sisters does Uma have?";
    let solution = solve(&server, &[problem]);
    assert!(solution["rounds"][0]["graph"].as_str().unwrap().contains("# Not read"), "{solution}");
    assert_eq!(solution["answer"], "4");
    assert_eq!(solve(&server, &[problem, "--mode", "guided"])["status"], "abstained");
}

#[test]
fn the_guide_has_just_the_chosen_pack() {
    let (small, large) =
        (small_model(FAMILY_GRAPH), Server::replying([fenced(FAMILY_GRAPH)]).with_parameter_size("70B"));
    for server in [&small, &large] {
        assert_eq!(outcome(&solve(server, &[FAMILY, "--mode", "whole"])), (Some("5"), "proved"));
    }
    let (short, long) = (small.requests()[0].prompt(), large.requests()[0].prompt());
    assert!(short.contains("use kinship") && !short.contains("any of") && !short.contains("`ordering`"), "{short}");
    assert!(short.len() * 2 < long.len());
    assert!(large.requests()[0].body["options"]["stop"].is_null());
}
