//! Says which lines clash, and why.

use std::rc::Rc;

use petgraph::algo::astar;
use petgraph::graphmap::DiGraphMap;

use super::answer::without_lines;
use super::contrast::Witness;
use super::inquiry::Inquiry;
use super::wording::Wording;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::graph::ir::{Formula, Part, Set, Term};
use crate::limits::Halt;
use crate::packs::schema::Meaning;
use crate::packs::template;
use crate::solver::{Minimiser, Premises, Session, minimal_subset};
use crate::syntax::ast::{Arithmetic, Comparison};
use crate::values::Value;

/// How many of a pack's violations are reported at once.
const MOST_BREACHES: usize = 20;
const MOST_LINES_QUOTED: usize = 30;
const MOST_SUBJECTS_NAMED: usize = 8;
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
                Code::Conflict.as_str().to_owned(),
                if lines.is_empty() { "What the graph declares cannot hold.".to_owned() } else { String::new() },
            )
        });
        let diagnostic = Diagnostic::of_pack(Severity::Error, &code, self.conflict_message(&why, &lines));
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
                    .push(Diagnostic::of_pack(violation.severity, &violation.code, message).on_lines(lines));
                reported += 1;
            }
        }
        Ok(())
    }

    pub(super) fn explain_conflict(&mut self) -> Result<(), Halt> {
        let Diagnostic { code, lines, .. } = self.verdict.diagnostics[0].clone();
        if code == Code::Conflict.as_str() && !lines.is_empty() {
            let conventions = self.graph.schema.packs.iter().filter_map(|pack| pack.file.conventions.clone());
            let (why, is_plain) = match self.cycle(&lines) {
                Some(cycle) => (Some(cycle), true),
                None => self.contrast(&lines)?.map_or((None, false), |(why, is_plain)| (Some(why), is_plain)),
            };
            let why = why.or_else(|| self.closed_relation(&lines));
            let why: Vec<String> = why.into_iter().chain(conventions.filter(|_| !is_plain)).collect();
            self.verdict.diagnostics[0].message = self.conflict_message(&why.join(" "), &lines);
        }
        self.report_breaches()
    }

    /// A line that fails by itself may take a type or a relation for open, though it holds only where it is stated.
    fn closed_relation(&self, lines: &[usize]) -> Option<String> {
        let (graph, &[line]) = (self.graph, lines) else { return None };
        let mut closed = None;
        Part::Formula(&graph.claim(line)?.formula).walk(&mut |part| {
            let id = match part {
                Part::Formula(Formula::Edge(_, relation, _)) => *relation,
                Part::Term(Term::Path(_, step)) => step.relation,
                Part::Formula(Formula::In { set: Set::Values(members), .. }) => {
                    let Some(id) = graph.relations.iter().position(|own| Rc::ptr_eq(&own.members, members)) else {
                        return;
                    };
                    id
                }
                _ => return,
            };
            let (spec, is_chosen) = (graph.spec(id), !graph.relations[id].rows.is_empty());
            if matches!(spec.meaning, Meaning::Listed) && !(is_chosen || spec.open || spec.has_rules) {
                closed.get_or_insert(id);
            }
        });
        let (id, spec) = closed.map(|id| (id, graph.spec(id)))?;
        let facts = graph.facts.iter().filter(|fact| fact.declares && fact.edge.relation == id);
        let subjects: indexmap::IndexSet<Value> =
            facts.map(|fact| fact.edge.subject).chain(graph.relations[id].members.iter().copied()).collect();
        let listed = if (1..=MOST_SUBJECTS_NAMED).contains(&subjects.len()) {
            format!(": {}", graph.list_names(subjects, "and"))
        } else {
            String::new()
        };
        Some(match spec.is_type {
            true => format!("The type `{}` has only the members that an `is_a` line declares{listed}.", spec.name),
            false => format!("With no `one of` line, only those for whom `{}` is stated have one{listed}.", spec.name),
        })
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
