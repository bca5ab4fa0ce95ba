//! The passes from text to a [`Graph`], in order.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ir::{Formula, Slot, Term};
use super::measure::Measure;
use super::written::{Usage, WrittenTriples};
use super::{Claim, Graph, Relation, Thing};
use crate::diagnostic::{Code, Diagnostic, Severity, Span};
use crate::limits::Limits;
use crate::packs::schema::{Kind, RelationSpec, Schema};
use crate::packs::{Catalog, PackError};
use crate::syntax::ast::{Ask, Expr, Statement, StatementKind};
use crate::syntax::{self, quote};
use crate::values::names::{Names, fold};
use crate::values::{RelationId, Step, Value};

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

/// Names that get their ids before a graph is read, so that two graphs can share formulas.
#[derive(Default)]
pub(crate) struct Seeds {
    pub packs: Vec<String>,
    pub things: Vec<String>,
    pub relations: Vec<(String, Kind)>,
    /// How many variables to leave unused.
    pub slots: usize,
    /// A question to ask in place of the graph's own.
    pub question: Option<Expr>,
}

pub(super) type Outcome<T> = Result<T, Box<Diagnostic>>;

pub(super) fn error<T>(
    code: Code,
    span: Span,
    message: impl Into<String>,
    fix: impl Into<Option<String>>,
) -> Outcome<T> {
    let mut diagnostic = Diagnostic::new(code, message).at(span);
    diagnostic.fix = fix.into();
    Err(Box::new(diagnostic))
}

/// The state of compilation. Its passes are in the modules beside this one.
pub(super) struct Compiler<'a> {
    pub graph: Graph,
    pub packs: &'a Catalog,
    pub limits: &'a Limits,
    pub diagnostics: Vec<Diagnostic>,
    pub declaring_lines: FxHashSet<usize>,
    reserved: FxHashMap<(String, Kind), RelationId>,
    /// Variables and parameters, innermost last.
    pub scope: Vec<(String, Term)>,
    pub bound_slots: Vec<Slot>,
    /// The definitions being expanded, outermost first.
    pub expanding: Vec<RelationId>,
    pub line: usize,
    pub usage: Usage,
    pub in_question: bool,
    /// The text being lowered is not the graph's own, or not where it is used, so it draws no warnings or links.
    pub quiet: bool,
    pub in_pack_rule: bool,
    pub depth: usize,
    pub work: usize,
    pub modals: usize,
    pub spellings_compared: Cell<usize>,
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
    let statements = if schema.is_some() { statements } else { Vec::new() };

    let mut compiler = Compiler::new(schema.unwrap_or_default(), packs, limits, seeds);
    compiler.diagnostics = diagnostics;
    compiler.declare(&statements);
    compiler.lower_claims(&statements);
    compiler.lower_question(&statements);
    if let Err(fault) = compiler.lower_pack_formulas() {
        let uses = statements.iter().filter(|statement| matches!(statement.kind, StatementKind::Use(_)));
        compiler.diagnostics.push(bad_pack(fault).on_lines(uses.map(Statement::line)));
    }
    compiler.graph.statements = statements;
    Compiled { graph: compiler.graph, diagnostics: one_entry_a_cause(compiler.diagnostics) }
}

/// Finds the faults in a pack's formulas, which linking only parses.
pub(crate) fn validate_pack(packs: &Catalog, name: &str) -> Result<(), PackError> {
    let limits = Limits::default();
    let mut compiler = Compiler::new(packs.schema(&[name])?, packs, &limits, &Seeds::default());
    compiler.check_pack_definitions()?;
    compiler.lower_pack_formulas()
}

fn bad_pack(fault: PackError) -> Diagnostic {
    let mut diagnostic = Diagnostic::new(Code::BadPack, format!("{}:{}: {}", fault.file, fault.line, fault.message));
    diagnostic.fix = fault.fix;
    diagnostic
}

pub(super) fn unknown_label(label: &str, span: Span, statements: &[Statement]) -> Diagnostic {
    let mut labels: Vec<&str> = statements.iter().flat_map(|statement| &statement.labels).map(String::as_str).collect();
    labels.dedup();
    labels.truncate(20);
    let fix = if labels.is_empty() {
        "label the lines meant, as in `s3: …`".to_owned()
    } else {
        format!("the labels are {}", labels.join(", "))
    };
    Diagnostic::new(Code::UnknownLabel, format!("no line has the label `{label}`")).at(span).with_fix(fix)
}

fn without_dropped(mut statements: Vec<Statement>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Statement> {
    let is_droppable =
        |statement: &Statement| !statement.is_question() && !matches!(statement.kind, StatementKind::Drop(_));
    let labels: FxHashSet<String> = statements
        .iter()
        .filter(|own| is_droppable(own))
        .flat_map(|own| &own.labels)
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
        let own_line = diagnostic.span.filter(|_| diagnostic.is(Code::Syntax)).map(|span| span.line);
        let key = (diagnostic.message.clone(), diagnostic.fix.clone(), own_line);
        merged.entry(key).and_modify(|first| first.lines.extend(&diagnostic.lines)).or_insert(diagnostic);
    }
    let mut merged: Vec<Diagnostic> = merged.into_values().map(|diagnostic| diagnostic.on_lines([])).collect();
    merged.sort_by_key(|diagnostic| (diagnostic.severity, diagnostic.lines.first().copied()));
    merged
}

