//! The question: which clause asks it, what kind it is, and then, in small steps, what it asks about whom.

use std::ops::Range;

use super::choices::{Choice, Query, Step, Topic};
use super::mentions::Kind;
use super::passage::Passage;
use super::reader::{Reader, Referent};
use super::statements::DOUBT_IN_WORD_ORDER;
use super::tokens::Tag;
use super::vocabulary::Entry;

/// The doubt in a reading of the question that leaves one of its nouns unused.
const DOUBT_IN_LEFTOVER: f64 = 2.0;

pub(super) struct Question {
    pub clause: Range<usize>,
    form: Form,
}

/// The fields are mentions, unless they say otherwise.
enum Form {
    /// "How many pupils has Ann's coach?" `nearest` is the noun after "how many".
    Count { nearest: usize },
    /// "How is Ann related to Bo?"
    Relation { parties: [usize; 2] },
    /// "Who is Ann's coach?" or, with a holder, "Is Bo Ann's coach?"
    Role { role: usize, holder: Option<usize> },
    /// "Who reports to Ann?" or "Does Bo report to Ann?" `at` is the phrase's token.
    Phrase { at: usize, relation: usize, reversed: bool, ends: [Option<usize>; 2] },
}

impl Question {
    /// The question, if it is of a kind that guided mode can write without losing a word that matters.
    pub fn find(passage: &Passage<'_>) -> Option<Self> {
        let Passage { text, english, .. } = passage;
        let asks = |sentence: &Range<usize>| text.tokens[sentence.clone()].iter().any(|token| token.text == "?");
        let has_content = |sentence: &Range<usize>| {
            !passage
                .mentions_in(sentence.clone())
                .all(|mention| matches!(text.tokens[passage.head(mention)].tag, Tag::Pronoun(_)))
        };
        let marked = text.sentences.iter().zip(passage.sentences).filter(|(_, sentence)| sentence.in_question);
        // An instruction may follow the question, and may even end in a question mark.
        let sentence = text.sentences.iter().rfind(|sentence| asks(sentence) && has_content(sentence));
        let sentence = sentence.or_else(|| marked.map(|(range, _)| range).find(|range| has_content(range)))?;

        let clauses: Vec<&Range<usize>> =
            text.clauses.iter().filter(|clause| sentence.contains(&clause.start)).collect();
        let is_asking = |clause: &&Range<usize>| {
            let is_relative = |at: usize| passage.mentions_in(at..at + 1).next().is_some();
            counting_ends(passage, clause).is_some()
                || (*clause).clone().any(|at| passage.is_in(at, &passage.english.question_words) && !is_relative(at))
        };
        let place = clauses.iter().position(is_asking).unwrap_or(clauses.len() - 1);
        let clause = clauses[place].clone();
        let goes_on =
            clauses.get(place + 1).is_some_and(|next| !passage.is_in(next.start, &passage.english.connectives));
        let is_covered = |at: usize| {
            passage
                .mentions
                .iter()
                .any(|mention| mention.span.contains(&at) && mention.role().is_none_or(|role| role.number.is_none()))
        };
        let loses_word = clause.clone().any(|at| match text.tokens[at].tag {
            Tag::Number { .. } | Tag::Known(Entry::Type { .. }) => !is_covered(at),
            Tag::Altered => true,
            _ => [&english.comparing, &english.adding, &english.negations].iter().any(|list| passage.is_in(at, list)),
        });
        if goes_on || loses_word {
            return None;
        }
        Some(Self { form: form(passage, &clause)?, clause })
    }

    pub fn counts(&self) -> bool {
        matches!(self.form, Form::Count { .. })
    }

    /// Whether a decision about this token is part of reading the question.
    pub fn decides(&self, (token, topic): super::choices::Key) -> bool {
        self.clause.contains(&token) && !matches!(topic, Topic::Type | Topic::Pronoun)
    }
}

/// The token after "how many".
fn counting_ends(passage: &Passage<'_>, clause: &Range<usize>) -> Option<usize> {
    let words: Vec<String> = passage.text.tokens[clause.clone()].iter().map(|token| token.lower.clone()).collect();
    let found = passage.words.splitting.counting.find_in(&words).next()?;
    Some(clause.start + found.end)
}

