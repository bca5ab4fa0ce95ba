//! Going on from a given graph, under each kind of feedback.

use super::{FAMILY, FAMILY_GRAPH, outcome, replying_with_graphs, solve_with_input};
use crate::support::{Outcome, Server, fenced};

fn start(server: &Server, graph: &str, flags: &[&str]) -> Outcome {
    solve_with_input(server, &[&[FAMILY, "--json", "--strict", "--start", "-"], flags].concat(), graph)
}

fn conflicting() -> String {
    FAMILY_GRAPH.replace("ask", "s2: (Uma, has, 3 sisters)\nask")
}

#[test]
fn a_sound_graph_needs_no_call() {
    let server = replying_with_graphs(&[FAMILY_GRAPH]);
    let saved = format!("\u{feff}{}\r\n", FAMILY_GRAPH.replace('\n', "\r\n"));
    assert_eq!(outcome(&start(&server, &saved, &[]).exits(0).json()), (Some("5"), "proved"));
    assert_eq!(server.request_count(), 0);
}

#[test]
fn a_faulty_graph_goes_back_and_uses_up_no_round() {
    let server = replying_with_graphs(&[FAMILY_GRAPH]);
    let solution = start(&server, &conflicting(), &["--rounds", "1"]).exits(0).json();
    assert_eq!((&solution["rounds"][0]["graph"], &solution["final_round"]), (&conflicting().into(), &2.into()));
    assert!(server.requests()[0].last_message().contains("(Uma, has, 3 sisters)"));
}

#[test]
fn a_self_check_is_the_same_whatever_the_verdict() {
    let server = Server::replying(["Line 2,\n```\ns1: (Uma, has, 2 brothers)\n```\nfits.\n**Verdict: approved**"]);
    assert_eq!(outcome(&start(&server, FAMILY_GRAPH, &["--feedback", "self"]).json()), (Some("5"), "proved"));
    assert_eq!(outcome(&start(&server, &conflicting(), &["--feedback", "self"]).json()), (None, "abstained"));
    let requests = server.requests();
    assert_eq!(requests.len(), 2);
    assert_eq!(requests[0].prompt(), requests[1].prompt().replace("s2: (Uma, has, 3 sisters)\n", ""));
}

#[test]
fn a_self_check_goes_on_until_the_model_approves() {
    let server = Server::replying([format!("{}\nVerdict: revised", fenced(FAMILY_GRAPH)), "Verdict: approved".into()]);
    assert_eq!(outcome(&start(&server, &conflicting(), &["--feedback", "self"]).json()), (Some("5"), "proved"));
    assert_eq!(server.request_count(), 2);
}

#[test]
fn a_start_that_cannot_be_used_is_refused() {
    let server = replying_with_graphs(&[FAMILY_GRAPH]);
    for (graph, flags, complaint) in [
        ("\n", &[][..], "is empty"),
        (FAMILY_GRAPH, &["--mode", "guided"], "guided mode cannot"),
        (FAMILY_GRAPH, &["--question", "Who?", "--question", "How many?"], "one question"),
    ] {
        let stderr = start(&server, graph, flags).exits(2).stderr;
        assert!(stderr.contains(complaint), "{stderr}");
    }
    assert_eq!(server.request_count(), 0);
}
