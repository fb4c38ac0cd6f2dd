import { startLocalForge } from "../server/forge/testing/local-forge";
import { button, expect, inFull } from "./browser/fixtures";
import { inspect } from "./browser/inspect";

inFull("a lead connects a repository, tests it, registers its webhook and removes it", async ({ page }) => {
  const site = await startLocalForge("gitlab");
  try {
    await page.goto("/forges");
    await expect(page.getByText("No repository is connected")).toBeVisible();
    await button(page, "Connect a repository").click();
    await page.getByLabel("Repository", { exact: true }).fill(site.url);
    await page.getByLabel("Kind").selectOption("gitlab");
    await page.getByLabel("Token").fill("a-token-that-has-expired");
    await page.getByLabel("Let Belay merge").check();
    await button(page, "Connect").click();
    await expect(page.getByRole("dialog").getByRole("alert")).toContainText("GitLab answered 401");
    await inspect(page, "forges-add");
    await page.getByLabel("Token").fill(site.connection.token);
    await button(page, "Connect").click();

    await button(page, "Webhook of gitlab").click();
    await button(page, "Show address and secret").click();
    const secret = await page.getByLabel("Secret", { exact: true }).inputValue();
    await inspect(page, "forges-webhook");
    await button(page, "Register it for me").click();
    await expect(page.getByText("The forge sends its events to")).toBeVisible();
    expect(site.hooks()).toMatchObject([{ secret }]);
    await button(page, "Done").click();

    await button(page, "Test gitlab").click();
    await expect(page.getByLabel("Test of gitlab")).toContainText("Git can fetch main.");
    await inspect(page, "forges");
    expect(await page.content()).not.toContain(site.connection.token);

    await button(page, "Remove gitlab").click();
    await button(page, "Remove").click();
    await expect(page.getByText("No repository is connected")).toBeVisible();
    expect(site.hooks()).toEqual([]);
  } finally {
    await site.stop();
  }
});
