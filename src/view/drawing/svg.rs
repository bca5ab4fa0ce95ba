//! Writes one round of a laid-out scene as SVG.

use super::label::{self, Label, Size};
use super::layout::{Frame, Layout, Point, Route};
use super::scene::{Edge, Node, View};
use crate::verdict::NodeKind;
use crate::view::escape::markup;

/// `preamble` is markup that goes before the shapes.
pub(super) fn render(layout: &Layout, view: &View, preamble: &str) -> String {
    let Size { width, height } = layout.size;
    let edges: String = view.edges.iter().map(|shown| edge(shown, &layout.edges[shown.slot])).collect();
    let nodes: String = view.nodes.iter().map(|shown| node(shown, layout.nodes[shown.slot])).collect();
    let size = format!("width='{width:.0}' height='{height:.0}' viewBox='0 0 {width:.0} {height:.0}'");
    format!("<svg xmlns='http://www.w3.org/2000/svg' class='drawing' {size}>\n{preamble}{edges}{nodes}</svg>")
}

/// Makes room for a line of text under the drawing, and returns its markup.
pub(super) fn footnote(layout: &mut Layout, note: &str) -> String {
    layout.size = layout.size.covering(Size { width: label::ems(note) * 12.0, height: layout.size.height + 20.0 });
    format!("<text x='{:.0}' y='{:.0}'>{}</text>\n", layout.size.width / 2.0, layout.size.height - 12.0, markup(note))
}

fn node(node: &Node, Frame { centre, size }: Frame) -> String {
    let (source, behind) = (node.source, Point { x: centre.x + 3.0, y: centre.y + 3.0 });
    let (kind, shapes) = match source.kind {
        NodeKind::Named => ("named", rectangle(centre, size, 7)),
        NodeKind::Unnamed => ("unnamed", rectangle(centre, size, 14)),
        NodeKind::Group => ("group", rectangle(behind, size, 7) + &rectangle(centre, size, 7)),
        NodeKind::Value => ("value", rectangle(centre, size, 0)),
        NodeKind::Rule => ("rule", rectangle(centre, size, 2)),
    };
    // A rule's form heads it; a thing's types come under its name.
    let down = if source.kind == NodeKind::Rule { -0.5 } else { 0.5 };
    let name = text(&node.name, Point { y: centre.y - down * node.detail.size().height, ..centre }, "name");
    let detail = text(&node.detail, Point { y: centre.y + down * node.name.size().height, ..centre }, "detail");
    let class = classes(&[("node", true), (kind, true), ("supposed", source.supposed), ("conflict", source.conflict)]);
    group(&class, &source.lines, &source.label, &(shapes + &name + &detail))
}

fn edge(Edge { source, label, .. }: &Edge, route: &Route) -> String {
    let mut shapes = format!("<path d='{}'/>", path(route));
    if !label.lines.is_empty() {
        shapes += &format!("<polygon points='{}'/>", arrow_head(&route.points));
        shapes += &(rectangle(route.label, label.size().padded(4.0, 2.0), 4) + &text(label, route.label, "relation"));
    }
    let class = classes(&[
        ("edge", true),
        ("derived", source.derived),
        ("mention", source.mention),
        ("supposed", source.supposed),
        ("conflict", source.conflict),
    ]);
    group(&class, &source.lines, &source.relation, &shapes)
}

fn classes(candidates: &[(&str, bool)]) -> String {
    candidates.iter().filter(|(_, applies)| *applies).map(|(name, _)| *name).collect::<Vec<_>>().join(" ")
}

fn group(class: &str, lines: &[usize], title: &str, shapes: &str) -> String {
    let lines = lines.iter().map(usize::to_string).collect::<Vec<_>>().join(" ");
    format!("<g class='{class}' data-lines='{lines}'><title>{}</title>{shapes}</g>\n", markup(title))
}

fn rectangle(centre: Point, Size { width, height }: Size, radius: u8) -> String {
    let (x, y) = (centre.x - width / 2.0, centre.y - height / 2.0);
    format!("<rect x='{x:.0}' y='{y:.0}' width='{width:.0}' height='{height:.0}' rx='{radius}'/>")
}

fn text(label: &Label, centre: Point, class: &str) -> String {
    let top = centre.y - label.size().height / 2.0;
    let line = |(index, line): (usize, &String)| {
        let baseline = top + (index as f64 + 0.77) * label.line_height();
        format!("<text class='{class}' x='{:.0}' y='{baseline:.0}'>{}</text>", centre.x, markup(line))
    };
    label.lines.iter().enumerate().map(line).collect()
}

fn pair(point: Point) -> String {
    format!("{:.0},{:.0}", point.x, point.y)
}

/// A line through a route's points, which passes each of them in the route's direction.
fn path(Route { points, sideways, .. }: &Route) -> String {
    let step = |ends: &[Point]| {
        let (from, to) = (ends[0], ends[1]);
        if from.x == to.x || from.y == to.y {
            return format!("L{}", pair(to));
        }
        let pull = |end: Point| match sideways {
            true => Point { x: from.x.midpoint(to.x), ..end },
            false => Point { y: from.y.midpoint(to.y), ..end },
        };
        format!("C{} {} {}", pair(pull(from)), pair(pull(to)), pair(to))
    };
    points.first().map(|&first| format!("M{}", pair(first))).into_iter().chain(points.windows(2).map(step)).collect()
}

fn arrow_head(points: &[Point]) -> String {
    let &[.., before, tip] = points else { return String::new() };
    let angle = (before.y - tip.y).atan2(before.x - tip.x);
    let wing = |turn: f64| Point { x: tip.x + 9.0 * (angle + turn).cos(), y: tip.y + 9.0 * (angle + turn).sin() };
    [tip, wing(0.45), wing(-0.45)].map(pair).join(" ")
}
