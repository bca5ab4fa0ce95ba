use super::*;

#[test]
fn every_reader_of_numbers_agrees() {
    let english = Words::built_in();
    for (text, value, is_ordinal) in [
        ("thirteen", 13, false),
        ("Thirteenth", 13, true),
        ("fortieth", 40, true),
        ("twenty-first", 21, true),
        ("two hundredth", 200, true),
        ("22nd", 22, true),
        ("eighty-eight", 88, false),
        ("two dozen", 24, false),
        ("1,200", 1200, false),
        ("one thousand two hundred six", 1206, false),
        ("3 million 500 thousand", 3_500_000, false),
    ] {
        let words = lower_words(text);
        let in_prose = english.any_number_at(&words).unwrap();
        assert_eq!((in_prose.value, in_prose.length, in_prose.is_ordinal), (value, words.len(), is_ordinal), "{text}");
        assert_eq!(ordinal(text), is_ordinal.then_some(value), "{text}");
        assert_eq!(cardinal(text), (!is_ordinal).then_some(value), "{text}");
    }
    for text in ["", "fort", "Hundred", "one two", "twenty ten", "1,5", "2.5", "9am", "9000000000000 billion"] {
        assert_eq!(cardinal(text).or(ordinal(text)), None, "{text}");
    }
}

#[test]
fn no_bound_hides_another() {
    for (phrase, bound) in BOUNDS {
        let words = lower_words(&format!("{phrase} two"));
        assert_eq!(bound_at(&words), Some((bound, words.len() - 1)));
    }
}

#[test]
fn words_are_the_tokens_without_their_marks() {
    let text = "O’Neil's 李明 doesn't pay $1,250.50 for a red_car.Rows 1,2 are half-empty";
    let found: Vec<&str> = tokens(text).iter().map(|token| &text[token.start..][..token.text.len()]).collect();
    assert_eq!(found.join(" "), "O’Neil 's 李明 doesn't pay $ 1,250.50 for a red_car . Rows 1 , 2 are half - empty");
    assert_eq!(split_words(text).join(" "), "O Neil s 李明 doesn t pay 1,250.50 for a red car Rows 1 2 are half empty");
}

#[test]
fn a_regular_plural_has_its_singulars_stem() {
    for noun in ["city", "box", "niece", "day", "witness"] {
        assert_eq!(stem(&plural(noun)), stem(noun));
        assert!(singulars(&plural(noun)).iter().any(|form| form == noun));
    }
    assert_eq!(stem("manages"), stem("managed"));
}

#[test]
fn sentences_end_where_a_reader_would_end_them() {
    for expected in [
        &["Dr. Roy leaves at 2 P.M. on Friday.", "Kit pays 2.50.", "Who is left?"][..],
        &["F is before G.", "If G is in Room B, so is H.", "John F. Kennedy is not."],
        &["There are three: Kit, Lou and Mo.", "These rules apply:", "Kit sings \"Why?\"", "Lou hums."],
        &["kit is first.", "lou is second.", "3 are left."],
    ] {
        assert_eq!(sentences(&expected.join(" "), &Words::built_in()), expected);
    }
    assert_eq!(
        sentences("Clues:\n1. Kit is first\n- Lou is\nlast. - Mo hums.Di sings", &Words::built_in()),
        ["Clues:", "Kit is first", "Lou is\nlast.", "Mo hums.", "Di sings"]
    );
}

#[test]
fn a_users_lists_add_to_the_built_in_numbers_and_bounds() {
    let own = Words::BUILT_IN_TEXT.replace("[rules]\n", "[rules]\nlower_bounds = [\"upwards of\"]\n")
        + "[numbers]\nnil = 0\n[scales]\nscore = 20\n[ordinals]\nforemost = 1\n";
    let english = Words::parse(&own).unwrap();
    for (word, value) in [("nil", 0), ("four score", 80), ("foremost", 1), ("thirteenth", 13)] {
        assert_eq!(english.any_number_at(&lower_words(word)).map(|number| number.value), Some(value));
    }
    assert_eq!(english.rules.lower_bounds.find_in(&lower_words("upwards of 2 or at least 3")).count(), 2);
}
