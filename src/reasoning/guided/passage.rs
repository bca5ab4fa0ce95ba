//! A problem as far as word order alone can take it: what stands where, before any choice is made.

use std::ops::Range;

use super::lexicon::{Lexicon, WordSet};
use super::mentions::{self, Kind, Mention, copula_before};
use super::text::Text;
use super::tokens::{Tag, Token};
use super::vocabulary::Vocabulary;
use crate::english::Words;
use crate::english::clause_break;
use crate::problem::Sentence;

/// The marks between a noun and the names that it stands for.
const APPOSING: [&str; 6] = [",", ":", "(", "-", "–", "—"];

pub(super) struct Passage<'a> {
    pub sentences: &'a [Sentence],
    pub words: &'a Words,
    pub lexicon: std::sync::Arc<Lexicon>,
    /// The packs that the graph uses.
    pub packs: Vec<String>,
    pub vocabulary: Vocabulary,
    pub text: Text,
    pub mentions: Vec<Mention>,
}

impl<'a> Passage<'a> {
    pub fn new(
        sentences: &'a [Sentence],
        words: &'a Words,
        lexicon: std::sync::Arc<Lexicon>,
        packs: Vec<String>,
        vocabulary: Vocabulary,
    ) -> Self {
        let text = Text::new(sentences, &lexicon, words, &vocabulary);
        let mentions = mentions::find(&text, &lexicon);
        Self { sentences, words, lexicon, packs, vocabulary, text, mentions }
    }

    /// How many of the text's words name a relation of the packs.
    pub fn fit(&self) -> usize {
        use super::vocabulary::Entry::{Noun, Phrase};
        self.text.tokens.iter().filter(|token| matches!(token.tag, Tag::Known(Noun { .. } | Phrase { .. }))).count()
    }

    pub fn head(&self, mention: usize) -> usize {
        self.mentions[mention].head.start
    }

    /// The mentions whose own words stand in this stretch.
    pub fn mentions_in(&self, range: Range<usize>) -> Range<usize> {
        let first_from = |at: usize| self.mentions.partition_point(|mention| mention.head.start < at);
        first_from(range.start)..first_from(range.end)
    }

    /// Those of them that are nobody's possessor.
    pub fn parties_in(&self, range: Range<usize>) -> Vec<usize> {
        let is_party = |&index: &usize| self.mentions[index].inside.is_none() && !self.possesses(index);
        self.mentions_in(range).filter(is_party).collect()
    }

    /// Whether `'s` follows, or it is a pronoun that can only be a possessor.
    pub fn possesses(&self, mention: usize) -> bool {
        let token = &self.text.tokens[self.head(mention)];
        let only_possessive = matches!(token.tag, Tag::Pronoun(class) if {
            let class = &self.lexicon.pronouns[class];
            class.possessive.contains(&token.lower) && !class.object.contains(&token.lower)
        });
        only_possessive
            || self.text.tokens.get(self.mentions[mention].span.end).is_some_and(|next| next.tag == Tag::Possessive)
    }

    pub fn is_in(&self, at: usize, list: &WordSet) -> bool {
        self.text.tokens.get(at).is_some_and(|token| token.tag == Tag::Word && list.contains(&token.lower))
    }

    pub fn has_in_clause(&self, at: usize, list: &WordSet) -> bool {
        self.text.has_word(self.text.clause_of(at), list)
    }

    /// Whether a negation stands before this token in its clause.
    pub fn is_negated(&self, at: usize) -> bool {
        self.text.has_word(self.text.clause_of(at).start..at, &self.lexicon.negations)
    }

    /// Whether the clause of this token says something else than its readings would.
    pub fn is_hedged(&self, at: usize) -> bool {
        self.has_in_clause(at, &self.lexicon.hedges) || self.has_in_clause(at, &self.lexicon.comparing)
    }

    /// "Two pupils besides Ann" is no count of all pupils, but "two pupils besides her coach" is.
    pub fn is_partial_count(&self, mention: usize) -> bool {
        let sentence = self.text.sentence_of(self.head(mention));
        let relations = |mention: usize| self.mentions[mention].role().map(|role| &role.relations);
        sentence.clone().filter(|&at| self.is_in(at, &self.lexicon.adding)).any(|at| {
            let aside = self.parties_in(at..sentence.end).first().copied().filter(|&aside| aside != mention);
            aside.is_some_and(|aside| relations(aside).is_none_or(|other| Some(other) == relations(mention)))
        })
    }

