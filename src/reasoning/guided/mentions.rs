//! The phrases of a text that speak of someone: names, pronouns, and the pack's nouns with their possessors.

use std::ops::Range;

use super::lexicon::Lexicon;
use super::text::Text;
use super::tokens::{Amount, Tag, Token};
use super::vocabulary::Entry;

/// How many adjectives may stand between a noun and the word that determines it.
const MOST_ADJECTIVES: usize = 3;

#[derive(Clone, Debug)]
pub(super) struct Mention {
    pub kind: Kind,
    /// The whole phrase, possessors included.
    pub span: Range<usize>,
    /// Its own word: the name, the pronoun or the noun.
    pub head: Range<usize>,
    /// The mention that this one is the possessor of.
    pub inside: Option<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    Name(String),
    Pronoun(usize),
    /// "who" or "whose" after a noun.
    Relative,
    Role(Role),
}

/// A noun of the pack: someone, or several, by their relation to an owner.
#[derive(Clone, Debug, Default)]
pub(super) struct Role {
    /// Several where nouns are joined, as in "4 pupils and teachers".
    pub relations: Vec<usize>,
    pub types: Vec<String>,
    pub plural: bool,
    /// The token of the number just before it.
    pub number: Option<usize>,
    /// Whether an adjective narrows it, so that its number is only a lower bound.
    pub narrowed: bool,
    /// The token of the adjective, if there is just one.
    pub adjective: Option<usize>,
    /// Whether it is "only", as in "Ann's only pupil".
    pub sole: bool,
    pub definite: bool,
    pub possessor: Option<usize>,
}

impl Mention {
    pub fn role(&self) -> Option<&Role> {
        match &self.kind {
            Kind::Role(role) => Some(role),
            _ => None,
        }
    }

    pub fn name(&self) -> Option<&str> {
        match &self.kind {
            Kind::Name(name) => Some(name),
            _ => None,
        }
    }
}

/// Every mention, in the order of their heads.
pub(super) fn find(text: &Text, lexicon: &Lexicon) -> Vec<Mention> {
    let mut mentions: Vec<Mention> = Vec::new();
    for (at, token) in text.tokens.iter().enumerate() {
        if mentions.last().is_some_and(|last| at < last.head.end) {
            continue;
        }
        let kind = match &token.tag {
            Tag::Name(name) => Kind::Name(name.clone()),
            Tag::Pronoun(class) => lexicon.pronouns[*class].name.clone().map_or(Kind::Pronoun(*class), Kind::Name),
            Tag::Word if lexicon.relatives.contains(&token.lower) && follows_noun(text, at, &mentions) => {
                Kind::Relative
            }
            Tag::Known(Entry::Noun { .. }) => {
                let mention = role_at(text, lexicon, at, &mentions);
                if let Some(possessor) = mention.role().and_then(|role| role.possessor) {
                    mentions[possessor].inside = Some(mentions.len());
                }
                mentions.push(mention);
                continue;
            }
            _ => continue,
        };
        mentions.push(Mention { kind, span: at..at + 1, head: at..at + 1, inside: None });
    }
    attach_later_possessors(text, lexicon, &mut mentions);
    mentions
}

fn follows_noun(text: &Text, at: usize, earlier: &[Mention]) -> bool {
    let sentence = text.sentence_of(at);
    let is_link = |token: &Token| token.tag == Tag::Mark && token.text != ":" || token.tag == Tag::Word;
    let asks = text.tokens[text.clause_of(at)].last().is_some_and(|last| last.text == "?");
    let after_mention = earlier.last().is_some_and(|last| last.head.start >= sentence.start);
    after_mention && !asks && text.tokens[text.clause_of(at).start..at].iter().all(is_link)
}

