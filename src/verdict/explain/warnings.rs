//! Warns of what is legal but probably not meant, where it takes the solver to tell.

use super::wording::Wording;
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::ir::{Alternative, Formula, Offer, Part, Query, Question, Set, Term};
use crate::limits::Halt;
use crate::verdict::encoded::EncodedGraph;

/// Beyond this many lines or options, they are not tried one by one.
const MOST_TRIED: usize = 200;
const MOST_OPTIONS_COMPARED: usize = 12;

pub(super) fn mentions_a_relation(formula: &Formula) -> bool {
    let mut found = false;
    Part::Formula(formula).walk(&mut |part| {
        found |= matches!(
            part,
            Part::Formula(Formula::Edge(..) | Formula::Distinct(_) | Formula::Exclusive(_) | Formula::Exhaustive(_))
                | Part::Term(Term::Path(..) | Term::Individual(..) | Term::Tally(_))
                | Part::Set(Set::Neighbours(..) | Set::Things { .. } | Set::Crowd(_))
        );
    });
    found
}

pub(super) fn report(encoded: &mut EncodedGraph, wording: &Wording, found: &mut Vec<Diagnostic>) -> Result<(), Halt> {
    report_idle_rules(encoded, wording, found)?;
    let Some(question) = &encoded.graph.question else { return Ok(()) };
    if matches!(question.query, Query::Modal(_)) {
        report_vacuous_options(encoded, question, found)?;
    }
    report_equivalent_options(encoded, question, found)
}

fn left_untried(count: usize, most: usize, what: &str) -> Option<Diagnostic> {
    (count > most)
        .then(|| Diagnostic::new(Code::ExplanationCutShort, format!("only the first {most} of {count} {what}")))
}

/// Whether the goal can hold under the declarations alone.
fn is_possible_at_all(encoded: &mut EncodedGraph, goal: &Formula) -> Result<bool, Halt> {
    let declaring = encoded.graph.claims.iter().filter(|claim| claim.declares).map(|claim| claim.line);
    encoded.minimiser()?.can_hold(&declaring.collect::<Vec<_>>(), &[goal])
}

fn is_plain_fact(formula: &Formula) -> bool {
    let is_plain = |part| matches!(part, &(Formula::Edge(..) | Formula::Compare(_, Term::Tally(_), Term::Constant(_))));
    formula.conjuncts().into_iter().all(is_plain)
}

fn report_idle_rules(encoded: &mut EncodedGraph, wording: &Wording, found: &mut Vec<Diagnostic>) -> Result<(), Halt> {
    let graph = encoded.graph;
    let rules = graph.claims.iter().filter(|claim| !claim.declares && !is_plain_fact(&claim.formula));
    // The declarations alone bring in nobody unnamed, whom `distinct` may be there to keep apart.
    let rules = rules.filter(|claim| graph.schema.units.is_none() || !matches!(claim.formula, Formula::Distinct(_)));
    found.extend(left_untried(rules.clone().count(), MOST_TRIED, "rules were tried for saying nothing"));
    for rule in rules.take(MOST_TRIED) {
        let (code, fault, fix) = if !mentions_a_relation(&rule.formula) {
            let fix = "compare the things' values, as in A.relation < B.relation";
            (Code::SaysNothing, "mentions no relation, so it says nothing about any world", fix)
        } else if !is_possible_at_all(encoded, &rule.formula.clone().negated())? {
            let fix = "check its names, its direction and each `or` and `not` against its sentence";
            (Code::AlwaysTrue, "is true in every world that the declarations allow, so it rules nothing out", fix)
        } else {
            continue;
        };
        let message = format!("{} {fault}", wording.quote(rule.line));
        found.push(Diagnostic::new(code, message).on_lines([rule.line]).with_fix(fix));
    }
    Ok(())
}

fn report_vacuous_options(
    encoded: &mut EncodedGraph,
    question: &Question,
    found: &mut Vec<Diagnostic>,
) -> Result<(), Halt> {
    let options = plain_options(question);
    found.extend(left_untried(options.len(), MOST_TRIED, "options were tried for being vacuous"));
    for (option, formula) in options.into_iter().take(MOST_TRIED) {
        let why = match formula {
            Formula::If(condition, _, otherwise)
                if matches!(**otherwise, Formula::Constant(true)) && !encoded.session.could(&[condition])? =>
            {
                "its condition holds in no world"
            }
            _ if !is_possible_at_all(encoded, &formula.clone().negated())? => {
                "no world that the declarations allow could make it false"
            }
            _ => continue,
        };
        let message = format!("option {} is true only because {why}", option.label);
        let fix = "check it against its text; a question's own \"if\" belongs in `assume`";
        found.push(Diagnostic::new(Code::VacuousOption, message).on_lines([option.line]).with_fix(fix));
    }
    Ok(())
}

fn report_equivalent_options(
    encoded: &mut EncodedGraph,
    question: &Question,
    found: &mut Vec<Diagnostic>,
) -> Result<(), Halt> {
    let formulas = plain_options(question);
    found.extend(left_untried(question.options.len(), MOST_OPTIONS_COMPARED, "options were compared with each other"));
    let options = &question.options[..question.options.len().min(MOST_OPTIONS_COMPARED)];
    let formula_of = |option: &Alternative| {
        formulas.iter().find(|(plain, _)| plain.line == option.line).map(|&(_, formula)| formula)
    };
    let pairs =
        (0..options.len()).flat_map(|later| (0..later).map(move |earlier| (&options[earlier], &options[later])));
    for (first, second) in pairs {
        let is_same = match (&first.body, &second.body, formula_of(first).zip(formula_of(second))) {
            (.., Some((left, right))) => {
                is_possible_at_all(encoded, left)?
                    && !is_possible_at_all(encoded, &Formula::Iff(left.clone().into(), right.clone().into()).negated())?
            }
            (Offer::Term(Term::Constant(left)), Offer::Term(Term::Constant(right)), _) => left == right,
            (Offer::Set(Set::Values(left)), Offer::Set(Set::Values(right)), _) => left == right,
            _ => false,
        };
        if is_same {
            let message = format!("options {} and {} say the same", first.label, second.label);
            let warning = Diagnostic::new(Code::EquivalentOptions, message).on_lines([first.line, second.line]);
            found.push(warning.with_fix("check both against their texts"));
        }
    }
    Ok(())
}

/// The options that are formulas about one world.
fn plain_options(question: &Question) -> Vec<(&Alternative, &Formula)> {
    let formulas = question
        .options
        .iter()
        .filter_map(|option| if let Offer::Formula(formula) = &option.body { Some((option, formula)) } else { None });
    formulas.filter(|(_, formula)| !Part::Formula(formula).has_modal()).collect()
}
