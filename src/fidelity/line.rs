//! What one statement mentions, gathered from its syntax tree.

use rustc_hash::FxHashSet;

use super::finding::{Finding, Weight};
use crate::diagnostic::Code;
use crate::syntax::ast::{Arithmetic, Expr, ExprKind, Statement, StatementKind};
use crate::syntax::office::{IS_A, Office, contains, is_distinctness, number_of};

/// Where a number stands, which decides how far it may stray from the text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Slot {
    /// It is given to something, as in `(Ann, seat, 2)`.
    Value,
    /// As in `2 sisters`.
    Amount,
    /// A step, a distance or a count, where 0 and 1 need no word.
    Measure,
    /// One of several alternatives, or a factor.
    Worked,
    /// It only frames the rule, as the ends of `all(d in 1..5: …)` do.
    Frame,
}

/// The names and numbers of an expression.
#[derive(Debug, Default)]
pub(super) struct Mentions<'a> {
    /// Names that stand for things, in order and with repeats. Variables are left out.
    pub things: Vec<&'a str>,
    /// Relations, types, and the nouns of counts.
    pub terms: Vec<&'a str>,
    /// The types that it gives to something, or tests something for.
    pub types: Vec<&'a str>,
    /// Its triples between two names.
    pub edges: Vec<[&'a str; 3]>,
    pub numbers: Vec<(i64, Slot)>,
    pub ranges: Vec<(i64, i64)>,
}

impl<'a> Mentions<'a> {
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.things.iter().chain(&self.terms).copied()
    }

    pub fn values(&self) -> impl Iterator<Item = i64> {
        self.numbers.iter().map(|number| number.0)
    }
}

#[derive(Debug)]
pub(super) struct Line<'a> {
    pub statement: &'a Statement,
    pub number: usize,
    pub office: Office,
    /// Indexes of the sources that it translates.
    pub cites: Vec<usize>,
    /// A rule with no label, which may come from any sentence.
    pub is_loose: bool,
    pub variables: FxHashSet<&'a str>,
    pub mentions: Mentions<'a>,
}

impl<'a> Line<'a> {
    pub fn new(statement: &'a Statement, office: Office) -> Self {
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
        let (number, mentions) = (statement.line(), Mentions::default());
        let mut line = Self { statement, number, office, cites: Vec::new(), is_loose: false, variables, mentions };
        line.mentions = statement.expr().map(|expr| line.mentions_in(expr)).unwrap_or_default();
        line.mentions.terms.extend(line.defines());
        line
    }

    /// The formula that it states or supposes.
    pub fn claim(&self) -> Option<&'a Expr> {
        match &self.statement.kind {
            StatementKind::Claim(claim) | StatementKind::Assume(claim) => Some(claim),
            _ => None,
        }
    }

    pub fn suspect(&self, code: Code, message: String) -> Finding {
        Weight::Likely.finding(code, message, [self.number])
    }

    pub fn declares(&self) -> bool {
        self.office == Office::Declares
    }

    pub fn is_option(&self) -> bool {
        matches!(self.statement.kind, StatementKind::Option { .. })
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

    pub fn mentions_in(&self, expr: &'a Expr) -> Mentions<'a> {
        let mut mentions = Mentions::default();
        self.gather(expr, Slot::Value, &mut mentions);
        mentions
    }

    /// In a set's place, a bare name is a type.
    fn gather_set(&self, set: &'a Expr, slot: Slot, found: &mut Mentions<'a>) {
        match set.as_name() {
            Some(name) => found.terms.push(name),
            None => self.gather(set, slot, found),
        }
    }

    fn gather(&self, expr: &'a Expr, slot: Slot, found: &mut Mentions<'a>) {
        let within = |inner: Slot| if matches!(slot, Slot::Worked | Slot::Frame) { slot } else { inner };
        let inner = match &expr.kind {
            ExprKind::Name(name) if self.variables.contains(name.as_str()) => return,
            ExprKind::Name(name) => return found.things.push(name),
            ExprKind::Number(number) => return found.numbers.push((*number, slot)),
            ExprKind::Each(set) | ExprKind::Choice(_, set) => return self.gather_set(set, slot, found),
            ExprKind::In(member, set) => {
                self.gather(member, slot, found);
                return self.gather_set(set, slot, found);
            }
            ExprKind::Triple(subject, ..) if is_distinctness(expr) => return self.gather_set(subject, slot, found),
            ExprKind::Triple(subject, relation, object) if [IS_A, "ordered_by"].contains(&relation.text.as_str()) => {
                found.types.extend(object.as_name().filter(|_| relation.text == IS_A));
                self.gather(subject, slot, found);
                return self.gather_set(object, slot, found);
            }
            ExprKind::Quantified(_, binders, body) => {
                binders.iter().for_each(|(_, set)| self.gather_set(set, Slot::Frame, found));
                return self.gather(body, Slot::Value, found);
            }
            ExprKind::Triple(_, relation, _) | ExprKind::Path(_, relation) => {
                if let [subject, object] = expr.children()[..] {
                    found
                        .edges
                        .extend(subject.as_name().zip(object.as_name()).map(|ends| [ends.0, &*relation.text, ends.1]));
                }
                found.terms.push(&relation.text);
                slot
            }
            ExprKind::Quantity { nouns, .. } => {
                found.terms.extend(nouns.iter().flatten().map(|noun| noun.text.as_str()));
                Slot::Amount
            }
            ExprKind::Range(low, high) => {
                found.ranges.extend(number_of(low).zip(number_of(high)));
                within(Slot::Worked)
            }
            ExprKind::List(members) | ExprKind::Or(members) if members.len() > 1 => within(Slot::Worked),
            ExprKind::Arithmetic(Arithmetic::Multiply | Arithmetic::Divide | Arithmetic::Modulo, ..) => {
                within(Slot::Worked)
            }
            ExprKind::Arithmetic(..) => within(Slot::Measure),
            // "To the nearest cent" has no 2.
            ExprKind::Call(_, arguments) if arguments.len() == 2 && expr.as_unary().is_some() => {
                self.gather(&arguments[1], Slot::Frame, found);
                return self.gather(&arguments[0], slot, found);
            }
            ExprKind::Compare(_, left, right) if is_computed(left) || is_computed(right) => within(Slot::Measure),
            // A date, a time or a decimal is compared by its runs of digits. "20%" may be written 0.2 or 1.2.
            ExprKind::Literal(literal) => {
                let printed = literal.to_string().replace(',', "");
                let is_rate = printed.starts_with("0.") || printed.starts_with("1.");
                let printed = if printed.contains('.') { printed.trim_end_matches('0') } else { &printed };
                let digits = printed.split(|letter: char| !letter.is_ascii_digit()).flat_map(str::parse::<i64>);
                let slot = if is_rate { Slot::Frame } else { within(Slot::Measure) };
                return found.numbers.extend(digits.map(|value| (value, slot)));
            }
            _ => slot,
        };
        expr.children().into_iter().for_each(|child| self.gather(child, inner, found));
    }
}

fn is_computed(term: &Expr) -> bool {
    matches!(term.kind, ExprKind::Arithmetic(..) | ExprKind::Call(..) | ExprKind::Quantified(..))
}
