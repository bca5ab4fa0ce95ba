//! Ground formulas as a shared circuit of gates. It folds constants, so much is decided before Z3 sees anything.

use std::ops::Not;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::limits::Halt;

/// Up to this many flags, "at most one" is cheaper as pairs than as a ladder.
const PAIRWISE_FLAGS: usize = 6;
/// The most gates that one threshold may take before it is left to integer arithmetic.
const THRESHOLD_GATES: i64 = 200_000;

/// A Boolean gate's output, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Lit(u32);

impl Lit {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn of(truth: bool) -> Self {
        if truth { Self::TRUE } else { Self::FALSE }
    }

    pub(super) fn gate(self) -> usize {
        (self.0 / 2) as usize
    }

    pub(super) fn of_gate(gate: usize) -> Self {
        Self(2 * gate as u32)
    }

    pub(super) fn positive(self) -> Self {
        Self::of_gate(self.gate())
    }

    pub(super) fn is_negated(self) -> bool {
        self.0 % 2 == 1
    }

    pub(super) fn code(self) -> u32 {
        self.0
    }
}

impl Not for Lit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// An integer gate's output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Int(pub usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Gate {
    True,
    /// A Boolean for the solver to choose.
    Flag,
    And(Box<[Lit]>),
    AtMostZero(Int),
    /// An integer for the solver to choose.
    Unknown,
    Sum(i64, Box<[(i64, Int)]>),
    /// The integer where the literal holds, else 0.
    Gated(Lit, Int),
    Product(Int, Int),
    Modulo(Int, Int),
    /// Rounded down. The divisor is positive.
    Quotient(Int, Int),
}

impl Gate {
    pub fn inputs(&self) -> Vec<usize> {
        match self {
            Self::True | Self::Flag | Self::Unknown => Vec::new(),
            Self::And(inputs) => inputs.iter().map(|input| input.gate()).collect(),
            Self::AtMostZero(input) => vec![input.0],
            Self::Sum(_, terms) => terms.iter().map(|(_, input)| input.0).collect(),
            Self::Gated(condition, input) => vec![condition.gate(), input.0],
            Self::Product(left, right) | Self::Modulo(left, right) | Self::Quotient(left, right) => {
                vec![left.0, right.0]
            }
        }
    }
}

/// A weighted sum of flags and integers.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Linear {
    pub constant: i64,
    pub flags: Vec<(i64, Lit)>,
    pub ints: Vec<(i64, Int)>,
}

impl Linear {
    pub fn constant(constant: i64) -> Self {
        Self { constant, ..Self::default() }
    }

    pub fn int(int: Int) -> Self {
        Self { ints: vec![(1, int)], ..Self::default() }
    }

    pub fn as_constant(&self) -> Option<i64> {
        (self.flags.is_empty() && self.ints.is_empty()).then_some(self.constant)
    }

    pub fn add_flag(&mut self, weight: i64, flag: Lit) -> Result<(), Halt> {
        if flag == Lit::TRUE {
            self.constant = self.constant.checked_add(weight).ok_or(Halt::Overflow)?;
        } else if flag != Lit::FALSE && weight != 0 {
            self.flags.push((weight, flag));
        }
        Ok(())
    }

    /// Adds `factor` times `other`.
    pub fn plus(mut self, factor: i64, other: &Self) -> Result<Self, Halt> {
        let scaled = |weight: i64| weight.checked_mul(factor).ok_or(Halt::Overflow);
        self.add_flag(scaled(other.constant)?, Lit::TRUE)?;
        for &(weight, flag) in &other.flags {
            self.add_flag(scaled(weight)?, flag)?;
        }
        for &(weight, int) in other.ints.iter().filter(|_| factor != 0) {
            self.ints.push((scaled(weight)?, int));
        }
        Ok(self)
    }
}

/// The weights of the flags that hold add up to at least `needed`. Weights are positive, and their total fits.
#[derive(Clone, Debug)]
pub(super) struct Threshold {
    pub flags: Vec<(i64, Lit)>,
    pub needed: i64,
}

