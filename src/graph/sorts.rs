//! What sort of thing an expression is, judged by its shape alone.

use super::report::{Outcome, error};
use crate::diagnostic::Code;
use crate::packs::schema::Kind;
use crate::syntax::ast::{Expr, ExprKind, Function, Statement, StatementKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Formula,
    Set,
    Term,
}

pub(super) fn sort_of(expr: &Expr) -> Sort {
    match &expr.kind {
        ExprKind::Triple(..) | ExprKind::Compare(..) | ExprKind::In(..) | ExprKind::Choice(..) => Sort::Formula,
        ExprKind::Not(_) | ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Xor(..) | ExprKind::Iff(..) => Sort::Formula,
        ExprKind::If(_, then, _) => sort_of(then),
        ExprKind::List(_) | ExprKind::Range(..) | ExprKind::Each(_) => Sort::Set,
        ExprKind::Call(function, _) | ExprKind::Quantified(function, ..) => match function {
            Function::All | Function::Some | Function::None => Sort::Formula,
            Function::Could | Function::Must | Function::Cannot | Function::Known => Sort::Formula,
            Function::List => Sort::Set,
            _ => Sort::Term,
        },
        _ => Sort::Term,
    }
}

/// Whether it is a name that was written in quotes, which take room on the line.
pub(super) fn is_quoted(expr: &Expr) -> bool {
    expr.as_name().is_some_and(|name| expr.span.end - expr.span.start >= name.len() + 2)
}

/// An expression as a message quotes it.
pub(super) fn excerpt(expr: &Expr) -> String {
    crate::text::shortened(&expr.to_string(), 80)
}

pub(super) fn mismatch<T>(expr: &Expr, wanted: &str) -> Outcome<T> {
    let (found, fix) = match (&expr.kind, sort_of(expr)) {
        (ExprKind::Hole, _) => ("a hole", "a `?` stands only in the one triple after `ask`"),
        (ExprKind::Name(name), _) if name.contains(' ') => {
            ("prose", "write triples, (subject, relation, object); start a comment with #")
        }
        (ExprKind::Choice(..) | ExprKind::Quantity { .. }, _) => {
            ("the object of a triple", "write (subject, relation, …) around it")
        }
        (ExprKind::Call(function, _) | ExprKind::Quantified(function, ..), _) if wanted == "a use of this function" => {
            ("misused", &*format!("write {}(x in TYPE: …) or give it the right arguments", function.name()))
        }
        (_, Sort::Formula) => ("true or false", "join formulas with and, or, iff; count them with count(F, G)"),
        (_, Sort::Set) => ("several values", "use `in`, or a quantifier such as all(x in SET: …)"),
        (_, Sort::Term) => ("one value", "compare it with something, put it in a triple, or write [value] for a set"),
    };
    error(Code::TypeMismatch, expr.span, format!("expected {wanted}, but `{}` is {found}", excerpt(expr)), fix)
}

/// The name that a definition gives, its kind, and its parameters.
pub(super) fn definition_head(head: &Expr) -> Outcome<(&str, Kind, Vec<String>)> {
    if let ExprKind::Triple(subject, relation, object) = &head.kind
        && let Some((subject, object)) = subject.as_name().zip(object.as_name())
    {
        match relation.text.as_str() {
            "is_a" => return Ok((object, Kind::Type, vec![subject.to_owned()])),
            "has" | "is" | "?" | "ordered_by" => {}
            name if subject != object => {
                return Ok((name, Kind::Relation, vec![subject.to_owned(), object.to_owned()]));
            }
            _ => {}
        }
    }
    let fix = "write `define (x, NAME, y) as …` or `define (x, is_a, NAME) as …`";
    error(Code::Syntax, head.span, "a definition names a new relation between two variables, or a new type", fix)
}

pub(super) fn is_stated(statement: &Statement) -> bool {
    matches!(statement.kind, StatementKind::Claim(_) | StatementKind::Assume(_))
}

/// The items of a list, or else the expression itself.
pub(super) fn items(expr: &Expr) -> &[Expr] {
    if let ExprKind::List(items) = &expr.kind { items } else { std::slice::from_ref(expr) }
}
