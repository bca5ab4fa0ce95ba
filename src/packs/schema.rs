//! What a set of linked packs says: the vocabulary that every graph using them starts from.
//!
//! Types and relations share one table, and a graph's own are added to a copy of it. Each entry has a [`Kind`], which
//! says what its objects are, and a [`Meaning`], which says where its edges come from. Where edges are listed, its
//! [`Knowledge`] says what an edge that nobody wrote means: that it is false, or that it may hold.

use std::sync::Arc;

use indexmap::IndexMap;

use super::format::{Documents, QuestionKind};
use super::pack::{Origin, Pack};
use super::template;
use crate::diagnostic::Severity;
use crate::syntax::ast::{Arithmetic, Comparison, Expr};
use crate::values::names::{Names, fold, plural};
use crate::values::{RelationId, Step, Value};

#[derive(Debug, Default)]
pub(crate) struct Schema {
    /// Each after those that it builds on.
    pub packs: Vec<Arc<Pack>>,
    pub things: Vec<String>,
    /// Relations and types alike; a type is a relation with one argument.
    pub relations: Vec<Arc<RelationSpec>>,
    pub relation_names: Names<Step>,
    pub type_names: Names<RelationId>,
    pub partitions: Vec<Partition>,
    /// Lists of types, of which nothing has two.
    pub disjoint: Vec<Vec<RelationId>>,
    pub closed_vocabulary: bool,
    pub rules: Vec<Rule>,
    /// Indices of rules, in the order in which they can be run to completion.
    pub strata: Vec<Stratum>,
    pub violations: Vec<Violation>,
    pub defaults: Vec<DefaultRule>,
    /// The relations that are a policy's facts and values.
    pub fields: IndexMap<RelationId, Field>,
    pub units: Option<Units>,
    pub documents: Option<Documents>,
    pub open_types: bool,
    pub open_world: bool,
}

impl Schema {
    /// The relations that a graph can name, without types.
    pub fn vocabulary(&self) -> impl Iterator<Item = (RelationId, &RelationSpec)> {
        self.named().filter(|(_, spec)| !spec.is_type())
    }

    pub fn types(&self) -> impl Iterator<Item = (RelationId, &RelationSpec)> {
        self.named().filter(|(_, spec)| spec.is_type())
    }

    /// Whether some relation between individuals is no noun, so that its triples read from left to right.
    pub fn has_predicates(&self) -> bool {
        self.vocabulary().any(|(_, spec)| spec.reads_as_predicate() && !matches!(spec.meaning, Meaning::Seat(_)))
    }

