//! The things that a line adds to its sentence, and those that it leaves out.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::finding::{Finding, Weight};
use super::line::Line;
use super::pairing::Pairing;
use super::spelling::Part;
use crate::diagnostic::Code;
use crate::english::plain;
use crate::syntax::ast::{Expr, ExprKind};
use crate::syntax::office::{Office, is_denial};
use crate::text::join_words;

pub(super) const ONLY_WHAT_IT_SAYS: &str =
    "state only what the sentence says; label common knowledge `background:`, and leave conclusions to the checker";

pub(super) fn quoted<'n>(names: impl IntoIterator<Item = &'n str>, conjunction: &str) -> String {
    join_words(&names.into_iter().map(|name| format!("\"{name}\"")).collect::<Vec<_>>(), conjunction)
}

impl<'a> Pairing<'a> {
    pub fn compare_names(&self) -> Vec<Finding> {
        let mut left_out = vec![Vec::new(); self.sources.len()];
        self.translated().for_each(|source| left_out[source] = self.left_out(source));
        let mut findings = self.invented_names();
        findings.extend((0..self.question.start).filter_map(|source| self.unlisted_name(source)));
        for line in self.compared() {
            findings.extend(
                self.added_names(line, &left_out).or_else(|| self.foreign(line)).or_else(|| self.repeated_name(line)),
            );
        }
        findings.extend(left_out.iter().enumerate().filter_map(|(source, things)| self.omitted_names(source, things)));
        findings
    }

    /// A name with no word of the text: a proper name among the text's own, or what an option is taken to say.
    fn invented_names(&self) -> Vec<Finding> {
        let text: String = self.sources.iter().map(|source| plain(source.text)).collect();
        let is_absent = |thing: &&str| {
            !self.spellings.is_known(thing)
                && thing.chars().count() >= 3
                && self.spellings.numbers(thing).next().is_none()
                && !self.vocabulary.is_role(thing)
                && !self.is_in_a_series(thing)
                && !text.contains(&plain(thing))
        };
        let things: IndexSet<&str> = self.lines.iter().flat_map(|line| line.mentions.things.iter().copied()).collect();
        let warn = |thing: &str| {
            let lines = || self.lines.iter().filter(|line| line.mentions.things.contains(&thing));
            let is_proper = thing.starts_with(char::is_uppercase)
                && self.groups_of(thing).all(|group| group.iter().any(|other| self.named.contains(other)));
            let is_chooser = self.groups_of(thing).next().is_none() && lines().any(Line::declares);
            let is_suspect =
                |line: &&Line<'_>| self.is_worded_option(line) || (is_proper && line.office == Office::States);
            let suspects: Vec<usize> = lines().filter(is_suspect).map(|line| line.number).collect();
            let message = format!("the text has no \"{thing}\"");
            (!suspects.is_empty() && !is_chooser)
                .then(|| Weight::Likely.finding(Code::NameNotInText, message, suspects))
        };
        things.into_iter().filter(is_absent).filter_map(warn).collect()
    }

    fn is_in_a_series(&self, thing: &str) -> bool {
        let lower = thing.to_lowercase();
        lower.len() > 1 && self.english.names.series.iter().flatten().any(|member| member.starts_with(&lower))
    }

