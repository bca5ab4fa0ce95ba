//! Looks for faults in a policy as a whole: clauses that never apply, clauses that clash, and cases that none decides.
//!
//! It puts these questions to a graph that has things of each type and says nothing of them, so every case is among its
//! worlds.

use std::fmt::Write;

use indexmap::IndexSet;

use super::encoded::with_encoded_text;
use super::explain::fields::{noun, sentence};
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::ir::{Formula, Term};
use crate::graph::{Graph, Seeds};
use crate::limits::{Halt, Limits};
use crate::packs::schema::Schema;
use crate::packs::{Catalog, Origin};
use crate::solver::{Session, minimal_subset};
use crate::syntax::ast::ExprKind;
use crate::syntax::quote;
use crate::text::{capitalised, join_words};
use crate::values::{RelationId, Step, Value};

/// How many things of each type the cases have, where a clause counts or sums over them.
const THINGS_WHERE_COUNTED: usize = 3;

pub(crate) fn audit(pack: &str, packs: &Catalog, limits: &Limits) -> Vec<Diagnostic> {
    let source = match packs.schema(&[pack]) {
        Ok(schema) if schema.fields.is_empty() => return Vec::new(),
        Ok(schema) => blank_case(pack, &schema),
        Err(fault) => return vec![Diagnostic::new(Code::BadPack, fault.to_string())],
    };
    let mut findings = Vec::new();
    let outcome = with_encoded_text(&source, packs, limits, &Seeds::default(), |mut encoded| {
        if !encoded.session.could(&[])? {
            findings.push(Diagnostic::new(
                Code::ImpossibleFacts,
                "no facts satisfy every `always` and violation of the pack",
            ));
            return Ok(());
        }
        let graph = encoded.graph;
        let mut auditor = Auditor { graph, session: &mut encoded.session, findings: &mut findings };
        graph.rulings.keys().try_for_each(|&relation| auditor.audit(relation))
    });
    let stopped = outcome.err().into_iter().flat_map(|verdict| verdict.diagnostics);
    findings.extend(stopped.map(|why| Diagnostic { lines: Vec::new(), span: None, ..why }));
    findings
}

fn quantifies(schema: &Schema, relation: RelationId) -> bool {
    let mut found = false;
    for case in schema.fields[&relation].provisions.iter().flat_map(|provision| &provision.cases) {
        for expr in case.conditions.iter().chain([&case.result]) {
            expr.walk(&mut |part| found |= matches!(part.kind, ExprKind::Quantified(..) | ExprKind::Quantity { .. }));
        }
    }
    found
}

fn blank_case(pack: &str, schema: &Schema) -> String {
    let is_counted = schema.fields.keys().any(|&relation| quantifies(schema, relation));
    let mut source = format!("use {pack}\n");
    for of_type in IndexSet::<RelationId>::from_iter(schema.fields.values().map(|field| field.of)) {
        let name = &schema.relations[of_type].name;
        let things = match is_counted {
            true => (1..=THINGS_WHERE_COUNTED).map(|number| format!("{name} {number}")).collect(),
            false => vec![format!("the {name}")],
        };
        things.iter().for_each(|thing| _ = writeln!(source, "({}, is_a, {})", quote(thing), quote(name)));
    }
    source
}

struct Auditor<'a, 'g> {
    graph: &'g Graph,
    session: &'a mut Session<'g>,
    findings: &'a mut Vec<Diagnostic>,
}

impl Auditor<'_, '_> {
    fn report(&mut self, code: Code, origin: &Origin, message: String, fix: impl Into<String>) {
        self.findings.push(Diagnostic::new(code, origin.error(message).to_string()).with_fix(fix));
    }

    fn audit(&mut self, relation: RelationId) -> Result<(), Halt> {
        let graph = self.graph;
        let (field, ruling) = (&graph.schema.fields[&relation], &graph.rulings[&relation]);
        let Some(&subject) = graph.relations[relation].rows.keys().next() else { return Ok(()) };
        let (inputs, name) = (self.inputs(relation), noun(graph, subject, relation));
        // A few things may be too few for a clause that counts, and a relation that is not stated has no edges.
        let is_exact = [relation]
            .iter()
            .chain(&inputs)
            .all(|&id| graph.schema.fields.contains_key(&id) && !quantifies(&graph.schema, id));
        if is_exact && !self.reads_other_relations(relation, &inputs) {
            self.report_idle_cases(subject, relation)?;
        }

        // A gap in one value is reported once, and not again for those that are worked out from it.
        let mut inputs_decided = Vec::new();
        for (input, ruling) in inputs.iter().filter_map(|&id| Some((id, graph.rulings.get(&id)?))) {
            inputs_decided
                .extend(graph.relations[input].rows.keys().map(|&subject| ruling.about(subject, ruling.is_decided())));
        }
        let inputs_decided = Formula::And(inputs_decided);
        for (earlier, later, clash) in ruling.clashes() {
            let Some(example) = self.example(&ruling.about(subject, clash), &inputs_decided)? else { continue };
            let (earlier, later) = (&field.provisions[earlier], &field.provisions[later]);
            let message = format!("clauses {} and {} disagree on {name}. {example}", earlier.clause, later.clause);
            let fix = format!(
                "give the exception `overrides`, as in overrides = [\"{}\"], or narrow a condition",
                earlier.clause
            );
            self.report(Code::ClashingClauses, &later.origin, message, fix);
        }
        if let Some(example) = self.example(&ruling.about(subject, ruling.has_gap()), &inputs_decided)? {
            let fix = "add a general rule with no `if`, an `else`, or a last row of \"any\"; and see that nothing divides by zero";
            self.report(Code::UndecidedCase, &field.origin, format!("no clause decides {name}. {example}"), fix);
        }
        Ok(())
    }

