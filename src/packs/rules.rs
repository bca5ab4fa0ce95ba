//! Compiles a pack's rules, violations, defaults and properties, and checks that their variables are bound.

use super::format::{DefaultEntry, Property, QuestionKind, RuleEntry, Text, ViolationEntry};
use super::link::Linker;
use super::pack::{Origin, PackError};
use super::schema::{
    Argument, Atom, Calculation, DefaultRule, Kind, Knowledge, Meaning, Pattern, RelationSpec, Rule, Test, Violation,
    Written,
};
use super::template;
use crate::diagnostic::Severity;
use crate::syntax::ast::{Comparison, Expr, ExprKind};
use crate::values::names::singulars;
use crate::values::{RelationId, Value};

/// Stands, in a default, for the graph's own types that filter some count.
pub(crate) const COUNTED_TYPES: &str = "counted_types";

const MOST_TRIPLES: usize = 32;

/// The variables of one rule, and where it is written.
struct Scope {
    variables: Vec<String>,
    origin: Origin,
}

impl Scope {
    fn new(origin: Origin) -> Self {
        Self { variables: Vec::new(), origin }
    }

    fn unsafe_variable(&self, name: &str) -> PackError {
        let message = format!("the variable `{name}` is unsafe: no plain triple under `if` gives it a value");
        self.origin
            .error(message)
            .with_fix(format!("add a triple such as ({name}, is_a, TYPE); list a constant under `things`"))
    }
}

