//! A bounded set of worker processes, replaced as they are killed or worn out.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::child::Setup;
use super::internal_error;
use super::job::Job;
use super::process::{Stop, Worker};
use crate::diagnostic::Diagnostic;
use crate::{Checker, Limits};

/// Z3 never frees a name that it has seen, so only a fresh process keeps memory flat.
const JOBS_PER_WORKER: usize = 5000;
/// Beyond a tenth of the limit: time for a worker to start, and to report a time-out itself.
const GRACE: Duration = Duration::from_millis(250);

#[derive(Debug)]
pub(super) struct Pool {
    setup: Vec<u8>,
    limits: Limits,
    may_fork: bool,
    /// The places that are not in use, each with its worker if it has one.
    free: Mutex<Vec<Option<Worker>>>,
    freed: Condvar,
}

impl Pool {
    pub fn new(checker: &Checker, most: usize, may_fork: bool) -> Self {
        Self {
            setup: line("", &Setup::of(checker)),
            limits: checker.limits().clone(),
            may_fork,
            free: Mutex::new(std::iter::repeat_with(|| None).take(most).collect()),
            freed: Condvar::new(),
        }
    }

    pub fn run<J: Job>(&self, job: J) -> J::Output {
        let request = line(J::NAME, &job);
        let free = self.free.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.freed.wait_while(free, |free| free.is_empty());
        let mut place = waited.unwrap_or_else(PoisonError::into_inner).pop().flatten();

        let reply = self.ask(&mut place, request);

        self.free.lock().unwrap_or_else(PoisonError::into_inner).push(place);
        self.freed.notify_one();
        let unreadable = |error| Stop::Crash(format!("its reply is unreadable: {error}"));
        let output = reply.and_then(|reply| serde_json::from_slice(&reply).map_err(unreadable));
        output.unwrap_or_else(|stop| J::stopped(self.describe(stop)))
    }

    fn ask(&self, place: &mut Option<Worker>, request: Vec<u8>) -> Result<Vec<u8>, Stop> {
        let mut worker = match place.take_if(Worker::is_alive) {
            Some(worker) => worker,
            None => Worker::start(&self.setup, self.may_fork)
                .map_err(|error| Stop::Crash(format!("it cannot start: {error}")))?,
        };
        let limit = Duration::from_millis(self.limits.time_ms);
        let reply = worker.ask(request, limit + limit / 10 + GRACE)?;
        *place = Some(worker).filter(|worker| worker.jobs_done < JOBS_PER_WORKER);
        Ok(reply)
    }

    fn describe(&self, stop: Stop) -> Diagnostic {
        match stop {
            Stop::Deadline => self.limits.out_of_time().diagnostic(),
            Stop::Memory => self.limits.out_of_memory().diagnostic(),
            Stop::Crash(words) => internal_error(&words),
        }
    }
}

fn line(name: &str, message: &impl serde::Serialize) -> Vec<u8> {
    let mut line = format!("{name} ").into_bytes();
    serde_json::to_writer(&mut line, message).expect("messages are plain data");
    line.push(b'\n');
    line
}
