//! Why an edge holds, as a tree down to the graph's lines.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::inquiry::{Inquiry, inquire_into};
use super::wording::describe_world;
use super::{Derivation, Explanation, Reason, Verdict, World};
use crate::checker::{Checker, Detail};
use crate::closure::{Closure, EdgeId};
use crate::diagnostic::{Code, Diagnostic, Status};
use crate::graph::Seeds;
use crate::graph::ir::{Formula, Part, Query, Term};
use crate::graph::web::Referent;
use crate::limits::Halt;
use crate::packs::schema::Argument;
use crate::packs::template;
use crate::syntax::{self, quote};
use crate::values::{Edge, Value};

/// The most steps shown. A derivation can be as long as the closure, and can repeat itself exponentially.
const MOST_STEPS: usize = 400;
const MOST_DEPTH: usize = 40;

pub(crate) fn explain(checker: &Checker, source: &str, triple: &str) -> Explanation {
    let refused =
        |diagnostic: Diagnostic| Explanation::Undecided { verdict: Verdict::new(Status::Invalid, vec![diagnostic]) };
    let of_the_triple = |diagnostic: Diagnostic| Diagnostic {
        message: format!("in `{triple}`: {}", diagnostic.message),
        lines: Vec::new(),
        span: None,
        ..diagnostic
    };
    let own_line = syntax::lines(source).count() + 1;
    let question = match syntax::parse_expr(triple, own_line) {
        Ok(question) => question,
        Err(diagnostic) => return refused(of_the_triple(*diagnostic)),
    };
    let explained =
        inquire_into(checker, source, &Seeds { question: Some(question), ..Seeds::default() }, |mut inquiry| {
            let Some(Query::Truth(claim)) = inquiry.graph.question.as_ref().map(|question| &question.query) else {
                return Ok(refused(of_the_triple(
                    Diagnostic::new(Code::TypeMismatch, "this is not a triple or a formula")
                        .with_fix("write it like (Ann, relation, Bo)"),
                )));
            };
            if !inquiry.session.could(&[])? {
                return inquiry.judge(Detail::Explained).map(|verdict| Explanation::Undecided { verdict });
            }
            inquiry.session.decide_modals(Part::Formula(claim))?;
            let Some(world) = inquiry.session.find(&[&claim.clone().negated()])? else {
                return inquiry.derivation(claim, triple).map(|tree| Explanation::Holds { tree });
            };
            let edges = describe_world(&mut inquiry.session, &inquiry.wording, &world, &[Part::Formula(claim)], false)?;
            Ok(Explanation::Fails {
                world: World { title: format!("A world where {triple} fails"), edges },
                possible: inquiry.session.could(&[claim])?,
            })
        });
    explained.unwrap_or_else(|mut verdict| {
        verdict.diagnostics = verdict
            .diagnostics
            .into_iter()
            .map(|own| if own.lines == [own_line] { of_the_triple(own) } else { own })
            .collect();
        Explanation::Undecided { verdict: *verdict }
    })
}

pub(crate) fn derived_edges(checker: &Checker, source: &str) -> Result<String, Box<Verdict>> {
    inquire_into(checker, source, &Seeds::default(), |mut inquiry| {
        if !inquiry.session.could(&[])? {
            return inquiry.judge(Detail::Explained).map(|verdict| Err(verdict.into()));
        }
        let graph = inquiry.graph;
        let names: Vec<String> = graph.things.iter().map(|thing| quote(&thing.name)).collect();
        let mut text = String::new();
        for edge in inquiry.session.closure()?.edges().filter(|edge| {
            !graph.spec(edge.relation).hidden && !graph.is_unnamed(edge.subject) && !graph.is_unnamed(edge.object)
        }) {
            let spec = graph.spec(edge.relation);
            let push = |text: &mut String, value: Value| match value {
                Value::Thing(thing) => text.push_str(&names[thing]),
                Value::Number(number) => _ = write!(text, "{number}"),
            };
            text.push('(');
            push(&mut text, edge.subject);
            text.extend(if spec.is_type { [", is_a, ", &spec.name, ""] } else { [", ", &spec.name, ", "] });
            if !spec.is_type {
                push(&mut text, edge.object);
            }
            text.push_str(")\n");
        }
        Ok(Ok(text))
    })?
}

