//! The checker's entry points: pure functions from text to findings.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::limits::Limits;
use crate::packs::Packs;
use crate::verdict::{Diagnostic, Difference, Explanation, ReadBack, Status, Verdict};

/// How much a verdict explains. The status and the answer are the same at every level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Detail {
    /// Status, answer, errors, and the warnings that need no solver.
    Brief,
    /// Also reasons, witness worlds and every warning.
    #[default]
    Explained,
    /// Also a [`Picture`](crate::Picture) of the graph.
    Drawn,
}

/// Checks graphs against a set of packs. Cheap to clone, and safe to share between threads.
#[derive(Clone, Debug, Default)]
pub struct Checker {
    packs: Arc<Packs>,
    limits: Limits,
}

impl Checker {
    /// A checker with the built-in packs and the default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses these packs.
    pub fn with_packs(mut self, packs: Packs) -> Self {
        self.packs = Arc::new(packs);
        self
    }

    /// Uses these limits.
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    pub(crate) fn packs(&self) -> &Packs {
        &self.packs
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Checks a graph and explains the verdict.
    pub fn check(&self, graph: &str) -> Verdict {
        self.check_in(graph, Detail::Explained)
    }

    /// Checks a graph, in as much detail as asked.
    pub fn check_in(&self, _graph: &str, _detail: Detail) -> Verdict {
        Verdict::new(Status::Unknown, vec![Diagnostic::error("internal-error", "this build has no solver")])
    }

    pub(crate) fn explain(&self, graph: &str, _triple: &str) -> Explanation {
        Explanation::Undecided { verdict: self.check(graph) }
    }

    pub(crate) fn diff(&self, _first: &str, _second: &str) -> Difference {
        Difference::Undecided { reason: "this build has no solver".to_owned() }
    }

    pub(crate) fn read_back(&self, _graph: &str) -> Vec<ReadBack> {
        Vec::new()
    }

    /// The solver's problem as SMT-LIB text, or the verdict that says why there is none.
    pub(crate) fn smt2(&self, graph: &str) -> Result<String, Box<Verdict>> {
        Err(Box::new(self.check(graph)))
    }
}

/// The version of the Z3 library in use.
pub(crate) fn z3_version() -> String {
    z3::full_version().trim_start_matches("Z3 ").to_owned()
}
