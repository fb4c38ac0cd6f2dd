import { z } from "zod";
import { count, flag, list, optional, path, QUANTITY, text } from "@/server/contract/fields";
import { quote } from "@/server/contract/findings";
import { readExpiryMs, readMinutes, readUsd, readWaitMs, readWholeNumber } from "@/server/contract/quantities";
import { Refusal, scalar } from "@/server/contract/scalar";
import { inlineData } from "@/server/contract/shapes";
import { writtenSchema } from "@/server/contract/written";
import { writtenParametersSchema } from "@/server/contract/written-parameters";
import { ACTIONS } from "./actions";
import { DEFAULT_MAX_ITEMS, DEFAULT_PARALLEL, MAX_ITEMS, MAX_LOOPS } from "./definition";

const NAME = /^[a-z0-9][\w-]{0,63}$/i;

export function readName(name: string): string | Refusal {
  if (NAME.test(name) && !(name in {})) return name;
  return new Refusal(`${quote(name)} cannot be a name. Use up to 64 letters, digits, "_" and "-".`);
}

const upTo = (most: number): z.ZodType<number, string> =>
  scalar((value) => readWholeNumber(value, most) || new Refusal(`0 would do nothing. Give 1 to ${most}.`), {
    type: "integer",
    minimum: 1,
    maximum: most,
  });

const gate = z.strictObject({
  ask: text.describe("The question."),
  expires: optional(scalar(readExpiryMs, QUANTITY), "How long it waits for an answer. Default: 14d."),
  not_author: optional(flag, "Whoever started the workflow may not approve."),
});

const loop = z.strictObject({
  to: text.describe("The stage to go back to: this one, or one that it needs."),
  max: optional(upTo(MAX_LOOPS), "How often at most. Required."),
  when: optional(text, "A CEL condition. Default: this stage failed."),
  reason: optional(text, "A CEL text for the agent of `to`. Default: why this stage failed."),
});

export const writtenStageSchema = z.strictObject({
  contract: optional(z.union([text, inlineData]), "A file, the name of a saved contract, or the contract itself."),
  gate: optional(z.union([text, gate]), "A question that a person must approve."),
  deliver: optional(ACTIONS.deliver.options, "Deliver the change so far."),
  revert: optional(ACTIONS.revert.options, "Propose to take a delivered change back."),
  open_issue: optional(ACTIONS.open_issue.options, "Open an issue on a forge."),
  comment: optional(ACTIONS.comment.options, "Comment on an issue or a pull request."),
  needs: optional(list(text), "The stages that come first. It starts from their files, merged."),
  when: optional(text, "A CEL condition. When it is false, the stage is skipped."),
  with: optional(z.record(scalar(readName), text), "A CEL expression for each parameter of the stage."),
  wait: optional(scalar(readWaitMs, QUANTITY), "How long to wait before it starts, up to 7d."),
  loop: optional(loop, "When to send the work back to an earlier stage."),
  outputs: optional(writtenParametersSchema, "Typed values that the agent must give, declared as parameters are."),
  artifacts: optional(list(path), "Files that later stages can read, and that are no part of the result."),
  allow_unverified: optional(flag, "Go on even if the stage ends `unverified`."),
  checks_only: optional(flag, "Run the contract's checks on the whole change so far, with no agent."),
  from: optional(text, "For `checks_only`: the `deliver` stage whose commit is checked."),
  for_each: optional(text, "A CEL list. The contract runs once for each `item`."),
  max_items: optional(upTo(MAX_ITEMS), `A longer list fails the stage. Default: ${DEFAULT_MAX_ITEMS}.`),
  parallel: optional(upTo(MAX_ITEMS), `How many items run at once. Default: ${DEFAULT_PARALLEL}.`),
});
export type WrittenStage = z.output<typeof writtenStageSchema>;

/** Keys of a contract that a workflow has too, for its own run. */
export const SHARED_KEYS: string[] = ["objective", "kind", "parameters", "workspace"];

/** A workflow as people write it. */
export const writtenWorkflowSchema = z.strictObject({
  workflow: optional(text, "The workflow's name. Required."),
  kind: writtenSchema.shape.kind,
  objective: optional(text, "What the whole achieves."),
  parameters: optional(writtenParametersSchema, "Typed [values](parameters.md) that it is started with."),
  workspace: optional(
    z.strictObject({
      source: optional(text, "A folder, relative to this file, or a git URL. Default: the one that the stages name."),
      ref: optional(text, "The branch, tag or commit to start from."),
    }),
    "What the first stages start from.",
  ),
  budget: optional(
    z.strictObject({
      usd: optional(scalar(readUsd, QUANTITY), "What all models may cost together. Default: no limit."),
      minutes: optional(scalar(readMinutes, QUANTITY), "Working time. Stages side by side use the same minutes."),
      turns: optional(count, "Replies of all agents together. Default: no limit."),
    }),
    "Limits over all stages, beside each contract's own.",
  ),
  stages: optional(z.record(scalar(readName), writtenStageSchema), "The stages, by name. Required."),
});
