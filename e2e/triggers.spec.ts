import { button, expect, inFull, region, writeContract } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { finish, fix } from "./support/scripts";
import { postSigned } from "./support/triggers";

const parameters = {
  title: { type: "text", description: "What is wrong, in a line." },
  severity: { options: ["low", "high"], default: "low" },
  issue: { type: "integer", min: 1, required: false },
  labels: { type: "list", default: [] },
};

inFull("an author starts a run with typed parameters", async ({ page, belay }) => {
  await page.goto("/contracts/new");
  await writeContract(page, belay.contract([fix, finish], { parameters }).text);
  await expect(page.getByText("Valid", { exact: true })).toBeVisible();
  await button(page, "Start run").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("issue").fill("seven");
  await button(dialog, "Start run").click();
  await expect(dialog.getByText('"seven" is not a whole number')).toBeVisible();
  await inspect(page, "parameters-dialog");
  await dialog.getByLabel("title").fill("<b>Sums</b> are wrong");
  await dialog.getByLabel("issue").fill("7");
  await dialog.getByLabel("labels").fill("bug\nmoney");
  await button(dialog, "Start run").click();
  await expect(region(page, "Parameters")).toContainText(/<b>Sums<\/b> are wrong.*low.*7.*bug, money/);
  await inspect(page, "parameters-run");
});

inFull("an author adds triggers, and retries a firing from the inbox", async ({ page, api, belay }) => {
  const { text, source } = belay.contract([fix, finish], { name: "fix-alert", parameters });
  await api.mutate("contracts.save", { contract: text });
  await page.goto("/triggers");
  await page.getByRole("link", { name: "New trigger" }).click();
  await page.getByLabel("Starts").selectOption("fix-alert");
  await page.getByLabel("Cron line").fill("0 25 * * *");
  await expect(region(page, "Problems")).toContainText('the hour, "25"');
  await page.getByLabel("Cron line").clear();
  await page.getByLabel("Cron line").pressSequentially("*/30 6 * * mon");
  await page.getByLabel("title", { exact: true }).pressSequentially("Weekly: look at it");
  await expect(region(page, "Next firings").locator("time")).toHaveCount(3);
  await inspect(page, "trigger-form");
  await button(page, "Save").click();
  await expect(page.getByRole("listitem", { name: "weekly" })).toContainText("*/30 6 * * mon");

  await page.getByRole("link", { name: "New trigger" }).click();
  await page.getByLabel("Name").fill("alerts");
  await page.getByLabel("Starts").selectOption("fix-alert");
  await page.getByLabel("Fires on").selectOption("A signed webhook");
  await page.getByLabel("Or title from the event").fill("event.titel");
  await inspect(page, "trigger-webhook-form");
  await button(page, "Save").click();
  const secret = await page.getByLabel("Signing secret").inputValue();
  const url = await page.getByText(/\/api\/hooks\//).textContent();
  await inspect(page, "trigger-secret");
  expect((await postSigned(url, secret, { summary: "Sums are wrong" })).status).toBe(202);
  await page.getByRole("link", { name: "Done" }).click();
  await button(page, /^alerts.*Not started/).click();
  await expect(page.getByText("with.title cannot be worked out")).toBeVisible();
  await inspect(page, "triggers");

  await page.getByRole("listitem", { name: "alerts" }).getByRole("link", { name: "Edit" }).click();
  await page.getByLabel("Or title from the event").fill("event.summary");
  await button(page, "YAML").click();
  await expect(page.getByRole("textbox", { name: "Trigger" })).toContainText("title: event.summary");
  await button(page, "Save").click();
  await expect(page).toHaveURL(/\/triggers$/);
  await page.goto("/inbox?kind=firing");
  await expect(page.getByText("The trigger alerts could not start a run")).toBeVisible();
  await expect(button(page, "Retry")).toBeVisible();
  await inspect(page, "trigger-inbox");
  await button(page, "Retry").click();
  await expect(page.getByText("It is queued again.").first()).toBeVisible();

  await page.goto("/triggers");
  await button(page, /^alerts.*Verified/).click();
  const run = await page.getByRole("link", { name: "Open run" }).getAttribute("href");
  await button(page, "Add upkeep").click();
  await page.getByLabel("Repository").fill(source);
  await inspect(page, "upkeep-dialog");
  await button(page, "Add").click();
  await expect(page.getByText("Added upkeep-stale-docs")).toBeVisible();
  await inspect(page, "upkeep-added");
  await button(page, "Done").click();
  await button(page.getByRole("listitem", { name: "upkeep-stale-docs" }), "Fire now").click();
  await button(page, "Fire").click();
  await expect(button(page, /^upkeep-stale-docs.*Skipped/)).toBeVisible();

  await page.goto(`${run}/receipt`);
  await expect(region(page, "Parameters")).toContainText("Started by the trigger alerts");
  await inspect(page, "parameters-receipt");
});
