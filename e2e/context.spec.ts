import { button, expect, inFull, region, step } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { call, CALCULATOR, finish, fix, HAS_SOURCE, shell } from "./support/scripts";

const MARKUP = '<img src=x onerror="window.ran=1">';

inFull("leads from a turn of the trace to its context", async ({ page, startRun }) => {
  const read = (path) => call("read_file", { path });
  const script = [
    call("remember", { kind: "decision", text: `Keep money in cents. ${MARKUP}` }),
    shell("node --test"),
    read("manual.md"),
    read("src/add.js"),
    fix,
    shell("seq 20000"),
    { text: "The test fails because add subtracts. The manual has nothing on it." },
    finish,
  ];
  const files = { ...CALCULATOR, "manual.md": "A long line of the manual, which goes on for a while.\n".repeat(520) };
  const { runId } = await startRun(script, { acceptance: [HAS_SOURCE], agent: { context_tokens: 22_000 } }, files);
  await page.goto(`/runs/${runId}`);
  await expect(region(page, "End")).toBeVisible();
  await inspect(page, "run-compacted");

  await button(step(page, "seq 20000"), "Details").click();
  await page.getByRole("link", { name: "Context of turn 6" }).click();
  await expect(region(page, "Recent turns").getByRole("button")).toHaveCount(5);
  await button(page, "Next turn").click();
  await expect(page).toHaveURL(/turn=7$/);
  await expect(region(page, "Left out")).toContainText("A model's summary stands for it.");
  await button(page, /^The run's notes/).click();
  await expect(region(page, "Brief")).toContainText(MARKUP);
  await inspect(page, "context");

  await page.getByRole("spinbutton", { name: "Turn" }).fill("1");
  await page.keyboard.press("Enter");
  await expect(region(page, "Left out")).toContainText("Nothing.");
  await page.goto(`/runs/${runId}/context?turn=99`);
  await expect(page.getByRole("main")).toContainText("Its last is turn 7.");
});
