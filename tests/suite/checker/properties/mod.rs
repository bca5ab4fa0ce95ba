//! Random graphs, judged by oracles that share no code with the checker.
//!
//! `PROPERTY_SEEDS=5000 cargo test properties` tries more seeds than the defaults.

mod circles;
mod families;
mod formulas;
mod logic;
mod pictures;
mod policy;
mod puzzles;
mod society;
mod tables;
mod values;

use std::collections::HashSet;

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng as Random;
use triplecheck::{Checker, Detail, Limits, Status, Verdict};

use super::unhurried;

/// Says what is wrong with a verdict, if anything.
type Oracle = Box<dyn Fn(&Verdict) -> Result<(), String>>;

struct Case {
    graph: String,
    oracle: Oracle,
}

fn seed_count(default: u64) -> u64 {
    std::env::var("PROPERTY_SEEDS").map_or(default, |seeds| seeds.parse().unwrap())
}

/// Checks one case a seed. Each status in `covering` must come up, so that a generator cannot go stale unnoticed.
fn holds_for_seeds(default_seeds: u64, covering: &[Status], generate: impl Fn(&mut Random) -> Case) {
    holds_within(Limits::default().grounded_size, default_seeds, covering, generate);
}

/// For generators whose largest graphs would take minutes. Those end at the limit `grounded_size` instead.
fn holds_within(size: usize, default_seeds: u64, covering: &[Status], generate: impl Fn(&mut Random) -> Case) {
    let mut limits = unhurried();
    limits.grounded_size = size;
    holds_under(limits, default_seeds, covering, generate);
}

/// For generators on some of whose graphs Z3 stalls. Running out of time is no wrong verdict.
fn holds_unless_stalled(default_seeds: u64, covering: &[Status], generate: impl Fn(&mut Random) -> Case) {
    let mut limits = Limits::default();
    limits.time_ms = 1_000;
    holds_under(limits, default_seeds, covering, |random| {
        let Case { graph, oracle } = generate(random);
        let is_late = |verdict: &Verdict| verdict.diagnostics.iter().any(|finding| finding.code == "limit-time");
        Case { graph, oracle: Box::new(move |verdict| if is_late(verdict) { Ok(()) } else { oracle(verdict) }) }
    });
}

fn holds_under(limits: Limits, default_seeds: u64, covering: &[Status], generate: impl Fn(&mut Random) -> Case) {
    let seeds = seed_count(default_seeds);
    let checker = Checker::new().with_limits(limits);
    let (mut seen, mut failures) = (HashSet::new(), Vec::new());
    for seed in 0..seeds {
        let mut random = Random::seed_from_u64(seed);
        let Case { graph, oracle } = generate(&mut random);
        let detail = pick(&mut random, &[Detail::Brief, Detail::Explained, Detail::Drawn]);
        let check = std::panic::AssertUnwindSafe(|| checker.check_in(&graph, detail));
        let outcome = std::panic::catch_unwind(check).map_err(|_| "the checker panicked".to_owned());
        let judged = outcome.and_then(|verdict| {
            seen.insert(verdict.status);
            let first = verdict.diagnostics.first().map_or("", |diagnostic| &diagnostic.message);
            oracle(&verdict).map_err(|fault| format!("{fault}, got {} {:?}: {first}", verdict.status, verdict.answer))
        });
        failures.extend(judged.err().map(|fault| format!("seed {seed}, {detail:?}: {fault}\n{graph}\n")));
    }
    failures.sort_by_key(String::len);
    let shortest = failures[..failures.len().min(6)].join("\n");
    assert!(failures.is_empty(), "{} of {seeds} seeds fail. The shortest:\n\n{shortest}", failures.len());
    assert!(covering.iter().all(|status| seen.contains(status)), "only {seen:?} came up");
}

fn pick<T: Clone>(random: &mut Random, choices: &[T]) -> T {
    choices.choose(random).unwrap().clone()
}

fn require(holds: bool, expected: impl Into<String>) -> Result<(), String> {
    if holds { Ok(()) } else { Err(format!("expected {}", expected.into())) }
}
