//! What the tables of `report` and `compare` hold.

use super::comparison::{Comparison, Difference, Side};
use super::summary::method_label;
use super::trust::Answers;
use super::{Cell, Format, Rate, Slice, Summary, Table};
use crate::eval::{Outcome, Record, Spend};
use crate::text::counted;

const MOST_FLIPS_SHOWN: usize = 20;
const SPEND_HEADER: [&str; 5] = ["calls", "input tokens", "output tokens", "cost", "seconds"];

fn count(count: usize) -> Cell {
    Cell::Count(count as u64)
}

fn rate_cells(rate: &Rate) -> [Cell; 4] {
    [count(rate.count), count(rate.of), Cell::Percent(rate.rate), Cell::Interval(rate.interval)]
}

/// `spend` shared out over so many items.
fn spend_cells(spend: &Spend, items: usize) -> [Cell; 5] {
    let each = |total: f64| (items > 0).then(|| total / items as f64);
    let tally = |total: u64| Cell::Number(each(total as f64), usize::from(items > 1));
    let (cost, seconds) = (Cell::Number(spend.cost.and_then(each), 4), Cell::Number(each(spend.seconds), 1));
    [tally(spend.calls), tally(spend.input_tokens), tally(spend.output_tokens), cost, seconds]
}

fn row<const N: usize>(labels: &[&str], cells: [Cell; N]) -> Vec<Cell> {
    labels.iter().copied().map(Cell::text).chain(cells).collect()
}

fn present<'a>(rates: impl IntoIterator<Item = (&'a str, Option<Rate>)>) -> Vec<Slice> {
    rates.into_iter().filter_map(|(label, rate)| Some(Slice { label: label.to_owned(), accuracy: rate? })).collect()
}

/// The accuracies that say something about this run.
fn headline(summary: &Summary) -> Vec<Slice> {
    let official = summary.official.as_ref();
    let lacks_aliases = official.is_some_and(|official| official.lacks_aliases);
    let official_label = if lacks_aliases { "official exact match, without aliases" } else { "official exact match" };
    present([
        ("accuracy", Some(summary.rate())),
        (official_label, official.map(|official| official.exact_match)),
        ("accuracy by the corrected key", summary.corrected),
        ("accuracy without failed items", Some(summary.without_failed).filter(|rate| rate.of < summary.items)),
    ])
}

