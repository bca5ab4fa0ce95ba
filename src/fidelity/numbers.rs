//! The numbers that a line adds to its sentence, and those that it leaves out.

use indexmap::IndexSet;

use super::finding::{Finding, Weight};
use super::line::{Line, Slot};
use super::names::{ONLY_WHAT_IT_SAYS, quoted};
use super::pairing::Pairing;
use crate::diagnostic::Code;
use crate::english::Stated;
use crate::syntax::ast::{Comparison, ExprKind, Function};
use crate::text::join_words;

/// A number this many times another, or more, may be the same quantity in another unit.
const LEAST_CONVERSION: i64 = 7;

/// What the declarations fix, and a sentence may therefore leave unsaid.
struct Scale {
    /// The least and greatest of each declared set of numbers, and of the places in each group.
    spans: Vec<(i64, i64)>,
    sizes: Vec<i64>,
    /// A number of the text and its place, where a declaration numbers what its sentence lists: 9:00 as 1, 10:30 as 2.
    places: Vec<(i64, i64)>,
    /// Numbers are places or levels, which no article gives.
    is_ranked: bool,
}

impl<'a> Pairing<'a> {
    pub fn compare_numbers(&self) -> Vec<Finding> {
        let scale = self.scale();
        let mut left_out = vec![Vec::new(); self.sources.len()];
        self.translated().for_each(|source| left_out[source] = self.numbers_left_out(source, &scale));
        let mut findings: Vec<Finding> =
            self.compared().filter_map(|line| self.added_numbers(line, &left_out, &scale)).collect();
        findings
            .extend(left_out.iter().enumerate().filter_map(|(at, numbers)| self.omitted_numbers(at, numbers, &scale)));
        findings
    }

    fn scale(&self) -> Scale {
        let declarations = self.lines.iter().filter(|line| line.declares() && line.claim().is_some());
        let span = |line: &Line<'_>| line.mentions.values().min().zip(line.mentions.values().max());
        let mut spans: IndexSet<(i64, i64)> = declarations.clone().filter_map(span).collect();
        let is_ranked = !spans.is_empty() || self.vocabulary.cues().next().is_some();
        spans.extend(self.groups.iter().filter(|group| group.len() > 1).map(|group| (1, group.len() as i64)));
        let sizes = spans.iter().map(|&(low, high)| high.saturating_sub(low).saturating_add(1)).collect();
        let places = declarations.filter_map(|line| self.numbered_places(line, span(line)?)).flatten().collect();
        Scale { spans: spans.into_iter().collect(), sizes, places, is_ranked }
    }

    fn numbered_places(&self, declaration: &Line<'_>, (low, high): (i64, i64)) -> Option<Vec<(i64, i64)>> {
        let stated = declaration.cites.iter().flat_map(|&index| &self.sources[index].numbers);
        let listed: Vec<i64> = stated.filter(|stated| stated.in_digits).map(|stated| stated.value).collect();
        (listed.len() as u64 == high.abs_diff(low).checked_add(1)?)
            .then(|| listed.into_iter().zip(low..=high).collect())
    }

    /// Whether a line's number may be its way of writing one that a source states.
    fn renders(&self, line: &Line<'_>, number: i64, index: usize, stated: &Stated, scale: &Scale) -> bool {
        let source = &self.sources[index];
        let is_multiple = stated.value > 1 && number % stated.value == 0 && number / stated.value >= LEAST_CONVERSION;
        let counts_back =
            stated.is_ordinal && (source.names_an_end(self.english) || source.is_word(stated.words.end, "from"));
        let is_mirrored = |&(low, high): &(i64, i64)| low.saturating_add(high) == number.saturating_add(stated.value);
        // "Kit and two others" may be written as 3.
        let is_total = stated.is_additional
            && [1, self.mentioned[index].len() as i64].contains(&number.saturating_sub(stated.value));
        stated.may_be(number)
            || scale.places.contains(&(stated.value, number))
            || self.is_in_run(number, index, stated, scale)
            || (is_multiple && !stated.is_ordinal)
            || is_total
            || (counts_back && scale.spans.iter().any(is_mirrored))
            || (stated.value.abs_diff(number) == 1 && self.may_shift(line, index, stated))
    }

