//! Turns clauses into provisions: for each value, which clause gives it what, and which gives way to which.

use toml::Spanned;

use super::names::{Reader, SUBJECT, field_named, path};
use crate::diagnostic::{Code, Severity, Span};
use crate::packs::format::{Cell, ClauseEntry, Text};
use crate::packs::link::Linker;
use crate::packs::pack::{Origin, PackError};
use crate::packs::schema::{Argument, Atom, Case, Pattern, Provision, Values, Violation};
use crate::syntax::ast::{Comparison, Expr, ExprKind};
use crate::text::nearest;
use crate::values::{RelationId, Value};

/// A table's cell that fits every value.
const ANY: &str = "any";

fn word(name: &str, span: Span) -> Expr {
    Expr::new(ExprKind::Name(name.to_owned()), span)
}

impl Linker<'_> {
    pub(in crate::packs) fn add_clauses(&mut self) -> Result<(), PackError> {
        let mut decided = Vec::new();
        for entry in &self.pack.file.clauses {
            decided.push((entry, self.add_clause(entry)?));
        }
        for (entry, values) in decided {
            entry.overrides.iter().try_for_each(|other| self.check_override(entry, other, &values))?;
        }
        self.schema.fields.values_mut().try_for_each(|field| rank(&mut field.provisions))
    }

    /// Gives the values that the entry decides.
    fn add_clause(&mut self, entry: &ClauseEntry) -> Result<Vec<RelationId>, PackError> {
        let origin = self.pack.origin(&entry.id);
        check_keys(entry, &origin)?;
        let clause = entry.id.get_ref().clone();
        let mut same = self.pack.file.clauses.iter().filter(|other| *other.id.get_ref() == clause);
        let text = entry.text.as_ref().or_else(|| same.find_map(|other| other.text.as_ref()));
        let text = text.map_or(String::new(), |text| text.split_whitespace().collect::<Vec<_>>().join(" "));
        entry.always.iter().try_for_each(|law| self.add_law_of_facts(law, &clause, &text))?;

        let mut cases = Vec::new();
        for (outcomes, holds) in [(&entry.then, true), (&entry.otherwise, false)] {
            let Some(outcomes) = outcomes else { continue };
            let origin = self.pack.origin(outcomes);
            for part in self.parse(outcomes.get_ref(), &origin)?.conjuncts() {
                let (relation, result) = self.outcome(part, &origin)?;
                if cases.iter().any(|(earlier, case): &(_, Case)| *earlier == relation && case.origin == origin) {
                    let fault = origin.error(format!("`{}` is given twice", self.schema.relations[relation].name));
                    return Err(fault.with_fix("keep one"));
                }
                let condition = self.condition(entry, relation)?.into_iter();
                let denied = |condition: Expr| Expr::new(ExprKind::Not(condition.into()), part.span);
                let conditions = if holds { condition.collect() } else { condition.map(denied).collect() };
                let says = entry.says.clone().filter(|_| holds);
                cases.push((relation, Case { conditions, result, says, origin: origin.clone() }));
            }
        }
        if let Some(gives) = &entry.gives {
            let relation = self.value_named(gives.get_ref(), &self.pack.origin(gives))?;
            for row in &entry.rows {
                cases.push((relation, self.row(entry, row, relation)?));
            }
        }

        let mut values = indexmap::IndexMap::<RelationId, Vec<Case>>::new();
        cases.into_iter().for_each(|(relation, case)| values.entry(relation).or_default().push(case));
        let decided = values.keys().copied().collect();
        for (relation, cases) in values {
            let overrides = entry.overrides.iter().map(|other| other.get_ref().clone()).collect();
            let (clause, text, origin) = (clause.clone(), text.clone(), origin.clone());
            let provision = Provision { clause, text, cases, overrides, yields_to: Vec::new(), origin };
            self.schema.fields[&relation].provisions.push(provision);
        }
        Ok(decided)
    }

    fn read(&self, expr: Expr, relation: RelationId, origin: &Origin) -> Result<Expr, PackError> {
        Reader::new(self.schema, self.schema.fields[&relation].of, origin).read(expr)
    }

    fn condition(&self, entry: &ClauseEntry, relation: RelationId) -> Result<Option<Expr>, PackError> {
        let Some(text) = &entry.condition else { return Ok(None) };
        let origin = self.pack.origin(text);
        self.read(self.parse(text.get_ref(), &origin)?, relation, &origin).map(Some)
    }

    fn value_named(&self, name: &str, origin: &Origin) -> Result<RelationId, PackError> {
        match field_named(self.schema, name) {
            Some((relation, field)) if field.is_computed => Ok(relation),
            Some(_) => Err(origin
                .error(format!("`{name}` is a fact, which a case gives and no clause decides"))
                .with_fix(format!("declare it with [value.{name}], or test it under `if`"))),
            None => {
                let nearest = self.schema.relation_names.nearest(name).map(|nearest| format!("write `{nearest}`"));
                let fix = nearest.unwrap_or(format!("declare it with [value.{name}]"));
                Err(origin.error(format!("there is no value `{name}`")).with_fix(fix))
            }
        }
    }

    /// Reads `fee = 20`, `eligible`, `not eligible` or `eligible iff F`, as a value and its term.
    fn outcome(&self, part: &Expr, origin: &Origin) -> Result<(RelationId, Expr), PackError> {
        let [yes, no] = ["yes", "no"].map(|name| word(name, part.span));
        let (target, result, is_a_truth) = match &part.kind {
            ExprKind::Compare(Comparison::Equal, target, result) => (&**target, (**result).clone(), false),
            ExprKind::Not(target) => (&**target, no, true),
            ExprKind::Iff(target, test) => {
                (&**target, Expr::new(ExprKind::If(test.clone(), yes.into(), Some(no.into())), part.span), true)
            }
            _ => (part, yes, true),
        };
        let name = match &target.kind {
            ExprKind::Name(name) => name,
            ExprKind::Path(owner, name) if owner.as_name() == Some(SUBJECT) => &name.text,
            _ => {
                let fix =
                    "write `VALUE = term`, `VALUE`, `not VALUE` or `VALUE iff formula`, and join several with `and`";
                return Err(origin.error(format!("`{part}` decides no value")).with_fix(fix));
            }
        };
        let relation = self.value_named(name, origin)?;
        if is_a_truth && !matches!(self.schema.fields[&relation].values, Values::YesOrNo) {
            return Err(origin.error(format!("`{name}` is not yes or no")).with_fix(format!("write `{name} = …`")));
        }
        Ok((relation, self.result(result, relation, origin)?))
    }

    /// Reads a term as one side of an equation with the value, so that it is checked against the value's list.
    fn result(&self, result: Expr, relation: RelationId, origin: &Origin) -> Result<Expr, PackError> {
        let (span, value) = (result.span, path(SUBJECT, &self.schema.relations[relation].name, result.span));
        let equation = Expr::new(ExprKind::Compare(Comparison::Equal, value.into(), result.into()), span);
        Ok(self.read(equation, relation, origin)?.children()[1].clone())
    }

    fn row(&self, entry: &ClauseEntry, row: &Spanned<Vec<Cell>>, relation: RelationId) -> Result<Case, PackError> {
        let origin = self.pack.origin(row);
        let cells: Vec<String> = row.get_ref().iter().map(Cell::to_string).collect();
        let Some((result, tests)) = cells.split_last().filter(|(_, tests)| tests.len() == entry.by.len()) else {
            let message = format!("this row has {} cells, and needs {}", cells.len(), entry.by.len() + 1);
            return Err(origin.error(message).with_fix("give one cell for each entry of `by`, then the result"));
        };
        let mut conditions = Vec::from_iter(self.condition(entry, relation)?);
        let mut says = Vec::from_iter(entry.says.clone());
        for (column, cell) in entry.by.iter().zip(tests).filter(|(_, cell)| !cell.eq_ignore_ascii_case(ANY)) {
            let test = self.cell(column, cell, &origin)?;
            conditions.push(self.read(test, relation, &origin)?);
            says.push(format!("{} {cell}", column.get_ref().replace('_', " ")));
        }
        let result = self.result(self.parse_operand(result, &origin)?, relation, &origin)?;
        Ok(Case { conditions, result, says: (!says.is_empty()).then(|| says.join(", ")), origin })
    }

    /// The test that a cell makes of its column.
    fn cell(&self, column: &Text, cell: &str, origin: &Origin) -> Result<Expr, PackError> {
        let column = self.parse_operand(column.get_ref(), &self.pack.origin(column))?;
        let span = column.span;
        if cell.starts_with(['<', '>', '=', '!', '≤', '≥', '≠']) {
            return self.parse(&format!("({column}) {cell}"), origin);
        }
        let offered = self.parse_operand(cell, origin)?;
        let test = match offered.kind {
            ExprKind::List(_) => ExprKind::In(column.into(), offered.into()),
            // A band has every value between its ends, where a range has only its steps.
            ExprKind::Range(low, high) => {
                let ends = [(low, column.clone().into()), (column.into(), high)];
                ExprKind::And(
                    ends.map(|(less, more)| Expr::new(ExprKind::Compare(Comparison::AtMost, less, more), span)).into(),
                )
            }
            _ => ExprKind::Compare(Comparison::Equal, column.into(), offered.into()),
        };
        Ok(Expr::new(test, span))
    }

    /// What the facts of any case satisfy. It is about the type of the first fact that it names.
    fn add_law_of_facts(&mut self, law: &Text, clause: &str, text: &str) -> Result<(), PackError> {
        let origin = self.pack.origin(law);
        let (law, mut first) = (self.parse(law.get_ref(), &origin)?, None);
        law.walk(&mut |part| {
            let name = match &part.kind {
                ExprKind::Path(owner, name) if owner.as_name() == Some(SUBJECT) => Some(name.text.as_str()),
                _ => part.as_name(),
            };
            first = first.or(name.and_then(|name| field_named(self.schema, name)).map(|(relation, _)| relation));
        });
        let first = first.ok_or_else(|| origin.error("this names no fact").with_fix("write it like `end >= start`"))?;
        let quoted = if text.is_empty() { law.to_string() } else { text.replace(['{', '}'], "") };
        let broken = Expr::new(ExprKind::Not(self.read(law, first, &origin)?.into()), Span::default());
        let relation = self.schema.fields[&first].of;
        let member = Atom { subject: Argument::Variable(0), relation, object: Argument::Constant(Value::MEMBER) };
        self.schema.violations.push(Violation {
            code: Code::ImpossibleFacts.as_str().to_owned(),
            severity: Severity::Error,
            pattern: Pattern { atoms: vec![member], conditions: vec![broken], variables: vec![SUBJECT.to_owned()] },
            message: format!("The facts of {{x}} go against {clause}: {quoted}"),
            is_law: false,
            origin,
        });
        Ok(())
    }

    fn check_override(&self, entry: &ClauseEntry, other: &Text, values: &[RelationId]) -> Result<(), PackError> {
        let (id, own, origin) = (other.get_ref(), self.pack.origin(&entry.id), self.pack.origin(other));
        let mut rivals = values.iter().flat_map(|relation| &self.schema.fields[relation].provisions);
        if rivals.any(|rival| rival.clause == *id && rival.origin != own) {
            return Ok(());
        }
        let ids =
            self.schema.packs.iter().flat_map(|pack| &pack.file.clauses).map(|clause| clause.id.get_ref().as_str());
        if ids.clone().any(|known| known == id) {
            let fault = origin.error(format!("clause {id} decides none of the values that this does"));
            return Err(fault.with_fix("an exception gives the same value another result; or remove this"));
        }
        let fix = nearest(id, ids).map_or("write the `id` of a clause".to_owned(), |id| format!("write \"{id}\""));
        Err(origin.error(format!("there is no clause {id}")).with_fix(fix))
    }
}

