//! Splits a line into lexemes. Each symbol has the spellings of prose, programmers, Unicode and LaTeX.

use logos::Logos;
use unicode_normalization::UnicodeNormalization;

use super::ast::Comparison;
use super::{Fault, Located};
use crate::diagnostic::Code;

#[derive(Logos, Clone, Debug, PartialEq)]
#[logos(skip r"[ \t\r\n\u{A0}\u{2000}-\u{200D}\u{202F}\u{2060}\u{3000}\u{FEFF}$`]+")]
#[logos(skip r"\\(left|right|quad|[,;! ])|\*\*")]
pub(super) enum Lexeme {
    /// Any character that is not ASCII starts a word here; `lex` then decides how far the word really goes.
    #[regex(r"[A-Za-z_]|[0-9]+[A-Za-z]|[^\x00-\x7F]", |_| String::new(), priority = 0)]
    Word(String),
    #[regex(r#"["'“”„‘’«]"#, |_| String::new())]
    Quoted(String),
    #[regex(r"[0-9]+(_[0-9]{3})*", |lexer| lexer.slice().replace('_', "").parse().ok())]
    Number(i64),
    #[regex(r"#|//")]
    Comment,
    #[regex(r"[(（]")]
    OpenRound,
    #[regex(r"[)）]")]
    CloseRound,
    #[regex(r"[\[{]|\\\{")]
    OpenList,
    #[regex(r"[\]}]|\\\}")]
    CloseList,
    #[regex(r"[,，]")]
    Comma,
    #[regex(r"[;；]")]
    Semicolon,
    #[regex(r"[:：]")]
    Colon,
    #[token(".")]
    Dot,
    #[regex(r"\.\.\.?|…|\\l?dots")]
    Range,
    #[regex(r"[?？]")]
    Hole,
    #[token("+")]
    Plus,
    #[regex(r"[-–—−]")]
    Minus,
    #[regex(r"[*×·]|\\(times|cdot)")]
    Times,
    #[regex(r"%|\\b?mod")]
    Modulo,
    #[regex(r"[•◦▪‣]")]
    Bullet,
    #[token("|")]
    Bar,
    #[regex(r"={1,3}", |_| Comparison::Equal)]
    #[regex(r"!==?|<>|≠|/=|\\neq?", |_| Comparison::NotEqual)]
    #[regex(r"<|\\lt", |_| Comparison::Less)]
    #[regex(r"<=|≤|⩽|\\le(q|qslant)?", |_| Comparison::AtMost)]
    #[regex(r">|\\gt", |_| Comparison::Greater)]
    #[regex(r">=|≥|⩾|\\ge(q|qslant)?", |_| Comparison::AtLeast)]
    Compare(Comparison),
    #[regex(r"&&?|∧|\\(land|wedge)")]
    And,
    #[regex(r"\|\||∨|\\(lor|vee)")]
    Or,
    #[regex(r"[⊕⊻]|\\(oplus|veebar)")]
    Xor,
    #[regex(r"[!~¬]|\\(neg|lnot)")]
    Not,
    #[regex(r"[-–—]{1,3}>|==?>|[→⇒⟶⟹]|\\(to|implies|[rR]ightarrow)")]
    Arrow,
    #[regex(r"<--?>|<==?>|[↔⇔⟺]|\\(iff|[lL]eftrightarrow)")]
    Iff,
    #[regex(r"∈|\\in")]
    In,
    #[regex(r"∉|\\notin")]
    NotIn,
}

/// A line's lexemes, and its comment.
pub(super) struct Lexed {
    pub lexemes: Vec<Located<Lexeme>>,
    pub comment: Option<String>,
}

