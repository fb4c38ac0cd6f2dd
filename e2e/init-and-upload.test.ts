import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { apiAt } from "@/cli/connect";
import { FULL } from "@/server/machine/testing/full";
import { useGate } from "./support/gate";
import { useEngine } from "./support/scenarios";
import { CALCULATOR, call, finish, fix, shell, write } from "./support/scripts";
import { commitAll, git, newSite, writeFiles } from "./support/site";

const server = useEngine();
const gate = useGate(server);
/** Outside the server's BELAY_ROOTS, as another machine's folders are. */
const laptop = newSite();
afterAll(() => laptop.remove());

const belayIn = (folder, ...args) => laptop.start(args, gate.env, folder).ended;
const ADDS = { name: "adds", run: "grep -q 'a + b' src/add.js" };
const SCRIPTED = { model: "replay/turns.yaml" };
const PACKAGE = JSON.stringify({ scripts: { test: "node --test", lint: "grep -q strict src/add.js" } });
const LEGACY = 'require("node:test")("legacy export", () => { throw new Error("old"); });\n';

function contractIn(folder, fields, turns = [fix, finish]) {
  const contract = {
    objective: "add adds.",
    workspace: { source: "." },
    acceptance: [ADDS],
    agent: SCRIPTED,
    ...fields,
  };
  writeFiles(folder, { "task.yaml": stringify(contract), "turns.yaml": stringify(turns) });
}

function upload(body, token = gate.token) {
  return fetch(`${gate.url}/api/uploads`, { method: "POST", body, headers: { authorization: `Bearer ${token}` } });
}

function bundleOf(repository, ...what) {
  return execFileSync("git", ["bundle", "create", "--quiet", "-", ...what], { cwd: repository });
}

test("init, a sentence and accept take a repository on another machine to a branch", async () => {
  const repository = laptop.repository({ ...CALCULATOR, "package.json": PACKAGE, "test/legacy.test.js": LEGACY });
  const made = await belayIn(repository, "init", "--model", SCRIPTED.model);
  expect([made.code, made.stdout]).toEqual([0, expect.stringContaining('Left out "lint". It fails today.')]);
  const file = join(repository, "belay.yaml");
  const written = readFileSync(file, "utf8");
  expect(parse(written).acceptance).toEqual([
    expect.objectContaining({ name: "tests", known_failures: ["adds", "legacy export"] }),
  ]);

  writeFiles(repository, {
    "belay.yaml": written.replace(/ *- adds\n/, ""),
    "turns.yaml": stringify([finish, fix, finish]),
  });
  const { code, json } = await belayIn(join(repository, "src"), "run", "make add add: it subtracts", "--json");
  expect([code, json.receipt.objective, json.receipt.attempts]).toEqual([0, "make add add: it subtracts", 2]);
  const risks = json.receipt.risks.map(({ text }) => text).join("\n");
  expect(risks).toMatch(/legacy export/);
  expect(risks).toMatch(/uploaded without its history/);

  const api = apiAt(gate.url, gate.token);
  await expect(api.runs.result.query({ runId: json.runId })).rejects.toThrow(/is not accepted/);
  const branch = `belay/${json.runId}`;
  const { delivery } = (await belayIn(laptop.folder, "accept", json.runId, "--json")).json;
  expect(delivery).toEqual({ repository, branch, commit: git(repository, "rev-parse", branch) });
  expect(git(repository, "diff", "--name-only", `trunk..${branch}`)).toBe("src/add.js");
  expect(git(repository, "rev-parse", `${branch}^`)).toBe(git(repository, "rev-parse", "trunk"));
  expect(git(repository, "fsck", "--no-dangling")).toBe("");
});

test.runIf(FULL)("hidden files travel apart from the source, stay unseen, and are still on the branch", async () => {
  const repository = laptop.repository({
    ...Object.fromEntries(Object.entries(CALCULATOR).map(([path, text]) => [`app/${path}`, text])),
    "app/private/check.sh": `${ADDS.run} # the-answer\n`,
    "other.txt": "not uploaded\n",
  });
  const folder = join(repository, "app");
  const acceptance = [{ name: "unseen", run: "sh hidden/check.sh", hidden: { hidden: "./private" } }];
  const look = shell("grep -rl the-answer . ; ls");
  contractIn(folder, { acceptance }, [look, fix, finish]);
  const { code, json } = await belayIn(folder, "run", "task.yaml", "--json");
  expect(code).toBe(0);
  const api = apiAt(gate.url, gate.token);
  const { events } = await api.runs.journal.query({ runId: json.runId });
  expect(JSON.stringify(events.find(({ type }) => type === "call.finished"))).toMatch(/"[^"]*src\\ntest/);
  expect(JSON.stringify(events.find(({ type }) => type === "call.finished"))).not.toMatch(/private|other/);

  const fork = await api.runs.fork.mutate({ runId: json.runId });
  expect(fork.runId).not.toBe(json.runId);
  await api.runs.accept.mutate({ runId: json.runId });
  const moved = `${repository}-moved`;
  renameSync(repository, moved);
  expect((await belayIn(moved, "fetch", json.runId)).code).toBe(0);
  expect(git(moved, "diff", "--name-only", `trunk..belay/${json.runId}`)).toBe("app/src/add.js");
});

