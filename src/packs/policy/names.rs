//! Reads the names in a clause, where a bare fact or value is the subject's own.
//!
//! In the graph language a path that leads nowhere, or a name from the wrong list, only makes a comparison false. In a
//! policy that would be a rule which silently never applies, so both are faults here.

use crate::diagnostic::Span;
use crate::packs::pack::{Origin, PackError};
use crate::packs::schema::{Field, Schema, Values};
use crate::syntax::ast::{Comparison, Expr, ExprKind, Word};
use crate::text::{join_words, nearest};
use crate::values::RelationId;
use crate::values::names::fold;

pub(super) const SUBJECT: &str = "x";

pub(super) fn path(from: &str, name: &str, span: Span) -> Expr {
    let from = Expr::new(ExprKind::Name(from.to_owned()), span);
    Expr::new(ExprKind::Path(from.into(), Word { text: name.to_owned(), span }), span)
}

pub(super) fn field_named<'s>(schema: &'s Schema, name: &str) -> Option<(RelationId, &'s Field)> {
    let step = schema.relation_names.get(name).filter(|step| !step.backwards)?;
    Some((step.relation, schema.fields.get(&step.relation)?))
}

pub(super) struct Reader<'a> {
    schema: &'a Schema,
    origin: &'a Origin,
    /// Each with its type, if that is known. The subject is the first.
    variables: Vec<(String, Option<RelationId>)>,
}

impl<'a> Reader<'a> {
    pub fn new(schema: &'a Schema, subject: RelationId, origin: &'a Origin) -> Self {
        Self { schema, origin, variables: vec![(SUBJECT.to_owned(), Some(subject))] }
    }

    pub fn read(&mut self, mut expr: Expr) -> Result<Expr, PackError> {
        self.resolve(&mut expr).map(|()| expr)
    }

    fn resolve(&mut self, expr: &mut Expr) -> Result<(), PackError> {
        let (span, outer) = (expr.span, self.variables.len());
        match &mut expr.kind {
            ExprKind::Name(name) if self.variable(name).is_some() => {}
            ExprKind::Name(name) if field_named(self.schema, name).is_some() => *expr = path(SUBJECT, name, span),
            ExprKind::Name(name) => self.require_known(name)?,
            ExprKind::Quantified(_, binders, body) => {
                for (variable, set) in binders {
                    if fold(&variable.text) == SUBJECT {
                        let fault = self.origin.error("`x` is the clause's subject, so a quantifier cannot bind it");
                        return Err(fault.with_fix("choose another letter"));
                    }
                    let of_type = self.resolve_set(set)?;
                    self.variables.push((variable.text.clone(), of_type));
                }
                self.resolve(body)?;
            }
            ExprKind::In(member, set) => self.resolve(member).and_then(|()| self.resolve_set(set).map(drop))?,
            ExprKind::Triple(subject, relation, _) if relation.text == "is_a" => self.resolve(subject)?,
            _ => expr.children_mut().into_iter().try_for_each(|child| self.resolve(child))?,
        }
        self.variables.truncate(outer);
        match &expr.kind {
            ExprKind::Path(owner, name) => self.check_owner(owner, &name.text),
            ExprKind::Triple(owner, name, object) => {
                self.check_owner(owner, &name.text).and_then(|()| self.check_choice(&name.text, object))
            }
            ExprKind::In(member, set) => self.check_comparison(Comparison::Equal, member, set),
            ExprKind::Compare(comparison, left, right) => self
                .check_comparison(*comparison, left, right)
                .and_then(|()| self.check_comparison(*comparison, right, left)),
            _ => Ok(()),
        }
    }

    /// Gives the type, if the set is one.
    fn resolve_set(&mut self, set: &mut Expr) -> Result<Option<RelationId>, PackError> {
        match set.as_name().and_then(|name| self.schema.type_names.get(name)) {
            Some(of_type) => Ok(Some(of_type)),
            None => self.resolve(set).map(|()| None),
        }
    }

    fn variable(&self, name: &str) -> Option<Option<RelationId>> {
        self.variables.iter().rfind(|(bound, _)| bound == name).map(|&(_, of_type)| of_type)
    }

