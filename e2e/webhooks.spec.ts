import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { button, expect, inFull } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { shell } from "./support/scripts";

inFull("a lead adds an endpoint, tests it, and sends a failed delivery again", async ({ page, startRun }) => {
  const seen = [];
  let status = 500;
  const receiver = createServer(async (request, response) => {
    seen.push({ headers: request.headers, body: await text(request) });
    response.writeHead(status).end(status === 500 ? "<h1>Out of order</h1>" : "");
  });
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  try {
    await page.goto("/webhooks");
    await expect(page.getByText("No endpoints yet")).toBeVisible();
    await button(page, "Add endpoint").click();
    await page.getByLabel("URL").fill(`http://127.0.0.1:${receiver.address().port}/hooks/private`);
    await page.getByLabel("Name").fill("Release bot");
    await page.getByRole("checkbox", { name: /^run\.created/ }).uncheck();
    await inspect(page, "webhooks-add");
    await button(page, "Add").click();
    const secret = await page.getByLabel("Signing secret").inputValue();
    await button(page, "Done").click();

    await button(page, "Test").click();
    await expect(page.getByText("The answer was 500. <h1>Out of order</h1>")).toBeVisible();
    expect(new Webhook(secret).verify(seen[0].body, seen[0].headers)).toMatchObject({ type: "ping" });
    status = 410;
    const { runId } = await startRun([shell("tee")], { approval_required: [{ command: "tee" }] });
    await expect(page.getByText("It answered 410 Gone.")).toBeVisible();
    await button(page, /^approval\.requested/).click();
    await expect(page.getByText("Attempt 1: failed with 410")).toBeVisible();
    await inspect(page, "webhooks");

    status = 204;
    await button(page, "Turn on").click();
    await button(page, "Send again").click();
    await expect(page.getByText("Attempt 2: delivered with 204")).toBeVisible();
    await page.getByLabel("Status", { exact: true }).selectOption("failed");
    await expect(page).toHaveURL(/status=failed/);
    await expect(page.getByRole("list", { name: "Deliveries" }).getByRole("listitem")).toHaveText([/^ping/]);

    await button(page, "Rotate").click();
    await button(page, "Rotate secret").click();
    await expect(page.getByLabel("Signing secret")).toHaveValue(/^whsec_/);
    await button(page, "Done").click();
    await button(page, "Edit").click();
    await page.getByLabel("Name").fill("Renamed");
    await button(page, "Save").click();
    await button(page, "Remove Renamed").click();
    await button(page, "Remove").click();
    await expect(page.getByText("No endpoints yet")).toBeVisible();

    // The link in the message opens the approval.
    await page.goto(JSON.parse(seen.at(-1).body).data.url);
    await expect(button(page, /^Approve/).first()).toBeVisible();
    await page.request.post(`/api/v1/runs/${runId}/cancel`);
  } finally {
    receiver.close().closeAllConnections();
  }
});
