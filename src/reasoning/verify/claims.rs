//! What a line says of its sentence, and the parts of a claim that are decided one by one.

use std::sync::LazyLock;

use regex::Regex;

use crate::syntax::ast::{Ask, Expr, ExprKind, Function, StatementKind};
use crate::syntax::{Entry, Role};
use crate::text::pattern;

static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?is)^[^:]*:\s*(?:nothing[\s.]*(?:#.*)?|untranslatable\b[\s:"“]*(?<reason>.*?)["”\s]*)$"#)
});

pub(super) enum Saying<'a> {
    /// A comment or a `use`.
    Aside,
    /// Its sentence states no fact, or makes no claim.
    Nothing,
    /// The pack has no words for something in its sentence.
    Untranslatable(&'a str),
    Formula(&'a Expr),
    /// Another kind of statement, or one that does not parse.
    Other,
}

impl<'a> Saying<'a> {
    pub fn of(entry: &'a Entry) -> Self {
        if matches!(entry.role, Role::Comment | Role::Use) {
            return Self::Aside;
        }
        match (MARKER.captures(&entry.text), &entry.statement) {
            (Some(marker), _) => marker.name("reason").map_or(Self::Nothing, |why| Self::Untranslatable(why.as_str())),
            (_, Some(StatementKind::Claim(formula) | StatementKind::Ask(Ask::Value(formula)))) => {
                Self::Formula(formula)
            }
            _ => Self::Other,
        }
    }
}

/// A claim with no `and` or `if` at its top. Its conditions are supposed, so it is never true for want of a case.
pub(super) struct Part<'a> {
    pub conditions: Vec<String>,
    /// It stands without any `not` before it, so that the checker notices a `no` that rests on silence.
    pub formula: &'a Expr,
    pub is_denied: bool,
}

impl<'a> Part<'a> {
    pub fn all_of(claim: &'a Expr) -> Vec<Self> {
        let mut parts = Vec::new();
        divide(claim, &[], &mut parts);
        parts
    }

    pub fn conclusion(&self) -> String {
        if self.is_denied { denial(self.formula) } else { self.formula.to_string() }
    }

    pub fn text(&self) -> String {
        match &self.conditions[..] {
            [] => self.conclusion(),
            [only] => format!("if {only} then {}", self.conclusion()),
            several => format!("if ({}) then {}", several.join(") and ("), self.conclusion()),
        }
    }

    /// Whether it states a rule, but would be tried on no more than the things that the question names.
    pub fn is_rule_over_named_things(&self) -> bool {
        matches!(&self.formula.kind, ExprKind::Quantified(Function::All, _, body) if matches!(body.kind, ExprKind::If(..)))
    }

    /// The term whose value it is about, and the `ask` for that.
    pub fn subject(&self) -> Option<(String, String)> {
        let term = match &self.formula.kind {
            ExprKind::Triple(subject, relation, _) if relation.text != "is_a" => {
                return Some((format!("{subject}.{relation}"), format!("({subject}, {relation}, ?)")));
            }
            ExprKind::Compare(_, left, right) => [left, right].into_iter().find(|side| is_looked_up(side))?,
            ExprKind::In(member, _) => member,
            _ => return None,
        };
        Some((term.to_string(), term.to_string()))
    }
}

fn divide<'a>(claim: &'a Expr, conditions: &[String], parts: &mut Vec<Part<'a>>) {
    for conjunct in claim.conjuncts() {
        if let ExprKind::If(condition, then, otherwise) = &conjunct.kind {
            divide(then, &[conditions, &[condition.to_string()]].concat(), parts);
            if let Some(otherwise) = otherwise {
                divide(otherwise, &[conditions, &[denial(condition)]].concat(), parts);
            }
            continue;
        }
        let (mut formula, mut is_denied) = (conjunct, false);
        while let ExprKind::Not(inner) = &formula.kind {
            (formula, is_denied) = (inner, !is_denied);
        }
        parts.push(Part { conditions: conditions.to_vec(), formula, is_denied });
    }
}

fn denial(formula: &Expr) -> String {
    Expr::new(ExprKind::Not(Box::new(formula.clone())), formula.span).to_string()
}

fn is_looked_up(term: &Expr) -> bool {
    matches!(term.kind, ExprKind::Path(..) | ExprKind::Quantified(..)) || term.children().into_iter().any(is_looked_up)
}
