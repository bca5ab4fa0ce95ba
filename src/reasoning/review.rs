//! A second opinion: the checker reads each rule back, and the model says whether it fits the text.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use minijinja::context;
use regex::Regex;

use super::{Caller, SolveError, Task, without_thinking};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::ModelError;
use crate::text::pattern;
use crate::verdict::ReadBack;

static OPINION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?im)^\W*(?:line\s*)?(\d+)\W+(?:(fits|yes)|differs|no|does not fit)\b[^\w\n]*(.*)$"));

/// What the model has said of each rule: nothing if it fits, or else why not. No rule is put to it twice.
#[derive(Clone, Default)]
pub(super) struct Reviewer {
    opinions: BTreeMap<(Option<String>, String), Option<String>>,
}

impl Reviewer {
    pub async fn review(
        &mut self,
        task: &Task<'_>,
        caller: &mut Caller<'_>,
        graph: &str,
    ) -> Result<Vec<Diagnostic>, SolveError> {
        let key = |rule: &ReadBack| (rule.label.clone(), rule.english.clone());
        let all_rules = task.runner.read_back(graph).await;
        let rules: Vec<&ReadBack> = all_rules.iter().filter(|rule| !self.opinions.contains_key(&key(rule))).collect();
        if !rules.is_empty() {
            let values = context! { sentences => task.sentences, options => task.problem.options, rules };
            let text = match caller.ask_text("review", task.prompts.render("solve/review.j2", values)?).await {
                Ok(reply) if !reply.cut_off => without_thinking(&reply.text),
                Ok(_) | Err(ModelError::Overflow(_)) => String::new(),
                Err(error) => return Err(error.into()),
            };
            for opinion in OPINION.captures_iter(&text) {
                if let Some(rule) = rules.iter().find(|rule| opinion[1].parse() == Ok(rule.line)) {
                    self.opinions.insert(key(rule), opinion.get(2).is_none().then(|| opinion[3].trim().to_owned()));
                }
            }
        }

        let mut findings = Vec::new();
        let mut unreviewed = Vec::new();
        for rule in &all_rules {
            match self.opinions.get(&key(rule)) {
                Some(Some(why)) => {
                    let source = rule.label.as_deref().unwrap_or("the text");
                    let english = rule.english.trim_end_matches('.');
                    let message =
                        format!("This line means \"{english}\", which a review found is not what {source} says. {why}");
                    findings.push(Diagnostic::new(Code::ReviewMismatch, message.trim_end()).on_lines([rule.line]));
                }
                Some(None) => {}
                None => unreviewed.push(rule.line),
            }
        }
        if !unreviewed.is_empty() {
            let message = "The review gave no readable opinion on these lines.";
            findings.push(Diagnostic::new(Code::NotReviewed, message).on_lines(unreviewed));
        }
        Ok(findings)
    }
}
