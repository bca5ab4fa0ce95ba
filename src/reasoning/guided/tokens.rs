//! A problem's sentences as tagged tokens, divided into clauses.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::english::{English, WordSet};
use super::rewording::Reworder;
use super::vocabulary::{ANY_NUMBER, Entry, Vocabulary};
use crate::english::Words;
use crate::problem::Sentence;
use crate::text::pattern;

static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)[0-9]{1,3}(?:,[0-9]{3})+\b|[0-9]+\.[0-9]+|\p{L}+n't\b|'(?:s|m|ve|re)\b|(?:[OD]')?[\p{L}\p{N}][\p{L}\p{M}\p{N}_]*|\S",
    )
});
/// The most words that a relation, a number or a paraphrase may take.
const LONGEST_PHRASE: usize = 6;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Tag {
    Name(String),
    /// A form of the pronoun class at this place in the word lists.
    Pronoun(usize),
    /// The ending `'s`.
    Possessive,
    /// `amount` is written as a count in a graph is: `3`, or `at least 3`.
    Number {
        value: i64,
        amount: String,
    },
    Known(Entry),
    /// A word of the pack that a prefix has changed, such as "half".
    Altered,
    Word,
    Mark,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    /// As written, after paraphrases.
    pub text: String,
    pub lower: String,
    pub tag: Tag,
    /// What stands between it and the token before: nothing, a space or a hyphen.
    pub gap: &'static str,
    pub sentence: usize,
    pub clause: usize,
}

/// The tokens of a whole problem.
#[derive(Default)]
pub(super) struct Text {
    pub tokens: Vec<Token>,
    pub clauses: Vec<Range<usize>>,
    pub sentences: Vec<Range<usize>>,
    /// Those whom the text knows only by their type, as "a nurse" and then "the nurse": their name, and that type.
    pub nameless: Vec<(String, String)>,
    /// Names that are only a noun of the text, and so suggest no type.
    pub makeshift_names: Vec<String>,
    /// The name of whoever says "I", if the text gives it.
    pub narrator: Option<String>,
}

