//! Places a scene in layers. Nodes take the odd layers; each edge's label takes a place in an even one, so no text can
//! overlap. `layout-rs` orders each layer and spaces it.

use std::collections::{BTreeSet, VecDeque};

use layout::core::base::Orientation;
use layout::core::geometry::{Point, Position};
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use layout::topo::optimizer::EdgeCrossOptimizer;
use layout::topo::placer::Placer;

use super::label::Size;
use super::scene::Scene;

const MARGIN: f64 = 12.0;
/// Between neighbours in a layer, and between layers.
const GAP: Size = Size { width: 16.0, height: 26.0 };
/// The room that a drawing usually has in the page.
const PANEL: Size = Size { width: 600.0, height: 560.0 };
/// Crossing reduction takes cubic time, so larger scenes keep the order of a walk.
const MOST_BOXES_UNTANGLED: usize = 150;

/// A box, by its centre.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub centre: Point,
    pub size: Size,
}

/// An edge: a start, then three points for each cubic curve.
#[derive(Debug)]
pub(super) struct Route {
    pub points: Vec<Point>,
    pub label: Point,
}

/// A frame for each node slot of a scene, and a route for each edge slot.
#[derive(Debug, Default)]
pub(super) struct Layout {
    pub size: Size,
    pub nodes: Vec<Frame>,
    pub edges: Vec<Route>,
}

pub(super) fn arrange(scene: &Scene) -> Layout {
    if scene.nodes.is_empty() {
        return Layout { size: Size::default().padded(MARGIN, MARGIN), ..Layout::default() };
    }
    let layers = Layers::new(scene);
    let downward = layers.place(false);
    let overflow = |layout: &Layout| (layout.size.width / PANEL.width).max(layout.size.height / PANEL.height);
    if scene.nodes.values().any(|node| node.row.is_some()) || overflow(&downward) <= 1.0 {
        return downward;
    }
    let sideways = layers.place(true);
    if overflow(&sideways) < overflow(&downward) { sideways } else { downward }
}

/// Each node's row, from 0 and without gaps. A node with none given goes one row from the first neighbour to reach it.
fn rows(scene: &Scene) -> Vec<usize> {
    let mut rows: Vec<Option<i64>> = scene.nodes.values().map(|node| node.row).collect();
    let mut queue: VecDeque<usize> = (0..rows.len()).filter(|&node| rows[node].is_some()).collect();
    loop {
        while let Some(node) = queue.pop_front() {
            for &(from, to, _) in scene.edges.keys().filter(|&&(from, to, _)| from == node || to == node) {
                let (other, step) = if from == node { (to, 1) } else { (from, -1) };
                if rows[other].is_none() {
                    rows[other] = rows[node].map(|row| row.saturating_add(step));
                    queue.push_back(other);
                }
            }
        }
        let degree = |node: usize| scene.edges.keys().filter(|&&(from, to, _)| from == node || to == node).count();
        let unplaced = (0..rows.len()).rev().filter(|&node| rows[node].is_none());
        let Some(hub) = unplaced.max_by_key(|&node| degree(node)) else { break };
        rows[hub] = Some(0);
        queue.push_back(hub);
    }
    let used: BTreeSet<_> = rows.iter().collect();
    rows.iter().map(|row| used.range::<&Option<i64>, _>(..row).count()).collect()
}

/// Boxes in layers: first the scene's nodes, then the labels and bends of its edges.
struct Layers {
    boxes: Vec<(usize, Size)>,
    /// For each edge, the boxes that it passes from its subject to its object, and the one that is its label.
    chains: Vec<(Vec<usize>, usize)>,
    node_count: usize,
}

