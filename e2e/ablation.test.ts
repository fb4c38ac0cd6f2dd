import { expect, it } from "vitest";
import { stringify } from "yaml";
import { FULL } from "@/server/machine/testing/full";
import { useEngine } from "./support/scenarios";
import { finish, HAS_SOURCE, together, write } from "./support/scripts";
import { until } from "./support/site";

const belay = useEngine();

const CASES = 7;
const solve = together(write("done.txt", "done\n"), finish);
const USEFUL = { path: "memory/reports.md", text: "Report your work in done.txt." };
const USELESS = { path: "system-prompt.md", text: `{{built_in}}\n${"Be excellent in all things. ".repeat(100)}` };

/** It solves a case only if its request says how, and its usage follows the request's size. */
function reader() {
  const again = ({ body }) => {
    const text = JSON.stringify(body);
    const usage = { inputTokens: Math.round(text.length / 4), outputTokens: 20 };
    return [{ ...(text.includes(USEFUL.text) ? solve : finish), usage }, again];
  };
  return belay.model([again]);
}

async function suiteOf(suite, count) {
  const contract = stringify({ objective: "Report.", acceptance: [{ file: "done.txt" }], budget: { attempts: 1 } });
  for (let at = 0; at < count; at++) await belay.api.cases.save.mutate({ suite, name: `case-${at}`, contract });
  return suite;
}

const save = (files) => belay.api.harness.save.mutate({ basedOn: "current", message: "Edit", files });
const ended = (id) =>
  until(async () => {
    const { status } = await belay.api.evals.progress.query({ id });
    return status === "finished" && belay.api.ablations.get.query({ id });
  }, "the ablation to finish");
const offers = async () => (await belay.api.ablations.offers.query()).items;

let first;

it("refuses a version with nothing to switch off, and saves no draft for bad input", async () => {
  const { api } = belay;
  const suite = await suiteOf("reports", CASES);
  await expect(api.ablations.start.mutate({ suite })).rejects.toThrow(/version 0 has no component/);
  await save([USEFUL, USELESS]);
  await expect(api.ablations.start.mutate({ suite, components: ["skills"] })).rejects.toThrow(/has no skills/);
  await expect(api.ablations.start.mutate({ suite: "absent" })).rejects.toThrow(/no suite "absent"/);
  await expect(api.ablations.start.mutate({ suite, model: "nobody/any" })).rejects.toThrow(/nobody/);
  expect((await api.harness.versions.query()).items.map(({ number }) => number)).toEqual([1, 0]);
});

it("finds the planted useless component, and keeps the useful one", async () => {
  const { api } = belay;
  const model = reader();
  first = await ended((await api.ablations.start.mutate({ suite: "reports", model, maxUsd: 50 })).id);

  expect(first).toMatchObject({
    version: 1,
    models: [model],
    components: [
      { component: "system_prompt", finding: "no_gain_found", gain: { value: 0 } },
      { component: "memory", finding: "helps", gain: { value: 1 }, p: 0.03125 },
    ],
    advice: { remove: "system_prompt", sentence: expect.stringMatching(/still allows a gain of \d+ points/) },
  });
  const [useless] = first.components;
  expect(useless.tokens).toBeGreaterThan(600);
  expect(useless.usd).toBeGreaterThan(0);

  const { ablations } = belay.as({ kind: "token", id: "tok_other", name: "other" }, { organisationId: "org_other" });
  await expect(ablations.get.query({ id: first.id })).rejects.toThrow(/no ablation/);
  await expect(ablations.draft.mutate({ id: first.id, component: "memory" })).rejects.toThrow(/no ablation/);

  const draft = await api.ablations.draft.mutate({ id: first.id, component: "system_prompt" });
  expect(draft).toEqual({ version: useless.draft, basedOn: 1, isMeasured: true });
  expect(await api.harness.get.query({ version: draft.version })).toMatchObject({
    components: ["memory"],
    standing: "draft",
  });
});

it("is offered again when the project's runs use another model", async () => {
  const { api } = belay;
  expect(await offers()).toEqual([]);
  const { model } = await belay.run([finish], { acceptance: [HAS_SOURCE] });
  expect(await offers()).toMatchObject([{ model, version: 1, suite: "reports", measured: first.models }]);

  await expect(api.ablations.dismiss.mutate({ model: "anthropic/other" })).rejects.toThrow(/No ablation is offered/);
  await api.ablations.dismiss.mutate({ model });
  expect(await offers()).toEqual([]);
});

it("drafts a removal from the current version, once that is another", async () => {
  const { api } = belay;
  const { version: basedOn } = await save([{ path: "memory/later.md", text: "Saved since." }]);
  const draft = await api.ablations.draft.mutate({ id: first.id, component: "system_prompt" });

  expect(draft).toMatchObject({ basedOn, isMeasured: false });
  const { files } = await api.harness.get.query({ version: draft.version });
  expect(files.map(({ path }) => path)).toEqual(["memory/later.md", "memory/reports.md"]);
});

it.runIf(FULL)("runs from the command line, says when a suite is too small, and so ends the offer", async () => {
  const { api, site } = belay;
  const model = reader();
  const contract = stringify({ objective: "Report.", acceptance: [{ file: "done.txt" }], agent: { model } });
  const { runId } = await api.runs.start.mutate({ contract });
  await until(async () => (await api.runs.get.query({ runId })).verdict);
  expect((await site.belay("ablations")).stderr).toContain(`Runs now use ${model}`);

  const { code, stdout } = await site.belay(
    "ablate",
    await suiteOf("two", 2),
    "--model",
    model,
    "--component",
    "Memory",
  );
  expect(stdout).toMatch(/memory +\+100 points .* too small/);
  expect(stdout).toContain("The suite is too small: it takes 6 cases");
  expect(code).toBe(0);
  expect(await offers()).toEqual([]);
  expect((await site.belay("ablations", "resume", first.id)).stdout).toContain("Consider removing the system prompt.");
  const drafted = await site.belay("ablations", "draft", first.id, "system-prompt");
  expect(drafted.stdout).toContain("The ablation measured an earlier version.");
});

it.runIf(FULL)("is dismissed from the command line", async () => {
  const { model } = await belay.run([finish], { acceptance: [HAS_SOURCE] });
  expect((await belay.site.belay("ablations", "dismiss", model)).code).toBe(0);
  expect(await offers()).toEqual([]);
});

it.runIf(FULL)("stops at its cap, and then suggests nothing", async () => {
  const { id } = await belay.api.ablations.start.mutate({ suite: "reports", model: reader(), maxUsd: 0.001 });
  expect(await ended(id)).toMatchObject({ stop: "usd", advice: { remove: null } });
});
