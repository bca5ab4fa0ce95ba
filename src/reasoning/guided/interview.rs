//! Puts a query to the model, and reads from the reply how likely each option is.

use std::hash::BuildHasher;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use super::choices::Query;
use crate::english::Words;
use crate::english::lower_words;
use crate::model::{Message, Reply, Request, Role, Token};
use crate::reasoning::{Caller, Mode, SolveError, Task, without_thinking};

/// The most alternatives that servers report for a token.
const ALTERNATIVES: u8 = 20;
/// Room for quotation marks, and for the object that some servers wrap an answer in.
const SPARE_TOKENS: usize = 16;
/// The doubt in the options not picked, where there are no probabilities: one chance in ten.
const DOUBT_IN_UNPICKED: f64 = 2.3;
/// The probability of an option that is not among a token's alternatives.
const UNSEEN: f64 = 1e-4;

/// Asks the model, or rolls dice in the control.
pub(super) struct Interviewer<'a> {
    task: Task<'a>,
    /// The same for every query, so that the server reads it once.
    prefix: Vec<Message>,
}

impl<'a> Interviewer<'a> {
    pub fn new(task: Task<'a>, examples: impl Iterator<Item = (String, String)>) -> Result<Self, SolveError> {
        let mut prefix = vec![Message::new(Role::System, task.prompts.render("guided/system.j2", ())?)];
        for (question, answer) in examples {
            prefix.push(Message::new(Role::User, question));
            prefix.push(Message::new(Role::Assistant, json!(answer).to_string()));
        }
        Ok(Self { task, prefix })
    }

    pub fn wording(&self, query: &Query) -> Result<String, SolveError> {
        self.task.prompts.render("guided/query.j2", query)
    }

    /// The doubt in each option, or `None` if the reply names none of them.
    pub async fn ask(&self, query: &Query, caller: &mut Caller<'_>) -> Result<Option<Vec<f64>>, SolveError> {
        let options = &query.options;
        if self.task.settings.mode == Mode::Random {
            // The problem is part of the seed, or one unlucky roll would decide every problem with this query.
            let problem = (&self.task.problem.passage, &self.task.problem.question);
            let seed = rustc_hash::FxBuildHasher.hash_one((self.task.settings.seed, caller.sample, problem, query));
            return Ok(Some(only(ChaCha8Rng::seed_from_u64(seed).random_range(0..options.len()), options.len())));
        }
        let quoted: Vec<String> = options.iter().map(|option| json!(option).to_string()).collect();
        let literals: Vec<String> = quoted.iter().map(|option| json!(option).to_string()).collect();
        let mut messages = self.prefix.clone();
        messages.push(Message::new(Role::User, self.wording(query)?));
        let longest = quoted.iter().map(String::len).max().unwrap_or(0);
        let request = Request {
            messages,
            schema: Some(json!({ "type": "string", "enum": options })),
            grammar: Some(format!("root ::= {}", literals.join(" | "))),
            max_tokens: u32::try_from(longest + SPARE_TOKENS).ok(),
            top_logprobs: Some(ALTERNATIVES),
            ..Request::default()
        };
        let purpose = json!(query.kind);
        let reply = caller.ask(purpose.as_str().unwrap_or_default(), request).await?;
        let Some(picked) = picked(&reply, options) else { return Ok(None) };
        // A sampled attempt must follow its sample, or every attempt would vote alike.
        let weighed = (caller.sample == 0).then(|| weigh(&reply.tokens, options, picked, self.task.prompts.words()));
        Ok(Some(weighed.flatten().unwrap_or_else(|| only(picked, options.len()))))
    }
}

fn only(picked: usize, options: usize) -> Vec<f64> {
    (0..options).map(|option| if option == picked { 0.0 } else { DOUBT_IN_UNPICKED }).collect()
}

/// The option that a reply gives: as a JSON string, inside an object, or bare where the server ignored the schema.
fn picked(reply: &Reply, options: &[String]) -> Option<usize> {
    let text = without_thinking(&reply.text);
    let answer = match serde_json::from_str(text.trim()) {
        Ok(Value::String(answer)) => answer,
        Ok(Value::Object(fields)) => fields.values().next()?.as_str()?.to_owned(),
        _ if reply.cut_off => return None,
        _ => text.to_string(),
    };
    let exact = options.iter().position(|option| *option == answer);
    exact.or_else(|| options.iter().position(|option| lower_words(option) == lower_words(&answer)))
}

