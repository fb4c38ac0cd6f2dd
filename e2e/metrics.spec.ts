import { readFileSync } from "node:fs";
import { button, downloadBy, expect, inFull, region } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { call, finish, fix, HAS_SOURCE } from "./support/scripts";

const NAME = "=<b>sums</b>";

/** Other tests share the server, and a split shows only the busiest contracts, so each has a project of its own. */
async function acceptedRun({ api, belay }, name) {
  const { id: project } = await api.mutate("projects.create", { name: name.replaceAll(/\W/g, "") });
  const script = [call("read_file", { path: "nowhere" }), fix, finish];
  const { text: contract } = belay.contract(script, { name, scope: ["src/**"], acceptance: [HAS_SOURCE] });
  const { runId } = await api.mutate("runs.start", { project, contract });
  await expect.poll(async () => (await api.query("runs.get", { runId })).verdict).toBe("verified");
  await api.mutate("runs.accept", { runId, activeMs: 120_000 });
  return { runId, project };
}

inFull("charts a metric, and leads from its sample to its runs", async ({ page, api, belay }) => {
  const { runId } = await acceptedRun({ api, belay }, "charted");
  await page.goto("/metrics?contract=charted");
  const card = region(page, "Accepted outputs per review minute");
  await expect(card).toContainText("0.5");
  await expect(card.locator(".recharts-line-dot")).toHaveCount(1);
  await card.getByRole("link", { name: "1 review" }).click();
  await expect(page.getByRole("list", { name: "Runs" }).getByRole("link")).toHaveAttribute("href", new RegExp(runId));
});

inFull("splits, narrows, reprices and exports, and shows the harness sheet", async ({ page, api, belay }) => {
  const { project } = await acceptedRun({ api, belay }, NAME);
  await page.goto(`/metrics?project=${project}`);
  await page.getByRole("combobox", { name: "Split" }).selectOption("contract");
  const headline = region(page, "Accepted outputs per dollar of review and model cost");
  await expect(headline.getByRole("button", { name: NAME })).toBeVisible();
  await inspect(page, "metrics-split");
  const file = await downloadBy(button(page, "Export CSV"));
  expect(readFileSync(await file.path(), "utf8")).toContain(`contract,'${NAME},range`);

  await headline.getByRole("button", { name: NAME }).click();
  await expect(headline).toContainText("$2.00 for each accepted output");
  await button(page, "Review minute: $1.00").click();
  await page.getByRole("spinbutton", { name: "USD a minute" }).fill("3");
  await button(page, "Save").click();
  await expect(headline).toContainText("$6.00 for each accepted output");
  await inspect(page, "metrics");
  await api.mutate("metrics.setReviewPrice", { usd: 1 });

  const { x, y } = await headline.locator(".recharts-line-dot").boundingBox();
  await page.mouse.move(x, y + 4);
  await expect(headline.getByRole("status")).toContainText("1 run");
  await page.mouse.click(x, y + 4);
  await expect(page).toHaveURL(/from=([\d-]+)&to=\1/);
  await expect(page.getByRole("list", { name: "Runs" })).toContainText(NAME);
  await inspect(page, "metric-runs");

  await page.goto(`/harness?project=${project}`);
  await page.getByRole("combobox", { name: "Contract" }).selectOption(NAME);
  await expect(region(page, "Maturity")).toContainText("Level 2 of 4: Bounded tool use");
  await expect(region(page, "Contract")).toContainText("src/**");
  await button(page, "What each level needs").click();
  await inspect(page, "harness");

  await page.goto("/metrics?from=2020-01-01&to=2020-01-31");
  await expect(page.getByRole("heading", { name: "No finished runs here" })).toBeVisible();
  await page.goto("/metrics?from=yesterday");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("must be a day");
});
