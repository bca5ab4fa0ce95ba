//! What a verdict says of a policy's clauses, and of the facts that an open question lacks.

use serde::{Deserialize, Serialize};

/// A clause of a policy that decides a value which the question needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Citation {
    /// The clause's id, such as `4.2`.
    pub clause: String,
    /// Its words, if the pack has them.
    pub text: String,
    /// Whose value it decides.
    pub subject: String,
    /// The value's name, such as `fee`.
    pub value: String,
    /// What it gives, unless that depends on a fact which is not known.
    pub result: Option<String>,
    /// Whether it decides in every world, and not only in some.
    pub certain: bool,
    /// The clauses that may apply too, and give way to it.
    pub overrides: Vec<String>,
    /// All this as a sentence.
    pub explanation: String,
}

/// Something that no line settles, and on which the answer turns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MissingFact {
    /// Whose fact it is.
    pub subject: String,
    /// Its relation, or `is_a`.
    pub relation: String,
    /// The fact in plain words, such as "Ann's hours".
    pub name: String,
}

/// A condition on the missing facts that is enough for one answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TurningPoint {
    /// The value of the `ask` under this condition.
    pub answer: String,
    /// The condition in the graph language, ready for `assume`.
    pub condition: String,
    /// The condition in plain words.
    pub text: String,
}
