//! What the sentences state: counts, edges and types.

use super::choices::{Choice, Query, Step, Topic};
use super::mentions::{Role, copula_before};
use super::reader::Reader;
use super::tokens::{Amount, Tag, capitalise};
use super::triples::{Referent, denied_if, expr, has, is_a, triple};
use super::vocabulary::Entry;
use crate::syntax::ast::ExprKind;

/// The doubt in an option that goes against the order of the words.
pub(super) const DOUBT_IN_WORD_ORDER: f64 = 1.0;

impl Reader<'_> {
    pub fn read_statements(&mut self) -> Step<()> {
        let passage = self.passage;
        for (at, token) in passage.text.tokens.iter().enumerate() {
            let Tag::Known(entry) = &token.tag else { continue };
            if self.question.clause.contains(&at) {
                continue;
            }
            let mention = passage.mentions_in(at..at + 1).next();
            match (entry, mention.and_then(|mention| Some((mention, passage.mentions[mention].role()?)))) {
                _ if !self.is_stated(at) => self.leave_unread(at),
                (Entry::Phrase { relation, reversed }, _) => self.read_phrase(at, *relation, *reversed)?,
                (Entry::Type { name }, _) => self.read_type(at, name)?,
                (_, Some((mention, role))) if passage.vocabulary.relations[role.relations[0]].is_numeric() => {
                    self.read_measure(mention, role)?
                }
                (_, Some((mention, role))) => {
                    if role.plural {
                        self.read_members(mention, role)?
                    } else {
                        drop(self.referent(mention)?)
                    }
                    self.read_count(mention, role)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Asks which number of the clause goes with a noun, and returns its token.
    fn choose_number(&mut self, mention: usize, role: &Role) -> Step<Option<usize>> {
        let passage = self.passage;
        let (text, at) = (&passage.text, passage.head(mention));
        let clause = text.clause_of(at);
        let mentions = &passage.mentions[passage.mentions_in(clause.clone())];
        let is_loose = |number: usize| {
            let counts_other = text.tokens[..clause.end].get(number + 1).is_some_and(|next| match next.tag {
                Tag::Word => {
                    !passage.lexicon.is_function_word(&next.lower) || passage.lexicon.belonging.contains(&next.lower)
                }
                Tag::Mark => false,
                _ => true,
            });
            !counts_other && mentions.iter().all(|mention| !mention.span.contains(&number))
        };
        let is_candidate = |&number: &usize| match role.number {
            _ if !matches!(text.tokens[number].tag, Tag::Number(_)) || self.used_numbers.contains(&number) => false,
            Some(_) => mentions.iter().any(|mention| mention.role().is_some_and(|role| role.number == Some(number))),
            None => is_loose(number),
        };
        let mut choices: Vec<_> = Vec::new();
        for number in role.number.into_iter().chain(clause.clone()).filter(is_candidate) {
            let doubt = if role.number.is_none_or(|beside| beside == number) { 0.0 } else { DOUBT_IN_WORD_ORDER };
            choices.push(Choice::new(&text.tokens[number].text, Some(number)).doubted(doubt));
        }
        if role.number.is_none() {
            choices.push(Choice::new(&passage.lexicon.answers.unsaid, None));
        }
        let noun = self.counted_aloud(role);
        let number =
            self.chooser.decide(at, Query::new(Topic::Number, text.quote(clause), &[&noun]), choices)?.flatten();
        self.used_numbers.extend(number);
        Ok(number)
    }

    fn read_count(&mut self, mention: usize, role: &Role) -> Step<()> {
        let passage = self.passage;
        let at = passage.head(mention);
        let is_lacked = passage.is_lacked(mention);
        let is_unowned =
            role.possessor.is_none() && passage.is_predicate(mention) && passage.stated_holder(mention).is_some();
        let is_denied = role.possessor.is_none() && role.number.is_some() && passage.is_negated(at);
        if !(role.plural || role.number.is_some() || is_lacked) || is_unowned || is_denied {
            return Ok(());
        }
        let is_qualified = (role.number.is_some() || role.possessor.is_none()) && passage.is_qualified(mention);
        if passage.is_hedged(at) || passage.is_partial_count(mention) || is_qualified {
            self.leave_unread(at);
            return Ok(());
        }
        let number = if is_lacked { None } else { self.choose_number(mention, role)? };
        let stated = match number.map(|number| &passage.text.tokens[number].tag) {
            Some(&Tag::Number(amount)) => amount,
            _ if is_lacked => Amount::exactly(0),
            _ => return Ok(()),
        };
        let owners = self.owners(mention, role, None)?;
        if owners.is_empty() || role.narrowed && !(stated.is_exact() && stated.value > 0) {
            self.leave_unread(at);
            return Ok(());
        }
        let amount = if role.narrowed { Amount::at_least(stated.value) } else { stated };
        for owner in owners {
            self.decisive_names.insert(owner.root.clone());
            if !self.keep_part(at, &owner, role, amount.value) {
                let claim = has(self.term(&owner), Some(amount), &self.counted(role, amount.value != 1));
                self.say(at, claim);
            }
        }
        Ok(())
    }

    /// A relation whose objects are numbers: "Ann's level is 3".
    fn read_measure(&mut self, mention: usize, role: &Role) -> Step<()> {
        let passage = self.passage;
        let at = passage.head(mention);
        let is_plain = !passage.is_hedged(at) && !passage.is_negated(passage.text.clause_of(at).end - 1);
        let number = if is_plain { self.choose_number(mention, role)? } else { None };
        match number.map(|number| &passage.text.tokens[number].tag) {
            Some(Tag::Number(amount)) if amount.is_exact() => {
                let (vocabulary, relation) = (&passage.vocabulary, role.relations[0]);
                let owners = self.owners(mention, role, None)?;
                if owners.is_empty() {
                    self.leave_unread(at);
                }
                for owner in owners {
                    let subject = self.end(at, &owner, vocabulary.ends(relation)[0]);
                    let value = expr(ExprKind::Number(amount.value));
                    self.say(at, triple(subject, &vocabulary.relations[relation].name, value));
                }
            }
            _ => self.leave_unread(at),
        }
        Ok(())
    }

    /// The names that a plural noun comes with: "her pupils Ann and Bo", or "Ann and Bo are partners".
    fn read_members(&mut self, mention: usize, role: &Role) -> Step<()> {
        let passage = self.passage;
        let at = passage.head(mention);
        let (Some(holder), &[relation]) = (passage.stated_holder(mention), &role.relations[..]) else { return Ok(()) };
        let names = passage.group(holder).into_iter().filter_map(|member| passage.mentions[member].name());
        let members: Vec<Referent> = names.map(Referent::named).collect();
        let is_predicate = passage.is_predicate(mention);
        let is_lone = members.len() < 2 && (role.possessor.is_none() || passage.name_after(mention) != Some(holder));
        if is_lone || is_predicate && (passage.is_negated(at) || passage.is_hedged(at)) {
            return Ok(());
        }
        let is_mutual = is_predicate && role.possessor.is_none();
        if is_mutual && !passage.vocabulary.may_be_mutual(relation) {
            self.leave_unread(at);
            return Ok(());
        }
        let owners = if is_mutual { members.clone() } else { self.owners(mention, role, None)? };
        for owner in &owners {
            for member in members.iter().filter(|member| *member != owner) {
                let edge = self.edge(at, [Some(owner), Some(member)], relation);
                self.say(at, edge);
                self.note_type(member, passage.vocabulary.ends(relation)[1]);
            }
            let is_whole_list = !is_mutual && !role.narrowed && role.number.is_none() && members.len() > 1;
            if is_whole_list && self.question.counts() && passage.vocabulary.relations[relation].counts_unnamed() {
                self.say_at_least((at, Topic::Total), (owner, relation), members.len() as i64, true)?;
            }
        }
        Ok(())
    }

    /// "Ann is a nurse", or "Ann, a nurse, …".
    fn read_type(&mut self, at: usize, kind: &str) -> Step<()> {
        let passage = self.passage;
        let (text, lexicon) = (&passage.text, &*passage.lexicon);
        let is_apposed = at >= 2 && passage.is_in(at - 1, &lexicon.articles) && text.tokens[at - 2].text == ",";
        let is_modifier = passage.mentions.iter().any(|mention| mention.span.contains(&at));
        let holder = if is_modifier {
            None
        } else if copula_before(text, lexicon, at).is_some() {
            passage.party_before(at)
        } else if is_apposed {
            passage.party_before(at).filter(|&party| passage.mentions[party].span.end == at - 2)
        } else {
            let next = at + 1 + usize::from(passage.is_in(at + 1, &lexicon.naming));
            passage.mentions_in(next..next + 1).find(|&next| passage.mentions[next].name().is_some())
        };
        for member in holder.filter(|_| !passage.is_hedged(at)).map(|holder| passage.group(holder)).unwrap_or_default()
        {
            let Some(referent) = self.individual(member, at)? else { continue };
            if passage.is_negated(at) {
                let claim = is_a(self.term(&referent), kind);
                self.say(at, denied_if(true, claim));
            } else {
                self.say_type(at, &referent, kind);
            }
        }
        Ok(())
    }

    /// Whether the party before a relation's phrase is its subject, going by word order.
    pub fn subject_comes_first(&self, at: usize, reversed: bool) -> bool {
        reversed == self.passage.is_in(at + 1, &self.passage.lexicon.passive)
    }

    /// A relation that stands between its two ends. The model fills the blank in its English reading.
    fn read_phrase(&mut self, at: usize, relation: usize, reversed: bool) -> Step<()> {
        let passage = self.passage;
        let (text, vocabulary, answers) = (&passage.text, &passage.vocabulary, &passage.lexicon.answers);
        let clause = text.clause_of(at);
        let is_phrase = |other: &usize| matches!(text.tokens[*other].tag, Tag::Known(Entry::Phrase { .. }));
        // In "Ann is after Bo and before Cy" both phrases have the first one's subject.
        let first_phrase = (clause.start..at).find(is_phrase).unwrap_or(at);
        let end = (at + 1..clause.end).find(is_phrase).unwrap_or(clause.end);
        let after = passage.mentions_in(at + 1..end).find(|&mention| passage.mentions[mention].inside.is_none());
        let offers_choice = text.has_word(clause.clone(), &passage.lexicon.alternatives);
        let (Some(before), Some(after), false) =
            (passage.party_before(first_phrase), after, passage.is_hedged(at) || offers_choice)
        else {
            self.leave_unread(at);
            return Ok(());
        };
        let mut sides = [Vec::new(), Vec::new()];
        for (side, party) in sides.iter_mut().zip([before, after]) {
            for member in passage.group(party) {
                side.extend(self.individual(member, at)?);
            }
        }
        if !self.subject_comes_first(at, reversed) {
            sides.reverse();
        }
        let [Some(first), Some(second)] = [sides[0].first(), sides[1].first()] else { return Ok(()) };
        let choices = vec![
            Choice::new(first.label(vocabulary), false),
            Choice::new(second.label(vocabulary), true).doubted(DOUBT_IN_WORD_ORDER),
        ];
        let blank = capitalise(&vocabulary.relations[relation].read(&answers.who, &answers.someone));
        let context = self.context(text.clause_of(passage.head(before)).start..clause.end);
        if self.chooser.decide(at, Query::new(Topic::Blank, context, &[&blank]), choices)? == Some(true) {
            sides.reverse();
        }
        for (subject, object) in
            sides[0].iter().flat_map(|subject| sides[1].iter().map(move |object| (subject, object)))
        {
            let edge = self.edge(at, [Some(subject), Some(object)], relation);
            self.say(at, denied_if(passage.is_negated(at), edge));
        }
        Ok(())
    }
}
