//! Finds what a graph declares: definitions, types, possible values and plain facts, whatever the order of its lines.

use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexSet;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::compile::{Compiler, Outcome, error};
use super::{Domain, Fact, Relation, Row};
use crate::diagnostic::Code;
use crate::english::cardinal;
use crate::packs::schema::{Definition, Kind, Knowledge, Meaning, RelationSpec};
use crate::syntax::ast::{Choice, Expr, ExprKind, Statement, StatementKind, Word};
use crate::values::names::fold;
use crate::values::{Edge, RelationId, Step, Value};

/// A range with more values than this becomes one integer for the solver, not a Boolean for each value.
const LARGEST_LISTED_RANGE: i64 = 400;

/// A triple that may declare: at the top of its line, outside `assume`, with a subject that is spelt out.
#[derive(Clone, Copy)]
struct Declaration<'s> {
    subject: &'s Expr,
    relation: &'s Word,
    object: &'s Expr,
    line: usize,
}

fn is_spelt_out(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Name(_) | ExprKind::Number(_) => true,
        ExprKind::List(_) | ExprKind::Range(..) | ExprKind::Each(_) => expr.children().into_iter().all(is_spelt_out),
        _ => false,
    }
}

fn takes_facts(spec: &RelationSpec) -> bool {
    matches!(spec.meaning, Meaning::Listed(Knowledge::Closed | Knowledge::Open) | Meaning::Seat(_))
}

fn declarations(statements: &[Statement]) -> Vec<Declaration<'_>> {
    let mut found = Vec::new();
    for statement in statements {
        let StatementKind::Claim(claim) = &statement.kind else { continue };
        for part in claim.conjuncts() {
            if let ExprKind::Triple(subject, relation, object) = &part.kind
                && is_spelt_out(subject)
            {
                found.push(Declaration { subject, relation, object, line: statement.line() });
            }
        }
    }
    found
}

impl Declaration<'_> {
    fn choice(&self) -> Option<(Choice, &Expr)> {
        match &self.object.kind {
            ExprKind::Choice(choice @ (Choice::One | Choice::AtMostOne | Choice::Any), set) if is_spelt_out(set) => {
                Some((*choice, set))
            }
            _ => None,
        }
    }

    fn is_over_a_relation(&self) -> bool {
        !["is_a", "ordered_by", "?"].contains(&self.relation.text.as_str())
    }
}

