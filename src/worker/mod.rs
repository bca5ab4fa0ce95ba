//! Runs the checker where a deadline can be enforced.

#[cfg(feature = "cli")]
mod batch;
#[cfg(feature = "cli")]
mod child;
mod job;
#[cfg(feature = "cli")]
mod launch;
#[cfg(feature = "cli")]
mod lines;
#[cfg(feature = "cli")]
mod pool;
#[cfg(feature = "cli")]
mod process;

#[cfg(feature = "cli")]
use std::sync::Arc;

#[cfg(feature = "cli")]
pub(crate) use self::{batch::run_batch, child::serve};

use self::job::Job;
use crate::checker::{Checker, Detail};
use crate::diagnostic::{Code, Diagnostic};
use crate::english::Words;
use crate::problem::Problem;
use crate::verdict::{Difference, ReadBack, Verdict};
#[cfg(feature = "cli")]
use crate::verdict::{Explanation, board::Board};

/// A checker that async code and many threads can call.
#[derive(Clone, Debug)]
pub(crate) struct CheckRunner {
    checker: Checker,
    #[cfg(feature = "cli")]
    workers: Option<Arc<pool::Pool>>,
}

impl CheckRunner {
    /// Checks in this process, with Z3's best-effort time limit.
    pub fn in_process(checker: Checker) -> Self {
        Self {
            checker,
            #[cfg(feature = "cli")]
            workers: None,
        }
    }

    /// Checks in worker processes, which start when first needed and are killed at the time limit.
    #[cfg(feature = "cli")]
    pub fn isolated(checker: Checker) -> Self {
        // The spare workers keep quick checks moving while slow ones hold every core.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self::with_workers(checker, cores + 2)
    }

    #[cfg(feature = "cli")]
    fn with_workers(checker: Checker, most: usize) -> Self {
        Self { workers: Some(Arc::new(pool::Pool::new(&checker, most, false))), checker }
    }

    /// For a command that holds little and checks once. Its worker is a copy of it, and so is there sooner.
    #[cfg(feature = "cli")]
    pub fn single(checker: Checker) -> Self {
        Self { workers: Some(Arc::new(pool::Pool::new(&checker, 1, true))), checker }
    }

    pub fn checker(&self) -> &Checker {
        &self.checker
    }

    /// Does a job on this thread's time.
    fn run_blocking<J: Job>(&self, job: J) -> J::Output {
        #[cfg(feature = "cli")]
        if let Some(workers) = &self.workers {
            return workers.run(job);
        }
        job.run(&self.checker)
    }

    async fn run<J: Job>(&self, job: J) -> J::Output {
        // A library user's executor need not be tokio.
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return self.run_blocking(job) };
        let runner = self.clone();
        let outcome = runtime.spawn_blocking(move || runner.run_blocking(job)).await;
        outcome.unwrap_or_else(|error| J::stopped(internal_error(&error.to_string())))
    }

    pub async fn check(&self, graph: &str, detail: Detail) -> Verdict {
        self.check_against(graph, None, detail).await
    }

    /// With a problem, the graph is compared with its text, and is `proved` only if the answer stands on that.
    pub async fn check_against(&self, graph: &str, problem: Option<&Problem>, detail: Detail) -> Verdict {
        self.run(job::Check { graph: graph.to_owned(), problem: problem.cloned(), words: None, detail }).await
    }

    /// The same, with the text of a `words.toml`.
    pub async fn check_in_words(&self, graph: &str, problem: &Problem, words: Option<&str>, detail: Detail) -> Verdict {
        let words = words.filter(|&text| text != Words::BUILT_IN_TEXT).map(str::to_owned);
        self.run(job::Check { graph: graph.to_owned(), problem: Some(problem.clone()), words, detail }).await
    }

    pub async fn diff(&self, first: &str, second: &str) -> Difference {
        self.run(job::Diff { first: first.to_owned(), second: second.to_owned() }).await
    }

    pub async fn read_back(&self, graph: &str) -> Vec<ReadBack> {
        self.run(job::ReadRules { graph: graph.to_owned() }).await
    }
}

/// What only commands ask for. The `_blocking` methods need no runtime.
#[cfg(feature = "cli")]
impl CheckRunner {
    pub async fn explain(&self, graph: &str, triple: &str) -> Explanation {
        self.run(job::Explain { graph: graph.to_owned(), triple: triple.to_owned() }).await
    }

    pub fn check_blocking(&self, graph: &str, detail: Detail) -> Verdict {
        self.check_against_blocking(graph, None, detail)
    }

    pub fn check_against_blocking(&self, graph: &str, problem: Option<&Problem>, detail: Detail) -> Verdict {
        self.run_blocking(job::Check { graph: graph.to_owned(), problem: problem.cloned(), words: None, detail })
    }

    pub fn explain_blocking(&self, graph: &str, triple: &str) -> Explanation {
        self.run_blocking(job::Explain { graph: graph.to_owned(), triple: triple.to_owned() })
    }

    pub fn diff_blocking(&self, first: &str, second: &str) -> Difference {
        self.run_blocking(job::Diff { first: first.to_owned(), second: second.to_owned() })
    }

    pub fn derived_edges_blocking(&self, graph: &str) -> Result<Vec<String>, Box<Verdict>> {
        self.run_blocking(job::Derive { graph: graph.to_owned() })
    }

    pub fn board_blocking(&self, graph: &str, time_ms: u64, with_causes: bool) -> Result<Option<Board>, String> {
        self.run_blocking(job::FillBoard { graph: graph.to_owned(), time_ms, with_causes })
    }

    pub fn audit_blocking(&self, pack: &str) -> Vec<Diagnostic> {
        self.run_blocking(job::Audit { pack: pack.to_owned() })
    }

    pub fn smt2_blocking(&self, graph: &str) -> Result<String, Box<Verdict>> {
        self.run_blocking(job::Smt2 { graph: graph.to_owned() })
    }
}

fn internal_error(what: &str) -> Diagnostic {
    Diagnostic::new(Code::InternalError, format!("the checker failed: {what}"))
}
