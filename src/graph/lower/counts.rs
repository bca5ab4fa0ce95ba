//! Lowers counts: `(Bob, has, 2 female cousins)`.

use super::{Context, Lowerer};
use crate::diagnostic::{Code, Span};
use crate::graph::ir::{Formula, Noun, Set, Tally, Term};
use crate::graph::report::{Outcome, error};
use crate::graph::written::{Referent, WrittenCount};
use crate::packs::schema::Meaning;
use crate::syntax::ast::{Comparison, Expr, ExprKind, Word};
use crate::text::join_words;
use crate::values::names::{fold, singulars};
use crate::values::{RelationId, Step};

/// Words after a noun that add nothing to a count.
const IDLE_ENDINGS: [&[&str]; 4] = [&["in", "total"], &["in", "all"], &["altogether"], &["total"]];
const LONGEST_NOUN: usize = 12;

/// The words of one noun, sorted into its relation and its types.
struct Reading {
    step: Option<Step>,
    types: Vec<RelationId>,
}

fn joined(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join("_")
}

fn without_ending<'w>(words: &'w [Word], ending: &[&str]) -> Option<&'w [Word]> {
    let (start, end) = words.split_at(words.len().checked_sub(ending.len()).filter(|&length| length > 0)?);
    end.iter().zip(ending).all(|(word, wanted)| word.text.eq_ignore_ascii_case(wanted)).then_some(start)
}

impl Lowerer<'_, '_> {
    pub(super) fn counted(
        &mut self,
        subject: &Expr,
        shared: bool,
        bound: Comparison,
        amount: &Expr,
        nouns: &[Vec<Word>],
        span: Span,
    ) -> Outcome<Formula> {
        if let Some(word) = amount
            .as_name()
            .filter(|word| ["a", "an", "some"].contains(&fold(word).as_str()) && self.find_value(word).is_none())
        {
            let noun = joined(&nouns.concat());
            let fix = format!("write `1 {noun}` for exactly one, or `at least 1 {noun}` for one or more");
            return error(Code::Ambiguous, amount.span, format!("`{word} {noun}` does not say how many"), fix);
        }
        let amount = self.term(amount)?;
        let compare = |this: &mut Self, subjects: Vec<Term>| {
            let number = amount.constant().and_then(|value| value.number());
            let count = this.noted_count(subjects, nouns, bound, number, span)?;
            Ok(Formula::Compare(bound, count, amount.clone()))
        };
        match self.sharers(subject, shared, nouns)? {
            Some(subjects) => compare(self, subjects),
            None => self.for_each(subject, &mut |this, subject| compare(this, vec![subject])),
        }
    }

    /// The subjects of `share`, or of `has … in common`.
    pub(super) fn sharers(&mut self, subject: &Expr, shared: bool, nouns: &[Vec<Word>]) -> Outcome<Option<Vec<Term>>> {
        if !shared && nouns.last().is_none_or(|noun| without_ending(noun, &["in", "common"]).is_none()) {
            return Ok(None);
        }
        match &subject.kind {
            ExprKind::List(items) if !items.is_empty() => {
                items.iter().map(|item| self.term(item)).collect::<Outcome<_>>().map(Some)
            }
            _ => {
                let fix = "write ([A, B], share, 2 NOUNS)";
                error(Code::TypeMismatch, subject.span, "a count in common needs a list of subjects", fix)
            }
        }
    }

    pub(super) fn noted_count(
        &mut self,
        subjects: Vec<Term>,
        words: &[Vec<Word>],
        bound: Comparison,
        amount: Option<i64>,
        span: Span,
    ) -> Outcome<Term> {
        let referent = if let [only] = subjects.as_slice() { Referent::of(only) } else { None };
        let (count, nouns) = self.count(subjects, words, span)?;
        if self.is_on_its_line()
            && let Some(referent) = referent
        {
            let subject = self.graph.written.node(&referent, self.context.line);
            let Context { usage, line, .. } = self.context;
            self.graph.written.counts.push(WrittenCount { subject, nouns, bound, amount, usage, line, span });
        }
        Ok(count)
    }

