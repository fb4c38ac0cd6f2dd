import { button, expect, inFull, region, test } from "./browser/fixtures";
import { finishedLoop } from "./browser/improving";
import { inspect } from "./browser/inspect";
import { IDEAS, reportCases, reportContract, reportModels } from "./support/improving";

// Each test has a project of its own, since other specs must find Belay's own harness in the default one.

async function finishedRun(api, start) {
  const { runId } = await api.mutate("runs.start", start);
  await expect.poll(() => api.query("runs.get", { runId })).toMatchObject({ status: "finished" });
  return api.query("runs.get", { runId });
}

test("goes from a failed run to a regression case, a proposal, its comparison and a promotion", async ({
  page,
  api,
  belay,
}) => {
  const { id: project } = await api.mutate("projects.create", { name: "improved" });
  const fields = { agent: { model: belay.model(reportModels([IDEAS.fix])) } };
  // The fewest held-out cases that can decide anything.
  for (const each of reportCases({ heldIn: 0, heldOut: 5, fields }))
    await api.mutate("cases.save", { project, suite: "regressions", ...each });
  const contract = reportContract("amber", { name: "amber", ...fields });
  const failed = await finishedRun(api, { project, contract });
  expect(failed.verdict).toBe("failed");

  await page.goto(`/runs/${failed.runId}`);
  await button(page, "Make a regression case").click();
  await page.getByRole("link", { name: "regressions" }).click();
  await button(page, "Improve the harness…").click();
  await page.getByLabel("Proposer’s model").fill(fields.agent.model);
  for (const label of ["Rounds", "Proposals each", "Trials a case"]) await page.getByLabel(label).fill("1");
  await button(page, "Start the loop").click();
  await page.getByRole("link", { name: "Open the proposal" }).click({ timeout: 180_000 });

  const answer = region(page, "Should I promote this?");
  await expect(answer).toContainText("The measurements say yes");
  await expect(region(page, "The change")).toContainText("Put every report in outbox/.");
  await expect(region(page, "Comparison")).toContainText(
    /held-in 1 case.*\+100 points.*held-out 5 cases.*\+100 points/s,
  );
  await expect(page.getByRole("row", { name: "amber Fixes it Better" })).toBeVisible();
  await button(page, "Promote…").click();
  await button(page, "Promote").click();
  await expect(answer).toContainText("Owner promoted it, as version 1. New runs get it.");

  const later = await finishedRun(api, { project, contract });
  expect(later.receipt).toMatchObject({ verdict: "verified", harnessVersion: { number: 1 } });
});

inFull(
  "shows what a loop turned down, and takes its fix from the inbox through a canary",
  async ({ page, api, belay }) => {
    test.setTimeout(900_000);
    const { id: project } = await api.mutate("projects.create", { name: "tried" });
    const forbidden = () => ({ title: "Loosen the rules", edits: [{ path: "policy.yaml", text: "rules: []" }] });
    const { id } = await finishedLoop({ api, belay }, [IDEAS.useless, forbidden, IDEAS.fix], project);

    await page.goto(`/improve?project=${project}`);
    await button(page, "Improve the harness…").click();
    await inspect(page, "improve-start");
    await page.goto(`/improve/loops/${id}`);
    await button(page, "Revise the skill method").click();
    await page.getByLabel("Text").fill("Read the check first.");
    await button(page, "Save").click();
    await expect(region(page, "The proposer’s skills")).toContainText(/version 1.*Read the check first/);
    await inspect(page, "improve-loop");
    await page.getByRole("link", { name: /Loosen the rules/ }).click();
    await expect(page.getByText("No. It was refused: edits what it may not.")).toBeVisible();
    await expect(button(page, "Promote…")).toHaveCount(0);
    await inspect(page, "improve-refused");

    await page.goto("/inbox?kind=proposal");
    await expect(page.getByRole("figure")).toContainText("+100 points");
    await inspect(page, "improve-inbox");
    await page.getByRole("link", { name: "Review in full" }).click();
    await expect(button(page, "Promote…")).toBeVisible();
    await inspect(page, "improve-proposal");
    await page
      .getByRole("link", { name: /^A trial of amber/ })
      .first()
      .click();
    await expect(page).toHaveURL(/\/runs\/run_\w+\?event=\d+/);
    await page.goBack();
    await button(page, "Promote…").click();
    await page.getByLabel("Who gets it").selectOption("canary");
    await page.getByLabel("Share in %").fill("50");
    await page.getByLabel("Runs on each side").fill("1");
    await button(page, "Start the canary").click();
    await page.getByRole("link", { name: "See the canary" }).click();

    const contract = reportContract("birch", { agent: { model: belay.model(reportModels()) } });
    const sides = new Set();
    while (sides.size < 2) sides.add((await finishedRun(api, { project, contract })).receipt.canary.side);
    await expect(page.getByText("Version 2 has held for its runs")).toBeVisible();
    await expect(region(page, "Runs on version 2")).toContainText("Passed");
    await inspect(page, "improve-canary");
    await page.goto(`/improve?project=${project}`);
    await expect(region(page, "Canaries")).toContainText("Waits for a person");
    await inspect(page, "improve-overview");
    await page.goto("/inbox?kind=canary");
    await button(page, /^Make current/).click();
    await expect.poll(() => api.query("harness.versions", { project })).toMatchObject({ current: 2 });

    await page.goto(`/harness/history?project=${project}`);
    await expect(button(page, "Canary of version 1")).toBeVisible();
    await inspect(page, "improve-history");
    await button(page, "Canary of version 1").click();
    await button(page, "Start the canary").click();
    await button(page, "Stop…").click();
    await button(page, "Stop the canary").click();
    await expect(page.getByText("The canary of version 1 was stopped by Owner.")).toBeVisible();
  },
);
