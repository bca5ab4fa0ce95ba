//! Tests of the loop and the checks against the text.

mod command;
mod english;
mod passage;
mod rounds;
mod second_opinions;
mod sharing;
mod small;
mod start;
mod together;
mod unfit;

use serde_json::Value;

use crate::support::{Outcome, Server, fenced, finish, triplecheck};

const FAMILY: &str = "Uma has two brothers. She has four sisters. How many sisters does Uma's brother have?";

const FAMILY_GRAPH: &str = "use kinship
s1: (Uma, has, 2 brothers)
s2: (Uma, is_a, female)
s2: (Uma, has, 4 sisters)
ask (Uma.brother, has, ? sisters)";

fn replying_with_graphs(graphs: &[&str]) -> Server {
    Server::replying(graphs.iter().map(|graph| fenced(graph)))
}

fn solve_with_input(server: &Server, arguments: &[&str], input: &str) -> Outcome {
    finish(triplecheck().arg("solve").args(server.args("openai")).args(arguments), input)
}

fn solve(server: &Server, arguments: &[&str]) -> Outcome {
    solve_with_input(server, arguments, "")
}

fn codes(verdict: &Value) -> Vec<&str> {
    verdict["diagnostics"].as_array().unwrap().iter().map(|finding| finding["code"].as_str().unwrap()).collect()
}

/// A solution's answer and status.
fn outcome(solution: &Value) -> (Option<&str>, &str) {
    (solution["answer"].as_str(), solution["status"].as_str().unwrap())
}
