//! Grounds what formulas ask of relations: an edge, a path, a subject's neighbours, distinctness.

use indexmap::IndexMap;

use super::circuit::{Linear, Lit};
use super::edges::Number;
use super::scaled::Scaled;
use super::symbolic::{Cases, Symbolic};
use super::{Gap, Grounder};
use crate::limits::Halt;
use crate::packs::schema::Meaning;
use crate::values::{Edge, RelationId, Step, Value};

/// With this many subjects or fewer, search finds the pigeonhole principle quickly without help.
const EASY_PIGEONHOLE: usize = 8;

impl Number {
    fn symbolic(self) -> Symbolic {
        Symbolic::Sum(self.present, Scaled::new(self.scale, Linear::int(self.value)))
    }
}

impl Grounder<'_> {
    fn is_over_units(&self, relation: RelationId) -> bool {
        matches!(self.graph.spec(relation).meaning, Meaning::Chains(_) | Meaning::Seat(_) | Meaning::Trait)
    }

    /// The subjects whose value of this relation is an integer of the solver's.
    fn numbers_of(&self, relation: RelationId) -> Vec<(Value, Symbolic)> {
        let numbers = self.edges.numbers.iter().filter(|((id, _), _)| *id == relation);
        numbers.map(|((_, subject), number)| (*subject, number.symbolic())).collect()
    }

    /// The cases of a value that matter to a step. A number with no bound is tried at each place where the step starts.
    fn starts(&mut self, from: &Symbolic, step: Step) -> Result<Cases, Halt> {
        if let Symbolic::Cases(cases) = from {
            return Ok(cases.clone());
        }
        let possible = &self.edges.possible;
        let edges = possible.of_relation(step.relation).iter().map(|&id| possible.edge(id));
        let ends = edges.map(|edge| step.orient(edge.subject, edge.object).0);
        let numbered =
            self.numbers_of(step.relation).into_iter().map(|(subject, _)| subject).filter(|_| !step.backwards);
        let starts: indexmap::IndexSet<Value> = ends.chain(numbered).collect();
        starts.into_iter().map(|start| Ok((start, self.is(from, start)?))).collect()
    }

    pub(super) fn unit_neighbours(&mut self, from: Value, step: Step) -> Result<Cases, Halt> {
        let Some(from) = from.thing() else { return Ok(Vec::new()) };
        self.with_population(|people, circuit| people.named_neighbours(circuit, from, step))
    }

    pub(super) fn edge(&mut self, subject: &Symbolic, relation: RelationId, object: &Symbolic) -> Result<Lit, Halt> {
        let step = Step::forwards(relation);
        let mut ways = Vec::new();
        for (from, is_subject) in self.starts(subject, step)? {
            let ends: Cases = match (self.edges.numbers.get(&(relation, from)), object, from) {
                (Some(number), ..) => {
                    let holds = self.identical(&number.symbolic(), object)?;
                    ways.push(self.circuit.and([is_subject, holds]));
                    continue;
                }
                (None, Symbolic::Cases(objects), Value::Thing(from)) if self.is_over_units(relation) => {
                    let holds = |grounder: &mut Self, to| {
                        grounder.with_population(|people, circuit| people.edge(circuit, from, relation, to))
                    };
                    objects.iter().map(|&(to, _)| Ok((to, holds(self, to)?))).collect::<Result<_, Halt>>()?
                }
                (None, Symbolic::Cases(objects), _) => {
                    objects.iter().map(|&(to, _)| (to, self.edges.condition(Edge::new(from, relation, to)))).collect()
                }
                (None, Symbolic::Sum(..), _) => self.stored_neighbours(from, step),
            };
            self.spend(ends.len())?;
            if !self.graph.spec(relation).is_type() && self.graph.reads_documents() {
                ways.push(self.stated_edge(from, step, object, is_subject)?);
                continue;
            }
            let holds = self.identical(&Symbolic::Cases(ends), object)?;
            ways.push(self.circuit.and([is_subject, holds]));
        }
        Ok(self.circuit.or(ways))
    }

    /// Where documents give the subject no value at all, an edge is not false but unknown.
    fn stated_edge(&mut self, from: Value, step: Step, object: &Symbolic, is_subject: Lit) -> Result<Lit, Halt> {
        let stated = self.stored_neighbours(from, step);
        if stated.is_empty() {
            self.note_gap(Gap::Missing(from, step));
        }
        let holds = self.identical(&Symbolic::Cases(stated), object)?;
        Ok(self.circuit.and([is_subject, holds]))
    }

    fn stored_neighbours(&mut self, from: Value, step: Step) -> Cases {
        if self.graph.reads_documents() {
            self.followed.extend(self.edges.possible.follow(from, step).map(|(_, id)| id));
        }
        self.edges.possible.follow(from, step).map(|(to, id)| (to, self.edges.conditions[id])).collect()
    }

    pub(super) fn neighbours(&mut self, from: &Symbolic, step: Step) -> Result<Cases, Halt> {
        let mut all = Vec::new();
        for (start, is_start) in self.starts(from, step)? {
            let ends = match self.edges.numbers.get(&(step.relation, start)).filter(|_| !step.backwards) {
                Some(number) => self.listed(&number.symbolic())?,
                None if self.is_over_units(step.relation) => self.unit_neighbours(start, step)?,
                None => self.stored_neighbours(start, step),
            };
            if ends.is_empty() {
                self.note_gap(Gap::Missing(start, step));
            }
            self.spend(ends.len())?;
            all.extend(ends.into_iter().map(|(end, holds)| (end, self.circuit.and([is_start, holds]))));
        }
        if step.backwards {
            for (subject, number) in self.numbers_of(step.relation) {
                all.push((subject, self.identical(&number, from)?));
            }
        }
        Ok(self.merged(all))
    }

    pub(super) fn path(&mut self, from: &Symbolic, step: Step) -> Result<Symbolic, Halt> {
        if step.backwards {
            let ends = self.neighbours(from, step)?;
            return Ok(self.only(ends, from, step));
        }
        let relation = &self.graph.relations[step.relation];
        let mut branches = Vec::new();
        for (start, is_start) in self.starts(from, step)? {
            let ends = self.stored_neighbours(start, step);
            self.spend(ends.len())?;
            let value = match self.edges.numbers.get(&(step.relation, start)) {
                Some(number) => number.symbolic(),
                None if relation.single_valued && relation.rows.contains_key(&start) && !relation.spec.has_rules => {
                    Symbolic::Cases(ends)
                }
                None => self.only(ends, &Symbolic::constant(start), step),
            };
            branches.push((is_start, self.ruled(start, step.relation, value)?));
        }
        self.select(branches)
    }

    /// The one member of a set. With none or several, the value is missing.
    fn only(&mut self, ends: Cases, from: &Symbolic, step: Step) -> Symbolic {
        if ends.iter().all(|&(_, holds)| holds == Lit::TRUE) {
            let values: Vec<Value> = ends.iter().map(|&(value, _)| value).collect();
            let agreed = self.graph.agreed_value(&values);
            if let (None, Symbolic::Cases(starts)) = (agreed, from) {
                let gap = |start| {
                    if values.is_empty() {
                        Gap::Missing(start, step)
                    } else {
                        Gap::SeveralValues(start, step, values.clone())
                    }
                };
                starts.iter().for_each(|&(start, _)| self.note_gap(gap(start)));
            }
            return Symbolic::Cases(agreed.map(|value| (value, Lit::TRUE)).into_iter().collect());
        }
        let is_single = self.circuit.at_most_one(&ends.iter().map(|&(_, holds)| holds).collect::<Vec<_>>());
        Symbolic::Cases(ends.into_iter().map(|(value, holds)| (value, self.circuit.and([holds, is_single]))).collect())
    }

    pub(super) fn distinct(&mut self, relation: RelationId) -> Result<Lit, Halt> {
        let (mut columns, mut rows) = (IndexMap::<Value, Vec<Lit>>::new(), IndexMap::<Value, Vec<Lit>>::new());
        for &id in self.edges.possible.of_relation(relation) {
            let (edge, holds) = (self.edges.possible.edge(id), self.edges.conditions[id]);
            columns.entry(edge.object).or_default().push(holds);
            rows.entry(edge.subject).or_default().push(holds);
        }
        let mut parts: Vec<Lit> = columns.values().map(|column| self.circuit.at_most_one(column)).collect();
        let numbers = self.numbers_of(relation);
        for (index, (_, number)) in numbers.iter().enumerate() {
            self.spend(index + columns.len())?;
            for (_, other) in &numbers[..index] {
                parts.push(!self.identical(number, other)?);
            }
            for (&value, column) in &columns {
                let both = [self.is(number, value)?, self.circuit.or(column.iter().copied())];
                parts.push(!self.circuit.and(both));
            }
        }
        let distinct = self.circuit.and(parts);

        // The pigeonhole principle, which a solver would take exponential time to find for itself.
        if rows.len() >= columns.len() {
            let all_placed: Vec<Lit> = rows.values().map(|row| self.circuit.or(row.iter().copied())).collect();
            if rows.len() > EASY_PIGEONHOLE {
                self.circuit.kept_whole.extend(all_placed.iter().chain([&distinct]).map(|premise| premise.gate()));
            }
            let all_placed = self.circuit.and(all_placed);
            let all_taken: Vec<Lit> = columns.values().map(|column| self.circuit.or(column.iter().copied())).collect();
            let follows = if rows.len() > columns.len() { Lit::FALSE } else { self.circuit.and(all_taken) };
            self.circuit.require_any([!distinct, !all_placed, follows]);
        }
        Ok(distinct)
    }
}