fn role_at(text: &Text, lexicon: &Lexicon, at: usize, earlier: &[Mention]) -> Mention {
    let tokens = &text.tokens;
    let noun = |at: usize| match tokens.get(at)?.tag {
        Tag::Known(Entry::Noun { relation, plural }) => Some((relation, plural)),
        _ => None,
    };
    let mut role = Role::default();
    let mut end = at;
    while let Some((relation, plural)) = noun(end) {
        role.relations.push(relation);
        role.plural = plural;
        end += 1;
        let joins = tokens.get(end).is_some_and(|next| next.text == "/" || lexicon.conjunctions.contains(&next.lower));
        if !(plural && joins && noun(end + 1).is_some_and(|(_, plural)| plural)) {
            break;
        }
        end += 1;
    }

    let floor = text.clause_of(at).start;
    let mut start = at;
    let mut adjectives = 0;
    for before in (floor..at).rev() {
        let token = &tokens[before];
        let last_mention = earlier.len().checked_sub(1).map(|last| (last, &earlier[last]));
        let mention_ending = |end: usize| last_mention.filter(|(_, mention)| mention.head.end == end);
        match &token.tag {
            Tag::Known(Entry::Type { name }) if role.number.is_none() => role.types.push(name.clone()),
            Tag::Number(Amount { value, .. }) if role.number.is_none() && (role.plural || *value <= 1) => {
                role.number = Some(before);
            }
            Tag::Word if lexicon.fillers.contains(&token.lower) => {
                role.sole |= lexicon.singles.contains(&token.lower) && adjectives == 0 && !role.plural;
                continue;
            }
            Tag::Word if !lexicon.is_function_word(&token.lower) && role.number.is_none() => {
                adjectives += 1;
                role.adjective = (adjectives == 1).then_some(before);
                if adjectives > MOST_ADJECTIVES {
                    break;
                }
                continue;
            }
            tag => {
                let possessor = match tag {
                    Tag::Possessive => mention_ending(before),
                    Tag::Pronoun(class) if lexicon.pronouns[*class].possessive.contains(&token.lower) => {
                        mention_ending(before + 1)
                    }
                    // A relative is "whose" when its noun follows at once.
                    Tag::Word if before + 1 == at => {
                        mention_ending(before + 1).filter(|(_, mention)| matches!(mention.kind, Kind::Relative))
                    }
                    _ => None,
                };
                role.definite = lexicon.definites.contains(&token.lower);
                if let Some((index, mention)) = possessor {
                    role.possessor = Some(index);
                    start = mention.span.start;
                    role.narrowed |= adjectives > 0;
                } else if role.definite || lexicon.articles.contains(&token.lower) {
                    start = before;
                    role.narrowed |= adjectives > 0;
                }
                break;
            }
        }
        start = before;
        role.narrowed |= adjectives > 0;
    }
    // "One of her pupils" is one pupil.
    if let [.., one, of] = &tokens[floor..start]
        && one.tag == Tag::Number(Amount::exactly(1))
        && lexicon.belonging.contains(&of.lower)
    {
        role.plural = false;
        start -= 2;
    }
    Mention { kind: Kind::Role(role), span: start..end, head: at..end, inside: None }
}

/// Reads "the coach of Ann's team" from the right, so that phrases nest.
fn attach_later_possessors(text: &Text, lexicon: &Lexicon, mentions: &mut [Mention]) {
    for index in (0..mentions.len()).rev() {
        let Mention { span, head, .. } = mentions[index].clone();
        let Some(link) = text.tokens.get(head.end) else { continue };
        let links = lexicon.belonging.contains(&link.lower)
            || lexicon.towards.contains(&link.lower) && copula_before(text, lexicon, span.start).is_some();
        let possessor = mentions.iter().position(|other| other.inside.is_none() && other.span.start == head.end + 1);
        if let (true, Some(possessor)) = (links, possessor) {
            // "A coach with three pupils" is not their coach.
            let is_counted =
                mentions[possessor].role().is_some_and(|role| role.number.is_some() && role.possessor.is_none());
            if is_counted && !lexicon.belonging.contains(&link.lower) {
                continue;
            }
            let end = mentions[possessor].span.end;
            if let Kind::Role(role @ Role { possessor: None, .. }) = &mut mentions[index].kind {
                role.possessor = Some(possessor);
                mentions[index].span.end = end;
                mentions[possessor].inside = Some(index);
            }
        }
    }
}

/// The "is" that makes a predicate of the phrase that starts here.
pub(super) fn copula_before(text: &Text, lexicon: &Lexicon, start: usize) -> Option<usize> {
    let is_skipped = |word: &String| {
        [&lexicon.fillers, &lexicon.negations, &lexicon.articles].iter().any(|list| list.contains(word))
    };
    let is_copula = |at: usize| {
        let token = &text.tokens[at];
        token.tag == Tag::Word && (lexicon.copulas.contains(&token.lower) || token.lower == "'s")
    };
    let before = (text.clause_of(start).start..start).rev();
    before.into_iter().find(|&at| is_copula(at) || !is_skipped(&text.tokens[at].lower)).filter(|&at| is_copula(at))
}
