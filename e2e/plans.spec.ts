import { button, expect, inFull, region } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { call, finish, fix, HAS_SOURCE, shell, write } from "./support/scripts";

const STEPS = [
  { id: "read", text: "Read <b>add</b> and its tests" },
  { id: "fix", text: "Make add add", needs: ["read"] },
  { id: "docs", text: "Write the notes", needs: ["read"] },
  { id: "ship", text: "Run the whole suite", needs: ["fix", "docs"] },
];

inFull("approves a plan, follows it, and sends the result back", async ({ page, startRun }) => {
  const progress = Object.entries({ read: "done", fix: "done", docs: "failed" }).map(([id, status]) => ({
    id,
    status,
  }));
  const plan = call("update_plan", { steps: STEPS });
  const work = [shell("echo serving; sleep 600", { background: true }), fix, call("update_plan", { steps: progress })];
  const script = [plan, ...work, finish, plan, write("notes.md", "Sums.\n"), finish];
  const { runId } = await startRun(script, { acceptance: [HAS_SOURCE], approval_required: [{ plan: true }] });
  await page.goto(`/runs/${runId}`);
  await expect(page.getByRole("list", { name: "Steps" })).toContainText("needs fix, docs");
  await inspect(page, "plan-approval");
  await button(page, /^Approve/).click();
  await expect(region(page, "Plan")).toContainText("ship · blocked");
  await expect(region(page, "End")).toContainText("Verified");
  await inspect(page, "plan-run");

  await page.goto(`/runs/${runId}/receipt`);
  await button(page, "Request changes…").click();
  await page.getByRole("textbox", { name: "What should change" }).fill("Write the <i>notes</i> after all.");
  await inspect(page, "request-changes");
  await button(page, "Start the follow-up").click();
  await expect(region(page, "Follow-up of")).toContainText(runId);
  await expect(region(page, "Start")).toContainText("Write the <i>notes</i> after all.");
  await button(page, /^Approve/).click();
  await expect(region(page, "End")).toContainText("Verified, with 2 files changed");

  await page.goto(`/runs/${runId}/receipt`);
  await expect(region(page, "Verdict")).toContainText("Changes requested by Owner");
  await inspect(page, "receipt-sent-back");
});
