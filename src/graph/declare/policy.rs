//! Gives every thing of a policy's types a choice for each of its facts and values, so that what no line gives is unknown.

use std::rc::Rc;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

use super::{Declaration, Declarer};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::graph::report::Outcome;
use crate::graph::{Domain, Row};
use crate::packs::schema::Values;
use crate::values::{RelationId, Value};

impl Declarer<'_, '_> {
    /// `true` and `false` name the values of a yes/no fact too.
    pub(super) fn name_truths(&mut self) {
        if self.graph.schema.fields.values().any(|field| matches!(field.values, Values::YesOrNo)) {
            for (alias, name) in [("true", "yes"), ("false", "no")] {
                let thing = self.graph.thing(name);
                self.graph.thing_names.insert(alias, thing);
            }
        }
    }

    pub(super) fn declare_fields(&mut self, all: &[Declaration]) -> Outcome<()> {
        let schema = Arc::clone(&self.graph.schema);
        let subjects = self.subjects(all)?;
        for (&relation, field) in &schema.fields {
            let domain = match &field.values {
                Values::YesOrNo => Domain::Values(Rc::new(["yes", "no"].map(|name| self.graph.thing(name)).into())),
                Values::Link(to) => Domain::Values(Rc::new(subjects[to].clone())),
                Values::Written(set) => self
                    .domain(set, true)
                    .map_err(|fault| Diagnostic::new(Code::BadPack, field.origin.error(fault.message).to_string()))?,
            };
            let size = if let Domain::Values(values) = &domain { values.len() } else { 1 };
            self.work.spend(size.saturating_mul(subjects[&field.of].len()), Span::default())?;
            for &subject in &subjects[&field.of] {
                self.graph.relations[relation].rows.insert(subject, Row { domain: domain.clone(), line: 0 });
            }
        }
        Ok(())
    }

    /// The things of each type. A link that no line states may lead to a thing that has no name, so it gets a stand-in.
    fn subjects(&mut self, all: &[Declaration]) -> Outcome<IndexMap<RelationId, IndexSet<Value>>> {
        let schema = Arc::clone(&self.graph.schema);
        let (mut subjects, mut links) = (IndexMap::new(), Vec::new());
        for (&relation, field) in &schema.fields {
            let to = if let Values::Link(to) = field.values { Some(to) } else { None };
            links.extend(to.map(|to| (relation, field.of, to)));
            for of_type in [field.of].into_iter().chain(to) {
                subjects.entry(of_type).or_insert_with(|| (*self.graph.candidates(Some(of_type))).clone());
            }
        }
        let mut stated = FxHashSet::default();
        for Declaration { subject, relation, object, .. } in all {
            let Some(step) = self.graph.relation_names.step(&relation.text) else { continue };
            let (subject, object) = step.orient(subject, object);
            if links.iter().any(|&(link, ..)| link == step.relation) && object.as_name().is_some() {
                // A faulty subject is reported when its line is lowered.
                stated.extend(self.spelt_values(subject).into_iter().flatten().map(|thing| (thing, step.relation)));
            }
        }
        let named = subjects.iter().flat_map(|(&of_type, things)| things.iter().map(move |&thing| (thing, of_type)));
        let mut pending: std::collections::VecDeque<(Value, RelationId)> = named.collect();
        while let Some((thing, of_type)) = pending.pop_front() {
            for &(link, _, to) in
                links.iter().filter(|&&(link, of, _)| of == of_type && !stated.contains(&(thing, link)))
            {
                self.work.spend(64, Span::default())?;
                let name =
                    format!("{}'s unnamed {}", self.graph.name(thing), schema.relations[link].name.replace('_', " "));
                let stand_in = self.graph.thing(&name);
                if subjects[&to].insert(stand_in) {
                    pending.push_back((stand_in, to));
                }
            }
        }
        Ok(subjects)
    }
}
