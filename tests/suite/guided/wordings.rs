//! Which wordings are read, and which are left out. The model here takes the first option, which is the one that word order favours.

use serde_json::{Value, json};

use super::{options, solve, statements};
use crate::support::{Response, Server, run};

fn solution(problem: &str) -> Value {
    solution_with(problem, &[])
}

fn solution_with(problem: &str, flags: &[&str]) -> Value {
    let server = Server::start(|request| Response::text(json!(options(request)[0]).to_string()));
    solve(&server.with_parameter_size("1.7B"), problem, flags)
}

#[track_caller]
fn assert_states(text: &str, line: &str) {
    let graph = statements(&solution(&format!("{text} How many cousins does Ugo have?")), 0);
    assert!(graph.iter().any(|own| own == line), "{text} {graph:?}");
}

#[track_caller]
fn assert_proves(problem: &str, answer: &str) {
    let solution = solution(problem);
    assert_eq!(solution["answer"], answer, "{problem} {:?}", statements(&solution, 0));
}

fn warnings(solution: &Value) -> Vec<String> {
    let findings = solution["rounds"][0]["verdict"]["diagnostics"].as_array().unwrap().iter();
    let unread = findings.filter(|finding| finding["code"] == "not-read");
    unread.map(|finding| finding["message"].as_str().unwrap().to_owned()).collect()
}

/// The text gives no count and no edge, so nothing is proved, and a warning says so if there is a graph at all.
#[track_caller]
fn assert_not_read(text: &str, question: &str) {
    let solution = solution(&format!("{text} {question}"));
    let graph = statements(&solution, 0);
    let is_claim = |line: &&String| line.starts_with('(') && !line.contains(", is_a, ");
    assert_eq!(graph.iter().find(is_claim), None, "{text} {graph:?}");
    assert_eq!(solution["status"], "abstained", "{text}");
    assert!(graph.is_empty() || !warnings(&solution).is_empty(), "{text} {graph:?}");
}

#[test]
fn a_count_is_read_only_where_its_owner_is_said_to_have_it() {
    for text in [
        "Ugo is one of six children in the choir.",
        "Ugo is the eldest of six children.",
        "Ugo is one of six children.",
        "Ugo was the last of 4 brothers.",
        "Ugo grew up among six children.",
        "Ugo teaches six children.",
        "Ugo has taught six children.",
        "Ugo has photos of six children.",
        "Ugo went skating with 3 sisters.",
        "Six children wave to Ugo.",
        "Ugo says the choir has six children.",
        "Ugo leads a choir that has six children.",
        "A friend of Ugo has six children.",
        "Ugo has six children in his class.",
        "Ugo has 2 sons in addition to Ed.",
        "Ugo has 2 sons or 3 daughters.",
        "Ugo is an only child actor.",
        "Ugo is the only boy in the family choir.",
        "Ugo has 7 boys and 2 girls.",
        "Ugo has a couple of sisters.",
    ] {
        assert_not_read(text, "How many siblings does Ugo have?");
    }
}

#[test]
fn a_noun_without_a_possessor_relates_nobody() {
    for text in [
        "Ugo and Vic are married.",
        "Ugo and Vic got married on the same day.",
        "Ugo married Vic to Ida.",
        "Ugo and Vic are twins.",
        "Ugo and Vic are father and uncle.",
        "Ugo and Vic are uncles.",
        "Ugo interviewed a father named Vic.",
        "Ugo confessed to Father Vic.",
    ] {
        assert_not_read(text, "How is Vic related to Ugo?");
    }
    let solution = solution("Ugo married Ida. Ida's son is Vic. How is Vic related to Ugo?");
    assert!(warnings(&solution)[0].ends_with("Ugo married Ida."));
}

#[test]
fn nothing_is_put_in_for_what_a_text_omits() {
    for (text, wrong) in [
        ("Ugo has 2 sons. Ida has 3 dogs, and Vic has five.", "(Vic, has"),
        ("Ugo has 3 daughters. He keeps hens. One of them is named Ida.", ", Ida)"),
        ("Ugo heard Vic say: \"I have 2 sons.\"", "(Ugo, has, 2"),
        ("Ugo has a single mother.", "has, 1 mother"),
        ("Ugo's father has 1 sibling, Uncle Vic.", ", uncle, "),
        ("Ugo's only child is a mother.", "(Ugo, mother"),
        ("Ugo's parents have 3 sons.", "(Ugo.mother, has"),
        ("A woman has 2 sons. The other woman has 3 daughters.", "(Woman, has"),
    ] {
        let graph = statements(&solution(&format!("{text} How many cousins does Ugo have?")), 0);
        assert!(!graph.is_empty() && graph.iter().all(|line| !line.contains(wrong)), "{text} {graph:?}");
    }
}

