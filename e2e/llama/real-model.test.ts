/** A real model, too small to be much good. What it does is not asserted: only that Belay tells the truth about it. */
import { spawnSync } from "node:child_process";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { filesWithAgent } from "../support/proxy-agent";
import { CALCULATOR, calculatorContract } from "../support/scripts";
import { newSite } from "../support/site";
import { startLlama } from "./server";

const KEY = "dummy-llama-key";
const MODEL = "compatible/small";
/** So small a model can ramble until its context is full. */
const BELAY_PRICES = JSON.stringify({ [MODEL]: { input: 0, output: 0, max_output_tokens: 200 } });
const TIMEOUT_MS = 900_000;

describe.runIf(process.env.BELAY_TEST_LLAMA === "1")("a model that llama.cpp serves", { timeout: TIMEOUT_MS }, () => {
  let site, llama;
  beforeAll(async () => {
    llama = await startLlama(KEY, ..."--ctx-size 8192 --predict 200 --repeat-penalty 1.2 --threads 1".split(" "));
    site = newSite({ BELAY_COMPATIBLE_BASE_URL: `${llama.url}/v1`, BELAY_COMPATIBLE_API_KEY: KEY, BELAY_PRICES });
  }, TIMEOUT_MS);
  afterAll(async () => {
    await llama?.stop();
    await site?.remove();
  });

  /** Runs the contract, then applies its patch to the source and runs the test there, without Belay. */
  async function expectTruth(files, fields, replyType) {
    const source = site.repository(files);
    const before = await llama.outputTokens();
    const budget = { attempts: 2, turns: 6 };
    const contract = calculatorContract(source, {
      objective: "Fix add in src/add.js: it must add.",
      budget,
      ...fields,
    });
    const { code, json } = await site.belay("run", site.contract(contract), "--json");
    const { runId, verdict, receipt } = json;
    console.log((await site.belay("trace", runId)).stdout, (await site.belay("receipt", runId)).stdout);

    const events = await site.trace(runId);
    const replies = events.filter(({ type }) => type === replyType);
    expect(replies.length).toBeGreaterThan(0);
    expect(events.filter(({ type }) => /^(model|proxy)\.(failed|refused)$/.test(type))).toEqual([]);
    const outputTokens = (await llama.outputTokens()) - before;
    expect(receipt.cost).toMatchObject({ estimated: false, outputTokens });

    const patch = (await site.belay("diff", runId)).stdout;
    expect(spawnSync("git", ["apply", "--allow-empty"], { cwd: source, input: patch }).status).toBe(0);
    const passes = spawnSync("node", ["test/add.test.js"], { cwd: source, env: site.env }).status === 0;
    // A run may stop before it verifies a good result.
    if (verdict !== "stopped") expect(verdict).toBe(passes ? "verified" : "failed");
    expect(code).toBe(verdict === "verified" ? 0 : 1);
    return replies;
  }

  test("drives the built-in agent, and the verdict is true", async () => {
    await expectTruth(CALCULATOR, { agent: { model: MODEL, context_tokens: 8192 } }, "model.replied");
  });

  test("answers a program through the proxy in three formats, and the verdict is true", async () => {
    const script = `
      const { readFileSync, writeFileSync } = await import("node:fs");
      const content = "This function must add a and b, but it subtracts. Give the corrected line only.\\n" + readFileSync("src/add.js");
      await ask("messages", { max_tokens: 30 });
      await ask("responses", { max_output_tokens: 30 });
      const { body } = await ask("chat", { stream: false, stream_options: undefined, max_tokens: 100, messages: [{ role: "user", content }] });
      const answer = JSON.parse(body).choices[0].message.content;
      writeFileSync("src/add.js", /\`\`\`\\w*\\n([^]*?)\`\`\`/.exec(answer)?.[1] ?? answer);`;
    const agent = { command: "node agent.mjs", model: MODEL };
    const replies = await expectTruth(filesWithAgent(script), { agent }, "proxy.replied");
    expect(replies.length).toBeGreaterThanOrEqual(3);
    for (const { reply } of replies) expect(reply.parts).not.toEqual([]);
  });
});
