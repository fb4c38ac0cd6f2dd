import { button, expect, inFull, PHONE, region, test } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { startBilling } from "./support/held-billing";
import { call, finish, fix, HAS_SOURCE, shell, together, write } from "./support/scripts";

const GATED = { acceptance: [HAS_SOURCE], approval_required: [{ command: "git push" }, { path: "migrations/**" }] };
const invoice = (amount) =>
  call("send_invoice", { to: "pay\u200d@example.com", amount, copies: ["books@example.com"] });

let billing;
test.beforeAll(async () => (billing = await startBilling()));
test.afterAll(() => billing.close());

const viewOnce = async (api, { runId }, status) => {
  await expect.poll(async () => (await api.query("runs.get", { runId })).status).toBe(status);
  return api.query("runs.get", { runId });
};

test("a reviewer clears five approvals by keyboard alone", async ({ page, startRun, api }) => {
  const { keyboard } = page;
  const calls = together(
    shell("git push origin main"),
    shell("git push --force"),
    write("migrations/1.sql", "alter table invoices add due date;\n"),
  );
  const release = await startRun([calls, fix, finish], { name: "release", ...GATED });
  await viewOnce(api, release, "waiting");
  const asks = together(invoice(900), call("ask_human", { question: "Is the VAT included?" }));
  const script = [call("read_notes", {}), { text: "The notes name this customer.", ...asks }, fix, finish];
  const bill = await startRun(script, { name: "bill", acceptance: [HAS_SOURCE], ...billing.contract });
  await viewOnce(api, bill, "waiting");

  await page.goto("/approvals");
  const [push, force, migration, send, question] = [0, 1, 2, 3, 4].map((index) => page.getByRole("article").nth(index));
  const read = async (card) => {
    await expect(card).toBeFocused();
    await expect(card).toHaveAttribute("data-ready", "true");
  };
  await expect(page.getByRole("list", { name: "Keys" })).toBeVisible();
  await expect(send).toContainText(/pay\\u200d@example\.com.*Would bill 900.*void_invoice/s);
  for (const key of "jjjj") await keyboard.press(key);
  await expect(send).toContainText("Has read untrusted content");
  for (const key of ["Tab", "Enter"]) await keyboard.press(key);
  await expect(send).toContainText("The notes name this customer.");
  await inspect(page, "inbox");
  for (const key of "kkk") await keyboard.press(key);

  await test.step("a held-down key approves one call, and not the next", async () => {
    await read(push);
    await keyboard.down("a");
    await expect(push).toContainText("You approved this call.");
    await read(force);
    for (let repeats = 0; repeats < 3; repeats++) await keyboard.down("a");
    await keyboard.up("a");
  });

  await keyboard.press("d");
  await keyboard.type("Never force a push.");
  await keyboard.press("Control+Enter");
  await read(migration);
  await keyboard.press("a");

  await read(send);
  for (const key of ["e", "Tab", "ControlOrMeta+a"]) await keyboard.press(key);
  await keyboard.type('"ninety"');
  await keyboard.press("Control+Enter");
  await expect(send.getByRole("alert")).toContainText("Invalid arguments");
  await keyboard.press("ControlOrMeta+a");
  await keyboard.type("90");
  await keyboard.press("Control+Enter");

  await read(question);
  await keyboard.press("a");
  await keyboard.type("Yes, at 20%.");
  await keyboard.press("Control+Enter");
  await expect(page.getByText("Nothing else needs you.")).toBeVisible();

  const answersOf = async (run) =>
    (await viewOnce(api, run, "finished")).receipt.approvals.map(({ decision, reason }) => [decision, reason]);
  expect([...(await answersOf(release)), ...(await answersOf(bill))]).toEqual([
    ["approved", null],
    ["denied", "Never force a push."],
    ["approved", null],
    ["approved", null],
    ["approved", "Yes, at 20%."],
  ]);
  expect(billing.bodiesAt("/invoices")).toMatchObject([{ amount: 90 }]);
});

