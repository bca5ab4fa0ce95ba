// What the checker said of a round: findings, options, reasons and worlds.
import { badge, card, html, table } from "./dom.js";
import { standsFor } from "./panels.js";

/** Nothing, if `text` names lines itself. */
function cited(lines, text = "") {
  return lines.length > 0 && !/\blines?\b/.test(text) && html("span.quiet.cited", {}, `${lines.length === 1 ? "line" : "lines"} ${lines.join(", ")}`);
}

function findingEntry({ fate, severity, code, message, lines, fix }, isPresent) {
  return html(
    isPresent ? "li" : "li.gone",
    standsFor(isPresent ? lines : []),
    html("div.tags", {}, badge(fate), isPresent && severity !== code && badge(severity), html("code", {}, code), isPresent && cited(lines)),
    html("div.message", {}, message),
    isPresent && fix && html("div.message", {}, html("span.quiet", {}, "Fix: "), fix),
  );
}

export function findingsCard({ findings, gone, verdict }) {
  const entries = [...findings.map((finding) => findingEntry(finding, true)), ...gone.map((finding) => findingEntry(finding, false))];
  const nothing = verdict ? "The checker found no fault." : "This method does not check its graphs.";
  return card("Findings", entries.length > 0 ? html("ul.findings", {}, entries) : html("p.quiet", {}, nothing));
}

function optionsCard(options) {
  const worldButton = (index) => {
    const onclick = () => document.getElementById(`world-${index}`)?.focus();
    return html("button.inline", { onclick }, `world ${index + 1}`);
  };
  const row = ({ label, line, answers, reason, lines = [], world }) =>
    html(
      answers ? "tr.answers" : "tr",
      standsFor([line, ...lines]),
      html("th", { scope: "row" }, `${answers ? "✓" : "✗"} ${label}`),
      html("td", {}, reason, " ", cited(lines, reason), " ", world !== undefined && worldButton(world)),
    );
  return card("Options", table("options", ["Option", "Outcome"], options.map(row)));
}

function stepsCard(title, steps) {
  const step = ({ text, lines }) => html("li", standsFor(lines), text, " ", cited(lines, text));
  return steps.length > 0 && card(title, html("ul.steps", {}, steps.map(step)));
}

function worldFigure({ title, grids }, index) {
  const row = ([subject, ...cells]) => html("tr", {}, html("th", { scope: "row" }, subject), cells.map((cell) => html("td", {}, cell)));
  return html(
    "figure.world",
    { id: `world-${index}`, tabindex: -1 },
    html("figcaption", {}, html("b", {}, `World ${index + 1}`), " ", title),
    grids.length > 0 ? grids.map(({ header, rows }) => table("grid", header, rows.map(row))) : html("p.quiet", {}, "No edges."),
  );
}

export function explanationCards({ options, reasons, defaults }) {
  return [options.length > 0 && optionsCard(options), stepsCard("Reasons", reasons), stepsCard("Defaults", defaults)];
}

export function worldsCard({ worlds }) {
  return worlds.length > 0 && card("Witness worlds", html("div.worlds", {}, worlds.map(worldFigure)));
}
