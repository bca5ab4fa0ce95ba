//! Runs the checker where a deadline can be enforced.

use crate::checker::{Checker, Detail};
use crate::verdict::{Difference, Explanation, ReadBack, Verdict};

/// A checker that async code and many threads can call.
#[derive(Clone, Debug)]
pub(crate) struct Judge {
    checker: Checker,
}

impl Judge {
    /// Checks in this process, with Z3's best-effort time limit.
    pub fn in_process(checker: Checker) -> Self {
        Self { checker }
    }

    pub fn checker(&self) -> &Checker {
        &self.checker
    }

    pub async fn check(&self, graph: &str, detail: Detail) -> Verdict {
        self.checker.check_in(graph, detail)
    }

    pub async fn explain(&self, graph: &str, triple: &str) -> Explanation {
        self.checker.explain(graph, triple)
    }

    pub async fn diff(&self, first: &str, second: &str) -> Difference {
        self.checker.diff(first, second)
    }

    pub async fn read_back(&self, graph: &str) -> Vec<ReadBack> {
        self.checker.read_back(graph)
    }

    pub async fn smt2(&self, graph: &str) -> Result<String, Box<Verdict>> {
        self.checker.smt2(graph)
    }
}
