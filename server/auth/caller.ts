import { userInfo } from "node:os";
import type { Role } from "@/server/base/roles";
import type { Database } from "@/server/database/connect";
import type { Actor } from "@/server/run/records";

/** Who is asking, and whose runs they may see. */
export interface Caller {
  organisationId: string;
  actor: Actor;
  role: Role;
  /** For a token that is held to one project. */
  projectId?: string | undefined;
  /** For a token that may change nothing. */
  readOnly?: boolean;
  /** For a person: the sign-in that they came with. */
  sessionId?: string;
  /** Where the request came from. */
  address?: string | undefined;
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

export async function defaultProjectOf({ prisma }: Database, { organisationId, projectId }: Caller): Promise<string> {
  if (projectId !== undefined) return projectId;
  const project = await prisma.project.findFirstOrThrow({ where: { organisationId }, orderBy: { createdAt: "asc" } });
  return project.id;
}

/** Whoever can read BELAY_HOME, or knows DATABASE_URL, already holds everything, and so needs no sign-in. */
export function operator(): Caller {
  const actor: Actor = { kind: "operator", id: "operator", name: operatorName() };
  return { organisationId: HOME_ORGANISATION, actor, role: "owner" };
}

function operatorName(): string {
  try {
    return `${userInfo().username} (command line)`;
  } catch {
    // A container may run under an id that has no name.
    return "the operator";
  }
}
