//! Counts the work of compiling against the size limit.

use super::Graph;
use super::ir::Set;
use super::report::Outcome;
use crate::diagnostic::Span;
use crate::limits::Limits;
use crate::values::Value;

pub(super) struct Work<'a> {
    pub limits: &'a Limits,
    pub spent: usize,
}

impl Work<'_> {
    pub fn spend(&mut self, amount: usize, span: Span) -> Outcome<()> {
        self.spent = self.spent.saturating_add(amount);
        self.limits.check_size(self.spent).map_err(|halt| halt.diagnostic().at(span).into())
    }

    /// The members of a set that is the same in every world.
    pub fn listed(&mut self, graph: &Graph, set: &Set, span: Span) -> Outcome<Option<Vec<Value>>> {
        let values: Vec<Value> = match set {
            Set::Values(values) => values.iter().copied().collect(),
            Set::Range(low, high, per) => {
                let Some((low, high)) = low.constant().zip(high.constant()) else { return Ok(None) };
                let values = graph.steps(low, high, *per).and_then(|steps| steps.values(self.limits));
                values.map_err(|halt| halt.diagnostic().at(span))?
            }
            _ => return Ok(None),
        };
        self.spend(values.len(), span)?;
        Ok(Some(values))
    }
}
