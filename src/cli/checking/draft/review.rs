//! One draft of a pack, and all that the checker finds in it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::coverage::Coverage;
use crate::cli::checking::pack_tests::{mismatch, with_use};
use crate::english::Words;
use crate::graph::validate_pack;
use crate::packs::format::TestCase;
use crate::packs::{Catalog, Pack, PackSource};
use crate::problem::Sentence;
use crate::text::join_words;
use crate::worker::CheckRunner;
use crate::{Checker, Detail, PackError, Packs, Severity, Status, Verdict};

pub(super) const FILES: [&str; 2] = ["pack.toml", "tests.toml"];

/// The text of each of [`FILES`] that has been written.
pub(super) type Files = BTreeMap<String, String>;

/// What a draft is held against.
pub(super) struct Commission<'a> {
    pub name: &'a str,
    pub policy: &'a [Sentence],
    pub checker: &'a Checker,
    pub english: &'a Words,
}

#[derive(Clone, Default, Serialize)]
pub(super) struct Review {
    /// Whether the pack can be used at all.
    pub loads: bool,
    pub tests: usize,
    pub tests_passed: usize,
    pub errors: Vec<String>,
    /// What may be true of the policy itself, such as a case that it leaves undecided.
    pub warnings: Vec<String>,
    pub uncovered: Vec<Sentence>,
    #[serde(skip)]
    pub unquoted: Vec<Sentence>,
}

impl Review {
    pub async fn of(files: &Files, commission: &Commission<'_>) -> Self {
        let unusable =
            |fault: String| Self { errors: vec![fault], uncovered: commission.policy.to_vec(), ..Self::default() };
        let Commission { name, checker, .. } = *commission;
        if !files.contains_key(FILES[0]) {
            return unusable("the reply has no pack.toml in a closed code fence".to_owned());
        }
        let mut sources = checker.packs().sources();
        sources.retain(|source| source.name() != name);
        sources.push(PackSource { folder: name.to_owned(), files: files.clone() });
        let packs = Catalog::from_sources(sources);
        if !packs.contains(name) {
            return unusable(format!("pack.toml must have the line `name = \"{name}\"`"));
        }
        match validate_pack(&packs, name).and_then(|()| packs.get(name)) {
            Ok(pack) => {
                let runner = CheckRunner::isolated(checker.clone().with_packs(Packs(packs)));
                Self::of_usable(&pack, &runner, commission).await
            }
            Err(fault) => unusable(with_line(&fault, files)),
        }
    }

    async fn of_usable(pack: &Pack, runner: &CheckRunner, commission: &Commission<'_>) -> Self {
        let Coverage { uncovered, unquoted, misquoted } = Coverage::of(pack, commission.policy, commission.english);
        let mut review = Self { loads: true, uncovered, unquoted, ..Self::default() };
        let misquoted =
            misquoted.iter().map(|(id, text)| format!("clause {id} quotes what the policy does not say: \"{text}\""));
        review.errors.extend(misquoted);
        match pack.tests() {
            Ok(tests) if tests.cases.is_empty() => review.errors.push("there are no tests".to_owned()),
            Ok(tests) => review.run(&tests.cases, pack, runner).await,
            Err(fault) => review.errors.push(with_line(&fault, &pack.source.files)),
        }
        for finding in runner.audit_blocking(&pack.name) {
            let is_error = finding.status().is_some_and(|status| status != Status::Unknown);
            let list = if is_error { &mut review.errors } else { &mut review.warnings };
            list.push(format!("{}: {}", finding.code, finding.summary()));
        }
        review
    }

    async fn run(&mut self, cases: &[TestCase], pack: &Pack, runner: &CheckRunner) {
        let mut tested = BTreeSet::new();
        for case in cases {
            let verdict = runner.check(&with_use(&case.graph, pack), Detail::Explained).await;
            self.tests += 1;
            match mismatch(case, &verdict) {
                Some(fault) => self.errors.push(format!("the test \"{}\" fails: {fault}{}", case.name, why(&verdict))),
                None => self.tests_passed += 1,
            }
            tested.extend(verdict.clauses.into_iter().filter(|cited| cited.certain).map(|cited| cited.clause));
        }
        let clauses = pack.file.clauses.iter().filter(|clause| clause.then.is_some() || clause.gives.is_some());
        let ids = clauses.map(|clause| clause.id.get_ref());
        let untested: Vec<&String> = ids.filter(|&id| tested.insert(id.clone())).collect();
        if !untested.is_empty() {
            self.warnings.push(format!("no test is decided by clause {}", join_words(&untested, "or")));
        }
    }

    /// Lower is better.
    pub fn rank(&self) -> (bool, usize) {
        (!self.loads, self.errors.len())
    }
}

fn why(verdict: &Verdict) -> String {
    let is_telling = |finding: &&crate::Diagnostic| finding.severity == Severity::Error || verdict.answer.is_none();
    let findings = verdict.diagnostics.iter().filter(is_telling).map(|finding| finding.summary());
    let clauses = verdict.clauses.iter().filter(|cited| cited.certain).map(|cited| cited.explanation.clone());
    findings.chain(clauses).map(|line| format!("\n    {line}")).collect()
}

/// A model cannot be relied on to count lines.
fn with_line(fault: &PackError, files: &Files) -> String {
    let text = files.iter().find(|(name, _)| fault.file.ends_with(name.as_str())).map(|(_, text)| text);
    match text.and_then(|text| text.lines().nth(fault.line.checked_sub(1)?)) {
        Some(line) => format!("{fault}\n    {line}"),
        None => fault.to_string(),
    }
}
