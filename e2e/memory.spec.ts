import { button, expect, inFull } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { call, finish, together } from "./support/scripts";

const lesson = (text, more = {}) => call("remember", { kind: "lesson", text, ...more });

inFull("answers what waits, then searches, edits, pins and retires it", async ({ page, api, startRun }) => {
  const rows = page.getByRole("list", { name: "Memories" }).getByRole("listitem");
  const tab = (name) => page.getByRole("navigation", { name: "Memory" }).getByRole("link", { name });
  await page.goto("/memory");
  await button(page, "Add memory").click();
  await page.getByLabel("Text", { exact: true }).fill("Fixtures are written by <b>hand</b>.");
  await page.getByLabel("Topic").fill("fixtures");
  await button(page, "Save").click();
  await expect(rows).toContainText(["<b>hand</b>"]);

  const more = { topic: "fixtures", reason: "Three tests failed until they were.", files: ["src/add.js"] };
  const notes = together(
    lesson("Skip the slow tests."),
    lesson("Regenerate the fixtures after a schema change.", more),
  );
  const { runId } = await startRun([notes, finish], { acceptance: [] });
  await expect.poll(async () => (await api.query("runs.get", { runId })).status).toBe("finished");
  await page.goto("/inbox?kind=memory");
  await expect(page.getByRole("article")).toContainText([/Skip the slow.*Its run ended unverified/s, /Regenerate/]);
  await page.goto("/memory?tab=waiting");
  await expect(rows).toContainText([/Replaces.*hand.*Its run ended unverified/, /Skip the slow/]);
  await inspect(page, "memory-waiting");
  await button(rows.last(), "Refuse").click();
  await expect(rows).toHaveCount(1);
  await button(page, "Accept").click();
  await expect(page.getByText("Nothing waits for you")).toBeVisible();

  await tab("Active").click();
  await expect(rows).toContainText(["Regenerate"]);
  await page.getByRole("searchbox").fill("when the schemas changed");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Searched by words")).toBeVisible();
  await button(page, "Pin").click();
  await button(page, "Edit").click();
  await page.getByLabel("Text", { exact: true }).fill("Run make fixtures after a schema change.");
  await inspect(page, "memory-edit");
  await button(page, "Save").click();
  await expect(rows).toContainText([/Pinned.*make fixtures/]);
  await inspect(page, "memory-search");
  await button(page, "Retire").click();
  await expect(page.getByText("No memory matches")).toBeVisible();
  await tab("Set aside").click();
  await expect(rows).toContainText([/Retired/, /Refused/, /Superseded/]);
});
