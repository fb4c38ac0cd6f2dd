import { BelayError } from "@/server/base/errors";
import { checkParameters, declaredAmong, type Parameters, type ParameterValues } from "@/server/contract/parameters";
import type { Journal } from "@/server/journal/journal";
import { creationOf } from "@/server/journal/read";
import type { Admission } from "@/server/secrets/admit";

/** The values to journal. Undefined when none is declared. */
export function admitParameters(
  declared: Parameters | undefined,
  given: Record<string, unknown> | undefined,
  refuseSecretsIn: Admission["refuseSecretsIn"],
): ParameterValues | undefined {
  // Before they are checked, since a problem quotes the value.
  refuseSecretsIn("A parameter", given);
  const checked = checkParameters(declared, given);
  if (checked.ok) return declared && checked.values;
  throw new BelayError("bad_input", checked.problems.map(({ message }) => message).join("\n"));
}

/** For a start whose idempotency key has been used. `"3"` and `3` are the same number. */
export async function requireSameParameters(
  journal: Journal,
  runId: string,
  given: Record<string, unknown> | undefined,
  inherited: ParameterValues | undefined,
): Promise<void> {
  const created = await creationOf(journal, runId);
  const declared = created.contract.parameters;
  const checked = checkParameters(declared, { ...declaredAmong(declared, inherited), ...given });
  if (checked.ok && JSON.stringify(checked.values) === JSON.stringify(created.parameters ?? {})) return;
  throw new BelayError(
    "conflict",
    `This idempotencyKey already started ${runId} with other parameters. Use a new key.`,
  );
}
