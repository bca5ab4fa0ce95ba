//! Turns a line into the tokens of its statements: bullets, labels, opening words and trailing punctuation.

use super::ast::Modality;
use super::lexer::Lexeme;
use super::phrases::{Tokens, triple_parts};
use super::token::{Token, reserved};
use super::tree::{Branch, Tree, after_phrase, bracketed};
use super::{Fault, Located};
use crate::diagnostic::Code;

const OPENING_WORDS: [&str; 6] = ["use", "define", "assume", "drop", "ask", "option"];

/// Each way of asking, with whether it means `must` and whether it means `true`.
const MODALITIES: [(&str, bool, bool); 12] = [
    ("could be true", false, true),
    ("can be true", false, true),
    ("may be true", false, true),
    ("could be false", false, false),
    ("can be false", false, false),
    ("must be true", true, true),
    ("cannot be false", true, true),
    ("must be false", true, false),
    ("cannot be true", true, false),
    ("can't be true", true, false),
    ("can not be true", true, false),
    ("must not be true", true, false),
];

/// Whether a leading dash can only be a bullet, since what follows cannot be negated.
pub(super) fn starts_with_sure_bullet(lexemes: &[Located<Lexeme>]) -> bool {
    let items: Vec<&Lexeme> = lexemes.iter().map(|lexeme| &lexeme.item).collect();
    let stands_apart = matches!(lexemes, [dash, next, ..] if dash.end < next.start);
    let mut before_brackets = items.iter().take_while(|item| !matches!(item, Lexeme::OpenRound | Lexeme::OpenList));
    match items.as_slice() {
        [Lexeme::Minus, Lexeme::Word(_), Lexeme::Colon, ..] => true,
        [Lexeme::Minus, Lexeme::OpenList, ..] => stands_apart,
        // A triple without its brackets.
        [Lexeme::Minus, first, ..]
            if stands_apart
                && !matches!(first, Lexeme::Number(_) | Lexeme::Literal(_))
                && before_brackets.any(|item| **item == Lexeme::Comma) =>
        {
            true
        }
        [Lexeme::Minus, Lexeme::Word(word), rest @ ..] => {
            let quantifies = ["all", "some", "none"].iter().any(|name| name.eq_ignore_ascii_case(word));
            reserved(word).is_some() || (quantifies && rest.first() == Some(&&Lexeme::OpenRound))
        }
        [Lexeme::Minus, Lexeme::OpenRound, rest @ ..] => {
            let mut depth = 1;
            let mut inside = rest.iter().map_while(|item| {
                depth += isize::from(**item == Lexeme::OpenRound) - isize::from(**item == Lexeme::CloseRound);
                (depth > 0).then_some((depth, *item))
            });
            inside.any(|(depth, item)| depth == 1 && *item == Lexeme::Comma)
        }
        _ => false,
    }
}

/// How many lexemes at the start of a line are a bullet or an item number.
pub(super) fn bullet_length(lexemes: &[Located<Lexeme>], dashes_are_bullets: bool) -> usize {
    let items: Vec<&Lexeme> = lexemes.iter().take(3).map(|lexeme| &lexeme.item).collect();
    match items.as_slice() {
        [Lexeme::Bullet | Lexeme::Times | Lexeme::Plus, ..] => 1,
        [Lexeme::Minus, ..] if dashes_are_bullets => 1,
        [Lexeme::Number(_), Lexeme::CloseRound, _] => 2,
        [Lexeme::Number(_), Lexeme::Dot, Lexeme::OpenRound] => 2,
        [Lexeme::Number(_), Lexeme::Dot, _] if lexemes[1].end < lexemes[2].start => 2,
        _ => 0,
    }
}

