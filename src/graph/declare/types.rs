//! Declares types and their members, and reads the values that a declaration spells out.

use std::rc::Rc;

use super::{Declaration, Declarer};
use crate::diagnostic::Code;
use crate::graph::Fact;
use crate::graph::ir::{Set, Term};
use crate::graph::report::{Outcome, error};
use crate::graph::sorts::{items, mismatch};
use crate::packs::schema::Meaning;
use crate::syntax::ast::{Expr, ExprKind};
use crate::values::{Edge, RelationId, Value};

impl Declarer<'_, '_> {
    pub(super) fn declare_types(&mut self, all: &[Declaration]) {
        let mut memberships = Vec::new();
        for declaration in all.iter().filter(|triple| triple.relation.text == "is_a") {
            for (name, span) in items(declaration.object).iter().filter_map(|expr| Some((expr.as_name()?, expr.span))) {
                if self.graph.schema.closed_vocabulary && self.graph.type_names.get(name).is_none() {
                    // Lowering reports the type, and any fault in the subject.
                    self.spelt_values(declaration.subject).ok();
                    continue;
                }
                let of_type = self.graph.type_names.get(name).unwrap_or_else(|| {
                    self.warn_of_new_type(name, span);
                    self.graph.new_type(name)
                });
                if !matches!(self.graph.spec(of_type).meaning, Meaning::Defined(_)) {
                    memberships.push((*declaration, of_type));
                }
            }
        }
        // `(each boy, is_a, child)` may come before the boys do.
        let mut depends_on_types = false;
        for (declaration, _) in &memberships {
            declaration.subject.walk(&mut |expr| depends_on_types |= matches!(expr.kind, ExprKind::Each(_)));
        }
        let mut is_first_pass = true;
        loop {
            let mut grew = false;
            for &(declaration, of_type) in &memberships {
                match self.spelt_values(declaration.subject) {
                    Ok(members) => members
                        .into_iter()
                        .for_each(|member| grew |= self.declare_member(of_type, member, declaration.line)),
                    Err(diagnostic) => self.reporter.diagnostics.extend(is_first_pass.then_some(*diagnostic)),
                }
            }
            if !(grew && depends_on_types) {
                break;
            }
            is_first_pass = false;
        }
    }

    /// Says whether the member is new.
    fn declare_member(&mut self, of_type: RelationId, member: Value, line: usize) -> bool {
        let is_new = self.add_member(of_type, member);
        let relation = &self.graph.relations[of_type];
        let (declares, whole, place) = (relation.is_fixed_type(), relation.spec.domain, relation.members.len());
        if declares {
            self.declaring_lines.insert(line);
        }
        if is_new && relation.spec.is_listed() {
            self.graph.facts.push(Fact { edge: Edge::new(member, of_type, Value::MEMBER), line, declares });
        }
        if is_new && declares && !self.graph.reads_documents() {
            self.graph.give_place(member, place);
        }
        self.admit(whole, [member], line);
        is_new
    }

    /// Notes that things stand where a pack expects this type. That settles a fixed type, and no other.
    pub(super) fn admit(&mut self, of_type: Option<RelationId>, things: impl IntoIterator<Item = Value>, line: usize) {
        let Some(of_type) = of_type else { return };
        let whole = self.graph.spec(of_type).domain.unwrap_or(of_type);
        for member in things {
            if self.graph.relations[whole].is_fixed_type() && self.add_member(whole, member) {
                self.graph.facts.push(Fact { edge: Edge::new(member, whole, Value::MEMBER), line, declares: true });
                self.graph.give_place(member, self.graph.relations[whole].members.len());
            }
        }
    }

    pub(super) fn give_places(&mut self, list: &[Value]) {
        list.iter().enumerate().for_each(|(index, &value)| self.graph.give_place(value, index + 1));
    }

    /// The values of an expression that is spelt out. New names in it are declared.
    pub(super) fn spelt_values(&mut self, expr: &Expr) -> Outcome<Vec<Value>> {
        let values = match &expr.kind {
            ExprKind::Name(name) => vec![self.graph.thing(name)],
            ExprKind::List(parts) => {
                parts.iter().map(|item| self.spelt_values(item)).collect::<Outcome<Vec<_>>>()?.concat()
            }
            ExprKind::Each(set) => self.spelt_set(set)?,
            ExprKind::Range(low, high) => {
                self.work.spend(4, expr.span)?;
                let range = self.spelt_range(low, high)?;
                self.work.listed(&self.graph, &range, expr.span)?.unwrap_or_default()
            }
            _ => expr.value().map_or_else(|| mismatch(expr, "names or numbers"), |value| Ok(vec![value]))?,
        };
        self.work.spend(values.len(), expr.span)?;
        Ok(values)
    }

    pub(super) fn spelt_set(&mut self, expr: &Expr) -> Outcome<Vec<Value>> {
        if let Some(name) = expr.as_name() {
            let of_type = self.reporter.type_named(&self.graph, name, expr.span)?;
            let relation = &self.graph.relations[of_type];
            if matches!(relation.spec.meaning, Meaning::Defined(_)) || relation.spec.has_rules {
                let message =
                    format!("`{name}` has different members in different worlds, so it cannot declare anything");
                let fix = format!("declare over a plain type, then add all(x in {name}: …)");
                return error(Code::TypeMismatch, expr.span, message, fix);
            }
            return Ok(relation.members.iter().copied().collect());
        }
        let values = self.spelt_values(expr)?;
        self.give_places(&values);
        Ok(values)
    }

    pub(super) fn spelt_range(&mut self, low: &Expr, high: &Expr) -> Outcome<Set> {
        let ends = (self.range_end(low)?, self.range_end(high)?);
        Ok(self.graph.range(ends.0, ends.1, [low, high]))
    }

    fn range_end(&mut self, expr: &Expr) -> Outcome<Term> {
        self.work.spend(4, expr.span)?;
        match &expr.kind {
            ExprKind::Name(name) if self.graph.reads_documents() => Ok(Term::Constant(self.graph.thing(name))),
            ExprKind::Name(name) => {
                let term = self.graph.find_value(&[], name).or_else(|| self.graph.spelt_term(&[], name));
                term.map_or_else(|| self.reporter.unknown_name(&self.graph, &[], name, expr.span), Ok)
            }
            _ => expr.value().map_or_else(|| mismatch(expr, "one value"), |value| Ok(Term::Constant(value))),
        }
    }

    /// Says whether the member is new.
    fn add_member(&mut self, of_type: RelationId, member: Value) -> bool {
        let members = &mut self.graph.relations[of_type].members;
        !members.contains(&member) && Rc::make_mut(members).insert(member)
    }
}
