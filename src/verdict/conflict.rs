//! Says which lines clash, and why.

use petgraph::algo::astar;
use petgraph::graphmap::DiGraphMap;

use super::answer::{Settled, certain_members, certain_relations, settle, without_lines};
use super::inquiry::Inquiry;
use super::wording::Wording;
use super::{Diagnostic, Severity};
use crate::graph::ir::{Formula, Query, Set, Tally, Term};
use crate::graph::value::{Edge, RelationId, Step, Value};
use crate::limits::Halt;
use crate::packs::template;
use crate::solver::{Bound, Minimiser, Premises, Session, minimal_subset};
use crate::syntax::ast::{Arithmetic, Comparison};
use crate::text::join_words;

/// How many of a pack's violations are reported at once.
const MOST_BREACHES: usize = 20;
const MOST_LINES_QUOTED: usize = 30;
const ADVICE: &str = "compare each of these lines with its sentence, and correct the one that says something else";

impl Inquiry<'_> {
    fn conflict_message(&self, why: &str, lines: &[usize]) -> String {
        let quotes: String =
            lines.iter().take(MOST_LINES_QUOTED).map(|&line| format!("\n  {}", self.wording.quote(line))).collect();
        match lines.len() {
            0 => why.to_owned(),
            1 => format!("{why}{}This line cannot hold:{quotes}", if why.is_empty() { "" } else { " " }),
            _ => format!("{why}{}These lines cannot all hold:{quotes}", if why.is_empty() { "" } else { " " }),
        }
    }

    pub(super) fn report_conflict(&mut self) -> Result<(), Halt> {
        let lines = self.minimiser()?.lines_against(&[])?;
        let (code, why) = self.broken_rule(&lines)?.unwrap_or_else(|| {
            (
                "conflict".to_owned(),
                if lines.is_empty() { "What the graph declares cannot hold.".to_owned() } else { String::new() },
            )
        });
        let diagnostic = Diagnostic::error(&code, self.conflict_message(&why, &lines));
        self.verdict.diagnostics.push(diagnostic.on_lines(lines).with_fix(ADVICE));
        Ok(())
    }

    fn breach_message(&self, session: &Session, breach: usize) -> String {
        let breach = &session.breaches[breach];
        let violation = &self.graph.schema.violations[breach.violation];
        let value_of = |name: &str| {
            violation
                .pattern
                .variables
                .iter()
                .position(|own| own == name)
                .map(|index| self.wording.name(breach.values[index]))
        };
        template::fill(&violation.message, value_of).trim_end_matches('.').to_owned()
    }

    /// The code and message of the pack's rule that these lines break, if it takes one to make them clash.
    fn broken_rule(&self, lines: &[usize]) -> Result<Option<(String, String)>, Halt> {
        let violations = &self.graph.schema.violations;
        if violations.is_empty() {
            return Ok(None);
        }
        let mut session =
            Session::new(self.graph, &Premises { lawful: false, ..self.premises.only(lines) }, self.budget)?;
        if !session.could(&[])? {
            return Ok(None);
        }
        let errors: Vec<usize> = (0..session.breaches.len())
            .filter(|&index| violations[session.breaches[index].violation].severity == Severity::Error)
            .collect();
        let unavoidable = minimal_subset(&errors, &mut |breaches| session.can_avoid(breaches))?;
        let mut messages: Vec<String> =
            unavoidable.iter().take(3).map(|&breach| self.breach_message(&session, breach)).collect();
        messages.extend((unavoidable.len() > 3).then(|| format!("{} more", unavoidable.len() - 3)));
        let why = if messages.len() == 1 {
            format!("{}.", messages[0])
        } else {
            format!("Every way breaks a rule: {}.", messages.join("; or "))
        };
        Ok(unavoidable.first().map(|&first| (violations[session.breaches[first].violation].code.clone(), why)))
    }

    /// Reports the violations that hold in every world of the graph's own lines.
    pub(super) fn report_breaches(&mut self) -> Result<(), Halt> {
        let violations = &self.graph.schema.violations;
        let is_conflict = self.verdict.status == super::Status::Conflict;
        if !violations.iter().any(|violation| is_conflict || violation.severity != Severity::Error) {
            return Ok(());
        }
        let premises = Premises { lawful: !is_conflict, ..self.premises.clone() };
        let mut session = Session::new(self.graph, &premises, self.budget)?;
        let mut minimiser = Minimiser::new(self.graph, &premises, self.budget)?;
        let mut reported = 0;
        for index in 0..session.breaches.len() {
            if reported == MOST_BREACHES || !session.could(&[])? || session.can_avoid(&[index])? {
                continue;
            }
            let violation = &violations[session.breaches[index].violation];
            let lines = minimiser.lines_against(&[&session.breaches[index].formula(self.graph).negated()])?;
            let why = format!("{}.", self.breach_message(&session, index));
            let is_known = |known: &Diagnostic| {
                known.code == violation.code
                    && (known.message.starts_with(&why) || (known.lines == lines && lines.len() > 1))
            };
            if !self.verdict.diagnostics.iter().any(is_known) {
                let message =
                    if violation.severity == Severity::Error { self.conflict_message(&why, &lines) } else { why };
                self.verdict
                    .diagnostics
                    .push(Diagnostic::new(violation.severity, &violation.code, message).on_lines(lines));
                reported += 1;
            }
        }
        Ok(())
    }

    pub(super) fn explain_conflict(&mut self) -> Result<(), Halt> {
        let Diagnostic { code, lines, .. } = self.verdict.diagnostics[0].clone();
        if code == "conflict" && !lines.is_empty() {
            let conventions = self.graph.schema.packs.iter().filter_map(|pack| pack.file.conventions.clone());
            let (why, is_plain) = match self.cycle(&lines) {
                Some(cycle) => (Some(cycle), true),
                None => self.contrast(&lines)?.map_or((None, false), |(why, is_plain)| (Some(why), is_plain)),
            };
            let why: Vec<String> = why.into_iter().chain(conventions.filter(|_| !is_plain)).collect();
            self.verdict.diagnostics[0].message = self.conflict_message(&why.join(" "), &lines);
        }
        self.report_breaches()
    }

    fn conjuncts(&self, lines: &[usize]) -> Vec<(usize, &Formula)> {
        let claims = lines.iter().filter_map(|&line| self.graph.claim(line));
        claims.flat_map(|claim| claim.formula.conjuncts().into_iter().map(|part| (claim.line, part))).collect()
    }

    /// A circle of terms, each of which is to be less than the next.
    fn cycle(&self, lines: &[usize]) -> Option<String> {
        let mut names = indexmap::IndexSet::new();
        let mut order = DiGraphMap::<usize, bool>::new();
        for (_, part) in self.conjuncts(lines) {
            let Formula::Compare(comparison, left, right) = part else { continue };
            let less_one = |term: &'_ Term| match term {
                Term::Arithmetic(Arithmetic::Add, base, step)
                    if step.constant().and_then(Value::number).is_some_and(|step| step > 0) =>
                {
                    Some((**base).clone())
                }
                _ => None,
            };
            let (low, high, strictly) = match (comparison, less_one(left), less_one(right)) {
                (Comparison::Less | Comparison::AtMost, ..) => {
                    (left.clone(), right.clone(), *comparison == Comparison::Less)
                }
                (Comparison::Greater | Comparison::AtLeast, ..) => {
                    (right.clone(), left.clone(), *comparison == Comparison::Greater)
                }
                (Comparison::Equal, Some(base), None) => (base, right.clone(), true),
                (Comparison::Equal, None, Some(base)) => (base, left.clone(), true),
                _ => continue,
            };
            if let Some((low, high)) = self.wording.term(&low).zip(self.wording.term(&high)) {
                order.add_edge(names.insert_full(low).0, names.insert_full(high).0, strictly);
            }
        }
        let way_back = |(low, high, &strictly): (usize, usize, &bool)| {
            Some(astar(&order, high, |node| node == low, |_| 1, |_| 0).filter(|_| strictly)?.1)
        };
        let mut circle = order.all_edges().find_map(way_back)?;
        circle.insert(0, circle[circle.len() - 1]);
        let steps: String = circle
            .windows(2)
            .map(|pair| format!(" {} {}", if order[(pair[0], pair[1])] { "<" } else { "<=" }, names[pair[1]]))
            .collect();
        Some(format!("The order runs in a cycle: {}{steps}.", names[circle[0]]))
    }

    /// Sets one statement against what the other lines make of its subject. Also says whether that needs no conventions.
    fn contrast(&self, lines: &[usize]) -> Result<Option<(String, bool)>, Halt> {
        let mut parts = self.conjuncts(lines);
        parts.reverse();
        parts.sort_by_key(|(_, part)| match part {
            Formula::Compare(_, Term::Tally(_) | Term::If(..), Term::Constant(_)) => 0,
            Formula::Distinct(_) => 1,
            _ => 2,
        });
        for &(line, part) in parts.iter().take(40) {
            let others: Vec<usize> = lines.iter().copied().filter(|&other| other != line).collect();
            let premises = without_lines(self, &[line]).0.only(&others);
            let mut session = Session::new(self.graph, &premises, self.budget)?;
            if session.could(&[part])? || !session.could(&[])? {
                continue;
            }
            let wording = &Wording::new(self.graph, &session);
            let mut witness = Witness { session, wording };
            let found = match part {
                Formula::Compare(bound, term, Term::Constant(amount)) => {
                    witness.against_amount(*bound, term, *amount)?.map(|found| (found, true))
                }
                Formula::Distinct(relation) => witness.against_distinct(*relation)?.map(|found| (found, true)),
                Formula::Edge(subject, relation, object) => {
                    witness.against_edge(subject, *relation, object)?.map(|found| (found, false))
                }
                _ => None,
            };
            if let Some(((said, but), is_plain)) = found {
                return Ok(Some((
                    format!("{} ({}), but {but}.", crate::text::capitalised(&said), self.wording.tag(line)),
                    is_plain,
                )));
            }
        }
        Ok(None)
    }
}

