//! Adds a pack's defaults to an open question, nearest first, skipping any that conflict.

use std::rc::Rc;

use petgraph::algo::dijkstra;
use petgraph::graphmap::UnGraphMap;
use petgraph::visit::EdgeRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::answer::{Decision, decide_question};
use crate::closure::Closure;
use crate::graph::ir::{Formula, Noun, Part, Query, Question, Tally, Term};
use crate::graph::written::Usage;
use crate::limits::Halt;
use crate::packs::format::QuestionKind;
use crate::packs::schema::{Argument, Atom, DefaultRule, Written};
use crate::solver::minimal_subset;
use crate::syntax::ast::Comparison;
use crate::values::{Edge, Value};
use crate::verdict::encoded::EncodedGraph;

/// The most equally near defaults whose clashes are explored. Beyond it the question stays open.
const LARGEST_CLASH: usize = 12;

/// One default, for one binding of its variables.
#[derive(Clone)]
pub struct Assumption<'g> {
    pub default: &'g DefaultRule,
    /// Which of the default's alternatives it is.
    pub alternative: usize,
    pub values: Vec<Value>,
    /// The lines that the variables were matched in.
    pub lines: Vec<usize>,
    formula: Rc<Formula>,
    /// Priority, distance from the question's subject, and place among the default's alternatives.
    tier: (i32, usize, usize),
}

/// What the graph has written down, as edges that the rule engine can match.
#[derive(Default)]
struct WrittenEdges {
    edges: Closure,
    lines: FxHashMap<Edge, usize>,
}

/// The values of a default's variables, and the lines that they were matched in.
type Binding = (Vec<Value>, Vec<usize>);

fn tallies(question: &Question) -> Vec<&Tally> {
    let mut found = Vec::new();
    let queries =
        if let Query::List(queries) = &question.query { queries.iter().collect() } else { vec![&question.query] };
    for query in queries {
        let Query::Value(term) = query else { continue };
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

/// The answer under the defaults, and those that were added. They stay in force as the session's suppositions.
pub fn decide_by_defaults<'g>(
    encoded: &mut EncodedGraph<'g>,
    question: &'g Question,
) -> Result<Option<(Decision<'g>, Vec<Assumption<'g>>)>, Halt> {
    if !encoded.graph.schema.defaults.iter().any(|default| applies(default, question)) {
        return Ok(None);
    }
    let assumptions = &assumptions(encoded, question)?;
    assumptions.iter().try_for_each(|assumption| encoded.session.expect(&assumption.formula))?;
    let mut search = Search { encoded, question, assumptions };
    let all: Vec<usize> = (0..assumptions.len()).collect();
    let tiers: Vec<&[usize]> = match search.can_suppose(&all)? {
        true => vec![&all],
        false => all.chunk_by(|&left, &right| assumptions[left].tier == assumptions[right].tier).collect(),
    };
    let (decision, used) = search.follow_tiers(&tiers, Vec::new())?.unzip();
    Ok(decision.zip(Some(search.keep(&used.unwrap_or_default()))))
}

/// A minimal set of the assumptions that still gives the answer. Only those stay in force.
pub fn needed_assumptions<'g>(
    encoded: &mut EncodedGraph<'g>,
    decision: &Decision<'g>,
    assumptions: &[Assumption<'g>],
) -> Result<Vec<Assumption<'g>>, Halt> {
    let mut search = Search { encoded, question: decision.question, assumptions };
    let all: Vec<usize> = (0..assumptions.len()).collect();
    let needed = minimal_subset(&all, &mut |kept| Ok(search.decide(kept)?.answer != decision.answer))?;
    Ok(search.keep(&needed))
}

/// Tries sets of assumptions, given by their indices.
struct Search<'a, 'g> {
    encoded: &'a mut EncodedGraph<'g>,
    question: &'g Question,
    assumptions: &'a [Assumption<'g>],
}

