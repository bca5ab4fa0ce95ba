//! Tells the lines that state something, and so need a sentence, from those that only bring in names and choices.
//!
//! The form of a line does not settle it: `(Ann, is_a, winner)` and `(Ann, seat, one of [2])` are facts. A declaration
//! states something if it singles things out, from those that the graph has or from the values that they could take.

use std::collections::{BTreeMap, BTreeSet};

use super::ast::{Choice, Comparison, Expr, ExprKind, Function, Statement, StatementKind};

pub(crate) const IS_A: &str = "is_a";

/// What a statement does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Office {
    /// It brings in things, the values that they may take, or a name for a formula.
    Declares,
    /// It only gives things a type, but one that tells them from others.
    Classifies,
    States,
    /// `use`, `drop`, `ask` or an option.
    Other,
}

type Members = BTreeSet<String>;

#[derive(Default)]
struct Declared {
    types: BTreeMap<String, Members>,
    /// For each relation, the sets of values that lines allow.
    choices: BTreeMap<String, Vec<Members>>,
    /// The types that some formula asks a thing about.
    tested: Members,
}

/// The office of each statement.
pub(crate) fn offices(statements: &[Statement], is_packs_type: impl Fn(&str) -> bool) -> Vec<Office> {
    let mut declared = Declared::default();
    let claims = || statements.iter().filter_map(claim).flat_map(Expr::conjuncts);
    for (subject, of_type) in claims().filter_map(typing) {
        let members = declared.members(subject);
        declared.types.entry(of_type.to_lowercase()).or_default().extend(members);
    }
    for (_, relation, _, set) in claims().filter_map(choosing) {
        let members = declared.members(set);
        declared.choices.entry(relation.to_lowercase()).or_default().push(members);
    }
    for statement in statements {
        let parts = statement.expr().map(Expr::conjuncts).unwrap_or_default();
        for part in parts.into_iter().filter(|part| claim(statement).is_none() || typing(part).is_none()) {
            part.walk(&mut |inner| declared.tested.extend(tested_type(inner).map(str::to_lowercase)));
        }
    }
    statements.iter().map(|statement| declared.office(statement, &is_packs_type)).collect()
}

impl Declared {
    fn office(&self, statement: &Statement, is_packs_type: &impl Fn(&str) -> bool) -> Office {
        match &statement.kind {
            StatementKind::Claim(claim) => {
                let offices: Vec<Office> =
                    claim.conjuncts().into_iter().map(|part| self.office_of_part(part, is_packs_type)).collect();
                let weightiest =
                    [Office::States, Office::Classifies].into_iter().find(|office| offices.contains(office));
                weightiest.unwrap_or(Office::Declares)
            }
            StatementKind::Define { head, body } if picks_by_name(head, body) => Office::States,
            StatementKind::Define { .. } => Office::Declares,
            StatementKind::Assume(_) => Office::States,
            _ => Office::Other,
        }
    }

    fn office_of_part(&self, part: &Expr, is_packs_type: &impl Fn(&str) -> bool) -> Office {
        if let Some((subject, of_type)) = typing(part) {
            let name = of_type.to_lowercase();
            let is_subtype =
                self.types.get(&name).is_some_and(|own| self.types.values().any(|all| is_part_of(own, all)));
            return match &subject.kind {
                ExprKind::Each(_) if self.tested.contains(&name) || is_packs_type(of_type) => Office::States,
                _ if is_subtype || self.tested.contains(&name) || is_packs_type(of_type) => Office::Classifies,
                _ => Office::Declares,
            };
        }
        let Some((subject, relation, choice, set)) = choosing(part) else {
            return if is_distinctness(part) { Office::Declares } else { Office::States };
        };
        let values = self.members(set);
        let is_forced = choice == Choice::One && values.len() == 1 && !matches!(set.kind, ExprKind::Name(_));
        let narrows = self.choices[&relation.to_lowercase()].iter().any(|wider| is_part_of(&values, wider));
        let picks = !matches!(subject.kind, ExprKind::Each(_))
            && matches!(set.kind, ExprKind::List(_))
            && self.types.values().any(|all| is_part_of(&values, all));
        if is_forced || narrows || picks { Office::States } else { Office::Declares }
    }

