//! In an open world, finds values that the lines settle and that do not go together, such as a date and a plain number.
//!
//! A closed world's are found while it is encoded. In an open one every term may be anything until the lines are solved.

use crate::graph::ir::{Formula, Part, Term};
use crate::limits::Halt;
use crate::solver::Session;
use crate::values::Value;

/// The comparisons and calculations that stand under no variable.
fn gather<'g>(part: Part<'g>, found: &mut Vec<(Part<'g>, [&'g Term; 2])>) {
    match part {
        Part::Formula(Formula::Compare(_, left, right)) => found.push((part, [left, right])),
        Part::Term(Term::Arithmetic(_, left, right)) => found.push((part, [left, right])),
        _ => {}
    }
    let unbound = part.scoped_children().into_iter().filter(|(binders, _)| binders.is_empty());
    unbound.for_each(|(_, child)| gather(child, found));
}

pub(super) fn check(session: &mut Session) -> Result<(), Halt> {
    let graph = session.graph();
    let stated = graph.claims.iter().map(|claim| (claim.line, Part::Formula(&claim.formula)));
    for (line, part) in stated.chain(graph.question.iter().flat_map(|question| question.parts())) {
        let mut found = Vec::new();
        gather(part, &mut found);
        for (part, sides) in found.into_iter().filter(|(part, _)| !part.has_modal()) {
            if let Some(fault) = settled_fault(session, part, sides)? {
                return Err(fault.on_line(line));
            }
        }
    }
    Ok(())
}

fn settled_fault(session: &mut Session, part: Part, sides: [&Term; 2]) -> Result<Option<Halt>, Halt> {
    let graph = session.graph();
    let mut value = |side| Ok::<_, Halt>(session.sample(side, &[])?.and_then(|(_, value)| value));
    let Some((left, right)) = value(sides[0])?.zip(value(sides[1])?) else { return Ok(None) };
    let fault = match part {
        _ if graph.is_unnamed(left) || graph.is_unnamed(right) => None,
        Part::Formula(Formula::Compare(comparison, ..)) if graph.compare(*comparison, left, right).is_none() => {
            Some(graph.incomparable(left, right))
        }
        Part::Term(Term::Arithmetic(operator, ..)) if graph.calculate(*operator, left, right)?.is_none() => {
            graph.incalculable(*operator, left, right)
        }
        _ => None,
    };
    let is = |side: usize, value: Value| Formula::has_value(sides[side], Some(value));
    let differs = Formula::And(vec![is(0, left), is(1, right)]).negated();
    Ok(if fault.is_some() && !session.might(&[&differs])? { fault } else { None })
}
