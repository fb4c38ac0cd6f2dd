import { z } from "zod";
import { oneLine } from "@/server/base/visible";
import type { ParameterValues } from "@/server/contract/parameters";

/** Among a run's untrusted sources when a parameter holds free text. */
export const PARAMETERS_SOURCE = "its parameters";

/** On the shelf, for the agent and for checks. */
export const PARAMETERS_FILE = "parameters.json";

/** What started a run, when a trigger did. Only Belay sets it, so delivery may rely on it. */
export const originSchema = z.object({
  /** `hand` is "fire now". */
  kind: z.enum(["schedule", "webhook", "forge", "hand"]),
  triggerId: z.string(),
  /** The trigger's name. */
  trigger: z.string(),
  firingId: z.string(),
  /** Such as "issue #7 was labelled belay". */
  cause: z.string(),
  /** The name of the project's connection. */
  forge: z.string().optional(),
  issue: z.number().optional(),
  pullRequest: z.number().optional(),
  /** Always http or https. */
  url: z.string().optional(),
  /** A login on the forge, or the name of who fired it by hand. */
  sender: z.string().optional(),
  /** The trigger has `unless_passing`, so a verified run that changes nothing needs no person. */
  quiet: z.literal(true).optional(),
});
export type Origin = z.infer<typeof originSchema>;

export function describeOrigin({ trigger, cause, sender }: Origin): string {
  return oneLine(`the trigger ${trigger}: ${cause}${sender ? `, by ${sender}` : ""}`);
}

export function parametersJson(values: ParameterValues): string {
  return `${JSON.stringify(values, null, 2)}\n`;
}
