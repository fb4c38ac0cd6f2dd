import { z } from "zod";
import { parametersSchema } from "@/server/contract/parameters";

export const MAX_STAGES = 50;
export const MAX_LOOPS = 20;
export const MAX_ITEMS = 100;
export const DEFAULT_MAX_ITEMS = 20;
export const DEFAULT_PARALLEL = 4;

export const ACTION_KINDS = ["deliver", "revert", "open_issue", "comment"] as const;
export type ActionKind = (typeof ACTION_KINDS)[number];
export const STAGE_KINDS = ["contract", "gate", ...ACTION_KINDS] as const;
export type StageKind = (typeof STAGE_KINDS)[number];

const common = {
  name: z.string(),
  needs: z.array(z.string()),
  when: z.string().optional(),
  /** A CEL expression for each value that the stage is given. */
  with: z.record(z.string(), z.string()),
  waitMs: z.number().optional(),
  /** `max` counts over the whole run, so that loops inside loops stay bounded by their sum. */
  loop: z
    .object({ to: z.string(), max: z.number(), when: z.string().optional(), reason: z.string().optional() })
    .optional(),
};

const contractSourceSchema = z.discriminatedUnion("from", [
  z.object({ from: z.enum(["file", "saved"]), name: z.string() }),
  z.object({ from: z.literal("inline"), text: z.string() }),
]);
export type ContractSource = z.infer<typeof contractSourceSchema>;

const contractStageSchema = z.object({
  ...common,
  kind: z.literal("contract"),
  contract: contractSourceSchema,
  checksOnly: z.boolean(),
  /** The `deliver` stage whose commit is checked. */
  from: z.string().optional(),
  outputs: parametersSchema,
  artifacts: z.array(z.string()),
  allowUnverified: z.boolean(),
  forEach: z.object({ list: z.string(), maxItems: z.number(), parallel: z.number() }).optional(),
});
export type ContractStage = z.infer<typeof contractStageSchema>;

const gateStageSchema = z.object({
  ...common,
  kind: z.literal("gate"),
  ask: z.string(),
  expiresMs: z.number().optional(),
  notAuthor: z.boolean(),
});

const actionStageSchema = z.object({
  ...common,
  kind: z.enum(ACTION_KINDS),
  /** The earlier stage that it is about. */
  stage: z.string().optional(),
  options: z.record(z.string(), z.unknown()),
});
export type ActionStage = z.infer<typeof actionStageSchema>;

const stageSchema = z.discriminatedUnion("kind", [contractStageSchema, gateStageSchema, actionStageSchema]);
export type Stage = z.infer<typeof stageSchema>;

/** A workflow as the rest of Belay reads it. Journals store this shape, so a new field must be optional. */
export const workflowSchema = z.object({
  name: z.string(),
  objective: z.string(),
  parameters: parametersSchema,
  /** Over all stages. What is absent is not limited. */
  budget: z.object({ usd: z.number().optional(), minutes: z.number().optional(), turns: z.number().optional() }),
  /** In the order in which they were written. */
  stages: z.array(stageSchema),
});
export type Workflow = z.infer<typeof workflowSchema>;

export function isAction(stage: Stage): stage is ActionStage {
  return stage.kind !== "contract" && stage.kind !== "gate";
}

export function stageNamed({ stages }: Pick<Workflow, "stages">, name: string): Stage {
  const stage = stages.find((each) => each.name === name);
  if (!stage) throw new Error(`The workflow has no stage "${name}".`);
  return stage;
}
