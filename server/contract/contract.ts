import { z } from "zod";

/** Checks run in this order, cheapest first. */
export const STAGES = ["syntax", "types", "unit", "integration", "semantic"] as const;
export type Stage = (typeof STAGES)[number];

export const checkSchema = z.object({
  name: z.string(),
  run: z.string(),
  stage: z.enum(STAGES),
  report: z.literal("tap").optional(),
  timeoutMs: z.number(),
  /** What a build leaves behind is kept for the checks after it. */
  build: z.boolean(),
});
export type Check = z.infer<typeof checkSchema>;

export const budgetSchema = z.object({
  attempts: z.number(),
  turns: z.number(),
  minutes: z.number(),
  usd: z.number().optional(),
});
export type Budget = z.infer<typeof budgetSchema>;

/**
 * A contract as the rest of Belay reads it: defaults filled in, and each list sorted into what code can hold and
 * what is a sentence. Journals store this shape, so a new field must be optional or have a default.
 */
export const contractSchema = z.object({
  name: z.string().optional(),
  objective: z.string(),
  workspace: z.object({
    source: z.string().optional(),
    ref: z.string().optional(),
    setup: z.string().optional(),
    network: z.array(z.string()),
    env: z.record(z.string(), z.string()),
  }),
  /** With no paths, every path is in scope. */
  scope: z.object({ paths: z.array(z.string()), sentences: z.array(z.string()) }),
  constraints: z.object({ protect: z.array(z.string()), sentences: z.array(z.string()) }),
  acceptance: z.object({ checks: z.array(checkSchema), sentences: z.array(z.string()) }),
  approvalRequired: z.object({
    commands: z.array(z.string()),
    paths: z.array(z.string()),
    tools: z.array(z.string()),
    sentences: z.array(z.string()),
  }),
  budget: budgetSchema,
  agent: z.object({ model: z.string().optional() }),
});
export type Contract = z.infer<typeof contractSchema>;

/** The tools of the built-in agent. */
export const BUILT_IN_TOOLS = [
  "read_file",
  "write_file",
  "edit_file",
  "list_directory",
  "search_files",
  "run_command",
  "remember",
  "finish",
] as const;
export type BuiltInTool = (typeof BUILT_IN_TOOLS)[number];

/** How a clause is held: by code, by a judge or a person, or by the prompt alone. */
export type Hold = "enforced" | "judged" | "advisory";

export interface Clause {
  section: "objective" | "workspace" | "scope" | "constraints" | "acceptance" | "approval_required" | "budget";
  text: string;
  hold: Hold;
  /** One short sentence on how it is held. */
  how: string;
}

/** A fault in a contract's text. Lines and columns count from 1. */
export interface Problem {
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
  message: string;
}

export type ParsedContract =
  | { ok: true; contract: Contract; warnings: Problem[] }
  | { ok: false; problems: Problem[] };
