import { stringify } from "yaml";
import { button, expect, inFull, region, test } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { finish, together, write } from "./support/scripts";

const solve = together(write("done.txt", "done\n"), finish);
const TERMS = { acceptance: [{ file: "done.txt" }], budget: { attempts: 1 } };

inFull("makes a regression case of a failed run, and measures it", async ({ page, belay, startRun }) => {
  const { runId } = await startRun([finish], { name: "forgets-the-file", ...TERMS });
  await page.goto(`/runs/${runId}`);
  await button(page, "Make a regression case").click();
  await page.getByRole("link", { name: "regressions" }).click();
  await expect(region(page, "Cases")).toContainText("forgets-the-file");

  await button(page, "Start an eval…").click();
  await page.getByLabel("Model").fill(belay.site.replay([solve]));
  await page.getByLabel("Trials of each case").fill("1");
  await button(page, "Start").click();
  await expect(page.getByRole("figure", { name: "Pass rates" })).toContainText("100 % (21 to 100 %)");
  await expect(page.getByText("too small to decide")).toBeVisible();
  await page.getByRole("link", { name: /trial 1: Passed/ }).click();
  await expect(page.getByRole("link", { name: "Its eval" })).toBeVisible();
  await expect(page.getByRole("link", { name: "Review" })).toHaveCount(0);
});

inFull("compares two models as a chart", async ({ page, belay, api }) => {
  test.setTimeout(600_000);
  for (const [index, name] of [
    "add-months",
    "csv-quotes",
    "lru-cache",
    "money-split",
    "safe-merge",
    "stream-lines",
    "write-tests",
  ].entries()) {
    const acceptance = [{ file: index === 3 ? "easy.txt" : "done.txt" }];
    const contract = stringify({
      objective: `Finish the work on ${name}, and say so in a file.`,
      ...TERMS,
      acceptance,
    });
    await api.mutate("cases.save", { suite: "nightly", name, contract, kind: index < 5 ? "golden" : "adversarial" });
  }
  const easy = write("easy.txt", "done\n");
  await page.goto("/evals?suite=nightly");
  await button(page, "Start an eval…").click();
  await button(page, "Compare with another").click();
  await page
    .getByLabel("Model")
    .first()
    .fill(belay.site.replay([easy, finish]));
  await page
    .getByLabel("Model")
    .last()
    .fill(belay.site.replay([easy, solve]));
  await page.getByLabel("Trials of each case").fill("2");
  await inspect(page, "evals-start");
  await button(page, "Start").click();

  await expect(region(page, "Comparison")).toContainText("Better: +86 points", { timeout: 300_000 });
  await inspect(page, "evals-comparison");
  const first = page.url().split("/").at(-1);
  const { id } = await api.mutate("evals.start", {
    suite: "nightly",
    variants: [{ model: belay.site.replay([finish]) }],
  });
  await page.goto(`/evals/${id}`);
  await page.getByLabel("Baseline eval").selectOption(first, { timeout: 300_000 });
  await expect(region(page, "Against another eval")).toContainText("No difference shown: −14 points");

  await page.getByRole("main").getByRole("link", { name: "Evals" }).click();
  await button(page, /^csv-quotes/).click();
  await expect(region(page, "Cases")).toContainText("objective: Finish the work on csv-quotes");
  await inspect(page, "evals-suite");
});