impl<'a> Compiler<'a> {
    fn new(schema: Arc<Schema>, packs: &'a Catalog, limits: &'a Limits, seeds: &Seeds) -> Self {
        // A pack's own variables are numbered from 0, so the graph's come after them.
        let pack_variables = schema
            .violations
            .iter()
            .map(|own| own.pattern.variables.len())
            .chain(schema.defaults.iter().map(|own| own.variables.len()));
        let graph = Graph {
            things: Vec::new(),
            relations: schema.relations.iter().cloned().map(Relation::new).collect(),
            facts: Vec::new(),
            claims: Vec::new(),
            question: None,
            violations: Vec::new(),
            defaults: Vec::new(),
            written: WrittenTriples::default(),
            statements: Vec::new(),
            slots: vec![None; pack_variables.max().unwrap_or(0).max(seeds.slots)],
            thing_names: Names::default(),
            relation_names: schema.relation_names.clone(),
            type_names: schema.type_names.clone(),
            schema: Arc::clone(&schema),
        };
        let mut compiler = Self {
            graph,
            packs,
            limits,
            diagnostics: Vec::new(),
            declaring_lines: FxHashSet::default(),
            reserved: FxHashMap::default(),
            scope: Vec::new(),
            bound_slots: Vec::new(),
            expanding: Vec::new(),
            line: 0,
            usage: Usage::Condition,
            in_question: false,
            quiet: false,
            in_pack_rule: false,
            depth: 0,
            work: 0,
            modals: 0,
            spellings_compared: Cell::new(0),
        };
        schema.things.iter().for_each(|name| _ = compiler.new_thing(name));
        seeds.things.iter().for_each(|name| _ = compiler.thing(name));
        for (name, kind) in &seeds.relations {
            let id = compiler.graph.relations.len();
            compiler.reserved.insert((fold(name), *kind), id);
            compiler
                .graph
                .relations
                .push(Relation::new(Arc::new(RelationSpec { hidden: true, ..RelationSpec::named(name, *kind) })));
        }
        compiler
    }

    /// The thing with this name, which is declared if it is new.
    pub fn thing(&mut self, name: &str) -> Value {
        let as_number = name.parse().ok().filter(|_| self.graph.reads_documents()).map(Value::Number);
        self.graph.thing_names.get(name).or(as_number).unwrap_or_else(|| self.new_thing(name))
    }

    fn new_thing(&mut self, name: &str) -> Value {
        let value = Value::Thing(self.graph.things.len());
        let measure = self.graph.schema.documents.as_ref().and_then(|documents| Measure::read(name, documents));
        self.graph.things.push(Thing { name: name.to_owned(), place: None, measure });
        self.graph.thing_names.insert(name, value);
        value
    }

    pub fn new_relation(&mut self, spec: RelationSpec) -> RelationId {
        let relation = Relation::new(Arc::new(spec));
        let id = self
            .reserved
            .remove(&(fold(&relation.spec.name), relation.spec.kind))
            .unwrap_or(self.graph.relations.len());
        match relation.spec.is_type() {
            true => self.graph.type_names.insert(&relation.spec.name, id),
            false => self.graph.relation_names.insert(&relation.spec.name, Step::forwards(id)),
        }
        match self.graph.relations.get_mut(id) {
            Some(placeholder) => *placeholder = relation,
            None => self.graph.relations.push(relation),
        }
        id
    }

    /// Adds a member to a type, and says whether it is new.
    pub fn add_member(&mut self, of_type: RelationId, member: Value) -> bool {
        !self.graph.relations[of_type].members.contains(&member)
            && Rc::make_mut(&mut self.graph.relations[of_type].members).insert(member)
    }

    pub fn report(&mut self, outcome: Outcome<()>) {
        self.diagnostics.extend(outcome.err().map(|diagnostic| *diagnostic));
    }

    pub fn warn(&mut self, code: Code, span: Span, message: impl Into<String>, fix: impl Into<String>) {
        if !self.quiet {
            self.diagnostics.push(Diagnostic::new(code, message).at(span).with_fix(fix));
        }
    }

    /// A value as a graph would write it.
    pub fn written(&self, value: Value) -> String {
        value.number().map_or_else(|| quote(&self.graph.name(value)), |number| number.to_string())
    }

    /// Resets what an earlier statement's error may have left behind.
    pub fn start_line(&mut self, line: usize, usage: Usage) {
        (self.line, self.usage, self.depth) = (line, usage, 0);
        (self.in_question, self.quiet, self.in_pack_rule) = (false, false, false);
        self.scope.clear();
        self.bound_slots.clear();
        self.expanding.clear();
    }

    fn lower_claims(&mut self, statements: &[Statement]) {
        for statement in statements {
            let line = statement.line();
            self.start_line(line, Usage::Stated);
            let outcome = match &statement.kind {
                StatementKind::Claim(expr) | StatementKind::Assume(expr) => self.formula(expr).map(|formula| {
                    let earlier = self.graph.claims.pop_if(|claim| claim.line == line).map(|claim| claim.formula);
                    let formula = Formula::all_of(earlier.into_iter().chain([formula]).collect());
                    self.graph.claims.push(Claim { line, formula, declares: self.declaring_lines.contains(&line) });
                }),
                StatementKind::Define { head, body } => self.check_definition(head, body),
                _ => Ok(()),
            };
            self.report(outcome);
        }
    }

    fn lower_pack_formulas(&mut self) -> Result<(), PackError> {
        let schema = Arc::clone(&self.graph.schema);
        for violation in &schema.violations {
            let conditions = violation
                .pattern
                .conditions
                .iter()
                .map(|condition| self.pack_formula(condition, &violation.pattern.variables, &violation.origin));
            let conditions = conditions.collect::<Result<_, _>>()?;
            self.graph.violations.push(Formula::all_of(conditions));
        }
        for default in &schema.defaults {
            let assumptions = default
                .assumptions
                .iter()
                .map(|assumption| self.pack_formula(assumption, &default.variables, &default.origin));
            let assumptions = assumptions.collect::<Result<_, _>>()?;
            self.graph.defaults.push(assumptions);
        }
        Ok(())
    }
}
