//! The bounds on one check.

use std::cell::Cell;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Code, Diagnostic};

/// Bounds on one check. Past any of them the verdict is `unknown` and names the limit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes of graph text.
    pub input_bytes: usize,
    /// Depth of brackets, operators and definitions within one statement.
    pub nesting: usize,
    /// Members of one range that has to be enumerated.
    pub range_size: usize,
    /// Steps taken to expand quantifiers, lists and counts for the solver.
    pub grounded_size: usize,
    /// Edges that the rule engine may derive.
    pub derived_edges: usize,
    /// Worlds that `ways()` may count.
    pub worlds_counted: usize,
    /// Time for the whole check, in milliseconds.
    pub time_ms: u64,
    /// Memory for one worker process, in megabytes. The library's own `check` does not enforce it.
    pub memory_mb: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            input_bytes: 4 << 20,
            nesting: 256,
            range_size: 100_000,
            grounded_size: 5_000_000,
            derived_edges: 5_000_000,
            worlds_counted: 10_000,
            time_ms: 20_000,
            memory_mb: 2048,
        }
    }
}

impl Limits {
    /// The nesting limit in force. The stack that a check reserves holds no more than this.
    pub(crate) fn nesting_bound(&self) -> usize {
        self.nesting.min(2_000)
    }

    pub(crate) fn check_size(&self, size: usize) -> Result<(), Halt> {
        if size > self.grounded_size {
            return Err(Halt::Limit(
                Code::LimitSize,
                format!("the graph expands past the limit `grounded_size`, {}", self.grounded_size),
            ));
        }
        Ok(())
    }

    pub(crate) fn out_of_time(&self) -> Halt {
        Halt::Limit(Code::LimitTime, format!("the check took longer than the limit `time_ms`, {}", self.time_ms))
    }

    pub(crate) fn out_of_memory(&self) -> Halt {
        Halt::Limit(
            Code::LimitMemory,
            format!("the check ran out of memory; the limit `memory_mb` is {}", self.memory_mb),
        )
    }

    /// The members of a range, if there are few enough to list.
    pub(crate) fn range(&self, low: i64, high: i64, written: impl Fn() -> String) -> Result<RangeInclusive<i64>, Halt> {
        if i128::from(high) - i128::from(low) >= self.range_size as i128 {
            return Err(Halt::Limit(
                Code::LimitRange,
                format!("{} has more members than the limit `range_size`, {}", written(), self.range_size),
            ));
        }
        Ok(low..=high)
    }
}

/// Whether this thread's last failed call wanted memory. Z3 often reports that as another fault, or as none.
pub(crate) fn memory_was_refused() -> bool {
    std::io::Error::last_os_error().kind() == std::io::ErrorKind::OutOfMemory
}

/// Why a check stopped short of a verdict.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Halt {
    /// A diagnostic's code, and a message that names the limit.
    Limit(Code, String),
    Overflow,
    /// Values met that cannot be compared or calculated with, such as a date and a plain number. Never empty.
    Mismatch(Vec<Diagnostic>),
    /// The graph says something that cannot be decided soundly.
    Refused(Box<Diagnostic>),
    /// The solver and the evaluator disagree, or the like: a bug of ours.
    Internal(String),
}

impl Halt {
    pub fn mismatch(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::Mismatch(vec![Diagnostic::new(Code::TypeMismatch, message).with_fix(fix)])
    }

    /// Names the line at fault, if the graph is.
    pub fn on_line(self, line: usize) -> Self {
        match self {
            Self::Mismatch(faults) => Self::Mismatch(
                faults
                    .into_iter()
                    .map(|fault| if fault.lines.is_empty() { fault.on_lines([line]) } else { fault })
                    .collect(),
            ),
            other => other,
        }
    }

    pub fn diagnostic(self) -> Diagnostic {
        match self {
            Self::Limit(code, message) => Diagnostic::new(code, message),
            Self::Overflow => Diagnostic::new(
                Code::IntegerOverflow,
                "a calculation goes beyond 64-bit integers, or the years -9999 to 9999",
            )
            .with_fix("if a fraction grows too fine, round the steps that lead to it"),
            Self::Mismatch(mut faults) => faults.swap_remove(0),
            Self::Refused(diagnostic) => *diagnostic,
            Self::Internal(what) => Diagnostic::new(Code::InternalError, format!("internal error: {what}"))
                .with_fix("please report it, with this graph"),
        }
    }
}

/// The limits of a check that is under way.
pub(crate) struct Budget<'a> {
    pub limits: &'a Limits,
    started: Instant,
    given_up: Cell<Duration>,
    steps: Cell<u32>,
    /// The most work that one line has taken to expand, and that line.
    costliest: Cell<(usize, usize)>,
}

impl<'a> Budget<'a> {
    pub fn start(limits: &'a Limits) -> Self {
        Self {
            limits,
            started: Instant::now(),
            given_up: Cell::default(),
            steps: Cell::new(0),
            costliest: Cell::default(),
        }
    }

    pub fn time_left(&self) -> Result<Duration, Halt> {
        let left =
            Duration::from_millis(self.limits.time_ms).saturating_sub(self.started.elapsed() + self.given_up.get());
        if left.is_zero() { Err(self.out_of_time()) } else { Ok(left) }
    }

    pub fn out_of_time(&self) -> Halt {
        self.limits.out_of_time()
    }

    pub fn charge(&self, line: usize, work: usize) {
        self.costliest.set(self.costliest.get().max((work, line)));
    }

    pub fn blame_no_line(&self) {
        self.costliest.take();
    }

    pub fn costliest_line(&self) -> Option<usize> {
        Some(self.costliest.get().1).filter(|&line| line > 0)
    }

    /// Marks one small step of work, and looks at the clock now and then.
    pub fn tick(&self) -> Result<(), Halt> {
        self.steps.set(self.steps.get().wrapping_add(1));
        if self.steps.get().is_multiple_of(4096) { self.time_left().map(drop) } else { Ok(()) }
    }

    /// Takes back the time that was given up.
    pub fn restore(&self) {
        self.given_up.take();
    }

    /// Gives up half of the time that is left, so that work which the verdict can do without ends well before the deadline.
    pub fn halve(&self) {
        self.given_up.set(self.given_up.get() + self.time_left().unwrap_or_default() / 2);
    }
}
