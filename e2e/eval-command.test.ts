import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { FULL } from "@/server/machine/testing/full";
import { call, finish, shell, together, write } from "./support/scripts";
import { commitAll, git, newSite, ROOT, writeFiles } from "./support/site";

/** A folder with real Harbor tasks in harbor/recipes, and real SWE-bench instances in swe-bench/. */
const SAMPLES = process.env.BELAY_TEST_SAMPLES;
/** A Python that has the `harbor` package. */
const HARBOR_PYTHON = process.env.BELAY_TEST_HARBOR_PYTHON;
const LONG = { timeout: 1_800_000 };

describe.runIf(FULL)("the command, working alone", () => {
  const site = newSite();
  beforeAll(site.withReadyDatabase);
  afterAll(() => site.remove());

  const solve = together(write("done.txt", "done\n"), finish);
  const contract = stringify({
    objective: "Write done.txt.",
    acceptance: [{ file: "done.txt" }],
    agent: { model: "replay/turns.yaml" },
  });
  function folderOf(name, files) {
    writeFiles(join(site.folder, name), files);
    return join(site.folder, name);
  }
  const proofOf = async (...args) =>
    (await site.belay("evals", "prove", ...args, "--json")).json.cases.map(({ name, problem }) => [name, problem]);

  it.each(["eval.after_schedule:2", "eval.after_start:2", "finish.before_commit:2"])(
    "resumes after a kill at %s, and runs no trial twice",
    async (point) => {
      const folder = folderOf("resumed", { "a.yaml": contract, "b.yaml": contract, "turns.yaml": stringify([solve]) });
      const killed = await site.start(["eval", folder, "--trials", "2", "--concurrency", "2"], {
        BELAY_CRASH_AT: point,
      }).ended;
      expect(killed.code).not.toBe(0);
      const [id] = /evl_\w+/.exec(killed.stderr);
      const { code, json } = await site.belay("evals", "resume", id, "--json");
      expect([code, json.passRate, json.states.passed]).toEqual([0, 1, 4]);
      expect(new Set(json.cases.flatMap(({ runs }) => runs.map(({ runId }) => runId))).size).toBe(4);
    },
  );

  it.each([
    [{ "a.yaml": "objectve: Do it.\n" }, /a\.yaml:1:1 unknown key "objectve"/],
    [{ "notes.txt": "" }, /has no contracts/],
    [{ "a.yaml": contract, "suite.yaml": "cases:\n  a: { kind: goldn }\n" }, /suite\.yaml:2:\d+ .*"golden"/],
    [{ "alpha.yaml": contract, "suite.yaml": "cases:\n  alpa: { kind: golden }\n" }, /Did you mean "alpha"/],
    [{ "a.yaml": contract }, /The case "a" cannot be stored.*does not exist/],
    [
      { "a.yaml": "objective: Do it.\nworkspace: { source: . }\n", "a.solution.sh": "true" },
      /where the agent could read it/,
    ],
  ])("refuses a faulty folder %#", async (files, message) => {
    const { code, stdout, stderr } = await site.belay(
      "eval",
      folderOf(`faulty-${message.source.length}-${Object.keys(files).length}`, files),
      "--json",
    );
    expect(stderr).toMatch(message);
    expect([code, stdout]).toEqual([2, ""]);
  });

  it("proves every task of the starter suite", LONG, async () => {
    const proofs = await proofOf("starter");
    expect(proofs.filter(([, problem]) => problem)).toEqual([]);
    expect(proofs.length).toBeGreaterThanOrEqual(30);
  });

  it("runs the manual's command on a hosted model", LONG, async () => {
    const [, command] = /^bin\/belay (eval starter .*)$/m.exec(readFileSync(join(ROOT, "docs/evals.md"), "utf8"));
    const solution = (name) => readFileSync(join(ROOT, "examples/evals/starter", name, "solution.sh"), "utf8");
    const citations = [{ source: "file", name: "SUMMARY.md", quote: "47 minutes" }];
    await site.model(({ body, text }) => {
      if (body.tools.some(({ name }) => name === "rule")) {
        return together(
          ...[1, 2].map((sentence) => call("rule", { sentence, decision: "holds", reason: "It does.", citations })),
        );
      }
      const known = Object.entries({ "money-split": "loses cents", "incident-summary": "Write SUMMARY.md" }).find(
        ([, words]) => text.includes(words),
      );
      return known ? together(shell(solution(known[0])), finish) : finish;
    });
    const { code, json } = await site.belay(...command.split(" "), "--json");
    expect(json.cases.filter(({ passed }) => passed).map(({ name }) => name)).toEqual([
      "incident-summary",
      "money-split",
    ]);
    expect([code, json.states.fault, json.states.skipped]).toEqual([1, 0, 0]);
    expect(Object.keys(json.variants[0].figures.kinds)).toEqual(["golden", "rubric", "adversarial"]);
  });

  it("sends a folder's files to a server that cannot read them", async ({ onTestFinished }) => {
    const server = newSite();
    onTestFinished(() => server.remove());
    await server.withReadyDatabase();
    const { url } = await server.up();
    const env = { BELAY_URL: url, BELAY_TOKEN: (await server.belay("token", "create", "ci")).stdout.trim() };
    const fields = { objective: "Copy.", workspace: { source: "source" }, agent: { model: "replay/turns.yaml" } };
    const folder = folderOf("remote", {
      "copy.yaml": stringify({ ...fields, acceptance: [{ run: "cmp wanted done.txt", hidden: { wanted: "wanted" } }] }),
      "turns.yaml": stringify([together(shell("cp seed done.txt"), finish)]),
      "source/seed": "1",
      wanted: "1",
    });
    const { code, stdout } = await site.start(["eval", folder], env).ended;
    expect(stdout).toMatch(/copy +golden +held-\w+ +1\/1/);
    expect(code).toBe(0);
  });

  it("imports a Harbor task that can be proved, and says why others need a container", async () => {
    const task = (name, dockerfile) => ({
      [`${name}/task.toml`]: "[verifier]\ntimeout_sec = 60.0\n",
      [`${name}/instruction.md`]: "Sort /app/data/in.txt into /app/out.txt.",
      [`${name}/environment/Dockerfile`]: dockerfile,
      [`${name}/environment/in.txt`]: "b\na\n",
      [`${name}/solution/solve.sh`]: "#!/bin/bash\nsort /app/data/in.txt > /app/out.txt",
      [`${name}/tests/wanted`]: "a\nb\n",
      [`${name}/tests/test.sh`]:
        "apt-get update\nif cmp /tests/wanted /app/out.txt; then echo 1; else echo 0; fi > /logs/verifier/reward.txt\n",
    });
    const tasks = folderOf("harbor", {
      ...task("plain", "FROM ubuntu:24.04\nWORKDIR /app\nCOPY in.txt data/\n"),
      ...task("compiler", "FROM ubuntu:24.04\nRUN apt-get update && \\\n  apt-get install -y gcc\n"),
      ...task("reaches-out", "FROM ubuntu:24.04\nWORKDIR /app\nCOPY ../../plain/tests /app/\n"),
    });
    expect((await site.belay("evals", "import", tasks, "from-harbor", "--json")).json.tasks).toMatchObject([
      { name: "compiler", status: "needs_container", remarks: ["Its image runs: apt-get install -y gcc"] },
      { name: "plain", status: "imported" },
      { name: "reaches-out", status: "not_imported", remarks: [expect.stringContaining("outside the task's folder")] },
    ]);
    expect(await proofOf("from-harbor")).toEqual([["plain", undefined]]);
  });

  it("imports a SWE-bench instance that can be proved", LONG, async () => {
    const test = "from sums import add\n\ndef test_zero():\n    assert add(0, 0) == 0\n";
    const repository = folderOf("clones/example__sums", {
      "sums.py": "def add(a, b):\n    return a - b\n",
      "test_sums.py": test,
    });
    commitAll(repository);
    const patchOf = (files) => {
      writeFiles(repository, files);
      const patch = `${git(repository, "diff")}\n`;
      git(repository, "checkout", ".");
      return patch;
    };
    const instance = {
      instance_id: "example__sums-1",
      repo: "example/sums",
      base_commit: git(repository, "rev-parse", "HEAD"),
      problem_statement: "add subtracts.",
      patch: patchOf({ "sums.py": "def add(a, b):\n    return a + b\n" }),
      test_patch: patchOf({ "test_sums.py": `${test}\ndef test_add():\n    assert add(2, 3) == 5\n` }),
      FAIL_TO_PASS: '["test_sums.py::test_add"]',
      PASS_TO_PASS: '["test_sums.py::test_zero"]',
    };
    writeFiles(site.folder, { "instances.jsonl": `${JSON.stringify(instance)}\r\n\r\n` });
    const options = ["--repositories", "clones", "--setup", ".venv/bin/pip install --quiet pytest"];
    expect((await site.belay("evals", "import", "instances.jsonl", "from-swe", ...options)).code).toBe(0);
    expect(await proofOf("from-swe")).toEqual([["example__sums-1", undefined]]);
  });

  it(
    "sorts real Harbor tasks and SWE-bench instances, and proves those that need no container",
    LONG,
    async ({ skip }) => {
      skip(!SAMPLES || !existsSync(join(SAMPLES, "harbor")), "BELAY_TEST_SAMPLES names no folder of real samples");
      const statusesOf = async (source, ...more) => {
        const { json } = await site.belay("evals", "import", join(SAMPLES, source), "real", "--json", ...more);
        return Object.fromEntries(json.tasks.map(({ name, status }) => [name, status]));
      };
      expect(await statusesOf("harbor/recipes")).toMatchObject({
        "simple-task": "imported",
        "multi-reward": "imported",
        "multi-container": "needs_container",
        "dns-blacklisting": "needs_container",
        "multi-step": "not_imported",
      });
      expect(await statusesOf("swe-bench/swe-bench-lite-test.json", "--repositories", "none")).toMatchObject({
        "django__django-16255": "needs_container",
        "scikit-learn__scikit-learn-13584": "needs_container",
        "pytest-dev__pytest-11143": "not_imported",
      });
      expect(await proofOf("real")).toEqual([
        ["multi-reward", undefined],
        ["simple-task", undefined],
      ]);
    },
  );

  it("exports trajectories that Harbor's own models accept", async ({ skip }) => {
    skip(!HARBOR_PYTHON, "BELAY_TEST_HARBOR_PYTHON names no Python with the harbor package");
    const delegates = [
      { text: "A\0b", calls: [{ tool: "delegate", args: { task: "Do it." }, child: [solve] }, { tool: "unknown" }] },
      finish,
    ];
    const agents = [
      { agent: { model: site.replay([finish, ...delegates]) } },
      { agent: { command: "echo hello; touch done.txt" } },
      { agent: { model: site.replay([]) } },
      { best_of: [{ model: site.replay([solve]) }, { model: site.replay([solve]) }] },
    ];
    for (const fields of agents) {
      const { json } = await site.belay(
        "run",
        site.contract({ objective: "Write.", acceptance: [{ file: "done.txt" }], ...fields }),
        "--json",
      );
      const input = (await site.belay("trajectory", json.runId)).stdout;
      const validate =
        "import sys; from harbor.models.trajectories import Trajectory; print(Trajectory.model_validate_json(sys.stdin.read()).trajectory_id)";
      expect(execFileSync(HARBOR_PYTHON, ["-c", validate], { input, encoding: "utf8" }).trim()).toBe(json.runId);
    }
  });
});
