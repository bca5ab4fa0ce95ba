//! Checks a file of triples against a pack, with no solver: what is not stated or derived is false.
//!
//! `read` turns the file into triples, `facts` resolves their names, the rule engine closes them, and `laws` and `rules`
//! list the violations. A triple that cannot be used is one violation and is set aside, so it hides no other.

mod facts;
mod laws;
mod narrow;
mod read;
mod report;
mod rules;

pub use self::read::TripleFormat;
pub use self::report::{Unchecked, Validation, ValidationError, Violation};
use crate::limits::{Budget, Limits};
use crate::packs::Catalog;

/// The limit `time_ms` applies to each of so many triples.
const TRIPLES_A_TIME_LIMIT: usize = 100_000;

pub(crate) fn validate(
    text: &str,
    format: TripleFormat,
    pack_names: &[&str],
    packs: &Catalog,
    limits: &Limits,
) -> Result<Validation, ValidationError> {
    if pack_names.is_empty() {
        return Err(ValidationError::Unsuitable("name the pack that has the rules".into()));
    }
    let schema = packs.schema(pack_names)?;
    if schema.units.is_some() {
        let reason = "a pack with [units], such as `kinship`, speaks of unnamed individuals, which takes a solver; \
                      write the triples as a graph for `check`, or give the pack plain relations and rules";
        return Err(ValidationError::Unsuitable(reason.into()));
    }
    if !schema.fields.is_empty() {
        let reason = "under a policy a fact that is not stated is unknown, which takes a solver; \
                      write each case as a graph, and use `check` or `check --batch`";
        return Err(ValidationError::Unsuitable(reason.into()));
    }
    let file = read::read(text, format).map_err(ValidationError::Unreadable)?;
    if file.triples.is_empty() && file.faults.is_empty() {
        return Err(ValidationError::Unreadable("the file holds no triple".into()));
    }
    let (mut facts, unchecked, mut found) = facts::gather(&file.triples, &schema, packs, limits)?;
    found.extend(file.faults.into_iter().map(Violation::from));

    let shares = file.triples.len().div_ceil(TRIPLES_A_TIME_LIMIT).max(1) as u64;
    let limits = Limits { time_ms: limits.time_ms.saturating_mul(shares), ..limits.clone() };
    let budget = Budget::start(&limits);
    facts.graph.violations.iter_mut().for_each(narrow::narrow);
    let finished = rules::derive(&mut facts, &budget).and_then(|()| {
        laws::report(&facts, &mut found);
        rules::report(&facts, &budget, &mut found)
    });
    if let Err(halt) = finished {
        let mut reason = halt.diagnostic();
        reason.message = format!("the list is incomplete: {}", reason.message);
        found.push(reason.into());
    }
    Ok(Validation::new(file.triples.len(), found, unchecked))
}
