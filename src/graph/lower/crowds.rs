//! Lets quantifiers range over unnamed individuals too.
//!
//! A binder is first lowered over the named, like any other. Once its body is known, its set is widened to a
//! [`Crowd`], which records who can matter and how much the body can tell of each. It stays as it is where only names
//! can matter.

use std::rc::Rc;

use super::Lowerer;
use crate::graph::Graph;
use crate::graph::ir::{Binder, Crowd, Formula, Insight, Part, Purpose, Set, Slot, Tally, Term};
use crate::packs::schema::Meaning;
use crate::syntax::ast::Comparison;
use crate::values::{RelationId, Step};

/// Whom a variable must stand for, if a formula is to have some truth value: a name, or the end of one of these steps.
#[derive(Default)]
struct Guard {
    named: bool,
    among: Vec<(Term, Step)>,
}

/// What a body does with one variable.
struct Uses<'g> {
    graph: &'g Graph,
    slot: Slot,
    /// The kind of unit that the variable was reached through.
    kind: Option<usize>,
    /// The role that it has in a unit of someone who is spoken of.
    role: Option<usize>,
    insight: Insight,
    has_listed_relation: bool,
}

fn is_variable(term: &Term, slot: Slot) -> bool {
    matches!(term, Term::Variable(own) if *own == slot)
}

fn mentions(part: Part, slots: &[Slot]) -> bool {
    let mut found = false;
    part.walk(&mut |part| found |= matches!(part, Part::Term(Term::Variable(slot)) if slots.contains(slot)));
    found
}

fn with_slots(slots: &[Slot], binders: &[Binder]) -> Vec<Slot> {
    slots.iter().copied().chain(binders.iter().map(|binder| binder.slot)).collect()
}

fn has_free_variable(part: Part, bound: &[Slot]) -> bool {
    if let Part::Term(Term::Variable(slot)) = part {
        return !bound.contains(slot);
    }
    part.scoped_children().into_iter().any(|(binders, child)| has_free_variable(child, &with_slots(bound, binders)))
}

fn kind_of(graph: &Graph, relation: RelationId) -> Option<usize> {
    let roles = &graph.schema.units.as_ref()?.roles;
    match &graph.spec(relation).meaning {
        Meaning::Chains(chains) => Some(roles[chains[0][0].from].kind),
        Meaning::Seat(role) => Some(roles[*role].kind),
        _ => None,
    }
}

/// Whether a step ends at individuals, and not at units.
fn leads_to_individuals(graph: &Graph, step: Step) -> bool {
    match graph.spec(step.relation).meaning {
        Meaning::Chains(_) => true,
        Meaning::Seat(_) => step.backwards,
        _ => false,
    }
}

/// The role at the end of a step that stays within one unit.
fn role_reached(graph: &Graph, step: Step) -> Option<usize> {
    match (&graph.spec(step.relation).meaning, graph.spec(step.relation).chains()) {
        (Meaning::Seat(role), _) => Some(*role),
        (_, [chain]) if chain.len() == 1 => Some(if step.backwards { chain[0].from } else { chain[0].to }),
        _ => None,
    }
}

impl Guard {
    /// For one of several cases.
    fn either(cases: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        let mut joined = Self::default();
        for case in cases {
            let case = case?;
            joined.named |= case.named;
            joined.among.extend(case.among);
        }
        Some(joined)
    }

    /// For several conditions at once, the narrowest.
    fn both(conditions: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        conditions.into_iter().flatten().min_by_key(|guard| guard.among.len())
    }

    /// `slots` are the variable, and then those bound inside its scope.
    fn of(graph: &Graph, formula: &Formula, truth: bool, slots: &[Slot]) -> Option<Self> {
        let inner = |formula: &Formula, truth: bool| Self::of(graph, formula, truth, slots);
        let is_it = |term: &Term| is_variable(term, slots[0]);
        let named = Some(Self { named: true, among: Vec::new() });
        match formula {
            Formula::Constant(value) => (*value != truth).then(Self::default),
            Formula::Not(formula) => inner(formula, !truth),
            Formula::And(parts) | Formula::Or(parts) => {
                let guards = parts.iter().map(|part| inner(part, truth));
                if matches!(formula, Formula::And(_)) == truth { Self::both(guards) } else { Self::either(guards) }
            }
            Formula::If(condition, then, otherwise) => Self::either([
                Self::both([inner(condition, true), inner(then, truth)]),
                Self::both([inner(condition, false), inner(otherwise, truth)]),
            ]),
            Formula::All(binders, body) if !truth => Self::of(graph, body, false, &with_slots(slots, binders)),
            Formula::In { member, set: Set::Values(_), .. } if truth && is_it(member) => named,
            Formula::Compare(Comparison::Equal, one, Term::Constant(_))
            | Formula::Compare(Comparison::Equal, Term::Constant(_), one)
                if truth && is_it(one) =>
            {
                named
            }
            Formula::Edge(subject, relation, object) if truth => {
                let step = Step { relation: *relation, backwards: is_it(subject) };
                let (from, to) = step.orient(subject, object);
                let is_guard = is_it(to) && !mentions(Part::Term(from), slots) && leads_to_individuals(graph, step);
                is_guard.then(|| Self { named: false, among: vec![(from.clone(), step)] })
            }
            _ => None,
        }
    }
}

