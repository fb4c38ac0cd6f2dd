import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cannotFail } from "./cannot-fail";
import type { Check } from "./contract";

const check = (run: string): Check => ({ name: "a", run, stage: "unit", timeoutMs: 1, build: false });

test.each([
  "npm test || true",
  "npm test || :",
  "npm test || exit 0",
  "npm test || echo failed >&2",
  "npm test 2>&1 | tee log || true",
  "cd app && npm test || true # for now",
  "(npm test; exit 1) || true",
  "npm test || { echo failed; exit 0; }",
  "set +e\nnpm test\nexit 0",
  "set -euo pipefail\nnpm test || true",
  "set +o pipefail; npm test | echo done",
  "npm test && echo ok\necho done",
  "if npm test; then echo ok; else echo failed; fi",
  "npm test &",
  "exit 0\nnpm test",
])("%j cannot fail", (run) => {
  expect(cannotFail(check(run))).toBe(true);
});

test.each([
  "true",
  "echo ok",
  "exit 0",
  "npm test",
  "npm test; true",
  "npm test | tee log",
  "npm test | true",
  "rm -f x || true\nnpm test",
  "npm test || true && npm run lint",
  "npm test || exit 1",
  "npm test || exit",
  "npm test || { echo failed; exit 1; }",
  "grep TODO a && exit 1 || true",
  "set +e\nnpm test\nexit $?",
  "set +e\nrm x\nset -e\nnpm test\nexit 0",
  "exec npm test || true",
  "trap 'exit 1' EXIT; npm test || true",
  "f() { exit 1; }; f || true",
  'echo "npm test || true" | sh',
  ": ${NAME:?} || true",
  "npm test ( || true",
])("%j is not flagged", (run) => {
  expect(cannotFail(check(run))).toBe(false);
});

test.each(["$(", "( ", "{ ", "if ", "${a:-", "$((", "[[ ( ", "f() "])(
  "a script of endless %j is not flagged",
  (opening) => {
    expect(cannotFail(check(`${opening.repeat(3000)} || true`))).toBe(false);
  },
);

test("a check with a report is judged by its report", () => {
  expect(cannotFail({ ...check("npm test || true"), report: "tap" })).toBe(false);
});

test("bash exits 0 on every script that is said to be unable to fail", () => {
  const { script } = fc.letrec<{ script: string }>((tie) => {
    const inner = tie("script");
    const join = (make: (a: string, b: string) => string) => fc.tuple(inner, inner).map(([a, b]) => make(a, b));
    return {
      script: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom("false", "test a", "true", "exit 0", "exit 1", "set +e", "set -e", "! true", "A=$(false)"),
        ...["&&", "||", ";"].map((operator) => join((a, b) => `${a} ${operator} ${b}`)),
        join((a, b) => `{ ${a}; } | { ${b}; }`),
        join((a, b) => `if ${a}; then ${b}; fi`),
        inner.map((a) => `( ${a} )`),
        inner.map((a) => `${a} || true`),
      ),
    };
  });
  const flagged = fc.sample(script, { seed: 20, numRuns: 1000 }).filter((run) => cannotFail(check(run)));
  expect(flagged.length).toBeGreaterThan(50);
  // One shell starts them all, as each start from this large process is slow.
  const printFailing = 'for run; do bash -eo pipefail -c "$run" >/dev/null 2>&1 || echo "$run"; done';
  const { stdout } = spawnSync("bash", ["-c", printFailing, "bash", ...flagged, "exit 3"], { encoding: "utf8" });
  expect(stdout).toBe("exit 3\n");
});