fn check_keys(entry: &ClauseEntry, origin: &Origin) -> Result<(), PackError> {
    let table = [entry.gives.is_some(), !entry.by.is_empty(), !entry.rows.is_empty()];
    let (message, fix) = if table.contains(&true) && table.contains(&false) {
        ("a table needs `gives`, `by` and `rows`", "add those that it lacks")
    } else if entry.gives.is_some() && (entry.then.is_some() || entry.otherwise.is_some()) {
        ("a table has no `then` or `else`", "end it with a row of \"any\", or start another [[clause]] with this id")
    } else if entry.otherwise.is_some() && (entry.condition.is_none() || entry.then.is_none()) {
        ("`else` needs `if` and `then`", "add them")
    } else if entry.condition.is_some() && entry.then.is_none() && entry.gives.is_none() {
        ("this clause has a condition and decides nothing", "add `then`, or a table")
    } else {
        return Ok(());
    };
    Err(origin.error(message).with_fix(fix))
}

/// Works out which provisions each gives way to, directly or through others. Within one clause, the later overrides.
fn rank(provisions: &mut [Provision]) -> Result<(), PackError> {
    for index in 0..provisions.len() {
        let mut above = indexmap::IndexSet::new();
        let mut pending = vec![index];
        while let Some(lower) = pending.pop() {
            let clause = &provisions[lower].clause;
            for (upper, provision) in provisions.iter().enumerate() {
                let overrides = provision.overrides.contains(clause) && (provision.clause != *clause || upper > lower);
                if overrides && above.insert(upper) {
                    pending.push(upper);
                }
            }
        }
        if above.contains(&index) {
            let Provision { clause, origin, .. } = &provisions[index];
            let fault = origin.error(format!("clause {clause} overrides a clause that overrides it in turn"));
            return Err(fault.with_fix("keep `overrides` on the exception alone"));
        }
        provisions[index].yields_to = above.into_iter().collect();
    }
    Ok(())
}
