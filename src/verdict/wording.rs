//! Puts values, lines, terms and worlds into words.

use indexmap::IndexMap;

use super::World as ShownWorld;
use super::inquiry::Inquiry;
use crate::graph::Graph;
use crate::graph::ir::{Formula, Part, Query, Set, Term};
use crate::graph::web::Referent;
use crate::limits::Halt;
use crate::packs::schema::Meaning;
use crate::solver::{Session, World};
use crate::text::{join_words, shortened};
use crate::values::{Edge, RelationId, Step, Value};

const LONGEST_QUOTE: usize = 200;
const MOST_EDGES_SHOWN: usize = 300;
/// Above this many individuals, a world does not list their relations pair by pair.
const MOST_INDIVIDUALS_SHOWN: usize = 16;

pub(super) struct Wording<'g> {
    pub graph: &'g Graph,
    /// The unnamed individuals that paths stand for, each with its shortest path.
    pub unnamed: IndexMap<Value, &'g Referent>,
}

impl<'g> Wording<'g> {
    pub fn new(graph: &'g Graph, session: &Session) -> Self {
        let mut unnamed = IndexMap::<Value, &Referent>::new();
        for referent in graph.web.links.node_weights().filter(|referent| !referent.steps.is_empty()) {
            if let Some(value) = session.identify(referent).filter(|&value| graph.is_unnamed(value)) {
                unnamed
                    .entry(value)
                    .and_modify(|known| {
                        *known = if referent.steps.len() < known.steps.len() { referent } else { known }
                    })
                    .or_insert(referent);
            }
        }
        Self { graph, unnamed }
    }

    pub fn name(&self, value: Value) -> String {
        self.unnamed.get(&value).map_or_else(|| self.graph.name(value), |referent| self.graph.referent_name(referent))
    }

    pub fn value(&self, value: Option<Value>) -> String {
        value.map_or("nothing".to_owned(), |value| self.name(value))
    }

    pub fn edge(&self, edge: Edge) -> String {
        self.graph.spec(edge.relation).read(&self.name(edge.subject), &self.name(edge.object))
    }

    /// "s3", or "line 7" where it has no label.
    pub fn tag(&self, line: usize) -> String {
        let labels = self.graph.statements_on(line).first().map(|statement| statement.labels.join(", "));
        labels.filter(|labels| !labels.is_empty()).unwrap_or_else(|| format!("line {line}"))
    }

    /// "line 7, s3: (Sam, has, 1 son)".
    pub fn quote(&self, line: usize) -> String {
        let statements: Vec<String> = self.graph.statements_on(line).iter().map(ToString::to_string).collect();
        let separator =
            if self.graph.statements_on(line).iter().all(|statement| statement.labels.is_empty()) { ":" } else { "," };
        format!("line {line}{separator} {}", shortened(&statements.join("; "), LONGEST_QUOTE))
    }

    /// "lines 3 (s1) and 5 (s2)".
    pub fn lines(&self, lines: &[usize]) -> String {
        let cite = |&line: &usize| {
            Some(self.tag(line))
                .filter(|tag| !tag.starts_with("line "))
                .map_or(line.to_string(), |tag| format!("{line} ({tag})"))
        };
        let mut cited: Vec<String> = lines.iter().take(20).map(cite).collect();
        cited.extend((lines.len() > 20).then(|| format!("{} more", lines.len() - 20)));
        match lines.len() {
            0 => "the declarations".to_owned(),
            1 => format!("line {}", cited[0]),
            _ => format!("lines {}", join_words(&cited, "and")),
        }
    }

    /// A term as a noun phrase, if it is simple enough to have one.
    pub fn term(&self, term: &Term) -> Option<String> {
        let graph = self.graph;
        let counted = |subject: &Term, step: Step| {
            Some(format!("the number of {}'s {}", self.term(subject)?, graph.noun_phrase(&[step.into()], false)))
        };
        match term {
            Term::Constant(value) => Some(self.name(*value)),
            Term::Tally(tally) => {
                let subjects = tally.subjects.iter().map(|subject| self.term(subject)).collect::<Option<Vec<_>>>()?;
                let nouns = graph.noun_phrase(&tally.nouns, false);
                Some(match subjects.as_slice() {
                    [only] => format!("the number of {only}'s {nouns}"),
                    _ => format!("the number of {nouns} that {} share", join_words(&subjects, "and")),
                })
            }
            Term::If(_, count, missing) if matches!(**missing, Term::Missing) => self.term(count),
            Term::Size(set) => {
                let mut set = &**set;
                while let Set::Filter(binder, _) = set {
                    set = &binder.set;
                }
                if let Set::Neighbours(subject, step) = set { counted(subject, *step) } else { None }
            }
            _ => Referent::of(term).map(|referent| graph.referent_name(&referent)),
        }
    }
}

impl Inquiry<'_> {
    /// Finds a world for these goals, and adds it to the verdict.
    pub(super) fn show_world(&mut self, goals: &[&Formula], title: &str) -> Result<Option<usize>, Halt> {
        let Some(world) = self.session.find(goals)? else { return Ok(None) };
        self.add_world(&world, title).map(Some)
    }

    pub(super) fn add_world(&mut self, world: &World, title: &str) -> Result<usize, Halt> {
        let asked = self.graph.question.iter().filter_map(|question| {
            if let Query::Value(term) = &question.query { Some(Part::Term(term)) } else { None }
        });
        let edges = describe_world(&mut self.session, &self.wording, world, &asked.collect::<Vec<_>>(), false)?;
        self.verdict.worlds.push(ShownWorld { title: title.to_owned(), edges });
        Ok(self.verdict.worlds.len() - 1)
    }
}

