import { join } from "node:path";
import { button, expect, inFull, region, test } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { call, CALCULATOR, finish, fix, HAS_SOURCE, TESTS, together, write, wrongFix } from "./support/scripts";
import { git, until } from "./support/site";

const QUICK = { acceptance: [HAS_SOURCE] };
const HOSTILE = '<img src="/a.png" onerror="alert(1)"> ![b](/b.png) \u001b[31mred';
const AS_SHOWN = HOSTILE.replace("\u001b", "\\x1b");
const TOTALS = `import type { Line } from "./lines";

/** In cents. */
export function total(lines: Line[], rate = 0.2): number {
  const net = lines.reduce((sum, { cents }) => sum + cents, 0);
  return Math.floor(net * (1 + rate));
}
`;
const FILES = { ...CALCULATOR, "src/totals.ts": TOTALS };
const WORK = together(
  fix,
  write("src/totals.ts", `${TOTALS.replace("floor", "round")}// ${HOSTILE}\n`),
  call("remember", { kind: "decision", text: HOSTILE, reason: "Half a cent goes up." }),
);

const receiptOf = (api, runId) => until(async () => (await api.query("runs.get", { runId })).receipt);
const reportedMs = async (api, runId) => (await api.query("reviews.time", { runId })).activeMs;
const shared = (belay, token, init = {}, path = "/api/shared-receipt") =>
  fetch(belay.url + path, { headers: { authorization: `Bearer ${token}` }, ...init });

test("comments on a line, shares the receipt and sends it back, from the keyboard", async ({
  page,
  api,
  belay,
  startRun,
}) => {
  const { runId } = await startRun([WORK, finish, finish], QUICK, FILES);
  await page.goto(`/runs/${runId}/receipt`);
  const changed = region(page, "Changed");
  await expect(changed.locator(".text-code-keyword").getByText("export", { exact: true })).toBeVisible();
  await expect(changed).toContainText(AS_SHOWN);
  await expect(page.locator("main img")).toHaveCount(0);
  await expect(button(page, "Accept")).toBeVisible();
  for (const key of ["n", "j", "j", "Enter"]) await page.keyboard.press(key);
  await page.getByRole("textbox", { name: "Comment on line 1" }).fill("Name the sum.");
  await page.keyboard.press("Control+Enter");
  await expect(changed.getByRole("article", { name: "Comment by Owner" })).toContainText("Name the sum.");

  const { id, token } = await api.mutate("receipts.share", { runId });
  expect((await (await shared(belay, token)).json()).receipt).toEqual(await receiptOf(api, runId));
  expect((await shared(belay, token, {}, `/api/trpc/receipts.get?input={"runId":"${runId}"}`)).status).toBe(401);
  await api.mutate("receipts.revokeLink", { runId, id });
  expect((await shared(belay, token)).status).toBe(401);

  await expect(button(changed, "Comment on line 1").first()).toBeFocused();
  await page.keyboard.press("c");
  await expect(page.getByRole("dialog")).toContainText("src/add.js:1");
  await page.keyboard.press("Control+Enter");
  await page.waitForURL((url) => !url.pathname.includes(runId));
  const { review } = await receiptOf(api, runId);
  expect(review.comments).toEqual([{ path: "src/add.js", line: 1, text: "Name the sum.", by: "Owner" }]);
  expect(review.activeMs).toBeGreaterThan(0);
  await receiptOf(api, review.followUp);
});

