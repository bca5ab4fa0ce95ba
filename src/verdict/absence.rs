//! Tells an answer that more lines could only confirm from one that rests on what the graph does not say.

use super::{Trials, Verdict};
use crate::graph::Graph;
use crate::syntax::ast::{Ask, Expr, ExprKind, Function, Statement, StatementKind};

/// The `ask`, and the option that answers it.
pub(crate) fn answering<'a>(graph: &'a Graph, verdict: &Verdict) -> Vec<&'a Statement> {
    let answers = |statement: &&Statement| match &statement.kind {
        StatementKind::Option { label, .. } => {
            verdict.answer.as_ref().is_some_and(|answer| answer.eq_ignore_ascii_case(label))
        }
        kind => matches!(kind, StatementKind::Ask(_)),
    };
    graph.statements.iter().filter(answers).collect()
}

/// Whether one more line could change the answer, so that it rests on the graph leaving nothing out.
pub(crate) fn rests_on_absence(graph: &Graph, verdict: &Verdict) -> bool {
    let is_closed = !graph.reads_documents()
        && graph.facts.iter().any(|fact| fact.declares && !graph.spec(fact.edge.relation).is_type());
    is_closed || verdict.pack_defaults().next().is_some() || is_open_ended(&answering(graph, verdict), verdict)
}

/// Whether the answer says that some world is possible, rather than that all worlds agree.
fn is_open_ended(answering: &[&Statement], verdict: &Verdict) -> bool {
    let words = answering.iter().filter_map(|statement| statement.expr()?.as_name()).chain(verdict.answer.as_deref());
    let is_one_of = |said: [&str; 2]| words.clone().any(|word| said.contains(&word.to_lowercase().as_str()));
    answering.iter().any(|statement| match &statement.kind {
        StatementKind::Ask(Ask::Determines(_) | Ask::Replaces(_)) => true,
        StatementKind::Ask(Ask::Value(asked)) if is_one_of(["yes", "true"]) && !is_truth(asked) => needs_a_world(asked),
        StatementKind::Ask(Ask::Value(asked)) if is_truth(asked) => {
            !is_one_of(["yes", "true"]) && !is_one_of(["no", "false"])
        }
        StatementKind::Ask(Ask::Value(asked)) => modals_in(asked) > 0,
        StatementKind::Option { body, .. } => needs_a_world(body),
        _ => false,
    })
}

fn is_truth(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Call(Function::Truth, _))
}

/// Whether a claim that is true may be so because some world is possible.
fn needs_a_world(claim: &Expr) -> bool {
    match &claim.kind {
        ExprKind::Call(Function::Must | Function::Cannot | Function::Known, _) => false,
        ExprKind::And(parts) | ExprKind::Or(parts) => parts.iter().any(needs_a_world),
        _ => modals_in(claim) > 0,
    }
}

fn modals_in(expr: &Expr) -> usize {
    let mut count = 0;
    expr.walk(&mut |part| {
        count += usize::from(match &part.kind {
            ExprKind::Call(Function::Min | Function::Max, arguments) => arguments.len() == 1,
            ExprKind::Call(
                Function::Could | Function::Must | Function::Cannot | Function::Known | Function::Ways,
                _,
            ) => true,
            _ => is_truth(part),
        });
    });
    count
}

/// Whether the answer is that a matter is not settled: "unknown", "it does not follow", "it may or may not be so".
pub(crate) fn says_it_is_open(answering: &[&Statement], trials: &Trials<'_>) -> bool {
    let answer = trials.answer().to_lowercase();
    answering.iter().any(|statement| match &statement.kind {
        StatementKind::Ask(Ask::Value(asked)) => modals_in(asked) > 0 && (answer != "yes" || needs_a_world(asked)),
        StatementKind::Option { body, .. } => {
            needs_a_world(body) && !matches!(body.kind, ExprKind::Call(Function::Could, _))
        }
        _ => false,
    })
}
