//! Loading packs, their faults, and the `pack` commands.

use std::path::Path;

use triplecheck::{Checker, PackError, Packs, Status};

use crate::support::{finish, run, triplecheck};

const HEAD: &str = "format = 1\nname = \"own\"\n[relation.link]\n[relation.far]\n";

fn fault(rest: &str) -> PackError {
    Packs::new().add_text(&format!("{HEAD}{rest}")).unwrap_err()
}

fn checker(pack: &str) -> Checker {
    let mut packs = Packs::new();
    packs.add_text(pack).unwrap();
    Checker::new().with_packs(packs)
}

fn write(path: &Path, text: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}

#[test]
fn a_fault_has_its_line_and_a_fix() {
    let rule = |condition: &str, then: &str| format!("[[rule]]\nif = \"{condition}\"\nthen = \"{then}\"\n");
    let cases = [
        (rule("(x, link, y)", "(x, far, z)"), 7, "`z` is unsafe"),
        (rule("(x, link, y) and not (x, link, z)", "(x, far, y)"), 6, "`z` is unsafe"),
        (rule("(x, link, y) and not (y, far, x)", "(x, far, y)"), 6, "negation in a cycle"),
        (rule("(x, lnik, y)", "(x, far, y)"), 6, "no relation `lnik`"),
        (rule("(x, link, y) or (y, link, x)", "(x, far, y)"), 6, "cannot stand in a rule"),
        (
            format!("[relation.maybe]\nopen = true\n{}", rule("(x, link, y) and not (x, maybe, y)", "(x, far, y)")),
            8,
            "not fully known",
        ),
        ("[relation.near]\nsynonyms = [\"link\"]\n".to_owned(), 5, "already means"),
        ("[relation.near]\nsynonims = []\n".to_owned(), 6, "unknown field"),
        ("[[violation]]\ncode = \"c\"\nif = \"(x, link, y)\"\nmessage = \"{z}\"\n".to_owned(), 8, "placeholder {z}"),
        (
            "[[violation]]\ncode = \"c\"\nif = \"(x, link, y) and z > 1\"\nmessage = \"m\"\n".to_owned(),
            7,
            "`z` is unsafe",
        ),
    ];
    for (text, line, words) in cases {
        let fault = fault(&text);
        assert!(fault.line == line && fault.message.contains(words) && fault.fix.is_some(), "{text}: {fault}");
    }
}

#[test]
fn a_newer_format_is_refused() {
    let fault = Packs::new().add_text("format = 3\nname = \"own\"\nnovelty = true\n").unwrap_err();
    assert!(fault.message.contains("formats up to 2"), "{fault}");
}

#[test]
fn packs_that_build_on_each_other_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("a/pack.toml"), "format = 1\nname = \"a\"\nbuilds_on = [\"b\"]\n");
    write(&folder.path().join("b/pack.toml"), "format = 1\nname = \"b\"\nbuilds_on = [\"a\"]\n");
    let fault = Packs::new().add_path(folder.path()).unwrap_err();
    assert!(fault.line == 3 && fault.message.contains("a -> b -> a"), "{fault}");
}

#[test]
fn attributes_partitions_and_defaults_reach_the_solver() {
    let checker = checker(
        r#"format = 1
        name = "crew"
        [type.worker]
        partitions = [["junior", "senior"]]
        [relation.hours]
        domain = "worker"
        range = "integer"
        open = true
        min = 0
        max = 40
        [[violation]]
        code = "overworked"
        if = "(w, is_a, junior) and w.hours > 20"
        message = "{w} is junior, and works over 20 hours"
        [[default]]
        if = "(w, is_a, senior)"
        assume = "w.hours = 40"
        "#,
    );
    let answer = |graph: &str| checker.check(&format!("use crew\n{graph}"));
    assert_eq!(answer("(Una, is_a, worker)\nUna.hours > 30\nask (Una, is_a, ?)").answer.as_deref(), Some("senior"));
    assert_eq!(answer("([Una, Vic], is_a, junior)\nask max(Una.hours + Vic.hours)").answer.as_deref(), Some("40"));
    let assumed = answer("(Una, is_a, senior)\nask Una.hours");
    assert_eq!((assumed.status, assumed.defaults[0].text.as_str()), (Status::Assumed, "Una's hours is 40"));
    let conflict = &answer("(Una, is_a, junior)\n(Vic, is_a, senior)\n(Una, hours, 25)").diagnostics[0];
    assert_eq!((conflict.code.as_str(), conflict.lines.as_slice()), ("overworked", &[2, 4][..]));
}

#[test]
fn rules_can_build_on_relations_over_units() {
    let checker = checker(
        "format = 1\nname = \"estate\"\nbuilds_on = [\"kinship\"]\n[relation.heir]\nderived = true\n\
         [[rule]]\nif = \"(x, grandchild, y)\"\nthen = \"(x, heir, y)\"\n",
    );
    let verdict = checker.check("use estate\n(Una, son, Vic)\n(Wes, father, Vic)\nask (Una, heir, ?)");
    assert_eq!(verdict.answer.as_deref(), Some("Wes"), "{verdict:?}");
}

#[test]
fn a_pack_keeps_its_own_word_for_a_fallback_path() {
    let checker = checker(
        "format = 1\nname = \"clan\"\nbuilds_on = [\"kinship\"]\n[relation.great_aunt]\nformula = \"(x, aunt, y)\"\n",
    );
    for packs in ["use clan\nuse kinship_everyday", "use kinship_everyday\nuse clan"] {
        let verdict = checker.check(&format!("{packs}\n(Una, aunt, Vic)\nask (Una, great_aunt, Vic)"));
        assert_eq!(verdict.answer.as_deref(), Some("yes"), "{verdict:?}");
    }
}

