import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { audit } from "@/server/database/audit";
import { IS_SAVED_CONTRACT, versionOf } from "./create";
import type { Journal } from "./journal";

export interface ListedContract {
  name: string;
  /** The highest, and so the number of versions. */
  version: number;
  savedAt: string;
  runs: number;
}

export interface ListedVersion {
  version: number;
  digest: string;
  savedAt: string;
  runs: number;
}

export interface SavedContract extends Omit<ListedVersion, "runs"> {
  name: string;
  text: string;
  /** The folder that its relative paths start from, as of its last run or save. */
  directory: string | null;
}

/** Text that is a version already keeps its number, as it does when a run starts. */
export function saveContract(
  { database }: Journal,
  {
    projectId,
    name,
    text,
    directory,
  }: { projectId: string; name: string; text: string; directory?: string | undefined },
): Promise<{ name: string; version: number; isNew: boolean }> {
  return database.prisma.$transaction(async (tx) => {
    await tx.$executeRaw`SELECT 1 FROM projects WHERE id = ${projectId} FOR NO KEY UPDATE`;
    const earlier = await tx.contractVersion.count({ where: { projectId, name } });
    const { id, version } = await versionOf(tx, projectId, name, text);
    if (directory !== undefined) await tx.contractVersion.update({ where: { id }, data: { directory } });
    await audit(database, tx, { target: name, version });
    return { name, version, isNew: version > earlier };
  });
}

/** The most recently changed first. */
export async function listContracts(
  { database }: Journal,
  projectId: string,
  { skip, take }: { skip: number; take: number },
): Promise<ListedContract[]> {
  const { rows } = await database.pool.query<Omit<ListedContract, "savedAt"> & { savedAt: Date }>(
    `SELECT name, version, created_at AS "savedAt",
       (SELECT count(*)::int FROM contract_versions versions JOIN runs ON runs.contract_version_id = versions.id
        WHERE versions.project_id = $1 AND versions.name = page.name) AS runs
     FROM (
       SELECT name, version, created_at FROM contract_versions newest
       WHERE project_id = $1 AND ${IS_SAVED_CONTRACT} AND NOT EXISTS (
         SELECT FROM contract_versions WHERE project_id = $1 AND name = newest.name AND version > newest.version)
       ORDER BY created_at DESC, name OFFSET $2 LIMIT $3
     ) AS page ORDER BY created_at DESC, name`,
    [projectId, skip, take],
  );
  return rows.map((row) => ({ ...row, savedAt: row.savedAt.toISOString() }));
}

/** Newest first. A name that was never saved has none. */
export async function listVersions(
  { database }: Journal,
  projectId: string,
  name: string,
  page: { skip: number; take: number },
): Promise<ListedVersion[]> {
  const rows = await database.prisma.contractVersion.findMany({
    ...page,
    where: { projectId, name },
    orderBy: { version: "desc" },
    select: { version: true, digest: true, createdAt: true, _count: { select: { runs: true } } },
  });
  return rows.map(({ version, digest, createdAt, _count: { runs } }) => ({
    version,
    digest,
    savedAt: createdAt.toISOString(),
    runs,
  }));
}

/** With no `version`, the newest. */
export async function findContract(
  { database }: Journal,
  projectId: string,
  name: string,
  version: number | undefined,
): Promise<SavedContract> {
  const row = await database.prisma.contractVersion.findFirst({
    where: { projectId, name, version },
    orderBy: { version: "desc" },
    include: { runs: { select: { directory: true }, orderBy: { number: "desc" }, take: 1 } },
  });
  if (!row) throw notSaved(name, version);
  const { text, digest, createdAt, runs } = row;
  const directory = runs[0]?.directory ?? row.directory;
  return { name, version: row.version, digest, savedAt: createdAt.toISOString(), text, directory };
}

function notSaved(name: string, version: number | undefined): BelayError {
  const what = `${version === undefined ? "" : `version ${version} of a `}contract named "${oneLine(name, 100)}"`;
  return new BelayError("not_found", `This project has no ${what}. "belay contracts list" shows those that it has.`);
}
