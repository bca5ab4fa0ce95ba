//! Gathers a graph's diagnostics, and finds the likeliest fix for a name that is not known.

use std::cell::Cell;

use super::naming::Variables;
use super::{Domain, Graph};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::packs::Catalog;
use crate::packs::schema::Meaning;
use crate::syntax::ast::Statement;
use crate::syntax::quote;
use crate::text::{first_few, join_words};
use crate::values::names::{Names, singulars};
use crate::values::{RelationId, Value};

/// How many values a message lists before it says how many more there are.
const LISTED_VALUES: usize = 12;
/// How many spellings one graph's hints may compare. Each hint reads every name, which is quadratic in all.
const SPELLINGS_COMPARED: usize = 200_000;

impl Graph {
    pub fn list_names(&self, values: impl IntoIterator<Item = Value>, conjunction: &str) -> String {
        let names = first_few(values.into_iter().map(|value| self.name(value)), LISTED_VALUES);
        if names.is_empty() { "nothing".to_owned() } else { join_words(&names, conjunction) }
    }

    pub fn describe_domain(&self, domain: &Domain) -> String {
        match domain {
            Domain::Steps(steps) if steps.scale.per > 1 => {
                format!("{}, in steps of {}", steps.ends().join(" to "), steps.scale.amount(1))
            }
            Domain::Steps(steps) => steps.ends().join(" to "),
            Domain::Values(values) => self.list_names(values.iter().copied(), "or"),
        }
    }
}

pub(super) type Outcome<T> = Result<T, Box<Diagnostic>>;

pub(super) fn error<T>(code: Code, span: Span, message: impl Into<String>, fix: impl Into<String>) -> Outcome<T> {
    Err(Box::new(Diagnostic::new(code, message).at(span).with_fix(fix)))
}

pub(super) fn unknown_label(label: &str, span: Span, statements: &[Statement]) -> Diagnostic {
    let mut labels: Vec<&str> = statements.iter().flat_map(|statement| &statement.labels).map(String::as_str).collect();
    labels.dedup();
    let labels = first_few(labels.into_iter().map(str::to_owned), 20);
    let fix = if labels.is_empty() {
        "label the lines meant, as in `s3: …`".to_owned()
    } else {
        format!("the labels are {}", labels.join(", "))
    };
    Diagnostic::new(Code::UnknownLabel, format!("no line has the label `{label}`")).at(span).with_fix(fix)
}

/// How to write what a word of the language means, for a graph that takes the word for a relation.
fn form_meant_by(word: &str) -> Option<String> {
    let words = word.to_lowercase().replace('_', " ");
    Some(match words.trim_start_matches("has ") {
        choice @ ("any of" | "one of" | "at most one of" | "none of" | "only") => format!(
            "`{choice}` stands before a triple's object, as in (x, RELATION, {choice} [A, B]); for membership write x in [A, B]"
        ),
        "count" | "count of" | "number of" | "how many" => {
            "state a count as (x, has, 2 NOUNS), ask for one with `ask (x, has, ? NOUNS)`, or use count(x in TYPE: F)"
                .into()
        }
        function @ ("sum" | "min" | "max") => format!("write {function}(x in TYPE: x.RELATION)"),
        quantifier @ ("all" | "some" | "none" | "list") => format!("write {quantifier}(x in TYPE: F)"),
        _ => return None,
    })
}

pub(super) struct Reporter<'a> {
    pub diagnostics: Vec<Diagnostic>,
    /// All the packs, since a fix may name one that the graph does not use.
    packs: &'a Catalog,
    spellings_compared: Cell<usize>,
}

impl<'a> Reporter<'a> {
    pub fn new(packs: &'a Catalog, diagnostics: Vec<Diagnostic>) -> Self {
        Self { diagnostics, packs, spellings_compared: Cell::new(0) }
    }

