//! What the sentences state: counts, edges and types.

use super::choices::{Choice, Query, Step, Topic};
use super::mentions::{Role, copula_before};
use super::reader::{Reader, Referent};
use super::tokens::{Tag, capitalise};
use super::vocabulary::Entry;
use crate::syntax::quote;

/// The doubt in an option that goes against the order of the words.
pub(super) const DOUBT_IN_WORD_ORDER: f64 = 1.0;
/// The doubt in one that goes against the type that a name suggests.
const DOUBT_IN_MISFIT: f64 = 4.0;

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
                (_, Some((mention, _))) if passage.pair(mention).is_some() => self.read_pair(mention)?,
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

    /// What a count counts, as a graph writes it.
    pub fn counted(&self, role: &Role, plural: bool) -> String {
        let nouns = role.relations.iter().map(|&relation| {
            let spec = &self.passage.vocabulary.relations[relation];
            quote(if plural { &spec.plural } else { &spec.name })
        });
        let types = role.types.iter().map(|kind| quote(kind) + " ");
        types.collect::<String>() + &nouns.collect::<Vec<_>>().join(" or ")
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
                    !passage.english.is_function_word(&next.lower) || passage.english.belonging.contains(&next.lower)
                }
                Tag::Mark => false,
                _ => true,
            });
            !counts_other && mentions.iter().all(|mention| !mention.span.contains(&number))
        };
        let is_candidate = |&number: &usize| match role.number {
            _ if !matches!(text.tokens[number].tag, Tag::Number { .. }) || self.used_numbers.contains(&number) => false,
            Some(_) => mentions.iter().any(|mention| mention.role().is_some_and(|role| role.number == Some(number))),
            None => is_loose(number),
        };
        let mut choices: Vec<_> = Vec::new();
        for number in role.number.into_iter().chain(clause.clone()).filter(is_candidate) {
            let doubt = if role.number.is_none_or(|own| own == number) { 0.0 } else { DOUBT_IN_WORD_ORDER };
            choices.push(Choice::new(&text.tokens[number].text, Some(number)).doubted(doubt));
        }
        if role.number.is_none() {
            choices.push(Choice::new(&passage.english.answers.unsaid, None));
        }
        let noun = self.counted(role, true).replace('_', " ");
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
        if passage.is_hedged(at) || passage.is_partial_count(mention) {
            self.leave_unread(at);
            return Ok(());
        }
        let number = if is_lacked { None } else { self.choose_number(mention, role)? };
        let (value, amount) = match number.map(|number| &passage.text.tokens[number].tag) {
            Some(Tag::Number { value, amount }) => (*value, amount.clone()),
            _ if is_lacked => (0, "0".to_owned()),
            _ => return Ok(()),
        };
        let amount = match (role.narrowed, amount == value.to_string() && value > 0) {
            (false, _) => Some(amount),
            (true, true) => Some(format!("at least {amount}")),
            (true, false) => None,
        };
        let owners = self.owners(mention, role, None)?;
        let Some(amount) = amount.filter(|_| !owners.is_empty()) else {
            self.leave_unread(at);
            return Ok(());
        };
        for owner in owners {
            self.central.insert(owner.root.clone());
            if self.keep_part(at, &owner, role, value) {
                continue;
            }
            let statement = format!("({}, has, {amount} {})", self.term(&owner), self.counted(role, value != 1));
            self.say(at, statement);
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
            Some(Tag::Number { value, amount }) if *amount == value.to_string() => {
                for owner in self.owners(mention, role, None)? {
                    let edge = self.edge(at, [Some(&owner), None], role.relations[0]);
                    self.say(at, format!("{}{amount})", edge.trim_end_matches("?)")));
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

    /// "Ann and Bo are coach and pupil". People say such nouns in either order, so who is which is a choice.
    fn read_pair(&mut self, mention: usize) -> Step<()> {
        let passage = self.passage;
        let at = passage.head(mention);
        let Some((names, nouns)) = passage.pair(mention).filter(|(_, nouns)| nouns[0] == mention) else {
            return Ok(());
        };
        let relations = nouns.map(|noun| passage.mentions[noun].role().map(|role| role.relations[0]));
        let people = names.map(|name| passage.mentions[name].name().map(Referent::named));
        self.referents.extend(nouns.map(|noun| (noun, None)));
        let ([Some(one), Some(other)], [Some(first), Some(second)], false) =
            (relations, people, passage.is_negated(at) || passage.is_hedged(at))
        else {
            self.leave_unread(at);
            return Ok(());
        };
        let kind = |relation: usize| passage.vocabulary.ends(relation)[1];
        let mut choices = Vec::new();
        for (holder, partner, doubt) in [(&first, &second, 0.0), (&second, &first, DOUBT_IN_WORD_ORDER)] {
            let fits = self.fits(holder, kind(one))? && self.fits(partner, kind(other))?;
            choices.push(Choice::new(&holder.root, (holder, partner)).doubted(if fits {
                doubt
            } else {
                doubt + DOUBT_IN_MISFIT
            }));
        }
        let query = Query::new(
            Topic::Holder,
            passage.text.quote(passage.text.clause_of(at)),
            &["", &passage.vocabulary.word(one)],
        );
        let Some((holder, partner)) = self.chooser.decide(at, query, choices)? else { return Ok(()) };
        for (owner, holder, relation) in [(partner, holder, one), (holder, partner, other)] {
            let edge = self.edge(at, [Some(owner), Some(holder)], relation);
            self.say(at, edge);
            self.note_type(holder, kind(relation));
        }
        Ok(())
    }

    /// "Ann is a nurse", or "Ann, a nurse, …".
    fn read_type(&mut self, at: usize, kind: &str) -> Step<()> {
        let passage = self.passage;
        let (text, english) = (&passage.text, &*passage.english);
        let is_apposed = at >= 2 && passage.is_in(at - 1, &english.articles) && text.tokens[at - 2].text == ",";
        let is_modifier = passage.mentions.iter().any(|mention| mention.span.contains(&at));
        let holder = if is_modifier {
            None
        } else if copula_before(text, english, at).is_some() {
            passage.party_before(at)
        } else if is_apposed {
            passage.party_before(at).filter(|&party| passage.mentions[party].span.end == at - 2)
        } else {
            let next = at + 1 + usize::from(passage.is_in(at + 1, &english.naming));
            passage.mentions_in(next..next + 1).find(|&next| passage.mentions[next].name().is_some())
        };
        for member in holder.filter(|_| !passage.is_hedged(at)).map(|holder| passage.group(holder)).unwrap_or_default()
        {
            let Some(referent) = self.individual(member, at)? else { continue };
            if passage.is_negated(at) {
                let statement = format!("not ({}, is_a, {})", self.term(&referent), quote(kind));
                self.say(at, statement);
            } else {
                self.say_type(at, &referent, kind);
            }
        }
        Ok(())
    }

    /// Whether the party before a relation's phrase is its subject, going by word order.
    pub fn subject_comes_first(&self, at: usize, reversed: bool) -> bool {
        reversed == self.passage.is_in(at + 1, &self.passage.english.passive)
    }

    /// A relation that stands between its two ends. The model fills the blank in its English reading.
    fn read_phrase(&mut self, at: usize, relation: usize, reversed: bool) -> Step<()> {
        let passage = self.passage;
        let (text, vocabulary, answers) = (&passage.text, &passage.vocabulary, &passage.english.answers);
        let clause = text.clause_of(at);
        let is_phrase = |other: &usize| matches!(text.tokens[*other].tag, Tag::Known(Entry::Phrase { .. }));
        // In "Ann is after Bo and before Cy" both phrases have the first one's subject.
        let first_phrase = (clause.start..at).find(is_phrase).unwrap_or(at);
        let end = (at + 1..clause.end).find(is_phrase).unwrap_or(clause.end);
        let after = passage.mentions_in(at + 1..end).find(|&mention| passage.mentions[mention].inside.is_none());
        let offers_choice = text.has_word(clause.clone(), &passage.english.alternatives);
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
            self.say(at, if passage.is_negated(at) { format!("not {edge}") } else { edge });
        }
        Ok(())
    }
}
