//! Lowers the `ask` line and its options.

use rustc_hash::FxHashSet;

use super::{Context, Lowerer};
use crate::diagnostic::{Code, Span};
use crate::graph::ir::{Alternative, Offer, Query, Question, Term};
use crate::graph::report::{Outcome, error, unknown_label};
use crate::graph::sorts::{Sort, is_quoted, is_stated};
use crate::graph::written::{Referent, Usage};
use crate::packs::schema::Meaning;
use crate::syntax::ast::{Ask, Comparison, Expr, ExprKind, Statement, StatementKind, Word};
use crate::values::Step;
use crate::values::names::fold;

impl Lowerer<'_, '_> {
    pub(super) fn lower_question(&mut self, statements: &[Statement]) {
        let (mut asks, mut options) = (Vec::new(), Vec::new());
        for statement in statements {
            match &statement.kind {
                StatementKind::Ask(ask) => asks.push((ask, statement.span)),
                StatementKind::Option { label, body } => options.push((label, body, statement.span)),
                _ => {}
            }
        }
        let Some(&(ask, span)) = asks.first() else {
            // An `ask` that did not parse has its own error.
            let has_errors = self.reporter.diagnostics.iter().any(|diagnostic| diagnostic.is(Code::Syntax));
            for &(_, _, span) in options.iter().filter(|_| !has_errors) {
                let fix = "add a line such as `ask must be true`";
                self.reporter.add(Code::BadQuestion, span, "there are options but no `ask`", fix);
            }
            return;
        };
        for &(_, span) in &asks[1..] {
            let fix = "keep the one that the problem asks";
            self.reporter.add(Code::BadQuestion, span, "a graph has at most one `ask`", fix);
        }

        self.context = Context { line: span.line, usage: Usage::Asked, ..Context::default() };
        let query = self.query(ask, span, statements);
        let query = self.reporter.note(query);
        if options.is_empty()
            && !matches!(ask, Ask::Value(_))
            && !self.reporter.diagnostics.iter().any(|found| found.is(Code::Syntax) && found.lines[0] > span.line)
        {
            let fix = "add lines such as `option A: …`";
            self.reporter.add(Code::BadQuestion, span, "this kind of question needs options", fix);
        }
        let mut alternatives: Vec<Alternative> = Vec::new();
        let mut labels = FxHashSet::default();
        for (label, body, span) in options {
            self.context = Context { line: span.line, usage: Usage::Asked, ..Context::default() };
            let offer = match labels.insert(fold(label)) {
                true => self.offer(ask, query.as_ref(), body),
                false => {
                    let fix = "give each option one line; join its parts with `and`";
                    error(Code::BadQuestion, span, format!("two options have the label {label}"), fix)
                }
            };
            if let Some(body) = self.reporter.note(offer) {
                alternatives.push(Alternative { label: label.clone(), line: span.line, body });
            }
        }
        self.graph.question = query.map(|query| Question { line: span.line, query, options: alternatives });
    }

    fn query(&mut self, ask: &Ask, span: Span, statements: &[Statement]) -> Outcome<Query> {
        Ok(match ask {
            Ask::Modal(modality) => Query::Modal(*modality),
            Ask::Which => Query::Which,
            Ask::Determines(relations) => Query::Determines(self.viewed_relations(relations, span)?),
            Ask::Replaces(labels) => {
                let mut lines = Vec::new();
                for label in labels {
                    let before = lines.len();
                    let claims = statements.iter().filter(|statement| is_stated(statement));
                    lines.extend(claims.filter(|claim| claim.has_label(&label.text)).map(Statement::line));
                    if lines.len() == before {
                        return Err(unknown_label(&label.text, label.span, statements).into());
                    }
                }
                Query::Replaces(lines)
            }
            Ask::Value(expr) => match &expr.kind {
                ExprKind::Name(name)
                    if name.contains(' ') && self.find_value(name).is_none() && !self.may_be_proposition(expr) =>
                {
                    let fix = "write `ask could be true` or `ask must be true` (or false, and `except`), a term, or a triple with `?`";
                    return error(Code::BadQuestion, expr.span, format!("`{name}` is no kind of question"), fix);
                }
                _ => self.value_query(expr, false)?,
            },
        })
    }

