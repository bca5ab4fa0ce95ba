//! Words a conflict that adding up shows: "16 people need a room, and the rooms hold 15".

use super::wording::Wording;
use crate::english::plural;
use crate::graph::Graph;
use crate::graph::ir::{Part, Term};
use crate::limits::Halt;
use crate::solver::{Session, Share};
use crate::text::capitalised;
use crate::values::Value;
use crate::verdict::encoded::EncodedGraph;

/// Why these lines clash, if some of them need more than the others allow.
pub(super) fn describe(encoded: &EncodedGraph, wording: &Wording, lines: &[usize]) -> Result<Option<String>, Halt> {
    let graph = encoded.graph;
    let claims: Vec<_> = lines.iter().filter_map(|&line| graph.claim(line)).collect();
    if graph.schema.units.is_some() || graph.relations.iter().all(|relation| relation.rows.is_empty()) {
        return Ok(None);
    }
    let mut session = Session::new(graph, &encoded.premises.only(lines), encoded.budget)?;
    let Some(totals) = session.totals(&claims.iter().map(|claim| &claim.formula).collect::<Vec<_>>())? else {
        return Ok(None);
    };
    let line_of = |share: &Share| share.origin.map(|goal| claims[goal].line);
    // The solver may shift and scale weights, so its amounts are the graph's only if the graph has them written.
    let is_written = |share: &Share| share.amounts.iter().all(|&amount| writes(graph, line_of(share), amount));
    let rows = |shares: &[Share]| shares.iter().map(|share| share.amounts.len()).sum::<usize>();
    if rows(&totals.needed) < 2 && rows(&totals.allowed) < 2
        || totals.is_weighted && !totals.allowed.iter().all(is_written)
    {
        return Ok(None);
    }
    let cited = |shares: &[Share]| {
        let mut lines: Vec<usize> = shares.iter().filter_map(line_of).collect();
        lines.sort_unstable();
        lines
    };
    let (needing, allowing) = (cited(&totals.needed), cited(&totals.allowed));
    if let ([needed], [line]) = (totals.needed.as_slice(), needing.as_slice())
        && needed.is_choice
        && !totals.is_weighted
        && !allowing.is_empty()
        && let Some((subjects, relation)) = choice_on(graph, *line, needed.amounts.len())
    {
        let article = if relation.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" };
        let (need, hold) = (needed.amounts.len(), total(&totals.allowed));
        return Ok(Some(format!(
            "{need} {subjects} need {article} {relation}, and the {} hold {hold}.",
            plural(&relation)
        )));
    }
    let says = |lines: &[usize], verb: &str| match lines {
        [] => format!("one value each {verb}s"),
        [_] => format!("{} {verb}s", wording.lines(lines)),
        _ => format!("{} {verb}", wording.lines(lines)),
    };
    let (need, allow) = (says(&needing, "need"), says(&allowing, "allow"));
    let sentence = format!("{need} {} in all, and {allow} {}.", total(&totals.needed), total(&totals.allowed));
    Ok(Some(if need.starts_with("line") { capitalised(&sentence) } else { format!("Added up, {sentence}") }))
}

/// "15 (5 × 3)"
fn total(shares: &[Share]) -> String {
    let amounts: Vec<i64> = shares.iter().flat_map(|share| &share.amounts).copied().collect();
    let sum: i128 = amounts.iter().copied().map(i128::from).sum();
    match *amounts {
        [first, _, ..] if first > 1 && amounts.iter().all(|&amount| amount == first) => {
            format!("{sum} ({} × {first})", amounts.len())
        }
        _ => sum.to_string(),
    }
}

/// Whether this number stands on the line, or in a fact.
fn writes(graph: &Graph, line: Option<usize>, number: i64) -> bool {
    let mut found = graph.facts.iter().any(|fact| fact.edge.object == Value::Number(number));
    if let Some(claim) = line.and_then(|line| graph.claim(line)) {
        Part::Formula(&claim.formula).walk(&mut |part| {
            found |= matches!(part, Part::Term(Term::Constant(value)) if *value == Value::Number(number));
        });
    }
    found
}

/// If the line declares one relation for this many subjects: what they are, in the plural, and the relation.
fn choice_on(graph: &Graph, line: usize, subjects: usize) -> Option<(String, String)> {
    let mut declared = graph.relations.iter().filter(|relation| relation.rows.values().any(|row| row.line == line));
    let relation = declared.next().filter(|relation| relation.rows.len() == subjects && relation.single_valued)?;
    let has_them = |members: &indexmap::IndexSet<Value>| relation.rows.keys().all(|subject| members.contains(subject));
    let of_type = graph.relations.iter().find(|other| other.spec.is_type() && has_them(&other.members));
    // A type called `p` has no plural that anyone would know.
    let noun = of_type.filter(|of_type| of_type.spec.name.len() > 2).map_or("things", |of_type| &of_type.spec.plural);
    let name = &relation.spec.name;
    let is_noun = !crate::english::takes_an_object(name) && !name.ends_with('s');
    (declared.next().is_none() && is_noun).then(|| (noun.replace('_', " "), name.replace('_', " ")))
}
