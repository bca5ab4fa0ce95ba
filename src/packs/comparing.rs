//! Finds the relations whose values rules only compare. The solver can choose those without listing them.

use super::schema::{Argument, Atom, Calculation, Schema, Test};
use crate::values::RelationId;

impl Calculation {
    /// The first thing that `pick` makes of one of its arguments.
    pub fn find<T>(&self, pick: &impl Fn(Argument) -> Option<T>) -> Option<T> {
        match self {
            Self::Argument(argument) => pick(*argument),
            Self::Unary(_, inner) => inner.find(pick),
            Self::Operation(_, left, right) => left.find(pick).or_else(|| right.find(pick)),
        }
    }
}

/// Whether each value that these triples take from the relation, and all that is worked out from it, is in no other.
fn only_compared(relation: RelationId, present: &[Atom], tests: &[Test], others: &[&Atom]) -> bool {
    let mut amounts: Vec<Argument> =
        present.iter().filter(|atom| atom.relation == relation).map(|atom| atom.object).collect();
    let matched = amounts.len();
    for test in tests {
        if let Test::Assign(variable, calculation) = test
            && calculation.find(&|argument| amounts.contains(&argument).then_some(())).is_some()
        {
            amounts.push(Argument::Variable(*variable));
        }
    }
    let ends = present.iter().chain(others.iter().copied()).flat_map(|atom| [atom.subject, atom.object]);
    others.iter().all(|atom| atom.relation != relation)
        && (0..matched)
            .all(|index| matches!(amounts[index], Argument::Variable(_)) && !amounts[..index].contains(&amounts[index]))
        && ends.filter(|end| amounts.contains(end)).count() == matched
}

impl Schema {
    pub fn only_compares(&self, relation: RelationId) -> bool {
        let in_rules = self.rules.iter().all(|rule| {
            only_compared(
                relation,
                &rule.present,
                &rule.tests,
                &rule.absent.iter().chain([&rule.head]).collect::<Vec<_>>(),
            )
        });
        in_rules && self.violations.iter().all(|violation| only_compared(relation, &violation.pattern.atoms, &[], &[]))
    }
}
