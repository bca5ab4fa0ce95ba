//! The inputs of `../shared/targets`, where that folder is present. Each says in words how it should be read.

use serde_json::{Value, json};
use triplecheck::reasoning::Problem;

use super::{Desk, assert_says, shared_targets};
use crate::support::{Server, fenced, run};

fn check(kind: &str, input: &Value) {
    let desk = Desk::new();
    desk.write("input", input.as_str().map_or_else(|| input.to_string(), str::to_owned));
    let item = || desk.items("input").remove(0);
    let refusal = || desk.run("data show input").exits(2).stderr;
    let text = input.as_str().unwrap_or_default();
    let problem = Problem::from_text(text);
    let solved =
        |reply: &str| desk.eval(&Server::replying([reply]), "input --rounds 1 --strict --json").exits(0).json();
    match kind {
        "options-dropped" => assert_says(&refusal(), "--field options=answers"),
        "class-index-as-key" => assert_eq!(item()["answer"], input["target_text"]),
        "option-labels-doubled" | "hf-columns-refused" => {
            assert_eq!((&item()["options"], &item()["answer"]), (&json!(["Pia", "Quin"]), &json!("A")));
        }
        "examples-wrapper-refused" => assert_eq!(item()["answer"], input["examples"][0]["target"]),
        "options-heading-as-question" => assert_eq!(item()["question"], "The person on the far left is"),
        "tight-labels-missed" | "text-joins-last-option" => assert_eq!(problem.options, ["Pia", "Quin"]),
        "false-options" => assert_eq!((problem.options.len(), problem.question.as_str()), (0, "Compute 4 # 6.")),
        "option-that-names-options" => assert_eq!(problem.options, ["Kit", "Lou", "Both (A) and (B)", "Mo"]),
        "weekday-abbreviation-split" => {
            let listed = run(["sentences", text]).exits(0).stdout;
            assert!(listed.contains("s3") && !listed.contains("s4"), "{listed}");
        }
        "draft-graph-in-other-thinking-tags" => {
            desk.write_lines("input", [json!({"problem": input["problem"], "answer": 6})]);
            assert_eq!(solved(input["reply"].as_str().unwrap())["proof_precision"]["count"], 1);
        }
        "empty-option-cell" => assert_says(&refusal(), "option A is empty"),
        "story-as-a-list" => assert_eq!(item()["passage"], "A is left of B.\nB is left of C."),
        "hyphen-in-text-key" => assert_eq!(solved(&fenced("(A, place, upper_left)\nask A.place"))["correct"], 1),
        _ => panic!("no check is written for the kind {kind}"),
    }
}

#[test]
fn the_shared_inputs_are_read_as_expected() {
    for case in shared_targets("inputs.jsonl").unwrap_or_default() {
        println!("{case}");
        check(case["kind"].as_str().unwrap(), &case["input"]);
    }
}
