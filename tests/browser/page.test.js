import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { address, evaluate, folder, launch, listed, nextGraph, reachItem, reachRound, texts, triplecheck, visitWith, withModel } from "./harness.js";
import { LOCKERS, MARKUP, PROBLEMS, cousins, films, game, markup } from "./problems.js";

let browser;

before(async () => {
  await evaluate("checked", PROBLEMS);
  await evaluate("plain", PROBLEMS, "cot", ({ item }) => `${MARKUP}\nAnswer: ${item === game.item ? "C" : "3"}`);
  await evaluate("unrelated", [{ ...films, item: { ...films.item, id: "cousins" } }]);
  await triplecheck("view", "checked", "--out", "run.html");
  await triplecheck("view", "checked", "plain", "--out", "both.html");
  browser = await launch();
});

after(() => browser?.close());

const visit = (...args) => visitWith(browser, ...args);

function nodePlaces(page) {
  return page.locator(".drawing .node").evaluateAll((nodes) => {
    const canvas = document.querySelector(".drawing").getBoundingClientRect();
    const place = ({ x, y }) => [Math.round(x - canvas.x), Math.round(y - canvas.y)];
    const entry = (node) => [node.querySelector("title").textContent, place(node.querySelector("rect").getBoundingClientRect())];
    return Object.fromEntries(nodes.map(entry));
  });
}

test("a reader filters the list, opens an item, and steps from its conflict to the repair", () =>
  visit(address("run.html"), async (page) => {
    assert.equal((await listed(page)).length, PROBLEMS.length);
    await page.selectOption("select[name=code]", "conflict");
    assert.deepEqual(await listed(page), ["cousins"]);
    await page.click(".items td.id a");

    await reachRound(page, 1);
    const marked = await page.locator(".drawing .edge.conflict").evaluateAll((edges) =>
      edges.map((edge) => ({
        lines: edge.dataset.lines.split(" "),
        label: edge.querySelector("text").textContent,
        width: parseFloat(getComputedStyle(edge.querySelector("path")).strokeWidth),
      })),
    );
    assert.ok(marked.some(({ lines }) => lines.includes("9")));
    assert.ok(marked.every(({ label, width }) => label.startsWith("✕") && width >= 3));
    assert.ok((await page.locator(".drawing .edge:not(.conflict)").count()) > 0);
    assert.ok((await texts(page, ".line.error .label")).includes("9"));
    const placesInConflict = await nodePlaces(page);

    await page.keyboard.press("ArrowRight");
    await reachRound(page, 2);
    assert.match(page.url(), /round=2/);
    assert.equal(await page.locator(".drawing .conflict").count(), 0);
    assert.match(await page.textContent(".source .removed"), /2 nephews/);
    assert.match(await page.textContent(".source .added"), /5 nephews/);
    assert.notEqual(await page.locator(".drawing .derived path").evaluate((path) => getComputedStyle(path).strokeDasharray), "none");
    assert.ok((await texts(page, ".drawing .group title")).includes("7 cousins"));
    assert.ok((await texts(page, ".finding.gone .tags")).includes("fixedconflict"));
    const places = await nodePlaces(page);
    const lasting = Object.keys(places).filter((name) => name in placesInConflict);
    assert.ok(lasting.length > 5);
    for (const name of lasting) assert.deepEqual(places[name], placesInConflict[name], name);
    assert.ok(places["Nora's mother"][1] < places.Nora[1]);

    await page.click(".step >> text=Round 1");
    await reachRound(page, 1);
    await page.keyboard.press("Escape");
    await page.waitForSelector(".items");
    assert.deepEqual(await listed(page), ["cousins"]);
  }));

test("the list is searched and sorted, and the item keys follow its order", () =>
  visit(address("run.html"), async (page) => {
    await page.keyboard.press("/");
    await page.keyboard.type("GLAZIER stall");
    assert.deepEqual(await listed(page), ["game"]);
    await page.fill("input[type=search]", "");
    await page.click("#sort-hops");
    await page.click("#sort-hops");
    assert.deepEqual((await listed(page)).slice(0, 3), ["films", "cousins", "game"]);
    await page.click(".items td.id a");
    await reachItem(page, "films");
    await page.keyboard.press("j");
    await reachItem(page, "cousins");
  }));

