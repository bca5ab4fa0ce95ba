// Usage: node screenshots.js FOLDER. Shoots the test problems in both themes and two widths, and the manual's picture.
import { join } from "node:path";
import { address, evaluate, launch, open, triplecheck } from "./harness.js";
import { PROBLEMS, talks } from "./problems.js";

const target = process.argv[2] ?? ".";
const PLACES = { overview: {}, cousins: { item: "cousins" }, game: { item: "game", round: 2 }, films: { item: "films", round: 2 } };

await evaluate("run", [...PROBLEMS, talks]);
await triplecheck("view", "run", "--out", "run.html");
const browser = await launch();
for (const [name, place] of Object.entries(PLACES)) {
  for (const colorScheme of ["light", "dark"]) {
    for (const width of [1440, 390]) {
      const { page } = await open(browser, address("run.html", place), { width, height: 500, colorScheme });
      await page.screenshot({ path: join(target, `${name}-${colorScheme}-${width}.png`), fullPage: true });
      await page.close();
    }
  }
}
const { page } = await open(browser, address("run.html", { item: "talks", round: 2 }), { width: 1280, height: 790 });
await page.hover(".cell[aria-label^='Chen, day, Monday']");
await page.screenshot({ path: join(target, "viewer.png") });
await browser.close();
