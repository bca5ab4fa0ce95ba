//! Says a statement in English.

use crate::graph::Graph;
use crate::syntax::ast::{Arithmetic, Choice, Comparison, Expr, ExprKind, Function, Word};
use crate::text::join_words;

pub struct Paraphrase<'a> {
    pub graph: &'a Graph,
    /// What to say in place of a variable.
    pub name_of: &'a dyn Fn(&str) -> Option<String>,
}

fn spaced(word: &Word) -> String {
    word.text.replace('_', " ")
}

impl Paraphrase<'_> {
    /// A part of a larger formula, bracketed if it has parts of its own.
    fn clause(&self, expr: &Expr) -> String {
        let is_compound = matches!(
            expr.kind,
            ExprKind::And(_)
                | ExprKind::Or(_)
                | ExprKind::Xor(..)
                | ExprKind::Iff(..)
                | ExprKind::If(..)
                | ExprKind::Quantified(..)
        );
        if is_compound { format!("({})", self.formula(expr)) } else { self.formula(expr) }
    }

    fn joined(&self, parts: &[Expr], conjunction: &str, say: impl Fn(&Self, &Expr) -> String) -> String {
        join_words(&parts.iter().map(|part| say(self, part)).collect::<Vec<_>>(), conjunction)
    }

    fn binders(&self, binders: &[(Word, Expr)]) -> String {
        let binder = |(variable, set): &(Word, Expr)| match set.as_name() {
            Some(of_type) => format!("{} {}", of_type.replace('_', " "), variable.text),
            None if set.kind == ExprKind::Everything => format!("thing {}", variable.text),
            None => format!("{} among {}", variable.text, self.term(set)),
        };
        join_words(&binders.iter().map(binder).collect::<Vec<_>>(), "and")
    }

    pub fn formula(&self, expr: &Expr) -> String {
        use ExprKind as Kind;
        match &expr.kind {
            Kind::Triple(subject, relation, object) => self.triple(subject, relation, object),
            Kind::Compare(comparison, left, right) => {
                let verb = match comparison {
                    Comparison::Equal => "is",
                    Comparison::NotEqual => "differs from",
                    Comparison::Less => "is less than",
                    Comparison::AtMost => "is at most",
                    Comparison::Greater => "is greater than",
                    Comparison::AtLeast => "is at least",
                };
                format!("{} {verb} {}", self.term(left), self.term(right))
            }
            Kind::In(member, set) => format!("{} is among {}", self.term(member), self.term(set)),
            Kind::Not(inner) => format!("it is not so that {}", self.clause(inner)),
            Kind::And(parts) | Kind::Call(Function::All, parts) => self.joined(parts, "and", Self::clause),
            Kind::Or(parts) | Kind::Call(Function::Some, parts) => self.joined(parts, "or", Self::clause),
            Kind::Xor(left, right) => format!("either {} or {}, but not both", self.clause(left), self.clause(right)),
            Kind::Iff(left, right) => format!("{} exactly when {}", self.clause(left), self.clause(right)),
            Kind::If(condition, then, otherwise) => {
                let otherwise = otherwise
                    .as_ref()
                    .map_or(String::new(), |otherwise| format!("; otherwise {}", self.formula(otherwise)));
                format!("if {}, then {}{otherwise}", self.clause(condition), self.clause(then))
            }
            Kind::Quantified(function @ (Function::All | Function::Some | Function::None), binders, body) => {
                let quantifier = match function {
                    Function::All => "every",
                    Function::Some => "some",
                    _ => "no",
                };
                format!("for {quantifier} {}, {}", self.binders(binders), self.formula(body))
            }
            _ => expr.to_string(),
        }
    }

    fn triple(&self, subject: &Expr, relation: &Word, object: &Expr) -> String {
        let each = |end: &Expr| match &end.kind {
            ExprKind::List(items) if items.len() > 1 => format!("each of {}", self.term(end)),
            _ => self.term(end),
        };
        let (owner, name) = (each(subject), spaced(relation));
        match (relation.text.as_str(), &object.kind) {
            (verb, ExprKind::Quantity { bound, amount, nouns }) => {
                let nouns: Vec<String> =
                    nouns.iter().map(|noun| noun.iter().map(spaced).collect::<Vec<_>>().join(" ")).collect();
                let bound = if *bound == Comparison::Equal { "exactly " } else { bound.as_bound() };
                format!(
                    "{} {verb} {bound}{} {}",
                    if verb == "has" { owner } else { self.term(subject) },
                    self.term(amount),
                    nouns.join(" or ")
                )
            }
            ("is_a", _) => format!("{owner} is of type {}", self.term(object)),
            ("is", ExprKind::Name(property)) if property == "distinct" && subject.as_name().is_some() => {
                format!("no two have the same {owner}")
            }
            ("ordered_by", _) => format!("{} come in that order by {}", self.term(subject), self.term(object)),
            (_, ExprKind::Choice(choice, set)) => {
                let how_many = match choice {
                    Choice::One => "exactly one",
                    Choice::AtMostOne => "at most one",
                    Choice::AtLeastOne => "at least one",
                    Choice::Any => "any number",
                    Choice::Only => "all and only",
                    Choice::None => "none",
                };
                format!("as {name}, {owner} has {how_many} of {}", self.term(set))
            }
            _ => match self.graph.relation_names.step(&relation.text) {
                Some(step) => {
                    let (from, to) = step.orient(owner, each(object));
                    self.graph.spec(step.relation).read(&from, &to)
                }
                None => format!("{owner} {name} {}", each(object)),
            },
        }
    }

    fn term(&self, expr: &Expr) -> String {
        use ExprKind as Kind;
        let operand = |expr: &Expr| {
            if matches!(expr.kind, Kind::Arithmetic(..)) { format!("({})", self.term(expr)) } else { self.term(expr) }
        };
        match &expr.kind {
            Kind::Name(name) => (self.name_of)(name).unwrap_or_else(|| name.clone()),
            Kind::List(items) => self.joined(items, "and", Self::term),
            Kind::Range(low, high) => format!("{} to {}", self.term(low), self.term(high)),
            Kind::Each(set) => format!("each {}", self.term(set)),
            Kind::Path(subject, relation) => format!("{}'s {}", operand(subject), spaced(relation)),
            Kind::Arithmetic(operator, left, right) => {
                let word = match operator {
                    Arithmetic::Add | Arithmetic::Later(_) => "plus",
                    Arithmetic::Subtract | Arithmetic::Earlier(_) => "minus",
                    Arithmetic::Multiply => "times",
                    Arithmetic::Divide => "divided by",
                    Arithmetic::Modulo => "modulo",
                };
                let unit = match operator {
                    Arithmetic::Later(period) | Arithmetic::Earlier(period) => {
                        format!(" {}{}", period.name(), if right.kind == Kind::Number(1) { "" } else { "s" })
                    }
                    _ => String::new(),
                };
                format!("{} {word} {}{unit}", operand(left), operand(right))
            }
            Kind::Call(Function::Abs, arguments) => match arguments.as_slice() {
                [Expr { kind: Kind::Arithmetic(Arithmetic::Subtract, left, right), .. }] => {
                    format!("the distance between {} and {}", operand(left), operand(right))
                }
                _ => format!("the size of {}", self.joined(arguments, "and", Self::term)),
            },
            Kind::Call(Function::Count, arguments) => {
                format!("the number that hold of ({})", self.joined(arguments, "and", Self::clause))
            }
            Kind::Quantified(Function::Count, binders, body) => {
                format!("the number of {} such that ({})", self.binders(binders), self.formula(body))
            }
            Kind::Quantified(Function::List, binders, body) => {
                format!("the list of each {} such that ({})", self.binders(binders), self.formula(body))
            }
            Kind::Quantified(function, binders, body) => {
                format!("the {} of {} over every {}", function.name(), self.term(body), self.binders(binders))
            }
            _ => expr.to_string(),
        }
    }
}
