//! Whether an answer stands on the text: it is `proved` only if it still follows with every doubtful line left out.

use rustc_hash::FxHashSet;

use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::english::{Words, lower_words, stem};
use crate::graph::Graph;
use crate::problem::Sentence;
use crate::syntax::ast::{Ask, Expr, ExprKind, Statement, StatementKind};
use crate::syntax::office::{Office, contains, offices, typing};
use crate::verdict::absence::{answering, rests_on_absence, says_it_is_open};
use crate::verdict::{Doubt, DoubtKind, Trials, Verdict};

/// The label of common knowledge, which the text does not state.
pub(super) const BACKGROUND: &str = "background";

/// Lists the lines that the answer needs with their sentences, and whatever of that is in doubt.
pub(super) fn weigh(verdict: &mut Verdict, trials: &Trials<'_>, sentences: &[Sentence]) {
    let graph = trials.graph;
    let is_packs_type = |name: &str| graph.schema.type_names.get(name).is_some();
    let lines: Vec<(&Statement, Office)> =
        graph.statements.iter().zip(offices(&graph.statements, is_packs_type)).collect();
    let unsourced: Vec<Doubt> =
        lines.iter().filter_map(|&(statement, office)| unsourced(statement, office, graph, sentences)).collect();
    let is_warning = |finding: &&Diagnostic| finding.severity == Severity::Warning;
    let warnings: Vec<Diagnostic> = verdict.diagnostics.iter().filter(is_warning).cloned().collect();

    let warned: Vec<usize> = warnings.iter().flat_map(|warning| warning.lines.clone()).collect();
    let doubtful: Vec<usize> = unsourced.iter().flat_map(|doubt| doubt.lines.clone()).chain(warned).collect();
    let needed = trials.needed_among(&doubtful);
    let barred: Vec<usize> = doubtful.into_iter().filter(|line| !needed.contains(line)).collect();
    verdict.grounds = trials.grounds(verdict, &needed, &barred);
    for ground in &mut verdict.grounds {
        let cited = graph.statements_on(ground.line).iter().flat_map(|statement| cited(statement, sentences));
        (ground.sentences, ground.quotes) =
            cited.map(|sentence| (sentence.label.clone(), sentence.text.clone())).unzip();
    }

    let mut doubts: Vec<Doubt> = unsourced.into_iter().filter(|doubt| needed.contains(&doubt.lines[0])).collect();
    let answering = answering(graph, verdict);
    let rests_on_absence = rests_on_absence(graph, verdict);
    let has_options = graph.statements.iter().any(|statement| matches!(statement.kind, StatementKind::Option { .. }));
    let bears_on_answer = |warning: &&Diagnostic| {
        // A value that is proved needs no options.
        if warning.is(Code::MissingOption) {
            return has_options;
        }
        warning.lines.iter().any(|line| needed.contains(line) || is_decisive(*line, &answering, graph, warning))
            || (warning.lines.is_empty() && !warning.is(Code::UncitedSentence))
            || (rests_on_absence && !is_about_form(warning))
    };
    doubts.extend(warnings.iter().filter(bears_on_answer).map(Doubt::of_warning));
    if let Some(note) = verdict.diagnostics.iter().find(|finding| finding.is(Code::NotCompared)) {
        doubts.push(Doubt::new(DoubtKind::NotCompared, note.message.clone(), Vec::new()));
    }
    if needed.is_empty() && needs_no_rule(&lines, &answering, trials, sentences) {
        let text = "the answer holds with none of the text's rules, so it shows nothing about the text";
        doubts.push(Doubt::new(DoubtKind::NoRule, text, answering.iter().map(|statement| statement.line()).collect()));
    }
    doubts.into_iter().for_each(|doubt| verdict.add_doubt(doubt));
}

/// The sentences that a statement cites. A supposition with no label cites the question.
fn cited<'a>(statement: &Statement, sentences: &'a [Sentence]) -> Vec<&'a Sentence> {
    let is_supposition = statement.labels.is_empty() && matches!(statement.kind, StatementKind::Assume(_));
    let cites = |sentence: &&Sentence| statement.has_label(&sentence.label) || (is_supposition && sentence.in_question);
    sentences.iter().filter(cites).collect()
}

/// Why a statement cannot be taken for the text's, whatever it says.
fn unsourced(statement: &Statement, office: Office, graph: &Graph, sentences: &[Sentence]) -> Option<Doubt> {
    let cited = cited(statement, sentences);
    let (kind, fault) = match office {
        Office::Other => return None,
        _ if statement.has_label(BACKGROUND) => (DoubtKind::Background, "is background, which the text does not state"),
        Office::Declares => return None,
        _ if begs_the_question(statement, &cited, graph, sentences) => {
            (DoubtKind::Uncited, "states what the question asks")
        }
        Office::Classifies if is_classified_by_text(statement, sentences) => return None,
        _ if cited.is_empty() => (DoubtKind::Uncited, "cites no sentence"),
        _ => return None,
    };
    let line = statement.line();
    Some(Doubt::new(kind, format!("line {line} {fault}: {}", statement.kind), vec![line]))
}

