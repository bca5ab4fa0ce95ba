//! The multiple-choice sets: AR-LSAT (Zhong et al.) and LogiQA (Liu et al.).

use anyhow::{Context, bail};
use serde::Deserialize;

use super::{group_by_passage, json_records};
use crate::eval::{Item, Key, Scoring};
use crate::problem::{Problem, option_label};

#[derive(Deserialize)]
struct Passage {
    id: Option<String>,
    passage: String,
    questions: Vec<Question>,
}

#[derive(Deserialize)]
struct Question {
    id: String,
    question: String,
    options: Vec<String>,
    answer: String,
    #[serde(default)]
    tags: Vec<String>,
}

pub(super) fn parse_ar_lsat(text: &str) -> anyhow::Result<Vec<Item>> {
    let mut items = Vec::new();
    for Passage { id: group, passage, questions } in json_records(text)? {
        for Question { id, question, options, answer, tags } in questions {
            let key = option_key(&answer, options.len()).with_context(|| format!("question {id}"))?;
            let problem = Problem { passage: passage.clone(), question, options, ..Problem::default() };
            items.push(Item { group: group.clone(), kind: question_type(&tags), ..Item::new(id, problem, key) });
        }
    }
    group_by_passage(&mut items);
    Ok(items)
}

/// The second tag is the question's type, and the third the game's. A type's condition is spelled in many ways.
fn question_type(tags: &[String]) -> Option<String> {
    let tag = tags.iter().skip(1).take(2).find(|tag| !tag.trim().is_empty())?;
    let (condition, rest) = tag.split_once('/').unwrap_or(("", tag));
    let (prefix, name) = if condition.contains("if") { ("if, ", rest) } else { ("", tag.as_str()) };
    let name = name.split('(').flat_map(|part| part.split(" / ")).next().unwrap_or(name);
    Some(format!("{prefix}{}", name.trim()))
}

fn option_key(answer: &str, options: usize) -> anyhow::Result<Key> {
    match (0..options).map(option_label).find(|label| label.eq_ignore_ascii_case(answer.trim())) {
        Some(label) => Ok(Key::new(Scoring::Option, label)),
        None => bail!("the key {answer:?} is not the letter of one of its {options} options"),
    }
}

/// An item is a key, a passage, a question and four options, a line each. Its id is its number, from 1.
pub(super) fn parse_logiqa(text: &str) -> anyhow::Result<Vec<Item>> {
    let lines: Vec<(&str, usize)> = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty()).collect();
    let mut items = Vec::new();
    for block in lines.chunks(7) {
        let &[(answer, number), (passage, _), (question, _), (a, _), (b, _), (c, _), (d, _)] = block else {
            bail!("the item at line {} lacks some of its seven lines", block[0].1);
        };
        let key = option_key(answer, 4).with_context(|| format!("line {number}"))?;
        let (passage, question, options) = (passage.to_owned(), question.to_owned(), options_in_order([a, b, c, d]));
        let problem = Problem { passage, question, options, ..Problem::default() };
        items.push(Item::new((items.len() + 1).to_string(), problem, key));
    }
    group_by_passage(&mut items);
    Ok(items)
}

/// Options go by their letters where all four lead with one, and otherwise by their lines.
fn options_in_order(lines: [&str; 4]) -> Vec<String> {
    const LETTERS: [char; 4] = ['A', 'B', 'C', 'D'];
    let by_letter: Option<Vec<&str>> =
        LETTERS.iter().map(|&letter| lines.iter().find_map(|line| after_leading_letter(line, letter))).collect();
    match by_letter {
        Some(options) => options.into_iter().map(str::to_owned).collect(),
        None => lines.iter().zip(LETTERS).map(|(line, letter)| without_letter(line, letter)).collect(),
    }
}

fn after_leading_letter(line: &str, letter: char) -> Option<&str> {
    let rest = line.strip_prefix([letter, letter.to_ascii_lowercase()])?;
    // In "A small part of C.Town …" the first word is an article, and the option's letter comes later.
    let has_later_letter = || ["B.", "C.", "D."].iter().any(|mark| letter == 'A' && rest.contains(&format!(" {mark}")));
    let marked = rest.strip_prefix(['.', '．', '?', ',', ':', '、', ')']);
    marked.or_else(|| rest.strip_prefix(' ').filter(|_| !has_later_letter())).map(str::trim)
}

/// Translation has moved some letters into mid-sentence, as in "Professor C.Lin".
fn without_letter(line: &str, letter: char) -> String {
    if let Some(rest) = after_leading_letter(line, letter) {
        return rest.to_owned();
    }
    let mark = format!("{letter}.");
    let stands_alone = |&at: &usize| line[..at].ends_with([' ', '.']) && at + mark.len() < line.len();
    match line.match_indices(&mark).map(|(at, _)| at).find(stands_alone) {
        Some(at) => format!("{}{}", &line[..at], &line[at + mark.len()..]),
        None => line.to_owned(),
    }
}
