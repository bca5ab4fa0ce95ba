//! Finds a figure of the answer that none of its claims has: one that was left out, or put right on the way.

use crate::english::tokens;
use crate::values::literal::{CURRENCY_SIGNS, scan_time};

/// The numerals of a sentence that no statement has, apart from those that cite a clause.
pub(super) fn left_out<'a>(sentence: &'a str, statements: &[String], clauses: &[&str]) -> Vec<&'a str> {
    let written: Vec<String> = statements.iter().flat_map(|text| numerals(text)).map(|(_, text)| plain(text)).collect();
    let citable: Vec<&str> = clauses.iter().flat_map(|clause| numerals(clause)).map(|(_, text)| text).collect();
    let cites = |start: usize, numeral: &str| {
        let is_amount =
            sentence[..start].ends_with(CURRENCY_SIGNS) || sentence[start + numeral.len()..].starts_with('%');
        citable.contains(&numeral) && !is_amount
    };
    let is_written = |start: usize, numeral: &str| match scan_time(&sentence[start..]) {
        // Statements have the 24-hour clock.
        Some((Ok(time), _)) => statements.iter().any(|statement| statement.contains(&time.to_string())),
        _ => written.contains(&plain(numeral)),
    };
    let is_left_out = |&(start, numeral): &(usize, &str)| !is_written(start, numeral) && !cites(start, numeral);
    numerals(sentence).filter(is_left_out).map(|(_, numeral)| numeral).collect()
}

/// Each with its offset, and without an ending such as "th" or "kg". A time is one numeral.
fn numerals(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let numeric = tokens(text).into_iter().filter(|token| token.text.starts_with(|first: char| first.is_ascii_digit()));
    let mut time_end = 0;
    let numeric = numeric.filter(move |token| {
        let is_minutes = token.start < time_end;
        if let Some((Ok(_), length)) = scan_time(&text[token.start..]) {
            time_end = token.start + length;
        }
        !is_minutes
    });
    numeric.map(|token| (token.start, token.text.trim_end_matches(|last: char| !last.is_ascii_digit())))
}

/// Without separators, and without the zeros that change nothing.
fn plain(numeral: &str) -> String {
    let digits = numeral.replace(',', "");
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    format!("{}.{}", whole.trim_start_matches('0'), fraction.trim_end_matches('0'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_counts_however_it_is_spelt() {
        let sentence = "By 4.2, pay $1,200.50 for 72kg at 5:30 pm on March 6th, 2026, and $4.2 more for 30 days.";
        let statements =
            ["trip.fee = 1200.5", "(bag30, weight, 72)", "trip.due = 2026-03-06", "trip.at = 17:30"].map(str::to_owned);
        assert_eq!(left_out(sentence, &statements, &["4.2"]), ["4.2", "30"]);
    }
}