    pub fn add(&mut self, code: Code, span: Span, message: impl Into<String>, fix: impl Into<String>) {
        self.diagnostics.push(Diagnostic::new(code, message).at(span).with_fix(fix));
    }

    /// The outcome's value, or else none, with its error noted.
    pub fn note<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        outcome.map_err(|diagnostic| self.diagnostics.push(*diagnostic)).ok()
    }

    pub fn suggest<'n, T: Copy>(&self, names: &'n Names<T>, name: &str) -> Option<&'n str> {
        self.spellings_compared.set(self.spellings_compared.get().saturating_add(names.len()));
        (self.spellings_compared.get() <= SPELLINGS_COMPARED).then(|| names.nearest(name)).flatten()
    }

    /// A pack that is not in use and gives this relation a meaning of its own.
    pub fn pack_defining(&self, graph: &Graph, name: &str) -> Option<String> {
        let unused = self.packs.names().filter(|pack| graph.schema.packs.iter().all(|used| used.name != *pack));
        let forms = singulars(name);
        let mut schemas =
            unused.filter_map(|pack| self.packs.schema(&[pack]).ok()).filter(|schema| schema.documents.is_none());
        schemas.find_map(|schema| {
            let step = forms.iter().find_map(|form| schema.relation_names.step(form))?;
            let spec = &schema.relations[step.relation];
            let pack = &schema.packs[spec.pack?].name;
            let is_plain_word = spec.is_fallback() || matches!(spec.meaning, Meaning::Seat(_));
            let is_in_use = graph.schema.packs.iter().any(|used| used.name == *pack);
            (!is_plain_word && !is_in_use).then(|| pack.clone())
        })
    }

    pub fn unknown_relation<T>(&self, graph: &Graph, name: &str, span: Span) -> Outcome<T> {
        if let Some(form) = form_meant_by(name) {
            return error(Code::UnknownRelation, span, format!("`{name}` is not a relation"), form);
        }
        let nearest =
            singulars(name).iter().find_map(|form| self.suggest(&graph.relation_names, form).map(str::to_owned));
        let fix = match (self.pack_defining(graph, name), nearest) {
            (Some(pack), _) => format!("add the line `use {pack}`"),
            (None, Some(nearest)) => format!("write `{nearest}`"),
            (None, None) => {
                format!("declare it with (each TYPE, {}, one of SET), or name a formula with `define`", quote(name))
            }
        };
        error(Code::UnknownRelation, span, format!("no line declares the relation `{name}`"), fix)
    }

    pub fn unknown_name<T>(&self, graph: &Graph, variables: &Variables, name: &str, span: Span) -> Outcome<T> {
        let variables = variables.iter().map(|(variable, _)| variable.as_str());
        let fix = if graph.type_names.get(name).is_some() {
            format!("`{name}` is a type: write `each {name}`, or all(x in {name}: …)")
        } else if graph.relation_names.get(name).is_some() {
            format!("`{name}` is a relation: say whose, as in x.{name}")
        } else if let Some(nearest) =
            self.suggest(&graph.thing_names, name).or_else(|| crate::text::nearest(name, variables))
        {
            format!("write `{}`", quote(nearest))
        } else {
            format!("declare it with ({}, is_a, TYPE)", quote(name))
        };
        error(Code::UnknownName, span, format!("no line declares `{name}`"), fix)
    }

    pub fn type_named(&self, graph: &Graph, name: &str, span: Span) -> Outcome<RelationId> {
        if let Some(found) = graph.find_type(name) {
            return Ok(found);
        }
        let fix = match self.suggest(&graph.type_names, name) {
            Some(nearest) => format!("write `{nearest}`"),
            None if graph.thing_names.get(name).is_some() => format!("for the one thing, write [{}]", quote(name)),
            None => format!("declare its members with ([A, B], is_a, {})", quote(name)),
        };
        error(Code::UnknownType, span, format!("no line declares the type `{name}`"), fix)
    }
}
