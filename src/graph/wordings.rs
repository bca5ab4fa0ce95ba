//! Settles what a relation means where a triple words it as English: `is_not_before`, `is mother`, `is left of`.
//!
//! Such a wording can deny a relation or turn it round, and which it does depends on the relations that the packs and
//! the graph have. This pass rewrites each to the relation's own name, or refuses it and names the readings.

use super::report::{Outcome, Reporter, error};
use crate::diagnostic::Code;
use crate::english::{takes_an_object, without_negation};
use crate::packs::schema::{RelationSpec, Schema};
use crate::syntax::ast::{Ask, Choice, Expr, ExprKind, Statement, StatementKind, Word};
use crate::values::Step;
use crate::values::names::{Names, fold};

/// The names under which a graph speaks of relations.
struct Vocabulary<'s> {
    schema: &'s Schema,
    /// Given a meaning by `define` or by `one of` and its like.
    declared: Names<()>,
    defined: Names<()>,
    /// In any triple or path. The steps lead nowhere: they let a name be found as `r_of` and `has_r` too.
    used: Names<Step>,
}

pub(super) fn settle(statements: &mut [Statement], schema: &Schema, reporter: &mut Reporter) {
    let vocabulary = Vocabulary::of(statements, schema);
    for statement in statements {
        let expr = match &mut statement.kind {
            StatementKind::Define { head, body } => {
                if let ExprKind::Triple(_, relation, _) = &mut head.kind {
                    relation.text = without_verb(&relation.text).to_owned();
                }
                body
            }
            StatementKind::Claim(expr)
            | StatementKind::Assume(expr)
            | StatementKind::Ask(Ask::Value(expr))
            | StatementKind::Option { body: expr, .. } => expr,
            _ => continue,
        };
        vocabulary.settle(expr, reporter);
    }
}

/// An `is` that stands as a word of its own is no part of a name.
fn without_verb(name: &str) -> &str {
    name.strip_prefix("is ").unwrap_or(name)
}

impl<'s> Vocabulary<'s> {
    fn of(statements: &[Statement], schema: &'s Schema) -> Self {
        let (declared, defined, used) = Default::default();
        let mut vocabulary = Self { schema, declared, defined, used };
        statements.iter().for_each(|statement| vocabulary.add(statement));
        vocabulary
    }

    fn add(&mut self, statement: &Statement) {
        let step = Step::forwards(0);
        if let StatementKind::Define { head, .. } = &statement.kind
            && let ExprKind::Triple(_, relation, _) = &head.kind
        {
            self.declared.insert(without_verb(&relation.text), ());
            self.defined.insert(without_verb(&relation.text), ());
            self.used.insert(&relation.text, step);
        }
        let Some(expr) = statement.expr() else { return };
        expr.walk(&mut |inner| match &inner.kind {
            ExprKind::Triple(_, relation, object) => {
                self.used.insert(&relation.text, step);
                if matches!(object.kind, ExprKind::Choice(Choice::One | Choice::AtMostOne | Choice::Any, _))
                    && matches!(statement.kind, StatementKind::Claim(_))
                {
                    self.declared.insert(&relation.text, ());
                }
            }
            ExprKind::Path(_, relation) => self.used.insert(&relation.text, step),
            _ => {}
        });
    }

    fn settle(&self, expr: &mut Expr, reporter: &mut Reporter) {
        expr.children_mut().into_iter().for_each(|child| self.settle(child, reporter));
        let ExprKind::Triple(subject, relation, object) = &mut expr.kind else { return };
        let positive = self.denied_relation(&relation.text);
        relation.text = positive.clone().unwrap_or(std::mem::take(&mut relation.text));
        let name = reporter.note(self.directed(subject, relation, object));
        relation.text = name.unwrap_or_else(|| without_verb(&relation.text).to_owned());
        if positive.is_some() {
            let triple = std::mem::replace(&mut expr.kind, ExprKind::Hole);
            *expr = Expr::new(triple, expr.span).denied_of_each();
        }
    }

