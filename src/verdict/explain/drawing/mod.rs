//! Makes the picture of a graph: what its lines say, and the derived edges that its answer rests on.
//!
//! Each line is cut into [`pieces`] that hold on their own. A piece becomes an edge only if the edge says all that the
//! piece does; any other becomes a rule node that quotes it. So nothing stated is missing, and no arrow claims more
//! than its line.

mod counts;
mod pieces;
mod sketch;
mod statements;

use self::pieces::Piece;
use self::sketch::{MOST_NODES, Origin, Sketch};
use super::wording::Wording;
use crate::closure::Closure;
use crate::diagnostic::{Severity, Status};
use crate::graph::Graph;
use crate::graph::written::Referent;
use crate::limits::Halt;
use crate::verdict::decide::answer::Decision;
use crate::verdict::encoded::EncodedGraph;
use crate::verdict::{Picture, Verdict};

const MOST_DERIVED: usize = 24;

/// The picture of a graph without the solver's help. A line of the conflict is marked whole.
pub fn of_lines(graph: &Graph, verdict: &Verdict) -> Picture {
    let conflict = conflicting_lines(verdict);
    sketch(graph, &pieces::of(graph, &conflict), &conflict, &|_| None).finish()
}

fn conflicting_lines(verdict: &Verdict) -> Vec<usize> {
    if verdict.status != Status::Conflict {
        return Vec::new();
    }
    let errors = verdict.diagnostics.iter().filter(|found| found.severity == Severity::Error);
    let mut lines: Vec<usize> = errors.flat_map(|found| found.lines.clone()).collect();
    lines.sort_unstable();
    lines.dedup();
    lines
}

fn sketch<'a>(
    graph: &'a Graph,
    pieces: &[Piece],
    conflict: &[usize],
    resolve: &'a dyn Fn(&Referent) -> Option<Referent>,
) -> Sketch<'a> {
    let mut sketch = Sketch::new(graph, resolve);
    statements::add_paths(&mut sketch, pieces, conflict);
    let (counting, others): (Vec<&Piece>, Vec<&Piece>) = pieces.iter().partition(|piece| counts::fit(graph, piece));
    others.into_iter().for_each(|piece| statements::add(&mut sketch, piece));
    counts::add(&mut sketch, &counting);
    statements::add_question(&mut sketch);
    statements::add_types(&mut sketch);
    statements::add_unmarked(&mut sketch, conflict);
    sketch
}

/// Gives the verdict of a conflict its picture, in which only the pieces that clash are marked.
pub(super) fn draw_conflict(encoded: &mut EncodedGraph, minimal: &[usize], verdict: &mut Verdict) -> Result<(), Halt> {
    let (graph, conflict) = (encoded.graph, conflicting_lines(verdict));
    let mut pieces = pieces::of(graph, &conflict);
    pieces::clear_the_innocent(&mut pieces, minimal, encoded)?;
    verdict.picture = Some(sketch(graph, &pieces, &conflict, &|_| None).finish());
    Ok(())
}

/// Gives any other verdict its picture.
pub(super) fn draw(
    encoded: &EncodedGraph,
    wording: &Wording,
    decision: Option<&Decision>,
    verdict: &mut Verdict,
) -> Result<(), Halt> {
    let graph = encoded.graph;
    let resolve = |path: &Referent| wording.referent(encoded.session.identify(path)?);
    let mut sketch = sketch(graph, &pieces::of(graph, &[]), &[], &resolve);
    let closure = if graph.schema.rules.is_empty() || graph.things.len() > MOST_NODES {
        Closure::default()
    } else {
        encoded.session.closure()?
    };
    let answer =
        decision.and_then(|decision| encoded.edge_of(&decision.settled.as_ref()?.claim(&decision.question.query)));
    let is_by_a_rule = |id: &usize| {
        closure.derivation(*id).is_some()
            && !graph.spec(closure.edge(*id).relation).counts_unnamed()
            && !graph.reads_documents()
    };
    let premises =
        answer.and_then(|edge| closure.derivation(closure.find(edge)?)).into_iter().flat_map(|(_, premises)| premises);
    let by_rules = (0..closure.len()).filter(is_by_a_rule).map(|id| closure.edge(id));
    let derived = answer
        .into_iter()
        .chain(premises.map(|&id| closure.edge(id)))
        .chain(by_rules.filter(|edge| !graph.spec(edge.relation).hidden));
    let lines: Vec<usize> = verdict.reasons.iter().flat_map(|reason| reason.lines.clone()).collect();
    for edge in derived.filter(|edge| !graph.spec(edge.relation).is_type()).take(MOST_DERIVED) {
        let Some((from, to)) = wording.referent(edge.subject).zip(wording.referent(edge.object)) else { continue };
        let (from, to) = (sketch.node(&from, Origin::default()), sketch.node(&to, Origin::default()));
        let is_answer = Some(edge) == answer;
        if is_answer {
            sketch.take_edge(&from, "?", &to);
        }
        if is_answer || !sketch.are_joined(&from, &to) {
            sketch.derived_edge(&from, &graph.spec(edge.relation).name, &to, if is_answer { &lines } else { &[] });
        }
    }
    if let Some(answer) = verdict.answer.as_deref().filter(|_| verdict.options.is_empty()) {
        sketch.fill_count(answer);
    }
    verdict.picture = Some(sketch.finish());
    Ok(())
}
