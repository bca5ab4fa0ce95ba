//! The form in which every later stage reads a statement: names resolved, definitions expanded, spellings gone.
//!
//! There are three sorts. In a given world a [`Formula`] is true or false, a [`Term`] is one value or missing, and a
//! [`Set`] is some values. A missing value makes the edge or comparison around it false. A variable is a [`Slot`] that
//! a [`Binder`] ranges over a set, and `All` is the only quantifier. Only a [`Modal`] looks past one world, and only a
//! question has any. The solver's encoding and its plain evaluator both read this form, so a new variant needs the same
//! meaning in each.

use std::rc::Rc;

use indexmap::IndexSet;

use crate::syntax::ast::{Arithmetic, Comparison, Modality, Unary};
use crate::values::{RelationId, Step, Value};

/// A variable's index in an environment.
pub(crate) type Slot = usize;

#[derive(Clone, Debug)]
pub(crate) enum Formula {
    Constant(bool),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Iff(Box<Formula>, Box<Formula>),
    If(Box<Formula>, Box<Formula>, Box<Formula>),
    All(Vec<Binder>, Box<Formula>),
    Edge(Term, RelationId, Term),
    Compare(Comparison, Term, Term),
    /// The term is not a missing value.
    Present(Term),
    /// With `by_place`, a thing matches the number of its place, as under `=`.
    In {
        member: Term,
        set: Set,
        by_place: bool,
    },
    SameMembers(Set, Set),
    Distinct(RelationId),
    /// Every individual, named or not, has at most one of these traits.
    Exclusive(Vec<RelationId>),
    /// Every individual, named or not, has at least one of these traits.
    Exhaustive(Vec<RelationId>),
    /// Holds when the modal's value is 1.
    Modal(Rc<Modal>),
}

