//! Lowers triples: edges, types, choices and orders.

use super::formulas::how_many;
use super::{Context, Lowerer};
use crate::diagnostic::{Code, Span};
use crate::english::cardinal;
use crate::graph::ir::{Formula, Noun, Set, Tally, Term};
use crate::graph::naming::Is;
use crate::graph::report::{Outcome, error};
use crate::graph::sorts::{excerpt, items, mismatch};
use crate::graph::written::{Link, Usage};
use crate::graph::{Domain, Relation};
use crate::packs::COUNTED_TYPES;
use crate::packs::schema::Meaning;
use crate::syntax::ast::{Choice, Comparison, Expr, ExprKind, Word};
use crate::values::{RelationId, Step};

impl Lowerer<'_, '_> {
    pub(super) fn triple(&mut self, subject: &Expr, relation: &Word, object: &Expr, span: Span) -> Outcome<Formula> {
        let is_declared = self.graph.relation_names.get(&relation.text).is_some();
        match (relation.text.as_str(), &object.kind, self.graph.reading_of_is(object)) {
            (verb, ExprKind::Quantity { bound, amount, nouns }, _) => {
                self.counted(subject, verb == "share", *bound, amount, nouns, span)
            }
            ("has", ..) if !is_declared => self.not_a_count(subject, object),
            ("?", ..) => {
                let message = "a `?` stands only in the one triple after `ask`";
                let fix = "name the relation";
                error(Code::TypeMismatch, relation.span, message, fix)
            }
            ("is_a", ..) => self.for_each(subject, &mut |this, member| this.of_types(member, object)),
            ("is", _, Some(Is::OfType(of_type))) => {
                self.for_each(subject, &mut |this, member| this.membership(member, of_type, span))
            }
            ("is", _, Some(reading)) => self.property(subject, reading),
            ("ordered_by", ..) => self.ordered(subject, object),
            (_, ExprKind::Choice(choice, set), _) => {
                let step = self.step(relation)?;
                let (choice, set) = (self.meant_choice(*choice, step, set)?, self.set(set)?);
                self.for_each(subject, &mut |this, subject| this.choice(subject, step, choice, &set, span))
            }
            _ => {
                let step = self.step(relation)?;
                self.check_ends(step, subject, object)?;
                self.for_each(subject, &mut |this, from| {
                    this.for_each(object, &mut |this, to| {
                        this.note_edge(&from, step, &to, span);
                        this.edge(from.clone(), step, to, span)
                    })
                })
            }
        }
    }

    /// A line says `any of` to allow every subset. In a condition, English means "at least one of" by it.
    fn meant_choice(&self, choice: Choice, step: Step, set: &Expr) -> Outcome<Choice> {
        let is_in_pack =
            self.in_pack_rule() || self.context.expanding.iter().any(|&id| self.graph.spec(id).pack.is_some());
        if choice != Choice::Any || self.context.usage == Usage::Stated || is_in_pack {
            return Ok(choice);
        }
        if self.is_functional(step) {
            return Ok(Choice::AtLeastOne);
        }
        let (name, set_text) = (&self.graph.spec(step.relation).name, excerpt(set));
        let fix = format!(
            "write `at least one of {set_text}`, or for no value outside them, all(v in SUBJECT.{name}: v in {set_text})"
        );
        error(Code::Ambiguous, set.span, "in a condition, `any of` may mean some of these, or none but these", fix)
    }

    fn not_a_count<T>(&self, subject: &Expr, object: &Expr) -> Outcome<T> {
        let noun = excerpt(object);
        let fix = format!(
            "write ({subject}, has, 1 {noun}) for exactly one, ({subject}, has, at least 1 {noun}) for one or more, or ({subject}, RELATION, {noun}) for an edge"
        );
        error(Code::Ambiguous, object.span, "`has` needs a number and a noun", fix)
    }

