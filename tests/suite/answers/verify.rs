//! An answer against a policy, claim by claim.

use serde_json::{Value, json};
use triplecheck::reasoning::{VerificationStatus, verify_graph};

use super::{PACK, texts};
use crate::support::{Outcome, Response, Server, fenced, finish, triplecheck};

const QUESTION: &str = "I am a student, and I want a bicycle for 3 days. What is the price?";
const FACTS: &str = "s1: (trip, student, yes)\ns1: (trip, days, 3)\ns2: nothing";

fn verify(question: &str, answer: &str, flags: &[impl AsRef<str>], input: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("pack.toml"), PACK).unwrap();
    let mut command = triplecheck();
    command.args(["verify", "--question", question, "--answer", answer, "--pack"]).arg(folder.path());
    finish(command.args(flags.iter().map(AsRef::as_ref)), input)
}

fn written(question: &str, facts: &str, answer: &str, claims: &str) -> Value {
    let outcome = verify(question, answer, &["--json", "--graph", "-"], &format!("{facts}\n{claims}"));
    let result = outcome.json();
    outcome.exits(i32::from(result["status"] != "approved"));
    result
}

fn translated(answer: &str, server: &Server) -> Value {
    verify(QUESTION, answer, &[&server.args("openai")[..], &["--json".to_owned()]].concat(), "").json()
}

#[test]
fn each_claim_gets_its_outcome_and_only_a_sound_answer_is_approved() {
    for (answer, claims, outcomes, status) in [
        ("It is $24.00, by clause 2. Enjoy!", "a1: trip.price = $24\na2: nothing", "follows", "approved"),
        ("It is $24, with no deposit.", "a1: (trip, price, 24) and not trip.deposit", "follows follows", "approved"),
        ("It is $24, with a deposit.", "a1: trip.price = 24 and trip.deposit", "follows contradicted", "rejected"),
        ("It is $37.50.", "a1: trip.price = $37.50", "contradicted", "rejected"),
        ("Enjoy!", "a1: nothing", "", "unsettled"),
        // A claim that is put right, left out or passed over on the way.
        ("It is $25.", "a1: trip.price = $24  # not $25", "follows not_translated", "unsettled"),
        ("It is $24. You need a deposit.", "a1: trip.price = $24", "follows not_translated", "unsettled"),
        ("It is $24. Add $3.", "a1: trip.price = $24\na2: nothing", "follows not_translated", "unsettled"),
        (
            "It is $24, with a bell.",
            "a1: trip.price = 24\na1: untranslatable \"bells\"",
            "follows not_translated",
            "unsettled",
        ),
        // Lines that are no claims.
        ("It is $24.", "a1: trip.price = 24\na7: trip.deposit", "not_translated follows", "unsettled"),
        ("It is $24.", "a1: trip.cost = 24", "not_translated", "unsettled"),
        ("It is $24.", "a1: trip.price = (24", "not_translated", "unsettled"),
        ("It is $24.", "a1: assume trip.price = 24", "not_translated", "unsettled"),
        ("It is $24.", "a1: trip.price + 24", "not_translated", "unsettled"),
        // A rule is never true for want of a case.
        ("Over 4 days needs a deposit.", "a1: if trip.days > 4 then trip.deposit", "not_translated", "unsettled"),
        (
            "Over 4 days needs a deposit.",
            "a1: all(h in hire: if h.days > 4 then h.deposit)",
            "not_translated",
            "unsettled",
        ),
        (
            "Over 4 days needs a deposit.",
            "a1: if (other, is_a, hire) and other.days > 4 then other.deposit",
            "depends",
            "unsettled",
        ),
        (
            "Over 5 days needs a deposit.",
            "a1: if (other, is_a, hire) and other.days > 5 then other.deposit",
            "follows",
            "approved",
        ),
    ] {
        let result = written(QUESTION, FACTS, answer, claims);
        let found = (texts(&result["claims"], "outcome").join(" "), result["status"].as_str().unwrap());
        assert_eq!(found, (outcomes.to_owned(), status), "{claims}\n{result:#}");
    }
}

#[test]
fn a_contradicted_claim_has_the_right_value_and_its_clauses() {
    for claims in ["a1: trip.price = $37.50", "a1: (trip, price, 37.5)", "a1: not 37.5 > trip.price"] {
        let claim = &written(QUESTION, FACTS, "It is $37.50.", claims)["claims"][0];
        assert_eq!(claim["right_value"], json!({"term": "trip.price", "value": "24"}));
        assert_eq!((texts(&claim["clauses"], "clause"), &claim["lines"]), (vec!["1", "2"], &json!([2, 3])));
    }
    let shown = verify(
        QUESTION,
        "It is $37.50. Enjoy!",
        &["--graph", "-"],
        &format!("{FACTS}\na1: trip.price = 37.5\na2: nothing"),
    );
    for part in
        ["Rejected", "trip.price is 24", "Students pay $8 a day instead.", "a2: Enjoy!\n  no claim", "none from s2"]
    {
        assert!(shown.stdout.contains(part), "{part} is not in {}", shown.stdout);
    }
}

