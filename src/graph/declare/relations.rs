//! Declares relations: the values that each subject may have, plain facts, and which paths can follow them.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Declaration, Declarer, is_spelt_out};
use crate::graph::ir::Set;
use crate::graph::naming::Is;
use crate::graph::report::Outcome;
use crate::graph::sorts::is_stated;
use crate::graph::{Domain, Fact, Relation, Row};
use crate::packs::schema::{Kind, Knowledge, Meaning, RelationSpec};
use crate::syntax::ast::{Choice, Expr, ExprKind, Statement};
use crate::values::{Edge, Step, Steps};

/// A range with more values than this becomes one integer for the solver, not a Boolean for each value.
const LARGEST_LISTED_RANGE: i64 = 400;

fn takes_facts(spec: &RelationSpec) -> bool {
    matches!(spec.meaning, Meaning::Listed(Knowledge::Closed | Knowledge::Open) | Meaning::Seat(_))
}

impl Declarer<'_, '_> {
    /// Hands over to the graph each fallback relation that it declares.
    pub(super) fn replace_fallbacks(&mut self, all: &[Declaration]) {
        for declaration in all.iter().filter(|triple| triple.choice().is_some() || is_spelt_out(triple.object)) {
            let Some(step) = self.graph.relation_names.step(&declaration.relation.text) else { continue };
            let spec = self.graph.spec(step.relation);
            if spec.is_fallback() && !(step.backwards && declaration.choice().is_some()) {
                self.replaced_packs.extend(spec.pack);
                self.graph.relations[step.relation] =
                    Relation::new(Arc::new(RelationSpec::named(&spec.name, Kind::Relation)));
            }
        }
    }

    /// Gives a fact's ends the types that its pack expects, before any choice ranges over those types.
    pub(super) fn admit_ends(&mut self, declaration: &Declaration) {
        let Some(step) = self.graph.relation_names.step(&declaration.relation.text) else { return };
        let spec = Arc::clone(&self.graph.relations[step.relation].spec);
        if !takes_facts(&spec) && !matches!(spec.meaning, Meaning::Attribute { .. }) {
            return;
        }
        let (subject, object) = step.orient(declaration.subject, declaration.object);
        let (domain, range) = spec.inferred_ends();
        for (end, of_type) in [(subject, domain), (object, range)] {
            if of_type.is_some() {
                // A faulty end is reported when its line is lowered.
                let members = self.spelt_values(end).unwrap_or_default();
                self.admit(of_type, members, declaration.line);
            }
        }
    }

    pub(super) fn declare_choice(&mut self, declaration: &Declaration) -> Outcome<()> {
        let Some((choice, set)) = declaration.choice() else { return Ok(()) };
        let name = &declaration.relation.text;
        let step = self.graph.relation_names.step(name).unwrap_or_else(|| {
            let bare = name.strip_prefix("has_").filter(|bare| !bare.is_empty()).unwrap_or(name);
            let spec = RelationSpec { single_valued: true, ..RelationSpec::named(bare, Kind::Relation) };
            Step::forwards(self.graph.new_relation(spec))
        });
        let spec = Arc::clone(&self.graph.relations[step.relation].spec);
        if step.backwards || !matches!(spec.meaning, Meaning::Listed(Knowledge::Closed | Knowledge::Open)) {
            return Ok(());
        }
        self.warn_of_new_subject(declaration.subject);
        let mut subjects = self.spelt_values(declaration.subject)?;
        subjects.retain(|subject| !self.graph.relations[step.relation].rows.contains_key(subject));
        if subjects.is_empty() {
            return Ok(());
        }
        // A policy's facts have their values from the pack, which a line can only narrow.
        if self.graph.schema.fields.contains_key(&step.relation) {
            self.admit(spec.domain, subjects, declaration.line);
            return Ok(());
        }
        let needs_no_list = || {
            let are_things = subjects.iter().all(|subject| subject.thing().is_some());
            spec.pack.is_none()
                || (are_things && spec.range.is_none() && self.graph.schema.only_compares(step.relation))
        };
        let may_be_wide = choice != Choice::Any && needs_no_list();
        let domain = self.domain(set, may_be_wide)?;
        if let Domain::Values(values) = &domain {
            self.work.spend(subjects.len().saturating_mul(values.len()), set.span)?;
            self.admit(spec.inferred_ends().1, values.iter().copied(), declaration.line);
        }
        self.admit(spec.inferred_ends().0, subjects.iter().copied(), declaration.line);
        self.declaring_lines.insert(declaration.line);
        let relation = &mut self.graph.relations[step.relation];
        // Rules or facts may give a pack's relation more values than its rows do.
        let only_rows = spec.is_only_declared();
        relation.single_valued = spec.pack.is_some() && spec.single_valued
            || (choice != Choice::Any && only_rows && (relation.single_valued || relation.rows.is_empty()));
        relation.rows.extend(
            subjects.into_iter().map(|subject| (subject, Row { domain: domain.clone(), line: declaration.line })),
        );
        Ok(())
    }