impl Inquiry<'_> {
    /// The edge that a formula is, if both its ends are certain.
    pub(super) fn edge_of(&self, claim: &Formula) -> Option<Edge> {
        let Formula::Edge(subject, relation, object) = claim else { return None };
        let value = |term: &Term| self.session.identify(&Referent::of(term)?);
        Some(Edge::new(value(subject)?, *relation, value(object)?))
    }

    fn leaves(&self, lines: &[usize]) -> Vec<Derivation> {
        let leaf = |&line: &usize| {
            let statement =
                self.graph.statements_on(line).iter().map(ToString::to_string).collect::<Vec<_>>().join("; ");
            Derivation { claim: statement, because: format!("line {line}"), line: Some(line), premises: Vec::new() }
        };
        lines.iter().filter(|&&line| self.graph.claim(line).is_some()).map(leaf).collect()
    }

    fn derivation(&mut self, claim: &Formula, written: &str) -> Result<Derivation, Halt> {
        let closure = self.session.closure()?;
        if let Some(id) = self.edge_of(claim).and_then(|edge| closure.find(edge)) {
            return self.tree(&closure, id, claim, 0, &mut FxHashSet::default());
        }
        let lines = self.lines_forcing(claim)?;
        let because =
            if lines.is_empty() { "by what the graph declares" } else { "no world fits these lines without it" };
        Ok(Derivation {
            claim: written.to_owned(),
            because: because.to_owned(),
            line: None,
            premises: self.leaves(&lines),
        })
    }

    fn tree(
        &mut self,
        closure: &Closure,
        id: EdgeId,
        whole: &Formula,
        depth: usize,
        seen: &mut FxHashSet<EdgeId>,
    ) -> Result<Derivation, Halt> {
        let (graph, edge) = (self.graph, closure.edge(id));
        let mut step =
            Derivation { claim: self.wording.edge(edge), because: String::new(), line: None, premises: Vec::new() };
        let is_repeat = !seen.insert(id);
        match closure.derivation(id) {
            Some(_) if is_repeat => step.because = "as above".to_owned(),
            _ if seen.len() > MOST_STEPS || depth > MOST_DEPTH => {
                step.because = "by further steps, not shown".to_owned()
            }
            Some((rule, premises)) => {
                let rule = &graph.schema.rules[rule];
                let ends = rule
                    .present
                    .iter()
                    .zip(premises.iter().map(|&premise| closure.edge(premise)))
                    .chain([(&rule.head, edge)]);
                let bound: Vec<(Argument, Value)> =
                    ends.flat_map(|(atom, edge)| [(atom.subject, edge.subject), (atom.object, edge.object)]).collect();
                step.because = template::fill(&rule.says, |name| {
                    let variable = Argument::Variable(rule.variables.iter().position(|own| own == name)?);
                    Some(
                        bound
                            .iter()
                            .find(|(argument, _)| *argument == variable)
                            .map_or(name.to_owned(), |&(_, value)| self.wording.name(value)),
                    )
                });
                step.premises = premises
                    .iter()
                    .map(|&premise| self.tree(closure, premise, whole, depth + 1, seen))
                    .collect::<Result<_, _>>()?;
                if step.premises.len() == 1 && step.premises[0].claim == step.claim {
                    return Ok(step.premises.remove(0));
                }
            }
            None => {
                let lines = self.lines_giving(edge, whole)?;
                step.because =
                    if lines.is_empty() { "by what the graph declares" } else { "from what is stated" }.to_owned();
                step.premises = self.leaves(&lines);
            }
        }
        Ok(step)
    }

    /// The lines behind an edge that no rule derived. One that passes through someone unnamed shares those of the whole claim.
    fn lines_giving(&mut self, edge: Edge, whole: &Formula) -> Result<Vec<usize>, Halt> {
        let graph = self.graph;
        if let Some(fact) = graph.facts.iter().find(|fact| fact.edge == edge) {
            return Ok(vec![fact.line]);
        }
        let spec = graph.spec(edge.relation);
        let relation =
            graph.relation_names.get(&spec.name).filter(|_| spec.hidden).map_or(edge.relation, |step| step.relation);
        let term = |value: Value| {
            if graph.is_unnamed(value) {
                self.wording.unnamed.get(&value).map(|referent| referent.individual())
            } else {
                Some(Term::Constant(value))
            }
        };
        let own =
            term(edge.subject).zip(term(edge.object)).map(|(subject, object)| Formula::Edge(subject, relation, object));
        self.lines_forcing(own.as_ref().unwrap_or(whole))
    }

    /// The rule engine's steps towards an edge, each after those that it rests on.
    pub(super) fn derivation_steps(&mut self, claim: &Formula) -> Result<Vec<Reason>, Halt> {
        let closure = self.session.closure()?;
        let mut steps = Vec::new();
        let mut pending = Vec::from_iter(self.edge_of(claim).and_then(|edge| closure.find(edge)));
        while let Some(id) = pending.pop().filter(|_| steps.len() < 12) {
            let Some((_, premises)) = closure.derivation(id) else { continue };
            let (claim, given) = (
                self.wording.edge(closure.edge(id)),
                premises.iter().map(|&premise| self.wording.edge(closure.edge(premise))).collect::<Vec<_>>(),
            );
            if given != [claim.clone()] {
                steps.push(Reason {
                    text: format!("{claim}, since {}.", crate::text::join_words(&given, "and")),
                    lines: Vec::new(),
                });
            }
            pending.extend(premises);
        }
        steps.reverse();
        Ok(steps)
    }
}
