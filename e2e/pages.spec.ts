import { join } from "node:path";
import { stringify } from "yaml";
import { button, expect, inFull, region, test, writeContract } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { finish, fix } from "./support/scripts";
import { writeFiles } from "./support/site";

test("keeps the list of runs fresh, and its filters in the URL", async ({ page, startRun }) => {
  const row = (name) => page.getByRole("list", { name: "Runs" }).getByRole("listitem").filter({ hasText: name });
  await page.goto("/runs");
  await startRun([fix, finish], { name: "listed-good" });
  await startRun([{ status: 401 }], { name: "listed-stopped" });
  await expect(row("listed-good")).toContainText("Verified");
  await expect(row("listed-stopped")).toContainText("Stopped");
  await inspect(page, "runs");

  await page.getByLabel("Verdict").selectOption("stopped");
  await button(page, "Awaiting review").click();
  await expect(page).toHaveURL("/runs?verdict=stopped&review=awaiting");
  await page.reload();
  await expect(row("listed-stopped")).toBeVisible();
  await expect(row("listed-good")).toHaveCount(0);
  await expect(page.getByLabel("Status").getByRole("option")).toHaveText([
    "Any status",
    "Queued",
    "Running",
    "Waiting",
    "Paused",
    "Finished",
  ]);
  await page.getByLabel("Status").selectOption("running");
  await expect(page.getByText("No run matches")).toBeVisible();
});

inFull("labels a scripted model, and runs its contract again from the same folder", async ({ page, belay, api }) => {
  const directory = join(belay.contract([]).source, "contracts");
  writeFiles(directory, { "replay.yaml": stringify([{ text: "Nothing to do." }]) });
  const contract = stringify({ name: "replayed", objective: "Nothing.", agent: { model: "replay/replay.yaml" } });
  const { runId } = await api.mutate("runs.start", { contract, directory });
  for (const path of ["/runs", `/runs/${runId}`, `/runs/${runId}/receipt`]) {
    await page.goto(path);
    await expect(page.getByText("Scripted model", { exact: true })).toBeVisible();
  }
  await page.getByRole("link", { name: "Edit and run again" }).click();
  await button(page, "Start run").click();
  await expect(region(page, "End")).toBeVisible();
  expect(page.url()).not.toContain(runId);
});

inFull("keeps a draft through a refusal and a reload", async ({ page }) => {
  await page.goto("/contracts/new");
  await writeContract(
    page,
    "objective: Keep me.\nworkspace: { source: /no/such/folder }\nagent: { model: anthropic/claude-sonnet-4-5 }\n",
  );
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("/no/such/folder");
  await page.reload();
  const editor = page.getByRole("textbox", { name: "Contract" });
  await expect(editor).toContainText("Keep me.");
  await button(page, "Reset").click();
  await expect(editor).toContainText("fix-rounding");
});

test("follows the system's theme until one is chosen, and then serves pages in it", async ({ page }) => {
  const body = page.locator("body");
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto("/approvals");
  await expect(body).toHaveCSS("background-color", "rgb(17, 18, 22)");
  await button(page, "Account Owner").click();
  await page.getByRole("menuitemradio", { name: "Light" }).click();
  await expect(body).toHaveCSS("background-color", "rgb(255, 255, 255)");
  expect(await (await page.reload()).text()).toContain('<html lang="en" data-theme="light"');
});

inFull("reaches each page of the settings from the side bar", async ({ page }) => {
  await page.goto("/runs");
  for (const name of ["Policy", "Tools", "Secrets"]) {
    await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name }).click();
    await expect(page.getByRole("heading", { name, level: 1 })).toBeVisible();
    await inspect(page, `${name.toLowerCase()}-start`);
  }
});

inFull("says so when a page or a run does not exist", async ({ page }) => {
  for (const path of ["/runs/run_none", "/runs/run_none/receipt"]) {
    await page.goto(path);
    await expect(page.getByText("There is no such run")).toBeVisible();
  }
  expect((await page.goto("/nowhere")).status()).toBe(404);
  await expect(page.getByText("There is no such page")).toBeVisible();
  await inspect(page, "not-found");
});

inFull("says so when Belay does not answer, and recovers", async ({ page }) => {
  await page.route("**/api/trpc/**", (route) => route.abort());
  await page.goto("/runs");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("Belay does not answer.");
  await inspect(page, "runs-error");
  await page.unrouteAll();
  await expect(page.getByLabel("Verdict").or(page.getByText("No runs yet"))).toBeVisible();
  await expect(page.getByText("Belay does not answer.")).toHaveCount(0);
});

inFull("sets a project's limits, and shows a run that waits at its cap", async ({ page, api }) => {
  const project = page.getByRole("list", { name: "Projects" }).getByRole("listitem").filter({ hasText: "billing" });
  const setDaily = async (amount) => {
    await page.getByLabel("Daily cap (USD)").fill(amount);
    await button(page, "Save").click();
  };
  await page.goto("/projects");
  await button(page, "New project").click();
  await page.getByLabel("Name").fill("billing");
  await button(page, "Create").click();
  await project.getByRole("button", { name: "Limits…" }).click();
  await setDaily("lots");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("is not an amount");
  await setDaily("$0.001");
  await expect(project).toContainText("$0.00 of $0.0010");

  await page.goto("/contracts/new");
  await page.getByLabel("Project").selectOption("billing");
  await writeContract(page, "objective: Wait.\nagent: { model: anthropic/unheard-of }\n");
  await expect(page.getByText("The price of anthropic/unheard-of is unknown")).toBeVisible();
  await inspect(page, "new-run-unpriced");
  await writeContract(page, "name: capped\nobjective: Wait.\nagent: { model: anthropic/claude-sonnet-4-5 }\n");
  await button(page, "Start run").click();
  await expect(page.getByText("belay project limits billing --daily USD")).toBeVisible();
  await inspect(page, "run-capped");
  const runId = page.url().split("/").at(-1);
  await page.goto("/runs");
  await expect(page.getByText("At the daily cap")).toBeVisible();
  await page.getByRole("link", { name: "Projects" }).click();
  await expect(project).toContainText("1 run waiting at a cap");
  await inspect(page, "projects");
  await api.mutate("runs.cancel", { runId });
  await expect(project).not.toContainText("waiting at a cap");
});
