//! Turns triples into edges over a pack's vocabulary, and remembers the lines of each.

use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::read::{Name, Triple, local_name};
use super::report::{Unchecked, Violation};
use crate::closure::{Closure, EdgeId};
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::{Definitions, Graph};
use crate::limits::Limits;
use crate::packs::schema::{Knowledge, Meaning, RelationSpec, Schema};
use crate::packs::{Catalog, PackError};
use crate::solver::World;
use crate::values::literal::spelt;
use crate::values::names::fold;
use crate::values::{Edge, RelationId, Step, Value};

/// The relations that give a thing a type, unless the pack has one of the same name.
const TYPE_RELATIONS: [&str; 5] = ["is_a", "type", "a", "isa", "instance_of"];

pub(super) struct Facts<'t> {
    pub graph: Graph,
    pub definitions: Definitions,
    pub world: World,
    /// For each edge that no rule derived, the triples that state it, or the one that implies it.
    sources: Vec<Vec<&'t Triple>>,
    /// Triples over relations that only rules or a formula can make hold.
    pub claims: Vec<(Edge, &'t Triple)>,
    /// The subjects that were given a value which cannot be used.
    pub unreadable: FxHashSet<(Value, RelationId)>,
}

impl Facts<'_> {
    /// The stated edges from which these follow, in order.
    pub fn stated_behind(&self, edges: impl IntoIterator<Item = EdgeId>) -> Vec<EdgeId> {
        let (mut pending, mut seen, mut stated) = (Vec::from_iter(edges), FxHashSet::default(), Vec::new());
        while let Some(id) = pending.pop() {
            match self.world.edges.derivation(id) {
                _ if !seen.insert(id) => {}
                Some((_, premises)) => pending.extend(premises),
                None => stated.push(id),
            }
        }
        stated.sort_unstable();
        stated
    }

    /// A finding, with the lines and the triples behind these edges.
    pub fn violation(&self, finding: Diagnostic, edges: impl IntoIterator<Item = EdgeId>) -> Violation {
        violation_of(finding, self.stated_behind(edges).into_iter().flat_map(|id| self.sources[id].iter().copied()))
    }
}

pub(super) fn violation_of<'t>(finding: Diagnostic, triples: impl IntoIterator<Item = &'t Triple>) -> Violation {
    let mut triples = Vec::from_iter(triples);
    triples.sort_by_key(|triple| triple.line);
    let words: indexmap::IndexSet<[String; 3]> = triples.iter().map(|triple| triple.words()).collect();
    Violation {
        triples: words.into_iter().collect(),
        ..finding.on_lines(triples.iter().map(|triple| triple.line)).into()
    }
}

#[derive(Clone, Copy)]
enum Predicate {
    Step(Step),
    IsA,
    Unknown,
}

struct Gatherer<'t> {
    graph: Graph,
    /// How many things the packs name. They come first.
    constants: usize,
    edges: Closure,
    sources: Vec<Vec<&'t Triple>>,
    claims: Vec<(Edge, &'t Triple)>,
    unreadable: FxHashSet<(Value, RelationId)>,
    predicates: FxHashMap<&'t str, Predicate>,
    terms: FxHashMap<&'t str, Value>,
    /// By whether it is a type, and its name.
    unknown: IndexMap<(bool, &'t str), Vec<&'t Triple>>,
    found: Vec<Violation>,
}

/// The facts, the names that the pack lacks, and the triples that cannot be used.
pub(super) fn gather<'t>(
    triples: &'t [Triple],
    schema: &Arc<Schema>,
    packs: &Catalog,
    limits: &Limits,
) -> Result<(Facts<'t>, Vec<Unchecked>, Vec<Violation>), PackError> {
    let graph = Graph::of_packs(schema, packs, limits)?;
    let mut gatherer = Gatherer {
        constants: graph.things.len(),
        graph,
        edges: Closure::default(),
        sources: Vec::new(),
        claims: Vec::new(),
        unreadable: FxHashSet::default(),
        predicates: FxHashMap::default(),
        terms: FxHashMap::default(),
        unknown: IndexMap::new(),
        found: Vec::new(),
    };
    gatherer.join_aliases(triples);
    triples.iter().for_each(|triple| gatherer.add(triple));
    gatherer.infer_types();
    let unchecked = gatherer.report_unknown();
    let Gatherer { graph, edges, sources, claims, unreadable, found, .. } = gatherer;
    let (graph, definitions) = graph.with_pack_formulas(packs, limits)?;
    Ok((Facts { graph, definitions, world: World::of_facts(edges), sources, claims, unreadable }, unchecked, found))
}

