//! Leads edges between placed blocks. They run straight through a layer and curve only in the gaps, so they cross no
//! block.

use layout::core::geometry::Point;

use super::label::Size;
use super::layers::{Chain, Layers};

/// A box, by its centre.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub centre: Point,
    pub size: Size,
}

/// The straight stretch that carries an arrow's head.
const NECK: f64 = 7.0;

#[derive(Clone, Copy, Debug)]
pub(super) enum Stroke {
    Line(Point),
    /// Two control points and the end.
    Curve([Point; 3]),
}

#[derive(Debug)]
pub(super) struct Route {
    pub start: Point,
    pub strokes: Vec<Stroke>,
    /// The arrow's tip, and a point behind it.
    pub arrow: [Point; 2],
    pub label: Point,
}

impl Route {
    pub fn transpose(&mut self) {
        let strokes = self.strokes.iter_mut().flat_map(|stroke| match stroke {
            Stroke::Line(end) => std::slice::from_mut(end),
            Stroke::Curve(points) => points.as_mut_slice(),
        });
        for point in strokes.chain(&mut self.arrow).chain([&mut self.start, &mut self.label]) {
            *point = point.transpose();
        }
    }
}

/// A route for each chain. `frames` holds one frame for each block.
pub(super) fn routes(layers: &Layers, frames: &[Frame]) -> Vec<Route> {
    let mut reaches = vec![0.0_f64; layers.count()];
    for (frame, block) in frames.iter().zip(&layers.blocks) {
        reaches[block.layer] = reaches[block.layer].max(frame.size.height / 2.0);
    }
    let reaches: Vec<f64> = layers.blocks.iter().map(|block| reaches[block.layer]).collect();
    layers
        .chains
        .iter()
        .zip(ports(layers, frames))
        .map(|(chain, ports)| route(chain, ports, frames, &reaches))
        .collect()
}

/// `reaches` gives, for each block, how far its layer extends above and below its centre.
fn route(chain: &Chain, [first_port, last_port]: [f64; 2], frames: &[Frame], reaches: &[f64]) -> Route {
    let [from, to] = chain.ends().map(|end| frames[end]);
    let label = frames[chain.label];
    let heading = |one: usize, next: usize| (frames[next].centre.y - frames[one].centre.y).signum();
    let last = chain.blocks.len() - 1;
    let (setting_out, arriving) =
        (heading(chain.blocks[0], chain.blocks[1]), heading(chain.blocks[last - 1], chain.blocks[last]));
    let start = Point::new(first_port, from.centre.y + setting_out * from.size.height / 2.0);
    let tip = Point::new(last_port, to.centre.y - arriving * to.size.height / 2.0);
    // An arch goes into its label and comes out again a little further on.
    let spread =
        if setting_out == arriving { 0.0 } else { (label.size.width / 6.0).min(8.0).copysign(last_port - first_port) };

    let mut strokes = Vec::new();
    for (step, pair) in chain.blocks.windows(2).enumerate() {
        let (here, there, down) = (frames[pair[0]].centre, frames[pair[1]].centre, heading(pair[0], pair[1]));
        let is_last = step + 1 == last;
        let leave = if step == 0 { first_port } else { here.x + spread };
        let (reach, neck) = if is_last { (last_port, NECK) } else { (there.x - spread, 0.0) };
        let exit = Point::new(leave, here.y + down * reaches[pair[0]]);
        let entry = Point::new(reach, there.y - down * (reaches[pair[1]] + neck));
        let middle = (exit.y + entry.y) / 2.0;
        if step > 0 && spread != 0.0 {
            strokes.push(Stroke::Line(Point::new(leave, here.y)));
        }
        strokes.push(Stroke::Line(exit));
        strokes.push(Stroke::Curve([Point::new(leave, middle), Point::new(reach, middle), entry]));
        strokes.push(Stroke::Line(Point::new(reach, if is_last { tip.y - arriving * NECK } else { there.y })));
    }
    Route { start, strokes, arrow: [tip, Point::new(tip.x, tip.y - arriving * NECK)], label: label.centre }
}

/// Where each edge leaves its subject and meets its object: spread along the node's side, in the order of arrival.
fn ports(layers: &Layers, frames: &[Frame]) -> Vec<[f64; 2]> {
    let mut sides = vec![[Vec::new(), Vec::new()]; layers.node_count];
    for (edge, chain) in layers.chains.iter().enumerate() {
        let neighbours = [chain.blocks[1], chain.blocks[chain.blocks.len() - 2]];
        for (end, (node, next)) in chain.ends().into_iter().zip(neighbours).enumerate() {
            let below = layers.blocks[next].layer > layers.blocks[node].layer;
            sides[node][usize::from(below)].push((frames[next].centre.x, edge, end));
        }
    }
    let mut ports = vec![[0.0; 2]; layers.chains.len()];
    for (Frame { centre, size }, sides) in frames.iter().zip(sides) {
        for mut arrivals in sides {
            arrivals.sort_by(|one, another| one.0.total_cmp(&another.0));
            let spacing = ((size.width - 10.0) / arrivals.len() as f64).min(18.0);
            for (place, &(_, edge, end)) in arrivals.iter().enumerate() {
                ports[edge][end] = centre.x + spacing * (place as f64 - (arrivals.len() - 1) as f64 / 2.0);
            }
        }
    }
    ports
}
