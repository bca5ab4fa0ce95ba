//! Prints a tree in the canonical form, which parses back to the same tree.

use std::fmt::{self, Display, Formatter};

use super::ast::{
    Arithmetic, Ask, Choice, Comparison, Expr, ExprKind, Function, Modality, Statement, StatementKind, Word,
};
use super::lexer::is_word_character;
use super::statement::modality;
use super::token::reserved;
use crate::english::{BOUNDS, cardinal};
use crate::values::Ratio;

/// Words that mean something in some places, so a name spelt like one is quoted to be safe everywhere.
const CONTEXTUAL: [&str; 6] = ["which", "determines", "replaces", "implies", "exactly", "to"];

/// A name as it must be written: in quotes unless it is one plain word.
pub(crate) fn quote(name: &str) -> String {
    let starts_well = name.starts_with(|first: char| first == '_' || first.is_alphabetic());
    let is_special = reserved(name).is_some() || CONTEXTUAL.iter().any(|word| word.eq_ignore_ascii_case(name));
    if starts_well && name.chars().all(is_word_character) && !is_special {
        name.to_owned()
    } else if !name.contains('"') {
        format!("\"{name}\"")
    } else if !name.contains(['“', '”']) {
        format!("“{name}”")
    } else if !name.contains('»') {
        format!("«{name}»")
    } else {
        format!("'{name}'")
    }
}

fn separated<T>(items: &[T], separator: &str, show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(separator)
}

fn words(items: &[Word]) -> String {
    separated(items, ", ", Word::to_string)
}

fn label(text: &str) -> String {
    if text.parse::<i64>().is_ok_and(|number| number >= 0 && number.to_string() == text) {
        text.to_owned()
    } else {
        quote(text)
    }
}

/// The amount of a count, in brackets where it would be read as a bound, or as a number in words, alone or with the noun after it.
fn amount(amount: &Expr, nouns: &[Vec<Word>]) -> String {
    let printed = Operand(amount, Level::Path).to_string();
    let text = amount.as_name().unwrap_or(&printed);
    let is_bound = BOUNDS.iter().any(|(phrase, _)| phrase.eq_ignore_ascii_case(text));
    let is_spelt = amount.as_name().is_some_and(|name| name.eq_ignore_ascii_case("no") || cardinal(name).is_some());
    let runs_on = nouns.iter().flatten().take(1).any(|noun| cardinal(&format!("{text} {}", noun.text)).is_some());
    let is_literal = matches!(amount.kind, ExprKind::Literal(_));
    if is_bound || is_spelt || runs_on || is_literal { format!("({amount})") } else { printed }
}

impl Display for Word {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&quote(&self.text))
    }
}

impl Display for Statement {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        if !self.labels.is_empty() {
            write!(out, "{}: ", separated(&self.labels, ", ", |text| label(text)))?;
        }
        self.kind.fmt(out)
    }
}

impl Display for StatementKind {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Use(packs) => write!(out, "use {}", words(packs)),
            Self::Claim(list @ Expr { kind: ExprKind::List(_), .. }) => write!(out, "({list})"),
            Self::Claim(claim) => {
                let text = claim.to_string();
                let looks_bulleted = ["-(", "-all(", "-some(", "-none("].iter().any(|start| text.starts_with(start));
                if looks_bulleted { write!(out, "({text})") } else { out.write_str(&text) }
            }
            Self::Define { head: path @ Expr { kind: ExprKind::Path(..), .. }, body } => {
                write!(out, "define ({path}) as {body}")
            }
            Self::Define { head, body } => write!(out, "define {} as {body}", Operand(head, Level::Path)),
            Self::Assume(claim) => write!(out, "assume {claim}"),
            Self::Drop(labels) => write!(out, "drop {}", words(labels)),
            Self::Ask(Ask::Modal(modality)) => write!(out, "ask {modality}"),
            Self::Ask(Ask::Determines(relations)) if relations.is_empty() => write!(out, "ask determines"),
            Self::Ask(Ask::Determines(relations)) => write!(out, "ask determines {}", words(relations)),
            Self::Ask(Ask::Replaces(labels)) => write!(out, "ask replaces {}", words(labels)),
            Self::Ask(Ask::Which) => write!(out, "ask which"),
            Self::Ask(Ask::Value(value)) if value.as_name().and_then(modality).is_some() => {
                write!(out, "ask ({value})")
            }
            Self::Ask(Ask::Value(value)) => write!(out, "ask {value}"),
            Self::Option { label: text, body } => write!(out, "option {}: {body}", label(text)),
        }
    }
}

