//! Adds a pack's defaults to an open question, nearest first, skipping any that conflict.

use std::rc::Rc;

use petgraph::algo::dijkstra;
use petgraph::graphmap::UnGraphMap;
use petgraph::visit::EdgeRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Reason;
use super::answer::{Decision, decide};
use super::english::English;
use super::inquiry::Inquiry;
use crate::checker::Detail;
use crate::closure::Closure;
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::ir::{Formula, Noun, Part, Query, Question, Tally, Term};
use crate::graph::web::{Referent, Usage};
use crate::limits::Halt;
use crate::packs::format::QuestionKind;
use crate::packs::schema::{Argument, Atom, DefaultRule, Written};
use crate::packs::template;
use crate::solver::minimal_subset;
use crate::syntax::ast::Comparison;
use crate::values::{Edge, Value};

/// The most equally near defaults whose clashes are explored. Beyond it the question stays open.
const LARGEST_CLASH: usize = 12;

/// One default, for one binding of its variables.
struct Instance {
    formula: Rc<Formula>,
    reason: Reason,
    /// Priority, distance from the question's subject, and place among the default's alternatives.
    tier: (i32, usize, usize),
}

/// What the graph has written down, as edges that the rule engine can match.
#[derive(Default)]
struct Record {
    edges: Closure,
    lines: FxHashMap<Edge, usize>,
}

/// The values of a default's variables, and the lines that they were matched in.
type Binding = (Vec<Value>, Vec<usize>);

fn tallies(question: &Question) -> Vec<&Tally> {
    let mut found = Vec::new();
    if let Query::Value(term) = &question.query {
        Part::Term(term)
            .walk(&mut |part| found.extend(if let Part::Term(Term::Tally(tally)) = part { Some(tally) } else { None }));
    }
    found
}

fn applies(default: &DefaultRule, question: &Question) -> bool {
    let tallies = tallies(question);
    let is_exempt =
        tallies.iter().flat_map(|tally| &tally.nouns).any(|noun| default.unless_counting.contains(&noun.step.relation));
    !is_exempt
        && match default.question {
            QuestionKind::Any => true,
            QuestionKind::Count => !tallies.is_empty(),
            QuestionKind::Relation => matches!(&question.query, Query::Relation { .. }),
        }
}

