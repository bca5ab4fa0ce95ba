//! Checks a stream of graphs on several workers, in order and in constant memory.

use std::io::{self, Read, Write};
use std::num::NonZeroUsize;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde_json::{Map, Value};

use super::CheckRunner;
use super::lines::{Line, lines};
use crate::checker::{Checker, Detail};
use crate::diagnostic::{Code, Diagnostic, Status};
use crate::problem::Problem;
use crate::verdict::Verdict;

/// How many verdicts may wait behind a slow one before the other workers pause too.
const WINDOW: usize = 4096;
/// More would only exhaust the system's threads and file handles.
const MOST_JOBS: usize = 256;
/// JSON may spend six bytes on one of the graph's.
const WORST_ESCAPE: usize = 6;
const ROOM_FOR_OTHER_FIELDS: usize = 1 << 20;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BatchTotals {
    pub graphs: usize,
    pub bad_lines: usize,
}

#[derive(Serialize)]
struct Answer {
    id: Value,
    /// The line of the input, given only when it held no graph.
    #[serde(skip_serializing_if = "Option::is_none")]
    input_line: Option<usize>,
    #[serde(flatten)]
    verdict: Verdict,
}

type Task = (Line, SyncSender<Answer>);

/// Reads JSON Lines with `id` and `graph`, and writes one verdict with its `id` for each, flushed as it is ready.
pub(crate) fn run_batch(
    checker: &Checker,
    input: impl Read + Send + 'static,
    mut output: impl Write,
    jobs: NonZeroUsize,
    detail: Detail,
) -> io::Result<BatchTotals> {
    let jobs = jobs.get().min(MOST_JOBS);
    let runner = CheckRunner::with_workers(checker.clone(), jobs);
    let (tasks, queue) = mpsc::sync_channel::<Task>(jobs);
    let (promises, promised) = mpsc::sync_channel(WINDOW);

    // No thread is joined after an error: the reader may be waiting for input that never comes.
    let queue = Arc::new(Mutex::new(queue));
    let start_checking = |_| {
        let (runner, queue) = (runner.clone(), Arc::clone(&queue));
        std::thread::Builder::new().spawn(move || {
            while let Some((line, promise)) = next_task(&queue) {
                promise.send(answer(&runner, &line, detail)).ok();
            }
        })
    };
    let checking = (0..jobs).map(start_checking).collect::<io::Result<Vec<_>>>()?;
    let most_bytes = checker.limits().input_bytes.saturating_mul(WORST_ESCAPE).saturating_add(ROOM_FOR_OTHER_FIELDS);
    let reading = std::thread::Builder::new().spawn(move || {
        for line in lines(input, most_bytes) {
            let (promise, answer) = mpsc::sync_channel(1);
            let line = line?;
            if promises.send(answer).is_err() || tasks.send((line, promise)).is_err() {
                break;
            }
        }
        io::Result::Ok(())
    })?;

    let mut totals = BatchTotals::default();
    for answer in promised {
        let answer = answer.recv().map_err(|_| io::Error::other("a checking thread failed"))?;
        *if answer.input_line.is_some() { &mut totals.bad_lines } else { &mut totals.graphs } += 1;
        let mut line = serde_json::to_vec(&answer)?;
        line.push(b'\n');
        output.write_all(&line)?;
        output.flush()?;
    }
    for thread in checking {
        thread.join().ok();
    }
    reading.join().map_err(|_| io::Error::other("the reading thread failed"))??;
    Ok(totals)
}

fn next_task(queue: &Mutex<Receiver<Task>>) -> Option<Task> {
    queue.lock().ok()?.recv().ok()
}

fn answer(runner: &CheckRunner, line: &Line, detail: Detail) -> Answer {
    let refuse = |id, status, code, fault: &str| {
        let diagnostic = Diagnostic::new(code, format!("line {} of the batch {fault}", line.number));
        Answer { id, input_line: Some(line.number), verdict: Verdict::new(status, vec![diagnostic]) }
    };
    let bad = |id, fault: &str| refuse(id, Status::Invalid, Code::BadBatchLine, fault);
    if line.too_long {
        let fault = format!("is past the input size limit of {} bytes", runner.checker().limits().input_bytes);
        return refuse(leading_id(&line.bytes), Status::Unknown, Code::LimitInput, &fault);
    }
    let mut fields: Map<String, Value> = match serde_json::from_slice(&line.bytes) {
        Ok(fields) => fields,
        Err(_) if std::str::from_utf8(&line.bytes).is_err() => {
            return bad(leading_id(&line.bytes), "is not UTF-8; save the file as UTF-8");
        }
        Err(error) => {
            let fault = format!("is not one JSON object with `id` and `graph` (at column {})", error.column());
            return bad(leading_id(&line.bytes), &fault);
        }
    };
    let id = take(&mut fields, "id").unwrap_or_default();
    let problem = take(&mut fields, "problem").filter(|problem| !problem.is_null());
    let problem = match problem.map(Problem::from_value).transpose() {
        Ok(problem) => problem,
        Err(error) => return bad(id, &format!("has a `problem` that cannot be read: {error}")),
    };
    match take(&mut fields, "graph") {
        Some(Value::String(graph)) => {
            Answer { id, input_line: None, verdict: runner.check_against_blocking(&graph, problem.as_ref(), detail) }
        }
        Some(_) => bad(id, "has a `graph` that is not a string"),
        None => bad(id, "has no `graph`"),
    }
}

/// A field by its exact name, or else in any letter case.
fn take(fields: &mut Map<String, Value>, name: &str) -> Option<Value> {
    fields.remove(name).or_else(|| {
        fields.iter_mut().find(|(key, _)| key.trim().eq_ignore_ascii_case(name)).map(|(_, value)| value.take())
    })
}

/// The id of an unreadable line, where it is the first field.
fn leading_id(line: &[u8]) -> Value {
    let after_name = ["{", "\"id\"", ":"]
        .into_iter()
        .try_fold(line, |rest, token| rest.trim_ascii_start().strip_prefix(token.as_bytes()));
    let mut values = serde_json::Deserializer::from_slice(after_name.unwrap_or_default()).into_iter();
    values.next().and_then(Result::ok).unwrap_or_default()
}
