//! Printing and then parsing gives the same statements.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng as Random;

use super::ast::{
    Arithmetic, Ask, Choice, Comparison, Expr, ExprKind, Function, Modality, Statement, StatementKind, Word,
};
use super::parse;
use crate::diagnostic::Span;
use crate::values::calendar::Period;
use crate::values::literal::spelt;

/// Separated by `|`.
const NAMES: &str = "Ann|x|s1|Zoë|new_jazz|Hidden Hills|O'Neil|5|007|3rd|-1|a-b|a.b|a, b|# no|(|]|say \"hi\"|“so” \"so\"|\
    if|Not|one|has|of|in|each|ask|option|use|count|must|all|every|which|determines|to|implies|exactly|no|two|is|\
    more|could_be_true|東京| padded |```";
const RELATIONS: &str = "seat|is_a|is|father_of|Größe|count|to|which|or|not|mod|2nd";
const NOUNS: &str = "sisters|female|Cousins|count|big cats|or|mod|more|hundred|of";

/// Words and symbols of every spelling, to be strung together at random.
const SCRAPS: &str = "(|(|(|)|)|)|[|]|,|,|,|:|;|.|..|?|-|+|*|=|<|!=|->|!|'s |\"|\"a b\"|\"?\"|\"in\"|\"\"|#|\n|1|2|a|b|B|s1|\
    (a, r, b)|(a, has, |(a, r, |[a, b, c]|x in t|ask|ask|option|use|drop|define|as|assume|each|every|one of|only|at least|\
    no|two|not|and|or|xor|if|then|else|in|of|is|has|share|to|mod|all(|count(|could(|which|determines|replaces|could be true";

struct Trees(Random);

impl Trees {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.0).unwrap().clone()
    }

    fn text(&mut self, choices: &str) -> String {
        self.pick(&choices.split('|').collect::<Vec<_>>()).to_owned()
    }

    fn word(&mut self, choices: &str) -> Word {
        Word { text: self.text(choices), span: Span::default() }
    }

    fn several<T>(&mut self, least: usize, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.0.random_range(least..=3)).map(|_| item(self)).collect()
    }

    fn expr(&mut self, depth: usize) -> Expr {
        let kind = match self.0.random_range(0..10) {
            0.. if depth > 0 && self.0.random_bool(0.8) => self.branch(depth - 1),
            0..=2 => ExprKind::Number(self.pick(&[0, 1, 42, -7, i64::MAX, -i64::MAX])),
            3 => ExprKind::Hole,
            4 => ExprKind::Literal(spelt(&self.text("2.50|-0.5|3.0|67%|-1.5%|2024-02-29|9:05|24:00")).unwrap()),
            _ => ExprKind::Name(self.text(NAMES)),
        };
        Expr::new(kind, Span::default())
    }

    fn branch(&mut self, depth: usize) -> ExprKind {
        use {Arithmetic::*, Comparison::*, ExprKind as Kind};
        let (left, right) = (Box::new(self.expr(depth)), Box::new(self.expr(depth)));
        let comparison = self.pick(&[Equal, NotEqual, Less, AtMost, Greater, AtLeast]);
        let function = Function::from_word(self.pick(&Function::names().collect::<Vec<_>>())).unwrap();
        match self.0.random_range(0..19) {
            0 => Kind::List(self.several(0, |own| own.expr(depth))),
            1 => Kind::Range(left, right),
            2 => Kind::Each(left),
            3 => {
                let choices =
                    [Choice::One, Choice::AtMostOne, Choice::AtLeastOne, Choice::Any, Choice::Only, Choice::None];
                Kind::Choice(self.pick(&choices), left)
            }
            4 => {
                let nouns = self.several(1, |own| own.several(1, |own| own.word(NOUNS)));
                let quantity = Kind::Quantity { bound: comparison, amount: right, nouns };
                Kind::Triple(left, self.word("has"), Expr::new(quantity, Span::default()).into())
            }
            5 => Kind::Path(left, self.word(NAMES)),
            // The parser folds a sign into its number.
            6 if !matches!(left.kind, Kind::Number(_) | Kind::Literal(_)) => Kind::Negative(left),
            7 => {
                let period = self.pick(&Period::ALL);
                let operators = [Add, Subtract, Multiply, Divide, Modulo, Later(period), Earlier(period)];
                Kind::Arithmetic(self.pick(&operators), left, right)
            }
            8 => Kind::Compare(comparison, left, right),
            9 => Kind::In(left, right),
            10 => Kind::Not(left),
            11 => Kind::And(self.several(2, |own| own.expr(depth))),
            12 => Kind::Or(self.several(2, |own| own.expr(depth))),
            13 => Kind::Xor(left, right),
            14 => Kind::Iff(left, right),
            15 => Kind::If(left, right, self.0.random_bool(0.5).then(|| self.expr(depth).into())),
            16 => Kind::Call(function, self.several(0, |own| own.expr(depth))),
            17 => Kind::Quantified(function, self.several(1, |own| (own.word(NAMES), own.expr(depth))), left),
            _ => Kind::Triple(left, self.word(RELATIONS), right),
        }
    }

    fn statement(&mut self) -> Statement {
        let depth = self.0.random_range(0..=3);
        let (body, words) = (self.expr(depth), self.several(1, |own| own.word(NAMES)));
        let kind = match self.0.random_range(0..20) {
            0 => StatementKind::Use(words),
            1 => StatementKind::Drop(words),
            2 => StatementKind::Ask(Ask::Determines(words[1..].to_vec())),
            3 => StatementKind::Ask(Ask::Replaces(words)),
            4 => StatementKind::Ask(Ask::Which),
            5 => StatementKind::Ask(Ask::Modal(Modality {
                must: self.0.random(),
                truth: self.0.random(),
                except: self.0.random(),
            })),
            6 | 7 => StatementKind::Define { head: self.expr(1), body },
            8 | 9 => StatementKind::Assume(body),
            10..=12 => StatementKind::Ask(Ask::Value(body)),
            13 | 14 => StatementKind::Option { label: self.text(NAMES), body },
            _ => StatementKind::Claim(body),
        };
        let labels = if self.0.random_bool(0.3) { self.several(1, |own| own.text(NAMES)) } else { Vec::new() };
        Statement { labels, kind, span: Span::default() }
    }
}

