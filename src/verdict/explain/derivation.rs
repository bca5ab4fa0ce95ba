//! Why an edge holds, as a tree down to the graph's lines.

use rustc_hash::FxHashSet;

use super::wording::Wording;
use crate::closure::{Closure, EdgeId};
use crate::graph::ir::Formula;
use crate::limits::Halt;
use crate::packs::schema::Argument;
use crate::packs::template;
use crate::text::join_words;
use crate::values::{Edge, Value};
use crate::verdict::encoded::EncodedGraph;
use crate::verdict::{Derivation, Reason};

/// The most steps shown. A derivation can be as long as the closure, and can repeat itself exponentially.
const MOST_STEPS: usize = 400;
const MOST_DEPTH: usize = 40;

pub fn derivation(encoded: &mut EncodedGraph, claim: &Formula, written: &str) -> Result<Derivation, Halt> {
    let (closure, wording) = (&encoded.session.closure()?, Wording::new(&encoded.session));
    if let Some(id) = encoded.edge_of(claim).and_then(|edge| closure.find(edge)) {
        return Tracer { encoded, wording, closure, claim, seen: FxHashSet::default() }.tree(id, 0);
    }
    let lines = encoded.lines_forcing(claim)?;
    let because = if lines.is_empty() { "by what the graph declares" } else { "no world fits these lines without it" };
    Ok(Derivation {
        claim: written.to_owned(),
        because: because.to_owned(),
        line: None,
        premises: leaves(&wording, &lines),
    })
}

fn leaves(wording: &Wording, lines: &[usize]) -> Vec<Derivation> {
    let leaf = |&line: &usize| Derivation {
        claim: wording.statements(line),
        because: format!("line {line}"),
        line: Some(line),
        premises: Vec::new(),
    };
    lines.iter().filter(|&&line| wording.graph.claim(line).is_some()).map(leaf).collect()
}

/// Follows the rule engine's derivation of a claim.
struct Tracer<'a, 'g> {
    encoded: &'a mut EncodedGraph<'g>,
    wording: Wording<'g>,
    closure: &'a Closure,
    claim: &'a Formula,
    seen: FxHashSet<EdgeId>,
}

impl Tracer<'_, '_> {
    fn tree(&mut self, id: EdgeId, depth: usize) -> Result<Derivation, Halt> {
        let (graph, closure, edge) = (self.encoded.graph, self.closure, self.closure.edge(id));
        let mut step =
            Derivation { claim: self.wording.edge(edge), because: String::new(), line: None, premises: Vec::new() };
        let is_repeat = !self.seen.insert(id);
        match closure.derivation(id) {
            Some(_) if is_repeat => step.because = "as above".to_owned(),
            _ if self.seen.len() > MOST_STEPS || depth > MOST_DEPTH => {
                step.because = "by further steps, not shown".to_owned()
            }
            Some((rule, premises)) => {
                let rule = &graph.schema.rules[rule];
                let matched = rule.present.iter().zip(premises.iter().map(|&premise| closure.edge(premise)));
                let ends = matched.chain([(&rule.head, edge)]);
                let bound: Vec<(Argument, Value)> =
                    ends.flat_map(|(atom, edge)| [(atom.subject, edge.subject), (atom.object, edge.object)]).collect();
                step.because = template::fill(&rule.says, |name| {
                    let variable = Argument::Variable(rule.variables.iter().position(|variable| variable == name)?);
                    let value = bound.iter().find(|(argument, _)| *argument == variable);
                    Some(value.map_or(name.to_owned(), |&(_, value)| self.wording.name(value)))
                });
                step.premises =
                    premises.iter().map(|&premise| self.tree(premise, depth + 1)).collect::<Result<_, _>>()?;
                if step.premises.len() == 1 && step.premises[0].claim == step.claim {
                    return Ok(step.premises.remove(0));
                }
            }
            None => {
                let lines = self.lines_giving(edge)?;
                step.because =
                    if lines.is_empty() { "by what the graph declares" } else { "from what is stated" }.to_owned();
                step.premises = leaves(&self.wording, &lines);
            }
        }
        Ok(step)
    }

    /// The lines behind an edge that no rule derived. One that passes through someone unnamed shares those of the whole claim.
    fn lines_giving(&mut self, edge: Edge) -> Result<Vec<usize>, Halt> {
        let graph = self.encoded.graph;
        if let Some(fact) = graph.facts.iter().find(|fact| fact.edge == edge) {
            return Ok(vec![fact.line]);
        }
        let spec = graph.spec(edge.relation);
        let relation =
            graph.relation_names.get(&spec.name).filter(|_| spec.hidden).map_or(edge.relation, |step| step.relation);
        let term = |value: Value| self.wording.referent(value).map(|referent| referent.individual());
        let formula =
            term(edge.subject).zip(term(edge.object)).map(|(subject, object)| Formula::Edge(subject, relation, object));
        self.encoded.lines_forcing(formula.as_ref().unwrap_or(self.claim))
    }
}

/// The rule engine's steps towards an edge, each after those that it rests on.
pub(super) fn derivation_steps(
    encoded: &EncodedGraph,
    wording: &Wording,
    claim: &Formula,
) -> Result<Vec<Reason>, Halt> {
    let closure = encoded.session.closure()?;
    let mut steps = Vec::new();
    let mut pending = Vec::from_iter(encoded.edge_of(claim).and_then(|edge| closure.find(edge)));
    while let Some(id) = pending.pop().filter(|_| steps.len() < 12) {
        let Some((_, premises)) = closure.derivation(id) else { continue };
        let claim = wording.edge(closure.edge(id));
        let given: Vec<String> = premises.iter().map(|&premise| wording.edge(closure.edge(premise))).collect();
        if given != [claim.clone()] {
            steps.push(Reason { text: format!("{claim}, since {}.", join_words(&given, "and")), lines: Vec::new() });
        }
        pending.extend(premises);
    }
    steps.reverse();
    Ok(steps)
}
