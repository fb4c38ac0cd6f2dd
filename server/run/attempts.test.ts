import { expect, it } from "vitest";
import { attemptsOf, offeredAttempt } from "./attempts";
import { decide } from "./decide";
import { handOver } from "./next-attempt";
import { after, changedTo, REVIEWER, SANDBOX, startedRun } from "./testing/runs";

const acceptance = [
  { name: "types", run: "types", stage: "types" },
  { name: "unit", run: "unit" },
];
const TYPES = { name: "types", stage: "types", status: "passed" };
const BAD_TYPES = [{ ...TYPES, status: "failed" }];
const tests = (passed, more = {}) => [
  TYPES,
  { name: "unit", stage: "unit", status: "failed", tests: { passed, failed: 9 - passed, skipped: 0 }, ...more },
];

/** The run after these attempts, each a tree with its checks. */
function attempted(budget, ...attempts) {
  return attempts.reduce(
    (run, [tree, checks], index) =>
      after(run, [
        ...(index > 0 ? [{ type: "attempt.started", attempt: index + 1, ...handOver(run) }] : []),
        changedTo(tree),
        { type: "verification.started", attempt: index + 1, tree, sandbox: SANDBOX },
        ...checks.map((result) => ({ type: "check.finished", result })),
        { type: "verification.finished", violations: [], judgeEdits: [] },
      ]),
    startedRun({ acceptance, budget: { attempts: 9, ...budget } }),
  );
}
const next = (run) => decide(run).map((step) => step.stop?.reason ?? step.kind)[0];
const message = { type: "message.sent", by: REVIEWER, text: "Look at the parser." };

it("counts a later stage and more passing tests as progress, against the best so far", () => {
  const run = attempted({}, ["a", BAD_TYPES], ["b", tests(0)], ["c", tests(5)], ["d", tests(2)], ["e", tests(4)]);
  expect(attemptsOf(run).map(({ improved }) => improved)).toEqual([true, true, true, false, false]);
  expect(attemptsOf(run).find(({ best }) => best).attempt).toBe(3);
});

it("stops as stalled after that many attempts in a row, unless a person has just spoken", () => {
  const attempts = [
    ["a", tests(3)],
    ["b", tests(1)],
    ["c", tests(4)],
    ["d", tests(2)],
    ["e", tests(4)],
  ];
  expect(next(attempted({ stalled_attempts: 2 }, ...attempts.slice(0, 4)))).toBe("start_attempt");
  const stalled = attempted({ stalled_attempts: 2 }, ...attempts);
  expect(decide(stalled)).toMatchObject([{ verdict: "failed", stop: { reason: "stalled" } }]);
  expect(next(after(stalled, [message]))).toBe("start_attempt");
  expect(next(attempted({ stalled_attempts: 2, attempts: 5 }, ...attempts))).toBe("attempts");
});

it("takes nothing from a hidden check but whether it passed", () => {
  const run = attempted({}, ["a", tests(1, { hidden: true })], ["b", tests(8, { hidden: true })]);
  expect(attemptsOf(run)[1]).toMatchObject({ improved: false, progress: { tests: { passed: 0, failed: 0 } } });
});

it("warns when the same files fail alike twice, and stops the third time", () => {
  const same = ["a", tests(1)];
  expect(handOver(attempted({}, same)).recovery.class).toBe("failed_check");
  expect(handOver(attempted({}, same, same)).recovery).toEqual({ class: "repeating", remedy: "warn" });
  expect(decide(attempted({}, same, same, same))).toMatchObject([{ verdict: "failed", stop: { reason: "repeating" } }]);
  expect(next(attempted({ attempts: 3 }, same, same, same))).toBe("attempts");
  expect(next(attempted({}, same, same, ["b", tests(1)]))).toBe("start_attempt");
  expect(next(after(attempted({}, same, same, same), [message]))).toBe("start_attempt");
  const raise = { type: "budget.raised", by: REVIEWER, budget: { attempts: 4 } };
  expect(next(after(attempted({ attempts: 3 }, same, same, same), [raise]))).toBe("start_attempt");
});

it("asks a person about two tests that pass only in turn, and only when that is certain", () => {
  const only = (name, more) =>
    tests(1, {
      cases: ["up", "down"].map((each) => ({ name: each, status: each === name ? "passed" : "failed" })),
      ...more,
    });
  const swapping = (trees, more) =>
    attempted({}, ...["up", "down", "up"].map((name, at) => [trees[at], only(name, more)]));
  expect(decide(swapping("abc"))).toMatchObject([{ conflict: { clauses: ['the test "down"', 'the test "up"'] } }]);
  expect(next(swapping("abb"))).toBe("start_attempt");
  expect(next(swapping("abc", { hidden: true }))).toBe("start_attempt");
  expect(next(attempted({}, ["a", BAD_TYPES], ["b", tests(1)], ["c", BAD_TYPES]))).toBe("start_attempt");
});

it("offers an earlier attempt only when it passed something, and the last files did worse or were not verified", () => {
  const offered = (run, ...events) =>
    offeredAttempt(after(run, [...events, { type: "run.finished", verdict: "failed", stop: { reason: "turns" } }]))
      ?.attempt;
  expect(offered(attempted({}, ["a", tests(5)], ["b", tests(2)]))).toBe(1);
  expect(offered(attempted({}, ["a", tests(5)]), changedTo("b"))).toBe(1);
  expect(offered(attempted({}, ["a", tests(5)], ["b", tests(5)]))).toBeUndefined();
  expect(offered(attempted({}, ["a", BAD_TYPES]), changedTo("b"))).toBeUndefined();
});