/// Says how the printed statements read, if not as themselves.
fn misreading(statements: &[Statement]) -> Option<String> {
    let print = |statements: &[Statement]| statements.iter().map(Statement::to_string).collect::<Vec<_>>().join("\n");
    let again = parse(&print(statements));
    let faults: Vec<&str> = again.diagnostics.iter().map(|diagnostic| diagnostic.message.as_str()).collect();
    (again.statements != statements)
        .then(|| format!("`{}` reads as `{}` {faults:?}", print(statements), print(&again.statements)))
}

fn assert_no_seed_fails(default_seeds: u64, failure: impl Fn(&mut Trees) -> Option<String>) {
    let seeds = std::env::var("PROPERTY_SEEDS").map_or(default_seeds, |seeds| seeds.parse().unwrap());
    let mut failures: Vec<String> =
        (0..seeds).filter_map(|seed| failure(&mut Trees(Random::seed_from_u64(seed)))).collect();
    failures.sort_by_key(|failure| (failure.len(), failure.clone()));
    failures.dedup();
    assert!(
        failures.is_empty(),
        "{} failures, such as:\n{}",
        failures.len(),
        failures[..failures.len().min(30)].join("\n")
    );
}

#[test]
fn random_trees_survive_printing() {
    assert_no_seed_fails(3_000, |trees| misreading(&[trees.statement()]));
}

#[test]
fn whatever_parses_survives_printing() {
    assert_no_seed_fails(10_000, |trees| {
        let scraps = (0..trees.0.random_range(1..=8)).map(|_| trees.text(SCRAPS) + trees.pick(&[" ", " ", ""]));
        let source: String = scraps.collect();
        misreading(&parse(&source).statements).map(|misreading| format!("{source:?}: {misreading}"))
    });
}

#[test]
fn what_fuzzing_found_survives_printing() {
    for source in ["([a, b, c])", "ask(l),?"] {
        let statements = parse(source).statements;
        assert_eq!(statements.len(), 1, "{source}");
        assert_eq!(misreading(&statements), None);
    }
}
