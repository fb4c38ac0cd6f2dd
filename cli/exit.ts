import { BelayError, messageOf } from "@/server/base/errors";
import { visible } from "@/server/base/visible";

export const EXIT = { ok: 0, notVerified: 1, badInput: 2, waiting: 3, failed: 4, interrupted: 130 } as const;

/** Of a refusal by the API. */
export function httpStatusOf(error: unknown): number | undefined {
  return (error as { data?: { httpStatus?: number } } | null)?.data?.httpStatus;
}

/** Prints a failure as one message with no stack, and gives its exit code. */
export function reportFailure(error: unknown): number {
  process.stderr.write(`belay: ${visible(messageOf(error))}\n`);
  if (process.env.BELAY_DEBUG) console.error(error);
  if (error instanceof BelayError) return error.kind === "setup" ? EXIT.failed : EXIT.badInput;
  const status = httpStatusOf(error);
  return status !== undefined && status >= 400 && status < 500 ? EXIT.badInput : EXIT.failed;
}
