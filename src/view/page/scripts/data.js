// The data blocks of the page, and the place in it that the address names.

export const { runs = [], validation, verification } = JSON.parse(document.getElementById("index").textContent);

function jsonLines(id) {
  let lines;
  return (number) => {
    lines ??= document.getElementById(id).textContent.split("\n");
    return JSON.parse(lines[number]);
  };
}

export const storedItem = jsonLines("items");
export const storedText = jsonLines("texts");
export const joinedText = (paragraphs) => paragraphs.map(storedText).join("");

for (const [index, run] of runs.entries()) {
  run.number = index + 1;
  run.byId = new Map(run.rows.map((row) => [row.id, row]));
  run.byIdentity = new Map(run.rows.map((row) => [row.identity, row]));
}

/** The same problem in another run. It has no `id` if the page's filter left it out, and is undefined if it was not run. */
export function twinOf({ identity }, other) {
  return other.byIdentity.get(identity) ?? (other.leftOut[identity] && { outcome: other.leftOut[identity] });
}

/** The other runs that have some of this one's problems. */
export function peers(run) {
  run.peers ??= runs.filter((other) => other !== run && run.rows.some((row) => twinOf(row, other)));
  return run.peers;
}

/** Everything that the page shows follows from this, so every view has a link. */
export function place() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export function currentRun() {
  return runs[Number(place().run) - 1] ?? runs[0];
}

/** The address of the current place with some fields changed. An empty value removes its field. */
export function link(changes) {
  const fields = Object.entries({ ...place(), ...changes }).filter(([, value]) => value !== null && value !== "");
  return `#${new URLSearchParams(fields)}`;
}

/** Changes what is shown of a round. The history does not grow, so Back still leaves the round. */
export function choose(changes) {
  location.replace(link(changes));
}

/** With an `id` of null, the run's list. */
export function itemLink(run, id) {
  const within = { round: null, sample: null, option: null, world: null, figure: null };
  return link({ run: runs.length > 1 ? run.number : null, item: id, ...within });
}

/** A 1-based field of the address as an index into `count` things. */
export function chosenIndex(field, count) {
  return Math.max(0, Math.min(count, Number.parseInt(place()[field], 10) || 1) - 1);
}
