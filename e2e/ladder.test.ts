import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { stringify } from "yaml";
import { FULL } from "@/server/machine/testing/full";
import { useEngine } from "./support/scenarios";
import { call, finish, HAS_SOURCE, shell, together, write } from "./support/scripts";
import { until } from "./support/site";
import { workflowsOf, writes } from "./support/workflows";

const belay = useEngine();

const TERMS = { name: "sums", scope: ["src/**"], acceptance: [HAS_SOURCE], budget: { attempts: 1 } };
const stray = together(shell("echo draft > notes.txt"), finish);
const tidy = together(write("src/more.js", "1;\n"), finish);
let patternKey;

const ladder = () => belay.api.lessons.ladder.query({ patternKey });
const adopt = async (step, edit = (text) => text) =>
  belay.api.lessons.adopt.mutate({ patternKey, step, text: edit((await ladder()).drafts[step]) });
const briefOf = (run) => JSON.stringify(run.requests()[0].body);

it("offers an explanation at the third failure of one kind", async () => {
  const { api } = belay;
  await Promise.all([belay.run([stray], TERMS), belay.run([stray], TERMS)]);
  expect((await api.lessons.offers.query()).items).toEqual([]);
  await belay.run([stray], TERMS);

  const { items } = await api.lessons.offers.query();
  expect(items).toMatchObject([{ step: "explanation", title: expect.stringContaining("outside the scope") }]);
  expect((await api.lessons.offered.query()).items).toMatchObject([{ name: "Default", offers: 1 }]);
  patternKey = items[0].patternKey;
  expect((await ladder()).drafts.explanation).toContain('the path "notes.txt"');
});

it("gives later runs the explanation, and offers the checklist only once the failure is back", async () => {
  const { change } = await adopt("explanation", (text) => `${text}Keep notes out of the repository.\n`);
  expect(change).toMatchObject({ kind: "harness", version: 1 });
  expect(await ladder()).toMatchObject({ offer: null, lessons: [{ outcome: { finding: "too_few" } }] });

  expect(briefOf(await belay.run([stray], TERMS))).toContain("Keep notes out of the repository.");
  expect(await ladder()).toMatchObject({
    offer: "checklist",
    lessons: [{ outcome: { finding: "came_back", before: { runs: 3, failures: 3 }, after: { runs: 1, failures: 1 } } }],
  });
  await belay.api.lessons.dismiss.mutate({ patternKey });
  expect((await belay.api.lessons.offers.query()).items).toEqual([]);
});

it.runIf(FULL)("counts only runs that had the checklist, and says when the failure has stayed away", async () => {
  const { api, site } = belay;
  const file = join(site.folder, "checklist.md");
  writeFileSync(file, (await site.belay("lessons", "draft", patternKey, "checklist")).stdout);
  expect((await site.belay("lessons", "adopt", patternKey, "checklist", file)).stdout).toContain("harness version 2");

  const contract = stringify({ ...TERMS, objective: "Add.", agent: { model: belay.model([stray]) } });
  const { runId } = await api.runs.start.mutate({ contract, harness: 1 });
  await until(async () => (await api.runs.get.query({ runId })).verdict);
  const heeds = ({ body }) => [JSON.stringify(body).includes("- [ ] List the changed files") ? tidy : stray];
  await Promise.all(Array.from({ length: 5 }, () => belay.run([heeds], TERMS)));

  const { offer, lessons } = await ladder();
  expect(lessons[0].outcome).toMatchObject({ finding: "stayed_away", after: { runs: 5, failures: 0 } });
  expect(lessons[1].outcome.after).toMatchObject({ runs: 7, failures: 2 });
  expect(offer).toBeNull();
  expect((await site.belay("lessons")).stdout).toContain("It has not come back: 0 of 5 runs");
  expect((await site.belay("lessons", "adopt", patternKey, "checklist", file)).code).toBe(2);
});

it.runIf(FULL)("offers later runs the template as a skill, until the harness is rolled back", async () => {
  await adopt("template");
  const name = `lesson-${patternKey.slice(0, 8)}`;
  const run = await belay.run([call("use_skill", { name }), stray], TERMS);

  expect(briefOf(run)).toContain(`- ${name}`);
  expect(JSON.stringify(run.requests()[1].body)).toContain("What I did and found:");
  expect((await ladder()).offer).toBe("check");
  await belay.api.harness.rollback.mutate({});
  expect((await ladder()).lessons[0]).toMatchObject({ step: "template", isInForce: false });
});

it("has the verifier run a check that a person wrote", async () => {
  await expect(adopt("check")).rejects.toThrow(/check:\d+:\d+ .*run/);
  const written = (text) => text.replace(/run:$/m, "run: test ! -e src/notes.txt");
  await expect(adopt("check", (text) => written(text).replace("- sums", "- sum"))).rejects.toThrow(
    /no contract or workflow/,
  );
  const { id, change } = await adopt("check", written);
  const { verdict, receipt } = await belay.run([together(write("src/notes.txt", "draft\n"), finish)], TERMS);

  expect(verdict).toBe("failed");
  expect(receipt.notVerified.map(({ name }) => name)).toContain(change.checks[0]);
  expect(await ladder()).toMatchObject({ offer: "policy" });
  expect((await ladder()).lessons[0]).toMatchObject({
    id,
    outcome: { finding: "came_back", after: { runs: 1, failures: 1, caught: 1 } },
  });

  const stranger = belay.as({ kind: "token", id: "tok_other", name: "other" }, { organisationId: "org_other" });
  await expect(stranger.lessons.withdraw.mutate({ id })).rejects.toThrow(/no lesson/);
  expect((await stranger.lessons.offered.query()).items).toEqual([]);
  expect((await belay.api.audit.list.query({})).items).toContainEqual(
    expect.objectContaining({ action: "lessons.adopt", target: id }),
  );
});

