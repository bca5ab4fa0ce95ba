//! Sentences with `{placeholders}`.

use super::pack::{Origin, PackError};

/// Splits a template into stretches of text, each followed by a placeholder's name or by the end.
fn pieces(template: &str) -> Vec<(&str, Option<&str>)> {
    let mut pieces = Vec::new();
    let mut rest = template;
    while let Some((text, (name, after))) =
        rest.split_once('{').and_then(|(text, after)| Some((text, after.split_once('}')?)))
    {
        pieces.push((text, Some(name.trim())));
        rest = after;
    }
    pieces.push((rest, None));
    pieces
}

/// Fills a template in one pass, so that braces in a value stay text.
pub(crate) fn fill(template: &str, value_of: impl Fn(&str) -> Option<String>) -> String {
    pieces(template)
        .into_iter()
        .map(|(text, name)| text.to_owned() + &name.and_then(&value_of).unwrap_or_default())
        .collect()
}

pub(super) fn check<S: AsRef<str>>(template: &str, known: &[S], origin: &Origin) -> Result<(), PackError> {
    let mut names = pieces(template).into_iter().filter_map(|(_, name)| name);
    let Some(unknown) = names.find(|name| known.iter().all(|variable| variable.as_ref() != *name)) else {
        return Ok(());
    };
    let choices: Vec<String> = known.iter().map(|name| format!("{{{}}}", name.as_ref())).collect();
    let fix = if choices.is_empty() {
        "remove it".to_owned()
    } else {
        format!("use {}", crate::text::join_words(&choices, "or"))
    };
    Err(origin.error(format!("the placeholder {{{unknown}}} names no variable")).with_fix(fix))
}