/// Splits off `s3:`, `s1, s2:` or `[s3]`.
pub(super) fn split_labels(trees: &[Tree]) -> (Vec<String>, &[Tree]) {
    let is_numbered = |word: &str| {
        word.starts_with(char::is_alphabetic)
            && word.len() > 1
            && word.chars().skip(1).all(|digit| digit.is_ascii_digit())
    };
    let opens = trees.first().is_some_and(|first| first.is_any_word(&OPENING_WORDS));
    if let Some(colon) = trees.iter().position(|tree| tree.is(&Lexeme::Colon)).filter(|_| !opens) {
        let parts = trees[..colon].split(|tree| tree.is(&Lexeme::Comma) || tree.is(&Lexeme::Plus));
        let label = |part: &[Tree]| match part {
            [Located { item: Branch::List(inside) | Branch::Round(inside), .. }] if inside.len() == 1 => {
                inside[0].text()
            }
            [only] => only.text(),
            _ => None,
        };
        if let Some(labels) = parts.map(label).collect() {
            return (labels, &trees[colon + 1..]);
        }
    }
    if let [first, next, ..] = trees
        && (next.round().is_some() || next.word().is_some_and(|word| !word.eq_ignore_ascii_case("in")))
    {
        let label = match &first.item {
            Branch::List(inside) if inside.len() == 1 => inside[0].word(),
            _ => first.word().filter(|_| next.round().and_then(triple_parts).is_some()),
        };
        if let Some(label) = label.filter(|label| is_numbered(label)) {
            return (vec![label.to_owned()], &trees[1..]);
        }
    }
    (Vec::new(), trees)
}

/// The statements of a line. A semicolon ends one, except within an option or a supposition.
pub(super) fn split_statements(trees: &[Tree]) -> Vec<&[Tree]> {
    let is_whole = trees.first().is_some_and(|first| first.is_any_word(&["option", "assume"]));
    let parts = trees.split(|tree| !is_whole && tree.is(&Lexeme::Semicolon));
    parts.map(without_trailing_punctuation).filter(|part| !part.is_empty()).collect()
}

fn without_trailing_punctuation(mut trees: &[Tree]) -> &[Tree] {
    while let [rest @ .., last] = trees
        && matches!(last.leaf(), Some(Lexeme::Comma | Lexeme::Semicolon | Lexeme::Dot))
    {
        trees = rest;
    }
    trees
}

fn skip<'t>(trees: &'t [Tree], marks: &[Lexeme]) -> &'t [Tree] {
    let length = trees.iter().take_while(|tree| marks.iter().any(|mark| tree.is(mark))).count();
    &trees[length..]
}

pub(super) fn tokenise(trees: &[Tree], tokens: &mut Tokens<'_>) -> Result<(), Fault> {
    let (head, rest) = trees.split_at(1);
    let rest = skip(rest, &[Lexeme::Colon]);
    match head[0].word().map(str::to_lowercase).as_deref() {
        Some("use") => names(Token::Use, head, rest, tokens),
        Some("drop") => names(Token::Drop, head, rest, tokens),
        Some("define") => {
            tokens.push(Token::Define, head);
            return tokens.sequence(rest);
        }
        Some("assume") => {
            tokens.push(Token::Assume, head);
            return body(rest, tokens);
        }
        Some("ask") => return ask(head, rest, tokens),
        Some("option") => return option(head, rest, tokens),
        _ => match trees {
            [Located { item: Branch::List(inside), .. }] if triple_parts(inside).is_some() => {
                return body(inside, tokens);
            }
            _ => return body(trees, tokens),
        },
    }
    Ok(())
}

/// An opening word and a list of names, with or without commas.
fn names(opening: Token, head: &[Tree], rest: &[Tree], tokens: &mut Tokens<'_>) {
    tokens.push(opening, head);
    let inside = match rest {
        [Located { item: Branch::List(inside) | Branch::Round(inside), .. }] => inside,
        _ => rest,
    };
    let mut follows_hyphen = false;
    for tree in inside.iter().filter(|tree| !tree.is(&Lexeme::Comma) && !tree.is_word("and")) {
        match (tokens.tokens.last_mut(), tree.text()) {
            (Some((_, Token::Name(name), end)), Some(text)) if follows_hyphen => {
                (*name, *end) = (format!("{name}_{text}"), tree.end)
            }
            (_, Some(text)) => tokens.push(Token::Name(text), std::slice::from_ref(tree)),
            (_, None) if tree.is(&Lexeme::Minus) => {}
            (_, None) => tokens.push(Token::Stray, std::slice::from_ref(tree)),
        }
        follows_hyphen = tree.is(&Lexeme::Minus);
    }
}

