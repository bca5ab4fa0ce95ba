//! Links a policy: the facts that a case gives, the values that follow from them, and the clauses that decide those.

mod clauses;
mod names;

use petgraph::algo::is_cyclic_directed;
use petgraph::graphmap::DiGraphMap;
use toml::Spanned;

use super::format::{FieldEntry, TypeEntry, YES_OR_NO};
use super::link::Linker;
use super::pack::{Origin, PackError};
use super::schema::{Definition, Field, Kind, Meaning, RelationSpec, Values};
use super::template;
use crate::syntax::ast::{Comparison, Expr, ExprKind};
use crate::values::Step;
use crate::values::names::fold;

impl Linker<'_> {
    pub(super) fn add_fields(&mut self) -> Result<(), PackError> {
        let file = &self.pack.file;
        let facts = file.facts.iter().map(|(name, entry)| (name, entry, false));
        let fields: Vec<_> = facts.chain(file.values.iter().map(|(name, entry)| (name, entry, true))).collect();
        for (_, entry, _) in &fields {
            let of = &entry.get_ref().of;
            if self.schema.type_names.get(of.get_ref()).is_none() {
                self.add_type(of.get_ref(), &TypeEntry::default(), &self.pack.origin(of))?;
            }
        }
        fields.iter().try_for_each(|&(name, entry, is_computed)| self.add_field(name, entry, is_computed))?;
        for (name, entry, _) in fields {
            let origin = self.pack.origin(entry);
            if self.known_thing(name).is_some() || fold(name) == names::SUBJECT {
                let message = format!("in a clause, `{name}` would have two meanings");
                return Err(origin
                    .error(message)
                    .with_fix("give this a name that is not `x` and is in no `values` list"));
            }
            self.refuse_loop_of_links(&origin)?;
        }
        Ok(())
    }

    fn add_field(&mut self, name: &str, located: &Spanned<FieldEntry>, is_computed: bool) -> Result<(), PackError> {
        let (entry, origin) = (located.get_ref(), self.pack.origin(located));
        let (of, values) = (self.type_at(&entry.of)?, self.values(entry)?);
        let range = if let Values::Link(to) = values { Some(to) } else { None };
        if is_computed && range.is_some() {
            return Err(origin.error("only a fact can be a link").with_fix("give a range, a list or \"yes/no\""));
        }
        let is_yes_or_no = matches!(values, Values::YesOrNo);
        let plain = RelationSpec::named(name, Kind::Relation);
        let mut reading = match is_yes_or_no {
            true => format!("{{x}} is {}", name.replace('_', " ")),
            false => plain.reading.clone(),
        };
        if let Some(written) = &entry.reading {
            template::check(
                written.get_ref(),
                &["x", "y"][..if is_yes_or_no { 1 } else { 2 }],
                &self.pack.origin(written),
            )?;
            reading = written.get_ref().clone();
        }
        let spec = RelationSpec { domain: Some(of), range, single_valued: true, ..plain };
        let relation = self.push(if is_yes_or_no { spec } else { RelationSpec { reading: reading.clone(), ..spec } });
        self.name_relation(name, Step::forwards(relation), &origin)?;
        // `(Ann, is_a, veteran)` is how the rest of the language would say it.
        if is_yes_or_no && self.schema.type_names.get(name).is_none() {
            let body = names::path(names::SUBJECT, name, Default::default());
            let definition = Definition { parameters: vec![names::SUBJECT.into()], body, origin: Some(origin.clone()) };
            let meaning = Meaning::Defined(vec![definition]);
            let spec =
                RelationSpec { meaning, domain: Some(of), hidden: true, ..RelationSpec::named(name, Kind::Type) };
            let id = self.push(spec);
            self.schema.type_names.insert(name, id);
        }
        let currency = entry.values.get_ref().trim_start_matches([' ', '[', '-']).chars().next();
        let currency = currency.filter(|sign| "$€£¥₹".contains(*sign));
        let (unit, provisions) = (entry.unit.clone(), Vec::new());
        let field = Field { of, values, currency, unit, reading, is_computed, provisions, origin };
        self.schema.fields.insert(relation, field);
        Ok(())
    }

    fn values(&mut self, entry: &FieldEntry) -> Result<Values, PackError> {
        let (text, origin) = (entry.values.get_ref().trim(), self.pack.origin(&entry.values));
        if fold(text) == YES_OR_NO {
            ["yes", "no"].into_iter().for_each(|name| _ = self.thing(name));
            return Ok(Values::YesOrNo);
        }
        let set = self.parse_operand(text, &origin)?;
        let is_plain = |item: &Expr| item.as_name().is_some() || item.value().is_some();
        match &set.kind {
            ExprKind::Name(name) if self.schema.type_names.get(name).is_some() => {
                self.type_named(name, &origin).map(Values::Link)
            }
            ExprKind::List(items) if !items.is_empty() && items.iter().all(is_plain) => {
                items.iter().filter_map(Expr::as_name).for_each(|name| _ = self.thing(name));
                Ok(Values::Written(set))
            }
            ExprKind::Range(low, high) if low.value().is_some() && high.value().is_some() => Ok(Values::Written(set)),
            _ => Err(origin.error(format!("`{text}` does not say which values there are")).with_fix(
                "write a range such as \"0..120\" or \"$0.00..$900.00\", a list such as \"[red, green]\", \"yes/no\", or a type",
            )),
        }
    }

    /// Alone on a line, `[a, b, c]` would be a triple and `9:30` a label, so these are read as one side of an equation.
    fn parse_operand(&self, text: &str, origin: &Origin) -> Result<Expr, PackError> {
        match self.parse(&format!("{} = {text}", names::SUBJECT), origin)?.kind {
            ExprKind::Compare(Comparison::Equal, _, operand) => Ok(*operand),
            _ => {
                Err(origin.error(format!("`{text}` is not one value or one set")).with_fix("put a formula under `if`"))
            }
        }
    }

    /// A link that a graph leaves out leads to a stand-in, whose own links must come to an end.
    fn refuse_loop_of_links(&self, origin: &Origin) -> Result<(), PackError> {
        let link = |field: &Field| if let Values::Link(to) = field.values { Some((field.of, to)) } else { None };
        if !is_cyclic_directed(&DiGraphMap::<usize, ()>::from_edges(self.schema.fields.values().filter_map(link))) {
            return Ok(());
        }
        let last = self.schema.fields.values().rfind(|field| link(field).is_some());
        let fault = last.map_or(origin, |field| &field.origin).error("the links between types form a loop");
        Err(fault.with_fix("give one end a type of its own, or make this link a [relation]"))
    }
}
