//! Warns where a line declares a new name that was probably meant to be a known one.

use super::Declarer;
use crate::diagnostic::{Code, Span};
use crate::syntax::ast::{Expr, ExprKind, Word};
use crate::syntax::quote;
use crate::values::names::{fold, singulars};

impl Declarer<'_, '_> {
    pub(super) fn warn_of_new_type(&mut self, name: &str, span: Span) {
        let meant = self.graph.schema.types().find(|(_, spec)| {
            spec.words.contains(&fold(name)) || crate::text::nearest(name, [spec.name.as_str()]).is_some()
        });
        if let Some(meant) = meant.map(|(_, spec)| spec.name.clone()) {
            let message = format!("`{name}` is a new type, and says nothing about being {meant}");
            let fix = format!("write `{meant}`");
            self.reporter.add(Code::NearMiss, span, message, fix);
        }
    }

    pub(super) fn warn_of_new_subject(&mut self, subject: &Expr) {
        let Some(name) = subject.as_name().filter(|name| self.graph.thing_names.get(name).is_none()) else { return };
        let meant = match self.graph.find_type(name) {
            Some(of_type) => Some(format!("each {}", self.graph.spec(of_type).name)),
            None if name.len() > 3 && !name.ends_with(|last: char| last.is_ascii_digit()) => {
                self.reporter.suggest(&self.graph.thing_names, name).map(quote)
            }
            None => None,
        };
        if let Some(meant) = meant {
            let message = format!("this line declares one new thing, called `{name}`");
            let fix = format!("write `{meant}`");
            self.reporter.add(Code::NearMiss, subject.span, message, fix);
        }
    }

    pub(super) fn warn_of_new_relation(&mut self, name: &Word, subject: &Expr, object: &Expr) {
        let text = &name.text;
        let bare = fold(text).trim_start_matches("has_").trim_end_matches("_of").to_owned();
        let by_plural = singulars(&bare).into_iter().find(|form| self.graph.relation_names.get(form).is_some());
        let is_numbered = bare.ends_with(|last: char| last.is_ascii_digit());
        let is_close = |nearest: &&str| {
            // A slip seldom changes the first letter, and `weight` is no slip for `height`.
            !is_numbered
                && nearest.chars().next() == bare.chars().next()
                && (!self.graph.reads_documents() || strsim::osa_distance(nearest, &bare) == 1)
        };
        let nearest = by_plural
            .or_else(|| self.reporter.suggest(&self.graph.relation_names, &bare).filter(is_close).map(str::to_owned));
        let pack_type = object.as_name().and_then(|name| self.graph.schema.type_names.get(name));
        let fix = match nearest {
            Some(nearest) => match (&object.kind, self.graph.relation_names.get(&nearest)) {
                (ExprKind::Number(amount), Some(step)) if self.graph.spec(step.relation).counts_unnamed() => {
                    format!("write ({subject}, has, {amount} {text})")
                }
                _ => format!("write `{nearest}`"),
            },
            None if pack_type.is_some() => format!("write ({subject}, is_a, {object})"),
            None if self.graph.reads_documents() => return,
            None => match self.reporter.pack_defining(&self.graph, text) {
                Some(pack) => format!("add the line `use {pack}` for its usual meaning"),
                None if self.graph.schema.units.is_some()
                    && object.as_name().is_some_and(|name| self.graph.thing_names.get(name).is_some()) =>
                {
                    "say it with the pack's relations, through others if need be".to_owned()
                }
                None => return,
            },
        };
        let message = format!("`{text}` becomes a new relation, which no other is tied to");
        self.reporter.add(Code::NearMiss, name.span, message, fix);
    }
}
