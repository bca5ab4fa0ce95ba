//! Decides goals in an open world, which may have any number of unnamed things.
//!
//! Each answer has its own source. That a world exists is shown by finding one: the ordinary circuit gets a few spare
//! things, each of which may be absent, and its world is replayed like any other. That none exists is shown only by
//! [`Prover`], for every size at once. If neither succeeds, the check ends as `unknown`.

use std::rc::Rc;

use super::Grounder;
use super::circuit::{Circuit, Lit};
use super::quantified::{Effort, Finding, Prover};
use super::session::{Beyond, FIRST_SPARES, Premises, Session};
use super::units::Bindings;
use super::world::World;
use crate::diagnostic::Code;
use crate::graph::ir::Formula;
use crate::limits::Halt;
use crate::packs::schema::{Kind, Knowledge, Meaning};
use crate::values::{Edge, Value};

/// How many spare things the worlds have that are tried next, and where Z3 gives no hint.
const MORE_SPARES: [usize; 2] = [3, 6];
const LAST_SPARES: usize = 10;
const MOST_SPARES: usize = 64;

impl<'g> Session<'g> {
    /// A world for goals that the session's own circuit rules out. None says that there is no world of any size.
    pub(super) fn find_beyond(&mut self, goals: &[&Formula]) -> Result<Option<Rc<World>>, Halt> {
        let Some(mut beyond) = self.beyond.take() else { return Ok(None) };
        let found = self.search(&mut beyond, goals);
        self.beyond = Some(beyond);
        found
    }

    /// Like `could`, but in an open world it is also true of goals that Z3 does not quickly refute.
    pub fn might(&mut self, goals: &[&Formula]) -> Result<bool, Halt> {
        let Some(beyond) = &mut self.beyond else { return self.could(goals) };
        beyond.is_hasty = true;
        let outcome = self.could(goals);
        self.beyond.iter_mut().for_each(|beyond| beyond.is_hasty = false);
        if matches!(outcome, Err(Halt::Limit(Code::LimitSolver, _))) { Ok(true) } else { outcome }
    }

    fn search(&mut self, beyond: &mut Beyond<'g>, goals: &[&Formula]) -> Result<Option<Rc<World>>, Halt> {
        let mut finding = self.judge(beyond, goals, Effort::Quick)?;
        match finding {
            Finding::Impossible => return Ok(None),
            _ if beyond.is_hasty => return Err(unsettled(FIRST_SPARES)),
            _ => {}
        }
        for spares in MORE_SPARES {
            if let Some(world) = self.find_among(beyond, spares, goals)? {
                return Ok(Some(world));
            }
        }
        if matches!(finding, Finding::Undecided) {
            finding = self.judge(beyond, goals, Effort::Thorough)?;
        }
        let spares = match finding {
            Finding::Impossible => return Ok(None),
            Finding::Plausible(size) => size.saturating_sub(self.graph().named_values().count()),
            Finding::Undecided => 0,
        };
        let spares = spares.clamp(LAST_SPARES, MOST_SPARES);
        self.find_among(beyond, spares, goals)?.map(Some).ok_or_else(|| unsettled(spares))
    }

    fn judge(&mut self, beyond: &mut Beyond<'g>, goals: &[&Formula], effort: Effort) -> Result<Finding, Halt> {
        beyond.prover.get_or_insert_with(|| self.prover()).judge(goals, effort, &mut self.grounder.environment)
    }

