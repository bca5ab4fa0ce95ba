//! Makes `none(c in city: (x, born_in, c))` visit x's birthplaces, not every city. The formula means the same.

use crate::graph::ir::{Binder, Fold, Formula, Set, Term};
use crate::values::{Step, Value};

pub(super) fn narrow(formula: &mut Formula) {
    match formula {
        Formula::Not(inner) => narrow(inner),
        Formula::And(parts) | Formula::Or(parts) => parts.iter_mut().for_each(narrow),
        Formula::Iff(left, right) => [left, right].into_iter().for_each(|part| narrow(part)),
        Formula::If(condition, then, otherwise) => {
            [condition, then, otherwise].into_iter().for_each(|part| narrow(part))
        }
        Formula::Compare(_, left, right) => [left, right].into_iter().for_each(narrow_term),
        Formula::All(binders, body) => {
            narrow(body);
            match &**body {
                Formula::Not(needed) => follow_edges(binders, needed),
                Formula::If(needed, _, otherwise) if matches!(**otherwise, Formula::Constant(true)) => {
                    follow_edges(binders, needed);
                }
                _ => {}
            }
        }
        _ => {}
    }
}

fn narrow_term(term: &mut Term) {
    match term {
        Term::Arithmetic(_, left, right) => [left, right].into_iter().for_each(|side| narrow_term(side)),
        Term::Fold(Fold::Sum, parts) => {
            for (binders, body) in parts {
                if let Term::If(needed, _, otherwise) = body
                    && otherwise.constant() == Some(Value::Number(0))
                {
                    narrow(needed);
                    follow_edges(binders, needed);
                }
            }
        }
        _ => {}
    }
}

/// Only bindings for which `needed` holds matter, so each variable may be reached by an edge that it requires.
fn follow_edges(binders: &mut [Binder], needed: &Formula) {
    for index in 0..binders.len() {
        let slot = binders[index].slot;
        let is_known = |other: usize| binders[index..].iter().all(|binder| binder.slot != other);
        let way_in = needed.conjuncts().into_iter().find_map(|part| match *part {
            Formula::Edge(Term::Variable(from), relation, Term::Variable(to)) if to == slot && is_known(from) => {
                Some((from, Step::forwards(relation)))
            }
            Formula::Edge(Term::Variable(from), relation, Term::Variable(to)) if from == slot && is_known(to) => {
                Some((to, Step::forwards(relation).reversed()))
            }
            _ => None,
        });
        let Some((start, step)) = way_in else { continue };
        let test = match &binders[index].set {
            set @ Set::Values(_) => Formula::In { member: Term::Variable(slot), set: set.clone(), by_place: false },
            Set::Filter(inner, test) => {
                let within =
                    Formula::In { member: Term::Variable(inner.slot), set: inner.set.clone(), by_place: false };
                let same = Binder { slot: inner.slot, set: Set::Single(Term::Variable(slot).into()) };
                Formula::All(vec![same], Formula::And(vec![within, (**test).clone()]).into())
            }
            _ => continue,
        };
        let neighbours = Binder { slot, set: Set::Neighbours(Term::Variable(start).into(), step) };
        binders[index].set = Set::Filter(neighbours.into(), test.into());
    }
}