    pub(super) fn count(&mut self, subjects: Vec<Term>, words: &[Vec<Word>], span: Span) -> Outcome<(Term, Vec<Noun>)> {
        self.work.spend(16 * subjects.len() * words.len(), span)?;
        let nouns = self.nouns(&subjects[0], words, span)?;
        let kinds: Vec<Option<usize>> = nouns.iter().map(|noun| self.unit_kind(noun.step)).collect();
        if kinds.iter().any(|kind| *kind != kinds[0]) {
            let message = "these nouns are counted in different ways, so one count cannot join them";
            let fix = "count each in its own triple";
            return error(Code::TypeMismatch, span, message, fix);
        }
        if kinds[0].is_some() {
            let is_countable = |id: &RelationId| {
                matches!(self.graph.spec(*id).meaning, Meaning::Trait) || self.graph.relations[*id].is_fixed_type()
            };
            if let Some(&of_type) = nouns.iter().flat_map(|noun| &noun.types).find(|id| !is_countable(id)) {
                let message =
                    format!("nothing says whether unnamed individuals are `{}`", self.graph.spec(of_type).name);
                return error(Code::TypeMismatch, span, message, "count the named ones with count(x in TYPE: …)");
            }
            return Ok((Term::Tally(Tally { subjects, nouns: nouns.clone() }), nouns));
        }

        let present =
            subjects.iter().filter(|subject| subject.constant().is_none()).cloned().map(Formula::Present).collect();
        let count = match (subjects.as_slice(), nouns.as_slice()) {
            ([subject], [Noun { step, types }])
                if types.is_empty()
                    && !step.backwards
                    && self.is_functional(*step)
                    && !self.graph.reads_documents() =>
            {
                Term::indicator(Formula::Present(Term::Path(subject.clone().into(), *step)))
            }
            _ => {
                let sets = subjects.into_iter().map(|subject| self.counted_set(subject, &nouns, span));
                let mut sets = sets.collect::<Outcome<Vec<_>>>()?.into_iter();
                let first = sets.next().unwrap_or(Set::Union(Vec::new()));
                let in_others = |_: &mut Self, member: Term| {
                    let within = sets.map(|set| Formula::In { member: member.clone(), set, by_place: false });
                    Ok(Formula::And(within.collect()))
                };
                Term::Size(self.filter(first, in_others)?.into())
            }
        };
        Ok((Term::If(Formula::And(present).into(), count.into(), Term::Missing.into()), nouns))
    }

    fn counted_set(&mut self, subject: Term, nouns: &[Noun], span: Span) -> Outcome<Set> {
        let mut sets = Vec::new();
        for Noun { step, types } in nouns {
            let values = self.neighbours(subject.clone(), *step, span)?;
            let of_types = |this: &mut Self, member: Term| {
                let memberships = types.iter().map(|&of_type| this.membership(member.clone(), of_type, span));
                memberships.collect::<Outcome<_>>().map(Formula::And)
            };
            sets.push(if types.is_empty() { values } else { self.filter(values, of_types)? });
        }
        Ok(if sets.len() == 1 { sets.remove(0) } else { Set::Union(sets) })
    }

    /// Tells apart the ways in which unnamed individuals are counted: from an individual or a unit, in each kind of unit.
    fn unit_kind(&self, step: Step) -> Option<usize> {
        let roles = &self.graph.schema.units.as_ref()?.roles;
        match &self.graph.spec(step.relation).meaning {
            Meaning::Chains(chains) => Some(3 * roles[chains[0][0].from].kind),
            Meaning::Seat(role) => Some(3 * roles[*role].kind + 1 + usize::from(step.backwards)),
            _ => None,
        }
    }

    fn nouns(&mut self, subject: &Term, words: &[Vec<Word>], span: Span) -> Outcome<Vec<Noun>> {
        let readings = words.iter().map(|noun| self.read_noun(noun)).collect::<Outcome<Vec<_>>>()?;
        // In "male or female cousins" the last noun lends its relation to the first.
        let shared_step = readings.last().and_then(|reading| reading.step);
        let noun = |Reading { step, mut types }: Reading| {
            let step = step.or(shared_step).map_or_else(|| self.linking_step(subject, &types, span), Ok)?;
            types.retain(|&of_type| self.graph.schema.units.as_ref().is_none_or(|units| units.members != of_type));
            Ok(Noun { step, types })
        };
        readings.into_iter().map(noun).collect()
    }

