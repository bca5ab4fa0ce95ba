//! Compiles statements into a [`Graph`]: things, relations, facts and formulas, with every name resolved.
//!
//! A graph describes the worlds in which its lines hold, and decides nothing itself. `declare` finds what exists and
//! which edges are possible, then `lower` turns each line into a formula over those. Both go on after an error, so that
//! one round of feedback covers every bad line. Knows nothing of Z3.

pub(crate) mod amounts;
mod compile;
mod declare;
pub(crate) mod ir;
mod lower;
mod measure;
mod naming;
mod report;
pub(crate) mod ruling;
mod sorts;
mod stated;
mod wordings;
mod work;
pub(crate) mod written;

use std::rc::Rc;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::compile::{Compiled, compile, compile_seeded, validate_pack};
use self::ir::{Formula, Noun, Question, Set, Term};
pub(crate) use self::lower::truth_named;
use self::measure::{Measure, Units};
pub(crate) use self::naming::Seeds;
use self::ruling::Ruling;
pub(crate) use self::stated::Definitions;
use self::written::{Referent, WrittenTriples};
use crate::packs::schema::{Kind, Meaning, RelationSpec, Schema};
use crate::syntax::ast::Statement;
use crate::values::names::Names;
use crate::values::{Edge, RelationId, Step, Steps, Value};

/// A graph whose names and types have been resolved.
#[derive(Debug, Default)]
pub(crate) struct Graph {
    pub schema: Arc<Schema>,
    pub things: Vec<Thing>,
    /// The things that are only words for an answer, and take no part in any world.
    words: Vec<Value>,
    units: Units,
    /// Listed names that spell numbers count as those, and not by their places.
    counts_by_spelling: bool,
    /// The relations that a fact gives a name which counts as an amount.
    spelt_relations: FxHashSet<RelationId>,
    /// For a relation and an amount, the spelling that all its facts use.
    spellings: FxHashMap<(RelationId, Value), Value>,
    /// Relations and types alike.
    pub relations: Vec<Relation>,
    pub facts: Vec<Fact>,
    /// In the order of their lines.
    pub claims: Vec<Claim>,
    /// In an open world, what the relations' declarations say of every thing.
    pub laws: Vec<Formula>,
    /// In an open world, the numbers that are things too, because they are written at the ends of edges.
    pub numbers: IndexSet<Value>,
    /// For each value of a policy, how its clauses decide it.
    pub rulings: IndexMap<RelationId, Ruling>,
    pub question: Option<Question>,
    /// For each of the schema's violations, its conditions.
    pub violations: Vec<Formula>,
    /// For each of the schema's defaults, its assumptions.
    pub defaults: Vec<Vec<Formula>>,
    pub written: WrittenTriples,
    /// The statements in force, for quoting.
    pub statements: Vec<Statement>,
    /// For each variable, the values that it can take, where those can be listed.
    pub slots: Vec<Option<Rc<IndexSet<Value>>>>,
    /// How many quantifiers range over unnamed individuals.
    pub crowds: usize,
    pub thing_names: Names<Value>,
    pub relation_names: Names<Step>,
    pub type_names: Names<RelationId>,
    proposition_names: Names<RelationId>,
    /// The ids that seeds hold for relations which no line has declared yet.
    reserved: FxHashMap<(String, Kind), RelationId>,
}

#[derive(Debug)]
pub(crate) struct Thing {
    pub name: String,
    /// Its place, from 1, in the first type or list that declared it.
    pub place: Option<i64>,
    measure: Option<Measure>,
}

