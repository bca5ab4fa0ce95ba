//! A problem's sentences as tagged tokens, with their names found and their clauses divided.

use std::ops::Range;

use super::lexicon::{Lexicon, WordSet};
use super::rewording::{name_what_is_had, paraphrase};
use super::tokens::{Tag, Token, capitalise, split, tag};
use super::vocabulary::{Entry, Vocabulary};
use crate::english::{Break, Words, clause_break};
use crate::problem::Sentence;

/// The tokens of a whole problem.
#[derive(Default)]
pub(super) struct Text {
    pub tokens: Vec<Token>,
    pub clauses: Vec<Range<usize>>,
    pub sentences: Vec<Range<usize>>,
    /// Those whom the text knows only by their type, as "a nurse" and then "the nurse": their name, and that type.
    pub nameless: Vec<(String, String)>,
}

impl Text {
    pub fn new(sentences: &[Sentence], lexicon: &Lexicon, words: &Words, vocabulary: &Vocabulary) -> Self {
        let mut text = Self::default();
        for (index, sentence) in sentences.iter().enumerate() {
            let start = text.tokens.len();
            let pieces = paraphrase(split(&sentence.text, index), lexicon, words, vocabulary);
            text.tokens.extend(tag(&pieces, lexicon, words, vocabulary));
            text.sentences.push(start..text.tokens.len());
        }
        text.find_names(lexicon);
        text.replace_tokens(name_what_is_had(&text.tokens, lexicon, words, vocabulary));
        text.name_the_nameless(lexicon);
        text.find_clauses(lexicon);
        text
    }

    /// The tokens as text, with `replace` given the chance to reword each.
    pub fn render(&self, range: Range<usize>, replace: impl Fn(usize) -> Option<String>) -> String {
        let pieces = range.map(|at| {
            let token = &self.tokens[at];
            format!("{}{}", token.gap, replace(at).unwrap_or_else(|| token.text.clone()))
        });
        pieces.collect::<String>().trim_matches([' ', '-', ',', ';', ':', '–', '—']).to_owned()
    }

    pub fn quote(&self, range: Range<usize>) -> String {
        self.render(range, |_| None)
    }

    pub fn clause_of(&self, at: usize) -> Range<usize> {
        self.clauses[self.tokens[at].clause].clone()
    }

    pub fn sentence_of(&self, at: usize) -> Range<usize> {
        self.sentences[self.tokens[at].sentence].clone()
    }

    /// Whether a word of this list stands in this stretch.
    pub fn has_word(&self, range: Range<usize>, list: &WordSet) -> bool {
        self.tokens[range].iter().any(|token| token.tag == Tag::Word && list.contains(&token.lower))
    }

    fn find_names(&mut self, lexicon: &Lexicon) {
        let is_candidate = |token: &Token| {
            token.tag == Tag::Word
                && token.text.starts_with(char::is_alphabetic)
                && !lexicon.openers.contains(&token.lower)
                && !lexicon.naming.contains(&token.lower)
        };
        let mut names = rustc_hash::FxHashSet::default();
        for (at, token) in self.tokens.iter().enumerate().filter(|(_, token)| is_candidate(token)) {
            let following = |offset: usize| self.tokens.get(at + offset);
            let owns = following(1).is_some_and(|next| next.tag == Tag::Possessive)
                && following(2).is_some_and(|next| matches!(next.tag, Tag::Known(_)));
            let opens = at == self.sentences[token.sentence].start || self.tokens[at - 1].text == ":";
            let capital = token.text.starts_with(char::is_uppercase);
            let is_name = if lexicon.is_function_word(&token.lower) {
                // "Will" and "A" are names only where nothing else explains the capital.
                capital && (owns || !opens) && (token.text.len() == 1 || token.text != token.text.to_uppercase())
            } else {
                // No name is followed by "the" or "her", as the first word of "Leaving the house, Ann…" is.
                let governs = following(1).is_some_and(|next| match next.tag {
                    Tag::Pronoun(_) | Tag::Number(_) => true,
                    _ => [&lexicon.articles, &lexicon.definites, &lexicon.prepositions]
                        .iter()
                        .any(|list| list.contains(&next.lower)),
                });
                owns || capital && !(opens && (governs || self.tokens.iter().any(|other| other.text == token.lower)))
            };
            if is_name {
                names.insert(token.text.clone());
            }
        }
        for token in &mut self.tokens {
            let capitalised = capitalise(&token.text);
            let typed_small = !lexicon.is_function_word(&token.lower) && names.contains(&token.lower);
            if token.tag == Tag::Word && (names.contains(&token.text) || typed_small) {
                token.tag = Tag::Name(capitalised);
            }
        }
        self.join_names();
    }

    /// Makes one name of "Mary Smith", unless "Smith" also stands alone, as both do in "Is Ann Bo's coach?".
    fn join_names(&mut self) {
        let is_name = |at: usize| matches!(self.tokens.get(at), Some(Token { tag: Tag::Name(_), .. }));
        let continues = |at: usize| at > self.sentence_of(at).start && is_name(at) && is_name(at - 1);
        let occurs = |word: &str, test: &dyn Fn(usize) -> bool| {
            (0..self.tokens.len()).any(|at| self.tokens[at].text == word && is_name(at) && test(at))
        };
        let mut joined: Vec<Token> = Vec::new();
        for (at, token) in self.tokens.iter().enumerate() {
            match joined.last_mut() {
                Some(last) if continues(at) && !occurs(&token.text, &|other| !continues(other)) => {
                    let alone = |other: usize| other + 1 == self.tokens.len() || !continues(other + 1);
                    let goes_by_first_name = occurs(&last.text, &alone);
                    last.text = format!("{}{}{}", last.text, token.gap, token.text);
                    if !goes_by_first_name {
                        last.tag = Tag::Name(last.text.clone());
                    }
                }
                _ => joined.push(token.clone()),
            }
        }
        self.replace_tokens(joined);
    }

