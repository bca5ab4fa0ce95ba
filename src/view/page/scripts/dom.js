// Builds elements. Strings always become text nodes, so nothing from a run is ever read as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child !== false && child !== null && child !== undefined) element.append(child);
  }
  return element;
}

/** `tag` may carry classes, as in "span.badge". Children that are false, null or undefined are skipped. */
export function html(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  return fill(document.createElement(name), { class: classes.join(" ") || null, ...attributes }, children);
}

export function shape(name, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
}

export function card(title, ...children) {
  return html("section.card", {}, html("h2", {}, title), children);
}

/** A table that scrolls sideways rather than widen the page. A header cell is text, or a ready `th`. */
export function table(className, header, rows) {
  const cells = header.map((cell) => (typeof cell === "string" ? html("th", { scope: "col" }, cell) : cell));
  const head = html("thead", {}, html("tr", {}, cells));
  return html("div.scroll", {}, html("table", { class: className }, head, html("tbody", {}, rows)));
}

const TONES = {
  good: ["correct", "proved", "consistent", "fixed", "valid", "approved", "follows"],
  bad: ["wrong", "conflict", "invalid", "error", "failed", "not_valid", "rejected", "contradicted"],
  doubtful: ["assumed", "open", "unknown", "warning", "abstained", "unreadable", "cut_off", "stayed", "unchecked", "unsettled", "depends", "not_translated", "undecided"],
};

/** An outcome, a status, a severity or a finding's fate. */
export function badge(word) {
  const tone = Object.keys(TONES).find((name) => TONES[name].includes(word)) ?? "plain";
  return html(`span.badge.${tone}`, {}, word.replace("_", " "));
}

export const numeral = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${numeral(number)} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (rate) => (rate === null ? "–" : `${(100 * rate).toFixed(1)}%`);
