//! What one statement mentions, gathered from its syntax tree.

use rustc_hash::FxHashSet;

use crate::syntax::ast::{Choice, Comparison, Expr, ExprKind, Statement, StatementKind};

pub(super) const IS_A: &str = "is_a";

/// The names and numbers of an expression.
#[derive(Debug, Default)]
pub(super) struct Mentions<'a> {
    /// Names that stand for things, in order and with repeats. Variables are left out.
    pub things: Vec<&'a str>,
    /// Relations, types, and the nouns of counts.
    pub terms: Vec<&'a str>,
    pub numbers: Vec<i64>,
    pub ranges: Vec<(i64, i64)>,
}

#[derive(Debug)]
pub(super) struct Line<'a> {
    pub statement: &'a Statement,
    pub number: usize,
    /// Indexes of the sources that it translates.
    pub cites: Vec<usize>,
    /// A rule with no label, which may come from any sentence.
    pub is_loose: bool,
    /// It only introduces things, types or ranges of values.
    pub declares: bool,
    pub variables: FxHashSet<&'a str>,
    pub mentions: Mentions<'a>,
}

impl<'a> Line<'a> {
    pub fn new(statement: &'a Statement) -> Self {
        let mut variables = FxHashSet::default();
        if let StatementKind::Define { head, .. } = &statement.kind
            && let ExprKind::Triple(subject, relation, object) = &head.kind
        {
            variables.extend(subject.as_name().into_iter().chain(object.as_name().filter(|_| relation.text != IS_A)));
        }
        if let Some(expr) = statement.expr() {
            expr.walk(&mut |part| {
                if let ExprKind::Quantified(_, binders, _) = &part.kind {
                    variables.extend(binders.iter().map(|(variable, _)| variable.text.as_str()));
                }
            });
        }
        let declares =
            matches!(&statement.kind, StatementKind::Claim(claim) if claim.conjuncts().into_iter().all(is_declaration));
        let mut line = Self {
            statement,
            number: statement.line(),
            cites: Vec::new(),
            is_loose: false,
            declares,
            variables,
            mentions: Mentions::default(),
        };
        line.mentions = statement.expr().map(|expr| line.mentions_in(expr)).unwrap_or_default();
        line
    }

    /// The formula that it states or supposes.
    pub fn claim(&self) -> Option<&'a Expr> {
        match &self.statement.kind {
            StatementKind::Claim(claim) | StatementKind::Assume(claim) => Some(claim),
            _ => None,
        }
    }

    /// The relation or type that it defines.
    pub fn defines(&self) -> Option<&'a str> {
        let StatementKind::Define { head, .. } = &self.statement.kind else { return None };
        let ExprKind::Triple(_, relation, object) = &head.kind else { return None };
        if relation.text == IS_A { object.as_name() } else { Some(&relation.text) }
    }

    pub fn has(&self, is_wanted: impl Fn(&ExprKind) -> bool) -> bool {
        self.statement.expr().is_some_and(|expr| contains(expr, is_wanted))
    }

    /// Whether it is built from edges and equalities alone, so that its numbers can only come from the text.
    pub fn is_plain(&self) -> bool {
        !self.has(|kind| match kind {
            ExprKind::Compare(comparison, ..) | ExprKind::Quantity { bound: comparison, .. } => {
                !comparison.is_equality()
            }
            ExprKind::Arithmetic(..) | ExprKind::Call(..) | ExprKind::Quantified(..) | ExprKind::Range(..) => true,
            _ => false,
        })
    }

    pub fn mentions_in(&self, expr: &'a Expr) -> Mentions<'a> {
        let mut mentions = Mentions::default();
        self.gather(expr, false, &mut mentions);
        mentions
    }

    /// In a set's place, a bare name is a type.
    fn gather(&self, expr: &'a Expr, is_set: bool, found: &mut Mentions<'a>) {
        match &expr.kind {
            ExprKind::Name(name) if self.variables.contains(name.as_str()) => {}
            ExprKind::Name(name) if is_set => found.terms.push(name),
            ExprKind::Name(name) => found.things.push(name),
            ExprKind::Number(number) => found.numbers.push(*number),
            ExprKind::Each(set) | ExprKind::Choice(_, set) => self.gather(set, true, found),
            ExprKind::In(member, set) => {
                self.gather(member, false, found);
                self.gather(set, true, found);
            }
            ExprKind::Triple(subject, relation, object) => {
                found.terms.push(&relation.text);
                self.gather(subject, is_distinctness(expr), found);
                self.gather(
                    object,
                    is_distinctness(expr) || [IS_A, "ordered_by"].contains(&relation.text.as_str()),
                    found,
                );
            }
            ExprKind::Quantified(_, binders, body) => {
                binders.iter().for_each(|(_, set)| self.gather(set, true, found));
                self.gather(body, false, found);
            }
            kind => {
                match kind {
                    ExprKind::Path(_, step) => found.terms.push(&step.text),
                    ExprKind::Quantity { nouns, .. } => {
                        found.terms.extend(nouns.iter().flatten().map(|noun| noun.text.as_str()))
                    }
                    ExprKind::Range(low, high) => found.ranges.extend(number_of(low).zip(number_of(high))),
                    _ => {}
                }
                expr.children().into_iter().for_each(|child| self.gather(child, false, found));
            }
        }
    }
}

pub(super) fn number_of(expr: &Expr) -> Option<i64> {
    if let ExprKind::Number(number) = expr.kind { Some(number) } else { None }
}

pub(super) fn contains(expr: &Expr, is_wanted: impl Fn(&ExprKind) -> bool) -> bool {
    let mut found = false;
    expr.walk(&mut |part| found |= is_wanted(&part.kind));
    found
}

/// Whether this denies something outright.
pub(super) fn is_denial(kind: &ExprKind) -> bool {
    use crate::syntax::ast::Function;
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

fn is_distinctness(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Triple(_, relation, object) if relation.text == "is" && object.as_name() == Some("distinct"))
}

fn is_declaration(expr: &Expr) -> bool {
    let ExprKind::Triple(subject, relation, object) = &expr.kind else { return false };
    let gives_values = match &object.kind {
        ExprKind::Choice(Choice::Any, _) => true,
        ExprKind::Choice(Choice::One | Choice::AtMostOne, set) => {
            matches!(subject.kind, ExprKind::Each(_)) || set.as_name().is_some()
        }
        _ => false,
    };
    relation.text == IS_A || gives_values || is_distinctness(expr)
}
