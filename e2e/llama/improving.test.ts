/** The whole loop, with one small real model as agent and proposer. No outcome is asserted: only that it is told truly. */
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { filesWithAgent } from "../support/proxy-agent";
import { newSite, writeFiles } from "../support/site";
import { startLlama } from "./server";

const KEY = "dummy-llama-key";
const MODEL = "compatible/small";
const BELAY_PRICES = JSON.stringify({ [MODEL]: { input: 0, output: 0 } });

/** Each is a question, and the word that its answer must have. */
const QUESTIONS = {
  held_in: {
    "capital-japan": ["What is the capital of Japan?", "Tokyo"],
    "sum-small": ["What is 7 plus 5, in digits?", "12"],
    "opposite-hot": ["What is the opposite of hot?", "cold"],
  },
  held_out: {
    "capital-italy": ["What is the capital of Italy?", "Rome"],
    "product-small": ["What is 6 times 4, in digits?", "24"],
    "opposite-early": ["What is the opposite of early?", "late"],
    "plural-child": ["What is the plural of child?", "children"],
    "after-monday": ["Which day comes after Monday?", "Tuesday"],
  },
};

/** The model has no tools, so this hands it the brief, which holds the harness, and writes down what it says. */
const AGENT = `
  const { readFileSync, writeFileSync } = await import("node:fs");
  const messages = [{ role: "user", content: readFileSync(0, "utf8") }];
  const { body } = await ask("chat", { stream: false, stream_options: undefined, max_tokens: 20, messages });
  const answer = JSON.parse(body).choices[0].message.content;
  writeFileSync("answer.txt", answer);
  console.log(answer);`;

function writeSuite(site) {
  const [folder, source] = [join(site.folder, "questions"), site.repository(filesWithAgent(AGENT))];
  const cases = {};
  for (const [split, questions] of Object.entries(QUESTIONS)) {
    for (const [name, [objective, word]] of Object.entries(questions)) {
      const check = { name: "answer", run: "grep -qiwf key/word answer.txt", hidden: { key: "./key" } };
      const agent = { command: "node agent.mjs", model: MODEL };
      const contract = { objective, workspace: { source }, acceptance: [check], budget: { attempts: 1 }, agent };
      writeFiles(join(folder, name), { "contract.yaml": stringify(contract), "key/word": `${word}\n` });
      cases[name] = { split };
    }
  }
  writeFiles(folder, { "suite.yaml": stringify({ cases }) });
  return folder;
}

test.runIf(process.env.BELAY_TEST_LLAMA === "1")("runs the loop on a real model", { timeout: 1_800_000 }, async () => {
  const llama = await startLlama(KEY, ..."--ctx-size 4096 --repeat-penalty 1.2 --threads 1".split(" "));
  onTestFinished(llama.stop);
  const site = newSite({ BELAY_COMPATIBLE_BASE_URL: `${llama.url}/v1`, BELAY_COMPATIBLE_API_KEY: KEY, BELAY_PRICES });
  onTestFinished(site.remove);
  await site.withReadyDatabase();

  const terms = `--proposer ${MODEL} --proposer-tokens 2048 --rounds 1 --proposals 2 --looks 1 --trials 1`.split(" ");
  const { code, stdout, stderr } = await site.belay("improve", writeSuite(site), ...terms, "--json");
  expect([0, 1], stdout + stderr).toContain(code);
  const loop = JSON.parse(stdout);
  const proposals = loop.rounds.flatMap((round) => round.proposals);
  console.log((await site.belay("improvements", "show", loop.id)).stdout);
  console.log((await site.belay("evals", "show", loop.rounds[0].evals.mining)).stdout);
  for (const { id } of proposals) console.log((await site.belay("proposals", "show", id)).stdout);

  expect(loop.scripted).toEqual({ proposer: false, trials: false });
  expect(await llama.outputTokens()).toBeGreaterThan(0);
  expect(loop.spent.trials).toBeLessThanOrEqual(loop.budget.maxTrials);
  expect(code).toBe(loop.counts.accepted > 0 ? 0 : 1);
  for (const { status, ground, splits, alpha } of proposals) {
    expect(ground).not.toBe("no_reply");
    expect(splits.held_in?.missing).toBe(status === "refused" ? undefined : 0);
    expect(status === "accepted").toBe((splits.held_out?.p ?? 1) <= alpha);
  }
  const versions = (await site.belay("harnesses", "--json")).json;
  expect(versions.filter(({ number, standing }) => number > 0 && standing !== "draft")).toEqual([]);
});