/// What one line says, and what the others say instead.
type Contrast = Option<(String, String)>;

/// The other lines of a conflict, which can be asked what they imply.
struct Witness<'a, 'g> {
    session: Session<'g>,
    wording: &'a Wording<'g>,
}

impl Witness<'_, '_> {
    /// The named individuals that a count includes in every world.
    fn named_among(&mut self, term: &Term) -> Result<Vec<String>, Halt> {
        let Term::Tally(Tally { subjects, nouns }) = term else { return Ok(Vec::new()) };
        let mut names = Vec::new();
        for noun in nouns.iter().filter(|_| subjects.len() == 1) {
            for member in certain_members(&mut self.session, &Set::Neighbours(subjects[0].clone().into(), noun.step))? {
                let fits =
                    Formula::And(noun.types.iter().map(|&own| Formula::is_a(Term::Constant(member), own)).collect());
                names.extend(self.session.must(&fits)?.then(|| self.wording.name(member)));
            }
        }
        Ok(names)
    }

    fn against_amount(&mut self, bound: Comparison, term: &Term, amount: Value) -> Result<Contrast, Halt> {
        let (graph, wording) = (self.wording.graph, self.wording);
        let Some(phrase) = wording.term(term) else { return Ok(None) };
        let exactly = if bound == Comparison::Equal { "exactly " } else { bound.as_bound() };
        let said = match term {
            Term::Tally(Tally { subjects, nouns }) if subjects.len() == 1 => {
                format!(
                    "{} has {exactly}{} {}",
                    wording.term(&subjects[0]).unwrap_or_default(),
                    graph.name(amount),
                    graph.noun_phrase(nouns, amount == Value::Number(1))
                )
            }
            _ => format!(
                "{phrase} is {}{}",
                if bound == Comparison::NotEqual { "not " } else { bound.as_bound() },
                graph.name(amount)
            ),
        };
        let reached = |bound: Bound| if let Bound::Reached(value) = bound { Some(value) } else { None };
        let (least, most) = (
            reached(self.session.bound(Comparison::Less, term)?),
            reached(self.session.bound(Comparison::Greater, term)?),
        );
        let is_past =
            |value: Option<Value>, side| value.filter(|&value| graph.compare(side, value, amount) == Some(true));
        let range = match (is_past(least, Comparison::AtLeast), is_past(most, Comparison::AtMost)) {
            _ if least.is_some() && least == most => wording.value(least),
            (Some(least), _) => format!("at least {}", graph.name(least)),
            (_, Some(most)) => format!("at most {}", graph.name(most)),
            _ => return Ok(None),
        };
        let named = self.named_among(term)?;
        let but = match term {
            Term::Tally(tally) if amount.number().is_some_and(|amount| named.len() as i64 > amount) => {
                let (verb, is_one) = [("are all", false), ("is one", true), ("are both", false)]
                    [if named.len() > 2 { 0 } else { named.len() }];
                let nouns = if is_one {
                    String::new()
                } else {
                    format!(
                        " {}'s {}",
                        wording.term(&tally.subjects[0]).unwrap_or_default(),
                        graph.noun_phrase(&tally.nouns, false)
                    )
                };
                format!("{} {verb}{nouns}", join_words(&named, "and"))
            }
            _ if named.is_empty() => format!("the other lines make it {range}"),
            _ => format!("the other lines make it {range}, counting {}", join_words(&named, "and")),
        };
        Ok(Some((said, but)))
    }