/// A name as it is written, then as a pack would spell it: `ex:worksFor` is `works_for`.
fn spellings(name: &str) -> [String; 3] {
    let (local, mut divided, mut last) = (local_name(name), String::new(), ' ');
    for letter in local.chars() {
        if letter.is_uppercase() && last.is_lowercase() {
            divided.push('_');
        }
        divided.push(letter);
        last = letter;
    }
    [name.to_owned(), local.to_owned(), fold(&divided)]
}

/// The value that a text spells for a relation, or what it should have been.
fn typed_value(spec: &RelationSpec, text: &str) -> Result<Value, String> {
    let value = text.trim().parse().ok().map(Value::Number).or_else(|| Some(spelt(text)?.value));
    let Some(value) = value.filter(|&value| spec.amounts.contains(value)) else { return Err(spec.amounts.noun()) };
    let scale = spec.amounts.scale();
    match (&spec.meaning, scale.ticks(value)) {
        (&Meaning::Attribute { min: Some(min), .. }, Some(ticks)) if ticks < min => {
            Err(format!("at least {}", scale.amount(min)))
        }
        (&Meaning::Attribute { max: Some(max), .. }, Some(ticks)) if ticks > max => {
            Err(format!("at most {}", scale.amount(max)))
        }
        _ => Ok(value),
    }
}

impl<'t> Gatherer<'t> {
    fn predicate(&mut self, name: &'t str) -> Predicate {
        let names = &self.graph.relation_names;
        *self.predicates.entry(name).or_insert_with(|| {
            let spellings = spellings(name);
            let own = spellings.iter().find_map(|spelling| names.get(spelling));
            if own.is_none() && TYPE_RELATIONS.contains(&spellings[2].as_str()) {
                return Predicate::IsA;
            }
            own.or_else(|| spellings.iter().find_map(|spelling| names.step(spelling)))
                .map_or(Predicate::Unknown, Predicate::Step)
        })
    }

    fn join_aliases(&mut self, triples: &'t [Triple]) {
        let Some(alias) = self.graph.alias_relation() else { return };
        let mut groups = Vec::new();
        for triple in triples {
            if matches!(self.predicate(&triple.relation), Predicate::Step(step) if step.relation == alias) {
                groups.push(vec![triple.subject.text.as_str(), triple.object.text.as_str()]);
            }
        }
        self.graph.join_names(groups);
        self.constants = self.graph.things.len();
    }

    /// A number stays a name where its spelling says more than its value, as `007` does.
    fn value(&mut self, name: &'t Name) -> Value {
        let Name { text, identity } = name;
        let is_resource = identity.as_ref().is_some_and(|identity| !identity.starts_with('"'));
        if let Some(number) = text.parse::<i64>().ok().filter(|number| !is_resource && number.to_string() == *text) {
            return Value::Number(number);
        }
        let Some(identity) = identity else { return self.graph.thing(text) };
        let (graph, constants) = (&mut self.graph, self.constants);
        *self.terms.entry(identity).or_insert_with(|| {
            let constant =
                graph.thing_names.get(text).filter(|value| value.thing().is_some_and(|thing| thing < constants));
            constant.unwrap_or_else(|| graph.new_thing(text))
        })
    }

