//! Draws the pictures of an item's rounds. One layout serves them all, so that nothing moves between rounds.

mod label;
mod layers;
mod layout;
mod order;
mod route;
mod scene;
mod svg;

use std::collections::BTreeSet;

use crate::verdict::{PictureEdge, Severity, Status, Verdict};
use scene::Scene;

/// The rules that colour a drawing, in the page and in an exported file.
pub(super) const STYLE: &str = include_str!("drawing.css");

/// One round's drawing.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub(super) struct Drawing {
    /// An `svg` element; none if the round has nothing to draw.
    pub svg: Option<String>,
    /// What was left out, and why.
    pub note: Option<String>,
}

/// A drawing for each verdict.
pub(super) fn draw(verdicts: &[Option<&Verdict>]) -> Vec<Drawing> {
    let scene = Scene::new(verdicts);
    let layout = layout::arrange(&scene);
    let drawing = |view: &scene::View| Drawing {
        svg: (!view.nodes.is_empty()).then(|| svg::render(&layout, view, "")),
        note: view.note(),
    };
    scene.views.iter().map(drawing).collect()
}

/// One verdict's drawing as a file of its own.
pub(super) fn standalone(verdict: &Verdict) -> String {
    let scene = Scene::new(&[Some(verdict)]);
    let (mut layout, view) = (layout::arrange(&scene), &scene.views[0]);
    let mut preamble = format!("<style>\n{STYLE}</style>\n");
    if let Some(note) = view.note() {
        preamble += &svg::footnote(&mut layout, &note);
    }
    svg::render(&layout, view, &preamble) + "\n"
}

/// The lines that cannot all hold.
pub(super) struct Conflict(BTreeSet<usize>);

impl Conflict {
    pub fn of(verdict: &Verdict) -> Self {
        let errors = verdict.diagnostics.iter().filter(|found| found.severity == Severity::Error);
        let lines = errors.filter(|_| verdict.status == Status::Conflict).flat_map(|found| &found.lines);
        Self(lines.copied().collect())
    }

    /// A stated edge takes part if any of its lines does; a derived one only if it rests on such lines alone.
    pub fn includes(&self, edge: &PictureEdge) -> bool {
        let cited = edge.lines.iter().filter(|line| self.0.contains(line)).count();
        cited > 0 && (!edge.derived || cited == edge.lines.len())
    }
}

#[cfg(test)]
mod tests;
