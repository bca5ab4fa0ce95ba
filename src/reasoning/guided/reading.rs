//! One pass over a problem, from its first sentence to the graph.

use super::choices::{Answers, Chooser, Decision, Overrides, Step};
use super::mentions::Kind;
use super::passage::Passage;
use super::question::Question;
use super::reader::{Line, Reader};
use super::tokens::Tag;
use super::triples::{Referent, gives_type, is_a, word};
use crate::diagnostic::Span;
use crate::syntax::ast::{Ask, Expr, Statement, StatementKind};

/// Opens a comment on a clause that the graph leaves out.
pub(super) const NOT_READ: &str = "Not read, ";

/// A graph, and the choices that led to it.
#[derive(Clone, Debug)]
pub(super) struct Reading {
    pub graph: String,
    /// The sentence that each line of the graph came from.
    pub sources: Vec<Option<usize>>,
    pub decisions: Vec<Decision>,
}

pub(super) fn read(
    passage: &Passage<'_>,
    question: &Question,
    answers: &Answers,
    overrides: &Overrides,
) -> Step<Reading> {
    let mut reader = Reader::new(passage, question, Chooser::new(answers, overrides));
    reader.note_stated_types();
    reader.read_statements()?;
    reader.add_up_parts()?;
    let asked = reader.read_question()?;
    reader.add_guessed_types()?;
    reader.note_unused_numbers();
    reader.note_silent_sentences();
    Ok(reader.finish(asked))
}

impl Reader<'_> {
    /// "Her son Kim" settles Kim's type for the sentences before it too.
    fn note_stated_types(&mut self) {
        let passage = self.passage;
        for (name, kind) in &passage.text.nameless {
            if let Some(first) = passage.mentions.iter().find(|mention| mention.name() == Some(name)) {
                self.say_type(first.head.start, &Referent::named(name), kind);
            }
        }
        for (index, mention) in passage.mentions.iter().enumerate() {
            let holder = passage.stated_holder(index).and_then(|holder| passage.mentions[holder].name());
            let at = mention.head.start;
            let is_plain = self.is_stated(at)
                && !self.question.clause.contains(&at)
                && !passage.is_negated(at)
                && !passage.is_hedged(at);
            if let (Some(name), Some([relation]), true) =
                (holder, mention.role().map(|role| &role.relations[..]), is_plain)
            {
                self.note_type(&Referent::named(name), passage.vocabulary.ends(*relation)[1]);
            }
        }
    }

    fn add_guessed_types(&mut self) -> Step<()> {
        let passage = self.passage;
        // A pronoun that can only mean the one name says more than the name does.
        for (index, mention) in passage.mentions.iter().enumerate() {
            if matches!(mention.kind, Kind::Pronoun(_)) && self.has_one_antecedent(index) {
                self.referent(index)?;
            }
        }
        for name in self.decisive_names.clone() {
            self.guess_type(&name)?;
        }
        for (name, guess) in self.guessed.clone() {
            let first = passage.mentions.iter().find(|mention| mention.name() == Some(&name));
            if let (Some(kind), Some(first), true) =
                (guess, first, self.used_names.contains(&name) && !self.stated.contains_key(&name))
                && self.is_stated(first.head.start)
            {
                let claim = is_a(self.term(&Referent::named(&name)), &kind);
                self.add(first.head.start, Line::Guess(claim));
            }
        }
        Ok(())
    }

    fn asking_sentence(&self) -> usize {
        self.passage.text.tokens[self.question.clause.start].sentence
    }

    fn note_unused_numbers(&mut self) {
        let Passage { text, mentions, .. } = self.passage;
        for (at, token) in text.tokens.iter().enumerate() {
            let Tag::Number(amount) = token.tag else { continue };
            let has_noun = mentions.iter().any(|mention| mention.role().is_some_and(|role| role.number == Some(at)));
            let may_matter = amount.value > 1 && self.question.counts() && token.sentence < self.asking_sentence();
            if (has_noun || may_matter) && !self.used_numbers.contains(&at) {
                self.leave_unread(at);
            }
        }
    }

    /// A sentence that gave no line may change any count, and may relate the people in it.
    fn note_silent_sentences(&mut self) {
        let passage = self.passage;
        let text = &passage.text;
        for (index, sentence) in text.sentences[..self.asking_sentence()].iter().enumerate() {
            let has_pack_word = text.tokens[sentence.clone()].iter().any(|token| matches!(token.tag, Tag::Known(_)));
            let is_about_type = has_pack_word && text.has_word(sentence.clone(), &passage.lexicon.copulas);
            let says_something = |(source, line): &(usize, Line)| match line {
                _ if *source != index => false,
                Line::Claim(claim) => is_about_type || !gives_type(claim),
                Line::Guess(_) => false,
                Line::Unread(_) => true,
            };
            let mentions = &passage.mentions[passage.mentions_in(sentence.clone())];
            let mut names = mentions.iter().filter_map(|mention| mention.name());
            let has_two_names = names.next().is_some_and(|first| names.any(|name| name != first));
            let may_matter = self.question.counts() || has_two_names;
            if may_matter && !sentence.is_empty() && !self.lines.iter().any(says_something) {
                self.add(sentence.start, Line::Unread(text.quote(sentence.clone())));
            }
        }
    }

    fn finish(mut self, asked: Option<Expr>) -> Reading {
        let statement = |labels: &[String], kind| Statement { labels: labels.to_vec(), kind, span: Span::default() };
        let asking_sentence = self.asking_sentence();
        let (mut graph, mut sources) = (String::new(), Vec::new());
        for pack in &self.passage.packs {
            push(&mut graph, Some(&statement(&[], StatementKind::Use(vec![word(pack)]))), None);
            sources.push(None);
        }
        self.lines.sort_by_key(|(sentence, _)| *sentence);
        for (sentence, line) in self.lines {
            let label = &self.passage.sentences[sentence].label;
            let cited = |claim| statement(std::slice::from_ref(label), StatementKind::Claim(claim));
            match line {
                Line::Claim(claim) => push(&mut graph, Some(&cited(claim)), None),
                Line::Guess(claim) => push(&mut graph, Some(&cited(claim)), Some("going by the name")),
                Line::Unread(clause) => push(&mut graph, None, Some(&format!("{NOT_READ}in {label}: {clause}"))),
            }
            sources.push(Some(sentence));
        }
        if let Some(asked) = asked {
            push(&mut graph, Some(&statement(&[], StatementKind::Ask(Ask::Value(asked)))), None);
            sources.push(Some(asking_sentence));
        }
        Reading { graph, sources, decisions: self.chooser.decisions }
    }
}

fn push(graph: &mut String, statement: Option<&Statement>, comment: Option<&str>) {
    let comment = comment.map(|comment| format!("# {comment}"));
    *graph += &statement.map(Statement::to_string).into_iter().chain(comment).collect::<Vec<_>>().join("  ");
    graph.push('\n');
}
