//! Expands definitions, and lowers the formulas that packs bring.

use std::sync::Arc;

use super::compile::{Compiler, Outcome, error};
use super::declare::definition_head;
use super::ir::{Formula, Part, Term};
use super::written::Usage;
use crate::diagnostic::{Code, Span};
use crate::packs::schema::{Definition, Kind, Meaning};
use crate::packs::{Origin, PackError};
use crate::syntax::ast::Expr;
use crate::values::RelationId;

/// The most parts in a term that is handed to a definition, whose body may repeat it.
const LARGEST_ARGUMENT: usize = 1000;

impl Compiler<'_> {
    /// The body of a defined relation or type, with these terms for its parameters.
    pub(super) fn expand(&mut self, relation: RelationId, arguments: &[Term], span: Span) -> Outcome<Formula> {
        let spec = Arc::clone(&self.graph.relations[relation].spec);
        let Meaning::Defined(definitions) = &spec.meaning else { return Ok(Formula::Constant(false)) };
        if self.expanding.contains(&relation) {
            return error(
                Code::Redefined,
                span,
                format!("`{}` is defined in terms of itself", spec.name),
                "recursion needs a pack's rules".to_owned(),
            );
        }
        if arguments.iter().any(|argument| Part::Term(argument).size() > LARGEST_ARGUMENT) {
            return error(
                Code::LimitNesting,
                span,
                format!("a term given to `{}` has over {LARGEST_ARGUMENT} parts", spec.name),
                None,
            );
        }
        let mut alternatives = Vec::new();
        for Definition { parameters, body, origin } in definitions {
            let parameters = parameters.iter().cloned().zip(arguments.iter().cloned()).collect();
            let outer = (std::mem::replace(&mut self.scope, parameters), std::mem::replace(&mut self.quiet, true));
            self.expanding.push(relation);
            let lowered = self.formula(body);
            self.expanding.pop();
            (self.scope, self.quiet) = outer;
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
            self.scope.push((name.clone(), Term::Variable(self.graph.slots.len() - 1)));
        }
        self.usage = Usage::Condition;
        self.expanding.extend(relation);
        self.formula(body).map(drop)
    }

    pub(super) fn check_definition(&mut self, head: &Expr, body: &Expr) -> Outcome<()> {
        let Ok((name, kind, parameters)) = definition_head(head) else { return Ok(()) };
        let relation = if kind == Kind::Type {
            self.graph.type_names.get(name)
        } else {
            self.graph.relation_names.get(name).map(|step| step.relation)
        };
        self.try_body(relation, &parameters, body)
    }

    pub(super) fn check_pack_definitions(&mut self) -> Result<(), PackError> {
        for (relation, spec) in Arc::clone(&self.graph.schema).relations.iter().enumerate() {
            let Meaning::Defined(definitions) = &spec.meaning else { continue };
            for Definition { parameters, body, origin } in definitions {
                self.start_line(0, Usage::Condition);
                self.quiet = true;
                self.declare_constants(body);
                self.try_body(Some(relation), parameters, body)
                    .map_err(|fault| in_pack(*fault, &origin.clone().unwrap_or_default()))?;
            }
        }
        Ok(())
    }

    /// In a pack, a name with a capital letter is a thing, whether or not the graph mentions it.
    fn declare_constants(&mut self, expr: &Expr) {
        expr.walk(&mut |inner| {
            inner
                .as_name()
                .filter(|name| name.starts_with(char::is_uppercase))
                .into_iter()
                .for_each(|name| _ = self.thing(name))
        });
    }

    /// Lowers part of a violation or a default. Its variables are the first slots.
    pub(super) fn pack_formula(
        &mut self,
        expr: &Expr,
        variables: &[String],
        origin: &Origin,
    ) -> Result<Formula, PackError> {
        self.start_line(0, Usage::Condition);
        (self.quiet, self.in_pack_rule) = (true, true);
        self.declare_constants(expr);
        self.scope.extend(variables.iter().enumerate().map(|(slot, name)| (name.clone(), Term::Variable(slot))));
        // Past the size limit the graph has its error already, and the pack is not at fault.
        let spent = std::mem::take(&mut self.work);
        let lowered = self.formula(expr).map_err(|fault| in_pack(*fault, origin));
        self.work = spent;
        lowered
    }
}

fn in_pack(fault: crate::diagnostic::Diagnostic, origin: &Origin) -> PackError {
    PackError { fix: fault.fix, ..origin.error(fault.message) }
}