impl<'g> Search<'_, 'g> {
    fn suppose(&mut self, chosen: &[usize]) {
        let formulas = chosen.iter().map(|&index| Rc::clone(&self.assumptions[index].formula));
        self.encoded.session.suppositions = formulas.collect();
    }

    fn keep(mut self, chosen: &[usize]) -> Vec<Assumption<'g>> {
        self.suppose(chosen);
        chosen.iter().map(|&index| self.assumptions[index].clone()).collect()
    }

    fn can_suppose(&mut self, chosen: &[usize]) -> Result<bool, Halt> {
        self.suppose(chosen);
        self.encoded.session.could(&[])
    }

    fn decide(&mut self, chosen: &[usize]) -> Result<Decision<'g>, Halt> {
        self.suppose(chosen);
        decide_question(self.encoded, self.question)
    }

    /// The answer that every way of adding these tiers agrees on, with the defaults of the first way.
    fn follow_tiers(
        &mut self,
        tiers: &[&[usize]],
        chosen: Vec<usize>,
    ) -> Result<Option<(Decision<'g>, Vec<usize>)>, Halt> {
        let Some((tier, later)) = tiers.split_first() else {
            let decision = self.decide(&chosen)?;
            return Ok(decision.answer.is_some().then_some((decision, chosen)));
        };
        let mut agreed: Option<(Decision, Vec<usize>)> = None;
        for added in self.largest_choices(&chosen, tier)? {
            match self.follow_tiers(later, [&chosen[..], &added].concat())? {
                Some(outcome) if agreed.as_ref().is_none_or(|(first, _)| first.answer == outcome.0.answer) => {
                    agreed = agreed.or(Some(outcome))
                }
                _ => return Ok(None),
            }
        }
        Ok(agreed)
    }

    /// The subsets of a tier that can be added, and to which no more of it can.
    fn largest_choices(&mut self, chosen: &[usize], tier: &[usize]) -> Result<Vec<Vec<usize>>, Halt> {
        let mut fits = |added: &[usize]| self.can_suppose(&[chosen, added].concat());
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
            (0..possible.len()).filter(|bit| mask >> bit & 1 == 1).map(|bit| possible[bit]).collect::<Vec<_>>()
        };
        let mut largest: Vec<u32> = Vec::new();
        for mask in masks {
            if largest.iter().all(|larger| mask & !larger != 0) && fits(&members(mask))? {
                largest.push(mask);
            }
        }
        Ok(largest.into_iter().map(members).collect())
    }
}

/// A stated count is kept as an edge of a relation numbered past the real ones: first exact counts, then any.
fn count_relation(encoded: &EncodedGraph, counted: usize, is_exact: bool) -> usize {
    counted + encoded.graph.relations.len() * if is_exact { 1 } else { 2 }
}

fn written_edges(encoded: &EncodedGraph) -> Result<WrittenEdges, Halt> {
    let (graph, triples) = (encoded.graph, &encoded.graph.written);
    let mut recorded = WrittenEdges::default();
    if graph.schema.units.is_none() {
        recorded.edges = encoded.session.closure()?;
    }
    let value = |node| encoded.session.identify(&triples.links[node]);
    let mut stated: Vec<(Edge, usize)> = graph.facts.iter().map(|fact| (fact.edge, fact.line)).collect();
    for link in triples.links.edge_references().filter(|link| link.weight().usage == Usage::Stated) {
        let ends = value(link.source()).zip(value(link.target()));
        stated.extend(
            ends.map(|(subject, object)| (Edge::new(subject, link.weight().relation, object), link.weight().line)),
        );
    }
    for count in triples.counts.iter().filter(|count| count.usage == Usage::Stated) {
        let ([Noun { step, types }], Some(subject)) = (count.nouns.as_slice(), value(count.subject)) else {
            continue;
        };
        for is_exact in [false, true]
            .into_iter()
            .filter(|&is_exact| types.is_empty() && !step.backwards && (!is_exact || count.bound == Comparison::Equal))
        {
            stated.push((
                Edge::new(subject, count_relation(encoded, step.relation, is_exact), Value::MEMBER),
                count.line,
            ));
        }
    }
    for (edge, line) in stated {
        recorded.edges.insert(edge);
        recorded.lines.entry(edge).or_insert(line);
    }
    Ok(recorded)
}

