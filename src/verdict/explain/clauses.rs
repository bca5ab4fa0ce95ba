//! Finds the clauses behind the values that a question reads, and the gaps and clashes among them.

use indexmap::IndexSet;

use super::fields::{noun, sentence};
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::Graph;
use crate::graph::ir::{Binder, Formula, Part, Question, Set, Term};
use crate::limits::Halt;
use crate::solver::Session;
use crate::text::{capitalised, join_words};
use crate::values::{RelationId, Step, Value};
use crate::verdict::{Citation, Reason};

/// The values that a question needs, and the clauses that decide them, each after those that it builds on.
#[derive(Default)]
pub(super) struct Trace {
    values: IndexSet<(Value, RelationId)>,
    pub citations: Vec<Citation>,
}

/// The values of the variables around a part. None where some of them cannot be listed.
type Scope<'a> = Option<&'a [Binder]>;

struct Tracer<'a, 'g> {
    graph: &'g Graph,
    session: &'a mut Session<'g>,
    trace: Trace,
}

impl Trace {
    pub fn of(session: &mut Session, question: &Question) -> Result<Self, Halt> {
        let mut tracer = Tracer { graph: session.graph(), session, trace: Self::default() };
        question.parts().into_iter().try_for_each(|(_, part)| tracer.read(part, Some(&[])))?;
        Ok(tracer.trace)
    }

    pub fn reasons(&self) -> impl Iterator<Item = Reason> {
        self.citations.iter().map(|Citation { explanation, text, .. }| {
            let text = if text.is_empty() { format!("{explanation}.") } else { format!("{explanation}: “{text}”") };
            Reason { text, lines: Vec::new() }
        })
    }

    pub fn all_decided(&self, graph: &Graph) -> Formula {
        let decided = |&(subject, relation): &(Value, RelationId)| {
            graph.rulings[&relation].about(subject, graph.rulings[&relation].is_decided())
        };
        Formula::And(self.values.iter().map(decided).collect())
    }

    /// The ways in which the clauses may fail to decide this case.
    pub fn faults(&self, session: &mut Session) -> Result<Vec<Diagnostic>, Halt> {
        let (graph, mut faults) = (session.graph(), Vec::new());
        for &(subject, relation) in &self.values {
            let (ruling, name) = (&graph.rulings[&relation], noun(graph, subject, relation));
            let mut extent = |formula: Formula| -> Result<Option<&str>, Halt> {
                let formula = ruling.about(subject, formula);
                Ok(match session.could(&[&formula])? {
                    true if session.must(&formula)? => Some("in this case"),
                    true => Some("for some values of the facts that are not given"),
                    false => None,
                })
            };
            if let Some(extent) = extent(ruling.has_gap())? {
                faults.push(Diagnostic::new(Code::UndecidedCase, format!("No clause decides {name} {extent}.")));
            }
            for (earlier, later, clash) in ruling.clashes() {
                let Some(extent) = extent(clash)? else { continue };
                let [earlier, later] =
                    [earlier, later].map(|index| &graph.schema.fields[&relation].provisions[index].clause);
                let message = format!(
                    "Clauses {earlier} and {later} disagree on {name} {extent}, and neither overrides the other."
                );
                faults.push(Diagnostic::new(Code::ClashingClauses, message));
            }
        }
        Ok(faults)
    }
}

impl Tracer<'_, '_> {
    fn could(&mut self, formula: Formula, scope: Scope) -> Result<bool, Halt> {
        match scope.filter(|_| !Part::Formula(&formula).has_modal()) {
            Some(bound) => self.session.could(&[&Formula::All(bound.to_vec(), formula.into())]),
            None => Ok(true),
        }
    }

    fn reads_a_value(&self, part: Part) -> bool {
        let mut found = false;
        part.walk(&mut |part| {
            found |= matches!(part, Part::Term(Term::Path(_, step)) if self.graph.rulings.contains_key(&step.relation))
        });
        found
    }

