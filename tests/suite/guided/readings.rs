//! What the first graph says, given the model's answers.

use super::{answering, solve, statements};

fn first_graph(problem: &str, script: &'static [(&str, &str)]) -> Vec<String> {
    statements(&solve(&answering(script), problem, &["--feedback", "none"]), 0)
}

#[test]
fn the_model_chooses_the_numbers_and_the_question() {
    let problem = "Iris has four sons and two daughters. She asks: how many sisters does her son have?";
    let server = answering(&[("How many sons?", "four"), ("the number of what?", "sisters")]);
    let solution = solve(&server, problem, &[]);
    assert_eq!(
        statements(&solution, 0),
        ["(Iris, has, 4 sons)", "(Iris, has, 2 daughters)", "(Iris, is_a, female)", "ask (Iris.son, has, ? sisters)"]
    );
    assert_eq!((&solution["status"], &solution["answer"]), (&"proved".into(), &"2".into()));
    assert_eq!(server.request_count(), 2, "no call where there is one choice");
}

#[test]
fn an_unnamed_person_is_a_path_that_later_clauses_speak_of() {
    let graph = first_graph(
        "The father of Ugo has one sister, who is childless and who has 3 nieces and nephews; she has 1 brother. \
         How many siblings does Ugo have?",
        &[("Ugo: male or female?", "male")],
    );
    let aunt = "Ugo.father.sister";
    for line in ["0 children", "3 nieces or nephews", "1 brother"] {
        assert!(graph.contains(&format!("({aunt}, has, {line})")), "{graph:?}");
    }
    assert!(graph.contains(&"(Ugo, is_a, male)  # going by the name".to_owned()), "{graph:?}");
}

#[test]
fn named_people_are_linked_in_every_word_order() {
    for sentence in [
        "Vic is Una's brother.",
        "Vic is a brother of Una.",
        "Una's brother is Vic.",
        "Una phoned her brother Vic.",
        "Una has a brother whose name is Vic.",
        "Una misses her brother. His name is Vic.",
        "Una asked her brother, Vic, if it would rain.",
        "Una went to her brother Vic's house.",
        "Vic is the brother of Eve and Una.",
        "Una gave Vic, her brother, a book.",
        "una’s brother is Vic.",
    ] {
        let script =
            &[("Una: male or female?", "female"), ("Vic: male or female?", "male"), ("Who is Una's brother?", "Vic")];
        let graph = first_graph(&format!("{sentence} How is Vic related to Una?"), script);
        assert!(graph.contains(&"(Una, brother, Vic)".to_owned()), "{sentence} {graph:?}");
        assert_eq!(graph.last().unwrap(), "ask (Una, ?, Vic)");
    }
}

#[test]
fn the_model_says_whose_relative_it_is() {
    let script = &[("male or female?", "male"), ("Max is the son of whom?", "Ed")];
    let graph = first_graph("Leo took Ed and his son Max fishing. What is Max to Ed?", script);
    assert!(graph.contains(&"(Ed, son, Max)".to_owned()), "{graph:?}");
}

#[test]
fn someone_known_only_by_a_type_is_named_after_it() {
    let graph = first_graph("A woman has 3 sons. How many children does the woman have?", &[]);
    assert_eq!(graph, ["(Woman, is_a, female)", "(Woman, has, 3 sons)", "ask (Woman, has, ? children)"]);
}

#[test]
fn a_missing_full_stop_between_two_names_still_ends_the_clause() {
    let problem = "Una met her son Vic Eve met her son Max. How is Vic related to Eve?";
    let graph = first_graph(problem, &[("male or female?", "female")]);
    assert!(graph.contains(&"(Eve, son, Max)".to_owned()), "{graph:?}");
}

