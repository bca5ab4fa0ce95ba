//! Guided mode against a scripted model. These tests show what is asked and what is done with the answers; they say
//! nothing about how well a real model chooses.

mod protocol;
mod readings;
mod search;
mod wordings;

use serde_json::{Value, json};

use crate::support::{Received, Response, Server, run};

/// The options that a request allows.
fn options(request: &Received) -> Vec<String> {
    let schema = request.schema().unwrap_or(&Value::Null);
    let listed = schema.get("enum").or_else(|| schema.pointer("/properties/answer/enum"));
    listed.and_then(|listed| serde_json::from_value(listed.clone()).ok()).unwrap_or_default()
}

/// A small model that gives each answer to the queries that end in its question. It knows no other.
fn answering(script: &'static [(&str, &str)]) -> Server {
    let server = Server::start(move |request| {
        match script.iter().find(|(question, _)| request.last_message().ends_with(question)) {
            Some((_, answer)) if options(request).iter().any(|option| option == answer) => {
                Response::text(json!(answer).to_string())
            }
            _ => Response::error(401, &format!("unscripted: {:?} {:?}", request.last_message(), options(request))),
        }
    });
    server.with_parameter_size("1.7B")
}

/// Solves without a guess at the end.
fn solve(server: &Server, problem: &str, flags: &[&str]) -> Value {
    let model = server.args("ollama");
    let mode: &[&str] = if flags.contains(&"--mode") { &[] } else { &["--mode", "guided"] };
    let arguments = ["solve", problem, "--json", "--strict"].into_iter().chain(model.iter().map(String::as_str));
    let arguments = arguments.chain(mode.iter().copied());
    let outcome = run(arguments.chain(flags.iter().copied()));
    assert!(outcome.code < 2 && !outcome.stdout.is_empty(), "{problem}\n{}", outcome.stderr);
    outcome.json()
}

/// The lines of a round's graph, without labels and `use`.
fn statements(solution: &Value, round: usize) -> Vec<String> {
    let lines = solution["rounds"][round]["graph"].as_str().unwrap_or_default().lines();
    let unlabelled =
        lines.map(|line| line.split_once(": ").filter(|_| line.starts_with('s')).map_or(line, |(_, rest)| rest));
    unlabelled.filter(|line| !line.starts_with("use ")).map(str::to_owned).collect()
}
