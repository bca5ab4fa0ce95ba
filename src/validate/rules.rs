//! Runs a pack's rules over the facts, and matches its violations against the result.

use rustc_hash::FxHashSet;

use super::facts::{Facts, violation_of};
use super::report::Violation;
use crate::closure::{EdgeId, Match};
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::ir::Formula;
use crate::limits::{Budget, Halt};
use crate::packs::{schema, template};
use crate::solver::{FactReader, Trail};
use crate::values::{Step, Value};

pub(super) fn derive(facts: &mut Facts, budget: &Budget) -> Result<(), Halt> {
    let Facts { graph, world, .. } = facts;
    // The chains behind `acyclic` grow with the square of their length, and `laws` does without them.
    let chains = graph.schema.violations.iter().filter(|law| law.is_law && law.code == Code::Acyclic.as_str());
    let chains: FxHashSet<_> = chains.map(|law| law.pattern.atoms[0].relation).collect();
    for stratum in &graph.schema.strata {
        if !chains.contains(&graph.schema.rules[stratum.rules[0]].head.relation) {
            world.edges.saturate(stratum, None, graph, budget)?;
        }
    }
    Ok(())
}

pub(super) fn report(facts: &Facts, budget: &Budget, found: &mut Vec<Violation>) -> Result<(), Halt> {
    let mut matcher = Matcher { facts, budget, reader: FactReader::new(&facts.graph, &facts.world, budget), found };
    matcher.report_unfounded()?;
    let rules = facts.graph.schema.violations.iter().zip(&facts.graph.violations);
    rules.filter(|(rule, _)| !rule.is_law).try_for_each(|(rule, condition)| matcher.report_matches(rule, condition))
}

struct Matcher<'a> {
    facts: &'a Facts<'a>,
    budget: &'a Budget<'a>,
    reader: FactReader<'a>,
    found: &'a mut Vec<Violation>,
}

impl Matcher<'_> {
    /// As in a graph, a triple over a computed relation is a claim that it holds.
    fn report_unfounded(&mut self) -> Result<(), Halt> {
        let Facts { graph, definitions, world, claims, .. } = self.facts;
        for &(edge, triple) in claims {
            let holds = match definitions.get(&edge.relation) {
                Some(formula) => self.reader.meets(formula, &[edge.subject, edge.object])?.is_some(),
                None => world.edges.contains(edge),
            };
            if !holds {
                let said = graph.spec(edge.relation).read(&graph.name(edge.subject), &graph.name(edge.object));
                let message = format!("{said}, but that does not follow from the other triples");
                self.found.push(violation_of(Diagnostic::new(Code::Conflict, message), [triple]));
            }
        }
        Ok(())
    }

    fn report_matches(&mut self, rule: &schema::Violation, condition: &Formula) -> Result<(), Halt> {
        let (facts, budget, pattern) = (self.facts, self.budget, &rule.pattern);
        let mut seen = FxHashSet::default();
        facts.world.edges.matches(
            (&pattern.atoms, &[], pattern.variables.len()),
            &facts.graph,
            budget,
            &mut |matched| {
                let Some((finding, edges)) = self.judge(rule, condition, matched)? else { return Ok(()) };
                // The same things on the same triples are one fault, in whichever order they matched.
                let mut things = matched.values.clone();
                things.sort_unstable();
                let stated = facts.stated_behind(edges);
                if seen.insert((things, stated.clone())) {
                    self.found.push(facts.violation(finding, stated));
                }
                budget.limits.check_size(4 * self.found.len())
            },
        )
    }

    /// The finding for one match, if it breaks the rule, with the edges that it rests on.
    fn judge(
        &mut self,
        rule: &schema::Violation,
        condition: &Formula,
        matched: &Match,
    ) -> Result<Option<(Diagnostic, Vec<EdgeId>)>, Halt> {
        let Facts { graph, world, .. } = self.facts;
        let trail = match self.reader.meets(condition, &matched.values) {
            Ok(Some(trail)) if !self.rests_on_a_bad_value(&trail) => trail,
            Ok(_) => return Ok(None),
            Err(Halt::Overflow) => {
                let message =
                    format!("the rule `{}` cannot be checked here: a number does not fit in 64 bits", rule.code);
                return Ok(Some((Diagnostic::new(Code::IntegerOverflow, message), matched.edges.clone())));
            }
            Err(halt) => return Err(halt),
        };
        let value_of = |name: &str| {
            let index = rule.pattern.variables.iter().position(|variable| variable == name)?;
            Some(graph.name(matched.values[index]))
        };
        let finding = Diagnostic::of_pack(rule.severity, &rule.code, template::fill(&rule.message, value_of));
        let followed = trail.steps.iter().flat_map(|&(from, step)| world.edges.follow(from, step)).map(|(_, id)| id);
        let tested = trail.edges.iter().filter_map(|&edge| world.edges.find(edge));
        Ok(Some((finding, matched.edges.iter().copied().chain(followed).chain(tested).collect())))
    }

    /// A value that was set aside has its violation already, and is not missing as well.
    fn rests_on_a_bad_value(&self, trail: &Trail) -> bool {
        let Facts { world, unreadable, .. } = self.facts;
        let was_set_aside = |&(from, step): &(Value, Step)| {
            !step.backwards
                && unreadable.contains(&(from, step.relation))
                && world.edges.follow(from, step).next().is_none()
        };
        trail.steps.iter().any(was_set_aside)
    }
}
