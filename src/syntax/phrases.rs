//! Turns the inside of a statement into tokens: names of several words, phrases, and the three parts of a triple.

use super::ast::{Choice, Comparison, Function};
use super::lexer::{Lexeme, lex};
use super::numerals::refuse_dashed_range;
use super::token::{Link, LinkKind, Token, reserved};
use super::tree::{Branch, Tree, after_phrase, extent, group, split_at_commas};
use super::{Fault, Located};
use crate::diagnostic::Code;
use crate::english::{BOUNDS, Bound, cardinal, takes_an_object, without_negation};
use crate::values::calendar::Period;

const PHRASES: [(&str, Token); 10] = [
    ("at most one of", Token::Choice(Choice::AtMostOne)),
    ("at least one of", Token::Choice(Choice::AtLeastOne)),
    ("exactly one of", Token::Choice(Choice::One)),
    ("one of", Token::Choice(Choice::One)),
    ("any of", Token::Choice(Choice::Any)),
    ("none of", Token::Choice(Choice::None)),
    ("each of", Token::Each),
    ("all of", Token::Each),
    ("if and only if", Token::Iff),
    ("not in", Token::NotIn),
];

/// Collects the tokens of one statement.
pub(super) struct Tokens<'s> {
    source: &'s str,
    pub tokens: Vec<(usize, Token, usize)>,
}

impl<'s> Tokens<'s> {
    pub fn new(source: &'s str) -> Self {
        Self { source, tokens: Vec::new() }
    }

    pub fn push(&mut self, token: Token, trees: &[Tree]) {
        let (start, end) = extent(trees);
        self.tokens.push((start, token, end));
    }

    fn last(&self) -> Option<&Token> {
        self.tokens.last().map(|(_, token, _)| token)
    }

    fn follows_operand(&self) -> bool {
        self.follows_amount() || matches!(self.last(), Some(Token::Name(_) | Token::Period(_) | Token::CloseList))
    }

    fn follows_amount(&self) -> bool {
        matches!(self.last(), Some(Token::Number(_) | Token::Literal(_) | Token::CloseRound))
    }

