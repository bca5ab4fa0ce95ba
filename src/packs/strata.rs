//! Orders rules so that a relation is complete before any rule negates it.

use petgraph::algo::tarjan_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::pack::PackError;
use super::schema::{Rule, Schema, Stratum};

pub(super) fn stratify(schema: &mut Schema) -> Result<(), PackError> {
    let mut needs = DiGraph::<(), ()>::new();
    schema.relations.iter().for_each(|_| _ = needs.add_node(()));
    let premises = |rule: &Rule| rule.present.iter().chain(&rule.absent).map(|atom| atom.relation).collect::<Vec<_>>();
    for rule in &schema.rules {
        for premise in premises(rule) {
            needs.add_edge(NodeIndex::new(rule.head.relation), NodeIndex::new(premise), ());
        }
    }
    let mut uncertain: Vec<bool> = schema.relations.iter().map(|spec| spec.is_open()).collect();
    // Components come out with those that they need first.
    for component in tarjan_scc(&needs) {
        let within = |relation: usize| component.contains(&NodeIndex::new(relation));
        let indices: Vec<usize> =
            (0..schema.rules.len()).filter(|&index| within(schema.rules[index].head.relation)).collect();
        let rules = || indices.iter().map(|&index| &schema.rules[index]);
        for rule in rules() {
            for negated in rule.absent.iter().map(|atom| atom.relation) {
                let (name, head) = (&schema.relations[negated].name, &schema.relations[rule.head.relation].name);
                if within(negated) {
                    let fault = rule.origin.error(format!(
                        "negation in a cycle: `{head}` needs `not {name}`, and `{name}` needs `{head}`"
                    ));
                    return Err(fault.with_fix(format!("negate a relation that does not depend on `{head}`")));
                }
                // In an open world a rule is an implication, and its `not` asks that the edge be false.
                if uncertain[negated] && !schema.open_world {
                    let fault = rule
                        .origin
                        .error(format!("`{name}` is not fully known, so an edge that is not derived may still hold"));
                    return Err(fault.with_fix(
                        "negate only relations that are not open and rest on none that is, or use a [[violation]]",
                    ));
                }
            }
        }
        let mut involved = rules().flat_map(premises).chain(component.iter().map(|node| node.index()));
        if involved.any(|relation| uncertain[relation]) {
            component.iter().for_each(|node| uncertain[node.index()] = true);
        }
        if !indices.is_empty() {
            let recursive = rules().flat_map(premises).any(within);
            schema.strata.push(Stratum { rules: indices, recursive });
        }
    }
    Ok(())
}
