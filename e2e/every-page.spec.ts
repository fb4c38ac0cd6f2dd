import { readdirSync } from "node:fs";
import { join } from "node:path";
import { FULL } from "../server/machine/testing/full";
import { button, expect, OWNER, startBelay, test } from "./browser/fixtures";
import { finishedLoop } from "./browser/improving";
import { inspect } from "./browser/inspect";
import { startBilling } from "./support/billing";
import { IDEAS } from "./support/improving";
import { call, finish, fix, shell, wrongFix } from "./support/scripts";
import { ROOT } from "./support/site";

// A server of its own: the welcome page needs one with no owner, and other specs must not meet this data.
const alone = test.extend({
  belay: [
    // oxlint-disable-next-line no-empty-pattern
    async ({}, use) => {
      const belay = await startBelay();
      await use(belay).finally(belay.stop);
    },
    { scope: "worker", timeout: 300_000 },
  ],
});
const inFull = FULL ? alone : alone.skip;

/** Each page's route, such as `/runs/[runId]`, without Next's groups. */
const ROUTES = readdirSync(join(ROOT, "app"), { recursive: true })
  .filter((file) => /(^|\/)page\.tsx$/.test(file))
  .map((file) => `/${file}`.replaceAll(/\/\([^/]+\)|\/page\.tsx$/g, "") || "/")
  .toSorted();
const FOR_STRANGERS = ["/sign-in", "/shared", "/join"];
const FOR_MEMBERS = ROUTES.filter((route) => ![...FOR_STRANGERS, "/welcome"].includes(route));

const nameOf = (route) => route.replaceAll(/\W+/g, "-").replace(/-$/, "");

async function makeRuns({ api, startRun }, billing) {
  const settled = async (script, fields, expected) => {
    const { runId } = await startRun(script, fields);
    await expect.poll(() => api.query("runs.get", { runId })).toMatchObject(expected);
    return runId;
  };
  const read = call("read_file", { path: "src/add.js" });
  const note = call("remember", { kind: "decision", text: "Sums stay plain numbers.", reason: "No money is added." });
  const invoice = call("send_invoice", { ref: "April", amount: 80, answer: "silence" });
  const [accepted, toReview, failed, billed] = await Promise.all([
    settled([read, fix, finish], { name: "fix-sums", scope: ["src/**"] }, { verdict: "verified" }),
    settled([read, wrongFix, finish, fix, note, finish], { name: "second-try" }, { verdict: "verified" }),
    settled([wrongFix, finish], { name: "multiplies", budget: { attempts: 1 } }, { verdict: "failed" }),
    settled([invoice], { name: "bill-april", tools: [billing.sendInvoice({ timeout: "3s" })] }, { status: "waiting" }),
    settled([shell("git gc")], { name: "tidy-up", approval_required: [{ command: "git gc" }] }, { status: "waiting" }),
  ]);
  await api.mutate("runs.accept", { runId: accepted, activeMs: 90_000 });
  await api.mutate("delivery.request", { runId: toReview, to: "patch" });
  const [{ id }] = (await api.query("approvals.list", { runId: billed })).items;
  await api.mutate("approvals.decide", { id, decision: "approve" });
  const unknown = async () => (await api.query("effects.list", {})).items;
  await expect.poll(unknown).toHaveLength(1);
  return { toReview, failed, effect: (await unknown())[0].id };
}

/** The pages that need more than a run's id in their address. */
async function addressesOf(api, { toReview, failed, effect }) {
  const { suite } = await api.mutate("cases.fromRun", { runId: failed });
  return {
    "/diagnosis/patterns/[key]": `/diagnosis/patterns/${(await api.query("diagnoses.get", { runId: failed })).diagnosis.patternKey}`,
    "/effects/[id]": `/effects/${effect}`,
    "/evals/[id]": `/evals/${(await api.mutate("evals.start", { suite, variants: [{ agent: "true" }] })).id}`,
    "/join": (await api.mutate("invitations.create", { email: "viewer@example.test", role: "viewer" })).path,
    "/metrics/runs": "/metrics/runs?metric=first_pass_acceptance",
    "/runs/compare": `/runs/compare?a=${toReview}&b=${failed}`,
    "/shared": (await api.mutate("receipts.share", { runId: failed })).path,
  };
}

