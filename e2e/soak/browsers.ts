import { chromium } from "playwright-core";
import { ensureProgram } from "@/server/machine/programs";
import { readSettings } from "@/server/machine/settings";

const KEPT_OPEN = ["/runs", "/inbox", "/board"];

/** Tabs that stay open on the lists, and one that a person would move from run to run. */
export async function openBrowser(url, token) {
  const executablePath = await ensureProgram("chromium", readSettings(process.env));
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-background-networking"] });
  const context = await browser.newContext({
    baseURL: url,
    reducedMotion: "reduce",
    extraHTTPHeaders: { authorization: `Bearer ${token}` },
  });
  const errors = [];
  context.on("weberror", (error) => errors.push(error.error().message));
  const tabs = [];
  for (const path of KEPT_OPEN) {
    const page = await context.newPage();
    await page.goto(path);
    tabs.push(await context.newCDPSession(page));
  }
  const follower = await context.newPage();

  return {
    errors,
    follow: (runId) => follower.goto(`/runs/${runId}`, { timeout: 120_000 }),
    /** What the tabs that stay open still hold after a collection, in MB. */
    async heap() {
      let bytes = 0;
      for (const tab of tabs) {
        await tab.send("HeapProfiler.collectGarbage");
        bytes += (await tab.send("Runtime.getHeapUsage")).usedSize;
      }
      return bytes / 2 ** 20;
    },
    close: () => browser.close(),
  };
}
