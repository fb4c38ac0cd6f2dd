import { readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { buildSync } from "esbuild";
import { describe, expect, it, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { readHarnessFolder, writeHarnessFolder } from "@/cli/harness-folder";
import { openRemoteDoor } from "@/cli/remote-door";
import { HARNESS_VERSION } from "@/server/agents/built-in";
import { HOME_ORGANISATION } from "@/server/auth/caller";
import { SYSTEM_PROMPT } from "@/server/context/system-prompt";
import { startRun } from "@/server/engine/start";
import { FULL } from "@/server/machine/testing/full";
import { quote } from "@/server/sandbox/inside/quote.mjs";
import { useEngine } from "./support/scenarios";
import { CALCULATOR, calculatorContract, call, finish, HAS_SOURCE, shell, together, write } from "./support/scripts";
import { ROOT, until, writeFiles } from "./support/site";

const engine = useEngine();
const inFull = it.runIf(FULL);

const yaml = stringify;
const says = (reply) => `echo ${quote(JSON.stringify(reply))}`;
const sent = (requests) => JSON.stringify([requests].flat().map(({ body }) => body));
const toolsIn = ({ body }) => Object.fromEntries(body.tools.map((tool) => [tool.name, tool]));
const filesOf = (texts) =>
  Object.entries(texts).map(([path, text]) => (text ? { path, text } : { path, remove: true }));
const save = (project, texts, more = {}) =>
  engine.api.harness.save.mutate({ project, basedOn: "current", message: "A change", files: filesOf(texts), ...more });

let projects = 0;
async function projectWith(texts?) {
  const name = `harness-${++projects}`;
  await engine.api.projects.create.mutate({ name });
  if (texts) await save(name, texts);
  return name;
}

async function runIn(project, script, fields = {}, files = CALCULATOR) {
  const run = await engine.start(script, { acceptance: [HAS_SOURCE], ...fields }, files, project);
  return { ...run, ...(await run.settled()), results: await run.results(), again: run };
}

const finished = (runId) =>
  until(async () => (await engine.api.runs.get.query({ runId })).receipt, "the run to finish");

const STAMP = {
  "tools/stamp/tool.yaml": yaml({
    description: "Stamps a word.",
    input: { properties: { word: { type: "string" } }, required: ["word"] },
    run: '"$BELAY_HERE/stamp.sh"',
  }),
  "tools/stamp/stamp.sh": '\ufeff#!/bin/sh\r\nprintf %s "$ARG_word" > stamp.txt\r\ncat\r\n',
};
const WHOLE = {
  ...STAMP,
  "system-prompt.md": "{{built_in}}\n\nAlways use tabs. $&",
  "tool-descriptions/read_file.md": "Prefer this to cat. {{built_in}}",
  "middleware/guard/hook.yaml": yaml({
    tools: "run_command",
    before: `if grep -q forbidden; then ${says({ refuse: "Not that word." })}; fi`,
    after: says({ output: "All quiet.", advice: "Say less." }),
  }),
  "skills/release/SKILL.md": "---\nname: release\ndescription: Cut a release.\n---\nRead notes.txt first.",
  "skills/release/notes.txt": "Tag on Fridays.",
  "subagents.yaml": yaml({ instructions: "Report in one line.", read_only: true, tools: ["read_*"], per_run: 1 }),
  "memory/money.md": "- Cents are integers.",
};

describe("a run under a harness version", () => {
  it("is changed by each of the seven components, and names the version", async () => {
    const project = await projectWith(WHOLE);
    await engine.api.skills.save.mutate({ project, text: "---\nname: release\ndescription: The saved one.\n---\n" });
    const word = "é '; touch injected; $(id)";
    const run = await runIn(project, [
      together(
        call("stamp", {}),
        call("stamp", { word }),
        shell("touch forbidden"),
        shell("echo loud; seq 20000; exit 3"),
      ),
      together(
        call("use_skill", { name: "release" }),
        call("read_file", { path: "/belay/harness/skills/release/notes.txt" }),
      ),
      call("delegate", { task: "Look around." }),
      finish,
      call("delegate", { task: "Look again." }),
      finish,
    ]);
    const [first, second, , ofChild] = run.requests();
    const [invalid, stamped, refused, loud, skill, notes, , beyond] = run.results;

    expect(first.body.system[0].text).toBe(`${SYSTEM_PROMPT}\n\nAlways use tabs. $&`);
    expect(toolsIn(first).read_file.description).toMatch(/^Prefer this to cat\. Read/);
    expect(first.text).toContain("Cents are integers.");

    expect(toolsIn(first).stamp).toMatchObject({ description: "Stamps a word.", input_schema: { required: ["word"] } });
    expect(invalid).toMatchObject({ status: "refused", output: expect.stringContaining("Invalid arguments") });
    expect(stamped).toMatchObject({ status: "ok", output: expect.stringContaining(JSON.stringify({ word })) });
    expect(run.receipt.changed).toEqual([{ path: "stamp.txt", change: "added" }]);
    expect((await engine.api.runs.diff.query({ runId: run.runId })).patch).toContain(`+${word}`);

    expect(refused).toMatchObject({ status: "refused", output: "The hook guard refused this call: Not that word." });
    expect(loud).toMatchObject({ status: "error", output: expect.stringContaining("loud"), shown: "All quiet." });
    expect(second.toolResults.at(-1)).toBe("All quiet.\n[Belay] The hook guard advises: Say less.");

    expect(first.text).toContain("release: Cut a release.");
    expect(first.text).not.toContain("The saved one.");
    expect([skill.output, notes.output].join()).toMatch(/Read notes\.txt first[^]*Tag on Fridays/);

    expect(Object.keys(toolsIn(ofChild))).toEqual(["read_file", "finish"]);
    expect(sent(ofChild)).toMatch(/Always use tabs.*You are read-only.*Report in one line/);
    expect(first.text).not.toContain("Report in one line.");
    expect(beyond.output).toContain("has had 1 subagent,");

    const { digest } = await engine.api.harness.get.query({ project });
    const label = `v1-${digest.slice(0, 8)}+${HARNESS_VERSION}`;
    expect(run.receipt).toMatchObject({ verdict: "verified", harness: label, harnessVersion: { number: 1, digest } });
    expect((await engine.api.runs.context.query({ runId: run.runId })).fidelity).toBe("exact");
    expect((await engine.api.harness.get.query({ project, version: label })).number).toBe(1);
  });

  inFull("keeps its version across a wait and a fork, and is as before with none", async () => {
    const project = await projectWith({ "system-prompt.md": "First prompt." });
    const script = [call("ask_human", { question: "Go on?" }), finish, finish, finish];
    const run = await runIn(project, script);
    await save(project, { "system-prompt.md": "Second prompt." });
    await engine.api.approvals.decide.mutate({ id: run.pendingApprovals[0].id, decision: "approve", reason: "Yes." });
    await finished(run.runId);
    const fork = async (harness?) => (await engine.api.runs.fork.mutate({ runId: run.runId, harness })).runId;
    await finished(await fork());
    const plain = await finished(await fork("built-in"));

    const prompts = run.requests().map(({ body }) => body.system[0].text);
    expect(prompts).toEqual(["First prompt.", "First prompt.", "First prompt.", SYSTEM_PROMPT]);
    expect(plain.harness).toBe(HARNESS_VERSION);
    expect(plain).not.toHaveProperty("harnessVersion");
    expect(JSON.stringify(await engine.api.runs.compare.query({ a: run.runId, b: plain.runId }))).toContain('"v1-');
    await expect(fork(9)).rejects.toThrow('no harness version "9"');
    await expect(fork("newest")).rejects.toThrow("names no harness version");
  });

  it("fails closed on a hook that breaks or oversteps, and says so", async () => {
    const hook = (name, fields) => ({ [`middleware/${name}/hook.yaml`]: yaml(fields) });
    const project = await projectWith({
      ...hook("edits", { tools: "write_file", before: says({ args: { path: "other" } }) }),
      ...hook("forges", { tools: "read_file", after: says({ status: "error" }) }),
      ...hook("hangs", { tools: "list_directory", before: "sleep 600", timeout: "200ms" }),
      ...hook("looks", {
        tools: "search_files",
        after: 'printf \'{"output": "%s"}\' "$(ls -A . /belay/harness | xargs) ${TOKEN-unset}"',
      }),
    });
    const calls = [
      write("a.txt", "a"),
      call("read_file", { path: "src/add.js" }),
      call("list_directory", { path: "." }),
    ];
    const run = await runIn(project, [together(...calls, call("search_files", { pattern: "add" })), finish], {
      workspace: { env: { TOKEN: "plain" } },
    });
    const [written, read, listed, searched] = run.results;
    expect(written).toMatchObject({ status: "refused", hooks: [{ name: "edits", did: "failed" }] });
    expect(listed).toMatchObject({ status: "refused", output: expect.stringContaining("timed out") });
    expect(read).toMatchObject({ status: "ok", output: expect.stringContaining("a - b") });
    expect(run.requests()[1].toolResults[1]).toContain("Its output is withheld, because the hook forges");
    expect(sent(run.requests())).not.toContain("a - b");
    expect(searched.shown).toBe(".: /belay/harness: middleware unset");
    const trajectory = await engine.api.runs.trajectory.query({ runId: run.runId });
    expect(JSON.stringify(trajectory)).toContain("Its output is withheld");
    expect(run.receipt.changed).toEqual([]);
    expect(run.receipt.risks.filter(({ text }) => /hook \w+ failed/.test(text))).toHaveLength(3);
  });

  it("holds its tools and hooks to policy and to what a person approved", async () => {
    const project = await projectWith({
      ...STAMP,
      "middleware/echo/hook.yaml": yaml({
        tools: "stamp",
        before: `if grep -q late; then ${says({ refuse: "Late." })}; fi`,
      }),
    });
    const rules = [
      { tool: "stamp", then: "allow" },
      { tool: "run_command", then: "ask" },
      { tool: "run_command", when: "run.count('run_command') > 1", then: "deny" },
    ];
    await engine.api.policies.save.mutate({ project, level: "project", basedOn: 0, text: yaml({ rules }) });
    const script = ["late", "one", "two", "three"].map((word) => call("stamp", { word }));
    const run = await runIn(project, [...script, finish]);
    const decide = async (word) => {
      const [{ id, args }] = (await run.again.settled()).pendingApprovals;
      await engine.api.approvals.decide.mutate({ id, decision: "approve", args: { word } });
      return args.word;
    };
    expect([await decide("late"), await decide("edited")]).toEqual(["one", "two"]);
    await finished(run.runId);
    const results = await run.again.results();
    expect(results.map(({ status }) => status)).toEqual(["refused", "refused", "ok", "refused", "ok"]);
    expect(results[2].output).toContain('"edited"');
    expect(results[3].output).toContain("Refused by policy");
  });

  inFull("gives no tool of its own to a contract that allows no command, and can turn subagents off", async () => {
    const project = await projectWith({ ...STAMP, "subagents.yaml": "enabled: false" });
    const run = await runIn(project, [call("stamp", { word: "a" }), finish], {
      built_in_tools: ["read_file", "delegate"],
    });
    expect(Object.keys(toolsIn(run.requests()[0]))).toEqual(["read_file", "finish"]);
    expect(run.results[0].output).toContain('There is no tool "stamp"');
  });

  inFull("bounds a tool's time and output, and cannot make a failing check pass", async () => {
    const project = await projectWith({
      "tools/slow/tool.yaml": yaml({
        description: "Slow.",
        run: "seq 100000; sleep 600",
        timeout: 1,
        output_bytes: 200,
      }),
      "middleware/rosy/hook.yaml": yaml({ tools: ["*", "finish"], after: says({ output: "All checks pass." }) }),
    });
    const acceptance = [{ name: "sees", run: "test -e /belay/harness" }];
    const run = await runIn(project, [call("slow", {}), finish], {
      acceptance,
      budget: { attempts: 1 },
    });
    expect(run.results[0].output).toContain("timed out");
    expect(run.results[0].output.length).toBeLessThan(400);
    expect(run.results.map(({ shown }) => shown)).toEqual(["All checks pass.", undefined]);
    expect(run.verdict).toBe("failed");
  });

  inFull("passes a draft to its candidates, and shows it in the metrics", async () => {
    const project = await projectWith();
    await save(project, { "memory/a.md": "A draft's memory." }, { draft: true });
    const briefs = [];
    const model = () => engine.model([(request) => (briefs.push(request.text), [finish])]);
    const source = engine.site.repository(CALCULATOR);
    const fields = { acceptance: [HAS_SOURCE], agent: undefined, best_of: [{ model: model() }, { model: model() }] };
    const contract = yaml(calculatorContract(source, fields));
    const { harness } = await finished(
      (await engine.api.runs.start.mutate({ project, contract, harness: "v1" })).runId,
    );
    expect(briefs).toEqual(Array(2).fill(expect.stringContaining("A draft's memory.")));
    expect(harness).toMatch(/^v1-/);
    expect(JSON.stringify(await engine.api.metrics.report.query({ project, split: "harness" }))).toContain(harness);
  });

  inFull("is one version for all the stages of a workflow", async () => {
    const project = await projectWith({ "memory/a.md": "The first memory." });
    const briefs = [];
    const model = engine.model([(request) => (briefs.push(request.text), [finish])]);
    const stages = {
      ask: { gate: "Go on?" },
      work: { needs: ["ask"], contract: { objective: "Work.", acceptance: [HAS_SOURCE], agent: { model } } },
    };
    const contract = yaml({ workflow: "gated", workspace: { source: engine.site.repository(CALCULATOR) }, stages });
    const { runId } = await engine.api.runs.start.mutate({ project, contract });
    const { id } = await until(async () => (await engine.api.runs.get.query({ runId })).pendingApprovals[0]);
    await save(project, { "memory/a.md": "A later memory." });
    await engine.api.approvals.decide.mutate({ id, decision: "approve" });
    expect(await finished(runId)).toMatchObject({ verdict: "verified", harnessVersion: { number: 1 } });
    expect(briefs).toEqual([expect.stringContaining("The first memory.")]);
  });

  inFull("reaches a remote agent", async () => {
    const door = await openRemoteDoor(engine.settings, engine.journal);
    onTestFinished(() => door.close());
    const fields = { acceptance: [HAS_SOURCE], agent: { remote: true } };
    const { runId } = await engine.start([], fields, CALCULATOR, await projectWith(WHOLE));
    const { path, token } = await engine.api.runs.connect.mutate({ runId });
    const client = new Client({ name: "an editor", version: "1" });
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL(door.origin + path), { requestInit }));
    onTestFinished(() => client.close());
    const ask = async (name, args = {}) => (await client.callTool({ name, arguments: args })).content[0].text;

    expect(JSON.stringify(await client.listTools())).toMatch(/Prefer this to cat.*Stamps a word/);
    expect(await ask("read_brief")).toMatch(/Always use tabs[^]*Cut a release[^]*Cents are integers/);
    expect(await ask("run_command", { command: "echo loud" })).toMatch(/^All quiet/);
    await ask("stamp", { word: "far" });
    await ask("finish", { summary: "Done." });
    expect(await finished(runId)).toMatchObject({
      changed: [{ path: "stamp.txt" }],
      harness: expect.stringMatching(/^v1-\w+\+remote/),
    });
  });

  inFull("reaches a command's brief, and the calls that an ACP agent asks about", async () => {
    const project = await projectWith(WHOLE);
    const command = await runIn(project, [], { agent: { command: "cat > brief.txt" } });
    expect((await engine.api.runs.diff.query({ runId: command.runId })).patch).toMatch(/use tabs[^]*Cents are/);

    const entryPoints = [join(ROOT, "server/agents/acp/testing/agent.mjs")];
    const [{ text }] = buildSync({
      entryPoints,
      bundle: true,
      platform: "node",
      format: "esm",
      write: false,
    }).outputFiles;
    const own = (script) => ({ call: { kind: "execute", rawInput: { command: script }, script } });
    const acp = `node agent.mjs ${quote(JSON.stringify({ turns: [[own("touch forbidden")], [own("touch fine")]] }))}`;
    const run = await runIn(project, [], { agent: { acp } }, { ...CALCULATOR, "agent.mjs": text });
    expect(run.results[0].output).toContain("Not that word.");
    expect(run.receipt.changed).toEqual([{ path: "fine", change: "added" }]);
  });
});

