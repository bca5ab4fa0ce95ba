//! What holds in every world of a session, as far as that shows without a solver.

use super::Session;
use crate::closure::Closure;
use crate::graph::written::Referent;
use crate::limits::Halt;
use crate::solver::Grounder;
use crate::solver::circuit::Lit;
use crate::solver::edges::is_over_units;
use crate::solver::units::Population;
use crate::values::{Edge, Value};

impl Session<'_> {
    /// The value that a name, or a path through units, certainly is.
    pub fn identify(&self, referent: &Referent) -> Option<Value> {
        if referent.steps.is_empty() {
            return Some(referent.root);
        }
        let steps: Vec<_> = referent.steps.iter().map(|step| step.relation).collect();
        self.grounder.population.as_ref()?.person(referent.root.thing()?, &steps).map(Value::Thing)
    }

    /// The hops and traits that the lines settle by themselves.
    pub fn certain_hops(&self) -> Vec<Edge> {
        self.grounder.population.as_ref().map(Population::certain_edges).unwrap_or_default()
    }

    /// What the rule engine finds certain, short of the relations over units.
    fn stored_closure(&self) -> Closure {
        let edges = &self.grounder.edges;
        match &edges.certain {
            Some(certain) => certain.clone(),
            None if edges.conditions.iter().all(|&condition| condition == Lit::TRUE) => edges.possible.clone(),
            None => edges.firmly_given(),
        }
    }

    /// The edges that the rule engine alone shows to hold in every world, with their derivations.
    pub fn closure(&self) -> Result<Closure, Halt> {
        let (Grounder { graph, budget, .. }, mut closure) = (&self.grounder, self.stored_closure());
        self.certain_hops().into_iter().for_each(|edge| _ = closure.insert(edge));
        for stratum in graph.schema.strata.iter().filter(|stratum| is_over_units(graph, stratum)) {
            closure.saturate(stratum, None, graph, budget)?;
        }
        Ok(closure)
    }

    /// The same edges, one by one. No relation over units rests on another, so none is kept once it has been visited.
    pub fn visit_closure(self, visit: &mut dyn FnMut(Edge)) -> Result<(), Halt> {
        let Grounder { graph, budget, .. } = self.grounder;
        let (mut closure, hops) = (self.stored_closure(), self.certain_hops());
        drop(self);
        hops.into_iter().for_each(|edge| _ = closure.insert(edge));
        let kept = closure.len();
        closure.edges().for_each(&mut *visit);
        for stratum in graph.schema.strata.iter().filter(|stratum| is_over_units(graph, stratum)) {
            closure.saturate(stratum, None, graph, budget)?;
            closure.take_from(kept).for_each(&mut *visit);
        }
        Ok(())
    }
}
