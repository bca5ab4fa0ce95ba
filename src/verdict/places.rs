//! Warns where a listed name such as "10.5" counts by its place, and the number that it spells would give another result.

use super::Verdict;
use super::decide::decide;
use super::encoded::{accept, with_encoded};
use crate::diagnostic::{Code, Diagnostic, Status};
use crate::graph::{Graph, Seeds, compile_seeded};
use crate::limits::Budget;
use crate::packs::Catalog;
use crate::values::Value;

pub(super) fn warning(
    graph: &Graph,
    source: &str,
    packs: &Catalog,
    budget: &Budget,
    verdict: &Verdict,
) -> Option<Diagnostic> {
    let names: Vec<Value> = graph.misleading_names().collect();
    let first = *names.first().filter(|_| !matches!(verdict.status, Status::Invalid | Status::Unknown))?;
    let respelt = compile_seeded(source, packs, budget.limits, &Seeds { counts_by_spelling: true, ..Seeds::default() });
    let other = with_encoded(accept(&respelt).ok()?, &[], budget, |mut encoded| {
        let outcome = decide(&mut encoded)?;
        Ok((outcome.status(), outcome.decision().and_then(|decision| decision.answer.clone())))
    });
    let (status, answer) =
        other.ok().filter(|(status, answer)| (*status, answer) != (verdict.status, &verdict.answer))?;
    let has_name = |expr: &crate::syntax::ast::Expr| {
        let mut found = false;
        expr.walk(&mut |inner| found |= inner.as_name().and_then(|name| graph.thing_names.get(name)) == Some(first));
        found
    };
    let line = graph.statements.iter().find(|statement| statement.expr().is_some_and(has_name));
    let message = format!(
        "listed names count by their places, so {} counts as {}; as the numbers that they spell, they give {}",
        graph.name(first),
        graph.name(graph.counts_as(first)?),
        answer.unwrap_or_else(|| format!("the status `{status}`")),
    );
    let warning = Diagnostic::new(Code::CountedByPlace, message).with_fix("write numbers in digits, with no quotes");
    Some(warning.on_lines(line.map(|statement| statement.line())))
}