#[test]
fn the_shipped_packs_pass_their_own_tests() {
    for folder in ["rules", "examples/expenses"] {
        let outcome = run(["pack", "test", &format!("{}/{folder}", env!("CARGO_MANIFEST_DIR"))]).exits(0);
        assert!(outcome.stdout.contains("ok ") && outcome.stdout.ends_with(" 0 failed\n"), "{}", outcome.stdout);
    }
}

#[test]
fn a_new_pack_works_and_is_found_in_each_place() {
    let folder = tempfile::tempdir().unwrap();
    let inside = |args: &[&str]| {
        finish(triplecheck().current_dir(&folder).env("XDG_CONFIG_HOME", folder.path().join("config")).args(args), "")
    };
    let graph = "use site_work\n(Roof, needs, Walls)\nask (Roof, waits_for, ?)\n";
    write(&folder.path().join("a.graph"), graph);
    write(&folder.path().join("elsewhere/b.graph"), graph);

    inside(&["pack", "new", "site-work"]).exits(0);
    assert!(inside(&["pack", "new", "site-work"]).exits(2).stderr.contains("exists already"));
    assert!(inside(&["pack", "test", "site-work"]).exits(0).stdout.contains("3 passed, 0 failed"));
    assert!(inside(&["pack", "list"]).exits(0).stdout.contains("site_work"));
    assert!(inside(&["pack", "show", "site_work"]).exits(0).stdout.contains("too-early"));
    assert_eq!(inside(&["check", "a.graph", "--json"]).json()["answer"], "Walls");
    assert_eq!(inside(&["check", "elsewhere/b.graph", "--json"]).json()["diagnostics"][0]["code"], "unknown-pack");
    inside(&["check", "elsewhere/b.graph", "--pack", "site-work"]).exits(0);
    inside(&["pack", "new", "config/triplecheck/packs/site_work"]).exits(0);
    inside(&["check", "elsewhere/b.graph"]).exits(0);

    write(
        &folder.path().join("site-work/tests.toml"),
        "[[test]]\nname = \"wrong\"\ngraph = \"(A, needs, A)\"\nstatus = \"consistent\"\n",
    );
    assert!(inside(&["pack", "test", "site-work"]).exits(1).stdout.contains("expected consistent, got conflict"));
}

#[test]
fn a_wording_with_of_follows_the_reading_of_a_pack() {
    let checker = checker(
        "format = 1\nname = \"shelf\"\n[relation.left]\nreading = \"{x} is somewhere left of {y}\"\n[relation.owner]\n",
    );
    let answer = |fact: &str, question: &str| checker.check(&format!("use shelf\n{fact}\nask {question}"));
    for wording in ["left", "is left of", "is_left_of", "is left"] {
        assert_eq!(answer(&format!("(jar, {wording}, tin)"), "(?, left, tin)").answer.unwrap(), "jar", "{wording}");
    }
    for wording in ["left_of", "has_left"] {
        let verdict = answer(&format!("(jar, {wording}, tin)"), "(?, left, tin)");
        assert!(
            verdict.diagnostics[0].fix.as_ref().unwrap().contains("(tin, left, jar) if tin is somewhere left of jar")
        );
    }
    assert_eq!(answer("(Una, is owner of, tin)", "(tin, owner, ?)").answer.unwrap(), "Una");
}

const RENTALS: &str = r#"
format = 1
name = "rentals"
open_names = true
[relation.km]
range = "integer"
properties = ["single-valued"]
[relation.taken]
range = "date"
[relation.deposit]
range = "number"
places = 2
open = true
min = 0.5
max = "$900.25"
[relation.band]
derived = true
[relation.due]
derived = true
[relation.fee]
derived = true
[relation.days]
range = "integer"
properties = ["single-valued"]
[[rule]]
if = "(c, km, k) and cost = round(k * 7.5%) and cost > 90"
then = "(c, band, High)"
[[rule]]
if = "(c, taken, d) and e = d + 1 month"
then = "(c, due, e)"
[[rule]]
if = "(c, days, d) and f = d * 0.25"
then = "(c, fee, f)"
[[violation]]
code = "worn-out"
if = "(c, km, k) and k > 5000000"
message = "{k} is too much"
"#;

#[test]
fn rules_calculate_with_exact_and_unknown_amounts() {
    let checker = checker(RENTALS);
    for (lines, answer) in [
        ("(Van, taken, 2023-01-31)\nask (Van, due, ?)", "2023-02-28"),
        ("(Van, km, 3)\nask [min(Van.deposit), max(Van.deposit)]", "0.5, 900.25"),
        ("(Van, km, one of 0..9000000000)\nask [truth(Van, band, High), max(Van.km)]", "unknown, 5000000"),
        ("(Van, km, one of 0..9000000000)\n(Van, band, High)\nask min(Van.km)", "1207"),
        ("(Van, km, one of 0..9000000000)\nnot (Van, band, High)\nask max(Van.km)", "1206"),
        ("(Van, days, one of 0..1500)\n(Van, fee, 20.25)\nask Van.days", "81"),
    ] {
        let verdict = checker.check(&format!("use rentals\n{lines}"));
        assert_eq!(verdict.answer.as_deref(), Some(answer), "{lines}: {:?}", verdict.diagnostics);
    }
    for (lines, code) in [
        ("(Van, km, one of 6000000..9000000)", "worn-out"),
        ("(Van, taken, 20230131)", "type-mismatch"),
        ("(Van, deposit, 1.005)", "type-mismatch"),
    ] {
        assert_eq!(checker.check(&format!("use rentals\n{lines}")).diagnostics[0].code, code, "{lines}");
    }
}