    /// Who is said to have a noun: the subject of the "has" that it follows, at once or in a list. Nothing else gives an
    /// owner to a noun without a possessor, since one may teach, meet or be the eldest of six children and have none.
    pub fn subject_having(&self, mention: usize) -> Option<usize> {
        let Self { text, lexicon, mentions, .. } = self;
        let Mention { span, head, .. } = &mentions[mention];
        let role = mentions[mention].role()?;
        let is_determined = role.number.is_some() || role.definite || self.is_in(span.start, &lexicon.articles);
        if !(is_determined || role.plural || self.is_lacked(mention)) {
            return None;
        }
        let clause = text.clause_of(head.start);
        let is_listed = |at: usize| {
            mentions.iter().any(|other| other.span.contains(&at))
                || APPOSING.contains(&text.tokens[at].text.as_str())
                || [&lexicon.fillers, &lexicon.conjunctions].iter().any(|list| self.is_in(at, list))
                || self.is_in(at, &lexicon.definites)
                || self.is_in(at, &lexicon.negations) && !self.is_in(at, &lexicon.having)
        };
        let verb = (clause.start..span.start).rfind(|&at| !is_listed(at))?;
        let offers_choice =
            |at: usize| self.is_in(at, &lexicon.alternatives) && mentions.iter().all(|other| !other.head.contains(&at));
        if !self.is_in(verb, &lexicon.having) || text.sentence_of(verb).any(offers_choice) {
            return None;
        }
        let is_beside_verb = |at: usize| {
            let lists = [&lexicon.having, &lexicon.auxiliaries, &lexicon.negations, &lexicon.fillers];
            lists.iter().chain(&[&lexicon.distributives, &lexicon.conjunctions]).any(|list| self.is_in(at, list))
                || matches!(text.tokens[at].tag, Tag::Mark | Tag::Word)
                    && clause_break(&text.tokens[at].lower).is_some()
        };
        match (clause.start..verb).rfind(|&at| !is_beside_verb(at)) {
            None => self.inherited_subject(verb).filter(|&subject| !self.follows_preposition(subject)),
            Some(last) => self.subject_ending(last + 1),
        }
    }

    /// The party whose phrase ends here, unless it is only the tail of a longer one, as Ann is in "a friend of Ann".
    fn subject_ending(&self, end: usize) -> Option<usize> {
        let parties = self.parties_in(self.text.clause_of(end - 1).start..end);
        let subject = parties.into_iter().rfind(|&party| self.mentions[party].span.end == end)?;
        (!self.follows_preposition(self.group(subject)[0])).then_some(subject)
    }

    fn follows_preposition(&self, mention: usize) -> bool {
        let start = self.mentions[mention].span.start;
        let is_each = start >= 2 && self.is_in(start - 2, &self.lexicon.distributives);
        start > self.text.clause_of(start).start && self.is_in(start - 1, &self.lexicon.prepositions) && !is_each
    }

    /// Whether words after a noun may narrow it or change its sense, as in "six children in her class".
    pub fn is_qualified(&self, mention: usize) -> bool {
        let Self { text, lexicon, .. } = self;
        let Mention { span, head, kind: Kind::Role(role), .. } = &self.mentions[mention] else { return false };
        let ends_phrase = |&at: &usize| text.tokens[at].tag == Tag::Mark || self.is_in(at, &lexicon.conjunctions);
        let end = text.clause_of(head.start).end.max(span.end);
        let rest = span.end..(span.end..end).find(ends_phrase).unwrap_or(end);
        if rest.is_empty() || self.is_in(rest.start, &lexicon.naming) || self.name_after(mention).is_some() {
            return false;
        }
        // "In total" adds nothing.
        if rest.len() <= 2 && self.is_in(rest.end - 1, &lexicon.fillers) {
            return false;
        }
        role.possessor.is_none() || self.is_in(rest.start, &lexicon.prepositions)
    }

    pub fn is_predicate(&self, mention: usize) -> bool {
        copula_before(&self.text, &self.lexicon, self.mentions[mention].span.start).is_some()
    }

    /// "If her coach Bo comes" still says that Bo is her coach; "if her coach is Bo" does not.
    pub fn is_taken_for_granted(&self, at: usize) -> bool {
        self.mentions_in(at..at + 1).any(|index| {
            let mention = &self.mentions[index];
            let is_equated = self.is_predicate(index) || self.is_in(mention.span.end, &self.lexicon.copulas);
            mention.role().is_none_or(|role| role.possessor.is_some() && !is_equated)
        })
    }

    /// The name right after a noun, or after its comma or dash.
    pub fn name_after(&self, mention: usize) -> Option<usize> {
        let end = self.mentions[mention].span.end;
        let next = end + usize::from(APPOSING.contains(&self.text.tokens.get(end)?.text.as_str()));
        self.mentions_in(next..next + 1).find(|&other| self.mentions[other].name().is_some())
    }

