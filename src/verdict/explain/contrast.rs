//! Sets one line of a conflict against what the other lines imply.

use super::wording::Wording;
use crate::graph::ir::{Formula, Query, Set, Tally, Term};
use crate::limits::Halt;
use crate::packs::schema::Meaning;
use crate::solver::{Bound, Session};
use crate::syntax::ast::Comparison;
use crate::text::join_words;
use crate::values::{Edge, RelationId, Step, Value};
use crate::verdict::decide::answer::{Settled, certain_members, certain_relations, certainly_counted, settle};

/// What one line says, and what the others say instead.
type Contrast = Option<(String, String)>;

/// The other lines of a conflict, which can be asked what they imply.
pub(super) struct OtherLines<'a, 'g> {
    pub session: Session<'g>,
    pub wording: &'a Wording<'g>,
}

impl OtherLines<'_, '_> {
    pub fn against_amount(&mut self, bound: Comparison, term: &Term, amount: Value) -> Result<Contrast, Halt> {
        let (graph, wording) = (self.wording.graph, self.wording);
        let Some(phrase) = wording.term(term) else { return Ok(None) };
        let exactly = if bound == Comparison::Equal { "exactly " } else { bound.as_bound() };
        let said = match term {
            Term::Tally(Tally { subjects, nouns }) if subjects.len() == 1 => {
                format!(
                    "{} has {exactly}{} {}",
                    wording.term(&subjects[0]).unwrap_or_default(),
                    graph.name(amount),
                    graph.noun_phrase(nouns, amount == Value::Number(1))
                )
            }
            _ => format!(
                "{phrase} is {}{}",
                if bound == Comparison::NotEqual { "not " } else { bound.as_bound() },
                graph.name(amount)
            ),
        };
        let reached = |bound: Bound| if let Bound::Reached(value) = bound { Some(value) } else { None };
        let (least, most) = (
            reached(self.session.bound(Comparison::Less, term)?),
            reached(self.session.bound(Comparison::Greater, term)?),
        );
        let is_past =
            |value: Option<Value>, side| value.filter(|&value| graph.compare(side, value, amount) == Some(true));
        let range = match (is_past(least, Comparison::AtLeast), is_past(most, Comparison::AtMost)) {
            _ if least.is_some() && least == most => wording.value(least),
            (Some(least), _) => format!("at least {}", graph.name(least)),
            (_, Some(most)) => format!("at most {}", graph.name(most)),
            _ => return Ok(None),
        };
        let named: Vec<String> =
            certainly_counted(&mut self.session, term)?.into_iter().map(|member| wording.name(member)).collect();
        let but = match term {
            Term::Tally(tally) if amount.number().is_some_and(|amount| named.len() as i64 > amount) => {
                let owner = wording.term(&tally.subjects[0]).unwrap_or_default();
                let (names, nouns) = (join_words(&named, "and"), graph.noun_phrase(&tally.nouns, false));
                match named.len() {
                    1 => format!("{names} is one"),
                    2 => format!("{names} are both {owner}'s {nouns}"),
                    _ => format!("{names} are all {owner}'s {nouns}"),
                }
            }
            _ if named.is_empty() => format!("the other lines make it {range}"),
            _ => format!("the other lines make it {range}, counting {}", join_words(&named, "and")),
        };
        Ok(Some((said, but)))
    }

    pub fn against_distinct(&mut self, relation: RelationId) -> Result<Contrast, Halt> {
        let graph = self.wording.graph;
        let (name, rows) = (&graph.spec(relation).name, &graph.relations[relation].rows);
        let said = format!("no two have the same {name}");
        let values = graph.possible_ends(Step::forwards(relation)).unwrap_or_default();
        for &value in values.iter().take(200) {
            let with_value = Set::Neighbours(Term::Constant(value).into(), Step::forwards(relation).reversed());
            let holders = certain_members(&mut self.session, &with_value)?;
            if holders.len() > 1 {
                let (value, holders) = (graph.name(value), graph.list_names(holders, "and"));
                return Ok(Some((said, format!("the other lines give {name} {value} to {holders}"))));
            }
        }
        let is_crowded = !values.is_empty() && rows.len() > values.len();
        Ok(is_crowded.then(|| (said, format!("{} things have only {} values to share", rows.len(), values.len()))))
    }

    pub fn against_edge(&mut self, subject: &Term, relation: RelationId, object: &Term) -> Result<Contrast, Halt> {
        let (graph, wording) = (self.wording.graph, self.wording);
        let Some((owner, value)) = wording.term(subject).zip(wording.term(object)) else { return Ok(None) };
        let (spec, step) = (graph.spec(relation), Step::forwards(relation));
        let said = spec.read(&owner, &value);
        let instead = |text: String| Ok(Some((said.clone(), format!("by the other lines {text}"))));

        let (typed, wanted) = if spec.is_type() { (subject, Some(relation)) } else { (object, spec.range) };
        let partitions = graph.schema.partitions.iter();
        let partitions = partitions.filter(|partition| wanted.is_some_and(|wanted| partition.parts.contains(&wanted)));
        for &other in partitions.flat_map(|partition| &partition.parts).filter(|&&other| Some(other) != wanted) {
            if self.session.must(&Formula::is_a(typed.clone(), other))? {
                return instead(graph.spec(other).read(if spec.is_type() { &owner } else { &value }, ""));
            }
        }
        if !spec.chains().is_empty() {
            if owner == value {
                return Ok(Some((said, "that is one and the same individual".to_owned())));
            }
            let chained = graph.schema.vocabulary().filter(|(_, spec)| !spec.chains().is_empty());
            let candidates: Vec<_> = chained
                .map(|(id, _)| (Step::forwards(id), Formula::Edge(subject.clone(), id, object.clone())))
                .collect();
            if let Some(other) = certain_relations(&mut self.session, &candidates)?.first() {
                return instead(graph.spec(other.relation).read(&owner, &value));
            }
        }
        if spec.has_rules && spec.chains().is_empty() && !graph.relations[relation].single_valued {
            return Ok(Some((said, "no rule derives that from the other lines".to_owned())));
        }
        let others = Query::Fillers { set: Set::Neighbours(subject.clone().into(), step), among_unnamed: true };
        let is_listable = !spec.is_type() && !matches!(spec.meaning, Meaning::Attribute { .. });
        if let Some(Settled::Members(others)) = if is_listable { settle(&mut self.session, &others)? } else { None } {
            let stated = graph.facts.iter().filter(|fact| {
                fact.declares
                    && others.iter().any(|&other| {
                        subject.constant().map(|from| Edge::new(from, relation, other)) == Some(fact.edge)
                    })
            });
            let text = join_words(
                &crate::text::first_few(others.iter().map(|&other| spec.read(&owner, &graph.name(other))), 4),
                "and",
            );
            return match stated.map(|fact| fact.line).next() {
                Some(line) => Ok(Some((said, format!("line {line} declares that {text}")))),
                None if graph.relations[relation].single_valued => instead(text),
                None => instead(format!("{text}, and there is no other")),
            };
        }
        let row = subject.constant().and_then(|subject| graph.relations[relation].rows.get(&subject));
        let outside = row.filter(|row| object.constant().is_some_and(|value| !row.domain.contains(value)));
        let source = |line| {
            if graph.schema.fields.contains_key(&relation) { "the pack".to_owned() } else { format!("line {line}") }
        };
        Ok(outside
            .map(|row| (said, format!("{} allows only {}", source(row.line), graph.describe_domain(&row.domain)))))
    }
}
