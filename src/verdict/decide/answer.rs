//! Decides what answers a question, given that there is a world.

use crate::graph::ir::{Formula, Offer, Query, Question, Set, Tally, Term};
use crate::graph::{Graph, truth_named};
use crate::limits::Halt;
use crate::packs::schema::{Chain, Hop};
use crate::solver::Session;
use crate::syntax::ast::{Comparison, Modality};
use crate::values::{Step, Value};
use crate::verdict::encoded::EncodedGraph;

/// What a question that asks for a value comes to in every world.
#[derive(Clone, Debug, PartialEq)]
pub enum Settled {
    Value(Value),
    Members(Vec<Value>),
    Truth(bool),
    Relations(Vec<Step>),
    List(Vec<Settled>),
}

pub struct Decision<'g> {
    pub question: &'g Question,
    pub answer: Option<String>,
    pub settled: Option<Settled>,
    /// For each option, whether it answers.
    pub options: Vec<bool>,
}

impl Modality {
    /// What a world must satisfy to show that an option could be so, or that it need not be.
    pub fn witness_of(self, option: &Formula) -> Formula {
        if self.must == self.truth { option.clone().negated() } else { option.clone() }
    }
}

impl Settled {
    pub fn text(&self, graph: &Graph) -> String {
        match self {
            Self::Value(value) => graph.name(*value),
            Self::Members(members) => members.iter().map(|&member| graph.name(member)).collect::<Vec<_>>().join(", "),
            Self::List(parts) => parts.iter().map(|part| part.text(graph)).collect::<Vec<_>>().join(", "),
            Self::Truth(truth) => if *truth { "yes" } else { "no" }.to_owned(),
            Self::Relations(steps) => steps.iter().map(|&step| graph.step_name(step)).collect::<Vec<_>>().join(", "),
        }
    }

    /// The formula which says that this is the answer.
    pub fn claim(&self, query: &Query) -> Formula {
        match (self, query) {
            (Self::Value(value), Query::Value(term)) => Formula::has_value(term, Some(*value)),
            (Self::Truth(true), Query::Truth(formula)) => formula.clone(),
            (Self::Truth(false), Query::Truth(formula)) => formula.clone().negated(),
            (Self::Members(members), Query::Fillers { set, among_unnamed: true }) => {
                Formula::And(members.iter().map(|&member| is_member(member, set)).collect())
            }
            (Self::Members(members), Query::Members(set) | Query::Fillers { set, .. }) => {
                Formula::SameMembers(set.clone(), Set::of(members.iter().copied()))
            }
            (Self::Relations(steps), Query::Relation { candidates, .. }) => {
                let held = candidates.iter().filter(|(step, _)| steps.contains(step));
                Formula::all_of(held.map(|(_, formula)| formula.clone()).collect())
            }
            (Self::List(parts), Query::List(queries)) => {
                Formula::And(parts.iter().zip(queries).map(|(part, query)| part.claim(query)).collect())
            }
            _ => Formula::Constant(true),
        }
    }
}

pub fn is_member(value: Value, set: &Set) -> Formula {
    match set {
        Set::Neighbours(from, step) => {
            let (subject, object) = step.orient((**from).clone(), Term::Constant(value));
            Formula::Edge(subject, step.relation, object)
        }
        _ => Formula::In { member: Term::Constant(value), set: set.clone(), by_place: false },
    }
}

pub fn decide_question<'g>(encoded: &mut EncodedGraph, question: &'g Question) -> Result<Decision<'g>, Halt> {
    for (line, part) in question.parts() {
        encoded.session.decide_modals(part).map_err(|halt| halt.on_line(line))?;
    }
    let settled = settle(&mut encoded.session, &question.query).map_err(|halt| halt.on_line(question.line))?;
    let options = match &question.query {
        Query::Replaces(lines) => replacements(encoded, question, lines)?,
        query => question
            .options
            .iter()
            .map(|option| {
                answers(&mut encoded.session, query, settled.as_ref(), &option.body)
                    .map_err(|halt| halt.on_line(option.line))
            })
            .collect::<Result<_, _>>()?,
    };
    if !encoded.session.gaps().is_empty() && !matches!(question.query, Query::Relation { .. }) {
        return Ok(Decision { question, answer: None, settled: None, options: vec![false; options.len()] });
    }
    let mut answering =
        question.options.iter().zip(&options).filter(|&(_, &answers)| answers).map(|(option, _)| option.label.clone());
    let answer = match question.options.is_empty() {
        true => settled.as_ref().map(|settled| settled.text(encoded.graph)),
        false => answering.next().filter(|_| answering.next().is_none()),
    };
    Ok(Decision { question, answer, settled, options })
}

