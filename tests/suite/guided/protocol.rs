//! The requests of guided mode, and the replies that it can read.

use serde_json::json;

use super::{answering, options, solve, statements};
use crate::support::{Response, Server, run};

const PROBLEM: &str = "Kim has 4 sons and 2 daughters. How many sisters does Kim's son have?";
const SCRIPT: &[(&str, &str)] = &[("How many sons?", "4"), ("of what?", "sisters"), ("male or female?", "female")];

#[test]
fn requests_share_all_but_their_last_message() {
    let server = answering(SCRIPT);
    assert_eq!(solve(&server, PROBLEM, &[])["answer"], "2");
    let requests = server.requests();
    let prefix = |index: usize| requests[index].body["messages"].as_array().unwrap().split_last().unwrap().1.to_vec();
    assert_eq!(requests.len(), 3);
    assert!((1..3).all(|index| prefix(index) == prefix(0)));
    assert_eq!(requests[0].last_message(), "Kim has 4 sons and 2 daughters.\nHow many sons?");
    assert_eq!(options(&requests[0]), ["4", "2"]);
}

#[test]
fn any_model_can_be_guided_through_a_wrapped_schema() {
    let server = Server::start(|request| {
        let (_, answer) = SCRIPT.iter().find(|(question, _)| request.last_message().ends_with(question)).unwrap();
        Response::text(json!({ "answer": answer }).to_string())
    });
    let model = server.args("openai");
    let outcome =
        run(["solve", PROBLEM, "--json", "--mode", "guided"].into_iter().chain(model.iter().map(String::as_str)));
    assert_eq!(outcome.exits(0).json()["answer"], "2");
}

/// Ollama's repeat penalty was seen to overturn the likeliest option.
#[test]
fn probabilities_outrank_the_sampled_reply() {
    let server = Server::start(|_| {
        let token = |text: &str, logprob: f64| json!({"token": text, "logprob": logprob});
        let mut choice = token("male", -2.0);
        choice["top_logprobs"] = json!([token("female", -0.2), token("male", -2.0)]);
        let logprobs = [token("\"", 0.0), choice, token("\"", 0.0)];
        let message = json!({"role": "assistant", "content": "\"male\""});
        Response::json(200, json!({"message": message, "done": true, "done_reason": "stop", "logprobs": logprobs}))
    });
    let solution = solve(&server.with_parameter_size("1.7B"), "Kim has 2 sons. How many sons does Kim have?", &[]);
    assert!(statements(&solution, 0).iter().any(|line| line.starts_with("(Kim, is_a, female)")));
}

#[test]
fn a_reply_that_names_no_option_is_never_taken_for_one() {
    for reply in [Response::text("I think it is seven."), Response::CutOff("\"4".to_owned())] {
        let solution = solve(&Server::replying([reply]).with_parameter_size("1.7B"), PROBLEM, &[]);
        assert_eq!(solution["status"], "abstained");
    }
}
