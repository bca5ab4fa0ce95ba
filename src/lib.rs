//! Makes a language model's reasoning checkable.

#![warn(missing_docs)]
// Parts of the checker serve only commands. The default build still reports what nothing uses.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod checker;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod closure;
mod diagnostic;
mod english;
#[cfg(feature = "cli")]
mod eval;
#[cfg(feature = "reasoning")]
mod fidelity;
mod graph;
mod limits;
#[cfg(feature = "reasoning")]
pub mod model;
mod packs;
#[cfg(feature = "reasoning")]
mod problem;
#[cfg(feature = "reasoning")]
pub mod reasoning;
#[cfg(feature = "cli")]
mod report;
mod solver;
mod syntax;
#[cfg(feature = "validate")]
mod table;
mod text;
#[cfg(feature = "validate")]
mod validate;
mod values;
mod verdict;
#[cfg(feature = "cli")]
mod view;
#[cfg(feature = "reasoning")]
mod worker;

pub use checker::{Checker, Detail, Packs};
pub use diagnostic::{Diagnostic, Severity, Span, Status};
pub use limits::Limits;
pub use packs::PackError;
#[cfg(feature = "validate")]
pub use validate::{TripleFormat, Unchecked, Validation, ValidationError, Violation};
pub use verdict::{
    Citation, Derivation, Difference, Doubt, Explanation, Ground, MissingFact, NodeKind, OptionOutcome, Picture,
    PictureEdge, PictureNode, Reason, TurningPoint, Verdict, World,
};

/// Entry points for the targets in `fuzz/`.
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing;