    /// "The first three" and "the last two" give every place among them.
    fn is_in_run(&self, number: i64, index: usize, stated: &Stated, scale: &Scale) -> bool {
        let source = &self.sources[index];
        let is_first = |other: &Stated| other.is_ordinal && other.value == 1 && other.words.end == stated.words.start;
        let is_last = self.english.rules.ends.find_in(&source.words).any(|end| end.end == stated.words.start);
        let is_within = |end: i64| end.abs_diff(number) < stated.value.unsigned_abs();
        let is_near_an_end = |&(low, high): &(i64, i64)| {
            (source.numbers.iter().any(is_first) || is_last) && is_within(low) || is_last && is_within(high)
        };
        !stated.is_ordinal && scale.spans.iter().any(is_near_an_end)
    }

    /// "More than 2" may be written `>= 3`, "at least 2" as `> 1`, and "two between them" as a difference of 3.
    fn may_shift(&self, line: &Line<'_>, index: usize, stated: &Stated) -> bool {
        let (words, rules, at) = (&self.sources[index].words, &self.english.rules, stated.words.start);
        let before = &words[at.saturating_sub(3)..at];
        let is_strict = [&rules.than, &rules.lesser, &rules.greater].iter().any(|cues| cues.occur_in(before))
            && !rules.negations.occur_in(before);
        line.has(|kind| match kind {
            ExprKind::Compare(comparison, ..) | ExprKind::Quantity { bound: comparison, .. } => match comparison {
                Comparison::Less | Comparison::Greater => !is_strict,
                Comparison::AtMost | Comparison::AtLeast => is_strict,
                Comparison::Equal | Comparison::NotEqual => false,
            },
            // Four in a row reach from the least place to the greatest in three steps.
            ExprKind::Arithmetic(_, left, _) if matches!(left.kind, ExprKind::Call(Function::Max, _)) => true,
            ExprKind::Arithmetic(..) => rules.arithmetic.occur_in(words),
            _ => false,
        })
    }

    /// Whether a source gives a number without stating it.
    fn implies(&self, (number, slot): (i64, Slot), index: usize, scale: &Scale) -> bool {
        let (source, english) = (&self.sources[index], self.english);
        let has_word =
            english.implied_numbers.get(&number.to_string()).is_some_and(|words| words.occur_in(&source.words));
        let is_in_series = |at: usize| {
            !self.is_thing_at((index, at))
                && source.written[at].starts_with(char::is_uppercase)
                && english.names.series.iter().any(|all| all.len() > 2 && all.contains(&source.words[at]))
        };
        let is_described = english.rules.arithmetic.occur_in(&source.words)
            || number <= 12 && (0..source.words.len()).any(is_in_series);
        let is_end = scale.spans.iter().any(|&(low, high)| number == low || number == high) || number == 1;
        let is_tacit = match (number, slot) {
            (_, Slot::Frame) | (0 | 1, Slot::Measure | Slot::Worked) | (0, Slot::Value) => true,
            (0, Slot::Amount) => has_word || source.is_negated || self.is_option(index),
            (1, Slot::Amount) => has_word || !self.vocabulary.has_nouns,
            (_, Slot::Value) => has_word && !scale.is_ranked,
            _ => has_word || (scale.sizes.contains(&number) && source.numbers.is_empty()),
        };
        // An option that lists things in order gives their places by position alone.
        let is_a_place = self.is_option(index) && source.numbers.is_empty() && self.mentioned[index].len() > 1;
        is_tacit
            || is_a_place
            || (is_end && source.names_an_end(english) && source.numbers.iter().all(|stated| !stated.is_ordinal))
            || (is_described
                && (slot != Slot::Value || scale.spans.iter().any(|&(low, high)| (low..=high).contains(&number))))
    }

