//! Evaluates formulas on stated facts alone, with no solver, and says which facts it looked at.

use super::world::{Evaluator, World};
use super::{Environment, Trail};
use crate::closure::Closure;
use crate::graph::Graph;
use crate::graph::ir::Formula;
use crate::limits::{Budget, Halt};
use crate::values::Value;

impl World {
    /// The world in which just these edges hold.
    pub fn of_facts(edges: Closure) -> Self {
        Self { edges, census: None, things: Vec::new(), ruled: Default::default() }
    }
}

pub(crate) struct FactReader<'a> {
    graph: &'a Graph,
    budget: &'a Budget<'a>,
    world: &'a World,
    environment: Environment,
}

impl<'a> FactReader<'a> {
    pub fn new(graph: &'a Graph, world: &'a World, budget: &'a Budget<'a>) -> Self {
        Self { graph, budget, world, environment: Environment::default() }
    }

    /// What was looked at, if the formula holds with these values in its first slots.
    ///
    /// Faulty facts may give a path several values. Each is tried in turn, so that one fault hides no other.
    pub fn meets(&mut self, formula: &Formula, values: &[Value]) -> Result<Option<Trail>, Halt> {
        let Self { graph, budget, world, .. } = *self;
        for pick in 0.. {
            self.environment.set_all(values);
            self.environment.trail = Some(Trail { pick, ..Trail::default() }.into());
            let holds = Evaluator { graph, budget, world, environment: &mut self.environment }.holds(formula)?;
            let trail = self.environment.trail.take().unwrap_or_default().into_inner();
            if holds {
                return Ok(Some(trail));
            }
            if pick + 1 >= trail.most_rivals {
                break;
            }
        }
        Ok(None)
    }
}
