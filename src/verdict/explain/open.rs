//! The errors of a question that stays open.

use super::wording::Wording;
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::ir::{Offer, Query};
use crate::graph::truth_named;
use crate::solver::{Gap, Session};
use crate::syntax::quote;
use crate::text::{join_words, nearest};
use crate::values::names::fold;
use crate::values::{Step, Value};
use crate::verdict::decide::answer::Decision;

const MOST_GAPS: usize = 10;
const ADVICE_ON_A_VALUE: &str =
    "look for something that the text says and no line does, or a line that says less than its sentence";
const ADVICE_ON_OPTIONS: &str =
    "check that every rule of the text has a line that says just what it says, then the `ask` and each option";

pub(super) fn errors(session: &Session, wording: &Wording, decision: &Decision) -> Vec<Diagnostic> {
    let question = decision.question;
    if !session.gaps().is_empty() && !matches!(question.query, Query::Relation { .. }) {
        let gaps = session.gaps().iter().take(MOST_GAPS);
        let errors = gaps.map(|gap| gap_error(session, wording, gap).on_lines([question.line]));
        let more = session.gaps().len().saturating_sub(MOST_GAPS);
        let note = Diagnostic::new(Code::ExplanationCutShort, format!("the documents leave {more} more gaps"));
        return errors.chain((more > 0).then_some(note)).collect();
    }
    let answering = question.options.iter().zip(&decision.options).filter(|&(_, &answers)| answers);
    let (labels, lines): (Vec<&str>, Vec<usize>) =
        answering.map(|(option, _)| (option.label.as_str(), option.line)).unzip();
    let asks_for_a_value =
        !matches!(question.query, Query::Modal(_) | Query::Determines(_) | Query::Replaces(_) | Query::Which);
    let (code, message) = match &decision.settled {
        _ if !labels.is_empty() => {
            let labels = join_words(&labels, "and");
            (Code::SeveralOptions, format!("Options {labels} all answer the question, but only one should."))
        }
        Some(settled) => {
            (Code::NoOption, format!("The graph gives [{}], which no option matches.", settled.text(wording.graph)))
        }
        None if asks_for_a_value => (Code::Undetermined, "The lines do not settle the answer.".to_owned()),
        None => (Code::NoOption, "No option answers the question.".to_owned()),
    };
    let offers_unknown = question
        .options
        .iter()
        .any(|option| matches!(&option.body, Offer::Word(word) if truth_named(word) == Some("unknown")));
    let fix = match code {
        Code::Undetermined if offers_unknown => "write `ask truth(…)`, which can answer `unknown`",
        Code::Undetermined => ADVICE_ON_A_VALUE,
        _ => ADVICE_ON_OPTIONS,
    };
    vec![Diagnostic::new(code, message).on_lines(lines).on_lines([question.line]).with_fix(fix)]
}

fn gap_error(session: &Session, wording: &Wording, gap: &Gap) -> Diagnostic {
    let graph = wording.graph;
    let words = |step: Step| graph.step_name(step).replace('_', " ");
    match gap {
        Gap::Missing(subject, step) => {
            let name = graph.name(*subject);
            let arrival = session.facts_followed().find(|edge| edge.object == *subject);
            let known = arrival.map_or(String::new(), |edge| format!("{}; but ", wording.edge(edge)));
            let facts = graph.facts.iter().filter(|fact| fact.edge.relation == step.relation);
            let mut starts = facts.map(|fact| step.orient(fact.edge.subject, fact.edge.object).0);
            let is_alike = |other: &Value| {
                let (name, other) = (fold(&name), fold(&graph.name(*other)));
                name.contains(&other) || other.contains(&name) || nearest(&name, [other.as_str()]).is_some()
            };
            let known_facts = graph.facts.iter().filter(|fact| fact.edge.subject == *subject);
            let mut relations: Vec<String> =
                known_facts.map(|fact| format!("`{}`", graph.spec(fact.edge.relation).name)).collect();
            relations.dedup();
            let line = format!("add ({}, {}, …) from the documents", quote(&name), graph.step_name(*step));
            let fix = match (starts.find(is_alike), &graph.schema.documents) {
                (Some(other), Some(documents)) => format!(
                    "if {} is the same, add ({}, {}, {}); otherwise {line}",
                    graph.name(other),
                    quote(&name),
                    documents.alias,
                    quote(&graph.name(other))
                ),
                _ if relations.is_empty() => line,
                _ => format!(
                    "{line}, or ask by a relation that it has: {}",
                    join_words(&crate::text::first_few(relations, 6), "or")
                ),
            };
            Diagnostic::new(Code::MissingHop, format!("{known}nothing gives the {} of {name}", words(*step)))
                .with_fix(fix)
        }
        Gap::SeveralValues(subject, step, values) => {
            let rivals = graph.facts.iter().filter(|fact| {
                fact.edge.relation == step.relation && step.orient(fact.edge.subject, fact.edge.object).0 == *subject
            });
            let message = format!(
                "the question needs one {} of {}, but the lines give {}",
                words(*step),
                graph.name(*subject),
                graph.list_names(values.iter().copied(), "and")
            );
            Diagnostic::new(Code::RivalValues, message)
                .on_lines(rivals.map(|fact| fact.line))
                .with_fix("keep the one that the question means, or join two names for one thing with `alias`")
        }
        Gap::Incomparable(left, right) => Diagnostic::new(
            Code::Incomparable,
            format!("{} and {} cannot be put in order", graph.name(*left), graph.name(*right)),
        )
        .with_fix("give both as dates precise enough to differ, or as quantities of one kind, each with its unit"),
        Gap::Incalculable(values) => Diagnostic::new(
            Code::Incomparable,
            format!("the calculation cannot be done with {}", graph.list_names(values.iter().copied(), "and")),
        )
        .with_fix("give whole dates, or quantities of one kind with their units; for years, write year(…)"),
    }
}