async function improvingAddresses(api, belay) {
  const { id, proposals } = await finishedLoop({ api, belay }, [IDEAS.fix]);
  const canary = await api.mutate("canaries.start", { version: proposals[0].version });
  return {
    "/improve/canaries/[id]": `/improve/canaries/${canary.id}`,
    "/improve/loops/[id]": `/improve/loops/${id}`,
    "/improve/proposals/[id]": `/improve/proposals/${proposals[0].id}`,
  };
}

async function createAccount(page, name) {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(OWNER.password);
  await button(page, "Create account").click();
  await expect(button(page, `Account ${name}`)).toBeVisible();
}

async function open(page, address) {
  expect(address, "A new kind of id needs a line in addressesOf").not.toContain("[");
  expect((await page.goto(address)).status()).toBe(200);
  await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
  await expect(page.getByRole("status", { name: /^Loading/ })).toHaveCount(0);
  expect.soft(await page.getByRole("heading", { name: /^Could not load|^There is no such/ }).count()).toBe(0);
}

async function signOut(page) {
  await page.goto("about:blank");
  await page.context().clearCookies();
}

async function addMember(api, url, role) {
  const { path } = await api.mutate("invitations.create", { email: `${role}@example.test`, role });
  const response = await fetch(`${url}/api/auth/join`, {
    method: "POST",
    headers: { "content-type": "application/json", origin: url },
    body: JSON.stringify({ token: path.split("token=")[1], name: role, password: OWNER.password }),
  });
  expect(response.ok).toBe(true);
}

async function fillSettings(api, hookUrl) {
  await api.mutate("webhooks.create", { name: "Release bot", url: hookUrl });
  await api.mutate("tokens.create", { name: "nightly" });
  await api.mutate("secrets.set", { name: "CRM_KEY", value: "not-a-real-key", hosts: ["crm.example.test"] });
  await api.mutate("harness.save", {
    basedOn: 0,
    message: "Keep cents",
    files: [{ path: "memory/money.md", text: "Cents." }],
  });
  await api.mutate("documents.save", { name: "money", text: "# Money\nKeep cents as integers.", owner: "Billing" });
}

inFull("every page passes axe, fits a phone, and opens for a viewer", async ({ page, api, belay, startRun }) => {
  test.setTimeout(ROUTES.length * 60_000);
  await open(page, belay.link);
  await inspect(page, "page-welcome");
  await page.getByLabel("E-mail").fill(OWNER.email);
  await createAccount(page, "Owner");
  await page.goto("about:blank");

  const billing = await startBilling();
  const runs = await makeRuns({ api, startRun }, billing).finally(billing.close);
  // No run ends after this, so nothing is sent.
  await fillSettings(api, `${belay.url}/hooks`);
  await addMember(api, belay.url, "reviewer");
  const special = { ...(await addressesOf(api, runs)), ...(await improvingAddresses(api, belay)) };
  const addressOf = (route) => special[route] ?? route.replace("[runId]", runs.toReview);
  const inspectAt = (route) =>
    test.step(route, async () => {
      await open(page, addressOf(route));
      await inspect(page, `page${nameOf(route)}`);
    });

  expect(ROUTES).toEqual(expect.arrayContaining([...Object.keys(special), ...FOR_STRANGERS]));
  for (const route of FOR_MEMBERS) await inspectAt(route);
  await signOut(page);
  for (const route of FOR_STRANGERS) await inspectAt(route);

  await page.goto(special["/join"]);
  await createAccount(page, "Viewer");
  for (const route of FOR_MEMBERS)
    await test.step(`${route} as a viewer`, async () => {
      await open(page, addressOf(route));
      const folder = process.env.BELAY_TEST_SCREENSHOTS;
      if (folder) await page.screenshot({ path: join(folder, `viewer${nameOf(route)}.png`) });
    });
});
