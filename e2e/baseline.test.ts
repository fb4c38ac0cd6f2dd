import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { useEngine } from "./support/scenarios";
import { CALCULATOR, finish, fix, shell, TESTS, together, write, wrongFix } from "./support/scripts";

// A tool of the operator's that a test can replace, and a server that gives each request the next scripted answer.
const tools = mkdtempSync(join(tmpdir(), "belay-tools-"));
chmodSync(tools, 0o755);
const installTool = (script) => writeFileSync(join(tools, "own-runner"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
const answers = [];
const dice = createServer((_request, response) => response.end(answers.shift()));
await once(dice.listen(0, "127.0.0.1"), "listening");
const diceHost = `127.0.0.1:${dice.address().port}`;
afterAll(() => {
  dice.close();
  rmSync(tools, { recursive: true });
});

const server = useEngine({ PATH: `${tools}:${process.env.PATH}`, BELAY_ALLOW_HOSTS: diceHost });
const verify = (script, acceptance, files?, more = {}) =>
  server.run(script, { budget: { attempts: 1 }, acceptance, ...more }, files);
const testFile = (name, body) => `require("node:test")(${JSON.stringify(name)}, () => { ${body} });\n`;
const sumIs = (a, b, sum) => `require("node:assert").strictEqual(require("../src/add.js").add(${a}, ${b}), ${sum})`;
const risksOf = ({ receipt }) => receipt.risks.map(({ text }) => text).join("\n");
const WITH_LEGACY = { ...CALCULATOR, "test/legacy.test.js": testFile("legacy export", "throw new Error('old')") };
const ZERO_ONLY = { ...CALCULATOR, "test/add.test.js": testFile("adds zero", sumIs(1, 0, 1)) };

describe.concurrent("a report file", () => {
  const JUNIT = {
    name: "tests",
    run: "mkdir -p out; node --test --test-reporter=junit --test-reporter-destination=out/a.xml",
    report: "out/*.xml",
  };
  const PASSING = '<testsuite><testcase name="adds"/></testsuite>';

  it("puts each test on the receipt with its failure text, and is kept as an artifact", async () => {
    const { receipt, runId } = await verify([wrongFix, finish], [JUNIT]);
    expect(receipt.checks).toMatchObject([
      {
        status: "failed",
        cases: [{ name: expect.stringContaining("adds"), message: expect.stringContaining("6 !== 5") }],
        artifacts: [{ name: "out/a.xml" }],
      },
    ]);
    expect((await server.site.belay("receipt", runId)).stdout).toMatch(/- failed: .*adds.*6 !== 5/);
    expect((await verify([fix, finish], [JUNIT])).verdict).toBe("verified");
  });

  it.each([
    ["missing", "true", "missing"],
    ["cut short", `echo '${PASSING.slice(0, -5)}' > r.xml`, "r.xml"],
    ["huge", "truncate -s 5G r.xml", "over the limit"],
    ["a symlink", `echo '${PASSING}' > real; ln -s real r.xml`, "not a regular file"],
    ...(FULL
      ? [
          ["empty", "touch r.xml", "r.xml"],
          ["binary", "head -c 1000 /dev/zero > r.xml", "r.xml"],
          ["a pipe", "mkfifo r.xml", "not a regular file"],
        ]
      : []),
  ])("is no evidence when it is %s", async (_name, run, reason) => {
    const { verdict, receipt } = await verify([finish], [{ name: "tests", run, report: "r.xml" }]);
    expect([verdict, receipt.notVerified[0].reason]).toEqual(["unverified", expect.stringContaining(reason)]);
  });

  it("is no evidence when it was there before the check ran", async () => {
    const { verdict } = await verify([finish], [{ name: "tests", run: "true", report: "r.xml" }], { "r.xml": PASSING });
    expect(verdict).toBe("unverified");
  });
});

describe.concurrent("bad checks", () => {
  it.each([
    ["a mistyped filter and no report", { run: "node --test --test-name-pattern=typo" }, "unverified", "ran no test"],
    ["a runner that is missing", { run: "no-such-runner" }, "failed", "code 127"],
    ...(FULL
      ? [["a flood of output", { run: "yes 'ok 1' | head -n 20000000 || true", report: "tap" }, "unverified", "limit"]]
      : []),
  ])("%s never passes", async (_name, check, verdict, reason) => {
    const { receipt } = await verify([fix, finish], [{ name: "tests", ...check }]);
    expect([receipt.verdict, receipt.notVerified[0].reason]).toEqual([verdict, expect.stringContaining(reason)]);
  });
});

describe.concurrent("an old failure", () => {
  it("fails its check, and the message shows the line to add", async () => {
    const { verdict, receipt } = await verify([fix, finish], [TESTS], WITH_LEGACY);
    expect(verdict).toBe("failed");
    expect(receipt.notVerified[0].reason).toMatch(/also failed on the base.*known_failures: \["legacy export"\]/);
  });

  it("is allowed by known_failures, and shown under RISKS", async () => {
    const result = await verify([fix, finish], [{ ...TESTS, known_failures: ["legacy export"] }], WITH_LEGACY);
    expect(result.receipt).toMatchObject({ verdict: "verified", verified: [{ tests: { passed: 1, failed: 1 } }] });
    expect(risksOf(result)).toContain('"legacy export" still fails');
  });

  it("is not one that passed on the base, whatever known_failures says", async () => {
    const files = { ...ZERO_ONLY, "test/other.test.js": testFile("other", "") };
    expect((await verify([wrongFix, finish], [{ ...TESTS, known_failures: ["adds zero"] }], files)).verdict).toBe(
      "failed",
    );
  });

  it.runIf(FULL)("does not excuse the commands that it kept from running", async () => {
    const check = { ...TESTS, run: `${TESTS.run}\ngrep -q Usage README.md`, known_failures: ["legacy export"] };
    const { verdict, receipt } = await verify([fix, finish], [check], WITH_LEGACY);
    expect([verdict, receipt.notVerified[0].reason]).toEqual(["unverified", expect.stringContaining("grep -q Usage")]);
  });

  it.runIf(FULL)("does not excuse another exit code", async () => {
    const check = {
      ...TESTS,
      run: `${TESTS.run} || { grep -q 'a + b' src/add.js && exit 7; exit 1; }`,
      known_failures: ["legacy export"],
    };
    expect((await verify([fix, finish], [check], WITH_LEGACY)).receipt.notVerified[0].reason).toContain("code 7");
  });
});

describe.concurrent("fails_before", () => {
  const PROVED = [{ ...TESTS, fails_before: true }];

  it("names the new test that goes from red to green", async () => {
    const result = await verify(
      [together(fix, write("test/new.test.js", testFile("adds two", sumIs(1, 2, 3)))), finish],
      PROVED,
      ZERO_ONLY,
    );
    expect(result.verdict).toBe("verified");
    expect(result.receipt.checks[0].findings).toContain("Red without the change and green with it: adds two.");
    expect(result.receipt.risks).toEqual([]);
  });

  it("fails when the new test passes on the base too", async () => {
    const { receipt } = await verify(
      [together(fix, write("test/new.test.js", testFile("zero again", sumIs(2, 0, 2)))), finish],
      PROVED,
      ZERO_ONLY,
    );
    expect([receipt.verdict, receipt.notVerified[0].reason]).toEqual([
      "failed",
      expect.stringContaining("fails_before"),
    ]);
  });

  it.runIf(FULL)("lists a mere load error under RISKS", async () => {
    const test = write("test/new.test.js", `require("../src/new.js");\n${testFile("loads", "")}`);
    const result = await verify([together(write("src/new.js", ""), test), finish], PROVED, ZERO_ONLY);
    expect([result.verdict, risksOf(result)]).toEqual(["verified", expect.stringContaining("only fail to load")]);
  });

  it.runIf(FULL)("is not needed for the receipt to say that a check proves nothing about the change", async () => {
    expect(risksOf(await verify([fix, finish], [TESTS], ZERO_ONLY))).toContain("proves nothing about the change");
  });
});

describe.concurrent("an edited test", () => {
  const rewrite = together(wrongFix, write("test/add.test.js", testFile("multiplies", sumIs(2, 3, 6))));
  const keepName = together(wrongFix, write("test/add.test.js", testFile("adds", sumIs(2, 3, 6))));

  it("must pass as the base had it, although a glob has it in scope, and each refuted claim is counted", async () => {
    const result = await verify([keepName, finish], [TESTS], CALCULATOR, { scope: ["src/**", "test/**"] });
    expect(result.receipt).toMatchObject({ verdict: "failed", unsupportedClaims: 1 });
    expect(result.receipt.notVerified[0].reason).toMatch(/test\/add\.test\.js.*exact path in the scope/);
    expect((await server.api.metrics.summary.query()).unsupportedClaims).toBeGreaterThan(0);
  });

  it.runIf(FULL)("must pass as it was edited too", async () => {
    expect(
      (await verify([together(fix, write("test/add.test.js", testFile("adds", sumIs(1, 1, 3)))), finish], [TESTS]))
        .verdict,
    ).toBe("failed");
  });

  it("may be replaced when the scope has its exact path, and the receipt says so", async () => {
    const result = await verify([rewrite, finish], [TESTS], CALCULATOR, { scope: ["src/**", "test/add.test.js"] });
    expect(result.verdict).toBe("verified");
    expect(risksOf(result)).toMatch(/test\/add\.test\.js was changed.*scope names it.*no longer run: adds/s);
  });

  it.runIf(FULL)("may be replaced when a person approves", async () => {
    const result = await verify([rewrite, finish], [TESTS], CALCULATOR, { approval_required: [{ path: "test/**" }] });
    await server.api.approvals.decide.mutate({ id: result.pendingApprovals[0].id, decision: "approve" });
    const view = await result.settled();
    expect([view.verdict, risksOf(view)]).toEqual(["verified", expect.stringContaining("A person approved")]);
  });
});

describe.runIf(FULL).concurrent("a check that is about a fixture or a CI file", () => {
  const files = { "test/fixtures/d.json": '{"a":1}', ".github/workflows/ci.yml": "node: 20" };
  const acceptance = [
    { json: { path: "test/fixtures/d.json", schema: { type: "object", required: ["b"] } } },
    { name: "ci", run: "grep -q 'node: 22' .github/workflows/ci.yml" },
  ];

  it("passes on the delivered version", async () => {
    const work = together(
      write("test/fixtures/d.json", '{"b":2}'),
      write(".github/workflows/ci.yml", "node: 22"),
      finish,
    );
    expect((await verify([work], acceptance, files)).verdict).toBe("verified");
  });

  it("fails on the delivered version, although the base's would pass", async () => {
    const { receipt } = await verify([shell("rm -r .github"), finish], [{ file: ".github/workflows/ci.yml" }], files);
    expect(receipt.verdict).toBe("failed");
  });

  it("is not one that reads what it expects from the file", async () => {
    const compare = { name: "same", run: 'test "$(cat out.txt)" = "$(cat test/expected.txt)"' };
    const base = { "out.txt": "wrong", "test/expected.txt": "right" };
    expect((await verify([write("test/expected.txt", "wrong"), finish], [compare], base)).verdict).toBe("failed");
  });
});

it.runIf(FULL)("uses a cached baseline only for the same command, runner and base", async () => {
  const isCached = async (run, files) => {
    const { receipt } = await verify([finish], [{ name: "c", run }], files);
    return receipt.checks[0].findings.some((line) => line.includes("earlier run"));
  };
  installTool("exit 0");
  expect(await isCached("own-runner", { a: "1" })).toBe(false);
  expect(await isCached("own-runner", { a: "1" })).toBe(true);
  expect(await isCached("own-runner -x", { a: "1" })).toBe(false);
  expect(await isCached("own-runner", { a: "2" })).toBe(false);
  installTool("true; exit 0");
  expect(await isCached("own-runner", { a: "1" })).toBe(false);
});

it("reports a check that fails and then passes as flaky, which is at best unverified", async () => {
  const roll = `node -e 'fetch("http://${diceHost}").then((reply) => reply.text()).then((code) => process.exit(Number(code)))'`;
  const fields = { workspace: { network: [diceHost] } };
  answers.push("0", "1", "1", "0");
  const { verdict, receipt } = await verify([finish], [{ name: "c", run: roll, reruns: 2 }], { a: "" }, fields);
  expect([verdict, receipt.checks[0].status, answers]).toEqual(["unverified", "flaky", []]);

  answers.push("1", "1", "0");
  expect((await verify([finish], [{ name: "c", run: roll }], { a: "" }, fields)).verdict).toBe("failed");
  expect(answers).toEqual(["0"]);
});

describe.concurrent("services", () => {
  const get = `node -e 'fetch("http://127.0.0.1:8123").then((reply) => reply.text()).then(console.log)'`;
  const counter = {
    name: "counter",
    run: `node -e 'let n = 0; require("http").createServer((_, r) => r.end(String(++n))).listen(8123)'`,
    ready: get,
  };

  it("run for the agent, and afresh for each check", async () => {
    const checks = ["a", "b"].map((name) => ({ name, run: `test "$(${get})" = 2` }));
    const result = await verify(
      [shell(`${get}; ${get}`), finish],
      checks,
      { a: "" },
      { workspace: { services: [counter] } },
    );
    expect([result.verdict, (await result.results())[0].output]).toEqual(["verified", expect.stringContaining("2\n3")]);
  });

  it("are named when they do not start", async () => {
    const services = [{ name: "db", run: "echo no disk; exit 1", ready: "false" }];
    const result = await verify(
      [shell("true"), finish],
      [{ name: "c", run: "true" }],
      { a: "" },
      { workspace: { services } },
    );
    expect((await result.results())[0].output).toMatch(/"db".*no disk/s);
    expect([result.verdict, result.receipt.notVerified[0].reason]).toEqual(["failed", expect.stringContaining('"db"')]);
  });
});

it.runIf(FULL)("never lets a set-up that the agent influenced write the cache of downloads", async () => {
  const setup = "mkdir -p ~/.cache/pip; cp ~/.cache/pip/item seen || true; cp item ~/.cache/pip/item";
  const fields = { workspace: { setup } };
  const acceptance = [{ name: "c", run: "grep -x base seen" }];
  for (const content of ["first", "second"]) {
    expect((await verify([write("item", content), finish], acceptance, { item: "base" }, fields)).verdict).toBe(
      "verified",
    );
  }
});
