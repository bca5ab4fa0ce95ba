//! Tests of data sets, runs and reports.

mod datasets;
mod downloads;
mod generated;
mod grid;
mod layouts;
mod methods;
mod own_files;
mod proofs;
mod providers;
mod replies;
mod reports;
mod runs;
mod statistics;
mod targets;
mod texts;

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Outcome, Received, Server, finish, triplecheck};

/// A scratch folder that commands run in.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    fn write_lines(&self, name: &str, lines: impl IntoIterator<Item = Value>) -> &Self {
        self.write(name, lines.into_iter().map(|line| format!("{line}\n")).collect::<String>())
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// `line` is split at spaces. Nothing is downloaded unless it names a mirror.
    fn command(&self, line: &str) -> Command {
        let mut command = triplecheck();
        command.current_dir(self.0.path()).args(line.split(' '));
        command.env("TRIPLECHECK_DATA_MIRROR", "tests-must-name-their-server://").env("TRIPLECHECK_DATA_DIR", "cache");
        command
    }

    fn run(&self, line: &str) -> Outcome {
        finish(&mut self.command(line), "")
    }

    fn eval_command(&self, server: &Server, line: &str) -> Command {
        let mut command = self.command(&format!("eval {line}"));
        command.args(server.args("openai"));
        command
    }

    fn eval(&self, server: &Server, line: &str) -> Outcome {
        finish(&mut self.eval_command(server, line), "")
    }

    /// What `data show` prints.
    fn items(&self, line: &str) -> Vec<Value> {
        self.run(&format!("data show {line}")).exits(0).json_lines()
    }

    /// A run's report without what differs between equal runs: the folder and the time.
    fn report(&self, run: &str) -> Value {
        let mut report = self.run(&format!("report {run} --json")).exits(0).json();
        report["run"].take();
        report["spend"]["seconds"].take();
        report
    }

    fn records(&self, run: &str) -> Vec<Value> {
        let text = self.read(&format!("{run}/items.jsonl"));
        let mut records: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        records.sort_by_key(|record| record["position"].as_u64());
        records
    }

    /// Writes `boxes.jsonl`, where the answer about box N is N.
    fn with_boxes(count: usize) -> Self {
        let desk = Self::new();
        let item =
            |n| json!({"id": format!("box-{n}"), "question": format!("How many eggs are in box #{n}?"), "answer": n});
        desk.write_lines("boxes.jsonl", (0..count).map(item));
        desk
    }
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The cases of a file in `../shared/targets`, where that folder is present.
fn shared_targets(name: &str) -> Option<Vec<Value>> {
    let path = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../shared/targets").join(name);
    Some(json_lines(&std::fs::read_to_string(path).ok()?))
}

/// The box that a request asks about.
fn box_number(request: &Received) -> usize {
    request.prompt().split("box #").nth(1).and_then(|rest| rest.split('?').next()?.parse().ok()).unwrap()
}

/// The right answer, except for every third box.
fn mostly_right(request: &Received) -> crate::support::Response {
    let number = box_number(request);
    format!("Answer: {}", if number % 3 == 2 { 999 } else { number }).into()
}

fn column<'a>(rows: &'a [Value], pointer: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row.pointer(pointer).and_then(Value::as_str).unwrap_or("-")).collect()
}

#[track_caller]
fn assert_says(text: &str, expected: &str) {
    assert!(text.contains(expected), "{expected:?} is not in:\n{text}");
}
