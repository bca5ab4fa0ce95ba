//! Finds which of the graph's own types apply to unnamed individuals.
//!
//! A type is normally the list of names declared to be of it. A line that says it of someone who may have no name would
//! then force them to be on that list, so such a type becomes a trait instead, which anyone may have or lack.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Declaration, Declarer, is_spelt_out};
use crate::diagnostic::{Code, Span};
use crate::graph::Graph;
use crate::graph::report::{Outcome, error};
use crate::graph::sorts::{definition_head, is_stated, items};
use crate::packs::schema::Meaning;
use crate::syntax::ast::{Choice, Comparison, Expr, ExprKind, Function, Statement, StatementKind};
use crate::values::Value;
use crate::values::names::fold;

/// How a part bears on the truth of its line.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sense {
    Affirmed,
    Denied,
    Either,
}

impl Sense {
    fn flipped(self) -> Self {
        match self {
            Self::Affirmed => Self::Denied,
            Self::Denied => Self::Affirmed,
            Self::Either => Self::Either,
        }
    }
}

/// One walk over the statements.
struct Search<'s, 'g> {
    graph: &'g Graph,
    definitions: FxHashMap<String, (Vec<String>, &'s Expr)>,
    expanded: FxHashSet<(String, Sense)>,
    /// The types that some line declares.
    declared: FxHashSet<String>,
    /// The variables that may stand for someone unnamed.
    variables: Vec<String>,
    found: Vec<(&'s str, Span)>,
}

fn is_open_set(graph: &Graph, set: &Expr) -> bool {
    match &set.kind {
        ExprKind::Name(name) => graph.find_type(name).is_some_and(|id| {
            matches!(graph.spec(id).meaning, Meaning::Trait)
                || graph.schema.units.as_ref().is_some_and(|units| units.members == id)
        }),
        ExprKind::Path(_, word) => {
            graph.relation_names.step(&word.text).is_some_and(|step| graph.spec(step.relation).counts_unnamed())
        }
        ExprKind::Each(inner) => is_open_set(graph, inner),
        ExprKind::List(items) => items.iter().any(|item| may_be_unnamed(graph, item, &[])),
        ExprKind::Quantified(Function::List, binders, _) => binders.iter().any(|(_, set)| is_open_set(graph, set)),
        _ => false,
    }
}

fn may_be_unnamed(graph: &Graph, subject: &Expr, variables: &[String]) -> bool {
    match &subject.kind {
        ExprKind::Name(name) => variables.contains(name),
        ExprKind::List(items) => items.iter().any(|item| may_be_unnamed(graph, item, variables)),
        _ => is_open_set(graph, subject),
    }
}

impl<'s> Search<'s, '_> {
    fn read(&mut self, expr: &'s Expr, sense: Sense) {
        let outer = self.variables.len();
        match &expr.kind {
            ExprKind::Triple(subject, relation, object) => self.triple(subject, &relation.text, object, sense),
            ExprKind::In(member, set) if set.as_name().is_some() => self.triple(member, "is_a", set, sense),
            ExprKind::Not(inner) => self.read(inner, sense.flipped()),
            ExprKind::If(condition, then, None) => {
                self.read(condition, sense.flipped());
                self.read(then, sense);
            }
            ExprKind::Quantified(function, binders, body) => {
                let open = binders.iter().filter(|(_, set)| is_open_set(self.graph, set));
                self.variables.extend(open.map(|(variable, _)| variable.text.clone()));
                match function {
                    Function::All | Function::Some => self.read(body, sense),
                    Function::None => self.read(body, sense.flipped()),
                    _ => self.read(body, Sense::Either),
                }
            }
            ExprKind::And(parts) | ExprKind::Or(parts) => parts.iter().for_each(|part| self.read(part, sense)),
            _ => expr.children().into_iter().for_each(|child| self.read(child, Sense::Either)),
        }
        self.variables.truncate(outer);
    }

    fn triple(&mut self, subject: &'s Expr, relation: &str, object: &'s Expr, sense: Sense) {
        if let ExprKind::Quantity { bound, amount, nouns } = &object.kind {
            let is_a_ceiling = matches!(bound, Comparison::AtMost | Comparison::Less)
                || (*bound == Comparison::Equal && amount.kind == ExprKind::Number(0));
            let counts_unnamed = |word: &str| {
                let mut steps = crate::values::names::singulars(word).into_iter();
                steps.any(|form| {
                    self.graph
                        .relation_names
                        .step(&form)
                        .is_some_and(|step| self.graph.spec(step.relation).counts_unnamed())
                })
            };
            let words = || nouns.iter().flatten();
            let needs_some = sense != if is_a_ceiling { Sense::Affirmed } else { Sense::Denied };
            if needs_some && words().any(|word| counts_unnamed(&word.text)) {
                let types =
                    words().filter(|word| self.declared.contains(&fold(&word.text)) && !counts_unnamed(&word.text));
                self.found.extend(types.map(|word| (word.text.as_str(), word.span)));
            }
            return;
        }
        let is_open = |end: &Expr| may_be_unnamed(self.graph, end, &self.variables);
        match relation {
            "is_a" if is_open(subject) => self.types(object, sense),
            "is" if is_open(subject) && object.as_name().is_some_and(|name| self.declared.contains(&fold(name))) => {
                self.types(object, sense)
            }
            _ if is_open(subject) || is_open(object) => _ = self.expand(relation, sense),
            _ => {}
        }
    }

    fn types(&mut self, types: &'s Expr, sense: Sense) {
        match &types.kind {
            ExprKind::Name(name) => {
                if !self.expand(name, sense) && (sense != Sense::Denied || !self.declared.contains(&fold(name))) {
                    self.found.push((name, types.span));
                }
            }
            ExprKind::Not(inner) | ExprKind::Choice(Choice::None, inner) => self.types(inner, sense.flipped()),
            _ => types.children().into_iter().for_each(|child| self.types(child, sense)),
        }
    }

    /// Reads a definition as if it were said of unnamed individuals. Says whether there is one.
    fn expand(&mut self, name: &str, sense: Sense) -> bool {
        let Some((parameters, body)) = self.definitions.get(&fold(name)).cloned() else { return false };
        if self.expanded.insert((fold(name), sense)) {
            let outer = std::mem::replace(&mut self.variables, parameters);
            self.read(body, sense);
            self.variables = outer;
        }
        true
    }
}

/// The names of the sets that a declaration ranges over.
fn sets_of<'s>(declaration: &Declaration<'s>) -> Vec<&'s Expr> {
    let mut sets = Vec::new();
    for end in [declaration.subject, declaration.object] {
        end.walk(&mut |expr| {
            if let ExprKind::Each(set) | ExprKind::Choice(_, set) = &expr.kind
                && set.as_name().is_some()
            {
                sets.push(&**set);
            }
        });
    }
    sets
}

