//! How a policy's clauses decide one value, as formulas about a subject.
//!
//! A provision applies if any of its cases does, and the first of those gives its result. It prevails if it applies and
//! nothing that overrides it does. Where the prevailing provisions agree, that is the value. Where none prevails, or they
//! differ, the subject keeps the free choice of its row: a gap in a policy leaves a question open, and proves nothing.

use super::ir::{Binder, Formula, Part, Set, Slot, Term};
use crate::syntax::ast::Comparison;
use crate::values::{RelationId, Value};

#[derive(Debug)]
pub(crate) struct Ruling {
    /// The variable that stands for the subject.
    pub slot: Slot,
    /// In the order of the field's own.
    pub provisions: Vec<Provided>,
    /// Missing where the clauses do not decide.
    pub value: Term,
}

#[derive(Debug)]
pub(crate) struct Provided {
    pub cases: Vec<(Formula, Term)>,
    pub yields_to: Vec<usize>,
}

/// The term of the first case that holds.
fn first_of<'a>(cases: impl DoubleEndedIterator<Item = &'a (Formula, Term)>) -> Term {
    cases.rfold(Term::Missing, |rest, (condition, term)| {
        Term::If(condition.clone().into(), term.clone().into(), rest.into())
    })
}

fn differ(left: Term, right: Term) -> Formula {
    Formula::Compare(Comparison::Equal, left, right).negated()
}

impl Ruling {
    pub(super) fn new(slot: Slot, provisions: Vec<Provided>) -> Self {
        let mut ruling = Self { slot, provisions, value: Term::Missing };
        // An exception gives way to fewer than what it overrides does, so the first that applies prevails.
        let mut order: Vec<usize> = (0..ruling.provisions.len()).collect();
        order.sort_by_key(|&index| ruling.provisions[index].yields_to.len());
        let first = first_of(order.iter().flat_map(|&index| &ruling.provisions[index].cases));
        let may_clash =
            order.iter().enumerate().filter(|&(place, &index)| ruling.provisions[index].yields_to.len() < place);
        let clashes = may_clash
            .map(|(_, &index)| Formula::And(vec![ruling.prevails(index), differ(ruling.result(index), first.clone())]));
        ruling.value = Term::If(Formula::Or(clashes.collect()).into(), Term::Missing.into(), first.into());
        ruling
    }

    /// A formula of this ruling, said of one subject.
    pub fn about(&self, subject: Value, formula: Formula) -> Formula {
        Formula::All(vec![Binder { slot: self.slot, set: Set::of([subject]) }], formula.into())
    }

    pub fn applies(&self, provision: usize) -> Formula {
        Formula::any_of(self.provisions[provision].cases.iter().map(|(condition, _)| condition.clone()).collect())
    }

    fn result(&self, provision: usize) -> Term {
        first_of(self.provisions[provision].cases.iter())
    }

    fn unless_overridden(&self, provision: usize, formula: Formula) -> Formula {
        let exceptions = self.provisions[provision].yields_to.iter().map(|&upper| self.applies(upper).negated());
        Formula::And([formula].into_iter().chain(exceptions).collect())
    }

    pub fn prevails(&self, provision: usize) -> Formula {
        self.unless_overridden(provision, self.applies(provision))
    }

    /// The case holds, and no earlier one of its provision does.
    pub fn is_first(&self, provision: usize, case: usize) -> Formula {
        let cases = &self.provisions[provision].cases;
        let earlier = cases[..case].iter().map(|(condition, _)| condition.clone().negated());
        Formula::And([cases[case].0.clone()].into_iter().chain(earlier).collect())
    }

    /// The provision prevails, by this case.
    pub fn decides(&self, provision: usize, case: usize) -> Formula {
        self.unless_overridden(provision, self.is_first(provision, case))
    }

    /// Each pair of provisions of which neither overrides the other, with the formula which says that they clash.
    pub fn clashes(&self) -> impl Iterator<Item = (usize, usize, Formula)> {
        let yields = |lower: usize, upper: usize| self.provisions[lower].yields_to.contains(&upper);
        let pairs = (0..self.provisions.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        pairs.filter(move |&(earlier, later)| !yields(earlier, later) && !yields(later, earlier)).map(
            |(earlier, later)| {
                let results = Formula::Compare(Comparison::NotEqual, self.result(earlier), self.result(later));
                (earlier, later, Formula::And(vec![self.prevails(earlier), self.prevails(later), results]))
            },
        )
    }

    pub fn is_decided(&self) -> Formula {
        Formula::Present(self.value.clone())
    }

    /// No provision applies, or one that prevails has no result, as when it divides by zero.
    pub fn has_gap(&self) -> Formula {
        let all = 0..self.provisions.len();
        let is_silent = Formula::Or(all.clone().map(|index| self.applies(index)).collect()).negated();
        let fails = |index| Formula::And(vec![self.prevails(index), Formula::Present(self.result(index)).negated()]);
        Formula::Or([is_silent].into_iter().chain(all.map(fails)).collect())
    }

    pub fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        let cases = self.provisions.iter().flat_map(|provided| &provided.cases);
        cases.flat_map(|(condition, term)| [Part::Formula(condition), Part::Term(term)])
    }

    /// The relations that its paths follow.
    pub fn reads(&self) -> indexmap::IndexSet<RelationId> {
        let mut read = indexmap::IndexSet::new();
        for part in self.parts() {
            part.walk(&mut |part| {
                if let Part::Term(Term::Path(_, step)) = part {
                    read.insert(step.relation);
                }
            });
        }
        read
    }
}