    fn read_noun(&mut self, words: &[Word]) -> Outcome<Reading> {
        let words = without_ending(words, &["in", "common"]).unwrap_or(words);
        let whole = Span { end: words[words.len() - 1].span.end, ..words[0].span };
        if words.len() > LONGEST_NOUN {
            return self.reporter.unknown_relation(&self.graph, &crate::text::shortened(&joined(words), 40), whole);
        }
        let is_relation = self.counted_step(&joined(words)).is_some();
        let words = IDLE_ENDINGS
            .iter()
            .find_map(|ending| without_ending(words, ending))
            .filter(|_| !is_relation)
            .unwrap_or(words);
        let head = (0..words.len()).find_map(|start| Some((start, self.counted_step(&joined(&words[start..]))?)));
        let (mut rest, step) = head.map_or((words, None), |(start, step)| (&words[..start], Some(step)));
        let mut types = Vec::new();
        while !rest.is_empty() {
            let known = (1..=rest.len())
                .rev()
                .find_map(|length| Some((length, self.graph.find_type(&joined(&rest[..length]))?)));
            let (length, of_type) = match known {
                Some(found) => found,
                None if step.is_none() && (self.graph.reads_documents() || self.takes_new_names()) => {
                    let name = singulars(&joined(words)).into_iter().last().unwrap_or_default();
                    return Ok(Reading { step: Some(self.graph.new_fact_relation(&name)), types: Vec::new() });
                }
                None if self.graph.schema.open_types && !self.in_pack_rule() && step.is_some() => {
                    let length = (1..rest.len())
                        .find(|&next| self.graph.find_type(&rest[next].text).is_some())
                        .unwrap_or(rest.len());
                    (length, self.graph.new_type(&joined(&rest[..length])))
                }
                None if step.is_none() => {
                    return self.reporter.unknown_relation(&self.graph, &words[words.len() - 1].text, whole);
                }
                None => (1, self.type_named(&rest[0].text, rest[0].span)?),
            };
            types.push(of_type);
            rest = &rest[length..];
        }
        Ok(Reading { step, types })
    }

    fn counted_step(&self, noun: &str) -> Option<Step> {
        let (forms, names) = (singulars(noun), &self.graph.relation_names);
        let exact = forms.iter().find_map(|form| names.get(form));
        exact.or_else(|| forms.iter().find_map(|form| names.step(form))).or_else(|| {
            let (relation, _) = self.graph.schema.vocabulary().find(|(_, spec)| fold(&spec.plural) == fold(noun))?;
            Some(Step::forwards(relation))
        })
    }

    /// The one relation that, in either direction, links the subject to members of these types.
    fn linking_step(&self, subject: &Term, types: &[RelationId], span: Span) -> Outcome<Step> {
        let graph = &self.graph;
        let subjects = graph.possible_values(subject);
        let members = graph.candidates(types.last().copied());
        let links = |step: &Step| match graph.spec(step.relation).meaning {
            Meaning::Seat(_) => {
                let is_unit = |value| {
                    graph.facts.iter().any(|fact| fact.edge.relation == step.relation && fact.edge.object == value)
                };
                step.backwards && subjects.as_ref().is_some_and(|values| values.iter().any(|&value| is_unit(value)))
            }
            _ => {
                let starts = graph.possible_ends(step.reversed());
                let from_subject = starts.is_some_and(|starts| {
                    subjects.as_ref().is_none_or(|values| values.iter().any(|value| starts.contains(value)))
                });
                from_subject
                    && graph.possible_ends(*step).is_some_and(|ends| ends.iter().any(|end| members.contains(end)))
            }
        };
        let relations = (0..graph.relations.len()).filter(|&relation| !graph.spec(relation).is_type());
        let steps: Vec<Step> = relations
            .flat_map(|relation| [false, true].map(|backwards| Step { relation, backwards }))
            .filter(links)
            .collect();
        let noun = types.last().map_or("", |&of_type| &graph.spec(of_type).name);
        match steps.as_slice() {
            [only] => Ok(*only),
            [] => {
                let fix = "put a relation's name after the number";
                error(Code::UnknownRelation, span, format!("no relation links this subject to a `{noun}`"), fix)
            }
            several => {
                let names: Vec<String> = several.iter().map(|&step| format!("`{}`", graph.step_name(step))).collect();
                let fix = format!("count {} instead", join_words(&names, "or"));
                error(Code::Ambiguous, span, format!("several relations link this subject to a `{noun}`"), fix)
            }
        }
    }
}
