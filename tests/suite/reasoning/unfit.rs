//! Problems that no graph can decide.

use super::{FAMILY, FAMILY_GRAPH, outcome, solve};
use crate::support::{Server, fenced};

const ARGUMENT: &str = "Sales fell after the shop moved. What best explains it? (A) The new street is quiet (B) Rain";

#[test]
fn the_model_then_answers_in_a_second_call() {
    for reply in [
        "unfit \"It asks for a judgement.\"",
        "```\nunfit \"It asks for a judgement.\"\n```",
        "<think>ask must be true</think>This is no puzzle.\r\n\r\n**Unfit**: “It asks for a judgement.”\r\n",
        "```\ns1: (shop, sales, low)\nask must be true\n```\nOn reflection:\nunfit \"It asks for a judgement.\"",
    ] {
        let server = Server::replying([reply, "Answer: A"]);
        let solution = solve(&server, &[ARGUMENT, "--json"]).exits(1).json();
        assert_eq!(outcome(&solution), (Some("A"), "unverified"), "{reply}");
        assert_eq!(solution["unfit"], "It asks for a judgement.", "{reply}");
        assert_eq!(server.request_count(), 2);
        assert!(!server.requests()[1].prompt().contains("graph"));
    }
}

#[test]
fn strict_abstains_and_shows_the_reason() {
    let server = Server::replying(["unfit \"a judgement\""]);
    let shown = solve(&server, &[ARGUMENT, "--strict"]).exits(1).stdout;
    assert!(shown.contains("abstained") && shown.contains("a judgement"), "{shown}");
    assert_eq!(server.request_count(), 1);
}

#[test]
fn it_withdraws_an_earlier_answer() {
    let doubtful = fenced(&FAMILY_GRAPH.replace("4 sisters", "7 sisters"));
    let server = Server::replying([doubtful.as_str(), "unfit \"I made that up\""]);
    assert_eq!(outcome(&solve(&server, &[FAMILY, "--json", "--strict"]).json()), (None, "abstained"));
}

#[test]
fn a_graph_after_a_refusal_stands() {
    let server = Server::replying([format!("unfit \"too vague\"\nNo, it can be done:\n{}", fenced(FAMILY_GRAPH))]);
    assert_eq!(outcome(&solve(&server, &[FAMILY, "--json"]).json()), (Some("5"), "proved"));
}

#[test]
fn one_proof_does_not_outvote_two_refusals() {
    let server = Server::replying([fenced(FAMILY_GRAPH).as_str(), "unfit \"vague\"", "unfit \"vague\""]);
    assert_eq!(outcome(&solve(&server, &[FAMILY, "--json", "--strict", "--samples", "3"]).json()), (None, "abstained"));
}