/// What a user may choose to accept: each level, and each with those above it.
fn trust_lines(summary: &Summary) -> [(&'static str, Answers); 5] {
    let [proved, assumed, unverified] = &summary.by_trust;
    [
        ("proved", proved.alone),
        ("assumed", assumed.alone),
        ("unverified", unverified.alone),
        ("proved or assumed", assumed.or_better),
        ("any answer", unverified.or_better),
    ]
}

fn trust_table(summary: &Summary) -> Table {
    let mut header = vec!["status", "answers", "coverage", "correct", "precision", "95% interval"];
    header.extend(summary.corrected.map(|_| "by the corrected key"));
    let rows = trust_lines(summary).map(|(label, Answers { coverage, precision, corrected_precision })| {
        let mut cells = row(&[label], [count(coverage.count), Cell::Percent(coverage.rate), count(precision.count)]);
        cells.extend([Cell::Percent(precision.rate), Cell::Interval(precision.interval)]);
        cells.extend(corrected_precision.map(|corrected| Cell::Percent(corrected.rate)));
        cells
    });
    Table::new("By trust", &header, rows.into_iter().filter(|_| summary.has_checker()))
}

/// The table of trust as rows of the one CSV table, whose labels programs rely on.
fn trust_sections(summary: &Summary) -> [(&'static str, Vec<Slice>); 3] {
    let if_any = |rate: Rate| Some(rate).filter(|rate| rate.of > 0);
    let overall = present([
        ("share proved", Some(summary.proved)),
        ("precision of proofs", if_any(summary.proof_precision)),
        ("precision of proofs by the corrected key", summary.corrected_proof_precision.and_then(if_any)),
        ("share assumed", Some(summary.assumed).filter(|rate| rate.count > 0)),
        ("precision of assumed answers", if_any(summary.assumed_precision)),
        ("accuracy of unverified answers", if_any(summary.unverified_accuracy)),
    ]);
    let lines = trust_lines(summary);
    [
        ("overall", overall),
        ("coverage", present(lines.map(|(label, answers)| (label, Some(answers.coverage))))),
        ("precision", present(lines.map(|(label, answers)| (label, Some(answers.precision))))),
    ]
}

/// In CSV this is a single table, with each figure on a row.
pub(crate) fn summary_tables(summary: &Summary, format: Format) -> Vec<Table> {
    let headline = headline(summary);
    let breakdowns: [(&str, &[Slice]); 4] = [
        ("rounds", &summary.by_rounds),
        ("hops", &summary.by_hops),
        ("type", &summary.by_type),
        ("diagnostic code", &summary.by_code),
    ];
    let f1_cells = |f1| [Cell::Number(None, 0), count(summary.items), Cell::Percent(Some(f1)), Cell::Interval(None)];
    let f1_scores = [("token F1", summary.f1), ("official F1", summary.official.as_ref().map(|official| official.f1))];
    let f1_scores = f1_scores.into_iter().filter_map(|(label, f1)| Some((label, f1_cells(f1?))));
    let outcomes = summary.outcomes.iter().map(|(outcome, &items)| (outcome.as_str(), items));
    if format == Format::Csv {
        let trust = trust_sections(summary);
        let trust = trust.iter().filter(|_| summary.has_checker()).map(|(name, slices)| (*name, slices.as_slice()));
        let sections = [("overall", headline.as_slice())].into_iter().chain(trust).chain(breakdowns);
        let rates = sections.flat_map(|(section, slices)| {
            slices.iter().map(move |slice| row(&[section, &slice.label], rate_cells(&slice.accuracy)))
        });
        let plain = |section, label, value| {
            row(&[section, label], [value, count(summary.items), Cell::Percent(None), Cell::Interval(None)])
        };
        let rows = (rates.chain(f1_scores.map(|(label, cells)| row(&["overall", label], cells))))
            .chain(outcomes.map(|(label, items)| plain("outcome", label, count(items))))
            .chain(
                SPEND_HEADER
                    .into_iter()
                    .zip(spend_cells(&summary.spend, 1))
                    .map(|(label, total)| plain("spend", label, total)),
            );
        return vec![Table::new("", &["section", "label", "count", "of", "rate", "95% interval"], rows)];
    }

    let rows = |slices: &[Slice]| {
        slices.iter().map(|slice| row(&[&slice.label], rate_cells(&slice.accuracy))).collect::<Vec<_>>()
    };
    let overall = rows(&headline).into_iter().chain(f1_scores.map(|(label, cells)| row(&[label], cells)));
    let outcomes = outcomes.filter(|&(_, items)| items > 0).map(|(label, items)| row(&[label], [count(items)]));
    let spend = [
        row(&["total"], spend_cells(&summary.spend, 1)),
        row(&["per item"], spend_cells(&summary.spend, summary.items)),
    ];
    let mut tables = vec![
        Table::new(title(summary), &["", "count", "of", "rate", "95% interval"], overall),
        trust_table(summary),
        Table::new("Outcomes", &["outcome", "items"], outcomes),
    ];
    // One slice that holds every item would only repeat the first line.
    let informative = breakdowns.into_iter().filter(|(name, slices)| slices.len() > 1 || name.ends_with("code"));
    tables.extend(informative.map(|(name, slices)| {
        Table::new(format!("By {name}"), &[name, "correct", "of", "accuracy", "95% interval"], rows(slices))
    }));
    tables.push(Table::new("Spend", &[&[""], &SPEND_HEADER[..]].concat(), spend));
    tables
}

fn title(summary: &Summary) -> String {
    let Summary { dataset, model, items, planned, clusters, .. } = summary;
    let size =
        if items < planned { format!("{items} of {planned} items (unfinished)") } else { counted(*items, "item") };
    let clustered = if clusters < items { format!(" in {}", counted(*clusters, "cluster")) } else { String::new() };
    format!("{dataset}, {}, {model}: {size}{clustered}", method_label(&summary.method, summary.samples))
}

/// One row for each run.
pub(crate) fn overview_table(summaries: &[Summary]) -> Table {
    let rows = summaries.iter().map(|summary| {
        let method = method_label(&summary.method, summary.samples);
        let mut cells = row(&[&summary.run, &summary.dataset, &method, &summary.model], rate_cells(&summary.rate()));
        let rates = [
            summary.corrected.and_then(|rate| rate.rate),
            summary.f1,
            summary.proved.rate,
            summary.proof_precision.rate,
        ];
        cells.extend(rates.map(Cell::Percent));
        cells.push(count(summary.outcomes.get(&Outcome::Failed).copied().unwrap_or(0)));
        cells.push(count(summary.planned.saturating_sub(summary.items)));
        cells
    });
    let header = [
        "run",
        "data set",
        "method",
        "model",
        "correct",
        "of",
        "accuracy",
        "95% interval",
        "corrected",
        "F1",
        "proved",
        "precision",
        "failed",
        "not run",
    ];
    Table::new("Runs", &header, rows)
}

pub(crate) fn item_table(records: impl Iterator<Item = anyhow::Result<Record>>) -> anyhow::Result<Table> {
    let item_row = |record: Record| {
        let status = serde_json::json!(record.status());
        let (answer, status) = (record.answer.as_deref().unwrap_or_default(), status.as_str().unwrap_or_default());
        let labels = [&record.item.id, record.outcome.as_str(), status, answer, &record.item.key.answer];
        let mut cells = row(&labels, [count(record.rounds().len())]);
        cells.extend(spend_cells(&record.spend, 1));
        cells
    };
    let rows = records.map(|record| record.map(item_row)).collect::<anyhow::Result<Vec<_>>>()?;
    Ok(Table::new(
        "Items",
        &[&["id", "outcome", "status", "answer", "key", "rounds"], &SPEND_HEADER[..]].concat(),
        rows,
    ))
}

/// The runs with their differences, and then, except in CSV and LaTeX, the items that flipped.
pub(crate) fn comparison_tables(comparison: &Comparison, format: Format) -> Vec<Table> {
    let Comparison { key, items, runs, differences } = comparison;
    let against_first = || std::iter::once(None).chain(differences.iter().map(Some));
    let run_row = |(side, difference): (&Side, Option<&Difference>)| {
        let mut cells = row(&[&side.run, &side.method, &side.model], rate_cells(&side.accuracy));
        cells.extend([
            Cell::Points(difference.map(|found| found.difference)),
            Cell::Interval(difference.map(|found| found.interval)),
            Cell::Probability(difference.map(|found| found.p_holm)),
            Cell::Number(Some(side.spend.tokens() as f64 / *items as f64), 0),
            count(side.left_out),
        ]);
        cells
    };
    let (p, interval) = (if differences.len() > 1 { "Holm p" } else { "p" }, "its 95% interval");
    let interval = if format == Format::Csv { "difference 95% interval" } else { interval };
    let header = [
        "run",
        "method",
        "model",
        "correct",
        "of",
        "accuracy",
        "95% interval",
        "difference",
        interval,
        p,
        "tokens per item",
        "left out",
    ];
    let title = format!("{items} items that every run finished, by the {key} key; differences are from the first run");
    let mut tables = vec![Table::new(title, &header, runs.iter().zip(against_first()).map(run_row))];
    if matches!(format, Format::Text | Format::Markdown) {
        let flips =
            differences.iter().flat_map(|found| [(found, "gained", &found.gained), (found, "lost", &found.lost)]);
        let rows = flips.filter(|(.., ids)| !ids.is_empty()).map(|(found, change, ids)| {
            let more = if ids.len() > MOST_FLIPS_SHOWN { ", … (--json lists all)" } else { "" };
            let shown = format!("{}{more}", ids[..ids.len().min(MOST_FLIPS_SHOWN)].join(", "));
            row(&[&found.run, change], [count(ids.len()), Cell::Text(shown)])
        });
        tables.push(Table::new("Items that flipped", &["run", "change", "items", "ids"], rows));
    }
    tables
}