/// Whether each thing stands with its type in some sentence that comes before the question, and hedges nothing.
fn is_classified_by_text(statement: &Statement, sentences: &[Sentence]) -> bool {
    let stems = |text: &str| lower_words(text).iter().map(|word| stem(word)).collect::<Vec<_>>();
    let rules = &Words::built_in().rules;
    let is_hedged = |words: &[String]| {
        rules.conditions.occur_in(words) || rules.negations.occur_in(words) || words.iter().any(|word| word == "or")
    };
    let asking = sentences.iter().rposition(|sentence| sentence.text.contains('?')).unwrap_or(sentences.len());
    let plain = sentences[..asking].iter().filter(|sentence| !is_hedged(&lower_words(&sentence.text)));
    let told: Vec<Vec<String>> = plain.map(|sentence| stems(&sentence.text)).collect();
    let parts = statement.expr().map(Expr::conjuncts).unwrap_or_default();
    parts.into_iter().filter_map(typing).all(|(subject, of_type)| {
        let members =
            if let ExprKind::List(members) = &subject.kind { members.iter().collect() } else { vec![subject] };
        members.into_iter().all(|member| {
            let wanted = stems(&format!("{member} {of_type}"));
            told.iter().any(|words| wanted.iter().all(|word| words.contains(word)))
        })
    })
}

/// Whether it takes from the question the very formula that is asked about.
fn begs_the_question(statement: &Statement, cited: &[&Sentence], graph: &Graph, sentences: &[Sentence]) -> bool {
    let Some(asking) = sentences.iter().rposition(|sentence| sentence.text.contains('?')) else { return false };
    let Some(stated) = statement.expr() else { return false };
    let options = || graph.statements.iter().filter(|other| matches!(other.kind, StatementKind::Option { .. }));
    let is_asked = |part: &Expr| {
        let mut core = part;
        while let ExprKind::Not(inner) = &core.kind {
            core = inner;
        }
        let has_it = |other: &Statement| other.expr().is_some_and(|asked| contains(asked, |kind| *kind == core.kind));
        graph.statements.iter().any(|other| matches!(other.kind, StatementKind::Ask(_)) && has_it(other))
            || (options().next().is_some() && options().all(has_it))
            || options().any(|option| option.expr() == Some(stated))
    };
    cited.iter().any(|&sentence| sentences[asking..].contains(sentence)) && stated.conjuncts().into_iter().any(is_asked)
}

/// Whether a warning is about a line of the question that decides the answer.
fn is_decisive(line: usize, answering: &[&Statement], graph: &Graph, warning: &Diagnostic) -> bool {
    // What merely could be true is the answer because the other options cannot be.
    let is_by_elimination = answering
        .iter()
        .any(|statement| matches!(statement.kind, StatementKind::Ask(Ask::Modal(form)) if form.must == form.except));
    let is_option = graph.statements_on(line).iter().any(Statement::is_question);
    answering.iter().any(|statement| statement.line() == line)
        || (is_by_elimination && is_option && !is_about_form(warning))
}

/// Such a warning is no sign that the graph lacks something that the text says.
fn is_about_form(warning: &Diagnostic) -> bool {
    warning.is(Code::EquivalentOptions) || warning.is(Code::VacuousOption)
}

/// Whether the answer is the same with nothing of the text in force.
fn needs_no_rule(
    lines: &[(&Statement, Office)],
    answering: &[&Statement],
    trials: &Trials<'_>,
    sentences: &[Sentence],
) -> bool {
    let asked = names_in(answering.iter().copied());
    let stating = || lines.iter().filter(|(_, office)| matches!(office, Office::States | Office::Classifies));
    let all_asked = names_in(lines.iter().map(|line| line.0).filter(|statement| statement.is_question()));
    // That the text leaves a matter open is a finding about the text, provided that its rules speak of the matter.
    if says_it_is_open(answering, trials) && !names_in(stating().map(|line| line.0)).is_disjoint(&all_asked) {
        return false;
    }
    let is_cited = |statement: &Statement| !cited(statement, sentences).is_empty();
    let cited_declarations =
        || lines.iter().filter(|(statement, office)| *office == Office::Declares && is_cited(statement));
    // A count over a type reads the list of its members.
    let asks_for_value = answering.iter().any(|statement| matches!(statement.kind, StatementKind::Ask(Ask::Value(_))));
    let lists_what_is_asked = |statement: &Statement| {
        statement.expr().and_then(typing).is_some_and(|(_, of_type)| asked.contains(&of_type.to_lowercase()))
    };
    let mut rules: Vec<usize> = stating().map(|line| line.0.line()).collect();
    rules.extend(
        cited_declarations().filter(|line| asks_for_value && lists_what_is_asked(line.0)).map(|line| line.0.line()),
    );
    let unbound: Vec<usize> = cited_declarations().map(|line| line.0.line()).collect();
    trials.answers_without(&rules, &unbound)
}

/// The things, types and relations that statements mention, in lower case.
fn names_in<'a>(statements: impl Iterator<Item = &'a Statement>) -> FxHashSet<String> {
    let mut names = FxHashSet::default();
    for expr in statements.filter_map(Statement::expr) {
        expr.walk(&mut |part| match &part.kind {
            ExprKind::Name(name) => _ = names.insert(name.to_lowercase()),
            ExprKind::Path(_, relation) => _ = names.insert(relation.text.to_lowercase()),
            ExprKind::Triple(_, relation, _) if typing(part).is_none() => {
                _ = names.insert(relation.text.to_lowercase())
            }
            _ => {}
        });
    }
    names
}
