//! Declares the names that need no declaration, because they stand in triples of a pack with open names.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::Declarer;
use crate::diagnostic::{Code, Span};
use crate::english::cardinal;
use crate::packs::schema::Meaning;
use crate::syntax::ast::{Expr, ExprKind, Statement, StatementKind, Word};
use crate::values::names::{fold, singulars};
use crate::values::{RelationId, Step};

/// One walk over the statements.
struct Walk {
    variables: Vec<String>,
    /// The names that this pass declared, each with where it first stands.
    introduced: IndexMap<String, Span>,
}

impl Declarer<'_, '_> {
    pub(super) fn introduce_names(&mut self, statements: &[Statement]) {
        if !self.graph.schema.packs.iter().any(|pack| pack.file.open_names) {
            return;
        }
        let mut walk = Walk { variables: Vec::new(), introduced: IndexMap::new() };
        let (question, stated): (Vec<&Statement>, Vec<&Statement>) =
            statements.iter().partition(|statement| statement.is_question());
        let mut stated_names = FxHashSet::default();
        for statement in stated.iter().chain(&question) {
            walk.variables.clear();
            if let StatementKind::Define { head, .. } = &statement.kind {
                walk.variables.extend(head.children().into_iter().filter_map(Expr::as_name).map(str::to_owned));
            }
            let Some(expr) = statement.expr() else { continue };
            self.introduce_in(expr, &mut walk);
            if !statement.is_question() {
                expr.walk(&mut |inner| stated_names.extend(inner.as_name()));
            }
        }
        let known: FxHashSet<String> = stated_names.iter().map(|name| fold(name)).collect();
        let mut stated_names: Vec<&str> = stated_names.into_iter().collect();
        stated_names.sort_unstable();
        for (name, span) in walk.introduced.iter().filter(|(name, _)| !known.contains(&fold(name))) {
            let nearest = crate::text::nearest(name, stated_names.iter().copied());
            let fix = nearest.map_or(format!("add the lines that say who or what {name} is"), |nearest| {
                format!("write `{nearest}`")
            });
            self.reporter.add(Code::NameOnlyInQuestion, *span, format!("only the question mentions `{name}`"), fix);
        }
    }

    fn is_open(&self, relation: RelationId) -> bool {
        let schema = &self.graph.schema;
        let spec = self.graph.spec(relation);
        matches!(spec.meaning, Meaning::Trait)
            || spec.pack.is_some_and(|pack| schema.packs[pack].file.open_names && !self.replaced_packs.contains(&pack))
    }

    fn open_step(&self, name: &str) -> Option<Step> {
        self.graph.relation_names.step(name).filter(|step| self.is_open(step.relation))
    }

    fn introduce_in(&mut self, expr: &Expr, walk: &mut Walk) {
        let outer = walk.variables.len();
        match &expr.kind {
            ExprKind::Quantified(_, binders, _) => {
                walk.variables.extend(binders.iter().map(|(variable, _)| variable.text.clone()))
            }
            ExprKind::Path(subject, relation) => self.introduce_ends(subject, &relation.text, None, walk),
            ExprKind::Triple(subject, relation, object) => match (relation.text.as_str(), &object.kind) {
                ("is_a" | "is", ExprKind::Name(name)) => {
                    if let Some(of_type) = self.graph.type_names.get(name).filter(|&of_type| self.is_open(of_type)) {
                        self.introduce(subject, self.graph.spec(of_type).domain, walk);
                    }
                }
                (_, ExprKind::Quantity { nouns, .. }) => {
                    nouns.iter().for_each(|noun| self.introduce_counted(subject, noun, walk))
                }
                ("?", _) if self.graph.schema.units.is_some() => {
                    let members = self.graph.schema.units.as_ref().map(|units| units.members);
                    [subject, object].into_iter().for_each(|end| self.introduce(end, members, walk));
                }
                (name, _) => self.introduce_ends(subject, name, Some(object), walk),
            },
            _ => {}
        }
        expr.children().into_iter().for_each(|child| self.introduce_in(child, walk));
        walk.variables.truncate(outer);
    }

    fn introduce_counted(&mut self, subject: &Expr, noun: &[Word], walk: &mut Walk) {
        let words: Vec<&str> = noun.iter().map(|word| word.text.as_str()).collect();
        let runs =
            (0..words.len().min(8)).flat_map(|start| (start + 1..=words.len().min(8)).map(move |end| start..end));
        let mut forms = runs.flat_map(|run| singulars(&words[run].join("_")));
        if let Some(name) = forms.find(|form| self.open_step(form).is_some()) {
            self.introduce_ends(subject, &name, None, walk);
        }
    }

    fn introduce_ends(&mut self, from: &Expr, relation: &str, to: Option<&Expr>, walk: &mut Walk) {
        let Some(step) = self.open_step(relation) else { return };
        let spec = self.graph.spec(step.relation);
        let ((domain, range), numeric) = (spec.inferred_ends(), spec.is_numeric());
        let (subject, object) = step.orient(Some(from), to);
        subject.into_iter().for_each(|subject| self.introduce(subject, domain, walk));
        object.filter(|_| !numeric).into_iter().for_each(|object| self.introduce(object, range, walk));
    }

    fn introduce(&mut self, expr: &Expr, of_type: Option<RelationId>, walk: &mut Walk) {
        match &expr.kind {
            ExprKind::Name(name) => {
                let is_variable = walk.variables.contains(name);
                let is_new = self.graph.thing_names.get(name).is_none();
                // `(Ann, sister, two)` is a count gone wrong, which lowering reports.
                let is_amount = name.split(' ').next().and_then(cardinal).is_some() && !self.graph.reads_documents();
                if is_variable || (is_new && is_amount && of_type.is_some()) {
                    return;
                }
                if is_new {
                    walk.introduced.entry(name.clone()).or_insert(expr.span);
                }
                let thing = self.graph.thing(name);
                self.admit(of_type, [thing], expr.span.line);
            }
            ExprKind::List(items) => items.iter().for_each(|item| self.introduce(item, of_type, walk)),
            ExprKind::Choice(_, set) | ExprKind::Each(set) if set.as_name().is_none() => {
                self.introduce(set, of_type, walk)
            }
            _ => {}
        }
    }
}
