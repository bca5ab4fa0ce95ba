//! Puts values, lines, terms and defaults into words.

use indexmap::IndexMap;

use super::paraphrase::Paraphrase;
use crate::graph::Graph;
use crate::graph::ir::{Set, Term};
use crate::graph::written::Referent;
use crate::packs::template;
use crate::solver::Session;
use crate::text::{join_words, shortened};
use crate::values::{Edge, Step, Value};
use crate::verdict::Reason;
use crate::verdict::decide::defaults::Assumption;

const LONGEST_QUOTE: usize = 200;

pub struct Wording<'g> {
    pub graph: &'g Graph,
    /// The unnamed individuals that paths stand for, each with its shortest path.
    pub unnamed: IndexMap<Value, &'g Referent>,
}

impl<'g> Wording<'g> {
    pub fn new(session: &Session<'g>) -> Self {
        let graph = session.graph();
        let mut unnamed = IndexMap::<Value, &Referent>::new();
        for referent in graph.written.links.node_weights().filter(|referent| !referent.steps.is_empty()) {
            if let Some(value) = session.identify(referent).filter(|&value| graph.is_unnamed(value)) {
                let shortest = unnamed.entry(value).or_insert(referent);
                *shortest = std::cmp::min_by_key(*shortest, referent, |path| path.steps.len());
            }
        }
        Self { graph, unnamed }
    }

    pub fn name(&self, value: Value) -> String {
        self.unnamed.get(&value).map_or_else(|| self.graph.name(value), |referent| self.graph.referent_name(referent))
    }

    /// The name or the path that stands for a value, if there is one.
    pub fn referent(&self, value: Value) -> Option<Referent> {
        if self.graph.is_unnamed(value) {
            self.unnamed.get(&value).copied().cloned()
        } else {
            Some(Referent::named(value))
        }
    }

    /// The name of what a pack's variable is bound to.
    pub fn variable(&self, name: &str, variables: &[String], values: &[Value]) -> Option<String> {
        variables.iter().position(|variable| variable == name).map(|index| self.name(values[index]))
    }

    pub fn assumption(&self, Assumption { default, alternative, values, lines, .. }: &Assumption) -> Reason {
        let name_of = |name: &str| self.variable(name, &default.variables, values);
        let plain = || Paraphrase { graph: self.graph, name_of: &name_of }.formula(&default.assumptions[*alternative]);
        let text = match &default.says {
            Some(says) if default.assumptions.len() == 1 => template::fill(says, name_of),
            Some(says) => format!("{}: {}", plain(), template::fill(says, name_of)),
            None => plain(),
        };
        Reason { text, lines: lines.clone() }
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

    pub fn statements(&self, line: usize) -> String {
        self.graph.statements_on(line).iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
    }

    /// "line 7, s3: (Sam, has, 1 son)".
    pub fn quote(&self, line: usize) -> String {
        let separator =
            if self.graph.statements_on(line).iter().all(|statement| statement.labels.is_empty()) { ":" } else { "," };
        format!("line {line}{separator} {}", shortened(&self.statements(line), LONGEST_QUOTE))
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
