//! Separates what a model says from the thinking and the control tokens that a server left in its text.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::pattern;

static THINKING_MARK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix)
        (?<opens> <(?:\w+:)?(?:think|thinking|thought|reasoning|scratchpad)> | \[think\] | ◁think▷
            | <\|(?:begin_of_thought|start_thinking)\|> | <\|channel\|?>(?:analysis|commentary|thought) )
        | </(?:\w+:)?(?:think|thinking|thought|reasoning|scratchpad)> | \[/think\] | ◁/think▷
            | <\|(?:end_of_thought|end_thinking)\|> | <\|channel\|>final(?:[^\n]{0,40}?<\|message\|>)? | <channel\|>
            | assistantfinal",
    )
});
static CONTROL_TOKEN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<[|｜][^|｜<>\s]{1,40}[|｜]>|<end_of_turn>|<eos>|</s>\s*$"));

/// A reply without its thinking blocks. A block that never closes takes the rest with it.
pub(crate) fn without_thinking(text: &str) -> String {
    let mut visible = String::new();
    let mut from = Some(0);
    for mark in THINKING_MARK.captures_iter(text) {
        let Some(whole) = mark.get(0) else { continue };
        let opens = mark.name("opens").is_some();
        match (from, opens) {
            (Some(start), true) => visible.push_str(&text[start..whole.start()]),
            // Some servers put the opening tag in the prompt.
            (Some(_), false) => visible.clear(),
            (None, _) => {}
        }
        from = (!opens).then_some(whole.end());
    }
    visible.push_str(from.map_or("", |start| &text[start..]));
    CONTROL_TOKEN.replace_all(&visible, "").into_owned()
}

/// Whether a reply has a thinking block with words in it. Some models write an empty one when told not to think.
#[cfg(feature = "http")]
pub(super) fn holds_thinking(text: &str) -> bool {
    let letters = |text: &str| text.chars().filter(|letter| letter.is_alphanumeric()).count();
    letters(&CONTROL_TOKEN.replace_all(&THINKING_MARK.replace_all(text, ""), "")) > letters(&without_thinking(text))
}
