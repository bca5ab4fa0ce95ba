//! Reviews and votes.

use serde_json::Value;

use super::{outcome, replying_with_graphs, solve};
use crate::support::{Server, fenced};

const TEXT: &str = "Kit, Lou and Mo finish a race, with no ties. Kit outruns Lou. Mo is third. Who is first?";

const FAITHFUL: &str = "s1: ([Kit, Lou, Mo], is_a, runner)
s1: (each runner, place, one of 1..3)
s1: (place, is, distinct)
s2: Kit.place < Lou.place
s3: (Mo, place, 3)
ask (?, place, 1)";

fn reversed() -> String {
    FAITHFUL.replace('<', ">")
}

#[test]
fn a_review_catches_what_no_word_list_can() {
    let opinions = "Line 1: fits\nLine 2: fits\nLine 3: fits\n**Line 4**: differs, because Kit is ahead.\nLine 5: fits";
    let server =
        Server::replying([fenced(&reversed()), opinions.to_owned(), fenced(FAITHFUL), "Line 4: fits".to_owned()]);
    assert_eq!(outcome(&solve(&server, &[TEXT, "--json", "--review"]).exits(0).json()), (Some("Kit"), "proved"));

    let requests = server.requests();
    let review = requests[1].prompt();
    assert!(
        review.contains("Line 4, from s2:") && review.contains("allows: (") && review.contains("forbids: ("),
        "{review}"
    );
    assert!(requests[2].last_message().contains("Kit is ahead"));
    assert!(!requests[3].prompt().contains("Line 5"), "a rule is reviewed once");
    assert_eq!(requests.len(), 4);
}

fn vote(graphs: &[&str], judgement: impl Fn(&str) -> &'static str + Send + Sync + 'static) -> Value {
    let graphs: Vec<String> = graphs.iter().map(|graph| fenced(graph)).collect();
    let samples = graphs.len().to_string();
    let server = Server::start(move |request| {
        crate::support::Response::text(
            graphs.get(request.index).map_or_else(|| judgement(&request.prompt()), String::as_str),
        )
    });
    solve(&server, &[TEXT, "--json", "--strict", "--rounds", "1", "--samples", &samples]).json()
}

#[test]
fn a_judged_world_overrules_the_majority() {
    let truthful = |prompt: &str| if prompt.contains("(Kit, place, 1)") { "Answer: yes" } else { "Answer: no" };
    let solution = vote(&[&reversed(), &reversed(), FAITHFUL], truthful);
    assert_eq!(outcome(&solution), (Some("Kit"), "proved"));
    let refuted: Vec<&Value> = solution["votes"].as_array().unwrap().iter().map(|vote| &vote["refuted"]).collect();
    assert_eq!(refuted, [true, true, false]);
    assert_eq!(solution["rounds"][0]["graph"], FAITHFUL);
}

#[test]
fn without_a_judgement_the_majority_wins_and_a_tie_proves_nothing() {
    assert_eq!(outcome(&vote(&[&reversed(), FAITHFUL, FAITHFUL], |_| "Hard to say.")), (Some("Kit"), "proved"));
    assert_eq!(outcome(&vote(&[&reversed(), FAITHFUL], |_| "Hard to say.")), (None, "abstained"));
}

#[test]
fn only_graphs_that_check_vote() {
    let broken = FAITHFUL.replace("Mo, place, 3", "Mo, place");
    assert_eq!(outcome(&vote(&[&broken, &broken, FAITHFUL], |_| unreachable!())), (Some("Kit"), "proved"));
}

#[test]
fn samples_are_different_requests() {
    let server = replying_with_graphs(&[FAITHFUL]);
    solve(&server, &[TEXT, "--samples", "2"]).exits(0);
    let requests = server.requests();
    assert_ne!(requests[0].body, requests[1].body);
}