    fn add(&mut self, triple: &'t Triple) {
        match self.predicate(&triple.relation) {
            Predicate::Step(step) => self.add_edge(triple, step),
            Predicate::IsA => self.add_membership(triple),
            Predicate::Unknown => self.unknown.entry((false, &triple.relation)).or_default().push(triple),
        }
    }

    fn add_membership(&mut self, triple: &'t Triple) {
        let (name, types) = (&triple.object.text, &self.graph.type_names);
        match types.get(name).or_else(|| spellings(name).iter().find_map(|spelling| types.get(spelling))) {
            Some(of_type) => {
                let member = self.value(&triple.subject);
                self.state(Edge::new(member, of_type, Value::MEMBER), triple);
            }
            None => self.unknown.entry((true, name)).or_default().push(triple),
        }
    }

    fn add_edge(&mut self, triple: &'t Triple, step: Step) {
        let spec = Arc::clone(&self.graph.relations[step.relation].spec);
        let (subject, object) = step.orient(&triple.subject, &triple.object);
        let subject = self.value(subject);
        match if spec.is_numeric() { typed_value(&spec, &object.text) } else { Ok(self.value(object)) } {
            Ok(object) if matches!(spec.meaning, Meaning::Listed(Knowledge::Derived) | Meaning::Defined(_)) => {
                self.claims.push((Edge::new(subject, step.relation, object), triple));
            }
            Ok(object) => self.state(Edge::new(subject, step.relation, object), triple),
            Err(wanted) => {
                let (owner, text) = (self.graph.name(subject), &object.text);
                let message = format!("{owner}'s {} must be {wanted}, and is `{text}`", spec.name);
                self.found.push(violation_of(Diagnostic::new(Code::BadValue, message), [triple]));
                self.unreadable.insert((subject, step.relation));
            }
        }
    }

    fn state(&mut self, edge: Edge, triple: &'t Triple) {
        let id = self.edges.insert(edge);
        if id == self.sources.len() {
            self.sources.push(Vec::new());
            if self.graph.spec(edge.relation).is_type() {
                Rc::make_mut(&mut self.graph.relations[edge.relation].members).insert(edge.subject);
            }
        }
        self.sources[id].push(triple);
    }

    /// As in a graph, whatever stands where a pack expects a type has it, unless the pack checks types.
    fn infer_types(&mut self) {
        for id in 0..self.edges.len() {
            let edge = self.edges.edge(id);
            let (domain, range) = self.graph.spec(edge.relation).inferred_ends();
            for (member, of_type) in [(edge.subject, domain), (edge.object, range)] {
                let Some(of_type) = of_type else { continue };
                let whole = self.graph.spec(of_type).domain.unwrap_or(of_type);
                let membership = Edge::new(member, whole, Value::MEMBER);
                if self.graph.relations[whole].is_fixed_type() && !self.edges.contains(membership) {
                    self.state(membership, self.sources[id][0]);
                }
            }
        }
    }

    /// Under a closed vocabulary each unknown name is a violation. Otherwise it is only listed.
    fn report_unknown(&mut self) -> Vec<Unchecked> {
        let mut unchecked = Vec::new();
        for ((is_type, name), triples) in std::mem::take(&mut self.unknown) {
            if !self.graph.schema.closed_vocabulary {
                let name = if is_type { format!("is_a {name}") } else { name.to_owned() };
                unchecked.push(Unchecked { name, triples: triples.len() });
                continue;
            }
            let (code, kind, nearest) = match is_type {
                true => (Code::UnknownType, "type", self.graph.type_names.nearest(name)),
                false => (Code::UnknownRelation, "relation", self.graph.relation_names.nearest(name)),
            };
            let fix = match nearest {
                Some(nearest) => format!("write `{nearest}`"),
                None => format!("declare it in the pack, or list it under the `synonyms` of a {kind}"),
            };
            let finding = Diagnostic::new(code, format!("the pack has no {kind} `{name}`")).with_fix(fix);
            self.found.push(violation_of(finding, triples));
        }
        unchecked
    }
}