impl Uses<'_> {
    fn stays_in_unit(&self, step: Step) -> bool {
        let is_one_hop = matches!(self.graph.spec(step.relation).chains(), [chain] if chain.len() == 1);
        is_one_hop && !step.backwards && role_reached(self.graph, step.reversed()) == self.role
    }

    /// `slots` are the variable, and those bound inside its scope.
    fn read(&mut self, part: Part, slots: &[Slot]) {
        let (graph, slot) = (self.graph, self.slot);
        let is_with_outsider = |left: &Term, right: &Term| {
            let is_pair = |one, other| is_variable(one, slot) && !mentions(Part::Term(other), slots);
            is_pair(left, right) || is_pair(right, left)
        };
        match part {
            Part::Term(term) if is_variable(term, slot) => self.insight = Insight::Full,
            Part::Formula(Formula::Edge(subject, relation, object))
                if is_variable(subject, slot) || is_variable(object, slot) =>
            {
                self.has_listed_relation |= graph.spec(*relation).is_listed();
                let is_own_kind = self.kind.is_some() && kind_of(graph, *relation) == self.kind;
                let is_trait = matches!(graph.spec(*relation).meaning, Meaning::Trait);
                if is_with_outsider(subject, object) && (is_trait || is_own_kind) {
                    return;
                }
            }
            Part::Formula(Formula::Compare(comparison, left, right))
                if comparison.is_equality() && is_with_outsider(left, right) =>
            {
                return;
            }
            Part::Formula(Formula::In { member, set: Set::Values(_), .. } | Formula::Present(member))
                if is_variable(member, slot) =>
            {
                return;
            }
            // A count within the unit that they all share is the same for each.
            Part::Term(Term::Tally(Tally { subjects, nouns }))
                if matches!(subjects.as_slice(), [only] if is_variable(only, slot))
                    && nouns.iter().all(|noun| self.stays_in_unit(noun.step)) =>
            {
                return;
            }
            Part::Term(Term::Path(subject, step)) | Part::Set(Set::Neighbours(subject, step))
                if is_variable(subject, slot) =>
            {
                let relation = &graph.relations[step.relation];
                self.has_listed_relation |= relation.spec.is_listed();
                if matches!(relation.spec.meaning, Meaning::Attribute { .. }) && !relation.distinct {
                    self.insight = self.insight.max(Insight::Attributes);
                    return;
                }
            }
            _ => {}
        }
        for (binders, child) in part.scoped_children() {
            self.read(child, &with_slots(slots, binders));
        }
    }
}

/// A set without the filters that use the binder's own variable, and their tests.
fn unfiltered(binder: &Binder) -> (&Set, Vec<Formula>) {
    let (mut set, mut tests) = (&binder.set, Vec::new());
    while let Set::Filter(inner, test) = set
        && inner.slot == binder.slot
    {
        tests.push((**test).clone());
        set = &inner.set;
    }
    (set, tests)
}

impl Lowerer<'_, '_> {
    /// Whether a set, which lists only names so far, also stands for unnamed individuals.
    pub(super) fn leaves_out_unnamed(&self, set: &Set) -> bool {
        let Some(units) = &self.graph.schema.units else { return false };
        match set {
            _ if self.in_pack_rule() => false,
            Set::Values(values) => Rc::ptr_eq(values, &self.graph.relations[units.members].members),
            Set::Neighbours(_, step) => leads_to_individuals(&self.graph, *step),
            Set::Filter(binder, _) => self.leaves_out_unnamed(&binder.set),
            _ => false,
        }
    }

    pub(super) fn may_be_unnamed(&self, term: &Term) -> bool {
        match term {
            Term::Individual(..) => true,
            Term::Variable(slot) => self.open_slots.contains(slot),
            _ => false,
        }
    }

    /// `member in set`, where an edge says it of unnamed individuals too.
    pub(super) fn within(&self, member: Term, set: Set) -> Formula {
        match set {
            Set::Neighbours(from, step) if self.may_be_unnamed(&member) && leads_to_individuals(&self.graph, step) => {
                let (subject, object) = step.orient(*from, member);
                Formula::Edge(subject, step.relation, object)
            }
            set => Formula::In { member, set, by_place: true },
        }
    }

