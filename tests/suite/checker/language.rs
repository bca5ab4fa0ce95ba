//! What graphs mean, and what the checker says of faulty ones. The cases are in `cases/`.
//!
//! A case starts with `=== STATUS`, optionally followed by its answer. Lines that start with `#>` state what a diagnostic
//! must be: its code, `@` and its exact lines, then `~` and words of its message or fix. A case with none must draw no warning.

use triplecheck::{Checker, Detail, Packs, Severity, Verdict};

fn expect_diagnostic(verdict: &Verdict, expectation: &str) -> Result<(), String> {
    let (head, words) = expectation.split_once('~').unwrap_or((expectation, ""));
    let (code, lines) = head.split_once('@').unwrap_or((head, ""));
    let lines: Vec<usize> = lines.split_whitespace().map(|line| line.parse().unwrap()).collect();
    let found = verdict.diagnostics.iter().any(|diagnostic| {
        let text = format!("{} {}", diagnostic.message, diagnostic.fix.as_deref().unwrap_or_default());
        diagnostic.code == code.trim() && (lines.is_empty() || diagnostic.lines == lines) && text.contains(words.trim())
    });
    if found { Ok(()) } else { Err(format!("no diagnostic like `{expectation}`")) }
}

fn run_case(checker: &Checker, case: &str) -> Result<(), String> {
    let (header, graph) = case.split_once('\n').unwrap();
    let (status, answer) = header.split_once(' ').map_or((header, None), |(status, answer)| (status, Some(answer)));
    let verdict = checker.check_in(graph, Detail::Drawn);
    let expectations: Vec<&str> = graph.lines().filter_map(|line| line.strip_prefix("#>")).collect();
    let brief = checker.check_in(graph, Detail::Brief);
    let outcome =
        if [&verdict, &brief].iter().any(|own| (own.status.as_str(), own.answer.as_deref()) != (status, answer)) {
            Err(format!("got {} {:?}", verdict.status, verdict.answer))
        } else if expectations.is_empty() && verdict.diagnostics.iter().any(|own| own.severity == Severity::Warning) {
            Err("an unexpected warning".to_owned())
        } else {
            expectations.iter().try_for_each(|expectation| expect_diagnostic(&verdict, expectation))
        };
    outcome.map_err(|fault| format!("=== {case}{fault}: {:#?}", verdict.diagnostics))
}

fn run_cases(text: &str) {
    run_cases_with(&Checker::new().with_limits(super::unhurried()), text);
}

fn run_cases_with(checker: &Checker, text: &str) {
    let cases: Vec<&str> = text.split("=== ").skip(1).collect();
    let failures: Vec<String> = cases.iter().filter_map(|case| run_case(checker, case).err()).collect();
    assert!(!cases.is_empty() && failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn constructs_have_their_meaning() {
    run_cases(include_str!("cases/meaning.txt"));
}

#[test]
fn values_are_exact() {
    run_cases(include_str!("cases/values.txt"));
}

#[test]
fn answers_have_any_shape() {
    run_cases(include_str!("cases/answers.txt"));
}

#[test]
fn an_open_world_has_things_without_names() {
    let mut packs = Packs::new();
    packs.add_text(include_str!("cases/aviary.toml")).unwrap();
    run_cases_with(&Checker::new().with_packs(packs), include_str!("cases/logic.txt"));
}

#[test]
fn unnamed_people_are_people() {
    run_cases(include_str!("cases/unnamed.txt"));
}

#[test]
fn policies_decide_by_their_clauses_and_name_what_is_missing() {
    let mut packs = Packs::new();
    packs.add_text(include_str!("cases/library.toml")).unwrap();
    run_cases_with(&Checker::new().with_packs(packs), include_str!("cases/policies.txt"));
}

#[test]
fn the_reasons_of_a_long_graph_are_the_lines_that_its_answer_needs() {
    let sons: String = (0..60).map(|man| format!("(P{man}, son, P{})\n", man + 1)).collect();
    let verdict = Checker::new().check(&format!("use kinship\n{sons}ask (P40, ?, P42)"));
    let cited: Vec<usize> = verdict.reasons.iter().flat_map(|reason| reason.lines.clone()).collect();
    assert_eq!((verdict.answer.as_deref(), cited), (Some("grandson"), vec![42, 43, 62]));
}

#[test]
fn an_unknown_truth_shows_its_two_worlds() {
    let verdict = Checker::new().check("(lamp, state, one of [lit, dark])\nask truth(lamp, state, lit)");
    let shown: Vec<_> = verdict.worlds.iter().map(|world| (world.title.as_str(), world.edges[0][2].as_str())).collect();
    let titles = ["A world where (lamp, state, lit) is true", "A world where (lamp, state, lit) is false"];
    assert_eq!(shown, [(titles[0], "lit"), (titles[1], "dark")]);
}

#[test]
fn other_spellings_are_read() {
    run_cases(include_str!("cases/spellings.txt"));
}

#[test]
fn faults_are_pointed_at() {
    run_cases(include_str!("cases/findings.txt"));
}

#[test]
fn the_graphs_in_the_manual_are_answered() {
    let pages = [include_str!("../../../docs/language.md"), include_str!("../../../docs/packs.md")];
    let graphs = pages.iter().flat_map(|page| page.split("```")).filter(|block| block.starts_with("\nuse "));
    let answers: Vec<_> = graphs.map(|graph| Checker::new().check(graph).answer.unwrap_or_default()).collect();
    assert_eq!(answers, ["B", "unknown", "4", "Red Sky"]);
}