impl Layers {
    fn new(scene: &Scene) -> Self {
        let mut boxes: Vec<_> =
            rows(scene).iter().zip(scene.nodes.values()).map(|(row, node)| (2 * row + 1, node.size)).collect();
        let node_count = boxes.len();
        let mut chains = Vec::new();
        for (&(from, to, _), &label_size) in &scene.edges {
            let (start, end) = (boxes[from].0, boxes[to].0);
            let between: Vec<usize> = match start.cmp(&end) {
                // An edge within a row arches over it.
                std::cmp::Ordering::Equal => vec![start - 1],
                std::cmp::Ordering::Less => (start + 1..end).collect(),
                std::cmp::Ordering::Greater => (end + 1..start).rev().collect(),
            };
            let first = boxes.len();
            boxes.extend(between.iter().map(|&layer| (layer, Size { width: 2.0, height: 2.0 })));
            let label = boxes.len() - 1;
            boxes[label].1 = label_size;
            chains.push(([from].into_iter().chain(first..boxes.len()).chain([to]).collect(), label));
        }
        Self { boxes, chains, node_count }
    }

    /// Neighbouring boxes, the upper one first.
    fn links(&self) -> BTreeSet<(usize, usize)> {
        let pairs = self.chains.iter().flat_map(|(chain, _)| chain.windows(2));
        pairs
            .map(
                |pair| {
                    if self.boxes[pair[0]].0 < self.boxes[pair[1]].0 { (pair[0], pair[1]) } else { (pair[1], pair[0]) }
                },
            )
            .collect()
    }

    /// The boxes in the order of a depth-first walk, which keeps linked boxes near each other.
    fn walk(&self, links: &BTreeSet<(usize, usize)>) -> Vec<usize> {
        let mut neighbours = vec![Vec::new(); self.boxes.len()];
        for &(upper, lower) in links {
            neighbours[upper].push(lower);
            neighbours[lower].push(upper);
        }
        // A walk that starts at a leaf puts a chain in order, and a hub between its neighbours.
        let mut stack: Vec<usize> = (0..self.node_count).rev().collect();
        stack.sort_by_key(|&node| neighbours[node].len() == 1);
        let mut order = indexmap::IndexSet::new();
        while let Some(next) = stack.pop() {
            if order.insert(next) {
                stack.extend(neighbours[next].iter().rev());
            }
        }
        order.into_iter().collect()
    }

    /// Lays the layers out downwards. For a sideways drawing, sizes are turned before and the result after.
    fn place(&self, sideways: bool) -> Layout {
        let turn = |size: Size| if sideways { Size { width: size.height, height: size.width } } else { size };
        let links = self.links();
        let mut graph = VisualGraph::new(Orientation::TopToBottom);
        graph.dag.set_validate(false);
        let handles: Vec<_> = self.boxes.iter().map(|&(_, size)| graph.add_node(element(turn(size)))).collect();
        for &(upper, lower) in &links {
            graph.dag.add_edge(handles[upper], handles[lower]);
        }
        for index in self.walk(&links) {
            graph.dag.update_node_rank_level(handles[index], self.boxes[index].0, None);
        }
        if self.boxes.len() <= MOST_BOXES_UNTANGLED {
            EdgeCrossOptimizer::new(&mut graph.dag).optimize();
        }
        Placer::new(&mut graph).layout(false);

        let mut frames: Vec<Frame> = (handles.iter().zip(&self.boxes))
            .map(|(&handle, &(_, size))| Frame { centre: graph.pos(handle).center(), size: turn(size) })
            .collect();
        let size = fit(&mut frames);
        let mut layout = Layout { size, edges: self.routes(&frames), nodes: frames[..self.node_count].to_vec() };
        if sideways {
            layout.size = turn(layout.size);
            for frame in &mut layout.nodes {
                *frame = Frame { centre: frame.centre.transpose(), size: turn(frame.size) };
            }
            for point in layout.edges.iter_mut().flat_map(|route| route.points.iter_mut().chain([&mut route.label])) {
                *point = point.transpose();
            }
        }
        layout
    }

