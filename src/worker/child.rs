//! The inside of a worker process.
//!
//! The first line of input is a [`Setup`]. Each later one is a job's name, a space and the job as JSON, and gets one
//! line of JSON in reply.

use std::io::{BufRead, Write};
use std::sync::mpsc::{self, Receiver};

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};

use super::job::{self, Job};
use crate::limits::memory_was_refused;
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

/// Serves jobs until the input closes.
///
/// This thread only reads, so it sees the parent go, however that happens and whatever Z3 is doing.
pub(crate) fn serve(input: impl BufRead, output: impl Write + Send + 'static) -> ! {
    keep_freed_memory();
    std::panic::set_hook(Box::new(|panic| {
        let cause = if memory_was_refused() { "out of memory: " } else { "" };
        give_up(format_args!("{cause}{panic}"))
    }));
    let (jobs, queue) = mpsc::channel();
    let thread = std::thread::Builder::new().name("checker".to_owned()).stack_size(STACK_BYTES);
    if let Err(error) = thread.spawn(move || work(queue, output).map_err(|error| give_up(format_args!("{error:#}")))) {
        give_up(error);
    }
    for line in input.lines().map_while(Result::ok) {
        jobs.send(line).ok();
    }
    exit(0)
}

/// Turns a forked process into a worker. It shares the parent's buffers of the standard streams, so it avoids those.
#[cfg(target_os = "linux")]
pub(super) fn serve_as_copy(input: std::io::PipeReader, output: std::io::PipeWriter, errors: std::io::PipeWriter) -> ! {
    use std::os::fd::AsRawFd;
    // SAFETY: both calls take plain numbers. In a group of its own, the worker leaves Ctrl-C to the parent.
    unsafe {
        libc::setpgid(0, 0);
        libc::dup2(errors.as_raw_fd(), libc::STDOUT_FILENO);
        libc::dup2(errors.as_raw_fd(), libc::STDERR_FILENO);
    }
    serve(std::io::BufReader::new(input), output)
}

fn give_up(cause: impl std::fmt::Display) -> ! {
    writeln!(std::io::stderr(), "{cause}").ok();
    exit(1)
}

fn work(queue: Receiver<String>, mut output: impl Write) -> anyhow::Result<()> {
    fn answer<J: Job>(job: &str, checker: &Checker) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec(&serde_json::from_str::<J>(job)?.run(checker))
    }
    let setup: Setup = serde_json::from_str(&queue.recv().context("a worker needs its setup")?)?;
    limit_memory(setup.limits.memory_mb.saturating_mul(1 << 20).saturating_add(STACK_BYTES as u64));
    let checker = setup.checker()?;
    for line in queue {
        let mut reply = match line.split_once(' ').unwrap_or_default() {
            (job::Check::NAME, job) => answer::<job::Check>(job, &checker),
            (job::Explain::NAME, job) => answer::<job::Explain>(job, &checker),
            (job::Diff::NAME, job) => answer::<job::Diff>(job, &checker),
            (job::ReadRules::NAME, job) => answer::<job::ReadRules>(job, &checker),
            (job::Smt2::NAME, job) => answer::<job::Smt2>(job, &checker),
            (job::FillBoard::NAME, job) => answer::<job::FillBoard>(job, &checker),
            (job::Audit::NAME, job) => answer::<job::Audit>(job, &checker),
            (job::Derive::NAME, job) => answer::<job::Derive>(job, &checker),
            (name, _) => bail!("there is no job {name:?}"),
        }?;
        reply.push(b'\n');
        output.write_all(&reply)?;
    }
    Ok(())
}

/// Z3 allocates and frees megabytes for each problem. Told to keep them, glibc spares the page faults. Z3's context
/// also fills 20 MB as it starts, which takes a third less time in huge pages.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn keep_freed_memory() {
    const READY_BYTES: usize = 30 << 20;
    const HUGE_PAGE: usize = 2 << 20;
    // SAFETY: the advice covers only a block that is ours until it is freed, and changes nothing in it.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 128 << 20);
        let block = libc::malloc(READY_BYTES);
        if !block.is_null() {
            libc::madvise(block.byte_add(block.align_offset(HUGE_PAGE)), READY_BYTES - HUGE_PAGE, libc::MADV_HUGEPAGE);
            libc::free(block);
        }
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn keep_freed_memory() {}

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
