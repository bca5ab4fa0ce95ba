// Usage: node load-time.js [ITEMS]. Times the page of a large run, made of copies of the test problems' records.
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { address, evaluate, folder, launch, triplecheck } from "./harness.js";
import { cousins, films, game } from "./problems.js";

const count = Number(process.argv[2] ?? 2000);
const TRIALS = 5;

await evaluate("run", [cousins, game, films]);
const itemsFile = join(folder, "run", "items.jsonl");
const originals = readFileSync(itemsFile, "utf8").trim().split("\n");
const copies = Array.from({ length: count }, (_, position) => {
  // Each copy gets names of its own, or the page would store its texts and drawings only once.
  const suffix = position.toString(36).padStart(3, "0");
  const line = originals[position % originals.length].replace(/Nora|dyer|Varga/g, (name) => name.slice(0, -3) + suffix);
  const record = JSON.parse(line);
  return JSON.stringify({ ...record, position, item: { ...record.item, id: `item-${position}` } });
});
writeFileSync(itemsFile, `${copies.join("\n")}\n`);

async function milliseconds(work) {
  const start = performance.now();
  await work();
  return Math.round(performance.now() - start);
}

const writing = await milliseconds(() => triplecheck("view", "run", "--out", "run.html"));
const megabytes = (statSync(join(folder, "run.html")).size / 1e6).toFixed(1);
console.log(`${count} items: ${megabytes} MB, written in ${writing} ms`);

const browser = await launch();
const trials = [];
for (let trial = 0; trial < TRIALS; trial += 1) {
  const page = await browser.newPage();
  const painted = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  const timed = (action, selector) => milliseconds(() => action().then(() => page.waitForSelector(selector)).then(painted));
  trials.push({
    "list shown (ms)": await timed(() => page.goto(address("run.html"), { waitUntil: "commit" }), ".items"),
    "search (ms)": await timed(() => page.fill("input[type=search]", `item-${count - 1}`), `text=item-${count - 1}`),
    "item opened (ms)": await timed(() => page.click(".items a"), ".source"),
  });
  await page.close();
}
await browser.close();
console.table(trials);
