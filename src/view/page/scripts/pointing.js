// Whatever has `data-lines` lights up with everything else that shares one of those lines of the graph.
import { html } from "./dom.js";

/** The attributes of something that stands for these lines of the graph. */
export function standsFor(lines) {
  return lines.length > 0 ? { "data-lines": lines.join(" "), tabindex: 0 } : {};
}

export const lineText = (round, line) => round.lines.find(([edit, number]) => edit !== "removed" && number === line)?.[2];
export const linesText = (lines) => `${lines.length === 1 ? "line" : "lines"} ${lines.join(", ")}`;

/** Nothing, if `text` names lines itself. */
export function cited(lines, text = "") {
  return lines.length > 0 && !/\blines?\b/.test(text) && html("span.quiet", {}, linesText(lines));
}

/** Scrolls a list, and never the page, until its first lit entry is in view. */
function reveal(list) {
  const first = list.querySelector(".lit");
  if (!first) return;
  const [inner, outer] = [first.getBoundingClientRect(), list.getBoundingClientRect()];
  const top = Math.max(outer.top, 0);
  if (inner.top < top || inner.bottom > Math.min(outer.bottom, innerHeight)) list.scrollTop += inner.top - top;
}

export function lightUp(target) {
  const source = target?.closest?.("[data-lines]");
  const numbers = (list) => list.split(" ").filter(Boolean);
  const lines = new Set(source ? numbers(source.dataset.lines) : []);
  const neighbourhood = source?.closest(".drawing, .board, .sentences, .options, .standing");
  // A cell follows from its lines, and has nothing to do with an option or a finding that happens to share one.
  const isPremise = source?.matches(".line, .sentences li");
  const answers = (element) =>
    !neighbourhood?.contains(element) &&
    (isPremise || !element.matches(".cell, .finding, .standing *")) &&
    numbers(element.dataset.own ?? element.dataset.lines).some((line) => lines.has(line));
  for (const element of document.querySelectorAll("[data-lines]")) {
    element.classList.toggle("lit", element === source || answers(element));
  }
  const passage = document.querySelector(".passage-panel .sentences");
  if (passage && !passage.contains(source)) reveal(passage);
}
