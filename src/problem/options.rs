//! Finds the option that a value stands for.

use super::{Problem, option_label};
use crate::english::Words;

impl Problem {
    /// The label of the one option that says this value and nothing else. An option that only contains it may deny it.
    pub(crate) fn option_with_value(&self, value: &str, words: &Words) -> Option<String> {
        let value = spelling(value, words);
        let spellings: Vec<String> = self.options.iter().map(|option| spelling(option, words)).collect();
        let places = |is_same: &dyn Fn(&String) -> bool| -> Vec<usize> {
            (0..spellings.len()).filter(|&index| is_same(&spellings[index])).collect()
        };
        let exact = places(&|option| *option == value);
        let in_any_case = places(&|option| option.to_lowercase() == value.to_lowercase());
        match (exact.as_slice(), in_any_case.as_slice()) {
            ([only], _) | (_, [only]) => Some(option_label(*only)),
            _ => None,
        }
    }
}

/// A text without what cannot change its meaning. Signs, decimal points and other marks stay.
fn spelling(text: &str, words: &Words) -> String {
    let text = text.trim().trim_end_matches('.').trim_matches(['"', '“', '”']).trim_start_matches(['$', '€', '£']);
    let has_digits = text.contains(|letter: char| letter.is_ascii_digit());
    let text = text.replace(['−', '–'], "-").replace(", ", " ").replace('_', " ");
    let joins_words = |part: &str| !has_digits && !part.starts_with('-') && !part.ends_with('-');
    let pieces =
        text.split_whitespace().flat_map(|part| if joins_words(part) { part.split('-').collect() } else { vec![part] });
    let pieces: Vec<&str> = pieces.collect();
    let lower: Vec<String> = pieces.iter().map(|piece| piece.to_lowercase()).collect();
    match words.number_at(&lower) {
        Some((number, taken)) if taken == lower.len() => number.to_string(),
        _ => pieces.join(" "),
    }
}
