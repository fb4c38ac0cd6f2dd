import type { Check } from "@/server/contract/contract";
import { listed } from "@/server/receipt/not-verified";
import { endingOf, succeeded } from "@/server/run/stops";
import { triesAt, type Red } from "@/server/run/test-first";
import { pathsOf } from "@/server/run/values";
import { removeFolder } from "@/server/workspace/folders";
import { CannotRun } from "./cannot-run";
import { withTestsOf } from "./fails-before";
import { guardOf } from "./guard";
import { testRole } from "./judges/test-names";
import type { Lab } from "./lab";
import { compareTests, isNamed } from "./reports/compare";
import type { TestReport } from "./reports/report";
import { rigsOf, type Rigs } from "./rig";
import { runOn } from "./run-on";
import type { Weighed } from "./weigh";

const MAX_RED_TESTS = 200;

interface Seen {
  tests: string[];
  /** Absent when it is red. */
  whyNot?: string | undefined;
  output: string;
}

export type SeenRed =
  { ok: true; tries: (Omit<Seen, "tests"> & { red: Red })[] } | { ok: false; error: string; reds: Red[] };

/** Runs the checks on the run's tree as a verification would, if nothing but tests differs from the base. */
export async function seeRed(lab: Lab, checks: Check[]): Promise<SeenRed> {
  const { base, tree, reds } = lab.recorder.run;
  try {
    const changes = await lab.store.changes(base.tree, tree);
    const guard = await guardOf(lab, changes);
    const files = guard.touchedTests;
    const others = pathsOf(changes).filter((path) => !files.includes(path));
    if (others.length > 0) {
      const changedBefore = others.slice(0, MAX_RED_TESTS);
      return {
        ok: false,
        error: `Nothing was run, because these changed files are not tests: ${listed(others)}. Put them back and call confirm_red again, or the run cannot be verified.`,
        // It counts as a try, or the file tools could neither put those files back nor go on.
        reds: checks.map(({ name, run }) => ({
          check: name,
          run,
          tree,
          isRed: false,
          tests: [],
          files,
          changedBefore,
        })),
      };
    }
    const rigs = rigsOf(lab, guard);
    const tries = [];
    for (const check of checks) {
      const { tests, ...seen } = await runForRed(rigs, check);
      const isRed = seen.whyNot === undefined;
      const isFirst = isRed && !triesAt(reds, check).some((red) => red.isRed);
      const changedBefore = isFirst ? await changedEarlier(lab, files) : [];
      tries.push({ ...seen, red: { check: check.name, run: check.run, tree, isRed, tests, files, changedBefore } });
    }
    return { ok: true, tries };
  } finally {
    await removeFolder(lab.folder);
  }
}

async function runForRed(rigs: Rigs, check: Check): Promise<Seen> {
  try {
    const { outcome, report } = await runOn(rigs, rigs.delivered, check);
    const { output } = outcome;
    if (outcome.exitCode === null) return { tests: [], output, whyNot: `It ${endingOf(outcome)}.` };
    const failed = report?.cases.filter(({ status }) => status === "failed") ?? [];
    const fresh = failed.filter((test) => test.wholeFile || !check.knownFailures.some((name) => isNamed(test, name)));
    if (fresh.length === 0 && failed.length > 0) return { tests: [], output, whyNot: "Only known failures fail." };
    if (fresh.length === 0 && succeeded(outcome)) return { tests: [], output, whyNot: "It passes with no fix." };
    const named = fresh.filter(({ wholeFile }) => !wholeFile);
    return { tests: named.slice(0, MAX_RED_TESTS).map(({ name }) => name), output };
  } catch (error) {
    rigs.lab.signal.throwIfAborted();
    if (error instanceof CannotRun) return { tests: [], output: error.outcome?.output ?? "", whyNot: error.message };
    throw error;
  }
}

async function changedEarlier({ store, recorder: { run } }: Lab, tests: string[]): Promise<string[]> {
  const paths = new Set<string>();
  for (const tree of new Set(run.checkpoints.map((checkpoint) => checkpoint.tree)))
    for (const path of pathsOf(await store.changes(run.base.tree, tree))) paths.add(path);
  return [...paths].filter((path) => !tests.includes(path) && !testRole(path));
}

/** For a check that passes on the result: whether the very tests that were seen red, before the fix, are green. */
export async function proveTestFirst(rigs: Rigs, check: Check, now: TestReport | undefined): Promise<Weighed> {
  const { store, recorder } = rigs.lab;
  const { base, tree, reds, attested } = recorder.run;
  const none = (reason: string): Weighed => ({ status: "no_evidence", reason: `test_first: it passes, but ${reason}` });
  const tries = triesAt(reds, check);
  const seen = tries.filter(({ isRed }) => isRed);
  const [first, red] = [seen.at(0), seen.at(-1)];
  if (!first || !red) {
    const tooSoon = tries.at(-1)?.changedBefore ?? [];
    if (tooSoon.length > 0)
      return none(`these files had changed when Belay was asked to see it red: ${listed(tooSoon)}.`);
    if (tries.length > 0) return none("it was not red when Belay ran it before the fix.");
    return none(
      attested ? "Belay did not watch this work being done." : "Belay was never asked to see it red before the fix.",
    );
  }
  const changed = pathsOf(await store.changes(base.tree, tree));
  const early = first.changedBefore.filter((path) => changed.includes(path));
  if (early.length > 0) return none(`these files were changed before a test was seen red: ${listed(early)}.`);
  const gone = red.files.filter((path) => !changed.includes(path));
  if (gone.length > 0 && red.tests.length === 0) return none(`what made it red is not in the result: ${listed(gone)}.`);

  // A name proves little if the test behind it has been rewritten, so the files run again as they were when red.
  const sinceRed = pathsOf(await store.changes(red.tree, tree));
  const edited = sinceRed.filter((path) => red.files.includes(path) || rigs.guard.touchedTests.includes(path));
  const asWritten = edited.length > 0 ? await withTestsOf(rigs, rigs.delivered, check, red.tree, edited) : undefined;
  const green = nowGreen(nowGreen(red.tests, now), asWritten ? asWritten.report : now);
  if (red.tests.length > 0 ? green.length === 0 : asWritten?.passed === false) {
    const what = red.tests.length > 0 ? listed(red.tests) : listed(edited);
    return none(`no test that was seen red is in the result and passes as it was written then: ${what}.`);
  }
  if (edited.length === sinceRed.length) return none("no fix came after it was seen red, so it is flaky.");

  const on = red.files.length > 0 ? `with only ${listed(red.files)} changed` : "with no file changed";
  const what = green.length > 0 ? listed(green) : "the check as a whole";
  return {
    status: "passed",
    findings: [`Test first: seen red before the fix (tree ${red.tree.slice(0, 12)}, ${on}) and green now: ${what}.`],
    risks: [
      ...(green.length > 0 ? [] : ["when it was red it named no failing test, so it may only have failed to load."]),
      ...(first.tree === red.tree
        ? []
        : ["its tests were changed and shown red again, perhaps after a fix was tried."]),
      ...(red.seenBy ? [`it was seen red in ${red.seenBy}. No new test had to fail for what this run added.`] : []),
    ],
  };
}

function nowGreen(red: string[], report: TestReport | undefined): string[] {
  const before = red.map((name) => ({ name, status: "failed" as const }));
  return compareTests(before, report?.cases ?? []).fixed.map(({ name }) => name);
}
