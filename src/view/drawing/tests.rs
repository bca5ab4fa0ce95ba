//! What must hold of every layout, tried on random pictures.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::layout::arrange;
use super::route::Frame;
use super::*;
use crate::diagnostic::{Diagnostic, Status};
use crate::verdict::{NodeKind, Picture, PictureEdge, PictureNode, Verdict};

fn node(number: usize, label: String, row: Option<i64>) -> PictureNode {
    PictureNode { id: format!("n{number}"), label, kind: NodeKind::Named, types: Vec::new(), row, lines: vec![1] }
}

fn edge(from: usize, to: usize, relation: String, line: usize) -> PictureEdge {
    PictureEdge { from: format!("n{from}"), relation, to: format!("n{to}"), derived: false, lines: vec![line] }
}

fn figure(nodes: Vec<PictureNode>, edges: Vec<PictureEdge>) -> Figure {
    let conflict = Diagnostic::of_pack(crate::Severity::Error, "conflict", "").on_lines([2]);
    Figure::of(&Verdict {
        picture: Some(Picture { nodes, edges, partial: false }),
        ..Verdict::new(Status::Conflict, vec![conflict])
    })
}

/// With loops, parallel edges, lone nodes, and rows on all, some or none of the nodes.
fn random_figure(random: &mut ChaCha8Rng) -> Figure {
    let (count, share_with_rows) = (random.random_range(1..9), f64::from(random.random_range(0..3)) / 2.0);
    let words = |random: &mut ChaCha8Rng| "word ".repeat(random.random_range(0..9));
    let row = |random: &mut ChaCha8Rng| random.random_bool(share_with_rows).then(|| random.random_range(-3..3));
    let nodes = (0..count).map(|number| node(number, words(random), row(random))).collect();
    let edges = (0..random.random_range(0..12))
        .map(|line| edge(random.random_range(0..count), random.random_range(0..count), words(random), line))
        .collect();
    figure(nodes, edges)
}

fn overlap(one: &Frame, another: &Frame) -> bool {
    2.0 * (one.centre.x - another.centre.x).abs() < one.size.width + another.size.width
        && 2.0 * (one.centre.y - another.centre.y).abs() < one.size.height + another.size.height
}

#[test]
fn boxes_stay_apart_inside_the_drawing_and_in_their_rows() {
    for seed in 0..120 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let figures = [random_figure(&mut random), Figure::default(), random_figure(&mut random)];
        let scene = Scene::new(&figures);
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

        let rows = scene.nodes.values().zip(&layout.nodes);
        let rows: Vec<_> = rows.filter_map(|(node, frame)| Some((node.row?, frame.centre.y.round() as i64))).collect();
        for (row, y) in &rows {
            assert!(rows.iter().all(|(other_row, other_y)| row.cmp(other_row) == y.cmp(other_y)), "seed {seed}");
        }
    }
}

#[test]
fn a_chain_within_a_row_is_put_in_order() {
    let nodes = (0..5).map(|number| node(number, "Ann".into(), Some(0))).collect();
    let chain = [3, 0, 4, 1, 2];
    let edges = chain.windows(2).map(|pair| edge(pair[0], pair[1], "sister".into(), 1)).collect();
    let layout = arrange(&Scene::new(&[figure(nodes, edges)]));
    let places = chain.map(|node| layout.nodes[node].centre.x);
    assert!(places.is_sorted() || places.iter().rev().is_sorted(), "{places:?}");
}

#[test]
fn a_picture_that_is_too_large_keeps_its_conflict_and_says_what_is_missing() {
    let nodes = (0..500).map(|number| node(number, format!("thing {number}"), None)).collect();
    let edges = (1..500).map(|to| edge(to - 1, to, "next".into(), if to == 499 { 2 } else { 1 })).collect();
    let drawings = draw(&[figure(nodes, edges)]);
    assert_eq!(drawings[0].svg.as_ref().unwrap().matches("class='edge conflict'").count(), 1);
    assert!(drawings[0].note.as_ref().unwrap().contains("Nodes left out: 440."));
}
