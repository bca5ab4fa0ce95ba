//! The second pass: turns each statement into the formulas, terms and sets of [`ir`](super::ir).
//!
//! It starts from what is [`Declared`], so a line means the same wherever it stands. Names become ids, definitions are
//! expanded, and lists and `each` become conjunctions. An error ends only its own statement: each starts from a fresh
//! [`Context`], and nothing else needs undoing.

mod answers;
mod counts;
mod crowds;
mod definitions;
mod formulas;
mod open;
mod policy;
mod question;
mod sets;
mod terms;
mod triples;
mod warnings;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::answers::truth_named;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::graph::declare::Declared;
use crate::graph::ir::{Formula, Slot, Term};
use crate::graph::report::{Outcome, Reporter};
use crate::graph::work::Work;
use crate::graph::written::Usage;
use crate::graph::{Claim, Graph};
use crate::limits::Limits;
use crate::packs::PackError;
use crate::syntax::ast::{Statement, StatementKind};
use crate::values::RelationId;

struct Lowerer<'a, 'r> {
    graph: Graph,
    context: Context,
    /// How many modals have an id.
    modals: usize,
    /// The variables that may stand for someone unnamed.
    open_slots: FxHashSet<Slot>,
    work: Work<'a>,
    reporter: &'r mut Reporter<'a>,
}

/// Where in one statement lowering has got to.
#[derive(Default)]
struct Context {
    line: usize,
    usage: Usage,
    /// The line declares something.
    declares: bool,
    source: Source,
    /// Variables and parameters, innermost last.
    variables: Vec<(String, Term)>,
    bound_slots: Vec<Slot>,
    /// The definitions being expanded, outermost first.
    expanding: Vec<RelationId>,
    depth: usize,
}

/// Whose text is being lowered, from the nearest to the line to the furthest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    #[default]
    Line,
    Definition,
    /// A violation or a default, which cannot bring in new names.
    PackRule,
}

/// The whole graph, and the first fault in its packs' formulas.
pub(super) fn lower<'a>(
    statements: &[Statement],
    declared: Declared<'a>,
    reporter: &mut Reporter<'a>,
) -> (Graph, Option<PackError>) {
    let Declared { graph, declaring_lines, work } = declared;
    let mut lowerer =
        Lowerer { graph, context: Context::default(), modals: 0, open_slots: FxHashSet::default(), work, reporter };
    lowerer.lower_claims(statements, &declaring_lines);
    lowerer.lower_question(statements);
    let pack_fault = lowerer.lower_rulings().and_then(|()| lowerer.lower_pack_formulas()).err();
    if lowerer.graph.is_open_world() {
        lowerer.finish_open_world(statements);
    }
    (lowerer.graph, pack_fault)
}

/// Lowers every formula of the packs in a graph that has no lines. Also gives each defined relation's, over slots 0 and 1.
pub(super) fn lower_packs<'a>(
    graph: Graph,
    limits: &'a Limits,
    reporter: &mut Reporter<'a>,
) -> Result<(Graph, FxHashMap<RelationId, Formula>), PackError> {
    let work = Work { limits, spent: 0 };
    let mut lowerer =
        Lowerer { graph, context: Context::default(), modals: 0, open_slots: FxHashSet::default(), work, reporter };
    lowerer.check_pack_definitions()?;
    lowerer.lower_rulings()?;
    lowerer.lower_pack_formulas()?;
    let definitions = lowerer.lower_pack_definitions()?;
    Ok((lowerer.graph, definitions))
}

impl Lowerer<'_, '_> {
    fn lower_claims(&mut self, statements: &[Statement], declaring_lines: &FxHashSet<usize>) {
        for statement in statements {
            let line = statement.line();
            let declares = declaring_lines.contains(&line);
            self.context = Context { line, usage: Usage::Stated, declares, ..Context::default() };
            let outcome = match &statement.kind {
                StatementKind::Claim(expr) | StatementKind::Assume(expr) => self.formula(expr).map(|formula| {
                    let earlier = self.graph.claims.pop_if(|claim| claim.line == line).map(|claim| claim.formula);
                    let formula = Formula::all_of(earlier.into_iter().chain([formula]).collect());
                    self.graph.claims.push(Claim { line, formula, declares });
                }),
                StatementKind::Define { head, body } => self.check_definition(head, body),
                _ => Ok(()),
            };
            self.reporter.note(outcome);
        }
    }

    /// Runs one level of lowering, bounding the depth that definitions add.
    fn nested<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.work.spend(4, span)?;
        if self.context.depth > 2 * self.work.limits.nesting_bound() {
            let message =
                format!("definitions nest deeper than the limit `nesting`, {}", self.work.limits.nesting_bound());
            return Err(Diagnostic::new(Code::LimitNesting, message).at(span).into());
        }
        self.context.depth += 1;
        let lowered = lower(self);
        self.context.depth -= 1;
        lowered
    }

    /// Only text that stands on the line itself draws warnings, and counts as written.
    fn is_on_its_line(&self) -> bool {
        self.context.source == Source::Line
    }

    fn in_pack_rule(&self) -> bool {
        self.context.source == Source::PackRule
    }

    fn find_value(&self, name: &str) -> Option<Term> {
        self.graph.find_value(&self.context.variables, name)
    }

    fn type_named(&self, name: &str, span: Span) -> Outcome<RelationId> {
        self.reporter.type_named(&self.graph, name, span)
    }
}
