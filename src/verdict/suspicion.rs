//! Warns of what is legal but probably not meant, where it takes the solver to tell.

use super::inquiry::Inquiry;
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::ir::{Alternative, Formula, Offer, Part, Query, Question, Set, Term};
use crate::limits::Halt;

/// Beyond this many lines or options, they are not tried one by one.
const MOST_TRIED: usize = 200;
const MOST_OPTIONS_COMPARED: usize = 12;

fn mentions_a_relation(formula: &Formula) -> bool {
    let mut found = false;
    Part::Formula(formula).walk(&mut |part| {
        found |= matches!(
            part,
            Part::Formula(Formula::Edge(..) | Formula::Distinct(_) | Formula::Exclusive(_) | Formula::Exhaustive(_))
                | Part::Term(Term::Path(..) | Term::Individual(..) | Term::Tally(_))
                | Part::Set(Set::Neighbours(..))
        );
    });
    found
}

impl Inquiry<'_> {
    pub(super) fn report_suspicions(&mut self) -> Result<(), Halt> {
        self.session.suppositions.clear();
        self.report_idle_rules()?;
        if let Some(question) = &self.graph.question {
            self.report_vacuous_options(question)?;
            self.report_equivalent_options(question)?;
        }
        self.report_breaches()
    }

    /// Whether the goal can hold under the declarations alone.
    fn is_possible_at_all(&mut self, goal: &Formula) -> Result<bool, Halt> {
        let declaring: Vec<usize> =
            self.graph.claims.iter().filter(|claim| claim.declares).map(|claim| claim.line).collect();
        self.minimiser()?.can_hold(&declaring, &[goal])
    }

    fn warn(&mut self, code: Code, lines: &[usize], message: String, fix: &str) {
        self.verdict.diagnostics.push(Diagnostic::new(code, message).on_lines(lines.iter().copied()).with_fix(fix));
    }

    fn report_idle_rules(&mut self) -> Result<(), Halt> {
        let graph = self.graph;
        let is_plain_fact = |formula: &Formula| {
            formula
                .conjuncts()
                .iter()
                .all(|part| matches!(part, Formula::Edge(..) | Formula::Compare(_, Term::Tally(_), Term::Constant(_))))
        };
        for claim in
            graph.claims.iter().filter(|claim| !claim.declares && !is_plain_fact(&claim.formula)).take(MOST_TRIED)
        {
            if !mentions_a_relation(&claim.formula) {
                let message = format!(
                    "{} mentions no relation, so it says nothing about any world",
                    self.wording.quote(claim.line)
                );
                self.warn(
                    Code::SaysNothing,
                    &[claim.line],
                    message,
                    "compare the things' values, as in A.relation < B.relation",
                );
            } else if !self.is_possible_at_all(&claim.formula.clone().negated())? {
                let message = format!(
                    "{} is true in every world that the declarations allow, so it rules nothing out",
                    self.wording.quote(claim.line)
                );
                self.warn(
                    Code::AlwaysTrue,
                    &[claim.line],
                    message,
                    "check its names, its direction and each `or` and `not` against its sentence",
                );
            }
        }
        Ok(())
    }

    fn report_vacuous_options(&mut self, question: &Question) -> Result<(), Halt> {
        for (option, formula) in
            plain_options(question).into_iter().filter(|_| matches!(question.query, Query::Modal(_)))
        {
            let why = match formula {
                Formula::If(condition, _, otherwise)
                    if matches!(**otherwise, Formula::Constant(true)) && !self.session.could(&[condition])? =>
                {
                    "its condition holds in no world"
                }
                _ if !self.is_possible_at_all(&formula.clone().negated())? => {
                    "no world that the declarations allow could make it false"
                }
                _ => continue,
            };
            self.warn(
                Code::VacuousOption,
                &[option.line],
                format!("option {} is true only because {why}", option.label),
                "check it against its text; a question's own \"if\" belongs in `assume`",
            );
        }
        Ok(())
    }

    fn report_equivalent_options(&mut self, question: &Question) -> Result<(), Halt> {
        let formulas = plain_options(question);
        let options = &question.options[..question.options.len().min(MOST_OPTIONS_COMPARED)];
        let formula_of = |option: &Alternative| {
            formulas.iter().find(|(own, _)| own.line == option.line).map(|&(_, formula)| formula)
        };
        for (first, second) in options
            .iter()
            .enumerate()
            .flat_map(|(index, second)| options[..index].iter().map(move |first| (first, second)))
        {
            let is_same = match (&first.body, &second.body, formula_of(first).zip(formula_of(second))) {
                (.., Some((left, right))) => {
                    self.is_possible_at_all(left)?
                        && !self
                            .is_possible_at_all(&Formula::Iff(left.clone().into(), right.clone().into()).negated())?
                }
                (Offer::Term(Term::Constant(left)), Offer::Term(Term::Constant(right)), _) => left == right,
                (Offer::Set(Set::Values(left)), Offer::Set(Set::Values(right)), _) => left == right,
                _ => false,
            };
            if is_same {
                let message = format!("options {} and {} say the same", first.label, second.label);
                self.warn(
                    Code::EquivalentOptions,
                    &[first.line, second.line],
                    message,
                    "check both against their texts",
                );
            }
        }
        Ok(())
    }
}

/// The options that are formulas about one world.
fn plain_options(question: &Question) -> Vec<(&Alternative, &Formula)> {
    let formulas = question
        .options
        .iter()
        .filter_map(|option| if let Offer::Formula(formula) = &option.body { Some((option, formula)) } else { None });
    formulas.filter(|(_, formula)| !Part::Formula(formula).has_modal()).take(MOST_TRIED).collect()
}
