//! A comparison of two choices has an encoding for each size and shape. Counting pairs in a loop judges them all.

use rand::Rng;
use triplecheck::Status;

use super::formulas::Table;
use super::{Case, holds_for_seeds, pick, require};

type Calculation = fn(i64, i64) -> Option<i64>;

const CALCULATIONS: Table<&str, Calculation, 7> = [
    ("A.n", |a, _| Some(a)),
    ("B.m + 1", |_, b| Some(b + 1)),
    ("B.m", |_, b| Some(b)),
    ("abs(A.n - B.m)", |a, b| Some((a - b).abs())),
    ("A.n * B.m", |a, b| Some(a * b)),
    ("A.n * A.n - 3 * B.m", |a, b| Some(a * a - 3 * b)),
    ("A.n mod B.m", |a, b| a.checked_rem_euclid(b)),
];

const COMPARISONS: Table<&str, fn(&i64, &i64) -> bool, 6> =
    [("=", i64::eq), ("=", i64::eq), ("=", i64::eq), ("!=", i64::ne), ("<", i64::lt), (">=", i64::ge)];

#[test]
fn comparisons_of_two_choices_agree_with_a_loop() {
    holds_for_seeds(80, &[Status::Proved, Status::Conflict], |random| {
        let (low, high) = (random.random_range(-3..2), pick(random, &[2, 6, 6, 15, 15, 70]));
        let (left, left_of) = pick(random, &CALCULATIONS);
        let (right, right_of) = pick(random, &CALCULATIONS);
        let (sign, compare) = pick(random, &COMPARISONS);
        let (shift, is_denied, may_lack) =
            (random.random_range(0..9), random.random_bool(0.3), random.random_bool(0.3));
        let has_partner = |a: i64| {
            let holds = |b| left_of(a, b).zip(right_of(a, b)).is_some_and(|(l, r)| compare(&l, &(r + shift)));
            // Each line reads B's value, so without one its comparison is false.
            (0..=high).any(|b| holds(b) != is_denied && b != a) || may_lack && is_denied
        };
        let greatest = (low..=high).rev().find(|&a| has_partner(a));
        let (choice, not) = (if may_lack { "at most one of" } else { "one of" }, if is_denied { "not " } else { "" });
        let right = if shift == 0 { right.to_owned() } else { format!("({right}) + {shift}") };
        let graph = format!(
            "(A, n, one of {low}..{high})\n(B, m, {choice} 0..{high})\n\
             {not}({left} {sign} {right} and B.m >= 0)\nnot A.n = B.m\nask max(A.n)"
        );
        let oracle = move |verdict: &triplecheck::Verdict| match greatest {
            Some(greatest) => require(verdict.answer == Some(greatest.to_string()), greatest.to_string()),
            None => require(verdict.status == Status::Conflict, "a conflict"),
        };
        Case { graph, oracle: Box::new(oracle) }
    });
}
