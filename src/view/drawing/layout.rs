//! Gives a scene its coordinates: the Brandes-Köpf placer of `layout-rs` sets them, and two passes then adjust them.

use layout::core::base::Orientation;
use layout::core::geometry::{Point, Position};
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use layout::topo::placer::Placer;

use super::label::Size;
use super::layers::Layers;
use super::order;
use super::route::{self, Frame, Route};
use super::scene::Scene;

const MARGIN: f64 = 10.0;
/// Between neighbours in a layer.
const SPACE: f64 = 12.0;
/// The room that a drawing usually has in the page.
const PANEL: Size = Size { width: 600.0, height: 560.0 };

/// A frame for each node slot of a scene, and a route for each edge slot.
#[derive(Debug, Default)]
pub(super) struct Layout {
    pub size: Size,
    pub nodes: Vec<Frame>,
    pub edges: Vec<Route>,
}

/// Rows that a pack gave run downwards. Any other scene may be turned on its side, if that fits better.
pub(super) fn arrange(scene: &Scene) -> Layout {
    if scene.nodes.is_empty() {
        return Layout { size: Size::default().padded(MARGIN, MARGIN), ..Layout::default() };
    }
    let layers = Layers::new(scene);
    let order = order::left_to_right(&layers);
    let downward = place(&layers, &order, |size| size);
    let overflow = |layout: &Layout| (layout.size.width / PANEL.width).max(layout.size.height / PANEL.height);
    if scene.nodes.values().any(|node| node.row.is_some()) || overflow(&downward) <= 1.0 {
        return downward;
    }
    let sideways = place(&layers, &order, Size::transposed).transposed();
    if overflow(&sideways) < overflow(&downward) { sideways } else { downward }
}

impl Layout {
    fn transposed(mut self) -> Self {
        self.size = self.size.transposed();
        for frame in &mut self.nodes {
            *frame = Frame { centre: frame.centre.transpose(), size: frame.size.transposed() };
        }
        self.edges.iter_mut().for_each(Route::transpose);
        self
    }
}

/// Lays the layers out downwards, with each block's size passed through `turn`.
fn place(layers: &Layers, order: &[usize], turn: fn(Size) -> Size) -> Layout {
    let mut graph = VisualGraph::new(Orientation::TopToBottom);
    graph.dag.set_validate(false);
    let handles: Vec<_> = layers.blocks.iter().map(|block| graph.add_node(element(turn(block.size)))).collect();
    for &(upper, lower) in &layers.links {
        graph.dag.add_edge(handles[upper], handles[lower]);
    }
    for &block in order {
        graph.dag.update_node_rank_level(handles[block], layers.blocks[block].layer, None);
    }
    Placer::new(&mut graph).layout(false);

    let mut frames: Vec<Frame> = (handles.iter().zip(&layers.blocks))
        .map(|(&handle, block)| Frame { centre: graph.pos(handle).center(), size: turn(block.size) })
        .collect();
    tighten(layers, order, &mut frames);
    open_gaps(layers, &mut frames);
    let size = fit(&mut frames);
    let edges = route::routes(layers, &frames);
    frames.truncate(layers.node_count);
    Layout { size, nodes: frames, edges }
}

fn element(size: Size) -> Element {
    let size = Point::new(size.width, size.height);
    let mut element = Element::create(ShapeKind::None, StyleAttr::simple(), Orientation::TopToBottom, size);
    element.pos = Position::new(Point::zero(), size, Point::zero(), Point::splat(SPACE));
    element
}

/// The placer buys straight edges with width. This moves each block towards its neighbours as far as there is room,
/// which also centres a label between the ends of its edge.
fn tighten(layers: &Layers, order: &[usize], frames: &mut [Frame]) {
    const SWEEPS: usize = 24;
    let mut neighbours = vec![Vec::new(); frames.len()];
    for &(upper, lower) in &layers.links {
        neighbours[upper].push(lower);
        neighbours[lower].push(upper);
    }
    let mut rows = vec![Vec::new(); layers.count()];
    for &block in order {
        rows[layers.blocks[block].layer].push(block);
    }
    for row in std::iter::repeat_n(&rows, SWEEPS).flatten() {
        // Blocks that would collide move as one run: its first place in the row, and the sum of its wishes.
        let mut runs: Vec<(usize, f64)> = Vec::new();
        let (mut offsets, mut filled) = (Vec::new(), 0.0);
        for (place, &block) in row.iter().enumerate() {
            offsets.push(filled + frames[block].size.width / 2.0);
            filled += frames[block].size.width + SPACE;
            let pulls = neighbours[block].iter().map(|&other| frames[other].centre.x);
            let wish = pulls.sum::<f64>() / neighbours[block].len() as f64;
            // A block with no edge closes up to the one before it.
            let beside = runs
                .last()
                .map_or(frames[block].centre.x - offsets[place], |&(first, sum)| sum / (place - first) as f64);
            let mut run = (place, if neighbours[block].is_empty() { beside } else { wish - offsets[place] });
            while let Some(&(first, sum)) = runs.last()
                && sum / (run.0 - first) as f64 >= run.1 / (place + 1 - run.0) as f64
            {
                run = (first, sum + run.1);
                runs.pop();
            }
            runs.push(run);
        }
        let mut end = row.len();
        for &(first, sum) in runs.iter().rev() {
            for place in first..end {
                frames[row[place]].centre.x = sum / (end - first) as f64 + offsets[place];
            }
            end = first;
        }
    }
}

/// Deepens each gap between layers by how far its edges run sideways, so that they stay apart.
fn open_gaps(layers: &Layers, frames: &mut [Frame]) {
    let mut extra = vec![0.0_f64; layers.count()];
    for &(upper, lower) in &layers.links {
        let run = (frames[upper].centre.x - frames[lower].centre.x).abs();
        let gap = &mut extra[layers.blocks[upper].layer];
        *gap = gap.max((8.0 + run / 5.0).min(48.0));
    }
    for (frame, block) in frames.iter_mut().zip(&layers.blocks) {
        frame.centre.y += extra[..block.layer].iter().sum::<f64>();
    }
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
