//! Refuses a listed relation of someone who may have no name.
//!
//! Only names have such edges, so a line about `Ann.mother.age` would force Ann's mother to be one of the named.

use super::session::{Premises, Session};
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::Graph;
use crate::graph::ir::{Binder, Formula, Part, Set, Term};
use crate::graph::written::Referent;
use crate::limits::{Budget, Halt};
use crate::values::RelationId;

/// A term that may be unnamed, at an end of a listed relation.
struct Use<'g> {
    line: usize,
    relation: RelationId,
    term: &'g Term,
    binders: Vec<&'g Binder>,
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
            uses.push(Use { line, relation, term, binders: binders.to_vec() });
        }
    }
    for (inner, child) in part.scoped_children() {
        find_uses(graph, line, child, &binders.iter().copied().chain(inner).collect::<Vec<_>>(), uses);
    }
}

impl Use<'_> {
    fn is_named(&self, graph: &Graph) -> Formula {
        let is_a_name = Formula::In { member: self.term.clone(), set: Set::of(graph.all_things()), by_place: false };
        let body = Formula::Or(vec![Formula::Present(self.term.clone()).negated(), is_a_name]);
        self.binders.iter().rev().fold(body, |body, &binder| Formula::All(vec![binder.clone()], body.into()))
    }

    fn refusal(&self, graph: &Graph) -> Halt {
        let relation = &graph.spec(self.relation).name;
        let who = Referent::of(self.term).map_or("someone here".to_owned(), |path| graph.referent_name(&path));
        let message = format!("`{relation}` is declared for names only, and {who} may have no name");
        let fix = "give them a name, as in (Ann, mother, Mother), and write that name";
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
    uses.retain(|found| identity(found.term).is_none_or(|value| graph.is_unnamed(value)));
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
