// The first view of a page of runs: their figures, the plots and the list.
import { card, counted, html, numeral, percent, table } from "./dom.js";
import { runs } from "./data.js";
import { accuracyPlot, intervalBar, intervalText, rateText, runName, violationPlot } from "./plots.js";
import { itemList } from "./list.js";

const RATES = [
  ["Corrected key", "corrected"],
  ["Proved", "proved"],
  ["Proofs correct", "proof_precision"],
  ["Assumed correct", "assumed_precision"],
  ["Unverified correct", "unverified_accuracy"],
];

function figure(main, detail, title) {
  return html("td", { title }, html("div.figure", {}, main), html("div.quiet", {}, detail));
}

function runRow(run, rates) {
  const { dataset, method, model, items, planned, correct, accuracy, interval, outcomes, spend } = run.summary;
  const unanswered = Object.entries(outcomes).filter(([name, count]) => count > 0 && name !== "correct");
  const rateCell = ([, field]) => {
    const rate = run.summary[field];
    return rate?.of > 0 ? figure(percent(rate.rate), `${numeral(rate.count)} of ${numeral(rate.of)}`, rateText(rate)) : figure("–");
  };
  return html(
    "tr",
    {},
    html("th", { scope: "row" }, runName(run), html("div.quiet", {}, [dataset, method, model].join(" · "))),
    figure(percent(accuracy), [`${numeral(correct)} of ${numeral(items)}`, items < planned && `; ${numeral(planned - items)} not yet run`]),
    figure(intervalBar(run), intervalText(interval)),
    rates.map(rateCell),
    html("td.quiet", {}, unanswered.map(([name, count]) => html("div", {}, `${numeral(count)} ${name.replace("_", " ")}`))),
    html("td.quiet", {}, html("div", {}, counted(spend.calls, "call")), counted(spend.input_tokens + spend.output_tokens, "token")),
  );
}

export function overview() {
  const rates = RATES.filter(([, field]) => runs.some((run) => run.summary[field]?.of > 0));
  const header = ["Run", "Accuracy", "95% interval", ...rates.map(([title]) => title), "Not correct", "Spent"];
  const plots = [
    ["Accuracy by rounds used", accuracyPlot("by_rounds", "rounds")],
    ["Accuracy by hops", accuracyPlot("by_hops", "hops")],
    ...runs.map((run) => [`Violations by code and round${runs.length > 1 ? `: ${run.name}` : ""}`, violationPlot(run)]),
  ];
  return [
    html("header", {}, html("h1", {}, runs.length === 1 ? runs[0].name : counted(runs.length, "run")), html("span.quiet", {}, "triplecheck")),
    html("section.card", {}, table("runs", header, runs.map((run) => runRow(run, rates)))),
    html("div.plots", {}, plots.map(([title, plot]) => plot && card(title, plot))),
    itemList(),
  ];
}