    fn named(&self) -> impl Iterator<Item = (RelationId, &RelationSpec)> {
        self.relations.iter().map(Arc::as_ref).enumerate().filter(|(_, spec)| !spec.hidden)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct RelationSpec {
    pub name: String,
    pub plural: String,
    pub synonyms: Vec<String>,
    pub inverse: Option<String>,
    /// A sentence with `{x}` for the subject and `{y}` for the object.
    pub reading: String,
    /// For a type, words of prose that suggest it.
    pub words: Vec<String>,
    pub domain: Option<RelationId>,
    pub range: Option<RelationId>,
    pub kind: Kind,
    /// What it takes, if it is numeric.
    pub amounts: super::amounts::Amounts,
    pub meaning: Meaning,
    pub single_valued: bool,
    pub acyclic: bool,
    /// Its ends must have the types of its domain and range, and are not given them.
    pub checks_ends: bool,
    /// Some rule of a pack adds edges to it, whether it is closed, open or derived.
    pub has_rules: bool,
    /// It serves the pack's rules, and is neither an answer nor part of the vocabulary.
    pub hidden: bool,
    /// A `define`, or another pack's relation, may take its name.
    pub gives_way: bool,
    pub narrows: Vec<RelationId>,
    /// An index into the schema's packs; none for a graph's own.
    pub pack: Option<usize>,
}

impl RelationSpec {
    /// Closed, and listed by the graph.
    pub fn named(name: &str, kind: Kind) -> Self {
        let link = match kind {
            Kind::Type => "{x} is of type {name}",
            _ if crate::english::ends_in_preposition(name) => "{x} {name} {y}",
            _ => "{x}'s {name} is {y}",
        };
        let reading = link.replace("{name}", &name.replace('_', " "));
        Self { name: name.to_owned(), plural: plural(name), reading, kind, ..Self::default() }
    }

    pub fn is_type(&self) -> bool {
        self.kind == Kind::Type
    }

    pub fn is_numeric(&self) -> bool {
        self.kind == Kind::Numeric
    }

    pub fn is_listed(&self) -> bool {
        matches!(self.meaning, Meaning::Listed(_))
    }

    /// Whether a world holds its edges one by one, rather than as a formula or through units.
    pub fn is_stored(&self) -> bool {
        matches!(self.meaning, Meaning::Listed(_) | Meaning::Attribute { .. })
    }

    /// Whether an edge may hold that no line states and no rule derives.
    pub fn is_open(&self) -> bool {
        !matches!(self.meaning, Meaning::Listed(Knowledge::Closed | Knowledge::Derived) | Meaning::Defined(_))
    }

    /// Whether the graph's facts and choices are all the edges that it can have.
    pub fn is_only_declared(&self) -> bool {
        self.is_listed() && !self.is_open() && !self.has_rules
    }

    pub fn is_fallback(&self) -> bool {
        matches!(self.meaning, Meaning::Attribute { fallback: true, .. })
    }

    /// The types that a stated edge gives its subject and its object.
    pub fn inferred_ends(&self) -> (Option<RelationId>, Option<RelationId>) {
        if self.checks_ends { (None, None) } else { (self.domain, self.range) }
    }

    /// Whether its reading has the subject first and does not make it an owner: "{x} is taller than {y}".
    pub fn reads_as_predicate(&self) -> bool {
        let reading = &self.reading;
        reading.find("{x}") < reading.find("{y}") && !reading.contains("{x}'") && !reading.contains("{x} has ")
    }

    /// Leaves one of its names to another relation. Without its own, it is no answer.
    pub fn give_up(&mut self, name: &str) {
        self.hidden |= fold(&self.name) == fold(name);
        self.synonyms.retain(|synonym| fold(synonym) != fold(name));
    }

    /// An edge in English.
    pub fn read(&self, subject: &str, object: &str) -> String {
        template::fill(&self.reading, |name| Some(if name == "x" { subject } else { object }.to_owned()))
    }

    /// Whether a count of it includes individuals that have no name.
    pub fn counts_unnamed(&self) -> bool {
        matches!(self.meaning, Meaning::Chains(_) | Meaning::Seat(_))
    }

    pub fn chains(&self) -> &[Chain] {
        match &self.meaning {
            Meaning::Chains(chains) => chains,
            _ => &[],
        }
    }
}

/// What stands as the object of an edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// Always [`Value::MEMBER`]: the edge says that its subject is of the type.
    Type,
    /// Any value, within the range if there is one.
    #[default]
    Relation,
    /// Always [`Value::MEMBER`], as is the subject: the one edge says that a statement is true.
    Proposition,
    /// A number, a date or a time.
    Numeric,
}

/// How a listed relation is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Knowledge {
    /// An edge is false unless a line declares it or a rule derives it.
    Closed,
    /// Any other edge between its domain and its range may hold too.
    Open,
    /// Only rules give it edges, so a line that writes one declares nothing and is a condition.
    Derived,
}

/// Where a relation's edges come from.
#[derive(Clone, Debug)]
pub(crate) enum Meaning {
    /// The graph's facts and choices, and the pack's rules.
    Listed(Knowledge),
    /// An amount for the solver to choose, in ticks of its scale. A fallback gives way to a graph that declares the relation itself.
    Attribute { min: Option<i64>, max: Option<i64>, fallback: bool },
    /// It holds where any of these formulas does.
    Defined(Vec<Definition>),
    /// It holds between the two ends of any of these walks through units.
    Chains(Vec<Chain>),
    /// Its subject has this role in the unit that its object names.
    Seat(usize),
    /// A type that unnamed individuals can have.
    Trait,
}

