import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { FULL } from "@/server/machine/testing/full";
import { useEngine } from "./support/scenarios";
import { finish, fix, shell } from "./support/scripts";
import { ROOT, until, writeFiles } from "./support/site";
import { workflowsOf, writes } from "./support/workflows";

const belay = useEngine();
const { contract } = workflowsOf(belay);
const MEMBER = { kind: "user", id: "usr_member", name: "Member" };

const gates = (name, question = "First?") =>
  stringify({
    workflow: name,
    parameters: { title: "text" },
    stages: { second: { gate: "Second?", needs: ["first"] }, first: { gate: question } },
  });
const save = (workflow, more = {}) => belay.api.workflows.save.mutate({ workflow, ...more });
const boardOf = async (input) => (await belay.api.board.get.query(input)).columns;
const places = (columns) => columns.flatMap(({ id, cards }) => cards.map(({ title }) => `${id} ${title}`));
const reaches = (input, wanted) =>
  expect.poll(async () => places(await boardOf(input)), { timeout: 60_000 }).toEqual(wanted);

async function pass(runId) {
  const [{ id }] = await until(async () => {
    const { pendingApprovals } = await belay.api.runs.get.query({ runId });
    return pendingApprovals.length > 0 && pendingApprovals;
  });
  await belay.api.approvals.decide.mutate({ id, decision: "approve" });
}

describe("saved workflows", () => {
  it("numbers the versions, makes an older text the newest again, and refuses to save over another's", async () => {
    const [one, two] = [gates("kept"), gates("kept", "Other?")];
    expect(await save(one)).toEqual({ name: "kept", version: 1, isNew: true });
    expect(await save(one, { basedOn: 0 })).toMatchObject({ version: 1, isNew: false });
    await expect(save(two, { basedOn: 0 })).rejects.toThrow('already has a workflow named "kept"');
    expect(await save(two, { basedOn: 1 })).toMatchObject({ version: 2 });
    await expect(save(one, { basedOn: 1 })).rejects.toThrow("saved version 2");
    expect(await save(one)).toMatchObject({ version: 3, isNew: true });

    const { get, versions } = belay.api.workflows;
    expect(await get.query({ name: "kept" })).toMatchObject({ version: 3, text: one });
    expect(await get.query({ name: "kept", version: 2 })).toMatchObject({ text: two });
    await expect(get.query({ name: "kept", version: 4 })).rejects.toThrow("no version 4");
    const page = await versions.query({ name: "kept", limit: 2 });
    const rest = await versions.query({ name: "kept", cursor: page.nextCursor });
    expect([...page.items, ...rest.items].map(({ version }) => version)).toEqual([3, 2, 1]);
  });

  it.each([
    ["a cycle", "  a: { gate: A?, needs: [b] }\n  b: { gate: B?, needs: [a] }", /^workflow:3:\d+ .*loop/],
    [
      "a loop with no bound",
      "  a: { gate: A? }\n  b: { gate: B?, needs: [a], loop: { to: a } }",
      /^workflow:4:\d+ .*no bound/,
    ],
    ["a missing stage", "  a: { gate: A?, needs: [b] }", /^workflow:3:\d+ .*no stage "b"/],
    [
      "a missing output",
      "  a: { gate: A? }\n  b: { gate: B?, needs: [a], when: stages.a.outputs.ok }",
      /^workflow:4:\d+ .*no output "ok"/,
    ],
    [
      "a missing contract",
      "  a: { gate: A? }\n  b: { contract: nowhere }",
      /^workflow:4:\d+ .*no contract named "nowhere"/,
    ],
  ])("refuses %s with its line, and stores nothing", async (_what, stages, message) => {
    const workflow = `workflow: bad\nstages:\n${stages}\n`;
    await expect(save(workflow)).rejects.toThrow(message);
    expect(await belay.api.workflows.check.mutate({ workflow })).toMatchObject({ valid: false });
    expect((await belay.api.workflows.versions.query({ name: "bad" })).items).toEqual([]);
  });

  it("keeps the stages' files with the version, reads them only for those who may, and stores no secret", async () => {
    const directory = join(belay.site.folder, "files");
    const workflow = "workflow: filed\nstages:\n  a: { contract: a.yaml }\n";
    writeFiles(directory, { "a.yaml": "objective: As it was.\n" });
    await expect(belay.as(MEMBER).workflows.save.mutate({ workflow, directory: ROOT })).rejects.toThrow("BELAY_ROOTS");
    await save(workflow, { directory });
    writeFiles(directory, { "a.yaml": "objectiv: Private words.\n" });
    const { stageFiles } = await belay.api.workflows.get.query({ name: "filed" });
    expect(stageFiles).toEqual({ "a.yaml": "objective: As it was.\n" });
    await expect(save(workflow, { directory })).rejects.toThrow(/^workflow:3:\d+ .*a\.yaml:1:1 unknown key/);
    const viewer = belay.as(MEMBER, { role: "viewer" });
    expect(await viewer.workflows.check.mutate({ workflow, directory })).toMatchObject({ valid: true });

    await belay.api.secrets.set.mutate({ name: "KEY", value: "not-a-real-key" });
    await expect(save(gates("leak", "not-a-real-key"))).rejects.toThrow("the secret KEY");
    await expect(save(workflow, { stageFiles: { "a.yaml": 'objective: "not-a-real-\\x6bey"' } })).rejects.toThrow(
      "the secret KEY",
    );
  });

  it("offers each shipped workflow as a template that can be saved as it is", async () => {
    const { items } = await belay.api.workflows.templates.query();
    expect(items.map(({ id }) => id)).toContain("editorial");
    for (const { text, outline } of items) {
      const saved = await belay.as(MEMBER).workflows.save.mutate({ workflow: text });
      expect(saved.name).toBe(outline.name);
      expect((await belay.api.workflows.check.mutate({ workflow: text })).warnings).toEqual([]);
    }
  });

  it.runIf(FULL)(
    "saves, lists, shows and starts from the command line, also once the stage's file is gone",
    async () => {
      const directory = join(belay.site.folder, "line");
      const text = stringify({
        workflow: "line",
        workspace: { source: belay.site.repository({ "README.md": "Hello\n" }) },
        parameters: { title: "text" },
        stages: { write: { contract: "write.yaml" } },
      });
      writeFiles(directory, {
        "line.yaml": text,
        "write.yaml": stringify(contract([writes({ "a.md": "A" })])),
        "bad.yaml": "workflow: line\nstages:\n  a: { gate: A?, needs: [b] }\n",
      });
      const { belay: run } = belay.site;
      expect((await run("workflow", "save", join(directory, "line.yaml"))).stdout).toBe(
        "Saved as version 1 of line.\n",
      );
      expect(await run("workflow", "save", join(directory, "bad.yaml"))).toMatchObject({
        code: 2,
        stderr: expect.stringContaining("bad.yaml:3:"),
      });
      rmSync(join(directory, "write.yaml"));
      expect((await run("workflow", "show", "line")).stdout).toBe(text);
      expect((await run("workflow", "start", "line")).stderr).toContain('"title" is required');
      const { json } = await run("workflow", "start", "line", "--param", "title=Write A", "--json");
      expect(json).toMatchObject({ verdict: "verified", stages: [{ name: "write" }] });
      expect((await run("workflow", "list")).stdout).toMatch(/line +1 .* verified +write/);
      expect((await run("workflow", "list", "line", "--json")).json).toMatchObject([{ version: 1, runs: 1 }]);
      expect((await run("workflow", "runs", "line")).stdout).toContain(json.runId);
      expect((await run("board", "line")).stdout).toMatch(
        /write \(0\)\nIn review \(1\)\n +run_.*Write A \[waits for: A review\]/,
      );
      expect((await run("board", "nothing")).code).toBe(2);
    },
  );
});

