//! Groups lexemes by their brackets, so that later passes can look at one level at a time.

use super::lexer::Lexeme;
use super::{Fault, Located};
use crate::diagnostic::Code;

#[derive(Clone, Debug)]
pub(super) enum Branch {
    Leaf(Lexeme),
    Round(Vec<Tree>),
    List(Vec<Tree>),
}

pub(super) type Tree = Located<Branch>;

impl Tree {
    pub fn leaf(&self) -> Option<&Lexeme> {
        match &self.item {
            Branch::Leaf(lexeme) => Some(lexeme),
            _ => None,
        }
    }

    pub fn is(&self, lexeme: &Lexeme) -> bool {
        self.leaf() == Some(lexeme)
    }

    /// The text of an unquoted word.
    pub fn word(&self) -> Option<&str> {
        match self.leaf() {
            Some(Lexeme::Word(word)) => Some(word),
            _ => None,
        }
    }

    pub fn is_word(&self, wanted: &str) -> bool {
        self.word().is_some_and(|word| word.eq_ignore_ascii_case(wanted))
    }

    pub fn is_any_word(&self, wanted: &[&str]) -> bool {
        wanted.iter().any(|word| self.is_word(word))
    }

    /// The text of a word, a quoted name or a number.
    pub fn text(&self) -> Option<String> {
        match self.leaf()? {
            Lexeme::Word(text) | Lexeme::Quoted(text) => Some(text.clone()),
            Lexeme::Number(number) => Some(number.to_string()),
            Lexeme::Literal(literal) => Some(literal.to_string()),
            _ => None,
        }
    }

    pub fn round(&self) -> Option<&[Tree]> {
        match &self.item {
            Branch::Round(inside) => Some(inside),
            _ => None,
        }
    }

    pub fn replaced(&self, lexeme: Lexeme) -> Tree {
        Located { start: self.start, item: Branch::Leaf(lexeme), end: self.end }
    }
}

/// What follows the words of `phrase`, if `trees` begin with them.
pub(super) fn after_phrase<'t>(trees: &'t [Tree], phrase: &str) -> Option<&'t [Tree]> {
    phrase
        .split(' ')
        .try_fold(trees, |rest, word| rest.split_first().filter(|(first, _)| first.is_word(word)).map(|(_, rest)| rest))
}

pub(super) fn split_at_commas(trees: &[Tree]) -> Vec<&[Tree]> {
    trees.split(|tree| tree.is(&Lexeme::Comma)).collect()
}

/// Where a run of trees starts and ends.
pub(super) fn extent(trees: &[Tree]) -> (usize, usize) {
    (trees.first().map_or(0, |tree| tree.start), trees.last().map_or(0, |tree| tree.end))
}

pub(super) fn bracketed(inside: Vec<Tree>) -> Tree {
    let (start, end) = extent(&inside);
    Located { start, item: Branch::Round(inside), end }
}

/// How many more brackets these lexemes open than they close.
pub(super) fn open_brackets(lexemes: &[Located<Lexeme>]) -> isize {
    let change = |lexeme: &Located<Lexeme>| match lexeme.item {
        Lexeme::OpenRound | Lexeme::OpenList => 1,
        Lexeme::CloseRound | Lexeme::CloseList => -1,
        _ => 0,
    };
    lexemes.iter().map(change).sum()
}

pub(super) fn group(lexemes: Vec<Located<Lexeme>>, nesting_limit: usize) -> Result<Vec<Tree>, Fault> {
    let mut open: Vec<(Located<Lexeme>, Vec<Tree>)> = Vec::new();
    let mut level = Vec::new();
    for lexeme in lexemes {
        let Located { start, end, .. } = lexeme;
        match lexeme.item {
            Lexeme::OpenRound | Lexeme::OpenList if open.len() >= nesting_limit => {
                return Err(Fault::too_deep(start, end, nesting_limit));
            }
            Lexeme::OpenRound | Lexeme::OpenList => open.push((lexeme, std::mem::take(&mut level))),
            Lexeme::CloseRound | Lexeme::CloseList => {
                let Some((opening, outer)) = open.pop() else {
                    return Err(
                        Fault::new(Code::Syntax, start, end, "this bracket closes nothing").with_fix("remove it")
                    );
                };
                let inside = std::mem::replace(&mut level, outer);
                let item = match (&opening.item, &lexeme.item) {
                    (Lexeme::OpenRound, Lexeme::CloseRound) => Branch::Round(inside),
                    (Lexeme::OpenList, Lexeme::CloseList) => Branch::List(inside),
                    _ => return Err(unclosed(&opening)),
                };
                level.push(Located { start: opening.start, item, end });
            }
            other => level.push(Located { start, item: Branch::Leaf(other), end }),
        }
    }
    open.last().map_or(Ok(level), |(opening, _)| Err(unclosed(opening)))
}

fn unclosed(opening: &Located<Lexeme>) -> Fault {
    let closing = if opening.item == Lexeme::OpenRound { ')' } else { ']' };
    Fault::new(Code::Syntax, opening.start, opening.end, "this bracket is never closed")
        .with_fix(format!("add `{closing}`"))
}
