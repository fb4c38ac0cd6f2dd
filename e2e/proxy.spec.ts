import { stringify } from "yaml";
import { expect, inFull } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { filesWithAgent, PROXY_AGENT } from "./support/proxy-agent";
import { calculatorContract, HAS_SOURCE, shell } from "./support/scripts";

inFull("shows what an outside agent asked of its model, and what was refused", async ({ page, belay, api }) => {
  const usage = { inputTokens: 1200, outputTokens: 80 };
  const turns = [
    { ...shell("ls"), text: "I will look first.", usage },
    { status: 529 },
    { text: "It subtracts.", usage },
  ];
  const model = /anthropic\/\S+/.exec(belay.contract(turns).text)[0];
  const script = `
    for (let times = 0; times < 3; times++) await ask("messages");
    await ask("messages", { tools: [{ type: "web_search_20250305", name: "web_search" }] });`;
  const source = belay.site.repository(filesWithAgent(script));
  const contract = calculatorContract(source, { acceptance: [HAS_SOURCE], agent: { command: PROXY_AGENT, model } });
  const { runId } = await api.mutate("runs.start", { contract: stringify(contract) });
  await expect.poll(async () => (await api.query("runs.get", { runId })).verdict, { timeout: 60_000 }).toBe("verified");

  await page.goto(`/runs/${runId}`);
  await page.getByText(`${model} asked for run_command`).click();
  await expect(page.getByText("I will look first.")).toBeVisible();
  await expect(page.getByText("The model request failed")).toBeVisible();
  await expect(page.getByText("Belay refused a request to the model")).toBeVisible();
  await inspect(page, "proxy-run");

  await page.goto(`/runs/${runId}/receipt`);
  await expect(page.getByText("2,400 tokens in, 160 out, in 2 turns")).toBeVisible();
  await expect(page.getByText("works at the provider")).toBeVisible();
  await inspect(page, "proxy-receipt");
});
