//! The tokens that the grammar reads, once spellings and context have been settled.

use super::Located;
use super::ast::{Choice, Comparison, Function, Modality};
use super::lexer::Lexeme;
use crate::values::calendar::Period;
use crate::values::literal::Literal;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    Name(String),
    Number(i64),
    Literal(Literal),
    /// The unit that ends a span.
    Period(Period),
    /// The middle of a triple.
    Link(Link),
    /// What opens a quantity: `at least`, or nothing written.
    Bound(Comparison),
    /// What closes a quantity: alternatives, each a run of words.
    Nouns(Vec<Vec<Located<String>>>),
    Choice(Choice),
    Function(Function),
    Compare(Comparison),
    Option(String),
    Modality(Modality),
    Use,
    Define,
    As,
    Assume,
    Drop,
    Ask,
    Determines,
    Replaces,
    Which,
    Each,
    If,
    Then,
    Else,
    Implies,
    Iff,
    Or,
    Xor,
    And,
    Not,
    In,
    NotIn,
    Range,
    Plus,
    Minus,
    Times,
    Divide,
    Modulo,
    Dot,
    Hole,
    Comma,
    Colon,
    OpenRound,
    CloseRound,
    OpenList,
    CloseList,
    /// A reserved word or a symbol that no rule accepts where it stands.
    Stray,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Link {
    pub kind: LinkKind,
    /// `is not before` and the like.
    pub negated: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum LinkKind {
    Relation(String),
    Compare(Comparison),
    In,
}

const RESERVED: [(&str, Token); 25] = [
    ("use", Token::Stray),
    ("define", Token::Stray),
    ("as", Token::As),
    ("assume", Token::Stray),
    ("drop", Token::Stray),
    ("ask", Token::Stray),
    ("option", Token::Stray),
    ("each", Token::Each),
    ("only", Token::Choice(Choice::Only)),
    ("one", Token::Number(1)),
    ("of", Token::Stray),
    ("at", Token::Stray),
    ("most", Token::Stray),
    ("least", Token::Stray),
    ("any", Token::Stray),
    ("in", Token::In),
    ("not", Token::Not),
    ("and", Token::And),
    ("or", Token::Or),
    ("xor", Token::Xor),
    ("iff", Token::Iff),
    ("if", Token::If),
    ("then", Token::Then),
    ("else", Token::Else),
    ("mod", Token::Modulo),
];

/// The token of a reserved word.
pub(super) fn reserved(word: &str) -> Option<Token> {
    if word.eq_ignore_ascii_case("has") {
        return Some(Token::Stray);
    }
    RESERVED.iter().find(|(spelling, _)| spelling.eq_ignore_ascii_case(word)).map(|(_, token)| token.clone())
}

impl From<&Lexeme> for Token {
    fn from(lexeme: &Lexeme) -> Self {
        match lexeme {
            Lexeme::Word(word) => reserved(word).unwrap_or_else(|| Token::Name(word.clone())),
            Lexeme::Quoted(text) => Token::Name(text.clone()),
            Lexeme::Number(number) => Token::Number(*number),
            Lexeme::Literal(literal) => Token::Literal(*literal),
            Lexeme::Compare(comparison) => Token::Compare(*comparison),
            Lexeme::OpenRound => Token::OpenRound,
            Lexeme::CloseRound => Token::CloseRound,
            Lexeme::OpenList => Token::OpenList,
            Lexeme::CloseList => Token::CloseList,
            Lexeme::Comma => Token::Comma,
            Lexeme::Colon => Token::Colon,
            Lexeme::Dot => Token::Dot,
            Lexeme::Range => Token::Range,
            Lexeme::Hole => Token::Hole,
            Lexeme::Plus => Token::Plus,
            Lexeme::Minus => Token::Minus,
            Lexeme::Times => Token::Times,
            Lexeme::Divide => Token::Divide,
            Lexeme::Modulo | Lexeme::Percent => Token::Modulo,
            Lexeme::And => Token::And,
            Lexeme::Or | Lexeme::Bar => Token::Or,
            Lexeme::Xor => Token::Xor,
            Lexeme::Not => Token::Not,
            Lexeme::Arrow => Token::Implies,
            Lexeme::Iff => Token::Iff,
            Lexeme::In => Token::In,
            Lexeme::NotIn => Token::NotIn,
            Lexeme::Comment | Lexeme::Semicolon | Lexeme::Bullet => Token::Stray,
        }
    }
}
