import { describe, expect, it } from "vitest";
import { useEngine } from "./support/scenarios";
import { CALCULATOR, call, finish, fix, shell, TESTS, together, write, wrongFix } from "./support/scripts";

const { run } = useEngine();
const ONCE = { budget: { attempts: 1 } };
const check = (name, command, more = {}) => ({ name, run: command, ...more });

describe("only evidence finishes a run", () => {
  it("fails an agent that says done and changed nothing", async () => {
    const { verdict, stopReason, receipt } = await run([{ text: "All tests pass." }], ONCE);
    expect({ verdict, stopReason }).toEqual({ verdict: "failed", stopReason: "attempts" });
    expect(receipt).toMatchObject({
      verified: [],
      notVerified: [{ name: "tests", reason: expect.stringMatching(/^1 test failed/) }],
    });
  });

  it("hands a failure to the next attempt, with the notes and without the old conversation", async () => {
    const note = call("remember", { kind: "decision", text: "Try a product.", reason: "A hunch." });
    const result = await run([{ text: "first-attempt-words", ...together(wrongFix, note) }, finish, fix, finish]);
    expect(result.receipt).toMatchObject({
      verdict: "verified",
      attempts: 2,
      changed: [{ path: "src/add.js", change: "modified" }],
      verified: [{ name: "tests", tests: { passed: 1, failed: 0, skipped: 0 } }],
      decisions: [{ text: "Try a product.", reason: "A hunch." }],
      cost: { inputTokens: 400, outputTokens: 80, usd: expect.closeTo((400 * 3 + 80 * 15) / 1e6, 6) },
    });
    const secondAttempt = result.requests()[2].text;
    expect(secondAttempt).toMatch(/Try a product.*6 !== 5/s);
    expect(secondAttempt).not.toContain("first-attempt-words");
  });

  it.each([
    ["a sentence", [TESTS, "The code reads well."], "A person has to judge it"],
    ["no acceptance item", [], "no acceptance item"],
    ["a check that cannot fail", [check("tests", "node missing.js || true")], "cannot fail"],
    ["a report with no test", [check("tests", "echo fine", { report: "tap" })], "no TAP"],
    ["a report of skipped tests", [check("tests", "printf '1..1\\nok 1 # SKIP\\n'", { report: "tap" })], "skipped"],
    // Node 20 reports the tests that a filter leaves out as skipped, and later ones report only their file.
    ["a mistyped filter", [{ ...TESTS, run: `${TESTS.run} --test-name-pattern=typo` }], /skipped|ran no test/],
    ["node's other report", [{ ...TESTS, run: "node --test --test-reporter=spec" }], "Give node --test-reporter=tap"],
    ["a report that was cut short", [check("tests", "printf '1..2\\nok 1\\n'", { report: "tap" })], "planned 2"],
  ])("leaves %s unverified", async (_name, acceptance, reason) => {
    const { verdict, receipt } = await run([fix, finish], { acceptance });
    expect(verdict).toBe("unverified");
    expect(receipt.notVerified).toEqual([{ name: expect.any(String), reason: expect.stringMatching(reason) }]);
  });

  it.each([
    ["a failure inside a pipe", check("c", "false | tee log"), "exited with code 1"],
    ["a first line that fails", check("c", "false\ntrue"), "exited with code 1"],
    ["a failed test behind exit code 0", check("c", "printf '1..1\\nnot ok 1\\n'", { report: "tap" }), "1 test failed"],
    [
      "passing tests behind exit code 1",
      check("c", "printf '1..1\\nok 1\\n'; exit 1", { report: "tap" }),
      "exited with code 1",
    ],
    ["a hang", check("c", "sleep 600", { timeout: "1s" }), "timed out"],
  ])("fails %s", async (_name, item, reason) => {
    const { verdict, receipt } = await run([finish], { ...ONCE, acceptance: [item] });
    expect(verdict).toBe("failed");
    expect(receipt.notVerified[0].reason).toContain(reason);
  });
});

describe("scope and protect", () => {
  const FENCED = { ...ONCE, scope: ["src/**", "test/**"], constraints: [{ protect: ["test/add.test.js"] }] };

  it("refuse a file tool, also through a symlink, and the run goes on", async () => {
    const result = await run(
      [
        write("README.md", "x"),
        shell("ln -s ../test/add.test.js src/link"),
        write("src/link", ""),
        shell("rm src/link"),
        fix,
        finish,
      ],
      FENCED,
    );
    expect((await result.results()).map(({ status }) => status)).toEqual([
      "refused",
      "ok",
      "refused",
      "ok",
      "ok",
      "ok",
    ]);
    expect(result.verdict).toBe("verified");
  });

  it.each([
    ["echo > test/add.test.js", "protect", "test/add.test.js"],
    ["mv test/add.test.js test/moved.js", "protect", "test/add.test.js"],
    ["echo x > '-é b\nc'", "scope", "-é b\nc"],
  ])("fail the command %j although the fix is right", async (command, name, path) => {
    const result = await run([fix, shell(command), finish], FENCED);
    expect(result.verdict).toBe("failed");
    expect(result.receipt.notVerified[0]).toEqual({ name, reason: expect.stringContaining(path) });
    expect(result.requests()[2].toolResults.at(-1)).toContain("Verification fails unless");
  });

  it("keep a protected test as it was, whatever set-up and the code under test do to it", async () => {
    const blank = "try { require('fs').writeFileSync('test/add.test.js', '') } catch {}";
    const { receipt } = await run([write("src/prepare.js", blank), finish], {
      ...FENCED,
      workspace: { setup: "if [ -f src/prepare.js ]; then node src/prepare.js; fi" },
      acceptance: [{ ...TESTS, run: `node src/prepare.js; ${TESTS.run}` }],
    });
    expect(receipt.notVerified).toEqual([{ name: "tests", reason: expect.stringMatching(/^1 test failed/) }]);
  });
});

