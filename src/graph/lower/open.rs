//! Lowers what only an open world has: quantifiers over everything, propositions, and the laws of its vocabulary.

use rustc_hash::FxHashSet;

use super::Lowerer;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::graph::Graph;
use crate::graph::ir::{Binder, Formula, Part, Set, Slot, Term};
use crate::graph::report::{Outcome, error};
use crate::graph::sorts::{Sort, is_quoted, sort_of};
use crate::graph::written::Usage;
use crate::packs::schema::{Kind, Meaning, RelationSpec};
use crate::syntax::ast::{Comparison, Expr, ExprKind, Statement};
use crate::values::{RelationId, Step, Value};

/// A range with more members than this is not taken member by member.
const LARGEST_LISTED_RANGE: usize = 400;

impl Lowerer<'_, '_> {
    /// Only a graph's own text may bring in a name.
    pub(super) fn takes_new_names(&self) -> bool {
        let in_a_pack = self.context.expanding.last().is_some_and(|&id| self.graph.spec(id).pack.is_some());
        self.graph.is_open_world() && !self.in_pack_rule() && !in_a_pack
    }

    pub(super) fn everything(&self, span: Span) -> Outcome<Set> {
        if self.graph.is_open_world() {
            return Ok(Set::EVERYTHING);
        }
        let fix = "write `x in TYPE`; or add the line `use logic`, to speak of everything, named or not";
        error(Code::Syntax, span, "before the colon, each part must be `variable in set`", fix)
    }

    /// The things that may be of a type; with no type, all of them.
    pub(super) fn candidates(&self, of_type: Option<RelationId>) -> Set {
        if self.graph.is_open_world() { Set::EVERYTHING } else { Set::Values(self.graph.candidates(of_type)) }
    }

    pub(super) fn new_thing(&mut self, name: &str, span: Span) -> Term {
        if ["x", "y", "z"].contains(&name) {
            let message = format!("no quantifier binds `{name}`, so it names one particular thing");
            self.reporter.add(Code::NearMiss, span, message, format!("for a rule, write all({name}: …) around it"));
        }
        let nearest = self.reporter.suggest(&self.graph.thing_names, name).map(str::to_owned);
        self.warn_if_only_asked(name, nearest, span);
        Term::Constant(self.graph.thing(name))
    }

    fn warn_if_only_asked(&mut self, name: &str, nearest: Option<String>, span: Span) {
        if let Some(nearest) = nearest.filter(|_| self.context.usage == Usage::Asked) {
            let message = format!("only the question mentions `{name}`");
            self.reporter.add(Code::NameOnlyInQuestion, span, message, format!("write `{nearest}`"));
        }
    }

    /// Several words without quotes are prose, and a variable is a thing.
    pub(super) fn may_be_proposition(&self, expr: &Expr) -> bool {
        let is_variable = |name: &str| self.context.variables.iter().any(|(variable, _)| variable == name);
        let is_fit = |name: &str| (is_quoted(expr) || !name.contains(' ')) && !is_variable(name);
        self.takes_new_names() && expr.as_name().is_some_and(is_fit)
    }

    pub(super) fn proposition(&mut self, name: &str, span: Span) -> Formula {
        let id = self.graph.proposition_names.get(name).unwrap_or_else(|| {
            let nearest = self.reporter.suggest(&self.graph.proposition_names, name).map(str::to_owned);
            self.warn_if_only_asked(name, nearest, span);
            let reading = format!("{} holds", name.replace(['{', '}'], ""));
            self.graph.new_relation(RelationSpec {
                hidden: true,
                reading,
                ..RelationSpec::named(name, Kind::Proposition)
            })
        });
        Formula::is_a(Term::Constant(Value::MEMBER), id)
    }

    /// Where either may stand, a name is a formula if some statement has it as a proposition.
    pub(super) fn sort(&self, expr: &Expr) -> Sort {
        match &expr.kind {
            ExprKind::Name(name) if self.graph.proposition_names.get(name).is_some() => Sort::Formula,
            ExprKind::If(_, _, None) if self.graph.is_open_world() => Sort::Formula,
            ExprKind::If(_, then, _) => self.sort(then),
            _ => sort_of(expr),
        }
    }