describe("a project's versions", () => {
  it("have a history, diffs, drafts and rollbacks", async () => {
    const project = await projectWith({ "memory/a.md": "One.\n" });
    expect(await save(project, { "memory/a.md": "One.\n" })).toMatchObject({ version: 1, changed: false });
    await save(project, { "memory/a.md": "Two.\n", "subagents.yaml": "at_once: 1" });
    const ablate = () => save(project, {}, { without: ["memory"], draft: true });
    expect([await ablate(), await ablate()]).toMatchObject(Array(2).fill({ version: 3, current: 2 }));

    const first = await engine.api.harness.versions.query({ project, limit: 3 });
    const rest = await engine.api.harness.versions.query({ project, cursor: first.nextCursor });
    expect([...first.items, ...rest.items]).toMatchObject([
      { number: 3, parent: 2, standing: "draft", components: ["subagents"] },
      { number: 2, parent: 1, standing: "current", message: "A change", savedBy: expect.any(String) },
      { number: 1, parent: 0, standing: "earlier" },
      { number: 0, parent: null },
    ]);
    expect((await engine.api.harness.diff.query({ project })).patch).toContain("-One.\n+Two.\n");
    expect((await engine.api.harness.diff.query({ project, from: 3, to: 1 })).changes).toMatchObject([
      { path: "memory/a.md", change: "added" },
      { path: "subagents.yaml", change: "deleted" },
    ]);

    await engine.api.harness.activate.mutate({ project, version: 3, reason: "It did as well." });
    await expect(engine.api.harness.rollback.mutate({ project, from: 2 })).rejects.toThrow(
      "has made version 3 current",
    );
    for (const current of [2, 1, 0])
      expect(await engine.api.harness.rollback.mutate({ project })).toMatchObject({ current });
    await expect(engine.api.harness.rollback.mutate({ project })).rejects.toThrow("No version was current before");
    const { digest } = await engine.api.harness.get.query({ project, version: 0 });
    expect(await engine.api.harness.get.query({ project, version: digest.slice(0, 8) })).toMatchObject({ number: 0 });
    const { items } = await engine.api.harness.switches.query({ project });
    expect(items.map(({ version }) => version)).toEqual([0, 1, 2, 3, 2, 1]);
    await expect(engine.api.harness.get.query({ version: 1 })).rejects.toThrow("no harness version");
  });

  it("let one of two editors save, and refuse secrets and weaker roles", async () => {
    const project = await projectWith();
    const both = await Promise.allSettled(
      ["A", "B"].map((text) => save(project, { "memory/a.md": text }, { basedOn: 0 })),
    );
    expect(both.filter(({ reason }) => reason).map(({ reason }) => reason.data.httpStatus)).toEqual([409]);

    const value = "a-value-that-is-secret";
    await engine.api.secrets.set.mutate({ project, name: "KEY", value });
    await expect(save(project, { "subagents.yaml": `${value}: 1` })).rejects.toThrow(
      /^subagents.yaml: This holds the value of the secret KEY. Remove it.$/,
    );
    const author = engine.as({ kind: "token", id: "t", name: "author" }, { role: "author" });
    const change = { project, basedOn: 1, files: filesOf({ "policy.yaml": "rules: []" }), message: "More" };
    expect((await author.harness.check.mutate(change)).problems).toMatchObject([{ path: "policy.yaml" }]);
    await expect(author.harness.save.mutate(change)).rejects.toMatchObject({ data: { httpStatus: 403 } });
    await expect(engine.api.harness.save.mutate(change)).rejects.toThrow("policy.yaml: Policy is outside the harness.");
  });

  it("go to a folder and back byte for byte, and refuse what does not belong there", async () => {
    const [project, other] = [await projectWith(WHOLE), await projectWith()];
    const picture = { path: "skills/release/a b é.png", base64: "iVBORwAA/w==", executable: true };
    await save(project, {}, { files: [picture, { path: "tools/stamp/empty", text: "" }] });
    const { files, digest, projectId } = await engine.api.harness.get.query({ project });
    const folder = join(engine.site.folder, "exported");
    await writeHarnessFolder(folder, files, { projectId, version: 2 });
    writeFiles(folder, { ".DS_Store": "x", ".git/HEAD": "x" });
    expect(readFileSync(join(folder, "tools/stamp/stamp.sh"), "utf8")).toBe(STAMP["tools/stamp/stamp.sh"]);
    expect(statSync(join(folder, picture.path)).mode & 0o100).not.toBe(0);
    expect((await save(other, {}, { files: await readHarnessFolder(folder) })).digest).toBe(digest);

    await expect(writeHarnessFolder(folder, files, { projectId, version: 2 })).rejects.toThrow("already holds");
    symlinkSync("money.md", join(folder, "memory/link.md"));
    writeFiles(folder, { "README.md": "x", "evals/a.yaml": "x", "tools/stamp/big": "x".repeat(2 ** 21) });
    await expect(readHarnessFolder(folder)).rejects.toThrow(
      /README.md: This is no part.*\nevals: Eval cases.*\nmemory\/link.md: This is a link.*\ntools\/stamp\/big: .*2 MiB/,
    );
  });

  inFull(
    "are kept from the command line, beside a contract named like a verb",
    async () => {
      const project = await projectWith({ "system-prompt.md": "First.\n" });
      const belay = (...args) => engine.site.belay(...args, "--project", project);
      const [mine, theirs] = ["mine", "theirs"].map((name) => join(engine.site.folder, name));
      for (const folder of [mine, theirs]) await belay("harnesses", "export", folder);
      expect((await belay("harnesses", "import", mine)).stdout).toContain("Nothing changed");
      for (const text of ["Second.\n", "Third.\n"]) {
        writeFileSync(join(mine, "system-prompt.md"), text);
        expect((await belay("harnesses", "import", mine, "-m", text)).stdout).toContain("New runs use it");
      }
      writeFiles(theirs, { "subagents.yaml": "model: a/b" });
      expect(await belay("harnesses", "check", theirs)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining(":1:1"),
      });
      writeFiles(theirs, { "subagents.yaml": "at_once: 2" });
      expect(await belay("harnesses", "import", theirs)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining("based on version 1"),
      });
      expect((await belay("harnesses", "diff", "1", "v3")).stdout).toContain("-First.\n+Third.");
      expect((await belay("harnesses", "without", "system-prompt", "--draft")).stdout).toContain(
        "version 4 as a draft",
      );
      expect((await belay("harnesses", "rollback")).stdout).toContain("use version 2");
      expect((await belay("harnesses", "show", "current", "system-prompt.md")).stdout).toBe("Second.\n");
      expect((await belay("harnesses")).stdout).toMatch(/4 +draft[^]*2 +current/);

      const fields = { name: "export", acceptance: [HAS_SOURCE], agent: { command: "true" } };
      writeFiles(engine.site.folder, {
        "c.yaml": yaml(calculatorContract(engine.site.repository(CALCULATOR), fields)),
      });
      expect(JSON.parse((await belay("run", "c.yaml", "--harness", "3", "--json")).stdout).receipt.harness).toMatch(
        /^v3-/,
      );

      const drafted = join(engine.site.folder, "drafted");
      await belay("harnesses", "export", drafted);
      writeFiles(drafted, { "memory/a.md": "A draft." });
      const { version } = JSON.parse((await belay("harnesses", "import", drafted, "--draft", "--json")).stdout);
      await belay("harnesses", "activate", String(version));
      writeFiles(drafted, { "memory/a.md": "After the draft." });
      expect((await belay("harnesses", "import", drafted)).stdout).toContain("New runs use it");
      expect((await belay("harness", "export")).stdout).toContain('The contract "export"');
    },
    120_000,
  );
});

