//! Draws the pictures of an item's rounds. One layout serves them all, so that nothing moves between rounds.

mod free_form;
mod label;
mod layout;
mod scene;
mod svg;

pub(super) use free_form::free_form_picture;
use scene::Scene;

use crate::verdict::Picture;

/// The rules that colour a drawing, in the page and in an exported file.
pub(super) const STYLE: &str = include_str!("drawing.css");

/// One round's drawing.
pub(super) struct Drawing {
    /// An `svg` element; none if the round has nothing to draw.
    pub svg: Option<String>,
    /// What was left out, and why.
    pub note: Option<String>,
}

/// A drawing for each picture.
pub(super) fn draw(pictures: &[Picture]) -> Vec<Drawing> {
    let scene = Scene::new(pictures);
    let layout = layout::arrange(&scene);
    let drawing = |view: &scene::View| Drawing {
        svg: (!view.nodes.is_empty()).then(|| svg::render(&layout, view, "")),
        note: view.note(),
    };
    scene.views.iter().map(drawing).collect()
}

/// One picture's drawing as a file of its own.
pub(super) fn standalone(picture: &Picture) -> String {
    let scene = Scene::new(std::slice::from_ref(picture));
    let (mut layout, view) = (layout::arrange(&scene), &scene.views[0]);
    let mut preamble = format!("<style>\n{STYLE}</style>\n");
    if let Some(note) = view.note() {
        preamble += &svg::footnote(&mut layout, &note);
    }
    svg::render(&layout, view, &preamble) + "\n"
}

#[cfg(test)]
mod tests;