#[derive(Debug)]
pub(crate) struct Relation {
    pub spec: Arc<RelationSpec>,
    /// The subjects whose values are to be chosen.
    pub rows: IndexMap<Value, Row>,
    /// For a type, those declared to be of it.
    pub members: Rc<IndexSet<Value>>,
    pub single_valued: bool,
    /// No two subjects share a value, so a path may follow it backwards.
    pub distinct: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub domain: Domain,
    pub line: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Domain {
    Values(Rc<IndexSet<Value>>),
    /// Too many to give each its own Boolean.
    Steps(Steps),
}

impl Domain {
    pub fn contains(&self, value: Value) -> bool {
        match self {
            Self::Values(values) => values.contains(&value),
            Self::Steps(steps) => steps.contains(value),
        }
    }
}

/// An edge that a line states outright.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fact {
    pub edge: Edge,
    pub line: usize,
    /// It is part of what the graph declares, so it stays while lines are set aside.
    pub declares: bool,
}

/// All that one line states or assumes.
#[derive(Debug)]
pub(crate) struct Claim {
    pub line: usize,
    pub formula: Formula,
    /// It declares a type, a fact, or the values that a relation may have.
    pub declares: bool,
}

impl Relation {
    fn new(spec: Arc<RelationSpec>) -> Self {
        Self { single_valued: spec.single_valued, spec, rows: IndexMap::new(), members: Rc::default(), distinct: false }
    }

    /// A type whose members are the same in every world.
    pub fn is_fixed_type(&self) -> bool {
        self.spec.is_type() && self.spec.is_only_declared()
    }
}

impl Graph {
    pub fn spec(&self, relation: RelationId) -> &RelationSpec {
        &self.relations[relation].spec
    }

    pub fn all_things(&self) -> impl Iterator<Item = Value> + use<> {
        let words = self.words.clone();
        (0..self.things.len()).map(Value::Thing).filter(move |thing| !words.contains(thing))
    }

    /// How clauses decide a subject's value of a relation, if they do.
    pub fn ruling(&self, subject: Value, relation: RelationId) -> Option<&Ruling> {
        self.rulings.get(&relation).filter(|_| self.relations[relation].rows.contains_key(&subject))
    }

    /// Whether clauses decide a relation, so that only a path can read it.
    pub fn is_computed(&self, relation: RelationId) -> bool {
        self.schema.fields.get(&relation).is_some_and(|field| field.is_computed)
    }

    pub fn is_open_world(&self) -> bool {
        self.schema.open_world
    }

    /// What every open world has.
    pub fn named_values(&self) -> impl Iterator<Item = Value> {
        self.all_things().chain(self.numbers.iter().copied())
    }

    /// The named things that may be of a type; with no type, all of them.
    pub fn candidates(&self, of_type: Option<RelationId>) -> Rc<IndexSet<Value>> {
        match of_type.map(|id| &self.relations[id]) {
            Some(relation) if relation.is_fixed_type() => Rc::clone(&relation.members),
            Some(relation) if relation.spec.domain.is_some() => self.candidates(relation.spec.domain),
            _ => Rc::new(self.all_things().collect()),
        }
    }

    /// The types that unnamed individuals can have.
    pub fn traits(&self) -> impl Iterator<Item = RelationId> {
        (0..self.relations.len()).filter(|&relation| matches!(self.spec(relation).meaning, Meaning::Trait))
    }

    pub fn is_unnamed(&self, value: Value) -> bool {
        value.thing().is_some_and(|thing| thing >= self.things.len())
    }

    pub fn reads_documents(&self) -> bool {
        self.schema.documents.is_some()
    }

    /// The values that a term may have, where the declarations alone list them.
    pub fn possible_values(&self, term: &Term) -> Option<Rc<IndexSet<Value>>> {
        match term {
            Term::Constant(value) => Some(Rc::new([*value].into())),
            Term::Variable(slot) => self.slots.get(*slot)?.clone(),
            Term::Path(_, step) => self.possible_ends(*step).map(Rc::new),
            _ => None,
        }
    }

    pub fn possible_members(&self, set: &Set) -> Option<Rc<IndexSet<Value>>> {
        match set {
            Set::Values(values) => Some(Rc::clone(values)),
            Set::Filter(binder, _) => self.possible_members(&binder.set),
            Set::Single(term) => self.possible_values(term),
            Set::Neighbours(_, step) => self.possible_ends(*step).map(Rc::new),
            Set::Range(..) | Set::Union(_) | Set::Things { .. } | Set::Crowd(_) => None,
        }
    }

