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
const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const SCALES: [(&str, i64); 5] =
    [("dozen", 12), ("hundred", 100), ("thousand", 1_000), ("million", 1_000_000), ("billion", 1_000_000_000)];

/// The value of digits or of a cardinal such as "twenty-one" or "3 million".
pub(crate) fn cardinal(text: &str) -> Option<i64> {
    if let Ok(number) = text.parse() {
        return Some(number);
    }
    let text = text.to_lowercase();
    let (mut total, mut group): (i64, Option<i64>) = (0, None);
    for word in text.split([' ', '-', '_']) {
        if let Some(&(_, scale)) = SCALES.iter().find(|(name, _)| *name == word) {
            let scaled = group?.checked_mul(scale)?;
            (total, group) = if scale < 1_000 { (total, Some(scaled)) } else { (total.checked_add(scaled)?, None) };
            continue;
        }
        let units = UNITS.iter().position(|(name, _)| *name == word);
        let tens = || TENS.iter().position(|name| *name == word).map(|index| 20 + 10 * index);
        let value = units.or_else(tens).map(|value| value as i64).or_else(|| word.parse().ok())?;
        group = match group {
            None => Some(value),
            Some(round) if round >= 20 && round % (if value < 10 { 10 } else { 100 }) == 0 && value < 100 => {
                Some(round.checked_add(value)?)
            }
            Some(_) => return None,
        };
    }
    total.checked_add(group.unwrap_or(0))
}

/// The value of an ordinal such as "third" or "3rd".
pub(crate) fn ordinal(text: &str) -> Option<i64> {
    let text = text.to_lowercase();
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| text.strip_suffix(ending)?.parse().ok());
    digits.or_else(|| UNITS.iter().position(|(_, name)| *name == text).map(|value| value as i64))
}