impl Text {
    pub fn new(sentences: &[Sentence], english: &English, words: &Words, vocabulary: &Vocabulary) -> Self {
        let mut text = Self::default();
        for (index, sentence) in sentences.iter().enumerate() {
            let start = text.tokens.len();
            let pieces = paraphrase(split(&sentence.text, index), english, words, vocabulary);
            text.tokens.extend(tag(&pieces, english, words, vocabulary));
            text.sentences.push(start..text.tokens.len());
        }
        text.find_names(english);
        let tokenise = |phrase: &str, sentence: usize| tag(&split(phrase, sentence), english, words, vocabulary);
        let reworder = Reworder { english, vocabulary, tokenise: &tokenise };
        text.replace_tokens(reworder.spell_out(&text.tokens));
        text.makeshift_names = reworder.name_owners(&mut text.tokens);
        text.narrator = reworder.narrator(&text.tokens);
        text.name_the_nameless(english);
        text.find_clauses(english);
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

    fn find_names(&mut self, english: &English) {
        let is_candidate = |token: &Token| {
            token.tag == Tag::Word
                && token.text.starts_with(char::is_alphabetic)
                && !english.openers.contains(&token.lower)
                && !english.naming.contains(&token.lower)
        };
        let mut names = rustc_hash::FxHashSet::default();
        for (at, token) in self.tokens.iter().enumerate().filter(|(_, token)| is_candidate(token)) {
            let following = |offset: usize| self.tokens.get(at + offset);
            let owns = following(1).is_some_and(|next| next.tag == Tag::Possessive)
                && following(2).is_some_and(|next| matches!(next.tag, Tag::Known(_)));
            let opens = at == self.sentences[token.sentence].start || self.tokens[at - 1].text == ":";
            let capital = token.text.starts_with(char::is_uppercase);
            let is_name = if english.is_function_word(&token.lower) {
                // "Will" and "A" are names only where nothing else explains the capital.
                capital && (owns || !opens) && (token.text.len() == 1 || token.text != token.text.to_uppercase())
            } else {
                // No name is followed by "the" or "her", as the first word of "Leaving the house, Ann…" is.
                let governs = following(1).is_some_and(|next| match next.tag {
                    Tag::Pronoun(_) | Tag::Number { .. } => true,
                    _ => [&english.articles, &english.definites, &english.prepositions]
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
            let typed_small = !english.is_function_word(&token.lower) && names.contains(&token.lower);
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

    fn name_the_nameless(&mut self, english: &English) {
        let stands_alone = |at: usize| {
            let next = self.tokens.get(at + 1);
            next.is_none_or(|next| {
                !matches!(next.tag, Tag::Name(_) | Tag::Known(_)) && !english.naming.contains(&next.lower)
            })
        };
        let is_introduced = |at: usize| match &self.tokens[self.sentence_of(at).start..at] {
            [article] => english.articles.contains(&article.lower),
            [.., link, article] => {
                let opens = [&english.conjunctions, &english.openers, &english.connectives];
                english.articles.contains(&article.lower) && opens.iter().any(|list| list.contains(&link.lower))
            }
            [] => false,
        };
        let typed = self.tokens.iter().enumerate().filter_map(|(at, token)| match &token.tag {
            Tag::Known(Entry::Type { name }) if stands_alone(at) => Some((at, name.clone())),
            _ => None,
        });
        let typed: Vec<(usize, String)> = typed.collect();
        let mut named = Vec::new();
        for (first, kind) in typed.iter().filter(|(at, _)| is_introduced(*at)) {
            let word = &self.tokens[*first].lower;
            let same = |at: &usize| at >= first && self.tokens[*at].lower == *word;
            // Two who go by the same word cannot be told apart.
            if typed.iter().filter(|(at, _)| self.tokens[*at].lower == *word && is_introduced(*at)).count() == 1 {
                named.extend(
                    typed.iter().map(|(at, _)| *at).filter(same).map(|at| (at, capitalise(word), kind.clone())),
                );
            }
        }
        for (at, name, kind) in named {
            self.tokens[at].tag = Tag::Name(name.clone());
            if !self.nameless.contains(&(name.clone(), kind.clone())) {
                self.nameless.push((name, kind));
            }
        }
    }

    fn find_clauses(&mut self, english: &English) {
        for sentence in self.sentences.clone() {
            let mut start = sentence.start;
            for at in sentence.clone() {
                if at > start && starts_clause(&self.tokens[start..at], &self.tokens[at..sentence.end], english) {
                    self.clauses.push(start..at);
                    start = at;
                }
                self.tokens[at].clause = self.clauses.len();
            }
            self.clauses.push(start..sentence.end);
        }
    }
}

pub(super) fn capitalise(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn starts_clause(before: &[Token], rest: &[Token], english: &English) -> bool {
    let is_link = |token: &Token| {
        token.text == "," || english.conjunctions.contains(&token.lower) || english.fillers.contains(&token.lower)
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
        || matches!(first.text.as_str(), ";" | ":" | "-" | "–" | "—")
        || first.tag == Tag::Word && english.connectives.contains(&first.lower)
        || after_noun && english.relatives.contains(&first.lower) && rest.len() > 2
    {
        return true;
    }
    if !is_link(first) || english.fillers.contains(&first.lower) {
        return false;
    }
    let is_in_subject = |token: &&Token| match token.tag {
        Tag::Word => [&english.articles, &english.definites, &english.belonging, &english.fillers]
            .iter()
            .any(|list| list.contains(&token.lower)),
        Tag::Mark | Tag::Known(Entry::Phrase { .. }) | Tag::Number { .. } => false,
        _ => true,
    };
    let mut following = rest.iter().skip_while(|token| is_link(token));
    let opens_clause = following.clone().next().is_some_and(|next| match next.tag {
        Tag::Pronoun(class) => english.pronouns[class].subject.contains(&next.lower),
        _ => english.question_words.contains(&next.lower),
    });
    let is_predicate = |token: &Token| match token.tag {
        Tag::Known(Entry::Phrase { .. }) => true,
        _ => english.is_verb(&token.lower),
    };
    let has_verb = before
        .iter()
        .any(|token| is_predicate(token) || token.tag == Tag::Word && !english.is_function_word(&token.lower));
    opens_clause || has_verb && following.find(|token| !is_in_subject(token)).is_some_and(is_predicate)
}

/// Words and marks, untagged. A hyphen inside a word becomes the gap of the word after it.
fn split(sentence: &str, index: usize) -> Vec<Token> {
    let sentence = sentence.replace(['’', '`', '´'], "'").replace(['[', ']', '*'], "");
    let mut tokens: Vec<Token> = Vec::new();
    let mut gap = " ";
    let mut end = 0;
    for piece in PIECE.find_iter(&sentence) {
        if piece.start() > end {
            gap = " ";
        }
        end = piece.end();
        let text = piece.as_str();
        let word_follows = sentence[end..].starts_with(char::is_alphanumeric);
        if text == "-" && gap.is_empty() && word_follows {
            gap = "-";
            continue;
        }
        let ends_in_s = tokens.last().is_some_and(|last| last.lower.ends_with('s'));
        let tag = match text {
            "'s" | "'S" => Tag::Possessive,
            "'" if gap.is_empty() && ends_in_s && !word_follows => Tag::Possessive,
            _ if text.starts_with(char::is_alphanumeric) => Tag::Word,
            _ => Tag::Mark,
        };
        tokens.push(Token { text: text.to_owned(), lower: text.to_lowercase(), tag, gap, sentence: index, clause: 0 });
        gap = "";
    }
    tokens
}

/// What `find` makes of the longest phrase that the tokens begin with, and that phrase's length.
fn longest<T>(tokens: &[Token], find: impl Fn(&str) -> Option<T>) -> Option<(T, usize)> {
    let words: Vec<&str> = tokens.iter().take(LONGEST_PHRASE).map(|token| token.lower.as_str()).collect();
    (1..=words.len()).rev().find_map(|length| Some((find(&words[..length].join(" "))?, length)))
}

fn paraphrase(tokens: Vec<Token>, english: &English, words: &Words, vocabulary: &Vocabulary) -> Vec<Token> {
    let mut plain = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let find = |phrase: &str| vocabulary.paraphrases.get(phrase).or_else(|| english.paraphrases.get(phrase));
        let ahead = &tokens[at..tokens.len().min(at + LONGEST_PHRASE)];
        let mut numbers = (0..ahead.len()).filter(|&slot| words.number_at(&[ahead[slot].lower.clone()]).is_some());
        let with_slot = |slot: usize| {
            let mut pattern = ahead.to_vec();
            pattern[slot].lower = ANY_NUMBER.to_owned();
            let (replacement, length) = longest(&pattern, find).filter(|&(_, length)| length > slot)?;
            Some((replacement.replace(ANY_NUMBER, &ahead[slot].text), length))
        };
        let exact = || longest(ahead, find).map(|(replacement, length)| (replacement.clone(), length));
        match numbers.find_map(with_slot).or_else(exact) {
            Some((replacement, length)) => {
                let start = plain.len();
                plain.extend(split(&replacement, tokens[at].sentence));
                if let Some(first) = plain.get_mut(start).filter(|_| !tokens[at].text.starts_with('\'')) {
                    first.gap = tokens[at].gap;
                }
                at += length;
            }
            None => {
                plain.push(tokens[at].clone());
                at += 1;
            }
        }
    }
    plain
}

fn tag(pieces: &[Token], english: &English, words: &Words, vocabulary: &Vocabulary) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut at = 0;
    while at < pieces.len() {
        let (rest, piece) = (&pieces[at..], &pieces[at]);
        let (tag, length) = if piece.tag != Tag::Word {
            let is_copula = tokens.last().is_some_and(|last| matches!(last.tag, Tag::Pronoun(_)));
            (if piece.tag == Tag::Possessive && is_copula { Tag::Word } else { piece.tag.clone() }, 1)
        } else if let Some((entry, length)) = longest(rest, |phrase| vocabulary.entry(phrase, english)) {
            let altered = piece.gap == "-"
                || rest.get(length).is_some_and(|next| next.gap == "-")
                || tokens.last().is_some_and(|last| english.modifiers.contains(&last.lower));
            (if altered { Tag::Altered } else { Tag::Known(entry) }, length)
        } else if let Some(number) = number(rest, english, words) {
            number
        } else if let Some(class) = english.pronoun_class(&piece.lower) {
            (Tag::Pronoun(class), 1)
        } else {
            let is_compound = english.modifiers.iter().any(|prefix| {
                piece.lower.strip_prefix(prefix).is_some_and(|rest| vocabulary.entry(rest, english).is_some())
            });
            (if is_compound { Tag::Altered } else { Tag::Word }, 1)
        };
        let mut token = Token { tag, ..piece.clone() };
        for next in &rest[1..length] {
            token.text = format!("{}{}{}", token.text, next.gap, next.text);
        }
        token.lower = token.text.to_lowercase();
        tokens.push(token);
        at += length;
    }
    tokens
}

fn number(tokens: &[Token], english: &English, words: &Words) -> Option<(Tag, usize)> {
    let bound = longest(tokens, |phrase| english.bounds.get(phrase));
    let skipped = bound.map_or(0, |(_, length)| length);
    let lower: Vec<String> = tokens[skipped..].iter().take(LONGEST_PHRASE).map(|token| token.lower.clone()).collect();
    let (value, length) =
        words.number_at(&lower).or_else(|| english.zeros.contains(lower.first()?).then_some((0, 1)))?;
    if tokens.get(skipped + length).is_some_and(|next| next.gap == "-" || english.units.contains(&next.lower)) {
        return None;
    }
    let amount = match bound {
        Some(((bound, offset), _)) => format!("{bound} {}", value.checked_add(*offset)?),
        None => value.to_string(),
    };
    Some((Tag::Number { value, amount }, skipped + length))
}