    fn require_known(&self, name: &str) -> Result<(), PackError> {
        let (schema, folded) = (self.schema, fold(name));
        let is_thing = schema.things.iter().any(|thing| fold(thing) == folded);
        if is_thing || schema.type_names.get(name).is_some() || ["true", "false"].contains(&folded.as_str()) {
            return Ok(());
        }
        let fields = schema.fields.keys().map(|&id| schema.relations[id].name.as_str());
        let fix = match nearest(name, fields.chain(schema.things.iter().map(String::as_str))) {
            Some(nearest) => format!("write `{nearest}`"),
            None => format!("declare it with [fact.{folded}] or [value.{folded}], or list it in some `values`"),
        };
        Err(self.origin.error(format!("`{name}` is no fact, no value and in no list of values")).with_fix(fix))
    }

    fn check_owner(&self, owner: &Expr, name: &str) -> Result<(), PackError> {
        let schema = self.schema;
        let Some((_, field)) = field_named(schema, name) else { return Ok(()) };
        let of_owner = match &owner.kind {
            ExprKind::Name(variable) => self.variable(variable).flatten(),
            ExprKind::Path(_, link) => match field_named(schema, &link.text).map(|(_, link)| &link.values) {
                Some(Values::Link(to)) => Some(*to),
                Some(_) => return Err(self.origin.error(format!("`{link}` is no link, so it has no `{name}`"))),
                None => None,
            },
            _ => None,
        };
        let whole = |of_type: RelationId| schema.relations[of_type].domain.unwrap_or(of_type);
        let Some(of_owner) = of_owner.filter(|&of_owner| whole(of_owner) != whole(field.of)) else { return Ok(()) };
        let [has, lacks] = [field.of, of_owner].map(|id| &schema.relations[id].name);
        let leads_there =
            |link: &Field| link.of == of_owner && matches!(link.values, Values::Link(to) if to == field.of);
        let fix = match schema.fields.iter().find(|(_, link)| leads_there(link)) {
            Some((&link, _)) => format!("follow the link: {}.{name}", schema.relations[link].name),
            None => {
                format!("add a fact of `{lacks}` whose `values` is \"{has}\", or range over them with (y in {has}: …)")
            }
        };
        Err(self.origin.error(format!("`{name}` belongs to the type `{has}`, not to `{lacks}`")).with_fix(fix))
    }

    fn check_comparison(&self, comparison: Comparison, side: &Expr, other: &Expr) -> Result<(), PackError> {
        let ExprKind::Path(_, name) = &side.kind else { return Ok(()) };
        self.check_choice(&name.text, other)?;
        let names = field_named(self.schema, &name.text).map_or(Vec::new(), |(_, field)| field.names());
        // A name counts by its place in the first list that has it.
        let first_place = |name: &str| {
            self.schema.fields.values().find_map(|field| field.names().iter().position(|own| fold(own) == fold(name)))
        };
        if comparison.is_equality() || names.iter().enumerate().all(|(place, name)| first_place(name) == Some(place)) {
            return Ok(());
        }
        let message = format!("another list puts the values of `{name}` in another order");
        Err(self.origin.error(message).with_fix(format!("write `{name} in […]`")))
    }

    /// Refuses a name that is not among a field's values.
    fn check_choice(&self, name: &str, offered: &Expr) -> Result<(), PackError> {
        let Some((_, field)) = field_named(self.schema, name) else { return Ok(()) };
        match &offered.kind {
            ExprKind::List(items) => items.iter().try_for_each(|item| self.check_choice(name, item)),
            ExprKind::If(..) => offered.children()[1..].iter().try_for_each(|branch| self.check_choice(name, branch)),
            ExprKind::Name(choice) if self.variable(choice).is_none() && !matches!(field.values, Values::Link(_)) => {
                let names = field.names();
                if names.iter().any(|own| fold(own) == fold(choice)) {
                    return Ok(());
                }
                let fix = if names.is_empty() { "a number or a date".to_owned() } else { join_words(&names, "or") };
                Err(self.origin.error(format!("`{name}` can never be `{choice}`")).with_fix(format!("write {fix}")))
            }
            _ => Ok(()),
        }
    }
}