#[test]
fn the_plain_ways_of_having_are_read() {
    assert_states("I've got 2 sons.", "(I, has, 2 sons)");
    assert_states("Ugo also has 2 sons in total.", "(Ugo, has, 2 sons)");
    assert_states("Ugo has a daughter, Ida, and 2 sons.", "(Ugo, has, 2 sons)");
    assert_states("Ugo and Ida have 2 sons.", "(Ida, has, 2 sons)");
    assert_states("Ida says Ugo has 2 sons.", "(Ugo, has, 2 sons)");
    assert_states("Each of Ugo's sisters has 2 sons.", "(Ugo.sister, has, 2 sons)");
    assert_states("Ugo has 3 boy cousins.", "(Ugo, has, 3 male cousins)");
    assert_states("Ugo's only child is Ida.", "(Ugo, has, 1 child)");
    assert_states("Ugo and Vic are brothers.", "(Ugo, brother, Vic)");
}

#[test]
fn parts_add_up_only_where_the_pack_says_that_they_do_not_overlap() {
    assert_proves("Ugo has 4 older sisters and a younger sister. How many sisters does Ugo have?", "5");
    let overlapping = "Ugo has 4 tall sisters and 2 clever sisters. How many sisters does Ugo have?";
    assert_eq!(solution(overlapping)["status"], "abstained");
}

const TEAMS: &str = r#"
format = 1
name = "teams"
about = "Who works for whom."

[type.employee]

[relation.report]
domain = "employee"
range = "employee"
reading = "{y} is {x}'s report"

[relation.manages]
domain = "employee"
range = "employee"
reading = "{x} manages {y}"
"#;

const TEAM_HINTS: &str = r#"
format = 1

[had]
employees = "reports"

[paraphrases]
leads = "manages"
"leads a team of #" = "has # reports"
"#;

#[test]
fn a_users_rewordings_are_applied_the_longest_first() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("pack.toml"), TEAMS).unwrap();
    std::fs::write(folder.path().join("guided.toml"), TEAM_HINTS).unwrap();
    let graph = |text: &str| {
        let problem = format!("{text} How many reports does Di have?");
        statements(&solution_with(&problem, &["--pack", folder.path().to_str().unwrap()]), 0)
    };
    for (text, line) in [
        ("Di leads a team of six.", "(Di, has, 6 reports)"),
        ("Di has 3 employees.", "(Di, has, 3 reports)"),
        ("Di leads Cy.", "(Di, manages, Cy)"),
        ("Di managed Cy.", "(Di, manages, Cy)"),
    ] {
        assert!(graph(text).contains(&line.to_owned()), "{text} {:?}", graph(text));
    }
    assert!(graph("Di's manager is Cy.").iter().all(|line| !line.contains("manages")));
}

#[test]
fn word_lists_with_bounds_and_stemming_of_their_own_still_load() {
    let built_in = include_str!("../../../prompts/guided/english.toml");
    let earlier = format!(
        "wholes = [\"them\"]\n{}\n[amounts]\nany = \"any\"\n[stemming]\nendings = [\"s\"]\n\
         [bounds]\n\"upwards of\" = [\"at least\", 1]\n",
        built_in.replace("name = \"I\"", "name = \"I\", narrator = true")
    );
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("guided")).unwrap();
    std::fs::write(folder.path().join("guided/english.toml"), earlier).unwrap();
    let problem = "Ugo has upwards of 2 sons. How many sons does Ugo have?";
    let graph = statements(&solution_with(problem, &["--prompts", folder.path().to_str().unwrap()]), 0);
    assert!(graph.contains(&"(Ugo, has, more than 2 sons)".to_owned()), "{graph:?}");
}

#[test]
fn a_sentence_that_a_count_leaves_out_draws_a_warning() {
    for rest in ["Two of them moved away.", "Last week he welcomed a baby."] {
        let solution = solution(&format!("Ugo has 3 sons. {rest} How many sons does Ugo have?"));
        assert!(warnings(&solution).iter().any(|warning| warning.contains(rest)), "{rest}");
    }
}

#[test]
fn without_a_graph_a_count_is_held_to_a_number() {
    let server = Server::replying([Response::text("{\"answer\": 12}")]).with_parameter_size("1.7B");
    let model = server.args("ollama");
    let arguments = ["solve", "How many months are in a year?", "--json", "--mode", "guided"].into_iter();
    let solution = run(arguments.chain(model.iter().map(String::as_str))).exits(1).json();
    assert_eq!((&solution["status"], &solution["answer"]), (&json!("unverified"), &json!("12")));
    assert_eq!(server.requests()[0].schema().unwrap()["properties"]["answer"]["type"], "number");
}
