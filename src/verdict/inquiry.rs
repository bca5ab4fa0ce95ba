//! The steps of a check, from text to verdict.

use super::answer::decide;
use super::wording::Wording;
use super::{Verdict, drawing};
use crate::checker::{Checker, Detail};
use crate::diagnostic::{Code, Diagnostic, Status};
use crate::graph::ir::{Formula, Offer, Part, Query, Term};
use crate::graph::{Compiled, Graph, Seeds, compile, compile_seeded};
use crate::limits::{Budget, Halt};
use crate::solver::{Bindings, Minimiser, Premises, Rivalry, Session, bind_paths};
use crate::syntax::ast::ExprKind;

/// A graph that is ready for the solver, and the verdict that is being written about it.
pub(super) struct Inquiry<'g> {
    pub graph: &'g Graph,
    pub budget: &'g Budget<'g>,
    pub premises: &'g Premises<'g>,
    pub session: Session<'g>,
    pub wording: Wording<'g>,
    pub verdict: Verdict,
    minimiser: Option<Minimiser<'g>>,
}

impl From<Halt> for Box<Verdict> {
    fn from(halt: Halt) -> Self {
        let status = if halt == Halt::Overflow { Status::Invalid } else { Status::Unknown };
        Box::new(Verdict::new(status, vec![halt.diagnostic()]))
    }
}

/// Refuses a graph that has errors. If one of them is a limit, the graph may be sound, and the verdict is `unknown`.
pub(super) fn accept(compiled: &Compiled) -> Result<&Graph, Box<Verdict>> {
    let is_past_a_limit = compiled.diagnostics.iter().any(|diagnostic| diagnostic.status() == Some(Status::Unknown));
    match compiled.has_errors() {
        true => Err(Verdict::new(
            if is_past_a_limit { Status::Unknown } else { Status::Invalid },
            compiled.diagnostics.clone(),
        )
        .into()),
        false => Ok(&compiled.graph),
    }
}

/// Binds a graph's paths, encodes it, and hands the inquiry to `work`.
pub(super) fn inquire<T>(
    graph: &Graph,
    topics: &[&Formula],
    budget: &Budget,
    work: impl FnOnce(Inquiry) -> Result<T, Halt>,
) -> Result<T, Box<Verdict>> {
    let bindings: Bindings = bind_paths(graph, topics, budget)?
        .map_err(|rivalry| Verdict::new(Status::Invalid, vec![rival_names(graph, &rivalry)]))?;
    let premises = Premises { topics: topics.to_vec(), ..Premises::all(graph, &bindings) };
    let session = Session::new(graph, &premises, budget)?;
    let wording = Wording::new(graph, &session);
    Ok(work(Inquiry {
        graph,
        budget,
        premises: &premises,
        session,
        wording,
        verdict: Verdict::new(Status::Open, Vec::new()),
        minimiser: None,
    })?)
}

/// The same, from text.
pub(super) fn inquire_into<T>(
    checker: &Checker,
    source: &str,
    seeds: &Seeds,
    work: impl FnOnce(Inquiry) -> Result<T, Halt>,
) -> Result<T, Box<Verdict>> {
    let budget = Budget::start(checker.limits());
    inquire(accept(&compile_seeded(source, checker.packs(), checker.limits(), seeds))?, &[], &budget, work)
}

fn rival_names(graph: &Graph, rivalry: &Rivalry) -> Diagnostic {
    let message = format!(
        "{} could be {}",
        graph.referent_name(&rivalry.path),
        graph.list_names(rivalry.named.iter().copied(), "or")
    );
    let diagnostic = Diagnostic::new(Code::AmbiguousPath, message).with_fix("write the name of the one that is meant");
    let lines = graph.web.lines_of(&rivalry.path);
    let mut span = None;
    for expr in
        lines.iter().take(1).flat_map(|&line| graph.statements_on(line)).filter_map(|statement| statement.expr())
    {
        expr.walk(&mut |inner| span = span.or(matches!(inner.kind, ExprKind::Path(..)).then_some(inner.span)));
    }
    span.into_iter().fold(diagnostic, Diagnostic::at).on_lines(lines)
}

pub(crate) fn check(checker: &Checker, source: &str, detail: Detail) -> Verdict {
    let budget = Budget::start(checker.limits());
    let compiled = compile(source, checker.packs(), checker.limits());
    let judged = accept(&compiled).and_then(|graph| inquire(graph, &[], &budget, |inquiry| inquiry.judge(detail)));
    let mut verdict = judged.unwrap_or_else(|verdict| *verdict);
    if !compiled.has_errors() {
        verdict.diagnostics.extend(compiled.diagnostics);
    }
    for diagnostic in verdict.diagnostics.iter_mut().filter(|diagnostic| diagnostic.span.is_none()) {
        diagnostic.span = diagnostic
            .lines
            .last()
            .and_then(|&line| compiled.graph.statements_on(line).first())
            .map(|statement| statement.span);
    }
    verdict.diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
    if detail == Detail::Drawn && verdict.picture.is_none() {
        verdict.picture = Some(drawing::picture(&compiled.graph));
    }
    verdict
}