it.runIf(FULL)("leaves the check out of trials and other contracts, and out of all once it is withdrawn", async () => {
  const { api } = belay;
  const noted = [together(write("src/notes.txt", "draft\n"), finish)];
  const [{ id, change }] = (await ladder()).lessons;
  expect((await belay.run([tidy], TERMS)).receipt.verified.map(({ name }) => name)).toContain(change.checks[0]);
  expect((await belay.run(noted, { ...TERMS, name: "other" })).verdict).toBe("verified");
  const { suite } = await api.cases.fromRun.mutate({ runId: (await belay.run([...noted, ...noted], TERMS)).runId });
  const measured = await api.evals.start.mutate({ suite });
  await until(async () => (await api.evals.progress.query(measured)).status === "finished");
  expect((await api.evals.get.query(measured)).succeeded).toBe(true);

  await api.lessons.withdraw.mutate({ id });
  await expect(api.lessons.withdraw.mutate({ id })).rejects.toThrow(/no longer in force/);
  expect((await belay.run(noted, TERMS)).verdict).toBe("verified");
  expect((await ladder()).lessons[0]).toMatchObject({ isInForce: false, outcome: { after: { runs: 3 } } });
});

it.runIf(FULL)("saves the drafted rule with its replay, and a later run's call is refused by it", async () => {
  const { api } = belay;
  const { change } = await adopt("policy");
  expect(change.replay.stricter).toBeGreaterThan(0);
  expect((await api.policies.get.query({})).rules).toMatchObject([{ paths: ["notes.txt"], outcome: "deny" }]);

  const run = await belay.run([write("notes.txt", "draft\n"), tidy], { ...TERMS, scope: undefined });
  expect((await run.results())[0]).toMatchObject({
    status: "refused",
    output: expect.stringContaining("Earlier runs"),
  });
  expect((await ladder()).lessons[0]).toMatchObject({ isInForce: true, outcome: { after: { runs: 1, failures: 0 } } });
  await api.policies.save.mutate({ text: "rules: []", basedOn: change.version });
  expect((await ladder()).lessons[0]).toMatchObject({ isInForce: false, outcome: { after: { runs: 1 } } });
});

it.runIf(FULL)("gives a check to the stages of the workflow that it names", async () => {
  const { contract, run } = workflowsOf(belay);
  const noting = (workflow) => run({ build: { contract: contract([writes({ draft: "x" })]) } }, { workflow });
  expect((await noting("release")).verdict).toBe("verified");
  const text = stringify({ contracts: ["release"], acceptance: [{ name: "no draft", run: "test ! -e draft" }] });
  const { id } = await belay.api.lessons.adopt.mutate({ patternKey, step: "check", text });

  const [named, other] = await Promise.all([noting("release"), noting("other")]);
  expect([named.verdict, other.verdict]).toEqual(["failed", "verified"]);
  expect(named.receipt.stop.detail).toContain("lesson: no draft");
  expect((await ladder()).lessons[0]).toMatchObject({ id, outcome: { after: { runs: 1, caught: 1 } } });
});

it.runIf(FULL)(
  "says where a lesson rests on a model's labels, and that unlabelled runs may be the failure",
  async () => {
    const { api } = belay;
    const { id: project } = await api.projects.create.mutate({ name: "labelled" });
    const fails = async () => {
      const terms = { acceptance: [{ file: "done.txt" }], budget: { attempts: 1 } };
      const run = await belay.start([shell("ls"), finish], terms, undefined, project);
      return run.settled();
    };
    const label = { cause: "missing_context", signature: "guesses", summary: "It guessed." };
    const script = JSON.stringify([call("label_run", { ...label, citations: [{ seq: 1, why: "Here." }] })]);
    await api.diagnoses.setLabeller.mutate({ project, model: "replay/labels.yaml", script, labels: "request" });
    for (const { runId } of await Promise.all([fails(), fails(), fails()])) await api.diagnoses.label.mutate({ runId });

    const [offer] = (await api.lessons.offers.query({ project })).items;
    expect(offer.title).toBe("Missing context, model-labelled (scripted): guesses");
    const read = () => api.lessons.ladder.query({ project, patternKey: offer.patternKey });
    const text = (await read()).drafts.explanation;
    expect(text).toMatch(/in one way, model-labelled \(scripted\)[^]*> Model-labelled: It guessed/);
    await api.lessons.adopt.mutate({ project, patternKey: offer.patternKey, step: "explanation", text });

    const { runId } = await fails();
    expect((await read()).lessons).toMatchObject([{ title: offer.title, outcome: { finding: "unlabelled" } }]);
    await api.diagnoses.label.mutate({ runId });
    expect((await read()).lessons[0].outcome.sentence).toMatch(/^It came back.*4 model-labelled failures/);
    const { diagnosis } = await api.diagnoses.correct.mutate({ runId, cause: "wrong_tool", reason: "No." });
    expect(diagnosis.citations).toEqual([{ seq: 1, why: "Model-labelled: Here." }]);
  },
);

it("refuses an unknown pattern, and anyone but a lead", async () => {
  const input = { patternKey, step: "checklist", text: "- [ ] Look." };
  await expect(belay.api.lessons.adopt.mutate({ ...input, patternKey: "absent" })).rejects.toThrow(/No run here/);
  const author = belay.as({ kind: "token", id: "tok_author", name: "author" }, { role: "author" });
  await expect(author.lessons.adopt.mutate(input)).rejects.toThrow(/lead/);
});
