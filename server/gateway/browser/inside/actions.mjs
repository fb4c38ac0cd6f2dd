/** @import { Locator, Page } from "playwright-core" */
/** @import { Request } from "../protocol" */
/** @import { PageLog } from "./page-log.mjs" */

const MAX_SNAPSHOT_CHARACTERS = 20_000;
const MAX_MATCHES = 20;
const TALLEST_SHOT = 4000;
const LARGEST_PNG = 1024 * 1024;
const SETTLE_MS = 2000;

/** A failure that says nothing about the page's health. */
export class Misstep extends Error {}

/**
 * @param {Page} page
 * @param {Request} request
 * @param {PageLog} log
 * @returns {Promise<{ text: string, image?: string }>}
 */
export async function act(page, request, log) {
  const { action, url = "", selector, text = "", viewport } = request;
  if (viewport) await page.setViewportSize(viewport);
  const target = () => page.locator(selector ?? "body").filter({ visible: true });
  switch (action) {
    case "navigate": {
      const response = await page.goto(url, { waitUntil: "domcontentloaded" });
      await settle(page);
      return { text: response ? `HTTP ${response.status()}` : "" };
    }
    case "dom":
      return { text: await snapshot(page.locator(selector ?? ":root")) };
    case "console":
      return { text: log.take() || "Nothing new." };
    case "screenshot":
      return { text: "", image: (await screenshot(page, request.fullPage ?? false)).toString("base64") };
    case "click":
      await target().click();
      await settle(page);
      return { text: "Clicked." };
    case "type":
      if (await target().evaluate((element) => element.tagName === "SELECT")) await target().selectOption(text);
      else await target().fill(text);
      if (request.submit) await target().press("Enter");
      await settle(page);
      return { text: "Typed." };
  }
}

/**
 * A page that polls never goes quiet, and that is no fault.
 * @param {Page} page
 * @returns {Promise<void>}
 */
async function settle(page) {
  await page.waitForLoadState("networkidle", { timeout: SETTLE_MS }).catch(() => {});
}

/**
 * @param {Locator} elements
 * @returns {Promise<string>}
 */
async function snapshot(elements) {
  const count = await elements.count();
  if (count === 0) throw new Misstep("No element matches the selector.");
  const parts = [];
  for (let index = 0; index < Math.min(count, MAX_MATCHES); index++)
    parts.push(await elements.nth(index).ariaSnapshot());
  const text = parts.join("\n").trim() || "Nothing is visible.";
  const isCut = count > MAX_MATCHES || text.length > MAX_SNAPSHOT_CHARACTERS;
  return isCut
    ? `${text.slice(0, MAX_SNAPSHOT_CHARACTERS).replace(/\p{Surrogate}$/u, "")}\n… and more, which a narrower selector shows.`
    : text;
}

/**
 * @param {Page} page
 * @param {boolean} fullPage
 * @returns {Promise<Buffer>}
 */
async function screenshot(page, fullPage) {
  const clip = { x: 0, y: 0, width: 2 * (page.viewportSize()?.width ?? 0), height: TALLEST_SHOT };
  const options = { fullPage, clip, animations: /** @type {const} */ ("disabled") };
  const png = await page.screenshot(options);
  return png.length <= LARGEST_PNG ? png : page.screenshot({ ...options, type: "jpeg", quality: 60 });
}
