//! A graph for facts that come as data, not as lines: the caller names the things and fills the types.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Graph;
use super::ir::Formula;
use super::lower::lower_packs;
use super::naming::Seeds;
use super::report::Reporter;
use crate::limits::Limits;
use crate::packs::schema::Schema;
use crate::packs::{Catalog, PackError};
use crate::values::RelationId;

/// Each relation that a pack defines by a formula, with its subject in slot 0 and its object in slot 1.
pub(crate) type Definitions = FxHashMap<RelationId, Formula>;

impl Graph {
    /// A graph whose only things are those that its packs name.
    pub fn of_packs(schema: &Arc<Schema>, packs: &Catalog, limits: &Limits) -> Result<Self, PackError> {
        let seeds = Seeds { slots: 2, ..Seeds::default() };
        let (trial, _) = Self::new(schema, &seeds).with_pack_formulas(packs, limits)?;
        let things = trial.things.into_iter().map(|thing| thing.name).collect();
        Ok(Self::new(schema, &Seeds { things, ..seeds }))
    }

    /// Formulas capture the members of types, so this comes once those are complete.
    pub fn with_pack_formulas(self, packs: &Catalog, limits: &Limits) -> Result<(Self, Definitions), PackError> {
        lower_packs(self, limits, &mut Reporter::new(packs, Vec::new()))
    }
}
