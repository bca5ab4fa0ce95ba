// The overview's plots. Every figure in them was computed by the report; this file only draws.
import { badge, counted, html, numeral, percent, shape, table } from "./dom.js";
import { link, runs } from "./data.js";

const SERIES_COLOURS = 6;
const MARKERS = [
  "M-4,0a4,4 0 1 0 8,0a4,4 0 1 0 -8,0",
  "M-4,-4h8v8h-8z",
  "M0,-5l5,9h-10z",
  "M0,-5.5l5.5,5.5l-5.5,5.5l-5.5,-5.5z",
  "M0,5l5,-9h-10z",
];

const series = (run) => `series series-${(run.number - 1) % SERIES_COLOURS}`;

function marker(run, x, y) {
  return shape("path", { d: MARKERS[(run.number - 1) % MARKERS.length], transform: `translate(${x} ${y})` });
}

export function runName(run) {
  const symbol = shape("svg", { class: series(run), width: 14, height: 12, "aria-hidden": true }, marker(run, 6, 6));
  return html("span.run-name", {}, symbol, run.name);
}

export function intervalText(interval) {
  return interval ? `${percent(interval[0])} to ${percent(interval[1])}` : "–";
}

export function rateText({ rate, count, of, interval }) {
  return `${percent(rate)}: ${numeral(count)} of ${numeral(of)}; 95% interval ${intervalText(interval)}`;
}

/** A run's accuracy and its interval, on a scale from 0 to 100%. */
export function intervalBar(run) {
  const { accuracy, interval } = run.summary;
  if (!interval) return null;
  const x = (rate) => 6 + 128 * rate;
  return shape(
    "svg",
    { class: series(run), width: 140, height: 14, "aria-hidden": true },
    shape("line", { class: "rule", x1: x(0), x2: x(1), y1: 7, y2: 7 }),
    shape("line", { x1: x(interval[0]), x2: x(interval[1]), y1: 7, y2: 7 }),
    marker(run, x(accuracy), 7),
  );
}

/** Accuracy with its interval for each slice in `field` of the summaries, one series a run. */
export function accuracyPlot(field, axisTitle) {
  const shown = runs.filter((run) => run.summary[field].length > 0);
  const labels = [...new Set(shown.flatMap((run) => run.summary[field].map((slice) => slice.label)))];
  if (labels.length === 0) return null;
  labels.sort((one, another) => one - another);

  const [left, top, height] = [42, 10, 150];
  const band = Math.max(320 / labels.length, 22, 12 * shown.length + 8);
  const right = left + band * labels.length;
  const y = (rate) => top + height * (1 - rate);
  const centre = (label) => left + band * (labels.indexOf(label) + 0.5);
  const gridLine = (rate) => [
    shape("line", { class: "rule", x1: left, x2: right, y1: y(rate), y2: y(rate) }),
    shape("text", { x: left - 6, y: y(rate) + 4, "text-anchor": "end" }, `${100 * rate}%`),
  ];
  const point = (run, slice) => {
    const x = centre(slice.label) + 12 * (shown.indexOf(run) - (shown.length - 1) / 2);
    return shape(
      "g",
      { class: series(run) },
      shape("title", {}, `${run.name}, ${rateText(slice)}`),
      shape("line", { x1: x, x2: x, y1: y(slice.interval[0]), y2: y(slice.interval[1]) }),
      marker(run, x, y(slice.rate)),
    );
  };
  const plot = shape(
    "svg",
    { class: "plot", viewBox: `0 0 ${right + 8} ${y(0) + 40}`, role: "img", "aria-label": `Accuracy by ${axisTitle}` },
    [0, 0.25, 0.5, 0.75, 1].map(gridLine),
    labels.map((label) => shape("text", { x: centre(label), y: y(0) + 18, "text-anchor": "middle" }, label)),
    shape("text", { x: (left + right) / 2, y: y(0) + 35, "text-anchor": "middle" }, axisTitle),
    shown.map((run) => run.summary[field].map((slice) => point(run, slice))),
  );
  return [plot, runs.length > 1 && html("p.legend", {}, shown.map(runName))];
}

/** A heat map of how often each code came up in each round. A code links to its items. */
export function violationPlot(run) {
  const counts = run.summary.codes_by_round;
  if (counts.length === 0) return null;
  const rounds = Array.from({ length: Math.max(...counts.map(({ round }) => round)) }, (_, index) => index + 1);
  const most = Math.max(...counts.map(({ count }) => count));
  const totals = new Map();
  for (const { code, count } of counts) totals.set(code, (totals.get(code) ?? 0) + count);

  const cell = (code, round) => {
    const count = counts.find((entry) => entry.code === code && entry.round === round)?.count ?? 0;
    const title = `${counted(count, "finding")} in round ${round}`;
    return html("td", { style: `--heat: ${(55 * count) / most}%`, title }, count > 0 ? numeral(count) : "·");
  };
  const row = ([code]) => {
    const href = link({ run: runs.length > 1 ? run.number : null, code, page: null, search: null, outcome: null, status: null });
    // The page's own filter may have left out every item that has it.
    const isListed = run.rows.some(({ codes }) => codes.includes(code));
    const name = isListed ? html("a", { href }, code) : html("span", { title: "No item of this page has it" }, code);
    const severities = html("td.severity", {}, run.severities[code]?.map(badge));
    return html("tr", {}, html("th", { scope: "row" }, name), severities, rounds.map((round) => cell(code, round)));
  };
  return table("heat", ["Code", "Severity", ...rounds.map(String)], [...totals].sort((one, another) => another[1] - one[1]).map(row));
}
