import { startLocalForge } from "../server/forge/testing/local-forge";
import { button, downloadBy, expect, inFull, region } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { finish, write } from "./support/scripts";

inFull("a reviewer delivers a result, and sees a clash through from the inbox", async ({ page, api, startRun }) => {
  const files = { "prices.txt": "tea 3\n" };
  const forge = await startLocalForge("github", files);
  await api.mutate("forges.add", { ...forge.connection, name: "delivering", merge: true });
  const fields = { name: "raise-tea", acceptance: [{ file: "prices.txt" }] };
  const { runId } = await startRun([write("prices.txt", "tea 4\n"), finish], fields, files);
  const panel = region(page, "Delivery");
  const send = () => page.getByRole("dialog").getByRole("button", { name: "Deliver", exact: true }).click();
  try {
    await page.goto(`/runs/${runId}/receipt`);
    await button(page, "Deliver…").click({ timeout: 60_000 });
    await page.getByLabel("As", { exact: true }).selectOption("patch");
    await send();
    expect((await downloadBy(button(panel, "Save the patch"))).suggestedFilename()).toBe(`${runId}.patch`);

    await button(page, "Deliver…").click();
    await page.getByLabel("Repository").selectOption("delivering");
    await page.getByLabel("Target branch").fill("release");
    await send();
    await expect(page.getByRole("dialog")).toContainText("not for release");
    await inspect(page, "deliver-dialog");
    await page.getByLabel("Target branch").fill("");
    await send();
    await expect(panel).toContainText("Waits until the result is accepted.", { timeout: 60_000 });
    await expect(panel.getByRole("link", { name: /#1/ })).toHaveAttribute("href", /\/pull\/1$/);

    forge.commit({ "prices.txt": "tea 2\n" });
    await button(page, "Accept").click();
    await expect(panel).toContainText("It clashes with main", { timeout: 60_000 });
    await button(panel, /^History/)
      .first()
      .click();
    await inspect(page, "receipt-delivery");

    await page.goto("/inbox?kind=delivery");
    await expect(page.getByRole("article").first()).toContainText(/clashes with main.*prices.txt.*Retry/s);
    await inspect(page, "inbox-delivery");
    forge.commit({ "prices.txt": "tea 3\n", "README.md": "# Shop\n" });
    await button(page, "Retry").click();

    await page.goto(`/deliveries?run=${runId}`);
    await expect(page.getByRole("list", { name: "Deliveries" })).toContainText("Merged as", { timeout: 60_000 });
    expect(forge.file("prices.txt")).toBe("tea 4");
    await inspect(page, "deliveries");
    await page.getByLabel("State").selectOption("reverted");
    await expect(page.getByRole("main")).toContainText("No delivery matches");

    await page.goto(`/runs/${runId}`);
    await expect(page.getByRole("main")).toContainText("Merged as");
    await inspect(page, "run-delivery");
  } finally {
    await api.mutate("forges.remove", { name: "delivering" });
    await forge.stop();
  }
});
