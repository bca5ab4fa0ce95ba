//! The few words that join a subject to an object: "is not before", "doesn't like", "is taller than".

const PREPOSITIONS: [&str; 42] = [
    "about",
    "above",
    "across",
    "after",
    "against",
    "along",
    "alongside",
    "among",
    "around",
    "as",
    "at",
    "atop",
    "before",
    "behind",
    "below",
    "beneath",
    "beside",
    "between",
    "beyond",
    "by",
    "during",
    "for",
    "from",
    "in",
    "inside",
    "into",
    "like",
    "near",
    "on",
    "onto",
    "opposite",
    "outside",
    "over",
    "past",
    "than",
    "through",
    "to",
    "toward",
    "under",
    "upon",
    "with",
    "within",
];

/// Whether an object can follow these words after "is", as it can "next_to" and "painted" but not "mother".
pub(crate) fn takes_an_object(words: &str) -> bool {
    ends_in_preposition(words) || words.to_lowercase().ends_with("ed")
}

pub(crate) fn ends_in_preposition(words: &str) -> bool {
    PREPOSITIONS.contains(&words.rsplit('_').next().unwrap_or(words).to_lowercase().as_str())
}

/// The words of a predicate without the negation that opens it, if one does. "Do" goes with the negation.
pub(crate) fn without_negation<'w>(words: &[&'w str]) -> Option<Vec<&'w str>> {
    let plain: Vec<String> = words.iter().take(2).map(|word| word.to_lowercase().replace(['\'', '’'], "")).collect();
    let plain: Vec<&str> = plain.iter().map(String::as_str).collect();
    let (verb, taken) = match plain.as_slice() {
        ["isnt" | "arent", ..] => (Some("is"), 1),
        ["is" | "are", "not" | "never"] => (Some("is"), 2),
        ["has" | "have", "not" | "no"] => (Some("has"), 2),
        ["do" | "does" | "must" | "can", "not"] => (None, 2),
        ["not" | "never" | "doesnt" | "dont" | "cannot" | "cant", ..] => (None, 1),
        [_, "not"] => (Some(words[0]), 2),
        _ => return None,
    };
    let rest = match (verb, &words[taken..]) {
        (None, [be, rest @ ..]) if be.eq_ignore_ascii_case("be") => [&["is"], rest].concat(),
        (_, rest) => verb.into_iter().chain(rest.iter().copied()).collect(),
    };
    (!rest.is_empty()).then_some(rest)
}
