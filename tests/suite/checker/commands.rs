//! `check`, `explain`, `diff`, `derive` and `fmt`, through the binary.

use crate::support::{Outcome, run, run_with_input};

const SEATS: &str = "([oak, elm], is_a, tree)\n(each tree, plot, one of 1..3)\n";

fn diff(first: &str, second: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let paths = [("a", first), ("b", second)].map(|(name, text)| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name).display().to_string()
    });
    run(["diff", &paths[0], &paths[1], "--json"])
}

#[test]
fn exit_codes_follow_the_status() {
    run_with_input(["check", "-"], SEATS).exits(0);
    run_with_input(["check", "-"], format!("{SEATS}ask oak.plot")).exits(1);
    assert!(run(["check", "no-such.graph"]).exits(2).stderr.contains("no-such.graph"));
    assert!(run_with_input(["check", "-"], b"(a, b, c)\n(\xff, b, c)").exits(2).stderr.contains("line 2 is not UTF-8"));
    assert!(run_with_input(["check", "-", "--set-limit", "depth=1"], SEATS).exits(2).stderr.contains("nesting"));
}

#[test]
fn a_graph_saved_as_utf16_reads_like_any_other() {
    let text = format!("\u{feff}{SEATS}ask ways()\n").replace('\n', "\r\n");
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(run_with_input(["check", "-", "--json"], bytes).json()["answer"], "9");
}

#[test]
fn explain_goes_down_to_the_lines_or_shows_a_world() {
    let graph = "use kinship\n(Una, father, Vic)\n(Wes, is_a, male)\n(Vic, sister, Wyn)\nask (Una, ?, Wes)\n";
    let tree = run_with_input(["explain", "-", "(Una, aunt, Wyn)"], graph).exits(0).stdout;
    assert!(
        tree.starts_with("Wyn is Una's aunt")
            && tree.contains("line 2")
            && tree.contains("line 4")
            && !tree.contains("line 3"),
        "{tree}"
    );
    let doubt = run_with_input(["explain", "-", "(Una, uncle, Wes)", "--json"], graph).exits(1).json();
    assert_eq!((&doubt["result"], &doubt["possible"]), (&"fails".into(), &true.into()));
    assert!(run_with_input(["explain", "-", "(Una, ant, Wyn)"], graph).exits(1).stdout.contains("aunt"));
}

#[test]
fn diff_finds_equivalence_or_a_separating_world() {
    let rising = format!("{SEATS}oak.plot < elm.plot\n");
    let reworded = "([elm, oak], is_a, plant)\n(each plant, plot, one of [1, 2, 3])\nnot oak.plot >= elm.plot\n";
    assert_eq!(diff(&rising, reworded).exits(0).json()["result"], "equivalent");

    let found = diff(&rising, &format!("{SEATS}oak.plot <= elm.plot\n")).exits(1).json();
    assert_eq!((&found["allowed_by_first"], &found["broken_lines"]), (&false.into(), &serde_json::json!([3])));
    assert_eq!(found["world"]["edges"][0][2], found["world"]["edges"][1][2]);

    assert_eq!(diff(&rising, &rising.replace("plot", "row")).exits(1).json()["result"], "undecided");
    let family = |lines: &str| format!("use kinship\n{lines}\n");
    diff(&family("(Una, son, Vic)"), &family("(Vic, parent, Una) and (Vic, is_a, male)")).exits(0);
    assert_eq!(diff(&family("(Una, son, Vic)"), &family("(Vic, mother, Una)")).json()["result"], "different");
}

#[test]
fn derive_lists_only_what_is_certain() {
    let edges = run_with_input(["derive", "-"], "use kinship\n(Una, son, Vic)\n(Vic, daughter, Wyn)\n").exits(0).stdout;
    assert!(edges.contains("(Una, granddaughter, Wyn)") && edges.contains("(Wyn, grandparent, Una)"), "{edges}");
    assert!(!edges.contains("grandmother") && !edges.contains("grandfather"), "{edges}");
}

#[test]
fn fmt_prints_the_canonical_form_and_keeps_comments() {
    let messy = "- USE kinship // pack\n\n\n- s1: Una’s brother -[has]-> two sisters.\n";
    let canonical = "use kinship  # pack\n\ns1: (Una.brother, has, 2 sisters)\n";
    assert_eq!(run_with_input(["fmt", "-"], messy).exits(0).stdout, canonical);
    run_with_input(["fmt", "-", "--check"], messy).exits(1);
    run_with_input(["fmt", "-", "--check"], canonical).exits(0);

    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().to_str().unwrap();
    for (before, code, after) in [("(a, b\n", 1, "(a, b\n"), (messy, 0, canonical)] {
        std::fs::write(path, before).unwrap();
        run(["fmt", path, "--write"]).exits(code);
        assert_eq!(std::fs::read_to_string(path).unwrap(), after);
    }
}

#[test]
fn exported_smt2_gives_the_same_answers_and_keeps_names_in_comments() {
    let graph =
        "([\"a) (assert false\", b], is_a, t)\n(each t, p, one of 1..2)\n(p, is, distinct)\n(b, p, 1)\nask (?, p, 2)\n";
    let problem = run_with_input(["check", "-", "--emit", "smt2"], graph).exits(0).stdout;
    assert!(problem.lines().filter(|line| line.contains("assert false")).all(|line| line.starts_with(';')));
    let (premises, query) = problem.split_once("(check-sat)").unwrap();
    let solve = |text: String| {
        let solver = z3::Solver::new();
        solver.from_string(text);
        solver.check()
    };
    assert_eq!(solve(premises.to_owned()), z3::SatResult::Sat);
    assert_eq!(
        solve(premises.to_owned() + query.lines().find(|line| line.starts_with("(assert")).unwrap()),
        z3::SatResult::Unsat
    );
}

#[test]
fn a_greatest_value_comes_with_a_world_that_reaches_it() {
    let verdict = run_with_input(["check", "-", "--json"], format!("{SEATS}ask max(oak.plot - elm.plot)")).json();
    assert_eq!(verdict["worlds"][0]["edges"], serde_json::json!([["oak", "plot", "3"], ["elm", "plot", "1"]]));
}

#[test]
fn a_world_of_things_has_only_the_types_that_the_graph_mentions() {
    let outcome = run_with_input(["check", "-", "--json"], "use groups\n(Fern, group, Shelf) and (Fern, is_a, green)");
    let world = outcome.json()["worlds"][0].to_string();
    assert!(world.contains("green") && !world.contains("male"), "{world}");
}
