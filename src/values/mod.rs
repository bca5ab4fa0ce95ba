//! The values that edges connect, and the ids that stand for names.

mod amount;
pub(crate) mod calendar;
pub(crate) mod literal;
pub(crate) mod names;

use self::amount::Fraction;
pub(crate) use self::amount::{Amount, Dimension, Ratio, Scale, Steps};

/// Each amount has one form, so two are equal only if they are the same value. The derived order is not that of size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Value {
    Number(i64),
    /// A rational that is not whole.
    Fraction(Fraction),
    Date(i64),
    Time(i64),
    /// So much of a unit that documents mention.
    Quantity {
        unit: u16,
        denominator: u32,
        numerator: i64,
    },
    /// Stands, among the possible edges, for whatever amount the solver chooses as a thing's value. No world has one.
    Chosen {
        relation: u32,
        subject: usize,
    },
    /// An index into the graph's things. Larger indices are unnamed individuals.
    Thing(usize),
}

impl Value {
    /// The object of every edge of a type, which is kept as a relation with one argument.
    pub const MEMBER: Self = Self::Number(1);

    pub fn thing(self) -> Option<usize> {
        match self {
            Self::Thing(thing) => Some(thing),
            _ => None,
        }
    }

    /// None unless it is a whole number.
    pub fn number(self) -> Option<i64> {
        match self {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    pub fn quotient(numerator: i64, denominator: i64) -> Option<Self> {
        (denominator != 0)
            .then(|| Dimension::Number.of(Ratio::new(numerator.into(), denominator.into())).value().ok())?
    }
}

/// An index into the relations and types. Those of the packs come first, so it means the same in a schema and a graph.
pub(crate) type RelationId = usize;

/// A relation, read forwards or backwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Step {
    pub relation: RelationId,
    pub backwards: bool,
}

impl Step {
    pub fn forwards(relation: RelationId) -> Self {
        Self { relation, backwards: false }
    }

    pub fn reversed(self) -> Self {
        Self { backwards: !self.backwards, ..self }
    }

    /// Puts the two ends of this step in the relation's own order.
    pub fn orient<T>(self, from: T, to: T) -> (T, T) {
        if self.backwards { (to, from) } else { (from, to) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Edge {
    pub subject: Value,
    pub relation: RelationId,
    pub object: Value,
}

impl Edge {
    pub fn new(subject: Value, relation: RelationId, object: Value) -> Self {
        Self { subject, relation, object }
    }
}
