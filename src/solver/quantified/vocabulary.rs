//! Z3's symbols for a graph's things and relations. They are numbered, so no name of a graph reaches Z3.

use indexmap::{IndexMap, IndexSet};
use z3::ast::{Ast, Bool, Dynamic, Real};
use z3::{FuncDecl, Sort};

use super::for_all;
use crate::graph::Graph;
use crate::packs::schema::{Argument, Meaning, Rule, Test};
use crate::values::{Amount, Dimension, RelationId, Scale, Value};

pub(super) struct Vocabulary {
    thing: Sort,
    pub named: IndexMap<Value, Dynamic>,
    /// Whether some named thing counts as a number, so that `=` is more than identity.
    pub has_places: bool,
    /// Whether some thing may count as a date or a time.
    pub has_moments: bool,
    /// The relations that lead to at most one thing in every world.
    functions: Vec<RelationId>,
    /// For each relation, the scale of its amounts.
    scales: Vec<Scale>,
    symbols_made: usize,
    /// The formulas whose things have been counted. Two counts of one formula pick the same things.
    counted: IndexSet<Bool>,
}

pub(super) fn numeral(number: i64) -> Real {
    z3::ast::Int::from_i64(number).to_real()
}

/// Dates and times lie off the whole numbers by less than any fraction can, so that each equals only its own kind.
pub(super) fn origin(dimension: Dimension) -> Option<Real> {
    let denominator = match dimension {
        Dimension::Date => 1 << 60,
        Dimension::Time => 1 << 61,
        _ => return None,
    };
    Some(numeral(1).div(numeral(denominator)))
}

fn on_scale(ticks: Real, Scale { dimension, per }: Scale) -> Real {
    let size = if per == 1 { ticks } else { ticks.div(numeral(per)) };
    origin(dimension).map_or(size.clone(), |origin| Real::add(&[size, origin]))
}

pub(super) fn real(Amount { dimension, size }: Amount) -> Real {
    on_scale(numeral(*size.numer() as i64), Scale { dimension, per: *size.denom() as i64 })
}

fn has_moments(graph: &Graph) -> bool {
    let is_moment = |value: Value| graph.amount(value).is_some_and(|amount| amount.dimension.is_moment());
    let is_constant = |argument| matches!(argument, Argument::Constant(value) if is_moment(value));
    let derives = |rule: &Rule| {
        let assigns = |test: &Test| matches!(test, Test::Assign(_, value) if value.find(&|own| is_constant(own).then_some(())).is_some());
        is_constant(rule.head.subject) || is_constant(rule.head.object) || rule.tests.iter().any(assigns)
    };
    graph.named_values().any(is_moment)
        || graph.relations.iter().any(|relation| relation.spec.amounts.scale().dimension.is_moment())
        || graph.schema.rules.iter().any(derives)
}

impl Vocabulary {
    pub fn new(graph: &Graph, obeys_packs: bool) -> Self {
        let thing = Sort::uninterpreted("Thing".into());
        let constant = |(index, value)| (value, Dynamic::new_const(format!("n{index}"), &thing));
        let named = graph.named_values().enumerate().map(constant).collect();
        // A pack's relation is single-valued only by a violation, which may have been set aside.
        let is_function = |&id: &RelationId| {
            let spec = graph.spec(id);
            graph.relations[id].single_valued && spec.is_listed() && (spec.pack.is_none() || obeys_packs)
        };
        Self {
            named,
            has_places: graph.all_things().any(|thing| graph.amount(thing).is_some()),
            has_moments: has_moments(graph),
            scales: graph.relations.iter().map(|relation| relation.spec.amounts.scale()).collect(),
            functions: (0..graph.relations.len()).filter(is_function).collect(),
            symbols_made: 0,
            counted: IndexSet::new(),
            thing,
        }
    }

    fn apply(&self, name: String, arguments: &[&Dynamic], result: &Sort) -> Dynamic {
        let function = FuncDecl::new(name, &vec![&self.thing; arguments.len()], result);
        function.apply(&arguments.iter().map(|&argument| argument as &dyn Ast).collect::<Vec<_>>())
    }

    fn predicate(&self, name: String, arguments: &[&Dynamic]) -> Bool {
        self.apply(name, arguments, &Sort::bool()).as_bool().expect("a predicate is Boolean")
    }

