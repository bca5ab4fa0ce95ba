//! A graph's lines set beside the sentences that they cite. Every check reads this.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::line::{IS_A, Line};
use super::source::Source;
use super::spelling::{Place, Speller, Spelling};
use super::vocabulary::Vocabulary;
use crate::english::Words;
use crate::syntax::ast::{Expr, ExprKind, Statement, StatementKind};

/// How far names that the graph made up are followed back to names of the text.
const LONGEST_CHAIN: usize = 12;
/// A sentence that introduces this many things is taken for a list of them.
pub(super) const SHORTEST_LIST: usize = 3;

pub(super) struct Pairing<'a> {
    pub english: &'a Words,
    pub vocabulary: &'a Vocabulary,
    /// The sentences, then the options.
    pub sources: &'a [Source<'a>],
    pub sentence_count: usize,
    /// The question's sentences. The last of them asks; whatever follows is only instructions.
    pub question: Range<usize>,
    pub lines: Vec<Line<'a>>,
    /// The things of the graph, in order of appearance.
    pub things: Vec<&'a str>,
    spellings: FxHashMap<&'a str, Spelling>,
    named: FxHashSet<&'a str>,
    thing_places: FxHashSet<Place>,
    /// For each source, whether some line translates it.
    translated: Vec<bool>,
    /// For each source, the indexes of the lines that cite it.
    citers: Vec<Vec<usize>>,
    /// For a name that the text lacks, the edge that introduces it: its line's index, its subject and its relation.
    pub aliases: FxHashMap<&'a str, (usize, &'a Expr, &'a str)>,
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
        let speller = Speller::new(sources, english);
        let lines: Vec<Line<'a>> = statements.iter().map(Line::new).collect();
        let names = lines
            .iter()
            .flat_map(|line| line.mentions.things.iter().chain(&line.mentions.terms).copied().chain(line.defines()));
        let spellings = names.collect::<FxHashSet<_>>().into_iter().map(|name| (name, speller.spell(name))).collect();
        let things =
            lines.iter().flat_map(|line| line.mentions.things.iter().copied()).collect::<indexmap::IndexSet<_>>();
        let (things, thing_places, aliases) =
            (things.into_iter().collect(), FxHashSet::default(), FxHashMap::default());
        let mut pairing = Self {
            english,
            vocabulary,
            sources,
            sentence_count,
            question,
            lines,
            things,
            spellings,
            named: FxHashSet::default(),
            thing_places,
            translated: Vec::new(),
            citers: vec![Vec::new(); sources.len()],
            aliases,
        };
        pairing.resolve_labels();
        pairing.named = pairing.find_named();
        pairing.aliases = pairing.find_aliases();
        pairing.thing_places = pairing.named.iter().flat_map(|thing| pairing.spelling(thing).places()).collect();
        pairing.translated = (0..sources.len())
            .map(|source| pairing.citing(source).any(|line| pairing.may_translate(line, source)))
            .collect();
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
                StatementKind::Assume(_) | StatementKind::Ask(_)
                    if line.cites.iter().all(|cited| self.question.contains(cited)) =>
                {
                    line.cites = self.question.clone().collect();
                }
                StatementKind::Ask(_) => line.cites = self.question.clone().collect(),
                StatementKind::Claim(_) if line.cites.is_empty() && !line.declares => {
                    line.is_loose = true;
                    line.cites = (0..sentences.len()).collect();
                }
                _ => {}
            }
            line.cites.iter().for_each(|&source| self.citers[source].push(place));
        }
    }

    /// In `(Kit, mother, Mum)`, `Mum` is the graph's own name for "Kit's mother".
    fn find_aliases(&self) -> FxHashMap<&'a str, (usize, &'a Expr, &'a str)> {
        let mut aliases = FxHashMap::default();
        for (index, line) in self.lines.iter().enumerate() {
            for part in line.claim().map(Expr::conjuncts).unwrap_or_default() {
                if let ExprKind::Triple(subject, relation, object) = &part.kind
                    && let Some(name) = object.as_name()
                    && relation.text != IS_A
                    && self.vocabulary.concept(&relation.text).is_some()
                    && !self.is_named(name)
                {
                    aliases.entry(name).or_insert((index, &**subject, relation.text.as_str()));
                }
            }
        }
        aliases
    }

    pub fn spelling(&self, name: &str) -> &Spelling {
        static NOWHERE: Spelling =
            Spelling { parts: Vec::new(), absent: Vec::new(), numbers: Vec::new(), sources: Vec::new() };
        self.spellings.get(name).unwrap_or(&NOWHERE)
    }

    fn find_named(&self) -> FxHashSet<&'a str> {
        let is_a_type =
            |thing: &str| self.vocabulary.concept(thing).is_some() && self.vocabulary.relation(thing).is_none();
        let is_named = |thing: &&str| {
            !self.spelling(thing).parts.is_empty() && (is_a_type(thing) || !self.vocabulary.is_role(thing))
        };
        self.things.iter().copied().filter(is_named).collect()
    }

    /// Whether the text itself names this thing, rather than the graph calling it by its role.
    pub fn is_named(&self, thing: &str) -> bool {
        self.named.contains(thing)
    }

    fn may_translate(&self, line: &Line<'_>, source: usize) -> bool {
        let mut named = line.mentions.things.iter().filter(|thing| self.is_named(thing));
        !line.is_loose
            || self.sources[source].has_pronoun
            || named.all(|thing| self.is_in(thing, source) || self.is_sole_subject(thing))
    }

    pub fn is_translated(&self, source: usize) -> bool {
        self.translated[source]
    }

    /// Whether this word of the text is part of some thing's name.
    pub fn is_thing_at(&self, place: Place) -> bool {
        self.thing_places.contains(&place)
    }

    /// Whether these words of a source have some part of the name.
    pub fn is_within(&self, name: &str, source: usize, mut words: Range<usize>) -> bool {
        let spelling = self.spelling(name);
        let states = |number: &i64| {
            self.sources[source]
                .numbers
                .iter()
                .any(|stated| stated.value == *number && words.contains(&stated.words.start))
        };
        if spelling.numbers.is_empty() {
            words.any(|at| spelling.is_at((source, at)))
        } else {
            spelling.numbers.iter().all(states)
        }
    }

    pub fn is_in(&self, name: &str, source: usize) -> bool {
        let spelling = self.spelling(name);
        if spelling.numbers.is_empty() {
            spelling.sources.binary_search(&source).is_ok()
        } else {
            spelling.numbers.iter().all(|&number| self.sources[source].states(number))
        }
    }

    pub fn citing(&self, source: usize) -> impl Iterator<Item = &Line<'a>> + Clone {
        self.citers[source].iter().map(|&index| &self.lines[index])
    }

    /// The lines that cite a source, with the definitions that they use. Options may also translate the question.
    pub fn translating(&self, source: usize) -> Vec<&Line<'a>> {
        let is_option = |line: &&Line<'_>| matches!(line.statement.kind, StatementKind::Option { .. });
        let is_ask = |line: &&Line<'_>| matches!(line.statement.kind, StatementKind::Ask(_));
        let mut lines: Vec<&Line<'a>> = self.citing(source).collect();
        if self.question.contains(&source) {
            lines.extend(self.lines.iter().filter(is_option));
        } else if source >= self.sentence_count {
            lines.extend(self.lines.iter().filter(is_ask));
        }
        lines.extend(
            self.lines.iter().filter(|line| line.declares && line.cites.is_empty() && self.sets_the_scene(source)),
        );
        let used: FxHashSet<&str> = lines.iter().flat_map(|line| line.mentions.terms.iter().copied()).collect();
        lines.extend(self.lines.iter().filter(|line| line.defines().is_some_and(|name| used.contains(name))));
        lines
    }

    /// Whether a sentence names no things, or introduces a list of them: declarations with no label may come from it.
    pub fn sets_the_scene(&self, source: usize) -> bool {
        let things: Vec<&str> = self.named.iter().copied().filter(|thing| self.is_in(thing, source)).collect();
        let new = things.iter().filter(|thing| self.spelling(thing).sources.first() == Some(&source)).count();
        source < self.question.start && (things.is_empty() || new >= SHORTEST_LIST)
    }

    /// The sources that a line may take its words from.
    pub fn context(&self, line: &Line<'_>) -> Vec<usize> {
        let is_option = matches!(line.statement.kind, StatementKind::Option { .. });
        line.cites.iter().copied().chain(self.question.clone().filter(|_| is_option)).collect()
    }

    /// The sentences that may state rules, and the options.
    pub fn substantive(&self) -> impl Iterator<Item = usize> {
        (0..self.question.end).chain(self.sentence_count..self.sources.len())
    }

    /// How to call a line's sentences in a message.
    pub fn cited(&self, line: &Line<'_>) -> String {
        let labels: Vec<&str> = line.cites.iter().map(|&index| self.sources[index].label.as_str()).collect();
        if line.is_loose { "the text".to_owned() } else { crate::text::join_words(&labels, "or") }
    }

    /// A term as the thing that it starts from and the relations that lead on from there, with aliases undone.
    pub fn route(&self, term: &'a Expr) -> Option<(&'a str, Vec<&'a str>)> {
        let (mut term, mut steps) = (term, Vec::new());
        while steps.len() < LONGEST_CHAIN {
            let (inner, step) = match &term.kind {
                ExprKind::Path(inner, step) => (&**inner, step.text.as_str()),
                ExprKind::Name(name) => match self.aliases.get(name.as_str()) {
                    Some(&(_, subject, relation)) => (subject, relation),
                    None => return Some((name, steps)),
                },
                _ => return None,
            };
            steps.insert(0, step);
            term = inner;
        }
        None
    }
}
