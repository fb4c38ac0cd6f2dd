import { join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { FULL } from "../../server/machine/testing/full";
import { expect, PHONE } from "./fixtures";

const LOOKS = [
  { colorScheme: "light", size: { width: 1280, height: 800 }, audit: true },
  { colorScheme: "dark", size: { width: 1280, height: 800 }, audit: false },
  { colorScheme: "light", size: PHONE, audit: false },
  { colorScheme: "dark", size: PHONE, audit: FULL },
];

/**
 * Holds the page as it stands to axe (in the full suite, in both themes), and to its window's width on a desktop and a phone.
 * With BELAY_TEST_SCREENSHOTS set to a folder, it also saves each look there.
 */
export async function inspect(page, name) {
  const before = page.viewportSize();
  const folder = process.env.BELAY_TEST_SCREENSHOTS;
  await expect(page.getByRole("status", { name: /^Loading/ })).toHaveCount(0);
  await expect(page).toHaveTitle(/Belay/);
  for (const { colorScheme, size, audit } of LOOKS) {
    // A theme changes no width.
    if (colorScheme === "dark" && !audit && !folder) continue;
    const look = `${name}-${size.width}-${colorScheme}`;
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(size);
    if (folder) {
      await page.evaluate(() => scrollTo(0, 0));
      await page.screenshot({ path: join(folder, `${look}.png`), fullPage: true });
    }
    await expect
      .poll(
        () => page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth),
        `${look} scrolls sideways`,
      )
      .toBeLessThanOrEqual(0);
    if (audit) expect.soft(await seriousFaults(page), look).toEqual([]);
  }
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(before);
}

async function seriousFaults(page) {
  // Legacy mode skips a second page that only cross-origin frames need.
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}
