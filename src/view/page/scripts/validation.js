// The page of `validate`: totals by code, and each violation with its triples.
import { badge, card, counted, html, numeral, table } from "./dom.js";
import { link, place, validation } from "./data.js";
import { choice, liveList, paged, searchBox, searchWords } from "./list.js";
import { findingText } from "./source.js";

function violationEntry(violation) {
  const triples = violation.triples.map((triple) => html("div.line", {}, `(${triple.join(", ")})`));
  return html(`li.finding.${violation.severity}`, {}, findingText(violation), triples);
}

function violationList(update) {
  const [{ code }, words] = [place(), searchWords()];
  const isWanted = (violation) => {
    violation.searchText ??= [violation.code, violation.message, ...violation.triples.flat()].join("\n").toLowerCase();
    return (!code || violation.code === code) && words.every((word) => violation.searchText.includes(word));
  };
  const { pager, shown } = paged(validation.violations.filter(isWanted), counted(validation.violations.length, "violation"), update);
  return [pager, html("ol.violations", {}, shown.map(violationEntry))];
}

function violationsCard({ codes, leftOut }) {
  const { body, update } = liveList(violationList);
  const controls = html("div.controls", {}, searchBox("Search violations", update), choice("code", "Code", codes.map(({ code }) => code), update));
  const note = leftOut > 0 && html("p.quiet", {}, `This page leaves out ${counted(leftOut, "violation")}, which --json lists. The totals include them.`);
  return card("Violations", note, controls, body);
}

export function validationView() {
  const { name, triples, errors, warnings, codes, unchecked } = validation;
  const total = ({ code, severity, count }) =>
    html("tr", {}, html("td", {}, html("a", { href: link({ code, search: null, page: null }) }, code)), html("td", {}, badge(severity)), html("td", {}, numeral(count)));
  const skipped = (entry) => html("tr", {}, html("td", {}, entry.name), html("td", {}, numeral(entry.triples)));
  const summary = `${counted(errors, "error")} and ${counted(warnings, "warning")} in ${counted(triples, "triple")}`;
  return [
    html("header", {}, html("h1", {}, name), html("span.quiet", {}, "triplecheck")),
    html(`section.card.standing.${errors > 0 ? "invalid" : "consistent"}`, {}, html("p", {}, badge(errors > 0 ? "not_valid" : "valid"), " ", summary)),
    html(
      "div.halves",
      {},
      codes.length > 0 && card("Found", table("totals", ["Code", "Severity", "Violations"], codes.map(total))),
      unchecked.length > 0 && card("Not in the pack, so not checked", table("unchecked", ["Name", "Triples"], unchecked.map(skipped))),
    ),
    codes.length > 0 && violationsCard(validation),
  ];
}
