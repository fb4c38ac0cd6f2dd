import { initTRPC, TRPCError } from "@trpc/server";
import { z } from "zod";
import type { Caller } from "@/server/auth/caller";
import { projectOf } from "@/server/auth/projects";
import type { Requirement } from "@/server/auth/rights";
import { requireRunIn, unscoped } from "@/server/auth/scope";
import { audit } from "@/server/database/audit";
import { admitted, type Asking } from "./admitted";
import { faultMessage, knownRefusal } from "./faults";
import { id } from "./inputs";
import { withoutTypedSecrets } from "./typed-text";

/** There is no context without a caller, so no procedure can forget to ask for one. */
export interface Context extends Asking {
  /** Told why a procedure refused, before any answer is sent. */
  onRefusal?(error: TRPCError): void;
}

export interface Meta extends Requirement {
  /** For a mutation that changes nothing. A read-only token may call it, and the audit log leaves it out. */
  changesNothing?: true;
  /** For a mutation that a page sends by itself, again and again, such as a heartbeat. */
  unaudited?: true;
  /** One sentence for the API reference. */
  summary?: string;
}

const trpc = initTRPC
  .context<Context>()
  .meta<Meta>()
  .create({
    // Off, so that no stack trace is ever sent.
    isDev: false,
    errorFormatter: ({ shape, error, ctx }) => ({ ...shape, message: messageFor(ctx?.caller, error) }),
    // The pings keep an idle stream open through proxies.
    sse: { ping: { enabled: true, intervalMs: 5000 }, client: { reconnectAfterInactivityMs: 20_000 } },
  });

function messageFor(caller: Caller | undefined, error: TRPCError): string {
  if (error.code === "BAD_REQUEST" && error.cause instanceof z.ZodError) return describeInput(error.cause);
  // The log is the operator's own, and a command that works alone keeps none.
  if (error.code !== "INTERNAL_SERVER_ERROR" || caller?.actor.kind === "operator") return error.message;
  // A stream that fails after it has begun has passed no middleware.
  return knownRefusal(error.cause)?.message ?? faultMessage(error);
}

function describeInput({ issues }: z.ZodError): string {
  return issues.map(({ path, message }) => `${path.join(".") || "input"}: ${message}`).join("; ");
}

export const router = trpc.router;

/** Gives each known failure its HTTP status. */
const explained = trpc.procedure.use(async ({ ctx, next }) => {
  const result = await next();
  if (result.ok) return result;
  const { cause } = result.error;
  const known = knownRefusal(cause);
  const error = known ? new TRPCError({ ...known, cause }) : result.error;
  ctx.onRefusal?.(error);
  throw error;
});

/** Checks the caller's rights, holds every query to what is theirs, and sees that a change is audited. */
const guarded = explained.use(async ({ ctx, meta = {}, path, type, getRawInput, next }) => {
  const changes = type === "mutation" && !meta.changesNothing;
  const asking = admitted(ctx, path, { ...meta, changes });
  const { database } = asking.journal;
  const runId = runIdIn(await getRawInput());
  const projectId = runId && (await requireRunIn(database, ctx.caller, runId));
  if (database.action) database.action.projectId ??= projectId;
  const result = await next({ ctx: asking });
  // What stored nothing, such as a trial of a contract, had no transaction to write its entry in.
  if (result.ok && database.action?.isWritten === false && !meta.unaudited) {
    await audit(database, database.pool, { target: runId });
  }
  return result;
});

/** Also keeps secrets out of what people type. */
export const procedure = guarded.use(({ ctx, type, getRawInput, next }) => {
  const asking = { ...ctx, database: unscoped(ctx.journal.database) };
  // Clients in many languages write no input as null, and must go on working when a procedure gains optional fields.
  const given = async (): Promise<unknown> => (await getRawInput()) ?? undefined;
  const redacted = async (): Promise<unknown> => withoutTypedSecrets(asking, await given());
  return next({ getRawInput: type === "mutation" ? redacted : given });
});

/** A malformed one is left for the procedure's own schema to explain. */
export function runIdIn(input: unknown): string | undefined {
  return id.safeParse((input as { runId?: unknown } | null | undefined)?.runId).data;
}

/** For what belongs to a project. It takes an optional `project`, a name or an id, and gives `ctx.projectId`. */
export const projectProcedure = procedure
  .meta({ reach: "project" })
  .input(z.object({ project: id.trim().optional() }).optional())
  .use(async ({ ctx, input, next }) => {
    const { database } = ctx.journal;
    const projectId = await projectOf(database, ctx.caller, input?.project);
    if (database.action) database.action.projectId = projectId;
    return next({ ctx: { projectId } });
  });

export type ProjectContext = Context & { projectId: string };