fn form(passage: &Passage<'_>, clause: &Range<usize>) -> Option<Form> {
    let Passage { text, english, mentions, .. } = passage;
    let is_plain = |range: Range<usize>| {
        range.into_iter().all(|at| {
            let token = &text.tokens[at];
            token.tag != Tag::Word || english.is_function_word(&token.lower) || english.naming.contains(&token.lower)
        })
    };
    let is_apposed = |party: usize| {
        party > 0
            && passage.stated_holder(party - 1) == Some(party)
            && mentions[party - 1].span.end == passage.head(party)
            && counting_ends(passage, clause) != Some(mentions[party - 1].span.start)
    };
    let mut parties = passage.parties_in(clause.clone());
    parties.retain(|&party| !is_apposed(party));
    let mut phrases = clause.clone().filter_map(|at| match text.tokens[at].tag {
        Tag::Known(Entry::Phrase { relation, reversed }) => Some((at, relation, reversed)),
        _ => None,
    });

    if let Some(after) = counting_ends(passage, clause) {
        let nearest = *parties.iter().find(|&&party| passage.head(party) >= after)?;
        let role = mentions[nearest].role().filter(|role| !role.narrowed && role.plural)?;
        let others = parties.len() - 1 + usize::from(role.possessor.is_some());
        let is_alone = passage.mentions_in(clause.clone()).len() == 1 && passage.inherited_subject(after).is_some();
        let is_whole = (others == 1 || is_alone)
            && phrases.next().is_none()
            && is_plain(after..mentions[nearest].span.start.max(after));
        return is_whole.then_some(Form::Count { nearest });
    }
    let has_blank = text.has_word(clause.clone(), &english.question_words);
    if let Some((at, relation, reversed)) = phrases.next() {
        parties = passage.mentions_in(clause.clone()).filter(|&mention| mentions[mention].inside.is_none()).collect();
        let ends = [
            parties.iter().find(|&&party| passage.head(party) < at),
            parties.iter().find(|&&party| passage.head(party) > at),
        ];
        let is_whole = phrases.next().is_none()
            && ends.iter().flatten().count() == parties.len()
            && parties.len() == if has_blank { 1 } else { 2 };
        let asks_who = !has_blank || text.has_word(clause.clone(), &english.relatives);
        return (is_whole && asks_who && is_plain(clause.clone())).then(|| Form::Phrase {
            at,
            relation,
            reversed,
            ends: ends.map(|end| end.copied()),
        });
    }
    let is_role = |party: usize| {
        mentions[party]
            .role()
            .is_some_and(|role| role.possessor.is_some() && role.relations.len() == 1 && !role.narrowed)
    };
    let names_relation = text.has_word(clause.clone(), &english.relating);
    let is_identity = is_plain(clause.clone()) && text.has_word(clause.clone(), &english.copulas);
    let outermost = passage
        .mentions_in(clause.clone())
        .filter(|&mention| mentions[mention].inside.is_none() && !is_apposed(mention));
    match (&parties[..], &outermost.collect::<Vec<_>>()[..]) {
        (&[role], &[_]) if has_blank && is_identity && is_role(role) => Some(Form::Role { role, holder: None }),
        (&[holder, role], &[_, _]) if !has_blank && is_identity && is_role(role) => {
            Some(Form::Role { role, holder: Some(holder) })
        }
        (_, &[first, second])
            if names_relation && (has_blank || !passage.is_in(clause.start, &english.copulas))
                || has_blank && is_identity =>
        {
            Some(Form::Relation { parties: [first, second] })
        }
        _ => None,
    }
}

impl Reader<'_> {
    /// The `ask` line. There is none if the question speaks of someone unknown.
    pub fn read_question(&mut self) -> Step<Option<String>> {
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
            self.central.insert(found.root.clone());
            *referent = Some(found);
        }
        let triple = self.edge(at, referents.each_ref().map(Option::as_ref), relation);
        Ok(Some(format!("ask {triple}")))
    }

    fn ask_count(&mut self, nearest: usize) -> Step<Option<String>> {
        let passage = self.passage;
        let clause = self.question.clause.clone();
        let text = passage.text.quote(clause.clone());
        let nouns = passage.mentions_in(clause.clone()).filter_map(|mention| {
            let role = passage.mentions[mention].role()?;
            let doubt = if mention == nearest { 0.0 } else { DOUBT_IN_LEFTOVER };
            Some((
                mention != nearest,
                Choice::new(self.counted(role, true).replace('_', " "), (mention, role)).doubted(doubt),
            ))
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
        let noun = self.counted(role, true);
        let query = Query::new(Topic::Owner, text, &["", &noun.replace('_', " ")]);
        let Some(owner) = self.chooser.decide(clause.start, query, owners)? else { return Ok(None) };
        // "Her coach Bo" says who Bo is, whichever of the two is chosen.
        if owner > 0 && passage.stated_holder(owner - 1) == Some(owner) {
            self.referent(owner - 1)?;
        }
        let Some(owner) = self.referent(owner)? else { return Ok(None) };
        self.central.insert(owner.root.clone());
        Ok(Some(format!("ask ({}, has, ? {noun})", self.term(&owner))))
    }

    fn ask_relation(&mut self, parties: [usize; 2]) -> Step<Option<String>> {
        let passage = self.passage;
        let (Some(first), Some(second)) = (self.referent(parties[0])?, self.referent(parties[1])?) else {
            return Ok(None);
        };
        let follows_to = |party: &usize| {
            passage.mentions[*party]
                .span
                .start
                .checked_sub(1)
                .is_some_and(|at| passage.is_in(at, &passage.english.towards))
        };
        let names_relation = passage.has_in_clause(self.question.clause.start, &passage.english.relating);
        let owner = parties
            .iter()
            .position(follows_to)
            .or_else(|| parties.iter().position(|&party| !names_relation && passage.possesses(party)));
        let choice = |described: &Referent, other: &Referent| {
            Choice::new(described.english(&passage.vocabulary), (described.clone(), other.clone()))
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
        self.central.insert(described.root.clone());
        Ok(Some(format!("ask ({}, ?, {})", self.term(&owner), self.term(&described))))
    }
}