/// Lexes `text`, whose first byte is at `offset` in the file.
pub(super) fn lex(text: &str, offset: usize) -> Result<Lexed, Fault> {
    let mut lexemes: Vec<Located<Lexeme>> = Vec::new();
    let mut lexer = Lexeme::lexer(text);
    while let Some(next) = lexer.next() {
        let start = lexer.span().start;
        let rest = &text[start..];
        let fault = |code, length: usize, message| Fault::new(code, offset + start, offset + start + length, message);
        let follows_name = lexemes.last().is_some_and(|last| {
            last.end == offset + start && matches!(last.item, Lexeme::Word(_) | Lexeme::Quoted(_) | Lexeme::CloseRound)
        });
        let matched = lexer.slice().len();
        let (item, length) = match next {
            Ok(Lexeme::Comment) => {
                return Ok(Lexed { lexemes, comment: Some(lexer.remainder().trim().to_owned()) });
            }
            Ok(Lexeme::Word(_)) if word_length(rest) > 0 => {
                let length = word_length(rest);
                (Lexeme::Word(normalised(&rest[..length])), length)
            }
            Ok(Lexeme::Quoted(_)) => match possessive_length(rest).filter(|_| follows_name) {
                Some(length) => (Lexeme::Dot, length),
                None => {
                    quoted(rest).ok_or_else(|| fault(Code::Syntax, matched, "this quote is never closed".into()))?
                }
            },
            Err(()) if rest.starts_with(|first: char| first.is_ascii_digit()) => {
                return Err(fault(Code::IntegerOverflow, matched, "this number does not fit in 64 bits".into()));
            }
            Ok(Lexeme::Word(_)) | Err(()) => {
                let stray = rest.chars().next().unwrap_or_default();
                let fault =
                    fault(Code::Syntax, stray.len_utf8(), format!("`{}` means nothing here", stray.escape_debug()));
                return Err(fault.with_fix(stray_advice(stray)));
            }
            Ok(other) => (other, matched),
        };
        lexer.bump(length - matched);
        lexemes.push(Located { start: offset + start, item, end: offset + start + length });
    }
    Ok(Lexed { lexemes, comment: None })
}

fn stray_advice(stray: char) -> &'static str {
    match stray {
        '/' | '÷' => "there is no division: multiply the other side instead",
        '^' => "write `xor` or `and`, whichever is meant; for a power, multiply",
        '∀' => "write all(x in TYPE: …)",
        '∃' => "write some(x in TYPE: …)",
        _ => "put a name with such characters in double quotes",
    }
}

fn normalised(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
}

pub(super) fn is_word_character(character: char) -> bool {
    character == '_' || character.is_alphanumeric() || unicode_normalization::char::is_combining_mark(character)
}

/// An apostrophe inside a word, as in O'Neil, belongs to it unless it is a possessive.
fn word_length(text: &str) -> usize {
    let continues = |&(index, character): &(usize, char)| {
        is_word_character(character)
            || (matches!(character, '\'' | '’')
                && possessive_length(&text[index..]).is_none()
                && text[index + character.len_utf8()..].starts_with(char::is_alphabetic))
    };
    text.char_indices().find(|place| !continues(place)).map_or(text.len(), |(index, _)| index)
}

/// The length of a leading `'s`, or of the bare apostrophe in `James' seat`.
fn possessive_length(text: &str) -> Option<usize> {
    let after = text.strip_prefix(['\'', '’'])?;
    let rest = after.strip_prefix(['s', 'S']).unwrap_or(after);
    rest.starts_with(char::is_whitespace).then_some(text.len() - rest.len())
}

fn quoted(text: &str) -> Option<(Lexeme, usize)> {
    let opening = text.chars().next()?;
    let body = &text[opening.len_utf8()..];
    let closings: &[char] = match opening {
        '"' => &['"'],
        '«' => &['»'],
        '“' | '”' | '„' => &['”', '“'],
        _ => &['\'', '’'],
    };
    let is_apostrophe = |index: usize, mark: &str| {
        closings.contains(&'\'') && body[index + mark.len()..].starts_with(char::is_alphanumeric)
    };
    let (index, mark) = body.match_indices(closings).find(|&(index, mark)| !is_apostrophe(index, mark))?;
    Some((Lexeme::Quoted(normalised(&body[..index])), opening.len_utf8() + index + mark.len()))
}
