//! The syntax tree. One expression type serves for terms, sets and formulas; `graph` tells them apart.

use crate::diagnostic::Span;
use crate::values::Value;
use crate::values::calendar::Period;
use crate::values::literal::{Literal, MOST_PLACES};

/// One statement. Equality ignores where it stands.
#[derive(Clone, Debug)]
pub(crate) struct Statement {
    /// The sentences that it cites.
    pub labels: Vec<String>,
    pub kind: StatementKind,
    pub span: Span,
}

impl PartialEq for Statement {
    fn eq(&self, other: &Self) -> bool {
        self.labels == other.labels && self.kind == other.kind
    }
}

impl Statement {
    pub fn line(&self) -> usize {
        self.span.line
    }

    /// Whether it is the `ask` or one of its options.
    pub fn is_question(&self) -> bool {
        matches!(self.kind, StatementKind::Ask(_) | StatementKind::Option { .. })
    }

    /// Whether it states, supposes or defines something.
    pub fn is_premise(&self) -> bool {
        matches!(self.kind, StatementKind::Claim(_) | StatementKind::Assume(_) | StatementKind::Define { .. })
    }

    pub fn has_label(&self, label: &str) -> bool {
        self.labels.iter().any(|own| own.to_lowercase() == label.to_lowercase())
    }

    pub fn expr(&self) -> Option<&Expr> {
        self.kind.expr()
    }
}

