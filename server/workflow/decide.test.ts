import fc from "fast-check";
import { expect, test } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { receiptMarkdown } from "@/server/receipt/markdown";
import { receiptOf } from "@/server/receipt/receipt";
import { stagesBefore } from "./graph";
import { currentRound, currentRounds } from "./state";
import { createdWorkflow, simulate, treeOf } from "./testing/simulate";

/** A valid workflow, in which each stage needs only those written before it. */
function randomWorkflow(pick) {
  const stages = [];
  const oneOf = (items) => items[pick(items.length)];
  for (let left = 1 + pick(7); left > 0; left -= 1) {
    const stage = { name: `s${stages.length}`, needs: stages.filter(() => pick(3) === 0).map(({ name }) => name) };
    stages.push(stage);
    const earlier = stagesBefore({ stages }, stage.name).map((name) => stages.find((each) => each.name === name));
    const contract = { objective: "x", budget: { turns: 1 + pick(20), ...(pick(2) && { usd: 1 + pick(3) }) } };
    const agent = { contract, outputs: { ok: "boolean" }, allow_unverified: pick(2) === 0 };
    const subject = earlier.find((each) => each.contract);
    Object.assign(
      stage,
      oneOf([
        agent,
        agent,
        agent,
        { ...agent, for_each: "parameters.items", parallel: 1 + pick(3) },
        { contract, checks_only: true },
        { gate: "Go?" },
        subject ? { deliver: { stage: subject.name } } : { comment: {}, with: { body: "'Hello'" } },
      ]),
    );
    const need = earlier[0];
    if (need && pick(4) === 0) {
      const asks = need.outputs && !need.for_each ? [`stages.${need.name}.outputs.ok`] : [];
      stage.when = oneOf([`stages.${need.name}.status != 'blocked'`, "round > 1", ...asks]);
    }
    if (pick(3) === 0)
      stage.loop = { to: oneOf([stage, ...earlier]).name, max: 1 + pick(2), when: oneOf([undefined, "round < 3"]) };
    if (pick(6) === 0) stage.wait = `${1 + pick(5)}m`;
  }
  const budget = {
    usd: oneOf([undefined, 0.5, 5]),
    turns: oneOf([undefined, 2, 40]),
    minutes: oneOf([undefined, 0.05]),
  };
  const named = Object.fromEntries(stages.map(({ name, ...stage }) => [name, stage]));
  return JSON.stringify({ workflow: "w", parameters: { items: "list" }, budget, stages: named });
}

function insist(holds, what) {
  if (!holds) throw new Error(what);
}

function examine({ workflow, family, stop }, event) {
  const { usd = Infinity, turns = Infinity } = workflow.definition.budget;
  const open = workflow.rounds.flatMap(({ tasks }) => tasks).filter(({ runId }) => runId && !workflow.results[runId]);
  const held = (kind) => open.reduce((sum, task) => sum + task.held[kind], 0);
  if (event.type !== "child.reported") {
    insist(
      family.spentUsd + held("usd") <= usd + 1e-6 && family.turns + held("turns") <= turns,
      "It passes its budget.",
    );
  }
  insist(
    !stop || !["child.planned", "action.requested", "approval.requested"].includes(event.type),
    "It ignores a cancel.",
  );
  const stage = workflow.definition.stages.find(({ name }) => name === (event.stage ?? event.request?.stage));
  if (event.type === "stage.began") {
    const needs = stage.needs.map((name) => currentRound(workflow, name).end);
    const isFine = ({ status, sendsBack }) =>
      sendsBack === undefined && (stage.when || ["done", "skipped"].includes(status));
    insist(needs.every(isFine), "It goes on from a stage that did not end well.");
    insist(event.input.tree === treeOf([...new Set(needs.flatMap(({ files }) => files.parts))]), "It lacks a change.");
  }
  if (event.type === "action.requested" && stage.kind === "deliver") {
    const { baseTree, tree, verdict } = workflow.results[event.request.runId];
    const isWhole = baseTree === "base" && tree === currentRound(workflow, stage.name).input.tree;
    insist(isWhole && ["verified", "unverified"].includes(verdict), "It delivers what no run has checked.");
  }
}