    /// The values that a step of one of the graph's own relations can lead to.
    pub fn possible_ends(&self, step: Step) -> Option<IndexSet<Value>> {
        let relation = &self.relations[step.relation];
        if !relation.spec.is_only_declared() {
            return None;
        }
        let facts = self.facts.iter().map(|fact| fact.edge).filter(|edge| edge.relation == step.relation);
        let mut ends: IndexSet<Value> = facts.map(|edge| step.orient(edge.subject, edge.object).1).collect();
        let mut last_domain = None;
        for (&subject, row) in &relation.rows {
            match &row.domain {
                _ if step.backwards => _ = ends.insert(subject),
                Domain::Values(values) if last_domain.replace(Rc::as_ptr(values)) == Some(Rc::as_ptr(values)) => {}
                Domain::Values(values) => ends.extend(values.iter().copied()),
                Domain::Steps(_) => return None,
            }
        }
        Some(ends)
    }

    pub fn name(&self, value: Value) -> String {
        match (value, value.amount()) {
            (Value::Thing(thing), _) if self.is_open_world() && self.is_unnamed(value) => {
                format!("unnamed {}", thing - self.things.len() + 1)
            }
            (Value::Quantity { unit, .. }, Some(amount)) => {
                let unit = self.units.get_index(unit.into()).filter(|(_, unit)| !unit.is_currency);
                format!("{amount}{}", unit.map_or("", |(spelling, _)| spelling))
            }
            (Value::Chosen { relation, subject }, _) => {
                format!("{}'s {}", self.name(Value::Thing(subject)), self.spec(relation as usize).name)
            }
            (_, Some(amount)) => amount.to_string(),
            (_, None) => {
                let thing = value.thing().and_then(|thing| self.things.get(thing));
                thing.map_or_else(|| "someone unnamed".to_owned(), |thing| thing.name.clone())
            }
        }
    }

    pub fn step_name(&self, step: Step) -> String {
        let spec = self.spec(step.relation);
        match (step.backwards, &spec.inverse, spec.name.strip_suffix("_of")) {
            (false, ..) => spec.name.clone(),
            (true, Some(inverse), _) => inverse.clone(),
            (true, None, Some(base)) => base.to_owned(),
            (true, None, None) => format!("{}_of", spec.name),
        }
    }

    /// "Ann's mother's sister".
    pub fn referent_name(&self, referent: &Referent) -> String {
        referent.steps.iter().fold(self.name(referent.root), |owner, &step| {
            format!("{owner}'s {}", self.step_name(step).replace('_', " "))
        })
    }

    /// "female cousins", or "female cousin" for one.
    pub fn noun_phrase(&self, nouns: &[Noun], is_one: bool) -> String {
        let phrase = |noun: &Noun| {
            let head = match (is_one, noun.step.backwards) {
                (true, _) => self.step_name(noun.step),
                (false, false) => self.spec(noun.step.relation).plural.clone(),
                (false, true) => crate::values::names::plural(&self.step_name(noun.step)),
            };
            noun.types.iter().map(|&id| format!("{} ", self.spec(id).name)).collect::<String>() + &head
        };
        nouns.iter().map(phrase).collect::<Vec<_>>().join(" or ").replace('_', " ")
    }

    /// The statements on a line.
    pub fn statements_on(&self, line: usize) -> &[Statement] {
        let start = self.statements.partition_point(|statement| statement.line() < line);
        &self.statements[start..self.statements.partition_point(|statement| statement.line() <= line)]
    }

    pub fn claim(&self, line: usize) -> Option<&Claim> {
        self.claims.binary_search_by_key(&line, |claim| claim.line).ok().map(|index| &self.claims[index])
    }
}
