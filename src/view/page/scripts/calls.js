// The raw prompts and replies, folded.
import { card, html, numeral } from "./dom.js";
import { joinedText } from "./data.js";

function turnBlock(title, paragraphs) {
  return [html("h3", {}, title), html("pre", {}, joinedText(paragraphs))];
}

function callEntry({ purpose, turns, reply, cutOff, usage }, showReply) {
  const tokens = `${numeral(usage.input_tokens)} tokens in, ${numeral(usage.output_tokens)} out`;
  const replyBlock = turnBlock(cutOff ? "reply, cut off" : "reply", reply);
  const summary = html("summary", {}, purpose, " ", html("span.quiet", {}, tokens));
  return [html("details", {}, summary, turns.map(([role, text]) => turnBlock(role, text)), !showReply && replyBlock), showReply && replyBlock];
}

/** The calls of one 1-based round. The last round also gets those that belong to none. */
export function callsCard({ calls, rounds }, number) {
  const belongs = ({ round }) => round === number || (number >= rounds.length && (round === 0 || round > rounds.length));
  const shown = calls.filter(belongs);
  // Where no graph led to the answer, the reply is all there is to see.
  return shown.length > 0 && card("Prompts and replies", shown.map((call) => callEntry(call, rounds.length === 0)));
}