    pub(super) fn prover(&mut self) -> Prover<'g> {
        let Grounder { graph, budget, environment, .. } = &mut self.grounder;
        let premises: Vec<&Formula> = self.premises.iter().map(|&(_, formula)| formula).collect();
        Prover::new(graph, budget, &premises, self.obeys_packs, environment)
    }

    fn find_among(
        &mut self,
        beyond: &mut Beyond<'g>,
        spares: usize,
        goals: &[&Formula],
    ) -> Result<Option<Rc<World>>, Halt> {
        let mut larger = match beyond.larger.remove(&spares) {
            Some(larger) => larger,
            None => match self.with_more_spares(spares) {
                Err(Halt::Limit(Code::LimitSize, _)) => return Ok(None),
                outcome => outcome?,
            },
        };
        // The goals may read variables and modals that this session has bound.
        std::mem::swap(&mut self.grounder.environment, &mut larger.grounder.environment);
        let found = larger.find(goals);
        std::mem::swap(&mut self.grounder.environment, &mut larger.grounder.environment);
        beyond.larger.insert(spares, larger);
        found
    }

    fn with_more_spares(&self, spares: usize) -> Result<Self, Halt> {
        let (graph, bindings) = (self.graph(), Bindings::default());
        let mut lines: Vec<usize> = self.premises.iter().map(|&(line, _)| line).collect();
        lines.sort_unstable();
        let premises = Premises { obeys_packs: self.obeys_packs, ..Premises::all(graph, &bindings).only(&lines) };
        Self::attempt(Circuit::new(), graph, &premises, self.grounder.budget, spares, 0)
    }
}

fn unsettled(spares: usize) -> Halt {
    let message = format!(
        "a case is left undecided: no world with up to {spares} unnamed things was found for it, and Z3 could not \
         rule out a larger one. The lines may need endlessly many things, or calculate over unnamed ones"
    );
    Halt::Limit(Code::LimitSolver, message)
}

impl Grounder<'_> {
    /// Lists the things of a small world: the named ones, and spares that are there in order, or not at all.
    pub(super) fn add_things(&mut self, spares: usize) {
        self.things = self.graph.named_values().map(|value| (value, Lit::TRUE)).collect();
        let mut is_there = Lit::TRUE;
        for spare in 0..spares {
            if !self.things.is_empty() {
                let is_next = self.circuit.flag();
                is_there = self.circuit.and([is_there, is_next]);
            }
            self.things.push((Value::Thing(self.graph.things.len() + spare), is_there));
        }
    }

    /// Lets any edge hold between things that are there.
    pub(super) fn add_open_edges(&mut self) -> Result<(), Halt> {
        let (graph, things) = (self.graph, self.things.clone());
        let member = [(Value::MEMBER, Lit::TRUE)];
        for (id, spec) in graph.relations.iter().map(|relation| &relation.spec).enumerate() {
            let (subjects, objects): (&[_], &[_]) = match (&spec.meaning, spec.kind) {
                (Meaning::Listed(Knowledge::Open), Kind::Proposition) => (&member, &member),
                (Meaning::Attribute { .. }, _) | (Meaning::Listed(Knowledge::Open), Kind::Type) => (&things, &member),
                (Meaning::Listed(Knowledge::Open), _) => (&things, &things),
                _ => continue,
            };
            for &(subject, has_subject) in subjects {
                self.spend(objects.len())?;
                for &(object, has_object) in objects {
                    let is_chosen = self.circuit.flag();
                    let holds = self.circuit.and([has_subject, has_object, is_chosen]);
                    match spec.is_listed() {
                        true => _ = self.add_edge(Edge::new(subject, id, object), Some(holds)),
                        false => self.add_number(id, subject, holds, spec.amounts.scale(), (None, None))?,
                    }
                }
            }
        }
        Ok(())
    }

    /// A number that a pack's rule puts in an edge is a thing of the worlds in which it does.
    pub(super) fn add_derived_numbers(&mut self) {
        let mut ends = Vec::new();
        for (edge, &holds) in self.edges.possible.edges().zip(&self.edges.conditions).skip(self.edges.given.len()) {
            ends.push((edge.subject, holds));
            ends.extend((!self.graph.spec(edge.relation).is_type()).then_some((edge.object, holds)));
        }
        ends.retain(|(end, _)| end.thing().is_none() && !self.graph.numbers.contains(end));
        let numbers = self.merged(ends);
        self.things.extend(numbers);
    }
}
