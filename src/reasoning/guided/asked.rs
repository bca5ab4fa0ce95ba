//! The `ask` line: what the question asks about whom, found in small steps.

use super::choices::{Choice, Query, Step, Topic};
use super::mentions::Kind;
use super::question::Form;
use super::reader::Reader;
use super::statements::DOUBT_IN_WORD_ORDER;
use super::triples::{Referent, has, triple};
use crate::syntax::ast::Expr;

/// The doubt in a reading of the question that leaves one of its nouns unused.
const DOUBT_IN_LEFTOVER: f64 = 2.0;

impl Reader<'_> {
    /// What is asked. There is nothing if the question speaks of someone unknown.
    pub fn read_question(&mut self) -> Step<Option<Expr>> {
        let passage = self.passage;
        let (at, relation, ends) = match self.question.form {
            Form::Count { nearest } => return self.ask_count(nearest),
            Form::Relation { parties } => return self.ask_relation(parties),
            Form::Role { role: mention, holder } => {
                let Kind::Role(role) = &passage.mentions[mention].kind else { return Ok(None) };
                (passage.head(mention), role.relations[0], [role.possessor, holder])
            }
            Form::Phrase { at, relation, reversed, ends: [before, after] } => {
                (at, relation, if self.subject_comes_first(at, reversed) { [before, after] } else { [after, before] })
            }
        };
        let mut referents = [None, None];
        for (referent, end) in referents.iter_mut().zip(ends) {
            let Some(mention) = end else { continue };
            let Some(found) = self.referent(mention)? else { return Ok(None) };
            self.decisive_names.insert(found.root.clone());
            *referent = Some(found);
        }
        Ok(Some(self.edge(at, referents.each_ref().map(Option::as_ref), relation)))
    }

    fn ask_count(&mut self, nearest: usize) -> Step<Option<Expr>> {
        let passage = self.passage;
        let clause = self.question.clause.clone();
        let text = passage.text.quote(clause.clone());
        let nouns = passage.mentions_in(clause.clone()).filter_map(|mention| {
            let role = passage.mentions[mention].role()?;
            let doubt = if mention == nearest { 0.0 } else { DOUBT_IN_LEFTOVER };
            Some((mention != nearest, Choice::new(self.counted_aloud(role), (mention, role)).doubted(doubt)))
        });
        // Of two nouns that read alike, the first choice stands.
        let mut nouns: Vec<_> = nouns.collect();
        nouns.sort_by_key(|(is_other, _)| *is_other);
        let query = Query::new(Topic::Counted, text.clone(), &[]);
        let nouns = nouns.into_iter().map(|(_, choice)| choice).collect();
        let Some((counted, role)) = self.chooser.decide(clause.start, query, nouns)? else { return Ok(None) };

        // A bare possessor is no option: given "Ann" and "Ann's coach", a small model takes the name.
        let mut owners: Vec<_> = (passage.parties_in(clause.clone()).into_iter().chain(role.possessor))
            .filter(|&party| party != counted)
            .map(|party| Choice::new(passage.text.quote(passage.mentions[party].span.clone()), party))
            .collect();
        if owners.is_empty() {
            owners.extend(passage.inherited_subject(clause.start).map(|subject| Choice::new("", subject)));
        }
        let query = Query::new(Topic::Owner, text, &["", &self.counted_aloud(role)]);
        let Some(owner) = self.chooser.decide(clause.start, query, owners)? else { return Ok(None) };
        // "Her coach Bo" says who Bo is, whichever of the two is chosen.
        if owner > 0 && passage.stated_holder(owner - 1) == Some(owner) {
            self.referent(owner - 1)?;
        }
        let Some(owner) = self.referent(owner)? else { return Ok(None) };
        self.decisive_names.insert(owner.root.clone());
        Ok(Some(has(self.term(&owner), None, &self.counted(role, true))))
    }

    fn ask_relation(&mut self, parties: [usize; 2]) -> Step<Option<Expr>> {
        let passage = self.passage;
        let (Some(first), Some(second)) = (self.referent(parties[0])?, self.referent(parties[1])?) else {
            return Ok(None);
        };
        let follows_to = |party: &usize| {
            passage.mentions[*party]
                .span
                .start
                .checked_sub(1)
                .is_some_and(|at| passage.is_in(at, &passage.lexicon.towards))
        };
        let names_relation = passage.has_in_clause(self.question.clause.start, &passage.lexicon.relating);
        let owner = parties
            .iter()
            .position(follows_to)
            .or_else(|| parties.iter().position(|&party| !names_relation && passage.possesses(party)));
        let choice = |described: &Referent, other: &Referent| {
            Choice::new(described.aloud(&passage.vocabulary), (described.clone(), other.clone()))
        };
        let choices = match owner {
            Some(0) => vec![choice(&second, &first)],
            Some(_) => vec![choice(&first, &second)],
            None => vec![choice(&first, &second), choice(&second, &first).doubted(DOUBT_IN_WORD_ORDER)],
        };
        let query = Query::new(Topic::Described, passage.text.quote(self.question.clause.clone()), &[]);
        let Some((described, owner)) = self.chooser.decide(self.question.clause.start, query, choices)? else {
            return Ok(None);
        };
        self.decisive_names.insert(described.root.clone());
        Ok(Some(triple(self.term(&owner), "?", self.term(&described))))
    }
}
