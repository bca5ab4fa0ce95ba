//! Refuses what only a name can have, where it is said of someone who may have none.
//!
//! Only names have the edges of a listed relation, so a line about `Ann.mother.age` would force Ann's mother to be one of
//! the named. And only a name is the same individual in every world, as a modal under a quantifier needs.

use super::session::{Premises, Session};
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::Graph;
use crate::graph::ir::{Binder, Formula, Part, Set, Tally, Term};
use crate::graph::written::Referent;
use crate::limits::{Budget, Halt};
use crate::packs::schema::Meaning;
use crate::syntax::ast::Comparison;
use crate::values::{RelationId, Step};

/// A place that needs names, under the binders around it.
struct Use<'g> {
    line: usize,
    need: Need<'g>,
    binders: Vec<&'g Binder>,
}

enum Need<'g> {
    /// A term at an end of a listed relation.
    End(RelationId, &'g Term),
    /// All whom a step leads to, as the range of a quantifier with a modal in it.
    Range(&'g Term, Step),
}

fn range_of<'g>(graph: &Graph, set: &'g Set) -> Option<Need<'g>> {
    match set {
        Set::Filter(binder, _) => range_of(graph, &binder.set),
        Set::Neighbours(from, step) => match graph.spec(step.relation).meaning {
            Meaning::Chains(_) => Some(Need::Range(from, *step)),
            Meaning::Seat(_) if step.backwards => Some(Need::Range(from, *step)),
            _ => None,
        },
        _ => None,
    }
}

fn may_be_unnamed(term: &Term, binders: &[&Binder]) -> bool {
    fn may_hold_unnamed(set: &Set) -> bool {
        match set {
            Set::Crowd(_) => true,
            Set::Single(term) => matches!(**term, Term::Individual(..)),
            Set::Union(sets) => sets.iter().any(may_hold_unnamed),
            Set::Filter(binder, _) => may_hold_unnamed(&binder.set),
            _ => false,
        }
    }
    match term {
        Term::Individual(..) => true,
        Term::Variable(slot) => binders.iter().any(|binder| binder.slot == *slot && may_hold_unnamed(&binder.set)),
        _ => false,
    }
}

fn find_uses<'g>(graph: &Graph, line: usize, part: Part<'g>, binders: &[&'g Binder], uses: &mut Vec<Use<'g>>) {
    let ends: Vec<(RelationId, &Term)> = match part {
        Part::Formula(Formula::Edge(subject, relation, object)) if graph.claim(line).is_some() => {
            vec![(*relation, subject), (*relation, object)]
        }
        Part::Formula(Formula::Edge(subject, relation, _)) => vec![(*relation, subject)],
        Part::Term(Term::Path(from, step)) | Part::Set(Set::Neighbours(from, step)) => vec![(step.relation, from)],
        _ => Vec::new(),
    };
    for (relation, term) in ends {
        if graph.spec(relation).is_listed() && may_be_unnamed(term, binders) {
            uses.push(Use { line, need: Need::End(relation, term), binders: binders.to_vec() });
        }
    }
    for (inner, child) in part.scoped_children() {
        for (index, binder) in inner.iter().enumerate().filter(|_| child.has_modal()) {
            let binders = binders.iter().copied().chain(&inner[..index]).collect();
            uses.extend(range_of(graph, &binder.set).map(|need| Use { line, need, binders }));
        }
        find_uses(graph, line, child, &binders.iter().copied().chain(inner).collect::<Vec<_>>(), uses);
    }
}

impl Use<'_> {
    fn is_named(&self, graph: &Graph) -> Formula {
        let (term, is_named) = match self.need {
            Need::End(_, term) => {
                (term, Formula::In { member: term.clone(), set: Set::of(graph.all_things()), by_place: false })
            }
            Need::Range(from, step) => {
                let all = Term::Tally(Tally { subjects: vec![from.clone()], nouns: vec![step.into()] });
                let named = Term::Size(Set::Neighbours(from.clone().into(), step).into());
                (from, Formula::Compare(Comparison::Equal, all, named))
            }
        };
        let body = Formula::Or(vec![Formula::Present(term.clone()).negated(), is_named]);
        self.binders.iter().rev().fold(body, |body, &binder| Formula::All(vec![binder.clone()], body.into()))
    }

    fn refusal(&self, graph: &Graph) -> Halt {
        let (message, fix) = match self.need {
            Need::End(relation, term) => {
                let who = Referent::of(term).map_or("someone here".to_owned(), |path| graph.referent_name(&path));
                (
                    format!("`{}` is declared for names only, and {who} may have no name", graph.spec(relation).name),
                    "write the names that are meant, giving one where needed, as in (Ann, mother, Mother)",
                )
            }
            Need::Range(_, step) => (
                format!("some `{}` may have no name, and so is not the same in every world", graph.step_name(step)),
                "put `could` or `must` around the whole quantifier, or range over a list of names",
            ),
        };
        Halt::Refused(Diagnostic::new(Code::UnnamedIndividual, message).on_lines([self.line]).with_fix(fix).into())
    }
}

/// The other lines must show that each such term is a name. `whole` is the session of all the premises.
pub(crate) fn require_names(whole: &Session, premises: &Premises, budget: &Budget) -> Result<(), Halt> {
    let graph = whole.graph();
    if graph.schema.units.is_none() {
        return Ok(());
    }
    let mut uses = Vec::new();
    let stated = graph.claims.iter().map(|claim| (claim.line, Part::Formula(&claim.formula)));
    for (line, part) in stated.chain(graph.question.iter().flat_map(|question| question.parts())) {
        find_uses(graph, line, part, &[], &mut uses);
    }
    let identity = |term: &Term| whole.identify(&Referent::of(term)?);
    let is_a_name = |term: &Term| identity(term).is_some_and(|value| !graph.is_unnamed(value));
    uses.retain(|found| !matches!(found.need, Need::End(_, term) if is_a_name(term)));
    let others: Vec<usize> =
        premises.lines.iter().copied().filter(|&line| uses.iter().all(|found| found.line != line)).collect();
    for found in &uses {
        let is_named = found.is_named(graph);
        if Part::Formula(&is_named).has_modal()
            || !Session::new(graph, &premises.only(&others).about(&is_named), budget)?.must(&is_named)?
        {
            return Err(found.refusal(graph));
        }
    }
    Ok(())
}
