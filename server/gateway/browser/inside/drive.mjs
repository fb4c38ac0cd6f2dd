import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import { act, Misstep } from "./actions.mjs";
import { PageLog } from "./page-log.mjs";

// Runs in the agent's sandbox for as long as its page lives. It answers each line of stdin with one line.

/** @import { Answer, Request } from "../protocol" */

const ALIVE_MS = 3000;

const { HTTP_PROXY: server } = process.env;
// Only the page's context gets the proxy, so what Chromium asks of its maker goes nowhere and is not journalled.
// Autofill would use the page's context, so it is sent to a port that Chromium refuses.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/_proxy$/i.test(name)));
const args = ["--autofill-server-url=https://127.0.0.1:1/"];
const browser = await chromium.launch({ executablePath: process.argv[2], env, args });
browser.on("disconnected", () => process.exit(1));
const context = await browser.newContext({
  viewport: { width: 1280, height: 800 },
  acceptDownloads: false,
  proxy: server ? { server, bypass: "localhost,127.0.0.1,[::1]" } : undefined,
});
const log = new PageLog(context);
let crashed = false;
context.on("page", (page) => page.on("crash", () => (crashed = true)));

/**
 * @template Result
 * @param {number} ms
 * @param {Promise<Result>} work
 * @returns {Promise<Result | undefined>}
 */
function within(ms, work) {
  return Promise.race([work, new Promise((resolve) => setTimeout(resolve, ms).unref())]);
}

/** A link may open a new tab, and a person would then look at that one. */
const currentPage = async () => context.pages().at(-1) ?? context.newPage();

/**
 * @param {Request} request
 * @returns {Promise<Answer>}
 */
async function answer(request) {
  const page = await currentPage();
  page.setDefaultTimeout(request.timeoutMs);
  try {
    const done = await within(request.timeoutMs + ALIVE_MS, act(page, request, log));
    const now = await currentPage();
    const title =
      done &&
      (await within(
        ALIVE_MS,
        now.title().catch(() => ""),
      ));
    if (!done || title === undefined) return { status: "hung", text: "" };
    const text = `Page: ${now.url().slice(0, 500)} ${JSON.stringify(title.slice(0, 200))}\n${done.text}`.trim();
    return { status: "ok", text, image: done.image, unreadErrors: log.unreadErrors };
  } catch (error) {
    if (error instanceof Misstep) return { status: "failed", text: error.message };
    const responds = await within(
      ALIVE_MS,
      page.title().then(
        () => true,
        () => true,
      ),
    );
    if (crashed || !responds) return { status: crashed ? "crashed" : "hung", text: "" };
    const lines = String(error)
      .replace(/^\w*Error: (\w+\.\w+: )?|\p{Cc}\[\d+m/gu, "")
      .split("\n");
    return { status: "failed", text: [...new Set(lines)].slice(0, 12).join("\n").slice(0, 1500).trim() };
  }
}

for await (const line of createInterface(process.stdin)) {
  console.log(JSON.stringify(await answer(JSON.parse(decodeURIComponent(line)))));
}
await browser.close();
