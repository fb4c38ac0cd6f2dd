import { z } from "zod";
import { STAGES } from "@/server/contract/stages";
import { actorSchema } from "./records";
import { commandOutcomeSchema } from "./values";

const testCountsSchema = z.object({ passed: z.number(), failed: z.number(), skipped: z.number() });
export type TestCounts = z.infer<typeof testCountsSchema>;

const testCaseSchema = z.object({
  /** With its suites, outermost first, joined by " > ". */
  name: z.string(),
  status: z.enum(["passed", "failed", "skipped"]),
  /** The failure's text. */
  message: z.string().optional(),
  /** It stands for a whole file or package, as when one fails to load, and is no named test. */
  wholeFile: z.boolean().optional(),
  /** For a runner that reports each assertion, and counts those. */
  assertions: testCountsSchema.optional(),
  /** The runner says that it passed only on a retry. */
  flaky: z.boolean().optional(),
});
export type TestCase = z.infer<typeof testCaseSchema>;

/** A file that a check made. Its bytes are the blob `digest`, and it belongs to the run and the run's author. */
const artifactSchema = z.object({
  name: z.string(),
  mediaType: z.string(),
  digest: z.string(),
  bytes: z.number(),
});
export type Artifact = z.infer<typeof artifactSchema>;

export const checkResultSchema = z.object({
  name: z.string(),
  stage: z.enum(STAGES),
  /** Its command, or what a declared check asks for. */
  run: z.string(),
  /** `no_evidence`: it did not fail, but it proves nothing. `flaky`: it failed, and then passed on the same files. */
  status: z.enum(["passed", "failed", "flaky", "no_evidence"]),
  /** Why it is not `passed`. */
  reason: z.string().optional(),
  /** The agent is told only whether it passed. */
  hidden: z.boolean().optional(),
  outcome: commandOutcomeSchema.optional(),
  tests: testCountsSchema.optional(),
  /** Its tests, failed ones first. When there are too many, an artifact has them all. */
  cases: z.array(testCaseSchema).optional(),
  /** What else it found or established, a line each. */
  findings: z.array(z.string()).optional(),
  /** What makes its result weaker than it sounds. */
  risks: z.array(z.string()).optional(),
  artifacts: z.array(artifactSchema).optional(),
});
export type CheckResult = z.infer<typeof checkResultSchema>;

/** `symlink`: a link that leads out of the workspace. */
export const violationSchema = z.object({ path: z.string(), clause: z.enum(["scope", "protect", "symlink"]) });
export type Violation = z.infer<typeof violationSchema>;

/** A file that defines a check, which the work changed. */
export const judgeEditSchema = z.object({
  path: z.string(),
  /** Such as "an existing test file". */
  what: z.string(),
  /** `both`: the base's version had to pass too. Otherwise, why it did not have to. */
  held: z.enum(["both", "in_scope", "approved", "only_added_to"]),
});
export type JudgeEdit = z.infer<typeof judgeEditSchema>;

export const rulingSchema = z.object({
  section: z.enum(["acceptance", "constraints", "approval_required"]),
  sentence: z.string(),
  /** A sentence of `approval_required` is `triggered` when the work does that thing. It has no bearing on the verdict. */
  decision: z.enum(["holds", "rejected", "triggered", "not_triggered", "undecided"]),
  reason: z.string(),
  /** What a judge pointed at. Belay has found each quote where it is said to be. */
  citations: z.array(
    z.object({ source: z.enum(["file", "diff", "check", "effect"]), name: z.string(), quote: z.string() }),
  ),
  by: z.union([actorSchema, z.object({ kind: z.literal("judge"), name: z.string(), scripted: z.boolean() })]),
});
export type Ruling = z.infer<typeof rulingSchema>;

/** What a check found, and then each of its failed tests, a line each. */
export function detailsOf({ findings = [], cases = [] }: CheckResult): string[] {
  const failed = cases.filter(({ status }) => status === "failed");
  return [...findings, ...failed.map(({ name, message }) => `${name}: ${message ?? "failed"}`)];
}