    /// The members of a set. A wide range stands for its ends and its first members.
    fn members(&self, set: &Expr) -> Members {
        const MOST_LISTED: usize = 100;
        match &set.kind {
            ExprKind::Name(name) => {
                let name = name.to_lowercase();
                self.types.get(&name).cloned().unwrap_or_else(|| [name].into())
            }
            ExprKind::Range(low, high) => match (&low.kind, &high.kind) {
                (&ExprKind::Number(low), &ExprKind::Number(high)) => {
                    (low..=high).take(MOST_LISTED).chain([high]).map(|number| number.to_string()).collect()
                }
                _ => [low.to_string(), high.to_string()].into(),
            },
            ExprKind::List(_) | ExprKind::Each(_) => {
                set.children().into_iter().flat_map(|part| self.members(part)).collect()
            }
            _ => [set.to_string()].into(),
        }
    }
}

fn is_part_of(some: &Members, all: &Members) -> bool {
    some.len() < all.len() && some.is_subset(all)
}

fn claim(statement: &Statement) -> Option<&Expr> {
    if let StatementKind::Claim(claim) = &statement.kind { Some(claim) } else { None }
}

fn is_spelt_out(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::List(_) | ExprKind::Range(..) | ExprKind::Each(_) => expr.children().into_iter().all(is_spelt_out),
        ExprKind::Negative(inner) => is_spelt_out(inner),
        _ => expr.children().is_empty(),
    }
}

/// The subject and the type of `(subject, is_a, type)`.
pub(crate) fn typing(expr: &Expr) -> Option<(&Expr, &str)> {
    let ExprKind::Triple(subject, relation, object) = &expr.kind else { return None };
    object.as_name().filter(|_| relation.text == IS_A && is_spelt_out(subject)).map(|name| (&**subject, name))
}

/// The parts of `(subject, relation, one of set)` and its like.
pub(crate) fn choosing(expr: &Expr) -> Option<(&Expr, &str, Choice, &Expr)> {
    let ExprKind::Triple(subject, relation, object) = &expr.kind else { return None };
    let ExprKind::Choice(choice @ (Choice::One | Choice::AtMostOne | Choice::Any), set) = &object.kind else {
        return None;
    };
    (relation.text != IS_A && is_spelt_out(subject) && is_spelt_out(set)).then_some((
        subject,
        &relation.text,
        *choice,
        set,
    ))
}

fn tested_type(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::Triple(_, relation, object) if relation.text == IS_A => object.as_name(),
        ExprKind::In(member, set) if member.as_name().is_some() => set.as_name(),
        _ => None,
    }
}

pub(crate) fn is_distinctness(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Triple(_, relation, object) if relation.text == "is" && object.as_name() == Some("distinct"))
}

/// Whether a definition says who meets it, rather than what it takes to meet it.
fn picks_by_name(head: &Expr, body: &Expr) -> bool {
    let ExprKind::Triple(subject, relation, object) = &head.kind else { return false };
    let parameters = [subject.as_name(), object.as_name().filter(|_| relation.text != IS_A)];
    let is_parameter = |expr: &Expr| expr.as_name().is_some() && parameters.contains(&expr.as_name());
    let mut variables = Vec::new();
    body.walk(&mut |part| {
        if let ExprKind::Quantified(_, binders, _) = &part.kind {
            variables.extend(binders.iter().map(|binder| binder.0.text.as_str()));
        }
    });
    let is_fixed = |expr: &Expr| {
        is_spelt_out(expr) && !is_parameter(expr) && expr.as_name().is_none_or(|name| !variables.contains(&name))
    };
    let (mut uses_parameter, mut names_members) = (false, false);
    body.walk(&mut |part| {
        uses_parameter |= is_parameter(part);
        names_members |= match &part.kind {
            ExprKind::Compare(comparison, left, right) if comparison.is_equality() => {
                (is_parameter(left) && is_fixed(right)) || (is_parameter(right) && is_fixed(left))
            }
            ExprKind::In(member, set) => is_parameter(member) && matches!(set.kind, ExprKind::List(_)),
            _ => false,
        };
    });
    names_members || !uses_parameter
}

pub(crate) fn number_of(expr: &Expr) -> Option<i64> {
    if let ExprKind::Number(number) = expr.kind { Some(number) } else { None }
}

pub(crate) fn contains(expr: &Expr, is_wanted: impl Fn(&ExprKind) -> bool) -> bool {
    let mut found = false;
    expr.walk(&mut |part| found |= is_wanted(&part.kind));
    found
}

/// Whether this denies something outright.
pub(crate) fn is_denial(kind: &ExprKind) -> bool {
    matches!(
        kind,
        ExprKind::Not(_)
            | ExprKind::Number(0)
            | ExprKind::Compare(Comparison::NotEqual, ..)
            | ExprKind::Choice(Choice::None, _)
            | ExprKind::Quantified(Function::None, ..)
            | ExprKind::Call(Function::None, _)
    )
}
