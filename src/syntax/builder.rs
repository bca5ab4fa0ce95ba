//! The grammar's actions: they build the tree, bound its depth, and reread what the grammar took permissively.

use lalrpop_util::ParseError;

use super::ast::{Arithmetic, Comparison, Expr, ExprKind, Function, Word};
use super::token::{Link, LinkKind, Token};
use super::{Fault, Located};
use crate::diagnostic::{Code, Span};
use crate::values::calendar::Period;

pub(super) type Built = Result<Expr, ParseError<usize, Token, Fault>>;

pub(super) struct Builder {
    pub line: usize,
    pub nesting_limit: usize,
}

impl Builder {
    pub fn span(&self, start: usize, end: usize) -> Span {
        Span { line: self.line, start, end: end.max(start) }
    }

    pub fn word(&self, start: usize, text: String, end: usize) -> Word {
        Word { text, span: self.span(start, end) }
    }

    pub fn expr(&self, start: usize, kind: ExprKind, end: usize) -> Built {
        let expr = Expr::new(kind, self.span(start, end));
        if expr.depth > self.nesting_limit {
            return Err(Fault::too_deep(start, end, self.nesting_limit).into());
        }
        Ok(expr)
    }

    /// Joins operands with `and` or `or`; one operand stands for itself.
    pub fn joined(
        &self,
        start: usize,
        first: Expr,
        mut rest: Vec<Expr>,
        join: fn(Vec<Expr>) -> ExprKind,
        end: usize,
    ) -> Built {
        if rest.is_empty() {
            return Ok(first);
        }
        rest.insert(0, first);
        self.expr(start, join(rest), end)
    }

    pub fn negative(&self, start: usize, operand: Expr, end: usize) -> Built {
        let signed = match operand.kind {
            ExprKind::Number(number) => Some(ExprKind::Number(-number)),
            ExprKind::Literal(literal) => literal.negated().map(ExprKind::Literal),
            _ => None,
        };
        self.expr(start, signed.unwrap_or_else(|| ExprKind::Negative(operand.into())), end)
    }

    /// `a - b <= 2 months` is `a <= b + 2 months`.
    pub fn compared_with_span(
        &self,
        start: usize,
        gap: Expr,
        comparison: Comparison,
        amount: Expr,
        period: Period,
        end: usize,
    ) -> Built {
        let ExprKind::Arithmetic(Arithmetic::Subtract, later, earlier) = gap.kind else {
            let message = "a span stands after `+` or `-`, or is compared with a difference of two dates or times";
            let fix = format!("write `a <= b + 2 {}s`; to compare a plain number, leave the unit out", period.name());
            return Err(Fault::new(Code::Syntax, amount.span.start, end, message).with_fix(fix).into());
        };
        let limit = self.expr(
            earlier.span.start,
            ExprKind::Arithmetic(Arithmetic::Later(period), earlier, amount.into()),
            end,
        )?;
        self.expr(start, ExprKind::Compare(comparison, later, limit.into()), end)
    }

    /// `a < b < c` is `a < b and b < c`.
    pub fn comparisons(&self, start: usize, first: Expr, rest: Vec<(Comparison, Expr)>, end: usize) -> Built {
        if rest.iter().filter(|(comparison, _)| *comparison == Comparison::NotEqual).count() > 1 {
            let fault = Fault::new(
                Code::Ambiguous,
                start,
                end,
                "a chain of `!=` may mean that neighbours differ, or that all do",
            );
            return Err(fault.with_fix("write each pair, joined by `and`").into());
        }
        // A chain repeats its middle operands, so one inside another would double the tree at each level.
        let middle = &rest[..rest.len().saturating_sub(1)];
        if let Some((_, operand)) = middle.iter().find(|(_, operand)| holds_a_chain(operand)) {
            let fault = Fault::new(
                Code::Syntax,
                operand.span.start,
                operand.span.end,
                "the middle of a chain of comparisons holds another",
            );
            return Err(fault.with_fix("write the chain as two comparisons, joined by `and`").into());
        }
        let mut links = Vec::new();
        let mut left = first;
        let mut rest = rest.into_iter().peekable();
        while let Some((comparison, right)) = rest.next() {
            let (from, to) = (
                if links.is_empty() { start } else { left.span.start },
                if rest.peek().is_some() { right.span.end } else { end },
            );
            let next_left = rest.peek().map(|_| right.clone());
            links.push(self.expr(from, ExprKind::Compare(comparison, left.into(), right.into()), to)?);
            let Some(next_left) = next_left else { break };
            left = next_left;
        }
        let first = links.remove(0);
        self.joined(start, first, links, ExprKind::And, end)
    }

