import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { FULL } from "@/server/machine/testing/full";
import { useEngine } from "./support/scenarios";
import { CALCULATOR, call, finish, fix, HAS_SOURCE, TESTS, together } from "./support/scripts";
import { processesUnder, until, writeFiles } from "./support/site";
import { inTerminal, KEYS } from "./support/terminal";

const engine = useEngine();
const { site } = engine;
const TOKEN = { kind: "token", id: "tok_1", name: "ci" };

const contractOf = (acceptance, workspace = {}) =>
  stringify({ objective: "add adds.", workspace: { source: site.repository(CALCULATOR), ...workspace }, acceptance });
const tryIt = (contract, more = {}, options?) => engine.api.contracts.try.mutate({ contract, ...more }, options);
const statuses = ({ checks }) => Object.fromEntries(checks.map(({ name, status }) => [name, status]));
const scratch = () => readdirSync(join(site.home, "scratch"));

describe("trying the checks on the base", () => {
  test("runs set-up and every stage, names the failing tests, and stores nothing", async () => {
    writeFiles(site.folder, { "private/answer": "42" });
    await engine.api.secrets.set.mutate({ name: "WORD", value: "sesame-1234567" });
    const tried = await tryIt(
      contractOf(
        [
          { name: "syntax", run: "echo sesame-123$((4567)); exit 3", stage: "syntax" },
          { name: "tool", run: "no-such-linter .", stage: "types" },
          TESTS,
          { name: "prepared", run: "test -f made && grep 42 h/answer", hidden: { h: join(site.folder, "private") } },
          { name: "swallowed", run: "test -f absent || true" },
          { name: "source", ...HAS_SOURCE },
          { name: "report", file: "report.md" },
          "It reads well.",
        ],
        { setup: "touch made; echo ready" },
      ),
    );

    expect(tried).toMatchObject({ sandboxed: true, setup: { succeeded: true, outcome: { output: "ready\n" } } });
    expect(statuses(tried)).toEqual({
      syntax: "failed",
      tool: "cannot_run",
      tests: "failed",
      prepared: "passed",
      swallowed: "no_evidence",
      source: "passed",
      report: "failed",
    });
    expect(tried.checks.find(({ name }) => name === "tests").failingTests).toEqual(["adds"]);
    expect(tried.checks.find(({ name }) => name === "syntax").output).toMatch(/^\[.*\]\n$/);
    expect(JSON.stringify(tried)).not.toContain("sesame-1234567");
    const { prisma } = engine.journal.database;
    for (const table of [prisma.run, prisma.blob, prisma.contractVersion]) expect(await table.count()).toBe(0);
    expect(scratch()).toEqual([]);
  });

  test.runIf(FULL)("belay check --try offers known failures, and stops offering those that are listed", async () => {
    const two = `require("node:test")("old", () => { throw new Error("no") }); require("node:test")("fine", () => {});`;
    const source = site.repository({ ...CALCULATOR, "test/old.test.js": two });
    const acceptance = [
      { ...TESTS, known_failures: ["adds"] },
      { ...TESTS, name: "excused", known_failures: ["adds", "old"] },
    ];
    const file = site.contract({ objective: "Tidy up.", workspace: { source }, acceptance });
    const { code, stdout } = await site.belay("check", file, "--try");
    expect(stdout).toMatch(/fails +tests.*known_failures: \["old"\].*passes +excused.*proves nothing/s);
    expect(code).toBe(0);
  });

  test("runs no check after a failed set-up", async () => {
    const tried = await tryIt(contractOf([TESTS], { setup: "echo 'no compiler' >&2; exit 9" }));
    expect(tried.setup).toMatchObject({ succeeded: false, reason: expect.stringContaining("code 9 (no compiler)") });
    expect(statuses(tried)).toEqual({ tests: "not_run" });
  });

  test("takes two at once, and a cancel leaves no process and no file", async () => {
    const contract = contractOf([{ name: "slow", run: "sleep 86399" }]);
    const cancel = new AbortController();
    const tries = [1, 2].map(() => tryIt(contract, {}, { signal: cancel.signal }).catch(({ message }) => message));
    await until(() => processesUnder("sleep 86399").length >= 2, "both checks to start");
    await expect(tryIt(contract)).rejects.toThrow("2 tries of a contract are under way");
    cancel.abort();
    expect(await Promise.all(tries)).toEqual(["The try was cancelled.", "The try was cancelled."]);
    expect([processesUnder("sleep 86399"), scratch()]).toEqual([[], []]);
  });

  test("says so when its time runs out", async () => {
    const tried = await tryIt(contractOf([{ name: "slow", run: "sleep 86398" }]), { timeoutMs: 300 });
    expect(tried).toMatchObject({ timedOut: true, checks: [{ status: "not_run", reason: "The time ran out." }] });
  });

  test("holds a token to the permitted folders", async () => {
    const contract = stringify({ objective: "Look.", workspace: { source: site.home } });
    await expect(engine.as(TOKEN).contracts.try.mutate({ contract })).rejects.toThrow("not under a permitted folder");
  });

  test.runIf(FULL)("belay check --try --json exits 1 when a check cannot run", async () => {
    const { code, json } = await site.belay("check", site.contract(contractOf([{ run: "nope" }])), "--try", "--json");
    expect([code, json.valid, json.tried.checks[0].status]).toEqual([1, true, "cannot_run"]);
  });
});

