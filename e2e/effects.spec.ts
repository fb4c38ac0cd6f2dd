import { everythingOverHttp } from "../server/gateway/mcp/testing/servers";
import { FULL } from "../server/machine/testing/full";
import { button, expect, inFull, region, test } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { FILE_IS_THERE, startBilling } from "./support/billing";
import { call, finish, shell, together } from "./support/scripts";

let billing, everything, stopEverything;
test.beforeAll(async () => {
  [billing, everything] = await Promise.all([startBilling(), everythingOverHttp((stop) => (stopEverything = stop))]);
});
test.afterAll(() => Promise.all([billing?.close(), stopEverything?.()]));

inFull("a person settles an unknown effect, and then rolls the run back", async ({ page, api, startRun }) => {
  const main = page.getByRole("main");
  const link = (name) => page.getByRole("link", { name });
  const approveAll = async (runId, count) => {
    const pending = async () => (await api.query("approvals.list", { runId })).items;
    await expect.poll(pending).toHaveLength(count);
    for (const { id } of await pending()) await api.mutate("approvals.decide", { id, decision: "approve" });
  };
  const { runId } = await startRun(
    [
      call("delegate", { task: "Find the customers to bill." }),
      shell("ls src"),
      call("finish", { summary: "Two customers." }),
      together(
        call("everything__get-tiny-image", {}),
        call("send_invoice", { ref: "March", amount: 120, answer: 202 }),
        call("send_mail", { ref: "Notice", to: "accounts@belay.invalid", text: "Hello,\n<b>two</b> invoices follow." }),
        call("send_invoice", { ref: "April", amount: 80, answer: "silence" }),
      ),
      finish,
    ],
    {
      name: "Bill the spring",
      acceptance: FILE_IS_THERE,
      tools: [
        billing.sendInvoice({ timeout: "3s", confirm: billing.confirm, undo: billing.undo }),
        billing.voidInvoice,
        billing.sendMail,
        { name: "everything", mcp: { url: everything.url }, only: ["get-tiny-image"] },
      ],
    },
  );
  await approveAll(runId, 4);

  await page.goto(`/runs/${runId}`);
  await expect(link("Say what became of it")).toBeVisible({ timeout: 60_000 });
  await expect(main).toContainText("Waiting for a person to say what became of an effect.");
  await expect(main.locator("[data-child=subagent]")).toContainText("Two customers.");
  await button(page, /^send_invoice.*March/).click();
  await button(page, /^send_mail/).click();
  await button(page, /^everything/).click();
  await expect(page.getByRole("img", { name: /^Image 1 from everything/ })).toBeVisible();
  await expect(main).toContainText("Looked 2 times");
  await expect(main).toContainText("Untrusted data from send_mail");
  await expect(main).toContainText("Hello,\n<b>two</b> invoices follow.");
  await expect(main).toContainText("risk: external");
  await inspect(page, "run-effects");

  await page.goto("/inbox");
  await expect(page.getByRole("article").first()).toContainText(/Did send_invoice take place.*April.*It happened/s);
  if (FULL) await inspect(page, "inbox-effect");
  await link("Open the effect").click();
  await expect(page).toHaveURL(/\/effects\//);
  const [{ id, key }] = billing.invoicesFor("April");
  await expect(region(page, "What was sent")).toContainText(key);
  await inspect(page, "effect");
  await button(page, "It happened…").click();
  await page.getByLabel("How do you know?").fill("It is in the ledger.");
  await page.getByLabel("Its result").fill("{id");
  await expect(button(page, "Record that it happened")).toBeDisabled();
  await page.getByLabel("Its result").fill(JSON.stringify({ id }));
  await button(page, "Record that it happened").click();
  await expect(main).toContainText("Owner says that it took place.");

  await page.goto(`/runs/${runId}/receipt`);
  await expect(region(page, "Effects")).toContainText("Settled by Owner: It is in the ledger.");
  await button(page, "Roll back…").click();
  await expect(region(page, "To undo")).toContainText(id);
  await expect(region(page, "Cannot be undone")).toContainText("send_mail declares no undo.");
  await inspect(page, "rollback-plan");
  await button(page, "Start the rollback").click();

  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Roll back Bill the spring");
  await approveAll(page.url().split("/").at(-1), 2);
  await link("Read the receipt").click();
  await expect(region(page, "Not verified")).toContainText("Cannot be undone.");
  await expect(button(page, /^Accept/)).toHaveCount(0);
  await expect(main).not.toContainText("Attested");
  await inspect(page, "receipt-rollback");
  expect(billing.voided).toEqual(["April", "March"]);
});