    /// A name may be a mere word only beside something that the graph has to decide.
    fn value_query(&mut self, expr: &Expr, may_be_a_word: bool) -> Outcome<Query> {
        if let Some(query) = self.hole(expr)? {
            return Ok(query);
        }
        Ok(match (&expr.kind, self.sort(expr)) {
            (ExprKind::List(items), _) if !items.is_empty() => {
                let decides = items.iter().any(|item| item.as_name().is_none());
                Query::List(items.iter().map(|item| self.value_query(item, decides)).collect::<Outcome<_>>()?)
            }
            (_, Sort::Formula) => Query::Truth(self.formula(expr)?),
            (_, Sort::Set) => Query::Members(self.set(expr)?),
            (ExprKind::Name(name), _)
                if !may_be_a_word && self.may_be_proposition(expr) && self.is_undeclared(name) =>
            {
                Query::Truth(self.formula(expr)?)
            }
            (ExprKind::Name(_), _) if !may_be_a_word => Query::Value(self.term(expr)?),
            (_, Sort::Term) => Query::Value(self.worded(expr)?),
        })
    }

    fn hole(&mut self, expr: &Expr) -> Outcome<Option<Query>> {
        let ExprKind::Triple(subject, relation, object) = &expr.kind else { return Ok(None) };
        Ok(Some(match (&subject.kind, relation.text.as_str(), &object.kind) {
            (_, verb, ExprKind::Quantity { bound: Comparison::Equal, amount, nouns })
                if amount.kind == ExprKind::Hole =>
            {
                let subjects = self
                    .sharers(subject, verb == "share", nouns)?
                    .map_or_else(|| self.term(subject).map(|term| vec![term]), Ok)?;
                Query::Value(self.noted_count(subjects, nouns, Comparison::Equal, None, expr.span)?)
            }
            (_, "?", _) => self.relation_query(subject, object, false)?,
            (_, "is_a", ExprKind::Hole) => self.relation_query(subject, subject, true)?,
            (ExprKind::Hole, "is_a", _) if self.graph.is_open_world() => {
                Query::Fillers { set: self.set(object)?, among_unnamed: true }
            }
            (ExprKind::Hole, "is_a", _) => Query::Members(self.set(object)?),
            (ExprKind::Hole, ..) => self.fillers(object, relation, true)?,
            (_, _, ExprKind::Hole) => self.fillers(subject, relation, false)?,
            _ => return Ok(None),
        }))
    }

    fn fillers(&mut self, known: &Expr, relation: &Word, backwards: bool) -> Outcome<Query> {
        let (from, step) = (self.term(known)?, self.step(relation)?);
        let step = if backwards { step.reversed() } else { step };
        if !step.backwards && self.is_functional(step) && !self.graph.reads_documents() {
            return Ok(Query::Value(self.path(from, step, known.span)?));
        }
        let among_unnamed = self.graph.spec(step.relation).counts_unnamed() || self.graph.is_open_world();
        Ok(Query::Fillers { set: self.neighbours(from, step, known.span)?, among_unnamed })
    }

    /// Asks which relation links two terms, or which type one has.
    fn relation_query(&mut self, subject: &Expr, object: &Expr, of_types: bool) -> Outcome<Query> {
        let span = subject.span;
        let (subject, object) = (self.term(subject)?, self.term(object)?);
        [&subject, &object]
            .into_iter()
            .filter_map(Referent::of)
            .for_each(|referent| _ = self.graph.written.node(&referent, span.line));
        let mut candidates = Vec::new();
        for relation in 0..self.graph.relations.len() {
            let spec = self.graph.spec(relation);
            if spec.hidden
                || spec.is_type() != of_types
                || matches!(spec.meaning, Meaning::Attribute { .. })
                    && object.constant().is_some_and(|value| value.thing().is_some())
            {
                continue;
            }
            let inverse = spec.inverse.is_some().then(|| Step::forwards(relation).reversed());
            for step in [Step::forwards(relation)].into_iter().chain(inverse) {
                let formula = if of_types {
                    self.membership(subject.clone(), relation, span)
                } else {
                    self.edge(subject.clone(), step, object.clone(), span)
                };
                candidates.push((step, formula?));
            }
        }
        Ok(Query::Relation { subject, object, candidates })
    }

    fn offer(&mut self, ask: &Ask, query: Option<&Query>, body: &Expr) -> Outcome<Offer> {
        Ok(match (ask, query, body.as_name()) {
            (Ask::Value(_), None, _) => Offer::Term(Term::Missing),
            (Ask::Value(_), Some(query), _) => self.offered_value(query, body)?,
            (.., Some(name)) if self.offers_no_formula(name, body) => self.undeclared_option(name, body),
            _ => Offer::Formula(self.formula(body)?),
        })
    }

    /// Several words without quotes are prose that was left untranslated, which stays an error.
    fn offers_no_formula(&self, name: &str, body: &Expr) -> bool {
        self.is_undeclared(name)
            && self.sort(body) != Sort::Formula
            && (is_quoted(body) || !name.contains(' '))
            && !["true", "false"].contains(&fold(name).as_str())
    }
}
