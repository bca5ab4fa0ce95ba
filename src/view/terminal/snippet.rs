//! A diagnostic under the source lines that it is about.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::text::visible;
use crate::view::escape::one_line;

/// A graph's text as it is shown, and where each line lies in it.
pub(super) struct Source<'a> {
    name: String,
    original: &'a str,
    shown: String,
    lines: Vec<SourceLine>,
}

struct SourceLine {
    original: Range<usize>,
    shown: Range<usize>,
}

impl<'a> Source<'a> {
    pub fn new(name: &str, original: &'a str) -> Self {
        let (mut shown, mut lines) = (String::new(), Vec::new());
        for (offset, whole) in crate::syntax::lines(original) {
            let text = whole.trim_end();
            let start = shown.len();
            shown.push_str(&visible(text));
            lines.push(SourceLine { original: offset..offset + text.len(), shown: start..shown.len() });
            shown.push('\n');
        }
        Self { name: one_line(name), original, shown, lines }
    }

    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let title = level.primary_title(visible(&diagnostic.message)).id(one_line(&diagnostic.code));
        let help = diagnostic.fix.as_deref().map(|fix| Level::HELP.with_name("fix").message(visible(fix)));
        let report = Group::with_title(title).elements(self.snippet(diagnostic)).elements(help);
        Renderer::styled().render(&[report]) + "\n"
    }

    fn snippet(&self, diagnostic: &Diagnostic) -> Option<Snippet<'_, annotate_snippets::Annotation<'_>>> {
        let cited: Vec<_> = diagnostic
            .lines
            .iter()
            .filter_map(|&number| Some((number, self.lines.get(number.checked_sub(1)?)?)))
            .collect();
        let (first_number, first) = cited.iter().min_by_key(|(number, _)| number)?;
        let (_, last) = cited.iter().max_by_key(|(number, _)| number)?;
        let base = first.shown.start;
        let marks = cited.iter().map(|&(number, line)| {
            let exact = diagnostic.span.filter(|span| span.line == number).and_then(|span| self.locate(span, line));
            let range = exact.unwrap_or_else(|| line.shown.clone());
            AnnotationKind::Primary.span(range.start - base..range.end - base)
        });
        let text = &self.shown[base..=last.shown.end];
        Some(Snippet::source(text).path(&self.name).line_start(*first_number).annotations(marks))
    }

    /// A stored verdict may not fit its graph, so every offset is checked.
    fn locate(&self, span: Span, line: &SourceLine) -> Option<Range<usize>> {
        let shown = |offset: usize| {
            let before = self.original.get(line.original.start..offset.min(line.original.end))?;
            Some(line.shown.start + visible(before).len())
        };
        Some(shown(span.start)?..shown(span.end.max(span.start))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(graph: &str, diagnostic: &Diagnostic) -> String {
        anstream::adapter::strip_str(&Source::new("g", graph).render(diagnostic)).to_string()
    }

    #[test]
    fn the_mark_stays_under_its_word_after_a_control_character() {
        let found = Diagnostic::new(crate::diagnostic::Code::UnknownName, "who?")
            .at(Span { line: 2, start: 6, end: 9 })
            .with_fix("Bo");
        let text = plain("a\r\n(\x1b Bob)", &found);
        assert!(text.contains("2 | (␛ Bob)\n  |    ^^^\n"), "{text}");
        assert!(text.contains("fix: Bo"), "{text}");
    }

    #[test]
    fn places_outside_the_graph_do_not_panic() {
        for (line, start, end) in [(0, 0, 1), (9, 0, 1), (1, 1, 2), (1, 50, 40), (2, 0, 0)] {
            assert!(
                plain("é\n\n", &Diagnostic::of_pack(Severity::Error, "x", "found").at(Span { line, start, end }))
                    .contains("found")
            );
        }
    }
}
