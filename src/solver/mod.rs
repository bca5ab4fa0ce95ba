//! Decides what the rule engine leaves open: encodings, witness worlds, minimal conflicts. Knows nothing of wording.

mod arithmetic;
mod backend;
mod circuit;
mod counting;
mod crowds;
mod edges;
mod ground;
mod inequalities;
mod minimal;
mod modal;
mod months;
mod named;
mod open;
mod paths;
mod probe;
mod provisos;
mod quantified;
mod relations;
mod rulings;
mod sat;
mod scaled;
mod session;
mod smt;
mod smt2;
mod stated;
mod symbolic;
mod tables;
mod twins;
mod units;
mod world;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

pub(crate) use self::counting::Share;
pub(crate) use self::minimal::{Minimiser, minimal_subset};
pub(crate) use self::modal::Bound;
pub(crate) use self::named::require_names;
pub(crate) use self::paths::{AmbiguousPath, bind_paths};
pub(crate) use self::probe::{Goal, Probe};
pub(crate) use self::session::{Breach, Premises, Session};
pub(crate) use self::smt::z3_version;
pub(crate) use self::stated::FactReader;
pub(crate) use self::twins::Twins;
pub(crate) use self::world::World;
use crate::graph::Graph;
use crate::graph::ir::{Modal, Slot};
use crate::limits::{Budget, Halt};
use crate::values::{Edge, Step, Value};

/// Something that a question needs and the documents do not settle.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Gap {
    Missing(Value, Step),
    SeveralValues(Value, Step, Vec<Value>),
    Incomparable(Value, Value),
    Incalculable(Vec<Value>),
}

/// A graph on its way into a circuit. `edges`, `symbolic`, `relations` and `ground` each add a layer of the work.
struct Grounder<'g> {
    graph: &'g Graph,
    budget: &'g Budget<'g>,
    circuit: circuit::Circuit,
    edges: edges::Edges,
    population: Option<units::Population<'g>>,
    /// In an open world, each thing with the condition under which it is there.
    things: symbolic::Cases,
    ruled: rulings::Ruled,
    environment: Environment,
    reservations: crowds::Reservations,
    /// What the documents leave out, of all that has been grounded.
    gaps: Vec<Gap>,
    /// The edges of documents that grounding has looked up.
    followed: indexmap::IndexSet<crate::closure::EdgeId>,
}

/// The values of variables, and of modals under each binding of the variables around them.
#[derive(Default)]
struct Environment {
    values: Vec<Value>,
    modals: FxHashMap<(usize, Vec<Value>), Option<Value>>,
    /// Kept only while facts are read with no solver.
    trail: Option<RefCell<Trail>>,
}

/// What the evaluator has looked up.
#[derive(Default)]
pub(crate) struct Trail {
    pub steps: Vec<(Value, Step)>,
    pub edges: Vec<Edge>,
    /// Which value a path takes where it has rival ones.
    pick: usize,
    most_rivals: usize,
}

impl Environment {
    fn note(&self, write: impl FnOnce(&mut Trail)) {
        if let Some(trail) = &self.trail {
            write(&mut trail.borrow_mut());
        }
    }

    /// The value of a path that has several. Without a trail it has none.
    fn pick(&self, rivals: &[Value]) -> Option<Value> {
        let mut trail = self.trail.as_ref()?.borrow_mut();
        trail.most_rivals = trail.most_rivals.max(rivals.len());
        rivals.get(trail.pick).or(rivals.last()).copied()
    }

    fn get(&self, slot: Slot) -> Value {
        self.values.get(slot).copied().unwrap_or(Value::MEMBER)
    }

    fn set(&mut self, slot: Slot, value: Value) {
        if self.values.len() <= slot {
            self.values.resize(slot + 1, Value::MEMBER);
        }
        self.values[slot] = value;
    }

    /// Binds a pack's variables, which are the first slots.
    fn set_all(&mut self, values: &[Value]) {
        values.iter().enumerate().for_each(|(slot, &value)| self.set(slot, value));
    }

    fn modal_key(&self, modal: &Modal) -> (usize, Vec<Value>) {
        (modal.id, modal.scope.iter().map(|&slot| self.get(slot)).collect())
    }

    fn modal(&self, modal: &Modal) -> Result<Option<Value>, Halt> {
        self.modals
            .get(&self.modal_key(modal))
            .copied()
            .ok_or_else(|| Halt::Internal("a modal was read before it was decided".into()))
    }
}