/// Reads `which could be true except` and its like.
pub(super) fn modality(words: &str) -> Option<Modality> {
    let words = words.replace('_', " ").replace('’', "'").to_lowercase();
    let words = words.strip_prefix("which ").unwrap_or(&words);
    let (words, except) = words.strip_suffix(" except").map_or((words, false), |words| (words, true));
    MODALITIES.iter().find(|(phrase, ..)| *phrase == words).map(|&(_, must, truth)| Modality { must, truth, except })
}

fn ask(head: &[Tree], rest: &[Tree], tokens: &mut Tokens<'_>) -> Result<(), Fault> {
    tokens.push(Token::Ask, head);
    let rest = match rest {
        [start @ .., before, last] if last.is(&Lexeme::Hole) && ends_an_operand(before) => &rest[..=start.len()],
        _ => rest,
    };
    let spaced: Option<Vec<&str>> = rest.iter().filter(|tree| !tree.is(&Lexeme::Comma)).map(Tree::word).collect();
    let words = spaced.unwrap_or_default().join(" ");
    if let Some(modality) = modality(&words) {
        tokens.push(Token::Modality(modality), rest);
    } else if words.eq_ignore_ascii_case("which") {
        tokens.push(Token::Which, rest);
    } else if let Some(relations) = after_phrase(rest, "determines") {
        names(Token::Determines, &rest[..1], relations, tokens);
    } else if let Some(labels) = after_phrase(rest, "replaces") {
        names(Token::Replaces, &rest[..1], labels, tokens);
    } else if let Some(triple) = relation_question(rest) {
        return tokens.sequence(&[triple]);
    } else {
        return body(rest, tokens);
    }
    Ok(())
}

/// `x is the ? of y` has the order of "What is x to y?", and means `(y, ?, x)`. It may be written as a triple.
fn relation_question(trees: &[Tree]) -> Option<Tree> {
    let inside = match trees {
        [only] => only.round()?,
        _ => trees,
    };
    let hole = inside.iter().position(|tree| tree.is(&Lexeme::Hole))?;
    let verb = inside[..hole].iter().rposition(|tree| tree.is_word("is"))?;
    let has_only_article = inside[verb + 1..hole].iter().all(|tree| tree.is_any_word(&["the", "a", "an"]));
    let after = &inside[hole + 1..];
    let owner = skip(after_phrase(after, "of").or_else(|| after_phrase(after, "to"))?, &[Lexeme::Comma]);
    let described = without_trailing_punctuation(&inside[..verb]);
    let comma = [inside[hole].replaced(Lexeme::Comma)];
    let item = Branch::Round([owner, &comma, &inside[hole..=hole], &comma, described].concat());
    let is_whole = has_only_article && !owner.is_empty() && !described.is_empty();
    is_whole.then(|| Located { start: trees[0].start, item, end: trees[trees.len() - 1].end })
}

fn ends_an_operand(tree: &Tree) -> bool {
    tree.leaf().is_none() || (tree.text().is_some() && tree.word().is_none_or(|word| reserved(word).is_none()))
}

