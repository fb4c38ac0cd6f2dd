import fc from "fast-check";
import { expect, it } from "vitest";
import { DEFAULT_TERMS, shareHasRoom, TOLERABLE_RISKS } from "@/server/run/dial";
import { obstaclesOf } from "./eligibility";
import { changedLines } from "./patch-size";
import { classesOf } from "./risk-classes";

const SEEDED = { seed: 24, numRuns: 300 };
const FOLDERS = ["docs", "src", "infra"];
const DIGESTS = ["one", "two"];

const classes = fc.subarray(TOLERABLE_RISKS.slice(0, 3));
const cases = fc.record({
  isVerified: fc.constant(true),
  digests: fc.subarray(DIGESTS, { minLength: 1 }),
  passedChecks: fc.integer({ min: 1, max: 3 }),
  personsSentences: fc.constant([]),
  unsandboxed: fc.constant(false),
  unsettledEffects: fc.constant(0),
  paths: fc.array(
    fc
      .tuple(fc.constantFrom(...FOLDERS), fc.constantFrom("a.md", ".env", "x/é y.ts", "a\nb"))
      .map((parts) => parts.join("/")),
    { maxLength: 2 },
  ),
  files: fc.nat(3),
  lines: fc.nat(3),
  risks: fc.array(fc.record({ text: fc.constant("A risk."), classes: classes.filter(({ length }) => length > 0) }), {
    maxLength: 1,
  }),
});
const settings = fc.record({
  contracts: fc.oneof(
    fc.constant("any"),
    fc.subarray(DIGESTS).map((all) => all.map((digest) => ({ digest }))),
  ),
  paths: fc.subarray(FOLDERS, { minLength: 2 }),
  exclude: fc.subarray(FOLDERS, { maxLength: 1 }),
  maxFiles: fc.nat(9),
  maxLines: fc.nat(9),
  tolerate: classes,
});
const WIDEST = {
  ...DEFAULT_TERMS,
  contracts: "any",
  paths: ["**"],
  maxFiles: 1e4,
  maxLines: 1e6,
  tolerate: TOLERABLE_RISKS,
};

it("passes a run exactly when every term of the lead's holds", () => {
  const outcomes = new Set();
  fc.assert(
    fc.property(cases, settings, (run, terms) => {
      const folders = run.paths.map((path) => path.split("/")[0]);
      const passes =
        run.files <= terms.maxFiles &&
        run.lines <= terms.maxLines &&
        folders.every((folder) => terms.paths.includes(folder) && !terms.exclude.includes(folder)) &&
        (terms.contracts === "any" ||
          run.digests.every((each) => terms.contracts.some(({ digest }) => digest === each))) &&
        run.risks.every((risk) => risk.classes.every((name) => terms.tolerate.includes(name)));
      outcomes.add(passes);
      expect(obstaclesOf(run, terms).length === 0).toBe(passes);
    }),
    SEEDED,
  );
  expect(outcomes.size).toBe(2);
});

it("passes none of these under the widest setting", () => {
  const bars = fc.constantFrom(
    { isVerified: false },
    { passedChecks: 0 },
    { personsSentences: ["A change of schema."] },
    { unsandboxed: true },
    { unsettledEffects: 1 },
    { lines: null },
    { risks: [{ text: "A risk that nobody has classed.", classes: [] }] },
  );
  fc.assert(
    fc.property(cases, bars, (run, bar) => {
      expect(obstaclesOf(run, WIDEST)).toEqual([]);
      expect(obstaclesOf({ ...run, ...bar }, WIDEST)).toHaveLength(1);
    }),
    SEEDED,
  );
});

it("has accepted its share, rounded down, after every run", () => {
  for (let share = 1; share <= 100; share++) {
    const counts = { eligible: 0, accepted: 0 };
    const misses = [];
    while (counts.eligible < 300) {
      counts.accepted += Number(shareHasRoom(share, counts));
      counts.eligible += 1;
      if (counts.accepted !== Math.floor((counts.eligible * share) / 100)) misses.push({ share, ...counts });
    }
    expect(misses).toEqual([]);
  }
});

it("counts the lines of hunks alone, a long one as several, and no binary file", () => {
  const patch = (...lines) => Buffer.from(["diff --git a/x b/x", "--- a/x", "+++ b/x", ...lines].join("\n"));
  expect(changedLines(patch("@@ -1,2 +1,2 @@", " same", "--- a comment", "+++ more", "+", "\\ No newline"))).toBe(3);
  expect(changedLines(patch("@@ -0,0 +1 @@", `+${"x".repeat(1001)}`))).toBe(3);
  expect(changedLines(patch("GIT binary patch", "literal 3"))).toBeNull();
});

it("does not let a file's name make one risk pass for another", () => {
  const path = "The agent read untrusted content, x.test.js";
  const judgeEdits = [{ path, what: "a test", held: "in_scope" }];
  const run = { base: { notes: [] }, recovery: {}, tree: "t", verifications: [{ tree: "t", judgeEdits }] };
  const risk = `${path} was changed, and is a test. The scope names it, so only the changed version was used.`;
  expect(classesOf(run, risk)).toContain("checks_changed");
  expect(classesOf(run, `The agent reported a call that it never asked about: ${risk}`)).toEqual([]);
});