    fn replace_tokens(&mut self, tokens: Vec<Token>) {
        self.tokens = tokens;
        for (index, range) in self.sentences.iter_mut().enumerate() {
            let start_of = |sentence| self.tokens.partition_point(|token| token.sentence < sentence);
            *range = start_of(index)..start_of(index + 1);
        }
    }

    fn name_the_nameless(&mut self, lexicon: &Lexicon) {
        let stands_alone = |at: usize| {
            let next = self.tokens.get(at + 1);
            next.is_none_or(|next| {
                !matches!(next.tag, Tag::Name(_) | Tag::Known(_)) && !lexicon.naming.contains(&next.lower)
            })
        };
        let is_introduced = |at: usize| match &self.tokens[self.sentence_of(at).start..at] {
            [article] => lexicon.articles.contains(&article.lower),
            [.., link, article] => {
                let opens = [&lexicon.conjunctions, &lexicon.openers].iter().any(|list| list.contains(&link.lower))
                    || link.tag == Tag::Word && lexicon.is_connective(&link.lower);
                lexicon.articles.contains(&article.lower) && opens
            }
            [] => false,
        };
        let typed = self.tokens.iter().enumerate().filter_map(|(at, token)| match &token.tag {
            Tag::Known(Entry::Type { name }) if stands_alone(at) => Some((at, name.clone())),
            _ => None,
        });
        let typed: Vec<(usize, String)> = typed.collect();
        let (mut named, mut earlier_words) = (Vec::new(), Vec::new());
        for (first, kind) in typed.iter().filter(|(at, _)| is_introduced(*at)) {
            let word = &self.tokens[*first].lower;
            let later = typed.iter().map(|(at, _)| *at).filter(|at| at > first && self.tokens[*at].lower == *word);
            // Only "the nurse" is sure to be the same nurse.
            let is_same = |at: usize| {
                let determiner = &self.tokens[at - 1].lower;
                lexicon.definites.contains(determiner) && !lexicon.distributives.contains(determiner)
            };
            if later.clone().all(is_same) && !earlier_words.contains(&word) {
                named.extend(later.chain([*first]).map(|at| (at, capitalise(word), kind.clone())));
            }
            earlier_words.push(word);
        }
        for (at, name, kind) in named {
            self.tokens[at].tag = Tag::Name(name.clone());
            if !self.nameless.contains(&(name.clone(), kind.clone())) {
                self.nameless.push((name, kind));
            }
        }
    }

    fn find_clauses(&mut self, lexicon: &Lexicon) {
        for sentence in self.sentences.clone() {
            let mut start = sentence.start;
            for at in sentence.clone() {
                if at > start && starts_clause(&self.tokens[start..at], &self.tokens[at..sentence.end], lexicon) {
                    self.clauses.push(start..at);
                    start = at;
                }
                self.tokens[at].clause = self.clauses.len();
            }
            self.clauses.push(start..sentence.end);
        }
    }
}

/// A comma or "and" starts a clause only if a subject or a predicate follows, which the tags show.
fn starts_clause(before: &[Token], rest: &[Token], lexicon: &Lexicon) -> bool {
    let is_link = |token: &Token| {
        token.text == "," || lexicon.conjunctions.contains(&token.lower) || lexicon.fillers.contains(&token.lower)
    };
    if before.iter().all(|token| token.tag == Tag::Mark || is_link(token)) {
        return false;
    }
    let first = &rest[0];
    let after_noun = before
        .iter()
        .rfind(|token| token.tag != Tag::Mark)
        .is_some_and(|token| matches!(token.tag, Tag::Name(_) | Tag::Known(Entry::Noun { .. })));
    // Two names in a row are the end of one sentence and the start of the next, with the full stop left out.
    let runs_on = [before.last(), rest.first()].iter().flatten().all(|token| matches!(token.tag, Tag::Name(_)))
        && rest.last().is_some_and(|last| last.text != "?");
    if runs_on
        || matches!(first.tag, Tag::Word | Tag::Mark) && lexicon.is_connective(&first.lower)
        || after_noun && lexicon.relatives.contains(&first.lower) && rest.len() > 2
    {
        return true;
    }
    if clause_break(&first.lower) != Some(Break::Possible) && !lexicon.conjunctions.contains(&first.lower) {
        return false;
    }
    let is_in_subject = |token: &&Token| match token.tag {
        Tag::Word => [&lexicon.articles, &lexicon.definites, &lexicon.belonging, &lexicon.fillers]
            .iter()
            .any(|list| list.contains(&token.lower)),
        Tag::Mark | Tag::Known(Entry::Phrase { .. }) | Tag::Number(_) => false,
        _ => true,
    };
    let mut following = rest.iter().skip_while(|token| is_link(token));
    let opens_clause = following.clone().next().is_some_and(|next| match next.tag {
        Tag::Pronoun(class) => lexicon.pronouns[class].subject.contains(&next.lower),
        _ => lexicon.question_words.contains(&next.lower),
    });
    let is_predicate = |token: &Token| match token.tag {
        Tag::Known(Entry::Phrase { .. }) => true,
        _ => lexicon.is_verb(&token.lower),
    };
    let has_verb = before
        .iter()
        .any(|token| is_predicate(token) || token.tag == Tag::Word && !lexicon.is_function_word(&token.lower));
    opens_clause || has_verb && following.find(|token| !is_in_subject(token)).is_some_and(is_predicate)
}
