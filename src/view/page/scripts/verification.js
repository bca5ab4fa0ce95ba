// The page of `verify`: an answer's sentences with their claims, beside the question's with their facts.
import { badge, card, html } from "./dom.js";
import { verification } from "./data.js";
import { cited, standsFor } from "./pointing.js";
import { findingText } from "./source.js";
import { policyAccount } from "./policy.js";
import { callsCard } from "./calls.js";

function claimEntry(claim) {
  const { outcome, text, reason, right_value: right, lines, doubts, defaults } = claim;
  const granted = (kind) => (what) => html("div", {}, html("span.badge.doubtful", {}, kind), " ", what);
  return html(
    "li.claim",
    standsFor(lines),
    html("div.tags", {}, badge(outcome), text && html("code", {}, text), cited(lines)),
    reason && html("div.message", {}, reason),
    right && html("div.right-value", {}, html("code", {}, right.term), " is ", html("b", {}, right.value)),
    doubts.map(granted("doubt")),
    defaults.map(granted("default")),
    policyAccount(claim),
  );
}

function factEntry({ line, text }) {
  const findings = verification.diagnostics.filter(({ lines }) => lines.includes(line));
  return html(`li.line.${findings[0]?.severity ?? "kept"}`, standsFor([line]), html("span.label", {}, line), html("span.sign"), text);
}

/** Each sentence above what was made of it. Whatever cites none of them comes first. */
function bySentence(sentences, things, entry, nothing) {
  const stray = things.filter((thing) => sentences.every(({ label }) => !thing.sentences.includes(label)));
  const section = ({ label, text }) => {
    const own = things.filter((thing) => thing.sentences.includes(label));
    const isPassedOver = verification.passed_over.some((sentence) => sentence.label === label);
    return [html("li.said", {}, html("span.label", {}, label), html("span", {}, text, " ", isPassedOver && badge(nothing))), own.map(entry)];
  };
  return html("ol.source", {}, stray.map(entry), sentences.map(section));
}

export function verificationView() {
  const { status, caption, sentences, claims, facts, diagnostics, calls } = verification;
  const [question, answer] = [true, false].map((wanted) => sentences.filter((sentence) => sentence.in_question === wanted));
  const finding = (found) => html(`li.finding.${found.severity}`, standsFor(found.lines), findingText(found));
  return [
    html("header", {}, html("h1", {}, "Verification"), html("span.quiet", {}, "triplecheck")),
    html(`section.card.standing.${status}`, {}, html("p.caption", {}, badge(status), " ", caption)),
    html(
      "div.halves",
      {},
      card("The answer and its claims", bySentence(answer, claims, claimEntry, "no claim")),
      card("The question and its facts", bySentence(question, facts, factEntry, "no fact"), html("ul", {}, diagnostics.map(finding))),
    ),
    callsCard({ calls, rounds: [], status: "proved" }, 1),
  ];
}
