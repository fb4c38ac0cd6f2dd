import { z } from "zod";
import { agentSchema, candidateSchema } from "./agent";
import { declaredCheckSchema } from "./declared";
import { deliverSchema } from "./deliver";
import type { Problem } from "./findings";
import { limitsSchema } from "./limits";
import { parametersSchema } from "./parameters";
import { ruleSchema } from "./rules";
import { STAGES } from "./stages";
import { contractToolsSchema } from "./tools";

const serviceSchema = z.object({ name: z.string(), run: z.string(), ready: z.string().optional() });
export type Service = z.infer<typeof serviceSchema>;

/** How an isolated check reaches the program, which runs in another sandbox. */
const isolationSchema = z.object({
  start: z.string().optional(),
  ready: z.string().optional(),
  ports: z.array(z.number()),
});
export type Isolation = z.infer<typeof isolationSchema>;

const checkSchema = z.object({
  name: z.string(),
  run: z.string(),
  stage: z.enum(STAGES),
  /** `tap` for standard output, or a path or glob of JUnit, TAP or CTRF files. */
  report: z.string().optional(),
  timeoutMs: z.number(),
  /** What a build leaves behind is kept for the checks after it. */
  build: z.boolean(),
  failsBefore: z.boolean(),
  /** Belay must see one of its tests red before the fix. */
  testFirst: z.literal(true).optional(),
  knownFailures: z.array(z.string()),
  /** From a path in the verifier's copy to its source, as the contract wrote it. */
  hidden: z.record(z.string(), z.string()),
  /** How often a failed check runs again, to tell a flake from a failure. */
  reruns: z.number(),
  canaries: z.boolean(),
  isolated: isolationSchema.optional(),
  /** Paths or globs of files that it leaves, to keep with the run. */
  artifacts: z.array(z.string()),
});
export type Check = z.infer<typeof checkSchema>;

export const budgetSchema = z.object({
  attempts: z.number(),
  turns: z.number(),
  minutes: z.number(),
  usd: z.number().optional(),
  stalledAttempts: z.number().optional(),
  deletedFiles: z.number().optional(),
});
export type Budget = z.infer<typeof budgetSchema>;

/**
 * A contract as the rest of Belay reads it: defaults filled in, and each list sorted into what code can hold and
 * what is a sentence. Journals store this shape, so a new field must be optional or have a default.
 */
export const contractSchema = z.object({
  name: z.string().optional(),
  objective: z.string(),
  kind: z.string().optional(),
  parameters: parametersSchema.optional(),
  workspace: z.object({
    source: z.string().optional(),
    ref: z.string().optional(),
    setup: z.string().optional(),
    network: z.array(z.string()),
    env: z.record(z.string(), z.string()),
    services: z.array(serviceSchema),
    limits: limitsSchema.partial().optional(),
  }),
  /** With no paths, every path is in scope. */
  scope: z.object({ paths: z.array(z.string()), sentences: z.array(z.string()) }),
  constraints: z.object({ protect: z.array(z.string()), sentences: z.array(z.string()) }),
  acceptance: z.object({
    checks: z.array(checkSchema),
    declared: z.array(declaredCheckSchema),
    sentences: z.array(z.string()),
  }),
  approvalRequired: z.object({
    commands: z.array(z.string()),
    paths: z.array(z.string()),
    /** Paths that are put to a person once, on the final diff. */
    pathsOnce: z.array(z.string()),
    plan: z.literal(true).optional(),
    tools: z.array(z.string()),
    sentences: z.array(z.string()),
  }),
  tools: contractToolsSchema,
  policy: z.array(ruleSchema),
  budget: budgetSchema,
  agent: agentSchema,
  /** In place of `agent`: those that each carry out the contract, of which one wins. */
  bestOf: z.array(candidateSchema).optional(),
  deliver: deliverSchema.optional(),
  /** Present when a model rules on the sentences. With no `model`, it is the agent's. */
  judge: z.object({ model: z.string().optional() }).optional(),
});
export type Contract = z.infer<typeof contractSchema>;

/** How a clause is held: by code, by a judge or a person, or by the prompt alone. */
export type Hold = "enforced" | "judged" | "advisory";

export interface Clause {
  section:
    | "objective"
    | "workspace"
    | "scope"
    | "constraints"
    | "acceptance"
    | "approval_required"
    | "tools"
    | "policy"
    | "best_of"
    | "stages"
    | "deliver"
    | "agent"
    | "budget";
  text: string;
  hold: Hold;
  /** One short sentence on how it is held. */
  how: string;
}

export type ParsedContract = { ok: true; contract: Contract; warnings: Problem[] } | { ok: false; problems: Problem[] };