    /// A short range as its members, which the quantified encoding takes one by one.
    pub(super) fn listed_if_short(&mut self, set: Set) -> Set {
        if !self.graph.is_open_world() || !matches!(set, Set::Range(..)) {
            return set;
        }
        let members = self.work.listed(&self.graph, &set, Span::default()).ok().flatten();
        members.filter(|members| members.len() <= LARGEST_LISTED_RANGE).map_or(set, Set::of)
    }

    /// `p -> q -> r` is a spelling of a triple, but among propositions it may be a chain of implications.
    fn refuse_bare_triple(&mut self, expr: &Expr) {
        let ExprKind::Triple(subject, relation, object) = &expr.kind else { return };
        let names = [subject.as_name(), Some(relation.text.as_str()), object.as_name()];
        let has_proposition = names.into_iter().flatten().any(|name| self.graph.proposition_names.get(name).is_some());
        if has_proposition && subject.span.start == expr.span.start {
            let fix = format!("write {subject} -> ({relation} -> {object}) for implications, or {expr} for a triple");
            self.reporter.add(Code::Ambiguous, expr.span, "this may be a triple, or join propositions", fix);
        }
    }

    /// Adds the laws, and the numbers that are things. Refuses what has no one meaning over unnamed things.
    pub(super) fn finish_open_world(&mut self, statements: &[Statement]) {
        statements.iter().filter_map(Statement::expr).for_each(|expr| self.refuse_bare_triple(expr));
        let graph = &self.graph;
        let claims = graph.claims.iter().map(|claim| (claim.line, Part::Formula(&claim.formula)));
        let mut survey = Survey { graph, open_slots: FxHashSet::default(), numbers: Vec::new(), fault: None };
        for (line, part) in claims.chain(graph.question.iter().flat_map(|question| question.parts())) {
            part.walk(&mut |part| survey.visit(part));
            if let Some((message, fix)) = survey.fault.take() {
                self.reporter
                    .diagnostics
                    .push(Diagnostic::new(Code::TypeMismatch, message).on_lines([line]).with_fix(fix));
            }
        }
        let numbers = survey.numbers;
        self.graph.numbers.extend(numbers.into_iter().filter(|value| value.thing().is_none()));

        let slots = [(); 2].map(|()| self.binder(Set::EVERYTHING).0.slot);
        let relations = 0..self.graph.relations.len();
        self.graph.laws = relations.flat_map(|relation| laws_of(&self.graph, relation, slots)).collect();
    }
}

/// Gives a modal's variables only values that are the same in every world.
pub(super) fn keep_to_named(set: &mut Set) {
    match set {
        Set::Things { named_only } => *named_only = true,
        Set::Filter(binder, _) => keep_to_named(&mut binder.set),
        _ => {}
    }
}

fn is_of_things(set: &Set) -> bool {
    match set {
        Set::Filter(binder, _) => is_of_things(&binder.set),
        _ => matches!(set, Set::Things { .. }),
    }
}

struct Survey<'g> {
    graph: &'g Graph,
    /// The variables that range over things.
    open_slots: FxHashSet<Slot>,
    /// The values at the ends of edges.
    numbers: Vec<Value>,
    fault: Option<(&'static str, &'static str)>,
}

