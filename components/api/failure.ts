import { isTRPCClientError } from "@trpc/client";
import type { AppRouter } from "@/server/api/router";
import { messageOf } from "@/server/base/errors";
import { visible } from "@/server/base/visible";

export const UNREACHABLE = "Belay does not answer. Check that it is running, and that this device can reach it.";

/** The HTTP status of a refusal. Undefined when no answer came. */
export function statusOf(error: unknown): number | undefined {
  return isTRPCClientError<AppRouter>(error) ? error.data?.httpStatus : undefined;
}

export function explain(error: unknown): string {
  if (!isTRPCClientError<AppRouter>(error) || error.data) return visible(messageOf(error));
  // The gate in front of tRPC refuses in a shape of its own.
  const message = (error.meta?.responseJSON as { message?: unknown } | undefined)?.message;
  return typeof message === "string" ? visible(message) : UNREACHABLE;
}
