//! The bounds on one check.

use serde::{Deserialize, Serialize};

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
}
