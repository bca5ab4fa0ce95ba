//! Packs of format 2: their faults, the clauses that a verdict cites, and what `pack test` finds in them.

use triplecheck::{Checker, Packs};

use crate::support::{finish, triplecheck};

const LIBRARY: &str = include_str!("cases/library.toml");
const HEAD: &str = r#"format = 2
name = "own"
fact.age = { of = "guest", values = "0..120" }
fact.room = { of = "guest", values = "[single, double]" }
fact.stars = { of = "hotel", values = "1..5" }
value.price = { of = "guest", values = "0..900" }
value.tax = { of = "guest", values = "0..900" }
"#;

fn checker(pack: &str) -> Checker {
    let mut packs = Packs::new();
    packs.add_text(pack).unwrap();
    Checker::new().with_packs(packs)
}

/// Clauses are separated by `|`, and their keys by `;`. They get the ids 1, 2 and so on.
fn policy(clauses: &str) -> String {
    let clause = |(id, keys): (usize, &str)| format!("[[clause]]\nid = '{id}'\n{}\n", keys.replace(';', "\n"));
    HEAD.to_owned() + &(1..).zip(clauses.split('|')).map(clause).collect::<String>()
}

fn pack_test(pack: &str, flags: &[&str]) -> crate::support::Outcome {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("pack.toml"), pack).unwrap();
    finish(triplecheck().args(["pack", "test"]).arg(folder.path()).args(flags), "")
}

#[test]
fn a_slip_in_a_clause_is_refused_with_its_line_and_a_fix() {
    let cases = [
        ("if = 'agee > 3'; then = 'price = 1'", 10, "`agee` is no fact"),
        ("if = 'stars > 3'; then = 'price = 1'", 10, "belongs to the type `hotel`"),
        ("if = 'age = double'; then = 'price = 1'", 10, "can never be `double`"),
        ("then = 'age = 1'", 10, "is a fact"),
        ("then = 'price'", 10, "is not yes or no"),
        ("then = 'price > 1'", 10, "decides no value"),
        ("then = 'price = 1 and price = 2'", 10, "given twice"),
        ("if = 'age > 3'", 9, "decides nothing"),
        ("gives = 'price'; by = ['age']; rows = [[1, 2, 3]]", 12, "has 3 cells"),
        ("then = 'price = 1'; overrides = ['7']", 11, "no clause 7"),
        ("then = 'price = 1'; overrides = ['2'] | then = 'tax = 1'", 11, "decides none of the values"),
        ("then = 'price = 1'; overrides = ['2'] | then = 'price = 2'; overrides = ['1']", 9, "in turn"),
        ("then = 'price = price + 1'", 6, "worked out from itself"),
    ];
    for (clauses, line, words) in cases {
        let fault = Packs::new().add_text(&policy(clauses)).unwrap_err();
        assert!(fault.line == line && fault.message.contains(words) && fault.fix.is_some(), "{clauses}: {fault}");
    }
    let older = Packs::new().add_text(&HEAD.replace("format = 2", "format = 1")).unwrap_err();
    assert!(older.message.contains("need format 2"), "{older}");
}

#[test]
fn clauses_may_share_a_line() {
    let usual = "{ id = '1', if = 'age < 12', then = 'price = 40', else = 'price = 80' }";
    let exception = "{ id = '2', if = 'age < 2', then = 'price = 0', overrides = ['1'] }";
    let checker = checker(&format!("{HEAD}clause = [{usual}, {exception}]"));
    let price = |age| checker.check(&format!("use own\n(Kit, age, {age})\nask Kit.price")).answer.unwrap();
    assert_eq!([1, 5, 30].map(price), ["0", "40", "80"]);
}

#[test]
fn a_verdict_cites_the_clauses_that_decide_and_no_others() {
    let cited = |facts: &str| {
        let verdict = checker(LIBRARY).check(&format!("use library\n(L, borrower, Ann) and {facts}\nask L.fine"));
        verdict.clauses.into_iter().map(|citation| citation.explanation).collect::<Vec<_>>()
    };
    assert_eq!(cited("Ann.child and L.days_late < 9"), ["L's fine is 0, by 3 (a child), which overrides 2"]);
    assert_eq!(cited("not Ann.child and (L, kind, book)"), ["L's rate is 2, by 1 (kind book)", "L's fine is set by 2"]);
    let in_doubt = [
        "In some worlds L's fine is 0, by 3 (a child), which overrides 2",
        "In some worlds L's fine is 10, by 4, which overrides 2 and 3",
    ];
    assert_eq!(cited("Ann.child"), in_doubt);
    let summed =
        checker(LIBRARY).check("use library\n(L, borrower, Ann) and (M, borrower, Bo) and Ann.child\nask Ann.blocked");
    assert_eq!(summed.clauses.iter().map(|citation| citation.subject.as_str()).collect::<Vec<_>>(), ["L", "L", "Ann"]);
}

#[test]
fn a_fact_that_is_asked_for_has_no_turning_points() {
    let verdict = Checker::new().check("(Kim, hat, one of [red, blue])\nask Kim.hat");
    assert_eq!((verdict.missing_facts[0].name.as_str(), verdict.turning_points.len()), ("Kim's hat", 0));
}

