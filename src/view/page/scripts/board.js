// A puzzle's board: things against values, with a world or a clash laid over it.
import { counted, html } from "./dom.js";
import { lineText, linesText, standsFor } from "./pointing.js";

const STATES = {
  forced: { mark: "●", name: "forced" },
  possible: { mark: "○", name: "possible" },
  ruled_out: { mark: "·", name: "ruled out" },
  undecided: { mark: "?", name: "not decided" },
};
/** Headings with more letters than this in all are written upright, so that the table fits a phone. */
const LEVEL_LETTERS = 36;
const TOTALS = "how many";
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

const cellId = (spot) => `cell-${spot.join("-")}`;
const cellIds = (spots) => new Set(spots.map(cellId));
const valueName = (value) => value ?? "(none)";

function totalText(total) {
  if (!total) return "?";
  return total[0] === total[1] ? String(total[0]) : total.join("–");
}

/** What is laid over the board: the chosen world, the chosen option's clash, or the clashes of a conflict. */
export function overlay({ board, verdict }, { option, world }) {
  if (!board) return { clashes: [] };
  const clashes = board.clashes.filter(({ line }) => board.set_aside.includes(line) || line === option?.line);
  return { clashes, option, world: clashes.length === 0 ? verdict.worlds[world] : undefined };
}

/** Each line, under the sentence that it stands for. */
function quotes(lines, round, parts) {
  const partOf = (line) => parts.find((_, index) => round.citations[index].includes(line));
  const quote = ([part, own]) =>
    html("li", standsFor(own), part && [html("b", {}, part.label), " ", part.text], own.map((line) => html("code", {}, lineText(round, line))));
  return html("ul.quotes", {}, [...Map.groupBy(lines, partOf)].map(quote));
}

function clashAccount({ line, denied, breaks }, option, quoted) {
  const broken = breaks.length > 0 ? `breaks ${linesText(breaks)}:` : "cannot hold at all.";
  if (option?.line === line) {
    return [html("p", {}, html("b", {}, denied ? `Denying option ${option.label}` : `Option ${option.label}`), ` ${broken}`), quoted(breaks)];
  }
  return [html("p", {}, html("b", {}, `The board leaves out line ${line}`), ":"), quoted([line]), html("p", {}, `It ${broken}`), quoted(breaks)];
}

function account({ clashes, option, world }, quoted) {
  if (clashes.length > 0) return clashes.map((clash) => clashAccount(clash, option, quoted));
  if (world?.cells) return html("p", {}, html("b", {}, "One world. "), world.title);
  if (world) return html("p", {}, "This world is too large to set on the board.");
  return option && html("p", {}, html("b", {}, `Option ${option.label}`), `: ${option.reason}`);
}

function moveFocus(event) {
  const move = MOVES[event.key];
  if (!move || !event.target.matches(".cell")) return;
  const [table, row, column] = event.target.id.split("-").slice(1).map(Number);
  document.getElementById(cellId([table, row + move[0], column + move[1]]))?.focus();
  event.preventDefault();
  event.stopPropagation();
}

function boardTable(table, index, cell) {
  const { relation, columns, rows, totals } = table;
  const hasRowTotals = !table.single_valued;
  const letters = columns.reduce((sum, value) => sum + Math.max(3, valueName(value).length), hasRowTotals ? TOTALS.length : 0);
  const isUpright = letters > LEVEL_LETTERS && columns.some((value) => value?.length > 3);
  const heading = (value) => html("th", { scope: "col" }, html("span", {}, valueName(value)));
  const line = (row, number) =>
    html(
      number > 0 && row.group !== rows[number - 1].group ? "tr.new-group" : "tr",
      {},
      html("th", { scope: "row", title: row.group }, row.thing),
      row.cells.map((own, column) => cell(own, [index, number, column], `${row.thing}, ${relation}, ${valueName(columns[column])}`)),
      hasRowTotals && html("td.total", {}, totalText(row.total)),
    );
  const footer = html("tr", {}, html("th", { scope: "row" }, TOTALS), totals.map((total) => html("td.total", {}, totalText(total))));
  return html(
    "div.scroll",
    {},
    html(
      isUpright ? "table.upright" : "table",
      { role: "grid", "aria-label": relation },
      html("thead", {}, html("tr", {}, html("th.relation", {}, relation), columns.map(heading), hasRowTotals && html("th.total", { scope: "col" }, html("span", {}, TOTALS)))),
      html("tbody", {}, rows.map(line)),
      totals.length > 0 && html("tfoot", {}, footer),
    ),
  );
}

function boardKey(tables, isWorld) {
  const entries = [
    ...(isWorld ? [] : Object.entries(STATES).map(([state, { mark, name }]) => [state, mark, name])),
    ["filled", "●", isWorld ? "in this world" : "what it needs"],
    ["fails", "✕", "where it fails"],
    ["changed", "", "changed"],
  ];
  const shown = entries.filter(([name]) => tables.querySelector(`.${name}`));
  return html("p.legend", {}, shown.map(([name, mark, meaning]) => html("span", {}, html(`span.swatch.${name}`, {}, mark), meaning)));
}

function boardNotes({ board, changed }) {
  const notes = [
    changed && `${changed.cells.length === 0 ? "No cell" : counted(changed.cells.length, "cell")} changed since round ${changed.since}.`,
    board.too_large.length > 0 && `Too large for a table: ${board.too_large.join(", ")}.`,
    board.cut_short && `Not finished: ${board.cut_short}.`,
  ];
  return notes.filter(Boolean).map((note) => html("p.quiet.note", {}, note));
}

export function boardFigure(round, parts, laid) {
  const quoted = (lines) => quotes(lines, round, parts);
  const worldCells = laid.world?.cells;
  const filled = cellIds(worldCells ?? laid.clashes.flatMap(({ fills }) => fills));
  const failing = cellIds(laid.clashes.flatMap((clash) => clash.fails_at));
  const before = new Map(round.changed?.cells.map(([spot, state]) => [cellId(spot), state]));
  const reading = html("div.reading", { "aria-live": "polite" });

  const cell = ({ state, lines = [] }, spot, triple) => {
    const id = cellId(spot);
    const was = before.has(id) ? `; it was ${STATES[before.get(id)].name} in round ${round.changed.since}` : "";
    const meaning = `${STATES[state].name}${lines.length > 0 ? ` by ${linesText(lines)}` : ""}${was}`;
    const overlaid = (failing.has(id) && "fails") || (filled.has(id) && "filled");
    const plainMark = worldCells ? "" : STATES[state].mark;
    const read = () => reading.replaceChildren(html("p", {}, html("b", {}, `(${triple})`), ` is ${meaning}.`), quoted(lines));
    return html(
      `td.${["cell", state, overlaid, was && !worldCells && "changed"].filter(Boolean).join(".")}`,
      {
        id,
        "data-lines": lines.join(" "),
        "aria-label": `${triple}: ${meaning}${overlaid ? `; ${overlaid}` : ""}`,
        tabindex: spot[1] + spot[2] === 0 ? 0 : -1,
        onpointerenter: read,
        onfocus: read,
      },
      { fails: "✕", filled: "●" }[overlaid] ?? plainMark,
    );
  };
  const tables = html(
    worldCells ? "div.board.one-world" : "div.board",
    { onkeydown: moveFocus },
    round.board.tables.map((table, index) => boardTable(table, index, cell)),
  );
  reading.append(html("p.quiet", {}, "Point at a cell to see what decides it."));
  return [tables, boardKey(tables, Boolean(worldCells)), !worldCells && boardNotes(round), html("div.account", {}, account(laid, quoted)), reading];
}