inFull("opens the evidence of each claim, and keeps comments and drafts", async ({ page, startRun }) => {
  const fields = {
    name: "round-totals",
    acceptance: [TESTS, "The rounding is clear to a customer."],
    constraints: ["Keep the public API."],
  };
  const edit = write("test/add.test.js", `${CALCULATOR["test/add.test.js"]}// More to come.\n`);
  const { runId } = await startRun([together(WORK, edit), finish], fields, FILES);
  await page.goto(`/runs/${runId}/receipt`);
  await expect(page.getByRole("main").getByRole("heading", { level: 2 })).toContainText(["Unverified", "Not verified"]);
  await button(region(page, "Not verified"), "The sentence").click();
  await expect(button(page.getByRole("article", { name: "Sentence 1" }), "Holds…")).toBeFocused();
  const file = button(region(page, "Changed"), /test\/add.test.js/);
  await file.click();
  await button(region(page, "Risks"), "test/add.test.js").click();
  await expect(file).toBeFocused();
  await expect(file).toHaveAttribute("aria-expanded", "true");

  await button(page, "Comment on removed line 6").click();
  await page.keyboard.type("Who relied on this?");
  await page.reload();
  await button(page, "Comment on removed line 6").click();
  await expect(page.getByRole("textbox", { name: "Comment on removed line 6" })).toHaveValue("Who relied on this?");
  await button(page, "Save the comment").click();
  const comments = region(page, "Comments");
  await button(comments, "Edit").click();
  await comments.getByRole("textbox").fill(`Who relied on <b>this</b>?`);
  await button(comments, "Save the comment").click();
  await expect(region(page, "Changed").getByRole("article")).toContainText("Who relied on <b>this</b>?");
  await button(page, "Comment on line 6").click();
  await inspect(page, "receipt-comments");
  await button(comments, "Send back with 1 comment…").click();
  await inspect(page, "receipt-request-changes");
  await page.keyboard.press("Escape");
  await button(comments, "Delete…").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(page.getByRole("article", { name: "Comment by Owner" })).toHaveCount(0);

  await expect(region(page, "Decisions")).toContainText(AS_SHOWN);
  await region(page, "Decisions").getByRole("link", { name: "Where it was noted" }).click();
  await page.waitForURL(/\?event=\d+/);
});

inFull("counts time only while someone is at the page, over reloads", async ({ page, api, startRun }) => {
  const { runId, source } = await startRun([fix, finish], QUICK);
  await receiptOf(api, runId);
  await page.clock.install();
  const visit = async () => {
    await page.goto(`/runs/${runId}/receipt`);
    await expect(button(page, "Accept")).toBeVisible();
  };
  const setHidden = (hidden) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
  await page.clock.pauseAt(Date.now() + 1000);
  const tick = setInterval(() => page.clock.runFor(1).catch(() => {}), 50);
  try {
    await visit();
    await page.keyboard.press("j");
    await page.clock.fastForward("10:00");
    await expect.poll(async () => Math.floor((await reportedMs(api, runId)) / 5000)).toBe(6);
    await page.keyboard.press("j");
    await page.clock.fastForward(5000);
    await setHidden(true);
    await page.clock.fastForward("10:00");
    await setHidden(false);
    await page.clock.fastForward(5000);
    await visit();
    await expect.poll(async () => Math.floor((await reportedMs(api, runId)) / 5000)).toBe(8);
    await page.keyboard.press("j");
    await page.clock.fastForward(5000);
    await page.keyboard.press("a");
    await expect(button(page.getByRole("dialog"), "Accept")).toBeFocused();
    expect(git(source, "branch", "--list", "belay/*")).toBe("");
    await page.keyboard.press("Enter");
    await expect(region(page, "Verdict")).toContainText("Accepted by Owner");
  } finally {
    clearInterval(tick);
  }
  expect(Math.floor((await receiptOf(api, runId)).review.activeMs / 5000)).toBe(9);
  await expect(region(page, "Cost")).toContainText(/Review4\d\.\d s active/);
});

