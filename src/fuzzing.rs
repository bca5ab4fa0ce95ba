//! What the fuzz targets run. Each panics if a promise about untrusted text is broken.

use crate::{Packs, syntax};

/// Parses a graph, and requires that its canonical form parses to the same statements.
pub fn graph(text: &str) {
    let parsed = syntax::parse(text);
    for span in parsed.diagnostics.iter().filter_map(|diagnostic| diagnostic.span) {
        assert!(text.get(span.start..span.end).is_some(), "a span is not within the text");
    }
    let canonical = parsed.canonical(text);
    assert_eq!(syntax::parse(&canonical).statements, parsed.statements, "printed as {canonical:?}");
}

/// Loads a pack.
pub fn pack(text: &str) {
    let _ = Packs::new().add_text(text);
}
