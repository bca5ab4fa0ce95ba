//! What must hold of every layout, tried on random pictures.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::label::Size;
use super::layout::{Frame, Point, arrange};
use super::*;
use crate::verdict::{NodeKind, PictureEdge, PictureNode};

fn node(number: usize, label: String, row: Option<i64>) -> PictureNode {
    PictureNode { row, ..PictureNode::new(format!("n{number}"), label, NodeKind::Named) }
}

fn edge(from: usize, to: usize, relation: String, conflict: bool) -> PictureEdge {
    PictureEdge { conflict, ..PictureEdge::new(format!("n{from}"), relation, format!("n{to}")) }
}

/// With loops, parallel edges, lone nodes, and rows on all, some or none of the nodes.
fn random_picture(random: &mut ChaCha8Rng) -> Picture {
    let (count, share_with_rows) = (random.random_range(1..9), f64::from(random.random_range(0..3)) / 2.0);
    let words = |random: &mut ChaCha8Rng| "word ".repeat(random.random_range(0..9));
    let row = |random: &mut ChaCha8Rng| random.random_bool(share_with_rows).then(|| random.random_range(-3..3));
    let nodes = (0..count).map(|number| node(number, words(random), row(random))).collect();
    let edges = (0..random.random_range(0..12))
        .map(|_| edge(random.random_range(0..count), random.random_range(0..count), words(random), false))
        .collect();
    Picture::new(nodes, edges)
}

fn overlap(one: &Frame, another: &Frame) -> bool {
    2.0 * (one.centre.x - another.centre.x).abs() < one.size.width + another.size.width
        && 2.0 * (one.centre.y - another.centre.y).abs() < one.size.height + another.size.height
}

#[test]
fn boxes_stay_apart_clear_of_edges_inside_the_drawing_and_in_their_rows() {
    for seed in 0..40 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let pictures = [random_picture(&mut random), Picture::default(), random_picture(&mut random)];
        let scene = Scene::new(&pictures);
        let layout = arrange(&scene);

        let labels =
            layout.edges.iter().zip(scene.edges.values()).map(|(route, &size)| Frame { centre: route.label, size });
        let frames: Vec<Frame> = layout.nodes.iter().copied().chain(labels).collect();
        for (index, frame) in frames.iter().enumerate() {
            assert!(!frames[..index].iter().any(|other| overlap(frame, other)), "seed {seed}");
            let (across, down) = (frame.size.width / 2.0, frame.size.height / 2.0);
            assert!((across..layout.size.width - across).contains(&frame.centre.x), "seed {seed}");
            assert!((down..layout.size.height - down).contains(&frame.centre.y), "seed {seed}");
        }

        for (route, &(from, to, _)) in layout.edges.iter().zip(scene.edges.keys()) {
            // Each step stays within the rectangle between its ends.
            for step in route.points.windows(2) {
                let centre = Point { x: step[0].x.midpoint(step[1].x), y: step[0].y.midpoint(step[1].y) };
                let size = Size { width: (step[0].x - step[1].x).abs(), height: (step[0].y - step[1].y).abs() };
                let swept = Frame { centre, size: size.padded(-0.01, -0.01) };
                assert!(!layout.nodes.iter().any(|node| overlap(node, &swept)), "seed {seed}: an edge crosses a box");
            }
            let Some((upper, lower)) = scene.nodes[from].row.zip(scene.nodes[to].row) else { continue };
            let [top, bottom] = [from, to].map(|end| layout.nodes[end].centre.y.round() as i64);
            assert_eq!(upper.cmp(&lower), top.cmp(&bottom), "seed {seed}");
        }
    }
}

#[test]
fn a_picture_that_is_too_large_keeps_its_conflict_and_says_what_is_missing() {
    let nodes = (0..500).map(|number| node(number, format!("thing {number}"), None)).collect();
    let edges = (1..500).map(|to| edge(to - 1, to, "next".into(), to == 499)).collect();
    let drawings = draw(&[Picture::new(nodes, edges)]);
    assert_eq!(drawings[0].svg.as_ref().unwrap().matches("class='edge conflict'").count(), 1);
    assert!(drawings[0].note.as_ref().unwrap().contains("Nodes left out: 440."));
}