impl Inquiry<'_> {
    /// Leaves the defaults that it used as the session's suppositions.
    pub(super) fn apply_defaults(&mut self, question: &Question, detail: Detail) -> Result<Option<Decision>, Halt> {
        if !self.graph.schema.defaults.iter().any(|default| applies(default, question)) {
            return Ok(None);
        }
        let instances = self.instances(question)?;
        instances.iter().try_for_each(|instance| self.session.expect(&instance.formula))?;
        let all: Vec<usize> = (0..instances.len()).collect();
        let tiers: Vec<&[usize]> = match self.can_suppose(&instances, &all)? {
            true => vec![&all],
            false => all.chunk_by(|&left, &right| instances[left].tier == instances[right].tier).collect(),
        };
        let outcome = self.follow_tiers(question, &instances, &tiers, Vec::new())?;
        let Some((decision, mut used)) = outcome else {
            self.session.suppositions.clear();
            return Ok(None);
        };
        if detail > Detail::Brief {
            used = minimal_subset(&used, &mut |kept| {
                self.suppose(&instances, kept);
                Ok(decide(self, question)?.answer != decision.answer)
            })?;
        }
        self.suppose(&instances, &used);
        self.verdict.defaults = used.iter().map(|&index| instances[index].reason.clone()).collect();
        let note = |reason: &Reason| {
            Diagnostic::new(Code::DefaultUsed, format!("assumed: {}", reason.text)).on_lines(reason.lines.clone())
        };
        self.verdict.diagnostics.extend(self.verdict.defaults.iter().map(note));
        Ok(Some(decision))
    }

    fn suppose(&mut self, instances: &[Instance], chosen: &[usize]) {
        self.session.suppositions = chosen.iter().map(|&index| Rc::clone(&instances[index].formula)).collect();
    }

    fn can_suppose(&mut self, instances: &[Instance], chosen: &[usize]) -> Result<bool, Halt> {
        self.suppose(instances, chosen);
        self.session.could(&[])
    }

    /// The answer that every way of adding these tiers agrees on, with the defaults of the first way.
    fn follow_tiers(
        &mut self,
        question: &Question,
        instances: &[Instance],
        tiers: &[&[usize]],
        chosen: Vec<usize>,
    ) -> Result<Option<(Decision, Vec<usize>)>, Halt> {
        let Some((tier, later)) = tiers.split_first() else {
            self.suppose(instances, &chosen);
            let decision = decide(self, question)?;
            return Ok(decision.answer.is_some().then_some((decision, chosen)));
        };
        let mut agreed: Option<(Decision, Vec<usize>)> = None;
        for added in self.largest_choices(instances, &chosen, tier)? {
            match self.follow_tiers(question, instances, later, [&chosen[..], &added].concat())? {
                Some(outcome) if agreed.as_ref().is_none_or(|(first, _)| first.answer == outcome.0.answer) => {
                    agreed = agreed.or(Some(outcome))
                }
                _ => return Ok(None),
            }
        }
        Ok(agreed)
    }

    /// The subsets of a tier that can be added, and to which no more of it can.
    fn largest_choices(
        &mut self,
        instances: &[Instance],
        chosen: &[usize],
        tier: &[usize],
    ) -> Result<Vec<Vec<usize>>, Halt> {
        let mut fits = |added: &[usize]| self.can_suppose(instances, &[chosen, added].concat());
        if fits(tier)? {
            return Ok(vec![tier.to_vec()]);
        }
        let mut possible = Vec::new();
        for &index in tier.iter().filter(|_| tier.len() > 1) {
            possible.extend(fits(&[index])?.then_some(index));
        }
        if fits(&possible)? {
            return Ok(vec![possible]);
        }
        let mut masks: Vec<u32> =
            if possible.len() <= LARGEST_CLASH { (1..1 << possible.len()).collect() } else { Vec::new() };
        masks.sort_by_key(|mask| mask.count_zeros());
        let members = |mask: u32| {
            possible
                .iter()
                .enumerate()
                .filter(|(bit, _)| mask >> bit & 1 == 1)
                .map(|(_, &index)| index)
                .collect::<Vec<_>>()
        };
        let mut largest: Vec<u32> = Vec::new();
        for mask in masks {
            if largest.iter().all(|larger| mask & !larger != 0) && fits(&members(mask))? {
                largest.push(mask);
            }
        }
        Ok(largest.into_iter().map(members).collect())
    }

    fn identify(&self, term: &Term) -> Option<Value> {
        self.session.identify(&Referent::of(term)?)
    }

    /// A stated count is kept as an edge of a relation numbered past the real ones: first exact counts, then any.
    fn count_relation(&self, counted: usize, is_exact: bool) -> usize {
        counted + self.graph.relations.len() * if is_exact { 1 } else { 2 }
    }

    fn record(&self) -> Result<Record, Halt> {
        let (graph, web) = (self.graph, &self.graph.web);
        let mut record = Record::default();
        if graph.schema.units.is_none() {
            record.edges = self.session.closure()?;
        }
        let value = |node| self.session.identify(&web.links[node]);
        let mut stated: Vec<(Edge, usize)> = graph.facts.iter().map(|fact| (fact.edge, fact.line)).collect();
        for link in web.links.edge_references().filter(|link| link.weight().usage == Usage::Stated) {
            let ends = value(link.source()).zip(value(link.target()));
            stated.extend(
                ends.map(|(subject, object)| (Edge::new(subject, link.weight().relation, object), link.weight().line)),
            );
        }
        for count in web.counts.iter().filter(|count| count.usage == Usage::Stated) {
            let ([Noun { step, types }], Some(subject)) = (count.nouns.as_slice(), value(count.subject)) else {
                continue;
            };
            for is_exact in [false, true].into_iter().filter(|&is_exact| {
                types.is_empty() && !step.backwards && (!is_exact || count.bound == Comparison::Equal)
            }) {
                stated.push((
                    Edge::new(subject, self.count_relation(step.relation, is_exact), Value::MEMBER),
                    count.line,
                ));
            }
        }
        for (edge, line) in stated {
            record.edges.insert(edge);
            record.lines.entry(edge).or_insert(line);
        }
        Ok(record)
    }

    /// How many written edges and path steps lie between the question's subject and each value.
    fn distances(&self, question: &Question) -> FxHashMap<Value, usize> {
        let subject = match &question.query {
            Query::Relation { subject, .. } => Some(subject),
            _ => tallies(question).first().map(|tally| &tally.subjects[0]),
        };
        let Some(subject) = subject.and_then(|subject| self.identify(subject)) else { return FxHashMap::default() };
        let links = &self.graph.web.links;
        let written = links.edge_references().filter(|link| matches!(link.weight().usage, Usage::Stated | Usage::Step));
        let mut map: UnGraphMap<Value, ()> = written
            .filter_map(|link| {
                self.session.identify(&links[link.source()]).zip(self.session.identify(&links[link.target()]))
            })
            .collect();
        map.add_node(subject);
        dijkstra(&map, subject, None, |_| 1).into_iter().collect()
    }

    fn instances(&mut self, question: &Question) -> Result<Vec<Instance>, Halt> {
        let (graph, record, distances) = (self.graph, self.record()?, self.distances(question));
        let asked = match &question.query {
            Query::Relation { subject, object, .. } => {
                self.identify(subject).zip(self.identify(object)).map(|(subject, object)| vec![subject, object])
            }
            _ => None,
        };
        let mut instances = Vec::new();
        for (default, assumptions) in
            graph.schema.defaults.iter().zip(&graph.defaults).filter(|(default, _)| applies(default, question))
        {
            let given = if default.question == QuestionKind::Relation { asked.clone() } else { Some(Vec::new()) };
            let Some(given) = given else { continue };
            let mut seen = FxHashSet::default();
            for (values, lines) in self.matches(&record, &default.written, true, &given, default.variables.len())? {
                let is_blocked = !default.unless.is_empty()
                    && !self.matches(&record, &default.unless, false, &values, values.len())?.is_empty();
                if is_blocked || !seen.insert(values.clone()) {
                    continue;
                }
                let distance = values.first().and_then(|first| distances.get(first)).copied().unwrap_or(usize::MAX);
                let name_of = |name: &str| {
                    default.variables.iter().position(|own| own == name).map(|index| self.wording.name(values[index]))
                };
                for (place, (assumption, written)) in assumptions.iter().zip(&default.assumptions).enumerate() {
                    let plain = || English { graph, name_of: &name_of }.formula(written);
                    let text = match &default.says {
                        Some(says) if assumptions.len() == 1 => template::fill(says, name_of),
                        Some(says) => format!("{}: {}", plain(), template::fill(says, name_of)),
                        None => plain(),
                    };
                    let formula = Rc::new(assumption.clone().with_values(&values));
                    instances.push(Instance {
                        formula,
                        reason: Reason { text, lines: lines.clone() },
                        tier: (default.priority, distance, place),
                    });
                }
            }
        }
        instances.sort_by_key(|instance| instance.tier);
        Ok(instances)
    }

    /// The bindings under which all of these are written, each with its lines. The first variables are `given`.
    fn matches(
        &self,
        record: &Record,
        written: &[Written],
        is_exact: bool,
        given: &[Value],
        variables: usize,
    ) -> Result<Vec<Binding>, Halt> {
        let mut variables = variables;
        let mut fixed = |argument: Argument| match argument {
            Argument::Variable(variable) => {
                variables = variables.max(variable + 1);
                given.get(variable).map_or(argument, |&value| Argument::Constant(value))
            }
            constant => constant,
        };
        let atom = |written: &Written| match *written {
            Written::Edge(atom) => Atom { subject: fixed(atom.subject), object: fixed(atom.object), ..atom },
            Written::Count(subject, counted) => Atom {
                subject: fixed(subject),
                relation: self.count_relation(counted, is_exact),
                object: Argument::Constant(Value::MEMBER),
            },
        };
        let atoms: Vec<Atom> = written.iter().map(atom).collect();
        let mut found = Vec::new();
        record.edges.matches((&atoms, &[], variables), self.graph, self.budget, &mut |own| {
            let lines = own.edges.iter().filter_map(|&id| record.lines.get(&record.edges.edge(id)).copied());
            found.push(([given, &own.values[given.len()..]].concat(), lines.collect()));
            self.budget.limits.check_size(100 * found.len())
        })?;
        Ok(found)
    }
}
