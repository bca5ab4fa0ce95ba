//! Splits a line into lexemes. Each symbol has the spellings of prose, programmers, Unicode and LaTeX.

use logos::Logos;
use unicode_normalization::UnicodeNormalization;

use super::ast::Comparison;
use super::{Fault, Located};
use crate::diagnostic::Code;
use crate::values::Value;
use crate::values::literal::{self, CURRENCY_SIGNS, Flaw, Literal, split_digits};

#[derive(Logos, Clone, Debug, PartialEq)]
#[logos(skip r"[ \t\r\n\u{A0}\u{2000}-\u{200D}\u{202F}\u{2060}\u{3000}\u{FEFF}$€£¥₹`]+")]
#[logos(skip r"\\(left|right|quad|[,;! ])|\*\*")]
pub(super) enum Lexeme {
    /// Any character that is not ASCII starts a word here; `lex` then decides how far the word really goes.
    #[regex(r"[A-Za-z_]|[0-9]+[A-Za-z]|[^\x00-\x7F]", |_| String::new(), priority = 0)]
    Word(String),
    #[regex(r#"["'“”„‘’«]"#, |_| String::new())]
    Quoted(String),
    #[regex(r"[0-9]+(_[0-9]{3})*", |lexer| lexer.slice().replace('_', "").parse().ok())]
    Number(i64),
    Literal(Literal),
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
    #[regex(r"[/÷]|\\div")]
    Divide,
    #[regex(r"\\b?mod")]
    Modulo,
    /// A percentage's sign, or `mod` between two operands.
    #[regex(r"\\?%")]
    Percent,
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
#[derive(Default)]
pub(super) struct Lexed {
    pub lexemes: Vec<Located<Lexeme>>,
    pub comment: Option<String>,
    /// Where the comment starts, if it does with `//`.
    pub slashes: Option<usize>,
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
                let slashes = rest.starts_with('/').then_some(offset + start);
                return Ok(Lexed { lexemes, comment: Some(lexer.remainder().trim().to_owned()), slashes });
            }
            Ok(Lexeme::Number(number)) => {
                let is_money = text[..start].trim_end_matches([' ', '-']).ends_with(CURRENCY_SIGNS);
                numeral(rest, is_money, &lexemes, offset + start)?.unwrap_or((Lexeme::Number(number), matched))
            }
            Ok(Lexeme::Word(_)) if word_length(rest) > 0 => {
                let length = title_length(rest).unwrap_or_else(|| word_length(rest));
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
    Ok(Lexed { lexemes, comment: None, slashes: None })
}

/// Reads what starts with digits and is more than a plain integer. `start` is its place in the file.
fn numeral(
    text: &str,
    is_money: bool,
    before: &[Located<Lexeme>],
    start: usize,
) -> Result<Option<(Lexeme, usize)>, Fault> {
    let (digits, rest) = split_digits(text);
    if !rest.starts_with(['-', '/', ':', '.', ',']) {
        return Ok(None);
    }
    let fault = |code, length: usize, message: &str| {
        Fault::new(code, start, start + length, format!("`{}` {message}", crate::text::shortened(&text[..length], 40)))
    };
    // In `x in 1..3:10 > x` and `option 1:10`, the colon is the statement's own.
    let colon_separates = match before {
        [.., low, range] if range.item == Lexeme::Range => matches!(low.item, Lexeme::Number(_)),
        [.., Located { item: Lexeme::Word(word), .. }] => word.eq_ignore_ascii_case("option"),
        _ => false,
    };
    let scanned = literal::scan_date(text).or_else(|| literal::scan_time(text).filter(|_| !colon_separates));
    if let Some(length) = loose_date_length(text).filter(|_| scanned.is_none()) {
        return Err(fault(Code::Ambiguous, length, "may be a date or a calculation")
            .with_fix("write a date as 2024-01-15, or put spaces around the operators"));
    }
    let group = rest.strip_prefix(',').map(|rest| split_digits(rest).0);
    if !is_money && group.is_some_and(|group| group.len() == 3 && group.starts_with('0')) {
        return Err(fault(Code::Ambiguous, digits.len() + ",000".len(), "may be one number or two")
            .with_fix("leave the comma out of a number, or put a space after it"));
    }
    let Some((read, length)) = scanned.or_else(|| literal::scan_number(text, is_money)) else { return Ok(None) };
    let unit = text[length..].starts_with(is_word_character).then(|| word_length(&text[length..]));
    Ok(Some(match (read, unit) {
        (_, Some(unit)) => (Lexeme::Word(normalised(&text[..length + unit])), length + unit),
        (Ok(Literal { value: Value::Number(number), places: 0, .. }), _) => (Lexeme::Number(number), length),
        (Ok(literal), _) => (Lexeme::Literal(literal), length),
        (Err(Flaw::TooPrecise), _) => return Err(fault(Code::IntegerOverflow, length, "has too many digits")),
        (Err(Flaw::NoSuchDate), _) => return Err(fault(Code::Syntax, length, "is not on the calendar")),
        (Err(Flaw::NoSuchTime), _) => return Err(fault(Code::Syntax, length, "is not a time of day")),
    }))
}

/// The length of a leading `1/2/2024`, `2024-1-15`, `15/01/24` or `2024-06`, which would pass for arithmetic.
fn loose_date_length(text: &str) -> Option<usize> {
    let (first, rest) = split_digits(text);
    let mark = rest.chars().next().filter(|mark| matches!(mark, '-' | '/'))?;
    let (second, rest) = split_digits(&rest[1..]);
    let third = rest.strip_prefix(mark).map_or("", |rest| split_digits(rest).0);
    let is_padded = |part: &str| part.len() == 2 && part.starts_with('0');
    let is_date = match [first, second, third].map(str::len) {
        [4, 1..=2, 1..=2] | [1..=2, 1..=2, 4] => true,
        [1..=2, 1..=2, 2] if mark == '/' => true,
        _ => [first, second].into_iter().any(is_padded) && !second.is_empty() && !rest.starts_with([':', '.']),
    };
    is_date.then(|| text.len() - rest.len() + if third.is_empty() { 0 } else { 1 + third.len() })
}

fn stray_advice(stray: char) -> &'static str {
    match stray {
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

/// The full stop in `Mr. Ito` belongs to the title, and starts no path.
fn title_length(text: &str) -> Option<usize> {
    let (word, rest) = text.split_at(word_length(text));
    let name = rest.strip_prefix(". ")?.trim_start();
    (crate::english::TITLES.contains(&word) && name.starts_with(char::is_uppercase)).then_some(word.len() + 1)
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
