//! A graph's lines set beside the sentences that they cite. Every check reads this.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::line::Line;
use super::source::Source;
use super::spelling::{Part, Place, Spellings};
use super::standing::BACKGROUND;
use super::vocabulary::Vocabulary;
use crate::english::Words;
use crate::syntax::ast::{Expr, Statement, StatementKind};
use crate::syntax::office::{Office, choosing, offices, typing};

pub(super) struct Pairing<'a> {
    pub english: &'a Words,
    pub vocabulary: &'a Vocabulary,
    /// The sentences, then the options.
    pub sources: &'a [Source<'a>],
    pub sentence_count: usize,
    /// The question's sentences. The last of them asks; whatever follows is a claim to judge, or instructions.
    pub question: Range<usize>,
    pub lines: Vec<Line<'a>>,
    pub spellings: Spellings<'a>,
    /// The things that the text itself names, and the types that formulas test.
    pub named: IndexSet<&'a str>,
    /// Things that could stand in each other's place: each declared list, and last, all that nothing declares.
    pub groups: Vec<IndexSet<&'a str>>,
    /// For each source, the named things that it surely has.
    pub mentioned: Vec<Vec<&'a str>>,
    groups_of: FxHashMap<&'a str, Vec<usize>>,
    thing_parts: FxHashSet<Part>,
    /// For each source, the indexes of the lines that cite it.
    citers: Vec<Vec<usize>>,
}

