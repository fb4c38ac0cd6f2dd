import type { Caller } from "@/server/auth/caller";
import { BelayError } from "@/server/base/errors";
import type { Database } from "@/server/database/connect";
import type { Settings } from "@/server/machine/settings";
import { teach, teachCurrent } from "@/server/secrets/known";
import { redactData } from "@/server/secrets/redaction/data";
import { Redactor } from "@/server/secrets/redaction/redactor";
import { openRunSecrets } from "@/server/secrets/run-secrets";

/** The fields of a mutation in which a person writes freely. They are stored before a worker's vault sees them. */
const TYPED = new Set(["reason", "args", "answer", "note", "detail", "result", "message"]);
/** Deep enough for a list of answers. */
const MAX_DEPTH = 3;

interface Asking {
  settings: Settings;
  database: Database;
  caller: Caller;
}

/** A mutation's input, with no secret in what a person typed. */
export async function withoutTypedSecrets(asking: Asking, input: unknown): Promise<unknown> {
  let hasTyped = false;
  mapTyped(input, () => (hasTyped = true));
  if (!hasTyped) return input;
  const redactor = await redactorFor(asking, (input as { runId?: unknown }).runId);
  return redactor.isEmpty ? input : mapTyped(input, (typed) => redactData(redactor, typed));
}

function mapTyped(input: unknown, change: (typed: unknown) => unknown, depth: number = 1): unknown {
  if (typeof input !== "object" || input === null || depth > MAX_DEPTH) return input;
  if (Array.isArray(input)) return input.map((item) => mapTyped(item, change, depth + 1));
  return Object.fromEntries(
    Object.entries(input).map(([key, value]) => [
      key,
      TYPED.has(key) && value !== undefined ? change(value) : mapTyped(value, change, depth + 1),
    ]),
  );
}

/** An approval or an effect is named without its run, so the secrets of every run that waits count. */
async function redactorFor({ settings, database, caller }: Asking, runId: unknown): Promise<Redactor> {
  const { organisationId } = caller;
  const named = typeof runId === "string" && /^\w+$/.test(runId) ? [{ id: runId }] : [];
  const [projects, runs] = await Promise.all([
    database.prisma.project.findMany({ where: { organisationId }, select: { id: true } }),
    database.prisma.run.findMany({
      where: { organisationId, sealedSecrets: { not: null }, OR: [{ status: { not: "finished" } }, ...named] },
      select: { id: true, projectId: true },
    }),
  ]);
  const redactor = new Redactor();
  for (const { id } of projects) await teachCurrent(redactor, { settings, database, projectId: id });
  for (const { id, projectId } of runs) {
    // A run whose key is lost must not keep people from answering the others. It cannot go on by itself either.
    const given = await openRunSecrets({ settings, database, projectId }, id).catch((error: unknown) => {
      if (error instanceof BelayError) return [];
      throw error;
    });
    teach(redactor, given);
  }
  return redactor;
}
