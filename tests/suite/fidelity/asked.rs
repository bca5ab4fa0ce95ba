//! The direction of a question about a relation.

use super::{listed, verdicts};

#[test]
fn an_ask_that_runs_against_its_question_gets_the_right_form() {
    let graph = |ask: &str| format!("use kinship\ns1: (Una, father, Vic)\nask {ask}");
    for (question, shows_direction) in [
        ("What is Vic to Una?", true),
        ("How is Vic related to Una?", true),
        ("To Una, what is Vic?", true),
        ("What is the relation of Vic to Una?", true),
        ("What is Vic's relationship to Una?", true),
        ("Vic is Una's what?", true),
        ("What is the relation of Vic and Una?", false),
        ("What is Una and Vic's relationship?", false),
    ] {
        let text = format!("Una's father is Vic. {question}");
        let graphs = ["Vic is the ? of Una", "(Una, ?, Vic)", "(Vic, ?, Una)", "Una is the ? of Vic"].map(graph);
        for (index, verdict) in verdicts(graphs.iter().map(|graph| (&text[..], &graph[..]))).iter().enumerate() {
            let warning = listed(verdict, "diagnostics").find(|finding| finding["code"] == "ask-mismatch");
            let wanted = (shows_direction && index >= 2).then_some("write `ask Vic is the ? of Una`");
            assert_eq!(warning.and_then(|warning| warning["fix"].as_str()), wanted, "{question} {}", graphs[index]);
            assert_eq!(verdict["status"] == "assumed", wanted.is_some(), "{question} {verdict}");
        }
    }
}

#[test]
fn a_relation_that_is_no_noun_reads_from_left_to_right() {
    let text = "Una comes before Vic. Where is Una relative to Vic?";
    let verdict = &verdicts([(text, "use ordering\ns1: (Una, before, Vic)\nask (Una, ?, Vic)")])[0];
    assert_eq!((&verdict["status"], &verdict["answer"]), (&"proved".into(), &"before".into()));
}
