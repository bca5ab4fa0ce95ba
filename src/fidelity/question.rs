//! The graph's question against the text's: options, supposition and `ask`.

use super::finding::{Finding, Weight};
use super::line::Line;
use super::pairing::Pairing;
use super::source::Source;
use crate::diagnostic::Code;
use crate::syntax::ast::{Ask, Expr, ExprKind, Function, Modality, StatementKind};
use crate::syntax::office::contains;
use crate::text::join_words;

impl<'a> Pairing<'a> {
    fn ask(&self) -> Option<(&Line<'a>, &'a Ask)> {
        let line = self.lines.iter().find(|line| line.statement.is_question() && !line.is_option())?;
        if let StatementKind::Ask(ask) = &line.statement.kind { Some((line, ask)) } else { None }
    }

    fn asking(&self) -> Option<&Source<'a>> {
        self.question.clone().last().map(|index| &self.sources[index])
    }

    fn options(&self) -> impl Iterator<Item = (&Line<'a>, &'a str, &'a Expr)> {
        self.lines.iter().filter_map(|line| match &line.statement.kind {
            StatementKind::Option { label, body } => Some((line, label.as_str(), body)),
            _ => None,
        })
    }

    /// Such a question quotes a rule, which its own lines only name by label.
    pub fn is_about_a_rule(&self) -> bool {
        let kinds = || self.lines.iter().map(|line| &line.statement.kind);
        kinds().any(|kind| matches!(kind, StatementKind::Drop(_) | StatementKind::Ask(Ask::Replaces(_))))
    }

    pub fn mismatched_options(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        let absent = (self.sentence_count..self.sources.len()).filter(|&index| self.citing(index).next().is_none());
        let absent: Vec<&str> = absent.map(|index| self.sources[index].label.as_str()).collect();
        if !absent.is_empty() {
            let message = format!("the graph has no line for {}", join_words(&absent, "or"));
            let fix = "write every option, as in `option A: …`";
            findings.push(Weight::Certain.finding(Code::MissingOption, message, []).with_fix(fix));
        }
        for (line, label, _) in self.options().filter(|(line, ..)| line.cites.is_empty()) {
            let fix = if self.sentence_count == self.sources.len() { "ask for the value itself" } else { "remove it" };
            let message = format!("the problem has no option {label}");
            findings.push(Weight::Certain.finding(Code::InventedOption, message, [line.number]).with_fix(fix));
        }
        findings
    }

    pub fn missing_supposition(&self) -> Option<Finding> {
        let cues = &self.english.question;
        let is_left_out = |&index: &usize| {
            let source = &self.sources[index];
            let end = if index + 1 == self.question.end { source.supposition_end() } else { source.words.len() };
            // "If the above is true" supposes nothing. What the `ask` or every option has needs no line of its own.
            let number_at =
                |at: usize| source.numbers.iter().find(|stated| stated.words.start == at && stated.value > 1);
            let has = |line: &Line<'_>, at: usize| {
                line.mentions.things.iter().any(|thing| self.spellings.is_at(thing, (index, at)))
                    || number_at(at).is_some_and(|stated| line.mentions.values().any(|number| stated.may_be(number)))
            };
            let is_asked = |at: usize| {
                self.ask().is_some_and(|(ask, _)| has(ask, at))
                    || self.options().next().is_some() && self.options().all(|(option, ..)| has(option, at))
            };
            let is_stated = self.citing(index).any(|line| line.claim().is_some())
                || self.lines.iter().any(|line| line.is_loose && (0..end).any(|at| has(line, at)));
            source.opens_with(&cues.suppositions)
                && (0..end).any(|at| (self.is_thing_at((index, at)) || number_at(at).is_some()) && !is_asked(at))
                && !is_stated
                && !self.is_about_a_rule()
        };
        let source = &self.sources[self.question.clone().find(is_left_out)?];
        let message =
            format!("{} supposes something, but the graph has no `assume`: \"{}\"", source.label, source.text);
        let finding = Weight::Certain.finding(Code::MissingAssume, message, self.ask().map(|(line, _)| line.number));
        Some(finding.with_fix("state the supposition in a line `assume …`"))
    }

    pub fn mismatched_ask(&self) -> Option<Finding> {
        let source = self.asking()?;
        let Some((line, ask)) = self.ask() else {
            let message = format!("{} asks a question, but the graph has no `ask`", source.label);
            return Some(Weight::Certain.finding(Code::MissingAsk, message, []));
        };
        // A supposition may have a "must" or a "cannot" of its own.
        let supposes = source.opens_with(&self.english.question.suppositions);
        let turn =
            source.words.iter().position(|word| word == "then").or(source.after_pause.iter().position(|&pause| pause));
        let words = &source.words[turn.filter(|_| supposes).unwrap_or(0)..];
        let of_term = |term| self.wanted_function(term, words).or_else(|| self.wanted_nouns(term));
        let (weight, doubt) = match ask {
            Ask::Value(term) => (Weight::Likely, of_term(term)?),
            _ => self.wanted_form(ask, words)?,
        };
        let message = format!("this `ask` seems not to be what {} asks, {doubt}: \"{}\"", source.label, source.text);
        Some(weight.finding(Code::AskMismatch, message, [line.number]))
    }

    fn modality_of(&self, words: &[String]) -> Option<Modality> {
        let cues = &self.english.question;
        let (truth, except) = (!cues.falsity.occur_in(words), cues.except.occur_in(words));
        // In "not necessarily" and "could not be", the negation turns the question round.
        if !cues.cannot.occur_in(words) && self.english.rules.negations.occur_in(words) {
            return None;
        }
        match (cues.cannot.occur_in(words), cues.must.occur_in(words), cues.could.occur_in(words)) {
            (true, ..) => Some(Modality { must: true, truth: !truth, except }),
            (false, must, could) => (must != could).then_some(Modality { must, truth, except }),
        }
    }

    fn wanted_form(&self, ask: &Ask, words: &[String]) -> Option<(Weight, String)> {
        let cues = &self.english.question;
        let reads_like = |weight, form: &str| Some((weight, format!("which reads like `ask {form}`")));
        if cues.replaces.occur_in(words) {
            return reads_like(Weight::Likely, "replaces").filter(|_| !matches!(ask, Ask::Replaces(_)));
        }
        if cues.determines.occur_in(words) {
            return reads_like(Weight::Likely, "determines").filter(|_| matches!(ask, Ask::Modal(_)));
        }
        let wanted = self.modality_of(words)?;
        let (verb, except) = (if wanted.must { "must" } else { "could" }, if wanted.except { " except" } else { "" });
        let weight = match ask {
            Ask::Which => return None,
            Ask::Modal(form) => {
                // "Could be true except" picks the option that must be false.
                let meaning = |form: &Modality| (form.must != form.except, form.truth != form.except);
                let negates_options = self.options().all(|(_, _, body)| matches!(body.kind, ExprKind::Not(_)));
                let ((must, truth), (wanted_must, wanted_truth)) = (meaning(form), meaning(&wanted));
                match (must == wanted_must, truth == wanted_truth || negates_options) {
                    (true, true) => return None,
                    // What must be so also could be, so where one option answers, both forms pick it.
                    (false, true) => Weight::Gap,
                    (_, false) => Weight::Likely,
                }
            }
            _ => Weight::Likely,
        };
        reads_like(weight, &format!("{verb} be {}{except}", wanted.truth))
    }

    fn wanted_function(&self, term: &Expr, words: &[String]) -> Option<String> {
        let cues = &self.english.question;
        let calls = |wanted| contains(term, |kind| matches!(kind, ExprKind::Call(function, _) if *function == wanted));
        let extreme = match (cues.least.occur_in(words), cues.greatest.occur_in(words)) {
            (true, false) => Some((Function::Min, calls(Function::Max))),
            (false, true) => Some((Function::Max, calls(Function::Min))),
            _ => None,
        };
        // Only where the question picks things out. In "could we say that …", the word is its manner.
        let picks =
            matches!(term.kind, ExprKind::Quantified(..)) && !contains(term, |kind| matches!(kind, ExprKind::Not(_)));
        let has_modal = picks && [Function::Could, Function::Must, Function::Cannot].into_iter().any(calls);
        let modal =
            self.modality_of(words).filter(|form| !form.except).and_then(|form| match (form.must, form.truth) {
                (true, truth) => Some((if truth { Function::Must } else { Function::Cannot }, has_modal)),
                (false, truth) => truth.then_some((Function::Could, has_modal)),
            });
        let (wanted, _) = extreme.into_iter().chain(modal).find(|&(wanted, has_other)| has_other && !calls(wanted))?;
        Some(format!("which reads like `{}(…)`", wanted.name()))
    }

    /// For a question in a pack's words: the noun after "how many" is counted, and any later ones say whose.
    fn wanted_nouns(&self, term: &'a Expr) -> Option<String> {
        let (index, source) = (self.question.end - 1, self.asking()?);
        let ExprKind::Triple(subject, _, object) = &term.kind else { return None };
        let cue = self.english.splitting.counting.find_in(&source.words).last()?;
        let (line, _) = self.ask()?;
        let nouns_of = |part| {
            Vec::from_iter(line.mentions_in(part).terms.into_iter().filter_map(|term| self.vocabulary.relation(term)))
        };
        let (written, steps) = (nouns_of(object), nouns_of(subject));
        let said =
            self.vocabulary.find_in(source).into_iter().filter(|noun| noun.is_relation && noun.words.start >= cue.end);
        let owner =
            self.mentioned[index].iter().flat_map(|thing| self.places(thing, index)).find(|&at| at >= cue.end)?;
        let (counted, whose): (Vec<_>, Vec<_>) =
            said.partition(|noun| noun.words.start < owner && !source.is_word(noun.words.end, "of"));
        // "Brothers and sisters" may be asked as "siblings".
        let [counted] = counted.as_slice() else { return None };
        if written != [counted.concept] && !written.is_empty() {
            return Some(format!("which counts \"{}\"", source.quote(counted.words.clone())));
        }
        let is_stated =
            |name: &str| !self.named.contains(name) || whose.iter().all(|noun| self.holds_role(name, noun.concept));
        let is_same = whose.len() == steps.len() && whose.iter().all(|noun| steps.contains(&noun.concept));
        (!is_same && !subject.as_name().is_some_and(is_stated)).then(|| "which is about someone else".to_owned())
    }
}
