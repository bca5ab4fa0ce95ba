//! Checks a graph: `decide` finds its status and answer, and `explain` says why. `check.rs` has the steps in order.
//!
//! The types here are the JSON that users store and parse, so fields are only ever added.

#[cfg(feature = "reasoning")]
pub(crate) mod absence;
mod audit;
pub(crate) mod board;
mod check;
mod decide;
mod difference;
mod doubt;
mod encoded;
mod explain;
mod grounds;
mod inspect;
mod picture;
mod places;
mod policy;

use serde::{Deserialize, Serialize};

pub(crate) use self::audit::audit;
pub(crate) use self::check::{check, check_then};
pub(crate) use self::difference::diff;
pub(crate) use self::doubt::DoubtKind;
pub use self::doubt::{Doubt, Ground};
pub(crate) use self::explain::worlds::MOST_EDGES_SHOWN;
pub(crate) use self::grounds::Trials;
pub(crate) use self::inspect::{derived_edges, explain_triple, read_back, smt2};
pub use self::picture::{NodeKind, Picture, PictureEdge, PictureNode};
pub use self::policy::{Citation, MissingFact, TurningPoint};
use crate::diagnostic::{Diagnostic, Status};

/// How much a verdict explains. The status and the answer are the same at every level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Detail {
    /// Status, answer, errors, and the warnings that need no solver.
    Brief,
    /// Also reasons, witness worlds and every warning.
    #[default]
    Explained,
    /// Also a [`Picture`](crate::Picture) of the graph.
    Drawn,
}

/// The result of checking one graph.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The outcome.
    pub status: Status,
    /// The option's label, or the value; present for `proved` and `assumed`.
    pub answer: Option<String>,
    /// Findings, worst first.
    pub diagnostics: Vec<Diagnostic>,
    /// Why the answer follows from the graph.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<Reason>,
    /// The lines that the answer needs, with their sentences.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub grounds: Vec<Ground>,
    /// Why an answer that was checked against a text is only `assumed`. Each is in `defaults` too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<Doubt>,
    /// All that an `assumed` answer takes for granted: the packs' defaults, and the doubts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub defaults: Vec<Reason>,
    /// The clauses of a policy behind the values that the question reads, each after those that it builds on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clauses: Vec<Citation>,
    /// A smallest set of facts that would settle an open question, whatever they turn out to be.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing_facts: Vec<MissingFact>,
    /// Conditions on those facts, each of which is enough for an answer. There may be others.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub turning_points: Vec<TurningPoint>,
    /// How each option fared.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<OptionOutcome>,
    /// Worlds that witness the findings.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub worlds: Vec<World>,
    /// The graph as nodes and edges, when a drawing was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture: Option<Picture>,
}

impl Verdict {
    pub(crate) fn new(status: Status, diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            status,
            answer: None,
            diagnostics,
            reasons: Vec::new(),
            grounds: Vec::new(),
            doubts: Vec::new(),
            defaults: Vec::new(),
            clauses: Vec::new(),
            missing_facts: Vec::new(),
            turning_points: Vec::new(),
            options: Vec::new(),
            worlds: Vec::new(),
            picture: None,
        }
    }
}

/// One step of an explanation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reason {
    /// The step in plain words.
    pub text: String,
    /// The lines that it rests on.
    pub lines: Vec<usize>,
}

/// How one option fared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OptionOutcome {
    /// The option's label, such as `B`.
    pub label: String,
    /// The option's own line.
    pub line: usize,
    /// Whether it answers the question.
    pub answers: bool,
    /// Why, in plain words.
    pub reason: String,
    /// The lines that force it or rule it out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<usize>,
    /// An index into [`Verdict::worlds`]: the world that allows or refutes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub world: Option<usize>,
}

/// One way of filling the graph's relations that satisfies every statement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct World {
    /// What this world shows.
    pub title: String,
    /// Its edges, as subject, relation and object.
    pub edges: Vec<[String; 3]>,
}

/// Whether two graphs allow the same worlds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "result", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Difference {
    /// They do.
    Equivalent,
    /// A world obeys one graph and breaks the other.
    #[non_exhaustive]
    Different {
        /// Which graph it obeys.
        allowed_by_first: bool,
        /// The world.
        world: World,
        /// The lines of the other graph that it breaks.
        broken_lines: Vec<usize>,
    },
    /// A graph is invalid, the two speak of different things, or a limit was reached.
    #[non_exhaustive]
    Undecided {
        /// Which of these, in plain words.
        reason: String,
    },
}

/// One rule of a graph, read back for a second opinion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ReadBack {
    pub line: usize,
    pub label: Option<String>,
    pub english: String,
    /// Only the edges that the rule mentions.
    pub obeys: Option<World>,
    pub breaks: Option<World>,
}

/// Why a triple holds, or a world where it fails.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "result", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Explanation {
    /// It holds in every world.
    #[non_exhaustive]
    Holds {
        /// How it follows from the graph's lines.
        tree: Derivation,
    },
    /// It fails in some world.
    #[non_exhaustive]
    Fails {
        /// That world.
        world: World,
        /// Whether it holds in another.
        possible: bool,
    },
    /// The graph or the triple is at fault, or a limit was reached.
    #[non_exhaustive]
    Undecided {
        /// The findings.
        verdict: Box<Verdict>,
    },
}

/// A claim with the claims that it follows from. Leaves are lines of the graph.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Derivation {
    /// The claim.
    pub claim: String,
    /// The rule or the line that gives it, in plain words.
    pub because: String,
    /// The line that states it, if one does.
    pub line: Option<usize>,
    /// The claims that it follows from.
    pub premises: Vec<Derivation>,
}