test("pointing at a sentence, a line or an edge lights up the others", () =>
  visit(address("run.html", { item: "cousins", round: 2 }), async (page) => {
    await page.hover(".sentences li:has-text('Her father has')");
    assert.deepEqual(await texts(page, ".source .lit .label"), ["7"]);
    assert.ok((await texts(page, ".drawing .lit title")).includes("2 siblings"));
    await page.hover(".line:has-text('4 children')");
    assert.deepEqual(await texts(page, ".sentences .lit .label"), ["s2"]);
    await page.hover(".drawing .edge[data-lines='3'] text");
    assert.deepEqual(await texts(page, ".sentences .lit .label"), ["s1"]);
    assert.deepEqual(await texts(page, ".source .lit .label"), ["3"]);
  }));

test("a puzzle shows each option's outcome, and worlds as tables", () =>
  visit(address("run.html", { item: "game", round: 2 }), async (page) => {
    assert.deepEqual(await texts(page, ".option .label"), ["✗ A", "✗ B", "✓ C", "✗ D", "✗ E"]);
    const rows = await texts(page, ".world >> nth=0 >> tbody tr");
    assert.equal(rows.length, 5);
    assert.ok(rows.includes("dyer2"));
    assert.equal(await page.locator("details pre:visible").count(), 0);
    await page.click("summary:has-text('translate'), summary:has-text('revise')");
    assert.match(await page.locator("details pre:visible").last().textContent(), /^```\nuse ordering/);
  }));

test("the overview gives the report's figures, and sets runs side by side", () =>
  visit(address("both.html"), async (page) => {
    for (const [index, run] of ["checked", "plain"].entries()) {
      const { accuracy, interval } = JSON.parse((await triplecheck("report", run, "--json")).stdout);
      const row = await page.locator(".runs tbody tr").nth(index).textContent();
      for (const rate of [accuracy, ...interval]) assert.ok(row.includes(`${(100 * rate).toFixed(1)}%`), row);
    }
    assert.equal(await page.locator("svg[aria-label='Accuracy by hops'] .series").count(), 6);
    assert.ok((await texts(page, ".heat tbody th")).includes("conflict"));
    await page.selectOption("select[name=outcome]", "differs between runs");
    assert.deepEqual(await listed(page), ["cousins", "films"]);
  }));

test("runs are paired by their problems, whatever their ids and the page's filter", async () => {
  await triplecheck("view", "checked", "unrelated", "--out", "unrelated.html");
  await visit(address("unrelated.html"), async (page) => {
    assert.equal(await page.locator(".items .twin").count(), 0);
  });
  await triplecheck("view", "checked", "plain", "--outcome", "wrong", "--out", "wrong.html");
  await visit(address("wrong.html", { run: 2, outcome: "differs between runs" }), async (page) => {
    assert.deepEqual(await listed(page), ["cousins", "films"]);
    assert.deepEqual(await texts(page, ".items .twin"), ["correct", "correct"]);
  });
  await visit(address("wrong.html"), async (page) => {
    assert.equal(await page.locator(".heat th:text-is('conflict') a, .heat a:text-is('conflict')").count(), 0);
  });
});

test("the table of codes gives severities, and a code's link drops older filters", () =>
  visit(address("run.html", { outcome: "wrong", search: "nothing has this" }), async (page) => {
    const severity = (code) => page.textContent(`.heat tr:has(a:text-is('${code}')) .severity`);
    assert.deepEqual([await severity("conflict"), await severity("count-mismatch")], ["error", "warning"]);
    await page.click(".heat a:text-is('conflict')");
    await page.waitForSelector(".items");
    assert.deepEqual(await listed(page), ["cousins"]);
  }));

test("the list and the item show an erratum", async () => {
  const records = join(folder, "unrelated", "items.jsonl");
  const record = JSON.parse(readFileSync(records, "utf8"));
  record.item.erratum = { fault: "the key is reversed", answer: "no" };
  writeFileSync(records, `${JSON.stringify(record)}\n`);
  await triplecheck("view", "unrelated", "--out", "erratum.html");
  await visit(address("erratum.html"), async (page) => {
    assert.deepEqual(await texts(page, "td.erratum"), ["the key is reversed (corrected key: no)"]);
    await page.click(".items td.id a");
    assert.match(await page.textContent(".facts"), /the key is reversed/);
  });
});

test("keyboard focus survives a change of round", () =>
  visit(address("run.html", { item: "cousins" }), async (page) => {
    for (const id of ["line-3", "sentence-s2", "key-ArrowRight"]) {
      await page.focus(`#${id}`);
      for (const [key, round] of [["ArrowRight", 2], ["ArrowLeft", 1]]) {
        await page.keyboard.press(key);
        await reachRound(page, round);
        assert.equal(await page.evaluate(() => document.activeElement.id), id);
      }
    }
  }));