#[derive(Clone, Debug)]
pub(crate) enum Term {
    Constant(Value),
    Missing,
    Variable(Slot),
    Path(Box<Term>, Step),
    /// A walk through units, which may end at someone unnamed.
    Individual(Box<Term>, Vec<RelationId>),
    Arithmetic(Arithmetic, Box<Term>, Box<Term>),
    Unary(Unary, Box<Term>),
    If(Box<Formula>, Box<Term>, Box<Term>),
    /// Folds each part's term over that part's binders, which may be none.
    Fold(Fold, Vec<(Vec<Binder>, Term)>),
    /// The member whose term is less than, or greater than, every other's.
    Extreme(Comparison, Box<Binder>, Box<Term>),
    Size(Box<Set>),
    Tally(Tally),
    Modal(Rc<Modal>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fold {
    Sum,
    Min,
    Max,
}

/// How many individuals, named or not, are one of these nouns to every subject.
#[derive(Clone, Debug)]
pub(crate) struct Tally {
    pub subjects: Vec<Term>,
    pub nouns: Vec<Noun>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Noun {
    pub step: Step,
    /// Types that each one counted must have.
    pub types: Vec<RelationId>,
}

impl From<Step> for Noun {
    fn from(step: Step) -> Self {
        Self { step, types: Vec::new() }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Set {
    Values(Rc<IndexSet<Value>>),
    Single(Box<Term>),
    Union(Vec<Set>),
    /// With how many steps it takes from one whole number to the next.
    Range(Box<Term>, Box<Term>, i64),
    Filter(Box<Binder>, Box<Formula>),
    /// The named values that a step leads to.
    Neighbours(Box<Term>, Step),
    /// The things of an open world.
    Things {
        named_only: bool,
    },
    /// Only as the set of the one binder of an `All` or a `Filter`.
    Crowd(Rc<Crowd>),
}

/// The individuals, named or not, that one quantifier ranges over.
#[derive(Debug)]
pub(crate) struct Crowd {
    pub id: usize,
    pub line: usize,
    /// Those whom any of these steps leads to; with none, everyone.
    pub among: Vec<(Term, Step)>,
    pub insight: Insight,
    pub purpose: Purpose,
    /// The quantifier has no free variable.
    pub is_closed: bool,
}

/// How much a quantifier's body can tell of an individual.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Insight {
    /// Their traits, and how they are related to others who are spoken of. All members of a pool look alike.
    Alike,
    /// Also their attributes, which any number of individuals may share.
    Attributes,
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    All,
    Count,
    /// Each member is needed as a value.
    List,
}

#[derive(Clone, Debug)]
pub(crate) struct Binder {
    pub slot: Slot,
    pub set: Set,
}

/// Something said of all worlds at once.
#[derive(Debug)]
pub(crate) struct Modal {
    pub id: usize,
    /// The variables bound around it.
    pub scope: Vec<Slot>,
    pub kind: ModalKind,
    /// The call as a message quotes it; for `truth`, its formula.
    pub written: String,
}

#[derive(Debug)]
pub(crate) enum ModalKind {
    Could(Formula),
    /// The first value if the formula holds in every world, the second if in none, else the third.
    Truth(Formula, [Value; 3]),
    Known(Term),
    /// The least value under `Less`, the greatest under `Greater`.
    Bound(Comparison, Term),
    Ways(Vec<RelationId>),
}

#[derive(Debug)]
pub(crate) struct Question {
    pub line: usize,
    pub query: Query,
    pub options: Vec<Alternative>,
}

#[derive(Debug)]
pub(crate) enum Query {
    Modal(Modality),
    Determines(Vec<RelationId>),
    /// These lines.
    Replaces(Vec<usize>),
    Which,
    Value(Term),
    Truth(Formula),
    Members(Set),
    /// Several questions, answered in order.
    List(Vec<Query>),
    /// What fills a triple's hole. Where names cannot exhaust the individuals, it is those that fit in every world.
    Fillers {
        set: Set,
        among_unnamed: bool,
    },
    Relation {
        subject: Term,
        object: Term,
        candidates: Vec<(Step, Formula)>,
    },
}

/// One option of a question.
#[derive(Debug)]
pub(crate) struct Alternative {
    pub label: String,
    pub line: usize,
    pub body: Offer,
}

#[derive(Debug)]
pub(crate) enum Offer {
    Formula(Formula),
    Term(Term),
    Set(Set),
    Word(String),
    /// One offer for each part of a list.
    List(Vec<Offer>),
}

impl Formula {
    pub fn negated(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }

    pub fn all_of(mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 { parts.remove(0) } else { Self::And(parts) }
    }

    pub fn any_of(mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 { parts.remove(0) } else { Self::Or(parts) }
    }

    pub fn is_a(member: Term, relation: RelationId) -> Self {
        Self::Edge(member, relation, Term::Constant(Value::MEMBER))
    }

    /// The term has this very value, or is missing.
    pub fn has_value(term: &Term, value: Option<Value>) -> Self {
        match value {
            Some(value) => Self::In { member: term.clone(), set: Set::of([value]), by_place: false },
            None => Self::Present(term.clone()).negated(),
        }
    }

    /// A pack's formula with its variables bound.
    pub fn with_values(self, values: &[Value]) -> Self {
        let binders = values.iter().enumerate().map(|(slot, &value)| Binder { slot, set: Set::of([value]) });
        Self::All(binders.collect(), Box::new(self))
    }

    pub fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::And(parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            _ => vec![self],
        }
    }
}

impl Term {
    pub fn number(number: i64) -> Self {
        Self::Constant(Value::Number(number))
    }

    /// 1 where the formula holds, else 0.
    pub fn indicator(formula: Formula) -> Self {
        Self::If(Box::new(formula), Box::new(Self::number(1)), Box::new(Self::number(0)))
    }

    pub fn constant(&self) -> Option<Value> {
        match self {
            Self::Constant(value) => Some(*value),
            _ => None,
        }
    }
}

impl Set {
    pub const EVERYTHING: Self = Self::Things { named_only: false };

    pub fn of(values: impl IntoIterator<Item = Value>) -> Self {
        Self::Values(Rc::new(values.into_iter().collect()))
    }
}

/// Any part of a statement, for passes that treat them all alike.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Part<'a> {
    Formula(&'a Formula),
    Term(&'a Term),
    Set(&'a Set),
}

impl<'a> Part<'a> {
    /// The parts directly inside this one, each with the binders that it stands under.
    pub fn scoped_children(self) -> Vec<(&'a [Binder], Part<'a>)> {
        let plain = |parts: Vec<Part<'a>>| parts.into_iter().map(|part| (&[][..], part)).collect();
        let under = |binders: &'a [Binder], body: Part<'a>| {
            let sets = binders.iter().enumerate().map(|(index, binder)| (&binders[..index], Part::Set(&binder.set)));
            sets.chain([(binders, body)]).collect::<Vec<_>>()
        };
        let modal = |modal: &'a Modal| match &modal.kind {
            ModalKind::Could(formula) | ModalKind::Truth(formula, _) => vec![Part::Formula(formula)],
            ModalKind::Known(term) | ModalKind::Bound(_, term) => vec![Part::Term(term)],
            ModalKind::Ways(_) => Vec::new(),
        };
        plain(match self {
            Part::Formula(formula) => match formula {
                Formula::Constant(_) | Formula::Distinct(_) | Formula::Exclusive(_) | Formula::Exhaustive(_) => {
                    Vec::new()
                }
                Formula::Not(inner) => vec![Part::Formula(inner)],
                Formula::And(parts) | Formula::Or(parts) => parts.iter().map(Part::Formula).collect(),
                Formula::Iff(left, right) => vec![Part::Formula(left), Part::Formula(right)],
                Formula::If(condition, then, otherwise) => {
                    [condition, then, otherwise].map(|part| Part::Formula(part)).to_vec()
                }
                Formula::All(binders, body) => return under(binders, Part::Formula(body)),
                Formula::Edge(left, _, right) | Formula::Compare(_, left, right) => {
                    vec![Part::Term(left), Part::Term(right)]
                }
                Formula::Present(term) => vec![Part::Term(term)],
                Formula::In { member, set, .. } => vec![Part::Term(member), Part::Set(set)],
                Formula::SameMembers(left, right) => vec![Part::Set(left), Part::Set(right)],
                Formula::Modal(inner) => modal(inner),
            },
            Part::Term(term) => match term {
                Term::Constant(_) | Term::Missing | Term::Variable(_) => Vec::new(),
                Term::Path(inner, _) | Term::Individual(inner, _) | Term::Unary(_, inner) => {
                    vec![Part::Term(inner)]
                }
                Term::Arithmetic(_, left, right) => vec![Part::Term(left), Part::Term(right)],
                Term::If(condition, then, otherwise) => {
                    vec![Part::Formula(condition), Part::Term(then), Part::Term(otherwise)]
                }
                Term::Fold(_, parts) => {
                    return parts.iter().flat_map(|(binders, body)| under(binders, Part::Term(body))).collect();
                }
                Term::Extreme(_, binder, body) => return under(std::slice::from_ref(binder), Part::Term(body)),
                Term::Size(set) => vec![Part::Set(set)],
                Term::Tally(tally) => tally.subjects.iter().map(Part::Term).collect(),
                Term::Modal(inner) => modal(inner),
            },
            Part::Set(set) => match set {
                Set::Values(_) | Set::Things { .. } => Vec::new(),
                Set::Single(term) | Set::Neighbours(term, _) => vec![Part::Term(term)],
                Set::Crowd(crowd) => crowd.among.iter().map(|(from, _)| Part::Term(from)).collect(),
                Set::Union(sets) => sets.iter().map(Part::Set).collect(),
                Set::Range(low, high, _) => vec![Part::Term(low), Part::Term(high)],
                Set::Filter(binder, body) => return under(std::slice::from_ref(binder), Part::Formula(body)),
            },
        })
    }

    /// Visits this part and all that it contains, outermost first.
    pub fn walk(self, visit: &mut impl FnMut(Part<'a>)) {
        visit(self);
        self.scoped_children().into_iter().for_each(|(_, child)| child.walk(visit));
    }

    pub fn size(self) -> usize {
        let mut size = 0;
        self.walk(&mut |_| size += 1);
        size
    }

    pub fn as_modal(self) -> Option<&'a Modal> {
        match self {
            Part::Formula(Formula::Modal(modal)) | Part::Term(Term::Modal(modal)) => Some(modal),
            _ => None,
        }
    }

    pub fn has_modal(self) -> bool {
        let mut found = false;
        self.walk(&mut |part| found |= part.as_modal().is_some());
        found
    }
}

impl Question {
    /// What the question and its options say, each with its line.
    pub fn parts(&self) -> Vec<(usize, Part<'_>)> {
        let mut parts: Vec<_> = self.query.parts().into_iter().map(|part| (self.line, part)).collect();
        for option in &self.options {
            parts.extend(option.body.parts().into_iter().map(|part| (option.line, part)));
        }
        parts
    }
}

impl Query {
    pub fn parts(&self) -> Vec<Part<'_>> {
        match self {
            Self::Value(term) => vec![Part::Term(term)],
            Self::Truth(formula) => vec![Part::Formula(formula)],
            Self::Members(set) | Self::Fillers { set, .. } => vec![Part::Set(set)],
            Self::Relation { subject, object, .. } => vec![Part::Term(subject), Part::Term(object)],
            Self::List(queries) => queries.iter().flat_map(Self::parts).collect(),
            Self::Modal(_) | Self::Determines(_) | Self::Replaces(_) | Self::Which => Vec::new(),
        }
    }
}

impl Offer {
    fn parts(&self) -> Vec<Part<'_>> {
        match self {
            Self::Formula(formula) => vec![Part::Formula(formula)],
            Self::Term(term) => vec![Part::Term(term)],
            Self::Set(set) => vec![Part::Set(set)],
            Self::List(offers) => offers.iter().flat_map(Self::parts).collect(),
            Self::Word(_) => Vec::new(),
        }
    }
}
