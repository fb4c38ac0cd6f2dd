import { chromium, type Page } from "playwright-core";
import { operator } from "@/server/auth/caller";
import { createToken } from "@/server/auth/tokens";
import { ensureProgram } from "@/server/machine/programs";
import type { Rig } from "./rig";

/** A tab of a real Chromium that the rig's server lets in. */
export async function withPage<Result>(rig: Rig, use: (page: Page) => Promise<Result>): Promise<Result> {
  const { token } = await createToken(rig.journal.database, operator(), "bench");
  const executablePath = await ensureProgram("chromium", rig.settings);
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-background-networking"] });
  try {
    return await use(await browser.newPage({ extraHTTPHeaders: { authorization: `Bearer ${token}` } }));
  } finally {
    await browser.close();
  }
}

/** Runs in the page. Notes when each step's text is first painted. */
export function watchSteps(): void {
  const shownAt: number[] = [];
  Object.assign(window, { shownAt });
  new MutationObserver((records) => {
    const text = records.flatMap(({ addedNodes }) => [...addedNodes].map((node) => node.textContent)).join(" ");
    const steps = [...text.matchAll(/Step (\d+)\./g)].map(([, step]) => Number(step));
    requestAnimationFrame(() => steps.forEach((step) => (shownAt[step] ??= Date.now())));
  }).observe(document, { childList: true, subtree: true });
}

/** How long after it was recorded each step that `watchSteps` watched was painted. */
export async function delaysOf(page: Page, recordedAt: number[]): Promise<number[]> {
  const shownAt = await page.evaluate(() => (window as unknown as { shownAt: (number | undefined)[] }).shownAt);
  return recordedAt.map((at, step) => (shownAt[step] ?? Infinity) - at);
}