    fn new_symbol(&mut self, letter: char) -> String {
        self.symbols_made += 1;
        format!("{letter}{}", self.symbols_made)
    }

    pub fn variable(&mut self) -> Dynamic {
        Dynamic::new_const(self.new_symbol('x'), &self.thing)
    }

    /// A new predicate of the variables.
    pub fn unknown_truth(&mut self, variables: &[Dynamic]) -> Bool {
        let name = self.new_symbol('p');
        self.predicate(name, &variables.iter().collect::<Vec<_>>())
    }

    /// A new function of the variables.
    pub fn unknown_thing(&mut self, variables: &[Dynamic]) -> Dynamic {
        let name = self.new_symbol('w');
        self.apply(name, &variables.iter().collect::<Vec<_>>(), &self.thing)
    }

    /// The thing at a place in some fixed listing of those that satisfy a formula.
    pub fn picked(&mut self, place: usize, variable: &Dynamic, formula: &Bool, scope: &[Dynamic]) -> Dynamic {
        let formula = formula.substitute(&[(variable, &Dynamic::new_const("x", &self.thing))]).simplify();
        let name = format!("c{}_{place}", self.counted.insert_full(formula).0);
        self.apply(name, &scope.iter().collect::<Vec<_>>(), &self.thing)
    }

    /// A proposition has no ends, and a type one. With one end, an attribute says that its subject has a value.
    pub fn holds(&self, relation: RelationId, ends: &[&Dynamic]) -> Bool {
        self.predicate(format!("r{relation}"), ends)
    }

    /// Where a relation leads, if it leads anywhere. None unless it is single-valued.
    pub fn object(&self, relation: RelationId, subject: &Dynamic) -> Option<Dynamic> {
        self.functions.contains(&relation).then(|| self.apply(format!("f{relation}"), &[subject], &self.thing))
    }

    pub fn attribute(&self, relation: RelationId, subject: &Dynamic) -> Real {
        let value = self.apply(format!("a{relation}"), &[subject], &Sort::int());
        on_scale(value.as_int().expect("an attribute is a number of ticks").to_real(), self.scales[relation])
    }

    pub fn is_number(&self, thing: &Dynamic) -> Bool {
        self.predicate("is_number".into(), &[thing])
    }

    /// Whether it is a number, or a name that counts as the one that it spells.
    pub fn is_measured(&self, thing: &Dynamic) -> Bool {
        let is_spelt =
            if self.has_places { self.predicate("is_spelt".into(), &[thing]) } else { Bool::from_bool(false) };
        Bool::or(&[self.is_number(thing), is_spelt])
    }

    /// Whether it counts as a number, and as which.
    pub fn number(&self, thing: &Dynamic) -> (Bool, Real) {
        let number = self.apply("number".into(), &[thing], &Sort::real()).as_real().expect("a number is real");
        (Bool::or(&[self.is_number(thing), self.has_place(thing)]), number)
    }

    fn has_place(&self, thing: &Dynamic) -> Bool {
        if self.has_places { self.predicate("has_place".into(), &[thing]) } else { Bool::from_bool(false) }
    }

    /// What holds in every world: names differ, each counts as its own number, and a function is its relation.
    pub fn axioms(&mut self, graph: &Graph) -> Vec<Bool> {
        let mut axioms = Vec::new();
        if self.named.len() > 1 {
            axioms.push(Dynamic::distinct(&self.named.values().collect::<Vec<_>>()));
        }
        for (&value, thing) in &self.named {
            axioms.push(self.is_number(thing).iff(Bool::from_bool(value.thing().is_none())));
            let (counts, number) = self.number(thing);
            axioms.push(self.is_measured(thing).iff(Bool::from_bool(graph.is_measured(value))));
            match graph.amount(value) {
                Some(known) => axioms.extend([counts, number.eq(real(known))]),
                None => axioms.push(counts.not()),
            }
        }
        let [from, to] = [self.variable(), self.variable()];
        for &relation in &self.functions {
            let is_object = self.object(relation, &from).map(|object| object.eq(&to));
            let law = is_object.map(|is_object| self.holds(relation, &[&from, &to]).implies(is_object));
            axioms.extend(law.map(|law| for_all(&[from.clone(), to.clone()], &law)));
        }
        axioms
    }
}

pub(super) fn is_attribute(graph: &Graph, relation: RelationId) -> bool {
    matches!(graph.spec(relation).meaning, Meaning::Attribute { .. })
}