impl Threshold {
    pub fn at_most_one(flags: &[Lit]) -> Self {
        Self { flags: flags.iter().map(|&flag| (1, !flag)).collect(), needed: flags.len() as i64 - 1 }
    }

    /// That a sum of flags exceeds 0, with the heaviest flag first.
    fn exceeding_zero(sum: &Linear) -> Option<Self> {
        if !sum.ints.is_empty() {
            return None;
        }
        let mut needed = 1i64.checked_sub(sum.constant)?;
        let mut flags = Vec::new();
        for &(weight, flag) in &sum.flags {
            needed = needed.checked_sub(weight.min(0))?;
            flags.push((weight.checked_abs()?, if weight < 0 { !flag } else { flag }));
        }
        flags.sort_unstable_by_key(|&(weight, flag)| (std::cmp::Reverse(weight), flag.gate()));
        flags.iter().try_fold(1i64, |total, (weight, _)| total.checked_add(*weight))?;
        Some(Self { flags, needed })
    }

    pub fn total(&self) -> i64 {
        self.flags.iter().map(|&(weight, _)| weight).sum()
    }

    pub fn negated(&self) -> Self {
        let flags = self.flags.iter().map(|&(weight, flag)| (weight, !flag)).collect();
        Self { flags, needed: self.total() - self.needed + 1 }
    }

    pub fn allows_one_failure(&self) -> bool {
        self.total() == self.flags.len() as i64 && self.needed == self.total() - 1
    }
}

pub(super) struct Circuit {
    /// Each gate comes after its inputs.
    pub gates: Vec<Gate>,
    shared: FxHashMap<Gate, usize>,
    /// What holds in every world.
    pub laws: Vec<Lit>,
    /// Gates that Z3 must keep whole, as one variable, because a lemma has to see when they hold.
    pub kept_whole: FxHashSet<usize>,
    /// What the gate at the top of each counter says, which its inner gates hide.
    pub thresholds: FxHashMap<Lit, Threshold>,
    /// Flags of which the laws allow at most one, by other means than a counter.
    pub exclusive: Vec<Vec<Lit>>,
    /// The least and the greatest value of some integers.
    pub bounds: FxHashMap<Int, (i64, i64)>,
    /// Work done so far, to hold against the size limit.
    pub size: usize,
}

impl Circuit {
    pub fn new() -> Self {
        Self {
            gates: vec![Gate::True],
            shared: FxHashMap::default(),
            laws: Vec::new(),
            kept_whole: FxHashSet::default(),
            thresholds: FxHashMap::default(),
            exclusive: Vec::new(),
            bounds: FxHashMap::default(),
            size: 0,
        }
    }

    fn push(&mut self, gate: Gate) -> usize {
        self.size += 2;
        self.gates.push(gate);
        self.gates.len() - 1
    }

    fn share(&mut self, gate: Gate) -> usize {
        if let Some(&index) = self.shared.get(&gate) {
            return index;
        }
        let index = self.push(gate.clone());
        self.shared.insert(gate, index);
        index
    }

    pub fn flag(&mut self) -> Lit {
        Lit(2 * self.push(Gate::Flag) as u32)
    }

    pub fn unknown(&mut self) -> Int {
        Int(self.push(Gate::Unknown))
    }

    pub fn int_gate(&mut self, gate: Gate) -> Int {
        Int(self.share(gate))
    }

    pub fn require(&mut self, law: Lit) {
        if law != Lit::TRUE {
            self.laws.push(law);
        }
    }

    pub fn require_any<const N: usize>(&mut self, options: [Lit; N]) {
        let law = self.or(options);
        self.require(law);
    }

    pub fn and(&mut self, inputs: impl IntoIterator<Item = Lit>) -> Lit {
        let mut inputs: Vec<Lit> = inputs.into_iter().filter(|&input| input != Lit::TRUE).collect();
        self.size += inputs.len();
        inputs.sort_unstable();
        inputs.dedup();
        match *inputs {
            [] => Lit::TRUE,
            [only] => only,
            [Lit::FALSE, ..] => Lit::FALSE,
            _ if inputs.windows(2).any(|pair| pair[0] == !pair[1]) => Lit::FALSE,
            _ => Lit(2 * self.share(Gate::And(inputs.into())) as u32),
        }
    }