/// How many written edges and path steps lie between the question's subject and each value.
fn distances(encoded: &EncodedGraph, question: &Question) -> FxHashMap<Value, usize> {
    let subject = match &question.query {
        Query::Relation { subject, .. } => Some(subject),
        _ => tallies(question).first().map(|tally| &tally.subjects[0]),
    };
    let Some(subject) = subject.and_then(|subject| encoded.identify(subject)) else { return FxHashMap::default() };
    let links = &encoded.graph.written.links;
    let written = links.edge_references().filter(|link| matches!(link.weight().usage, Usage::Stated | Usage::Step));
    let mut map: UnGraphMap<Value, ()> = written
        .filter_map(|link| {
            encoded.session.identify(&links[link.source()]).zip(encoded.session.identify(&links[link.target()]))
        })
        .collect();
    map.add_node(subject);
    dijkstra(&map, subject, None, |_| 1).into_iter().collect()
}

fn assumptions<'g>(encoded: &EncodedGraph<'g>, question: &Question) -> Result<Vec<Assumption<'g>>, Halt> {
    let (graph, recorded, distances) = (encoded.graph, written_edges(encoded)?, distances(encoded, question));
    let asked = match &question.query {
        Query::Relation { subject, object, .. } => {
            encoded.identify(subject).zip(encoded.identify(object)).map(|(subject, object)| vec![subject, object])
        }
        _ => None,
    };
    let mut assumptions = Vec::new();
    for (default, formulas) in
        graph.schema.defaults.iter().zip(&graph.defaults).filter(|(default, _)| applies(default, question))
    {
        let given = if default.question == QuestionKind::Relation { asked.clone() } else { Some(Vec::new()) };
        let Some(given) = given else { continue };
        let mut seen = FxHashSet::default();
        for (values, lines) in matches(encoded, &recorded, &default.written, true, &given, default.variables.len())? {
            let is_blocked = !default.unless.is_empty()
                && !matches(encoded, &recorded, &default.unless, false, &values, values.len())?.is_empty();
            if is_blocked || !seen.insert(values.clone()) {
                continue;
            }
            let distance = values.first().and_then(|first| distances.get(first)).copied().unwrap_or(usize::MAX);
            for (alternative, formula) in formulas.iter().enumerate() {
                let formula = Rc::new(formula.clone().with_values(&values));
                let (values, lines, tier) = (values.clone(), lines.clone(), (default.priority, distance, alternative));
                assumptions.push(Assumption { default, alternative, values, lines, formula, tier });
            }
        }
    }
    assumptions.sort_by_key(|assumption| assumption.tier);
    Ok(assumptions)
}

/// The bindings under which all of these are written, each with its lines. The first variables are `given`.
fn matches(
    encoded: &EncodedGraph,
    recorded: &WrittenEdges,
    written: &[Written],
    is_exact: bool,
    given: &[Value],
    mut variables: usize,
) -> Result<Vec<Binding>, Halt> {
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
            relation: count_relation(encoded, counted, is_exact),
            object: Argument::Constant(Value::MEMBER),
        },
    };
    let atoms: Vec<Atom> = written.iter().map(atom).collect();
    let mut found = Vec::new();
    recorded.edges.matches((&atoms, &[], variables), encoded.graph, encoded.budget, &mut |matched| {
        let lines = matched.edges.iter().filter_map(|&id| recorded.lines.get(&recorded.edges.edge(id)).copied());
        found.push(([given, &matched.values[given.len()..]].concat(), lines.collect()));
        encoded.budget.limits.check_size(100 * found.len())
    })?;
    Ok(found)
}
