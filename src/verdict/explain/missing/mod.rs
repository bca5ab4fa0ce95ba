//! Names the facts that an open question lacks, and says where its answer turns.

mod smallest;
mod turning;
mod unknowns;

use indexmap::IndexMap;

use self::smallest::smallest;
use self::turning::{Search, Turn};
use self::unknowns::{Unknown, unknowns};
use super::Explainer;
use super::clauses::Trace;
use super::fields::{amount, is_yes_or_no};
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::Graph;
use crate::graph::ir::{Formula, ModalKind, Part, Query, Term};
use crate::limits::Halt;
use crate::solver::Twins;
use crate::text::join_words;
use crate::values::Value;
use crate::verdict::TurningPoint;
use crate::verdict::decide::answer::{Decision, Settled, is_member};

/// With more unknowns than this, none is named.
const MOST_UNKNOWNS: usize = 400;
/// With more missing facts than this, their conditions would be too many to read.
const MOST_TURNED_ON: usize = 4;

/// Whether two worlds can be compared fact by fact, which takes names for all their things.
pub(super) fn has_only_named_things(graph: &Graph) -> bool {
    graph.schema.units.is_none() && !graph.is_open_world() && !graph.reads_documents()
}

/// What differs between the worlds of an open question, or of a `truth` that is unknown.
fn open_query<'q>(decision: &Decision<'q>, unknown_truth: &'q mut Option<Query>) -> Option<&'q Query> {
    match (&decision.question.query, &decision.settled) {
        (query, None) => Some(query),
        (Query::Value(Term::Modal(modal)), Some(Settled::Value(value))) => match &modal.kind {
            ModalKind::Truth(formula, [.., unknown]) if value == unknown => {
                Some(unknown_truth.insert(Query::Truth(formula.clone())))
            }
            _ => None,
        },
        _ => None,
    }
}

