//! Finds a smallest set of unknowns that settles an answer, whatever their values turn out to be.
//!
//! A set settles it if no two worlds agree on the set and differ on the answer. Each such pair of worlds names the
//! unknowns on which it differs, and any settling set must have one of them. So the search takes the smallest set that
//! meets all the pairs so far, and stops when no pair is left to refute it.

use crate::limits::{Budget, Halt};
use crate::solver::{Twins, minimal_subset};

/// After this many refutations, it is enough that no member is idle.
const MOST_ROUNDS: usize = 24;

/// The `candidates` must settle the `answer` together.
pub fn smallest(
    twins: &mut Twins,
    candidates: &[usize],
    answer: &[usize],
    budget: &Budget,
) -> Result<Vec<usize>, Halt> {
    let (mut demands, mut chosen) = (Vec::<Vec<usize>>::new(), Vec::new());
    for _ in 0..MOST_ROUNDS {
        let Some(agrees) = twins.find(&chosen, answer)? else {
            chosen.sort_unstable();
            return Ok(chosen);
        };
        demands.push(fewest_differences(twins, candidates, answer, agrees)?);
        let mut size = chosen.len();
        chosen.clear();
        while !meet(&demands, &mut chosen, size, budget)? {
            size += 1;
        }
    }
    minimal_subset(candidates, &mut |alike| Ok(twins.find(alike, answer)?.is_some()))
}

/// Makes two worlds with different answers agree on all that they can, and gives the rest.
fn fewest_differences(
    twins: &mut Twins,
    candidates: &[usize],
    answer: &[usize],
    mut agrees: Vec<bool>,
) -> Result<Vec<usize>, Halt> {
    for &next in candidates.iter().rev() {
        if !agrees[next] {
            let alike: Vec<usize> = candidates.iter().copied().filter(|&term| agrees[term] || term == next).collect();
            agrees = twins.find(&alike, answer)?.unwrap_or(agrees);
        }
    }
    let differences: Vec<usize> = candidates.iter().copied().filter(|&term| !agrees[term]).collect();
    if differences.is_empty() {
        return Err(Halt::Internal("two worlds agree on unknowns that settle the answer, and differ on it".into()));
    }
    Ok(differences)
}

/// Extends `chosen`, to at most `size`, until it has a member of each demand. Says whether it can.
fn meet(demands: &[Vec<usize>], chosen: &mut Vec<usize>, size: usize, budget: &Budget) -> Result<bool, Halt> {
    budget.tick()?;
    let unmet = demands.iter().filter(|demand| !demand.iter().any(|term| chosen.contains(term)));
    let Some(narrowest) = unmet.min_by_key(|demand| demand.len()) else { return Ok(true) };
    if chosen.len() < size {
        for &term in narrowest {
            chosen.push(term);
            if meet(demands, chosen, size, budget)? {
                return Ok(true);
            }
            chosen.pop();
        }
    }
    Ok(false)
}
