//! Says what an open answer could be, and what would settle it.

use super::Explainer;
use super::fields::{amount, is_yes_or_no};
use super::missing::has_only_named_things;
use crate::graph::ir::{Formula, Noun, Query, Set, Tally, Term};
use crate::graph::written::Referent;
use crate::limits::Halt;
use crate::solver::{Bound, World, minimal_subset};
use crate::syntax::ast::Comparison;
use crate::text::{capitalised, join_words};
use crate::values::{Step, Value};
use crate::verdict::OptionOutcome;
use crate::verdict::decide::answer::{Decision, certain_members, is_member, most_specific, settle};

/// The most details of a world that are tried as what the graph leaves unsaid.
const MOST_DETAILS: usize = 80;

impl Explainer<'_> {
    /// Adds the particulars to an open question's error.
    pub(super) fn explain_open(&mut self, decision: &Decision) -> Result<(), Halt> {
        if decision.settled.is_some() {
            return Ok(());
        }
        let particulars = self.particulars(&decision.question.query)?;
        if let Some(diagnostic) = self.verdict.diagnostics.last_mut() {
            diagnostic.message += &format!("{}{particulars}", if particulars.starts_with('\n') { "" } else { " " });
        }
        Ok(())
    }

    fn particulars(&mut self, query: &Query) -> Result<String, Halt> {
        Ok(match query {
            Query::List(parts) => self.open_parts(parts)?,
            Query::Value(term @ Term::Path(_, step)) if is_yes_or_no(self.graph, step.relation) => {
                self.particulars(&Query::Truth(Formula::has_value(term, self.graph.thing_names.get("yes"))))?
            }
            Query::Value(term) => self.possible_values(term)?,
            Query::Truth(formula) => {
                self.show_world(&[formula], "A world where it is true")?;
                self.show_world(&[&formula.clone().negated()], "A world where it is false")?;
                "It is true in some worlds and false in others.".to_owned()
            }
            Query::Members(set) | Query::Fillers { set, .. } => self.uncertain_members(set)?,
            Query::Relation { subject, object, candidates } => self.possible_relations(subject, object, candidates)?,
            _ => {
                let fared = |option: &OptionOutcome| format!("\n  option {} {}", option.label, option.reason);
                self.verdict.options.iter().map(fared).collect()
            }
        })
    }

    /// Names the parts of a list that are open, with the particulars of the first.
    fn open_parts(&mut self, parts: &[Query]) -> Result<String, Halt> {
        let mut open = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            open.extend(settle(&mut self.encoded.session, part)?.is_none().then_some(index));
        }
        let places: Vec<String> = open.iter().map(|index| (index + 1).to_string()).collect();
        Ok(match *open {
            [] => String::new(),
            [only] => format!("Part {} is open. {}", places[0], self.particulars(&parts[only])?),
            [first, ..] => {
                let particulars = self.particulars(&parts[first])?;
                format!("Parts {} are open. Part {}: {particulars}", join_words(&places, "and"), places[0])
            }
        })
    }

    fn possible_values(&mut self, term: &Term) -> Result<String, Halt> {
        let phrase = capitalised(&self.wording.term(term).unwrap_or("the value".to_owned()));
        let details = self.details(term)?;
        let Some((first, value)) = self.encoded.session.sample(term, &[&Formula::Present(term.clone())])? else {
            return Ok(format!("{phrase} has no value in any world."));
        };
        self.add_world(&first, &format!("{phrase} is {}", self.wording.value(value)))?;
        let is_same = Formula::has_value(term, value);
        let Some((second, other)) = self.encoded.session.sample(term, &[&is_same.clone().negated()])? else {
            return Ok(format!("{phrase} is someone whom no line names."));
        };
        self.add_world(&second, &format!("{phrase} is {}", self.wording.value(other)))?;

        let session = &mut self.encoded.session;
        let bounds = match value.filter(|value| value.thing().is_none()) {
            Some(_) => (session.bound(Comparison::Less, term)?, session.bound(Comparison::Greater, term)?),
            None => (Bound::Absent, Bound::Absent),
        };
        let shown = |value| match term {
            Term::Path(_, step) => amount(self.graph, step.relation, value),
            _ => self.graph.name(value),
        };
        let range = match bounds {
            (Bound::Reached(least), Bound::Reached(most)) if least != most => {
                format!("ranges from {} to {}", shown(least), shown(most))
            }
            (Bound::Reached(least), Bound::Endless) => {
                format!("is at least {}, with no upper bound found", shown(least))
            }
            (Bound::Endless, Bound::Reached(most)) => format!("is at most {}, with no lower bound found", shown(most)),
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
        // There `missing` names them, and with their turning points.
        if has_only_named_things(graph) {
            return Ok(Vec::new());
        }
        for (id, relation) in graph.relations.iter().enumerate().filter(|(_, relation)| relation.single_valued) {
            let subjects = relation.rows.keys().take(MOST_DETAILS);
            details.extend(
                subjects.map(|&subject| (Term::Path(Term::Constant(subject).into(), Step::forwards(id)), None)),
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
        let is_a_thing =
            |referent: &&Referent| self.encoded.session.identify(referent).and_then(Value::thing).is_some();
        let individuals = graph.written.links.node_weights().filter(is_a_thing);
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
        let asked_phrase = self.wording.term(asked);
        let mut worded = Vec::new();
        for (term, phrase) in details.into_iter().take(MOST_DETAILS) {
            self.encoded.session.prepare(&term)?;
            let phrase = phrase.or_else(|| self.wording.term(&term));
            if phrase != asked_phrase {
                worded.extend(phrase.map(|phrase| (term, phrase)));
            }
        }
        Ok(worded)
    }

    /// A minimal set of details which, if they were as in this world, would settle the answer.
    fn unsaid(&mut self, details: Vec<(Term, String)>, world: &World, answer: &Formula) -> Result<Vec<String>, Halt> {
        let mut facts = Vec::new();
        for (term, _) in &details {
            facts.push(Formula::has_value(term, self.encoded.session.evaluator(world).value(term)?));
        }
        let differs = answer.clone().negated();
        let mut stays_open = |chosen: &[usize]| {
            self.encoded.session.could(&chosen.iter().map(|&index| &facts[index]).chain([&differs]).collect::<Vec<_>>())
        };
        let all: Vec<usize> = (0..facts.len()).collect();
        let needed = if stays_open(&all)? { Vec::new() } else { minimal_subset(&all, &mut stays_open)? };
        Ok(crate::text::first_few(needed.into_iter().map(|index| details[index].1.clone()), 5))
    }

    fn uncertain_members(&mut self, set: &Set) -> Result<String, Halt> {
        let certain = certain_members(&mut self.encoded.session, set)?;
        let mut possible = Vec::new();
        let mut candidates = self.encoded.session.candidates(set)?;
        candidates.retain(|(candidate, _)| !certain.contains(candidate));
        for (candidate, _) in candidates.into_iter().take(MOST_DETAILS) {
            possible.extend(self.encoded.session.could(&[&is_member(candidate, set)])?.then_some(candidate));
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
            possible.extend(self.encoded.session.could(&[formula])?.then_some(*step));
        }
        let possible = most_specific(self.graph, &possible);
        for (step, formula) in candidates.iter().filter(|(step, _)| possible.iter().take(2).any(|shown| shown == step))
        {
            self.show_world(&[formula], &self.graph.spec(step.relation).read(&owner, &other))?;
        }
        let mut names: Vec<String> = possible.iter().map(|&step| self.graph.step_name(step)).collect();
        let any = Formula::Or(candidates.iter().map(|(_, formula)| formula.clone()).collect());
        let may_be_none = !self.encoded.session.must(&any)?;
        if names.is_empty() {
            if let Some((chain, error)) = self.chain_between(subject, object).zip(self.verdict.diagnostics.last_mut()) {
                error.message = format!("The lines make {other} {chain}.");
                let fix = "if the text says so too, the lines are right, and that chain is the answer";
                error.fix = Some(fix.to_owned());
                return Ok("No relation of the packs in use names that.".to_owned());
            }
            return Ok(format!("The lines link {owner} to {other} by no relation that has a name."));
        }
        names.extend(may_be_none.then(|| "no relation that has a name".to_owned()));
        Ok(format!("From {owner} to {other} it could be {}.", join_words(&names, "or")))
    }
}
