//! Declares the types and relations of an open world, where to write one anywhere is to have it.
//!
//! No line is a declaration there: all are lowered to formulas. A `one of` line only adds that its relation is
//! single-valued. Since a slip would silently make a new type or relation, likely ones draw a warning.

use indexmap::IndexMap;

use super::{Declaration, Declarer};
use crate::diagnostic::{Code, Span};
use crate::graph::Relation;
use crate::packs::Amounts;
use crate::packs::schema::{Kind, Knowledge, Meaning, RelationSpec};
use crate::syntax::ast::{Choice, Expr, ExprKind, Function, Statement};
use crate::values::names::{fold, singulars};
use crate::values::{RelationId, Value};

/// A place where a type or a relation is written.
struct Mention<'s> {
    name: &'s str,
    span: Span,
    role: Role,
    is_asked: bool,
}

/// Names are declared in this order, so that `x in dogs` finds the `dog` of a later line.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Type,
    Set,
    Relation,
}

/// The amounts that cover these sets, if they are written in digits alone and are of one dimension.
fn amounts_of<'e>(sets: impl Iterator<Item = &'e Expr>) -> Option<Amounts> {
    let mut literals = Vec::new();
    for set in sets {
        set.walk(&mut |part| match part.kind {
            ExprKind::Number(number) => literals.push(Some(Value::Number(number).into())),
            ExprKind::Literal(literal) => literals.push(Some(literal)),
            ExprKind::List(_) | ExprKind::Range(..) => {}
            _ => literals.push(None),
        });
    }
    Amounts::covering(&literals.into_iter().collect::<Option<Vec<_>>>()?)
}

impl Declarer<'_, '_> {
    pub(super) fn declare_open(&mut self, statements: &[Statement], all: &[Declaration]) {
        let mut mentions = Vec::new();
        for statement in statements {
            let Some(expr) = statement.expr() else { continue };
            let is_asked = statement.is_question();
            expr.walk(&mut |part| {
                let found = self.names_in(part).into_iter();
                mentions.extend(found.map(|(name, span, role)| Mention { name, span, role, is_asked }));
            });
        }
        mentions.sort_by_key(|mention| mention.role);
        self.declare_single_valued(all);
        // Each of the graph's own types and relations, with a mention: a stated one, if it has any.
        let mut own = IndexMap::<RelationId, &Mention>::new();
        for mention in &mentions {
            let (graph, name) = (&mut self.graph, mention.name);
            let id = match mention.role {
                Role::Type => graph.type_names.get(name).unwrap_or_else(|| graph.new_type(name)),
                Role::Set => graph.find_type(name).unwrap_or_else(|| graph.new_type(name)),
                Role::Relation => {
                    graph.relation_names.step(name).unwrap_or_else(|| graph.new_fact_relation(name)).relation
                }
            };
            if graph.spec(id).pack.is_none() && own.get(&id).is_none_or(|earlier| earlier.is_asked) {
                own.insert(id, mention);
            }
        }
        own.iter().for_each(|(&id, mention)| self.warn_of_slip(id, mention));
        self.classify_relations(statements);
    }

    fn names_in<'s>(&self, expr: &'s Expr) -> Vec<(&'s str, Span, Role)> {
        let named = |expr: &'s Expr, role| expr.as_name().map(|name| (name, expr.span, role));
        let mut found = Vec::new();
        match &expr.kind {
            ExprKind::Triple(_, relation, object) => match (relation.text.as_str(), &object.kind) {
                ("?" | "ordered_by", _) | (_, ExprKind::Quantity { .. }) => {}
                ("is_a", _) => object.walk(&mut |part| found.extend(named(part, Role::Type))),
                ("is", ExprKind::Name(_)) if self.graph.reading_of_is(object).is_some() => {}
                ("is", ExprKind::Name(_)) => found.extend(named(object, Role::Type)),
                (name, _) => found.push((name, relation.span, Role::Relation)),
            },
            ExprKind::Path(_, relation) => found.push((relation.text.as_str(), relation.span, Role::Relation)),
            ExprKind::Each(set) | ExprKind::Choice(_, set) | ExprKind::In(_, set) => {
                found.extend(named(set, Role::Set))
            }
            ExprKind::Call(Function::Count, sets) if sets.len() == 1 => found.extend(named(&sets[0], Role::Set)),
            ExprKind::Quantified(_, binders, _) => {
                found.extend(binders.iter().filter_map(|(_, set)| named(set, Role::Set)))
            }
            _ => {}
        }
        found
    }

    /// A relation whose every `one of` is over numbers gets a number from the solver, for each subject that has one.
    fn declare_single_valued(&mut self, all: &[Declaration]) {
        let mut choices: Vec<_> = all.iter().filter(|triple| triple.is_over_a_relation()).collect();
        choices.sort_by_key(|triple| fold(&triple.relation.text).ends_with("_of"));
        let mut sets = IndexMap::<RelationId, Vec<(Choice, &Expr)>>::new();
        for (name, choice) in choices.iter().filter_map(|triple| Some((&triple.relation.text, triple.choice()?))) {
            let step = self.graph.relation_names.step(name);
            let bare = name.strip_prefix("has_").filter(|bare| !bare.is_empty()).unwrap_or(name);
            let id = match step {
                Some(step) if step.backwards => continue,
                Some(step) => step.relation,
                None => self.graph.new_relation(RelationSpec::named(bare, Kind::Relation)),
            };
            sets.entry(id).or_default().push(choice);
        }
        for (id, sets) in sets {
            let spec = self.graph.spec(id);
            let is_own = spec.pack.is_none() && matches!(spec.meaning, Meaning::Listed(Knowledge::Open));
            if !is_own || sets.iter().any(|(choice, _)| *choice == Choice::Any) {
                continue;
            }
            let mut spec = RelationSpec { single_valued: true, ..spec.clone() };
            if let Some(amounts) = amounts_of(sets.iter().map(|&(_, set)| set)) {
                spec.amounts = amounts;
                (spec.kind, spec.meaning) =
                    (Kind::Numeric, Meaning::Attribute { min: None, max: None, fallback: false });
            }
            self.graph.relations[id] = Relation::new(spec.into());
            for (_, set) in sets.iter().filter(|(_, set)| matches!(set.kind, ExprKind::List(_))) {
                // A faulty list is reported when its line is lowered.
                let values = self.spelt_values(set).unwrap_or_default();
                self.give_places(&values);
            }
        }
    }

    fn warn_of_slip(&mut self, id: RelationId, mention: &Mention) {
        let spec = self.graph.spec(id);
        let others = self.graph.relations.iter().map(|relation| &relation.spec);
        let others =
            others.filter(|other| other.is_type() == spec.is_type() && !other.hidden && other.name != spec.name);
        let (others, forms): (Vec<&str>, _) =
            (others.map(|other| other.name.as_str()).collect(), singulars(&spec.name));
        let singular = others.iter().copied().find(|other| forms.contains(&fold(other)));
        let nearest = || crate::text::nearest(&spec.name, others.iter().copied()).filter(|_| mention.is_asked);
        if let Some(meant) = singular.or_else(nearest).filter(|_| !matches!(spec.meaning, Meaning::Defined(_))) {
            let message = format!("`{}` and `{meant}` are different names, which nothing ties together", spec.name);
            self.reporter.add(
                Code::NearMiss,
                mention.span,
                message,
                "if they mean the same, write one of them throughout",
            );
        }
    }
}
