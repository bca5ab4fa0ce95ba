//! When the loop goes on, what it says, and when it stops.

use super::{FAMILY, FAMILY_GRAPH, codes, outcome, replying_with_graphs, solve};
use crate::support::{Response, Server, fenced};

fn conflicting() -> String {
    FAMILY_GRAPH.replace("ask", "s2: (Uma, has, 3 sisters)\nask")
}

fn open() -> String {
    FAMILY_GRAPH.replace("s2: (Uma, is_a, female)\n", "")
}

fn miscounted() -> String {
    FAMILY_GRAPH.replace("4 sisters", "7 sisters")
}

#[test]
fn a_clean_proof_takes_one_call() {
    let server = replying_with_graphs(&[FAMILY_GRAPH]);
    let solution = solve(&server, &[FAMILY, "--json"]).exits(0).json();
    assert_eq!(outcome(&solution), (Some("5"), "proved"));
    assert_eq!(solution["rounds"][0]["graph"], FAMILY_GRAPH);
    assert!(solution["rounds"][0]["feedback"].is_null());
    assert_eq!(server.request_count(), 1);
    let prompt = server.requests()[0].prompt();
    assert!(prompt.contains("s2: She has four sisters.") && prompt.contains("Begin with `use kinship`"), "{prompt}");
}

#[test]
fn a_conflict_is_quoted_back_and_repaired() {
    let server = replying_with_graphs(&[&conflicting(), FAMILY_GRAPH]);
    let solution = solve(&server, &[FAMILY, "--json"]).exits(0).json();
    assert_eq!(outcome(&solution), (Some("5"), "proved"));
    assert_eq!(solution["rounds"][0]["verdict"]["status"], "conflict");

    let requests = server.requests();
    let feedback = requests[1].last_message();
    assert!(feedback.contains("line 4: s2: (Uma, has, 4 sisters)"), "{feedback}");
    assert!(feedback.contains("line 5: s2: (Uma, has, 3 sisters)"), "{feedback}");
    assert_eq!(solution["rounds"][0]["feedback"], feedback);
    assert_eq!(requests.len(), 2);
}

#[test]
fn a_warning_earns_a_round_even_with_a_proof() {
    let server = replying_with_graphs(&[&miscounted(), FAMILY_GRAPH]);
    let solution = solve(&server, &[FAMILY, "--json"]).exits(0).json();
    assert_eq!(solution["rounds"][0]["verdict"]["answer"], "8");
    assert_eq!(outcome(&solution), (Some("5"), "proved"));
}

#[test]
fn a_warning_is_told_once_wherever_its_line_moves() {
    let moved = miscounted().replace("use kinship", "use kinship\ns1: (Uma, has, 2 brothers)");
    let server = replying_with_graphs(&[
        &miscounted().replace("s1: (Uma, has, 2 brothers)\n", "").replace("ask", "s1: (Uma, has, 2 brothers)\nask"),
        &moved,
    ]);
    let solution = solve(&server, &[FAMILY, "--json"]).exits(0).json();
    assert_eq!(server.request_count(), 2);
    assert!(codes(&solution["rounds"][1]["verdict"]).contains(&"number-not-in-sentence"));
}

#[test]
fn a_proof_survives_a_broken_revision_but_not_an_open_one() {
    let server = replying_with_graphs(&[&miscounted(), "s1: (Uma, has, 2 brothers\nask ((("]);
    let solution = solve(&server, &[FAMILY, "--json", "--strict"]).exits(0).json();
    assert_eq!((outcome(&solution), &solution["final_round"]), ((Some("8"), "assumed"), &1.into()));

    let server = replying_with_graphs(&[&miscounted(), &open()]);
    assert_eq!(outcome(&solve(&server, &[FAMILY, "--json", "--strict"]).exits(1).json()), (None, "abstained"));
}

#[test]
fn a_default_goes_back_only_if_the_text_could_bear_on_it() {
    let text = "Uma's mother has one sister, who has two sons. Uma's mother has no brothers. Uma's father has no siblings. How many cousins does Uma have?";
    let graph = "use kinship\ns1: (Uma.mother, has, 1 sister)\ns1: (Uma.mother.sister, has, 2 sons)\n\
                 s2: (Uma.mother, has, 0 brothers)\ns3: (Uma.father, has, 0 siblings)\nask (Uma, has, ? cousins)";
    for (text, calls) in [(text.to_owned(), 1), (text.replace("two sons", "two sons and twin daughters"), 2)] {
        let server = replying_with_graphs(&[graph, &graph.replace("1 sister", "1 sisters")]);
        assert_eq!(outcome(&solve(&server, &[&text, "--json"]).exits(0).json()), (Some("2"), "assumed"));
        assert_eq!(server.request_count(), calls);
        assert!(server.requests()[1..].iter().all(|request| request.last_message().contains("daughters")));
    }
}

