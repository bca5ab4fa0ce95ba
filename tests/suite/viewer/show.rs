//! The `show` command.

use super::{CLEAR_SCREEN, MARKUP, assert_in_order, on_run, scripted_run};
use crate::support::{finish, triplecheck};

fn listed(args: &[&str]) -> Vec<String> {
    let rows = on_run("show", &[args, &["--json"]].concat()).exits(0).json_lines();
    rows.iter().map(|row| row["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn an_item_reads_from_its_problem_through_the_repair_to_the_result() {
    let text = on_run("show", &["repaired"]).exits(0).stdout;
    assert_in_order(
        &text,
        &[
            "s2  Bo is before Cy.",
            "B  Ann is before Cy.",
            "Round 1 of 2 ── conflict",
            "[new]",
            "3 | s2: (Bo, before, Ann)",
            "Feedback sent",
            "Round 2 of 2 ── proved: B",
            "- s2: (Bo, before, Ann)",
            "[fixed] conflict",
            "✓ B",
            "outcome  correct",
            "matches the text is not proved",
        ],
    );
}

#[test]
fn a_fault_that_is_repeated_stays() {
    let text = on_run("show", &["stuck", "--round", "2"]).exits(0).stdout;
    assert!(text.contains("[stayed]") && !text.contains("[new]") && !text.contains("Round 1"), "{text}");
}

#[test]
fn the_list_is_filtered_by_outcome_status_and_code() {
    assert_eq!(listed(&[]), ["repaired", "stuck"]);
    assert_eq!(listed(&["--outcome", "correct"]), ["repaired"]);
    assert_eq!(listed(&["--status", "Invalid,open"]), ["stuck"]);
    assert_eq!(listed(&["--code", "conflict"]), ["repaired"]);
    assert!(listed(&["--code", "conflict", "--status", "invalid"]).is_empty());
    assert!(on_run("show", &["--code", "conflcit"]).exits(0).stderr.contains("codes in this run: conflict"));
}

#[test]
fn control_characters_are_shown_and_not_obeyed() {
    let text = on_run("show", &["stuck", "--prompts"]).exits(0).stdout;
    assert!(text.contains(&format!("{MARKUP}␛[2J")), "{text}");

    // Colour is forced because plain output drops every escape sequence, and would hide a leak.
    let mut command = triplecheck();
    command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1").arg("show").arg(scripted_run());
    let coloured = finish(command.args(["stuck", "--prompts"]), "").exits(0).stdout;
    assert!(coloured.contains("\x1b[1m") && !coloured.contains(CLEAR_SCREEN));
    assert!(!finish(command.env("NO_COLOR", "1"), "").exits(0).stdout.contains('\x1b'));
    assert!(!finish(command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE"), "").exits(0).stdout.contains('\x1b'));
}

#[test]
fn a_wrong_call_names_its_cause() {
    for (args, message) in [
        (&["repared"][..], "did you mean \"repaired\"?"),
        (&["repaired", "--round", "3"], "there is no round 3; this item has 2"),
        (&["repaired", "--sample", "0"], "there is no sample 0"),
        (&["repaired", "--outcome", "wrong"], "cannot be used with"),
        (&["--status", "prooved"], "possible values"),
    ] {
        let outcome = on_run("show", args).exits(2);
        assert!(outcome.stderr.contains(message), "{outcome:?}");
    }
}
