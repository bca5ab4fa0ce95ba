//! The graph's question against the text's: options, supposition and `ask`.

use super::line::{Line, contains};
use super::pairing::Pairing;
use super::source::Source;
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::ast::{Ask, Expr, ExprKind, Function, Modality, StatementKind};
use crate::text::join_words;

impl<'a> Pairing<'a> {
    fn ask(&self) -> Option<(&Line<'a>, &'a Ask)> {
        self.lines
            .iter()
            .find_map(|line| if let StatementKind::Ask(ask) = &line.statement.kind { Some((line, ask)) } else { None })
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
        self.lines
            .iter()
            .any(|line| matches!(line.statement.kind, StatementKind::Drop(_) | StatementKind::Ask(Ask::Replaces(_))))
    }

    pub fn mismatched_options(&self) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        let absent = (self.sentence_count..self.sources.len()).filter(|&index| self.citing(index).next().is_none());
        let absent: Vec<&str> = absent.map(|index| self.sources[index].label.as_str()).collect();
        if !absent.is_empty() {
            let message = format!("the graph has no line for {}", join_words(&absent, "or"));
            findings.push(
                Diagnostic::new(Code::MissingOption, message).with_fix("write every option, as in `option A: …`"),
            );
        }
        for (line, label, _) in self.options().filter(|(line, ..)| line.cites.is_empty()) {
            let fix = if self.sentence_count == self.sources.len() {
                "the problem has no options; ask for the value itself"
            } else {
                "remove it"
            };
            let warning = Diagnostic::new(Code::InventedOption, format!("the problem has no option {label}"));
            findings.push(warning.on_lines([line.number]).with_fix(fix));
        }
        findings
    }

    pub fn missing_supposition(&self) -> Option<Diagnostic> {
        let cues = &self.english.question;
        let supposes = |&index: &usize| {
            let source = &self.sources[index];
            let is_stated = self.citing(index).any(|line| match line.statement.kind {
                StatementKind::Assume(_) | StatementKind::Drop(_) => true,
                StatementKind::Claim(_) => !line.is_loose || self.question.start == 0,
                _ => false,
            });
            let is_about_options = cues.replaces.occur_in(&source.words)
                || cues.determines.occur_in(&source.words) && !source.after_pause.contains(&true);
            cues.suppositions.find_in(&source.words).next().is_some_and(|cue| cue.start == 0)
                && !is_stated
                && !is_about_options
        };
        let source = &self.sources[self.question.clone().find(supposes)?];
        let warning = Diagnostic::new(
            Code::MissingAssume,
            format!("{} supposes something, but the graph has no `assume`: \"{}\"", source.label, source.text),
        );
        Some(
            warning
                .on_lines(self.ask().map(|(line, _)| line.number))
                .with_fix("state the supposition in a line `assume …`"),
        )
    }

    pub fn mismatched_ask(&self) -> Option<Diagnostic> {
        let source = self.asking()?;
        let Some((line, ask)) = self.ask() else {
            let message = format!("{} asks a question, but the graph has no `ask`", source.label);
            return Some(Diagnostic::new(Code::MissingAsk, message));
        };
        // A supposition may have a "must" or a "cannot" of its own.
        let supposes =
            self.english.question.suppositions.find_in(&source.words).next().is_some_and(|cue| cue.start == 0);
        let turn =
            source.words.iter().position(|word| word == "then").or(source.after_pause.iter().position(|&pause| pause));
        let words = &source.words[turn.filter(|_| supposes).unwrap_or(0)..];
        let fix = match ask {
            Ask::Value(term) => self.wanted_function(term, words).or_else(|| self.wanted_nouns(term)),
            _ => self.wanted_form(ask, words),
        }?;
        let message = format!("this `ask` seems not to be what {} asks: \"{}\"", source.label, source.text);
        Some(Diagnostic::new(Code::AskMismatch, message).on_lines([line.number]).with_fix(fix))
    }

    fn modality_of(&self, words: &[String]) -> Option<Modality> {
        let cues = &self.english.question;
        let (truth, except) = (!cues.falsity.occur_in(words), cues.except.occur_in(words));
        match (cues.cannot.occur_in(words), cues.must.occur_in(words), cues.could.occur_in(words)) {
            (true, ..) => Some(Modality { must: true, truth: !truth, except }),
            (false, must, could) => (must != could).then_some(Modality { must, truth, except }),
        }
    }

    fn wanted_form(&self, ask: &Ask, words: &[String]) -> Option<String> {
        let cues = &self.english.question;
        if cues.replaces.occur_in(words) {
            return (!matches!(ask, Ask::Replaces(_))).then(|| "`ask replaces`, with the label of the rule".to_owned());
        }
        if cues.determines.occur_in(words) {
            return matches!(ask, Ask::Modal(_) | Ask::Replaces(_)).then(|| "`ask determines`".to_owned());
        }
        let wanted = self.modality_of(words)?;
        // "Could be true except" picks the option that must be false.
        let meaning = |form: Modality| (form.must != form.except, form.truth != form.except);
        let is_right = match ask {
            Ask::Modal(form) => {
                let negates_options = self.options().all(|(_, _, body)| matches!(body.kind, ExprKind::Not(_)));
                meaning(*form) == meaning(wanted)
                    || (negates_options && meaning(Modality { truth: !form.truth, ..*form }) == meaning(wanted))
            }
            Ask::Which => true,
            _ => false,
        };
        let (verb, except) = (if wanted.must { "must" } else { "could" }, if wanted.except { " except" } else { "" });
        (!is_right).then(|| format!("`ask {verb} be {}{except}`", wanted.truth))
    }

    fn wanted_function(&self, term: &Expr, words: &[String]) -> Option<String> {
        let cues = &self.english.question;
        let calls = |wanted: Function| {
            contains(term, |kind| matches!(kind, ExprKind::Call(function, _) if *function == wanted))
        };
        let extreme = match (cues.least.occur_in(words), cues.greatest.occur_in(words)) {
            (true, false) if calls(Function::Max) && !calls(Function::Min) => Some(Function::Min),
            (false, true) if calls(Function::Min) && !calls(Function::Max) => Some(Function::Max),
            _ => None,
        };
        let modal = self
            .modality_of(words)
            .filter(|form| !form.except && !contains(term, |kind| matches!(kind, ExprKind::Not(_))))
            .and_then(|form| match (form.must, form.truth) {
                (true, true) => Some(Function::Must),
                (true, false) => Some(Function::Cannot),
                (false, truth) => truth.then_some(Function::Could),
            });
        let modal = modal.filter(|&wanted| {
            !calls(wanted) && [Function::Could, Function::Must, Function::Cannot].into_iter().any(calls)
        });
        extreme.or(modal).map(|function| format!("use `{}(…)`", function.name()))
    }

    /// For a question in a pack's words: the same nouns, with the right one counted.
    fn wanted_nouns(&self, term: &'a Expr) -> Option<String> {
        let source = self.asking()?;
        let ExprKind::Triple(subject, _, object) = &term.kind else { return None };
        let ExprKind::Quantity { nouns, .. } = &object.kind else { return None };
        let cue = self.english.splitting.counting.find_in(&source.words).last()?;
        let said: Vec<_> =
            self.vocabulary.find_in(source).into_iter().filter(|noun| noun.words.start >= cue.end).collect();
        // The nouns straight after "how many" are counted; any later ones say whose.
        let is_link = |at: usize| ["and", "or", "other", "total", "more"].contains(&source.words[at].as_str());
        let mut end = cue.end;
        let counted = said
            .iter()
            .take_while(|noun| (std::mem::replace(&mut end, noun.words.end)..noun.words.start).all(is_link))
            .count();
        let (counted, whose) = said.split_at(counted);

        let has_owner =
            !whose.is_empty() || (0..source.words.len()).any(|at| self.is_thing_at((self.question.end - 1, at)));
        let written: Vec<&str> =
            nouns.iter().flatten().filter_map(|noun| self.vocabulary.concept(&noun.text)).collect();
        let is_same = counted.iter().all(|noun| written.contains(&noun.concept))
            && written.iter().all(|&concept| counted.iter().any(|noun| noun.concept == concept));
        let relations = counted.iter().filter(|noun| self.vocabulary.relation(noun.concept).is_some()).count();
        // "Brothers and sisters" may be asked as "siblings".
        if has_owner && relations == 1 && !is_same && !written.is_empty() {
            return Some(format!(
                "count \"{}\"",
                source.quote(counted[0].words.start..counted[counted.len() - 1].words.end)
            ));
        }
        let (root, steps) = self.route(subject)?;
        let steps: Vec<&str> = steps.iter().filter_map(|step| self.vocabulary.relation(step)).collect();
        let whose: Vec<&str> = whose.iter().filter_map(|noun| self.vocabulary.relation(noun.concept)).collect();
        let is_same = whose.iter().all(|noun| steps.contains(noun)) && steps.iter().all(|step| whose.contains(step));
        let is_stated_owner =
            steps.is_empty() && (!self.is_named(root) || whose.iter().all(|&role| self.holds_role(root, role)));
        (relations > 0
            && !is_same
            && !is_stated_owner
            && (!whose.is_empty() || self.is_in(root, self.question.end - 1)))
        .then(|| "ask about the one whom the question asks about".to_owned())
    }
}
