import { button, expect, inFull, PHONE, region, test } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { startBilling as startSilentBilling } from "./support/billing";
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

const rowOf = (page, text) => page.getByRole("article").filter({ has: page.getByRole("heading", { name: text }) });
const read = async (row) => {
  await expect(row).toBeFocused();
  await expect(row).toHaveAttribute("data-ready", "true");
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
  const names = ["send_invoice", "origin main", "push --force", "migrations/1.sql", "VAT"];
  const [send, push, force, migration, question] = names.map((name) => rowOf(page, name));
  await expect(page.getByRole("article")).toContainText(names);
  await expect(page.getByRole("list", { name: "Keys" })).toBeVisible();
  await expect(send).toContainText(/pay\\u200d@example\.com.*Would bill 900.*void_invoice/s);
  await expect(send).toContainText("Has read untrusted content");
  await button(send, /^Evidence/).press("Enter");
  await expect(send).toContainText("The notes name this customer.");
  await inspect(page, "inbox");
  await keyboard.press("j");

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

  await read(question);
  await keyboard.press("a");
  await keyboard.type("Yes, at 20%.");
  await keyboard.press("Control+Enter");
  await expect(question).toContainText("You answered.");

  await keyboard.press("Control+k");
  await keyboard.type("call send_inv");
  await expect(page.getByRole("option", { selected: true })).toHaveText(/Call send_invoice/);
  await keyboard.press("Enter");
  await expect(page).toHaveURL(/\/inbox\?item=apr_/);
  await read(send);
  for (const key of ["e", "Tab", "ControlOrMeta+a"]) await keyboard.press(key);
  await keyboard.type('"ninety"');
  await keyboard.press("Control+Enter");
  await expect(send.getByRole("alert")).toContainText("Invalid arguments");
  await keyboard.press("ControlOrMeta+a");
  await keyboard.type("90");
  await keyboard.press("Control+Enter");
  await expect(send).toContainText("You approved this call with your edits.");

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
  await page.goto(`/inbox?item=${first.id}`);
  const [one, two] = ["one", "two"].map((name) => rowOf(page, `git push ${name}`));
  await read(one);

  await page.clock.pauseAt(Date.now() + 60_000);
  await page.keyboard.type("what");
  await expect(page.getByText("that came too soon")).toBeVisible();
  await button(one, "Raw JSON").click();
  await expect(button(one, "Approve")).toBeDisabled();
  await button(one, "Approve").click({ force: true });
  await expect(button(one, "It moved. Approve?")).toBeVisible();
  await page.clock.resume();

  await api.mutate("approvals.decide", { id: first.id, decision: "deny", reason: "No." });
  await expect(one).toContainText("Owner answered first, and denied it: No.");
  await expect(one).toHaveAttribute("data-ready", "true");
  await page.keyboard.type("aj");
  await button(two, "Answer together…").click();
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
    const [{ id }] = (await viewOnce(api, run, "waiting")).pendingApprovals;
    await page.goto(`/inbox?item=${id}`);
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

inFull(
  "a key decides the item that was read, although a riskier one has come above it",
  async ({ page, startRun, api }) => {
    const mild = await startRun([shell("git push mild"), fix, finish], { name: "mild", ...GATED });
    await viewOnce(api, mild, "waiting");
    await page.goto("/inbox");
    const seen = rowOf(page, "git push mild");
    await read(seen);
    const risky = await startRun([invoice(5), finish], { name: "risky", ...billing.contract });
    await expect(page.getByRole("article")).toContainText(["risky", "mild"]);
    await page.keyboard.press("a");
    await viewOnce(api, mild, "finished");
    expect((await api.query("runs.get", risky)).pendingApprovals).toHaveLength(1);
    await api.mutate("runs.cancel", risky);
  },
);

inFull("assigns a receipt, finds it under Mine, and accepts it by keyboard", async ({ page, startRun, api }) => {
  const { keyboard } = page;
  const run = await startRun([fix, finish], { name: "to-accept", acceptance: [HAS_SOURCE] });
  await viewOnce(api, run, "finished");
  await page.goto(`/inbox?item=${run.runId}`);
  const row = rowOf(page, "to-accept");
  await read(row);
  await keyboard.press("?");
  await expect(page.getByRole("dialog")).toContainText("Take it, or give it back");
  await inspect(page, "inbox-keys");
  await keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await keyboard.press("s");
  await keyboard.type("owner@");
  await expect(page.getByRole("option")).toHaveText([/Owner/]);
  await inspect(page, "inbox-assign");
  await keyboard.press("Enter");
  await expect(button(row, "Give back")).toBeVisible();

  await keyboard.press("Control+k");
  await expect(page.getByRole("option", { name: /^to-accept/ })).toBeVisible();
  await inspect(page, "palette");
  await keyboard.type("add.js");
  await expect(page.getByRole("group", { name: "Receipts" })).toContainText("to-accept");
  await keyboard.press("ControlOrMeta+a");
  await keyboard.type("assigned");
  await keyboard.press("Enter");
  await expect(page.getByRole("article")).toHaveCount(1);
  await read(row);
  await keyboard.press("v");
  await expect(row).toContainText("a + b");
  await inspect(page, "inbox-receipt");
  await read(row);
  await keyboard.press("a");
  await expect(row).toContainText("You accepted this result.");
  await expect(page.getByText("That was all.")).toBeVisible();
  expect((await api.query("receipts.get", run)).review).toMatchObject({
    decision: "accepted",
    activeMs: expect.any(Number),
  });
});

inFull("settles an effect, resumes a run and refuses a memory", async ({ page, startRun, api }) => {
  const silent = await startSilentBilling();
  const note = call("remember", { kind: "lesson", text: "Bill twice.", scope: "project" });
  const run = await startRun([note, call("send_invoice", { ref: "May", amount: 1, answer: "silence" }), finish], {
    name: "all-kinds",
    acceptance: [],
    tools: [silent.sendInvoice({ timeout: "1s" })],
  });
  const [{ id }] = (await viewOnce(api, run, "waiting")).pendingApprovals;
  await api.mutate("approvals.decide", { id, decision: "approve" });
  const open = async (kind, heading) => {
    const own = async () => (await api.query("inbox.list", { kind })).items.find(({ runId }) => runId === run.runId);
    await expect.poll(own).toBeDefined();
    await page.goto(`/inbox?item=${(await own()).id}`);
    const row = rowOf(page, heading);
    await read(row);
    return row;
  };

  const effect = await open("effect", "May");
  await api.mutate("runs.pause", run);
  await page.keyboard.press("a");
  await page.keyboard.type("It is in the ledger.");
  await page.keyboard.press("Control+Enter");
  await expect(effect).toContainText("You said that it happened.");
  await silent.close();
  const paused = await open("paused", /paused.*all-kinds/);
  await button(paused, "Resume").click();
  await expect(paused).toContainText("You resumed it.");
  const memory = await open("memory", "Bill twice.");
  await page.keyboard.press("d");
  await expect(memory).toContainText("You refused this memory.");
  await inspect(page, "inbox-decided");
  expect((await api.query("inbox.list", { kind: "memory" })).items).toEqual([]);
});

test.describe("on a phone", () => {
  test.use({ viewport: PHONE, hasTouch: true });

  test("a reviewer approves a call, and ticks a sentence to accept the result", async ({ page, startRun, api }) => {
    const sentence = "Any change to how sums are made.";
    const run = await startRun([shell("git push"), fix, finish], {
      ...GATED,
      approval_required: [...GATED.approval_required, sentence],
    });
    await viewOnce(api, run, "waiting");
    await page.goto("/inbox");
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
