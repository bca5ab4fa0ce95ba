//! The inside of a worker process.
//!
//! The first line of input is a [`Setup`]. Each later one is a job's name, a space and the job as JSON, and gets one
//! line of JSON in reply.

use std::io::{BufRead, Write};
use std::sync::mpsc::{self, Receiver};

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};

use super::job::{self, Job};
use crate::packs::Catalog;
use crate::packs::PackSource;
use crate::{Checker, Limits, Packs};

/// Address space only: untouched pages cost nothing. Z3 recurses as deep as its terms are.
const STACK_BYTES: usize = 256 << 20;

#[derive(Serialize, Deserialize)]
pub(super) struct Setup {
    /// An upgrade during a long run must not mix the verdicts of two versions.
    version: String,
    limits: Limits,
    packs: Vec<PackSource>,
}

impl Setup {
    pub fn of(checker: &Checker) -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            limits: checker.limits().clone(),
            packs: checker.packs().sources(),
        }
    }

    fn checker(self) -> anyhow::Result<Checker> {
        anyhow::ensure!(self.version == env!("CARGO_PKG_VERSION"), "triplecheck was replaced by another version");
        Ok(Checker::new().with_limits(self.limits).with_packs(Packs(Catalog::from_sources(self.packs))))
    }
}

/// Serves jobs until standard input closes.
///
/// This thread only reads, so it sees the parent go, however that happens and whatever Z3 is doing.
pub(crate) fn serve() -> anyhow::Result<std::convert::Infallible> {
    let mut lines = std::io::stdin().lock().lines();
    let setup: Setup = serde_json::from_str(&lines.next().context("a worker needs its setup")??)?;
    let memory_bytes = setup.limits.memory_mb.saturating_mul(1 << 20);

    let (jobs, queue) = mpsc::channel();
    std::thread::Builder::new().name("checker".to_owned()).stack_size(STACK_BYTES).spawn(move || {
        limit_memory(memory_bytes.saturating_add(STACK_BYTES as u64));
        if let Ok(Err(error)) = std::panic::catch_unwind(|| work(setup, queue)) {
            writeln!(std::io::stderr(), "{error:#}").ok();
        }
        exit(1)
    })?;
    for line in lines.map_while(Result::ok) {
        jobs.send(line).ok();
    }
    exit(0)
}

fn work(setup: Setup, queue: Receiver<String>) -> anyhow::Result<()> {
    fn answer<J: Job>(job: &str, checker: &Checker) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec(&serde_json::from_str::<J>(job)?.run(checker))
    }
    let checker = setup.checker()?;
    for line in queue {
        let mut reply = match line.split_once(' ').unwrap_or_default() {
            (job::Check::NAME, job) => answer::<job::Check>(job, &checker),
            (job::Explain::NAME, job) => answer::<job::Explain>(job, &checker),
            (job::Diff::NAME, job) => answer::<job::Diff>(job, &checker),
            (job::ReadRules::NAME, job) => answer::<job::ReadRules>(job, &checker),
            (job::Smt2::NAME, job) => answer::<job::Smt2>(job, &checker),
            (job::Derive::NAME, job) => answer::<job::Derive>(job, &checker),
            (name, _) => bail!("there is no job {name:?}"),
        }?;
        reply.push(b'\n');
        std::io::stdout().write_all(&reply)?;
    }
    Ok(())
}

#[cfg(unix)]
fn limit_memory(bytes: u64) {
    for (resource, bound) in [(libc::RLIMIT_DATA, bytes as libc::rlim_t), (libc::RLIMIT_CORE, 0)] {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: both calls only touch `limit`, which outlives them.
        unsafe {
            if libc::getrlimit(resource, &mut limit) == 0 {
                limit.rlim_cur = limit.rlim_cur.min(bound);
                libc::setrlimit(resource, &limit);
            }
        }
    }
}

#[cfg(not(unix))]
fn limit_memory(_: u64) {}

/// Leaves without running Z3's destructors, which would race with a check in progress.
fn exit(code: i32) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(code) }
}