    /// The crowd for a binder whose members count only where `matters` holds, unless names are all that can matter.
    fn crowd(&mut self, binder: &Binder, matters: &Formula, rest: &[Part], purpose: Purpose) -> Option<Binder> {
        let (graph, slots) = (&self.graph, [binder.slot]);
        let parts = || rest.iter().copied().chain([Part::Formula(matters)]);
        // Only a name is the same individual in every world.
        if !self.leaves_out_unnamed(&binder.set) || parts().any(Part::has_modal) {
            return None;
        }
        let among = match (unfiltered(binder).0, Guard::of(graph, matters, true, &slots)) {
            (_, Some(guard)) if guard.among.is_empty() => return None,
            (Set::Neighbours(from, step), _) => vec![((**from).clone(), *step)],
            (_, Some(Guard { named: false, among }))
                if among
                    .iter()
                    .all(|(_, step)| kind_of(graph, step.relation) == kind_of(graph, among[0].1.relation)) =>
            {
                among
            }
            _ => Vec::new(),
        };
        let kind = among.first().and_then(|(_, step)| kind_of(graph, step.relation));
        let insight = if rest.is_empty() { Insight::Alike } else { Insight::Full };
        let roles = among.iter().map(|(_, step)| role_reached(graph, *step));
        let role = roles.reduce(|one, other| one.filter(|_| one == other)).flatten();
        let mut uses = Uses { graph, slot: binder.slot, kind, role, insight, has_listed_relation: false };
        parts().for_each(|part| uses.read(part, &slots));
        if uses.has_listed_relation && among.is_empty() {
            return None;
        }
        let anchors = among.iter().map(|(from, _)| Part::Term(from));
        let is_closed = !parts().chain(anchors).any(|part| has_free_variable(part, &slots));
        let (id, line, insight) = (graph.crowds, self.context.line, uses.insight);
        self.graph.crowds += 1;
        let crowd = Crowd { id, line, among, insight, purpose, is_closed };
        Some(Binder { slot: binder.slot, set: Set::Crowd(Rc::new(crowd)) })
    }

    /// The body holds of every member.
    pub(super) fn all(&mut self, binders: Vec<Binder>, mut body: Formula) -> Formula {
        if !binders.iter().any(|binder| self.leaves_out_unnamed(&binder.set)) {
            return Formula::All(binders, body.into());
        }
        for binder in binders.into_iter().rev() {
            let mut fails = unfiltered(&binder).1;
            fails.push(body.clone().negated());
            let fails = Formula::all_of(fails);
            body = match self.crowd(&binder, &fails, &[], Purpose::All) {
                Some(widened) => Formula::All(vec![widened], fails.negated().into()),
                None => Formula::All(vec![binder], body.into()),
            };
        }
        body
    }

    /// The members that pass a test, if unnamed ones may. `rest` is whatever else is said of them.
    pub(super) fn passing(&mut self, binder: &Binder, test: &Formula, rest: &[Part], purpose: Purpose) -> Option<Set> {
        if !self.leaves_out_unnamed(&binder.set) {
            return None;
        }
        let mut tests = unfiltered(binder).1;
        tests.push(test.clone());
        let passes = Formula::all_of(tests);
        Some(Set::Filter(self.crowd(binder, &passes, rest, purpose)?.into(), passes.into()))
    }

    /// How many members pass a test.
    pub(super) fn how_many_pass(&mut self, binder: Binder, test: Formula) -> Term {
        let widened = self.passing(&binder, &test, &[], Purpose::Count);
        Term::Size(widened.unwrap_or_else(|| Set::Filter(binder.into(), test.into())).into())
    }

    pub(super) fn size(&mut self, set: Set) -> Term {
        if !self.leaves_out_unnamed(&set) {
            return Term::Size(set.into());
        }
        let binder = self.binder(set).0;
        self.how_many_pass(binder, Formula::Constant(true))
    }

    /// A set with the unnamed individuals that it stands for.
    pub(super) fn with_unnamed(&mut self, set: Set) -> Set {
        if !self.leaves_out_unnamed(&set) {
            return set;
        }
        let binder = self.binder(set).0;
        self.passing(&binder, &Formula::Constant(true), &[], Purpose::List).unwrap_or(binder.set)
    }

    /// Widens the binders of a sum, or of another term that takes its members one by one.
    pub(super) fn one_by_one(&mut self, binders: &mut [Binder], body: &Term) {
        for index in (0..binders.len()).rev() {
            let later = binders[index + 1..].iter().map(|binder| Part::Set(&binder.set));
            let rest: Vec<Part> = later.chain([Part::Term(body)]).collect();
            if let Some(set) = self.passing(&binders[index], &Formula::Constant(true), &rest, Purpose::List) {
                binders[index].set = set;
            }
        }
    }
}

/// Whether a formula says anything of units or traits.
pub(super) fn is_about_individuals(graph: &Graph, formula: &Formula) -> bool {
    let mut found = false;
    Part::Formula(formula).walk(&mut |part| {
        found |= match part {
            Part::Formula(Formula::Edge(_, relation, _)) => !graph.spec(*relation).is_stored(),
            Part::Term(Term::Individual(..) | Term::Tally(_)) | Part::Set(Set::Crowd(_)) => true,
            _ => false,
        }
    });
    found
}
