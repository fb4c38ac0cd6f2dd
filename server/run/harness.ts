import { z } from "zod";
import { argsSchema } from "@/server/contract/tools";

// What a run knows of its harness version. All that a prompt needs is here, so that it stays a function of the journal.

const scriptToolSchema = z.object({
  name: z.string(),
  description: z.string(),
  input: argsSchema,
  run: z.string(),
  timeoutMs: z.number(),
  outputBytes: z.number(),
});
export type ScriptTool = z.infer<typeof scriptToolSchema>;

const HOOK_TIMES = ["before", "after"] as const;
export type HookTime = (typeof HOOK_TIMES)[number];

const hookSchema = z.object({
  name: z.string(),
  /** Names or globs, as in policy. */
  tools: z.array(z.string()),
  before: z.string().optional(),
  after: z.string().optional(),
  timeoutMs: z.number(),
});
export type Hook = z.infer<typeof hookSchema>;

const subagentSettingsSchema = z.object({
  enabled: z.boolean().optional(),
  instructions: z.string().optional(),
  tools: z.array(z.string()).optional(),
  readOnly: z.boolean().optional(),
  atOnce: z.number().optional(),
  perRun: z.number().optional(),
});
export type SubagentSettings = z.infer<typeof subagentSettingsSchema>;

const namedTextSchema = z.object({ name: z.string(), text: z.string() });

const definitionSchema = z.object({
  systemPrompt: z.string().optional(),
  descriptions: z.array(namedTextSchema),
  tools: z.array(scriptToolSchema),
  hooks: z.array(hookSchema),
  skills: z.array(z.object({ name: z.string(), description: z.string() })),
  subagents: subagentSettingsSchema.optional(),
  memory: z.array(namedTextSchema),
});
/** What a version's files say. */
export type HarnessDefinition = z.infer<typeof definitionSchema>;

export const pinnedHarnessSchema = definitionSchema.extend({ number: z.number(), digest: z.string() });
export type PinnedHarness = z.infer<typeof pinnedHarnessSchema>;

/** What one hook did about one call. */
export const hookRecordSchema = z.object({
  name: z.string(),
  when: z.enum(HOOK_TIMES),
  did: z.enum(["passed", "advised", "refused", "reshaped", "failed"]),
  /** Why it failed. */
  fault: z.string().optional(),
  durationMs: z.number(),
});
export type HookRecord = z.infer<typeof hookRecordSchema>;

export function withFailures(broken: HookRecord[], records: HookRecord[]): HookRecord[] {
  const isNew = ({ name, did }: HookRecord): boolean => did === "failed" && !broken.some((each) => each.name === name);
  return [...broken, ...records.filter(isNew)];
}

/** Stands for Belay's own text in a system prompt or a tool's description. */
export const BUILT_IN_MARK = "{{built_in}}";

/** `written` in place of `own`, which it may quote. */
export function overlaid(written: string | undefined, own: string): string {
  return written === undefined ? own : written.split(BUILT_IN_MARK).join(own);
}

export const SHORT_DIGEST = 8;

/** How receipts and metrics name a harness. `beneath` is the version of Belay's own prompt, or an outside agent. */
export function harnessLabel(pinned: Pick<PinnedHarness, "number" | "digest"> | undefined, beneath: string): string {
  return pinned ? `v${pinned.number}-${pinned.digest.slice(0, SHORT_DIGEST)}+${beneath}` : beneath;
}
