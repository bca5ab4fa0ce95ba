//! Says which lines clash, and why.

use std::rc::Rc;

use petgraph::algo::astar;
use petgraph::graphmap::DiGraphMap;

use super::contrast::OtherLines;
use super::wording::Wording;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::graph::Graph;
use crate::graph::ir::{Formula, Part, Set, Term};
use crate::limits::Halt;
use crate::packs::template;
use crate::solver::{Premises, Session, minimal_subset};
use crate::syntax::ast::{Arithmetic, Comparison};
use crate::text::{capitalised, first_few};
use crate::values::Value;
use crate::verdict::encoded::EncodedGraph;

const MOST_LINES_QUOTED: usize = 30;
const MOST_SUBJECTS_NAMED: usize = 8;
const ADVICE: &str = "compare each of these lines with its sentence, and correct the one that says something else";

/// Words conflicts and the violations of packs' rules. Each question about them gets a session of its own.
pub(super) struct Conflicts<'a, 'g> {
    pub graph: &'g Graph,
    pub encoded: &'a EncodedGraph<'g>,
    wording: &'a Wording<'g>,
}

impl<'a, 'g> Conflicts<'a, 'g> {
    pub fn new(encoded: &'a EncodedGraph<'g>, wording: &'a Wording<'g>) -> Self {
        Self { graph: encoded.graph, encoded, wording }
    }

    pub fn conflict_message(&self, why: &str, lines: &[usize]) -> String {
        let quotes = first_few(lines.iter().map(|&line| self.wording.quote(line)), MOST_LINES_QUOTED);
        let quotes: String = quotes.iter().map(|quote| format!("\n  {quote}")).collect();
        match lines.len() {
            0 => why.to_owned(),
            1 => format!("{why}{}This line cannot hold:{quotes}", if why.is_empty() { "" } else { " " }),
            _ => format!("{why}{}These lines cannot all hold:{quotes}", if why.is_empty() { "" } else { " " }),
        }
    }

    /// The error for a minimal set of lines that cannot all hold.
    pub fn error(&self, lines: &[usize]) -> Result<Diagnostic, Halt> {
        let diagnostic = match self.broken_rule(lines)? {
            Some(diagnostic) => diagnostic,
            None if lines.is_empty() => Diagnostic::new(Code::Conflict, "What the graph declares cannot hold."),
            None => Diagnostic::new(Code::Conflict, self.conflict_message("", lines)),
        };
        Ok(diagnostic.on_lines(lines.iter().copied()).with_fix(ADVICE))
    }

    pub fn breach_message(&self, session: &Session, breach: usize) -> String {
        let breach = &session.breaches[breach];
        let violation = &self.graph.schema.violations[breach.violation];
        let value_of = |name: &str| self.wording.variable(name, &violation.pattern.variables, &breach.values);
        template::fill(&violation.message, value_of).trim_end_matches('.').to_owned()
    }

    /// The error for the pack's rule that these lines break, if it takes one to make them clash.
    fn broken_rule(&self, lines: &[usize]) -> Result<Option<Diagnostic>, Halt> {
        let violations = &self.graph.schema.violations;
        if violations.is_empty() {
            return Ok(None);
        }
        let mut session = Session::new(
            self.graph,
            &Premises { obeys_packs: false, ..self.encoded.premises.only(lines) },
            self.encoded.budget,
        )?;
        if !session.might(&[])? {
            return Ok(None);
        }
        let errors: Vec<usize> = (0..session.breaches.len())
            .filter(|&index| violations[session.breaches[index].violation].severity == Severity::Error)
            .collect();
        let unavoidable = minimal_subset(&errors, &mut |breaches| session.circuit_can_avoid(breaches))?;
        let messages = first_few(unavoidable.iter().map(|&breach| self.breach_message(&session, breach)), 3);
        let why = if messages.len() == 1 {
            format!("{}.", messages[0])
        } else {
            format!("Every way breaks a rule: {}.", messages.join("; or "))
        };
        let Some(first) = unavoidable.first().map(|&first| &session.breaches[first]) else { return Ok(None) };
        // Declarations are in no minimal set, so where they alone break the rule, their lines are named.
        let declaring = self.graph.facts.iter().filter(|fact| lines.is_empty() && first.edges.contains(&fact.edge));
        let error = Diagnostic::of_pack(Severity::Error, &violations[first.violation].code, "")
            .on_lines(declaring.map(|fact| fact.line).chain(lines.iter().copied()));
        Ok(Some(Diagnostic { message: self.conflict_message(&why, &error.lines), ..error }))
    }

    /// Adds to the error's message why its lines clash, unless a pack's rule already says so.
    pub fn add_cause(&self, error: &mut Diagnostic) -> Result<(), Halt> {
        let lines = &error.lines;
        if !error.is(Code::Conflict) || lines.is_empty() {
            return Ok(());
        }
        let (why, is_plain) = match self.cycle(lines) {
            Some(cycle) => (Some(cycle), true),
            None if self.graph.is_open_world() => (None, false),
            None => match super::totals::describe(self.encoded, self.wording, lines)? {
                Some(totals) => (Some(totals), true),
                None => self.contrast(lines)?.map_or((None, false), |(why, is_plain)| (Some(why), is_plain)),
            },
        };
        let mut why = Vec::from_iter(why.or_else(|| self.closed_relation(lines)));
        if !is_plain {
            why.extend(self.graph.schema.packs.iter().filter_map(|pack| pack.file.conventions.clone()));
        }
        error.message = self.conflict_message(&why.join(" "), lines);
        Ok(())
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
                    let Some(id) = graph.relations.iter().position(|other| Rc::ptr_eq(&other.members, members)) else {
                        return;
                    };
                    id
                }
                _ => return,
            };
            let (spec, is_chosen) = (graph.spec(id), !graph.relations[id].rows.is_empty());
            if spec.is_only_declared() && !is_chosen {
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
        Some(match spec.is_type() {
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
            let premises = self.encoded.without_lines(&[line]).0.only(&others);
            let mut session = Session::new(self.graph, &premises, self.encoded.budget)?;
            if session.could(&[part])? || !session.could(&[])? {
                continue;
            }
            let mut others = OtherLines { wording: &Wording::new(&session), session };
            let found = match part {
                Formula::Compare(bound, term, Term::Constant(amount)) => {
                    others.against_amount(*bound, term, *amount)?.map(|found| (found, true))
                }
                Formula::Distinct(relation) => others.against_distinct(*relation)?.map(|found| (found, true)),
                Formula::Edge(subject, relation, object) => {
                    others.against_edge(subject, *relation, object)?.map(|found| (found, false))
                }
                _ => None,
            };
            if let Some(((said, but), is_plain)) = found {
                return Ok(Some((
                    format!("{} ({}), but {but}.", capitalised(&said), self.wording.tag(line)),
                    is_plain,
                )));
            }
        }
        Ok(None)
    }
}