impl Declarer<'_, '_> {
    /// Whether it gives values to a relation that only names can have.
    fn lists_edges(&self, declaration: &Declaration) -> bool {
        let name = &declaration.relation.text;
        let spec = self.graph.relation_names.step(name).map(|step| self.graph.spec(step.relation));
        declaration.is_over_a_relation()
            && name != "is"
            && (declaration.choice().is_some() || is_spelt_out(declaration.object))
            && spec.is_none_or(|spec| spec.is_listed() || spec.is_fallback())
    }

    pub(super) fn declare_traits(&mut self, statements: &[Statement], all: &[Declaration]) {
        if self.graph.schema.units.is_none() || self.graph.schema.open_types {
            return;
        }
        let listing = all.iter().filter(|declaration| self.lists_edges(declaration));
        let lists: FxHashSet<String> = listing.flat_map(sets_of).filter_map(Expr::as_name).map(fold).collect();
        let memberships = all.iter().filter(|declaration| declaration.relation.text == "is_a");
        let declared: FxHashSet<String> =
            memberships.flat_map(|declaration| items(declaration.object)).filter_map(Expr::as_name).map(fold).collect();
        let mut definitions = FxHashMap::default();
        for statement in statements {
            if let StatementKind::Define { head, body } = &statement.kind
                && let Ok((name, _, parameters)) = definition_head(head)
            {
                definitions.insert(fold(name), (parameters, body));
            }
        }
        let stated = || statements.iter().filter(|statement| is_stated(statement)).filter_map(Statement::expr);
        // `each` of a new trait may open another type.
        loop {
            let (definitions, declared) = (definitions.clone(), declared.clone());
            let (expanded, variables, found) = Default::default();
            let mut search = Search { graph: &self.graph, definitions, expanded, declared, variables, found };
            stated().for_each(|expr| search.read(expr, Sense::Affirmed));
            let mut grew = false;
            for (name, span) in search.found {
                if self.graph.find_type(name).is_none() && !lists.contains(&fold(name)) {
                    self.warn_of_new_type(name, span);
                    self.graph.new_trait(name);
                    grew = true;
                }
            }
            if !grew {
                break;
            }
        }
        for part in stated().flat_map(Expr::conjuncts) {
            let outcome = self.refuse_unnamed_on_a_list(part, &lists);
            self.reporter.note(outcome);
        }
    }

    fn refuse_unnamed_on_a_list(&self, part: &Expr, lists: &FxHashSet<String>) -> Outcome<()> {
        let ExprKind::Triple(subject, relation, object) = &part.kind else { return Ok(()) };
        let is_a_list = |name: &&str| lists.contains(&fold(name)) && self.graph.find_type(name).is_none();
        match items(object).iter().filter_map(Expr::as_name).find(is_a_list) {
            Some(name) if relation.text == "is_a" && may_be_unnamed(&self.graph, subject, &[]) => {
                let message = format!(
                    "a relation is declared over `{name}`, so it is a list of names, and `{subject}` may have no name"
                );
                let fix =
                    format!("write names in its place; if it is someone on the list, write `{subject} in {name}`");
                error(Code::UnnamedIndividual, subject.span, message, fix)
            }
            _ => Ok(()),
        }
    }

    /// A relation declared over a trait covers those declared to have it, so every name's trait must be declared.
    pub(super) fn check_traits_are_settled(&self, declaration: &Declaration) -> Outcome<()> {
        let graph = &self.graph;
        let Some(units) = graph.schema.units.as_ref().filter(|_| self.lists_edges(declaration)) else { return Ok(()) };
        for set in sets_of(declaration) {
            let Some(id) = set.as_name().and_then(|name| graph.find_type(name)) else { continue };
            if !matches!(graph.spec(id).meaning, Meaning::Trait) {
                continue;
            }
            let partition = graph.schema.partitions.iter().find(|partition| partition.parts.contains(&id));
            let parts = partition.map_or(std::slice::from_ref(&id), |partition| &partition.parts);
            let is_settled = |member: &Value| parts.iter().any(|&part| graph.relations[part].members.contains(member));
            if let Some(&member) = graph.relations[units.members].members.iter().find(|member| !is_settled(member)) {
                let (name, relation) = (graph.name(member), &declaration.relation.text);
                let message =
                    format!("no line says whether {name} is `{set}`, so `{relation}` cannot be declared over it");
                return error(Code::UnnamedIndividual, set.span, message, "list those who are meant, as in [Ann, Bo]");
            }
        }
        Ok(())
    }
}
