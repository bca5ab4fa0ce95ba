//! The amounts that a pack's relation takes: `range = "integer"`, `"number"`, `"date"` or `"time"`.

use super::format::RelationEntry;
use super::pack::{Origin, PackError};
use crate::values::literal::{Literal, MOST_PLACES, spelt};
use crate::values::{Dimension, Scale, Value};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Amounts {
    dimension: Dimension,
    /// None allows any rational.
    places: Option<u32>,
}

impl Amounts {
    /// None if the range is not of amounts. Only `integer` wins over a type of the same name.
    pub(super) fn of(entry: &RelationEntry, names_a_type: bool, origin: &Origin) -> Result<Option<Self>, PackError> {
        let range = entry
            .range
            .as_ref()
            .map(|range| range.get_ref().as_str())
            .filter(|&range| range == "integer" || !names_a_type);
        let (dimension, places) = match (range, entry.places) {
            (Some("number"), None) if entry.open => {
                let fault = origin.error("a number that the solver chooses needs `places`");
                return Err(fault.with_fix("add places = 2 for money"));
            }
            (Some("number"), places @ (None | Some(..=MOST_PLACES))) => (Dimension::Number, places),
            (_, Some(_)) => {
                return Err(
                    origin.error(format!("`places` goes with range = \"number\", and is {MOST_PLACES} at most"))
                );
            }
            (Some("integer"), _) => (Dimension::Number, Some(0)),
            (Some("date"), _) => (Dimension::Date, Some(0)),
            (Some("time"), _) => (Dimension::Time, Some(0)),
            _ => return Ok(None),
        };
        Ok(Some(Self { dimension, places }))
    }

    /// The coarsest that have all these. None if they differ in dimension.
    pub fn covering(literals: &[Literal]) -> Option<Self> {
        let mut dimensions =
            literals.iter().filter_map(|literal| literal.value.amount()).map(|amount| amount.dimension);
        let dimension = dimensions.next().unwrap_or_default();
        let places = literals.iter().map(|literal| literal.places).max().or(Some(0));
        dimensions.all(|other| other == dimension).then_some(Self { dimension, places })
    }

    pub fn scale(self) -> Scale {
        Scale { dimension: self.dimension, per: 10i64.pow(self.places.unwrap_or(0)) }
    }

    pub fn contains(self, value: Value) -> bool {
        match self.places {
            Some(_) => self.scale().ticks(value).is_some(),
            None => value.amount().is_some_and(|amount| amount.dimension == self.dimension),
        }
    }

    pub fn noun(self) -> String {
        match (self.dimension, self.places) {
            (Dimension::Number, Some(0)) => "an integer".to_owned(),
            (Dimension::Number, Some(places)) => format!("a number of up to {places} decimal places"),
            (dimension, _) => dimension.noun().to_owned(),
        }
    }

    pub fn example(self) -> &'static str {
        match self.dimension {
            Dimension::Date => "a date such as 2024-01-15",
            Dimension::Time => "a time such as 9:30",
            _ => "a number",
        }
    }

    /// `min` and `max` in ticks. Without them, a date lies in the years 1000 to 8999, and a time lies within one day.
    pub(super) fn bounds(self, entry: &RelationEntry, origin: &Origin) -> Result<[Option<i64>; 2], PackError> {
        let [least, greatest] = match self.dimension {
            Dimension::Date => [Some("1000-01-01"), Some("8999-12-31")],
            Dimension::Time => [Some("0:00"), Some("24:00")],
            _ => [None, None],
        };
        let ticks = |given: &Option<toml::Value>, default: Option<&str>| {
            let given = given.as_ref().map(|given| given.as_str().map_or_else(|| given.to_string(), str::to_owned));
            let Some(text) = given.as_deref().or(default) else { return Ok(None) };
            let ticks = spelt(text).and_then(|literal| self.scale().ticks(literal.value));
            ticks.map(Some).ok_or_else(|| {
                let fault = origin.error(format!("min and max must each be {}, not `{text}`", self.noun()));
                fault.with_fix(format!("write {}, in quotes", self.example()))
            })
        };
        match [ticks(&entry.min, least)?, ticks(&entry.max, greatest)?] {
            [Some(min), Some(max)] if min > max => Err(origin.error("min is greater than max")),
            bounds => Ok(bounds),
        }
    }
}
