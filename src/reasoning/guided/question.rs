//! The question: which clause asks it, and of what kind it is.

use std::ops::Range;

use super::choices::Topic;
use super::passage::Passage;
use super::tokens::Tag;
use super::vocabulary::Entry;

pub(super) struct Question {
    pub clause: Range<usize>,
    pub form: Form,
}

/// The fields are mentions, unless they say otherwise.
pub(super) enum Form {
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
        let Passage { text, lexicon, .. } = passage;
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
                || (*clause).clone().any(|at| passage.is_in(at, &passage.lexicon.question_words) && !is_relative(at))
        };
        let place = clauses.iter().position(is_asking).unwrap_or(clauses.len() - 1);
        let clause = clauses[place].clone();
        let goes_on = clauses.get(place + 1).is_some_and(|next| {
            let first = &text.tokens[next.start];
            first.tag != Tag::Word || !lexicon.is_connective(&first.lower)
        });
        let is_covered = |at: usize| {
            passage
                .mentions
                .iter()
                .any(|mention| mention.span.contains(&at) && mention.role().is_none_or(|role| role.number.is_none()))
        };
        let loses_word = clause.clone().any(|at| match text.tokens[at].tag {
            Tag::Number(_) | Tag::Known(Entry::Type { .. }) => !is_covered(at),
            Tag::Altered => true,
            _ => [&lexicon.comparing, &lexicon.adding, &lexicon.negations].iter().any(|list| passage.is_in(at, list)),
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
    let Passage { text, lexicon, mentions, .. } = passage;
    let is_plain = |range: Range<usize>| {
        range.into_iter().all(|at| {
            let token = &text.tokens[at];
            token.tag != Tag::Word || lexicon.is_function_word(&token.lower) || lexicon.naming.contains(&token.lower)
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
    let has_blank = text.has_word(clause.clone(), &lexicon.question_words);
    if let Some((at, relation, reversed)) = phrases.next() {
        parties = passage.mentions_in(clause.clone()).filter(|&mention| mentions[mention].inside.is_none()).collect();
        let ends = [
            parties.iter().find(|&&party| passage.head(party) < at),
            parties.iter().find(|&&party| passage.head(party) > at),
        ];
        let is_whole = phrases.next().is_none()
            && ends.iter().flatten().count() == parties.len()
            && parties.len() == if has_blank { 1 } else { 2 };
        let asks_who = !has_blank || text.has_word(clause.clone(), &lexicon.relatives);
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
    let names_relation = text.has_word(clause.clone(), &lexicon.relating);
    let is_identity = is_plain(clause.clone()) && text.has_word(clause.clone(), &lexicon.copulas);
    let outermost = passage
        .mentions_in(clause.clone())
        .filter(|&mention| mentions[mention].inside.is_none() && !is_apposed(mention));
    match (&parties[..], &outermost.collect::<Vec<_>>()[..]) {
        (&[role], &[_]) if has_blank && is_identity && is_role(role) => Some(Form::Role { role, holder: None }),
        (&[holder, role], &[_, _]) if !has_blank && is_identity && is_role(role) => {
            Some(Form::Role { role, holder: Some(holder) })
        }
        (_, &[first, second])
            if names_relation && (has_blank || !passage.is_in(clause.start, &lexicon.copulas))
                || has_blank && is_identity =>
        {
            Some(Form::Relation { parties: [first, second] })
        }
        _ => None,
    }
}