fn option(head: &[Tree], rest: &[Tree], tokens: &mut Tokens<'_>) -> Result<(), Fault> {
    let label = rest.first().and_then(|first| match &first.item {
        Branch::Round(inside) | Branch::List(inside) if inside.len() == 1 => inside[0].text(),
        _ => first.text(),
    });
    let Some(label) = label else {
        return Err(Fault::over(head, Code::Syntax, "this option has no label").with_fix("write `option A: …`"));
    };
    tokens.push(Token::Option(label), &[head[0].clone(), rest[0].clone()]);
    let rest = skip(&rest[1..], &[Lexeme::Colon, Lexeme::Dot]);
    let is_bare_list = rest.iter().any(|tree| tree.is(&Lexeme::Comma))
        && rest.split(|tree| tree.is(&Lexeme::Comma)).all(|part| matches!(part, [only] if only.text().is_some()));
    if is_bare_list {
        let Located { start, end, .. } = bracketed(rest.to_vec());
        return tokens.sequence(&[Located { start, item: Branch::List(rest.to_vec()), end }]);
    }
    body(rest, tokens)
}

/// A formula or term, which may be a triple with no brackets, an arrow, or several claims between commas.
fn body(trees: &[Tree], tokens: &mut Tokens<'_>) -> Result<(), Fault> {
    if let Some(triple) = arrow_triple(trees) {
        return tokens.sequence(&[triple]);
    }
    if triple_parts(trees).is_some() {
        return tokens.sequence(&[bracketed(trees.to_vec())]);
    }
    let is_separator = |index: usize| {
        let before_keyword = trees.get(index + 1).is_some_and(|next| next.is_any_word(&["then", "else"]));
        matches!(trees[index].leaf(), Some(Lexeme::Comma | Lexeme::Semicolon)) && !before_keyword
    };
    let Some(first_separator) = (0..trees.len()).find(|&index| is_separator(index)) else {
        return tokens.sequence(trees);
    };
    let is_looser_than_and = |tree: &Tree| {
        tree.is_any_word(&["if", "or", "xor", "iff", "implies"])
            || matches!(tree.leaf(), Some(Lexeme::Or | Lexeme::Xor | Lexeme::Iff | Lexeme::Arrow))
    };
    if trees.iter().any(is_looser_than_and) {
        let message = "this comma may join two parts of one formula, or start a new statement";
        let fault = Fault::over(&trees[first_separator..=first_separator], Code::Ambiguous, message);
        return Err(fault.with_fix("write `and`, `or` or `then` in its place, or put each statement on its own line"));
    }
    let joined = (0..trees.len()).filter_map(|index| match (is_separator(index), trees.get(index + 1)) {
        (true, Some(next)) if next.is_word("and") => None,
        (true, _) => Some(trees[index].replaced(Lexeme::And)),
        (false, _) => Some(trees[index].clone()),
    });
    tokens.sequence(&joined.collect::<Vec<_>>())
}

/// Reads `(a) -[r]-> (b)`, `a --r--> b` and `a -> r -> b`.
fn arrow_triple(trees: &[Tree]) -> Option<Tree> {
    let arrow = trees.iter().rposition(|tree| tree.is(&Lexeme::Arrow))?;
    let opening = trees[..arrow].iter().position(|tree| tree.is(&Lexeme::Minus) || tree.is(&Lexeme::Arrow))?;
    let unwrapped = |part: &[Tree]| match part {
        [only] => only.round().unwrap_or(part).to_vec(),
        _ => part.to_vec(),
    };
    let relation = match skip(&trees[opening + 1..arrow], &[Lexeme::Minus]) {
        [Located { item: Branch::List(inside), .. }] => skip(inside, &[Lexeme::Colon]),
        words => words,
    };
    let subject = unwrapped(&trees[..opening]);
    let is_term = |tree: &Tree| tree.text().is_some() || tree.is(&Lexeme::Dot) || matches!(tree.item, Branch::List(_));
    let comma = [trees[arrow].replaced(Lexeme::Comma)];
    let inside = [&subject, &comma[..], relation, &comma, &unwrapped(&trees[arrow + 1..])].concat();
    let is_triple = !subject.is_empty() && subject.iter().all(is_term) && triple_parts(&inside).is_some();
    is_triple.then(|| Located { start: trees[0].start, item: Branch::Round(inside), end: trees[trees.len() - 1].end })
}
