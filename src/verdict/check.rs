//! The steps of a check, from text to verdict: compile, encode, decide, explain.

use super::decide::decide;
use super::encoded::{EncodedGraph, accept, with_encoded};
use super::explain::{drawing, explain};
use super::grounds::Trials;
use super::{Detail, Verdict};
use crate::diagnostic::{Code, Diagnostic, Status};
use crate::graph::{Seeds, compile, compile_seeded};
use crate::limits::{Budget, Halt, Limits};
use crate::packs::Catalog;

pub(crate) fn check(source: &str, packs: &Catalog, limits: &Limits, detail: Detail) -> Verdict {
    check_then(source, packs, limits, detail, |verdict, trials| {
        if detail > Detail::Brief {
            verdict.grounds = trials.grounds(verdict, &[], &[]);
        }
    })
}

/// Checks a graph. If it has an answer, `weigh` then finds what that stands on, within the same time limit.
pub(crate) fn check_then(
    source: &str,
    packs: &Catalog,
    limits: &Limits,
    detail: Detail,
    weigh: impl FnOnce(&mut Verdict, &Trials<'_>),
) -> Verdict {
    let budget = Budget::start(limits);
    let compiled = compile(source, packs, limits);
    let checked =
        accept(&compiled).and_then(|graph| with_encoded(graph, &[], &budget, |encoded| verdict_on(encoded, detail)));
    let mut verdict = checked.unwrap_or_else(|verdict| *verdict);
    if let (Some(limit), Some(line)) = (verdict.diagnostics.first_mut(), budget.costliest_line())
        && limit.status() == Some(Status::Unknown)
        && limit.lines.is_empty()
    {
        limit.message += &format!("; line {line} took the most work to expand");
        limit.lines = vec![line];
    }
    let rests_on_absence = |diagnostic: &Diagnostic| diagnostic.is(Code::RestsOnAbsence);
    if verdict.diagnostics.iter().any(rests_on_absence)
        && answer_in_open_world(source, packs, &budget) == verdict.answer
    {
        verdict.diagnostics.retain(|diagnostic| !rests_on_absence(diagnostic));
    }
    if !compiled.has_errors() {
        verdict.diagnostics.extend(compiled.diagnostics);
    }
    let counted_by_place = super::places::warning(&compiled.graph, source, packs, &budget, &verdict);
    verdict.diagnostics.extend(counted_by_place);
    for diagnostic in verdict.diagnostics.iter_mut().filter(|diagnostic| diagnostic.span.is_none()) {
        let statement = diagnostic.lines.last().and_then(|&line| compiled.graph.statements_on(line).first());
        diagnostic.span = statement.map(|statement| statement.span);
    }
    verdict.diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
    if detail == Detail::Drawn && verdict.picture.is_none() {
        verdict.picture = Some(drawing::of_lines(&compiled.graph, &verdict));
    }
    if verdict.answer.is_some() {
        budget.restore();
        budget.halve();
        let trials = Trials::new(&compiled.graph, source, packs, &budget, &verdict);
        weigh(&mut verdict, &trials);
    }
    verdict
}

/// The answer if nothing were closed. Where it is the same, some line does deny what was asked.
fn answer_in_open_world(source: &str, packs: &Catalog, budget: &Budget) -> Option<String> {
    let opener = packs.names().find(|name| packs.get(name).is_ok_and(|pack| pack.file.open_world))?;
    let compiled =
        compile_seeded(source, packs, budget.limits, &Seeds { packs: vec![opener.to_owned()], ..Seeds::default() });
    budget.halve();
    with_encoded(accept(&compiled).ok()?, &[], budget, |encoded| verdict_on(encoded, Detail::Brief)).ok()?.answer
}

pub(super) fn verdict_on(mut encoded: EncodedGraph, detail: Detail) -> Result<Verdict, Halt> {
    let outcome = decide(&mut encoded)?;
    explain(encoded, &outcome, detail)
}
