//! Finds what a name means in a graph, and gives a new name its id.
//!
//! Most names are new while a graph is declared. Lowering adds some too, under a pack whose names need no declaration.

use std::sync::Arc;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::ir::{Set, Term};
use super::measure::Measure;
use super::{Graph, Relation, Thing};
use crate::english::{cardinal, ordinal};
use crate::packs::schema::{Kind, Knowledge, Meaning, RelationSpec, Schema};
use crate::syntax::ast::{Arithmetic, Expr, ExprKind};
use crate::values::literal;
use crate::values::names::{fold, singulars};
use crate::values::{RelationId, Step, Value};

/// Names that get their ids before a graph is read, so that two graphs can share formulas.
#[derive(Default)]
pub(crate) struct Seeds {
    /// Lines to read the graph without, in order.
    pub omitted: Vec<usize>,
    pub packs: Vec<String>,
    pub things: Vec<String>,
    pub relations: Vec<(String, Kind)>,
    /// How many variables to leave unused.
    pub slots: usize,
    /// A question to ask in place of the graph's own.
    pub question: Option<Expr>,
    /// Listed names that spell numbers count as those, and not by their places.
    pub counts_by_spelling: bool,
}

/// What `(x, is, …)` says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Is {
    Distinct,
    Complete,
    OfType(RelationId),
}

/// Variables and parameters, innermost last.
pub(super) type Variables = [(String, Term)];

impl Graph {
    /// A graph with no lines: only what its packs and its seeds name.
    pub(super) fn new(schema: &Arc<Schema>, seeds: &Seeds) -> Self {
        // A pack's variables are numbered from 0, so the graph's come after them.
        let in_violations = schema.violations.iter().map(|violation| violation.pattern.variables.len());
        let pack_variables = in_violations.chain(schema.defaults.iter().map(|default| default.variables.len()));
        let mut graph = Self {
            schema: Arc::clone(schema),
            relations: schema.relations.iter().cloned().map(Relation::new).collect(),
            slots: vec![None; pack_variables.max().unwrap_or(0).max(seeds.slots)],
            relation_names: schema.relation_names.clone(),
            type_names: schema.type_names.clone(),
            counts_by_spelling: seeds.counts_by_spelling,
            ..Self::default()
        };
        schema.things.iter().for_each(|name| _ = graph.new_thing(name));
        seeds.things.iter().for_each(|name| _ = graph.thing(name));
        for (name, kind) in &seeds.relations {
            graph.reserved.insert((fold(name), *kind), graph.relations.len());
            let placeholder = RelationSpec { hidden: true, ..RelationSpec::named(name, *kind) };
            graph.relations.push(Relation::new(Arc::new(placeholder)));
        }
        graph
    }

    /// The thing with this name, which is declared if it is new.
    pub fn thing(&mut self, name: &str) -> Value {
        let as_number = name.parse().ok().filter(|_| self.reads_documents()).map(Value::Number);
        self.thing_names.get(name).or(as_number).unwrap_or_else(|| self.new_thing(name))
    }

    /// The thing with this name, or else a new word that an answer may be.
    pub(super) fn word(&mut self, name: &str) -> Value {
        self.thing_names.get(name).unwrap_or_else(|| {
            let word = self.new_thing(name);
            self.words.push(word);
            word
        })
    }

    /// In documents, the relation which says that two names are one thing.
    pub fn alias_relation(&self) -> Option<RelationId> {
        Some(self.schema.relation_names.get(&self.schema.documents.as_ref()?.alias)?.relation)
    }

    /// Makes the names of each list one thing, known by the first of them.
    pub fn join_names(&mut self, lists: Vec<Vec<&str>>) {
        let mut names = indexmap::IndexMap::new();
        let mut groups = UnionFind::<usize>::new_empty();
        for aliases in lists {
            let group_of = |name| names.entry(fold(name)).or_insert_with(|| (name, groups.new_set())).1;
            let members: Vec<usize> = aliases.into_iter().map(group_of).collect();
            members.windows(2).for_each(|pair| _ = groups.union(pair[0], pair[1]));
        }
        let mut things = FxHashMap::default();
        for &(name, index) in names.values() {
            let thing = *things.entry(groups.find_mut(index)).or_insert_with(|| self.thing(name));
            self.thing_names.insert(name, thing);
        }
    }

    pub(super) fn new_relation(&mut self, mut spec: RelationSpec) -> RelationId {
        if self.is_open_world() && spec.is_listed() {
            spec.meaning = Meaning::Listed(Knowledge::Open);
        }
        let relation = Relation::new(Arc::new(spec));
        let id = self.reserved.remove(&(fold(&relation.spec.name), relation.spec.kind)).unwrap_or(self.relations.len());
        match relation.spec.kind {
            Kind::Type => self.type_names.insert(&relation.spec.name, id),
            Kind::Proposition => self.proposition_names.insert(&relation.spec.name, id),
            _ => self.relation_names.insert(&relation.spec.name, Step::forwards(id)),
        }
        match self.relations.get_mut(id) {
            Some(placeholder) => *placeholder = relation,
            None => self.relations.push(relation),
        }
        id
    }

    pub(super) fn new_type(&mut self, name: &str) -> RelationId {
        let members = self.schema.units.as_ref().map(|units| units.members).filter(|_| self.schema.open_types);
        let meaning = if members.is_some() { Meaning::Trait } else { Meaning::Listed(Knowledge::Closed) };
        self.new_relation(RelationSpec { meaning, domain: members, ..RelationSpec::named(name, Kind::Type) })
    }

