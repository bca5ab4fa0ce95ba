//! Spells out what a text leaves to its reader: omitted nouns, owners without a name, titles.

use super::english::English;
use super::tokens::{Tag, Token, capitalise};
use super::vocabulary::{Entry, Vocabulary};

pub(super) struct Reworder<'a> {
    pub english: &'a English,
    pub vocabulary: &'a Vocabulary,
    /// Tags a phrase as part of the sentence with this index.
    pub tokenise: &'a dyn Fn(&str, usize) -> Vec<Token>,
}

fn is_noun(token: &Token) -> bool {
    matches!(token.tag, Tag::Known(Entry::Noun { .. }))
}

fn is_name(token: &Token) -> bool {
    matches!(token.tag, Tag::Name(_))
}

/// The tokens so far of the sentence that `next` belongs to.
fn sentence_so_far<'t>(before: &'t [Token], next: &Token) -> &'t [Token] {
    &before[before.partition_point(|token| token.sentence < next.sentence)..]
}

impl Reworder<'_> {
    pub fn spell_out(&self, tokens: &[Token]) -> Vec<Token> {
        let has_narrator = tokens.iter().any(|token| self.english.narrator(&token.lower).is_some());
        let mut plain: Vec<Token> = Vec::new();
        let mut had_nouns = Vec::new();
        for (at, token) in tokens.iter().enumerate() {
            let next = tokens.get(at + 1).filter(|next| next.sentence == token.sentence);
            let before = sentence_so_far(&plain, token);
            if self.is_idle_title(before, token, next) {
                continue;
            }
            let wording = (self.had_noun(before, token, next, &mut had_nouns))
                .or_else(|| self.with_omitted_noun(&plain, token, next))
                .or_else(|| self.with_narrator(before, token, next).filter(|_| has_narrator));
            match wording {
                Some(wording) => plain.extend((self.tokenise)(&wording, token.sentence)),
                None => plain.push(token.clone()),
            }
        }
        plain
    }

    fn is_determiner(&self, token: &Token) -> bool {
        let english = self.english;
        english.articles.contains(&token.lower) || english.definites.contains(&token.lower)
    }

    /// "Coach" in "her friend, Coach Bo": the noun before it has said what Bo is.
    fn is_idle_title(&self, before: &[Token], token: &Token, next: Option<&Token>) -> bool {
        let english = self.english;
        let is_link = |token: &&Token| {
            is_name(token)
                || matches!(token.text.as_str(), "," | ":" | "(" | "-" | "–" | "—")
                || [&english.copulas, &english.conjunctions].iter().any(|list| list.contains(&token.lower))
        };
        is_noun(token)
            && token.text.starts_with(char::is_uppercase)
            && next.is_some_and(is_name)
            && before.iter().rfind(|token| !is_link(token)).is_some_and(is_noun)
    }

    /// The noun that a type's word stands for where someone has it, and wherever it comes back with "the" or "each".
    fn had_noun(&self, before: &[Token], token: &Token, next: Option<&Token>, seen: &mut Vec<Tag>) -> Option<String> {
        let english = self.english;
        let noun = self.vocabulary.had.get(&token.lower).filter(|_| !next.is_some_and(is_noun))?;
        let is_adjective = |token: &&Token| token.tag == Tag::Word && !english.is_function_word(&token.lower);
        let determiner = before.iter().rfind(|token| !is_adjective(token))?;
        let is_counted = matches!(determiner.tag, Tag::Number { .. }) || english.articles.contains(&determiner.lower);
        let verb = before.iter().rfind(|token| english.is_verb(&token.lower));
        let is_had = is_counted && verb.is_some_and(|verb| english.having.contains(&verb.lower));
        seen.extend(is_had.then(|| token.tag.clone()));
        let is_definite = english.definites.contains(&determiner.lower) || matches!(determiner.tag, Tag::Pronoun(_));
        (is_had || is_definite && seen.contains(&token.tag)).then(|| noun.clone())
    }

    /// "One of them", "Bo has two" and "Cy doesn't have any" go back to the last noun that was counted.
    fn with_omitted_noun(&self, earlier: &[Token], token: &Token, next: Option<&Token>) -> Option<String> {
        let english = self.english;
        let is_number = |token: &Token| matches!(token.tag, Tag::Number { .. });
        let counted = earlier.windows(2).rev().find_map(|pair| match pair[1].tag {
            Tag::Known(Entry::Noun { relation, .. }) if is_number(&pair[0]) => Some(relation),
            _ => None,
        })?;
        let noun = self.vocabulary.relations[counted].plural.replace('_', " ");
        let before = sentence_so_far(earlier, token);
        if let [.., part, of] = before
            && english.belonging.contains(&of.lower)
            && english.wholes.contains(&token.lower)
            && (matches!(part.tag, Tag::Number { value: 1, .. }) || english.distributives.contains(&part.lower))
        {
            return Some(format!("the {noun}"));
        }
        let verb = before.iter().rfind(|token| !english.fillers.contains(&token.lower))?;
        let is_last = next.is_none_or(|next| {
            next.tag == Tag::Mark && next.text != "-" || english.conjunctions.contains(&next.lower) && !is_number(token)
        });
        let amount = if is_number(token) { &token.text } else { english.amounts.get(&token.lower)? };
        (is_last && english.having.contains(&verb.lower)).then(|| format!("{amount} {noun}"))
    }

    /// A noun used as a name is the narrator's: "Coach says…".
    fn with_narrator(&self, before: &[Token], token: &Token, next: Option<&Token>) -> Option<String> {
        let is_determined = before.last().is_some_and(|last| {
            self.is_determiner(last) || matches!(last.tag, Tag::Possessive | Tag::Pronoun(_) | Tag::Number { .. })
        });
        let is_single = matches!(token.tag, Tag::Known(Entry::Noun { plural: false, .. }));
        let my = self.english.pronouns.values().find(|class| class.is_narrator)?.possessive.iter().min()?;
        (is_single && token.text.starts_with(char::is_uppercase) && !is_determined && !next.is_some_and(is_name))
            .then(|| format!("{my} {}", token.lower))
    }

    /// Makes a name of an owner that the packs have no word for, as in "a club has 3 coaches", and returns those names.
    pub fn name_owners(&self, tokens: &mut [Token]) -> Vec<String> {
        let english = self.english;
        let mut names = Vec::new();
        for at in 0..tokens.len() {
            let counts = tokens
                .get(at + 1)
                .is_some_and(|next| matches!(next.tag, Tag::Number { .. }) || english.articles.contains(&next.lower));
            let subject = sentence_so_far(&tokens[..at], &tokens[at]);
            let is_owned = |token: &Token| {
                english.narrator(&token.lower).is_some_and(|class| !class.subject.contains(&token.lower))
            };
            let is_unknown = subject.iter().all(|token| matches!(token.tag, Tag::Word | Tag::Mark) || is_owned(token));
            let is_determined = subject.iter().any(|token| self.is_determiner(token) || is_owned(token));
            let Some(head) =
                subject.last().filter(|head| head.tag == Tag::Word && !english.is_function_word(&head.lower))
            else {
                continue;
            };
            if counts && english.having.contains(&tokens[at].lower) && is_unknown && is_determined {
                let (word, start) = (head.lower.clone(), at - subject.len());
                tokens[start..at].iter_mut().for_each(|token| token.tag = Tag::Word);
                let same = tokens.iter_mut().filter(|token| token.lower == word);
                same.for_each(|token| token.tag = Tag::Name(capitalise(&word)));
                names.push(capitalise(&word));
            }
        }
        names
    }

    /// Who "I" is: the name after "I am" or "my name is", or the one beside a quotation.
    pub fn narrator(&self, tokens: &[Token]) -> Option<String> {
        let english = self.english;
        let name = |token: &Token| if let Tag::Name(name) = &token.tag { Some(name.clone()) } else { None };
        let is_link = |token: &&Token| english.copulas.contains(&token.lower) || english.naming.contains(&token.lower);
        let mut own = (0..tokens.len()).filter(|&at| english.narrator(&tokens[at].lower).is_some());
        let introduced = own.clone().find_map(|at| {
            let after = at + 1 + tokens[at + 1..].iter().take_while(is_link).count();
            let owns = tokens.get(after + 1).is_some_and(|next| next.tag == Tag::Possessive);
            name(tokens.get(after).filter(|_| after > at + 1 && !owns)?)
        });
        let is_quote = |token: &Token| matches!(token.text.as_str(), "\"" | "“" | "”");
        let marks: Vec<usize> = (0..tokens.len()).filter(|&at| is_quote(&tokens[at])).collect();
        // With two quotations there may be two speakers.
        let &[open, close] = &marks[..] else { return introduced };
        let leading = sentence_so_far(&tokens[..open], &tokens[open]).iter().find_map(name);
        let trailing = || tokens[close..].iter().take(4).find_map(name);
        introduced.or_else(|| leading.or_else(trailing).filter(|_| own.all(|at| open < at && at < close)))
    }
}
