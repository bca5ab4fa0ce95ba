//! The files of a pack, as they are written. `docs/packs.md` describes each key.

use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

use crate::diagnostic::{Severity, Status};

/// The newest format that this version reads.
pub(super) const FORMAT: u32 = 2;

/// The `values` of a fact or a value that is true or false.
pub(super) const YES_OR_NO: &str = "yes/no";

pub(crate) type Text = Spanned<String>;

/// What every version of `pack.toml` has, read first so that a newer format gets a clear refusal.
#[derive(Deserialize)]
pub(super) struct Header {
    pub format: Option<Spanned<u32>>,
    pub name: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PackFile {
    /// Checked through [`Header`].
    pub format: Spanned<u32>,
    pub name: Text,
    #[serde(default)]
    pub about: String,
    #[serde(default)]
    pub builds_on: Vec<Text>,
    /// Any triple over this pack's relations may bring in a new name.
    #[serde(default)]
    pub open_names: bool,
    /// The graph's own types apply to unnamed individuals too.
    #[serde(default)]
    pub open_types: bool,
    /// A triple's ends must have the types of its `domain` and `range`, and are not given them.
    pub check_types: Option<Spanned<bool>>,
    /// Lists of types, of which nothing has two.
    #[serde(default)]
    pub disjoint: Vec<Spanned<Vec<String>>>,
    /// A fact cannot bring in a new relation or type.
    #[serde(default)]
    pub closed_vocabulary: bool,
    /// What is not stated may or may not hold, and there may be things that have no name.
    #[serde(default)]
    pub open_world: bool,
    /// The laws of the domain in a sentence or two, quoted when lines clash only because of them.
    pub conventions: Option<String>,
    /// Things that rules name.
    #[serde(default)]
    pub things: Vec<String>,
    #[serde(default, rename = "type")]
    pub types: IndexMap<String, Spanned<TypeEntry>>,
    #[serde(default, rename = "relation")]
    pub relations: IndexMap<String, Spanned<RelationEntry>>,
    #[serde(default)]
    pub widen: IndexMap<String, Spanned<WidenEntry>>,
    #[serde(default, rename = "rule")]
    pub rules: Vec<RuleEntry>,
    #[serde(default, rename = "violation")]
    pub violations: Vec<ViolationEntry>,
    #[serde(default, rename = "default")]
    pub defaults: Vec<DefaultEntry>,
    pub units: Option<Spanned<UnitsEntry>>,
    pub documents: Option<Spanned<Documents>>,
    #[serde(default, rename = "fact")]
    pub facts: IndexMap<String, Spanned<FieldEntry>>,
    #[serde(default, rename = "value")]
    pub values: IndexMap<String, Spanned<FieldEntry>>,
    #[serde(default, rename = "clause")]
    pub clauses: Vec<ClauseEntry>,
}

impl PackFile {
    pub fn is_a_policy(&self) -> bool {
        !(self.facts.is_empty() && self.values.is_empty() && self.clauses.is_empty())
    }
}

/// A fact that a case gives, or a value that clauses work out. `docs/policies.md` describes these and the clauses.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FieldEntry {
    pub of: Text,
    pub values: Text,
    pub unit: Option<String>,
    pub about: Option<String>,
    pub reading: Option<Text>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ClauseEntry {
    pub id: Text,
    pub text: Option<String>,
    pub says: Option<String>,
    #[serde(rename = "if")]
    pub condition: Option<Text>,
    pub then: Option<Text>,
    #[serde(rename = "else")]
    pub otherwise: Option<Text>,
    pub gives: Option<Text>,
    #[serde(default)]
    pub by: Vec<Text>,
    #[serde(default)]
    pub rows: Vec<Spanned<Vec<Cell>>>,
    #[serde(default)]
    pub overrides: Vec<Text>,
    pub always: Option<Text>,
}

impl ClauseEntry {
    /// Whether it is more than a quotation.
    pub fn decides(&self) -> bool {
        self.then.is_some() || self.gives.is_some() || self.always.is_some()
    }
}

/// TOML's own decimals are floating point, so they are not among these.
#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "a cell is a whole number, or anything else in quotes")]
pub(crate) enum Cell {
    Whole(i64),
    Written(String),
}

impl std::fmt::Display for Cell {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Whole(number) => write!(out, "{number}"),
            Self::Written(text) => out.write_str(text.trim()),
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TypeEntry {
    pub plural: Option<String>,
    pub synonyms: Vec<String>,
    /// Words of prose that suggest this type. They are not names for it.
    pub words: Vec<String>,
    /// Each list is a set of types, of which every member has exactly one.
    pub partitions: Vec<Vec<String>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RelationEntry {
    pub domain: Option<Text>,
    pub range: Option<Text>,
    pub inverse: Option<String>,
    pub synonyms: Vec<String>,
    pub plural: Option<String>,
    pub reading: Option<Text>,
    pub properties: Vec<Property>,
    /// Edges that the graph does not state may hold too.
    pub open: bool,
    /// Only rules give it edges; in a graph, its triples are conditions.
    pub derived: bool,
    /// The graph may declare it; what the pack says applies only if it does not.
    pub fallback: bool,
    /// It serves the pack's own rules: never an answer to `ask (x, ?, y)`, nor offered to a model.
    pub auxiliary: bool,
    pub min: Option<toml::Value>,
    pub max: Option<toml::Value>,
    /// The decimal places of a `number`.
    pub places: Option<u32>,
    pub formula: Option<Text>,
    /// Broader relations, which `ask (x, ?, y)` passes over when this one holds.
    pub narrows: Vec<Text>,
    pub hop: Option<[Text; 2]>,
    pub path: Option<Spanned<OneOrMore>>,
    /// The role in which this relation puts its subject, in the unit that its object names.
    pub seat: Option<Text>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Property {
    #[serde(alias = "single_valued")]
    SingleValued,
    Symmetric,
    Transitive,
    Irreflexive,
    Acyclic,
}

impl Property {
    pub fn name(self) -> &'static str {
        match self {
            Self::SingleValued => "single-valued",
            Self::Symmetric => "symmetric",
            Self::Transitive => "transitive",
            Self::Irreflexive => "irreflexive",
            Self::Acyclic => "acyclic",
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub(crate) enum OneOrMore {
    One(String),
    More(Vec<String>),
}

impl OneOrMore {
    pub fn items(&self) -> &[String] {
        match self {
            Self::One(item) => std::slice::from_ref(item),
            Self::More(items) => items,
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WidenEntry {
    pub path: Option<Spanned<OneOrMore>>,
    pub formula: Option<Text>,
    pub synonyms: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RuleEntry {
    #[serde(rename = "if")]
    pub condition: Text,
    pub then: Text,
    pub says: Option<Text>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ViolationEntry {
    pub code: Text,
    #[serde(rename = "if")]
    pub condition: Text,
    pub message: Text,
    pub severity: Option<Severity>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DefaultEntry {
    #[serde(default)]
    pub question: QuestionKind,
    #[serde(default)]
    pub unless_counting: Vec<Text>,
    #[serde(rename = "if")]
    pub condition: Option<Text>,
    pub unless: Option<Text>,
    /// With several, each is tried in turn.
    pub assume: Spanned<OneOrMore>,
    /// Defaults with a lower number are added first.
    #[serde(default)]
    pub priority: i32,
    pub says: Option<Text>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum QuestionKind {
    #[default]
    Any,
    Count,
    Relation,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct UnitsEntry {
    pub members: Text,
    #[serde(default)]
    pub forest: bool,
    #[serde(rename = "role")]
    pub roles: IndexMap<String, RoleEntry>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RoleEntry {
    /// One place for a member of each of these types. With none, the role has room for any number.
    pub places: Vec<Text>,
    /// Every place is filled in a unit that has a member in this other role.
    pub filled_when: Option<Text>,
    /// How many rows below the top of its unit this role is drawn.
    pub row: i64,
}

/// Reads a graph as excerpts from documents: what is not stated is unknown, and names may be dates or quantities.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Documents {
    /// The relation that says two names are one thing.
    pub alias: String,
    /// Twelve lists of spellings.
    pub months: Vec<Vec<String>>,
    /// Words that mark a year as before year 1.
    #[serde(default)]
    pub before_era: Vec<String>,
    /// Words that mark a year as year 1 or later.
    #[serde(default)]
    pub common_era: Vec<String>,
    /// Words that may stand in a date or a quantity and mean nothing.
    #[serde(default)]
    pub fillers: Vec<String>,
    #[serde(default)]
    pub magnitudes: IndexMap<String, f64>,
    /// For each dimension, its units with their sizes.
    #[serde(default)]
    pub measures: IndexMap<String, IndexMap<String, f64>>,
}

/// `prompt.toml`: what a model is told about the pack.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Prompt {
    /// Words and phrases of a problem that select the pack.
    pub words: Vec<String>,
    pub guide: String,
    #[serde(rename = "example")]
    pub examples: Vec<Example>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Example {
    pub problem: String,
    pub graph: String,
}

/// `tests.toml`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Tests {
    #[serde(rename = "test")]
    pub cases: Vec<TestCase>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TestCase {
    pub name: String,
    pub graph: String,
    pub status: Status,
    pub answer: Option<String>,
    /// Codes that must be among the diagnostics.
    #[serde(default)]
    pub codes: Vec<String>,
    /// The exact lines of some error.
    pub lines: Option<Vec<usize>>,
}
