// A round's panels: the question, the passage, the graph, and a board or a drawing.
import { badge, card, html } from "./dom.js";
import { choose, place } from "./data.js";
import { cited, lineText, standsFor } from "./pointing.js";
import { graphCard } from "./source.js";
import { policyAccount } from "./policy.js";
import { boardFigure, overlay } from "./board.js";
import { drawingFigure, drawingSize, isBanner } from "./drawing.js";

const sameLabel = (one, another) => one?.toLowerCase() === another?.toLowerCase();

function sentenceList(parts, marks) {
  const sentence = ({ role, label, text, lines }) => {
    const classes = Object.keys(marks).filter((name) => lines.some((line) => marks[name].has(line)));
    const attributes = { id: `sentence-${label}`, ...standsFor(lines) };
    return html(`li.${[role, ...classes].join(".")}`, attributes, html("span.label", {}, label), html("span", {}, text));
  };
  return html("ol.sentences", {}, parts.map(sentence));
}

/** The problem's options, then any that only the graph has, each with how it fared. */
function optionsOf(parts, round) {
  const outcomes = round?.verdict?.options ?? [];
  const listed = parts.map((part) => ({ ...part, outcome: outcomes.find(({ label }) => sameLabel(label, part.label)) }));
  const ownText = (line) => lineText(round, line)?.replace(/^[^:]*:\s*/, "");
  const others = outcomes.filter((outcome) => listed.every((option) => option.outcome !== outcome));
  return [...listed, ...others.map((outcome) => ({ label: outcome.label, text: ownText(outcome.line), lines: [outcome.line], outcome }))];
}

function canBeShown(outcome, round) {
  return outcome && round.board && (outcome.world !== undefined || round.board.clashes.some(({ line }) => line === outcome.line));
}

function optionEntry({ label, text, lines, outcome }, { key, erratum }, round, chosen) {
  const isChosen = outcome !== undefined && outcome === chosen;
  const onclick = () => choose({ option: isChosen ? null : label, world: null, figure: null });
  const world = !round?.board && outcome?.world !== undefined && `world ${outcome.world + 1}`;
  const content = [
    html("span.label", {}, outcome && (outcome.answers ? "✓ " : "✗ "), label),
    html(
      "span.text",
      {},
      text,
      " ",
      sameLabel(key?.answer, label) && badge("key"),
      sameLabel(erratum?.answer, label) && badge("corrected key"),
    ),
    outcome && html("span.reason", {}, outcome.reason, " ", cited(outcome.lines ?? [], outcome.reason), " ", world),
  ];
  const attributes = { id: `option-${label}`, ...standsFor([...lines, ...(outcome?.lines ?? [])]), "data-own": lines.join(" ") };
  const entry = canBeShown(outcome, round)
    ? html("button.option", { ...attributes, onclick, "aria-pressed": String(isChosen) }, content)
    : html("div.option", attributes, content);
  return html(outcome?.answers ? "li.answers" : "li", {}, entry);
}

function questionCard(parts, item, round, chosen, marks) {
  const question = parts.filter(({ role }) => role === "question");
  const options = optionsOf(parts.filter(({ role }) => role === "option"), round);
  const hint = options.some(({ outcome }) => canBeShown(outcome, round)) && html("span.quiet", {}, "Choose an option to see it on the board");
  const entries = options.map((option) => optionEntry(option, item, round, chosen));
  const policy = policyAccount(round?.verdict ?? {});
  if (question.length + options.length === 0) return policy && card("What decides it", policy);
  return card(["Question", hint], sentenceList(question, marks), html("ol.options", {}, entries), policy);
}

function figureCard(round, parts, laid, showsBoard, isWide) {
  const tab = (name, title, isShown) =>
    html("button.button", { id: `figure-${name}`, onclick: () => choose({ figure: name }), "aria-pressed": String(isShown) }, title);
  const widen = html("button.button.widen", { id: "widen", onclick: () => choose({ wide: isWide ? 0 : 1 }), "aria-pressed": String(isWide) }, "Full width");
  const title = round.board ? html("span.tabs", {}, tab("board", "Board", showsBoard), tab("drawing", "Drawing", !showsBoard)) : "Drawing";
  const { controls, figure } = showsBoard ? { figure: boardFigure(round, parts, laid) } : drawingFigure(round);
  return card(
    [title, html("span.zoom", {}, controls, widen)],
    figure,
    round.whyNoBoard && html("p.quiet", {}, `No board: ${round.whyNoBoard}.`),
  );
}

function chosenIn(round) {
  const { option: label, world } = place();
  const option = round?.verdict?.options?.find((outcome) => sameLabel(outcome.label, label));
  return { option, world: option ? option.world : Number(world) - 1 };
}

export function panels(item, sample, round) {
  const parts = sample.parts.map((part, index) => ({ ...part, lines: round?.citations[index] ?? [] }));
  const chosen = chosenIn(round);
  const laid = overlay(round ?? {}, chosen);
  const { grounds = [], defaults = [] } = round?.verdict ?? {};
  const marks = {
    needed: new Set(grounds.map(({ line }) => line)),
    doubted: new Set(defaults.flatMap(({ lines }) => lines)),
    broken: new Set(chosen.option ? laid.clashes.flatMap(({ breaks }) => breaks) : []),
  };
  const passage = parts.filter(({ role }) => role === "passage");
  const drawn = sample.rounds.find(({ drawing }) => drawing !== null);
  const showsBoard = Boolean(round?.board) && place().figure !== "drawing";
  const size = drawn && !showsBoard && drawingSize(drawn);
  // A puzzle's panels stay where they are while the reader moves between rounds and figures.
  const isPuzzle = sample.rounds.some(({ board }) => board);
  const isWide = place().wide ? place().wide === "1" : Boolean(size) && !isPuzzle && isBanner(size);
  const cards = {
    question: questionCard(parts, item, round, chosen.option, marks),
    figure: (drawn || round?.board) && figureCard(round, sample.parts, laid, showsBoard, isWide),
    passage: passage.length > 0 && card("Passage", sentenceList(passage, marks)),
    graph: round && graphCard(round, marks),
  };
  for (const [name, panel] of Object.entries(cards)) if (panel) panel.classList.add(`${name}-panel`);
  return html(
    !isWide && cards.figure ? "div.panels.beside" : "div.panels",
    { style: size && `--drawing-width: ${size.width}px` },
    cards.question || null,
    cards.figure || null,
    html("div.texts", {}, cards.passage, cards.graph),
  );
}