    /// A type of the graph's own that anyone may have or lack, named or not.
    pub(super) fn new_trait(&mut self, name: &str) -> RelationId {
        let domain = self.schema.units.as_ref().map(|units| units.members);
        self.new_relation(RelationSpec { meaning: Meaning::Trait, domain, ..RelationSpec::named(name, Kind::Type) })
    }

    /// Declares `r` for any of `r`, `has_r` and `r_of`.
    pub(super) fn new_fact_relation(&mut self, name: &str) -> Step {
        let name = name.replace(' ', "_");
        let bare = name.strip_prefix("has_").filter(|bare| !bare.is_empty()).unwrap_or(&name);
        let base = bare.strip_suffix("_of").map(|base| base.strip_prefix("is_").unwrap_or(base));
        let base = base.filter(|base| !base.is_empty());
        let relation = self.new_relation(RelationSpec::named(base.unwrap_or(bare), Kind::Relation));
        let step = Step { relation, backwards: base.is_some() };
        self.relation_names.insert(&name, step);
        step
    }

    /// Finds a type by its name or its plural.
    pub(super) fn find_type(&self, name: &str) -> Option<RelationId> {
        let by_plural = || self.schema.types().find(|(_, spec)| fold(&spec.plural) == fold(name)).map(|(id, _)| id);
        self.type_names
            .get(name)
            .or_else(|| singulars(name).iter().find_map(|form| self.type_names.get(form)))
            .or_else(by_plural)
    }

    pub(super) fn reading_of_is(&self, object: &Expr) -> Option<Is> {
        match fold(object.as_name()?).as_str() {
            "distinct" | "unique" | "all_different" | "exclusive" => Some(Is::Distinct),
            "complete" => Some(Is::Complete),
            name => self.type_names.get(name).map(Is::OfType),
        }
    }

    /// A variable or a thing. An exact match wins, whichever it is.
    pub(super) fn find_value(&self, variables: &Variables, name: &str) -> Option<Term> {
        let variable = |matches: &dyn Fn(&str) -> bool| {
            variables.iter().rev().find(|(bound, _)| matches(bound)).map(|(_, term)| term.clone())
        };
        variable(&|bound| bound == name)
            .or_else(|| self.thing_names.get_exact(name).map(Term::Constant))
            .or_else(|| variable(&|bound| fold(bound) == fold(name)))
            .or_else(|| self.thing_names.get(name).map(Term::Constant))
    }

    /// A thing of its own, even if another has its name.
    pub fn new_thing(&mut self, name: &str) -> Value {
        let value = Value::Thing(self.things.len());
        let measure = match &self.schema.documents {
            Some(documents) => Measure::read(name, documents, &mut self.units),
            None => Measure::spelt(name),
        };
        self.things.push(Thing { name: name.to_owned(), place: None, measure });
        self.thing_names.insert(name, value);
        value
    }

    /// The type or the relation that has just this name.
    pub(super) fn find_named(&self, name: &str, kind: Kind) -> Option<RelationId> {
        match kind {
            Kind::Type => self.type_names.get(name),
            _ => self.relation_names.get(name).map(|step| step.relation),
        }
    }

    /// What a name that nothing declares spells: a value, or a difference of known names.
    pub(super) fn spelt_term(&self, variables: &Variables, name: &str) -> Option<Term> {
        if let Some(number) = cardinal(name).or_else(|| ordinal(name)) {
            return Some(Term::number(number));
        }
        if let Some(literal) = literal::spelt(name) {
            return Some(Term::Constant(literal.value));
        }
        // Between commas, `Tue-Mon` was taken for one name.
        let parts: Vec<Term> =
            name.split('-').take(8).map(|part| self.find_value(variables, part)).collect::<Option<_>>()?;
        if parts.len() < name.split('-').count() {
            return None;
        }
        parts.into_iter().reduce(|left, right| Term::Arithmetic(Arithmetic::Subtract, left.into(), right.into()))
    }

    /// `Mon..Wed` is the members of their type from the one to the other. Any other range steps by its last written digit.
    pub(super) fn range(&self, low: Term, high: Term, written: [&Expr; 2]) -> Set {
        if let (Some(low @ Value::Thing(_)), Some(high)) = (low.constant(), high.constant()) {
            for Relation { members, .. } in self.relations.iter().filter(|relation| relation.is_fixed_type()) {
                if let Some((first, last)) = members.get_index_of(&low).zip(members.get_index_of(&high)) {
                    return Set::of(members.iter().copied().take(last + 1).skip(first));
                }
            }
        }
        let places = written.map(|end| match &end.kind {
            ExprKind::Literal(literal) => literal.places,
            ExprKind::Name(name) => literal::spelt(name).map_or(0, |literal| literal.places),
            _ => 0,
        });
        Set::Range(low.into(), high.into(), 10i64.pow(places[0].max(places[1])))
    }

    /// Gives a thing its place in a list, unless it has one, or counts as what it measures.
    pub(super) fn give_place(&mut self, value: Value, place: usize) {
        let (reads_documents, spells_number) = (self.reads_documents(), self.spells_number(value));
        let Some(thing) = value.thing().map(|thing| &mut self.things[thing]) else { return };
        let is_measured = reads_documents && thing.measure.is_some_and(|measure| measure != Measure::Unclear);
        if !(is_measured || (self.counts_by_spelling && spells_number)) {
            thing.place.get_or_insert(place as i64);
        }
    }

    fn spells_number(&self, value: Value) -> bool {
        matches!(self.spelt_by(value), Some(Value::Number(_) | Value::Fraction(_)))
    }

    /// The things that count by their places, and spell other numbers.
    pub(crate) fn misleading_names(&self) -> impl Iterator<Item = Value> {
        self.all_things().filter(|&thing| self.spells_number(thing) && self.spelt_by(thing) != self.counts_as(thing))
    }
}