impl Survey<'_> {
    fn visit(&mut self, part: Part) {
        let graph = self.graph;
        for (binders, inside) in part.scoped_children() {
            self.open_slots.extend(binders.iter().filter(|binder| is_of_things(&binder.set)).map(|binder| binder.slot));
            // A list or a count may keep to the named things, but "all" and "some" would then say something else.
            let is_quantifier = matches!(part, Part::Formula(Formula::All(..)));
            let may_be_unnamed = |binder: &Binder| match &binder.set {
                Set::Neighbours(..) => true,
                set => is_quantifier && is_of_things(set),
            };
            if binders.iter().any(may_be_unnamed) && inside.has_modal() {
                let message =
                    "an unnamed thing belongs to one world, so `could` or `must` cannot be said of each thing";
                self.fault =
                    Some((message, "put the quantifier inside, as in must(all(x: …)), or let x range over a list"));
            }
        }
        match part {
            Part::Formula(Formula::Edge(subject, relation, object)) => match graph.spec(*relation) {
                spec if spec.kind == Kind::Proposition => {}
                spec if spec.is_type() => self.note_end(subject),
                spec if spec.is_listed() => [subject, object].into_iter().for_each(|end| self.note_end(end)),
                _ => {
                    self.note_end(subject);
                    self.refuse_as_number(object);
                }
            },
            Part::Formula(Formula::Compare(comparison, left, right)) if comparison.is_equality() => {
                for (side, other) in [(left, right), (right, left)] {
                    match other {
                        Term::Path(_, step) if step.backwards || graph.spec(step.relation).is_listed() => {
                            self.note_end(side)
                        }
                        Term::Constant(_) | Term::Variable(_) | Term::If(..) | Term::Extreme(..) | Term::Modal(_) => {}
                        _ => self.refuse_as_number(side),
                    }
                }
            }
            Part::Formula(Formula::In { member: Term::Path(_, step), set: Set::Values(values), .. })
                if graph.spec(step.relation).is_listed() =>
            {
                self.numbers.extend(values.iter())
            }
            Part::Term(Term::Path(subject, step)) if !step.backwards => self.note_end(subject),
            _ => {}
        }
    }

    fn note_end(&mut self, end: &Term) {
        self.numbers.extend(self.graph.possible_values(end).iter().flat_map(|values| values.iter()));
    }

    fn refuse_as_number(&mut self, term: &Term) {
        if matches!(term, Term::Variable(slot) if self.open_slots.contains(slot)) {
            let message = "a variable that ranges over things is used for a number that the solver chooses";
            self.fault = Some((message, "read the number with a path, as in x.age >= 18"));
        }
    }
}

/// What a relation's declaration says of every thing.
fn laws_of(graph: &Graph, relation: RelationId, slots: [Slot; 2]) -> Vec<Formula> {
    let (spec, step) = (graph.spec(relation), Step::forwards(relation));
    let [subject, object] = slots.map(Term::Variable);
    let of_all = |count: usize, law: Formula| {
        Formula::All(slots[..count].iter().map(|&slot| Binder { slot, set: Set::EVERYTHING }).collect(), law.into())
    };
    let implies = |condition: &Formula, then| Formula::Or(vec![condition.clone().negated(), then]);
    let in_domain = spec.domain.map(|domain| Formula::is_a(subject.clone(), domain));
    let mut laws = Vec::new();
    match spec.meaning {
        Meaning::Attribute { min, max, .. } if spec.pack.is_some() => {
            let value = Term::Path(subject.clone().into(), step);
            let is_covered = in_domain.unwrap_or(Formula::Constant(true));
            laws.push(of_all(1, Formula::Iff(Formula::Present(value.clone()).into(), is_covered.into())));
            for (beyond, bound) in [(Comparison::Less, min), (Comparison::Greater, max)] {
                let strays = bound.map(|bound| Formula::Compare(beyond, value.clone(), Term::number(bound)));
                laws.extend(strays.map(|strays| of_all(1, strays.negated())));
            }
        }
        Meaning::Listed(_) if spec.is_type() => {
            let is_member = Formula::is_a(subject.clone(), relation);
            laws.extend(in_domain.map(|in_domain| of_all(1, implies(&is_member, in_domain))));
            for partition in graph.schema.partitions.iter().filter(|partition| partition.whole == relation) {
                let parts: Vec<Formula> =
                    partition.parts.iter().map(|&part| Formula::is_a(subject.clone(), part)).collect();
                for (index, part) in parts.iter().enumerate() {
                    laws.push(of_all(1, implies(part, Formula::Or(parts[..index].to_vec()).negated())));
                }
                laws.push(of_all(1, implies(&is_member, Formula::Or(parts))));
            }
        }
        Meaning::Listed(_) => {
            let edge = Formula::Edge(subject.clone(), relation, object.clone());
            let in_range = spec.range.map(|range| Formula::is_a(object, range));
            laws.extend(in_domain.into_iter().chain(in_range).map(|fits| of_all(2, implies(&edge, fits))));
            if spec.single_valued && spec.pack.is_none() {
                let objects = Term::Size(Set::Neighbours(subject.into(), step).into());
                laws.push(of_all(1, Formula::Compare(Comparison::AtMost, objects, Term::number(1))));
            }
        }
        _ => {}
    }
    laws
}
