import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { Database } from "@/server/database/connect";
import { digestOf, type HarnessFile, type ManifestEntry } from "@/server/harness/files";
import { readReference, REFERENCE_RULE } from "@/server/harness/reference";
import type { HarnessDefinition, PinnedHarness } from "@/server/run/harness";

/** One project's harness versions. A saved version never changes, and is never removed. */
export interface Harnesses {
  database: Database;
  projectId: string;
}

const CURRENT = "(SELECT version FROM harness_switches WHERE project_id = $1 ORDER BY number DESC LIMIT 1)";

/** The number of the version that a person means. By default it is the current one, and 0 is Belay's own. */
export async function resolveHarness(harnesses: Harnesses, typed?: string | number): Promise<number> {
  return (await pinHarness(harnesses, typed))?.number ?? 0;
}

/** That version as a run pins it. Undefined for version 0. */
export async function pinHarness(
  { database, projectId }: Harnesses,
  typed: string | number = "current",
): Promise<PinnedHarness | undefined> {
  const shown = JSON.stringify(oneLine(String(typed), 80));
  const reference = readReference(typed);
  if (!reference) throw new BelayError("bad_input", `${shown} names no harness version. ${REFERENCE_RULE}`);
  if (reference.kind === "exact" && isBuiltIn(reference)) return undefined;
  const [condition, values] =
    reference.kind === "current"
      ? [`number = ${CURRENT}`, []]
      : ["number = coalesce($2, number) AND starts_with(digest, $3)", [reference.number, reference.digest ?? ""]];
  const { rows } = await database.pool.query<{ number: number; digest: string; definition: string }>(
    `SELECT number, digest, definition FROM harness_versions WHERE project_id = $1 AND ${condition} ORDER BY number LIMIT 1`,
    [projectId, ...values],
  );
  const [row] = rows;
  if (row) return { ...(JSON.parse(row.definition) as HarnessDefinition), number: row.number, digest: row.digest };
  if (reference.kind === "current") return undefined;
  throw new BelayError("not_found", `The project has no harness version ${shown}. "belay harnesses" lists them.`);
}

function isBuiltIn({ number, digest }: { number?: number; digest?: string }): boolean {
  return number === undefined ? digest !== undefined && digestOf([]).startsWith(digest) : number === 0;
}

/** The files of a version that exists, in the order of their paths. */
export async function harnessFiles(
  { database: { prisma }, projectId }: Harnesses,
  number: number,
  wants: (path: string) => boolean = () => true,
): Promise<HarnessFile[]> {
  if (number === 0) return [];
  const { manifest } = await prisma.harnessVersion.findFirstOrThrow({
    where: { projectId, number },
    select: { manifest: true },
  });
  const entries = (JSON.parse(manifest) as ManifestEntry[]).filter(({ path }) => wants(path));
  const rows = await prisma.harnessContent.findMany({
    where: { projectId, digest: { in: entries.map(({ digest }) => digest) } },
  });
  const contents = new Map(rows.map(({ digest, bytes }) => [digest, bytes]));
  return entries.map(({ path, digest, executable }) => {
    const bytes = contents.get(digest);
    if (!bytes) throw new Error(`The database has lost ${path} of harness version ${number}.`);
    return { path, bytes, executable };
  });
}