    /// The things of a source of which its lines have no word. A list that they declare does not count as using them.
    fn left_out(&self, source: usize) -> Vec<&'a str> {
        let lines = self.translating(source);
        let using = lines.iter().filter(|line| !line.declares() || line.defines().is_some());
        let used: FxHashSet<Part> =
            using.flat_map(|line| line.mentions.names()).flat_map(|name| self.spellings.parts(name)).copied().collect();
        let is_unused = |thing: &&str| self.spellings.parts(thing).iter().all(|part| !used.contains(part));
        self.mentioned[source].iter().copied().filter(is_unused).collect()
    }

    fn are_fellows(&self, one: &str, other: &str) -> bool {
        self.groups_of(one).any(|group| group.contains(other))
    }

    /// Whether the lines may say the same by naming the rest of a group: "not finance" as `incentives`.
    fn names_the_rest(&self, source: usize, thing: &str) -> bool {
        let (words, lines) = (&self.sources[source], self.translating(source));
        let turns = words.is_negated != lines.iter().any(|line| line.has(is_denial))
            || self.english.rules.exclusions.occur_in(&words.words);
        let stating = lines.iter().filter(|line| !line.declares());
        let used: FxHashSet<&str> = stating.flat_map(|line| line.mentions.things.iter().copied()).collect();
        let is_said = |member: &&str| self.mentioned[source].contains(member);
        let is_rest =
            |all: &IndexSet<&str>| all.iter().all(|one| used.contains(one) || is_said(one)) && !all.iter().all(is_said);
        turns && self.groups.iter().rev().skip(1).any(|all| all.contains(thing) && is_rest(all))
    }

    /// "No tea" speaks of `green_tea` and `black_tea`, if the line has every thing with that word.
    fn names_its_kind(&self, line: &Line<'a>, source: usize, thing: &str) -> bool {
        self.spellings.parts(thing).iter().filter(|&&part| self.spellings.has_word(part, source)).any(|part| {
            let kind: Vec<_> = self.named.iter().filter(|other| self.spellings.parts(other).contains(part)).collect();
            kind.len() > 1 && kind.into_iter().all(|other| line.mentions.things.contains(other))
        })
    }

    fn added_names(&self, line: &Line<'a>, left_out: &[Vec<&'a str>]) -> Option<Finding> {
        let mut context = self.context(line);
        // Several labels do not let a plain fact take its names from several sentences.
        if line.claim().is_some()
            && line.cites.len() > 1
            && !line.has(|kind| matches!(kind, ExprKind::If(..) | ExprKind::And(_)))
        {
            let found = |&source: &usize| line.mentions.things.iter().filter(|thing| self.is_in(thing, source)).count();
            context = Vec::from_iter(context.into_iter().max_by_key(found));
        }
        let is_added = |thing: &&str| {
            self.named.contains(thing)
                && !self.is_understood(thing)
                && !context.iter().any(|&source| self.is_in(thing, source))
                && !line.cites.iter().any(|&source| self.names_the_rest(source, thing))
                && !line.cites.iter().any(|&source| self.names_its_kind(line, source, thing))
        };
        let added: IndexSet<&str> = line.mentions.things.iter().copied().filter(is_added).collect();
        let rival = |thing: &str| {
            line.cites.iter().flat_map(|&source| &left_out[source]).find(|other| self.are_fellows(thing, other))
        };
        let lists = line.statement.is_question()
            || line.has(|kind| matches!(kind, ExprKind::List(_) | ExprKind::Or(_) | ExprKind::Range(..)));
        // The sentence may reach it in other words: by a pronoun, as "the weekend", or as "the last day".
        let is_implied = |thing: &str| {
            let refers_back = |&source: &usize| {
                self.sources[source].has_pronoun && (0..source.min(self.question.start)).any(|at| self.is_in(thing, at))
            };
            let is_worked_out =
                |&source: &usize| self.is_in_a_series(thing) && self.sources[source].gives_a_place(self.english);
            let is_vantage = || context.iter().all(|&source| self.mentioned[source].is_empty());
            context.iter().any(|source| refers_back(source) || is_worked_out(source))
                || (lists && added.iter().filter(|other| self.are_fellows(thing, other)).count() > 1)
                || (line.statement.is_question() && !self.is_worded_option(line) && is_vantage())
        };
        if let Some((thing, rival)) = added.iter().find_map(|thing| Some((thing, rival(thing)?))) {
            let message = format!("this line has \"{thing}\", where {} has \"{rival}\"", self.cited(line));
            return Some(line.suspect(Code::NameNotInSentence, message));
        }
        let strays: Vec<&str> = added.iter().copied().filter(|thing| !is_implied(thing)).collect();
        let message = format!("{} does not mention {}", self.cited(line), quoted(strays.iter().copied(), "or"));
        (!strays.is_empty()).then(|| line.suspect(Code::NameNotInSentence, message).with_fix(ONLY_WHAT_IT_SAYS))
    }

    /// A line that has no word or number of its sentence has only borrowed the label.
    fn foreign(&self, line: &Line<'a>) -> Option<Finding> {
        let shares = |source: usize| {
            let words = &self.sources[source];
            (words.has_pronoun && line.mentions.things.iter().any(|thing| self.named.contains(thing)))
                || line.mentions.names().any(|name| self.spellings.shares_a_word(name, source))
                || line.mentions.values().any(|value| words.numbers.iter().any(|stated| stated.may_be(value)))
                || !self.vocabulary.find_in(words).is_empty()
        };
        let is_worded = self.is_worded_option(line) && !line.mentions.things.is_empty();
        let is_checked = line.statement.is_premise()
            || is_worded && line.mentions.things.iter().all(|thing| !self.named.contains(thing));
        let message = format!("this line has no word of {}", self.cited(line));
        (is_checked && !self.context(line).into_iter().any(shares))
            .then(|| line.suspect(Code::NameNotInSentence, message))
    }

    fn omitted_names(&self, source: usize, left_out: &[&'a str]) -> Option<Finding> {
        let stating: Vec<&Line<'_>> = self.citing(source).filter(|line| line.office != Office::Classifies).collect();
        let stating = || stating.iter().filter(|line| !line.declares());
        let is_roll = self.introduces(source);
        // A sentence that lists a group may go on to say something of one member, by naming it again.
        let is_singled_out =
            |used: &&&str| !is_roll || self.places(used, source).count() <= self.spellings.parts(used).len();
        let used: IndexSet<&str> =
            stating().flat_map(|line| &line.mentions.things).filter(is_singled_out).copied().collect();
        // A whole list denies what it leaves out.
        let is_whole_list =
            |line: &&Line<'_>| line.statement.expr().is_some_and(|all| matches!(all.kind, ExprKind::List(_)));
        let is_denied = |at: usize| {
            let words = &self.sources[source];
            words.negates(words.clause_start(at, self.english)..at, self.english) && stating().any(is_whole_list)
        };
        let is_passed_over = |thing: &&str| {
            used.iter().any(|other| self.are_fellows(thing, other))
                && !self.names_the_rest(source, thing)
                && self.places(thing, source).next().is_none_or(|at| !is_denied(at))
        };
        let omitted: Vec<&str> = left_out.iter().copied().filter(is_passed_over).collect();
        // A story told in a pack's nouns names many who are beside the point.
        let weight = if self.vocabulary.has_nouns { Weight::Faint } else { Weight::Likely };
        let (label, text) = (&self.sources[source].label, self.sources[source].text);
        let message =
            format!("{label} mentions {}, but its lines do not: \"{text}\"", quoted(omitted.iter().copied(), "and"));
        (!omitted.is_empty()).then(|| weight.finding(Code::NameNotInGraph, message, stating().map(|line| line.number)))
    }

    /// A proper name that the graph lacks, in the list of a group: the Di of "Bo, Cy and Di".
    fn unlisted_name(&self, index: usize) -> Option<Finding> {
        let source = &self.sources[index];
        let is_capital = |at: usize| source.written.get(at).is_some_and(|word| word.starts_with(char::is_uppercase));
        let is_member = |at: usize| is_capital(at) && self.is_thing_at((index, at));
        let follows = |at: usize| {
            source.after_pause[at] && is_member(at - 1) || at > 1 && source.is_word(at - 1, "and") && is_member(at - 2)
        };
        let is_alone = |at: usize| !is_capital(at + 1) || source.after_pause[at + 1];
        let is_lacking =
            |at: usize| self.spellings.parts_at((index, at)).is_empty() && !self.is_in_a_series(source.written[at]);
        let at = (1..source.words.len()).find(|&at| is_capital(at) && follows(at) && is_alone(at) && is_lacking(at))?;
        let message = format!("{} lists \"{}\", and the graph does not", source.label, source.written[at]);
        let lines = self.citing(index).map(|line| line.number);
        self.introduces(index).then(|| Weight::Likely.finding(Code::NameNotInGraph, message, lines))
    }

    /// A thing listed twice, or set against itself by a pack's relation, has usually taken another's place.
    fn repeated_name(&self, line: &Line<'a>) -> Option<Finding> {
        let mut repeated = None;
        line.claim()?.walk(&mut |part| {
            let members = match &part.kind {
                ExprKind::List(_) => part.children(),
                ExprKind::Triple(_, relation, _) if self.vocabulary.defines(&relation.text) => part.children(),
                _ => return,
            };
            let mut seen = FxHashSet::default();
            let mut names = members.into_iter().filter_map(Expr::as_name).filter(|name| !line.variables.contains(name));
            repeated = repeated.or(names.find(|&name| !seen.insert(name)));
        });
        let message = format!("\"{}\" stands twice where two things would be expected", repeated?);
        Some(line.suspect(Code::RepeatedName, message))
    }

    /// For questions over documents: each entity and value must stand in the paragraph cited.
    pub fn unsupported_values(&self) -> Vec<Finding> {
        let warn = |line: &Line<'a>| {
            let states =
                |number: i64| line.cites.iter().any(|&source| self.sources[source].has_number(number, self.english));
            let is_supported = |thing: &&str| {
                let (parts, numerals) = (self.spellings.parts(thing), self.spellings.numbers(thing).count());
                let is_found = |part: &&Part| line.cites.iter().any(|&source| self.spellings.has_word(**part, source));
                let (found, words) = (parts.iter().filter(is_found).count(), parts.len() - numerals);
                // A paragraph may shorten a name that another gives in full, but a date or a quantity must be whole.
                let is_shortened = numerals == 0 && found * 2 > words && self.spellings.is_whole(thing);
                (found == words || is_shortened) && self.spellings.numbers(thing).all(states)
            };
            let things = line.mentions.things.iter().copied().filter(|thing| !is_supported(thing));
            let numbers = line.mentions.values().filter(|&number| !states(number)).map(|number| number.to_string());
            let absent: Vec<String> = things.map(|thing| format!("\"{thing}\"")).chain(numbers).collect();
            let message = format!("{} does not have {}", self.cited(line), join_words(&absent, "or"));
            let fix = "copy names and values from the paragraph, and cite the one that states them";
            (!absent.is_empty()).then(|| line.suspect(Code::NotInParagraph, message).with_fix(fix))
        };
        self.compared().filter(|line| line.claim().is_some()).filter_map(warn).collect()
    }
}
