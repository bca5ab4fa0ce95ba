//! One worker process, seen from outside.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::ExitStatus;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use super::launch::{Pipes, Process};

const LAST_WORDS_BYTES: u64 = 4096;

/// Why a worker gave no reply.
pub(super) enum Stop {
    Deadline,
    Memory,
    Crash(String),
}

/// Killed when dropped.
#[derive(Debug)]
pub(super) struct Worker {
    process: Process,
    requests: Sender<Vec<u8>>,
    replies: Receiver<Vec<u8>>,
    last_words: Receiver<String>,
    pub jobs_done: usize,
}

impl Worker {
    pub fn start(setup: &[u8], may_fork: bool) -> io::Result<Self> {
        let (process, Pipes { mut input, output, mut errors }) = Process::start(may_fork)?;
        let (reply_sender, replies) = mpsc::channel();
        let (words_sender, last_words) = mpsc::channel();
        let (requests, queue) = mpsc::channel();
        requests.send(setup.to_vec()).ok();
        let worker = Self { process, requests, replies, last_words, jobs_done: 0 };

        // Each pipe has a thread, so that nothing a worker does can hold its caller past the deadline.
        std::thread::Builder::new().spawn(move || queue.iter().try_for_each(|line| input.write_all(&line)))?;
        std::thread::Builder::new().spawn(move || {
            let mut output = BufReader::new(output);
            let mut line = Vec::new();
            while output.read_until(b'\n', &mut line).is_ok() && line.ends_with(b"\n") {
                reply_sender.send(std::mem::take(&mut line)).ok();
            }
        })?;
        std::thread::Builder::new().spawn(move || {
            let mut words = Vec::new();
            errors.by_ref().take(LAST_WORDS_BYTES).read_to_end(&mut words).ok();
            io::copy(&mut errors, &mut io::sink()).ok();
            words_sender.send(String::from_utf8_lossy(&words).into_owned()).ok();
        })?;
        Ok(worker)
    }

    pub fn is_alive(&mut self) -> bool {
        self.process.status(false).is_none()
    }

    /// Sends one line and waits for one. After an error the worker is of no further use.
    pub fn ask(&mut self, line: Vec<u8>, deadline: Duration) -> Result<Vec<u8>, Stop> {
        // If the worker is dead, the wait below says so.
        self.requests.send(line).ok();
        self.jobs_done += 1;
        match self.replies.recv_timeout(deadline) {
            Ok(reply) => Ok(reply),
            Err(RecvTimeoutError::Timeout) => Err(Stop::Deadline),
            Err(RecvTimeoutError::Disconnected) => Err(self.cause_of_death()),
        }
    }

    fn cause_of_death(&mut self) -> Stop {
        let status = self.process.status(true);
        let words = self.last_words.recv().unwrap_or_default();
        let out_of_memory = ["memory allocation", "out of memory", "out_of_memory", "bad_alloc"];
        if out_of_memory.iter().any(|phrase| words.contains(phrase)) {
            return Stop::Memory;
        }
        let lines = words.lines().filter(|line| !line.is_empty() && !line.starts_with("note:")).take(2);
        let ending = status.as_ref().map(ExitStatus::to_string).unwrap_or_default();
        Stop::Crash(lines.chain([format!("({ending})").as_str()]).collect::<Vec<_>>().join(" "))
    }
}
