//! What the start of a line shows, even if the rest does not parse: its labels, its role, and whether it is prose.

use super::ast::{Ask, ExprKind, Function, StatementKind};
use super::lexer::{self, Lexed, Lexeme};
use super::statement::{bullet_length, split_labels};
use super::token::reserved;
use super::tree::{self, Tree};
use super::{Located, is_fence};

/// Labels and an opening word lie within this many lexemes.
const LONGEST_OPENING: usize = 32;

/// What a line is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Comment,
    Use,
    Define,
    Claim,
    /// `assume`, `drop` or `ask`.
    Question,
    /// An option, with its label.
    Option(String),
}

impl Role {
    pub(super) fn of(statement: &StatementKind) -> Self {
        match statement {
            StatementKind::Use(_) => Self::Use,
            StatementKind::Define { .. } => Self::Define,
            StatementKind::Claim(_) => Self::Claim,
            StatementKind::Assume(_) | StatementKind::Drop(_) | StatementKind::Ask(_) => Self::Question,
            StatementKind::Option { label, .. } => Self::Option(label.clone()),
        }
    }

    pub fn is_of_question(&self) -> bool {
        matches!(self, Self::Question | Self::Option(_))
    }
}

pub(super) struct Opening {
    /// The bytes taken by a dash that is a bullet. In another document it might be a minus sign.
    pub dash_length: usize,
    pub labels: Vec<String>,
    pub role: Role,
    /// What follows the labels.
    body: Vec<Located<Lexeme>>,
}

impl Opening {
    /// A blank line and a fence have none.
    pub fn of(line: &str, dashes_are_bullets: bool) -> Option<Self> {
        let lexed = lexer::lex(if is_fence(line) { "" } else { line }, 0);
        let is_whole = lexed.is_ok();
        let Lexed { mut lexemes, comment, .. } = lexed.or_else(|fault| lexer::lex(&line[..fault.start()], 0)).ok()?;
        let bullet: Vec<_> = lexemes.drain(..bullet_length(&lexemes, dashes_are_bullets)).collect();
        let dash_length = match bullet.as_slice() {
            [Located { item: Lexeme::Minus, end, .. }] => line.len() - line[*end..].trim_start().len(),
            _ => 0,
        };
        if lexemes.is_empty() && is_whole {
            return comment.map(|_| Self { dash_length, labels: Vec::new(), role: Role::Comment, body: lexemes });
        }

        let trees = balanced_start(&lexemes);
        let (labels, rest) = split_labels(&trees);
        let labels_end = tree::extent(&trees[..trees.len() - rest.len()]).1;
        lexemes.retain(|lexeme| lexeme.start >= labels_end);
        let role = match rest.first().and_then(Tree::word).map(str::to_lowercase).as_deref() {
            Some("use") => Role::Use,
            Some("define") => Role::Define,
            Some("assume" | "drop" | "ask") => Role::Question,
            Some("option") => Role::Option(lexemes.iter().skip(1).find_map(word).unwrap_or_default().to_owned()),
            _ => Role::Claim,
        };
        Some(Self { dash_length, labels, role, body: lexemes })
    }

    /// Whether the line, which parsed as `statement` or not at all, is in the graph language rather than in English.
    pub fn is_notation(&self, statement: Option<&StatementKind>) -> bool {
        // A sentence of prose starts with a capital.
        let is_lower_case = self.body.first().and_then(word).is_some_and(|first| first.starts_with(char::is_lowercase));
        match statement {
            _ if is_lower_case && self.role.is_of_question() => true,
            Some(StatementKind::Use(_)) => is_lower_case,
            Some(StatementKind::Ask(ask)) if !matches!(ask, Ask::Value(_)) => true,
            Some(StatementKind::Claim(claim)) if claim.depth == 1 || matches!(claim.kind, ExprKind::List(_)) => false,
            Some(_) => self.has_symbols(),
            None => self.starts_as_formula(),
        }
    }

    fn has_symbols(&self) -> bool {
        self.body.windows(2).any(|pair| match pair[0].item {
            Lexeme::OpenRound | Lexeme::OpenList | Lexeme::Compare(_) | Lexeme::Arrow => true,
            Lexeme::Dot => pair[0].end == pair[1].start && word(&pair[1]).is_some(),
            _ => false,
        })
    }

    fn starts_as_formula(&self) -> bool {
        let is_keyword = |word: &str| reserved(word).is_some() || Function::from_word(word).is_some();
        let after_option = if matches!(self.role, Role::Option(_)) { 3 } else { 0 };
        let rest = self.body.iter().skip(after_option).skip_while(|lexeme| word(lexeme).is_some_and(is_keyword));
        let items: Vec<&Lexeme> = rest.map(|lexeme| &lexeme.item).collect();
        let compares = items.iter().any(|item| matches!(item, Lexeme::Compare(_)));
        match items.as_slice() {
            [Lexeme::OpenRound, ..] => compares || items.contains(&&Lexeme::Comma),
            [_, Lexeme::Dot, ..] => compares,
            _ => false,
        }
    }
}

fn word(lexeme: &Located<Lexeme>) -> Option<&str> {
    match &lexeme.item {
        Lexeme::Word(word) => Some(word),
        _ => None,
    }
}

/// The longest start whose brackets match, and then an empty pair in place of the rest.
fn balanced_start(lexemes: &[Located<Lexeme>]) -> Vec<Tree> {
    let group = |length: usize| tree::group(lexemes[..length].to_vec(), LONGEST_OPENING).ok();
    let mut trees = (0..=lexemes.len().min(LONGEST_OPENING)).rev().find_map(group).unwrap_or_default();
    trees.push(tree::bracketed(Vec::new()));
    trees
}
