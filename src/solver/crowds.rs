//! Grounds quantifiers over individuals who may have no name.
//!
//! A body is grounded for each node. Where it cannot tell the members of a pool apart, it is grounded once for the
//! pool, which is exact. Otherwise the circuit says nothing of those who are no node: it keeps every world, and may
//! admit false ones. Each such place leaves a [`Proviso`], under which an assignment is a true world after all.

use super::Grounder;
use super::circuit::{Linear, Lit};
use super::symbolic::{Cases, Symbolic};
use super::units::Gathering;
use crate::graph::ir::{Crowd, Formula, Insight, Slot};
use crate::limits::Halt;
use crate::values::Value;

#[derive(Clone, Copy)]
pub(super) struct Proviso {
    pub holds: Lit,
    pub line: usize,
    pub is_about_everyone: bool,
}

#[derive(Default)]
pub(super) struct Reservations {
    pub provisos: Vec<Proviso>,
    /// When the terms and sets grounded for the current formula leave someone out.
    doubts: Vec<Lit>,
}

impl Grounder<'_> {
    /// Grounds a formula. Where a term in it leaves someone out, it may be true or false.
    pub(super) fn allowing_for_doubts(
        &mut self,
        ground: impl FnOnce(&mut Self) -> Result<Lit, Halt>,
    ) -> Result<Lit, Halt> {
        let earlier = self.reservations.doubts.len();
        let holds = ground(self)?;
        if self.reservations.doubts.len() == earlier {
            return Ok(holds);
        }
        let is_in_doubt = self.circuit.or(self.reservations.doubts.drain(earlier..));
        let anything = self.circuit.flag();
        Ok(self.circuit.choose(is_in_doubt, anything, holds))
    }

    fn provide(&mut self, crowd: &Crowd, holds: Lit) {
        if holds != Lit::TRUE {
            let is_about_everyone = crowd.among.is_empty();
            self.reservations.provisos.push(Proviso { holds, line: crowd.line, is_about_everyone });
        }
    }

    fn doubt(&mut self, crowd: &Crowd, cases: Vec<Lit>) {
        let is_left_out = self.circuit.or(cases);
        self.provide(crowd, !is_left_out);
        self.reservations.doubts.extend((is_left_out != Lit::FALSE).then_some(is_left_out));
    }

    fn gather(&mut self, crowd: &Crowd) -> Result<Gathering, Halt> {
        let mut among = Vec::new();
        for (from, step) in &crowd.among {
            among.push((self.individuals(from)?, *step));
        }
        let gathering = self.with_population(|people, circuit| people.gather(circuit, crowd.id, &among))?;
        self.spend(gathering.nodes.len() + gathering.parties.len())?;
        Ok(gathering)
    }

    /// That a member is there, and that a formula has this truth value of it.
    fn member_with(
        &mut self,
        slot: Slot,
        (member, is_there): (Value, Lit),
        formula: &Formula,
        truth: bool,
    ) -> Result<Lit, Halt> {
        if is_there == Lit::FALSE {
            return Ok(Lit::FALSE);
        }
        self.environment.set(slot, member);
        let holds = self.formula(formula)?;
        Ok(self.circuit.and([is_there, if truth { holds } else { !holds }]))
    }

    pub(super) fn all_in(&mut self, slot: Slot, crowd: &Crowd, body: &Formula) -> Result<Lit, Halt> {
        let Gathering { nodes, parties, beyond_paths, has_witness } = self.gather(crowd)?;
        let (mut failures, mut unexamined) = (Vec::new(), beyond_paths);
        for node in nodes {
            failures.push(self.member_with(slot, node, body, false)?);
        }
        for party in parties {
            let member = (party.member, party.is_there);
            match crowd.insight {
                Insight::Alike => failures.push(self.member_with(slot, member, body, false)?),
                // That they all have the same attributes is one way for the body to hold, and not the only one.
                Insight::Attributes => {
                    let lent = self.lend_attributes(party.member, party.class)?;
                    let fails = self.member_with(slot, member, body, false);
                    self.edges.numbers.truncate(lent);
                    unexamined.push(fails?);
                }
                Insight::Full => unexamined.push(party.is_there),
            }
        }
        let (fails, may_fail) = (self.circuit.or(failures), self.circuit.or(unexamined));
        let is_decided = self.circuit.or([fails, !may_fail]);
        self.provide(crowd, is_decided);
        if has_witness || is_decided == Lit::TRUE {
            return Ok(!fails);
        }
        let anything = self.circuit.flag();
        let holds_of_others = self.circuit.or([!may_fail, anything]);
        Ok(self.circuit.and([!fails, holds_of_others]))
    }

    /// The nodes that pass a test, and the number of others who do, if `counts_others`.
    fn sift(
        &mut self,
        slot: Slot,
        crowd: &Crowd,
        test: &Formula,
        counts_others: bool,
    ) -> Result<(Cases, Linear), Halt> {
        let Gathering { nodes, parties, beyond_paths: mut left_out, .. } = self.gather(crowd)?;
        let (mut members, mut others) = (Vec::new(), Linear::default());
        for node in nodes {
            members.push((node.0, self.member_with(slot, node, test, true)?));
        }
        for party in parties {
            if crowd.insight != Insight::Alike {
                left_out.push(party.is_there);
                continue;
            }
            let passes = self.member_with(slot, (party.member, party.is_there), test, true)?;
            match party.size {
                Some(size) if counts_others => others = others.plus(1, &self.circuit.gated(passes, &size)?)?,
                _ => left_out.push(passes),
            }
        }
        self.doubt(crowd, left_out);
        Ok((members, others))
    }

    pub(super) fn members_in(&mut self, slot: Slot, crowd: &Crowd, test: &Formula) -> Result<Cases, Halt> {
        Ok(self.sift(slot, crowd, test, false)?.0)
    }

    pub(super) fn count_in(&mut self, slot: Slot, crowd: &Crowd, test: &Formula) -> Result<Symbolic, Halt> {
        let (members, mut count) = self.sift(slot, crowd, test, true)?;
        members.into_iter().try_for_each(|(_, passes)| count.add_flag(1, passes))?;
        Ok(Symbolic::sum(Lit::TRUE, count))
    }
}