pub fn settle(session: &mut Session, query: &Query) -> Result<Option<Settled>, Halt> {
    let graph = session.graph();
    let guess = match query {
        Query::Value(term) => session
            .sample(term, &[])?
            .and_then(|(_, value)| value)
            .filter(|&value| !graph.is_unnamed(value))
            .map(Settled::Value),
        Query::Truth(formula) => Some(Settled::Truth(session.could(&[formula])?)),
        Query::Fillers { set, among_unnamed: true } => {
            let members = certain_members(session, set)?;
            return Ok((!members.is_empty()).then_some(Settled::Members(members)));
        }
        Query::Members(set) | Query::Fillers { set, .. } => {
            let members = certain_members(session, set)?;
            let is_an_answer = !members.iter().any(|&member| graph.is_unnamed(member))
                && (matches!(query, Query::Members(_)) || !members.is_empty());
            is_an_answer.then_some(Settled::Members(members))
        }
        Query::Relation { candidates, .. } => {
            let steps = certain_relations(session, candidates)?;
            return Ok((!steps.is_empty()).then_some(Settled::Relations(steps)));
        }
        Query::List(queries) => {
            let parts = queries.iter().map(|query| settle(session, query)).collect::<Result<Vec<_>, _>>()?;
            return Ok(parts.into_iter().collect::<Option<_>>().map(Settled::List));
        }
        Query::Modal(_) | Query::Determines(_) | Query::Replaces(_) | Query::Which => None,
    };
    Ok(match guess {
        Some(guess) if session.must(&guess.claim(query))? => Some(guess),
        _ => None,
    })
}

pub fn certain_members(session: &mut Session, set: &Set) -> Result<Vec<Value>, Halt> {
    let mut members = Vec::new();
    for (candidate, is_certain) in session.candidates(set)? {
        members.extend((is_certain || session.must(&is_member(candidate, set))?).then_some(candidate));
    }
    Ok(members)
}

/// The named individuals that a count includes in every world.
pub fn certainly_counted(session: &mut Session, term: &Term) -> Result<Vec<Value>, Halt> {
    let Term::Tally(Tally { subjects, nouns }) = term else { return Ok(Vec::new()) };
    let [subject] = subjects.as_slice() else { return Ok(Vec::new()) };
    let mut counted = Vec::new();
    for noun in nouns {
        for member in certain_members(session, &Set::Neighbours(subject.clone().into(), noun.step))? {
            let types = noun.types.iter().map(|&of_type| Formula::is_a(Term::Constant(member), of_type));
            counted.extend(session.must(&Formula::And(types.collect()))?.then_some(member));
        }
    }
    Ok(counted)
}

/// The most specific of the relations that hold in every world.
pub fn certain_relations(session: &mut Session, candidates: &[(Step, Formula)]) -> Result<Vec<Step>, Halt> {
    let graph = session.graph();
    let Some(world) = session.find(&[])? else { return Ok(Vec::new()) };
    let mut held = Vec::new();
    for (step, formula) in candidates {
        let may_hold = graph.spec(step.relation).chains().is_empty() || session.evaluator(&world).holds(formula)?;
        held.extend((may_hold && session.must(formula)?).then_some(*step));
    }
    Ok(most_specific(graph, &held))
}

/// Of two names for one relation, the one that the graph writes is kept.
pub fn most_specific(graph: &Graph, held: &[Step]) -> Vec<Step> {
    let is_written = |step: Step| {
        graph.written.links.edge_weights().any(|link| link.relation == step.relation)
            || graph.written.counts.iter().flat_map(|count| &count.nouns).any(|noun| noun.step == step)
    };
    let beats = |other: Step, step: Step| {
        implies(graph, other, step)
            && (!implies(graph, step, other) || (is_written(other), step.relation) > (is_written(step), other.relation))
    };
    held.iter().copied().filter(|&step| !held.iter().any(|&other| other != step && beats(other, step))).collect()
}