#[test]
fn a_long_chain_of_values_is_worked_out_once_each() {
    let mut pack = policy("then = 'price = age and tax = v40'")
        + "[value.v0]\nof = 'guest'\nvalues = '0..900'\n[[clause]]\nid = 'a'\nthen = 'v0 = 1'\n";
    for (earlier, stage) in (0..40).zip(1..) {
        pack += &format!("[value.v{stage}]\nof = 'guest'\nvalues = '0..900'\n");
        pack += &format!("[[clause]]\nid = 'a'\nthen = 'v{stage} = v{earlier} + v{earlier} - v{earlier} + 1'\n");
    }
    assert_eq!(checker(&pack).check("use own\n(Ann, age, 3)\nask Ann.tax").answer.as_deref(), Some("41"));
}

#[test]
fn pack_test_reports_idle_rules_clashes_and_gaps() {
    let pack = policy(
        "gives = 'price'; by = ['age']; rows = [['< 18', 10], ['< 12', 5], ['> 18', 20]] \
        | if = 'age > 200'; then = 'tax = 3' | if = 'age > 70'; then = 'tax = 1' \
        | if = 'age > 60'; then = 'tax = 0'; overrides = ['3'] | if = 'room = single'; then = 'tax = 2' \
        | if = 'room = double and age <= 60'; then = 'tax = 4'",
    );
    let outcome = pack_test(&pack, &[]);
    let expected = [
        "clause 1 never decides `price`: earlier rows",
        "no clause decides the guest's price. One such case: the guest's age is 18",
        "clause 2 never decides `tax`: no facts meet",
        "clause 3 never decides `tax`: it is always overridden by 4",
        "clauses 4 and 5 disagree on the guest's tax",
        "0 failed, 5 warnings",
    ];
    assert!(expected.iter().all(|words| outcome.stdout.contains(words)), "{}", outcome.stdout);
    assert!(outcome.stdout.contains("clause-never-applies") && outcome.stdout.contains("pack.toml:12: "));
    assert_eq!((outcome.code, pack_test(&pack, &["--strict"]).code), (0, 1));
    let travel = finish(
        triplecheck().args(["pack", "test", "--strict", concat!(env!("CARGO_MANIFEST_DIR"), "/examples/travel")]),
        "",
    );
    assert_eq!(travel.code, 0, "{}", travel.stdout);
}

#[test]
fn the_tutorial_says_what_the_checker_does() {
    let page = include_str!("../../../docs/policies.md");
    let blocks: Vec<&str> = page.split("```").skip(1).step_by(2).collect();
    let pack = blocks[0].strip_prefix("toml").unwrap();
    let (heavy, unweighed) = (checker(pack).check(blocks[1]), checker(pack).check(blocks[2]));
    assert_eq!(heavy.answer.as_deref(), Some("200"));
    for said in [&heavy.clauses[0].explanation, &unweighed.diagnostics[1].message] {
        assert!(page.contains(&format!("`{said}`")), "{said}");
    }
    assert!(heavy.reasons.iter().any(|reason| reason.text.contains("whoever owns it")));
    assert!(pack_test(&pack.replace("overrides", "# "), &[]).stdout.contains("warning[clashing-clauses]"));
}

#[test]
fn a_rule_that_fails_only_for_want_of_a_number_says_so() {
    let checker = checker(
        r#"format = 1
        name = "ride"
        relation.age = { range = "integer", properties = ["single-valued"] }
        relation.height = { range = "integer", properties = ["single-valued"] }
        relation.fits.derived = true
        relation.rides.derived = true
        rule = [
            { if = "(x, height, h) and h >= 120", then = "(x, fits, Seat)" },
            { if = "(x, age, a) and a >= 8 and (x, fits, Seat)", then = "(x, rides, Coaster)" },
        ]"#,
    );
    let warnings = |facts: &str| {
        let verdict = checker.check(&format!("use ride\n{facts}\nask (Kim, rides, Coaster)"));
        assert_eq!(verdict.answer.as_deref(), Some("no"));
        verdict.diagnostics.into_iter().map(|warning| warning.message).collect::<Vec<_>>()
    };
    assert_eq!(warnings("(Kim, age, 9)"), ["this is `no` only because no line gives Kim's height"]);
    assert_eq!(warnings("(Kim, height, 130)"), ["this is `no` only because no line gives Kim's age"]);
    assert!(warnings("(Kim, age, 5)").is_empty() && warnings("(Kim, height, 90)").is_empty());
}

#[test]
fn validate_refuses_a_policy_rather_than_take_an_unknown_for_false() {
    let travel = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/travel");
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("trips.csv"), "Trip,start,2025-03-01\n").unwrap();
    let outcome =
        finish(triplecheck().arg("validate").arg(folder.path().join("trips.csv")).args(["--pack", travel]), "");
    assert!(outcome.code == 2 && outcome.stderr.contains("under a policy"), "{}", outcome.stderr);
}