    fn written(&self, trees: &[Tree]) -> String {
        let (start, end) = extent(trees);
        self.source.get(start..end).unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn sequence(&mut self, mut trees: &[Tree]) -> Result<(), Fault> {
        refuse_mixed_arrows(trees)?;
        let mut inside_bars = false;
        while let Some(first) = trees.first() {
            let taken = if first.is(&Lexeme::Bar) && (inside_bars || !self.follows_operand()) {
                let marks: &[Token] = if inside_bars {
                    &[Token::CloseRound]
                } else {
                    &[Token::Function(Function::Abs), Token::OpenRound]
                };
                marks.iter().for_each(|mark| self.push(mark.clone(), &trees[..1]));
                inside_bars = !inside_bars;
                1
            } else {
                self.next(trees)?
            };
            trees = &trees[taken..];
        }
        Ok(())
    }

    /// Reads one token or bracket, and says how many trees that took.
    fn next(&mut self, trees: &[Tree]) -> Result<usize, Fault> {
        let first = &trees[0];
        match &first.item {
            Branch::Round(inside) => {
                self.enclosed(first, Token::OpenRound, Token::CloseRound, |own| own.round(inside))?
            }
            Branch::List(inside) => self.enclosed(first, Token::OpenList, Token::CloseList, |own| own.list(inside))?,
            Branch::Leaf(Lexeme::Word(word)) => return self.words(word, trees),
            Branch::Leaf(Lexeme::Number(_)) if trees.get(1).is_some_and(|next| next.is_any_word(&["am", "pm"])) => {
                self.push(Token::Name(self.written(&trees[..2])), &trees[..2]);
                return Ok(2);
            }
            Branch::Leaf(Lexeme::Comma) if trees.get(1).is_some_and(|next| next.is_any_word(&["then", "else"])) => {}
            Branch::Leaf(lexeme) => self.push(lexeme.into(), &trees[..1]),
        }
        Ok(1)
    }

    fn enclosed(
        &mut self,
        tree: &Tree,
        open: Token,
        close: Token,
        inside: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.tokens.push((tree.start, open, tree.start));
        inside(self)?;
        self.tokens.push((self.source.floor_char_boundary(tree.end.saturating_sub(1)), close, tree.end));
        Ok(())
    }

    fn words(&mut self, word: &str, trees: &[Tree]) -> Result<usize, Fault> {
        if self.last() == Some(&Token::Dot) {
            let length = run_length(trees, true);
            self.push(Token::Name(joined(&trees[..length], "_")), &trees[..length]);
            return Ok(length);
        }
        if let Some(period) = Period::from_word(word).filter(|_| self.follows_amount()) {
            self.push(Token::Period(period), &trees[..1]);
            return Ok(1);
        }
        for (phrase, token) in &PHRASES {
            if let Some(rest) = after_phrase(trees, phrase) {
                let length = trees.len() - rest.len();
                self.push(token.clone(), &trees[..length]);
                return Ok(length);
            }
            let precedes_set = trees.get(1).is_some_and(|next| matches!(next.item, Branch::List(_)) || is_number(next));
            if precedes_set && word.replace('_', " ").eq_ignore_ascii_case(phrase) {
                self.push(token.clone(), &trees[..1]);
                return Ok(1);
            }
        }
        if self.follows_operand() && is_infix_word(trees) {
            self.push(if trees[0].is_word("to") { Token::Range } else { Token::Implies }, &trees[..1]);
            return Ok(1);
        }
        let arguments = trees.get(1).and_then(Tree::round);
        if let (Some(function), Some(arguments)) = (Function::from_word(word), arguments) {
            self.push(Token::Function(function), &trees[..1]);
            self.enclosed(&trees[1], Token::OpenRound, Token::CloseRound, |own| {
                let takes_formula =
                    matches!(function, Function::Could | Function::Must | Function::Cannot | Function::Truth);
                let has_binders = arguments.iter().any(|tree| tree.is(&Lexeme::Colon));
                match triple_parts(arguments).filter(|_| takes_formula && !has_binders) {
                    Some(_) => own.next(&trees[1..2]).map(drop),
                    None => own.sequence(arguments),
                }
            })?;
            return Ok(2);
        }
        if let Some(token) = reserved(word) {
            self.push(token, &trees[..1]);
            return Ok(1);
        }
        if let Some(arguments) = arguments {
            return Err(self.unknown_call(word, &trees[..2], arguments));
        }
        let length = run_length(trees, false);
        self.push(Token::Name(joined(&trees[..length], " ")), &trees[..length]);
        Ok(length)
    }

    fn unknown_call(&self, word: &str, call: &[Tree], arguments: &[Tree]) -> Fault {
        let ambiguous = |message: String, fix: String| Fault::over(call, Code::Ambiguous, message).with_fix(fix);
        let parts: Vec<String> = split_at_commas(arguments).iter().map(|part| self.written(part)).collect();
        match (crate::text::nearest(word, Function::names()), parts.as_slice()) {
            _ if word.eq_ignore_ascii_case("either") => ambiguous(
                "`either … or` may or may not allow both".into(),
                "write `F or G` if both may hold, `F xor G` if exactly one does".into(),
            ),
            (Some(function), _) => Fault::over(call, Code::Syntax, format!("there is no function `{word}`"))
                .with_fix(format!("write `{function}(…)`")),
            (None, [first, second]) => ambiguous(
                format!("`{word}({first}, {second})` does not say whose {word} is meant"),
                format!(
                    "write ({first}, {word}, {second}) if {first}'s {word} is {second}, or ({second}, {word}, {first}) for the reverse"
                ),
            ),
            (None, [only]) => ambiguous(
                format!("`{word}({only})` may be a value or a type"),
                format!("write {only}.{word} for a value, or ({only}, is_a, {word}) for a type"),
            ),
            _ => Fault::over(call, Code::Syntax, format!("`{word}` is neither a function nor an operator"))
                .with_fix("join statements with and, or, xor, iff, or if … then"),
        }
    }

    fn round(&mut self, inside: &[Tree]) -> Result<(), Fault> {
        let Some([subject, middle, object]) = triple_parts(inside) else { return self.sequence(inside) };
        let link = link(middle);
        let counts = |verbs: &[&str]| matches!(&link.kind, LinkKind::Relation(name) if verbs.contains(&name.as_str()));
        let (always_counts, may_count) = (counts(&["has"]), counts(&["share"]));
        self.item(subject)?;
        self.push(Token::Comma, middle);
        self.push(Token::Link(link), middle);
        self.push(Token::Comma, middle);
        if (always_counts || may_count) && self.quantity(object)? {
            return Ok(());
        }
        self.item(object)
    }

    fn list(&mut self, inside: &[Tree]) -> Result<(), Fault> {
        let items = split_at_commas(inside);
        for (index, item) in items.iter().enumerate() {
            let is_last = index + 1 == items.len();
            if index > 0 && !(is_last && item.is_empty()) {
                self.push(Token::Comma, if item.is_empty() { inside } else { item });
            }
            let without_and = after_phrase(item, "and").filter(|rest| is_last && index > 0 && !rest.is_empty());
            self.item(without_and.unwrap_or(item))?;
        }
        Ok(())
    }

    /// A whole part of a triple or of a list, where a run of words can only be a name.
    fn item(&mut self, trees: &[Tree]) -> Result<(), Fault> {
        refuse_dashed_range(trees, false)?;
        match trees {
            [only] if only.word().is_some() => self.push(Token::Name(joined(trees, "")), trees),
            [only] if only.is(&Lexeme::Quoted("?".into())) => self.push(Token::Hole, trees),
            [every, rest @ ..] if every.is_word("every") && rest.len() == 1 => {
                self.push(Token::Each, &trees[..1]);
                self.sequence(rest)?;
            }
            [.., of, low, dash, high]
                if of.is_word("of") && dash.is(&Lexeme::Minus) && is_number(low) && is_number(high) =>
            {
                let range = [low.clone(), dash.replaced(Lexeme::Range), high.clone()];
                self.sequence(&[&trees[..trees.len() - 3], &range].concat())?;
            }
            _ if is_plain_name(trees) => self.push(Token::Name(self.written(trees)), trees),
            _ => self.sequence(trees)?,
        }
        Ok(())
    }

    /// Reads `at least 2 female cousins`. Says whether the trees have that shape.
    fn quantity(&mut self, trees: &[Tree]) -> Result<bool, Fault> {
        if let [only] = trees
            && let Some(Lexeme::Quoted(text)) = only.leaf()
        {
            let mut inner = lex(text, 0).and_then(|lexed| group(lexed.lexemes, 0)).unwrap_or_default();
            inner.iter_mut().for_each(|tree| (tree.start, tree.end) = (only.start, only.end));
            return Ok(inner.len() > 1 && self.quantity(&inner)?);
        }
        let worded = BOUNDS.iter().find_map(|(phrase, bound)| Some((comparison(*bound), after_phrase(trees, phrase)?)));
        let (mut bound, rest) = match (worded, trees.first().and_then(Tree::leaf)) {
            (Some(found), _) => found,
            (None, Some(Lexeme::Compare(bound))) => (*bound, &trees[1..]),
            _ => (Comparison::Equal, trees),
        };
        let in_noun = |index: usize| {
            let tree = &rest[index];
            let is_hyphen =
                tree.is(&Lexeme::Minus) && rest[index - 1].end == tree.start && rest[index - 1].word().is_some();
            let is_word = matches!(tree.leaf(), Some(Lexeme::Word(_) | Lexeme::Quoted(_))) && !tree.is_word("mod");
            is_hyphen || (is_word && !rest[index - 1].is(&Lexeme::Dot))
        };
        let mut split = (1..rest.len()).rev().take_while(|&index| in_noun(index)).last().unwrap_or(rest.len());
        let spelt = (1..rest.len().min(12)).rev().find_map(|length| {
            let all_text = rest[..length].iter().all(|tree| tree.text().is_some() || tree.is(&Lexeme::Minus));
            let number =
                if length == 1 && rest[0].is_word("no") { Some(0) } else { cardinal(&joined(&rest[..length], " ")) };
            number.filter(|_| all_text && length >= split && !rest[0].is(&Lexeme::Minus)).map(|number| (length, number))
        });
        let ends_in_operator = |amount: &[Tree]| {
            let last = amount.last().and_then(Tree::leaf);
            matches!(last, Some(Lexeme::Plus | Lexeme::Minus | Lexeme::Times | Lexeme::Divide))
        };
        split = spelt.map_or(split + usize::from(ends_in_operator(&rest[..split])), |(length, _)| length);
        let Some((amount, mut nouns)) = rest.split_at_checked(split).filter(|(_, nouns)| !nouns.is_empty()) else {
            return Ok(false);
        };
        for (phrase, open_bound) in [("or more", Comparison::AtLeast), ("or fewer", Comparison::AtMost)] {
            if let Some(after) = after_phrase(nouns, phrase).filter(|after| !after.is_empty()) {
                (bound, nouns) = (open_bound, after);
            }
        }
        refuse_false_filters(nouns)?;
        refuse_dashed_range(amount, true)?;
        self.push(Token::Bound(bound), trees);
        match spelt {
            Some((_, number)) => self.push(Token::Number(number), amount),
            None => self.sequence(amount)?,
        }
        let alternatives = nouns.split(|tree| tree.is_any_word(&["or", "and"]));
        let located = |tree: &Tree| Some(Located { start: tree.start, item: tree.text()?, end: tree.end });
        let words: Vec<Vec<_>> = alternatives.map(|noun| noun.iter().filter_map(located).collect()).collect();
        if words.iter().any(Vec::is_empty) {
            return Err(Fault::over(nouns, Code::Syntax, "a noun is missing from this count"));
        }
        self.push(Token::Nouns(words), nouns);
        Ok(true)
    }
}

/// `if … then` is looser than `iff`, but by the custom of logic its arrow is tighter.
fn refuse_mixed_arrows(trees: &[Tree]) -> Result<(), Fault> {
    let is_arrow = |tree: &Tree| tree.is(&Lexeme::Arrow) || tree.is_word("implies");
    let is_iff = |tree: &Tree| tree.is(&Lexeme::Iff) || tree.is_word("iff");
    match split_at_commas(trees).into_iter().find(|part| part.iter().any(is_arrow) && part.iter().any(is_iff)) {
        Some(part) => Err(Fault::over(part, Code::Ambiguous, "`->` and `<->` may group in either order")
            .with_fix("put brackets around one of them, as in (F -> G) <-> H or F -> (G <-> H)")),
        None => Ok(()),
    }
}

/// Where any word may name a type, a second amount or a negation must not be taken for one.
fn refuse_false_filters(nouns: &[Tree]) -> Result<(), Fault> {
    let is_amount = |tree: &Tree| tree.is_word("no") || tree.word().and_then(cardinal).is_some();
    if nouns.windows(3).any(|run| run[0].is_any_word(&["or", "and"]) && is_amount(&run[1])) {
        return Err(Fault::over(nouns, Code::Ambiguous, "this count has two amounts")
            .with_fix("write a triple for each, joined by `and` or `or`"));
    }
    if nouns.windows(2).any(|run| run[0].is_any_word(&["non", "not"])) {
        return Err(Fault::over(nouns, Code::Ambiguous, "a count cannot filter by the lack of a type")
            .with_fix("count them all, and count those of the type"));
    }
    Ok(())
}

fn comparison(bound: Bound) -> Comparison {
    match bound {
        Bound::Exactly => Comparison::Equal,
        Bound::AtLeast => Comparison::AtLeast,
        Bound::AtMost => Comparison::AtMost,
        Bound::MoreThan => Comparison::Greater,
        Bound::LessThan => Comparison::Less,
    }
}

fn is_number(tree: &Tree) -> bool {
    matches!(tree.leaf(), Some(Lexeme::Number(_) | Lexeme::Literal(_)))
}

/// `implies` and `to` are operators only between two operands.
fn is_infix_word(trees: &[Tree]) -> bool {
    matches!(trees, [word, next, ..] if word.is_word("implies") || (word.is_word("to") && is_number(next)))
}

fn joined(trees: &[Tree], separator: &str) -> String {
    trees.iter().filter_map(Tree::text).collect::<Vec<_>>().join(separator)
}

/// How many trees make up the name that starts here.
fn run_length(trees: &[Tree], is_relation: bool) -> usize {
    let is_free = |tree: &Tree| tree.word().is_some_and(|word| reserved(word).is_none());
    let capitalised = trees[0].word().is_some_and(|word| word.starts_with(char::is_uppercase));
    let mut length = 1;
    loop {
        length += match &trees[length..] {
            rest if is_infix_word(rest) => return length,
            [word, next, ..] if is_free(word) && next.round().is_some() => return length,
            [word, ..] if is_free(word) => 1,
            [of, word, ..] if of.is_word("of") && is_free(word) && (is_relation || capitalised) => 2,
            [dash, inner, second_dash, word, ..]
                if [dash, second_dash].iter().all(|tree| tree.is(&Lexeme::Minus))
                    && inner.word().is_some_and(|word| reserved(word).is_some())
                    && is_free(word) =>
            {
                4
            }
            _ => return length,
        };
    }
}

/// `Room 12`, `Mary-Jane`, `22 March 1929` or `Sam Hill (actor)`: several lexemes that are no expression.
fn is_plain_name(trees: &[Tree]) -> bool {
    let is_long_word = |tree: &Tree| tree.word().is_some_and(|word| word.chars().count() > 1);
    let capitalised = trees.first().and_then(Tree::word).is_some_and(|word| word.starts_with(char::is_uppercase));
    let fits = |(index, tree): (usize, &Tree)| match &tree.item {
        Branch::Leaf(Lexeme::Number(_) | Lexeme::Literal(_)) => true,
        Branch::Leaf(Lexeme::Word(word)) => {
            let joins = capitalised && index > 0 && tree.is_any_word(&["of", "at"]);
            (reserved(word).is_none() || joins) && !is_infix_word(&trees[index..])
        }
        Branch::Leaf(Lexeme::Minus) => {
            index > 0
                && trees.get(index + 1).is_some_and(|next| {
                    let previous = &trees[index - 1];
                    previous.end == tree.start && tree.end == next.start && is_long_word(previous) && is_long_word(next)
                })
        }
        Branch::Round(inside) => {
            capitalised
                && index > 0
                && trees[index - 1].end < tree.start
                && inside.iter().all(|tree| tree.text().is_some())
        }
        _ => false,
    };
    trees.len() > 1
        && trees.iter().any(|tree| tree.word().is_some())
        && PHRASES.iter().all(|(phrase, _)| after_phrase(trees, phrase).is_none())
        && trees.iter().enumerate().all(fits)
}

/// The three parts of a bracket's inside, if its middle can be a relation.
pub(super) fn triple_parts(inside: &[Tree]) -> Option<[&[Tree]; 3]> {
    let parts: [&[Tree]; 3] = split_at_commas(inside).try_into().ok()?;
    let is_link = match parts[1] {
        [] => false,
        [only] if matches!(only.leaf(), Some(Lexeme::Compare(_) | Lexeme::Hole | Lexeme::In | Lexeme::NotIn)) => true,
        words => words[0].text().is_some() && words.iter().all(|tree| tree.text().is_some() || tree.is(&Lexeme::Minus)),
    };
    is_link.then_some(parts)
}

fn link(middle: &[Tree]) -> Link {
    let plain = |kind| Link { kind, negated: false };
    match middle[0].leaf() {
        Some(Lexeme::Compare(comparison)) => return plain(LinkKind::Compare(*comparison)),
        Some(Lexeme::Hole) => return plain(LinkKind::Relation("?".into())),
        Some(Lexeme::In) => return plain(LinkKind::In),
        Some(Lexeme::NotIn) => return Link { kind: LinkKind::In, negated: true },
        _ => {}
    }
    let text = joined(middle, " ");
    let words: Vec<&str> = text.split([' ', '-']).filter(|word| !word.is_empty()).collect();
    let is = |word: &str, choices: &[&str]| choices.iter().any(|choice| choice.eq_ignore_ascii_case(word));
    // Without a plain "not" or "n't", the words may be the name of a relation of their own, as `cannot attend` is.
    let is_denial = |word: &&str| is(word, &["not"]) || word.to_lowercase().replace('’', "'").ends_with("n't");
    let positive = without_negation(&words).filter(|_| words.iter().take(2).any(is_denial));
    // What an `is` before a noun says depends on the relation, which `graph` knows.
    let after_is = |rest: &[&str]| match rest.join("_") {
        name if takes_an_object(&name) => name,
        name => format!("is {name}"),
    };
    let name = match positive.as_deref().unwrap_or(&words) {
        [] => text.clone(),
        [verb, article] if is(verb, &["is"]) && is(article, &["a", "an"]) => "is_a".to_owned(),
        [verb, article] if is(verb, &["is"]) && is(article, &["the"]) => "is".to_owned(),
        [verb, article, rest @ ..]
            if is(verb, &["is", "are"]) && is(article, &["a", "an", "the"]) && !rest.is_empty() =>
        {
            after_is(rest)
        }
        [verb, rest @ ..] if is(verb, &["is", "are"]) && !rest.is_empty() => after_is(rest),
        words => words.join("_"),
    };
    let kind = match name.to_lowercase().as_str() {
        "in" => LinkKind::In,
        "is_a" | "is_an" | "isa" => LinkKind::Relation("is_a".into()),
        "has" | "have" => LinkKind::Relation("has".into()),
        "is" | "are" => LinkKind::Relation("is".into()),
        "share" | "ordered_by" => LinkKind::Relation(name.to_lowercase()),
        _ => LinkKind::Relation(name),
    };
    Link { kind, negated: positive.is_some() }
}