/// Whether every edge of the one step is an edge of the other.
pub fn implies(graph: &Graph, narrow: Step, broad: Step) -> bool {
    let (narrower, broader) = (graph.spec(narrow.relation), graph.spec(broad.relation));
    let hop_fits = |(narrow, broad): (&Hop, &Hop)| {
        (narrow.from, narrow.to) == (broad.from, broad.to) && broad.traits.iter().all(|id| narrow.traits.contains(id))
    };
    let is_covered = |chain: &Chain| {
        broader.chains().iter().any(|wide| wide.len() == chain.len() && chain.iter().zip(wide).all(hop_fits))
    };
    let plain_rules = graph.schema.rules.iter().filter(|rule| rule.tests.is_empty() && rule.absent.is_empty());
    let by_rule = plain_rules.filter(|rule| rule.head.relation == broad.relation);
    let mut by_rule =
        by_rule.filter_map(|rule| if let [only] = rule.present.as_slice() { Some((only, &rule.head)) } else { None });
    narrow.backwards == broad.backwards
        && (narrower.narrows.contains(&broad.relation)
            || (narrower.is_type() && narrower.domain == Some(broad.relation))
            || (!narrower.chains().is_empty() && narrower.chains().iter().all(is_covered))
            || by_rule.any(|(premise, head)| {
                premise.relation == narrow.relation && (premise.subject, premise.object) == (head.subject, head.object)
            }))
}

fn answers(session: &mut Session, query: &Query, settled: Option<&Settled>, offer: &Offer) -> Result<bool, Halt> {
    let graph = session.graph();
    let listed =
        |values: &[Value], offered: &Set| Formula::SameMembers(Set::of(values.iter().copied()), offered.clone());
    match (query, settled, offer) {
        (Query::Modal(modality), _, Offer::Formula(formula)) => {
            Ok((session.could(&[&modality.witness_of(formula)])? != modality.must) != modality.except)
        }
        (Query::Which, _, Offer::Formula(formula)) => session.must(formula),
        (Query::Determines(relations), _, Offer::Formula(formula)) => {
            Ok(session.count_worlds(relations, formula, 2, &mut drop)? == 1)
        }
        (Query::List(queries), Some(Settled::List(parts)), Offer::List(offers)) if offers.len() == parts.len() => {
            for ((query, part), offer) in queries.iter().zip(parts).zip(offers) {
                if !answers(session, query, Some(part), offer)? {
                    return Ok(false);
                }
            }
            Ok(true)
        }
        (_, Some(Settled::Value(value)), Offer::Term(term)) => {
            session.must(&Formula::Compare(Comparison::Equal, Term::Constant(*value), term.clone()))
        }
        (_, Some(Settled::Value(value)), Offer::Set(set)) => session.must(&listed(&[*value], set)),
        // One value fills a hole even where others do too.
        (Query::Fillers { set, .. }, _, Offer::Set(Set::Single(term))) => {
            session.must(&Formula::In { member: (**term).clone(), set: set.clone(), by_place: false })
        }
        (_, Some(Settled::Members(members)), Offer::Set(set)) => session.must(&listed(members, set)),
        (_, Some(Settled::Truth(truth)), Offer::Word(word)) => {
            Ok(truth_named(word) == Some(if *truth { "yes" } else { "no" }))
        }
        (_, Some(Settled::Relations(steps)), Offer::Word(word)) => {
            let named = [graph.relation_names.step(word), graph.type_names.get(word).map(Step::forwards)];
            Ok(named.into_iter().flatten().any(|step| steps.contains(&step)))
        }
        _ => Ok(false),
    }
}

fn replacements(encoded: &EncodedGraph, question: &Question, lines: &[usize]) -> Result<Vec<bool>, Halt> {
    let (premises, replaced) = encoded.without_lines(lines);
    let mut session = Session::new(encoded.graph, &premises, encoded.budget)?;
    question.parts().into_iter().try_for_each(|(_, part)| session.decide_modals(part))?;
    let is_equivalent = |offer: &Offer| match offer {
        Offer::Formula(formula) => session.must(&Formula::Iff(replaced.clone().into(), formula.clone().into())),
        _ => Ok(false),
    };
    question.options.iter().map(|option| &option.body).map(is_equivalent).collect()
}
