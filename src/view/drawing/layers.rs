//! Sorts a scene into layers. Nodes take the odd layers, and each edge's label takes a place in an even one, so no text
//! can overlap.

use std::cmp::Ordering;
use std::collections::{BTreeSet, VecDeque};

use super::label::Size;
use super::scene::Scene;

/// Something that takes room in a layer: a node, an edge's label, or a point that an edge passes.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub layer: usize,
    pub size: Size,
}

/// The blocks that an edge passes, from its subject to its object.
pub(super) struct Chain {
    pub blocks: Vec<usize>,
    pub label: usize,
}

impl Chain {
    pub fn ends(&self) -> [usize; 2] {
        [self.blocks[0], self.blocks[self.blocks.len() - 1]]
    }
}

pub(super) struct Layers {
    /// The scene's nodes come first, in its order.
    pub blocks: Vec<Block>,
    pub node_count: usize,
    /// One for each of the scene's edges.
    pub chains: Vec<Chain>,
    /// Blocks that an edge joins, the upper one first.
    pub links: BTreeSet<(usize, usize)>,
}

impl Layers {
    pub fn new(scene: &Scene) -> Self {
        let nodes = rows(scene).into_iter().zip(scene.nodes.values());
        let mut blocks: Vec<_> = nodes.map(|(row, node)| Block { layer: 2 * row + 1, size: node.size }).collect();
        let node_count = blocks.len();
        let mut chains = Vec::new();
        for (&(from, to, _), &label_size) in &scene.edges {
            let (start, end) = (blocks[from].layer, blocks[to].layer);
            let between: Vec<usize> = match start.cmp(&end) {
                // An edge within a row arches over it.
                Ordering::Equal => vec![start - 1],
                Ordering::Less => (start + 1..end).collect(),
                Ordering::Greater => (end + 1..start).rev().collect(),
            };
            let first = blocks.len();
            blocks.extend(between.iter().map(|&layer| Block { layer, size: Size { width: 2.0, height: 2.0 } }));
            let label = blocks.len() - 1;
            blocks[label].size = label_size;
            chains.push(Chain { blocks: [from].into_iter().chain(first..=label).chain([to]).collect(), label });
        }
        let downward = |pair: &[usize]| {
            if blocks[pair[0]].layer < blocks[pair[1]].layer { (pair[0], pair[1]) } else { (pair[1], pair[0]) }
        };
        let links = chains.iter().flat_map(|chain| chain.blocks.windows(2)).map(downward).collect();
        Self { blocks, node_count, chains, links }
    }

    pub fn count(&self) -> usize {
        self.blocks.iter().map(|block| block.layer + 1).max().unwrap_or(0)
    }
}

/// Each node's row, from 0 and without gaps. A node with none given goes one row from the first neighbour to reach it.
fn rows(scene: &Scene) -> Vec<usize> {
    let edges_at = |node: usize| scene.edges.keys().filter(move |&&(from, to, _)| from == node || to == node);
    let mut rows: Vec<Option<i64>> = scene.nodes.values().map(|node| node.row).collect();
    let mut queue: VecDeque<usize> = (0..rows.len()).filter(|&node| rows[node].is_some()).collect();
    loop {
        while let Some(node) = queue.pop_front() {
            for &(from, to, _) in edges_at(node) {
                let (other, step) = if from == node { (to, 1) } else { (from, -1) };
                if rows[other].is_none() {
                    rows[other] = rows[node].map(|row| row.saturating_add(step));
                    queue.push_back(other);
                }
            }
        }
        let unplaced = (0..rows.len()).rev().filter(|&node| rows[node].is_none());
        let Some(hub) = unplaced.max_by_key(|&node| edges_at(node).count()) else { break };
        // Parts that are not joined start in the same row.
        let has_subject = edges_at(hub).any(|&(from, ..)| from != hub);
        rows[hub] = Some(i64::from(has_subject));
        queue.push_back(hub);
    }
    let used: BTreeSet<Option<i64>> = rows.iter().copied().collect();
    rows.iter().map(|&row| used.range(..row).count()).collect()
}
