// What the checker made of a round: what its answer stands on, its reasons and its worlds.
import { badge, card, counted, html, table } from "./dom.js";
import { choose, place } from "./data.js";
import { cited, linesText, standsFor } from "./pointing.js";

const MOST_GROUNDS = 16;
/** More would push the question out of the window, so they are folded. */
const MOST_DOUBTS = 3;

function groundChips(grounds) {
  const bySentence = [...Map.groupBy(grounds, ({ sentences }) => sentences.join(", "))];
  bySentence.sort(([one], [another]) => one.localeCompare(another, "en", { numeric: true }));
  const chip = ([label, own]) => {
    const lines = own.map(({ line }) => line);
    const title = (own[0].quotes ?? own.map(({ text }) => text)).join("\n");
    return html("span.chip", { ...standsFor(lines), title }, label || (lines.length > 4 ? counted(lines.length, "other line") : linesText(lines)));
  };
  const others = bySentence.length - MOST_GROUNDS;
  return html("p.grounds", {}, "Stands on ", bySentence.slice(0, MOST_GROUNDS).map(chip), others > 0 && ` and ${others} more`);
}

/** A default that is no doubt comes from a pack. */
function doubtList({ defaults = [], doubts = [] }) {
  const entry = ({ text, lines }) => {
    const kind = doubts.find((doubt) => doubt.text === text)?.kind ?? "default";
    return html("li", standsFor(lines), html("span.badge.doubtful", {}, kind.replace("-", " ")), " ", text, " ", cited(lines, text));
  };
  const folded = defaults.length > MOST_DOUBTS + 1 ? defaults.slice(MOST_DOUBTS) : [];
  const more = folded.length > 0 && html("details", {}, html("summary", { id: "more-doubts" }, `and ${folded.length} more`), html("ul", {}, folded.map(entry)));
  return defaults.length > 0 && html("div.doubts", {}, html("ul", {}, defaults.slice(0, defaults.length - folded.length).map(entry)), more);
}

function findingCount(findings) {
  const count = (severity) => findings.filter((finding) => finding.severity === severity).length;
  const counts = ["error", "warning"].filter(count).map((severity) => counted(count(severity), severity));
  const onclick = () => document.querySelector(".finding:is(.error, .warning)").scrollIntoView({ block: "center" });
  return counts.length > 0 && html("button.inline", { id: "to-findings", onclick }, `${counts.join(" and ")} in the graph`);
}

/** The round's outcome at a glance. `before` is the number of the round before it, or 0. */
export function standing({ verdict, findings, lines }, before) {
  const isSame = before > 0 && lines.every(([edit]) => edit === "kept");
  const unchanged = isSame && html("p.unchanged", {}, `This round changed nothing: its graph is that of round ${before}.`);
  if (!verdict) return html("section.card.standing", {}, html("p.quiet", {}, "This method does not check its graphs."), unchanged);
  const { status, answer, caption, grounds = [] } = verdict;
  return html(
    `section.card.standing.${status}`,
    {},
    html("p.caption", {}, badge(status), " ", answer !== null && [html("b", {}, answer), " · "], caption),
    grounds.length > 0 && groundChips(grounds),
    findingCount(findings),
    doubtList(verdict),
    unchanged,
  );
}

export function reasonsCard({ reasons = [] }) {
  const step = ({ text, lines }) => html("li", standsFor(lines), text, " ", cited(lines, text));
  return reasons.length > 0 && card("Reasons", html("ul.steps", {}, reasons.map(step)));
}

function worldFigure({ title, grids, cells }, index) {
  const row = ([subject, ...values]) => html("tr", {}, html("th", { scope: "row" }, subject), values.map((value) => html("td", {}, value)));
  const isShown = Number(place().world) === index + 1;
  const onclick = () => {
    choose({ world: isShown ? null : index + 1, option: null, figure: null });
    if (!isShown) document.querySelector(".figure-panel").scrollIntoView({ block: "nearest" });
  };
  const show = cells && html("button.inline", { id: `world-${index}`, onclick, "aria-pressed": String(isShown) }, isShown ? "take off the board" : "show on the board");
  return html(
    "figure.world",
    {},
    html("figcaption", {}, html("b", {}, `World ${index + 1}`), " ", title, " ", show),
    grids.length > 0 ? grids.map(({ header, rows }) => table("grid", header, rows.map(row))) : html("p.quiet", {}, "Nothing beyond the stated facts."),
  );
}

export function worldsCard({ worlds }) {
  return worlds.length > 0 && card("Witness worlds", html("div.worlds", {}, worlds.map(worldFigure)));
}