#[test]
fn a_repeated_graph_ends_the_rounds_and_the_model_answers() {
    let server = Server::replying([
        fenced(&open()),
        fenced(&format!("{}  # again", open())),
        "Maybe 4. No.\nAnswer: 5".to_owned(),
    ]);
    let solution = solve(&server, &[FAMILY, "--json"]).exits(1).json();
    assert_eq!(outcome(&solution), (Some("5"), "unverified"));
    assert_eq!(solution["rounds"].as_array().unwrap().len(), 2);
    let prompt = server.requests()[2].prompt();
    assert!(prompt.contains("She has four sisters.") && prompt.contains("(Uma, has, 4 sisters)"));
}

#[test]
fn there_are_five_rounds_unless_told_otherwise() {
    for (flags, calls) in [(&[][..], 5), (&["--rounds", "2"], 2), (&["--feedback", "none"], 1)] {
        let server = Server::start(|request| Response::text(fenced(&format!("s1: (Uma, has, {}", request.index))));
        solve(&server, &[&[FAMILY, "--strict"], flags].concat()).exits(1);
        assert_eq!(server.request_count(), calls);
    }
}

#[test]
fn bare_feedback_gives_no_findings() {
    let server = replying_with_graphs(&[&conflicting(), FAMILY_GRAPH]);
    solve(&server, &[FAMILY, "--feedback", "bare"]).exits(0);
    assert!(!server.requests()[1].last_message().contains("sisters"));
}

#[test]
fn a_graph_whose_fence_closed_before_the_cut_is_checked() {
    let rambling = format!("{}\nLet me write it again:\n```\n{}", fenced(FAMILY_GRAPH), miscounted());
    let server = Server::replying([Response::CutOff(rambling)]);
    assert_eq!(outcome(&solve(&server, &[FAMILY, "--json"]).exits(0).json()), (Some("5"), "proved"));
    assert_eq!(server.request_count(), 1);
}

#[test]
fn a_note_is_never_sent() {
    let graph = format!("{}\noption A: 4\noption B: Nobody_Known", open());
    let server = replying_with_graphs(&[&graph]);
    let solution = solve(&server, &[FAMILY, "--json", "--strict", "--option", "4", "--option", "none"]).json();
    let round = &solution["rounds"][0];
    let findings = round["verdict"]["diagnostics"].as_array().unwrap();
    let note = findings.iter().find(|finding| finding["severity"] == "note").unwrap();
    assert!(!round["feedback"].as_str().unwrap().contains(note["message"].as_str().unwrap()), "{round}");
}

#[test]
fn common_knowledge_is_a_doubt_that_costs_no_round() {
    let text = "Uma has two brothers and four sisters. How many sisters does Uma's brother have?";
    let graph = FAMILY_GRAPH.replace("s2: (Uma, is_a", "background: (Uma, is_a").replace("s2", "s1");
    let server = replying_with_graphs(&[&graph]);
    assert_eq!(outcome(&solve(&server, &[text, "--json"]).exits(0).json()), (Some("5"), "assumed"));
    assert_eq!(server.request_count(), 1);
}

#[test]
fn a_cut_off_graph_is_not_checked() {
    let cut = Response::CutOff(format!("```\n{FAMILY_GRAPH}"));
    let server = Server::replying([cut, Response::text(fenced(FAMILY_GRAPH))]);
    let solution = solve(&server, &[FAMILY, "--json"]).exits(0).json();
    assert_eq!(codes(&solution["rounds"][0]["verdict"]), ["cut-off"]);
    assert_eq!(solution["final_round"], 2);
}

#[test]
fn an_unreadable_answer_is_not_a_guess() {
    let server = Server::replying(["I would rather not."]);
    assert_eq!(outcome(&solve(&server, &[FAMILY, "--json"]).exits(1).json()), (None, "unreadable"));
}

#[test]
fn the_models_own_answer_is_unverified_even_beside_a_proof() {
    let server = Server::replying([fenced(FAMILY_GRAPH), "Answer: 4".to_owned()]);
    assert_eq!(
        outcome(&solve(&server, &[FAMILY, "--json", "--model-answers"]).exits(1).json()),
        (Some("4"), "unverified")
    );
}

#[test]
fn a_prompt_that_overflows_is_sent_again_without_examples() {
    let server = Server::start(|request| match request.prompt().contains("Example") {
        true => Response::error(400, "This model's maximum context length is 2048 tokens."),
        false => Response::text(fenced(FAMILY_GRAPH)),
    });
    assert_eq!(outcome(&solve(&server, &[FAMILY, "--json"]).exits(0).json()), (Some("5"), "proved"));
    assert_eq!(server.request_count(), 2);
}

#[test]
fn one_cause_is_one_entry_and_the_list_is_short() {
    let slips: String = (1..=20).map(|number| format!("s1: Zed.age > {number}\ns1: Ghost{number}.age > 1\n")).collect();
    let server = replying_with_graphs(&[&format!("(Uma, age, 9)\n{slips}ask Uma.age"), FAMILY_GRAPH]);
    solve(&server, &[FAMILY]).exits(0);
    let requests = server.requests();
    let entries: Vec<&str> = requests[1].last_message().lines().filter(|line| line.starts_with("- ")).collect();
    assert_eq!(entries.iter().filter(|entry| entry.contains("Zed")).count(), 1, "{entries:?}");
    assert!(entries.len() == 9 && entries[8].contains("more findings"), "{entries:?}");
}