impl Display for Modality {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let verb = if self.must { "must" } else { "could" };
        write!(out, "{verb} be {}{}", self.truth, if self.except { " except" } else { "" })
    }
}

impl Display for Comparison {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Equal => "=",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        })
    }
}

impl Comparison {
    /// As it stands before the number of a count.
    pub fn as_bound(self) -> &'static str {
        match self {
            Self::Equal => "",
            Self::NotEqual => "!= ",
            Self::Less => "fewer than ",
            Self::AtMost => "at most ",
            Self::Greater => "more than ",
            Self::AtLeast => "at least ",
        }
    }
}

impl Display for Arithmetic {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Add | Self::Later(_) => "+",
            Self::Subtract | Self::Earlier(_) => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Modulo => "mod",
        })
    }
}

impl Display for Choice {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::One => "one of",
            Self::AtMostOne => "at most one of",
            Self::AtLeastOne => "at least one of",
            Self::Any => "any of",
            Self::Only => "only",
            Self::None => "none of",
        })
    }
}

/// How tightly an expression binds, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Part,
    Conditional,
    Iff,
    Or,
    Xor,
    And,
    Not,
    Comparison,
    Range,
    Sum,
    Product,
    Signed,
    Path,
}

fn level(expr: &Expr) -> Level {
    use ExprKind as Kind;
    match &expr.kind {
        Kind::Each(_) | Kind::Choice(..) | Kind::Quantity { .. } => Level::Part,
        Kind::If(..) => Level::Conditional,
        Kind::Iff(..) => Level::Iff,
        Kind::Or(_) => Level::Or,
        Kind::Xor(..) => Level::Xor,
        Kind::And(_) => Level::And,
        Kind::Not(_) => Level::Not,
        // `each T` can stand only between commas, so such a comparison is printed as a triple.
        Kind::Compare(_, left, right) | Kind::In(left, right)
            if level(left) == Level::Part || level(right) == Level::Part =>
        {
            Level::Path
        }
        Kind::Compare(..) | Kind::In(..) => Level::Comparison,
        Kind::Range(..) => Level::Range,
        Kind::Arithmetic(Arithmetic::Multiply | Arithmetic::Divide | Arithmetic::Modulo, ..) => Level::Product,
        Kind::Arithmetic(..) => Level::Sum,
        Kind::Literal(literal) if literal.size().is_some_and(|size| size < Ratio::ZERO) => Level::Signed,
        Kind::Negative(_) | Kind::Number(..0) => Level::Signed,
        _ => Level::Path,
    }
}

/// An expression in a place that needs at least this level, bracketed if it binds more loosely.
struct Operand<'e>(&'e Expr, Level);

impl Display for Operand<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        if level(self.0) < self.1 { write!(out, "({})", self.0) } else { self.0.fmt(out) }
    }
}

