//! Reads linear inequalities off a circuit: what its counts, clauses and exclusions say as sums of 0s and 1s.
//!
//! Every world of the circuit satisfies them all. They leave much out, so a solution of theirs need be no world.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::circuit::{Circuit, Gate, Lit, Threshold};

/// Rows stop being added once they have this many terms in all.
const MOST_TERMS: usize = 400_000;
/// Heavier weights are left out, which keeps every later sum far inside 128 bits.
const HEAVIEST_WEIGHT: i64 = 1 << 30;
const PROPAGATION_ROUNDS: usize = 6;
/// How many gates deep a literal is taken apart into a sum.
const DEEPEST_SUM: usize = 8;
/// How many rows of the kind "at most k of the heaviest" one weighted count adds.
const MOST_ROUNDINGS: usize = 6;

/// The index of the goal that a row comes from; none for the circuit's laws.
pub(super) type Origin = Option<usize>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Count,
    Clause,
    /// Holds of whole numbers only: two things of weight 4 fill a box of 10.
    Rounding,
    /// Ties a gate to its inputs.
    Link,
}

/// The terms, each a variable and its weight, add up to at least `least`.
#[derive(Debug)]
pub(super) struct Row {
    pub terms: Vec<(usize, i64)>,
    pub least: i64,
    pub kind: Kind,
    pub origin: Origin,
}

#[derive(Default)]
pub(super) struct Inequalities {
    /// The gate of each variable, as a positive literal.
    pub variables: IndexSet<Lit, FxBuildHasher>,
    pub rows: Vec<Row>,
}

#[derive(Default)]
struct Sum {
    terms: IndexMap<usize, i64, FxBuildHasher>,
    constant: i64,
}

struct Reader<'c> {
    circuit: &'c Circuit,
    /// The value of each gate that the laws and the goals fix.
    fixed: Vec<Option<bool>>,
    counts: Vec<(Threshold, Origin)>,
    clauses: Vec<(Lit, Origin)>,
    /// For each literal, the groups that it is in. At most one of a group holds.
    groups: FxHashMap<Lit, Vec<usize>>,
    terms: usize,
    read: Inequalities,
}

impl Inequalities {
    pub fn of(circuit: &Circuit, goals: &[Lit]) -> Self {
        let (counts, clauses, groups, read) = Default::default();
        let mut reader =
            Reader { circuit, fixed: vec![None; circuit.gates.len()], counts, clauses, groups, terms: 0, read };
        reader.fixed[0] = Some(true);
        goals.iter().enumerate().for_each(|(index, &goal)| reader.assert(goal, Some(index)));
        circuit.laws.iter().for_each(|&law| reader.assert(law, None));
        reader.counts.extend(circuit.exclusive.iter().map(|flags| (Threshold::at_most_one(flags), None)));
        (0..PROPAGATION_ROUNDS).take_while(|_| reader.propagate()).count();
        let clauses = reader.gather_cliques();
        reader.write_counts();
        reader.write_clauses(clauses);
        reader.write_links();
        reader.read
    }
}

