import { initTRPC, TRPCError, type TRPC_ERROR_CODE_KEY } from "@trpc/server";
import { z } from "zod";
import type { Caller } from "@/server/auth/caller";
import { projectOf } from "@/server/auth/projects";
import type { Role } from "@/server/auth/roles";
import { BelayError, type ErrorKind } from "@/server/base/errors";
import { DATABASE_AWAY, isOutage } from "@/server/base/outage";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import { id } from "./inputs";
import { withoutTypedSecrets } from "./typed-text";

/** There is no context without a caller, so no procedure can forget to ask for one. */
export interface Context {
  settings: Settings;
  journal: Journal;
  caller: Caller;
  /** Told why a procedure refused, before any answer is sent. */
  onRefusal?(error: TRPCError): void;
}

export const CODES: Record<ErrorKind, TRPC_ERROR_CODE_KEY> = {
  bad_input: "BAD_REQUEST",
  not_found: "NOT_FOUND",
  conflict: "CONFLICT",
  unauthorized: "UNAUTHORIZED",
  forbidden: "FORBIDDEN",
  setup: "SERVICE_UNAVAILABLE",
};

export interface Meta {
  /** The weakest role that may call the procedure. */
  needs?: Role;
  /** One sentence for the API reference. */
  summary?: string;
}

const trpc = initTRPC
  .context<Context>()
  .meta<Meta>()
  .create({
    // Off, so that no stack trace is ever sent.
    isDev: false,
    errorFormatter: ({ shape, error }) =>
      error.code === "BAD_REQUEST" && error.cause instanceof z.ZodError
        ? { ...shape, message: describeInput(error.cause) }
        : shape,
    // The pings keep an idle stream open through proxies.
    sse: { ping: { enabled: true, intervalMs: 15_000 }, client: { reconnectAfterInactivityMs: 45_000 } },
  });

function describeInput({ issues }: z.ZodError): string {
  return issues.map(({ path, message }) => `${path.join(".") || "input"}: ${message}`).join("; ");
}

export const router = trpc.router;

/** Keeps secrets out of what people type, and gives each known failure its HTTP status. */
export const procedure = trpc.procedure.use(async ({ ctx, type, getRawInput, next }) => {
  const asking = { ...ctx, database: ctx.journal.database };
  const redacted = async (): Promise<unknown> => withoutTypedSecrets(asking, await getRawInput());
  const result = await next({ getRawInput: type === "mutation" ? redacted : getRawInput });
  if (result.ok) return result;
  const { cause } = result.error;
  const error =
    cause instanceof BelayError
      ? new TRPCError({ code: CODES[cause.kind], message: cause.message, cause })
      : isOutage(cause)
        ? new TRPCError({ code: "SERVICE_UNAVAILABLE", message: `${DATABASE_AWAY} Try again in a moment.`, cause })
        : result.error;
  ctx.onRefusal?.(error);
  throw error;
});

/** For what belongs to a project. It takes an optional `project`, a name or an id, and gives `ctx.projectId`. */
export const projectProcedure = procedure
  .input(z.object({ project: id.trim().optional() }).optional())
  .use(async ({ ctx, input, next }) =>
    next({ ctx: { projectId: await projectOf(ctx.journal.database, ctx.caller, input?.project) } }),
  );

export type ProjectContext = Context & { projectId: string };
