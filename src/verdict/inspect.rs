//! What can be asked of a graph besides its verdict.

use std::fmt::Write;

use super::check::{check, verdict_on};
use super::decide::answer::decide_question;
use super::encoded::{accept, with_encoded, with_encoded_text};
use super::explain::derivation::derivation;
use super::explain::paraphrase::Paraphrase;
use super::explain::worlds::{Scope, describe_world};
use super::{Detail, Explanation, ReadBack, Verdict};
use crate::diagnostic::{Code, Diagnostic, Status};
use crate::graph::ir::{Formula, Offer, Part, Query};
use crate::graph::{Seeds, compile};
use crate::limits::{Budget, Limits};
use crate::packs::Catalog;
use crate::solver::Session;
use crate::syntax::{self, quote};
use crate::text::capitalised;
use crate::values::Value;

const PIECE_BYTES: usize = 16 << 10;

/// Why a triple holds in every world, or a world where it fails.
pub(crate) fn explain_triple(source: &str, triple: &str, packs: &Catalog, limits: &Limits) -> Explanation {
    let refused = |diagnostic: Diagnostic| Explanation::Undecided {
        verdict: Verdict::new(Status::Invalid, vec![diagnostic]).into(),
    };
    let of_the_triple = |diagnostic: Diagnostic| Diagnostic {
        message: format!("in `{triple}`: {}", diagnostic.message),
        lines: Vec::new(),
        span: None,
        ..diagnostic
    };
    let triple_line = syntax::lines(source).count() + 1;
    let question = match syntax::parse_expr(triple, triple_line) {
        Ok(question) => question,
        Err(diagnostic) => return refused(of_the_triple(*diagnostic)),
    };
    let seeds = Seeds { question: Some(question), ..Seeds::default() };
    let explained = with_encoded_text(source, packs, limits, &seeds, |mut encoded| {
        let Some(Query::Truth(claim)) = encoded.graph.question.as_ref().map(|question| &question.query) else {
            return Ok(refused(of_the_triple(
                Diagnostic::new(Code::TypeMismatch, "this is not a triple or a formula")
                    .with_fix("write it like (Ann, relation, Bo)"),
            )));
        };
        if !encoded.session.could(&[])? {
            return verdict_on(encoded, Detail::Explained)
                .map(|verdict| Explanation::Undecided { verdict: verdict.into() });
        }
        encoded.session.decide_modals(Part::Formula(claim))?;
        let Some(world) = encoded.session.find(&[&claim.clone().negated()])? else {
            return derivation(&mut encoded, claim, triple).map(|tree| Explanation::Holds { tree });
        };
        let title = format!("A world where {triple} fails");
        let world = describe_world(&mut encoded.session, &world, &title, &[Part::Formula(claim)], Scope::Whole)?;
        Ok(Explanation::Fails { world, possible: encoded.session.could(&[claim])? })
    });
    explained.unwrap_or_else(|mut verdict| {
        for diagnostic in verdict.diagnostics.iter_mut().filter(|diagnostic| diagnostic.lines == [triple_line]) {
            *diagnostic = of_the_triple(diagnostic.clone());
        }
        Explanation::Undecided { verdict }
    })
}

