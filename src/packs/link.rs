//! Links packs into a schema: their types and relations here, their units and rules in the modules beside.

use std::sync::Arc;

use toml::Spanned;

use super::amounts::Amounts;
use super::format::{Property, RelationEntry, Text, TypeEntry, WidenEntry};
use super::pack::{Origin, Pack, PackError};
use super::schema::{Definition, Kind, Knowledge, Meaning, Partition, RelationSpec, Schema};
use super::{strata, template};
use crate::syntax::{self, ast::Expr};
use crate::values::{RelationId, Step};

/// Names that the language gives a meaning of its own in the middle of a triple.
const BUILT_IN_RELATIONS: [&str; 6] = ["is", "is_a", "has", "in", "share", "ordered_by"];

pub(super) fn link(packs: Vec<Arc<Pack>>) -> Result<Schema, PackError> {
    let mut schema = Schema { packs: packs.clone(), ..Schema::default() };
    for (index, pack) in packs.iter().enumerate() {
        Linker { schema: &mut schema, pack, index }.add_pack()?;
    }
    refuse_policy_among_unnamed(&schema)?;
    open_the_world(&mut schema)?;
    strata::stratify(&mut schema)?;
    Ok(schema)
}

/// A policy's facts belong to things that have names.
fn refuse_policy_among_unnamed(schema: &Schema) -> Result<(), PackError> {
    let policy = schema.packs.iter().find(|pack| pack.file.is_a_policy());
    let other = schema
        .packs
        .iter()
        .find(|pack| pack.file.open_world || pack.file.units.is_some() || pack.file.documents.is_some());
    let Some((policy, other)) = policy.zip(other) else { return Ok(()) };
    let message = format!("the policy `{}` cannot be used with `{}`", policy.name, other.name);
    Err(policy
        .origin(&policy.file.name)
        .error(message)
        .with_fix("use the policy alone: its facts are unknown unless given"))
}

/// One pack with an open world opens the types and relations of all that are used with it.
fn open_the_world(schema: &mut Schema) -> Result<(), PackError> {
    let Some(opener) = schema.packs.iter().find(|pack| pack.file.open_world) else { return Ok(()) };
    if let Some(other) = schema.packs.iter().find(|pack| pack.file.units.is_some() || pack.file.documents.is_some()) {
        let message = format!(
            "`{}` cannot be used with `{}`, which has its own account of what is left unsaid",
            opener.name, other.name
        );
        let fix = format!("use one of them; under `{}`, state the rules that the problem needs", opener.name);
        return Err(opener.origin(&opener.file.name).error(message).with_fix(fix));
    }
    schema.open_world = true;
    for spec in &mut schema.relations {
        if matches!(spec.meaning, Meaning::Listed(Knowledge::Closed)) {
            Arc::make_mut(spec).meaning = Meaning::Listed(Knowledge::Open);
        }
    }
    Ok(())
}

pub(super) struct Linker<'a> {
    pub schema: &'a mut Schema,
    pub pack: &'a Pack,
    index: usize,
}