inFull("takes no approval that comes too soon, and says who answered first", async ({ page, startRun, api }) => {
  const pushes = together(...["one", "two", "three"].map((name) => shell(`git push ${name}`)));
  const run = await startRun([pushes, fix, finish], { name: "pushes", ...GATED });
  const [first] = (await viewOnce(api, run, "waiting")).pendingApprovals;
  await page.clock.install();
  await page.goto("/approvals");
  const [one, two] = [0, 1].map((index) => page.getByRole("article").nth(index));
  await expect(button(two, "Approve")).toBeEnabled();

  await page.clock.pauseAt(Date.now() + 60_000);
  for (const key of "ja") await page.keyboard.press(key);
  await expect(page.getByText("this one has only just come up")).toBeVisible();
  await button(one, "Raw JSON").click();
  await expect(button(two, "Approve")).toBeDisabled();
  await button(two, "Approve").click({ force: true });
  await expect(button(two, "It moved. Approve?")).toBeVisible();
  await page.clock.resume();

  await api.mutate("approvals.decide", { id: first.id, decision: "deny", reason: "No." });
  await expect(one).toContainText("Owner answered first, and denied it: No.");
  await button(page, "Answer together…").click();
  await button(page.getByRole("dialog"), "Approve 2").click();
  await expect(two).toContainText("You approved this call.");
  const { receipt } = await viewOnce(api, run, "finished");
  expect(receipt.approvals.map(({ decision }) => decision)).toEqual(["denied", "approved", "approved"]);
});

inFull(
  "leads to a change of policy once one rule's calls have been approved five times",
  async ({ page, startRun, api }) => {
    const tags = together(...[1, 2, 3, 4, 5].map((number) => shell(`git tag v${number}`)));
    const run = await startRun([tags, fix, finish], {
      acceptance: [HAS_SOURCE],
      approval_required: [{ command: "git tag" }],
    });
    await page.goto("/approvals");
    await button(page, "Answer together…").click();
    await inspect(page, "answer-together");
    await button(page, "Approve 5").click();
    await viewOnce(api, run, "finished");
    await page.reload();
    await expect(page.getByRole("link", { name: "See a suggested change to policy" })).toHaveAttribute(
      "href",
      "/policy",
    );
  },
);

test.describe("on a phone", () => {
  test.use({ viewport: PHONE, hasTouch: true });

  test("a reviewer approves a call, and ticks a sentence to accept the result", async ({ page, startRun, api }) => {
    const sentence = "Any change to how sums are made.";
    const run = await startRun([shell("git push"), fix, finish], {
      ...GATED,
      approval_required: [...GATED.approval_required, sentence],
    });
    await page.goto("/approvals");
    await button(page, "Approve").tap();
    await expect(page.getByText("You approved this call.")).toBeVisible();
    await viewOnce(api, run, "finished");

    await page.goto(`/runs/${run.runId}/receipt`);
    await expect(region(page, "Approval required")).toContainText("Needs a person.");
    await button(page, "Accept…").tap();
    await expect(button(page, "Accept")).toBeDisabled();
    await page.getByRole("checkbox", { name: sentence }).tap();
    await inspect(page, "accept-sentences");
    await button(page, "Accept").tap();
    await expect(region(page, "Approval required")).toContainText(`${sentence}Approved by Owner.`);
  });

  test("an author cannot approve their irreversible call, and cancels the run", async ({ page, startRun }) => {
    const { runId } = await startRun([call("close_account", { account: "a" })], billing.contract);
    await page.goto(`/runs/${runId}`);
    await expect(page.getByRole("article", { name: "Approval" })).toContainText("someone else must approve");
    await expect(button(page, "Approve")).toHaveCount(0);
    await button(page, "Cancel run…").tap();
    await button(page, "Cancel the run").tap();
    await expect(region(page, "End")).toContainText("Stopped");
    await expect(page.getByText("The run ended before anyone answered")).toBeVisible();
  });
});
