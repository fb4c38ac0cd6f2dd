import { TRPCError, type TRPC_ERROR_CODE_KEY } from "@trpc/server";
import { BelayError, type ErrorKind } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { DATABASE_AWAY, isOutage } from "@/server/base/outage";
import { log } from "@/server/machine/log";

const CODES: Record<ErrorKind, TRPC_ERROR_CODE_KEY> = {
  bad_input: "BAD_REQUEST",
  not_found: "NOT_FOUND",
  conflict: "CONFLICT",
  unauthorized: "UNAUTHORIZED",
  forbidden: "FORBIDDEN",
  too_large: "PAYLOAD_TOO_LARGE",
  too_many: "TOO_MANY_REQUESTS",
  setup: "SERVICE_UNAVAILABLE",
};

interface Refusal {
  code: TRPC_ERROR_CODE_KEY;
  message: string;
}

interface Facts {
  path?: string;
  runId?: string;
}

const references = new WeakMap<TRPCError, string>();

export function knownRefusal(error: unknown): Refusal | undefined {
  if (error instanceof BelayError) return { code: CODES[error.kind], message: error.message };
  if (isOutage(error)) return { code: "SERVICE_UNAVAILABLE", message: `${DATABASE_AWAY} Try again in a moment.` };
  return undefined;
}

/** For a door other than tRPC's. It logs an error that is not known. */
export function refusalFor(error: unknown, facts: Facts = {}): Refusal {
  const known = knownRefusal(error);
  if (known) return known;
  const fault = new TRPCError({ code: "INTERNAL_SERVER_ERROR", cause: error });
  logFault(fault, facts);
  return { code: fault.code, message: faultMessage(fault) };
}

/** An unexpected error's own message may hold a path, a query or another organisation's data, so only the log gets it. */
export function faultMessage(fault: TRPCError): string {
  return `Belay could not answer. Its log has the cause, under ${referenceOf(fault)}.`;
}

export function logFault(fault: TRPCError, facts: Facts): void {
  log.error({ err: fault.cause ?? fault, reference: referenceOf(fault), ...facts }, "A request failed.");
}

/** tRPC has an error logged and worded in two separate calls, in either order. */
function referenceOf(fault: TRPCError): string {
  const reference = references.get(fault) ?? newId("err");
  references.set(fault, reference);
  return reference;
}
