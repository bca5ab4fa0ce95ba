// What a policy says of a case: the clauses that decide it, and the facts that it lacks.
import { counted, html } from "./dom.js";

function clauseEntry({ clause, text, explanation }) {
  return html("li", {}, explanation, text && html("blockquote", {}, html("b", {}, clause), " ", text));
}

/** For a verdict or a claim. Nothing, if no clause bears on it and no fact is missing. */
export function policyAccount({ clauses = [], missing_facts: missing = [], turning_points: points = [] }) {
  const uncertain = clauses.filter(({ certain }) => !certain);
  const summary = html("summary", {}, `${counted(uncertain.length, "ruling")} that may apply`);
  const entries = [
    missing.map(({ name }) => html("li", {}, html("span.badge.doubtful", {}, "missing"), " ", name)),
    points.map(({ answer, text }) => html("li", {}, html("b", {}, answer), ` if ${text}`)),
    clauses.filter(({ certain }) => certain).map(clauseEntry),
    uncertain.length > 0 ? html("li", {}, html("details", {}, summary, html("ul", {}, uncertain.map(clauseEntry)))) : [],
  ].flat();
  return entries.length > 0 && html("ul.clauses", {}, entries);
}
