//! Lists each violation of a pack's rules that holds in every world, once.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::conflict::Conflicts;
use super::warnings::mentions_a_relation;
use crate::diagnostic::{Diagnostic, Severity, Status};
use crate::graph::Fact;
use crate::limits::Halt;
use crate::solver::{Breach, Minimiser, Premises, Session};
use crate::values::{Edge, Value};
use crate::verdict::Verdict;

/// The breaches that no world avoids. Those that match the same things on the same edges are one fault.
fn faults(session: &mut Session) -> Result<Vec<Vec<usize>>, Halt> {
    let mut faults = IndexMap::<_, Vec<usize>>::new();
    for index in 0..session.breaches.len() {
        if !session.can_avoid(&[index])? {
            let Breach { violation, values, edges, .. } = &session.breaches[index];
            let mut things: Vec<Value> = values.clone();
            let mut edges: Vec<_> = edges.iter().map(|edge| (edge.relation, edge.subject, edge.object)).collect();
            things.sort_unstable();
            edges.sort_unstable();
            faults.entry((*violation, things, edges)).or_default().push(index);
        }
    }
    Ok(faults.into_values().collect())
}

impl Conflicts<'_, '_> {
    pub fn report_violations(&self, verdict: &mut Verdict) -> Result<(), Halt> {
        let (graph, budget) = (self.graph, self.encoded.budget);
        let is_conflict = verdict.status == Status::Conflict;
        if !graph.schema.violations.iter().any(|violation| is_conflict || violation.severity != Severity::Error) {
            return Ok(());
        }
        let premises = Premises { obeys_packs: !is_conflict, ..self.encoded.premises.clone() };
        let mut session = Session::new(graph, &premises, budget)?;
        if !session.could(&[])? {
            return Ok(());
        }
        let faults = faults(&mut session)?;
        let mut minimiser = Minimiser::new(graph, &premises, budget)?;
        let facts: FxHashMap<Edge, &Fact> = graph.facts.iter().rev().map(|fact| (fact.edge, fact)).collect();
        let first = verdict.diagnostics.first().cloned();
        let mut said = FxHashSet::default();
        let mut cited: FxHashSet<_> = first.iter().map(|error| (error.code.clone(), error.lines.clone())).collect();
        for (done, fault) in faults.iter().enumerate() {
            let breach = &session.breaches[fault[0]];
            let violation = &graph.schema.violations[breach.violation];
            let wordings: Vec<String> = fault.iter().map(|&index| self.breach_message(&session, index) + ".").collect();
            let is_the_first = |error: &Diagnostic| {
                error.code == violation.code && wordings.iter().any(|why| error.message.starts_with(why))
            };
            if first.as_ref().is_some_and(is_the_first) {
                continue;
            }
            let stated: Vec<&Fact> = breach.edges.iter().filter_map(|edge| facts.get(edge).copied()).collect();
            let is_all_stated = stated.len() == breach.edges.len();
            let mut lines = match is_all_stated && !mentions_a_relation(&graph.violations[breach.violation]) {
                true => stated.iter().filter(|fact| !fact.declares).map(|fact| fact.line).collect(),
                false => minimiser
                    .lines_against(&[&breach.formula(graph).negated()])
                    .map_err(|halt| leaving_out(halt, faults.len() - done))?,
            };
            if lines.is_empty() {
                lines.extend(stated.iter().map(|fact| fact.line));
            }
            lines.sort_unstable();
            lines.dedup();
            // A loop of derived edges matches once at each of its members.
            let is_echo = !cited.insert((violation.code.clone(), lines.clone())) && !is_all_stated && lines.len() > 1;
            if !is_echo && said.insert((&violation.code, wordings[0].clone(), lines.clone())) {
                let message = match violation.severity {
                    Severity::Error => self.conflict_message(&wordings[0], &lines),
                    _ => wordings[0].clone(),
                };
                verdict
                    .diagnostics
                    .push(Diagnostic::of_pack(violation.severity, &violation.code, message).on_lines(lines));
            }
        }
        Ok(())
    }
}

fn leaving_out(halt: Halt, count: usize) -> Halt {
    match halt {
        Halt::Limit(code, message) => Halt::Limit(
            code,
            format!("{message}; up to {count} more violations are left out, which `validate` lists faster"),
        ),
        other => other,
    }
}