test("a bundle that git made starts a run, and one that is cut, partial or not a bundle is refused", async () => {
  const repository = laptop.repository(CALCULATOR);
  writeFiles(repository, { "README.md": "Adds.\n" });
  commitAll(repository);
  const bundle = bundleOf(repository, "HEAD");
  const refusals = [
    [Buffer.from("PK\x03\x04 a zip file, or anything else"), /is not a git bundle/],
    [Buffer.alloc(0), /is not a git bundle/],
    [bundle.subarray(0, -30), /damaged or cut short/],
    [bundleOf(repository, "HEAD~1..HEAD"), /only a part of its history/],
  ];
  for (const [body, message] of refusals) {
    const response = await upload(body);
    expect([response.status, (await response.json()).message]).toEqual([400, expect.stringMatching(message)]);
  }
  expect((await upload(bundle, "wrong")).status).toBe(401);

  const api = apiAt(gate.url, gate.token);
  const id = (await (await upload(bundle)).json()).upload;
  const contract = stringify({ objective: "Look.", acceptance: [{ file: "README.md" }], agent: { command: "true" } });
  const tried = await api.contracts.try.mutate({ contract, upload: id });
  expect([tried.base.commit, tried.checks[0].status]).toEqual([git(repository, "rev-parse", "HEAD"), "passed"]);
  await server.journal.database.prisma.upload.update({ where: { id }, data: { organisationId: "another" } });
  await expect(api.runs.start.mutate({ contract, upload: id })).rejects.toThrow(/There is no upload/);
});