    pub fn negated_if(&self, negated: bool, expr: Expr) -> Built {
        let Span { start, end, .. } = expr.span;
        if negated { self.expr(start, expr.denied_of_each().kind, end) } else { Ok(expr) }
    }

    pub fn triple(&self, start: usize, subject: Expr, link: Located<Link>, object: Expr, end: usize) -> Built {
        let (subject, object) = (Box::new(subject), Box::new(object));
        let kind = match link.item.kind {
            LinkKind::Relation(name) => ExprKind::Triple(subject, self.word(link.start, name, link.end), object),
            LinkKind::Compare(comparison) => ExprKind::Compare(comparison, subject, object),
            LinkKind::In => ExprKind::In(subject, object),
        };
        self.negated_if(link.item.negated, self.expr(start, kind, end)?)
    }

    pub fn quantity(
        &self,
        start: usize,
        bound: Comparison,
        amount: Expr,
        nouns: Vec<Vec<Located<String>>>,
        end: usize,
    ) -> Built {
        let words = |noun: Vec<Located<String>>| {
            noun.into_iter().map(|word| self.word(word.start, word.item, word.end)).collect()
        };
        self.expr(
            start,
            ExprKind::Quantity { bound, amount: amount.into(), nouns: nouns.into_iter().map(words).collect() },
            end,
        )
    }

    pub fn not_a_triple(&self, start: usize, parts: usize, end: usize) -> Built {
        let message = match parts {
            3 => "the middle of a triple must be a relation's name".to_owned(),
            _ => format!("a triple has three parts, but this has {parts}"),
        };
        let fix = "write (subject, relation, object); put several things in [square brackets], and a name with a comma in \"quotes\"";
        Err(Fault::new(Code::Syntax, start, end, message).with_fix(fix).into())
    }

    /// Rereads the expressions before a colon as `x in T`. In `x, y in T` both range over `T`; a name with no set
    /// after it ranges over everything.
    pub fn quantified(&self, start: usize, function: Function, heads: Vec<Expr>, body: Expr, end: usize) -> Built {
        let mut binders: Vec<(Word, Expr)> = Vec::new();
        for head in heads.into_iter().rev() {
            let Span { start, end, .. } = head.span;
            let binder = match head.kind {
                ExprKind::In(variable, set) => {
                    variable.as_name().map(|name| (Word { text: name.into(), span: variable.span }, *set))
                }
                ExprKind::Name(name) => {
                    let everything = Expr::new(ExprKind::Everything, head.span);
                    let shared = Some(binders.last().map_or(&everything, |(_, set)| set)).filter(|set| set.depth <= 2);
                    shared.map(|set| (self.word(start, name, end), set.clone()))
                }
                _ => None,
            };
            let fault =
                || Fault::new(Code::Syntax, start, end, "before the colon, each part must be `variable in set`");
            binders.push(binder.ok_or_else(|| fault().with_fix(format!("write {}(x in TYPE: …)", function.name())))?);
        }
        binders.reverse();
        self.expr(start, ExprKind::Quantified(function, binders, body.into()), end)
    }
}

fn holds_a_chain(expr: &Expr) -> bool {
    let mut chains = false;
    expr.walk(&mut |inner| {
        if let ExprKind::And(links) = &inner.kind {
            chains |= links.windows(2).any(|pair| pair[1].span.start < pair[0].span.end);
        }
    });
    chains
}
