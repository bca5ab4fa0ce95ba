//! The first pass: finds what a graph declares, whatever the order of its lines.
//!
//! There is no syntax for declaring. A triple declares if it stands at the top of its line and spells its subject out,
//! and the same triple is lowered later like any other. So this pass builds no formula: it settles which names exist,
//! who is of which type, and which values a relation may have, and hands that on as [`Declared`].

mod introduce;
mod near_misses;
mod open;
mod policy;
mod relations;
mod traits;
mod types;

use rustc_hash::FxHashSet;

use crate::diagnostic::Code;
use crate::graph::Graph;
use crate::graph::report::{Outcome, Reporter, error};
use crate::graph::sorts::definition_head;
use crate::graph::work::Work;
use crate::limits::Limits;
use crate::packs::schema::{Definition, Meaning, RelationSpec};
use crate::syntax::ast::{Choice, Expr, ExprKind, Statement, StatementKind, Word};
use crate::values::names::fold;

/// A triple that may declare: at the top of its line, outside `assume`, with a subject that is spelt out.
#[derive(Clone, Copy)]
struct Declaration<'s> {
    subject: &'s Expr,
    relation: &'s Word,
    object: &'s Expr,
    line: usize,
}

fn is_spelt_out(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Name(_) => true,
        ExprKind::List(_) | ExprKind::Range(..) | ExprKind::Each(_) => expr.children().into_iter().all(is_spelt_out),
        _ => expr.value().is_some(),
    }
}

fn declarations(statements: &[Statement]) -> Vec<Declaration<'_>> {
    let mut found = Vec::new();
    for statement in statements {
        let StatementKind::Claim(claim) = &statement.kind else { continue };
        for part in claim.conjuncts() {
            if let ExprKind::Triple(subject, relation, object) = &part.kind
                && is_spelt_out(subject)
            {
                found.push(Declaration { subject, relation, object, line: statement.line() });
            }
        }
    }
    found
}

impl Declaration<'_> {
    fn choice(&self) -> Option<(Choice, &Expr)> {
        match &self.object.kind {
            ExprKind::Choice(choice @ (Choice::One | Choice::AtMostOne | Choice::Any), set) if is_spelt_out(set) => {
                Some((*choice, set))
            }
            _ => None,
        }
    }

    fn is_over_a_relation(&self) -> bool {
        !["is_a", "ordered_by", "?"].contains(&self.relation.text.as_str())
    }
}

/// A graph with all its things, types, rows and facts, and no formula yet.
pub(super) struct Declared<'a> {
    pub graph: Graph,
    /// The lines that declare something, which stay in force while others are set aside.
    pub declaring_lines: FxHashSet<usize>,
    /// One size limit covers declaring and lowering together.
    pub work: Work<'a>,
}

struct Declarer<'a, 'r> {
    graph: Graph,
    declaring_lines: FxHashSet<usize>,
    /// Packs whose names are closed after all, since the graph declares their fallback relation.
    replaced_packs: Vec<usize>,
    work: Work<'a>,
    reporter: &'r mut Reporter<'a>,
}

pub(super) fn declare<'a>(
    statements: &[Statement],
    graph: Graph,
    limits: &'a Limits,
    reporter: &mut Reporter<'a>,
) -> Declared<'a> {
    let work = Work { limits, spent: 0 };
    let mut declarer =
        Declarer { graph, declaring_lines: FxHashSet::default(), replaced_packs: Vec::new(), work, reporter };
    declarer.run(statements);
    Declared { graph: declarer.graph, declaring_lines: declarer.declaring_lines, work: declarer.work }
}

impl Declarer<'_, '_> {
    fn run(&mut self, statements: &[Statement]) {
        for statement in statements {
            if let StatementKind::Define { head, body } = &statement.kind {
                let outcome = self.declare_definition(head, body);
                self.reporter.note(outcome);
            }
        }
        let all = declarations(statements);
        if self.graph.is_open_world() {
            return self.declare_open(statements, &all);
        }
        self.name_truths();
        self.declare_aliases(&all);
        self.declare_traits(statements, &all);
        self.declare_types(&all);
        self.replace_fallbacks(&all);
        self.introduce_names(statements);
        all.iter().filter(|triple| is_spelt_out(triple.object)).for_each(|declaration| self.admit_ends(declaration));

        // `r_of` declares a relation of its own only where no line declares `r`.
        let choices = all.iter().filter(|triple| triple.is_over_a_relation() && triple.choice().is_some());
        let (backward, forward): (Vec<&Declaration>, Vec<_>) =
            choices.partition(|triple| fold(&triple.relation.text).ends_with("_of"));
        for declaration in forward.into_iter().chain(backward) {
            let outcome = self.declare_choice(declaration);
            self.reporter.note(outcome);
        }
        for declaration in all.iter().filter(|triple| triple.is_over_a_relation() && is_spelt_out(triple.object)) {
            let outcome = self.declare_fact(declaration);
            self.reporter.note(outcome);
        }
        for declaration in &all {
            let outcome = self.check_traits_are_settled(declaration);
            self.reporter.note(outcome);
        }
        let outcome = self.declare_fields(&all);
        self.reporter.note(outcome);
        self.classify_relations(statements);
    }

    fn declare_definition(&mut self, head: &Expr, body: &Expr) -> Outcome<()> {
        let (name, kind, parameters) = definition_head(head)?;
        let holder = self.graph.find_named(name, kind);
        if let Some(holder) = holder.filter(|&holder| self.graph.spec(holder).gives_way) {
            std::sync::Arc::make_mut(&mut self.graph.relations[holder].spec).give_up(name);
        } else if let Some(holder) = holder.map(|holder| self.graph.spec(holder)) {
            let by = holder
                .pack
                .map_or("another line".to_owned(), |pack| format!("the pack `{}`", self.graph.schema.packs[pack].name));
            let fix = "remove this line, or choose another name";
            return error(Code::Redefined, head.span, format!("`{name}` is already defined by {by}"), fix);
        }
        let meaning = Meaning::Defined(vec![Definition { parameters, body: body.clone(), origin: None }]);
        self.graph.new_relation(RelationSpec { meaning, ..RelationSpec::named(name, kind) });
        Ok(())
    }

    /// Makes the names that alias edges join one thing, known by the first of them.
    fn declare_aliases(&mut self, all: &[Declaration]) {
        let Some(alias) = self.graph.alias_relation() else { return };
        let mut lists = Vec::new();
        for declaration in all {
            if self.graph.relation_names.step(&declaration.relation.text).is_some_and(|step| step.relation == alias) {
                let mut aliases = Vec::new();
                for end in [declaration.subject, declaration.object] {
                    end.walk(&mut |expr| aliases.extend(expr.as_name()));
                }
                lists.push(aliases);
            }
        }
        self.graph.join_names(lists);
    }
}
