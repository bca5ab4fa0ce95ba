//! The rules and violations of packs, as formulas about every thing.

use crate::diagnostic::Severity;
use crate::graph::Graph;
use crate::graph::ir::{Binder, Formula, Set, Term};
use crate::packs::schema::{Argument, Atom, Calculation, Knowledge, Meaning, Rule, Test};
use crate::values::RelationId;

pub(super) fn laws(graph: &Graph, obeys_packs: bool) -> Vec<Formula> {
    let schema = &graph.schema;
    let mut laws = Vec::new();
    for rule in &schema.rules {
        let fails = body(rule).into_iter().chain([edge(&rule.head).negated()]);
        laws.push(never(0..rule.variables.len(), fails.collect()));
    }
    let derived = |&relation: &RelationId| matches!(graph.spec(relation).meaning, Meaning::Listed(Knowledge::Derived));
    laws.extend((0..graph.relations.len()).filter(derived).map(|relation| only_by_rules(graph, relation)));
    for (violation, condition) in schema.violations.iter().zip(&graph.violations) {
        if obeys_packs && violation.severity == Severity::Error {
            let breach = violation.pattern.atoms.iter().map(edge).chain([condition.clone()]);
            laws.push(never(0..violation.pattern.variables.len(), breach.collect()));
        }
    }
    laws
}

/// No things, as values of these variables, satisfy all the parts.
fn never(slots: std::ops::Range<usize>, parts: Vec<Formula>) -> Formula {
    let binders = slots.map(|slot| Binder { slot, set: Set::EVERYTHING });
    Formula::All(binders.collect(), Formula::And(parts).negated().into())
}

/// Each edge is the head of some rule whose body holds. That edges do not support each other in a circle is left unsaid.
fn only_by_rules(graph: &Graph, relation: RelationId) -> Formula {
    let rules = || graph.schema.rules.iter().filter(|rule| rule.head.relation == relation);
    let first_free = rules().map(|rule| rule.variables.len()).max().unwrap_or(0);
    let [subject, object] = [first_free, first_free + 1].map(Term::Variable);
    let mut unsupported = vec![Formula::Edge(subject.clone(), relation, object.clone())];
    for rule in rules() {
        let mut parts = body(rule);
        parts.extend([is(subject.clone(), term(rule.head.subject)), is(object.clone(), term(rule.head.object))]);
        unsupported.push(never(0..rule.variables.len(), parts));
    }
    never(first_free..first_free + 2, unsupported)
}

fn body(rule: &Rule) -> Vec<Formula> {
    let test = |test: &Test| match test {
        Test::Compare(comparison, left, right) => Formula::Compare(*comparison, calculated(left), calculated(right)),
        Test::Assign(variable, value) => is(Term::Variable(*variable), calculated(value)),
    };
    let absent = rule.absent.iter().map(|atom| edge(atom).negated());
    rule.present.iter().map(edge).chain(rule.tests.iter().map(test)).chain(absent).collect()
}

fn is(member: Term, value: Term) -> Formula {
    Formula::In { member, set: Set::Single(value.into()), by_place: false }
}

fn edge(atom: &Atom) -> Formula {
    Formula::Edge(term(atom.subject), atom.relation, term(atom.object))
}

fn term(argument: Argument) -> Term {
    match argument {
        Argument::Variable(variable) => Term::Variable(variable),
        Argument::Constant(value) => Term::Constant(value),
    }
}

fn calculated(calculation: &Calculation) -> Term {
    match calculation {
        Calculation::Argument(argument) => term(*argument),
        Calculation::Unary(unary, argument) => Term::Unary(*unary, calculated(argument).into()),
        Calculation::Operation(operator, left, right) => {
            Term::Arithmetic(*operator, calculated(left).into(), calculated(right).into())
        }
    }
}
