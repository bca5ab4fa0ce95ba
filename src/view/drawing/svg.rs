//! Writes one round of a laid-out scene as SVG.

use layout::core::geometry::Point;

use super::label::{self, Label, Size};
use super::layout::Layout;
use super::route::Frame;
use super::route::{Route, Stroke};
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
    let (kind, shapes) = match node.source.kind {
        NodeKind::Named => ("named", rectangle(centre, size, 7)),
        NodeKind::Unnamed => ("unnamed", rectangle(centre, size, 14)),
        NodeKind::Group => ("group", rectangle(centre.add(Point::splat(3.0)), size, 7) + &rectangle(centre, size, 7)),
        NodeKind::Value => ("value", rectangle(centre, size, 0)),
    };
    let name = text(&node.name, Point::new(centre.x, centre.y - node.types.size().height / 2.0), "name");
    let types = text(&node.types, Point::new(centre.x, centre.y + node.name.size().height / 2.0), "types");
    group(&format!("node {kind}"), &node.source.lines, &node.source.label, &(shapes + &name + &types))
}

fn edge(edge: &Edge, route: &Route) -> String {
    let derived = if edge.source.derived { " derived" } else { "" };
    let conflict = if edge.in_conflict { " conflict" } else { "" };
    let label =
        rectangle(route.label, edge.label.size().padded(4.0, 2.0), 4) + &text(&edge.label, route.label, "relation");
    let shapes = format!("<path d='{}'/><polygon points='{}'/>{label}", path(route), arrow_head(route.arrow));
    group(&format!("edge{derived}{conflict}"), &edge.source.lines, &edge.source.relation, &shapes)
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

fn path(route: &Route) -> String {
    let strokes = route.strokes.iter().map(|stroke| match *stroke {
        Stroke::Line(end) => format!("L{}", pair(end)),
        Stroke::Curve(points) => format!("C{}", points.map(pair).join(" ")),
    });
    format!("M{}{}", pair(route.start), strokes.collect::<String>())
}

fn arrow_head([tip, base]: [Point; 2]) -> String {
    let wing = Point::new(base.y - tip.y, tip.x - base.x).scale(0.57);
    [tip, base.add(wing), base.sub(wing)].map(pair).join(" ")
}
