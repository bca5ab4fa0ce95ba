//! A board as data. `check --emit json` prints these types, so fields are only ever added.

use serde::{Deserialize, Serialize};

/// A cell's table, row and column.
pub(crate) type Spot = [usize; 3];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Board {
    pub tables: Vec<Table>,
    /// The relations with too many things or values to get a table.
    pub too_large: Vec<String>,
    /// Under a conflict, the lines that the board does not obey.
    pub set_aside: Vec<usize>,
    pub clashes: Vec<Clash>,
    /// The limit that stopped the work.
    pub cut_short: Option<String>,
}

/// One relation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Table {
    pub relation: String,
    pub single_valued: bool,
    /// The values. None stands for having no value.
    pub columns: Vec<Option<String>>,
    pub rows: Vec<Row>,
    /// For each column, the fewest and the most things that have it. Empty where no two can share a value.
    pub totals: Vec<Option<(i64, i64)>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Row {
    pub thing: String,
    /// Its narrowest type.
    pub group: Option<String>,
    pub cells: Vec<Cell>,
    /// The fewest and the most values that it has, where it may have several.
    pub total: Option<(i64, i64)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cell {
    pub state: CellState,
    /// A minimal set of lines that forces it or rules it out. Empty until one is found.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<usize>,
    /// A line states it outright, so witness worlds do not list it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stated: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CellState {
    Forced,
    Possible,
    RuledOut,
    #[default]
    Undecided,
}

/// Something that holds in no world of the board: a line set aside, or what an option would need.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Clash {
    /// The option's line, or the line set aside.
    pub line: usize,
    /// Whether it is the option's denial that holds in no world.
    pub denied: bool,
    /// The cells that it fills.
    pub fills: Vec<Spot>,
    /// The cells at which it fails.
    pub fails_at: Vec<Spot>,
    /// A minimal set of lines that it breaks.
    pub breaks: Vec<usize>,
}

impl Board {
    pub fn cell(&self, [table, row, column]: Spot) -> &Cell {
        &self.tables[table].rows[row].cells[column]
    }

    pub fn cell_mut(&mut self, [table, row, column]: Spot) -> &mut Cell {
        &mut self.tables[table].rows[row].cells[column]
    }
}

impl CellState {
    /// Whether the cell's edge holds, if that is the same in every world.
    pub fn truth(self) -> Option<bool> {
        match self {
            Self::Forced => Some(true),
            Self::RuledOut => Some(false),
            Self::Possible | Self::Undecided => None,
        }
    }
}