impl Default for Meaning {
    fn default() -> Self {
        Self::Listed(Knowledge::Closed)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub parameters: Vec<String>,
    pub body: Expr,
    /// None for a graph's own.
    pub origin: Option<Origin>,
}

/// Every member of `whole` has exactly one of `parts`.
#[derive(Clone, Debug)]
pub(crate) struct Partition {
    pub whole: RelationId,
    pub parts: Vec<RelationId>,
}

/// Individuals sit in units, in roles. Each has one unit for each role, unless `seat` edges give it several.
#[derive(Debug)]
pub(crate) struct Units {
    pub members: RelationId,
    pub roles: Vec<Role>,
}

#[derive(Debug)]
pub(crate) struct Role {
    pub name: String,
    /// Roles with the same kind share units.
    pub kind: usize,
    /// No chain of members and units of this kind leads back to its start.
    pub forest: bool,
    /// One place for each of these types; if empty, any number of places.
    pub places: Vec<RelationId>,
    pub filled_when: Option<usize>,
    pub row: i64,
}

pub(crate) type Chain = Vec<Hop>;

/// From a member in one role to a different member of the same unit.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Hop {
    pub from: usize,
    pub to: usize,
    /// Traits that the member reached must have, sorted.
    pub traits: Vec<RelationId>,
    /// The hidden relation that holds this hop's edges in the rule engine.
    pub edges: RelationId,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Argument {
    Variable(usize),
    Constant(Value),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Atom {
    pub subject: Argument,
    pub relation: RelationId,
    pub object: Argument,
}

#[derive(Clone, Debug)]
pub(crate) enum Calculation {
    Argument(Argument),
    Unary(crate::syntax::ast::Unary, Box<Calculation>),
    Operation(Arithmetic, Box<Calculation>, Box<Calculation>),
}

#[derive(Clone, Debug)]
pub(crate) enum Test {
    Compare(Comparison, Calculation, Calculation),
    /// Binds a variable.
    Assign(usize, Calculation),
}

#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub head: Atom,
    pub present: Vec<Atom>,
    /// Run in order, once `present` has matched.
    pub tests: Vec<Test>,
    pub absent: Vec<Atom>,
    pub variables: Vec<String>,
    /// Why the head follows, with placeholders for the variables.
    pub says: String,
    pub origin: Origin,
}

impl Rule {
    /// With no tests and nothing negated.
    pub fn plain(head: Atom, present: Vec<Atom>, variables: Vec<String>, says: String, origin: &Origin) -> Self {
        Self { head, present, tests: Vec::new(), absent: Vec::new(), variables, says, origin: origin.clone() }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Stratum {
    pub rules: Vec<usize>,
    pub recursive: bool,
}

/// Triples that bind variables, and formulas over those variables.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pattern {
    pub atoms: Vec<Atom>,
    pub conditions: Vec<Expr>,
    pub variables: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Violation {
    pub code: String,
    pub severity: Severity,
    pub pattern: Pattern,
    pub message: String,
    /// It spells out `single-valued`, `acyclic`, `check_types` or `disjoint`, which `validate` checks directly.
    pub is_law: bool,
    pub origin: Origin,
}

#[derive(Debug)]
pub(crate) struct DefaultRule {
    pub question: QuestionKind,
    pub unless_counting: Vec<RelationId>,
    /// Under a relation question, variables 0 and 1 are its subject and object.
    pub variables: Vec<String>,
    pub written: Vec<Written>,
    pub unless: Vec<Written>,
    pub assumptions: Vec<Expr>,
    pub priority: i32,
    pub says: Option<String>,
    pub origin: Origin,
}

/// Something that a graph may have written down.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Written {
    Edge(Atom),
    Count(Argument, RelationId),
}

/// A fact or a value of a policy. Each thing of its type has exactly one.
#[derive(Debug)]
pub(crate) struct Field {
    pub of: RelationId,
    pub values: Values,
    pub currency: Option<char>,
    pub unit: Option<String>,
    /// A sentence with `{x}` and `{y}`; or for yes or no, what a yes says of `{x}`.
    pub reading: String,
    /// Clauses decide it, and no case gives it.
    pub is_computed: bool,
    pub provisions: Vec<Provision>,
    pub origin: Origin,
}

#[derive(Debug)]
pub(crate) enum Values {
    YesOrNo,
    /// A list or a range.
    Written(Expr),
    /// The things of a type.
    Link(RelationId),
}

impl Field {
    /// The names among its values.
    pub fn names(&self) -> Vec<&str> {
        match &self.values {
            Values::YesOrNo => vec!["yes", "no"],
            Values::Written(set) => set.children().into_iter().filter_map(Expr::as_name).collect(),
            Values::Link(_) => Vec::new(),
        }
    }
}

/// What one clause says of one value.
#[derive(Debug)]
pub(crate) struct Provision {
    pub clause: String,
    pub text: String,
    /// The first that holds gives the result.
    pub cases: Vec<Case>,
    /// Ids of clauses.
    pub overrides: Vec<String>,
    /// The provisions for the same value that override it, directly or through others.
    pub yields_to: Vec<usize>,
    pub origin: Origin,
}

/// A `then`, an `else` or a row of a table. Its expressions call the subject `x`.
#[derive(Debug)]
pub(crate) struct Case {
    pub conditions: Vec<Expr>,
    pub result: Expr,
    pub says: Option<String>,
    pub origin: Origin,
}