    /// Refuses a number where a pack's relation links things, and the reverse.
    fn check_ends(&self, step: Step, from: &Expr, to: &Expr) -> Outcome<()> {
        let spec = self.graph.spec(step.relation);
        let (subject, object) = step.orient(from, to);
        if spec.is_numeric() {
            let mut values = items(object).iter().filter_map(|item| {
                let named = || {
                    self.find_value(item.as_name()?).or_else(|| self.graph.spelt_term(&[], item.as_name()?))?.constant()
                };
                Some((item, self.graph.as_amount(item.value().or_else(named)?)))
            });
            let Some((item, _)) = values.find(|&(_, value)| !spec.amounts.contains(value)) else { return Ok(()) };
            let message = format!("`{}` takes {}, not `{item}`", spec.name, spec.amounts.noun());
            return error(Code::TypeMismatch, item.span, message, format!("write {}", spec.amounts.example()));
        }
        let amount = match &object.kind {
            ExprKind::Number(number) => Some(*number),
            ExprKind::Name(name) if self.find_value(name).is_none() => name.split(' ').next().and_then(cardinal),
            _ => None,
        };
        let Some(amount) = amount.filter(|_| !spec.chains().is_empty()) else { return Ok(()) };
        let fix = format!("write ({subject}, has, {amount} {})", spec.plural);
        error(Code::TypeMismatch, object.span, format!("`{}` links individuals, not numbers", spec.name), fix)
    }

    fn note_edge(&mut self, from: &Term, step: Step, to: &Term, span: Span) {
        self.warn_if_outside(step, from.constant(), to.constant(), span);
        if self.is_on_its_line() {
            let (subject, object) = step.orient(from, to);
            let Context { usage, line, .. } = self.context;
            self.graph.written.link(subject, object, Link { relation: step.relation, usage, line, span: Some(span) });
        }
    }

    pub(super) fn edge(&mut self, from: Term, step: Step, to: Term, span: Span) -> Outcome<Formula> {
        let (subject, mut object) = step.orient(from, to);
        let spec = self.graph.spec(step.relation);
        let field = self.graph.schema.fields.get(&step.relation);
        let takes_amounts =
            spec.is_numeric() || field.is_some_and(|field| spec.range.is_none() && field.names().is_empty());
        if let Some(value) = object.constant().filter(|_| takes_amounts) {
            object = Term::Constant(self.graph.as_amount(value));
        }
        let amount = object.constant().and_then(|value| self.graph.plainly(value));
        if let Some(&spelling) = amount.and_then(|amount| self.graph.spellings.get(&(step.relation, amount))) {
            object = Term::Constant(spelling);
        }
        let forwards = Step::forwards(step.relation);
        match (&spec.meaning, &object) {
            (Meaning::Defined(_), _) => self.expand(step.relation, &[subject, object], span),
            _ if self.graph.is_computed(step.relation) => {
                Ok(Formula::Compare(Comparison::Equal, Term::Path(subject.into(), forwards), object))
            }
            // In `(Ann, day, Bo.day + 1)` the sum stands for the day at that place.
            (_, Term::Arithmetic(..)) if self.is_functional(forwards) => {
                Ok(Formula::Compare(Comparison::Equal, Term::Path(subject.into(), forwards), object))
            }
            _ if field.is_none() && self.has_other_spellings(step.relation, &object) => {
                Ok(Formula::In { member: object, set: Set::Neighbours(subject.into(), forwards), by_place: true })
            }
            _ => Ok(Formula::Edge(subject, step.relation, object)),
        }
    }

    /// Whether an edge may hold under another spelling of its object, as `9:00` for `9am`.
    fn has_other_spellings(&self, relation: RelationId, object: &Term) -> bool {
        let Relation { spec, rows, .. } = &self.graph.relations[relation];
        let is_a_fact = self.context.usage == Usage::Stated && self.context.declares && rows.is_empty();
        let is_amount = object.constant().is_none_or(|value| self.graph.is_measured(value));
        let has_names = self.graph.spelt_relations.contains(&relation)
            || object.constant().is_some_and(|value| self.graph.is_spelt(value));
        spec.is_listed() && !is_a_fact && is_amount && has_names
    }

