import { button, expect, held, inFull, PHONE, region } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { finish } from "./support/scripts";

inFull("shows the checks, a worker with its run, and the run's queue", async ({ page, startRun }) => {
  const { turn, release } = held(finish);
  await startRun([turn], { name: "in-hand", acceptance: [] });
  await page.setViewportSize(PHONE);
  await page.goto("/runs");
  await button(page, "More").click();
  await inspect(page, "all-pages");
  await page.getByRole("menuitem", { name: "Workers" }).click();
  await expect(page.getByText("Ready", { exact: true })).toBeVisible();
  await expect(region(page, "Workers")).toContainText(/Up.*1 of 8 slots in use.*process \d+.*in-hand/);
  await expect(region(page, "Queues")).toContainText(/Default.*Running1/);
  await inspect(page, "workers");
  release();
  await expect(region(page, "Workers")).toContainText("0 of 8 slots in use");
});