    fn added_numbers(&self, line: &Line<'a>, left_out: &[Vec<&Stated>], scale: &Scale) -> Option<Finding> {
        let context = self.context(line);
        let is_given = |&(number, slot): &(i64, Slot)| {
            context.iter().any(|&index| {
                self.sources[index].numbers.iter().any(|stated| self.renders(line, number, index, stated, scale))
                    || self.implies((number, slot), index, scale)
            })
        };
        // A line that goes through a whole scale spells out an "each".
        let values: IndexSet<i64> = line.mentions.values().collect();
        let is_gone_through = |number: i64| {
            let is_whole = |&(low, high): &(i64, i64)| {
                high.abs_diff(low) > 1
                    && (low..=high).contains(&number)
                    && (low..=high).all(|one| values.contains(&one))
            };
            !line.declares() && scale.spans.iter().any(is_whole) && line.mentions.things.is_empty()
        };
        let added = line.mentions.numbers.iter().filter(|number| !is_given(number) && !is_gone_through(number.0));
        // Alternatives are often worked out, as "not first" is in `[2, 3, 4]`, so they need a number to stand against.
        let is_turned = |index: usize| {
            let (source, rules) = (&self.sources[index], &self.english.rules);
            source.is_negated
                || [&rules.lesser, &rules.greater, &rules.than].iter().any(|cues| cues.occur_in(&source.words))
        };
        let has_rival = line.cites.iter().any(|&index| !left_out[index].is_empty() && !is_turned(index));
        let added = added.filter(|number| has_rival || number.1 != Slot::Worked);
        let added: IndexSet<String> = added.map(|number| number.0.to_string()).collect();
        let listed = join_words(&Vec::from_iter(&added), "or");
        let message = format!("{} does not have the number {listed}", self.cited(line));
        (!added.is_empty()).then(|| line.suspect(Code::NumberNotInSentence, message).with_fix(ONLY_WHAT_IT_SAYS))
    }

    fn numbers_left_out(&self, index: usize, scale: &Scale) -> Vec<&'a Stated> {
        let (source, lines) = (&self.sources[index], self.translating(index));
        let accounts_for = |line: &Line<'_>, stated: &Stated| {
            let spells = |at: usize| self.spellings.parts_at((index, at));
            let is_in_a_name = |name: &str| {
                stated.words.clone().flat_map(spells).any(|part| self.spellings.parts(name).contains(part))
            };
            line.mentions.values().any(|number| self.renders(line, number, index, stated, scale))
                || line.mentions.ranges.iter().any(|&(low, high)| (low..=high).contains(&stated.value))
                || line.mentions.names().any(is_in_a_name)
        };
        // "One of the" counts nothing.
        let is_pronoun = |stated: &Stated| stated.value == 1 && source.is_word(stated.words.end, "of");
        let is_left_out = |stated: &&Stated| {
            !stated.is_heading && !is_pronoun(stated) && !lines.iter().any(|line| accounts_for(line, stated))
        };
        source.numbers.iter().filter(is_left_out).collect()
    }

    fn omitted_numbers(&self, index: usize, left_out: &[&Stated], scale: &Scale) -> Option<Finding> {
        let (source, rules) = (&self.sources[index], &self.english.rules);
        let lines = || self.citing(index).filter(|line| !line.declares());
        let has =
            |slots: &[Slot]| lines().flat_map(|line| &line.mentions.numbers).any(|number| slots.contains(&number.1));
        let is_bounded = |stated: &Stated| {
            let cues = [&rules.exactly, &rules.lower_bounds, &rules.upper_bounds];
            cues.iter().any(|cues| cues.find_in(&source.words).any(|cue| cue.end == stated.words.start))
        };
        let is_setup = self.citing(index).any(Line::declares);
        // It matters where the lines do translate numbers, or where the sentence makes a point of it.
        let matters = |stated: &&Stated| {
            let is_a_size = !stated.is_ordinal && scale.sizes.contains(&stated.value);
            let is_plain = stated.in_digits || stated.is_ordinal || self.is_thing_at((index, stated.words.end));
            let is_pointed = is_bounded(stated) && stated.value > 1;
            let is_given = is_plain && has(&[Slot::Value]) && (stated.in_digits || stated.value > 1);
            (is_pointed || is_given)
                && !(is_a_size && (is_setup || lines().all(|line| line.mentions.numbers.is_empty())))
        };
        let weight = if left_out.iter().any(matters) { Weight::Likely } else { Weight::Faint };
        let shown = left_out.iter().filter(|stated| matters(stated) || stated.in_digits && !is_setup);
        let omitted: IndexSet<String> = shown.map(|stated| source.quote(stated.words.clone())).collect();
        let listed = quoted(omitted.iter().map(String::as_str), "and");
        let message = format!("{} has {listed}, but its lines do not: \"{}\"", source.label, source.text);
        (!omitted.is_empty()).then(|| weight.finding(Code::NumberNotInGraph, message, lines().map(|line| line.number)))
    }
}