/// The text comes in pieces of whole lines, since one long string is copied as it grows and again as it is sent.
pub(crate) fn derived_edges(source: &str, packs: &Catalog, limits: &Limits) -> Result<Vec<String>, Box<Verdict>> {
    let (budget, mut compiled) = (Budget::start(limits), compile(source, packs, limits));
    // What was written takes more room than all else, and only a verdict needs it.
    (compiled.graph.statements, compiled.graph.written) = Default::default();
    let listed = with_encoded(accept(&compiled)?, &[], &budget, |mut encoded| {
        if !encoded.session.could(&[])? {
            return Ok(None);
        }
        let graph = encoded.graph;
        let names: Vec<String> = graph.things.iter().map(|thing| quote(&thing.name)).collect();
        let (mut pieces, mut text) = (Vec::new(), String::new());
        encoded.session.visit_closure(&mut |edge| {
            if graph.spec(edge.relation).hidden || graph.is_unnamed(edge.subject) || graph.is_unnamed(edge.object) {
                return;
            }
            let spec = graph.spec(edge.relation);
            let push = |text: &mut String, value: Value| match value {
                Value::Thing(thing) => text.push_str(&names[thing]),
                Value::Number(number) => _ = write!(text, "{number}"),
                Value::Quantity { .. } => text.push_str(&quote(&graph.name(value))),
                _ => text.push_str(&graph.name(value)),
            };
            text.push('(');
            push(&mut text, edge.subject);
            text.extend(if spec.is_type() { [", is_a, ", &spec.name, ""] } else { [", ", &spec.name, ", "] });
            if !spec.is_type() {
                push(&mut text, edge.object);
            }
            text.push_str(")\n");
            if text.len() > PIECE_BYTES {
                pieces.push(text.drain(..).as_str().to_owned());
            }
        })?;
        pieces.push(text);
        Ok(Some(pieces))
    });
    match listed {
        Ok(Some(pieces)) => Ok(pieces),
        Err(verdict) if !verdict.diagnostics.iter().any(|fault| fault.is(Code::AmbiguousPath)) => Err(verdict),
        _ => Err(check(source, packs, limits, Detail::Explained).into()),
    }
}

/// Reads rules back in English, for a second opinion on whether they say what their sentences do.
pub(crate) fn read_back(source: &str, packs: &Catalog, limits: &Limits) -> Vec<ReadBack> {
    let read = with_encoded_text(source, packs, limits, &Seeds::default(), |encoded| {
        let graph = encoded.graph;
        let sets_the_scene =
            |formula: &Formula| formula.conjuncts().iter().all(|part| matches!(part, Formula::Distinct(_)));
        let scene = graph.claims.iter().filter(|claim| claim.declares || sets_the_scene(&claim.formula));
        let scene: Vec<usize> = scene.map(|claim| claim.line).collect();
        let mut rules = Vec::new();
        for claim in graph.claims.iter().filter(|claim| !claim.declares) {
            let others: Vec<usize> = scene.iter().copied().filter(|&line| line != claim.line).collect();
            let mut session =
                Session::new(graph, &encoded.premises.only(&others).about(&claim.formula), encoded.budget)?;
            let mut example = |goal: &Formula, title: &str| {
                let Some(world) = session.find(&[goal])? else { return Ok(None) };
                describe_world(&mut session, &world, title, &[Part::Formula(goal)], Scope::Topics).map(Some)
            };
            let obeys = example(&claim.formula, "A world that obeys it")?;
            let breaks = example(&claim.formula.clone().negated(), "A world that breaks it")?;
            let statements = graph.statements_on(claim.line);
            let paraphrase = Paraphrase { graph, name_of: &|_| None };
            let formulas = statements.iter().filter_map(|statement| statement.expr());
            let sentences: Vec<String> = formulas.map(|expr| paraphrase.formula(expr)).collect();
            let label = statements.first().and_then(|statement| statement.labels.first().cloned());
            let english = capitalised(&sentences.join("; ")) + ".";
            rules.push(ReadBack { line: claim.line, label, english, obeys, breaks });
        }
        Ok(rules)
    });
    read.unwrap_or_default()
}

pub(crate) fn smt2(source: &str, packs: &Catalog, limits: &Limits) -> Result<String, Box<Verdict>> {
    with_encoded_text(source, packs, limits, &Seeds::default(), |mut encoded| {
        let mut goals = Vec::new();
        if let Some(question) = &encoded.graph.question
            && encoded.session.could(&[])?
        {
            let decision = decide_question(&mut encoded, question)?;
            for option in &question.options {
                let Offer::Formula(formula) = &option.body else { continue };
                goals.push((format!("Can option {} be true?", option.label), formula.clone()));
                goals.push((format!("Can option {} be false?", option.label), formula.clone().negated()));
            }
            if let Some(settled) = &decision.settled {
                goals.push((
                    format!("Can the answer be other than {}?", settled.text(encoded.graph)),
                    settled.claim(&question.query).negated(),
                ));
            }
        }
        encoded.session.smt2(&goals)
    })
}
