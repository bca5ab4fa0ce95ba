//! Comparisons of two finite choices, as a table of the pairs of values that fit.
//!
//! Each value then asks for one of its partners, so a value with none left is ruled out at once. That is the
//! propagation of a constraint solver, and it needs no gate for the arithmetic in between.

use rustc_hash::FxHashMap;

use super::Grounder;
use super::circuit::Lit;
use super::symbolic::{Cases, FEW_CASES, MOST_COMBINATIONS, Symbolic};
use crate::graph::Graph;
use crate::graph::ir::Term;
use crate::limits::Halt;
use crate::syntax::ast::{Arithmetic, Comparison, Unary};
use crate::values::Value;

const MOST_PAIRS: usize = 300_000;

/// A calculation on at most two choices.
enum Calculation {
    Constant(Value),
    Choice(usize),
    Unary(Unary, Box<Self>),
    Arithmetic(Arithmetic, Box<Self>, Box<Self>),
}

impl Calculation {
    fn value(&self, graph: &Graph, chosen: [Value; 2]) -> Result<Option<Value>, Halt> {
        match self {
            Self::Constant(value) => Ok(Some(*value)),
            Self::Choice(choice) => Ok(Some(chosen[*choice])),
            Self::Unary(unary, inner) => {
                inner.value(graph, chosen)?.map_or(Ok(None), |inner| graph.apply(*unary, inner))
            }
            Self::Arithmetic(operator, left, right) => {
                let sides = left.value(graph, chosen)?.zip(right.value(graph, chosen)?);
                sides.map_or(Ok(None), |(left, right)| graph.calculate(*operator, left, right))
            }
        }
    }

    fn varies(&self) -> bool {
        match self {
            Self::Constant(_) => false,
            Self::Choice(_) => true,
            Self::Unary(_, inner) => inner.varies(),
            Self::Arithmetic(_, left, right) => left.varies() || right.varies(),
        }
    }

    /// Whether an operator of this kind joins two parts that both vary.
    fn combines(&self, is_wanted: fn(Arithmetic) -> bool) -> bool {
        match self {
            Self::Constant(_) | Self::Choice(_) => false,
            Self::Unary(_, inner) => inner.combines(is_wanted),
            Self::Arithmetic(operator, left, right) => {
                is_wanted(*operator) && left.varies() && right.varies()
                    || left.combines(is_wanted)
                    || right.combines(is_wanted)
            }
        }
    }
}

/// A name, or a path from one. It is cheap enough to ground a second time.
fn is_plain(term: &Term) -> bool {
    match term {
        Term::Constant(_) | Term::Variable(_) => true,
        Term::Path(subject, _) => is_plain(subject),
        _ => false,
    }
}

impl Grounder<'_> {
    /// The comparison as a table, where that beats working its arithmetic out step by step.
    pub(super) fn tabulate(&mut self, comparison: Comparison, terms: [&Term; 2]) -> Result<Option<Lit>, Halt> {
        if terms.into_iter().all(is_plain) || self.graph.reads_documents() {
            return Ok(None);
        }
        let mut choices = Vec::new();
        let Some(left) = self.calculation(terms[0], &mut choices)? else { return Ok(None) };
        let Some(right) = self.calculation(terms[1], &mut choices)? else { return Ok(None) };
        let (first, second) = match choices.as_slice() {
            [first, second] => (first, second),
            _ => return Ok(None),
        };
        let pairs = first.len() * second.len();
        let combines = |is_wanted| left.combines(is_wanted) || right.combines(is_wanted);
        let is_sparse =
            comparison == Comparison::Equal && first.len().min(second.len()) > FEW_CASES && combines(|_| true);
        let is_beyond_sums = pairs > MOST_COMBINATIONS
            && combines(|operator| !matches!(operator, Arithmetic::Add | Arithmetic::Subtract));
        if pairs > MOST_PAIRS || !is_sparse && !is_beyond_sums {
            return Ok(None);
        }
        self.spend(pairs / 8)?;
        let mut fitting = Vec::new();
        for (row, &(one, _)) in first.iter().enumerate() {
            for (column, &(other, _)) in second.iter().enumerate() {
                let values = left.value(self.graph, [one, other])?.zip(right.value(self.graph, [one, other])?);
                if values.map_or(Ok(None), |(left, right)| self.graph.test(comparison, left, right))? == Some(true) {
                    fitting.push((row, column));
                }
            }
        }
        Ok(Some(self.table(first, second, &fitting)))
    }

    fn calculation(&mut self, term: &Term, choices: &mut Vec<Cases>) -> Result<Option<Calculation>, Halt> {
        Ok(match term {
            Term::Unary(unary, inner) => {
                self.calculation(inner, choices)?.map(|inner| Calculation::Unary(*unary, inner.into()))
            }
            Term::Arithmetic(operator, left, right) => {
                let Some(left) = self.calculation(left, choices)? else { return Ok(None) };
                self.calculation(right, choices)?
                    .map(|right| Calculation::Arithmetic(*operator, left.into(), right.into()))
            }
            _ if !is_plain(term) => None,
            _ => match self.term(term)? {
                Symbolic::Sum(..) => None,
                Symbolic::Cases(cases) => match (cases.as_slice(), choices.iter().position(|known| *known == cases)) {
                    (&[(value, Lit::TRUE)], _) => Some(Calculation::Constant(value)),
                    (_, Some(choice)) => Some(Calculation::Choice(choice)),
                    _ if choices.len() == 2 => None,
                    _ => {
                        choices.push(cases);
                        Some(Calculation::Choice(choices.len() - 1))
                    }
                },
            },
        })
    }

    /// Whether two choices take the very same value.
    pub(super) fn same_by_table(&mut self, first: &Cases, second: &Cases) -> Lit {
        let columns: FxHashMap<Value, usize> = second.iter().map(|&(value, _)| value).zip(0..).collect();
        let fitting = first.iter().enumerate().filter_map(|(row, (value, _))| Some((row, *columns.get(value)?)));
        self.table(first, second, &fitting.collect::<Vec<_>>())
    }

    /// Whether the two choices take one of these pairs of cases.
    fn table(&mut self, first: &Cases, second: &Cases, fitting: &[(usize, usize)]) -> Lit {
        let mut clauses: Vec<Vec<Lit>> = first.iter().chain(second).map(|&(_, holds)| vec![!holds]).collect();
        for &(row, column) in fitting {
            clauses[row].push(second[column].1);
            clauses[first.len() + column].push(first[row].1);
        }
        clauses.push(first.iter().map(|&(_, holds)| holds).collect());
        let clauses: Vec<Lit> = clauses.into_iter().map(|clause| self.circuit.or(clause)).collect();
        self.circuit.and(clauses)
    }
}
