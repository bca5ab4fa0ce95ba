//! Rule packs: everything that the checker knows about a domain.

/// The packs that a graph may `use`.
#[derive(Clone, Debug, Default)]
pub struct Packs {}