#[test]
fn a_fact_that_was_not_given_is_named() {
    let (question, facts) = ("I want a bicycle for 3 days.", "s1: (trip, days, 3)");
    for claims in ["a1: trip.price = 24", "a1: not trip.price = 24"] {
        let claim = &written(question, facts, "It is $24.", claims)["claims"][0];
        assert_eq!(
            (&claim["outcome"], texts(&claim["missing_facts"], "relation")),
            (&json!("depends"), vec!["student"])
        );
    }
    let hedged = "a1: if trip.student then trip.price = 24 else trip.price = 37.5\na2: not known(trip.price)";
    assert_eq!(
        written(question, facts, "Students pay $24, others $37.50. So it depends.", hedged)["status"],
        "approved"
    );
}

#[test]
fn a_fact_that_the_question_does_not_give_is_a_doubt() {
    for fact in ["(trip, student, yes)", "background: (trip, student, yes)", "s2: (trip, price, 24)"] {
        let facts = format!("s1: (trip, days, 3)\n{fact}");
        let result = written(
            "I want a bicycle for 3 days. I hope that the price is $24.",
            &facts,
            "It is $24.",
            "a1: trip.price = 24",
        );
        assert_eq!((&result["status"], &result["claims"][0]["outcome"]), (&json!("unsettled"), &json!("follows")));
        assert!(result["claims"][0]["doubts"][0].as_str().unwrap().contains("line 3"), "{result:#}");
    }
}

#[test]
fn facts_that_cannot_all_hold_decide_no_claim() {
    let question = "I want it for 3 days. I want it for over 5 days.";
    let result = written(question, "s1: (trip, days, 3)\ns2: trip.days > 5", "You need a deposit.", "a1: trip.deposit");
    assert_eq!((&result["status"], texts(&result["claims"], "outcome")), (&json!("conflict"), vec!["undecided"]));
    assert_eq!(result["diagnostics"][0]["lines"], json!([2, 3]));
}

#[test]
fn the_model_writes_the_facts_blind_and_never_hears_an_outcome() {
    let server = Server::replying([fenced(FACTS), fenced("a1: trip.price = $37.50")]);
    assert_eq!(translated("It is $37.50.", &server)["status"], "rejected");
    let requests = server.requests();
    assert_eq!(requests.len(), 2);
    assert!(requests[0].prompt().contains("student") && !requests[0].prompt().contains("37.50"));
}

#[test]
fn faults_of_translation_go_back() {
    let replies = [&FACTS.replace("student", "pupil"), FACTS, "a1: trip.cost = 24", "a1: trip.price = 24"];
    let server = Server::replying(replies.map(fenced));
    assert_eq!(translated("It is $24.", &server)["status"], "approved");
    let requests = server.requests();
    assert!(requests[1].last_message().contains("`pupil`") && requests[3].last_message().contains("`cost`"));
}

#[test]
fn no_reply_can_lose_a_claim_or_add_a_fact() {
    let (right, faulty) = ("a1: trip.price = 24", "a1: trip.price = 24\na1: (trip, bell, free)");
    for replies in [
        vec![fenced(faulty).into(), fenced(right).into()],
        vec![fenced(&format!("{right}\ns1: (trip, bell, free)")).into()],
        vec![Response::CutOff(format!("```\n{right}"))],
        vec!["The answer is right.".into()],
    ] {
        let server = Server::replying([Response::text(fenced(FACTS))].into_iter().chain(replies));
        let result = translated("It is $24, and the bell is free.", &server);
        assert!(
            result["status"] == "unsettled" && texts(&result["claims"], "outcome").contains(&"not_translated"),
            "{result:#}"
        );
        assert_eq!(result["facts"].as_array().unwrap().len(), 2);
    }
}

#[test]
fn a_wrong_call_is_refused_before_any_request() {
    let server = Server::replying([fenced(FACTS)]);
    let long = "Yes. ".repeat(201);
    for (answer, complaint) in
        [(" ", "the answer is empty"), (&long, "200 sentences"), ("absent.txt", "cannot read absent.txt")]
    {
        let stderr = verify(QUESTION, answer, &server.args("openai"), "").exits(2).stderr;
        assert!(stderr.contains(complaint), "{stderr}");
    }
    assert_eq!(server.request_count(), 0);
}

#[test]
fn the_library_needs_no_model_and_its_result_can_be_stored() {
    let mut packs = triplecheck::Packs::new();
    let name = packs.add_text(PACK).unwrap();
    let checker = triplecheck::Checker::new().with_packs(packs);
    let result =
        verify_graph(&checker, &name, QUESTION, "It is $25.", &format!("{FACTS}\na1: trip.price = 25")).unwrap();
    assert_eq!(result.status, VerificationStatus::Rejected);
    assert_eq!(result, serde_json::from_value(json!(result)).unwrap());
}
