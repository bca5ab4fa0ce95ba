//! Cuts lines into the pieces that they join by `and` or list, and finds those that a conflict needs.

use petgraph::graph::EdgeIndex;
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashMap;

use super::sketch::Origin;
use crate::graph::Graph;
use crate::graph::ir::Formula;
use crate::graph::written::Usage;
use crate::limits::Halt;
use crate::solver::minimal_subset;
use crate::syntax::ast::{Expr, ExprKind, StatementKind};
use crate::verdict::encoded::EncodedGraph;

/// A part of a line that holds on its own.
#[derive(Clone)]
pub struct Piece<'g> {
    pub line: usize,
    pub expr: &'g Expr,
    /// None where the line's formula cannot be cut as its text is.
    pub formula: Option<&'g Formula>,
    /// If it is a triple or the denial of one, the edges that it writes.
    pub links: Vec<EdgeIndex>,
    pub supposed: bool,
    pub clashes: bool,
}

impl<'g> Piece<'g> {
    pub fn origin(&self) -> Origin {
        Origin { line: Some(self.line), supposed: self.supposed, clashes: self.clashes }
    }

    /// What it states or denies, and whether it denies it.
    pub fn core(&self) -> (&'g Expr, bool) {
        match &self.expr.kind {
            ExprKind::Not(inner) => (inner, true),
            _ => (self.expr, false),
        }
    }
}

/// The pieces of every line that states or supposes something. Those on the lines of `conflict`, which is sorted, clash.
pub fn of<'g>(graph: &'g Graph, conflict: &[usize]) -> Vec<Piece<'g>> {
    let mut links: FxHashMap<_, Vec<EdgeIndex>> = FxHashMap::default();
    for link in graph.written.links.edge_references().filter(|link| link.weight().usage != Usage::Step) {
        links.entry(link.weight().span.map(|span| (span.start, span.end))).or_default().push(link.id());
    }
    let mut pieces = Vec::new();
    for claim in &graph.claims {
        let (line, clashes) = (claim.line, conflict.binary_search(&claim.line).is_ok());
        let said = graph.statements_on(line).iter().filter_map(|statement| match &statement.kind {
            StatementKind::Claim(expr) => Some((expr, false)),
            StatementKind::Assume(expr) => Some((expr, true)),
            _ => None,
        });
        let said: Vec<(&Expr, bool)> = said.collect();
        for (&(whole, supposed), formula) in said.iter().zip(statement_formulas(&claim.formula, said.len())) {
            for (expr, formula) in conjuncts(whole, formula) {
                let mut piece = Piece { line, expr, formula, links: Vec::new(), supposed, clashes };
                let span = piece.core().0.span;
                piece.links = links.remove(&Some((span.start, span.end))).unwrap_or_default();
                pieces.extend(edge_by_edge(piece));
            }
        }
    }
    pieces
}

/// The formula of each statement on a line. Each is joined to all those before it.
fn statement_formulas(line: &Formula, count: usize) -> Vec<Option<&Formula>> {
    let (mut formulas, mut earlier) = (Vec::new(), line);
    for _ in 1..count {
        let Formula::And(parts) = earlier else { return vec![None; count] };
        let [before, last] = parts.as_slice() else { return vec![None; count] };
        formulas.push(Some(last));
        earlier = before;
    }
    formulas.push(Some(earlier));
    formulas.reverse();
    formulas
}

fn conjuncts<'g>(expr: &'g Expr, formula: Option<&'g Formula>) -> Vec<(&'g Expr, Option<&'g Formula>)> {
    match (&expr.kind, formula) {
        (ExprKind::And(parts), Some(Formula::And(formulas))) if parts.len() == formulas.len() => {
            parts.iter().zip(formulas).flat_map(|(part, formula)| conjuncts(part, Some(formula))).collect()
        }
        (ExprKind::And(parts), _) => parts.iter().flat_map(|part| conjuncts(part, None)).collect(),
        _ => vec![(expr, formula)],
    }
}

/// A triple over a list, as one piece for each of its edges.
fn edge_by_edge(piece: Piece) -> Vec<Piece> {
    let parts = piece.formula.map(Formula::conjuncts).unwrap_or_default();
    if piece.links.len() < 2 || parts.len() != piece.links.len() || piece.core().1 {
        return vec![piece];
    }
    let single = |(&link, formula)| Piece { formula: Some(formula), links: vec![link], ..piece };
    piece.links.iter().zip(parts).map(single).collect()
}

/// Leaves only a minimal set of the pieces on these lines marked as clashing. The lines are a minimal conflict.
pub fn clear_the_innocent(pieces: &mut [Piece], lines: &[usize], encoded: &mut EncodedGraph) -> Result<(), Halt> {
    let (mut whole, mut suspects) = (Vec::new(), Vec::new());
    for &line in lines {
        let own = pieces.partition_point(|piece| piece.line < line)..pieces.partition_point(|piece| piece.line <= line);
        if own.len() > 1 && pieces[own.clone()].iter().all(|piece| piece.formula.is_some()) {
            suspects.extend(own);
        } else {
            whole.push(line);
        }
    }
    if suspects.is_empty() {
        return Ok(());
    }
    let minimiser = encoded.minimiser()?;
    let mut can_hold = |chosen: &[usize]| {
        let formulas: Vec<&Formula> = chosen.iter().filter_map(|&index| pieces[index].formula).collect();
        minimiser.can_hold(&whole, &formulas)
    };
    if can_hold(&suspects)? {
        return Ok(());
    }
    let needed = minimal_subset(&suspects, &mut can_hold)?;
    for index in suspects {
        pieces[index].clashes = needed.contains(&index);
    }
    Ok(())
}
