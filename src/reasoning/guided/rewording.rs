//! Applies the rewordings of a `guided.toml` to a text, before it is read.

use super::lexicon::{ANY_NUMBER, Lexicon};
use super::tokens::{LONGEST_PHRASE, Tag, Token, longest, split, tag};
use super::vocabulary::{Entry, Vocabulary};
use crate::english::Words;

/// One sentence's untagged tokens, with each paraphrase put in.
pub(super) fn paraphrase(tokens: Vec<Token>, lexicon: &Lexicon, words: &Words, vocabulary: &Vocabulary) -> Vec<Token> {
    let find = |phrase: &str| vocabulary.paraphrases.get(phrase).or_else(|| lexicon.paraphrases.get(phrase));
    let mut plain = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let ahead = &tokens[at..tokens.len().min(at + LONGEST_PHRASE)];
        let mut numbers = (0..ahead.len()).filter(|&slot| words.number_at(&[ahead[slot].lower.clone()]).is_some());
        let with_slot = |slot: usize| {
            let mut pattern = ahead.to_vec();
            pattern[slot].lower = ANY_NUMBER.to_owned();
            let (replacement, length) = longest(&pattern, find).filter(|&(_, length)| length > slot)?;
            Some((replacement.replace(ANY_NUMBER, &ahead[slot].text), length))
        };
        let exact = || longest(ahead, find).map(|(replacement, length)| (replacement.clone(), length));
        let Some((replacement, length)) = numbers.find_map(with_slot).or_else(exact) else {
            plain.push(tokens[at].clone());
            at += 1;
            continue;
        };
        let mut replacement = split(&replacement, tokens[at].sentence);
        if let Some(first) = replacement.first_mut()
            && !tokens[at].text.starts_with('\'')
        {
            first.gap = tokens[at].gap;
        }
        plain.extend(replacement);
        at += length;
    }
    plain
}

/// Puts the noun that `[had]` gives for a word where someone has it, and wherever it comes back with "the" or "her".
pub(super) fn name_what_is_had(
    tokens: &[Token],
    lexicon: &Lexicon,
    words: &Words,
    vocabulary: &Vocabulary,
) -> Vec<Token> {
    let mut plain = Vec::new();
    let mut seen = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let before = &tokens[tokens.partition_point(|other| other.sentence < token.sentence)..at];
        let is_modifier = tokens.get(at + 1).is_some_and(|next| matches!(next.tag, Tag::Known(Entry::Noun { .. })));
        let determiner = before.iter().rfind(|other| other.tag != Tag::Word || lexicon.is_function_word(&other.lower));
        let (Some(noun), Some(determiner), false) = (vocabulary.had.get(&token.lower), determiner, is_modifier) else {
            plain.push(token.clone());
            continue;
        };
        let is_counted = matches!(determiner.tag, Tag::Number(_)) || lexicon.articles.contains(&determiner.lower);
        let verb = before.iter().rfind(|other| lexicon.is_verb(&other.lower));
        let is_had = is_counted && verb.is_some_and(|verb| lexicon.having.contains(&verb.lower));
        let is_definite = lexicon.definites.contains(&determiner.lower) || matches!(determiner.tag, Tag::Pronoun(_));
        if is_had || is_definite && seen.contains(&&token.tag) {
            seen.push(&token.tag);
            plain.extend(tag(&split(noun, token.sentence), lexicon, words, vocabulary));
        } else {
            plain.push(token.clone());
        }
    }
    plain
}