impl Compiler<'_> {
    pub(super) fn declare(&mut self, statements: &[Statement]) {
        for statement in statements {
            if let StatementKind::Define { head, body } = &statement.kind {
                let outcome = self.declare_definition(head, body);
                self.report(outcome);
            }
        }
        let all = declarations(statements);
        self.declare_aliases(&all);
        self.declare_types(&all);
        let replaced_packs = self.replace_fallbacks(&all);
        self.introduce_names(statements, &replaced_packs);
        all.iter().filter(|own| is_spelt_out(own.object)).for_each(|declaration| self.admit_ends(declaration));

        // `r_of` declares a relation of its own only where no line declares `r`.
        let choices = all.iter().filter(|own| own.is_over_a_relation() && own.choice().is_some());
        let (backward, forward): (Vec<&Declaration>, Vec<_>) =
            choices.partition(|own| fold(&own.relation.text).ends_with("_of"));
        for declaration in forward.into_iter().chain(backward) {
            let outcome = self.declare_choice(declaration);
            self.report(outcome);
        }
        for declaration in all.iter().filter(|own| own.is_over_a_relation() && is_spelt_out(own.object)) {
            let outcome = self.declare_fact(declaration);
            self.report(outcome);
        }
        self.classify_relations(statements);
    }

    fn declare_definition(&mut self, head: &Expr, body: &Expr) -> Outcome<()> {
        let (name, kind, parameters) = definition_head(head)?;
        let holder = if kind == Kind::Type {
            self.graph.type_names.get(name)
        } else {
            self.graph.relation_names.get(name).map(|step| step.relation)
        };
        if let Some(holder) = holder.map(|holder| self.graph.spec(holder)) {
            let by = holder
                .pack
                .map_or("another line".to_owned(), |pack| format!("the pack `{}`", self.graph.schema.packs[pack].name));
            return error(
                Code::Redefined,
                head.span,
                format!("`{name}` is already defined by {by}"),
                "remove this line, or choose another name".to_owned(),
            );
        }
        let meaning = Meaning::Defined(vec![Definition { parameters, body: body.clone(), origin: None }]);
        self.new_relation(RelationSpec { meaning, ..RelationSpec::named(name, kind) });
        Ok(())
    }

    /// Makes the names that alias edges join one thing, known by the first of them.
    fn declare_aliases(&mut self, all: &[Declaration]) {
        let schema = Arc::clone(&self.graph.schema);
        let Some(alias) = schema.documents.as_ref().and_then(|documents| schema.relation_names.get(&documents.alias))
        else {
            return;
        };
        let mut names = indexmap::IndexMap::new();
        let mut groups = UnionFind::<usize>::new_empty();
        for declaration in all.iter().filter(|own| {
            schema.relation_names.step(&own.relation.text).is_some_and(|step| step.relation == alias.relation)
        }) {
            let mut members = Vec::new();
            for end in [declaration.subject, declaration.object] {
                end.walk(&mut |expr| {
                    members.extend(
                        expr.as_name()
                            .map(|name| names.entry(fold(name)).or_insert_with(|| (name, groups.new_set())).1),
                    )
                });
            }
            members.windows(2).for_each(|pair| _ = groups.union(pair[0], pair[1]));
        }
        let mut things = FxHashMap::default();
        for &(name, index) in names.values() {
            let thing = *things.entry(groups.find_mut(index)).or_insert_with(|| self.thing(name));
            self.graph.thing_names.insert(name, thing);
        }
    }

    fn declare_types(&mut self, all: &[Declaration]) {
        let mut memberships = Vec::new();
        for declaration in all.iter().filter(|own| own.relation.text == "is_a") {
            let names = if let ExprKind::List(items) = &declaration.object.kind {
                &items[..]
            } else {
                std::slice::from_ref(declaration.object)
            };
            for (name, span) in names.iter().filter_map(|expr| Some((expr.as_name()?, expr.span))) {
                let of_type = self.graph.type_names.get(name).unwrap_or_else(|| {
                    self.warn_of_new_type(name, span);
                    self.new_type(name)
                });
                if !matches!(self.graph.spec(of_type).meaning, Meaning::Defined(_)) {
                    memberships.push((*declaration, of_type));
                }
            }
        }
        // `(each boy, is_a, child)` may come before the boys do.
        let mut is_first_pass = true;
        loop {
            let mut grew = false;
            for &(declaration, of_type) in &memberships {
                match self.spelt_values(declaration.subject) {
                    Ok(members) => members
                        .into_iter()
                        .for_each(|member| grew |= self.declare_member(of_type, member, declaration.line)),
                    Err(diagnostic) => self.diagnostics.extend(is_first_pass.then_some(*diagnostic)),
                }
            }
            let mut depends_on_types = false;
            memberships.iter().for_each(|(own, _)| {
                own.subject.walk(&mut |expr| depends_on_types |= matches!(expr.kind, ExprKind::Each(_)))
            });
            if !(grew && depends_on_types) {
                break;
            }
            is_first_pass = false;
        }
    }

    pub(super) fn new_type(&mut self, name: &str) -> RelationId {
        let members =
            self.graph.schema.units.as_ref().map(|units| units.members).filter(|_| self.graph.schema.open_types);
        let meaning = if members.is_some() { Meaning::Trait } else { Meaning::default() };
        self.new_relation(RelationSpec { meaning, domain: members, ..RelationSpec::named(name, Kind::Type) })
    }

    /// Says whether the member is new.
    pub(super) fn declare_member(&mut self, of_type: RelationId, member: Value, line: usize) -> bool {
        let is_new = self.add_member(of_type, member);
        let relation = &self.graph.relations[of_type];
        let (declares, whole, place) = (relation.is_fixed_type(), relation.spec.domain, relation.members.len());
        if declares {
            self.declaring_lines.insert(line);
        }
        if is_new && relation.spec.is_listed() {
            self.graph.facts.push(Fact { edge: Edge::new(member, of_type, Value::MEMBER), line, declares });
        }
        if is_new && declares && !self.graph.reads_documents() {
            self.give_place(member, place);
        }
        whole.into_iter().for_each(|whole| self.admit(whole, member, line));
        is_new
    }

    /// Notes that a thing stands where a pack expects this type. That settles a fixed type, and no other.
    pub(super) fn admit(&mut self, of_type: RelationId, member: Value, line: usize) {
        let whole = self.graph.spec(of_type).domain.unwrap_or(of_type);
        if self.graph.relations[whole].is_fixed_type() && self.add_member(whole, member) {
            self.graph.facts.push(Fact { edge: Edge::new(member, whole, Value::MEMBER), line, declares: true });
            self.give_place(member, self.graph.relations[whole].members.len());
        }
    }

    fn give_place(&mut self, value: Value, place: usize) {
        if let Some(thing) = value.thing() {
            self.graph.things[thing].place.get_or_insert(place as i64);
        }
    }

    /// The values of an expression that is spelt out. New names in it are declared.
    fn spelt_values(&mut self, expr: &Expr) -> Outcome<Vec<Value>> {
        let values = match &expr.kind {
            ExprKind::Number(number) => vec![Value::Number(*number)],
            ExprKind::Name(name) => vec![self.thing(name)],
            ExprKind::List(items) => {
                items.iter().map(|item| self.spelt_values(item)).collect::<Outcome<Vec<_>>>()?.concat()
            }
            ExprKind::Each(set) => self.spelt_set(set)?,
            _ => {
                let set = self.set(expr)?;
                self.listed(&set, expr.span)?.unwrap_or_default()
            }
        };
        self.spend(values.len(), expr.span)?;
        Ok(values)
    }

    fn spelt_set(&mut self, expr: &Expr) -> Outcome<Vec<Value>> {
        if let Some(name) = expr.as_name() {
            let of_type = self.type_named(name, expr.span)?;
            let relation = &self.graph.relations[of_type];
            if matches!(relation.spec.meaning, Meaning::Defined(_)) || relation.spec.has_rules {
                let message =
                    format!("`{name}` has different members in different worlds, so it cannot declare anything");
                return error(
                    Code::TypeMismatch,
                    expr.span,
                    message,
                    format!("declare over a plain type, then add all(x in {name}: …)"),
                );
            }
            return Ok(relation.members.iter().copied().collect());
        }
        let values = self.spelt_values(expr)?;
        values.iter().enumerate().for_each(|(index, &value)| self.give_place(value, index + 1));
        Ok(values)
    }

    /// Hands over to the graph each fallback relation that it declares, and returns the packs that these came from.
    fn replace_fallbacks(&mut self, all: &[Declaration]) -> Vec<usize> {
        let mut packs = Vec::new();
        for declaration in all.iter().filter(|own| own.choice().is_some() || is_spelt_out(own.object)) {
            let Some(step) = self.graph.relation_names.step(&declaration.relation.text) else { continue };
            let spec = self.graph.spec(step.relation);
            if spec.is_fallback() && !(step.backwards && declaration.choice().is_some()) {
                packs.extend(spec.pack);
                self.graph.relations[step.relation] =
                    Relation::new(Arc::new(RelationSpec::named(&spec.name, Kind::Relation)));
            }
        }
        packs
    }

    /// Gives a fact's ends the types that its pack expects, before any choice ranges over those types.
    fn admit_ends(&mut self, declaration: &Declaration) {
        let Some(step) = self.graph.relation_names.step(&declaration.relation.text) else { return };
        let spec = Arc::clone(&self.graph.relations[step.relation].spec);
        if !takes_facts(&spec) && !matches!(spec.meaning, Meaning::Attribute { .. }) {
            return;
        }
        let (subject, object) = step.orient(declaration.subject, declaration.object);
        for (end, of_type) in [(subject, spec.domain), (object, spec.range)] {
            let Some(of_type) = of_type else { continue };
            // A faulty end is reported when its line is lowered.
            for member in self.spelt_values(end).unwrap_or_default() {
                self.admit(of_type, member, declaration.line);
            }
        }
    }

    fn declare_choice(&mut self, declaration: &Declaration) -> Outcome<()> {
        let Some((choice, set)) = declaration.choice() else { return Ok(()) };
        let name = &declaration.relation.text;
        let step = self.graph.relation_names.step(name).unwrap_or_else(|| {
            let bare = name.strip_prefix("has_").filter(|bare| !bare.is_empty()).unwrap_or(name);
            Step::forwards(
                self.new_relation(RelationSpec { single_valued: true, ..RelationSpec::named(bare, Kind::Relation) }),
            )
        });
        let spec = Arc::clone(&self.graph.relations[step.relation].spec);
        if step.backwards || !matches!(spec.meaning, Meaning::Listed(Knowledge::Closed | Knowledge::Open)) {
            return Ok(());
        }
        self.warn_of_new_subject(declaration.subject);
        let mut subjects = self.spelt_values(declaration.subject)?;
        subjects.retain(|subject| !self.graph.relations[step.relation].rows.contains_key(subject));
        if subjects.is_empty() {
            return Ok(());
        }
        let domain = match (&set.kind, set.children().as_slice()) {
            (
                ExprKind::Range(..),
                [Expr { kind: ExprKind::Number(low), .. }, Expr { kind: ExprKind::Number(high), .. }],
            ) if choice != Choice::Any && spec.pack.is_none() && high.saturating_sub(*low) > LARGEST_LISTED_RANGE => {
                Domain::Integers(*low, *high)
            }
            _ => Domain::Values(Rc::new(self.spelt_set(set)?.into_iter().collect::<IndexSet<_>>())),
        };
        if let Domain::Values(values) = &domain {
            self.spend(subjects.len().saturating_mul(values.len()), set.span)?;
            spec.range
                .into_iter()
                .for_each(|range| values.iter().for_each(|&value| self.admit(range, value, declaration.line)));
        }
        spec.domain
            .into_iter()
            .for_each(|of_type| subjects.iter().for_each(|&subject| self.admit(of_type, subject, declaration.line)));
        self.declaring_lines.insert(declaration.line);
        let relation = &mut self.graph.relations[step.relation];
        // Rules or facts may give a pack's relation more values than its rows do.
        let only_rows = spec.is_only_declared();
        relation.single_valued = spec.pack.is_some() && spec.single_valued
            || (choice != Choice::Any && only_rows && (relation.single_valued || relation.rows.is_empty()));
        relation.rows.extend(
            subjects.into_iter().map(|subject| (subject, Row { domain: domain.clone(), line: declaration.line })),
        );
        Ok(())
    }

    fn declare_fact(&mut self, declaration: &Declaration) -> Outcome<()> {
        let Declaration { subject, relation: name, object, line } = *declaration;
        if name.text == "has" || (name.text == "is" && self.reading_of_is(object).is_some()) {
            return Ok(());
        }
        let step = self.graph.relation_names.step(&name.text).unwrap_or_else(|| {
            self.warn_of_new_relation(name, subject, object);
            self.new_fact_relation(&name.text)
        });
        let relation = &self.graph.relations[step.relation];
        let spec = Arc::clone(&relation.spec);
        let is_own = spec.pack.is_none();
        if !takes_facts(&spec) || (is_own && !relation.rows.is_empty()) {
            return Ok(());
        }
        let (subjects, objects) = step.orient(self.spelt_values(subject)?, self.spelt_values(object)?);
        self.spend(subjects.len().saturating_mul(objects.len()), object.span)?;
        if is_own && !self.graph.reads_documents() {
            [&subjects, &objects]
                .into_iter()
                .filter(|list| list.len() > 1)
                .for_each(|list| list.iter().enumerate().for_each(|(index, &value)| self.give_place(value, index + 1)));
        }
        for subject in subjects {
            if self.graph.relations[step.relation].rows.contains_key(&subject) {
                continue;
            }
            self.declaring_lines.insert(line);
            for &object in &objects {
                let spelt = cardinal(&self.graph.name(object)).filter(|_| spec.is_numeric());
                let object = spelt.map_or(object, Value::Number);
                let declares = is_own || self.graph.reads_documents();
                self.graph.facts.push(Fact { edge: Edge::new(subject, step.relation, object), line, declares });
            }
        }
        Ok(())
    }

    /// Declares `r` for any of `r`, `has_r` and `r_of`.
    pub(super) fn new_fact_relation(&mut self, name: &str) -> Step {
        let name = name.replace(' ', "_");
        let bare = name.strip_prefix("has_").filter(|bare| !bare.is_empty()).unwrap_or(&name);
        let base = bare
            .strip_suffix("_of")
            .map(|base| base.strip_prefix("is_").unwrap_or(base))
            .filter(|base| !base.is_empty());
        let step = Step {
            relation: self.new_relation(RelationSpec::named(base.unwrap_or(bare), Kind::Relation)),
            backwards: base.is_some(),
        };
        self.graph.relation_names.insert(&name, step);
        step
    }

    /// Works out which relations a path may follow, in each direction.
    fn classify_relations(&mut self, statements: &[Statement]) {
        let edges: FxHashSet<Edge> = self.graph.facts.iter().map(|fact| fact.edge).collect();
        let (mut subjects, mut objects) = (FxHashSet::default(), FxHashSet::default());
        let (mut many_objects, mut many_subjects) = (FxHashSet::default(), FxHashSet::default());
        for edge in &edges {
            many_objects.extend((!subjects.insert((edge.relation, edge.subject))).then_some(edge.relation));
            many_subjects.extend((!objects.insert((edge.relation, edge.object))).then_some(edge.relation));
        }
        for (id, relation) in self.graph.relations.iter_mut().enumerate() {
            let spec = &relation.spec;
            if spec.is_only_declared() {
                let by_rows = relation.single_valued || relation.rows.is_empty();
                relation.single_valued =
                    (spec.pack.is_some() && spec.single_valued) || (by_rows && !many_objects.contains(&id));
                relation.distinct = relation.rows.is_empty() && !many_subjects.contains(&id);
            }
        }
        let stated =
            statements.iter().filter(|own| matches!(own.kind, StatementKind::Claim(_) | StatementKind::Assume(_)));
        for part in stated.filter_map(Statement::expr).flat_map(Expr::conjuncts) {
            if let ExprKind::Triple(subject, verb, object) = &part.kind
                && verb.text == "is"
                && self.reading_of_is(object) == Some(super::triples::Is::Distinct)
            {
                subject.walk(&mut |expr| {
                    let step = expr.as_name().and_then(|name| self.graph.relation_names.step(name));
                    step.into_iter().for_each(|step| self.graph.relations[step.relation].distinct = true);
                });
            }
        }
    }
}

/// The name that a definition gives, its kind, and its parameters.
pub(super) fn definition_head(head: &Expr) -> Outcome<(&str, Kind, Vec<String>)> {
    if let ExprKind::Triple(subject, relation, object) = &head.kind
        && let Some((subject, object)) = subject.as_name().zip(object.as_name())
    {
        match relation.text.as_str() {
            "is_a" => return Ok((object, Kind::Type, vec![subject.to_owned()])),
            "has" | "is" | "?" | "ordered_by" => {}
            name if subject != object => {
                return Ok((name, Kind::Relation, vec![subject.to_owned(), object.to_owned()]));
            }
            _ => {}
        }
    }
    let fix = "write `define (x, NAME, y) as …` or `define (x, is_a, NAME) as …`".to_owned();
    error(Code::Syntax, head.span, "a definition names a new relation between two variables, or a new type", fix)
}