inFull("prints, and shows a link's holder the receipt and nothing else", async ({ page, api, belay, startRun }) => {
  const long = write("src/long.py", Array.from({ length: 120 }, (_, n) => `LIMIT_${n} = ${n}  # line ${n}\n`).join(""));
  const fields = { name: "print-me", acceptance: [HAS_SOURCE, TESTS, "It reads well."], budget: { attempts: 1 } };
  const { runId } = await startRun([together(WORK, long), wrongFix, finish], fields, FILES);
  await page.goto(`/runs/${runId}/receipt`);
  await expect(button(page, "Reject…")).toBeVisible();
  await page.keyboard.press("r");
  await page.keyboard.type("It multiplies.");
  await page.keyboard.press("Control+Enter");
  await expect(region(page, "Verdict")).toContainText("Rejected by Owner");
  await button(page, "Share…").click();
  await button(page, "Make a link").click();
  const link = await page.getByLabel("The new link").inputValue();
  await expect(page.getByRole("list", { name: "Links" })).toContainText("Expires in 7 days");
  await inspect(page, "receipt-share");
  await page.keyboard.press("Escape");

  await button(page, "Download").click();
  await page.getByRole("menuitem", { name: "Print or PDF" }).click();
  await expect(region(page, "Decisions")).toContainText(AS_SHOWN);
  await page.getByLabel("With the diff").check();
  await expect(region(page, "Diff").locator(".text-code-number").last()).toBeVisible();
  await inspect(page, "receipt-print");
  await page.emulateMedia({ colorScheme: "dark", media: "print" });
  await expect(button(page, "Print")).toBeHidden();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(255, 255, 255)");
  const folder = process.env.BELAY_TEST_SCREENSHOTS;
  const pdf = await page.pdf({ format: "A4", path: folder && join(folder, "receipt.pdf") });
  expect(pdf.toString("latin1").match(/\/Type \/Page\b/g).length).toBeGreaterThan(2);
  await page.emulateMedia({ colorScheme: "light", media: "screen" });

  const brief = await api.mutate("receipts.share", { runId, expiresInSeconds: 1 });
  await page.context().clearCookies();
  const asked = [];
  page.on("request", (request) => request.url().includes("/api/") && asked.push(new URL(request.url()).pathname));
  await page.goto(link);
  await expect(region(page, "Verdict")).toContainText(/Failed.*Rejected by Owner.*It multiplies\./);
  await expect(region(page, "Decisions")).toContainText(AS_SHOWN);
  await expect(page.getByRole("link")).toHaveCount(0);
  expect(asked).toEqual(["/api/shared-receipt"]);
  await inspect(page, "receipt-shared");
  expect((await shared(belay, link.split("#")[1], { method: "POST" })).status).toBe(405);

  await until(async () => (await shared(belay, brief.token)).status === 401);
  await page.goto(brief.path);
  await expect(page.getByRole("main")).toContainText("has expired or was revoked");
  await inspect(page, "receipt-shared-ended");
  await page.goto(`/runs/${runId}/receipt/print`);
  await page.waitForURL(/sign-in/);
});

inFull("finds receipts, with the filters in the address", async ({ page, api, startRun }) => {
  const runs = [
    await startRun([write("db/ledger.sql", "SELECT 1;\n"), finish], {
      name: "ledger-index",
      objective: `Index the ledger. ${HOSTILE}`,
      ...QUICK,
    }),
    await startRun([finish], { name: "ledger-notes", objective: "Explain the ledger.", acceptance: ["It is clear."] }),
  ];
  for (const { runId } of runs) await receiptOf(api, runId);
  await page.goto("/receipts");
  const rows = page.getByRole("list", { name: "Receipts" }).getByRole("listitem");
  await expect(rows.first()).toBeVisible();
  await inspect(page, "receipts");
  await page.keyboard.press("/");
  await page.keyboard.type("ledgers");
  await expect(rows).toContainText(["ledger-notes", AS_SHOWN]);
  await expect(rows).toHaveCount(2);
  await page.getByLabel("Changed path").fill("*.sql");
  await expect(rows).toHaveText([/ledger-index/]);
  await page.getByLabel("Verdict").selectOption("unverified");
  await expect(page.getByRole("main")).toContainText("No receipt matches");
  await expect(page).toHaveURL(/\?q=ledgers&path=\*\.sql&verdict=unverified$/);
  await page.goBack();
  await page.goBack();
  await expect(page.getByLabel("Changed path")).toHaveValue("");
  await page.getByLabel("From").fill("2020-01-01");
  await page.waitForURL(/from=2020/);
  await page.reload();
  await expect(rows).toHaveCount(2);
  await inspect(page, "receipts-filtered");
  await page.getByLabel("To", { exact: true }).fill("2019-01-01");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("must not be before from");
});
