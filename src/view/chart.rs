//! The figure of `table`: a bar for each row's mean accuracy, with its standard deviation and a dot for each seed.

use super::escape::{markup, one_line};
use crate::report::Average;
use crate::text::shortened;

const ROW: f64 = 24.0;
const PLOT_WIDTH: f64 = 360.0;
const MARGIN: f64 = 12.0;
const VALUE_WIDTH: f64 = 90.0;
/// Generous for a 12-pixel sans-serif font.
const LETTER_WIDTH: f64 = 7.2;
const LONGEST_LABEL: usize = 60;
const CAPTION: &str = "Accuracy (%): mean, standard deviation and each seed";

pub(crate) fn accuracy_chart(averages: &[Average]) -> String {
    let longest = averages.iter().map(|average| label(average).chars().count()).max().unwrap_or_default();
    let left = 2.0 * MARGIN + LETTER_WIDTH * longest as f64;
    let x = |rate: f64| left + PLOT_WIDTH * rate.clamp(0.0, 1.0);
    let (mut body, mut y) = (Vec::new(), MARGIN);
    for group in averages.chunk_by(|one, next| (&one.dataset, &one.model) == (&next.dataset, &next.model)) {
        let heading = shortened(&format!("{}, {}", group[0].dataset, group[0].model), LONGEST_LABEL);
        body.push(text(MARGIN, y + ROW / 2.0, r#"font-weight="bold""#, &heading));
        y += ROW;
        let bottom = y + ROW * group.len() as f64;
        body.extend(ticks().map(|tick| format!(r##"<path d="M{:.1} {y}V{bottom}" stroke="#ddd"/>"##, x(tick))));
        for average in group {
            let middle = y + ROW / 2.0;
            body.push(text(left - MARGIN / 2.0, middle, r#"text-anchor="end""#, &label(average)));
            body.extend(marks(average, middle, x));
            y += ROW;
        }
    }
    let centred = r#"text-anchor="middle""#;
    body.extend(ticks().map(|tick| text(x(tick), y + ROW / 2.0, centred, &format!("{:.0}", 100.0 * tick))));
    body.push(text(x(0.5), y + 1.3 * ROW, centred, CAPTION));
    let (width, height) = ((x(1.0) + VALUE_WIDTH).ceil(), y + 2.0 * ROW);
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" role="img">
<title>{CAPTION}</title>
<rect width="100%" height="100%" fill="white"/>
{}
</svg>
"#,
        body.join("\n")
    )
}

fn ticks() -> impl Iterator<Item = f64> {
    (0..=4).map(|quarter| f64::from(quarter) / 4.0)
}

fn label(average: &Average) -> String {
    let mut remarks = average.differences.clone();
    remarks.extend((average.unfinished > 0).then(|| "unfinished".to_owned()));
    let remarks = if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join("; ")) };
    shortened(&format!("{}{remarks}", average.method), LONGEST_LABEL)
}

fn marks(average: &Average, y: f64, x: impl Fn(f64) -> f64) -> Vec<String> {
    let Some(mean) = average.accuracy else { return Vec::new() };
    let mut marks =
        vec![format!(r##"<path d="M{:.1} {y}H{:.1}" stroke="#9ec5e8" stroke-width="16"/>"##, x(0.0), x(mean))];
    let mut value = format!("{:.1}", 100.0 * mean);
    if let Some(deviation) = average.deviation {
        let (low, high) = (x(mean - deviation), x(mean + deviation));
        marks.push(format!(r#"<path d="M{low:.1} {y}m0 -5v10m0 -5H{high:.1}m0 -5v10" stroke="black" fill="none"/>"#));
        value += &format!(" ± {:.1}", 100.0 * deviation);
    }
    let seeds = average.runs.iter().filter_map(|run| run.accuracy.rate);
    marks.extend(seeds.map(|rate| format!(r##"<circle cx="{:.1}" cy="{y}" r="2.5" fill="#14406b"/>"##, x(rate))));
    marks.push(text(x(1.0) + MARGIN / 2.0, y, "", &value));
    marks
}

fn text(x: f64, middle: f64, attributes: &str, text: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{:.1}" {attributes}>{}</text>"#, middle + 4.0, markup(&one_line(text)))
}