#[test]
fn bounds_and_adjectives_never_become_exact_counts() {
    let script = &[("male or female?", "female")];
    for (sentence, line) in [
        ("Una has more than 2 sons.", "(Una, has, more than 2 sons)"),
        ("Una has two older sons.", "(Una, has, at least 2 sons)"),
        ("Una does not have any sons.", "(Una, has, 0 sons)"),
        ("Una has a 5 year old son.", "(Una, has, at least 1 son)"),
        ("Una does not have 2 sons.", "# Not read, in s1: Una does not have 2 sons."),
        ("Una has 2 more sons than Eve.", "# Not read, in s1: Una has 2 more sons than Eve."),
        ("Una has 2 sons besides Ed.", "# Not read, in s1: Una has 2 sons besides Ed."),
        ("Una wants 2 sons.", "# Not read, in s1: Una wants 2 sons."),
        ("If it rains, Una has 2 sons.", "# Not read, in s1: Una has 2 sons."),
    ] {
        let graph = first_graph(&format!("{sentence} How many sons does Una have?"), script);
        assert!(graph.iter().any(|own| own.starts_with(line)), "{sentence} {graph:?}");
        assert!(!graph.contains(&"(Una, has, 2 sons)".to_owned()), "{sentence} {graph:?}");
    }
}

#[test]
fn a_question_that_cannot_be_written_whole_gets_no_graph() {
    for problem in [
        "Una has 2 sons and 1 daughter. How many more sons than daughters does Una have?",
        "Una has 2 sons. How many half-brothers does her son have?",
        "Una has 2 sons. How many older sons does Una have?",
        "Una has 2 sons. How many sons does Una's neighbour have?",
        "Una is Vic's sister. What did Una give to Vic?",
        "Five talks are held in a row. The first is before lunch. Which one of the following could be true?",
        "All ravens are black. Is this bird a raven?",
    ] {
        let server = answering(&[]);
        let solution = solve(&server, problem, &[]);
        assert_eq!((&solution["status"], server.request_count()), (&"abstained".into(), 0), "{problem}");
    }
}

const STAFF: &str = r#"
format = 1
name = "staff"
about = "Who answers to whom."

[type.employee]

[relation.boss]
domain = "employee"
range = "employee"
reading = "{y} supervises {x}"

[relation.mentor]
domain = "employee"
range = "employee"
"#;

#[test]
fn a_users_pack_needs_no_hints() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("pack.toml"), STAFF).unwrap();
    let pack = ["--pack", folder.path().to_str().unwrap()];
    let problem = "Cy is supervised by Di. Di's mentor is Flo. Who supervises Cy?";
    let solution = solve(&answering(&[("Someone supervises who?", "Cy")]), problem, &pack);
    let graph = statements(&solution, 0);
    for line in ["(Cy, is_a, employee)", "(Cy, boss, Di)", "(Di, mentor, Flo)", "ask (Cy, boss, ?)"] {
        assert!(graph.contains(&line.to_owned()), "{line} {graph:?}");
    }
    assert_eq!(solution["answer"], "Di");
}

#[test]
fn a_packs_hints_are_used_and_their_faults_are_named() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("pack.toml"), STAFF).unwrap();
    let hints = folder.path().join("guided.toml");
    let server = answering(&[]);
    let problem = "Di's coach is Flo. Who is Di's mentor?";
    let pack = ["--pack", folder.path().to_str().unwrap()];

    std::fs::write(&hints, "\u{feff}format = 1\r\n\r\n[paraphrases]\r\nCoach = \"mentor\"\r\n").unwrap();
    assert_eq!(solve(&server, problem, &pack)["answer"], "Flo");

    for (text, complaint) in [("format = 2", "has format 2"), ("format = 1\nexample = []", "unknown field `example`")] {
        std::fs::write(&hints, text).unwrap();
        let model = server.args("ollama");
        let outcome =
            crate::support::run(["solve", problem].into_iter().chain(pack).chain(model.iter().map(String::as_str)));
        assert!(outcome.stderr.contains("guided.toml") && outcome.stderr.contains(complaint), "{}", outcome.stderr);
    }
}