    fn of_types(&mut self, member: Term, types: &Expr) -> Outcome<Formula> {
        let each = |this: &mut Self, items: Vec<&Expr>| {
            items.into_iter().map(|item| this.of_types(member.clone(), item)).collect::<Outcome<Vec<_>>>()
        };
        match &types.kind {
            ExprKind::Name(name) => {
                let is_new =
                    self.graph.schema.open_types && !self.in_pack_rule() && self.graph.find_type(name).is_none();
                let of_type = if is_new { self.graph.new_type(name) } else { self.type_named(name, types.span)? };
                self.membership(member.clone(), of_type, types.span)
            }
            ExprKind::List(_) => each(self, types.children()).map(Formula::all_of),
            ExprKind::Or(_) => each(self, types.children()).map(Formula::any_of),
            ExprKind::Not(inner) => Ok(self.of_types(member.clone(), inner)?.negated()),
            ExprKind::Choice(choice, list) if matches!(list.kind, ExprKind::List(_)) => {
                how_many(*choice, each(self, list.children())?).map_or_else(|| mismatch(types, "a type's name"), Ok)
            }
            _ => mismatch(types, "a type's name"),
        }
    }

    /// `(position, is, distinct)`, or the same of types that unnamed individuals can have.
    fn property(&mut self, subject: &Expr, reading: Is) -> Outcome<Formula> {
        let items = items(subject);
        let as_trait = |item: &Expr| {
            self.graph.find_type(item.as_name()?).filter(|&id| matches!(self.graph.spec(id).meaning, Meaning::Trait))
        };
        let traits = match subject.as_name() {
            Some(COUNTED_TYPES) if self.in_pack_rule() => Some(self.counted_types()),
            _ => items.iter().map(as_trait).collect(),
        };
        match (traits, reading) {
            (Some(traits), _) if traits.is_empty() => return Ok(Formula::Constant(true)),
            (Some(traits), Is::Distinct) => return Ok(Formula::Exclusive(traits)),
            (Some(traits), _) => return Ok(Formula::Exhaustive(traits)),
            (None, Is::Complete) => {
                let message = "only a list of types that counts filter by can be complete";
                let fix = "add `use groups`";
                return error(Code::TypeMismatch, subject.span, message, fix);
            }
            (None, _) => {}
        }
        let distinct = |this: &mut Self, item: &Expr| {
            let (name, step) = this.named_step(item)?;
            if step.backwards || !this.graph.spec(step.relation).is_stored() || this.graph.is_computed(step.relation) {
                let message = format!("`{name}` is not a declared relation, so it cannot be distinct");
                let fix = "count its edges instead";
                return error(Code::TypeMismatch, item.span, message, fix);
            }
            Ok(Formula::Distinct(step.relation))
        };
        items.iter().map(|item| distinct(self, item)).collect::<Outcome<_>>().map(Formula::all_of)
    }

    fn counted_types(&self) -> Vec<RelationId> {
        let counted = self.graph.written.counts.iter().flat_map(|count| &count.nouns).flat_map(|noun| &noun.types);
        let declared: indexmap::IndexSet<RelationId> =
            counted.copied().filter(|&id| self.graph.spec(id).pack.is_none()).collect();
        declared.into_iter().filter(|&id| matches!(self.graph.spec(id).meaning, Meaning::Trait)).collect()
    }