    pub fn or(&mut self, inputs: impl IntoIterator<Item = Lit>) -> Lit {
        !self.and(inputs.into_iter().map(Lit::not))
    }

    pub fn choose(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        let branches = [self.or([!condition, then]), self.or([condition, otherwise])];
        self.and(branches)
    }

    pub fn iff(&mut self, left: Lit, right: Lit) -> Lit {
        self.choose(left, right, !right)
    }

    pub fn at_most_one(&mut self, flags: &[Lit]) -> Lit {
        let flags: Vec<Lit> = flags.iter().copied().filter(|&flag| flag != Lit::FALSE).collect();
        let mut clauses = Vec::new();
        let mut earlier = Lit::FALSE;
        // Pairs within each short run, and a ladder from run to run.
        for run in flags.chunks(PAIRWISE_FLAGS) {
            for (index, &flag) in run.iter().enumerate() {
                for &other in run[..index].iter().chain([&earlier]) {
                    clauses.push(self.or([!flag, !other]));
                }
            }
            earlier = self.or(run.iter().copied().chain([earlier]));
        }
        let holds = self.and(clauses);
        if flags.len() > 2 {
            self.note_threshold(holds, Threshold::at_most_one(&flags));
        }
        holds
    }

    fn note_threshold(&mut self, holds: Lit, threshold: Threshold) {
        if holds.gate() > 0 {
            let of_gate = if holds.is_negated() { threshold.negated() } else { threshold };
            self.thresholds.entry(holds.positive()).or_insert(of_gate);
        }
    }

    pub fn exactly_one(&mut self, flags: &[Lit]) -> Lit {
        let both = [self.or(flags.iter().copied()), self.at_most_one(flags)];
        self.and(both)
    }

    /// The sum as one integer gate.
    pub fn int(&mut self, sum: &Linear) -> Int {
        let mut terms = sum.ints.clone();
        for &(weight, flag) in &sum.flags {
            let one = self.int_gate(Gate::Sum(1, Box::default()));
            terms.push((weight, self.int_gate(Gate::Gated(flag, one))));
        }
        self.size += terms.len();
        terms.sort_unstable();
        match (sum.constant, terms.as_slice()) {
            (0, [(1, only)]) => *only,
            _ => self.int_gate(Gate::Sum(sum.constant, terms.into())),
        }
    }

    /// The sum where the condition holds, else 0.
    pub fn gated(&mut self, condition: Lit, sum: &Linear) -> Result<Linear, Halt> {
        let mut gated = Linear::default();
        for &(weight, flag) in sum.flags.iter().chain([&(sum.constant, Lit::TRUE)]) {
            gated.add_flag(weight, self.and([condition, flag]))?;
        }
        for &(weight, int) in sum.ints.iter().filter(|_| condition != Lit::FALSE) {
            gated
                .ints
                .push((weight, if condition == Lit::TRUE { int } else { self.int_gate(Gate::Gated(condition, int)) }));
        }
        Ok(gated)
    }

    pub fn at_most(&mut self, left: &Linear, right: &Linear) -> Result<Lit, Halt> {
        let difference = left.clone().plus(-1, right)?;
        let threshold = Threshold::exceeding_zero(&difference);
        if let Some(exceeds) = threshold.as_ref().and_then(|threshold| self.without_counter(threshold)) {
            return Ok(!exceeds);
        }
        let exceeds = threshold.as_ref().and_then(|threshold| self.counter(threshold)).unwrap_or_else(|| {
            let difference = self.int(&difference);
            !Lit::of_gate(self.share(Gate::AtMostZero(difference)))
        });
        threshold.into_iter().for_each(|threshold| self.note_threshold(exceeds, threshold));
        Ok(!exceeds)
    }

    pub fn equal(&mut self, left: &Linear, right: &Linear) -> Result<Lit, Halt> {
        let both = [self.at_most(left, right)?, self.at_most(right, left)?];
        Ok(self.and(both))
    }

