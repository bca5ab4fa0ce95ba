//! The forms of a word: exact singulars and plurals for nouns, and stems for looser comparison.

const IRREGULAR_PLURALS: [(&str, &str); 4] =
    [("child", "children"), ("person", "people"), ("wife", "wives"), ("man", "men")];

/// What a lower-case word shares with its relatives, for comparing only: "manages", "managed" and also "manager".
#[cfg(feature = "reasoning")]
pub(crate) fn stem(word: &str) -> String {
    rust_stemmers::Stemmer::create(rust_stemmers::Algorithm::English).stem(word).into_owned()
}

/// The words that `plural` may be the plural of, itself first. In `sons_in_law` and `days_of` the first word inflects.
pub(crate) fn singulars(plural: &str) -> Vec<String> {
    let of_word = |word: &str| {
        let regular = [("", "s"), ("", "es"), ("y", "ies")];
        let endings = IRREGULAR_PLURALS.into_iter().chain(regular);
        endings.filter_map(|(one, many)| Some(format!("{}{one}", word.strip_suffix(many)?))).collect::<Vec<_>>()
    };
    let mut forms = vec![plural.to_owned()];
    forms.extend(of_word(plural));
    for (index, _) in plural.match_indices('_').take(4) {
        forms.extend(of_word(&plural[..index]).into_iter().map(|head| head + &plural[index..]));
    }
    forms
}

pub(crate) fn plural(singular: &str) -> String {
    if let Some(base) = singular.strip_suffix("_of") {
        return plural(base) + "_of";
    }
    let irregular =
        IRREGULAR_PLURALS.iter().find_map(|(one, many)| Some(format!("{}{many}", singular.strip_suffix(one)?)));
    let consonant_y = singular.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'i', 'o', 'u']));
    let hisses = ["s", "x", "z", "ch", "sh"].iter().any(|ending| singular.ends_with(ending));
    irregular
        .or_else(|| consonant_y.map(|stem| format!("{stem}ies")))
        .unwrap_or_else(|| format!("{singular}{}", if hisses { "es" } else { "s" }))
}
