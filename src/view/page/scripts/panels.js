// A round's three panels. Whatever has `data-lines` lights up with everything else that shares one of those lines.
import { card, html } from "./dom.js";
import { storedText } from "./data.js";

/** The attributes of something that stands for these lines of the graph. */
export function standsFor(lines) {
  return lines.length > 0 ? { "data-lines": lines.join(" "), tabindex: 0 } : {};
}

function problemPanel(parts, round) {
  const part = ({ role, label, text }, index) =>
    html(`li.${role}`, standsFor(round?.citations[index] ?? []), html("span.label", {}, label), html("span", {}, text));
  return card("Problem", html("ol.sentences", {}, parts.map(part)));
}

function markedText(text, mark) {
  if (!mark) return text;
  const [start, end] = [mark.before.length, mark.before.length + mark.text.length];
  return [text.slice(0, start), html("mark", {}, text.slice(start, end)), text.slice(end)];
}

function graphPanel(round) {
  const faults = new Map();
  // Findings come worst first, and the worst one marks a line.
  for (const finding of round.findings.filter(({ severity }) => severity !== "note").reverse()) {
    for (const line of finding.lines) faults.set(line, finding);
  }
  const line = ([edit, number, text]) => {
    if (edit === "removed") {
      return html("li.removed", {}, html("span.label"), html("span.sign", {}, "−"), html("del", {}, text));
    }
    const fault = faults.get(number);
    return html(
      `li.${edit}${fault ? `.${fault.severity}` : ""}`,
      standsFor([number]),
      html("span.label", {}, number),
      html("span.sign", {}, edit === "added" && "+"),
      html("span", {}, markedText(text, fault?.mark?.line === number && fault.mark)),
      fault && html("span.flag", { title: fault.message }, fault.severity === "error" ? "✕" : "!"),
    );
  };
  return card("Graph", round.lines.length > 0 ? html("ol.source", {}, round.lines.map(line)) : html("p.quiet", {}, "The graph is empty."));
}

function drawingKey(drawing) {
  const entries = [
    [".edge:not(.derived)", "stated"],
    [".derived", "derived"],
    [".conflict", "conflict"],
    [".group", "group"],
  ];
  const present = entries.filter(([selector]) => drawing.querySelector(selector));
  return html("p.legend", {}, present.map(([, name]) => html(`span.key.key-${name}`, {}, name === "conflict" ? "✕ conflict" : name)));
}

function parsedDrawing({ drawing }) {
  return new DOMParser().parseFromString(storedText(drawing), "image/svg+xml").documentElement;
}

function drawingPanel(round) {
  if (round.drawing === null) return card("Drawing", html("p.quiet", {}, "This round has nothing to draw."));
  const drawing = parsedDrawing(round);
  drawing.setAttribute("aria-label", "The graph's things and edges");
  // The choice is kept on the body so that it outlasts this round.
  const isEnlarged = () => String(document.body.classList.contains("enlarged"));
  const onclick = (event) => {
    document.body.classList.toggle("enlarged");
    event.target.setAttribute("aria-pressed", isEnlarged());
  };
  return card(
    ["Drawing", html("button.button.enlarge", { onclick, "aria-pressed": isEnlarged() }, "Enlarge")],
    html("div.scroll.canvas", {}, drawing),
    drawingKey(drawing),
    round.drawingNote && html("p.quiet", {}, round.drawingNote),
  );
}

export function panels({ parts, rounds }, round) {
  const drawn = rounds.find(({ drawing }) => drawing !== null);
  const cards = { problem: parts.length > 0 && problemPanel(parts, round), graph: round && graphPanel(round), picture: drawn && drawingPanel(round) };
  const shown = Object.entries(cards).filter(([, panel]) => panel);
  for (const [name, panel] of shown) panel.classList.add(`${name}-panel`);
  return html("div.panels", { style: drawn && `--drawing-width: ${parsedDrawing(drawn).getAttribute("width")}px` }, shown.map(([, panel]) => panel));
}

/** Scrolls a panel, and never the page, to its first lit entry. */
function reveal(list) {
  const first = list.querySelector(".lit");
  if (!first) return;
  const [inner, outer] = [first.getBoundingClientRect(), list.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) list.scrollTop += inner.top - outer.top - 8;
}

export function lightUp(target) {
  const source = target?.closest?.("[data-lines]");
  const linesOf = (element) => element.dataset.lines.split(" ").filter(Boolean);
  const lines = new Set(source ? linesOf(source) : []);
  for (const element of document.querySelectorAll("[data-lines]")) {
    // Within the pointer's own panel only the thing under it lights up: its neighbours share lines by accident.
    const isNeighbour = element.closest(".card") === source?.closest(".card");
    element.classList.toggle("lit", element === source || (!isNeighbour && linesOf(element).some((line) => lines.has(line))));
  }
  for (const list of document.querySelectorAll(".sentences, .source")) {
    if (!list.contains(source)) reveal(list);
  }
}
