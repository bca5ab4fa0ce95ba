//! The flags that choose items of a run.

use clap::builder::{PossibleValue, PossibleValuesParser};

use crate::eval::Outcome;
use crate::view::Filter;

#[derive(clap::Args)]
#[group(id = "filter")]
pub(super) struct FilterArgs {
    /// Only items with one of these outcomes
    #[arg(long = "outcome", value_name = "OUTCOME", value_delimiter = ',', ignore_case = true)]
    outcomes: Vec<Outcome>,
    /// Only items whose answer, or whose last round, has one of these statuses
    #[arg(long = "status", value_name = "STATUS", value_delimiter = ',', ignore_case = true, value_parser = statuses())]
    statuses: Vec<String>,
    /// Only items that drew one of these diagnostic codes, in any round
    #[arg(long = "code", value_name = "CODE", value_delimiter = ',')]
    codes: Vec<String>,
}

fn statuses() -> PossibleValuesParser {
    let of_answers = ["proved", "assumed", "unverified", "abstained", "unreadable"].map(PossibleValue::new);
    let of_rounds = ["consistent", "open", "conflict", "invalid", "unknown"].map(PossibleValue::new);
    let cut_off = PossibleValue::new("cut-off").alias("cut_off");
    PossibleValuesParser::new(of_answers.into_iter().chain([cut_off]).chain(of_rounds))
}

impl From<FilterArgs> for Filter {
    fn from(FilterArgs { outcomes, statuses, codes }: FilterArgs) -> Self {
        let statuses = statuses.iter().map(|status| status.to_lowercase().replace('-', "_")).collect();
        Self { outcomes, statuses, codes }
    }
}