test("every workflow ends, within its bounds and budget, and is verified only on evidence about its result", () => {
  const verdicts = new Set();
  const property = fc.property(fc.gen(), (generate) => {
    const pick = (count) => generate(fc.nat, count - 1);
    const items = ["a", "b", "c"].slice(0, pick(4));
    const run = simulate(createdWorkflow(randomWorkflow(pick), { items }), pick, examine);
    const { workflow, family, finished, tree } = run;
    verdicts.add(finished.verdict);

    expect(new Set(family.children.map(({ runId }) => runId)).size).toBe(family.children.length);
    expect(family.children.filter(({ report }) => !report)).toEqual([]);
    for (const { name, loop } of workflow.definition.stages) {
      expect(workflow.backs.filter(({ from }) => from === name).length).toBeLessThanOrEqual(loop?.max ?? 0);
    }
    const receipt = receiptOf(run);
    expect(receiptMarkdown(receipt)).toContain("## STAGES");
    expect(receipt.stages.filter(({ receipt: link }) => link)).toHaveLength(family.children.length);
    if (finished.verdict !== "verified") return;
    const ends = currentRounds(workflow).map(({ end }) => end);
    expect(ends).toHaveLength(workflow.definition.stages.length);
    expect(
      ends.filter(({ status, verdict }) => !["done", "skipped"].includes(status) || verdict === "unverified"),
    ).toEqual([]);
    expect(tree).toBe(treeOf([...new Set(ends.flatMap(({ files }) => files.parts))]));
    const proved = Object.values(workflow.results).filter(({ verdict }) => verdict === "verified");
    expect(["base", ...proved.map((result) => result.tree)]).toContain(tree);
    expect(receipt.notVerified).toEqual([]);
  });
  fc.assert(property, { seed: 9, numRuns: FULL ? 2000 : 100, unbiased: true });
  expect([...verdicts].toSorted()).toEqual(["failed", "stopped", "unverified", "verified"]);
});

/** Every run of the workflow that `runs` sets of choices lead to. */
function simulations(stages, runs, actionOutputs?) {
  const text = JSON.stringify({ workflow: "w", parameters: { items: "list" }, stages });
  return fc.sample(fc.infiniteStream(fc.nat()), { seed: 9, numRuns: runs, unbiased: true }).map((numbers) => {
    const pick = (count) => numbers.next().value % count;
    return simulate(createdWorkflow(text, { items: ["a", "b"] }), pick, examine, actionOutputs);
  });
}

test("a loop waits for the checks that a delivery has started on the whole change", () => {
  const contract = { objective: "x" };
  const runs = simulations(
    {
      fix: { contract },
      document: { contract, needs: ["fix"] },
      release: { deliver: { stage: "document" }, needs: ["document"] },
      review: { contract, needs: ["document"], loop: { to: "fix", max: 2, when: "round < 3" } },
    },
    30,
  );
  expect(runs.some(({ workflow }) => workflow.rechecks.length > 0 && workflow.backs.length > 0)).toBe(true);
  expect(runs.flatMap(({ family }) => family.children).filter(({ report }) => !report)).toEqual([]);
});

test("the receipt names each item whose own values the final files were not checked with", () => {
  const contract = { objective: "x", parameters: { area: "text" } };
  const risksWith = (area) => {
    const run = simulations({ fix: { contract, for_each: "parameters.items", with: { area } } }, 30).find(
      ({ finished, workflow }) => finished.verdict === "verified" && workflow.rechecks.length > 0,
    );
    for (const result of Object.values(run.workflow.results)) result.verified = [{ name: "tests", run: "true" }];
    return receiptOf(run).risks.filter(({ text }) => text.startsWith("The checks of"));
  };
  expect(risksWith("item")).toEqual([
    { text: "The checks of fix [b] ran before later changes, and not on the final files." },
  ]);
  expect(risksWith("'all'")).toEqual([]);
});

test("a monitor does not pass on other files when the merged commit is missing", () => {
  const contract = { objective: "x" };
  const stages = {
    fix: { contract },
    release: { deliver: { stage: "fix" }, needs: ["fix"] },
    monitor: { contract, checks_only: true, from: "release", needs: ["release"] },
  };
  const merged = simulations(stages, 20, { merged: true }).filter(
    ({ workflow, stop }) => !stop && currentRound(workflow, "release")?.end?.status === "done",
  );
  const endings = merged.map(({ workflow, finished }) => [
    currentRound(workflow, "monitor").end.status,
    finished.verdict,
  ]);
  expect([...new Set(endings.map(String))]).toEqual(["unverified,unverified"]);
});