    /// The relations that a value is worked out from, directly or through other values.
    fn inputs(&self, relation: RelationId) -> IndexSet<RelationId> {
        let (mut inputs, mut next) = (self.graph.rulings[&relation].reads(), 0);
        while let Some(input) = inputs.get_index(next).copied() {
            inputs.extend(self.graph.rulings.get(&input).into_iter().flat_map(|ruling| ruling.reads()));
            next += 1;
        }
        inputs
    }

    /// Whether a clause behind the value has a triple over something other than a fact or a value.
    fn reads_other_relations(&self, relation: RelationId, inputs: &IndexSet<RelationId>) -> bool {
        let (schema, mut found) = (&self.graph.schema, false);
        let provisions =
            [relation].into_iter().chain(inputs.iter().copied()).flat_map(|id| &schema.fields[&id].provisions);
        for case in provisions.flat_map(|provision| &provision.cases) {
            for expr in case.conditions.iter().chain([&case.result]) {
                expr.walk(&mut |part| match &part.kind {
                    ExprKind::Triple(_, name, _) => {
                        found |= schema
                            .relation_names
                            .step(&name.text)
                            .is_none_or(|step| !schema.fields.contains_key(&step.relation))
                    }
                    ExprKind::In(_, set) => found |= set.as_name().is_some(),
                    _ => {}
                });
            }
        }
        found
    }

    fn report_idle_cases(&mut self, subject: Value, relation: RelationId) -> Result<(), Halt> {
        let graph = self.graph;
        let (provisions, ruling) = (&graph.schema.fields[&relation].provisions, &graph.rulings[&relation]);
        for (index, provision) in provisions.iter().enumerate() {
            for (number, case) in provision.cases.iter().enumerate() {
                let mut could = |formula| self.session.could(&[&ruling.about(subject, formula)]);
                let (why, fix) = if could(ruling.decides(index, number))? {
                    continue;
                } else if !could(ruling.provisions[index].cases[number].0.clone())? {
                    (
                        "no facts meet its condition".to_owned(),
                        "compare the condition with the text, and with the facts' `values`",
                    )
                } else if !could(ruling.is_first(index, number))? {
                    ("earlier rows take all its cases".to_owned(), "put the narrower row first, or remove this one")
                } else {
                    let above = IndexSet::<&str>::from_iter(
                        provision.yields_to.iter().map(|&upper| provisions[upper].clause.as_str()),
                    );
                    let why = format!("it is always overridden by {}", join_words(&Vec::from_iter(above), "or"));
                    (why, "narrow the exception, or turn `overrides` round")
                };
                let message = format!(
                    "this part of clause {} never decides `{}`: {why}",
                    provision.clause,
                    graph.spec(relation).name
                );
                self.report(Code::ClauseNeverApplies, &case.origin, message, fix);
            }
        }
        Ok(())
    }

    /// As few facts as bring a fault about, if any do.
    fn example(&mut self, fault: &Formula, given: &Formula) -> Result<Option<String>, Halt> {
        let graph = self.graph;
        let Some(world) = self.session.find(&[fault, given])? else { return Ok(None) };
        let mut facts = Vec::new();
        for (&relation, _) in graph.schema.fields.iter().filter(|(_, field)| !field.is_computed) {
            for &subject in graph.relations[relation].rows.keys() {
                let term = Term::Path(Term::Constant(subject).into(), Step::forwards(relation));
                let Some(value) = self.session.evaluator(&world).value(&term)? else { continue };
                facts.push((Formula::has_value(&term, Some(value)), sentence(graph, subject, relation, value)));
            }
        }
        let is_spared = fault.clone().negated();
        let needed = minimal_subset(&Vec::from_iter(0..facts.len()), &mut |chosen| {
            self.session
                .could(&chosen.iter().map(|&index| &facts[index].0).chain([&is_spared, given]).collect::<Vec<_>>())
        })?;
        let said: Vec<&str> = needed.into_iter().map(|index| facts[index].1.as_str()).collect();
        Ok(Some(capitalised(&match said.is_empty() {
            true => "that is so in every case".to_owned(),
            false => format!("one such case: {}", join_words(&said, "and")),
        })))
    }
}
