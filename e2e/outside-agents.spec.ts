import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { button, expect, inFull, region } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { HAS_SOURCE } from "./support/scripts";

inFull("a person hands a run to a remote agent with the page's address and token", async ({ page, startRun }) => {
  const { runId } = await startRun([], { acceptance: [HAS_SOURCE], agent: { remote: true } });
  await page.goto(`/runs/${runId}`);
  await button(page, "Make a token").click();
  const shown = region(page, "Remote agent").getByRole("definition");
  await expect(shown).toHaveCount(2);
  await inspect(page, "run-remote");

  const [url, token] = await shown.allTextContents();
  const client = new Client({ name: "an editor", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  await client.callTool({ name: "finish", arguments: { summary: "Nothing to do." } });
  await client.close();
  await expect(page.locator("header", { hasText: runId })).toContainText("Verified");
  await page.goto(`/runs/${runId}/receipt`);
  await inspect(page, "receipt-remote");
});

inFull("the receipt of an agent that crashed has its last words", async ({ page, startRun }) => {
  const agent = { acp: "sh -c 'echo The licence file is missing. >&2; exit 3'" };
  const { runId } = await startRun([], { acceptance: [HAS_SOURCE], agent });
  await page.goto(`/runs/${runId}`);
  await expect(page.locator("header", { hasText: runId })).toContainText("Stopped");
  await page.goto(`/runs/${runId}/receipt`);
  await expect(page.getByText(/^The licence file is missing\.$/m).first()).toBeVisible();
  await inspect(page, "receipt-agent-crashed");
});