    /// The relation that a name such as `not_before` denies, unless it has a meaning of its own.
    fn denied_relation(&self, name: &str) -> Option<String> {
        if self.schema.relation_names.get(name).is_some() || self.declared.get(name).is_some() {
            return None;
        }
        let folded = fold(name);
        let positive = without_negation(&folded.split('_').collect::<Vec<_>>())?.join("_");
        if let Some(verb) = [("is_a", "is_a"), ("is_an", "is_a"), ("is", "is"), ("has", "has"), ("have", "has")]
            .iter()
            .find_map(|(spelt, verb)| (*spelt == positive).then_some(verb))
        {
            return Some((*verb).to_owned());
        }
        let (first, rest) = positive.split_at(positive.find('_').unwrap_or(positive.len()));
        // "Does not like" denies `likes`.
        let forms = [positive.clone(), format!("is_{positive}"), format!("{first}s{rest}"), format!("{first}es{rest}")];
        forms.into_iter().find(|form| self.schema.relation_names.step(form).or(self.used.step(form)).is_some())
    }

    /// The name that makes a triple run the way its wording says.
    fn directed(&self, subject: &Expr, relation: &Word, object: &Expr) -> Outcome<String> {
        let (written, names) = (without_verb(&relation.text), &self.schema.relation_names);
        let folded = fold(&relation.text);
        let after_is = folded.strip_prefix("is_").filter(|_| folded != "is_a");
        // In "x is r y", a noun makes x the r of y, though the triple alone says that x's r is y.
        let noun = after_is.filter(|bare| !bare.ends_with("_of") && !takes_an_object(bare));
        let refuse = |fix: String| {
            error(Code::Ambiguous, relation.span, format!("`{}` may run in either direction", relation.text), fix)
        };
        // Written as `y is the ? of x`, which would give the opposite of a relation such as "left of".
        if written == "?" && object.span.start < subject.span.start && self.schema.has_predicates() {
            return refuse(format!(
                "write `ask ({object}, ?, {subject})`, for the relation that such a triple would have"
            ));
        }
        if names.get(&folded).is_some() {
            return Ok(folded);
        }
        if let Some(step) = names.step(written) {
            let spec = &self.schema.relations[step.relation];
            let is_its_name = names.get(after_is.unwrap_or(&folded)).is_some();
            let contradicts_reading = !is_its_name && reads_with_of(spec) && !spec.name.ends_with("_of");
            return match noun {
                Some(noun) if !is_its_name => Ok(format!("{noun}_of")),
                _ if contradicts_reading && after_is.is_some() => Ok(spec.name.clone()),
                Some(_) if !spec.reads_as_predicate() => refuse(both_directions(spec, subject, object)),
                _ if contradicts_reading => refuse(both_directions(spec, subject, object)),
                _ => Ok(written.to_owned()),
            };
        }
        let is_used = |name: String| self.used.get(&name).is_some();
        match noun.filter(|noun| self.defined.get(noun).or(self.defined.get(written)).is_none()) {
            Some(_) if self.declared.get(&folded).is_some() => Ok(written.to_owned()),
            Some(noun) if is_used(noun.to_owned()) || is_used(format!("has_{noun}")) => refuse(format!(
                "write ({subject}, {noun}, {object}) for the direction of the other lines, or ({subject}, {noun}_of, {object}) for the reverse"
            )),
            Some(noun) if is_used(format!("{noun}_of")) || is_used(format!("is_{noun}_of")) => Ok(format!("{noun}_of")),
            _ => Ok(written.to_owned()),
        }
    }
}

fn both_directions(spec: &RelationSpec, subject: &Expr, object: &Expr) -> String {
    let way = |from: &Expr, to: &Expr| {
        format!("({from}, {}, {to}) if {}", spec.name, spec.read(&from.to_string(), &to.to_string()))
    };
    format!("write {}, or {}", way(subject, object), way(object, subject))
}

/// Whether it reads as "{x} is left of {y}" does.
fn reads_with_of(spec: &RelationSpec) -> bool {
    spec.reads_as_predicate() && (spec.reading.contains(" of {y}") || spec.reading.contains("{y}'s "))
}
