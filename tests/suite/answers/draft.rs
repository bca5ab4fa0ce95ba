//! A model writes a pack, and the findings go back.

use std::path::Path;

use super::{PACK, POLICY, texts};
use crate::support::{Outcome, Response, Server, fenced, finish, triplecheck};

const TESTS: &str = r#"[[test]]
name = "a student"
graph = "(H, student, yes) and (H, days, 6)\nask [H.price, H.deposit]"
status = "proved"
answer = "48, yes"
"#;

const CARE: &str = "[[clause]]\nid = \"4\"\ntext = \"Bicycle hire. Please ride with care.\"\n";

fn reply(pack: &str) -> String {
    format!("pack.toml:\n```toml\n{pack}\n{CARE}```\nAnd the tests:\n{}", fenced(TESTS))
}

fn draft(folder: &Path, server: &Server, flags: &[&str]) -> Outcome {
    std::fs::write(folder.join("bikes.txt"), format!("\u{feff}{}", POLICY.replace('\n', "\r\n"))).unwrap();
    finish(
        triplecheck().current_dir(folder).args(["pack", "draft", "bikes.txt"]).args(server.args("openai")).args(flags),
        "",
    )
}

#[test]
fn a_sound_draft_takes_one_call_and_lists_what_no_rule_covers() {
    for text in [reply(PACK), fenced(&format!("{PACK}{CARE}{TESTS}")).replace('\n', "\r\n")] {
        let (folder, server) = (tempfile::tempdir().unwrap(), Server::replying([text]));
        let result = draft(folder.path(), &server, &["--json"]).exits(0).json();
        assert_eq!(texts(&result["uncovered"], "text"), ["Bicycle hire", "Please ride with care."]);
        assert_eq!(server.request_count(), 1, "{result:#}");
        finish(triplecheck().current_dir(folder.path()).args(["pack", "test", "bikes", "--strict"]), "").exits(0);
        assert!(draft(folder.path(), &server, &[]).exits(2).stderr.contains("exists already"));
    }
}

#[test]
fn each_kind_of_fault_goes_back_and_one_file_may_be_revised_alone() {
    for (old, new, told) in [
        ("rate = $8\"", "rate = $9\"", "expected the answer 48, yes, got 54, yes"),
        ("rate * days", "rate * weeks", "price = rate * weeks"),
        ("name = \"bikes\"", "name = \"cycles\"", "name = \"bikes\""),
        ("Students pay $8", "Pupils pay $8", "Pupils pay $8 a day instead."),
        (" Students pay $8 a day instead.", "", "no clause quotes \"Students pay"),
        ("else = \"rate = $12.50\"", "", "undecided-case"),
    ] {
        let server = Server::replying([reply(&PACK.replace(old, new)), fenced(&format!("{PACK}\n{CARE}"))]);
        let folder = tempfile::tempdir().unwrap();
        draft(folder.path(), &server, &[]).exits(0);
        let requests = server.requests();
        assert!(
            requests.len() == 2 && requests[1].last_message().contains(told),
            "{}",
            requests.last().unwrap().last_message()
        );
        assert!(std::fs::read_to_string(folder.path().join("bikes/pack.toml")).unwrap().starts_with(PACK));
    }
}

#[test]
fn the_best_draft_is_kept_with_its_errors() {
    let failing = reply(&PACK.replace("rate = $8\"", "rate = $9\""));
    let replies = [failing.into(), fenced("format = 2\n[broken").into(), Response::CutOff(format!("```\n{PACK}"))];
    let folder = tempfile::tempdir().unwrap();
    let outcome = draft(folder.path(), &Server::replying(replies), &[]).exits(1);
    assert!(outcome.stdout.contains("0 of 1 tests pass") && outcome.stderr.contains("--max-tokens"), "{outcome:#?}");
    assert!(std::fs::read_to_string(folder.path().join("bikes/pack.toml")).unwrap().contains("rate = $9"));
}

#[test]
fn a_gap_of_the_policy_itself_may_stand() {
    let server =
        Server::replying([reply(&PACK.replace("else = \"rate = $12.50\"", "")), "Nothing should change.".to_owned()]);
    let shown = draft(tempfile::tempdir().unwrap().path(), &server, &[]).exits(0).stdout;
    assert!(shown.contains("Warnings\n  - undecided-case") && server.request_count() == 2, "{shown}");
}

#[test]
fn the_pack_that_the_prompt_teaches_with_is_sound() {
    let guide = include_str!("../../../prompts/draft/system.j2");
    let blocks: Vec<&str> = guide.split("```toml").skip(1).map(|block| block.split("```").next().unwrap()).collect();
    let folder = tempfile::tempdir().unwrap();
    for (file, text) in ["pack.toml", "tests.toml"].into_iter().zip(blocks) {
        std::fs::write(folder.path().join(file), text).unwrap();
    }
    let shown = finish(triplecheck().args(["pack", "test", "--strict"]).arg(folder.path()), "").exits(0).stdout;
    assert!(shown.contains("2 passed"), "{shown}");
}
