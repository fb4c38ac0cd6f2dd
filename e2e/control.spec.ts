import { button, expect, held, inFull, region, step } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { finish, fix, write, wrongFix } from "./support/scripts";

inFull("pauses, messages, raises, forks and compares from the run page", async ({ page, startRun }) => {
  const second = held(finish);
  const script = [wrongFix, second.turn, write("notes.md", "Sums.\n"), finish, fix, finish];
  const acceptance = [{ name: "sum", run: "grep -q 'a + b' src/add.js" }];
  const { runId } = await startRun(script, { name: "fix-add", acceptance, budget: { turns: 2, attempts: 1 } });
  const main = page.getByRole("main");
  await page.goto(`/runs/${runId}`);
  await button(step(page, "Write"), "Details").first().click();
  await expect(button(page, "Fork from here")).toBeVisible();

  await button(page, "Pause").click();
  await button(page, "Message…").click();
  await page.getByRole("textbox", { name: "Message" }).fill("Leave a <b>note</b> too.");
  await button(page, "Send").click();
  await expect(main).toContainText("It joins the trace");
  second.release();
  await expect(main).toContainText("Paused by Owner");
  await expect(main).toContainText("Leave a <b>note</b> too.");
  await inspect(page, "run-paused");

  await button(page, "Resume").click();
  await button(page, "Raise and go on…").click();
  await page.getByRole("dialog").getByLabel("Turns").fill("10");
  await button(page, "Raise").click();
  await expect(region(page, "Reopened")).toContainText("Owner raised turns to 10");
  await expect(region(page, "End")).toHaveCount(2);
  await expect(button(page, "Pause")).toHaveCount(0);

  await button(page, "Fork from here").first().click();
  await page.getByRole("textbox", { name: "Contract" }).click();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.insertText("scope: [src/**]\n");
  await inspect(page, "run-fork");
  await button(page, "Start the fork").click();
  await expect(region(page, "Forked from")).toBeVisible();
  await expect(region(page, "End")).toContainText("Verified");
  await region(page, "Forked from").getByRole("link", { name: "Compare" }).click();

  await expect(region(page, "Checks")).toContainText("sumfailedpassed");
  await expect(region(page, "Contract")).toContainText("scope: [src/**]");
  await expect(region(page, "Result")).toContainText("notes.md");
  await inspect(page, "compare");
});
