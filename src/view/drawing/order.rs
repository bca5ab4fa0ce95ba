//! Orders the blocks of each layer, for few crossings and short edges.
//!
//! `layout-rs` has an ordering pass too, but it ignores length, and so it parts siblings and spouses. This one anneals
//! the rows of nodes, and puts every other block between the ends of its edge.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::layers::Layers;

/// A crossing is as bad as this many pixels of edge.
const CROSSING: f64 = 250.0;
/// Bounds the work on one scene, in pairs of links compared.
const EFFORT: usize = 20_000_000;

/// Every block, such that those of one layer come from left to right.
pub(super) fn left_to_right(layers: &Layers) -> Vec<usize> {
    let mut rows = vec![Vec::new(); layers.count()];
    for node in 0..layers.node_count {
        rows[layers.blocks[node].layer].push(node);
    }
    let mut gaps = vec![Vec::new(); layers.count()];
    for &link in &layers.links {
        gaps[layers.blocks[link.0].layer].push(link);
    }
    let places = places(layers, &anneal(layers, rows, &gaps));
    let mut order: Vec<usize> = (0..layers.blocks.len()).collect();
    order.sort_by(|&one, &another| places[one].total_cmp(&places[another]));
    order
}

fn anneal(layers: &Layers, mut rows: Vec<Vec<usize>>, gaps: &[Vec<(usize, usize)>]) -> Vec<Vec<usize>> {
    let movable: Vec<usize> = rows.iter().filter(|row| row.len() > 1).flatten().copied().collect();
    let work: usize = gaps.iter().map(|links| links.len().pow(2) / 2).sum::<usize>() + layers.blocks.len();
    let steps = (10 * movable.len().pow(2)).min(EFFORT / work);
    // The seed is fixed so that a graph is always drawn the same.
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut current = cost(&places(layers, &rows), gaps);
    let mut best = (current, rows.clone());
    for step in 0..steps {
        let layer = layers.blocks[movable[random.random_range(0..movable.len())]].layer;
        let before = rows[layer].clone();
        let start = random.random_range(0..before.len() - 1);
        let stretch = &mut rows[layer][start..=random.random_range(start + 1..before.len())];
        match step % 3 {
            0 => stretch.reverse(),
            1 => stretch.rotate_left(1),
            _ => stretch.rotate_right(1),
        }
        let tried = cost(&places(layers, &rows), gaps);
        let heat = CROSSING * (1.0 - step as f64 / steps as f64).powi(2);
        if random.random::<f64>() < ((current - tried) / heat).exp() {
            current = tried;
        } else {
            rows[layer] = before;
        }
        // A gain that is mere rounding must not upset the order in which the graph named its things.
        if current < best.0 - 1.0 {
            best = (current, rows.clone());
        }
    }
    best.1
}

/// A rough horizontal place for every block, with each row packed and centred.
fn places(layers: &Layers, rows: &[Vec<usize>]) -> Vec<f64> {
    const SLOT: f64 = 100.0;
    let mut places = vec![0.0; layers.blocks.len()];
    for row in rows {
        for (index, &node) in row.iter().enumerate() {
            places[node] = SLOT * (index as f64 - (row.len() - 1) as f64 / 2.0);
        }
    }
    for chain in &layers.chains {
        let mut ends = chain.ends();
        ends.sort_by_key(|&end| layers.blocks[end].layer);
        let ([top, bottom], [upper, lower]) = (ends.map(|end| layers.blocks[end].layer), ends.map(|end| places[end]));
        for &block in &chain.blocks[1..chain.blocks.len() - 1] {
            // An edge comes down almost upright for its last stretch, clear of the arches beside its lower end.
            let descent = |layer: usize| (layer - top) as f64 / (bottom - top - 1) as f64;
            let share = if top == bottom { 0.5 } else { 0.97 * descent(layers.blocks[block].layer) };
            places[block] = upper + (lower - upper) * share;
        }
    }
    places
}

fn cost(places: &[f64], gaps: &[Vec<(usize, usize)>]) -> f64 {
    let mut cost = 0.0;
    for links in gaps {
        for (index, &(upper, lower)) in links.iter().enumerate() {
            cost += (places[upper] - places[lower]).abs();
            for &(other_upper, other_lower) in &links[..index] {
                if (places[upper] - places[other_upper]) * (places[lower] - places[other_lower]) < 0.0 {
                    cost += CROSSING;
                }
            }
        }
    }
    cost
}
