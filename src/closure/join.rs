//! Matches a list of atoms against stored edges, by nested loops over indexes.

use std::ops::Range;

use super::{Closure, EdgeId};
use crate::graph::Graph;
use crate::limits::{Budget, Halt};
use crate::packs::schema::{Argument, Atom, Calculation, Test};
use crate::values::{Edge, Step, Value};

/// One way of matching the atoms.
#[derive(Clone)]
pub(crate) struct Match {
    /// Each variable's value.
    pub values: Vec<Value>,
    /// Each atom's edge.
    pub edges: Vec<EdgeId>,
}

impl Match {
    pub fn value(&self, argument: Argument) -> Value {
        match argument {
            Argument::Variable(variable) => self.values[variable],
            Argument::Constant(value) => value,
        }
    }

    pub fn edge(&self, atom: &Atom) -> Edge {
        Edge::new(self.value(atom.subject), atom.relation, self.value(atom.object))
    }

    fn calculate(&self, calculation: &Calculation, graph: &Graph) -> Result<Option<Value>, Halt> {
        match calculation {
            Calculation::Argument(argument) => Ok(Some(self.value(*argument))),
            Calculation::Unary(unary, argument) => {
                self.calculate(argument, graph)?.map_or(Ok(None), |argument| graph.apply(*unary, argument))
            }
            Calculation::Operation(operator, left, right) => {
                let sides = self.calculate(left, graph)?.zip(self.calculate(right, graph)?);
                sides.map_or(Ok(None), |(left, right)| graph.calculate(*operator, left, right))
            }
        }
    }

    fn passes(&mut self, tests: &[Test], graph: &Graph) -> Result<bool, Halt> {
        let is_chosen = |value: &Value| matches!(value, Value::Chosen { .. });
        for test in tests {
            let chosen =
                |calculation: &Calculation| calculation.find(&|argument| Some(self.value(argument)).filter(is_chosen));
            let passed = match test {
                // What rests on an amount that the solver chooses is possible. The solver is told when it holds.
                Test::Compare(_, left, right) if chosen(left).or(chosen(right)).is_some() => true,
                Test::Assign(variable, calculation) if chosen(calculation).is_some() => {
                    self.values[*variable] = chosen(calculation).unwrap_or(Value::MEMBER);
                    true
                }
                Test::Assign(variable, calculation) => {
                    self.calculate(calculation, graph)?.map(|value| self.values[*variable] = value).is_some()
                }
                Test::Compare(comparison, left, right) => {
                    let sides = self.calculate(left, graph)?.zip(self.calculate(right, graph)?);
                    sides.map_or(Ok(None), |(left, right)| graph.test(*comparison, left, right))? == Some(true)
                }
            };
            if !passed {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// An atom's turn in the join, with which of its ends are known by then.
struct Stage {
    atom: usize,
    knows_subject: bool,
    knows_object: bool,
}

pub(super) struct Join<'a> {
    closure: &'a Closure,
    atoms: &'a [Atom],
    tests: &'a [Test],
    variables: usize,
    /// The edges that each atom may match.
    windows: Vec<Range<EdgeId>>,
    stages: Vec<Stage>,
}

impl<'a> Join<'a> {
    /// Starts at the atom `first`, then always takes the atom with the most ends known.
    pub fn new(
        closure: &'a Closure,
        atoms: &'a [Atom],
        tests: &'a [Test],
        variables: usize,
        windows: Vec<Range<EdgeId>>,
        first: usize,
    ) -> Self {
        let mut bound = vec![false; variables];
        let mut waiting: Vec<usize> = (0..atoms.len()).collect();
        let mut stages = Vec::new();
        while !waiting.is_empty() {
            let knows = |argument| !matches!(argument, Argument::Variable(variable) if !bound[variable]);
            let is_bound = |argument| matches!(argument, Argument::Variable(variable) if bound[variable]);
            let merit = |&place: &usize| {
                let ends = [atoms[waiting[place]].subject, atoms[waiting[place]].object];
                (ends.into_iter().all(knows), ends.into_iter().any(is_bound), std::cmp::Reverse(place))
            };
            let place = if stages.is_empty() { first } else { (0..waiting.len()).max_by_key(merit).unwrap_or(0) };
            let Atom { subject, object, .. } = atoms[waiting[place]];
            let atom = waiting.remove(place);
            stages.push(Stage { atom, knows_subject: knows(subject), knows_object: knows(object) });
            for end in [subject, object] {
                if let Argument::Variable(variable) = end {
                    bound[variable] = true;
                }
            }
        }
        Self { closure, atoms, tests, variables, windows, stages }
    }

    pub fn run(
        &self,
        graph: &Graph,
        budget: &Budget,
        found: &mut dyn FnMut(&Match) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let mut partial = Match { values: vec![Value::MEMBER; self.variables], edges: vec![0; self.atoms.len()] };
        self.extend(&self.stages, &mut partial, graph, budget, found)
    }

    fn extend(
        &self,
        stages: &[Stage],
        partial: &mut Match,
        graph: &Graph,
        budget: &Budget,
        found: &mut dyn FnMut(&Match) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        budget.tick()?;
        let Some((stage, later)) = stages.split_first() else {
            return if partial.passes(self.tests, graph)? { found(partial) } else { Ok(()) };
        };
        let (atom, window) = (&self.atoms[stage.atom], &self.windows[stage.atom]);
        let step = Step::forwards(atom.relation);
        let exact;
        let candidates = match (stage.knows_subject, stage.knows_object) {
            (true, true) => {
                exact = self.closure.find(partial.edge(atom));
                exact.as_slice()
            }
            (true, false) => self.closure.leaving(partial.value(atom.subject), step),
            (false, true) => self.closure.leaving(partial.value(atom.object), step.reversed()),
            (false, false) => self.closure.of_relation(atom.relation),
        };
        let start = candidates.partition_point(|&id| id < window.start);
        for &id in candidates[start..].iter().take_while(|&&id| id < window.end) {
            let edge = self.closure.edge(id);
            if atom.subject == atom.object && edge.subject != edge.object {
                continue;
            }
            for (argument, value) in [(atom.subject, edge.subject), (atom.object, edge.object)] {
                if let Argument::Variable(variable) = argument {
                    partial.values[variable] = value;
                }
            }
            partial.edges[stage.atom] = id;
            self.extend(later, partial, graph, budget, found)?;
        }
        Ok(())
    }
}