impl Display for Expr {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        use ExprKind as Kind;
        let all =
            |items: &[Expr], separator, level| separated(items, separator, |item| Operand(item, level).to_string());
        let as_triple = level(self) == Level::Path;
        match &self.kind {
            Kind::Number(number) => number.fmt(out),
            Kind::Literal(literal) => literal.fmt(out),
            Kind::Name(name) => out.write_str(&quote(name)),
            Kind::Hole => out.write_str("?"),
            Kind::List(items) => write!(out, "[{}]", all(items, ", ", Level::Part)),
            Kind::Range(low, high) => {
                let end = Operand(high, Level::Sum).to_string();
                // After a whole number, the colon of `1..9:05` would be a quantifier's.
                let opens_with_time = end.trim_start_matches(|letter: char| letter.is_ascii_digit()).starts_with(':');
                match opens_with_time && !matches!(low.kind, Kind::Literal(literal) if literal.value.number().is_none())
                {
                    true => write!(out, "{}..({end})", Operand(low, Level::Sum)),
                    false => write!(out, "{}..{end}", Operand(low, Level::Sum)),
                }
            }
            Kind::Each(set) => write!(out, "each {}", Operand(set, Level::Range)),
            Kind::Triple(subject, relation, object) if relation.text.starts_with("is ") => {
                write!(out, "({subject}, is {}, {object})", quote(&relation.text["is ".len()..]))
            }
            Kind::Triple(subject, relation, object) if ["?", "has"].contains(&relation.text.as_str()) => {
                write!(out, "({subject}, {}, {object})", relation.text)
            }
            Kind::Triple(subject, relation, object) => write!(out, "({subject}, {relation}, {object})"),
            Kind::Choice(choice, set) => write!(out, "{choice} {}", Operand(set, Level::Range)),
            Kind::Quantity { bound, amount: number, nouns } => {
                let number = amount(number, nouns);
                let word = |word: &Word| if word.text == "in" { word.text.clone() } else { word.to_string() };
                let nouns = separated(nouns, " or ", |noun| separated(noun, " ", word));
                write!(out, "{}{number} {nouns}", bound.as_bound())
            }
            Kind::Path(subject, relation) => write!(out, "{}.{relation}", Operand(subject, Level::Path)),
            Kind::Negative(operand) => write!(out, "-{}", Operand(operand, Level::Signed)),
            Kind::Arithmetic(operator @ (Arithmetic::Later(period) | Arithmetic::Earlier(period)), left, right) => {
                let amount = match right.kind {
                    Kind::Number(_) => right.to_string(),
                    Kind::Literal(literal) if !literal.is_percentage => right.to_string(),
                    _ => format!("({right})"),
                };
                let plural = if right.kind == Kind::Number(1) { "" } else { "s" };
                write!(out, "{} {operator} {amount} {}{plural}", Operand(left, Level::Sum), period.name())
            }
            Kind::Arithmetic(operator, left, right) => {
                let tighter = if level(self) == Level::Sum { Level::Product } else { Level::Signed };
                write!(out, "{} {operator} {}", Operand(left, level(self)), Operand(right, tighter))
            }
            Kind::Compare(comparison, left, right) if as_triple => write!(out, "({left}, {comparison}, {right})"),
            Kind::Compare(comparison, left, right) => {
                write!(out, "{} {comparison} {}", Operand(left, Level::Range), Operand(right, Level::Range))
            }
            Kind::In(member, set) if as_triple => write!(out, "({member}, in, {set})"),
            Kind::In(member, set) => write!(out, "{} in {}", Operand(member, Level::Range), Operand(set, Level::Range)),
            Kind::Not(operand) => write!(out, "not {}", Operand(operand, Level::Not)),
            Kind::And(parts) => out.write_str(&all(parts, " and ", Level::Not)),
            Kind::Or(parts) => out.write_str(&all(parts, " or ", Level::Xor)),
            Kind::Xor(left, right) => write!(out, "{} xor {}", Operand(left, Level::Xor), Operand(right, Level::And)),
            Kind::Iff(left, right) => write!(out, "{} iff {}", Operand(left, Level::Iff), Operand(right, Level::Or)),
            Kind::If(condition, then, otherwise) => {
                write!(out, "if {} then {}", Operand(condition, Level::Iff), Operand(then, Level::Iff))?;
                otherwise
                    .iter()
                    .try_for_each(|otherwise| write!(out, " else {}", Operand(otherwise, Level::Conditional)))
            }
            // Without the inner brackets, these three would be read as one triple.
            Kind::Call(function @ (Function::Could | Function::Must | Function::Cannot | Function::Truth), parts)
                if parts.len() == 3 =>
            {
                write!(out, "{}({}, ({}), {})", function.name(), parts[0], parts[1], parts[2])
            }
            Kind::Call(function, arguments) => {
                write!(out, "{}({})", function.name(), all(arguments, ", ", Level::Part))
            }
            Kind::Everything => out.write_str("everything"),
            Kind::Quantified(function, binders, body) => {
                let binders = separated(binders, ", ", |(variable, set)| match set.kind {
                    Kind::Everything => variable.to_string(),
                    _ => format!("{variable} in {}", Operand(set, Level::Range)),
                });
                write!(out, "{}({binders}: {body})", function.name())
            }
        }
    }
}
