import type { TestCase } from "@/server/run/evidence";
import { SEPARATOR } from "./cases";
import { maskedName } from "./names";

export { isNamed, leafName } from "./names";

/** `missing` holds the base's cases. The other lists hold the cases as they are now. */
export interface TestComparison {
  missing: TestCase[];
  skipped: TestCase[];
  broken: TestCase[];
  stillFailing: TestCase[];
  fixed: TestCase[];
  added: TestCase[];
}

type Status = TestCase["status"];

/** Among tests of one name, those that did not change pair first, so that one fix never reads as a break. */
const PAIRINGS: [base: Status, now: Status, list?: keyof TestComparison][] = [
  ["passed", "passed"],
  ["failed", "failed", "stillFailing"],
  ["skipped", "skipped"],
  ["failed", "passed", "fixed"],
  ["passed", "failed", "broken"],
  ["passed", "skipped", "skipped"],
  ["failed", "skipped", "skipped"],
];

export function compareTests(base: TestCase[], now: TestCase[]): TestComparison {
  const result: TestComparison = { missing: [], skipped: [], broken: [], stillFailing: [], fixed: [], added: [] };
  const exact = pair(base, now, (name) => name, result);
  const masked = pair(exact.base, exact.now, maskedName, result);
  result.added = masked.now;
  const gone = masked.base.filter(
    ({ status, wholeFile }) => status === "passed" || (status === "failed" && !wholeFile),
  );
  if (gone.length > 0) explainAbsences(gone, now, result);
  return result;
}

/** Pairs tests whose keys are equal, and gives back those left on each side. */
function pair(
  base: TestCase[],
  now: TestCase[],
  keyOf: (name: string) => string,
  result: TestComparison,
): { base: TestCase[]; now: TestCase[] } {
  if (base.length === 0 || now.length === 0) return { base, now };
  const waiting: Record<Status, Map<string, number[]>> = { passed: new Map(), failed: new Map(), skipped: new Map() };
  for (let index = base.length - 1; index >= 0; index--) {
    const { name, status } = base[index] as TestCase;
    const key = keyOf(name);
    const indexes = waiting[status].get(key) ?? [];
    indexes.push(index);
    waiting[status].set(key, indexes);
  }
  const paired = new Set<number>();
  let left = now.map((test) => ({ test, key: keyOf(test.name) }));
  for (const [before, after, list] of PAIRINGS) {
    left = left.filter(({ test, key }) => {
      const index = test.status === after ? waiting[before].get(key)?.pop() : undefined;
      if (index === undefined) return true;
      paired.add(index);
      if (list) result[list].push(test);
      return false;
    });
  }
  return { base: base.filter((_, index) => !paired.has(index)), now: left.map(({ test }) => test) };
}

/** A test with no counterpart is missing, unless it now has subtests, or is a file that now has named tests. */
function explainAbsences(gone: TestCase[], now: TestCase[], result: TestComparison): void {
  // A failed suite is a case only while none of its tests fails, so any test in it stands for it. One that passed was a test.
  const failedParents = statusesOfParents(
    now,
    gone.filter(({ status }) => status === "failed"),
  );
  const passedParents = statusesOfParents(
    result.added,
    gone.filter(({ status }) => status === "passed"),
  );
  let replacements = result.added.filter(({ status, wholeFile }) => !wholeFile && status !== "skipped").length;
  for (const test of gone) {
    const parents = test.status === "failed" ? failedParents : passedParents;
    const status = parents.get(test.name);
    parents.delete(test.name);
    if (status) {
      const list = PAIRINGS.find(([before, after]) => before === test.status && after === status)?.[2];
      // A subtest that fails is listed under its own name, and is no old failure.
      if (list && status !== "failed") result[list].push({ name: test.name, status });
    } else if (test.wholeFile && replacements > 0) replacements -= 1;
    else result.missing.push(test);
  }
}

/** For each parent with subtests among `tests`: failed if one failed, or else passed if one passed. */
function statusesOfParents(tests: TestCase[], parents: TestCase[]): Map<string, Status> {
  const names = new Set(parents.map(({ name }) => name));
  const statuses = new Map<string, Status>();
  for (const { name, status } of names.size > 0 ? tests : []) {
    for (let end = name.indexOf(SEPARATOR); end >= 0; end = name.indexOf(SEPARATOR, end + 1)) {
      const parent = name.slice(0, end);
      if (names.has(parent) && (status === "failed" || (statuses.get(parent) ?? "skipped") === "skipped")) {
        statuses.set(parent, status);
      }
    }
  }
  return statuses;
}