impl<'g> Inquiry<'g> {
    pub fn minimiser(&mut self) -> Result<&mut Minimiser<'g>, Halt> {
        let minimiser =
            self.minimiser.take().map_or_else(|| Minimiser::new(self.graph, self.premises, self.budget), Ok)?;
        Ok(self.minimiser.insert(minimiser))
    }

    /// A minimal set of lines that forces a formula, given that all of them do.
    pub fn lines_forcing(&mut self, formula: &Formula) -> Result<Vec<usize>, Halt> {
        let mut has_unnamed = false;
        Part::Formula(formula).walk(&mut |part| {
            has_unnamed |= matches!(part, Part::Term(Term::Constant(value)) if self.graph.is_unnamed(*value))
        });
        // Unnamed individuals and modals have their meaning in this session alone.
        if has_unnamed
            || Part::Formula(formula).has_modal()
            || (self.graph.schema.units.is_some() && !self.session.suppositions.is_empty())
        {
            return Ok(self.graph.claims.iter().map(|claim| claim.line).collect());
        }
        let goals = Formula::And(
            self.session.suppositions.iter().map(|own| (**own).clone()).chain([formula.clone().negated()]).collect(),
        );
        self.minimiser()?.lines_against(&[&goals])
    }

    pub fn judge(mut self, detail: Detail) -> Result<Verdict, Halt> {
        self.announce_options()?;
        if !self.session.could(&[])? {
            self.verdict.status = Status::Conflict;
            self.report_conflict()?;
            self.optionally(detail, Self::explain_conflict)?;
            return Ok(self.verdict);
        }
        let mut proved = None;
        if let Some(question) = &self.graph.question {
            let mut decision = decide(&mut self, question)?;
            self.verdict.status = if decision.answer.is_some() { Status::Proved } else { Status::Open };
            if decision.answer.is_none()
                && let Some(assumed) = self.apply_defaults(question, detail)?
            {
                (self.verdict.status, decision) = (Status::Assumed, assumed);
            }
            self.verdict.answer.clone_from(&decision.answer);
            if decision.answer.is_none() {
                self.report_open(question, &decision);
            }
            self.optionally(detail, |own| own.explain_decision(question, &decision))?;
            proved = decision.settled;
        } else {
            self.verdict.status = Status::Consistent;
            self.optionally(detail, |own| own.show_world(&[], "A world that fits every line").map(drop))?;
        }
        self.optionally(detail, Self::report_suspicions)?;
        if detail == Detail::Drawn {
            self.optionally(detail, |own| own.draw(proved.as_ref()))?;
        }
        Ok(self.verdict)
    }

    /// Explanations are extras: a limit that cuts one short is noted, and the verdict stands.
    fn optionally(&mut self, detail: Detail, work: impl FnOnce(&mut Self) -> Result<(), Halt>) -> Result<(), Halt> {
        if detail == Detail::Brief || self.verdict.diagnostics.iter().any(|own| own.is(Code::ExplanationCutShort)) {
            return Ok(());
        }
        self.budget.halve();
        match work(self) {
            Err(halt @ (Halt::Limit(..) | Halt::Overflow)) => {
                let message = format!("the explanation is incomplete: {}", halt.diagnostic().message);
                self.verdict.diagnostics.push(Diagnostic::new(Code::ExplanationCutShort, message));
                Ok(())
            }
            outcome => outcome,
        }
    }

    fn announce_options(&mut self) -> Result<(), Halt> {
        let Some(question) = &self.graph.question else { return Ok(()) };
        for option in &question.options {
            if let (Query::Modal(modality), Offer::Formula(formula)) = (&question.query, &option.body)
                && !Part::Formula(formula).has_modal()
            {
                self.session.expect(&modality.witness_of(formula))?;
            }
        }
        Ok(())
    }
}

pub(crate) fn smt2(checker: &Checker, source: &str) -> Result<String, Box<Verdict>> {
    inquire_into(checker, source, &Seeds::default(), |mut inquiry| {
        let mut goals = Vec::new();
        if let Some(question) = &inquiry.graph.question
            && inquiry.session.could(&[])?
        {
            let decision = decide(&mut inquiry, question)?;
            for option in &question.options {
                let Offer::Formula(formula) = &option.body else { continue };
                goals.push((format!("Can option {} be true?", option.label), formula.clone()));
                goals.push((format!("Can option {} be false?", option.label), formula.clone().negated()));
            }
            if let Some(settled) = &decision.settled {
                goals.push((
                    format!("Can the answer be other than {}?", settled.text(inquiry.graph)),
                    settled.claim(&question.query).negated(),
                ));
            }
        }
        inquiry.session.smt2(&goals)
    })
}
