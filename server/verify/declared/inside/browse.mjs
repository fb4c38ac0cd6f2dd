import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

// Runs in a sandbox of its own, which has the app's port and nothing else. It prints one visit for each screen.

/** @import { Page } from "playwright-core" */
/** @import { Plan, Visit } from "../browser" */

const SCREENS = { desktop: { width: 1280, height: 800 }, phone: { width: 390, height: 844 } };
const LOAD_MS = 60_000;
const APPEAR_MS = 10_000;
const TALLEST_SHOT = 4000;
const MAX_ERRORS = 20;
const MAX_ELEMENTS = 500;

/** @type {Plan} */
const plan = JSON.parse(readFileSync("plan.json", "utf8"));
const firstLine = (/** @type {unknown} */ error) =>
  String(error)
    .replace(/^\w*Error: (\w+\.\w+: )?/, "")
    .split("\n", 1)
    .join("")
    .slice(0, 400);
const plain = (/** @type {string} */ text) => text.replace(/\s+/g, " ").trim();

/**
 * Locators work in a JavaScript world of their own, so the page cannot change what they report.
 * @param {Page} page
 * @param {Plan["expect"][number]} expectation
 * @returns {Promise<string | undefined>}
 */
async function mismatch(page, { selector, text, count, said }) {
  const visible = page.locator(selector).filter({ visible: true });
  let found = await visible.count();
  const texts = [];
  if (text !== undefined) {
    if (found > MAX_ELEMENTS) return `expected ${said}, and the selector matches over ${MAX_ELEMENTS} elements`;
    for (let index = 0; index < found; index++) texts.push(plain(await visible.nth(index).innerText()));
    found = texts.filter((shown) => shown.includes(plain(text))).length;
  }
  if (count === undefined ? found > 0 : found === count) return undefined;
  return `expected ${said}, and found ${found}${texts[0] === undefined ? "" : `; the first shows "${texts[0].slice(0, 200)}"`}`;
}

/**
 * @param {Page} page
 * @returns {Promise<string[]>}
 */
async function walkThrough(page) {
  const response = await page.goto(plan.url, { timeout: LOAD_MS });
  if (response && !response.ok()) return [`the page answered ${response.status()}`];
  // A page that polls never goes quiet, and that is no fault.
  const settle = () => page.waitForLoadState("networkidle", { timeout: 3000 }).catch(() => {});
  await settle();
  for (const { action, selector, value, said } of plan.steps) {
    try {
      await (action === "click" ? page.locator(selector).click() : page.locator(selector).fill(value));
    } catch (error) {
      return [`could not ${said} (${firstLine(error)})`];
    }
  }
  await settle();
  for (const deadline = Date.now() + APPEAR_MS; ; await sleep(200)) {
    const faults = await Promise.all(plan.expect.map((each) => mismatch(page, each).catch(firstLine)));
    if (faults.every((fault) => fault === undefined) || Date.now() > deadline)
      return faults.flatMap((fault) => fault ?? []);
  }
}

/**
 * @param {import("playwright-core").Browser} browser
 * @param {[string, { width: number, height: number }]} screen
 * @returns {Promise<Visit>}
 */
async function visit(browser, [screen, viewport]) {
  const context = await browser.newContext({ viewport, isMobile: screen === "phone", acceptDownloads: false });
  /** @type {Set<string>} */
  const errors = new Set();
  const note = (/** @type {string} */ error) => errors.size < MAX_ERRORS && errors.add(error.slice(0, 500));
  context.on("weberror", (event) => note(`uncaught error: ${event.error().message}`));
  context.on("console", (message) => {
    const { url } = message.location();
    // Chromium asks for an icon by itself.
    const isIcon = url.endsWith("/favicon.ico") && message.text().startsWith("Failed to load resource");
    if (["error", "assert"].includes(message.type()) && !isIcon)
      note(`console error: ${message.text().slice(0, 300)} (${url})`);
  });
  const page = await context.newPage();
  page.setDefaultTimeout(APPEAR_MS);
  const faults = await walkThrough(page).catch((error) => [`the page did not load (${firstLine(error)})`]);
  const clip = { x: 0, y: 0, width: 2 * viewport.width, height: TALLEST_SHOT };
  const shot = await page
    .screenshot({ fullPage: true, clip, animations: "disabled", timeout: LOAD_MS })
    .catch((error) => {
      faults.push(`no screenshot could be taken (${firstLine(error)})`);
    });
  await context.close();
  return { screen, faults: [...faults, ...errors], screenshot: shot ? shot.toString("base64") : undefined };
}

const browser = await chromium.launch({ executablePath: plan.chromium, args: ["--no-proxy-server"] });
const visits = await Promise.all(Object.entries(SCREENS).map((screen) => visit(browser, screen)));
await browser.close();
console.log(JSON.stringify(visits));
