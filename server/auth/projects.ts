import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { oneLine } from "@/server/base/visible";
import { audited } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import { defaultProjectOf, type Caller } from "./caller";

const MAX_PROJECTS = 200;

/** The id of the caller's project with this id or name, in any letter case. With neither, the default project's. */
export async function projectOf(database: Database, caller: Caller, given: string | undefined): Promise<string> {
  if (given === undefined) return defaultProjectOf(database, caller);
  const { rows } = await database.pool.query<{ id: string }>(
    "SELECT id FROM projects WHERE organisation_id = $1 AND lower($2) IN (id, lower(name)) AND id = coalesce($3, id)",
    [caller.organisationId, given, caller.projectId ?? null],
  );
  if (rows[0]) return rows[0].id;
  throw new BelayError("not_found", `There is no project "${oneLine(given)}". "belay project list" lists them.`);
}

export function createProject(database: Database, { organisationId }: Caller, name: string): Promise<string> {
  return audited(
    database,
    (target) => ({ target, name }),
    async (tx) => {
      await tx.$executeRaw`SELECT 1 FROM organisations WHERE id = ${organisationId} FOR NO KEY UPDATE`;
      const others = await tx.project.findMany({ where: { organisationId }, select: { name: true } });
      const same = others.find((other) => other.name.toLowerCase() === name.toLowerCase());
      if (same) throw new BelayError("conflict", `There is already a project "${same.name}". Choose another name.`);
      if (others.length >= MAX_PROJECTS) {
        throw new BelayError("conflict", `An organisation can have ${MAX_PROJECTS} projects. Use one that exists.`);
      }
      return (await tx.project.create({ data: { id: newId("prj"), organisationId, name } })).id;
    },
  );
}
