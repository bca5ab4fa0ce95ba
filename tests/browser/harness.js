// Makes runs with the real binary and a scripted model, and opens their pages in a browser.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import puppeteer from "puppeteer-core";

const BINARY = process.env.TEST_BINARY ?? fileURLToPath(new URL("../../target/debug/triplecheck", import.meta.url));

export const folder = mkdtempSync(join(tmpdir(), "triplecheck-browser-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

/** Runs the binary in `folder`, without the keys and settings of whoever runs the tests. Exit 1 is a verdict. */
export async function triplecheck(...args) {
  try {
    return await promisify(execFile)(BINARY, args, { cwd: folder, env: { HOME: folder } });
  } catch (error) {
    if (error.code !== 1) throw error;
    return error;
  }
}

/** Calls `work` with the flags for a model that gives `reply(problem, turn)` about the problem in its prompt. */
export async function withModel(problems, reply, work) {
  const turns = new Map();
  const server = createServer(async (request, response) => {
    const prompt = (await json(request)).messages.map(({ content }) => content).join("\n");
    const problem = problems.find(({ item }) => prompt.includes(item.question.slice(0, 30)));
    const turn = turns.get(problem) ?? 0;
    turns.set(problem, turn + 1);
    const message = { role: "assistant", content: reply(problem, turn) };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ message, finish_reason: "stop" }] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    await work(["--model", "openai/scripted", "--base-url", `http://127.0.0.1:${server.address().port}/v1`]);
  } finally {
    server.close();
  }
}

export function nextGraph({ graphs }, turn) {
  return `\`\`\`\n${graphs[Math.min(turn, graphs.length - 1)]}\n\`\`\``;
}

/** Evaluates the problems into the run folder `name`. */
export function evaluate(name, problems, method = "triplecheck", reply = nextGraph) {
  writeFileSync(join(folder, "problems.jsonl"), problems.map(({ item }) => `${JSON.stringify(item)}\n`).join(""));
  return withModel(problems, reply, (model) =>
    triplecheck("eval", "problems.jsonl", "--method", method, "--out", name, ...model),
  );
}

export function address(file, place = {}) {
  return `${pathToFileURL(join(folder, file))}#${new URLSearchParams(place)}`;
}

const located = (program) => execFileSync("which", [program], { encoding: "utf8" }).trim();

export function launch() {
  return chromium.launch({ executablePath: located(process.env.CHROMIUM ?? "chromium") });
}

/** Puppeteer drives an ordinary Firefox, where Playwright needs a build of its own. */
export function launchFirefox() {
  return puppeteer.launch({ browser: "firefox", executablePath: located(process.env.FIREFOX ?? "firefox") });
}

/** Opens a page. `faults` collects its errors, and any request but the one for the page itself. */
export async function open(browser, url, { width = 1440, height = 900, ...options } = {}) {
  const page = await browser.newPage({ viewport: { width, height }, ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => request.url() === url.split("#")[0] || faults.push(`requested ${request.url()}`));
  await page.goto(url);
  return { page, faults };
}

/** Whatever else a test asserts, the page must log nothing, request nothing and run none of a run's text. */
export async function visitWith(browser, url, steps, options) {
  const { page, faults } = await open(browser, url, options);
  await page.waitForSelector("h1, svg");
  await steps(page);
  assert.deepEqual(faults, []);
  assert.equal(await page.evaluate(() => window.ran), undefined);
  await page.close();
}

export const texts = (page, selector) => page.locator(selector).allTextContents();
export const listed = (page) => texts(page, ".items td.id");
export const reachRound = (page, number) => page.locator(".step[aria-current]", { hasText: `Round ${number}` }).waitFor();
export const reachItem = (page, id) => page.locator("h1", { hasText: id }).waitFor();
