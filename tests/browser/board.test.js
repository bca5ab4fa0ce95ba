import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { address, evaluate, launch, launchFirefox, reachRound, texts, triplecheck, visitWith } from "./harness.js";
import { cousins, ferry, game, rota, talks } from "./problems.js";

const LAPTOP = { width: 1280, height: 800 };
let browser;

before(async () => {
  await evaluate("run", [talks, rota, ferry, cousins, game]);
  await triplecheck("view", "run", "--out", "run.html");
  browser = await launch();
});

after(() => browser?.close());

const visit = (place, steps, options = LAPTOP) => visitWith(browser, address("run.html", place), steps, options);
const rows = (page) => texts(page, ".board tbody tr");
const cell = (thing, day) => `.cell[aria-label^='${thing}, day, ${day}:']`;
const SOLVED = ["Amara○○···", "Bruno··●··", "Chen····●", "Dagny···●·", "Emeka○○···"];

async function choose(page, label) {
  await page.click(`#option-${label}`);
  await page.waitForSelector(`#option-${label}[aria-pressed=true]`);
}

test("a puzzle opens on its board, and a family or an order on its drawing", async () => {
  await visit({ item: "talks", round: 2 }, async (page) => {
    assert.deepEqual(await rows(page), SOLVED);
    await page.click("#figure-drawing");
    await page.waitForSelector(".drawing");
    assert.ok((await texts(page, ".drawing .rule .detail")).includes("if … then"));
    assert.match((await texts(page, ".drawing .supposed")).join(), /suppose/);
  });
  for (const item of ["cousins", "ferry"]) {
    await visit({ item }, async (page) => assert.deepEqual([await page.isVisible(".drawing"), await page.isVisible(".board")], [true, false]));
  }
});

test("a cell lights the lines and sentences that decide it, by pointer or by key", () =>
  visit({ item: "talks", round: 2 }, async (page) => {
    await page.hover(cell("Dagny", "Monday"));
    assert.deepEqual(await texts(page, ".line.lit .label"), ["7"]);
    assert.deepEqual(await texts(page, ".sentences .lit .label"), ["s4"]);
    assert.match(await page.textContent(".reading"), /ruled out by line 7.*neither Monday nor Friday/);
    await page.focus(cell("Amara", "Monday"));
    for (const key of ["ArrowDown", "ArrowRight", "ArrowRight"]) await page.keyboard.press(key);
    assert.match(await page.textContent(".reading"), /Bruno, day, Wednesday\) is forced by line 9/);
  }));

test("an option shows its world, or the cells and rules that break it", () =>
  visit({ item: "talks", round: 2 }, async (page) => {
    await choose(page, "C");
    assert.deepEqual(await page.locator(".cell.filled").evaluateAll((cells) => cells.map(({ id }) => id.slice(7))), ["0-1", "1-2", "2-4", "3-3", "4-0"]);
    await choose(page, "A");
    assert.equal(await page.locator(`${cell("Chen", "Monday")}.fails`).count(), 1);
    assert.ok((await texts(page, ".line.broken .label")).includes("6"));
    assert.match(await page.textContent(".account"), /Option A breaks.*Chen speaks after Dagny/);
  }));

test("the cells that a revision changed are marked", async () => {
  await visit({ item: "talks" }, async (page) => {
    const marks = () => texts(page, ".cell");
    const first = await marks();
    assert.equal(await page.locator(".cell.changed").count(), 0);
    await page.keyboard.press("ArrowRight");
    await reachRound(page, 2);
    const differing = (await marks()).map((mark, index) => mark !== first[index]);
    assert.ok(differing.includes(true));
    assert.deepEqual(await page.locator(".cell").evaluateAll((cells) => cells.map((own) => own.matches(".changed"))), differing);
    assert.equal(await page.locator(".unchanged").count(), 0);
  });
  await visit({ item: "rota", round: 2 }, async (page) => assert.match(await page.textContent(".standing"), /changed nothing/));
});

test("a counting conflict shows its totals, with the finding under its line", () =>
  visit({ item: "rota" }, async (page) => {
    assert.deepEqual(await texts(page, ".board tfoot td"), ["2–3", "0–1", "0–1"]);
    assert.match(await page.textContent(".account"), /leaves out line 4/);
    assert.match(await page.textContent("#line-4 + .finding"), /cannot all hold/);
  }));

test("what an answer stands on, and each doubt, is in view", async () => {
  await visit({ item: "talks", round: 2 }, async (page) => {
    assert.match(await page.textContent(".standing"), /proved C.*follows from the graph/);
    assert.ok((await texts(page, ".standing .chip")).includes("s3"));
    assert.ok((await texts(page, ".line.needed .label")).includes("6"));
  });
  await visit({ item: "ferry" }, async (page) => {
    assert.match(await page.textContent(".caption"), /assumed yes.*not proved/);
    assert.doesNotMatch(await page.textContent("main .standing"), /follows from the graph/);
    assert.match(await page.textContent(".doubts"), /^background/);
    assert.deepEqual(await texts(page, ".line.doubted .label"), ["3"]);
  });
});

test("on a laptop the question, the options with their key, and the board need no scrolling", () =>
  visit({ item: "game", round: 2 }, async (page) => {
    for (const selector of [".question-panel", ".board"]) {
      const { y, height } = await page.locator(selector).boundingBox();
      assert.ok(y + height <= LAPTOP.height, selector);
    }
    const scrollsInside = () => [...document.querySelectorAll("main *")].some((box) => getComputedStyle(box).overflowY === "auto" && box.scrollHeight > box.clientHeight + 1);
    assert.equal(await page.evaluate(scrollsInside), false);
    assert.deepEqual((await texts(page, ".option .text")).map((text) => text.trim()), game.item.options.with(2, `${game.item.options[2]} key`));
  }));

test("no word of a witness table is broken or cut off, even on a phone", async () => {
  const steps = async (page) => {
    const isWhole = (table) => table.parentNode.scrollWidth <= table.parentNode.clientWidth && table.offsetHeight < 32 * table.rows.length;
    const whole = await Promise.all((await page.locator(".world table").all()).map((table) => table.evaluate(isWhole)));
    assert.ok(whole.length > 0 && whole.every(Boolean));
  };
  const choice = (relation) => `([Ines, Jomo], ${relation}, one of [Gastroenterology, Otorhinolaryngology])`;
  await evaluate("wards", [{ item: rota.item, graphs: [`${choice("ward")}\n${choice("cover")}\nask Ines.ward`] }]);
  await triplecheck("view", "wards", "--out", "wards.html");
  for (const width of [1280, 440]) await visitWith(browser, address("wards.html", { item: "rota" }), steps, { width });
});

test("an item opens in Firefox, with its board and its drawing", async (context) => {
  const firefox = await launchFirefox();
  context.after(() => firefox.close());
  const [page, faults] = [await firefox.newPage(), []];
  page.on("pageerror", (error) => faults.push(error.message));
  await page.setViewport(LAPTOP);
  await page.goto(address("run.html", { item: "talks", round: 2 }));
  await page.waitForSelector(".board");
  assert.deepEqual(await page.$$eval(".board tbody tr", (all) => all.map((row) => row.textContent)), SOLVED);
  await page.click("#option-C");
  await page.waitForSelector(".cell.filled");
  await page.click("#figure-drawing");
  assert.ok((await (await page.waitForSelector(".drawing")).boundingBox()).height > 100);
  assert.deepEqual(faults, []);
});
