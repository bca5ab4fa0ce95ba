//! Settles the marks between numbers that have two readings: `%`, `//` and a dash.

use super::ast::{Arithmetic, Expr, ExprKind, Function};
use super::lexer::Lexeme;
use super::token::{Token, reserved};
use super::tree::Tree;
use super::{Fault, Located};
use crate::diagnostic::Code;
use crate::values::Value;
use crate::values::literal::Literal;

pub(super) fn literal_of(lexeme: &Lexeme) -> Option<Literal> {
    match lexeme {
        Lexeme::Number(number) => Some(Value::Number(*number).into()),
        Lexeme::Literal(literal) => Some(*literal),
        _ => None,
    }
}

/// Makes each `%` after a number part of it, unless an operand follows.
pub(super) fn join_percentages(lexemes: Vec<Located<Lexeme>>) -> Result<Vec<Located<Lexeme>>, Fault> {
    if lexemes.iter().all(|lexeme| lexeme.item != Lexeme::Percent) {
        return Ok(lexemes);
    }
    let mut joined: Vec<Located<Lexeme>> = Vec::new();
    for (index, sign) in lexemes.iter().enumerate() {
        let before = joined.last_mut().filter(|_| sign.item == Lexeme::Percent);
        let number = before
            .and_then(|number| Some((literal_of(&number.item).filter(|literal| literal.size().is_some())?, number)));
        match number {
            Some((literal, number)) if !literal.is_percentage && !is_modulo(number, sign, lexemes.get(index + 1))? => {
                let fault = || Fault::new(Code::IntegerOverflow, number.start, sign.end, "this has too many digits");
                (number.item, number.end) = (Lexeme::Literal(literal.percent().ok_or_else(fault)?), sign.end);
            }
            _ => joined.push(sign.clone()),
        }
    }
    Ok(joined)
}

fn is_modulo(number: &Located<Lexeme>, sign: &Located<Lexeme>, next: Option<&Located<Lexeme>>) -> Result<bool, Fault> {
    let (Some(next), is_attached) = (next, number.end == sign.start) else { return Ok(false) };
    Ok(match &next.item {
        Lexeme::Number(_) | Lexeme::Literal(_) | Lexeme::Quoted(_) | Lexeme::OpenRound => true,
        Lexeme::Word(word) if ["to", "implies"].iter().any(|infix| infix.eq_ignore_ascii_case(word)) => false,
        Lexeme::Word(word) => matches!(reserved(word), None | Some(Token::Number(_))),
        Lexeme::Minus if is_attached && sign.end == next.start => {
            return Err(Fault::new(Code::Ambiguous, number.start, next.end, "this `%` may be a percentage or `mod`")
                .with_fix("put a space after a percentage, write `..` for a range, or write `mod`"));
        }
        Lexeme::Minus | Lexeme::Bar => !is_attached,
        _ => false,
    })
}

/// Refuses `2-3` where it is all of a count or of a triple's part, since a range is the likelier meaning.
pub(super) fn refuse_dashed_range(trees: &[Tree], is_count: bool) -> Result<(), Fault> {
    let [low, dash, high] = trees else { return Ok(()) };
    let number = |tree: &Tree| literal_of(tree.leaf()?);
    let Some((low_end, high_end)) = number(low).zip(number(high)) else { return Ok(()) };
    let is_tight = low.end == dash.start && dash.end == high.start;
    let rises = low_end.value.amount().map(|low| low.size) < high_end.value.amount().map(|high| high.size);
    if !(dash.is(&Lexeme::Minus) && rises && (is_tight || is_count)) {
        return Ok(());
    }
    let fix = match is_count {
        true => format!("write two counts, `at least {low_end}` and `at most {high_end}`"),
        false => {
            format!("write `one of {low_end}..{high_end}` for one value among them, or put spaces around a minus sign")
        }
    };
    Err(Fault::over(trees, Code::Ambiguous, "this dash may mark a range or a subtraction").with_fix(fix))
}

/// Whether what follows `//` could be a calculation, and not the words of a comment.
pub(super) fn is_wordless(lexemes: &[Located<Lexeme>], source: &str) -> bool {
    let is_name = |lexeme: &Located<Lexeme>| matches!(&lexeme.item, Lexeme::Word(word) if reserved(word).is_none());
    let is_possessive =
        |lexeme: &Located<Lexeme>| lexeme.item == Lexeme::Dot && &source[lexeme.start..lexeme.end] != ".";
    !lexemes.iter().any(is_possessive) && !lexemes.windows(2).any(|pair| pair.iter().all(is_name))
}

/// Whether a division of two amounts has its sign at this place. A lone word after it is taken for a comment.
pub(super) fn divides_at(expr: &Expr, place: usize) -> bool {
    let is_amount = |expr: &Expr| match &expr.kind {
        ExprKind::Call(function, _) | ExprKind::Quantified(function, ..) => {
            use Function::*;
            !matches!(function, All | Some | None | List | Could | Must | Cannot | Known | Truth)
        }
        ExprKind::Path(..) | ExprKind::Name(_) | ExprKind::Arithmetic(..) | ExprKind::Negative(_) => true,
        _ => expr.value().is_some(),
    };
    let mut found = false;
    expr.walk(&mut |inner| {
        if let ExprKind::Arithmetic(Arithmetic::Divide, left, right) = &inner.kind {
            let is_here = (left.span.end..right.span.start).contains(&place);
            found |= is_here && is_amount(left) && is_amount(right) && right.as_name().is_none();
        }
    });
    found
}