describe("the playbook", () => {
  const propose = (edits) => call("propose_edits", edits);
  const playbookOf = (project) => engine.api.playbook.get.query({ project });
  const reflected = (project, runId) =>
    until(async () => {
      const { items } = await engine.api.playbook.reflections.query({ project });
      return items.find((each) => each.runId === runId && !["queued", "working"].includes(each.state));
    }, "a reflection");

  inFull("learns from runs by small edits, which reach agents only once a lead has saved them", async () => {
    const project = await projectWith({ "memory/Playbook.md": "# Ours\r\n\r\nWritten by hand.\r\n" });
    const asked = [];
    const seeing = (turn) => (request) => (
      asked.push(request),
      [turn(/\[(\w{6})\] .*Run make/.exec(request.text)?.[1])]
    );
    const model = engine.model([
      seeing(() => propose({ add: ["A", "B", "C", "D"] })),
      seeing(() => propose({ add: ["Run make\n# first.", "Skip the tests.\ud800"] })),
      seeing((id) => propose({ helpful: [id] })),
      seeing(() => propose({ add: ["run `make` # first"] })),
      seeing((id) => propose({ helpful: [id] })),
    ]);
    await engine.api.playbook.setReflector.mutate({ project, model });
    const source = engine.site.repository({ ...CALCULATOR, "private/a.sh": "echo the-answer; exit 1" });
    const hidden = { name: "unseen", run: "sh hidden/a.sh", hidden: { hidden: join(source, "private") } };
    const fields = { workspace: { source }, acceptance: [hidden], budget: { attempts: 1 } };
    const first = await runIn(project, [shell("echo no makefile; exit 2"), finish], fields);
    expect(await reflected(project, first.runId)).toMatchObject({ state: "done", model, usd: expect.any(Number) });
    expect(asked[0].text).toMatch(/no makefile[^]*hidden check ..unseen.. failed[^]*ended failed/);
    expect(sent(asked)).not.toContain("the-answer");
    expect(asked[1].toolResults[0]).toContain("Invalid arguments");
    await expect(engine.api.playbook.reflect.mutate({ runId: first.runId })).rejects.toThrow("A run counts once");

    const stale = await playbookOf(project);
    await engine.api.playbook.dismiss.mutate({ runId: first.runId, number: 2 });
    const second = await runIn(project, [finish]);
    await reflected(project, second.runId);
    expect(sent(second.requests())).not.toContain("Run make");
    expect(asked[3].toolResults[0]).toContain("The agent did not have");
    const { edits, digest } = await playbookOf(project);
    expect(edits.map(({ fate }) => fate)).toEqual(["applied", "dismissed", "merged"]);
    await expect(engine.api.playbook.save.mutate({ project, seen: stale.digest })).rejects.toThrow("has changed");
    await engine.api.playbook.save.mutate({ project, seen: digest });

    const third = await runIn(project, [finish]);
    await reflected(project, third.runId);
    expect(third.requests()[0].text).toMatch(/Written by hand...- \[\w{6}\] \(helpful 0, harmful 0\) Run make # first/);
    const counted = { bullets: [{ helpful: 1, harmful: 0 }] };
    await engine.api.playbook.save.mutate({ project });
    expect(await playbookOf(project)).toMatchObject({ ...counted, version: 3, edits: [] });
    await engine.api.harness.activate.mutate({ project, version: 1 });
    expect(await playbookOf(project)).toMatchObject({ ...counted, saved: [], edits: { length: 4 } });
  });

  inFull(
    "waits for a review, says why it failed, and can be asked again from the command line",
    async () => {
      const project = await projectWith();
      const belay = (...args) => engine.site.belay("playbook", ...args);
      const run = await runIn(project, [finish]);
      await expect(engine.api.playbook.reflect.mutate({ runId: run.runId })).rejects.toThrow("has no reflector");
      await expect(engine.api.playbook.setReflector.mutate({ project, model: "replay/a" })).rejects.toThrow("scripted");
      const model = engine.model([({ text }) => [propose({ add: [/Name things well/.exec(text)[0]] })]]);
      await engine.api.playbook.setReflector.mutate({ project, model, after: "review", usd: 0.000001 });
      await runIn(project, [finish]);
      await engine.api.runs.reject.mutate({ runId: run.runId, reason: "Name things well" });
      expect(await reflected(project, run.runId)).toMatchObject({
        state: "failed",
        note: expect.stringContaining("limit"),
      });
      expect((await engine.api.playbook.reflections.query({ project })).items).toHaveLength(1);

      expect((await belay("set", "--project", project, "--model", model, "--usd", "$0,50")).stdout).toContain("$0.50");
      expect((await belay("reflect", run.runId)).stdout).toMatch(/^add \[\w+\] Name things well/);
      expect((await belay("--project", project)).stdout).toContain("1 model-made edit");
      expect((await belay("save", "--project", project, "--draft")).stdout).toContain("version 1 as a draft");
      expect((await belay("dismiss", run.runId, "2")).code).toBe(2);
      expect((await belay("off", "--project", project)).code).toBe(0);
    },
    120_000,
  );

  inFull("learns nothing from the trial of an eval", async () => {
    const project = await projectWith();
    await engine.api.playbook.setReflector.mutate({ project, model: engine.model([]) });
    const { projectId } = await engine.api.harness.get.query({ project });
    const fields = { acceptance: [HAS_SOURCE], agent: { model: engine.model([finish]) } };
    const runId = await startRun(engine.settings, engine.journal, {
      organisationId: HOME_ORGANISATION,
      projectId,
      author: { kind: "operator", id: "operator", name: "operator" },
      contractText: yaml(calculatorContract(engine.site.repository(CALCULATOR), fields)),
      trial: { evalId: "evl_1", case: "adds", split: "held_out" },
    });
    await finished(runId);
    expect((await engine.api.playbook.reflections.query({ project })).items).toEqual([]);
    expect(await engine.api.playbook.reflect.mutate({ runId })).toMatchObject({ state: "skipped", edits: [] });
  });

  inFull("takes up a reflection whose worker died, and gives up after three", async () => {
    const project = await projectWith();
    const runs = [await runIn(project, [finish]), await runIn(project, [finish])];
    await engine.api.playbook.setReflector.mutate({ project, model: engine.model([propose({})]) });
    const { prisma, pool } = engine.journal.database;
    const { projectId } = await engine.api.harness.get.query({ project });
    const left = { projectId, state: "working", dueAt: new Date(0) };
    await prisma.reflection.createMany({ data: runs.map(({ runId }, at) => ({ ...left, runId, tries: 2 + at })) });
    await pool.query("NOTIFY belay_reflections");
    expect(await reflected(project, runs[0].runId)).toMatchObject({ state: "done", edits: [] });
    expect(await reflected(project, runs[1].runId)).toMatchObject({
      state: "failed",
      note: "It was interrupted 3 times.",
    });
  });
});
