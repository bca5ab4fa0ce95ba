//! Says why a question stays open, and what would settle it.

use std::rc::Rc;

use super::answer::{Decision, certain_members, is_member, most_specific};
use super::inquiry::Inquiry;
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::ir::{Formula, Noun, Query, Question, Set, Tally, Term};
use crate::graph::web::Referent;
use crate::limits::Halt;
use crate::solver::{Bound, Gap, minimal_subset};
use crate::syntax::ast::Comparison;
use crate::syntax::quote;
use crate::text::join_words;
use crate::values::names::fold;
use crate::values::{Step, Value};

/// The most details of a world that are tried as what the graph leaves unsaid.
const MOST_DETAILS: usize = 80;
const ADVICE: &str =
    "look for something that the text says and no line does, or a line that says less than its sentence";

impl Inquiry<'_> {
    pub(super) fn report_open(&mut self, question: &Question, decision: &Decision) {
        let gaps: Vec<Diagnostic> =
            self.session.gaps().iter().take(10).map(|gap| self.gap(gap).on_lines([question.line])).collect();
        if !gaps.is_empty() && !matches!(question.query, Query::Relation { .. }) {
            return self.verdict.diagnostics.extend(gaps);
        }
        let answering: Vec<_> = question
            .options
            .iter()
            .zip(&decision.options)
            .filter(|&(_, &answers)| answers)
            .map(|(option, _)| option)
            .collect();
        let labels: Vec<&str> = answering.iter().map(|option| option.label.as_str()).collect();
        let asks_for_a_value =
            !matches!(question.query, Query::Modal(_) | Query::Determines(_) | Query::Replaces(_) | Query::Which);
        let diagnostic = match &decision.settled {
            _ if !labels.is_empty() => Diagnostic::new(
                Code::SeveralOptions,
                format!("Options {} all answer the question, but only one should.", join_words(&labels, "and")),
            ),
            Some(settled) => Diagnostic::new(
                Code::NoOption,
                format!("The graph gives [{}], which no option matches.", settled.text(self.graph)),
            ),
            None if asks_for_a_value => Diagnostic::new(Code::Undetermined, "The lines do not settle the answer."),
            None => Diagnostic::new(Code::NoOption, "No option answers the question."),
        };
        let fix = if diagnostic.is(Code::Undetermined) {
            ADVICE
        } else {
            "check that every rule of the text has a line that says just what it says, then the `ask` and each option"
        };
        self.verdict
            .diagnostics
            .push(diagnostic.on_lines(answering.iter().map(|option| option.line).chain([question.line])).with_fix(fix));
    }

    fn gap(&self, gap: &Gap) -> Diagnostic {
        let graph = self.graph;
        let words = |step: Step| graph.step_name(step).replace('_', " ");
        match gap {
            Gap::Missing(subject, step) => {
                let name = graph.name(*subject);
                let arrival = self.session.facts_followed().find(|edge| edge.object == *subject);
                let known = arrival.map_or(String::new(), |edge| format!("{}; but ", self.wording.edge(edge)));
                let starts = |step: Step| {
                    graph
                        .facts
                        .iter()
                        .filter(move |fact| fact.edge.relation == step.relation)
                        .map(move |fact| step.orient(fact.edge.subject, fact.edge.object).0)
                };
                let is_alike = |other: &Value| {
                    let (own, other) = (fold(&name), fold(&graph.name(*other)));
                    own.contains(&other)
                        || other.contains(&own)
                        || crate::text::nearest(&own, [other.as_str()]).is_some()
                };
                let mut own_relations: Vec<String> = graph
                    .facts
                    .iter()
                    .filter(|fact| fact.edge.subject == *subject)
                    .map(|fact| format!("`{}`", graph.spec(fact.edge.relation).name))
                    .collect();
                own_relations.dedup();
                let line = format!("add ({}, {}, …) from the documents", quote(&name), graph.step_name(*step));
                let fix = match (starts(*step).find(is_alike), &graph.schema.documents) {
                    (Some(other), Some(documents)) => format!(
                        "if {} is the same, add ({}, {}, {}); otherwise {line}",
                        graph.name(other),
                        quote(&name),
                        documents.alias,
                        quote(&graph.name(other))
                    ),
                    _ if own_relations.is_empty() => line,
                    _ => format!(
                        "{line}, or ask by a relation that it has: {}",
                        join_words(&own_relations[..own_relations.len().min(6)], "or")
                    ),
                };
                Diagnostic::new(Code::MissingHop, format!("{known}nothing gives the {} of {name}", words(*step)))
                    .with_fix(fix)
            }
            Gap::Rivals(subject, step, values) => {
                let rivals = graph.facts.iter().filter(|fact| {
                    fact.edge.relation == step.relation
                        && step.orient(fact.edge.subject, fact.edge.object).0 == *subject
                });
                let message = format!(
                    "the question needs one {} of {}, but the lines give {}",
                    words(*step),
                    graph.name(*subject),
                    graph.list_names(values.iter().copied(), "and")
                );
                Diagnostic::new(Code::RivalValues, message)
                    .on_lines(rivals.map(|fact| fact.line))
                    .with_fix("keep the one that the question means, or join two names for one thing with `alias`")
            }
            Gap::Incomparable(left, right) => Diagnostic::new(
                Code::Incomparable,
                format!("{} and {} cannot be put in order", graph.name(*left), graph.name(*right)),
            )
            .with_fix("give both as dates precise enough to differ, or as quantities of one kind"),
        }
    }

    /// Adds the particulars to the diagnostic that `report_open` made.
    pub(super) fn explain_open(&mut self, question: &Question, decision: &Decision) -> Result<(), Halt> {
        let particulars = match &question.query {
            _ if decision.settled.is_some() => return Ok(()),
            Query::Value(term) => self.spread(term)?,
            Query::Truth(formula) => {
                self.show_world(&[formula], "A world where it is true")?;
                self.show_world(&[&formula.clone().negated()], "A world where it is false")?;
                "It is true in some worlds and false in others.".to_owned()
            }
            Query::Members(set) | Query::Fillers { set, .. } => self.uncertain_members(set)?,
            Query::Relation { subject, object, candidates } => self.possible_relations(subject, object, candidates)?,
            _ => self
                .verdict
                .options
                .iter()
                .map(|outcome| format!("\n  option {} {}", outcome.label, outcome.reason))
                .collect(),
        };
        if let Some(diagnostic) = self.verdict.diagnostics.last_mut() {
            diagnostic.message += &format!("{}{particulars}", if particulars.starts_with('\n') { "" } else { " " });
        }
        Ok(())
    }

    fn spread(&mut self, term: &Term) -> Result<String, Halt> {
        let phrase = crate::text::capitalised(&self.wording.term(term).unwrap_or("the value".to_owned()));
        let details = self.details(term)?;
        let Some((first, value)) = self.session.sample(term, &[&Formula::Present(term.clone())])? else {
            return Ok(format!("{phrase} has no value in any world."));
        };
        self.add_world(&first, &format!("{phrase} is {}", self.wording.value(value)))?;
        let is_same = Formula::has_value(term, value);
        let Some((second, other)) = self.session.sample(term, &[&is_same.clone().negated()])? else {
            return Ok(format!("{phrase} is someone whom no line names."));
        };
        self.add_world(&second, &format!("{phrase} is {}", self.wording.value(other)))?;

        let range = match (
            value.and_then(Value::number),
            self.session.bound(Comparison::Less, term)?,
            self.session.bound(Comparison::Greater, term)?,
        ) {
            (Some(_), Bound::Reached(least), Bound::Reached(most)) if least != most => {
                format!("ranges from {} to {}", self.graph.name(least), self.graph.name(most))
            }
            (Some(_), Bound::Reached(least), Bound::Endless) => {
                format!("is at least {}, with no upper bound found", self.graph.name(least))
            }
            (Some(_), Bound::Endless, Bound::Reached(most)) => {
                format!("is at most {}, with no lower bound found", self.graph.name(most))
            }
            _ => format!("could be {} or {}", self.wording.value(value), self.wording.value(other)),
        };
        let unsaid = self.unsaid(details, &first, &is_same)?;
        Ok(format!(
            "{phrase} {range}.{}",
            if unsaid.is_empty() { String::new() } else { format!(" Nothing settles {}.", join_words(&unsaid, "or")) }
        ))
    }

    /// The details that a world has, each as a term with its wording: chosen values, traits, and counts of near relatives.
    fn details(&mut self, asked: &Term) -> Result<Vec<(Term, String)>, Halt> {
        let graph = self.graph;
        let mut details = Vec::new();
        for (id, relation) in graph.relations.iter().enumerate().filter(|(_, relation)| relation.single_valued) {
            details.extend(
                relation
                    .rows
                    .keys()
                    .take(MOST_DETAILS)
                    .map(|&subject| (Term::Path(Term::Constant(subject).into(), Step::forwards(id)), None)),
            );
        }
        let mut counted: Vec<Noun> = Vec::new();
        if let (Term::Tally(tally), Some(units)) = (asked, &graph.schema.units) {
            let chains = tally.nouns.iter().flat_map(|noun| graph.spec(noun.step.relation).chains());
            let hops: Vec<usize> =
                chains.flatten().filter(|hop| units.roles[hop.to].places.is_empty()).map(|hop| hop.edges).collect();
            let one_hop = graph.schema.vocabulary().filter(
                |(_, spec)| matches!(spec.chains(), [chain] if chain.len() == 1 && hops.contains(&chain[0].edges)),
            );
            let (narrow, broad): (Vec<_>, Vec<_>) =
                one_hop.partition(|(_, spec)| !spec.chains()[0][0].traits.is_empty());
            counted = if narrow.is_empty() {
                tally.nouns.clone()
            } else {
                narrow.into_iter().chain(broad).map(|(id, _)| Step::forwards(id).into()).collect()
            };
        }
        let individuals = graph
            .web
            .links
            .node_weights()
            .filter(|referent| self.session.identify(referent).is_some_and(|value| value.thing().is_some()));
        let individuals: Vec<&Referent> =
            individuals.filter(|_| graph.schema.units.is_some()).take(MOST_DETAILS / 4).collect();
        for referent in &individuals {
            for partition in &graph.schema.partitions {
                let names: Vec<&str> = partition.parts.iter().map(|&part| graph.spec(part).name.as_str()).collect();
                let phrase = format!("whether {} is {}", graph.referent_name(referent), join_words(&names, "or"));
                details.push((Term::indicator(Formula::is_a(referent.individual(), partition.parts[0])), Some(phrase)));
            }
        }
        for (referent, noun) in individuals.iter().flat_map(|referent| counted.iter().map(move |noun| (referent, noun)))
        {
            details
                .push((Term::Tally(Tally { subjects: vec![referent.individual()], nouns: vec![noun.clone()] }), None));
        }
        let own_phrase = self.wording.term(asked);
        let mut worded = Vec::new();
        for (term, phrase) in details.into_iter().take(MOST_DETAILS) {
            self.session.prepare(&term)?;
            worded.extend(
                phrase
                    .or_else(|| self.wording.term(&term))
                    .filter(|phrase| Some(phrase) != own_phrase.as_ref())
                    .map(|phrase| (term, phrase)),
            );
        }
        Ok(worded)
    }

    /// A minimal set of details which, if they were as in this world, would settle the answer.
    fn unsaid(
        &mut self,
        details: Vec<(Term, String)>,
        world: &Rc<crate::solver::World>,
        answer: &Formula,
    ) -> Result<Vec<String>, Halt> {
        let mut facts = Vec::new();
        for (term, _) in &details {
            facts.push(Formula::has_value(term, self.session.evaluator(world).value(term)?));
        }
        let differs = answer.clone().negated();
        let mut stays_open = |chosen: &[usize]| {
            self.session.could(&chosen.iter().map(|&index| &facts[index]).chain([&differs]).collect::<Vec<_>>())
        };
        let all: Vec<usize> = (0..facts.len()).collect();
        let needed = if stays_open(&all)? { Vec::new() } else { minimal_subset(&all, &mut stays_open)? };
        Ok(needed.into_iter().take(5).map(|index| details[index].1.clone()).collect())
    }

    fn uncertain_members(&mut self, set: &Set) -> Result<String, Halt> {
        let certain = certain_members(&mut self.session, set)?;
        let mut possible = Vec::new();
        for (candidate, _) in self
            .session
            .candidates(set)?
            .into_iter()
            .filter(|(candidate, _)| !certain.contains(candidate))
            .take(MOST_DETAILS)
        {
            possible.extend(self.session.could(&[&is_member(candidate, set)])?.then_some(candidate));
        }
        let Some(&first) = possible.first() else { return Ok("Nothing that the graph names fits.".to_owned()) };
        self.show_world(&[&is_member(first, set)], &format!("{} fits", self.wording.name(first)))?;
        self.show_world(&[&is_member(first, set).negated()], &format!("{} does not fit", self.wording.name(first)))?;
        let always = if certain.is_empty() {
            String::new()
        } else {
            format!(" In every world: {}.", self.graph.list_names(certain, "and"))
        };
        Ok(format!("In only some worlds: {}.{always}", self.graph.list_names(possible, "and")))
    }

    fn possible_relations(
        &mut self,
        subject: &Term,
        object: &Term,
        candidates: &[(Step, Formula)],
    ) -> Result<String, Halt> {
        let (owner, other) =
            (self.wording.term(subject).unwrap_or_default(), self.wording.term(object).unwrap_or_default());
        let mut possible = Vec::new();
        for (step, formula) in candidates {
            possible.extend(self.session.could(&[formula])?.then_some(*step));
        }
        let possible = most_specific(self.graph, &possible);
        for (step, formula) in candidates.iter().filter(|(step, _)| possible.iter().take(2).any(|own| own == step)) {
            self.show_world(&[formula], &self.graph.spec(step.relation).read(&owner, &other))?;
        }
        let mut names: Vec<String> = possible.iter().map(|&step| self.graph.step_name(step)).collect();
        let may_be_none = self
            .session
            .could(&[&Formula::Or(candidates.iter().map(|(_, formula)| formula.clone()).collect()).negated()])?;
        if names.is_empty() {
            return Ok(format!("The lines link {owner} to {other} by no relation that has a name."));
        }
        names.extend(may_be_none.then(|| "no relation that has a name".to_owned()));
        Ok(format!("From {owner} to {other} it could be {}.", join_words(&names, "or")))
    }
}