impl Reader<'_> {
    fn value(&self, literal: Lit) -> Option<bool> {
        self.fixed[literal.gate()].map(|truth| truth != literal.is_negated())
    }

    /// The inputs of a conjunction, unless it is the top of a counter.
    fn inputs(&self, literal: Lit) -> Option<&[Lit]> {
        match &self.circuit.gates[literal.gate()] {
            Gate::And(inputs) if !self.circuit.thresholds.contains_key(&literal.positive()) => Some(inputs),
            _ => None,
        }
    }

    fn assert(&mut self, literal: Lit, origin: Origin) {
        let mut pending = vec![literal];
        while let Some(literal) = pending.pop() {
            if self.value(literal).is_some() {
                continue;
            }
            self.fixed[literal.gate()] = Some(!literal.is_negated());
            match (self.circuit.thresholds.get(&literal.positive()), self.inputs(literal)) {
                (Some(count), _) if literal.is_negated() => self.counts.push((count.negated(), origin)),
                (Some(count), _) => self.counts.push((count.clone(), origin)),
                (None, Some(_)) if literal.is_negated() => self.clauses.push((literal, origin)),
                (None, inputs) => pending.extend(inputs.into_iter().flatten()),
            }
        }
    }

    /// Fixes gates by their inputs, and the last open literal of each clause. Says whether a clause had one.
    fn propagate(&mut self) -> bool {
        for gate in 0..self.fixed.len() {
            let Some(inputs) = self.inputs(Lit::of_gate(gate)).filter(|_| self.fixed[gate].is_none()) else { continue };
            let is_false = inputs.iter().any(|&input| self.value(input) == Some(false));
            let is_true = inputs.iter().all(|&input| self.value(input) == Some(true));
            self.fixed[gate] = (is_false || is_true).then_some(is_true);
        }
        let mut units = Vec::new();
        for &(clause, origin) in &self.clauses {
            let mut open = self.inputs(clause).into_iter().flatten().filter(|&&input| self.value(input) != Some(true));
            if let (Some(&only), None) = (open.next(), open.next())
                && self.value(only).is_none()
            {
                units.push((!only, origin));
            }
        }
        units.iter().for_each(|&(unit, origin)| self.assert(unit, origin));
        !units.is_empty()
    }

    /// The open literals of a disjunction, with inner ones spread out. None if it is no disjunction, or holds already.
    fn options(&self, either: Lit) -> Option<Vec<Lit>> {
        let mut pending: Vec<Lit> = self.inputs(either).filter(|_| either.is_negated())?.to_vec();
        let (mut options, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(input) = pending.pop() {
            match (self.value(input), self.inputs(input)) {
                _ if !seen.insert(input) => {}
                (Some(false), _) => return None,
                (Some(true), _) => {}
                (None, Some(inputs)) if !input.is_negated() && !self.groups.contains_key(&!input) => {
                    pending.extend(inputs)
                }
                (None, _) => options.push(!input),
            }
        }
        Some(options)
    }

    /// Joins clauses that say "not both" into counts of "at most one", and gives the other clauses.
    fn gather_cliques(&mut self) -> Vec<(Vec<Lit>, Origin)> {
        let (mut pairs, mut others) = (Vec::new(), Vec::new());
        let mut rivals = FxHashMap::<Lit, IndexSet<Lit, FxBuildHasher>>::default();
        for &(clause, origin) in &self.clauses {
            let options = self.options(clause).unwrap_or_default();
            match *options {
                [first, second] if first.is_negated() && second.is_negated() => {
                    pairs.push((!first, !second, origin));
                    rivals.entry(!first).or_default().insert(!second);
                    rivals.entry(!second).or_default().insert(!first);
                }
                [] => {}
                _ => others.push((options, origin)),
            }
        }
        let mut covered = FxHashSet::default();
        for (first, second, origin) in pairs {
            if covered.contains(&(first, second)) || covered.len() > MOST_TERMS {
                continue;
            }
            let mut clique = vec![first, second];
            for &rival in &rivals[&first] {
                if clique.iter().all(|member| rivals[&rival].contains(member)) {
                    clique.push(rival);
                }
            }
            covered.extend(clique.iter().flat_map(|&one| clique.iter().map(move |&other| (one, other))));
            self.counts.push((Threshold::at_most_one(&clique), origin));
        }
        others
    }

    fn write_counts(&mut self) {
        let mut counts = std::mem::take(&mut self.counts);
        counts.retain(|(count, _)| count.flags.iter().all(|&(weight, _)| weight <= HEAVIEST_WEIGHT));
        for (group, (count, _)) in counts.iter().enumerate().filter(|(_, (count, _))| count.allows_one_failure()) {
            count.flags.iter().for_each(|&(_, flag)| self.groups.entry(!flag).or_default().push(group));
        }
        for (count, origin) in &counts {
            self.write(&count.flags, count.needed, Kind::Count, *origin);
            roundings(count).iter().for_each(|whole| self.write(&whole.flags, whole.needed, Kind::Rounding, *origin));
        }
    }

    /// Only "one of these" and "not all of these" bear on a count often enough to be worth their rows.
    fn write_clauses(&mut self, clauses: Vec<(Vec<Lit>, Origin)>) {
        for (options, origin) in clauses {
            let is_counted = |option: &Lit| self.read.variables.contains(&option.positive());
            let is_one_sided = options.iter().all(|option| option.is_negated() == options[0].is_negated());
            if is_one_sided && options.iter().all(is_counted) {
                self.write(&options.iter().map(|&option| (1, option)).collect::<Vec<_>>(), 1, Kind::Clause, origin);
            }
        }
    }

    fn write_links(&mut self) {
        let mut next = 0;
        while let Some(&gate) = self.read.variables.get_index(next).filter(|_| self.terms < MOST_TERMS) {
            next += 1;
            let Some(inputs) = self.inputs(gate).map(<[Lit]>::to_vec) else { continue };
            inputs.iter().for_each(|&input| self.write(&[(1, !gate), (1, input)], 1, Kind::Link, None));
            let ways: Vec<(i64, Lit)> = inputs.iter().map(|&input| (1, !input)).chain([(1, gate)]).collect();
            self.write(&ways, 1, Kind::Link, None);
        }
    }

    fn write(&mut self, flags: &[(i64, Lit)], needed: i64, kind: Kind, origin: Origin) {
        if self.terms >= MOST_TERMS {
            return;
        }
        let mut sum = Sum::default();
        flags.iter().for_each(|&(weight, flag)| self.add(&mut sum, weight, flag, DEEPEST_SUM));
        let terms: Vec<(usize, i64)> = sum.terms.into_iter().filter(|&(_, weight)| weight != 0).collect();
        let least = needed - sum.constant;
        self.terms += flags.len().max(terms.len());
        if terms.iter().map(|&(_, weight)| weight.min(0)).sum::<i64>() < least {
            self.read.rows.push(Row { terms, least, kind, origin });
        }
    }

    /// Adds a literal to a sum. A disjunction of literals that exclude each other is their sum.
    fn add(&mut self, sum: &mut Sum, weight: i64, literal: Lit, depth: usize) {
        if let Some(truth) = self.value(literal) {
            sum.constant += weight * i64::from(truth);
            return;
        }
        let either = !literal.positive();
        match self.options(either).filter(|options| depth > 0 && self.exclude_each_other(options)) {
            Some(options) => {
                sum.constant += if literal == either { 0 } else { weight };
                let weight = if literal == either { weight } else { -weight };
                options.into_iter().for_each(|option| self.add(sum, weight, option, depth - 1));
            }
            None => {
                sum.constant += if literal == either { weight } else { 0 };
                let variable = self.read.variables.insert_full(literal.positive()).0;
                *sum.terms.entry(variable).or_default() += if literal == either { -weight } else { weight };
            }
        }
    }

    fn exclude_each_other(&self, options: &[Lit]) -> bool {
        let groups = |option: &Lit| self.groups.get(option).map_or(&[][..], Vec::as_slice);
        let [first, rest @ ..] = options else { return true };
        rest.is_empty() || groups(first).iter().any(|group| rest.iter().all(|other| groups(other).contains(group)))
    }
}

/// For each k, how many of a count's heaviest flags there are of which at most k can fail.
fn roundings(count: &Threshold) -> Vec<Threshold> {
    let mut flags = count.flags.to_vec();
    flags.sort_by_key(|&(weight, _)| std::cmp::Reverse(weight));
    if flags.first().is_none_or(|&(weight, _)| weight == 1) {
        return Vec::new();
    }
    let (room, mut rows, mut heaviest) = (count.total() - count.needed, Vec::new(), 0);
    for failures in 0..MOST_ROUNDINGS {
        let overflows = |run: &&[(i64, Lit)]| run.iter().map(|&(weight, _)| weight).sum::<i64>() > room;
        let runs = flags.windows(failures + 1).take_while(overflows).count();
        if runs > 0 && runs + failures > heaviest {
            heaviest = runs + failures;
            let flags = flags[..heaviest].iter().map(|&(_, flag)| (1, flag)).collect();
            rows.push(Threshold { flags, needed: runs as i64 });
        }
    }
    rows
}
