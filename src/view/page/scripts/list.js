// The searchable, sortable list of a run's items.
import { badge, card, counted, html, numeral, table } from "./dom.js";
import { chosenIndex, currentRun, itemLink, link, peers, place, runs, twinOf } from "./data.js";

const PAGE_SIZE = 50;
const DISPUTED = "differs between runs";
const natural = new Intl.Collator("en", { numeric: true });

const COLUMNS = [
  { field: "id", title: "Item", cell: (row, run) => html("a", { href: itemLink(run, row.id) }, row.id) },
  { field: "outcome", title: "Outcome", cell: (row) => badge(row.outcome) },
  { field: "statuses", title: "Status", cell: (row) => row.statuses.map(badge) },
  { field: "answer", title: "Answer" },
  { field: "key", title: "Key" },
  { field: "erratum", title: "Erratum", cell: ({ erratum }) => erratum && erratumText(erratum) },
  { field: "rounds", title: "Rounds" },
  { field: "hops", title: "Hops" },
  { field: "tokens", title: "Tokens", cell: (row) => numeral(row.tokens) },
  { field: "codes", title: "Codes", cell: (row) => row.codes.map((code) => [html("code", {}, code), " "]) },
  { field: "question", title: "Question" },
];

export const erratumText = ({ fault, answer }) => (answer ? `${fault} (corrected key: ${answer})` : fault);

/** How a problem fared in another run, as a link if the page has it. */
export function twinOutcome(row, other) {
  const twin = twinOf(row, other);
  if (!twin) return html("span.quiet", {}, "not run");
  if (twin.id === undefined) return html("span", { title: "The filter left it out of this page" }, badge(twin.outcome));
  return html("a", { href: itemLink(other, twin.id) }, badge(twin.outcome));
}

function searchText(row) {
  row.searchText ??= [row.id, row.passage, row.question, row.answer, row.key, row.erratum?.fault, ...row.codes].join("\n").toLowerCase();
  return row.searchText;
}

function compare(one, another) {
  if (typeof one === "number" || typeof another === "number") return (one ?? -1) - (another ?? -1);
  return natural.compare(String(one ?? ""), String(another ?? ""));
}

/** The rows that the address selects, in its order. */
export function listedRows(run) {
  const { outcome, status, code, sort = "" } = place();
  const words = searchWords();
  const others = peers(run);
  const disputed = (row) => others.some((other) => (twinOf(row, other) ?? row).outcome !== row.outcome);
  const rows = run.rows.filter(
    (row) =>
      (!outcome || (outcome === DISPUTED ? disputed(row) : row.outcome === outcome)) &&
      (!status || row.statuses.includes(status)) &&
      (!code || row.codes.includes(code)) &&
      words.every((word) => searchText(row).includes(word)),
  );
  const [sign, field] = sort.startsWith("-") ? [-1, sort.slice(1)] : [1, sort];
  const value = (row) => (field === "erratum" ? row.erratum?.fault : row[field]);
  return field ? rows.sort((one, another) => sign * compare(value(one), value(another))) : rows;
}

function sortHeader({ field, title }, update) {
  const { sort } = place();
  const direction = (sort === field && "ascending") || (sort === `-${field}` && "descending");
  const onclick = () => update({ sort: sort === field ? `-${field}` : field }, `sort-${field}`);
  return html("th", { scope: "col", class: field, "aria-sort": direction }, html("button", { id: `sort-${field}`, onclick }, title));
}

/** The rows of the page that the address names, and the controls that turn it. `all` words the number before any filter. */
export function paged(rows, all, update) {
  const pages = Math.ceil(rows.length / PAGE_SIZE);
  const page = chosenIndex("page", pages);
  const turn = (id, title, to) => {
    const onclick = () => update({ page: to + 1 }, id);
    return html("button.button", { id, onclick, disabled: to < 0 || to >= pages }, title);
  };
  const pager = html(
    "div.pager",
    {},
    html("span", { role: "status" }, `${numeral(rows.length)} of ${all}`),
    pages > 1 && [turn("page-back", "Previous", page - 1), `Page ${page + 1} of ${pages}`, turn("page-on", "Next", page + 1)],
  );
  return { pager, shown: rows.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE) };
}

/**
 * A list that `update` fills again. Its controls stay in place and the history does not grow, so typing keeps its focus
 * and Back still leaves.
 */
export function liveList(content) {
  const body = html("div");
  const update = (changes, focusId) => {
    history.replaceState(null, "", link({ page: null, ...changes }));
    body.replaceChildren(...content(update));
    if (focusId) document.getElementById(focusId)?.focus();
  };
  body.append(...content(update));
  return { body, update };
}

export function searchBox(title, update) {
  const oninput = (event) => update({ search: event.target.value });
  return html("input", { type: "search", placeholder: title, "aria-label": title, value: place().search, oninput });
}

export const searchWords = () => (place().search ?? "").toLowerCase().split(/\s+/).filter(Boolean);

function results(run, update) {
  const rows = listedRows(run);
  const { pager, shown } = paged(rows, counted(run.rows.length, "item"), update);
  const columns = COLUMNS.filter(({ field }) => run.rows.some((row) => String(row[field] ?? "") !== ""));
  const others = peers(run);
  const peerCell = (row, other) => html("td.twin", {}, twinOutcome(row, other));
  const line = (row) => {
    const cells = columns.map(({ field, cell }) => html("td", { class: field }, cell ? cell(row, run) : (row[field] ?? "–")));
    return html("tr", {}, cells.slice(0, 2), others.map((other) => peerCell(row, other)), cells.slice(2));
  };
  const header = columns.map((column) => sortHeader(column, update));
  header.splice(2, 0, ...others.map((other) => other.name));
  return [pager, rows.length === 0 ? html("p.quiet", {}, "No item matches.") : table("items", header, shown.map(line))];
}

export function choice(field, title, values, update) {
  const chosen = place()[field];
  const options = [...new Set(chosen ? [...values, chosen] : values)].sort();
  const select = html(
    "select",
    { name: field, onchange: (event) => update({ [field]: event.target.value }) },
    html("option", { value: "" }, "any"),
    options.map((value) => html("option", { value, selected: value === chosen }, value.replace("_", " "))),
  );
  return options.length > 0 && html("label", {}, title, select);
}

function runChoice(run) {
  const onchange = (event) => location.assign(link({ run: event.target.value, page: null }));
  const options = runs.map((other) => html("option", { value: other.number, selected: other === run }, other.name));
  return html("label", {}, "Run", html("select", { id: "run", name: "run", onchange }, options));
}

export function itemList() {
  const run = currentRun();
  const { body, update } = liveList((refill) => results(run, refill));
  const outcomes = run.rows.map((row) => row.outcome).concat(peers(run).length > 0 ? DISPUTED : []);
  const controls = html(
    "div.controls",
    {},
    searchBox("Search items", update),
    runs.length > 1 && runChoice(run),
    choice("outcome", "Outcome", outcomes, update),
    choice("status", "Status", run.rows.flatMap((row) => row.statuses), update),
    choice("code", "Code", run.rows.flatMap((row) => row.codes), update),
  );
  const left = run.summary.items - run.rows.length;
  const note = left > 0 && html("p.quiet", {}, `This page was made with a filter, which left out ${counted(left, "item")}. The figures above include them.`);
  return card("Items", note, controls, body);
}