/// Where the graph makes up its own types, those that it never mentions are beside the point.
fn traits_shown(graph: &Graph) -> Vec<RelationId> {
    if !graph.schema.open_types {
        return graph.traits().collect();
    }
    let mut mentioned = rustc_hash::FxHashSet::default();
    let claims = graph.claims.iter().map(|claim| Part::Formula(&claim.formula));
    for part in claims.chain(graph.question.iter().flat_map(|question| question.parts()).map(|(_, part)| part)) {
        part.walk(&mut |part| match part {
            Part::Formula(Formula::Edge(_, relation, _)) => _ = mentioned.insert(*relation),
            Part::Term(Term::Tally(tally)) => mentioned.extend(tally.nouns.iter().flat_map(|noun| noun.types.clone())),
            _ => {}
        });
    }
    graph.traits().filter(|own| mentioned.contains(own)).collect()
}

/// A world's edges that no line states outright, with the counts in `topics`. If `narrowly`, only what they mention.
pub(super) fn describe_world(
    session: &mut Session,
    wording: &Wording,
    world: &World,
    topics: &[Part],
    narrowly: bool,
) -> Result<Vec<[String; 3]>, Halt> {
    let graph = wording.graph;
    let (mut relations, mut things, mut tallies, mut quantifies) = (Vec::new(), Vec::new(), Vec::new(), false);
    for topic in topics {
        topic.walk(&mut |part| match part {
            Part::Formula(Formula::Edge(_, relation, _)) => relations.push(*relation),
            Part::Formula(Formula::Distinct(relation)) => (_, quantifies) = (relations.push(*relation), true),
            Part::Term(Term::Path(_, step)) | Part::Set(Set::Neighbours(_, step)) => relations.push(step.relation),
            Part::Term(Term::Constant(value)) => things.push(*value),
            Part::Term(Term::Variable(_)) => quantifies = true,
            Part::Term(term @ Term::Tally(tally)) => tallies.push((term, tally)),
            _ => {}
        });
    }
    let is_relevant = |edge: &Edge| {
        !narrowly
            || (relations.contains(&edge.relation)
                && (quantifies
                    || things.contains(&edge.subject)
                    || (things.contains(&edge.object) && edge.object.thing().is_some())))
    };
    let stated: rustc_hash::FxHashSet<Edge> =
        graph.facts.iter().filter(|fact| fact.declares || !narrowly).map(|fact| fact.edge).collect();
    let is_chosen = |edge: &Edge| {
        !graph.spec(edge.relation).hidden
            && !stated.contains(edge)
            && matches!(graph.spec(edge.relation).meaning, Meaning::Listed | Meaning::Attribute { .. })
    };
    let mut edges: Vec<Edge> = world.edges.edges().filter(is_chosen).collect();

    let named = graph.schema.units.iter().flat_map(|units| &*graph.relations[units.members].members).copied();
    let individuals: Vec<Value> = named.chain(wording.unnamed.keys().copied()).take(MOST_INDIVIDUALS_SHOWN).collect();
    let is_one_hop = |&(_, spec): &(usize, &crate::packs::schema::RelationSpec)| matches!(spec.chains(), [chain] if chain.len() == 1 && chain[0].traits.is_empty());
    let mut hops: Vec<usize> = graph.schema.vocabulary().filter(is_one_hop).map(|(id, _)| id).collect();
    hops.dedup_by_key(|relation| graph.spec(*relation).chains()[0][0].edges);
    if narrowly {
        hops = relations
            .iter()
            .copied()
            .filter(|&relation| graph.spec(relation).counts_unnamed())
            .collect::<indexmap::IndexSet<_>>()
            .into_iter()
            .collect();
    }
    let traits = traits_shown(graph);
    let evaluator = session.evaluator(world);
    for (index, &subject) in individuals.iter().enumerate() {
        let traits = traits.iter().map(|&own| Edge::new(subject, own, Value::MEMBER));
        let others = if narrowly { &individuals[..] } else { &individuals[index + 1..] };
        let links =
            others.iter().flat_map(|&object| hops.iter().map(move |&relation| Edge::new(subject, relation, object)));
        edges.extend(traits.chain(links).filter(|edge| evaluator.has_edge(edge.subject, edge.relation, edge.object)));
    }

    let triple = |edge: &Edge| match graph.spec(edge.relation) {
        spec if spec.is_type => [wording.name(edge.subject), "is_a".to_owned(), spec.name.clone()],
        spec => [wording.name(edge.subject), spec.name.clone(), wording.name(edge.object)],
    };
    let mut shown: Vec<[String; 3]> =
        edges.iter().filter(|edge| is_relevant(edge)).take(MOST_EDGES_SHOWN).map(triple).collect();
    for (term, tally) in tallies {
        let subjects: Option<Vec<String>> = tally.subjects.iter().map(|subject| wording.term(subject)).collect();
        let Some(subjects) = subjects else { continue };
        if let Some(count) = session.evaluator(world).value(term)?.and_then(Value::number) {
            let verb = if subjects.len() == 1 { "has" } else { "share" };
            shown.push([
                join_words(&subjects, "and"),
                verb.to_owned(),
                format!("{count} {}", graph.noun_phrase(&tally.nouns, count == 1)),
            ]);
        }
    }
    Ok(shown)
}
