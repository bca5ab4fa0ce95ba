//! The values that edges connect, and the ids that stand for names.

pub(crate) mod names;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Value {
    Number(i64),
    /// An index into the graph's things. Larger indices are unnamed individuals.
    Thing(usize),
}

impl Value {
    /// The object of every edge of a type, which is kept as a relation with one argument.
    pub const MEMBER: Self = Self::Number(1);

    pub fn thing(self) -> Option<usize> {
        match self {
            Self::Thing(thing) => Some(thing),
            Self::Number(_) => None,
        }
    }

    pub fn number(self) -> Option<i64> {
        match self {
            Self::Number(number) => Some(number),
            Self::Thing(_) => None,
        }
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
