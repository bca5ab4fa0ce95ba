//! All of a passage's questions in one call.

use serde_json::{Value, json};

use super::{codes, outcome, solve};
use crate::support::{Response, Server, fenced, finish, triplecheck};

const TEXT: &str = "Kit, Lou and Mo finish a race, with no ties. Kit beats Lou.";
const QUESTIONS: [&str; 3] =
    ["If Mo is first, who is second?", "If Mo is third, who is second?", "In how many ways can the race end?"];

const PASSAGE: &str = "s1: ([Kit, Lou, Mo], is_a, runner)
s1: (each runner, place, one of 1..3)
s1: (place, is, distinct)
s2: Kit.place < Lou.place";
const LINES: [&str; 3] =
    ["s3: assume (Mo, place, 1)\nask (?, place, 2)", "s3: assume (Mo, place, 3)\nask (?, place, 2)", "ask ways()"];

fn under(number: usize, lines: &str) -> String {
    format!("\n# question {number}\n{lines}")
}

fn sheet() -> String {
    (1..).zip(LINES).fold(PASSAGE.to_owned(), |sheet, (number, lines)| sheet + &under(number, lines))
}

fn solve_all(server: &Server) -> Vec<Value> {
    let questions = QUESTIONS.iter().flat_map(|question| ["--question", question]);
    let arguments: Vec<&str> = [TEXT, "--json", "--strict", "--together"].into_iter().chain(questions).collect();
    solve(server, &arguments).json_lines()
}

#[track_caller]
fn assert_all_right(solutions: &[Value]) {
    let outcomes: Vec<_> = solutions.iter().map(outcome).collect();
    assert_eq!(outcomes, ["Kit", "Lou", "3"].map(|answer| (Some(answer), "proved")), "{solutions:#?}");
}

#[test]
fn one_call_answers_all_however_the_reply_is_laid_out() {
    let fence_each = |(number, lines): (usize, &str)| format!("\n\n**Question {number}: next**\n{}", fenced(lines));
    for reply in [
        fenced(&sheet()),
        sheet(),
        fenced(&sheet().replace("# question", "Question")).replace('\n', "\r\n"),
        format!("## Passage\n{}{}", fenced(PASSAGE), (1..).zip(LINES).map(fence_each).collect::<String>()),
        format!("{}\nNo, wait.\n{}", fenced(&sheet().replace('<', ">")), fenced(&sheet())),
        format!("{}\nNote the rule\n{}", fenced(&sheet()), fenced("s2: Kit.place < Lou.place")),
    ] {
        let server = Server::replying([reply.as_str()]);
        assert_all_right(&solve_all(&server));
        assert_eq!(server.request_count(), 1, "{reply}");
    }
}

#[test]
fn only_the_failure_goes_back() {
    let server = Server::replying([fenced(&sheet().replace("ways()", "ways(")), fenced(&under(3, LINES[2]))]);
    let solutions = solve_all(&server);
    assert_all_right(&solutions);
    let prompt = server.requests()[1].prompt();
    assert!(
        prompt.contains(QUESTIONS[2]) && !prompt.contains("If Mo is") && !prompt.contains("(Mo, place"),
        "{prompt}"
    );
    let calls: Vec<usize> = solutions.iter().map(|solution| solution["calls"].as_array().unwrap().len()).collect();
    assert_eq!(calls, [1, 1, 2]);
}

#[test]
fn a_fault_of_the_passage_is_told_once_and_mended_for_all() {
    let server = Server::replying([fenced(&sheet().replace("Lou.place", "Lou.place)")), fenced(PASSAGE)]);
    assert_all_right(&solve_all(&server));
    let requests = server.requests();
    assert!(requests.len() == 2 && requests[1].last_message().contains("Question 1, 2, 3:"));
}

#[test]
fn a_supposition_among_the_passages_lines_gives_no_answer() {
    for stray in ["assume (Mo, place, 1)", "s3: (Mo, place, 1)", "(Mo, place, 1)", "(Mo, place, one of [1])"] {
        let leaking = sheet().replacen("\n# question", &format!("\n{stray}\n# question"), 1);
        let solutions = solve_all(&Server::replying([fenced(&leaking), fenced(PASSAGE)]));
        assert_eq!(codes(&solutions[2]["rounds"][0]["verdict"]), ["not-of-passage"], "{stray}");
        assert_all_right(&solutions);
    }
}

#[test]
fn a_missing_heading_does_not_join_two_questions() {
    let solutions = solve_all(&Server::replying([fenced(&sheet().replace("# question 2\n", "")), fenced(&sheet())]));
    assert_eq!(codes(&solutions[0]["rounds"][0]["verdict"]), ["no-graph"]);
    assert_all_right(&solutions);
}

#[test]
fn a_cut_off_reply_keeps_the_questions_that_it_finished() {
    let cut = format!("```\n{PASSAGE}{}{}", under(1, LINES[0]), under(2, "ask (?, place, 2)"));
    let rest = fenced(&(under(2, LINES[1]) + &under(3, LINES[2])));
    let solutions = solve_all(&Server::replying([Response::CutOff(cut), Response::text(rest)]));
    assert_all_right(&solutions);
    assert_eq!(codes(&solutions[1]["rounds"][0]["verdict"]), ["cut-off"]);
}

#[test]
fn a_revision_that_breaks_the_other_proofs_is_undone() {
    let open = sheet().replace("ask ways()", "ask Kit.place");
    let bent = fenced(&PASSAGE.replace("s2: Kit.place < Lou.place", "s2: (Mo, place, 2) and Kit.place < Lou.place"));
    let solutions = solve_all(&Server::replying([fenced(&open), bent]));
    assert_eq!(solutions.iter().map(|each| outcome(each).0).collect::<Vec<_>>(), [Some("Kit"), Some("Lou"), None]);
    assert!(solutions[2]["rounds"][1]["feedback"].as_str().unwrap().contains("undone"));
}

#[test]
fn one_question_may_be_unfit() {
    let server = Server::replying([fenced(&sheet().replace(LINES[1], "unfit \"unclear\""))]);
    let solutions = solve_all(&server);
    assert_eq!((&solutions[1]["unfit"], outcome(&solutions[2])), (&"unclear".into(), (Some("3"), "proved")));
    assert_eq!(server.request_count(), 1);
}

#[test]
fn a_run_counts_a_shared_call_once_and_resumes_and_replays() {
    let folder = tempfile::tempdir().unwrap();
    let item = |(question, answer)| format!("{}\n", json!({ "passage": TEXT, "question": question, "answer": answer }));
    let items: String = QUESTIONS.into_iter().zip(["Kit", "Lou", "3"]).map(item).collect();
    std::fs::write(folder.path().join("race.jsonl"), items).unwrap();
    let server = Server::replying([fenced(&sheet())]);
    let run = |line: &str, model: &[String]| {
        finish(triplecheck().current_dir(folder.path()).args(line.split(' ')).args(model), "").exits(0)
    };
    for _ in 0..2 {
        run("eval race.jsonl --together --out run", &server.args("openai"));
    }
    assert_eq!(server.request_count(), 1);
    run("replay run --out again", &[]);
    for name in ["run", "again"] {
        let report = run(&format!("report {name} --json"), &[]).json();
        let spend = ["calls", "input_tokens", "output_tokens"].map(|field| report["spend"][field].as_u64().unwrap());
        assert_eq!((&report["correct"], spend), (&3.into(), [1, 10, 5]), "{name}");
    }
}
