//! Errors and warnings about names, with the likeliest fix.

use super::compile::{Compiler, Outcome, error};
use super::{Domain, Graph};
use crate::diagnostic::{Code, Span};
use crate::packs::schema::Meaning;
use crate::syntax::ast::{Expr, ExprKind, Word};
use crate::syntax::quote;
use crate::text::join_words;
use crate::values::names::{Names, fold, singulars};
use crate::values::{RelationId, Step, Value};

/// How many values a message lists before it says how many more there are.
const LISTED_VALUES: usize = 12;
/// How many spellings one graph's hints may compare. Each hint reads every name, which is quadratic in all.
const SPELLINGS_COMPARED: usize = 200_000;

impl Graph {
    pub fn list_names(&self, values: impl IntoIterator<Item = Value>, conjunction: &str) -> String {
        let values: Vec<Value> = values.into_iter().collect();
        let mut names: Vec<String> = values.iter().take(LISTED_VALUES).map(|&value| self.name(value)).collect();
        names.extend((values.len() > LISTED_VALUES).then(|| format!("{} more", values.len() - LISTED_VALUES)));
        if names.is_empty() { "nothing".to_owned() } else { join_words(&names, conjunction) }
    }

    pub fn describe_domain(&self, domain: &Domain) -> String {
        match domain {
            Domain::Integers(low, high) => format!("{low} to {high}"),
            Domain::Values(values) => self.list_names(values.iter().copied(), "or"),
        }
    }
}