impl Linker<'_> {
    pub(super) fn add_rules(&mut self) -> Result<(), PackError> {
        let file = &self.pack.file;
        file.rules.iter().try_for_each(|entry| self.add_rule(entry))?;
        file.violations.iter().try_for_each(|entry| self.add_violation(entry))?;
        file.defaults.iter().try_for_each(|entry| self.add_default(entry))
    }

    fn is_constant(&self, name: &str) -> bool {
        name.starts_with(char::is_uppercase) || self.schema.things.iter().any(|thing| thing == name)
    }

    /// Reads a name or a number. A new variable is allowed only where it `binds`.
    fn argument(&mut self, expr: &Expr, scope: &mut Scope, binds: bool) -> Result<Option<Argument>, PackError> {
        Ok(Some(match &expr.kind {
            ExprKind::Name(name) if self.is_constant(name) => Argument::Constant(Value::Thing(self.thing(name))),
            ExprKind::Name(name) => Argument::Variable(match scope.variables.iter().position(|known| known == name) {
                Some(index) => index,
                None if binds => {
                    scope.variables.push(name.clone());
                    scope.variables.len() - 1
                }
                None => return Err(scope.unsafe_variable(name)),
            }),
            _ => return Ok(expr.value().map(Argument::Constant)),
        }))
    }

    /// Reads a triple of names and numbers whose edges can be listed.
    fn atom(&mut self, expr: &Expr, scope: &mut Scope, binds: bool) -> Result<Option<Atom>, PackError> {
        let ExprKind::Triple(subject, relation, object) = &expr.kind else { return Ok(None) };
        if ![subject, object].iter().all(|end| end.as_name().is_some() || end.value().is_some()) {
            return Ok(None);
        }
        if let ("is_a", Some(name)) = (relation.text.as_str(), object.as_name()) {
            let relation = self.type_named(name, &scope.origin)?;
            if matches!(self.schema.relations[relation].meaning, Meaning::Defined(_)) {
                return Ok(None);
            }
            let subject = self.argument(subject, scope, binds)?;
            return Ok(subject.map(|subject| Atom { subject, relation, object: Argument::Constant(Value::MEMBER) }));
        }
        let step = self.step_named(&relation.text, &scope.origin)?;
        let meaning = &self.schema.relations[step.relation].meaning;
        if matches!(meaning, Meaning::Defined(_) | Meaning::Attribute { .. })
            || self.schema.fields.contains_key(&step.relation)
        {
            return Ok(None);
        }
        let ends = self.argument(subject, scope, binds)?.zip(self.argument(object, scope, binds)?);
        let ends = ends.map(|(from, to)| step.orient(from, to));
        Ok(ends.map(|(subject, object)| Atom { subject, relation: step.relation, object }))
    }

    fn calculation(&mut self, expr: &Expr, scope: &mut Scope) -> Result<Calculation, PackError> {
        if let Some((unary, argument)) = expr.as_unary() {
            return Ok(Calculation::Unary(unary, self.calculation(argument, scope)?.into()));
        }
        if let ExprKind::Arithmetic(operator, left, right) = &expr.kind {
            let (left, right) = (self.calculation(left, scope)?, self.calculation(right, scope)?);
            return Ok(Calculation::Operation(*operator, left.into(), right.into()));
        }
        self.argument(expr, scope, false)?.map(Calculation::Argument).ok_or_else(|| not_for_rules(expr, &scope.origin))
    }

    /// Splits a condition into the triples that bind its variables, and the rest.
    fn pattern(&mut self, condition: &Text) -> Result<(Vec<Atom>, Vec<Expr>, Scope), PackError> {
        let mut scope = Scope::new(self.pack.origin(condition));
        let parsed = self.parse(condition.get_ref(), &scope.origin)?;
        let (mut atoms, mut rest) = (Vec::new(), Vec::new());
        for part in parsed.conjuncts() {
            match self.atom(part, &mut scope, true)? {
                Some(atom) => atoms.push(atom),
                None => rest.push(part.clone()),
            }
        }
        if atoms.len() > MOST_TRIPLES {
            return Err(scope.origin.error(format!("a condition may have {MOST_TRIPLES} triples at most")));
        }
        Ok((atoms, rest, scope))
    }

    fn add_rule(&mut self, entry: &RuleEntry) -> Result<(), PackError> {
        let (present, rest, mut scope) = self.pattern(&entry.condition)?;
        let (mut tests, mut absent) = (Vec::new(), Vec::new());
        for part in &rest {
            let ExprKind::Compare(comparison, left, right) = &part.kind else { continue };
            let is_new = |name: &&str| !self.is_constant(name) && !scope.variables.iter().any(|known| known == name);
            tests.push(match left.as_name().filter(is_new).filter(|_| *comparison == Comparison::Equal) {
                Some(name) => {
                    let calculation = self.calculation(right, &mut scope)?;
                    scope.variables.push(name.to_owned());
                    Test::Assign(scope.variables.len() - 1, calculation)
                }
                None => Test::Compare(
                    *comparison,
                    self.calculation(left, &mut scope)?,
                    self.calculation(right, &mut scope)?,
                ),
            });
        }
        for part in rest.iter().filter(|part| !matches!(part.kind, ExprKind::Compare(..))) {
            let negated =
                if let ExprKind::Not(inner) = &part.kind { self.atom(inner, &mut scope, false)? } else { None };
            absent.push(negated.ok_or_else(|| not_for_rules(part, &scope.origin))?);
        }
        if present.is_empty() {
            return Err(scope.origin.error("a rule needs at least one plain triple under `if`"));
        }
        let says = match &entry.says {
            Some(says) => self.checked_template(says, &scope.variables)?,
            None => {
                format!("by the rule: if {} then {}", entry.condition.get_ref().trim(), entry.then.get_ref().trim())
            }
        };
        let origin = std::mem::replace(&mut scope.origin, self.pack.origin(&entry.then));
        for part in self.parse(entry.then.get_ref(), &scope.origin)?.conjuncts() {
            let head = self.atom(part, &mut scope, false)?.ok_or_else(|| not_for_rules(part, &scope.origin))?;
            let (present, tests, absent) = (present.clone(), tests.clone(), absent.clone());
            let (variables, says, origin) = (scope.variables.clone(), says.clone(), origin.clone());
            self.push_rule(Rule { head, present, tests, absent, variables, says, origin })?;
        }
        Ok(())
    }

    fn push_rule(&mut self, rule: Rule) -> Result<(), PackError> {
        let head = self.spec(rule.head.relation);
        if !head.is_listed() {
            let fault =
                rule.origin.error(format!("`{}` is defined in another way, so rules cannot add to it", head.name));
            return Err(fault.with_fix("derive a new relation, or add a path or a formula under [widen]"));
        }
        head.has_rules = true;
        self.schema.rules.push(rule);
        Ok(())
    }

    fn checked_template(&self, text: &Text, variables: &[String]) -> Result<String, PackError> {
        template::check(text.get_ref(), variables, &self.pack.origin(text)).map(|()| text.get_ref().clone())
    }

    fn add_violation(&mut self, entry: &ViolationEntry) -> Result<(), PackError> {
        let code = entry.code.get_ref();
        if code.is_empty()
            || !code.chars().all(|character| character.is_ascii_alphanumeric() || "-_".contains(character))
        {
            let fault = self.pack.origin(&entry.code).error("a code is letters, digits and hyphens");
            return Err(fault.with_fix("write it like `self-approval`"));
        }
        let (atoms, conditions, Scope { variables, origin }) = self.pattern(&entry.condition)?;
        self.schema.violations.push(Violation {
            code: code.clone(),
            severity: entry.severity.unwrap_or(Severity::Error),
            message: self.checked_template(&entry.message, &variables)?,
            pattern: Pattern { atoms, conditions, variables },
            is_law: false,
            origin,
        });
        Ok(())
    }

    fn counted_relation(&self, noun: &str, origin: &Origin) -> Result<RelationId, PackError> {
        let found = singulars(noun).iter().find_map(|singular| self.schema.relation_names.get(singular));
        found.map_or_else(|| self.step_named(noun, origin), Ok).map(|step| step.relation)
    }

    fn written(&mut self, text: Option<&Text>, scope: &mut Scope) -> Result<Vec<Written>, PackError> {
        let Some(text) = text else { return Ok(Vec::new()) };
        scope.origin = self.pack.origin(text);
        let mut found = Vec::new();
        let parsed = self.parse(text.get_ref(), &scope.origin)?;
        if parsed.conjuncts().len() > MOST_TRIPLES {
            return Err(scope.origin.error(format!("a condition may have {MOST_TRIPLES} triples at most")));
        }
        for part in parsed.conjuncts() {
            let written = if let ExprKind::Triple(subject, _, object) = &part.kind
                && let ExprKind::Quantity { nouns, amount, .. } = &object.kind
                && let ([noun], ExprKind::Hole) = (nouns.concat().as_slice(), &amount.kind)
            {
                let relation = self.counted_relation(&noun.text, &scope.origin)?;
                self.argument(subject, scope, true)?.map(|subject| Written::Count(subject, relation))
            } else {
                self.atom(part, scope, true)?.map(Written::Edge)
            };
            let fault = || scope.origin.error(format!("`{part}` cannot be matched against a graph's lines"));
            found.push(
                written
                    .ok_or_else(|| fault().with_fix("use plain triples, or (x, has, ? nouns) for a stated count"))?,
            );
        }
        Ok(found)
    }

    fn add_default(&mut self, entry: &DefaultEntry) -> Result<(), PackError> {
        let origin = self.pack.origin(&entry.assume);
        let mut scope = Scope::new(origin.clone());
        if entry.question == QuestionKind::Relation {
            scope.variables = vec!["x".into(), "y".into()];
        }
        let written = self.written(entry.condition.as_ref(), &mut scope)?;
        let variables = scope.variables.clone();
        let unless = self.written(entry.unless.as_ref(), &mut scope)?;
        let counted = |noun: &Text| self.counted_relation(noun.get_ref(), &self.pack.origin(noun));
        let assumptions = entry.assume.get_ref().items().iter().map(|text| self.parse(text, &origin));
        let default = DefaultRule {
            question: entry.question,
            unless_counting: entry.unless_counting.iter().map(counted).collect::<Result<_, _>>()?,
            assumptions: assumptions.collect::<Result<_, _>>()?,
            says: entry.says.as_ref().map(|says| self.checked_template(says, &variables)).transpose()?,
            variables,
            written,
            unless,
            priority: entry.priority,
            origin,
        };
        self.schema.defaults.push(default);
        Ok(())
    }

    /// A property is short for rules or for a violation.
    pub(super) fn add_property(
        &mut self,
        relation: RelationId,
        property: Property,
        origin: &Origin,
    ) -> Result<(), PackError> {
        let spec = (*self.schema.relations[relation]).clone();
        match spec.meaning {
            Meaning::Listed(_) => {}
            Meaning::Attribute { .. } if property == Property::SingleValued => return Ok(()),
            _ => {
                let fault = origin.error(format!("the properties of `{}` follow from its definition", spec.name));
                return Err(fault.with_fix("remove them"));
            }
        }
        let [x, y, z] = [0, 1, 2].map(Argument::Variable);
        let edge = |subject, relation, object| Atom { subject, relation, object };
        let variables = ["x", "y", "z"].map(String::from).to_vec();
        let rule = |head, present, says: &str| {
            Rule::plain(head, present, variables.clone(), format!("{} {says}", spec.name), origin)
        };
        let (atoms, conditions, message) = match property {
            Property::Symmetric => {
                return self.push_rule(rule(edge(y, relation, x), vec![edge(x, relation, y)], "is symmetric"));
            }
            Property::Transitive => {
                let present = vec![edge(x, relation, y), edge(y, relation, z)];
                return self.push_rule(rule(edge(x, relation, z), present, "is transitive"));
            }
            Property::SingleValued => {
                let message =
                    format!("{} and {}, but there can be only one", spec.read("{x}", "{y}"), spec.read("{x}", "{z}"));
                (vec![edge(x, relation, y), edge(x, relation, z)], vec![self.parse("y != z", origin)?], message)
            }
            Property::Irreflexive => {
                let message = format!("{}, but {} never links a thing to itself", spec.read("{x}", "{x}"), spec.name);
                (vec![edge(x, relation, x)], Vec::new(), message)
            }
            Property::Acyclic => {
                self.spec(relation).acyclic = true;
                let chain = RelationSpec::named(&format!("{}_chain", spec.name), Kind::Relation);
                let meaning = Meaning::Listed(Knowledge::Derived);
                let reaches = self.push(RelationSpec { hidden: true, meaning, ..chain });
                self.push_rule(rule(edge(x, reaches, y), vec![edge(x, relation, y)], "starts a chain"))?;
                let longer = vec![edge(x, reaches, y), edge(y, relation, z)];
                self.push_rule(rule(edge(x, reaches, z), longer, "continues a chain"))?;
                let message = format!("a chain of {} edges leads from {{x}} back to {{x}}", spec.name);
                (vec![edge(x, reaches, x)], Vec::new(), message)
            }
        };
        let pattern = Pattern { atoms, conditions, variables };
        let (code, origin) = (property.name().into(), origin.clone());
        let is_law = property != Property::Irreflexive;
        self.schema.violations.push(Violation { code, severity: Severity::Error, pattern, message, origin, is_law });
        Ok(())
    }
}

fn not_for_rules(expr: &Expr, origin: &Origin) -> PackError {
    origin.error(format!("`{expr}` cannot stand in a rule")).with_fix(
        "a rule joins plain triples, `not` triples and comparisons with `and`; write one rule for each `or`, \
         and put paths, counts and formulas in a [[violation]] or a relation's `formula`",
    )
}
