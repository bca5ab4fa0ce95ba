//! Lines that deny what their sentence affirms, affirm what it denies, or state outright what it only supposes.

use super::finding::Finding;
use super::line::{Line, Slot};
use super::pairing::Pairing;
use crate::diagnostic::Code;
use crate::english::lower_words;
use crate::syntax::ast::{Choice, Comparison, Expr, ExprKind, Function};
use crate::syntax::office::{Office, contains, is_distinctness};

/// An edge, an equation or a proposition, and whether it is denied.
type Literal<'a> = (&'a Expr, bool);

/// The literals of a formula whose negations can be counted against a sentence's. Any other has a way of its own to deny.
fn literals(formula: &Expr) -> Option<Vec<Literal<'_>>> {
    let of_all = |parts: Vec<_>| Some(parts.into_iter().map(literals).collect::<Option<Vec<_>>>()?.concat());
    let counts = contains(formula, |kind| matches!(kind, ExprKind::Quantified(..) | ExprKind::Number(0)));
    let atom = |is_denied: bool| (!counts).then(|| vec![(formula, is_denied)]);
    match &formula.kind {
        ExprKind::And(_) | ExprKind::If(_, _, None) => of_all(formula.children()),
        ExprKind::Or(parts) => of_all(parts.iter().collect()).filter(|found| found.iter().all(|literal| !literal.1)),
        ExprKind::Quantified(Function::All | Function::Some, _, body) => literals(body),
        ExprKind::Not(inner) => match literals(inner)?.as_slice() {
            &[(atom, is_denied)] => Some(vec![(atom, !is_denied)]),
            _ => None,
        },
        ExprKind::Triple(_, _, object) => match &object.kind {
            ExprKind::Choice(Choice::None, _) => atom(true),
            ExprKind::Quantity { bound: Comparison::Equal, .. } if !counts => Some(Vec::new()),
            ExprKind::Choice(..) | ExprKind::Quantity { .. } => None,
            _ => atom(false),
        },
        // `c != Kit` only keeps a variable apart from a thing.
        ExprKind::Compare(_, left, right) if left.as_name().is_some() && right.as_name().is_some() => Some(Vec::new()),
        ExprKind::Compare(comparison, ..) if comparison.is_equality() => atom(*comparison == Comparison::NotEqual),
        ExprKind::In(member, _) if matches!(member.kind, ExprKind::Arithmetic(..)) => atom(false),
        ExprKind::Name(_) => atom(false),
        _ => None,
    }
}

impl<'a> Pairing<'a> {
    pub fn mismatched_negation(&self, line: &Line<'a>, claim: &'a Expr, index: usize) -> Option<&'static str> {
        let (source, english) = (&self.sources[index], self.english);
        let end = if self.question.contains(&index) { source.supposition_end() } else { source.words.len() };
        let negations: Vec<usize> = source.negations(0..end, english).collect();
        let own = literals(claim).filter(|_| !self.introduces(index) || line.office == Office::States)?;
        // Another word for a thing may be its opposite: "not finance" as `incentives`.
        let is_there =
            |thing: &&str| self.is_in(thing, index) || (self.is_understood(thing) && self.named.contains(thing));
        let is_worked = line.has(|kind| matches!(kind, ExprKind::Arithmetic(..)));
        let is_said =
            |&(number, slot): &(i64, Slot)| is_worked && slot == Slot::Worked || number == 1 || source.states(number);
        let is_literal = |atom: &'a Expr| {
            let mentions = line.mentions_in(atom);
            mentions.things.iter().all(is_there) && mentions.numbers.iter().all(is_said)
        };
        if negations.is_empty() {
            let excludes = english.rules.exclusions.occur_in(&source.words[..end]);
            // A contrapositive denies both of its parts.
            let is_turned = matches!(claim.kind, ExprKind::If(..) | ExprKind::Quantified(..))
                && own.iter().all(|literal| literal.1);
            let denies = own.iter().any(|&(atom, is_denied)| is_denied && is_literal(atom));
            return (denies && !excludes && !is_turned).then_some("this line has a negation that is not in");
        }
        let is_negative = |name: &&str| {
            let parts = lower_words(name);
            english.rules.negations.occur_in(&parts) && name.len() > 1 || english.rules.exclusions.occur_in(&parts)
        };
        let mut denials = 0;
        for other in self.citing(index).filter(|other| other.defines().is_none()) {
            let Some(formula) = other.statement.expr() else { continue };
            denials += usize::from(is_distinctness(formula)) + other.mentions.names().filter(is_negative).count();
            let parts = if other.declares() { Vec::new() } else { literals(formula)? };
            // One `not` over a list may stand for "neither … nor".
            let width = |&(atom, _): &Literal<'a>| other.mentions_in(atom).things.len().max(2) - 1;
            denials += parts.iter().filter(|literal| literal.1).map(width).sum::<usize>();
        }
        let clauses: Vec<usize> = negations.iter().map(|&at| source.clause_start(at, english)).collect();
        let is_denied_at = |at: usize| clauses.contains(&source.clause_start(at, english));
        // A relation that the sentence lacks may itself be the denial: "not before" as `after`.
        let is_defined =
            |term| self.vocabulary.cue(term).is_some() || self.lines.iter().any(|other| other.defines() == Some(term));
        let is_reworded = |&term: &&'a str| {
            self.vocabulary.has_nouns || is_defined(term) && !self.spellings.shares_a_word(term, index)
        };
        let is_denied_in_words = |atom: &'a Expr| {
            let mentions = line.mentions_in(atom);
            !mentions.terms.iter().any(is_reworded)
                && mentions.names().any(|name| self.places(name, index).any(is_denied_at))
        };
        let lacks = own.iter().any(|&(atom, is_denied)| !is_denied && is_literal(atom) && is_denied_in_words(atom));
        (denials < negations.len() && lacks).then_some("this line seems to lack a negation of")
    }

    /// A fact taken from a sentence that gives it only under a condition, or as one alternative.
    pub fn dropped_condition(&self, line: &Line<'a>) -> Option<Finding> {
        let is_hedge = |part: &&Expr| {
            matches!(part.kind, ExprKind::If(..) | ExprKind::Or(_) | ExprKind::Xor(..) | ExprKind::Quantified(..))
        };
        let is_fact =
            |part: &&'a Expr| !is_hedge(part) && literals(part).is_some() && !line.mentions_in(part).things.is_empty();
        let facts: Vec<&Expr> = line.claim()?.conjuncts().into_iter().filter(is_fact).collect();
        let is_hedged = |&index: &usize| {
            let (source, conditions) = (&self.sources[index], &self.english.rules.conditions);
            let hedges = self.citing(index).filter_map(Line::claim).flat_map(Expr::conjuncts).filter(is_hedge);
            // "A, so B" may be written as A, and if A then B.
            let mut hedges = hedges.filter(|hedge| {
                conditions.occur_in(&source.words) || matches!(hedge.kind, ExprKind::Or(_) | ExprKind::Xor(..))
            });
            let is_supposed = source.opens_with(conditions) && !self.vocabulary.has_nouns && !facts.is_empty();
            index < self.question.start
                && (is_supposed
                    || hedges.any(|hedge| facts.iter().any(|fact| contains(hedge, |kind| *kind == fact.kind))))
        };
        let source = &self.sources[*line.cites.iter().find(|index| is_hedged(index))?];
        let message =
            format!("this line states outright what {} only says may be so: \"{}\"", source.label, source.text);
        Some(line.suspect(Code::ConditionDropped, message))
    }
}