impl StatementKind {
    /// The expression that it states, defines, assumes, asks or offers.
    pub fn expr(&self) -> Option<&Expr> {
        match self {
            Self::Claim(expr)
            | Self::Assume(expr)
            | Self::Define { body: expr, .. }
            | Self::Ask(Ask::Value(expr))
            | Self::Option { body: expr, .. } => Some(expr),
            Self::Use(_) | Self::Drop(_) | Self::Ask(_) => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum StatementKind {
    Use(Vec<Word>),
    Claim(Expr),
    Define { head: Expr, body: Expr },
    Assume(Expr),
    Drop(Vec<Word>),
    Ask(Ask),
    Option { label: String, body: Expr },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ask {
    Modal(Modality),
    Determines(Vec<Word>),
    Replaces(Vec<Word>),
    Which,
    /// A term, a list, a formula, or a triple with a hole.
    Value(Expr),
}

/// `must be false except` and its like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Modality {
    /// `must`, or else `could`.
    pub must: bool,
    /// `true`, or else `false`.
    pub truth: bool,
    pub except: bool,
}

/// A name with its place. Equality ignores the place.
#[derive(Clone, Debug)]
pub(crate) struct Word {
    pub text: String,
    pub span: Span,
}

impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

/// An expression with its place. Equality ignores the place.
#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// The height of this tree, which the parser bounds so that recursion over it is safe.
    pub depth: usize,
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ExprKind {
    Number(i64),
    /// A decimal, a percentage, a date or a time.
    Literal(Literal),
    Name(String),
    Hole,
    /// The set of a variable that is written without one.
    Everything,
    List(Vec<Expr>),
    Range(Box<Expr>, Box<Expr>),
    Each(Box<Expr>),
    /// The relation is `?` where it is asked for.
    Triple(Box<Expr>, Word, Box<Expr>),
    /// `one of SET` and its like.
    Choice(Choice, Box<Expr>),
    /// `at least 2 female cousins`. Each noun is its words; several nouns are joined by `or`.
    Quantity {
        bound: Comparison,
        amount: Box<Expr>,
        nouns: Vec<Vec<Word>>,
    },
    Path(Box<Expr>, Word),
    Negative(Box<Expr>),
    Arithmetic(Arithmetic, Box<Expr>, Box<Expr>),
    Compare(Comparison, Box<Expr>, Box<Expr>),
    In(Box<Expr>, Box<Expr>),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Xor(Box<Expr>, Box<Expr>),
    Iff(Box<Expr>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Option<Box<Expr>>),
    Call(Function, Vec<Expr>),
    /// `all(x in T, y in U: body)`.
    Quantified(Function, Vec<(Word, Expr)>, Box<Expr>),
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Self {
        let mut expr = Self { kind, span, depth: 0 };
        expr.depth = 1 + expr.children().iter().map(|child| child.depth).max().unwrap_or(0);
        expr
    }

    pub fn children(&self) -> Vec<&Expr> {
        use ExprKind::*;
        match &self.kind {
            Number(_) | Literal(_) | Name(_) | Hole | Everything => Vec::new(),
            List(items) | And(items) | Or(items) | Call(_, items) => items.iter().collect(),
            Each(inner) | Choice(_, inner) | Quantity { amount: inner, .. } | Path(inner, _) => vec![inner],
            Negative(inner) | Not(inner) => vec![inner],
            Range(left, right) | Triple(left, _, right) | In(left, right) | Xor(left, right) => vec![left, right],
            Arithmetic(_, left, right) | Compare(_, left, right) | Iff(left, right) => vec![left, right],
            If(condition, then, otherwise) => [&**condition, then].into_iter().chain(otherwise.as_deref()).collect(),
            Quantified(_, binders, body) => binders.iter().map(|(_, set)| set).chain([&**body]).collect(),
        }
    }

    pub fn children_mut(&mut self) -> Vec<&mut Expr> {
        use ExprKind::*;
        match &mut self.kind {
            Number(_) | Literal(_) | Name(_) | Hole | Everything => Vec::new(),
            List(items) | And(items) | Or(items) | Call(_, items) => items.iter_mut().collect(),
            Each(inner) | Choice(_, inner) | Quantity { amount: inner, .. } | Path(inner, _) => vec![inner],
            Negative(inner) | Not(inner) => vec![inner],
            Range(left, right) | Triple(left, _, right) | In(left, right) | Xor(left, right) => vec![left, right],
            Arithmetic(_, left, right) | Compare(_, left, right) | Iff(left, right) => vec![left, right],
            If(condition, then, otherwise) => {
                [&mut **condition, then].into_iter().chain(otherwise.as_deref_mut()).collect()
            }
            Quantified(_, binders, body) => binders.iter_mut().map(|(_, set)| set).chain([&mut **body]).collect(),
        }
    }

    /// Denies a triple or a membership from within, as `is not` and `not in` do: it then holds of no member of a list.
    pub fn denied_of_each(mut self) -> Self {
        let ends = match &mut self.kind {
            ExprKind::Triple(_, relation, _) if ["ordered_by", "share"].contains(&relation.text.as_str()) => Vec::new(),
            ExprKind::Triple(subject, _, object) => vec![subject, object],
            ExprKind::In(member, _) => vec![member],
            _ => Vec::new(),
        };
        for end in ends {
            let set = match &end.kind {
                ExprKind::List(_) | ExprKind::Range(..) => end.clone(),
                ExprKind::Each(set) => set.clone(),
                _ => continue,
            };
            **end = Self::new(ExprKind::Choice(Choice::AtLeastOne, set), end.span);
        }
        Self::new(ExprKind::Not(Self::new(self.kind, self.span).into()), self.span)
    }

    /// Visits this expression and all that it contains, outermost first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.walk(visit));
    }

    /// The parts of a top-level `and`, or else the expression itself.
    pub fn conjuncts(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::And(parts) => parts.iter().flat_map(Expr::conjuncts).collect(),
            _ => vec![self],
        }
    }

    /// The value that it writes out, which may be a fraction such as `1/3`.
    pub fn value(&self) -> Option<Value> {
        match &self.kind {
            ExprKind::Number(number) => Some(Value::Number(*number)),
            ExprKind::Literal(literal) => Some(literal.value),
            ExprKind::Arithmetic(Arithmetic::Divide, above, below) => match (&above.kind, &below.kind) {
                (&ExprKind::Number(above), &ExprKind::Number(below)) => Value::quotient(above, below),
                _ => None,
            },
            _ => None,
        }
    }

    /// A well-formed call of a function of one amount, with that argument.
    pub fn as_unary(&self) -> Option<(Unary, &Expr)> {
        let ExprKind::Call(function, arguments) = &self.kind else { return None };
        let (argument, places) = match arguments.as_slice() {
            [argument] => (argument, None),
            [argument, places] => {
                let places = places.value()?.number().filter(|places| places.unsigned_abs() <= MOST_PLACES.into())?;
                (argument, Some(places as i32))
            }
            _ => return None,
        };
        let unary = match (function, places) {
            (Function::Abs, None) => Unary::Abs,
            (Function::Year, None) => Unary::Year,
            (Function::Floor, _) => Unary::Round(Rounding::Down, places.unwrap_or(0)),
            (Function::Ceil, _) => Unary::Round(Rounding::Up, places.unwrap_or(0)),
            (Function::Round, _) => Unary::Round(Rounding::Nearest, places.unwrap_or(0)),
            _ => return None,
        };
        Some((unary, argument))
    }

    pub fn as_name(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    One,
    AtMostOne,
    AtLeastOne,
    Any,
    Only,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparison {
    pub fn accepts(self, ordering: std::cmp::Ordering) -> bool {
        match self {
            Self::Equal => ordering.is_eq(),
            Self::NotEqual => ordering.is_ne(),
            Self::Less => ordering.is_lt(),
            Self::AtMost => ordering.is_le(),
            Self::Greater => ordering.is_gt(),
            Self::AtLeast => ordering.is_ge(),
        }
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    /// `a + b days`.
    Later(Period),
    /// `a - b days`.
    Earlier(Period),
}

impl Arithmetic {
    /// This `+` or `-`, with a span after it.
    pub fn of_spans(self, period: Period) -> Self {
        if self == Self::Add { Self::Later(period) } else { Self::Earlier(period) }
    }
}

/// A function of one amount.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unary {
    Abs,
    Year,
    /// To so many decimal places.
    Round(Rounding, i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rounding {
    Down,
    Up,
    /// Halves go away from zero.
    Nearest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Function {
    All,
    Some,
    None,
    Count,
    Sum,
    Min,
    Max,
    ArgMin,
    ArgMax,
    List,
    Abs,
    Year,
    Floor,
    Ceil,
    Round,
    Could,
    Must,
    Cannot,
    Known,
    Truth,
    Ways,
}

/// Each function with its spellings, the canonical one first.
const FUNCTIONS: [(Function, &[&str]); 21] = [
    (Function::All, &["all", "forall", "every"]),
    (Function::Some, &["some", "exists", "any"]),
    (Function::None, &["none"]),
    (Function::Count, &["count"]),
    (Function::Sum, &["sum"]),
    (Function::Min, &["min"]),
    (Function::Max, &["max"]),
    (Function::ArgMin, &["argmin", "earliest", "smallest"]),
    (Function::ArgMax, &["argmax", "latest", "largest"]),
    (Function::List, &["list"]),
    (Function::Abs, &["abs"]),
    (Function::Year, &["year"]),
    (Function::Floor, &["floor"]),
    (Function::Ceil, &["ceil", "ceiling"]),
    (Function::Round, &["round"]),
    (Function::Could, &["could", "can"]),
    (Function::Must, &["must"]),
    (Function::Cannot, &["cannot"]),
    (Function::Known, &["known"]),
    (Function::Truth, &["truth"]),
    (Function::Ways, &["ways"]),
];

impl Function {
    pub fn from_word(word: &str) -> Option<Self> {
        let spelt = |spellings: &[&str]| spellings.iter().any(|spelling| spelling.eq_ignore_ascii_case(word));
        FUNCTIONS.iter().find(|(_, spellings)| spelt(spellings)).map(|&(function, _)| function)
    }

    pub fn name(self) -> &'static str {
        FUNCTIONS[self as usize].1[0]
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        FUNCTIONS.iter().map(|(_, spellings)| spellings[0])
    }
}
