//! Gives a scene its coordinates. The `dagre` crate lays out each connected part, and the parts are set like words in a paragraph.
//!
//! Each edge's label goes to `dagre` as a node between the edge's ends. That lets two relatives stand in one row, with the
//! label below both, which `dagre` cannot do for a plain edge.

use dagre::graph::Graph;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};
use indexmap::IndexMap;
use petgraph::graphmap::UnGraphMap;
use petgraph::unionfind::UnionFind;
use petgraph::visit::{Dfs, Walker};
use rustc_hash::FxHashMap;

use super::label::Size;
use super::scene::Scene;

const MARGIN: f64 = 10.0;
/// Between two parts.
const SPACE: f64 = 18.0;
/// An edge meets a box head-on for this long.
const ARROW: f64 = 8.0;
/// Divided by a part's nodes, so that a large part is laid out less often.
const ORDERS_TRIED: usize = 80;
/// The room that a drawing usually has in the page.
const PANEL: Size = Size { width: 540.0, height: 620.0 };

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Frame {
    pub centre: Point,
    pub size: Size,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Route {
    /// From the subject's border to the object's.
    pub points: Vec<Point>,
    pub label: Point,
    /// Whether it runs across the page, and not down it.
    pub sideways: bool,
}

/// A frame for each node slot of a scene, and a route for each edge slot.
#[derive(Debug, Default)]
pub(super) struct Layout {
    pub size: Size,
    pub nodes: Vec<Frame>,
    pub edges: Vec<Route>,
}

/// The slots of a connected part of a scene.
#[derive(Default)]
struct Part {
    nodes: Vec<usize>,
    edges: Vec<usize>,
}

pub(super) fn arrange(scene: &Scene) -> Layout {
    let mut parts: Vec<(Part, Layout)> = Vec::new();
    for part in connected_parts(scene) {
        let layout = best_layout(scene, &part);
        parts.push((part, layout));
    }
    let room = parts.iter().map(|(_, layout)| layout.size.width).fold(PANEL.width, f64::max);
    let mut shelves: Vec<(Size, Vec<(Part, Layout)>)> = Vec::new();
    for (part, layout) in parts {
        match shelves.last_mut() {
            Some((size, shelf)) if size.width + SPACE + layout.size.width <= room => {
                *size =
                    Size { width: size.width + SPACE + layout.size.width, height: size.height.max(layout.size.height) };
                shelf.push((part, layout));
            }
            _ => shelves.push((layout.size, vec![(part, layout)])),
        }
    }

    let width = shelves.iter().map(|(size, _)| size.width).fold(0.0, f64::max);
    let mut nodes = vec![Frame::default(); scene.nodes.len()];
    let mut edges = vec![Route::default(); scene.edges.len()];
    let mut top = MARGIN;
    for (size, shelf) in shelves {
        let mut left = MARGIN + (width - size.width) / 2.0;
        for (part, layout) in shelf {
            let moved = |point: Point| Point { x: point.x + left, y: point.y + top };
            for (&slot, frame) in part.nodes.iter().zip(layout.nodes) {
                nodes[slot] = Frame { centre: moved(frame.centre), ..frame };
            }
            for (&slot, route) in part.edges.iter().zip(layout.edges) {
                let points = route.points.into_iter().map(moved).collect();
                edges[slot] = Route { points, label: moved(route.label), ..route };
            }
            left += layout.size.width + SPACE;
        }
        top += size.height + SPACE;
    }
    Layout { size: Size { width: width + 2.0 * MARGIN, height: (top - SPACE).max(MARGIN) + MARGIN }, nodes, edges }
}

/// The largest first.
fn connected_parts(scene: &Scene) -> Vec<Part> {
    let mut sets = UnionFind::<usize>::new(scene.nodes.len());
    scene.edges.keys().for_each(|&(from, to, _)| _ = sets.union(from, to));
    let mut parts: IndexMap<usize, Part> = IndexMap::new();
    (0..scene.nodes.len()).for_each(|slot| parts.entry(sets.find(slot)).or_default().nodes.push(slot));
    for (slot, &(from, ..)) in scene.edges.keys().enumerate() {
        parts[&sets.find(from)].edges.push(slot);
    }
    let mut parts: Vec<Part> = parts.into_values().collect();
    parts.sort_by_key(|part| std::cmp::Reverse(part.nodes.len()));
    parts
}

/// Rows that a pack gave run downwards. Any other part may be turned on its side, if that fits better.
fn best_layout(scene: &Scene, part: &Part) -> Layout {
    let downward = layered(scene, part, false, 0);
    if part.nodes.iter().any(|&slot| scene.nodes[slot].row.is_some()) {
        // `dagre` seldom brings the relatives of one row together unless it meets them in a lucky order.
        let starts = (ORDERS_TRIED / part.nodes.len()).min(part.nodes.len() - 1);
        let others = (1..=starts).map(|start| layered(scene, part, false, start));
        return others.fold(downward, |best, other| if detours(&other) < detours(&best) { other } else { best });
    }
    let overflow = |layout: &Layout| (layout.size.width / PANEL.width).max(layout.size.height / PANEL.height);
    if overflow(&downward) <= 1.0 {
        return downward;
    }
    let sideways = layered(scene, part, true, 0);
    if overflow(&sideways) < overflow(&downward) { sideways } else { downward }
}

/// How far the edges run along the rows.
fn detours(layout: &Layout) -> f64 {
    layout.edges.iter().flat_map(|route| route.points.windows(2)).map(|pair| (pair[0].x - pair[1].x).abs()).sum()
}

/// A part's nodes as a walk from the one at `start` meets them, so that those of one branch stay together.
fn walk(scene: &Scene, part: &Part, start: usize) -> Vec<usize> {
    let ends = part.edges.iter().map(|&slot| scene.edges.keys()[slot]).map(|(from, to, _)| (from, to));
    let graph = UnGraphMap::<usize, ()>::from_edges(ends);
    Dfs::new(&graph, part.nodes[start]).iter(&graph).collect()
}

/// How an end of an edge is tied to the edge's label.
#[derive(Clone, Copy)]
enum Tie {
    /// The end is in the rank above the label.
    Above,
    /// It is so many ranks below.
    Below(i32),
}

/// An end with no row hangs below one that has a row, so that it cannot push two rows apart.
fn ties(rows: [Option<i64>; 2], is_loop: bool) -> [Tie; 2] {
    let ranks = |rows: u64| 2 * rows.min(12) as i32 - 1;
    match rows {
        _ if is_loop => [Tie::Above; 2],
        [Some(from), Some(to)] if from == to => [Tie::Above; 2],
        [Some(from), Some(to)] if from < to => [Tie::Above, Tie::Below(ranks(from.abs_diff(to)))],
        [Some(from), Some(to)] => [Tie::Below(ranks(from.abs_diff(to))), Tie::Above],
        [None, Some(_)] => [Tie::Below(1), Tie::Above],
        [_, None] => [Tie::Above, Tie::Below(1)],
    }
}

/// Lays a part out downwards. For one that runs `sideways`, the axes are exchanged before and after.
fn layered(scene: &Scene, part: &Part, sideways: bool, start: usize) -> Layout {
    let (node_name, label_name) = (|slot: usize| format!("n{slot}"), |slot: usize| format!("e{slot}"));
    let turned = |size: Size| if sideways { Size { width: size.height, height: size.width } } else { size };
    let block = |Size { width, height }: Size| Some(NodeLabel { width, height, ..NodeLabel::default() });
    let ends_of = |slot: usize| {
        let (from, to, _) = scene.edges.keys()[slot];
        let rows = [from, to].map(|end| scene.nodes[end].row);
        let [first, second] = ties(rows, from == to);
        // Rows weigh more than any number of rules that hang from them.
        ([(from, first), (to, second)], if rows.contains(&None) { 1 } else { 200 })
    };
    let mut graph: Graph<NodeLabel, EdgeLabel> = Graph::new();
    let order = walk(scene, part, start);
    order.iter().for_each(|&slot| _ = graph.set_node(node_name(slot), block(turned(scene.nodes[slot].size))));
    let mut edges = part.edges.clone();
    edges.sort_by_key(|&slot| {
        ends_of(slot).0.map(|(end, _)| order.iter().position(|&met| met == end)).into_iter().max()
    });
    for slot in edges {
        graph.set_node(label_name(slot), block(turned(scene.edges[slot])));
        let (ends, weight) = ends_of(slot);
        for (end, tie) in ends {
            let (upper, lower, minlen) = match tie {
                Tie::Above => (node_name(end), label_name(slot), 1),
                Tie::Below(ranks) => (label_name(slot), node_name(end), ranks),
            };
            let half = EdgeLabel { minlen, weight, label_offset: 0.0, ..EdgeLabel::default() };
            graph.set_edge(upper, lower, Some(half), None);
        }
    }
    let options = LayoutOptions { nodesep: 12.0, edgesep: 8.0, ranksep: 36.0, ..LayoutOptions::default() };
    dagre::layout(&mut graph, Some(options));

    let frame = |name: String| {
        let Some(node) = graph.node(&name) else { return Frame::default() };
        let (x, y) = node.x.zip(node.y).unwrap_or_default();
        Frame { centre: Point { x, y }, size: Size { width: node.width, height: node.height } }
    };
    let names = part.nodes.iter().map(|&slot| node_name(slot)).chain(part.edges.iter().map(|&slot| label_name(slot)));
    let ranks = Ranks::of(names.map(frame));
    let bends_towards_label = |slot: usize, (end, tie): (usize, Tie)| {
        let (end, label) = (node_name(end), label_name(slot));
        let is_above = matches!(tie, Tie::Above);
        let half = if is_above { graph.edge(&end, &label, None) } else { graph.edge(&label, &end, None) };
        let points = half.and_then(|half| half.points.get(1..half.points.len().checked_sub(1)?)).unwrap_or_default();
        let points = points.iter().map(|point| Point { x: point.x, y: point.y });
        if is_above { points.collect::<Vec<_>>() } else { points.rev().collect() }
    };
    let placed = |point: Point| if sideways { Point { x: point.y, y: point.x } } else { point };
    let route = |&slot: &usize| {
        let ([from, to], label) = (ends_of(slot).0, frame(label_name(slot)));
        let turns_back = matches!((from.1, to.1), (Tie::Above, Tie::Above));
        let parting = if from.0 == to.0 { 5.0 } else { 0.0 };
        let [out, back] = [(from, -parting), (to, parting)].map(|(end, shift)| {
            let points = ranks.trace(frame(node_name(end.0)), &bends_towards_label(slot, end), label, turns_back);
            points.into_iter().map(move |point| placed(Point { x: point.x + shift, ..point }))
        });
        Route { points: out.chain(back.rev()).collect(), label: placed(label.centre), sideways }
    };
    let node = |&slot: &usize| Frame { centre: placed(frame(node_name(slot)).centre), size: scene.nodes[slot].size };
    let size = graph.graph_label::<dagre::GraphLabel>().map(|all| Size { width: all.width, height: all.height });
    Layout {
        size: turned(size.unwrap_or_default()),
        nodes: part.nodes.iter().map(node).collect(),
        edges: part.edges.iter().map(route).collect(),
    }
}

/// The height of each rank that has boxes, by its middle.
struct Ranks(FxHashMap<i64, f64>);

impl Ranks {
    fn of(frames: impl Iterator<Item = Frame>) -> Self {
        let mut heights = FxHashMap::default();
        for Frame { centre, size } in frames {
            let height: &mut f64 = heights.entry(centre.y.round() as i64).or_default();
            *height = height.max(size.height);
        }
        Self(heights)
    }

    /// An edge from a box to its label. `dagre` joins its bends by straight lines, which can pass behind a neighbour and
    /// seem to end there. This goes straight through each rank, and changes course only between ranks.
    fn trace(&self, end: Frame, bends: &[Point], label: Frame, turns_back: bool) -> Vec<Point> {
        let down = (label.centre.y - end.centre.y).signum();
        let half = |point: Point| self.0.get(&(point.y.round() as i64)).map(|height| down * height / 2.0);
        let port = |Frame { centre, size }: Frame, towards: Point| {
            centre.x + 0.4 * size.width * ((towards.x - centre.x) / 120.0).tanh()
        };
        let bends: Vec<(Point, f64)> = bends.iter().filter_map(|&bend| Some((bend, half(bend)?))).collect();

        let x = port(end, bends.first().map_or(label.centre, |(bend, _)| *bend));
        let clear = end.centre.y + half(end.centre).unwrap_or_default() + down * ARROW;
        let mut points = vec![Point { x, y: end.centre.y + down * end.size.height / 2.0 }, Point { x, y: clear }];
        points.extend(
            bends.iter().flat_map(|&(bend, half)| [-half, half].map(|side| Point { y: bend.y + side, ..bend })),
        );
        let x = if turns_back { port(label, end.centre) } else { label.centre.x };
        points
            .extend([label.centre.y - half(label.centre).unwrap_or_default(), label.centre.y].map(|y| Point { x, y }));
        points
    }
}