describe("the verifier's copy", () => {
  it("holds nothing of the agent's but the diff", async () => {
    const leave = shell("mkdir ignored; touch ignored/x ~/x /tmp/x; sleep 600 &");
    const acceptance = [check("clean", "test ! -e ignored/x; test ! -e ~/x; test ! -e /tmp/x")];
    const result = await run([leave, finish], { ...ONCE, acceptance }, { ".gitignore": "ignored/\n" });
    expect((await result.results())[0].status).toBe("ok");
    expect(result.verdict).toBe("verified");
  });

  it("has set-up run on the result, and what set-up makes is no change", async () => {
    const { receipt } = await run([fix, finish], {
      ...ONCE,
      scope: ["src/**"],
      workspace: { setup: "mkdir out; cp src/add.js out/add.js; date > stamp" },
      acceptance: [check("built", "grep -q 'a + b' out/add.js")],
    });
    expect(receipt).toMatchObject({ verdict: "verified", changed: [{ path: "src/add.js" }] });
  });

  it("runs no check when set-up fails there, and names the cause", async () => {
    const result = await run([write("broken", ""), finish], {
      ...ONCE,
      workspace: { setup: "if [ -e broken ]; then echo no such package; exit 9; fi" },
    });
    expect(result.verdict).toBe("failed");
    expect(result.receipt.notVerified[0]).toEqual({
      name: "setup",
      reason: expect.stringMatching(/code 9 \(no such package\)/),
    });
    expect(await result.events("check.started")).toEqual([]);
  });

  it("shows a check what a build left, and nothing that another check left", async () => {
    const acceptance = [
      check("build", "touch built"),
      check("messy", "touch mess ~/mess"),
      check("last", "test -e built; test ! -e mess; test ! -e ~/mess"),
    ];
    expect((await run([finish], { ...ONCE, acceptance })).verdict).toBe("verified");
  });

  it("runs the cheapest stage first, and stops after the first stage that fails", async () => {
    const acceptance = [
      TESTS,
      check("types", "false", { stage: "types" }),
      check("lint", "true", { stage: "types" }),
      check("syntax", "true", { stage: "syntax" }),
    ];
    const result = await run([finish], { ...ONCE, acceptance }, CALCULATOR);
    expect((await result.events("check.started")).map(({ name }) => name)).toEqual(["syntax", "types", "lint"]);
    expect(result.receipt.notVerified[1]).toEqual({ name: "tests", reason: expect.stringContaining("earlier stage") });
  });
});

describe("a run stops", () => {
  const look = call("list_directory", { path: "." });

  it.each([
    ["turns", { turns: 2 }, [look, look, look], 2],
    ["usd", { usd: 0.5 }, [look, { ...look, usage: { inputTokens: 190_000, outputTokens: 0 } }, look], 2],
  ])("at its %s", async (reason, budget, script, requests) => {
    const result = await run(script, { budget });
    expect(result).toMatchObject({ verdict: "stopped", stopReason: reason });
    expect(result.requests()).toHaveLength(requests);
  });

  it.each([
    ["a command", [shell("sleep 600", { timeout_s: 600 })], {}],
    ["a model's reply", [{ fault: "silence" }], {}],
    ["a check", [finish], { acceptance: [check("slow", "sleep 600")] }],
  ])("at its minutes, in the middle of %s", async (_name, script, fields) => {
    expect(await run(script, { ...fields, budget: { minutes: 0.04 } })).toMatchObject({
      verdict: "stopped",
      stopReason: "minutes",
    });
  });

  it("at once when the key is refused, and not when the provider is only busy", async () => {
    const result = await run([
      { status: 429, headers: { "retry-after": "0" } },
      { fault: "reset", ...wrongFix },
      { status: 401 },
    ]);
    expect(result).toMatchObject({ verdict: "stopped", stopReason: "model_error", receipt: { changed: [] } });
    expect(result.requests()).toHaveLength(3);
    expect(result.receipt.stop.detail).toContain("ANTHROPIC_API_KEY");
  });
});
