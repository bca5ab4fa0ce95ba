//! Expands definitions, and lowers the formulas that packs bring.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Context, Lowerer, Source};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::graph::ir::{Formula, Part, Term};
use crate::graph::report::{Outcome, error};
use crate::graph::sorts::definition_head;
use crate::graph::written::Usage;
use crate::packs::schema::{DefaultRule, Definition, Meaning, Violation};
use crate::packs::{Origin, PackError};
use crate::syntax::ast::Expr;
use crate::values::RelationId;

/// The most parts in a term that is handed to a definition, whose body may repeat it.
const LARGEST_ARGUMENT: usize = 1000;

impl Lowerer<'_, '_> {
    /// The body of a defined relation or type, with these terms for its parameters.
    pub(super) fn expand(&mut self, relation: RelationId, arguments: &[Term], span: Span) -> Outcome<Formula> {
        let spec = Arc::clone(&self.graph.relations[relation].spec);
        let Meaning::Defined(definitions) = &spec.meaning else { return Ok(Formula::Constant(false)) };
        if self.context.expanding.contains(&relation) {
            let fix = "recursion needs a pack's rules";
            return error(Code::Redefined, span, format!("`{}` is defined in terms of itself", spec.name), fix);
        }
        if arguments.iter().any(|argument| Part::Term(argument).size() > LARGEST_ARGUMENT) {
            let message = format!("a term given to `{}` has over {LARGEST_ARGUMENT} parts", spec.name);
            return Err(Diagnostic::new(Code::LimitNesting, message).at(span).into());
        }
        let mut alternatives = Vec::new();
        for Definition { parameters, body, origin } in definitions {
            let parameters = parameters.iter().cloned().zip(arguments.iter().cloned()).collect();
            let outer = (std::mem::replace(&mut self.context.variables, parameters), self.context.source);
            self.context.source = self.context.source.max(Source::Definition);
            self.context.expanding.push(relation);
            let lowered = self.formula(body);
            self.context.expanding.pop();
            (self.context.variables, self.context.source) = outer;
            alternatives.push(lowered.map_err(|mut diagnostic| {
                // A pack's text is not in this file, so its faults are shown where it is used.
                if origin.is_some() {
                    (diagnostic.span, diagnostic.lines) = (Some(span), vec![span.line]);
                }
                diagnostic
            })?);
        }
        // An edge with a missing value in it is false, whatever the body would make of it.
        let may_be_missing =
            arguments.iter().filter(|argument| !matches!(argument, Term::Constant(_) | Term::Variable(_)));
        Ok(Formula::all_of(
            may_be_missing.cloned().map(Formula::Present).chain([Formula::any_of(alternatives)]).collect(),
        ))
    }

    /// Lowers a body with stand-ins for its parameters, to find its faults even if no line uses it.
    fn try_body(&mut self, relation: Option<RelationId>, parameters: &[String], body: &Expr) -> Outcome<()> {
        for name in parameters {
            self.graph.slots.push(None);
            self.context.variables.push((name.clone(), Term::Variable(self.graph.slots.len() - 1)));
        }
        self.context.usage = Usage::Condition;
        self.context.expanding.extend(relation);
        self.formula(body).map(drop)
    }

    pub(super) fn check_definition(&mut self, head: &Expr, body: &Expr) -> Outcome<()> {
        let Ok((name, kind, parameters)) = definition_head(head) else { return Ok(()) };
        self.try_body(self.graph.find_named(name, kind), &parameters, body)
    }

    pub(super) fn check_pack_definitions(&mut self) -> Result<(), PackError> {
        for (relation, spec) in Arc::clone(&self.graph.schema).relations.iter().enumerate() {
            let Meaning::Defined(definitions) = &spec.meaning else { continue };
            for Definition { parameters, body, origin } in definitions {
                self.context = Context { source: Source::Definition, ..Context::default() };
                self.declare_constants(body);
                self.try_body(Some(relation), parameters, body)
                    .map_err(|fault| in_pack(*fault, &origin.clone().unwrap_or_default()))?;
            }
        }
        Ok(())
    }

    pub(super) fn lower_pack_definitions(&mut self) -> Result<FxHashMap<RelationId, Formula>, PackError> {
        let mut lowered = FxHashMap::default();
        for (relation, spec) in Arc::clone(&self.graph.schema).relations.iter().enumerate() {
            let Meaning::Defined(definitions) = &spec.meaning else { continue };
            self.context = Context { source: Source::Definition, usage: Usage::Condition, ..Context::default() };
            let origin = definitions.first().and_then(|definition| definition.origin.clone()).unwrap_or_default();
            let formula = self.expand(relation, &[Term::Variable(0), Term::Variable(1)], Span::default());
            lowered.insert(relation, formula.map_err(|fault| in_pack(*fault, &origin))?);
        }
        Ok(lowered)
    }

    /// In a pack, a name with a capital letter is a thing, whether or not the graph mentions it.
    fn declare_constants(&mut self, expr: &Expr) {
        expr.walk(&mut |inner| {
            if let Some(name) = inner.as_name().filter(|name| name.starts_with(char::is_uppercase)) {
                self.graph.thing(name);
            }
        });
    }

    pub(super) fn lower_pack_formulas(&mut self) -> Result<(), PackError> {
        let schema = Arc::clone(&self.graph.schema);
        for Violation { pattern, origin, .. } in &schema.violations {
            let conditions = pattern.conditions.iter().map(|expr| self.pack_formula(expr, &pattern.variables, origin));
            let conditions = conditions.collect::<Result<_, _>>()?;
            self.graph.violations.push(Formula::all_of(conditions));
        }
        for DefaultRule { assumptions, variables, origin, .. } in &schema.defaults {
            let assumptions = assumptions.iter().map(|expr| self.pack_formula(expr, variables, origin));
            let assumptions = assumptions.collect::<Result<_, _>>()?;
            self.graph.defaults.push(assumptions);
        }
        Ok(())
    }

    /// Lowers part of a violation or a default. Its variables are the first slots.
    fn pack_formula(&mut self, expr: &Expr, variables: &[String], origin: &Origin) -> Result<Formula, PackError> {
        self.declare_constants(expr);
        let variables = variables.iter().enumerate().map(|(slot, name)| (name.clone(), Term::Variable(slot))).collect();
        self.context = Context { source: Source::PackRule, variables, ..Context::default() };
        // Past the size limit the graph has its error already, and the pack is not at fault.
        let spent = std::mem::take(&mut self.work.spent);
        let lowered = self.formula(expr).map_err(|fault| in_pack(*fault, origin));
        self.work.spent = spent;
        lowered
    }
}

pub(super) fn in_pack(fault: Diagnostic, origin: &Origin) -> PackError {
    PackError { fix: fault.fix, ..origin.error(fault.message) }
}
