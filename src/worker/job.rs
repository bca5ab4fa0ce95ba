//! The things that a checker can be asked, as data that can cross to another process.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::checker::{Checker, Detail};
use crate::diagnostic::{Diagnostic, Status};
use crate::english::Words;
use crate::fidelity;
use crate::problem::Problem;
use crate::verdict::board::Board;
use crate::verdict::{Difference, Explanation, ReadBack, Verdict};

pub(super) trait Job: Serialize + DeserializeOwned + Send + 'static {
    /// Names the job on the wire.
    const NAME: &str;
    type Output: Serialize + DeserializeOwned + Send;

    fn run(self, checker: &Checker) -> Self::Output;

    /// The result when the checker was stopped before it had one.
    fn stopped(why: Diagnostic) -> Self::Output;
}

#[derive(Serialize, Deserialize)]
pub(super) struct Check {
    pub graph: String,
    /// A problem to check the graph against as well.
    pub problem: Option<Problem>,
    /// The text of word lists that replace the built-in ones.
    pub words: Option<String>,
    pub detail: Detail,
}

impl Job for Check {
    const NAME: &str = "check";
    type Output = Verdict;

    fn run(self, checker: &Checker) -> Verdict {
        let Some(problem) = &self.problem else { return checker.check_in(&self.graph, self.detail) };
        // Whoever sends word lists has read them already.
        match self.words.and_then(|text| Words::parse(&text).ok()) {
            Some(words) => fidelity::check_in_words(checker, &self.graph, problem, &words, self.detail),
            None => checker.check_against(&self.graph, problem, self.detail),
        }
    }

    fn stopped(why: Diagnostic) -> Verdict {
        Verdict::new(Status::Unknown, vec![why])
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Explain {
    pub graph: String,
    pub triple: String,
}

impl Job for Explain {
    const NAME: &str = "explain";
    type Output = Explanation;

    fn run(self, checker: &Checker) -> Explanation {
        checker.explain(&self.graph, &self.triple)
    }

    fn stopped(why: Diagnostic) -> Explanation {
        Explanation::Undecided { verdict: Check::stopped(why).into() }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Diff {
    pub first: String,
    pub second: String,
}

impl Job for Diff {
    const NAME: &str = "diff";
    type Output = Difference;

    fn run(self, checker: &Checker) -> Difference {
        checker.diff(&self.first, &self.second)
    }

    fn stopped(why: Diagnostic) -> Difference {
        Difference::Undecided { reason: why.message }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct ReadRules {
    pub graph: String,
}

impl Job for ReadRules {
    const NAME: &str = "read-back";
    type Output = Vec<ReadBack>;

    fn run(self, checker: &Checker) -> Vec<ReadBack> {
        checker.read_back(&self.graph)
    }

    /// As for a graph that does not compile, there is nothing to read back.
    fn stopped(_: Diagnostic) -> Vec<ReadBack> {
        Vec::new()
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Smt2 {
    pub graph: String,
}

impl Job for Smt2 {
    const NAME: &str = "smt2";
    type Output = Result<String, Box<Verdict>>;

    fn run(self, checker: &Checker) -> Self::Output {
        checker.smt2(&self.graph)
    }

    fn stopped(why: Diagnostic) -> Self::Output {
        Err(Box::new(Check::stopped(why)))
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Derive {
    pub graph: String,
}

impl Job for Derive {
    const NAME: &str = "derive";
    type Output = Result<Vec<String>, Box<Verdict>>;

    fn run(self, checker: &Checker) -> Self::Output {
        checker.derived_edges(&self.graph)
    }

    fn stopped(why: Diagnostic) -> Self::Output {
        Smt2::stopped(why).map(|text| vec![text])
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct FillBoard {
    pub graph: String,
    pub time_ms: u64,
    pub with_causes: bool,
}

impl Job for FillBoard {
    const NAME: &str = "board";
    type Output = Result<Option<Board>, String>;

    fn run(self, checker: &Checker) -> Self::Output {
        checker.board(&self.graph, self.time_ms, self.with_causes)
    }

    fn stopped(why: Diagnostic) -> Self::Output {
        Err(why.message)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Audit {
    pub pack: String,
}

impl Job for Audit {
    const NAME: &str = "audit";
    type Output = Vec<Diagnostic>;

    fn run(self, checker: &Checker) -> Vec<Diagnostic> {
        checker.audit(&self.pack)
    }

    fn stopped(why: Diagnostic) -> Vec<Diagnostic> {
        vec![why]
    }
}
