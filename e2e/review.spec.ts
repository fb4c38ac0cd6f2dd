import { button, expect, inFull, PHONE, region, test } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { call, finish, fix, shell, TESTS, together, write, wrongFix } from "./support/scripts";
import { git } from "./support/site";

const GATED = { approval_required: [{ command: "git push" }] };
const cardOf = (page, name) => page.getByRole("article", { name: new RegExp(`(Approval|run_command) in ${name}`) });

test.describe("on a phone", () => {
  test.use({ viewport: PHONE, hasTouch: true });

  inFull("denies a call and rejects the result, each with a reason", async ({ page, startRun }) => {
    const command = `git push origin ${"a-long-branch-name-".repeat(20)}end`;
    const { runId, source } = await startRun([shell(command), wrongFix, finish], {
      name: "push-early",
      budget: { attempts: 1 },
      ...GATED,
    });
    await page.goto("/runs");
    await page.getByRole("link", { name: "Inbox 1 pending" }).tap();
    const card = cardOf(page, "push-early");
    await expect(card).toContainText(command);
    await inspect(page, "approvals");

    await button(card, "Deny…").tap();
    await expect(button(card, "Deny the call")).toBeDisabled();
    await card.getByLabel("Reason").fill("Do not push.");
    await button(card, "Deny the call").tap();
    await expect(card).toContainText("You denied this call.");
    await page.getByRole("link", { name: "Answered" }).tap();
    await expect(card).toContainText(/Denied by Owner\s*Do not push\./);
    await inspect(page, "approvals-answered");

    await page.goto(`/runs/${runId}/receipt`);
    await expect(region(page, "Verdict").getByRole("heading")).toHaveText("Failed");
    await expect(region(page, "Not verified")).toContainText("0 passed, 1 failed");
    await inspect(page, "receipt-failed");
    await button(page, "Reject…").tap();
    await page.getByRole("dialog").getByLabel("Reason").fill("It multiplies.");
    await inspect(page, "reject-dialog");
    await button(page.getByRole("dialog"), "Reject").tap();
    await expect(region(page, "Verdict")).toContainText(/Rejected by Owner.*It multiplies\./);
    expect(git(source, "branch", "--list", "belay/*")).toBe("");
  });
});

inFull("tells the loser of a race who answered first", async ({ page, startRun, api }) => {
  await startRun([shell("git push"), fix, finish], { name: "race", ...GATED });
  await page.goto("/inbox?kind=approval");
  const card = cardOf(page, "race");
  await expect(button(card, "Approve")).toBeVisible();
  const stale = await api.query("inbox.list", { kind: "approval" });
  await page.route("**/inbox.list*", (route) => route.fulfill({ json: { result: { data: stale } } }));
  await api.mutate("approvals.decide", { id: stale.items[0].id, decision: "deny", reason: "No." });

  await button(card, "Approve").click();
  await expect(card.getByRole("alert")).toContainText("was already denied by Owner");
  await expect(button(card, "Approve")).toHaveCount(0);
});

inFull("asks before accepting a result that is not verified", async ({ page, startRun }) => {
  const { runId, source } = await startRun([fix, finish], { acceptance: [TESTS, "The code reads well."] });
  await page.goto(`/runs/${runId}/receipt`);
  await expect(region(page, "Verdict").getByRole("heading")).toHaveText("Unverified");
  await expect(region(page, "Not verified")).toContainText("The code reads well.");
  await inspect(page, "receipt-unverified");

  await button(page, "Accept…").click();
  await button(page, "Cancel").click();
  expect(git(source, "branch", "--list", "belay/*")).toBe("");
  await button(page, "Accept…").click();
  await button(page, "Accept anyway").click();
  await expect(region(page, "Verdict")).toContainText(`belay/${runId}`);
  expect(git(source, "branch", "--list", "belay/*")).toContain(runId);
});

inFull("asks about a conflict, shows each attempt, and takes the best one", async ({ page, startRun }) => {
  const only = (...names) => together(shell("rm -f a b c"), ...names.map((name) => write(name, "x\n")), finish);
  const script = [call("read_file", { path: "add.js" }), only("a"), only("b", "c"), only("a"), finish];
  const acceptance = ["a", "b", "c"].map((name) => ({ name, file: name }));
  const { runId, source } = await startRun(script, { acceptance, budget: { attempts: 4 } });
  await page.goto(`/runs/${runId}`);
  await expect(region(page, "Attempt 1")).toContainText("Missing context: the agent is shown what is nearest");
  const question = page.getByRole("article", { name: "Approval" });
  await expect(question).toContainText("They may contradict each other");
  await button(question, "Answer…").click();
  await question.getByRole("textbox").fill("Keep them all.");
  await question.locator("button[type=submit]").click();
  await expect(region(page, "Attempt 4")).toContainText("answer (from a person)");

  await page.getByRole("link", { name: "Attempts" }).click();
  const best = region(page, "Attempt 2");
  await expect(best).toContainText(/Best.*2 of 3 checks passed/);
  await button(best, "Changes from the base").click();
  await expect(button(best, /\+1/)).toHaveCount(2);
  await inspect(page, "run-attempts");

  await page.goto(`/runs/${runId}/receipt`);
  await expect(button(page, "Accept attempt 2…")).toBeVisible();
  await inspect(page, "receipt-best-attempt");
  await button(page, "Accept attempt 2…").click();
  await button(page, "Accept anyway").click();
  await expect(region(page, "Risks")).toContainText("those of attempt 2 of 4");
  await expect(region(page, "Verified")).toContainText(/b.*Passed.*c.*Passed/);
  expect(git(source, "diff", "--name-only", "HEAD", `belay/${runId}`)).toBe("b\nc");
});