impl Compiler<'_> {
    fn suggest<'n, T: Copy>(&self, names: &'n Names<T>, name: &str) -> Option<&'n str> {
        self.spellings_compared.set(self.spellings_compared.get().saturating_add(names.len()));
        (self.spellings_compared.get() <= SPELLINGS_COMPARED).then(|| names.nearest(name)).flatten()
    }

    /// A pack that is not in use and gives this relation a meaning of its own.
    fn pack_defining(&self, name: &str) -> Option<String> {
        let unused = self.packs.names().filter(|pack| self.graph.schema.packs.iter().all(|used| used.name != *pack));
        let forms = singulars(name);
        let mut schemas =
            unused.filter_map(|pack| self.packs.schema(&[pack]).ok()).filter(|schema| schema.documents.is_none());
        schemas.find_map(|schema| {
            let step = forms.iter().find_map(|form| schema.relation_names.step(form))?;
            let spec = &schema.relations[step.relation];
            let pack = &schema.packs[spec.pack?].name;
            let is_plain_word = spec.is_fallback() || matches!(spec.meaning, Meaning::Seat(_));
            (!is_plain_word).then(|| pack.clone())
        })
    }

    pub(super) fn unknown_relation<T>(&self, name: &str, span: Span) -> Outcome<T> {
        let nearest =
            singulars(name).iter().find_map(|form| self.suggest(&self.graph.relation_names, form).map(str::to_owned));
        let fix = match (self.pack_defining(name), nearest) {
            (Some(pack), _) => format!("add the line `use {pack}`"),
            (None, Some(nearest)) => format!("write `{nearest}`"),
            (None, None) => {
                format!("declare it with (each TYPE, {}, one of SET), or name a formula with `define`", quote(name))
            }
        };
        error(Code::UnknownRelation, span, format!("no line declares the relation `{name}`"), fix)
    }

    pub(super) fn unknown_name<T>(&self, name: &str, span: Span) -> Outcome<T> {
        if self.in_pack_rule {
            let message = format!("the variable `{name}` is unsafe: no plain triple under `if` gives it a value");
            return error(
                Code::UnknownName,
                span,
                message,
                format!("add a triple such as ({name}, is_a, TYPE); read a solver's integer as x.relation"),
            );
        }
        let variables = self.scope.iter().map(|(variable, _)| variable.as_str());
        let fix = if self.graph.type_names.get(name).is_some() {
            format!("`{name}` is a type: write `each {name}`, or all(x in {name}: …)")
        } else if self.graph.relation_names.get(name).is_some() {
            format!("`{name}` is a relation: say whose, as in x.{name}")
        } else if let Some(nearest) =
            self.suggest(&self.graph.thing_names, name).or_else(|| crate::text::nearest(name, variables))
        {
            format!("write `{}`", quote(nearest))
        } else {
            format!("declare it with ({}, is_a, TYPE)", quote(name))
        };
        error(Code::UnknownName, span, format!("no line declares `{name}`"), fix)
    }

    /// Finds a type by its name or its plural.
    pub(super) fn find_type(&self, name: &str) -> Option<RelationId> {
        let by_plural =
            || self.graph.schema.types().find(|(_, spec)| fold(&spec.plural) == fold(name)).map(|(id, _)| id);
        self.graph
            .type_names
            .get(name)
            .or_else(|| singulars(name).iter().find_map(|form| self.graph.type_names.get(form)))
            .or_else(by_plural)
    }

    pub(super) fn type_named(&self, name: &str, span: Span) -> Outcome<RelationId> {
        if let Some(found) = self.find_type(name) {
            return Ok(found);
        }
        let fix = match self.suggest(&self.graph.type_names, name) {
            Some(nearest) => format!("write `{nearest}`"),
            None if self.graph.thing_names.get(name).is_some() => format!("for the one thing, write [{}]", quote(name)),
            None => format!("declare its members with ([A, B], is_a, {})", quote(name)),
        };
        error(Code::UnknownType, span, format!("no line declares the type `{name}`"), fix)
    }

    pub(super) fn warn_of_new_type(&mut self, name: &str, span: Span) {
        let meant = self.graph.schema.types().find(|(_, spec)| {
            spec.words.contains(&fold(name)) || crate::text::nearest(name, [spec.name.as_str()]).is_some()
        });
        if let Some(meant) = meant.map(|(_, spec)| spec.name.clone()) {
            self.warn(
                Code::NearMiss,
                span,
                format!("`{name}` is a new type, and says nothing about being {meant}"),
                format!("write `{meant}`"),
            );
        }
    }

    pub(super) fn warn_of_new_subject(&mut self, subject: &Expr) {
        let Some(name) = subject.as_name().filter(|name| self.graph.thing_names.get(name).is_none()) else { return };
        let meant = match self.find_type(name) {
            Some(of_type) => Some(format!("each {}", self.graph.spec(of_type).name)),
            None if name.len() > 3 && !name.ends_with(|last: char| last.is_ascii_digit()) => {
                self.suggest(&self.graph.thing_names, name).map(quote)
            }
            None => None,
        };
        if let Some(meant) = meant {
            self.warn(
                Code::NearMiss,
                subject.span,
                format!("this line declares one new thing, called `{name}`"),
                format!("write `{meant}`"),
            );
        }
    }

    pub(super) fn warn_of_new_relation(&mut self, name: &Word, subject: &Expr, object: &Expr) {
        let text = &name.text;
        let bare = fold(text).trim_start_matches("has_").trim_end_matches("_of").to_owned();
        let by_plural = singulars(&bare).into_iter().find(|form| self.graph.relation_names.get(form).is_some());
        let is_numbered = bare.ends_with(|last: char| last.is_ascii_digit());
        let is_close = |nearest: &&str| {
            !is_numbered && (!self.graph.reads_documents() || strsim::osa_distance(nearest, &bare) == 1)
        };
        let nearest =
            by_plural.or_else(|| self.suggest(&self.graph.relation_names, &bare).filter(is_close).map(str::to_owned));
        let pack_type = object.as_name().and_then(|name| self.graph.schema.type_names.get(name));
        let fix = match nearest {
            Some(nearest) => match (&object.kind, self.graph.relation_names.get(&nearest)) {
                (ExprKind::Number(amount), Some(step)) if self.graph.spec(step.relation).counts_unnamed() => {
                    format!("write ({subject}, has, {amount} {text})")
                }
                _ => format!("write `{nearest}`"),
            },
            None if pack_type.is_some() => format!("write ({subject}, is_a, {object})"),
            None if self.graph.reads_documents() => return,
            None => match self.pack_defining(text) {
                Some(pack) => format!("add the line `use {pack}` for its usual meaning"),
                None if self.graph.schema.units.is_some()
                    && object.as_name().is_some_and(|name| self.graph.thing_names.get(name).is_some()) =>
                {
                    "say it with the pack's relations, through others if need be".to_owned()
                }
                None => return,
            },
        };
        self.warn(
            Code::NearMiss,
            name.span,
            format!("`{text}` becomes a new relation, which no other is tied to"),
            fix,
        );
    }

    /// Warns of an edge that is false in every world, only because of what was declared.
    pub(super) fn warn_if_outside(&mut self, step: Step, subject: Option<Value>, object: Option<Value>, span: Span) {
        let (subject, object) = step.orient(subject, object);
        let graph = &self.graph;
        let relation = &graph.relations[step.relation];
        let Some((_, first)) = relation.rows.first().filter(|_| !self.quiet && relation.spec.pack.is_none()) else {
            return;
        };
        let name = &relation.spec.name;
        let (message, row) = match (subject.map(|subject| (subject, relation.rows.get(&subject))), object) {
            (Some((subject, None)), _) => {
                let backwards = object
                    .is_some_and(|object| relation.rows.get(&object).is_some_and(|row| row.domain.contains(subject)));
                let message =
                    format!("{} has no {name}, since line {} does not cover it", graph.name(subject), first.line);
                let fix = if backwards {
                    "swap the subject and the object"
                } else {
                    "correct the name, or widen the declaration"
                };
                return self.warn(Code::OutOfRange, span, message, fix);
            }
            (Some((subject, Some(row))), Some(object)) if !row.domain.contains(object) => {
                (format!("{}'s {name} can never be {}", graph.name(subject), graph.name(object)), row)
            }
            (None, Some(object)) if relation.rows.values().all(|row| !row.domain.contains(object)) => {
                (format!("no {name} can be {}", graph.name(object)), first)
            }
            _ => return,
        };
        let message = format!("{message}: line {} allows {}", row.line, graph.describe_domain(&row.domain));
        self.warn(Code::OutOfRange, span, message, "correct the value, or widen the declaration");
    }
}
