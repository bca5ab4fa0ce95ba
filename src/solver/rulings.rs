//! Grounds the values that a policy's clauses decide, once for each subject.

use rustc_hash::FxHashMap;

use super::Grounder;
use super::backend::Backend;
use super::circuit::{Linear, Lit};
use super::scaled::Scaled;
use super::symbolic::Symbolic;
use crate::limits::Halt;
use crate::values::{RelationId, Value};

#[derive(Default)]
pub(super) struct Ruled {
    values: FxHashMap<(RelationId, Value), Symbolic>,
    /// Finds out whether the clauses always decide.
    backend: Backend,
}

impl Grounder<'_> {
    /// What the clauses make of a subject's value, or else its `free` choice.
    pub(super) fn ruled(&mut self, subject: Value, relation: RelationId, free: Symbolic) -> Result<Symbolic, Halt> {
        let Some(ruling) = self.graph.ruling(subject, relation) else { return Ok(free) };
        if let Some(value) = self.ruled.values.get(&(relation, subject)) {
            return Ok(value.clone());
        }
        self.environment.set(ruling.slot, subject);
        let decided = self.term(&ruling.value)?;
        let is_decided = self.present(&decided);
        // A table's few numbers keep a product with them linear, which a free number beside them would spoil.
        let is_a_table =
            matches!(&decided, Symbolic::Cases(cases) if cases.iter().all(|(value, _)| value.thing().is_none()));
        let is_always_decided = is_decided == Lit::TRUE
            || (is_a_table
                && is_decided != Lit::FALSE
                && self.ruled.backend.solve(&[!is_decided], &self.circuit, self.budget)?.is_none());
        let mut value =
            if is_always_decided { decided } else { self.select(vec![(is_decided, decided), (!is_decided, free)])? };
        // Each value that chooses between others would have all their terms, and a chain would double them at each step.
        if let Symbolic::Sum(_, Scaled { ticks, .. }) = &mut value
            && ticks.ints.len() > 1
        {
            *ticks = Linear::int(self.circuit.int(ticks));
        }
        self.ruled.values.insert((relation, subject), value.clone());
        Ok(value)
    }
}
