import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { Database } from "@/server/database/connect";
import { Prisma, type PrismaClient } from "@/server/database/generated/client";
import type { Caller } from "./caller";

type Scope = Pick<Caller, "organisationId" | "projectId">;
type Where = Record<string, unknown>;

/** Rows that name only their run. Events and envelopes are read by a run's id, once that run has been found. */
const OWNED_BY_RUN = new Set(["Approval", "Effect"]);
const TAKES_NO_WHERE = new Set(["create", "createMany", "createManyAndReturn"]);

const clients = new WeakMap<PrismaClient, Map<string, PrismaClient>>();
const wholes = new WeakMap<PrismaClient, PrismaClient>();

/**
 * The database as one caller sees it. Every Prisma query on a table that has `organisationId`, and on approvals and
 * effects, is held to the caller's organisation, and to the project of a token that has one. SQL is passed as it is.
 */
export function scopedTo(database: Database, { organisationId, projectId }: Scope): Database {
  const { prisma } = unscoped(database);
  const known = clients.get(prisma) ?? new Map<string, PrismaClient>();
  const key = `${organisationId} ${projectId ?? ""}`;
  const scoped = known.get(key) ?? extend(prisma, { organisationId, projectId });
  clients.set(prisma, known.set(key, scoped));
  wholes.set(scoped, prisma);
  return { ...database, prisma: scoped };
}

/** For the few questions that span organisations, such as which ones a person belongs to. */
export function unscoped(database: Database): Database {
  return { ...database, prisma: wholes.get(database.prisma) ?? database.prisma };
}

/** Another organisation's run looks like none at all. Gives the id of the run's project. */
export async function requireRunIn({ pool }: Database, scope: Scope, runId: string): Promise<string> {
  const { rows } = await pool.query<{ project_id: string }>({
    name: "run-in-scope",
    text: "SELECT project_id FROM runs WHERE id = $1 AND organisation_id = $2 AND project_id = coalesce($3, project_id)",
    values: [runId, scope.organisationId, scope.projectId ?? null],
  });
  if (rows[0]) return rows[0].project_id;
  throw noSuchRun(runId);
}

export function noSuchRun(runId: string): BelayError {
  return new BelayError("not_found", `There is no run "${oneLine(runId)}". "belay runs" lists them.`);
}

function extend(prisma: PrismaClient, scope: Scope): PrismaClient {
  const extended = prisma.$extends({
    query: {
      $allModels: {
        $allOperations({ model, operation, args, query }) {
          if (TAKES_NO_WHERE.has(operation)) return query(args);
          const { where } = args as { where?: Where };
          return query({ ...args, where: narrowed(model, where ?? {}, scope) } as typeof args);
        },
      },
    },
  });
  // The extension adds no method and changes no result.
  return extended as unknown as PrismaClient;
}

function narrowed(model: string, where: Where, scope: Scope): Where {
  if (OWNED_BY_RUN.has(model)) return { ...where, run: narrowed("Run", (where.run ?? {}) as Where, scope) };
  const fields = (Prisma as unknown as Record<string, object>)[`${model}ScalarFieldEnum`] ?? {};
  const { organisationId, projectId } = scope;
  const conditions = [
    "organisationId" in fields && { organisationId },
    projectId !== undefined && "projectId" in fields && { projectId },
    projectId !== undefined && model === "Project" && { id: projectId },
  ].filter(Boolean);
  return conditions.length === 0 ? where : { ...where, AND: [...[where.AND ?? []].flat(), ...conditions] };
}
