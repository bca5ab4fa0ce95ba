//! Chooses packs for a problem, and gathers what they tell a model.

use std::cmp::Reverse;
use std::sync::Arc;

use serde::Serialize;

use super::SolveError;
use crate::Checker;
use crate::english::{Words, lower_words, singulars};
use crate::packs::Pack;
use crate::problem::{Problem, Sentence};
use crate::syntax::ast::StatementKind;

/// The graph language, as models are taught it.
const LANGUAGE_GUIDE: &str = include_str!("../../prompts/language.md");

/// More guides than this would crowd the problem out of a small context.
const MOST_PACKS: usize = 3;

#[derive(Serialize)]
pub(super) struct Offer {
    packs: Vec<Guide>,
    other_packs: Vec<Summary>,
    /// Whether a graph must declare its things and choices. Packs of units or of documents see to that themselves.
    declares: bool,
}

#[derive(Serialize)]
struct Guide {
    name: String,
    guide: String,
    examples: Vec<Example>,
}

#[derive(Serialize)]
struct Summary {
    name: String,
    about: String,
}

#[derive(Serialize)]
struct Example {
    sentences: Vec<Sentence>,
    options: Vec<String>,
    graph: String,
}

/// The named packs, or else those whose words the problem has: the user's own first, then the best fit.
pub(super) fn choose(checker: &Checker, named: &[String], problem: &Problem) -> Result<Vec<String>, SolveError> {
    let packs = checker.packs();
    if !named.is_empty() {
        packs.schema(named).map_err(|error| SolveError::Setup(error.to_string()))?;
        return Ok(named.to_vec());
    }
    // Stems would be too loose here: "the following" would choose the pack that lists "follows".
    let forms = |text: &str| lower_words(text).iter().map(|word| singulars(word)).collect::<Vec<_>>();
    let text = forms(&format!("{} {}", problem.passage, problem.question));
    let occurrences = |phrase: Vec<Vec<String>>| {
        let is_same = |(said, listed): (&Vec<String>, &Vec<String>)| {
            listed.is_empty() || said.iter().any(|form| listed.contains(form))
        };
        text.windows(phrase.len()).filter(|window| window.iter().zip(&phrase).all(is_same)).count()
    };
    // In a pack's phrase, `_` stands for any one word.
    let pattern = |phrase: &str| {
        phrase.split(' ').flat_map(|word| if word == "_" { vec![Vec::new()] } else { forms(word) }).collect::<Vec<_>>()
    };
    let matches = |pack: &Arc<Pack>| {
        let phrases = pack.prompt.words.iter().map(|phrase| pattern(phrase)).filter(|phrase| !phrase.is_empty());
        let found: usize = phrases.map(occurrences).sum();
        // Documents speak of everything, so only a pack made for them is of use.
        if problem.documents.is_empty() { found } else { usize::from(pack.file.documents.is_some()) }
    };

    let mut fitting = Vec::new();
    for name in packs.names() {
        let Some(pack) = packs.get(name).ok().filter(|pack| matches(pack) > 0) else { continue };
        let schema = packs.schema(&[name]).map_err(|error| SolveError::Setup(error.to_string()))?;
        fitting.push((packs.is_built_in(name), Reverse(schema.packs.iter().map(matches).sum::<usize>()), pack, schema));
    }
    fitting.sort_by_key(|&(is_built_in, fit, ..)| (is_built_in, fit));
    let is_a_base = |pack: &Pack| {
        fitting.iter().any(|(.., other, schema)| {
            other.name != pack.name && schema.packs.iter().any(|base| base.name == pack.name)
        })
    };
    Ok(fitting
        .iter()
        .filter(|(.., pack, _)| !is_a_base(pack))
        .take(MOST_PACKS)
        .map(|(.., pack, _)| pack.name.clone())
        .collect())
}

/// The guides of the chosen packs, of any that the model's last graph uses, and of those that they build on.
pub(super) fn offer(checker: &Checker, chosen: &[String], last_graph: Option<&str>, words: &Words) -> Offer {
    let mut names = chosen.to_vec();
    for statement in last_graph.map(|graph| crate::syntax::parse(graph).statements).unwrap_or_default() {
        if let StatementKind::Use(used) = statement.kind {
            names.extend(used.into_iter().map(|pack| pack.text));
        }
    }
    let mut guides: Vec<Guide> = Vec::new();
    let schemas: Vec<_> = names.iter().filter_map(|name| checker.packs().schema(&[name]).ok()).collect();
    let declares = schemas.first().is_none_or(|best| best.units.is_none() && best.documents.is_none());
    for schema in schemas {
        for (place, pack) in schema.packs.iter().enumerate() {
            let is_wanted = place + 1 == schema.packs.len() || !pack.prompt.guide.is_empty();
            if is_wanted && guides.iter().all(|guide| guide.name != pack.name) {
                guides.push(Guide {
                    name: pack.name.clone(),
                    guide: guide_of(checker, pack),
                    examples: examples_of(pack, words),
                });
            }
        }
    }
    let others = checker.packs().names().filter_map(|name| checker.packs().get(name).ok());
    let others =
        others.filter(|pack| !pack.prompt.guide.is_empty() && guides.iter().all(|guide| guide.name != pack.name));
    let other_packs = others.map(|pack| Summary { name: pack.name.clone(), about: pack.file.about.clone() }).collect();
    Offer { packs: guides, other_packs, declares }
}