    fn against_distinct(&mut self, relation: RelationId) -> Result<Contrast, Halt> {
        let graph = self.wording.graph;
        let (name, rows) = (&graph.spec(relation).name, &graph.relations[relation].rows);
        let said = format!("no two have the same {name}");
        let values = graph.possible_ends(Step::forwards(relation)).unwrap_or_default();
        for &value in values.iter().take(200) {
            let holders = certain_members(
                &mut self.session,
                &Set::Neighbours(Term::Constant(value).into(), Step::forwards(relation).reversed()),
            )?;
            if holders.len() > 1 {
                return Ok(Some((
                    said,
                    format!(
                        "the other lines give {name} {} to {}",
                        graph.name(value),
                        graph.list_names(holders, "and")
                    ),
                )));
            }
        }
        let is_crowded = !values.is_empty() && rows.len() > values.len();
        Ok(is_crowded.then(|| (said, format!("{} things have only {} values to share", rows.len(), values.len()))))
    }

    fn against_edge(&mut self, subject: &Term, relation: RelationId, object: &Term) -> Result<Contrast, Halt> {
        let (graph, wording) = (self.wording.graph, self.wording);
        let Some((owner, value)) = wording.term(subject).zip(wording.term(object)) else { return Ok(None) };
        let (spec, step) = (graph.spec(relation), Step::forwards(relation));
        let said = spec.read(&owner, &value);
        let instead = |text: String| Ok(Some((said.clone(), format!("by the other lines {text}"))));

        let (typed, wanted) = if spec.is_type { (subject, Some(relation)) } else { (object, spec.range) };
        let partitions = graph
            .schema
            .partitions
            .iter()
            .filter(|partition| wanted.is_some_and(|wanted| partition.parts.contains(&wanted)));
        for &other in partitions.flat_map(|partition| &partition.parts).filter(|&&other| Some(other) != wanted) {
            if self.session.must(&Formula::is_a(typed.clone(), other))? {
                return instead(graph.spec(other).read(if spec.is_type { &owner } else { &value }, ""));
            }
        }
        if !spec.chains().is_empty() {
            if owner == value {
                return Ok(Some((said, "that is one and the same individual".to_owned())));
            }
            let chained = graph.schema.vocabulary().filter(|(_, spec)| !spec.chains().is_empty());
            let candidates: Vec<_> = chained
                .map(|(id, _)| (Step::forwards(id), Formula::Edge(subject.clone(), id, object.clone())))
                .collect();
            if let Some(other) = certain_relations(&mut self.session, &candidates)?.first() {
                return instead(graph.spec(other.relation).read(&owner, &value));
            }
        }
        let others = Query::Fillers { set: Set::Neighbours(subject.clone().into(), step), among_unnamed: true };
        let is_listable = !spec.is_type && !matches!(spec.meaning, crate::packs::schema::Meaning::Attribute { .. });
        if let Some(Settled::Members(others)) = if is_listable { settle(&mut self.session, &others)? } else { None } {
            let stated = graph.facts.iter().filter(|fact| {
                fact.declares
                    && others
                        .iter()
                        .any(|&other| subject.constant().map(|own| Edge::new(own, relation, other)) == Some(fact.edge))
            });
            let text = join_words(
                &others.iter().take(4).map(|&other| spec.read(&owner, &graph.name(other))).collect::<Vec<_>>(),
                "and",
            );
            return match stated.map(|fact| fact.line).next() {
                Some(line) => Ok(Some((said, format!("line {line} declares that {text}")))),
                None => instead(text),
            };
        }
        let row = subject.constant().and_then(|subject| graph.relations[relation].rows.get(&subject));
        let outside = row.filter(|row| object.constant().is_some_and(|value| !row.domain.contains(value)));
        Ok(outside.map(|row| (said, format!("line {} allows only {}", row.line, graph.describe_domain(&row.domain)))))
    }
}