    pub(super) fn domain(&mut self, set: &Expr, may_be_wide: bool) -> Outcome<Domain> {
        Ok(match self.wide_range(set)?.filter(|_| may_be_wide) {
            Some(steps) => Domain::Steps(steps),
            None => Domain::Values(Rc::new(self.spelt_set(set)?.into_iter().collect())),
        })
    }

    fn wide_range(&mut self, set: &Expr) -> Outcome<Option<Steps>> {
        let ExprKind::Range(low, high) = &set.kind else { return Ok(None) };
        let Set::Range(low, high, per) = self.spelt_range(low, high)? else { return Ok(None) };
        let Some((low, high)) = low.constant().zip(high.constant()) else { return Ok(None) };
        let steps = self.graph.steps(low, high, per).map_err(|halt| halt.diagnostic().at(set.span))?;
        Ok((steps.high.saturating_sub(steps.low) > LARGEST_LISTED_RANGE).then_some(steps))
    }

    pub(super) fn declare_fact(&mut self, declaration: &Declaration) -> Outcome<()> {
        let Declaration { subject, relation: name, object, line } = *declaration;
        if name.text == "has" || (name.text == "is" && self.graph.reading_of_is(object).is_some()) {
            return Ok(());
        }
        if self.graph.schema.closed_vocabulary && self.graph.relation_names.step(&name.text).is_none() {
            // Lowering reports the relation. The names stay, so that other lines get no error from it.
            return [subject, object].into_iter().try_for_each(|end| self.spelt_values(end).map(drop));
        }
        let step = self.graph.relation_names.step(&name.text).unwrap_or_else(|| {
            self.warn_of_new_relation(name, subject, object);
            self.graph.new_fact_relation(&name.text)
        });
        let relation = &self.graph.relations[step.relation];
        let spec = Arc::clone(&relation.spec);
        let is_local = spec.pack.is_none();
        let is_chosen =
            (is_local && !relation.rows.is_empty()) || self.graph.schema.fields.contains_key(&step.relation);
        if !takes_facts(&spec) || is_chosen {
            return Ok(());
        }
        let (subjects, objects) = step.orient(self.spelt_values(subject)?, self.spelt_values(object)?);
        self.work.spend(subjects.len().saturating_mul(objects.len()), object.span)?;
        if is_local && !self.graph.reads_documents() {
            [&subjects, &objects].into_iter().filter(|list| list.len() > 1).for_each(|list| self.give_places(list));
        }
        for subject in subjects {
            if self.graph.relations[step.relation].rows.contains_key(&subject) {
                continue;
            }
            self.declaring_lines.insert(line);
            for &object in &objects {
                let object = if spec.is_numeric() { self.graph.as_amount(object) } else { object };
                if self.graph.is_spelt(object) {
                    self.graph.spelt_relations.insert(step.relation);
                }
                let amount = self.graph.plainly(object);
                let object = amount
                    .map_or(object, |amount| *self.graph.spellings.entry((step.relation, amount)).or_insert(object));
                let declares = is_local || self.graph.reads_documents();
                self.graph.facts.push(Fact { edge: Edge::new(subject, step.relation, object), line, declares });
            }
        }
        Ok(())
    }

    /// Works out which relations a path may follow, in each direction.
    pub(super) fn classify_relations(&mut self, statements: &[Statement]) {
        let edges: FxHashSet<Edge> = self.graph.facts.iter().map(|fact| fact.edge).collect();
        let (mut subjects, mut objects) = (FxHashSet::default(), FxHashSet::default());
        let (mut many_objects, mut many_subjects) = (FxHashSet::default(), FxHashSet::default());
        for edge in &edges {
            many_objects.extend((!subjects.insert((edge.relation, edge.subject))).then_some(edge.relation));
            many_subjects.extend((!objects.insert((edge.relation, edge.object))).then_some(edge.relation));
        }
        for (id, relation) in self.graph.relations.iter_mut().enumerate() {
            let spec = &relation.spec;
            if spec.is_only_declared() {
                let by_rows = relation.single_valued || relation.rows.is_empty();
                relation.single_valued =
                    (spec.pack.is_some() && spec.single_valued) || (by_rows && !many_objects.contains(&id));
                relation.distinct = relation.rows.is_empty() && !many_subjects.contains(&id);
            }
        }
        let stated = statements.iter().filter(|statement| is_stated(statement));
        for part in stated.filter_map(Statement::expr).flat_map(Expr::conjuncts) {
            if let ExprKind::Triple(subject, verb, object) = &part.kind
                && verb.text == "is"
                && self.graph.reading_of_is(object) == Some(Is::Distinct)
            {
                subject.walk(&mut |expr| {
                    let step = expr.as_name().and_then(|name| self.graph.relation_names.step(name));
                    step.into_iter().for_each(|step| self.graph.relations[step.relation].distinct = true);
                });
            }
        }
    }
}
