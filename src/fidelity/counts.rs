//! Checks on a pack's nouns: "3 sisters" against `(Kit, has, 3 sisters)`, and whose they are.

use super::line::{IS_A, Line, number_of};
use super::pairing::Pairing;
use super::source::Stated;
use super::vocabulary::Found;
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::ast::{Comparison, Expr, ExprKind};

/// How many words may stand between a number and its noun, as in "3 younger half sisters".
const MOST_ADJECTIVES: usize = 2;

/// A count that a line states.
struct Count<'a> {
    line: &'a Line<'a>,
    owner: &'a Expr,
    amount: i64,
    is_exact: bool,
    concepts: Vec<&'a str>,
    /// The types that narrow the noun.
    types: Vec<&'a str>,
}

/// A count that a sentence states.
struct Said<'a> {
    amount: i64,
    /// "A brother", or an opening "One brother", may be one of several, so no line need count him.
    is_definite: bool,
    /// As in "two other sisters".
    is_additional: bool,
    start: usize,
    noun: Found<'a>,
    types: Vec<&'a str>,
}

impl Said<'_> {
    fn fits(&self, count: &Count<'_>) -> bool {
        let is_same_kind = count.concepts.contains(&self.noun.concept)
            && (self.types.is_empty() || count.types.is_empty() || self.types == count.types);
        is_same_kind && (self.allows(count.amount) || !count.is_exact)
    }

    fn allows(&self, amount: i64) -> bool {
        amount == self.amount
            || (self.is_additional && (self.amount == 0 || amount.checked_sub(1) == Some(self.amount)))
    }
}

/// Who a sentence says has something.
enum Owner<'a> {
    Named(usize),
    Role(&'a str),
}