    /// Edges run straight through a layer and curve only in the gaps between layers, so they cross no box.
    fn routes(&self, frames: &[Frame]) -> Vec<Route> {
        let mut depths = vec![0.0_f64; self.boxes.iter().map(|&(layer, _)| layer + 1).max().unwrap_or(0)];
        for (frame, &(layer, _)) in frames.iter().zip(&self.boxes) {
            depths[layer] = depths[layer].max(frame.size.height / 2.0);
        }
        let ports = self.ports(frames);
        let route = |(chain, label): &(Vec<usize>, usize), ports: [f64; 2]| {
            let last = chain.len() - 1;
            let arches = self.boxes[chain[0]].0 == self.boxes[chain[last]].0;
            let lean = if ports[0] <= ports[1] { 1.0 } else { -1.0 } * frames[*label].size.width / 4.0;
            let mut points = Vec::new();
            for (step, pair) in chain.windows(2).enumerate() {
                let (here, there) = (frames[pair[0]], frames[pair[1]]);
                let down = (there.centre.y - here.centre.y).signum();
                let spread = if arches { lean } else { 0.0 };
                let leave = if step == 0 { ports[0] } else { here.centre.x + spread };
                let reach = if step + 1 == last { ports[1] } else { there.centre.x - spread };
                let exit = Point::new(leave, here.centre.y + down * depths[self.boxes[pair[0]].0]);
                let entry = Point::new(reach, there.centre.y - down * depths[self.boxes[pair[1]].0]);
                // The last stretch is straight, to carry the arrow's head.
                let entry = if step + 1 == last { Point::new(reach, entry.y - down * 6.0) } else { entry };
                let middle = (exit.y + entry.y) / 2.0;
                let start =
                    Point::new(leave, here.centre.y + if step == 0 { down * here.size.height / 2.0 } else { 0.0 });
                let end = Point::new(
                    reach,
                    there.centre.y - if step + 1 == last { down * there.size.height / 2.0 } else { 0.0 },
                );
                points.extend(if step == 0 { vec![start] } else { vec![start; 3] });
                points.extend([exit, exit, exit, Point::new(leave, middle), Point::new(reach, middle), entry]);
                points.extend([end; 3]);
            }
            Route { points, label: frames[*label].centre }
        };
        self.chains.iter().zip(ports).map(|(chain, ports)| route(chain, ports)).collect()
    }

    /// Where each edge leaves its subject and meets its object: spread along the side, in the order of arrival.
    fn ports(&self, frames: &[Frame]) -> Vec<[f64; 2]> {
        let mut sides = vec![Vec::new(); 2 * self.node_count];
        for (edge, (chain, _)) in self.chains.iter().enumerate() {
            for (end, (node, next)) in
                [(chain[0], chain[1]), (chain[chain.len() - 1], chain[chain.len() - 2])].into_iter().enumerate()
            {
                let below = self.boxes[next].0 > self.boxes[node].0;
                sides[2 * node + usize::from(below)].push((frames[next].centre.x, edge, end));
            }
        }
        let mut ports = vec![[0.0; 2]; self.chains.len()];
        for (side, arrivals) in sides.iter_mut().enumerate() {
            arrivals.sort_by(|one, another| one.0.total_cmp(&another.0));
            let Frame { centre, size } = frames[side / 2];
            let spacing = ((size.width - 10.0) / arrivals.len() as f64).min(18.0);
            for (place, &(_, edge, end)) in arrivals.iter().enumerate() {
                ports[edge][end] = centre.x + spacing * (place as f64 - (arrivals.len() - 1) as f64 / 2.0);
            }
        }
        ports
    }
}

fn element(size: Size) -> Element {
    let size = Point::new(size.width, size.height);
    let mut element = Element::create(ShapeKind::None, StyleAttr::simple(), Orientation::TopToBottom, size);
    element.pos = Position::new(Point::zero(), size, Point::zero(), Point::new(GAP.width, GAP.height));
    element
}

/// Moves the frames to the top left corner, and returns the room that they need.
fn fit(frames: &mut [Frame]) -> Size {
    let (mut least, mut most) = (Point::splat(f64::INFINITY), Point::splat(f64::NEG_INFINITY));
    for Frame { centre, size } in frames.iter() {
        least = Point::new(least.x.min(centre.x - size.width / 2.0), least.y.min(centre.y - size.height / 2.0));
        most = Point::new(most.x.max(centre.x + size.width / 2.0), most.y.max(centre.y + size.height / 2.0));
    }
    for frame in frames {
        frame.centre = frame.centre.sub(least).add(Point::splat(MARGIN));
    }
    Size { width: most.x - least.x, height: most.y - least.y }.padded(MARGIN, MARGIN)
}
