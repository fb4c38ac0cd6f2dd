import { z } from "zod";
import type { Check, Contract } from "@/server/contract/contract";

/** What Belay saw when it ran a `test_first` check on a checkpoint with only test changes. */
export const redSchema = z.object({
  check: z.string(),
  /** Its command. A fork may give the name to another. */
  run: z.string(),
  tree: z.string(),
  isRed: z.boolean(),
  /** The named tests that failed. A red with none failed as a whole, as when a test file does not load. */
  tests: z.array(z.string()),
  /** The test files that differed from the base's. */
  files: z.array(z.string()),
  /** Other files that had changed. They were put back for a red. While they were not, nothing was run. */
  changedBefore: z.array(z.string()),
  /** The ancestor of this fork that saw it. */
  seenBy: z.string().optional(),
});
export type Red = z.infer<typeof redSchema>;

export function testFirstChecks({ acceptance }: Contract): Check[] {
  return acceptance.checks.filter(({ testFirst }) => testFirst);
}

/** Oldest first, red or not. */
export function triesAt(reds: Red[], { name, run }: Check): Red[] {
  return reds.filter((red) => red.check === name && red.run === run);
}

export function describeRed({ check, isRed, tests, changedBefore }: Red): string {
  if (!isRed)
    return `The check "${check}" was not ${changedBefore.length > 0 ? "run: more than tests had changed" : "red"}`;
  const [first] = tests;
  const more = tests.length > 1 ? ` and ${tests.length - 1} more` : "";
  return `The check "${check}" was seen red${first === undefined ? ", with no named test" : `: ${first}${more}`}`;
}