    /// Whether it is a noun that someone "does not have".
    pub fn is_lacked(&self, mention: usize) -> bool {
        let Mention { kind: Kind::Role(role), span, .. } = &self.mentions[mention] else { return false };
        let clause = self.text.clause_of(span.start);
        let before = (clause.start..span.start).rfind(|&at| !self.is_in(at, &self.lexicon.fillers));
        let is_had =
            before.is_some_and(|at| self.is_in(at, &self.lexicon.having) || self.is_in(at, &self.lexicon.negations));
        role.possessor.is_none() && is_had && self.is_negated(span.start) && !self.is_predicate(mention)
    }

    /// The last party before this token in its clause, or else the subject that the clause carries on with.
    pub fn party_before(&self, at: usize) -> Option<usize> {
        let clause = self.text.clause_of(at);
        self.parties_in(clause.start..at).pop().or_else(|| self.inherited_subject(at))
    }

    /// The first party of the nearest earlier clause of the same sentence.
    pub fn inherited_subject(&self, at: usize) -> Option<usize> {
        let token = &self.text.tokens[at];
        let first_clause = self.text.tokens[self.text.sentence_of(at).start].clause;
        (first_clause..token.clause).rev().find_map(|clause| {
            let first = *self.parties_in(self.text.clauses[clause].clone()).first()?;
            (!self.is_introduced(first)).then_some(first)
        })
    }

    /// Whether it is a noun that its clause says someone has, rather than one that it says something about.
    pub fn is_introduced(&self, mention: usize) -> bool {
        let mention = &self.mentions[mention];
        mention.role().is_some_and(|role| {
            role.number.is_some() && (role.plural || role.possessor.is_none())
                || role.possessor.is_none() && !role.definite
        })
    }

    /// The mention that word order gives as the holder of a role: "her coach Bo", "Bo is her coach", "her coach is Bo".
    pub fn stated_holder(&self, mention: usize) -> Option<usize> {
        let Mention { span, kind: Kind::Role(role), inside, .. } = &self.mentions[mention] else { return None };
        if let (Some(copula), None) = (copula_before(&self.text, &self.lexicon, span.start), inside) {
            return self.party_before(copula);
        }
        let following =
            self.mentions_in(span.end..self.text.tokens.len()).find(|&other| self.mentions[other].name().is_some())?;
        let between = span.end..self.head(following);
        let lexicon = &self.lexicon;
        let is_copula = |at: usize| self.is_in(at, &lexicon.copulas) && !self.is_in(at, &lexicon.negations);
        let is_named = self.text.has_word(between.clone(), &lexicon.naming);
        let links = between.clone().all(|at| match &self.text.tokens[at] {
            Token { tag: Tag::Mark, text, .. } if APPOSING.contains(&text.as_str()) => true,
            // "…a coach. His name is Bo", "a coach whose name is Bo", "the coach's name is Bo"
            Token { tag: Tag::Mark | Tag::Pronoun(_) | Tag::Possessive, .. } => is_named,
            _ => is_copula(at) || [&lexicon.naming, &lexicon.relatives].iter().any(|list| self.is_in(at, list)),
        });
        let ends_outer_phrase = inside.is_some_and(|outer| self.mentions[outer].span.end == span.end);
        // After a bare comma a name may be the next in a list, so the model is asked.
        let is_plain =
            between.is_empty() || role.plural || !ends_outer_phrase && (is_named || between.clone().any(is_copula));
        let is_beyond = !is_named && !self.text.sentence_of(span.start).contains(&self.head(following));
        (links && is_plain && !is_beyond && !self.possesses(following)).then_some(following)
    }

    /// The names listed together with this mention, as in "Ann, Bo and Cy". A mention that is in no list is alone.
    pub fn group(&self, mention: usize) -> Vec<usize> {
        let link = |left: usize| -> Option<&[Token]> {
            let (first, second) = (&self.mentions[left], self.mentions.get(left + 1)?);
            let between = &self.text.tokens[first.head.end..second.head.start];
            let is_link = |token: &Token| {
                token.text == ","
                    || [&self.lexicon.conjunctions, &self.lexicon.articles]
                        .iter()
                        .any(|list| list.contains(&token.lower))
            };
            let are_names = first.name().is_some() && second.name().is_some() && !self.possesses(left + 1);
            let share_clause = self.text.tokens[first.head.start].clause == self.text.tokens[second.head.start].clause;
            (are_names && share_clause && !between.is_empty() && between.iter().all(is_link)).then_some(between)
        };
        let mut members = mention..mention + 1;
        while members.start > 0 && link(members.start - 1).is_some() {
            members.start -= 1;
        }
        while link(members.end - 1).is_some() {
            members.end += 1;
        }
        let last_link = (members.len() > 1).then(|| link(members.end - 2)).flatten();
        if last_link.is_some_and(|link| link.iter().any(|token| token.tag == Tag::Word)) {
            members.collect()
        } else {
            vec![mention]
        }
    }
}