    /// A threshold that says "any", "all", "more than one" or "all but one".
    fn without_counter(&mut self, threshold: &Threshold) -> Option<Lit> {
        let (Threshold { flags, needed }, total) = (threshold, threshold.total());
        let literals = || flags.iter().map(|&(_, flag)| flag);
        let lightest = flags.last().map_or(0, |&(weight, _)| weight);
        Some(match *needed {
            ..=0 => Lit::TRUE,
            needed if needed > total => Lit::FALSE,
            needed if needed <= lightest => self.or(literals()),
            needed if needed > total - lightest => self.and(literals()),
            2 if total == flags.len() as i64 => !self.at_most_one(&literals().collect::<Vec<_>>()),
            _ if threshold.allows_one_failure() => self.at_most_one(&literals().map(Lit::not).collect::<Vec<_>>()),
            _ => return None,
        })
    }

    /// A threshold as a Boolean counter, unless that would be too large.
    fn counter(&mut self, threshold: &Threshold) -> Option<Lit> {
        let (Threshold { flags, needed }, total) = (threshold, threshold.total());
        let widest = (*needed).min(total - needed + 1).min(1 << flags.len().min(40));
        (flags.len() <= 2_000 && widest.saturating_mul(flags.len() as i64) <= THRESHOLD_GATES)
            .then(|| self.reaches(flags, *needed, total, &mut FxHashMap::default()))
    }

    fn reaches(
        &mut self,
        flags: &[(i64, Lit)],
        needed: i64,
        total: i64,
        known: &mut FxHashMap<(usize, i64), Lit>,
    ) -> Lit {
        let Some((&(weight, flag), rest)) = flags.split_first().filter(|_| 0 < needed && needed <= total) else {
            return Lit::of(needed <= 0);
        };
        if let Some(&found) = known.get(&(flags.len(), needed)) {
            return found;
        }
        let with = self.reaches(rest, needed - weight, total - weight, known);
        let either = [self.and([flag, with]), self.reaches(rest, needed, total - weight, known)];
        let reached = self.or(either);
        known.insert((flags.len(), needed), reached);
        reached
    }
}

/// A value for every gate. Flags and unknowns that the solver never saw are 0.
#[derive(Clone, Debug, Default)]
pub(super) struct Assignment {
    values: Vec<i64>,
}

impl Assignment {
    /// Evaluates the gates that are new since the last call.
    pub fn extend(&mut self, circuit: &Circuit, chosen: impl Fn(usize) -> Result<i64, Halt>) -> Result<(), Halt> {
        for (index, gate) in circuit.gates.iter().enumerate().skip(self.values.len()) {
            let value = match gate {
                Gate::True => 1,
                Gate::Flag | Gate::Unknown => chosen(index)?,
                Gate::And(inputs) => inputs.iter().all(|&input| self.holds(input)).into(),
                Gate::AtMostZero(input) => (self.int(*input) <= 0).into(),
                Gate::Sum(constant, terms) => {
                    let add =
                        |sum: i64, &(weight, input): &(i64, Int)| sum.checked_add(weight.checked_mul(self.int(input))?);
                    terms.iter().try_fold(*constant, add).ok_or(Halt::Overflow)?
                }
                Gate::Gated(condition, input) => self.int(*input) * i64::from(self.holds(*condition)),
                Gate::Product(left, right) => self.int(*left).checked_mul(self.int(*right)).ok_or(Halt::Overflow)?,
                Gate::Modulo(left, right) => self.int(*left).checked_rem_euclid(self.int(*right)).unwrap_or(0),
                Gate::Quotient(left, right) => self.int(*left).checked_div_euclid(self.int(*right)).unwrap_or(0),
            };
            self.values.push(value);
        }
        Ok(())
    }

    pub fn holds(&self, literal: Lit) -> bool {
        (self.values[literal.gate()] != 0) != literal.is_negated()
    }

    pub fn int(&self, int: Int) -> i64 {
        self.values[int.0]
    }

    pub fn sum(&self, sum: &Linear) -> i64 {
        let flags = sum.flags.iter().map(|&(weight, flag)| weight * i64::from(self.holds(flag)));
        let ints = sum.ints.iter().map(|&(weight, int)| weight.saturating_mul(self.int(int)));
        flags.chain(ints).fold(sum.constant, i64::saturating_add)
    }
}
