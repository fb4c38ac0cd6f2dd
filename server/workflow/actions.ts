import { z } from "zod";
import { normaliseDeliver, writtenDeliverMapping } from "@/server/contract/deliver";
import { choice, optional, text } from "@/server/contract/fields";
import type { Parameter, Parameters } from "@/server/contract/parameters";
import type { ActionKind, StageKind } from "./definition";

export interface Action {
  /** The keys under its own key. `stage` among them names the earlier stage that it is about. */
  options: z.ZodObject;
  /** The options as the request carries them. Default: as they were written. */
  normalise?(written: never): Record<string, unknown>;
  /** The kind of stage that `stage` names. Its default is the nearest earlier one. */
  about?: { kind: StageKind; required: boolean };
  /** What `with` can give it. */
  inputs: Parameters;
  /** What its answer may hold. */
  outputs: Parameters;
}

const needed = (type: Parameter["type"]): Parameter => ({ type, required: true });
const maybe = (type: Parameter["type"]): Parameter => ({ type, required: false });
const PULL_REQUEST = { url: maybe("text"), number: maybe("integer"), commit: maybe("text"), branch: maybe("text") };
const forge = optional(text, "A forge connection of the project. Default: the one that the workflow works with.");

/** The stages that the workflow asks something outside the engine to carry out. */
export const ACTIONS: Record<ActionKind, Action> = {
  deliver: {
    options: writtenDeliverMapping.safeExtend({
      stage: optional(text, "The stage whose checks and review vouch for the change. Default: the nearest one."),
    }),
    normalise: normaliseDeliver,
    about: { kind: "contract", required: true },
    inputs: {},
    outputs: { ...PULL_REQUEST, merged: maybe("boolean") },
  },
  revert: {
    options: z.strictObject({ stage: optional(text, "The `deliver` stage to take back. Default: the nearest one.") }),
    about: { kind: "deliver", required: true },
    inputs: { reason: maybe("text") },
    outputs: PULL_REQUEST,
  },
  open_issue: {
    options: z.strictObject({ forge }),
    inputs: { title: needed("text"), body: maybe("text"), labels: maybe("list") },
    outputs: { url: maybe("text"), number: maybe("integer") },
  },
  comment: {
    options: z.strictObject({
      forge,
      on: optional(
        choice(["issue", "pull_request"]),
        "Where it goes. Default: the issue that started the workflow, or else its pull request.",
      ),
    }),
    inputs: { body: needed("text"), number: maybe("integer") },
    outputs: { url: maybe("text") },
  },
};
