//! Warns of a `no` that a pack's rules give only because no line states one of the numbers that they read.

use indexmap::IndexSet;

use super::absence::denied;
use super::fields::noun;
use crate::closure::Closure;
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::Graph;
use crate::graph::ir::Formula;
use crate::limits::{Budget, Halt};
use crate::packs::schema::{Argument, Atom, Calculation, Rule, Test};
use crate::text::join_words;
use crate::values::{Edge, RelationId, Value};
use crate::verdict::decide::answer::Decision;
use crate::verdict::encoded::EncodedGraph;

/// How many rules deep the search goes.
const DEEPEST: usize = 4;

type Unstated = IndexSet<(Value, RelationId)>;

pub(super) fn warning(encoded: &EncodedGraph, decision: &Decision) -> Result<Option<Diagnostic>, Halt> {
    let graph = encoded.graph;
    let claims = decision.settled.iter().flat_map(|settled| denied(&decision.question.query, settled));
    let claims: Vec<Formula> = claims.collect();
    let edges = claims.iter().flat_map(Formula::conjuncts).filter_map(|claim| encoded.edge_of(claim));
    let goals: Vec<Edge> = edges.filter(|edge| graph.spec(edge.relation).has_rules).collect();
    if goals.is_empty() || graph.is_open_world() || graph.reads_documents() {
        return Ok(None);
    }
    let search = Search { graph, budget: encoded.budget, closure: encoded.session.closure()? };
    let mut unstated = Unstated::new();
    for goal in goals.into_iter().filter(|&goal| !search.closure.contains(goal)) {
        let found = search.unstated(goal, DEEPEST)?;
        if found.is_empty() {
            return Ok(None);
        }
        unstated.extend(found);
    }
    let names: Vec<String> = unstated.into_iter().map(|(subject, relation)| noun(graph, subject, relation)).collect();
    let message = format!("this is `no` only because no line gives {}", join_words(&names, "or"));
    let fix = "state it, or give it a range with `one of`; in a policy, a [fact] that is not given is unknown";
    let warning = Diagnostic::new(Code::UnstatedNumber, message).on_lines([decision.question.line]).with_fix(fix);
    Ok((!names.is_empty()).then_some(warning))
}

struct Search<'a> {
    graph: &'a Graph,
    budget: &'a Budget<'a>,
    closure: Closure,
}

impl Search<'_> {
    /// The numbers that some rule lacks for this edge, where all else that it asks for is so.
    fn unstated(&self, goal: Edge, depth: usize) -> Result<Unstated, Halt> {
        for rule in self.graph.schema.rules.iter().filter(|rule| depth > 0 && rule.head.relation == goal.relation) {
            self.budget.tick()?;
            let ends = [(rule.head.subject, goal.subject), (rule.head.object, goal.object)];
            let known = |argument: Argument| match argument {
                Argument::Constant(value) => Some(value),
                _ => ends.iter().find(|(end, _)| *end == argument).map(|&(_, value)| value),
            };
            if ends.iter().any(|&(end, value)| known(end) != Some(value)) {
                continue;
            }
            let (mut unstated, mut others) = (Unstated::new(), Vec::new());
            for atom in &rule.present {
                let lacking = match (known(atom.subject), known(atom.object)) {
                    (Some(subject), _) if self.lacks_number(subject, atom.relation) => {
                        [(subject, atom.relation)].into()
                    }
                    (Some(subject), Some(object))
                        if !self.closure.contains(Edge::new(subject, atom.relation, object)) =>
                    {
                        self.unstated(Edge::new(subject, atom.relation, object), depth - 1)?
                    }
                    _ => Unstated::new(),
                };
                others.extend(lacking.is_empty().then_some(*atom));
                unstated.extend(lacking);
            }
            if !unstated.is_empty() && self.holds_otherwise(rule, &others, ends)? {
                return Ok(unstated);
            }
        }
        Ok(Unstated::new())
    }

    fn lacks_number(&self, subject: Value, relation: RelationId) -> bool {
        let (graph, spec) = (self.graph, self.graph.spec(relation));
        spec.is_numeric()
            && spec.single_valued
            && spec.is_only_declared()
            && spec.domain.is_none_or(|domain| self.closure.contains(Edge::new(subject, domain, Value::MEMBER)))
            && !graph.relations[relation].rows.contains_key(&subject)
            && !graph.facts.iter().any(|fact| (fact.edge.subject, fact.edge.relation) == (subject, relation))
    }

    /// Whether these of a rule's triples match, with the tests and the `not` triples that need no others.
    fn holds_otherwise(&self, rule: &Rule, atoms: &[Atom], ends: [(Argument, Value); 2]) -> Result<bool, Halt> {
        let mut bound: Vec<Argument> = atoms.iter().flat_map(|atom| [atom.subject, atom.object]).collect();
        let mut tests = Vec::new();
        for (end, value) in ends {
            if let (Argument::Variable(variable), false) = (end, bound.contains(&end)) {
                tests.push(Test::Assign(variable, Calculation::Argument(Argument::Constant(value))));
                bound.push(end);
            }
        }
        let is_free = |bound: &[Argument], end: Argument| matches!(end, Argument::Variable(_)) && !bound.contains(&end);
        for test in &rule.tests {
            let is_ready =
                |side: &Calculation| side.find(&|end| is_free(&bound, end).then_some(Value::MEMBER)).is_none();
            match test {
                Test::Compare(_, left, right) if is_ready(left) && is_ready(right) => {}
                Test::Assign(variable, value) if is_ready(value) => bound.push(Argument::Variable(*variable)),
                _ => continue,
            }
            tests.push(test.clone());
        }
        let mut holds = false;
        self.closure.matches((atoms, &tests, rule.variables.len()), self.graph, self.budget, &mut |found| {
            let mut absent =
                rule.absent.iter().filter(|atom| !is_free(&bound, atom.subject) && !is_free(&bound, atom.object));
            holds |= ends.iter().all(|&(end, value)| found.value(end) == value)
                && absent.all(|atom| !self.closure.contains(found.edge(atom)));
            Ok(())
        })?;
        Ok(holds)
    }
}
