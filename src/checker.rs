//! The checker's entry points: pure functions from text to findings.

use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::graph::validate_pack;
use crate::limits::Limits;
use crate::packs::{Catalog, PackError};
pub(crate) use crate::solver::z3_version;
#[cfg(feature = "validate")]
use crate::validate::{TripleFormat, Validation, ValidationError, validate};
pub use crate::verdict::Detail;
use crate::verdict::board::{Board, board};
use crate::verdict::{self, Difference, Explanation, ReadBack, Trials, Verdict};

/// The packs that a graph may `use`: the built-in ones, and any that you add.
#[derive(Clone, Debug, Default)]
pub struct Packs(pub(crate) Catalog);

impl Packs {
    /// The built-in packs.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the pack in a folder, or every pack in its subfolders, and returns their names.
    /// A pack replaces an earlier one of the same name.
    pub fn add_path(&mut self, path: impl AsRef<Path>) -> Result<Vec<String>, PackError> {
        let names = self.0.add_path(path.as_ref())?;
        names.iter().try_for_each(|name| validate_pack(&self.0, name))?;
        Ok(names)
    }

    /// Adds a pack from the text of its `pack.toml`, and returns its name.
    pub fn add_text(&mut self, pack_toml: &str) -> Result<String, PackError> {
        let name = self.0.add_text(pack_toml);
        validate_pack(&self.0, &name)?;
        Ok(name)
    }
}

/// Checks graphs against a set of packs. Cheap to clone, and safe to share between threads.
#[derive(Clone, Debug, Default)]
pub struct Checker {
    packs: Arc<Catalog>,
    limits: Limits,
}

impl Checker {
    /// A checker with the built-in packs and the default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses these packs.
    pub fn with_packs(mut self, packs: Packs) -> Self {
        self.packs = Arc::new(packs.0);
        self
    }

    /// Uses these limits.
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    pub(crate) fn packs(&self) -> &Catalog {
        &self.packs
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Checks a graph and explains the verdict.
    pub fn check(&self, graph: &str) -> Verdict {
        self.check_in(graph, Detail::Explained)
    }

    /// Checks a graph, in as much detail as asked.
    pub fn check_in(&self, graph: &str, detail: Detail) -> Verdict {
        on_deep_stack(|| verdict::check(graph, &self.packs, &self.limits, detail))
    }

    /// Checks a graph, and lets `weigh` find what its answer stands on.
    pub(crate) fn check_then(
        &self,
        graph: &str,
        detail: Detail,
        weigh: impl FnOnce(&mut Verdict, &Trials<'_>),
    ) -> Verdict {
        on_deep_stack(|| verdict::check_then(graph, &self.packs, &self.limits, detail, weigh))
    }

    /// Lists every way in which a file's triples break the rules of these packs.
    #[cfg(feature = "validate")]
    pub fn validate(&self, triples: &str, format: TripleFormat, packs: &[&str]) -> Result<Validation, ValidationError> {
        on_deep_stack(|| validate(triples, format, packs, &self.packs, &self.limits))
    }

    /// Says why a triple, or any formula, holds in every world of a graph, or gives a world where it fails.
    pub fn explain(&self, graph: &str, triple: &str) -> Explanation {
        on_deep_stack(|| verdict::explain_triple(graph, triple, &self.packs, &self.limits))
    }

    /// Says whether two graphs allow the same worlds, or gives one that tells them apart.
    pub fn diff(&self, first: &str, second: &str) -> Difference {
        on_deep_stack(|| verdict::diff(first, second, &self.packs, &self.limits))
    }

    /// The faults of a policy as a whole: clauses that never apply, clashes, and cases that no clause decides.
    pub(crate) fn audit(&self, pack: &str) -> Vec<Diagnostic> {
        on_deep_stack(|| verdict::audit(pack, &self.packs, &self.limits))
    }

    pub(crate) fn read_back(&self, graph: &str) -> Vec<ReadBack> {
        on_deep_stack(|| verdict::read_back(graph, &self.packs, &self.limits))
    }

    /// A graph's board, with as much decided as `time_ms` allows.
    pub(crate) fn board(&self, graph: &str, time_ms: u64, with_causes: bool) -> Result<Option<Board>, String> {
        on_deep_stack(|| board(graph, &self.packs, &Limits { time_ms, ..self.limits.clone() }, with_causes))
    }

    /// The solver's problem as SMT-LIB text, or the verdict that says why there is none.
    pub(crate) fn smt2(&self, graph: &str) -> Result<String, Box<Verdict>> {
        on_deep_stack(|| verdict::smt2(graph, &self.packs, &self.limits))
    }

    /// The edges between named things that the rule engine derives, one triple a line.
    pub(crate) fn derived_edges(&self, graph: &str) -> Result<Vec<String>, Box<Verdict>> {
        on_deep_stack(|| verdict::derived_edges(graph, &self.packs, &self.limits))
    }
}

/// Gives a check the stack that the nesting limit needs, whatever thread calls it. Untouched pages cost nothing.
fn on_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    const STACK_BYTES: usize = 128 << 20;
    stacker::maybe_grow(STACK_BYTES, STACK_BYTES, work)
}
