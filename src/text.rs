//! Small helpers for text that several layers share.

use std::borrow::Cow;

/// Decodes UTF-8, or UTF-16 with a byte order mark, and removes the mark.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, String> {
    let (text, encoding, is_broken) = encoding_rs::UTF_8.decode(bytes);
    if is_broken {
        let line = text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count() + 1;
        return Err(format!("line {line} is not {}; save the file as UTF-8", encoding.name()));
    }
    Ok(text.into_owned())
}

/// Joins items as English does: "a, b and c".
pub(crate) fn join_words<S: AsRef<str>>(items: &[S], conjunction: &str) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        None => String::new(),
        Some((only, [])) => (*only).to_owned(),
        Some((last, rest)) => format!("{} {conjunction} {last}", rest.join(", ")),
    }
}

/// The first items, and then how many more there are.
pub(crate) fn first_few(items: impl IntoIterator<Item = String>, most: usize) -> Vec<String> {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(most).collect();
    match items.count() {
        0 => {}
        more => shown.push(format!("{more} more")),
    }
    shown
}

/// The candidate that `name` is most likely a misspelling of.
pub(crate) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let length = name.chars().count();
    let tolerance = (length / 3).clamp(1, 3);
    candidates
        .into_iter()
        .filter(|candidate| length <= 64 && candidate.chars().count().abs_diff(length) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance && distance < length)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// The text, cut to at most `length` characters.
pub(crate) fn shortened(text: &str, length: usize) -> String {
    match text.char_indices().nth(length) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// "1 item", "2 items".
#[cfg(feature = "cli")]
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(feature = "reasoning")]
pub(crate) fn pattern(text: &str) -> regex::Regex {
    regex::Regex::new(text).expect("built-in patterns are valid")
}

/// Replaces the characters that would steer a terminal or reorder text. Line breaks and tabs stay.
pub(crate) fn visible(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        match character {
            _ if !is_hidden(character) => shown.push(character),
            // Unicode's Control Pictures block is in the order of the C0 controls.
            '\0'..='\x1f' => shown.extend(char::from_u32(0x2400 + u32::from(character))),
            '\x7f' => shown.push('␡'),
            _ => shown.extend(character.escape_unicode()),
        }
    }
    Cow::Owned(shown)
}

fn is_hidden(character: char) -> bool {
    let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let illegal_in_xml = matches!(character, '\u{fffe}' | '\u{ffff}');
    reorders || illegal_in_xml || (character.is_control() && !matches!(character, '\n' | '\t'))
}