test("on a phone a drawing's labels can be read, and it zooms in steps", () => {
  const steps = async (page) => {
    const size = () => page.locator(".drawing .relation").first().evaluate((label) => 12 * label.getScreenCTM().a);
    const first = await size();
    assert.ok(first >= 10, `${first} px`);
    await page.click("#zoom-fit");
    assert.ok(await page.locator(".canvas").evaluate((canvas) => canvas.scrollWidth <= canvas.clientWidth + 1));
    const fitted = await size();
    await page.click("#zoom-in");
    assert.ok(fitted < (await size()) && (await size()) < first);
  };
  return visit(address("run.html", { item: "cousins" }), steps, { width: 390 });
});

test("validate writes a page of its violations", async () => {
  const example = fileURLToPath(new URL("../../examples/staff", import.meta.url));
  const flags = ["--pack", example, "--json", "--html", "validate.html"];
  const { violations, errors } = JSON.parse((await triplecheck("validate", join(example, "triples.csv"), ...flags)).stdout);
  await visit(address("validate.html"), async (page) => {
    assert.match(await page.textContent(".standing"), new RegExp(`not valid ${errors} error`));
    assert.deepEqual(await texts(page, ".violations .tags + .message"), violations.map(({ message }) => message));
    const { code, triples } = violations.at(-1);
    await page.click(`.totals a:text-is('${code}')`);
    await page.waitForFunction((chosen) => document.querySelector("select").value === chosen, code);
    assert.deepEqual(new Set(await texts(page, ".violations code")), new Set([code]));
    assert.ok((await texts(page, ".violations .line")).includes(`(${triples[0].join(", ")})`));
  });
});

function writePolicy() {
  mkdirSync(join(folder, "policy"), { recursive: true });
  writeFileSync(join(folder, "policy", "pack.toml"), LOCKERS);
}

test("a policy's page quotes the clauses that decide a case, and names the facts that it lacks", async () => {
  writePolicy();
  for (const [facts, expected] of [["(L, days, 3) and (L, large, yes)", /is \$?12.*A large locker costs/], ["(L, days, 3)", /missing.*large/]]) {
    writeFileSync(join(folder, "case.graph"), `use lockers\n${facts}\nask L.price`);
    await triplecheck("check", "case.graph", "--pack", "policy", "--html", "case.html");
    await visit(address("case.html"), async (page) => {
      assert.match(await page.textContent(".clauses"), expected);
      assert.ok(await page.isVisible(".drawing"));
    });
  }
});

test("verify writes a page of each claim's outcome, and a claim lights its facts", async () => {
  writePolicy();
  const lines = ["s1: (L, days, 3)", "s1: (L, large, yes)", "s2: nothing", "a1: L.price = 6", "a2: L.price > 1", "a3: nothing"];
  writeFileSync(join(folder, "claims.graph"), lines.join("\n"));
  const said = ["--question", "I want a large locker for 3 days. What do I pay?", "--answer", "You pay $6. That is over $1. Enjoy <b>it</b>!"];
  await triplecheck("verify", ...said, "--pack", "policy", "--graph", "claims.graph", "--html", "verify.html");
  await visit(address("verify.html"), async (page) => {
    assert.match(await page.textContent(".standing"), /^rejected/);
    assert.deepEqual(await texts(page, ".claim .tags .badge"), ["contradicted", "follows"]);
    assert.equal(await page.textContent(".right-value"), "L.price is 12");
    assert.match(await page.textContent(".claim blockquote"), /A large locker costs/);
    assert.ok((await texts(page, ".said")).includes("a3Enjoy <b>it</b>! no claim"));
    await page.hover(".claim >> nth=0");
    assert.equal(await page.locator(".line.lit").count(), 2);
  });
});

