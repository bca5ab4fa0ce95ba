//! Worker processes that hang, die or lose their parent.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::Duration;

use serde_json::Value;

use super::{batch_line, provable};
use crate::support::triplecheck;

/// A `check --batch -` that stays open, as a training loop would keep it.
struct OpenBatch {
    process: Child,
    verdicts: BufReader<ChildStdout>,
}

impl OpenBatch {
    /// Returns once a first verdict has shown that the worker is up.
    fn start(flags: &[&str]) -> Self {
        let mut command = triplecheck();
        command.args(["check", "--batch", "-", "--jobs", "1"]).args(flags);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let verdicts = BufReader::new(process.stdout.take().unwrap());
        let mut batch = Self { process, verdicts };
        batch.assert_healthy();
        batch
    }

    fn send(&mut self, graph: &str) {
        self.process.stdin.as_ref().unwrap().write_all(batch_line(0, graph).as_bytes()).unwrap();
    }

    fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.verdicts.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    #[track_caller]
    fn assert_healthy(&mut self) {
        self.send(&provable());
        let verdict = self.receive();
        assert_eq!(verdict["answer"], "2", "{verdict}");
    }

    #[track_caller]
    fn assert_unknown(&mut self, code: &str) {
        let verdict = self.receive();
        assert!(verdict["status"] == "unknown" && verdict["diagnostics"][0]["code"] == code, "{verdict}");
    }

    fn worker(&self) -> Process {
        let parent = self.process.id().to_string();
        let ids =
            std::fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        ids.map(Process).find(|process| process.stat(PARENT).as_ref() == Some(&parent)).unwrap()
    }

    /// Sends a graph that takes hours, and returns the worker once it is deep in it.
    fn get_stuck(&mut self) -> Process {
        let worker = self.worker();
        let ticks = || worker.stat(USER_TICKS).unwrap().parse::<u64>().unwrap();
        let before = ticks();
        self.send("([A, B, C], n, one of 1..1000000)\nA.n * A.n * A.n + B.n * B.n * B.n = C.n * C.n * C.n\n");
        wait_until(|| ticks() > before + 20);
        worker
    }
}

impl Drop for OpenBatch {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

// Fields of /proc/PID/stat, counted from after the program's name.
const STATE: usize = 0;
const PARENT: usize = 1;
const USER_TICKS: usize = 11;

struct Process(i32);

impl Process {
    fn stat(&self, field: usize) -> Option<String> {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.0)).ok()?;
        stat.rsplit_once(") ")?.1.split(' ').nth(field).map(str::to_owned)
    }

    fn is_gone(&self) -> bool {
        self.stat(STATE).is_none_or(|state| state == "Z")
    }

    fn signal(&self, signal: i32) {
        // SAFETY: `kill` takes plain numbers, and the process is a worker of this test's own batch.
        assert_eq!(unsafe { libc::kill(self.0, signal) }, 0);
    }
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let held = (0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(20));
        condition()
    });
    assert!(held, "waited a minute in vain");
}

#[test]
fn a_worker_that_ignores_the_deadline_is_killed_and_the_batch_goes_on() {
    let mut batch = OpenBatch::start(&["--time-limit", "2"]);
    // A stopped process stands for a Z3 that never looks at its clock.
    let worker = batch.worker();
    worker.signal(libc::SIGSTOP);
    // This is more than a pipe holds, so even handing it over must not outlast the deadline.
    batch.send(&"# padding\n".repeat(100_000));
    batch.assert_unknown("limit-time");
    assert!(worker.is_gone());
    batch.assert_healthy();
}

#[test]
fn a_crash_costs_one_verdict() {
    let mut batch = OpenBatch::start(&[]);
    batch.get_stuck().signal(libc::SIGABRT);
    batch.assert_unknown("internal-error");
    batch.assert_healthy();
}

#[test]
fn running_out_of_memory_costs_one_verdict() {
    let mut batch = OpenBatch::start(&["--memory-limit", "100"]);
    batch.send("(1..700, is_a, guest)\n(each guest, chair, one of 1..700)\n(chair, is, distinct)\n");
    batch.assert_unknown("limit-memory");
    batch.assert_healthy();
}

#[test]
fn z3_out_of_memory_names_that_limit_wherever_it_strikes() {
    let graph = "(1..260, is_a, guest)\n(each guest, wealth, one of 1..1000000)\n(wealth, is, distinct)\n";
    for megabytes in ["64", "80", "100"] {
        let mut batch = OpenBatch::start(&["--memory-limit", megabytes, "--time-limit", "300"]);
        batch.send(graph);
        batch.assert_unknown("limit-memory");
        batch.assert_healthy();
    }
}

#[test]
fn a_killed_parent_leaves_no_worker() {
    let mut batch = OpenBatch::start(&["--time-limit", "600"]);
    let worker = batch.get_stuck();
    batch.process.kill().unwrap();
    wait_until(|| worker.is_gone());
}
