import { childOf } from "./edit";
import type { Parameters } from "./parameters";
import { readYaml } from "./parse";
import { readField } from "./read-tree";
import { normaliseParameters, writtenParametersSchema } from "./written-parameters";

/** The key `parameters` of a valid contract or workflow. */
export function parametersDeclaredIn(text: string): Parameters {
  const node = childOf(readYaml(text).tree ?? undefined, "parameters");
  const value = node && readField(node, writtenParametersSchema, "parameters").value;
  return normaliseParameters(writtenParametersSchema.safeParse(value).data) ?? {};
}