impl<'a> Pairing<'a> {
    pub fn new(
        statements: &'a [Statement],
        sources: &'a [Source<'a>],
        sentence_count: usize,
        question: Range<usize>,
        vocabulary: &'a Vocabulary,
        english: &'a Words,
    ) -> Self {
        let offices = offices(statements, |name| vocabulary.defines(name));
        let mut lines: Vec<Line<'a>> =
            statements.iter().zip(offices).map(|(at, office)| Line::new(at, office)).collect();
        // A type that a formula tests says as much as a value does.
        let tests = lines.iter().filter(|line| matches!(line.office, Office::States | Office::Other));
        let tested: FxHashSet<&str> = tests.flat_map(|line| line.mentions.types.iter().copied()).collect();
        for mentions in lines.iter_mut().filter(|line| !line.declares()).map(|line| &mut line.mentions) {
            mentions
                .things
                .extend(mentions.types.iter().filter(|name| tested.contains(*name) && !vocabulary.defines(name)));
        }
        let things: IndexSet<&str> = lines.iter().flat_map(|line| line.mentions.things.iter().copied()).collect();
        let terms: IndexSet<&str> = lines.iter().flat_map(|line| line.mentions.terms.iter().copied()).collect();
        let spellings =
            Spellings::new(&Vec::from_iter(things.iter().copied()), &Vec::from_iter(terms), sources, english);

        // "You" and "yes" stand for something else in every sentence.
        let is_loose_word = |word: String| {
            english.names.pronouns.contains(&word) && word.len() > 1
                || english.names.series.iter().any(|all| all.len() == 2 && all.contains(&word))
        };
        let is_named = |thing: &&str| {
            spellings.is_known(thing) && !vocabulary.is_role(thing) && !is_loose_word(thing.to_lowercase())
        };
        let named: IndexSet<&str> = things.iter().copied().filter(is_named).collect();
        let groups = groups(&lines, &named);
        let mut groups_of: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (index, group) in groups.iter().enumerate() {
            group.iter().for_each(|thing| groups_of.entry(thing).or_default().push(index));
        }
        let in_source = |source| named.iter().copied().filter(|thing| spellings.is_surely_in(thing, source)).collect();
        let mut pairing = Self {
            english,
            vocabulary,
            sources,
            sentence_count,
            question,
            lines,
            mentioned: (0..sources.len()).map(in_source).collect(),
            thing_parts: named.iter().flat_map(|thing| spellings.parts(thing)).copied().collect(),
            spellings,
            named,
            groups,
            groups_of,
            citers: vec![Vec::new(); sources.len()],
        };
        pairing.resolve_labels();
        pairing
    }

    fn resolve_labels(&mut self) {
        let (sentences, options) = self.sources.split_at(self.sentence_count);
        for (place, line) in self.lines.iter_mut().enumerate() {
            line.cites =
                (0..sentences.len()).filter(|&index| line.statement.has_label(&sentences[index].label)).collect();
            match &line.statement.kind {
                StatementKind::Option { label, .. } => {
                    let own =
                        options.iter().position(|option| option.label.eq_ignore_ascii_case(&format!("option {label}")));
                    line.cites = own.map(|index| sentences.len() + index).into_iter().collect();
                }
                // It is never taken for the text's, so there is nothing to compare it with.
                _ if line.statement.is_premise() && line.statement.has_label(BACKGROUND) => line.cites.clear(),
                StatementKind::Assume(_) if line.cites.is_empty() => line.cites = self.question.clone().collect(),
                StatementKind::Ask(_) => {
                    line.cites.retain(|cited| !self.question.contains(cited));
                    line.cites.extend(self.question.clone());
                }
                StatementKind::Claim(_) => line.is_loose = line.cites.is_empty() && !line.declares(),
                _ => {}
            }
            line.cites.iter().for_each(|&source| self.citers[source].push(place));
        }
    }

    /// Whether this word of the text is part of some thing's name.
    pub fn is_thing_at(&self, place: Place) -> bool {
        self.spellings.parts_at(place).iter().any(|part| self.thing_parts.contains(part))
    }

    /// Where a source has a name.
    pub fn places(&self, name: &str, source: usize) -> impl Iterator<Item = usize> {
        (0..self.sources[source].words.len()).filter(move |&at| self.spellings.is_at(name, (source, at)))
    }

    pub fn is_in(&self, name: &str, source: usize) -> bool {
        self.spellings.may_be_in(name, source, self.question.start..self.sentence_count)
    }

    pub fn groups_of(&self, thing: &str) -> impl Iterator<Item = &IndexSet<&'a str>> {
        self.groups_of.get(thing).into_iter().flatten().map(|&index| &self.groups[index])
    }

    /// The `team` of `(team, member, any of player)` has nothing to be taken for, and is understood in every rule.
    pub fn is_understood(&self, thing: &str) -> bool {
        self.groups_of(thing).all(|group| group.len() < 2)
    }

    pub fn citing(&self, source: usize) -> impl Iterator<Item = &Line<'a>> + Clone {
        self.citers[source].iter().map(|&index| &self.lines[index])
    }

    /// The lines that cite a source, with the definitions that they use. The question and its options go together.
    pub fn translating(&self, source: usize) -> Vec<&Line<'a>> {
        let mut lines: Vec<&Line<'a>> = self.citing(source).collect();
        if source >= self.question.start {
            let goes_with =
                |line: &&Line<'_>| line.statement.is_question() && !(line.is_option() && self.is_option(source));
            lines.extend(self.lines.iter().filter(goes_with));
        }
        let used: FxHashSet<&str> = lines.iter().flat_map(|line| line.mentions.terms.iter().copied()).collect();
        lines.extend(self.lines.iter().filter(|line| line.defines().is_some_and(|name| used.contains(name))));
        lines
    }

    /// Whether a line is an option that says more than "True" or a name.
    pub fn is_worded_option(&self, line: &Line<'_>) -> bool {
        line.is_option() && line.cites.iter().any(|&option| self.sources[option].words.len() > 2)
    }

    pub fn is_option(&self, source: usize) -> bool {
        source >= self.sentence_count
    }

    /// The sources that a line may take its words from.
    pub fn context(&self, line: &Line<'_>) -> Vec<usize> {
        let mut context = line.cites.clone();
        if line.statement.is_question() || context.iter().any(|cited| self.question.contains(cited)) {
            context.extend(self.question.start..self.sentence_count);
        }
        if line.is_option() {
            let asks = self.lines.iter().filter(|other| matches!(other.statement.kind, StatementKind::Ask(_)));
            context.extend(asks.flat_map(|ask| &ask.cites));
        }
        context
    }

    /// The lines that say something of their own, and cite a source for it.
    pub fn compared(&self) -> impl Iterator<Item = &Line<'a>> {
        self.lines.iter().filter(|line| !line.declares() && !line.cites.is_empty())
    }

    /// The sources that such lines translate. A question about a rule quotes it, and its lines name it by label.
    pub fn translated(&self) -> impl Iterator<Item = usize> {
        let is_quoting = self.is_about_a_rule();
        (0..self.sources.len()).filter(move |&source| {
            self.citing(source).any(|line| !line.declares()) && !(is_quoting && self.question.contains(&source))
        })
    }

    pub fn cited(&self, line: &Line<'_>) -> String {
        let labels: Vec<&str> = line.cites.iter().map(|&index| self.sources[index].label.as_str()).collect();
        crate::text::join_words(&labels, "or")
    }
}

fn groups<'a>(lines: &[Line<'a>], named: &IndexSet<&'a str>) -> Vec<IndexSet<&'a str>> {
    let mut groups: IndexMap<(bool, &str), IndexSet<&str>> = IndexMap::new();
    let mut choosers = FxHashSet::default();
    for line in lines.iter().filter(|line| line.declares()) {
        for part in line.claim().map(Expr::conjuncts).unwrap_or_default() {
            if let Some((members, of_type)) = typing(part) {
                groups.entry((true, of_type)).or_default().extend(line.mentions_in(members).things);
            } else if let Some((subject, relation, _, values)) = choosing(part) {
                choosers.extend(subject.as_name());
                let listed = line.mentions_in(values).things.into_iter().filter(|_| values.as_name().is_none());
                groups.entry((false, relation)).or_default().extend(listed);
            }
        }
    }
    choosers.extend(groups.values().flatten());
    let undeclared = named.iter().copied().filter(|thing| !choosers.contains(thing)).collect();
    groups.into_values().chain([undeclared]).collect()
}
