// One item: its result, a step for each round, and the chosen round.
import { badge, card, counted, html } from "./dom.js";
import { chosenIndex, currentRun, itemLink, joinedText, link, peers, place, storedItem } from "./data.js";
import { erratumText, listedRows, twinOutcome } from "./list.js";
import { panels } from "./panels.js";
import { reasonsCard, standing, worldsCard } from "./findings.js";
import { callsCard, votesCard } from "./calls.js";

/** A link that a key follows too; `main.js` looks for `data-key`. */
function keyLink(key, title, href) {
  const attributes = { id: `key-${key}`, href, tabindex: href ? null : -1, "data-key": key, "aria-disabled": !href && "true" };
  return html("a.button", { ...attributes, title: `Key: ${key.replace("Arrow", "")}` }, title);
}

function listLink() {
  return keyLink("Escape", "All items", itemLink(currentRun(), null));
}

function itemNavigation(run, id) {
  const rows = listedRows(run);
  const at = rows.findIndex((row) => row.id === id);
  const step = (offset) => at >= 0 && rows[at + offset] !== undefined && itemLink(run, rows[at + offset].id);
  return html("nav", { "aria-label": "Items" }, listLink(), keyLink("k", "Previous item", step(-1)), keyLink("j", "Next item", step(1)));
}

function fact(name, ...value) {
  return html("div", {}, html("dt", {}, name), html("dd", {}, value));
}

function itemFacts(item, run) {
  const { key, erratum, spend, samples } = item;
  const answer = item.answer ?? samples[0].answer;
  const twin = (other) => fact(other.name, twinOutcome(run.byId.get(item.id), other));
  return html(
    "dl.facts",
    {},
    (item.outcome || samples[0].status) && fact("Answer", html("b", {}, answer ?? "none"), " ", samples[0].status && badge(samples[0].status)),
    key && fact("Key", html("b", {}, [key.answer, ...(key.aliases ?? [])].join(" | "))),
    erratum && fact("Erratum", erratumText(erratum)),
    item.error && fact("Error", item.error),
    spend && fact("Spent", `${counted(spend.calls, "call")}, ${counted(spend.input_tokens + spend.output_tokens, "token")}, ${spend.seconds.toFixed(1)} s`),
    run && fact("Run", run.name),
    run && peers(run).map(twin),
  );
}

function stepLink(field, index, current, ...content) {
  const href = link({ round: null, world: null, [field]: index + 1 });
  return html("a.step", { id: `${field}-${index + 1}`, href, "aria-current": index === current && "step" }, content);
}

function sampleSteps(samples, current) {
  const step = ({ answer, status }, index) => stepLink("sample", index, current, `Sample ${index + 1}: ${answer ?? "none"}`, badge(status));
  return samples.length > 1 && html("nav", { "aria-label": "Samples" }, samples.map(step));
}

function roundSteps({ rounds, finalRound }, current) {
  const step = ({ verdict }, index) => {
    const decides = index + 1 === finalRound && finalRound < rounds.length;
    return stepLink("round", index, current, `Round ${index + 1}`, verdict && badge(verdict.status), decides && badge("gave the answer"));
  };
  const neighbour = (offset) => rounds[current + offset] !== undefined && link({ round: current + offset + 1, world: null });
  const steps = [keyLink("ArrowLeft", "←", neighbour(-1)), keyLink("ArrowRight", "→", neighbour(1)), rounds.map(step)];
  return rounds.length > 1 && html("nav", { "aria-label": "Rounds" }, steps);
}

function roundDetails({ verdict, feedback }) {
  const sent = feedback && card("Feedback sent", html("pre", {}, joinedText(feedback)));
  return [html("div.halves", {}, verdict && reasonsCard(verdict), sent), verdict && worldsCard(verdict)];
}

export function itemView() {
  const run = currentRun();
  const row = run?.byId.get(place().item);
  if (run && !row) return [html("header", {}, html("h1", {}, `This page has no item “${place().item}”`), listLink())];

  const item = storedItem(row?.at ?? 0);
  const sampleIndex = chosenIndex("sample", item.samples.length);
  const sample = item.samples[sampleIndex];
  const roundIndex = chosenIndex("round", sample.rounds.length);
  const round = sample.rounds[roundIndex];
  return [
    html("header", {}, html("h1", {}, item.id, " ", item.outcome && badge(item.outcome)), run && itemNavigation(run, item.id)),
    itemFacts(item, run),
    sampleSteps(item.samples, sampleIndex),
    roundSteps(sample, roundIndex),
    round && standing(round, roundIndex),
    panels(item, sample, round),
    round && roundDetails(round),
    votesCard(sample),
    callsCard(sample, roundIndex + 1),
  ];
}
