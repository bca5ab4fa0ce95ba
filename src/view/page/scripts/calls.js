// The raw prompts and replies, and the graphs that voted, folded.
import { badge, card, html, numeral } from "./dom.js";
import { joinedText } from "./data.js";

function turnBlock(title, paragraphs) {
  return [html("h3", {}, title), html("pre", {}, joinedText(paragraphs))];
}

function callEntry({ purpose, turns, reply, cutOff, usage }, showReply) {
  const tokens = usage.input_tokens + usage.output_tokens > 0 && `${numeral(usage.input_tokens)} tokens in, ${numeral(usage.output_tokens)} out`;
  const replyBlock = turnBlock(cutOff ? "reply, cut off" : "reply", reply);
  const summary = html("summary", {}, purpose, " ", html("span.quiet", {}, tokens));
  return [html("details", {}, summary, turns.map(([role, text]) => turnBlock(role, text)), !showReply && replyBlock), showReply && replyBlock];
}

/** The calls of one 1-based round. The last round also gets those that belong to none. */
export function callsCard({ calls, rounds, status }, number) {
  const belongs = ({ round }) => round === number || (number >= rounds.length && (round === 0 || round > rounds.length));
  const shown = calls.filter(belongs);
  // Where the answer is the model's own, its last reply is the only account of it.
  const account = status !== "proved" && status !== "assumed" && calls.at(-1);
  return shown.length > 0 && card("Prompts and replies", shown.map((call) => callEntry(call, call === account)));
}

export function votesCard({ votes = [] }) {
  const entry = ({ graph, answer, refuted }, index) => {
    const summary = html("summary", {}, `Graph ${index + 1}: ${answer ?? "no proof"} `, refuted && badge("refuted"));
    return html("details", {}, summary, html("pre", {}, graph));
  };
  return votes.length > 0 && card("Votes", votes.map(entry));
}
