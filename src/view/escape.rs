//! Keeps users' and models' text as text in a terminal, in markup and in a script element.

use std::borrow::Cow;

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

/// Like [`visible`], for a place that holds one line.
pub(super) fn one_line(text: &str) -> String {
    visible(text).replace('\n', "␊").replace('\t', " ")
}

/// Text for an XML or HTML element, or a quoted attribute.
pub(super) fn markup(text: &str) -> String {
    visible(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

/// JSON with the same value that cannot end, or open a comment in, the script element that holds it.
pub(super) fn script_json(value: &serde_json::Value) -> String {
    value.to_string().replace('<', "\\u003c")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_become_symbols() {
        assert_eq!(visible("a\x1b[2J\x07\rb\u{9b}\u{202e}\r\n\tZoë"), "a␛[2J␇␍b\\u{9b}\\u{202e}\n\tZoë");
    }

    #[test]
    fn script_json_keeps_its_value() {
        let value = serde_json::json!({"<!--": "\\</script>"});
        let text = script_json(&value);
        assert!(!text.contains('<'));
        assert_eq!(serde_json::from_str::<serde_json::Value>(&text).unwrap(), value);
    }
}
