use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::limits::Limits;
use crate::solver::circuit::Linear;

const FLAGS: usize = 8;

fn patient() -> Limits {
    Limits { time_ms: 600_000, ..Limits::default() }
}

#[test]
fn z3_takes_over_the_clauses_when_integers_turn_up() {
    let (limits, mut circuit, mut backend) = (patient(), Circuit::new(), Backend::default());
    let budget = Budget::start(&limits);
    let [guard, first, second] = [(); 3].map(|()| circuit.flag());
    circuit.require_any([!first, second]);
    backend.require_any(guard, vec![first]);
    assert!(backend.solve(&[guard, !second], &circuit, &budget).unwrap().is_none());
    assert!(backend.smt.is_none());

    let number = Linear::int(circuit.unknown());
    let is_seven = circuit.equal(&number, &Linear::constant(7)).unwrap();
    assert!(backend.solve(&[guard, !second, is_seven], &circuit, &budget).unwrap().is_none());
    assert_eq!(backend.solve(&[!second, is_seven], &circuit, &budget).unwrap().unwrap().sum(&number), 7);
}

/// Random thresholds, clauses and exclusions, over flags and over gates of flags.
fn random_circuit(random: &mut ChaCha8Rng) -> (Circuit, Vec<Lit>) {
    let mut circuit = Circuit::new();
    let mut literals: Vec<Lit> = (0..FLAGS).map(|_| circuit.flag()).collect();
    let mut goals = Vec::new();
    for _ in 0..random.random_range(3..12) {
        let (length, is_mixed) = (random.random_range(2..7), random.random_bool(0.2));
        let mut some: Vec<Lit> = (0..length).map(|_| *literals.choose(random).unwrap()).collect();
        some.iter_mut().filter(|_| is_mixed && random.random_bool(0.5)).for_each(|literal| *literal = !*literal);
        let heaviest = *[1, 1, 5, 1_000_000].choose(random).unwrap();
        let mut sum = Linear::default();
        some.iter().for_each(|&flag| sum.add_flag(random.random_range(1..=heaviest), flag).unwrap());
        let bound = Linear::constant(random.random_range(0..=heaviest * length / 2));
        let gate = match random.random_range(0..6) {
            0 => circuit.or(some),
            1 => !circuit.and(some.into_iter().take(2)),
            2 => circuit.at_most_one(&some),
            3 => circuit.at_most(&bound, &sum).unwrap(),
            _ => circuit.at_most(&sum, &bound).unwrap(),
        };
        match random.random_range(0..5) {
            0 => literals.extend([gate; 3]),
            1 => circuit.require(gate),
            2 => goals.push(if is_mixed { !gate } else { gate }),
            _ => goals.push(gate),
        }
    }
    (circuit, goals)
}

#[test]
fn every_solver_agrees_with_trying_all_values() {
    let (limits, mut refuted) = (patient(), 0);
    let budget = Budget::start(&limits);
    let seeds = std::env::var("PROPERTY_SEEDS").map_or(400, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let (circuit, goals) = random_circuit(&mut ChaCha8Rng::seed_from_u64(seed));
        let fits = |world: &Assignment| goals.iter().chain(&circuit.laws).all(|&goal| world.holds(goal));
        let is_possible = (0..1 << FLAGS).any(|bits| {
            let mut world = Assignment::default();
            world.extend(&circuit, |gate| Ok(bits >> (gate - 1) & 1)).unwrap();
            fits(&world)
        });
        let mut outcomes = vec![Smt::default().solve(&goals, &circuit, &budget, Duration::MAX).unwrap()];
        match count(&circuit, &goals, Duration::from_secs(600)) {
            Count::Impossible => {
                refuted += 1;
                outcomes.push(Outcome::Impossible);
            }
            Count::Suggests(hints) if !circuit.gates.iter().any(|gate| matches!(gate, Gate::AtMostZero(_))) => {
                outcomes.push(Sat::new().solve(&goals, &circuit, &budget, usize::MAX).unwrap());
                outcomes.push(Sat::new().solve_near(&goals, hints, &circuit, &budget).unwrap());
            }
            Count::Suggests(_) => {}
        }
        for outcome in outcomes {
            match outcome {
                Outcome::Found(world) => assert!(fits(&world), "seed {seed}"),
                Outcome::Impossible => assert!(!is_possible, "seed {seed}"),
                Outcome::TooHard => {}
            }
        }
    }
    assert!(refuted * 20 > seeds, "only {refuted} were refuted by adding up");
}

#[test]
fn pigeons_that_exclude_each_other_in_pairs_are_added_up() {
    let (limits, mut circuit, mut backend) = (patient(), Circuit::new(), Backend::default());
    let pigeons = [(); 14].map(|()| [(); 13].map(|()| circuit.flag()));
    for (index, holes) in pigeons.iter().enumerate() {
        circuit.require_any(*holes);
        for others in &pigeons[..index] {
            holes.iter().zip(others).for_each(|(&hole, &other)| circuit.require_any([!hole, !other]));
        }
    }
    assert!(backend.solve(&[], &circuit, &Budget::start(&limits)).unwrap().is_none());
    assert!(backend.smt.is_none());
}
