//! Phrases such as "at least", which bound the number after them.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Bound {
    Exactly,
    AtLeast,
    AtMost,
    MoreThan,
    LessThan,
}

/// No phrase is the beginning of another.
pub(crate) const BOUNDS: [(&str, Bound); 16] = [
    ("exactly", Bound::Exactly),
    ("only", Bound::Exactly),
    ("precisely", Bound::Exactly),
    ("at least", Bound::AtLeast),
    ("minimum of", Bound::AtLeast),
    ("no fewer than", Bound::AtLeast),
    ("no less than", Bound::AtLeast),
    ("at most", Bound::AtMost),
    ("maximum of", Bound::AtMost),
    ("no more than", Bound::AtMost),
    ("not more than", Bound::AtMost),
    ("up to", Bound::AtMost),
    ("more than", Bound::MoreThan),
    ("over", Bound::MoreThan),
    ("fewer than", Bound::LessThan),
    ("less than", Bound::LessThan),
];

/// These bound a count of what someone has, but elsewhere may not: "the only one", "held over three days".
pub(super) const AMBIGUOUS: [&str; 2] = ["only", "over"];

/// The bound that these lower-case words begin with, and how many words it takes.
#[cfg(feature = "reasoning")]
pub(crate) fn bound_at(words: &[String]) -> Option<(Bound, usize)> {
    BOUNDS.iter().find_map(|&(phrase, bound)| {
        let length = phrase.split(' ').count();
        phrase.split(' ').eq(words.get(..length)?).then_some((bound, length))
    })
}