/// Follows the reply token by token. Where options part ways, the alternatives there say how likely each way was.
fn weigh(tokens: &[Token], options: &[String], picked: usize, words: &Words) -> Option<Vec<f64>> {
    let spelt: Vec<String> = options.iter().map(|option| json!(option).to_string()).collect();
    let whole: String = tokens.iter().map(|token| token.text.as_str()).collect();
    let start = whole.rfind(&spelt[picked])?;
    let mut doubts = vec![0.0; options.len()];
    let mut alive: Vec<usize> = (0..options.len()).collect();
    let mut end = 0;
    for token in tokens {
        let at = end;
        end += token.text.len();
        if end <= start || alive.len() == 1 {
            continue;
        }
        // The token that holds the opening quotation mark may begin before it.
        let lead = whole.get(at.min(start)..start)?;
        let rest = |option: usize| Some(format!("{lead}{}", spelt[option].get(at.saturating_sub(start)..)?));
        let rests: Vec<String> = alive.iter().map(|&option| rest(option)).collect::<Option<_>>()?;
        let stays: Vec<bool> =
            rests.iter().map(|rest| rest.starts_with(&token.text) || token.text.starts_with(rest)).collect();
        if stays.contains(&false) {
            for (&option, chance) in alive.iter().zip(chances(token, &rests, &stays, words)) {
                doubts[option] -= chance.ln();
            }
        }
        alive = alive.iter().zip(&stays).filter(|(_, stays)| **stays).map(|(&option, _)| option).collect();
    }
    let has_alternatives = tokens.iter().any(|token| !token.alternatives.is_empty());
    (has_alternatives && doubts.iter().all(|doubt| doubt.is_finite())).then_some(doubts)
}

/// The chance of each option's way at one token. The options that stay with the token share one way.
fn chances(token: &Token, rests: &[String], stays: &[bool], words: &Words) -> Vec<f64> {
    let way = |option: usize| if stays[option] { rests.len() } else { option };
    let number = |text: &str| words.number_at(&lower_words(text)).map(|(value, _)| value);
    let mut mass = vec![0.0; rests.len() + 1];
    let others =
        token.alternatives.iter().filter(|(text, _)| *text != token.text).map(|(text, logprob)| (text, *logprob));
    for (text, logprob) in others.chain([(&token.text, token.logprob)]) {
        // Probabilities come from before the constraint, so "Two" and "2" both speak for "two".
        let fits = |rest: &String| {
            !text.is_empty() && rest.to_lowercase().starts_with(&text.to_lowercase())
                || number(text).is_some_and(|value| number(rest) == Some(value))
        };
        let mut ways: Vec<usize> = (0..rests.len()).filter(|&option| fits(&rests[option])).map(way).collect();
        ways.sort_unstable();
        ways.dedup();
        for &way in &ways {
            mass[way] += logprob.exp() / ways.len() as f64;
        }
    }
    let total: f64 = mass.iter().sum::<f64>().max(UNSEEN);
    (0..rests.len()).map(|option| mass[way(option)].max(UNSEEN) / total).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn token(text: &str, alternatives: &[(&str, f64)]) -> Token {
        let chance = alternatives.iter().find(|(other, _)| *other == text).map_or(1.0, |(_, chance)| *chance);
        let alternatives = alternatives.iter().map(|(text, chance)| ((*text).to_owned(), chance.ln())).collect();
        Token { text: text.to_owned(), logprob: f64::ln(chance), alternatives }
    }

    fn percentages(tokens: &[Token], options: &[&str], picked: usize) -> Vec<i64> {
        let options: Vec<String> = options.iter().map(|&option| option.to_owned()).collect();
        let doubts = weigh(tokens, &options, picked, &Words::built_in()).unwrap();
        doubts.iter().map(|doubt| (100.0 * (-doubt).exp()).round() as i64).collect()
    }

    #[test]
    fn options_with_a_common_start_are_weighed_where_they_part() {
        let tokens = [
            token("\"", &[]),
            token("Ann", &[("Ann", 0.4), ("Bo", 0.1), ("the", 0.5)]),
            token("'s", &[("'s", 0.6), ("\"", 0.2)]),
            token(" coach", &[]),
            token("\"", &[]),
        ];
        assert_eq!(percentages(&tokens, &["Ann", "Ann's coach", "Bo"], 1), [20, 60, 20]);
    }

    #[test]
    fn a_digit_speaks_for_its_word_even_inside_an_object() {
        let choice = token("five", &[("five", 0.3), ("two", 0.2), ("2", 0.5)]);
        let tokens = [token("{\"answer\":", &[]), token(" \"", &[]), choice, token("\"}", &[])];
        assert_eq!(percentages(&tokens, &["two", "five"], 1), [70, 30]);
    }

    #[test]
    fn a_reply_that_is_cut_off_or_names_no_option_picks_nothing() {
        let options = ["Ann".to_owned(), "Ann's coach".to_owned()];
        assert_eq!(picked(&Reply::new("ann."), &options), Some(0));
        assert_eq!(picked(&Reply::new("Bo"), &options), None);
        assert_eq!(picked(&Reply { cut_off: true, ..Reply::new("\"Ann") }, &options), None);
    }
}
