//! The passes from text to a [`Graph`], in order.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Graph;
use super::declare::declare;
use super::lower::lower;
use super::naming::Seeds;
use super::report::{Reporter, unknown_label};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::limits::Limits;
use crate::packs::schema::Schema;
use crate::packs::{Catalog, PackError};
use crate::syntax;
use crate::syntax::ast::{Ask, Statement, StatementKind};

/// As much of a graph as made sense, and what was wrong with the rest.
pub(crate) struct Compiled {
    pub graph: Graph,
    pub diagnostics: Vec<Diagnostic>,
}

impl Compiled {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }
}

pub(crate) fn compile(source: &str, packs: &Catalog, limits: &Limits) -> Compiled {
    compile_seeded(source, packs, limits, &Seeds::default())
}

pub(crate) fn compile_seeded(source: &str, packs: &Catalog, limits: &Limits, seeds: &Seeds) -> Compiled {
    let too_long = source.len() > limits.input_bytes;
    let parsed = syntax::parse_within(if too_long { "" } else { source }, limits.nesting_bound());
    let mut diagnostics = parsed.diagnostics;
    if too_long {
        let message = format!("the graph is longer than the limit `input_bytes`, {}", limits.input_bytes);
        diagnostics.push(Diagnostic::new(Code::LimitInput, message));
    }
    let mut statements = without_dropped(parsed.statements, &mut diagnostics);
    statements.retain(|statement| !statement.is_premise() || seeds.omitted.binary_search(&statement.line()).is_err());
    remove_repeated_question(&mut statements);
    if let Some(question) = &seeds.question {
        statements.retain(|statement| !statement.is_question());
        statements.push(Statement {
            labels: Vec::new(),
            kind: StatementKind::Ask(Ask::Value(question.clone())),
            span: question.span,
        });
    }
    let schema = used_packs(&statements, packs, seeds, &mut diagnostics);
    // With a pack missing, every line that needs it would get an error of its own.
    let mut statements = if schema.is_some() { statements } else { Vec::new() };

    let mut reporter = Reporter::new(packs, diagnostics);
    let schema = schema.unwrap_or_default();
    super::wordings::settle(&mut statements, &schema, &mut reporter);
    let declared = declare(&statements, Graph::new(&schema, seeds), limits, &mut reporter);
    let (graph, pack_fault) = lower(&statements, declared, &mut reporter);
    if let Some(fault) = pack_fault {
        let uses = statements.iter().filter(|statement| matches!(statement.kind, StatementKind::Use(_)));
        reporter.diagnostics.push(bad_pack(fault).on_lines(uses.map(Statement::line)));
    }
    Compiled { graph: Graph { statements, ..graph }, diagnostics: one_entry_a_cause(reporter.diagnostics) }
}

/// Finds the faults in a pack's formulas, which linking only parses.
pub(crate) fn validate_pack(packs: &Catalog, name: &str) -> Result<(), PackError> {
    Graph::of_packs(&packs.schema(&[name])?, packs, &Limits::default()).map(drop)
}

fn bad_pack(fault: PackError) -> Diagnostic {
    let mut diagnostic = Diagnostic::new(Code::BadPack, format!("{}:{}: {}", fault.file, fault.line, fault.message));
    diagnostic.fix = fault.fix;
    diagnostic
}

fn without_dropped(mut statements: Vec<Statement>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Statement> {
    let is_droppable =
        |statement: &Statement| !statement.is_question() && !matches!(statement.kind, StatementKind::Drop(_));
    let labels: FxHashSet<String> = statements
        .iter()
        .filter(|statement| is_droppable(statement))
        .flat_map(|statement| &statement.labels)
        .map(|label| label.to_lowercase())
        .collect();
    let mut dropped = FxHashSet::default();
    for statement in &statements {
        let StatementKind::Drop(words) = &statement.kind else { continue };
        for label in words {
            if !labels.contains(&label.text.to_lowercase()) {
                diagnostics.push(unknown_label(&label.text, label.span, &statements));
            }
            dropped.insert(label.text.to_lowercase());
        }
    }
    statements.retain(|statement| {
        !is_droppable(statement) || !statement.labels.iter().any(|label| dropped.contains(&label.to_lowercase()))
    });
    statements
}

/// An `ask` or an option that is written twice has one reading.
fn remove_repeated_question(statements: &mut Vec<Statement>) {
    let mut seen = FxHashSet::default();
    statements.retain(|statement| !statement.is_question() || seen.insert(statement.kind.to_string()));
}

fn used_packs(
    statements: &[Statement],
    packs: &Catalog,
    seeds: &Seeds,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Arc<Schema>> {
    let uses = statements
        .iter()
        .flat_map(|statement| if let StatementKind::Use(names) = &statement.kind { &names[..] } else { &[] });
    let (known, unknown): (Vec<_>, Vec<_>) = uses.partition(|name| packs.contains(&name.text));
    for name in &unknown {
        let diagnostic = Diagnostic::new(Code::UnknownPack, format!("there is no pack `{}`", name.text));
        diagnostics.push(diagnostic.at(name.span).with_fix(packs.suggestion(&name.text)));
    }
    let names: Vec<&String> = known.iter().map(|name| &name.text).chain(&seeds.packs).collect();
    let schema = packs
        .schema(&names)
        .map_err(|fault| diagnostics.push(bad_pack(fault).on_lines(known.iter().map(|name| name.span.line))));
    schema.ok().filter(|_| unknown.is_empty())
}

/// Joins diagnostics that say the same of different lines, and puts the worst first.
fn one_entry_a_cause(diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut merged = indexmap::IndexMap::<_, Diagnostic>::new();
    for diagnostic in diagnostics {
        // Two syntax errors that read alike still have separate causes.
        let syntax_line = diagnostic.span.filter(|_| diagnostic.is(Code::Syntax)).map(|span| span.line);
        let key = (diagnostic.message.clone(), diagnostic.fix.clone(), syntax_line);
        merged.entry(key).and_modify(|first| first.lines.extend(&diagnostic.lines)).or_insert(diagnostic);
    }
    let mut merged: Vec<Diagnostic> = merged.into_values().map(|diagnostic| diagnostic.on_lines([])).collect();
    merged.sort_by_key(|diagnostic| (diagnostic.severity, diagnostic.lines.first().copied()));
    merged
}