impl<'a> Pairing<'a> {
    pub fn mismatched_counts(&'a self) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        for index in (0..self.question.end).filter(|&index| self.is_translated(index)) {
            let source = &self.sources[index];
            let said = self.counts_said(index);
            let mut counts: Vec<Count<'_>> = self.citing(index).flat_map(|line| self.counts_stated(line)).collect();
            for said in &said {
                let quoted = source.quote(said.start..said.noun.words.end);
                let fits = |count: &Count<'_>| said.fits(count);
                let owner = self.owner_before(index, said.noun.words.start);
                let is_owned =
                    |count: &Count<'_>| owner.as_ref().is_none_or(|owner| self.is_owner(index, owner, count.owner));
                let best = counts.iter().position(|count| fits(count) && is_owned(count));
                if let Some(position) = best {
                    counts.remove(position);
                } else if let Some(position) = counts.iter().position(|count| fits(count) && !count.line.is_loose) {
                    let message =
                        format!("in {}, \"{quoted}\" belongs to someone else: \"{}\"", source.label, source.text);
                    findings.push(
                        Diagnostic::new(Code::WrongOwner, message).on_lines([counts.remove(position).line.number]),
                    );
                } else if said.is_definite && !self.spells_out(index, said) {
                    let message = format!("{} says \"{quoted}\", but none of its lines has that count", source.label);
                    findings.push(Diagnostic::new(Code::CountMismatch, message).on_lines(self.labelled_lines(index)));
                }
            }
            // What is left was not matched with any words of the sentence.
            for count in counts.iter().filter(|count| count.line.cites.len() == 1 && !said.is_empty()) {
                let is_totalled =
                    count.amount == 0 && !said.iter().any(|said| count.concepts.contains(&said.noun.concept));
                let is_repeated = said.iter().any(|said| said.fits(count));
                let is_flagged = findings.iter().any(|finding| finding.lines.contains(&count.line.number));
                let is_free = |stated: &Stated| {
                    stated.value == count.amount && said.iter().all(|said| said.start != stated.words.start)
                };
                let is_worded_otherwise = !count.is_exact || source.numbers.iter().any(is_free);
                if !(is_totalled || is_repeated || is_flagged || is_worded_otherwise) {
                    let message = format!("{} does not give this count: \"{}\"", source.label, source.text);
                    findings.push(Diagnostic::new(Code::CountMismatch, message).on_lines([count.line.number]));
                }
            }
        }
        findings
    }

    fn counts_stated(&'a self, line: &'a Line<'a>) -> Vec<Count<'a>> {
        let mut counts = Vec::new();
        line.claim().into_iter().for_each(|claim| {
            claim.walk(&mut |part| {
                if let ExprKind::Triple(owner, _, object) = &part.kind
                    && let ExprKind::Quantity { bound, amount, nouns } = &object.kind
                    && let Some(amount) = number_of(amount)
                {
                    let concepts: Vec<&str> =
                        nouns.iter().filter_map(|noun| self.vocabulary.relation(&noun.last()?.text)).collect();
                    let adjectives = nouns.iter().flat_map(|noun| &noun[..noun.len().saturating_sub(1)]);
                    let types = adjectives.filter_map(|word| self.vocabulary.concept(&word.text)).collect();
                    let is_exact = *bound == Comparison::Equal;
                    counts.extend((!concepts.is_empty()).then_some(Count {
                        line,
                        owner,
                        amount,
                        is_exact,
                        concepts,
                        types,
                    }));
                }
            });
        });
        counts
    }

    fn counts_said(&self, index: usize) -> Vec<Said<'a>> {
        let (source, english) = (&self.sources[index], self.english);
        let mut said = Vec::new();
        let mut earliest = 0;
        for noun in
            self.vocabulary.find_in(source).into_iter().filter(|noun| self.vocabulary.relation(noun.concept).is_some())
        {
            let at = noun.words.start;
            let reach = at.saturating_sub(MOST_ADJECTIVES + 1).max(earliest).max(source.clause_start(at, english));
            earliest = noun.words.end;
            let number = source
                .numbers
                .iter()
                .rfind(|stated| !stated.is_ordinal && (reach + 1..=at).contains(&stated.words.end));
            let article = (reach..at).rfind(|&place| english.names.articles.contains(&source.words[place]));
            let negation = (reach..at).rfind(|&place| {
                source.negates(place.saturating_sub(1)..place + 1, english)
                    && english.rules.negations.contains(&source.words[place])
            });
            let (amount, is_definite, start) = match (number, negation, article) {
                (Some(stated), ..) => (stated.value, (stated.value, stated.words.start) != (1, 0), stated.words.start),
                (None, Some(place), _) => (0, article.is_none(), place),
                (None, None, Some(place)) => (1, false, place),
                _ => continue,
            };
            // "Two of her sons" and "not his son" count nothing.
            let is_possessive = |word: &String| {
                english.names.fillers.contains(word) || (english.names.pronouns.contains(word) && word != "other")
            };
            if source.words[start + 1..at].iter().any(is_possessive) {
                continue;
            }
            let is_additional = english
                .rules
                .additions
                .occur_in(&source.words[start.saturating_sub(1)..source.words.len().min(noun.words.end + 1)]);
            let is_definite = is_definite && !(is_additional && amount == 0);
            let types = source.words[start..at].iter().filter_map(|word| self.vocabulary.concept(word)).collect();
            said.push(Said { amount, is_definite, is_additional, start, noun, types });
        }
        said
    }

    /// Whether a sentence counts one of a pack's nouns, says whose it is, or gives a thing one of its types.
    pub fn says_a_fact(&self, index: usize) -> bool {
        let source = &self.sources[index];
        let names_a_thing = (0..source.words.len()).any(|at| self.is_thing_at((index, at)));
        let is_particular = |noun: &Found<'_>| {
            let is_possessed = noun.words.start > 0 && source.words[noun.words.start - 1] == "s";
            let is_of = source.words.get(noun.words.end).is_some_and(|word| word == "of")
                && self.is_thing_at((index, noun.words.end + 1));
            names_a_thing && (is_possessed || is_of || self.vocabulary.type_words.contains_key(noun.concept))
        };
        self.counts_said(index).iter().any(|said| said.amount > 0 || said.is_definite)
            || self.vocabulary.find_in(source).iter().any(is_particular)
    }

    /// "Two sons, Al and Bo" may be written as edges, and a bound in many ways.
    fn spells_out(&self, index: usize, said: &Said<'_>) -> bool {
        let has_concept = |line: &Line<'_>| {
            line.mentions.terms.iter().any(|term| self.vocabulary.relation(term) == Some(said.noun.concept))
        };
        let named = (said.noun.words.end..self.sources[index].words.len()).filter(|&at| self.is_thing_at((index, at)));
        let is_named = said.amount > 0
            && named.count() as i64 >= said.amount
            && self.citing(index).all(|line| self.counts_stated(line).is_empty());
        let is_formula = |line: &Line<'_>| {
            has_concept(line) && line.has(|kind| matches!(kind, ExprKind::Not(_) | ExprKind::Quantified(..)))
        };
        is_named || self.citing(index).any(is_formula)
    }

    /// The subject of the "has" that leads up to this word, where the words leave no doubt.
    fn owner_before(&self, index: usize, at: usize) -> Option<Owner<'a>> {
        let (source, names) = (&self.sources[index], &self.english.names);
        let nouns = self.vocabulary.find_in(source);
        let noun_ending_at = |end: usize| {
            nouns.iter().find(|noun| noun.words.end == end && self.vocabulary.relation(noun.concept).is_some())
        };
        let is_having = |place: &usize| names.having.contains(&source.words[*place]);
        let is_verb = |place: &usize| is_having(place) && source.words[*place].starts_with("ha");
        let verb = (0..=at).rfind(is_verb)?;
        let is_list = |place: usize| {
            !self.is_thing_at((index, place))
                && !names.pronouns.contains(&source.words[place])
                && !names.relative.contains(&source.words[place])
        };
        let head = (0..verb).rfind(|place| !is_having(place)).filter(|_| (verb..at).all(is_list))?;
        if names.relative.contains(&source.words[head]) {
            return match source.words[head.checked_sub(1)?].as_str() {
                "and" => {
                    self.owner_before(index, head - 1).filter(|_| source.words[..head].contains(&source.words[head]))
                }
                _ => noun_ending_at(head).map(|noun| Owner::Role(noun.concept)),
            };
        }
        let is_of = head >= 1 && source.words[head - 1] == "of"
            || head >= 1 && source.words[head - 1] == "and" && head >= 2 && self.is_thing_at((index, head - 2));
        let named = (self.is_thing_at((index, head)) && !is_of).then_some(Owner::Named(head));
        named.or_else(|| noun_ending_at(head + 1).map(|noun| Owner::Role(noun.concept)))
    }

    fn is_owner(&self, index: usize, owner: &Owner<'_>, term: &'a Expr) -> bool {
        let Some((root, steps)) = self.route(term) else { return true };
        match (owner, steps.last()) {
            (Owner::Named(at), None) => self.spelling(root).is_at((index, *at)) || !self.is_named(root),
            (Owner::Named(_), Some(_)) => false,
            (Owner::Role(role), Some(step)) => self.vocabulary.relation(step) == Some(role),
            (Owner::Role(role), None) => !self.is_named(root) || self.holds_role(root, role),
        }
    }

    /// Whether an edge makes this thing someone's `role`.
    pub fn holds_role(&self, thing: &str, role: &str) -> bool {
        self.edges().any(|(_, _, relation, object)| object.as_name() == Some(thing) && relation == role)
    }

    /// The edges over a pack's relations that lines state outright.
    fn edges(&self) -> impl Iterator<Item = (&Line<'a>, &'a Expr, &'a str, &'a Expr)> {
        self.lines.iter().flat_map(move |line| {
            line.claim().map(Expr::conjuncts).unwrap_or_default().into_iter().filter_map(move |part| {
                let ExprKind::Triple(subject, relation, object) = &part.kind else { return None };
                Some((line, &**subject, self.vocabulary.relation(&relation.text)?, &**object))
            })
        })
    }

    /// `(Bo, aunt, Kit)` for "Bo is Kit's aunt".
    pub fn reversed_edges(&self) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        for (line, subject, relation, object) in
            self.edges().filter(|&(_, _, relation, _)| !self.vocabulary.is_symmetric(relation))
        {
            let (&[index], Some(subject), Some(object)) = (line.cites.as_slice(), subject.as_name(), object.as_name())
            else {
                continue;
            };
            let source = &self.sources[index];
            let nouns: Vec<Found<'_>> =
                self.vocabulary.find_in(source).into_iter().filter(|noun| noun.concept == relation).collect();
            if nouns.iter().any(|noun| self.reads_as(index, object, subject, noun))
                && !nouns.iter().any(|noun| self.reads_as(index, subject, object, noun))
            {
                let message = format!(
                    "this line says that {subject}'s {relation} is {object}, but {} has it the other way round",
                    source.label
                );
                findings.push(
                    Diagnostic::new(Code::ReversedRule, message)
                        .on_lines([line.number])
                        .with_fix(format!("({object}, {relation}, {subject})")),
                );
            }
        }
        findings
    }

    /// `(Kit, aunt, Bo)` for a sentence that speaks only of a niece or a mother.
    pub fn stray_relations(&self) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        for (line, subject, relation, object) in self.edges() {
            let (&[index], Some(subject), Some(object)) = (line.cites.as_slice(), subject.as_name(), object.as_name())
            else {
                continue;
            };
            let source = &self.sources[index];
            let nouns = self.vocabulary.find_in(source);
            let is_written = |noun: &Found<'_>| {
                self.citing(index)
                    .flat_map(|line| &line.mentions.terms)
                    .any(|term| self.vocabulary.concept(term) == Some(noun.concept))
            };
            let unused =
                nouns.iter().find(|noun| self.vocabulary.relation(noun.concept).is_some() && !is_written(noun));
            // With the roles the other way round, the line may rightly use the converse relation.
            let is_same_way = |noun: &&Found<'_>| self.reads_as(index, subject, object, noun);
            if let Some(noun) = unused.filter(is_same_way).filter(|_| !self.vocabulary.has(source, relation)) {
                let message = format!(
                    "this line has `{relation}`, but {} says \"{}\"",
                    source.label,
                    source.quote(noun.words.clone())
                );
                findings.push(Diagnostic::new(Code::RelationNotInSentence, message).on_lines([line.number]));
            }
        }
        findings
    }

    /// Whether the words round a noun make it `owner`'s, or make `value` the one meant by it.
    fn reads_as(&self, index: usize, owner: &str, value: &str, noun: &Found<'_>) -> bool {
        let word = |at: Option<usize>| at.and_then(|at| self.sources[index].words.get(at)).map(String::as_str);
        let is_at = |name: &str, at: Option<usize>| {
            self.is_named(name) && at.is_some_and(|at| self.spelling(name).is_at((index, at)))
        };
        let (before, after) = (|back| noun.words.start.checked_sub(back), |on| Some(noun.words.end + on));
        let is_possessive = (1..=2).any(|back| word(before(back)) == Some("s") && is_at(owner, before(back + 1)));
        is_possessive
            || (word(after(0)) == Some("of") && is_at(owner, after(1)))
            || (is_at(value, after(0)) && word(after(1)) != Some("s"))
    }

    /// `(Kit, is_a, male)` where the sentence calls Kit "she".
    pub fn mismatched_types(&self) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        for line in self.lines.iter().filter(|line| line.declares) {
            let (&[index], Some(ExprKind::Triple(subject, relation, object))) =
                (line.cites.as_slice(), line.claim().map(|claim| &claim.kind))
            else {
                continue;
            };
            let (Some(thing), Some(kind)) = (subject.as_name(), object.as_name()) else { continue };
            let (source, types) = (&self.sources[index], &self.vocabulary.type_words);
            let is_alone = self.things.iter().all(|&other| {
                (other == thing) == (self.is_named(other) && (0..=index).any(|earlier| self.is_in(other, earlier)))
            });
            let other = types.values().find_map(|words| words.find_in(&source.words).next());
            if let Some(found) = other.filter(|_| relation.text == IS_A && is_alone)
                && types.get(kind).is_some_and(|words| !words.occur_in(&source.words))
            {
                let message =
                    format!("this line makes {thing} {kind}, but {} says \"{}\"", source.label, source.quote(found));
                findings.push(Diagnostic::new(Code::TypeAgainstText, message).on_lines([line.number]));
            }
        }
        findings
    }
}