describe("the board", () => {
  it("moves a workflow's runs through its stages to review and done", async () => {
    const { id: project } = await belay.api.projects.create.mutate({ name: "Moving" });
    await save(gates("moving"), { project });
    const start = async (title) => {
      const input = { project, name: "moving", parameters: { title }, idempotencyKey: title };
      return (await belay.api.workflows.start.mutate(input)).runId;
    };
    const [a, b] = [await start("A"), await start("B")];
    expect(await start("A")).toBe(a);
    const byStage = { project, workflow: "moving" };
    await pass(a);
    await reaches(byStage, ["stage:first B", "stage:second A"]);
    await expect
      .poll(async () => (await boardOf(byStage)).flatMap(({ cards }) => cards))
      .toMatchObject([
        { runId: b, phase: "person", waitsFor: "First?", origin: { by: "person" }, page: `/runs/${b}?stage=first` },
        { runId: a, waitsFor: "Second?", usd: 0 },
      ]);
    expect(await boardOf({ project, cards: 1 })).toContainEqual(
      expect.objectContaining({ id: "person", count: 2, cards: [expect.anything()] }),
    );
    expect(places(await boardOf({ project, startedBy: "trigger" }))).toEqual([]);
    expect(places(await boardOf({ project: "Default" }))).not.toContain("person B");

    await pass(a);
    await reaches({ project }, ["person B", "review A"]);
    await belay.api.runs.reject.mutate({ runId: a, reason: "No check ran." });
    await reaches(byStage, ["stage:first B", "done A"]);

    // A run stays on the board when a newer version has no such stage.
    await save("workflow: moving\nstages:\n  only: { gate: Only? }\n", { project });
    expect((await boardOf(byStage)).map(({ title }) => title)).toEqual([
      "only",
      "second",
      "first",
      "In review",
      "Done",
    ]);
    const [listed] = (await belay.api.workflows.list.query({ project })).items;
    expect(listed).toMatchObject({ version: 2, latestRuns: [{ id: b, status: "waiting" }, { id: a }] });
    await expect(boardOf({ project, workflow: "unknown" })).rejects.toThrow('no workflow named "unknown"');
  });

  it.runIf(FULL)("says what a plain run and a stage's run wait for, and what they have cost", async () => {
    const { id: project } = await belay.api.projects.create.mutate({ name: "Waiting" });
    const held = { approval_required: [{ command: "git gc" }] };
    const plain = await belay.start(
      [shell("git gc"), fix, finish],
      { objective: "Plain", ...held },
      undefined,
      project,
    );
    await plain.settled();
    const agent = { model: belay.model([shell("git gc")]) };
    const stages = { tidy: { contract: contract([], { ...held, agent }) } };
    await belay.api.runs.start.mutate({
      project,
      contract: stringify({ workflow: "unsaved", objective: "Staged", stages }),
    });
    await reaches({ project }, ["person Plain", "person Staged"]);
    const [{ id, cards }] = await boardOf({ project, workflow: "unsaved" });
    expect({ id, cards }).toMatchObject({ id: "stage:tidy", cards: [{ waitsFor: "Run a command in the sandbox" }] });
    expect(cards[0].usd).toBeGreaterThan(0);
    await pass(plain.runId);
    await reaches({ project }, ["person Staged", "review Plain"]);
  });
});