describe("drafting", () => {
  const model = "anthropic/claude-sonnet-4-5";
  const GOOD = { name: "fix-add", objective: "add adds.", scope: ["src/**"], acceptance: [TESTS] };
  const QUESTION = { question: "Should strings add too?", options: ["No", "Yes"], assumed: "No" };
  const propose = (fields, more = {}) => call("propose", { contract: stringify(fields), ...more });
  const draft = (input) => engine.api.contracts.draft.mutate({ request: "sums are off", model, ...input });
  let provider, turns;
  const script = (...next) => ((turns = next), (provider.requests.length = 0));

  beforeAll(async () => {
    provider = await site.model(() => turns.shift() ?? { status: 400, body: "The script has ended." });
    engine.settings.env = { ...engine.settings.env, ...provider.env };
  });

  test("reads the repository, refuses what only a person may set, repairs, and gives a contract that runs", async () => {
    await engine.api.projects.create.mutate({ name: "drafts" });
    await engine.api.secrets.set.mutate({ project: "drafts", name: "KEY", value: "hush-7654321" });
    const manifest = JSON.stringify({ scripts: { test: "node --test" } });
    const source = site.repository({ ...CALCULATOR, "package.json": manifest, "NOTES.md": "The key is hush-7654321." });
    script(
      together(
        call("read_file", { path: "NOTES.md" }),
        call("search_files", { text: "A - B" }),
        call("read_file", { path: "../home" }),
      ),
      propose({ ...GOOD, workspace: { network: ["example.com"] }, policy: [{ tool: "*", then: "allow" }] }),
      propose({ ...GOOD, scope: ["/src"] }),
      propose({ ...GOOD, acceptance: [{ name: "idle", run: "echo ok" }] }),
      propose(GOOD, { questions: [QUESTION] }),
    );
    const drafted = await draft({ source, project: "drafts" });

    const told = provider.requests.at(-1).toolResults;
    expect(told[0]).toMatch(/^<untrusted-\w+ .*\nThe key is \[/);
    expect(told[1]).toContain("src/add.js:1:");
    expect(told.slice(2)).toEqual([
      expect.stringContaining("no file"),
      expect.stringMatching(/may not set "workspace".*may not set "policy"/s),
      expect.stringContaining("is absolute"),
      expect.stringContaining('"idle" cannot fail'),
    ]);
    expect(provider.requests[0].text).toContain("npm test");
    expect(provider.requests.at(-1).text).not.toContain("hush-7654321");
    expect(parse(drafted.contract)).toEqual({
      ...GOOD,
      workspace: { source },
      budget: { attempts: 3, minutes: 30, usd: 5 },
      agent: { model },
    });
    expect(drafted).toMatchObject({
      questions: [QUESTION],
      warnings: [expect.stringContaining("tried to set workspace, policy")],
      model: { id: model, scripted: false },
      cost: { usd: expect.closeTo(0.003, 6), inputTokens: 500, outputTokens: 100 },
    });
    expect((await engine.api.projects.get.query({ project: "drafts" })).todayUsd).toBeCloseTo(0.003, 6);
    expect(scratch()).toEqual([]);

    script(fix, finish);
    const { runId } = await engine.api.runs.start.mutate({ contract: drafted.contract });
    expect(await until(async () => (await engine.api.runs.get.query({ runId })).verdict)).toBe("verified");
  });

  test("revises a person's contract, keeps their own fields and hidden checks from the model, and says what it drops", async () => {
    const source = site.repository({ ...CALCULATOR, "private/case.txt": "the hidden case" });
    const unseen = { name: "unseen", run: "grep needle h/case.txt", hidden: { h: join(source, "private") } };
    const fields = { ...GOOD, constraints: [{ protect: "test/**" }], acceptance: [TESTS, unseen] };
    const own = `workspace:\n  source: ${source} # mine\n  network: [example.com]\n`;
    const idle = propose({ ...GOOD, name: "other", acceptance: [{ ...TESTS, run: "true" }] });
    script(call("search_files", { text: "hidden case" }), idle, idle);
    const drafted = await draft({
      contract: stringify(fields) + own,
      answers: [{ question: "Strings?", answer: "Yes, strings" }],
    });

    const { text, toolResults } = provider.requests.at(-1);
    expect(text).toContain("Answer: Yes, strings");
    expect(text).not.toContain("needle");
    expect(toolResults[0]).toBe("There is nothing to show.");
    expect(drafted.contract).toContain(own);
    expect(parse(drafted.contract)).toMatchObject({ name: "fix-add", acceptance: [{ run: true }, unseen] });
    expect(drafted.warnings.slice(0, 3)).toEqual([
      'This draft drops the protection of "test/**".',
      'This draft changes the check "tests".',
      'The check "tests" cannot fail, so it is no evidence.',
    ]);
  });

  test("keeps from the model what policy holds, and says when the scope lifts a test's guard", async () => {
    const source = site.repository({ ...CALCULATOR, "keys.txt": "b is LOCKED", "test/old.test.js": "" });
    const policy = [{ tool: "read_file", path: "keys.txt", then: "deny" }];
    const own = { ...GOOD, workspace: { source }, policy, approval_required: [{ path: "db/**", once: true }] };
    script(
      together(
        call("read_file", { path: "./keys.txt" }),
        call("search_files", { text: "b" }),
        call("list_directory", {}),
      ),
      propose({ ...GOOD, scope: ["src/add.js", "test/old.test.js"] }),
    );
    const { warnings } = await draft({ contract: stringify(own) });

    const { text, toolResults } = provider.requests.at(-1);
    expect(text).not.toContain("LOCKED");
    expect(toolResults[0]).toContain("Policy holds back");
    expect(toolResults.slice(1).join()).toMatch(/^(?!.*keys).*src\/add.js:1:.*src\//s);
    expect(warnings.slice(1, 3)).toEqual([
      'This draft drops the approval of changes to "db/**".',
      expect.stringContaining('The scope names "test/old.test.js", an existing test file'),
    ]);
  });

  test("names the cause when there is no draft", async () => {
    await expect(draft({ model: undefined })).rejects.toThrow("A draft needs a model.");
    script({ status: 401, body: "Wrong key." });
    await expect(draft({})).rejects.toThrow(/There is no draft. The model failed.*ANTHROPIC_API_KEY/);
    script(...Array(9).fill(propose({ ...GOOD, agent: { command: "sh" } })));
    await expect(draft({})).rejects.toThrow(/4 proposals.*may not set "agent".*Cost: \$0.0024/s);
    expect(provider.requests).toHaveLength(4);

    script();
    await expect(draft({ usd: 0.0001 })).rejects.toThrow("over its limit of $0.0001");
    await engine.api.projects.create.mutate({ name: "poor" });
    await engine.api.projects.setLimits.mutate({ project: "poor", dailyUsd: 0.001 });
    await expect(draft({ project: "poor" })).rejects.toThrow("cap has no room");
    for (const input of [{ source: site.home, model }, { model: `replay/${site.home}/key` }]) {
      const asked = engine.as(TOKEN).contracts.draft.mutate({ request: "look", ...input });
      await expect(asked).rejects.toThrow("not under a permitted folder");
    }
    expect(provider.requests).toEqual([]);
  });

  test.runIf(FULL)(
    "belay draft asks in a terminal, drafts again, and writes over a file only when told to",
    async () => {
      const source = site.repository(CALCULATOR);
      const out = site.contract("objective: Mine.\n");
      script(propose(GOOD, { questions: [QUESTION] }), propose({ ...GOOD, objective: "add adds strings too." }));
      const terminal = inTerminal(site, "draft", "sums", "--source", source, "--out", out, "--model", model);
      expect(await terminal.answer(/Leave without saving/, KEYS.enter)).toMatch(/objective: add adds\..*\$0.0006/s);
      await terminal.answer(/Something else/, KEYS.down + KEYS.enter);
      await terminal.answer(/strings too\..*Leave without saving/s, KEYS.enter);
      await until(() => provider.requests.length === 2);
      expect(readFileSync(out, "utf8")).toBe("objective: Mine.\n");
      await terminal.answer(/Write over it\?/, "y");
      expect(await terminal.ended).toBe(0);
      expect(provider.requests[1].text).toContain("Answer: Yes");
      expect(parse(readFileSync(out, "utf8"))).toMatchObject({
        objective: "add adds strings too.",
        workspace: { source: source.split("/").at(-1) },
      });
    },
  );

  test.runIf(FULL)(
    "belay draft --json never prompts, labels a scripted model, and refuses a file that exists",
    async () => {
      writeFiles(site.folder, { "drafter.yaml": stringify([propose(GOOD, { questions: [QUESTION] })]) });
      const args = [
        "draft",
        "sums",
        "--source",
        site.repository(CALCULATOR),
        "--model",
        "replay/drafter.yaml",
        "--out",
        "new.yaml",
        "--json",
      ];
      const { code, json } = await site.belay(...args);
      expect([code, existsSync(json.file)]).toEqual([0, true]);
      expect(json).toMatchObject({ questions: [QUESTION], model: { scripted: true }, cost: { usd: 0 } });
      expect(await site.belay(...args)).toMatchObject({
        code: 2,
        stdout: "",
        stderr: expect.stringContaining("--force"),
      });
    },
  );
});

describe("versions", () => {
  const text = (objective) => `name: kept\nobjective: ${objective}\n`;
  const project = "library";

  test("saves without a run, keeps a text's number, and lists, opens and compares within the project", async () => {
    const { contracts, projects } = engine.api;
    await projects.create.mutate({ name: project });
    const save = (objective) => contracts.save.mutate({ project, contract: text(objective), directory: site.folder });
    expect([await save("One."), await save("Two."), await save("One.")]).toEqual([
      { name: "kept", version: 1, isNew: true },
      { name: "kept", version: 2, isNew: true },
      { name: "kept", version: 1, isNew: false },
    ]);
    await expect(save("[")).rejects.toThrow(/^contract:\d+:\d+ /);

    const named = { project, name: "kept" };
    expect((await contracts.list.query({ project })).items).toMatchObject([{ name: "kept", version: 2, runs: 0 }]);
    const first = await contracts.versions.query({ ...named, limit: 1 });
    expect([first, await contracts.versions.query({ ...named, cursor: first.nextCursor })]).toMatchObject([
      { items: [{ version: 2 }] },
      { items: [{ version: 1 }], nextCursor: null },
    ]);
    expect(await contracts.get.query({ ...named, version: 1 })).toMatchObject({
      text: text("One."),
      directory: site.folder,
    });
    await expect(contracts.get.query({ name: "kept" })).rejects.toThrow('has no contract named "kept"');
    const { stdout } = await site.belay("contracts", "diff", "kept", "--project", project);
    expect(stdout).toBe(
      "--- version 1\n+++ version 2\n@@ -1,2 +1,2 @@\n name: kept\n-objective: One.\n+objective: Two.\n",
    );
  });

  test.runIf(FULL)("belay contracts saves, lists and shows", async () => {
    const contracts = async (...args) => (await site.belay("contracts", ...args, "--project", project)).stdout;
    expect(await contracts("save", site.contract(text("Three.")))).toBe("Saved as version 3 of kept.\n");
    expect(await contracts("list")).toMatch(/^kept +3 +0 /m);
    expect(JSON.parse(await contracts("list", "kept", "--json"))).toHaveLength(3);
    expect(await contracts("show", "kept", "2")).toBe(text("Two."));
  });
});
