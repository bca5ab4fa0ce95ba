//! What the checker's findings change.

use serde_json::json;

use super::{answering, solve, statements};
use crate::support::run;

#[test]
fn a_conflict_brings_in_the_runner_up() {
    let problem = "Ed has no sons. Leo took Ed and his son Max fishing. How is Leo related to Max?";
    let server = answering(&[("male or female?", "male"), ("Max is the son of whom?", "Ed")]);
    let solution = solve(&server, problem, &[]);
    assert_eq!(solution["rounds"][0]["verdict"]["status"], "conflict");
    assert!(statements(&solution, 1).contains(&"(Leo, son, Max)".to_owned()));
    assert!(solution["rounds"][0]["feedback"].as_str().unwrap().contains("Leo (instead of Ed)"));
    assert_eq!(solution["answer"], "father");

    assert_eq!(solve(&server, problem, &["--feedback", "none"])["status"], "abstained");
}

#[test]
fn an_open_question_is_asked_about_again_with_more_text() {
    let problem = "Jill took her daughter to the zoo. Amy loved it. How is Amy related to Jill?";
    let server = answering(&[("male or female?", "female"), ("Who is Jill's daughter?", "Amy")]);
    let solution = solve(&server, problem, &[]);
    assert_eq!(solution["rounds"][0]["verdict"]["status"], "open");
    assert_eq!(solution["answer"], "daughter");
    assert!(server.requests().last().unwrap().last_message().contains("Amy loved it."));
}

#[test]
fn an_article_means_exactly_one_only_where_the_question_needs_that() {
    let problem = "Una has 2 sons and a daughter. How many children does Una have?";
    let solution = solve(&answering(&[("male or female?", "female")]), problem, &[]);
    assert!(statements(&solution, 0).contains(&"(Una, has, at least 1 daughter)".to_owned()));
    assert!(solution["rounds"][0]["feedback"].as_str().unwrap().contains("exactly 1"));
    assert_eq!(solution["answer"], "3");
}

#[test]
fn an_open_question_does_not_overturn_a_clear_choice() {
    let server = answering(&[("male or female?", "male"), ("Max is the son of whom?", "Ed")]);
    // Were Ed a woman, "his" would be Leo's, and the question would have an answer.
    for opening in ["", "Leo and Ed are men. "] {
        let problem = format!("{opening}Leo took Ed and his son Max fishing. How is Leo related to Max?");
        assert_eq!(solve(&server, &problem, &[])["status"], "abstained", "{problem}");
    }
}

#[test]
fn neither_the_numbers_nor_the_question_are_bent_to_get_a_proof() {
    let script = &[("How many sons?", "0"), ("number of what?", "sisters"), ("male or female?", "female")];
    for problem in [
        "Una has 0 sons and 3 daughters. How many sisters does Una's son have?",
        "Una has 2 sons. How many sisters does Una's son have?",
    ] {
        let solution = solve(&answering(script), problem, &[]);
        assert_eq!(
            (&solution["status"], solution["rounds"].as_array().unwrap().len()),
            (&json!("abstained"), 1),
            "{problem}"
        );
    }
}

#[test]
fn the_control_calls_no_model_and_depends_on_its_seed_alone() {
    let server = answering(&[]);
    let graph = |seed: u32| {
        let problem = "Kim has 4 sons and 2 daughters. How many sisters does Kim's son have?";
        statements(&solve(&server, problem, &["--mode", "random", "--seed", &seed.to_string()]), 0)
    };
    assert_eq!(graph(0), graph(0));
    assert!((1..8).any(|seed| graph(seed) != graph(0)));
    assert_eq!(server.request_count(), 0);
}

#[test]
fn any_jumble_of_words_ends_in_a_status() {
    use rand::seq::IndexedRandom;
    use rand::{Rng, SeedableRng};
    const WORDS: &str = "Ann Bo Zoë 's ' her his she he they their who whose is are not has have and or , . ; - : of to \
        the a one 2 no sister sisters son sons mother before by named girl male half if besides how many ? İ \" #";
    const QUESTIONS: [&str; 4] =
        ["How many sons does her sister have?", "How is Ann related to Bo?", "Who is Bo's son?", ""];
    let words: Vec<&str> = WORDS.split_whitespace().collect();
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(7);
    let items = (0..60).map(|id| {
        let text: Vec<&str> = (0..random.random_range(1..14)).map(|_| *words.choose(&mut random).unwrap()).collect();
        json!({"id": id.to_string(), "question": format!("Ann {}. {}", text.join(" "), QUESTIONS[id % 4]), "answer": "1"}).to_string() + "\n"
    });
    let folder = tempfile::tempdir().unwrap();
    let (data, out) = (folder.path().join("jumble.jsonl"), folder.path().join("run"));
    std::fs::write(&data, items.collect::<String>()).unwrap();
    let (data, out) = (data.to_str().unwrap(), out.to_str().unwrap());
    run(["eval", data, "--method", "random-choice", "--feedback", "none", "--pack", "kinship", "--out", out]).exits(0);
    let records = std::fs::read_to_string(folder.path().join("run/items.jsonl")).unwrap();
    assert_eq!(records.lines().filter(|record| record.contains("\"solution\":{")).count(), 60);
}
