//! Wraps and measures text. The viewer's font is unknown, so widths are generous estimates.

use crate::view::escape::one_line;

/// Rows of narrow boxes fit a panel best, so lines are short unless the text needs more.
const CHARACTERS_PER_LINE: std::ops::RangeInclusive<usize> = 12..=30;
const UNBROKEN: usize = 16;
/// A longer text is not cut, which could hide a name that it turns on. Its box says that it is too long.
const MOST_CHARACTERS: usize = 600;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Size {
    pub width: f64,
    pub height: f64,
}

impl Size {
    pub fn covering(self, other: Self) -> Self {
        Self { width: self.width.max(other.width), height: self.height.max(other.height) }
    }

    pub fn padded(self, sides: f64, ends: f64) -> Self {
        Self { width: self.width + 2.0 * sides, height: self.height + 2.0 * ends }
    }
}

/// A few short lines of text in one size of type.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Label {
    pub lines: Vec<String>,
    font_size: f64,
}

impl Label {
    pub fn new(text: &str, font_size: f64) -> Self {
        let mut lines: Vec<String> = Vec::new();
        let text =
            if text.chars().nth(MOST_CHARACTERS).is_some() { "(too long to draw)".into() } else { one_line(text) };
        let (shortest, longest) = CHARACTERS_PER_LINE.into_inner();
        let length = text.chars().count();
        let room = if length <= UNBROKEN { length } else { (length / 2 + 2).clamp(shortest, longest) };
        // A long word, such as a path, may break after a dot or an underscore.
        let words = text.split_inclusive(' ').flat_map(|word| {
            let is_long = word.trim_end().chars().count() > room;
            word.split_inclusive(move |character| is_long && matches!(character, '.' | '_'))
        });
        let pieces = words.flat_map(|word| {
            let characters: Vec<char> = word.chars().collect();
            characters.chunks(longest).map(String::from_iter).collect::<Vec<_>>()
        });
        for piece in pieces {
            match lines.last_mut() {
                Some(line) if line.chars().chain(piece.trim_end().chars()).count() <= room => {
                    line.push_str(&piece);
                }
                _ => lines.push(piece),
            }
        }
        Self { lines: lines.iter().map(|line| line.trim().to_owned()).collect(), font_size }
    }

    pub fn line_height(&self) -> f64 {
        self.font_size + 3.0
    }

    pub fn size(&self) -> Size {
        let widest = self.lines.iter().map(|line| ems(line)).fold(0.0, f64::max);
        Size { width: widest * self.font_size, height: self.lines.len() as f64 * self.line_height() }
    }
}

/// The width of a line in multiples of the font size.
pub(super) fn ems(line: &str) -> f64 {
    let width = |character: char| match character {
        'i' | 'j' | 'l' | 'I' | '.' | ',' | '\'' | ' ' | ':' | '!' | '|' => 0.32,
        'f' | 'r' | 't' | '(' | ')' | '[' | ']' | '-' => 0.42,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 0.95,
        _ if character.is_uppercase() => 0.76,
        '\0'..='\u{1fff}' => 0.6,
        '\u{2000}'..='\u{ffff}' => 1.0,
        _ => 1.3,
    };
    line.chars().map(width).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_break_at_dots_and_no_text_is_cut() {
        assert_eq!(Label::new("Ann.mother.sister", 12.0).lines, ["Ann.mother.", "sister"]);
        assert_eq!(Label::new(&"x".repeat(500), 12.0).lines.concat().len(), 500);
    }
}
