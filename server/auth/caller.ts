import { userInfo } from "node:os";
import type { Database } from "@/server/database/connect";
import type { Actor } from "@/server/run/records";

/** Who is asking, and whose runs they may see. */
export interface Caller {
  organisationId: string;
  actor: Actor;
}

/** The organisation and project that every installation starts with. */
export const HOME_ORGANISATION = "org_default";
const HOME_PROJECT = "prj_default";

export async function ensureHomeOrganisation({ pool }: Database): Promise<void> {
  await pool.query(
    `WITH organisation AS (INSERT INTO organisations (id, name) VALUES ($1, 'Default') ON CONFLICT DO NOTHING)
     INSERT INTO projects (id, organisation_id, name) VALUES ($2, $1, 'Default') ON CONFLICT DO NOTHING`,
    [HOME_ORGANISATION, HOME_PROJECT],
  );
}

export async function defaultProjectOf({ prisma }: Database, { organisationId }: Caller): Promise<string> {
  const project = await prisma.project.findFirstOrThrow({ where: { organisationId }, orderBy: { createdAt: "asc" } });
  return project.id;
}

/** Whoever can read BELAY_HOME, or knows DATABASE_URL, already holds everything, and so needs no sign-in. */
export function operator(): Caller {
  return { organisationId: HOME_ORGANISATION, actor: { kind: "operator", id: "operator", name: operatorName() } };
}

function operatorName(): string {
  try {
    return `${userInfo().username} (command line)`;
  } catch {
    // A container may run under an id that has no name.
    return "the operator";
  }
}