impl Explainer<'_> {
    pub(super) fn name_missing_facts(&mut self, decision: &Decision, trace: &Trace) -> Result<(), Halt> {
        let (graph, line, mut unknown_truth) = (self.graph, decision.question.line, None);
        let Some(query) = open_query(decision, &mut unknown_truth) else { return Ok(()) };
        if !has_only_named_things(graph) {
            return Ok(());
        }
        let (asked, unknowns): (_, Vec<Unknown>) =
            (self.asked_terms(query)?, unknowns(graph).take(MOST_UNKNOWNS + 1).collect());
        if asked.is_empty() || unknowns.len() > MOST_UNKNOWNS || asked.iter().any(|term| Part::Term(term).has_modal()) {
            return Ok(());
        }
        let mut within = Formula::Constant(true);
        let mut missing = self.missing_among(&unknowns, &asked, &within)?;
        if missing.is_none() && !graph.rulings.is_empty() {
            let faults = trace.faults(&mut self.encoded.session)?;
            self.verdict.diagnostics.extend(faults.into_iter().map(|fault| fault.on_lines([line])));
            within = trace.all_decided(graph);
            missing = self.missing_among(&unknowns, &asked, &within)?;
        }
        let Some(missing) = missing.filter(|missing| !missing.is_empty()) else { return Ok(()) };
        self.verdict.missing_facts = missing.iter().map(|unknown| unknown.fact.clone()).collect();
        let names: Vec<&str> = missing.iter().map(|unknown| unknown.fact.name.as_str()).collect();
        let note = Diagnostic::new(Code::MissingFact, format!("The answer turns on {}.", join_words(&names, "and")));
        self.verdict.diagnostics.push(note.on_lines([line]).with_fix("state what is known of this, and guess nothing"));

        let is_itself_missing =
            matches!((query, &missing[..]), (Query::Value(path @ Term::Path(..)), [only]) if mentions(path, only));
        if matches!(query, Query::Value(_) | Query::Truth(_)) && missing.len() <= MOST_TURNED_ON && !is_itself_missing {
            // A condition must be enough in every world, and not only where the clauses decide.
            let is_exact = matches!(within, Formula::Constant(true));
            let sentence = if is_exact { self.turning_points(query, &asked[0], &missing)? } else { String::new() };
            self.verdict.diagnostics.last_mut().into_iter().for_each(|note| note.message += &sentence);
        }
        Ok(())
    }

    /// Terms whose values together are the answer.
    fn asked_terms(&mut self, query: &Query) -> Result<Vec<Term>, Halt> {
        Ok(match query {
            Query::Value(term) => vec![term.clone()],
            Query::Truth(formula) => vec![Term::indicator(formula.clone())],
            Query::List(parts) => {
                parts.iter().map(|part| self.asked_terms(part)).collect::<Result<Vec<_>, _>>()?.concat()
            }
            Query::Members(set) | Query::Fillers { set, .. } => {
                let candidates = self.encoded.session.candidates(set)?.into_iter();
                candidates.map(|(candidate, _)| Term::indicator(is_member(candidate, set))).collect()
            }
            _ => Vec::new(),
        })
    }

    /// None if all the unknowns together leave the answer open.
    fn missing_among<'u>(
        &mut self,
        unknowns: &'u [Unknown],
        asked: &[Term],
        within: &Formula,
    ) -> Result<Option<Vec<&'u Unknown>>, Halt> {
        let (graph, budget) = (self.graph, self.encoded.budget);
        let terms: Vec<&Term> = unknowns.iter().map(|unknown| &unknown.term).chain(asked).collect();
        let mut twins = Twins::new(graph, self.encoded.premises, budget, &terms, within)?;
        let (mut settled, answer) = (Vec::from_iter(0..unknowns.len()), Vec::from_iter(unknowns.len()..terms.len()));
        while let Some(agrees) = twins.find(&[], &settled)? {
            settled.retain(|&index| agrees[index]);
        }
        let all: Vec<usize> = (0..unknowns.len()).filter(|index| !settled.contains(index)).collect();

        // To name a result, or the very thing that is asked, is no help while the facts behind it will do.
        let mut inputs = Vec::new();
        for &index in &all {
            let others: Vec<usize> = all.iter().copied().filter(|&other| other != index).collect();
            let relation = unknowns[index].relation;
            // Where no two share a value, the others mostly leave it one, and proving so is slow.
            let is_input = graph.schema.fields.contains_key(&relation)
                || (!graph.relations[relation].distinct && twins.find(&others, &[index])?.is_some());
            if is_input {
                inputs.push(index);
            }
        }
        let unasked = all.iter().copied().filter(|&index| !asked.iter().any(|term| mentions(term, &unknowns[index])));
        for candidates in [inputs, unasked.collect(), all] {
            if twins.find(&candidates, &answer)?.is_none() {
                let chosen = smallest(&mut twins, &candidates, &answer, budget)?;
                return Ok(Some(chosen.into_iter().map(|index| &unknowns[index]).collect()));
            }
        }
        Ok(None)
    }

    /// Adds the turning points to the verdict, and words them.
    fn turning_points(&mut self, query: &Query, asked: &Term, missing: &[&Unknown]) -> Result<String, Halt> {
        let graph = self.graph;
        let relation = if let Term::Path(_, step) = asked { Some(step.relation) } else { None };
        let yes = match query {
            Query::Truth(_) => Some(Value::Number(1)),
            _ => graph.thing_names.get("yes").filter(|_| relation.is_some_and(|id| is_yes_or_no(graph, id))),
        };
        let wanted = yes.map_or(Formula::Present(asked.clone()), |yes| Formula::has_value(asked, Some(yes)));
        let (mut turns, is_complete) =
            Search { graph, session: &mut self.encoded.session, asked }.turns(missing, wanted)?;
        turns.sort_by_key(|turn| (turn.answer, turn.parts.len()));

        let mut by_answer = IndexMap::<String, Vec<String>>::new();
        for Turn { answer, parts } in turns {
            let Some(value) = answer else { continue };
            let answer = if yes.is_some() { "yes".to_owned() } else { graph.name(value) };
            let (texts, written): (Vec<_>, Vec<_>) = parts.into_iter().map(|part| (part.text, part.written)).unzip();
            let shown = relation.filter(|_| yes.is_none()).map_or(answer.clone(), |id| amount(graph, id, value));
            by_answer.entry(shown).or_default().push(texts.join(" and "));
            self.verdict.turning_points.push(TurningPoint {
                answer,
                condition: written.join(" and "),
                text: texts.join(" and "),
            });
        }
        let cases: Vec<String> =
            by_answer.iter().map(|(answer, ways)| format!("{answer} if {}", ways.join(", or if "))).collect();
        Ok(match (cases.join("; "), is_complete) {
            (cases, _) if cases.is_empty() => cases,
            (cases, true) if yes.is_some() => format!(" It is {cases}; otherwise no."),
            (cases, true) => format!(" It is {cases}."),
            (cases, false) => format!(" Among other cases, it is {cases}."),
        })
    }
}

/// Whether a term of the question reads the unknown itself.
fn mentions(asked: &Term, unknown: &Unknown) -> bool {
    let mut found = false;
    Part::Term(asked).walk(&mut |part| {
        let (subject, relation) = match part {
            Part::Term(Term::Path(subject, step)) if !step.backwards => (&**subject, step.relation),
            Part::Formula(Formula::Edge(subject, relation, _)) => (subject, *relation),
            _ => return,
        };
        found |= relation == unknown.relation && subject.constant().is_none_or(|subject| subject == unknown.subject);
    });
    found
}
