//! Keeps users' and models' text as text in a terminal, in markup and in a script element.

use crate::text::visible;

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
