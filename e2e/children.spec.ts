import { button, expect, inFull, region } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { call, finish, fix, shell, together, write, wrongFix } from "./support/scripts";

const GATED = { approval_required: [{ command: "git push" }] };
const handOver = (args, ...child) => ({ calls: [{ tool: "delegate", args, child }] });
const handBack = (summary) => call("finish", { summary });

inFull(
  "a person answers a subagent on its parent's page, and follows the links both ways",
  async ({ page, belay, startRun }) => {
    const model = belay.site.replay([
      together(
        handOver(
          { task: "Find out why the test of add fails.", read_only: true },
          shell("cat src/add.js"),
          handBack("add subtracts: <b>a - b</b>."),
        ),
        handOver(
          { task: "List what else calls add.", read_only: true },
          shell("grep -r add ."),
          handBack("Only its test."),
        ),
        handOver({ task: "Fix add, then push." }, together(fix, shell("git push || true")), handBack("Fixed.")),
      ),
      finish,
    ]);
    const { runId } = await startRun([], { name: "Fix add", agent: { model }, ...GATED });
    await page.goto(`/runs/${runId}`);
    await expect(region(page, "A child run asks")).toContainText("git push", { timeout: 90_000 });
    await expect(page.getByRole("main")).toContainText("A child run waits for a person.");
    await expect(page.locator("[data-child]").first()).toContainText("add subtracts: <b>a - b</b>.");
    await inspect(page, "run-subagents");
    await button(page, /^Approve/)
      .first()
      .click();

    await expect(page.locator("[data-child]").last()).toContainText("1 file changed", { timeout: 60_000 });
    await page.getByRole("link", { name: "Its trace" }).last().click();
    await expect(page.getByRole("main")).toContainText("The subagent hands back");
    await inspect(page, "run-subagent");
    await page.getByRole("link", { name: "Its parent run" }).click();
    await page.getByRole("link", { name: "Review" }).click({ timeout: 60_000 });
    await expect(region(page, "Subagents").getByRole("link")).toHaveCount(3);
    await inspect(page, "receipt-subagents");
  },
);

inFull("a person compares the candidates, and accepts the winner", async ({ page, belay, startRun }) => {
  const replayed = (name, ...turns) => ({ name, model: belay.site.replay(turns) });
  const { runId } = await startRun([], {
    name: "Fix add",
    agent: undefined,
    best_of: [
      replayed("hasty", wrongFix, finish),
      replayed("careful", together(fix, write("NOTES.md", "add adds.\n"), shell("git push || true")), finish),
      { name: "script", command: "true" },
    ],
    budget: { attempts: 1 },
    ...GATED,
  });
  const card = (name) => page.getByRole("article", { name, exact: true });
  await page.goto(`/runs/${runId}?tab=candidates`);
  await expect(card("careful")).toContainText("Waiting", { timeout: 90_000 });
  await expect(card("hasty")).toContainText("0 passed, 1 failed", { timeout: 60_000 });
  await inspect(page, "candidates-waiting");
  await button(page, /^Approve/)
    .first()
    .click();

  await expect(card("careful")).toContainText("Winner", { timeout: 90_000 });
  await expect(page.getByRole("main")).toContainText("careful wins. It ended verified");
  await expect(region(page, "Changes")).toContainText("a + b");
  await inspect(page, "candidates");
  await region(page, "Changes").getByRole("link", { name: "hasty" }).click();
  await expect(region(page, "Changes")).toContainText("a * b");
  await page.getByRole("link", { name: "Trace", exact: true }).click();
  await expect(page.getByRole("main")).toContainText("The winner is careful");
  await inspect(page, "run-candidates");
  await page.getByRole("link", { name: "Review" }).click();
  await expect(region(page, "Candidates")).toContainText("Winner");
  await inspect(page, "receipt-candidates");
  await button(page, "Accept").click();
  await expect(page.getByRole("main")).toContainText(`belay/${runId}`);
});
