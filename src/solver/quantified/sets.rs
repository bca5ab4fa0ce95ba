//! Translates sets and binders. A listed set is taken member by member; any other gets a variable of Z3's.

use z3::ast::{Bool, Dynamic};

use super::vocabulary::is_attribute;
use super::{Operand, Translator, all, any, both, for_all, for_some};
use crate::graph::ir::{Binder, Set, Slot};
use crate::syntax::ast::Comparison;
use crate::values::Step;

/// An item for each value of the variables that meets the condition.
pub(super) struct Each<T> {
    pub variables: Vec<Dynamic>,
    pub condition: Bool,
    pub item: T,
}

impl<T> Each<T> {
    fn single(condition: Bool, item: T) -> Self {
        Self { variables: Vec::new(), condition, item }
    }
}

type Visit<'v, 'a, T> = &'v mut dyn FnMut(&mut Translator<'a>) -> Option<T>;

impl<'a> Translator<'a> {
    fn in_scope<T>(&mut self, variables: &[Dynamic], work: impl FnOnce(&mut Self) -> T) -> T {
        self.scope.extend_from_slice(variables);
        let outcome = work(self);
        self.scope.truncate(self.scope.len() - variables.len());
        outcome
    }

    fn with_value<T>(&mut self, slot: Slot, value: &Operand, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = match value {
            Operand::Known(value) => {
                self.environment.set(slot, *value);
                self.variables.remove(&slot)
            }
            _ => self.variables.insert(slot, value.clone()),
        };
        let outcome = work(self);
        self.variables.remove(&slot);
        self.variables.extend(outer.map(|outer| (slot, outer)));
        outcome
    }

    pub(super) fn bindings<T>(&mut self, binders: &[Binder], visit: Visit<'_, 'a, T>) -> Option<Vec<Each<T>>> {
        let Some((binder, rest)) = binders.split_first() else {
            return Some(vec![Each::single(Bool::from_bool(true), visit(self)?)]);
        };
        let mut found = Vec::new();
        for Each { variables, condition, item } in self.members(&binder.set)? {
            self.step()?;
            let inner = self
                .in_scope(&variables, |this| this.with_value(binder.slot, &item, |this| this.bindings(rest, visit)));
            found.extend(inner?.into_iter().map(|inner| Each {
                variables: [&variables[..], &inner.variables].concat(),
                condition: both(&condition, &inner.condition),
                item: inner.item,
            }));
        }
        Some(found)
    }

    /// No member comes up twice.
    pub(super) fn members(&mut self, set: &Set) -> Option<Vec<Each<Operand>>> {
        let known = |value| Each::single(Bool::from_bool(true), Operand::Known(value));
        let cases =
            |cases: super::Cases| cases.into_iter().map(|(condition, item)| Each::single(condition, item)).collect();
        Some(match set {
            Set::Values(values) if values.iter().any(|&value| self.graph.is_unnamed(value)) => return None,
            Set::Values(values) => values.iter().copied().map(known).collect(),
            Set::Things { named_only: true } => self.vocabulary.named.keys().copied().map(known).collect(),
            Set::Single(term) => cases(self.term(term)?),
            Set::Union(sets) => {
                let mut members = Vec::new();
                for (index, set) in sets.iter().enumerate() {
                    for mut member in self.members(set)? {
                        for earlier in &sets[..index] {
                            let repeats =
                                self.in_scope(&member.variables, |this| this.contains(earlier, &member.item, false));
                            member.condition = both(&member.condition, &repeats?.not());
                        }
                        members.push(member);
                    }
                }
                members
            }
            Set::Filter(binder, test) => {
                let mut members = self.members(&binder.set)?;
                for Each { variables, condition, item } in &mut members {
                    let passes =
                        self.in_scope(variables, |this| this.with_value(binder.slot, item, |this| this.formula(test)));
                    *condition = both(condition, &passes);
                }
                members
            }
            Set::Neighbours(from, step) if is_attribute(self.graph, step.relation) && !step.backwards => {
                cases(self.path(from, *step)?)
            }
            Set::Things { .. } | Set::Neighbours(..) => {
                let variables = vec![self.vocabulary.variable()];
                let item = Operand::Thing(variables[0].clone());
                let condition = self.in_scope(&variables, |this| this.contains(set, &item, false))?;
                vec![Each { variables, condition, item }]
            }
            _ => return None,
        })
    }

    pub(super) fn contains(&mut self, set: &Set, member: &Operand, by_place: bool) -> Option<Bool> {
        self.step()?;
        let alone = vec![(Bool::from_bool(true), member.clone())];
        Some(match set {
            Set::Range(low, high, per) => {
                let dimension = low.constant().and_then(|low| self.graph.amount(low)).map(|low| low.dimension);
                let is_on_steps = self.is_on_steps(member, dimension, *per);
                let (low, high) = (self.term(low)?, self.term(high)?);
                let counts = if by_place { Bool::from_bool(true) } else { self.is_measured(member) };
                let is_above = self.compare_cases(Comparison::AtMost, &low, &alone)?;
                all(&[counts, is_on_steps, is_above, self.compare_cases(Comparison::AtMost, &alone, &high)?])
            }
            Set::Union(sets) => {
                any(&sets.iter().map(|set| self.contains(set, member, by_place)).collect::<Option<Vec<_>>>()?)
            }
            Set::Things { named_only: false } if !by_place => {
                self.of_thing(member, &mut |_, _| Some(Bool::from_bool(true)))?
            }
            Set::Neighbours(from, step) if !by_place => {
                let (from, Step { relation, .. }) = (self.term(from)?, *step);
                self.some_pair(&from, &alone, &mut |this, from, to| {
                    let (subject, object) = step.orient(from, to);
                    this.edge(subject, relation, object)
                })?
            }
            Set::Filter(binder, test) if !by_place && !crate::graph::ir::Part::Formula(test).has_modal() => {
                let is_candidate = self.contains(&binder.set, member, false)?;
                both(&is_candidate, &self.with_value(binder.slot, member, |this| this.formula(test)))
            }
            _ => {
                let mut ways = Vec::new();
                for Each { variables, condition, item } in self.members(set)? {
                    let matches = match by_place {
                        true => self.compare(Comparison::Equal, member, &item)?,
                        false => self.identical(member, &item)?,
                    };
                    ways.push(for_some(&variables, &both(&condition, &matches)));
                }
                any(&ways)
            }
        })
    }

    pub(super) fn is_subset(&mut self, part: &Set, whole: &Set) -> Option<Bool> {
        let mut parts = Vec::new();
        for Each { variables, condition, item } in self.members(part)? {
            let is_member = self.in_scope(&variables, |this| this.contains(whole, &item, false))?;
            parts.push(for_all(&variables, &condition.implies(is_member)));
        }
        Some(all(&parts))
    }
}