describe.runIf(FULL)("in full", () => {
  test("a folder that the server may read is not uploaded, and accepting delivers there", async () => {
    const repository = server.site.repository(CALCULATOR);
    contractIn(repository, {});
    const { json, stderr } = await belayIn(repository, "run", "task.yaml", "--json");
    expect([json.verdict, json.receipt.base.uploaded, stderr]).toEqual([
      "verified",
      undefined,
      expect.not.stringContaining("Uploading"),
    ]);
    const review = await server.api.runs.accept.mutate({ runId: json.runId });
    expect(review.delivery.repository).toBe(repository);
  });

  test("a draft reads the uploaded repository", async () => {
    const repository = laptop.repository(CALCULATOR);
    const proposal = {
      contract: stringify({ objective: "add adds.", scope: ["src/**", "nowhere/a.js"], acceptance: [ADDS] }),
    };
    writeFiles(repository, { "turns.yaml": stringify([call("propose", proposal), call("propose", proposal)]) });
    const { code, stdout, stderr } = await belayIn(
      repository,
      "draft",
      "make add add",
      "--model",
      SCRIPTED.model,
      "--json",
    );
    expect([code, stderr], stdout).toEqual([0, expect.stringContaining("Uploading")]);
    expect(parse(JSON.parse(stdout).contract).workspace.source).toBe(repository);
  });

  test("a plain folder, an empty workspace and a SHA-256 repository are uploaded too", async () => {
    const [plain, empty, sha256] = ["plain", "empty", "sha256"].map((name) => join(laptop.folder, name));
    writeFiles(plain, CALCULATOR);
    mkdirSync(empty);
    writeFiles(sha256, CALCULATOR);
    git(sha256, "init", "--object-format=sha256");
    commitAll(sha256);
    for (const [folder, fields, said] of [
      [plain, {}, /git apply/],
      [empty, { workspace: undefined }, /git apply/],
      [sha256, {}, /The branch belay/],
    ]) {
      contractIn(folder, fields);
      const { json } = await belayIn(folder, "run", "task.yaml", "--json");
      expect(json.verdict).toBe("verified");
      expect((await belayIn(folder, "accept", json.runId)).stdout).toMatch(said);
    }
  });

  test("an accepted run whose repository is gone says how to fetch it later", async () => {
    const repository = laptop.repository(CALCULATOR);
    contractIn(repository, {});
    const { runId } = (await belayIn(repository, "run", "task.yaml", "--json")).json;
    renameSync(repository, `${repository}-moved`);
    const failed = await belayIn(laptop.folder, "accept", runId);
    expect([failed.code, failed.stderr]).toEqual([4, expect.stringMatching(/is accepted, but .* --into FOLDER/)]);
    for (const _twice of [1, 2])
      expect((await belayIn(laptop.folder, "fetch", runId, "--into", `${repository}-moved`)).code).toBe(0);
  });

  test("the hidden checks of a committed belay.yaml stay unseen under a sentence", async () => {
    const acceptance = [{ name: "unseen", run: "sh check.sh", hidden: { "check.sh": "../the-check.sh" } }];
    const terms = { name: "old", objective: "Any.", workspace: { source: "." }, acceptance, agent: SCRIPTED };
    const repository = laptop.repository({ ...CALCULATOR, "belay.yaml": stringify(terms) });
    writeFiles(repository, { "../the-check.sh": "test -f seen && ! grep -q belay.yaml seen\n" });
    writeFiles(repository, { "turns.yaml": stringify([shell("ls > seen"), finish]) });
    expect((await belayIn(repository, "run", "list the files", "--json")).json.verdict).toBe("verified");
  });

  test("init keeps a belay.yaml, says when it finds nothing, and a sentence needs the file", async () => {
    const repository = laptop.repository({ "notes.txt": "Nothing to build.\n" });
    expect(await belayIn(repository, "run", "fix the bug")).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/belay init/),
    });
    expect((await belayIn(repository, "run", "my task.yaml")).stderr).toMatch(/Cannot read my task.yaml/);
    expect((await belayIn(repository, "init", "--model", "nonsense")).code).toBe(2);
    expect(existsSync(join(repository, "belay.yaml"))).toBe(false);
    const { code, stdout } = await belayIn(repository, "init");
    expect([code, stdout]).toEqual([1, expect.stringMatching(/No run can be verified/)]);
    expect((await belayIn(repository, "check", "belay.yaml")).code).toBe(0);
    expect(await belayIn(repository, "init")).toMatchObject({ code: 2, stderr: expect.stringMatching(/--force/) });
  });

  const PROJECTS = {
    pnpm: {
      files: {
        ...CALCULATOR,
        "package.json": '{"scripts":{"test":"node --test"}}',
        "pnpm-workspace.yaml": "{}\n",
        "test/old.test.js": LEGACY,
      },
      mend: fix,
    },
    python3: {
      files: {
        "calc.py": "def add(a, b):\n    return a - b\n",
        "requirements.txt": "pytest\n",
        "test_calc.py":
          "from calc import add\ndef test_adds():\n    assert add(2, 3) == 5\ndef test_legacy():\n    assert False\n",
      },
      mend: write("calc.py", "def add(a, b):\n    return a + b\n"),
    },
    go: {
      files: {
        "go.mod": "module calc\n\ngo 1.21\n",
        "calc.go": "package calc\n\nfunc Add(a, b int) int { return a - b }\n",
        "calc_test.go":
          'package calc\n\nimport "testing"\n\nfunc TestAdds(t *testing.T) { if Add(2, 3) != 5 { t.Fail() } }\nfunc TestLegacy(t *testing.T) { t.Fail() }\n',
      },
      mend: write("calc.go", "package calc\n\nfunc Add(a, b int) int { return a + b }\n"),
    },
    cargo: {
      files: {
        "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": "pub fn add(a: i32, b: i32) -> i32 { a - b }\n",
        "tests/calc.rs": "#[test]\nfn adds() { assert_eq!(calc::add(2, 3), 5); }\n#[test]\nfn legacy() { panic!(); }\n",
      },
      mend: write("src/lib.rs", "pub fn add(a: i32, b: i32) -> i32 { a + b }\n"),
    },
    make: { files: { ...CALCULATOR, Makefile: `test:\n\t${ADDS.run}\n` }, mend: fix },
  };

  for (const [program, { files, mend }] of Object.entries(PROJECTS)) {
    const isMissing = spawnSync("sh", ["-c", 'command -v "$0"', program]).status !== 0;
    test(
      `init writes a contract that verifies a fix, and only a fix, with ${program}`,
      { timeout: 600_000 },
      async ({ skip }) => {
        skip(isMissing, `${program} is not installed`);
        const repository = laptop.repository(files);
        const made = await belayIn(repository, "init", "--json", "--model", SCRIPTED.model);
        expect(made.code, made.stdout + made.stderr).toBe(0);
        const ours = /\n *- (?!name).*adds\b.*/i;
        writeFiles(repository, {
          "belay.yaml": made.json.contract.replace(ours, ""),
          "turns.yaml": stringify([finish, mend, finish]),
        });
        const { json } = await belayIn(repository, "run", "make add add", "--json");
        expect([json.verdict, json.receipt.attempts], JSON.stringify(json.receipt)).toEqual(["verified", 2]);
      },
    );
  }
});
