import { z } from "zod";
import { caseOf, joinNames, type Reading, withDetail } from "./cases";
import { MAX_DEPTH, MAX_ITEMS, requireFewCases, requireShallow, Unreadable } from "./limits";

const STATUSES = {
  passed: "passed",
  failed: "failed",
  skipped: "skipped",
  pending: "skipped",
  other: "skipped",
} as const;

const optionalText = z.string().catch("");
const testSchema = z.object({
  name: z.string(),
  status: z.enum(["passed", "failed", "skipped", "pending", "other"]),
  suite: z.unknown().optional(),
  filePath: optionalText,
  message: optionalText,
  trace: optionalText,
  flaky: z.boolean().catch(false),
  retries: z.number().catch(0),
});
const reportSchema = z.object({
  results: z.object({
    summary: z.object({ failed: z.coerce.number() }).catch({ failed: 0 }),
    tests: z.custom<unknown[]>(Array.isArray),
  }),
});

export function readCtrf(text: string): Reading {
  const report = reportSchema.safeParse(parseJson(text));
  if (!report.success) throw new Unreadable('is JSON but not CTRF: it has no list "results.tests"');
  const { summary, tests } = report.data.results;
  requireFewCases(tests.length);
  const cases = tests.map((entry, index) => {
    const { data: test, error } = testSchema.safeParse(entry);
    if (!test)
      throw new Unreadable(`has no valid "${String(error.issues[0]?.path[0] ?? "name")}" in test ${index + 1}`);
    const suites = [test.suite]
      .flat()
      .slice(0, MAX_DEPTH)
      .filter((each) => typeof each === "string");
    return caseOf(suites.length > 0 ? joinNames(...suites) : test.filePath, {
      name: test.name,
      status: STATUSES[test.status],
      message: withDetail(test.message, test.trace),
      wholeFile: test.name === test.filePath || test.name.includes("Test suite failed to run"),
      flaky: test.flaky || test.retries > 0,
    });
  });
  const hidesFailure = summary.failed > 0 && !cases.some(({ status, flaky }) => status === "failed" || flaky);
  return { cases, flaw: hidesFailure ? "counts failures that none of its test cases shows" : undefined };
}

function parseJson(text: string): unknown {
  requireModestJson(text);
  try {
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof SyntaxError) throw new Unreadable("is cut short or is not valid JSON");
    throw error;
  }
}

/** `JSON.parse` needs about twenty times the size of a text that is all brackets. */
function requireModestJson(text: string): void {
  let depth = 0;
  let containers = 0;
  let quoted = false;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '"') quoted = !quoted;
    else if (quoted) index += character === "\\" ? 1 : 0;
    else if (character === "}" || character === "]") depth -= 1;
    else if (character === "{" || character === "[") {
      requireShallow(++depth);
      if (++containers > MAX_ITEMS) throw new Unreadable(`has more than ${MAX_ITEMS} objects and lists`);
    }
  }
}
