//! Lowers a policy's clauses, once for each value, and the triples and paths that read a yes/no field.

use std::sync::Arc;

use petgraph::algo::toposort;
use petgraph::graphmap::DiGraphMap;

use super::definitions::in_pack;
use super::{Context, Lowerer, Source};
use crate::graph::ir::{Formula, Slot, Term};
use crate::graph::report::Outcome;
use crate::graph::ruling::{Provided, Ruling};
use crate::packs::PackError;
use crate::packs::schema::{Case, Values};
use crate::syntax::ast::{Comparison, Expr, ExprKind};

impl Lowerer<'_, '_> {
    pub(super) fn lower_rulings(&mut self) -> Result<(), PackError> {
        let schema = Arc::clone(&self.graph.schema);
        for (&relation, field) in schema.fields.iter().filter(|(_, field)| field.is_computed) {
            let slot = self.graph.slots.len();
            self.graph.slots.push(None);
            let mut provisions = Vec::new();
            for provision in &field.provisions {
                let cases = provision.cases.iter().map(|case| self.case(case, slot)).collect::<Result<_, _>>()?;
                provisions.push(Provided { cases, yields_to: provision.yields_to.clone() });
            }
            self.graph.rulings.insert(relation, Ruling::new(slot, provisions));
        }
        let reads =
            self.graph.rulings.iter().flat_map(|(&id, ruling)| ruling.reads().into_iter().map(move |read| (id, read)));
        let Err(cycle) = toposort(&DiGraphMap::<usize, ()>::from_edges(reads), None) else { return Ok(()) };
        self.graph.rulings.clear();
        let name = &schema.relations[cycle.node_id()].name;
        let fault = schema.fields[&cycle.node_id()].origin.error(format!("`{name}` is worked out from itself"));
        Err(fault
            .with_fix("give each stage a value of its own, such as the amount before a cap and the amount after it"))
    }

    fn case(&mut self, case: &Case, slot: Slot) -> Result<(Formula, Term), PackError> {
        let variables = vec![("x".to_owned(), Term::Variable(slot))];
        self.context = Context { source: Source::PackRule, variables, ..Context::default() };
        // Past the size limit the graph has its error already, and the pack is not at fault.
        let spent = std::mem::take(&mut self.work.spent);
        let lowered =
            self.formulas(&case.conditions).and_then(|parts| Ok((Formula::all_of(parts), self.term(&case.result)?)));
        self.work.spent = spent;
        lowered.map_err(|fault| in_pack(*fault, &case.origin))
    }

    /// Whether it is a path such as `Ann.eligible`, which may stand as a formula.
    pub(super) fn is_yes_or_no(&self, expr: &Expr) -> bool {
        let ExprKind::Path(_, name) = &expr.kind else { return false };
        let step = self.graph.relation_names.step(&name.text).filter(|step| !step.backwards);
        let field = step.and_then(|step| self.graph.schema.fields.get(&step.relation));
        field.is_some_and(|field| matches!(field.values, Values::YesOrNo))
    }

    pub(super) fn is_yes(&mut self, path: &Expr) -> Outcome<Formula> {
        let yes = Term::Constant(self.graph.thing("yes"));
        Ok(Formula::Compare(Comparison::Equal, self.term(path)?, yes))
    }
}