impl Linker<'_> {
    fn add_pack(&mut self) -> Result<(), PackError> {
        let file = &self.pack.file;
        self.schema.open_types |= file.open_types;
        file.things.iter().for_each(|name| _ = self.thing(name));
        if let Some(documents) = &file.documents {
            if documents.get_ref().months.len() != 12 {
                return Err(self.pack.origin(documents).error("`months` needs twelve lists of spellings"));
            }
            self.schema.documents = Some(documents.get_ref().clone());
        }
        for (name, entry) in &file.types {
            self.add_type(name, entry.get_ref(), &self.pack.origin(entry))?;
        }
        for (name, entry) in &file.types {
            self.add_partitions(name, entry)?;
        }
        if let Some(units) = &file.units {
            self.add_units(units)?;
        }
        self.add_fields()?;
        let mut added = Vec::new();
        for (name, entry) in &file.relations {
            added.push((self.add_relation(name, entry)?, entry));
        }
        self.add_chains(&added)?;
        for &(relation, entry) in &added {
            self.add_links(relation, entry)?;
        }
        self.widen_all()?;
        self.add_laws()?;
        self.add_clauses()?;
        self.add_rules()
    }

    pub fn spec(&mut self, relation: RelationId) -> &mut RelationSpec {
        Arc::make_mut(&mut self.schema.relations[relation])
    }

    pub fn push(&mut self, spec: RelationSpec) -> RelationId {
        self.schema.relations.push(Arc::new(RelationSpec { pack: Some(self.index), ..spec }));
        self.schema.relations.len() - 1
    }

    pub fn thing(&mut self, name: &str) -> usize {
        self.known_thing(name).unwrap_or_else(|| {
            self.schema.things.push(name.to_owned());
            self.schema.things.len() - 1
        })
    }

    pub fn known_thing(&self, name: &str) -> Option<usize> {
        self.schema.things.iter().position(|known| known.to_lowercase() == name.to_lowercase())
    }

    fn clash(&self, name: &str, holder: RelationId, origin: &Origin) -> PackError {
        let holder = &self.schema.relations[holder];
        let pack = holder.pack.map_or("", |pack| &self.schema.packs[pack].name);
        let kind = if holder.is_type() { "type" } else { "relation" };
        let fault =
            origin.error(format!("the name `{name}` already means the {kind} `{}` of the pack `{pack}`", holder.name));
        match holder.is_type() || holder.pack == Some(self.index) {
            true => fault.with_fix("rename one of them, or leave this one out"),
            false => {
                fault.with_fix(format!("rename it, or add to that relation with [widen.{}] or a [[rule]]", holder.name))
            }
        }
    }

    pub fn add_type(&mut self, name: &str, entry: &TypeEntry, origin: &Origin) -> Result<RelationId, PackError> {
        let mut spec = RelationSpec::named(name, Kind::Type);
        spec.plural = entry.plural.clone().unwrap_or(spec.plural);
        (spec.synonyms, spec.words) = (entry.synonyms.clone(), entry.words.clone());
        let id = self.push(spec);
        for name in [name].into_iter().chain(entry.synonyms.iter().map(String::as_str)) {
            if let Some(holder) = self.schema.type_names.get(name) {
                return Err(self.clash(name, holder, origin));
            }
            self.schema.type_names.insert(name, id);
        }
        Ok(id)
    }

    fn add_partitions(&mut self, name: &str, entry: &Spanned<TypeEntry>) -> Result<(), PackError> {
        let origin = self.pack.origin(entry);
        let whole = self.type_named(name, &origin)?;
        for names in &entry.get_ref().partitions {
            let mut parts = Vec::new();
            for name in names {
                let part = match self.schema.type_names.get(name) {
                    Some(part) => part,
                    None => self.add_type(name, &TypeEntry::default(), &origin)?,
                };
                let spec = self.spec(part);
                if part == whole || spec.is_open() {
                    let fault = origin.error(format!("`{name}` is in a partition twice, or in its own"));
                    return Err(fault.with_fix("list it once"));
                }
                (spec.meaning, spec.domain) = (Meaning::Listed(Knowledge::Open), Some(whole));
                spec.reading = format!("{{x}} is {}", name.replace('_', " "));
                parts.push(part);
            }
            if parts.len() < 2 {
                return Err(origin.error("a partition needs at least two types"));
            }
            self.schema.partitions.push(Partition { whole, parts });
        }
        Ok(())
    }

    pub fn type_named(&self, name: &str, origin: &Origin) -> Result<RelationId, PackError> {
        self.schema.type_names.get(name).ok_or_else(|| {
            let nearest = self.schema.type_names.nearest(name).map(|nearest| format!("write `{nearest}`"));
            origin
                .error(format!("there is no type `{name}`"))
                .with_fix(nearest.unwrap_or(format!("declare it with [type.{name}]")))
        })
    }

    pub fn type_at(&self, name: &Text) -> Result<RelationId, PackError> {
        self.type_named(name.get_ref(), &self.pack.origin(name))
    }

    pub fn step_named(&self, name: &str, origin: &Origin) -> Result<Step, PackError> {
        self.schema.relation_names.step(name).ok_or_else(|| {
            let nearest = self.schema.relation_names.nearest(name).map(|nearest| format!("write `{nearest}`"));
            let fix = nearest.unwrap_or(format!("declare it with [relation.{name}]"));
            origin.error(format!("there is no relation `{name}`")).with_fix(fix)
        })
    }

    pub fn parse(&self, text: &str, origin: &Origin) -> Result<Expr, PackError> {
        syntax::parse_expr(text, origin.line).map_err(|diagnostic| PackError {
            fix: diagnostic.fix,
            ..origin.error(format!("{} in `{}`", diagnostic.message, text.trim()))
        })
    }

    pub fn name_relation(&mut self, name: &str, step: Step, origin: &Origin) -> Result<(), PackError> {
        if BUILT_IN_RELATIONS.contains(&name.to_lowercase().as_str()) {
            return Err(origin.error(format!("`{name}` belongs to the language")).with_fix("choose another name"));
        }
        let (mut keeper, gives_way) = (step, |step: &Step| self.schema.relations[step.relation].gives_way);
        if let Some(holder) = self.schema.relation_names.get(name).filter(|&holder| holder != step) {
            let loser = [holder, step].into_iter().find(gives_way);
            let loser = loser.ok_or_else(|| self.clash(name, holder.relation, origin))?;
            keeper = if loser == step { holder } else { step };
            self.spec(loser.relation).give_up(name);
        }
        self.schema.relation_names.insert(name, keeper);
        Ok(())
    }

    fn definition(&self, formula: &Text) -> Result<Definition, PackError> {
        let origin = self.pack.origin(formula);
        let body = self.parse(formula.get_ref(), &origin)?;
        Ok(Definition { parameters: vec!["x".into(), "y".into()], body, origin: Some(origin) })
    }

    fn add_relation(&mut self, name: &str, located: &Spanned<RelationEntry>) -> Result<RelationId, PackError> {
        let (entry, origin) = (located.get_ref(), self.pack.origin(located));
        let names_a_type = entry.range.as_ref().is_some_and(|range| self.type_at(range).is_ok());
        let amounts = Amounts::of(entry, names_a_type, &origin)?;
        let numeric = amounts.is_some();
        let is_attribute = numeric && entry.open;
        let RelationEntry { formula, hop, path, seat, open, derived, .. } = entry;
        let sources = [formula.is_some(), hop.is_some(), path.is_some(), seat.is_some(), *open, *derived];
        if sources.into_iter().filter(|&given| given).count() > 1 {
            let message = format!("`{name}` may have only one of formula, hop, path, seat, open and derived");
            return Err(origin.error(message).with_fix("keep the one that says where its edges come from"));
        }
        if !is_attribute && (entry.min.is_some() || entry.max.is_some() || (entry.fallback && path.is_none())) {
            let message =
                "min, max and fallback apply only to an integer that the solver chooses, and fallback to a path";
            return Err(origin.error(message).with_fix("add range = \"integer\" and open = true"));
        }
        let mut spec = RelationSpec {
            synonyms: entry.synonyms.clone(),
            inverse: entry.inverse.clone(),
            domain: entry.domain.as_ref().map(|domain| self.type_at(domain)).transpose()?,
            range: entry.range.as_ref().filter(|_| !numeric).map(|range| self.type_at(range)).transpose()?,
            single_valued: is_attribute || entry.properties.contains(&Property::SingleValued),
            hidden: entry.auxiliary,
            amounts: amounts.unwrap_or_default(),
            gives_way: entry.fallback && path.is_some(),
            ..RelationSpec::named(name, if numeric { Kind::Numeric } else { Kind::Relation })
        };
        spec.plural = entry.plural.clone().unwrap_or(spec.plural);
        if let Some(reading) = &entry.reading {
            template::check(reading.get_ref(), &["x", "y"], &self.pack.origin(reading))?;
            spec.reading = reading.get_ref().clone();
        }
        if is_attribute {
            let [min, max] = spec.amounts.bounds(entry, &origin)?;
            spec.meaning = Meaning::Attribute { min, max, fallback: entry.fallback };
        } else if entry.open || entry.derived {
            spec.meaning = Meaning::Listed(if entry.open { Knowledge::Open } else { Knowledge::Derived });
        } else if let Some(formula) = &entry.formula {
            spec.meaning = Meaning::Defined(vec![self.definition(formula)?]);
        } else if let Some(role) = &entry.seat {
            spec.meaning = Meaning::Seat(self.seat_role(role)?);
            spec.domain = self.schema.units.as_ref().map(|units| units.members);
        }
        let relation = self.push(spec);
        for name in [name].into_iter().chain(entry.synonyms.iter().map(String::as_str)) {
            self.name_relation(name, Step::forwards(relation), &origin)?;
        }
        Ok(relation)
    }

    /// What a relation says of others, once all have their names.
    fn add_links(&mut self, relation: RelationId, located: &Spanned<RelationEntry>) -> Result<(), PackError> {
        let (entry, origin) = (located.get_ref(), self.pack.origin(located));
        if let Some(inverse) = &entry.inverse {
            let fix = "an inverse is only another name for this relation read backwards; do not declare it as well";
            self.name_relation(inverse, Step::forwards(relation).reversed(), &origin)
                .map_err(|fault| fault.with_fix(fix))?;
        }
        for broader in &entry.narrows {
            let broader = self.step_named(broader.get_ref(), &self.pack.origin(broader))?.relation;
            self.spec(relation).narrows.push(broader);
        }
        entry.properties.iter().try_for_each(|&property| self.add_property(relation, property, &origin))
    }

    /// Every widening reads the relations as they were before this pack widened any.
    fn widen_all(&mut self) -> Result<(), PackError> {
        let mut additions = Vec::new();
        for (name, located) in &self.pack.file.widen {
            let origin = self.pack.origin(located);
            let step = self.step_named(name, &origin)?;
            if step.backwards {
                return Err(origin.error(format!("`{name}` is an inverse")).with_fix("widen the relation itself"));
            }
            let WidenEntry { path, formula, synonyms } = located.get_ref();
            for synonym in synonyms {
                self.name_relation(synonym, step, &origin)?;
                self.spec(step.relation).synonyms.push(synonym.clone());
            }
            if let Some(paths) = path {
                additions.push((step.relation, Meaning::Chains(self.compose(step.relation, paths)?), origin.clone()));
            }
            if let Some(formula) = formula {
                additions.push((step.relation, Meaning::Defined(vec![self.definition(formula)?]), origin));
            }
        }
        for (relation, addition, origin) in additions {
            match (&mut self.spec(relation).meaning, addition) {
                (Meaning::Chains(chains), Meaning::Chains(more)) => chains.extend(more),
                (Meaning::Defined(definitions), Meaning::Defined(more)) => definitions.extend(more),
                _ => {
                    let fault = origin.error("this relation is not defined in that way");
                    return Err(fault.with_fix(
                        "widen a path with `path`, a formula with `formula`, and any other relation with a [[rule]]",
                    ));
                }
            }
            self.finish_chains(relation, &origin);
        }
        Ok(())
    }
}
