// The data blocks of the page, and the place in it that the address names.

export const { runs, caveat } = JSON.parse(document.getElementById("index").textContent);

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
}

/** The other runs whose ids mean the same items. */
export function peers(run) {
  return runs.filter((other) => other !== run && other.summary.dataset === run.summary.dataset);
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

export function itemLink(run, id) {
  return link({ run: runs.length > 1 ? run.number : null, item: id, round: null, sample: null });
}

/** A 1-based field of the address as an index into `count` things. */
export function chosenIndex(field, count) {
  return Math.max(0, Math.min(count, Number.parseInt(place()[field], 10) || 1) - 1);
}