    /// Traces the values in a part, apart from those that cannot affect it.
    fn read(&mut self, part: Part, scope: Scope) -> Result<(), Halt> {
        if !self.reads_a_value(part) {
            return Ok(());
        }
        match part {
            Part::Formula(whole @ (Formula::And(parts) | Formula::Or(parts))) => {
                let mut parts: Vec<&Formula> = parts.iter().collect();
                parts.sort_by_key(|part| self.reads_a_value(Part::Formula(part)));
                for part in parts {
                    let spares_it =
                        if matches!(whole, Formula::And(_)) { part.clone() } else { part.clone().negated() };
                    if !self.could(spares_it, scope)? {
                        return self.read(Part::Formula(part), scope);
                    }
                }
            }
            Part::Term(Term::If(condition, then, otherwise)) => {
                self.read(Part::Formula(condition), scope)?;
                for (taken, branch) in [((**condition).clone(), then), ((**condition).clone().negated(), otherwise)] {
                    if self.could(taken, scope)? {
                        self.read(Part::Term(branch), scope)?;
                    }
                }
                return Ok(());
            }
            Part::Term(Term::Path(owner, step)) if self.graph.rulings.contains_key(&step.relation) => {
                for &subject in self.graph.relations[step.relation].rows.keys() {
                    if self.could(Formula::has_value(owner, Some(subject)), scope)? {
                        self.cite(subject, step.relation)?;
                    }
                }
            }
            _ => {}
        }
        part.scoped_children().into_iter().try_for_each(|(binders, child)| self.read_under(binders, child, scope))
    }

    fn read_under(&mut self, binders: &[Binder], part: Part, scope: Scope) -> Result<(), Halt> {
        let Some((Binder { slot, set }, rest)) = binders.split_first() else { return self.read(part, scope) };
        let (Some(bound), Set::Values(values), true) = (scope, set, self.reads_a_value(part)) else {
            return self.read(part, None);
        };
        for &value in values.iter() {
            let bound = [bound, &[Binder { slot: *slot, set: Set::of([value]) }]].concat();
            self.read_under(rest, part, Some(&bound))?;
        }
        Ok(())
    }

    fn cite(&mut self, subject: Value, relation: RelationId) -> Result<(), Halt> {
        if !self.trace.values.insert((subject, relation)) {
            return Ok(());
        }
        let ruling = &self.graph.rulings[&relation];
        let bound = [Binder { slot: ruling.slot, set: Set::of([subject]) }];
        let (scope, mut deciding) = (Some(&bound[..]), Vec::new());
        for (provision, provided) in ruling.provisions.iter().enumerate() {
            for (case, (_, result)) in provided.cases.iter().enumerate() {
                let decides = ruling.decides(provision, case);
                if self.could(decides.clone(), scope)? {
                    self.read(Part::Formula(&decides), scope)?;
                    self.read(Part::Term(result), scope)?;
                    deciding.push((provision, case));
                }
            }
        }
        for (provision, case) in deciding {
            let citation = self.citation(subject, relation, provision, case)?;
            self.trace.citations.push(citation);
        }
        Ok(())
    }

    fn citation(
        &mut self,
        subject: Value,
        relation: RelationId,
        provision: usize,
        case: usize,
    ) -> Result<Citation, Halt> {
        let graph = self.graph;
        let (ruling, provisions) = (&graph.rulings[&relation], &graph.schema.fields[&relation].provisions);
        let (own, decides) = (&provisions[provision], ruling.about(subject, ruling.decides(provision, case)));
        let value = Term::Path(Term::Constant(subject).into(), Step::forwards(relation));
        let mut result = self.session.sample(&value, &[&decides])?.and_then(|(_, result)| result);
        if self.session.could(&[&decides, &Formula::has_value(&value, result).negated()])? {
            result = None;
        }
        let mut overrides = IndexSet::new();
        for (index, lower) in provisions.iter().enumerate().filter(|(_, lower)| lower.yields_to.contains(&provision)) {
            if lower.clause != own.clause
                && self.session.could(&[&decides, &ruling.about(subject, ruling.applies(index))])?
            {
                overrides.insert(lower.clause.clone());
            }
        }
        let (certain, overrides) = (self.session.must(&decides)?, Vec::from_iter(overrides));

        let mut explanation = match result {
            Some(result) => format!("{}, by {}", sentence(graph, subject, relation, result), own.clause),
            None => format!("{} is set by {}", noun(graph, subject, relation), own.clause),
        };
        explanation.extend(own.cases[case].says.iter().map(|says| format!(" ({says})")));
        if !overrides.is_empty() {
            explanation += &format!(", which overrides {}", join_words(&overrides, "and"));
        }
        Ok(Citation {
            clause: own.clause.clone(),
            text: own.text.clone(),
            subject: graph.name(subject),
            value: graph.spec(relation).name.clone(),
            result: result.map(|result| graph.name(result)),
            certain,
            overrides,
            explanation: if certain { capitalised(&explanation) } else { format!("In some worlds {explanation}") },
        })
    }
}