/// The guide to the graph language, or one pack's guide and examples, as models are taught them.
pub fn guide(checker: &Checker, pack: Option<&str>) -> Result<String, crate::PackError> {
    let Some(name) = pack else { return Ok(LANGUAGE_GUIDE.to_owned()) };
    let pack = checker.packs().get(name)?;
    let examples = pack
        .prompt
        .examples
        .iter()
        .map(|example| format!("Example: {}\n```\n{}\n```", example.problem.trim(), example.graph.trim()));
    Ok([guide_of(checker, &pack)].into_iter().chain(examples).collect::<Vec<_>>().join("\n\n"))
}

/// A pack with no guide of its own is described by its relations' readings.
fn guide_of(checker: &Checker, pack: &Pack) -> String {
    if !pack.prompt.guide.trim().is_empty() {
        return pack.prompt.guide.trim().to_owned();
    }
    let mut lines = vec![format!("{} Begin the graph with `use {}`.", pack.file.about, pack.name)];
    if let Ok(schema) = checker.packs().schema(&[&pack.name]) {
        lines.extend(schema.types().map(|(_, spec)| format!("    (x, is_a, {})", spec.name)));
        lines.extend(
            schema.vocabulary().map(|(_, spec)| format!("    (x, {}, y)    {}", spec.name, spec.read("x", "y"))),
        );
    }
    lines.join("\n")
}

fn examples_of(pack: &Pack, words: &Words) -> Vec<Example> {
    let numbered = |example: &crate::packs::format::Example| {
        let problem = Problem::from_text(&example.problem);
        Example { sentences: problem.sentences(words), options: problem.options, graph: example.graph.clone() }
    };
    pack.prompt.examples.iter().map(numbered).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(text: &str) -> Vec<String> {
        choose(&Checker::new(), &[], &Problem::from_text(text)).unwrap()
    }

    #[test]
    fn a_problems_words_choose_its_packs() {
        assert_eq!(chosen("Uma has two aunts. How many nieces has her aunt?"), ["kinship"]);
        assert_eq!(chosen("Uma's son is Vic. How is Vic related to Uma?"), ["kinship_everyday"]);
        assert_eq!(chosen("Uma left before Vic. Who left last?"), ["ordering"]);
        assert_eq!(chosen("All herons are waders. Some birds are herons. Do some birds wade?"), ["logic"]);
        assert!(chosen("Uma owns a cat or a dog. Which?").is_empty());
    }

    #[test]
    fn every_example_gives_an_answer_and_no_warning() {
        let checker = Checker::new();
        let mut examples = Vec::new();
        for pack in checker.packs().names().map(|name| checker.packs().get(name).unwrap()) {
            examples
                .extend(pack.prompt.examples.iter().map(|example| (example.problem.clone(), example.graph.clone())));
        }
        let system = include_str!("../../prompts/solve/system.j2");
        let general: Vec<&str> = system.rsplit("# Example").next().unwrap().split("```").collect();
        examples.push((general[0].to_owned(), general[1].to_owned()));
        assert!(examples.len() > 6);

        for (problem, graph) in examples {
            let mut verdict = checker.check(&graph);
            verdict.diagnostics.extend(crate::fidelity::check_text(&graph, &problem, &checker));
            verdict.diagnostics.retain(|finding| finding.severity != crate::Severity::Note);
            assert!(verdict.answer.is_some() && verdict.diagnostics.is_empty(), "{graph}\n{verdict:#?}");
        }
    }

    #[test]
    fn the_language_guide_shows_only_forms_that_parse() {
        let rules =
            LANGUAGE_GUIDE.split("## ").skip(1).take(2).flat_map(str::lines).filter(|line| line.starts_with("    "));
        let forms = rules.flat_map(|line| line.split("    ")).map(str::trim).filter(|form| form.contains(['(', '.']));
        for form in forms {
            assert!(!crate::syntax::parse(form).has_errors(), "{form}");
        }
    }
}
