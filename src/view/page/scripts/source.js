// A round's graph, with each finding under the line that it points at.
import { badge, card, html } from "./dom.js";
import { cited, standsFor } from "./pointing.js";

function markedText(text, mark) {
  if (!mark) return text;
  const [start, end] = [mark.before.length, mark.before.length + mark.text.length];
  return [text.slice(0, start), html("mark", {}, text.slice(start, end)), text.slice(end)];
}

export function findingText({ fate, severity, code, message, lines, fix }) {
  return [
    html("div.tags", {}, fate && badge(fate), severity !== code && badge(severity), html("code", {}, code), cited(lines)),
    html("div.message", {}, message),
    fix && html("div.message", {}, html("span.quiet", {}, "Fix: "), fix),
  ];
}

function findingEntry(finding) {
  return html(`li.finding.${finding.severity}`, standsFor(finding.lines), findingText(finding));
}

function goneEntry({ fate, code, message }) {
  return html("li.finding.gone", {}, html("div.tags", {}, badge(fate), html("code", {}, code)), html("div.message", {}, message));
}

function lineFlag(fault, isDoubted) {
  if (fault) return html("span.flag", { title: fault.message }, fault.severity === "error" ? "✕" : "!");
  return isDoubted && html("span.flag", { title: "The answer takes this for granted" }, "?");
}

/** `marks` holds the sets of lines that are `needed` by the answer, `doubted`, and `broken` by the chosen option. */
export function graphCard({ lines, findings, gone }, marks) {
  const faults = new Map();
  // Findings come worst first, and the worst one marks a line.
  for (const finding of findings.filter(({ severity }) => severity !== "note").reverse()) {
    for (const line of finding.lines) faults.set(line, finding);
  }
  const numbers = new Set(lines.filter(([edit]) => edit !== "removed").map(([, number]) => number));
  const home = (finding) => [finding.mark?.line, finding.lines.at(-1)].find((line) => numbers.has(line));
  const byLine = Map.groupBy(findings, home);
  const line = ([edit, number, text]) => {
    if (edit === "removed") {
      return html("li.line.removed", {}, html("span.label"), html("span.sign", {}, "−"), html("del", {}, text));
    }
    const fault = faults.get(number);
    const classes = ["line", edit, fault?.severity, ...Object.keys(marks).filter((name) => marks[name].has(number))];
    const entry = html(
      `li.${classes.filter(Boolean).join(".")}`,
      { id: `line-${number}`, ...standsFor([number]) },
      html("span.label", {}, number),
      html("span.sign", {}, edit === "added" && "+"),
      html("span", {}, markedText(text, fault?.mark?.line === number && fault.mark)),
      lineFlag(fault, marks.doubted.has(number)),
    );
    return [entry, byLine.get(number)?.map(findingEntry)];
  };
  return card(
    "Graph",
    lines.length === 0 && html("p.quiet", {}, "The graph is empty."),
    html("ol.source", {}, byLine.get(undefined)?.map(findingEntry), lines.map(line), gone.map(goneEntry)),
  );
}
