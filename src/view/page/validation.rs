//! The page of a file's violations.

use std::collections::BTreeMap;

use serde_json::json;

use super::assemble;
use super::item::Store;
use crate::validate::{Validation, Violation};

/// More would make the page slow to open. The totals count them all.
const MOST_LISTED: usize = 20_000;

/// `name` is the file of triples.
pub(crate) fn validation_page(name: &str, validation: &Validation) -> String {
    let Validation { triples, errors, warnings, violations, unchecked } = validation;
    let mut totals = BTreeMap::new();
    // A code's first violations come before another's later ones, so that a rare code is not crowded out.
    let mut ranked: Vec<(usize, usize)> = Vec::new();
    for (index, Violation { severity, code, .. }) in violations.iter().enumerate() {
        let total: &mut usize = totals.entry((severity, code)).or_default();
        ranked.push((*total, index));
        *total += 1;
    }
    ranked.sort_unstable();
    ranked.truncate(MOST_LISTED);
    ranked.sort_unstable_by_key(|&(_, index)| index);
    let listed: Vec<&Violation> = ranked.iter().map(|&(_, index)| &violations[index]).collect();
    let codes: Vec<_> = totals
        .iter()
        .map(|((severity, code), count)| json!({"severity": severity, "code": code, "count": count}))
        .collect();
    let validation = json!({
        "name": name, "triples": triples, "errors": errors, "warnings": warnings, "codes": codes, "violations": listed,
        "leftOut": violations.len() - listed.len(), "unchecked": unchecked,
    });
    assemble(name, json!({"validation": validation}), &Store::default())
}
