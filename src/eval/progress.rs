//! Shows how a run is going: a bar on a terminal, and a line now and then in a log.

use std::io::Write;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressStyle};

use super::{Outcome, Run, Spend};
use crate::text::visible;

const LOG_EVERY: Duration = Duration::from_secs(30);

pub(crate) struct Progress {
    bar: ProgressBar,
    began: Instant,
    logged: Instant,
    /// Items that this sitting has ended, and those that it has yet to.
    ended: usize,
    left: usize,
    finished: usize,
    correct: usize,
    failed: usize,
}

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:24} {pos}/{len}  {wide_msg}");
        let bar = ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let now = Instant::now();
        Self { bar, began: now, logged: now, ended: 0, left: 0, finished: 0, correct: 0, failed: 0 }
    }

    /// A function that prints a line without breaking the bar.
    pub fn notifier(&self) -> impl Fn(&str) + Send + Sync + use<> {
        let bar = self.bar.clone();
        move |notice| bar.suspend(|| drop(writeln!(std::io::stderr(), "note: {}", visible(notice))))
    }

    pub(super) fn begin(&mut self, run: &Run, pending: usize) {
        (self.began, self.left) = (Instant::now(), pending);
        self.finished = run.finished().count();
        self.correct = run.finished().filter(|&outcome| outcome == Outcome::Correct).count();
        if run.len() > 0 {
            self.notifier()(&format!(
                "resuming {}: {} finished, {pending} to run",
                run.folder.display(),
                self.finished
            ));
        }
        self.bar.set_length((self.finished + pending) as u64);
        self.bar.set_position(self.finished as u64);
    }

    pub(super) fn advance(&mut self, outcome: Outcome, spent: &Spend) {
        self.ended += 1;
        self.left = self.left.saturating_sub(1);
        self.finished += usize::from(outcome != Outcome::Failed);
        self.correct += usize::from(outcome == Outcome::Correct);
        self.failed += usize::from(outcome == Outcome::Failed);
        let done = self.finished + self.failed;
        if !self.bar.is_hidden() {
            self.bar.set_message(self.message(spent));
            self.bar.set_position(done as u64);
        } else if self.logged.elapsed() >= LOG_EVERY {
            self.logged = Instant::now();
            let _ = writeln!(std::io::stderr(), "{done}/{}  {}", done + self.left, self.message(spent));
        }
    }

    fn message(&self, spent: &Spend) -> String {
        let time_left = self.began.elapsed().mul_f64(self.left as f64 / self.ended as f64);
        let parts = [
            (self.finished > 0).then(|| format!("{:.1}% correct", 100.0 * self.correct as f64 / self.finished as f64)),
            (self.failed > 0).then(|| format!("{} failed", self.failed)),
            Some(format!("{} tokens", HumanCount(spent.tokens()))),
            spent.cost.map(|cost| format!("cost {cost:.2}")),
            Some(format!("{} left", HumanDuration(time_left))),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