    fn named_step<'e>(&mut self, expr: &'e Expr) -> Outcome<(&'e str, Step)> {
        let Some(name) = expr.as_name() else { return mismatch(expr, "a relation's name") };
        Ok((name, self.step(&Word { text: name.to_owned(), span: expr.span })?))
    }

    fn ordered(&mut self, subject: &Expr, relation: &Expr) -> Outcome<Formula> {
        let step = self.named_step(relation)?.1;
        let members = match &subject.kind {
            ExprKind::List(items) => items.iter().map(|item| self.term(item)).collect::<Outcome<Vec<_>>>()?,
            _ => {
                let set = self.set(subject)?;
                let listed = self.work.listed(&self.graph, &set, subject.span)?;
                let Some(values) = listed else { return mismatch(subject, "a list in a fixed order") };
                values.into_iter().map(Term::Constant).collect()
            }
        };
        let values =
            members.into_iter().map(|member| self.path(member, step, subject.span)).collect::<Outcome<Vec<_>>>()?;
        let rises = values.windows(2).map(|pair| Formula::Compare(Comparison::Less, pair[0].clone(), pair[1].clone()));
        Ok(Formula::all_of(rises.collect()))
    }

    /// The named values that a step leads to.
    pub(super) fn neighbours(&mut self, from: Term, step: Step, span: Span) -> Outcome<Set> {
        let spec = self.graph.spec(step.relation);
        let is_computed = self.graph.is_computed(step.relation);
        if is_computed && !step.backwards {
            return Ok(Set::Single(Term::Path(from.into(), step).into()));
        }
        if !is_computed && !matches!(spec.meaning, Meaning::Defined(_)) {
            return Ok(Set::Neighbours(from.into(), step));
        }
        let candidates = self.candidates(step.orient(spec.domain, spec.range).1);
        self.filter(candidates, |this, to| this.edge(from, step, to, span))
    }

    fn choice(&mut self, subject: Term, step: Step, choice: Choice, set: &Set, span: Span) -> Outcome<Formula> {
        self.work.spend(8, span)?;
        self.warn_of_choice(&subject, step, choice, set, span);
        let present = subject.constant().is_none().then(|| Formula::Present(subject.clone()));
        let by_place = self.graph.spelt_relations.contains(&step.relation)
            || matches!(set, Set::Values(values) if values.iter().any(|&value| self.graph.is_spelt(value)));
        let within = |member: Term| Formula::In { member, set: set.clone(), by_place };
        let mut parts: Vec<Formula> = present.into_iter().collect();
        let spec = self.graph.spec(step.relation);
        let rows = &self.graph.relations[step.relation].rows;
        let is_wide = subject
            .constant()
            .and_then(|subject| rows.get(&subject))
            .is_some_and(|row| matches!(row.domain, Domain::Steps(_)));
        let has_one_value = is_wide
            || self.graph.schema.fields.contains_key(&step.relation)
            || matches!(spec.meaning, Meaning::Attribute { .. })
            || (self.is_functional(step) && spec.pack.is_none());
        if has_one_value && !step.backwards && choice != Choice::Only {
            let value = Term::Path(subject.into(), step);
            parts.push(match choice {
                Choice::One | Choice::AtLeastOne => within(value),
                Choice::None => within(value).negated(),
                _ => Formula::Or(vec![Formula::Present(value.clone()).negated(), within(value)]),
            });
            return Ok(Formula::all_of(parts));
        }

        let (binder, edge) =
            self.with_member(set.clone(), |this, member| this.edge(subject.clone(), step, member, span))?;
        let inside = self.how_many_pass(binder.clone(), edge.clone());
        let amount = |comparison, amount| Formula::Compare(comparison, inside.clone(), Term::number(amount));
        parts.extend(match choice {
            Choice::One => Some(amount(Comparison::Equal, 1)),
            Choice::AtMostOne => Some(amount(Comparison::AtMost, 1)),
            Choice::AtLeastOne => Some(amount(Comparison::AtLeast, 1)),
            Choice::None => Some(amount(Comparison::Equal, 0)),
            Choice::Only => Some(self.all(vec![binder], edge)),
            Choice::Any => None,
        });
        if matches!(choice, Choice::None | Choice::AtLeastOne) {
            return Ok(Formula::all_of(parts));
        }
        parts.push(if self.graph.spec(step.relation).counts_unnamed() {
            let all = Tally { subjects: vec![subject], nouns: vec![Noun { step, types: Vec::new() }] };
            Formula::Compare(Comparison::Equal, Term::Tally(all), inside)
        } else {
            let values = self.neighbours(subject, step, span)?;
            let (binder, body) = self.with_member(values, |_, value| Ok(within(value)))?;
            Formula::All(vec![binder], body.into())
        });
        Ok(Formula::all_of(parts))
    }
}