test("markup in an id, a problem, a name and a reply stays text", () =>
  visit(address("both.html", { outcome: "wrong" }), async (page) => {
    assert.deepEqual(await listed(page), [markup.item.id]);
    await page.click(".items td.id a");
    await reachItem(page, markup.item.id);
    for (const selector of [".sentences", ".source", ".drawing .node.named title", ".facts", "details"]) {
      assert.ok((await texts(page, selector)).join().includes(MARKUP), selector);
    }
    assert.match(await page.textContent(".question-panel"), /␛\[2J/);
    await page.click(".facts a");
    await page.locator("pre:visible", { hasText: MARKUP }).waitFor();
    assert.equal(await page.locator("img, main script").count(), 0);
  }));

test("check and solve write the same page for one problem, and the SVG export opens", async () => {
  writeFileSync(join(folder, "markup.graph"), markup.graphs[0]);
  await triplecheck("check", "markup.graph", "--html", "check.html");
  await visit(address("check.html"), async (page) => {
    assert.ok((await texts(page, ".drawing .node title")).includes(MARKUP));
  });

  writeFileSync(join(folder, "markup.svg"), (await triplecheck("check", "markup.graph", "--emit", "svg")).stdout);
  await visit(address("markup.svg"), async (page) => {
    assert.equal(await page.locator("parsererror, script").count(), 0);
    assert.ok((await texts(page, ".node title")).includes(MARKUP));
  });

  const text = `${cousins.item.passage} ${cousins.item.question}`;
  await withModel([cousins], nextGraph, (model) => triplecheck("solve", text, "--html", "solve.html", ...model));
  await visit(address("solve.html"), async (page) => {
    assert.deepEqual(await texts(page, ".step .badge"), ["conflict", "proved"]);
  });
});

test("a link to something that the page lacks says so, or shows the nearest round", async () => {
  await visit(address("run.html", { item: "absent" }), (page) => reachItem(page, "has no item"));
  await visit(address("run.html", { item: "cousins", round: 99, run: "x" }), (page) => reachRound(page, 2));
});

/** Runs in the page. Lists whatever sticks out of the window or of its box, or lies on other text. */
function blemishes() {
  const boxOf = (element) => element.getBoundingClientRect();
  const holds = (outer, inner) =>
    inner.left >= outer.left - 1 && inner.right <= outer.right + 1 && inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
  const meet = (one, another) =>
    one.left < another.right && another.left < one.right && one.top < another.bottom && another.top < one.bottom;
  const labels = [...document.querySelectorAll(".drawing text")];
  const isSound = (label) =>
    holds(boxOf(label.parentNode.querySelector("rect:last-of-type")), boxOf(label)) &&
    holds(boxOf(label.closest("svg")), boxOf(label)) &&
    labels.every((other) => other.parentNode === label.parentNode || !meet(boxOf(other), boxOf(label)));
  const overflowing = [...document.querySelectorAll("html, .card, li, pre")].filter((box) => box.scrollWidth > box.clientWidth);
  return [...labels.filter((label) => !isSound(label)), ...overflowing].map(({ textContent }) => textContent.slice(0, 60));
}

test("nothing overlaps or is cut off, in a wide window or a narrow one", async () => {
  for (const width of [1440, 390]) {
    const inspect = async (page) => {
      assert.deepEqual(await page.evaluate(blemishes), []);
      for (const { item, graphs } of [cousins, game, films]) {
        for (let round = 1; round <= graphs.length; round += 1) {
          await page.goto(address("both.html", { item: item.id, round }));
          await reachItem(page, item.id);
          await reachRound(page, round);
          assert.deepEqual(await page.evaluate(blemishes), [], `${item.id}, round ${round}, ${width} px`);
          if (!(await page.isVisible("#figure-drawing"))) continue;
          await page.click("#figure-drawing");
          await page.waitForSelector(".drawing");
          assert.deepEqual(await page.evaluate(blemishes), [], `the drawing of ${item.id}, ${width} px`);
        }
      }
    };
    await visit(address("both.html"), inspect, { width });
  }
});
