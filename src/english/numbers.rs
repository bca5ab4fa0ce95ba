//! Numbers written as English words.

const UNITS: [(&str, &str); 20] = [
    ("zero", "zeroth"),
    ("one", "first"),
    ("two", "second"),
    ("three", "third"),
    ("four", "fourth"),
    ("five", "fifth"),
    ("six", "sixth"),
    ("seven", "seventh"),
    ("eight", "eighth"),
    ("nine", "ninth"),
    ("ten", "tenth"),
    ("eleven", "eleventh"),
    ("twelve", "twelfth"),
    ("thirteen", "thirteenth"),
    ("fourteen", "fourteenth"),
    ("fifteen", "fifteenth"),
    ("sixteen", "sixteenth"),
    ("seventeen", "seventeenth"),
    ("eighteen", "eighteenth"),
    ("nineteen", "nineteenth"),
];
/// Each ends in "y" as a cardinal and in "ieth" as an ordinal.
const TENS: [&str; 8] = ["twent", "thirt", "fort", "fift", "sixt", "sevent", "eight", "ninet"];
const SCALES: [(&str, i64); 5] =
    [("dozen", 12), ("hundred", 100), ("thousand", 1_000), ("million", 1_000_000), ("billion", 1_000_000_000)];

/// One word of a number.
#[derive(Clone, Copy)]
pub(super) struct NumberWord {
    pub value: i64,
    /// It multiplies the number before it.
    pub is_scale: bool,
    pub is_ordinal: bool,
}

/// A number at the start of some words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Number {
    pub value: i64,
    /// How many words it takes.
    pub length: usize,
    pub is_ordinal: bool,
}

/// The value of digits or of a cardinal such as "twenty-one" or "3 million".
pub(crate) fn cardinal(text: &str) -> Option<i64> {
    text.parse().ok().or_else(|| whole_number(text, false))
}

/// The value of an ordinal such as "twenty-third" or "3rd".
pub(crate) fn ordinal(text: &str) -> Option<i64> {
    whole_number(text, true)
}

fn whole_number(text: &str, is_ordinal: bool) -> Option<i64> {
    let words: Vec<String> = text.split([' ', '-', '_']).map(str::to_lowercase).collect();
    // Prose has "a hundred", but with nothing before it "Hundred" may be a name.
    if number_word(&words[0])?.is_scale {
        return None;
    }
    let number = read(&words, number_word)?;
    (number.length == words.len() && number.is_ordinal == is_ordinal).then_some(number.value)
}

/// The longest number that these lower-case words begin with.
pub(super) fn read(words: &[String], meaning: impl Fn(&str) -> Option<NumberWord>) -> Option<Number> {
    // The thousands and above that are complete, and the part after them.
    let (mut total, mut group) = (0_i64, 0_i64);
    // What may still be added: units after "twenty", anything smaller after "hundred".
    let mut room = 0;
    let mut number = None;
    for (at, text) in words.iter().enumerate() {
        let Some(word) = meaning(text) else { break };
        let in_digits = text.starts_with(|letter: char| letter.is_ascii_digit());
        if word.is_scale && (at == 0 || group != 0) {
            group = if at == 0 { word.value } else { group.checked_mul(word.value)? };
            if word.value >= 1000 {
                total = total.checked_add(std::mem::take(&mut group))?;
            }
            room = word.value;
        } else if at == 0 || (!word.is_scale && (1..room).contains(&word.value) && (!in_digits || room >= 100)) {
            group = group.checked_add(word.value)?;
            room = match (in_digits, word.value) {
                (false, 100..) => word.value,
                (false, 20..) => 10,
                _ => 0,
            };
        } else {
            break;
        }
        number = Some(Number { value: total.checked_add(group)?, length: at + 1, is_ordinal: word.is_ordinal });
        if word.is_ordinal {
            break;
        }
    }
    number
}

pub(super) fn number_word(word: &str) -> Option<NumberWord> {
    let found =
        |value: i64, is_scale: bool, ending: &str| NumberWord { value, is_scale, is_ordinal: !ending.is_empty() };
    if word.starts_with(|letter: char| letter.is_ascii_digit()) {
        let (digits, ending) = word.split_at(word.trim_end_matches(char::is_alphabetic).len());
        let is_numeral =
            digits.split(',').skip(1).all(|group| group.len() == 3) && ["", "st", "nd", "rd", "th"].contains(&ending);
        return is_numeral.then_some(found(digits.replace(',', "").parse().ok()?, false, ending));
    }
    for (value, (cardinal, ordinal)) in (0..).zip(UNITS) {
        if word == cardinal || word == ordinal {
            return Some(NumberWord { value, is_scale: false, is_ordinal: word == ordinal });
        }
    }
    for (tens, root) in (2..).zip(TENS) {
        if let Some(ending @ ("y" | "ieth")) = word.strip_prefix(root) {
            return Some(found(10 * tens, false, ending.trim_start_matches('y')));
        }
    }
    SCALES.iter().find_map(|&(name, value)| match word.strip_prefix(name)? {
        ending @ ("" | "th") => Some(found(value, true, ending)),
        _ => None,
    })
}
