//! Links the keys that make a pack strict: checked types and disjoint types. Each is short for some violations.

use super::link::Linker;
use super::pack::{Origin, Pack, PackError};
use super::schema::{Argument, Atom, Pattern, Violation};
use crate::diagnostic::{Code, Severity};
use crate::syntax::quote;
use crate::values::names::fold;
use crate::values::{RelationId, Value};

impl Linker<'_> {
    pub(super) fn add_laws(&mut self) -> Result<(), PackError> {
        let file = &self.pack.file;
        self.schema.closed_vocabulary |= file.closed_vocabulary;
        if let Some(key) = file.check_types.as_ref().filter(|key| *key.get_ref()) {
            let packs = self.with_bases(self.pack);
            for relation in 0..self.schema.relations.len() {
                if self.schema.relations[relation].pack.is_some_and(|pack| packs.contains(&pack)) {
                    self.check_ends(relation, &self.pack.origin(key))?;
                }
            }
        }
        for list in &file.disjoint {
            let origin = self.pack.origin(list);
            let types = list.get_ref().iter().map(|name| self.type_named(name, &origin));
            let types: indexmap::IndexSet<RelationId> = types.collect::<Result<_, _>>()?;
            if types.len() < 2 {
                return Err(origin.error("a list under `disjoint` needs at least two types"));
            }
            self.keep_apart(types.into_iter().collect(), &origin);
        }
        Ok(())
    }

    /// The indices of a pack and of all that it builds on.
    fn with_bases(&self, pack: &Pack) -> Vec<usize> {
        let mut names = vec![pack.name.clone()];
        let mut indices = Vec::new();
        for (index, other) in self.schema.packs.iter().enumerate().rev() {
            if names.contains(&other.name) {
                names.extend(other.builds_on().map(fold));
                indices.push(index);
            }
        }
        indices
    }

    fn check_ends(&mut self, relation: RelationId, origin: &Origin) -> Result<(), PackError> {
        let spec = (*self.schema.relations[relation]).clone();
        if spec.is_type() || !spec.is_stored() || spec.checks_ends {
            return Ok(());
        }
        self.spec(relation).checks_ends = true;
        if !spec.is_listed() {
            return Ok(());
        }
        for (code, end, of_type) in [(Code::Domain, "x", spec.domain), (Code::Range, "y", spec.range)] {
            let Some(of_type) = of_type else { continue };
            let name = &self.schema.relations[of_type].name;
            let message = format!("{}, but {{{end}}} is not of type {name}", spec.read("{x}", "{y}"));
            let condition = self.parse(&format!("not ({end}, is_a, {})", quote(name)), origin)?;
            let atom = Atom { subject: Argument::Variable(0), relation, object: Argument::Variable(1) };
            let variables = vec!["x".into(), "y".into()];
            self.add_law(code, Pattern { atoms: vec![atom], conditions: vec![condition], variables }, message, origin);
        }
        Ok(())
    }

    fn keep_apart(&mut self, types: Vec<RelationId>, origin: &Origin) {
        let is_a =
            |relation| Atom { subject: Argument::Variable(0), relation, object: Argument::Constant(Value::MEMBER) };
        for (index, &first) in types.iter().enumerate() {
            for &second in &types[index + 1..] {
                let [one, other] = [first, second].map(|of_type| &self.schema.relations[of_type].name);
                let message = format!("{{x}} has the types {one} and {other}, which are disjoint");
                let atoms = vec![is_a(first), is_a(second)];
                let pattern = Pattern { atoms, conditions: Vec::new(), variables: vec!["x".into()] };
                self.add_law(Code::Disjoint, pattern, message, origin);
            }
        }
        self.schema.disjoint.push(types);
    }

    fn add_law(&mut self, code: Code, pattern: Pattern, message: String, origin: &Origin) {
        let (code, origin) = (code.as_str().to_owned(), origin.clone());
        self.schema.violations.push(Violation {
            code,
            severity: Severity::Error,
            pattern,
            message,
            origin,
            is_law: true,
        });
    }
}
