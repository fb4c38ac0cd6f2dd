/** With `setup` the operator has to act, and with any other the caller. */
export type ErrorKind =
  "bad_input" | "not_found" | "conflict" | "unauthorized" | "forbidden" | "too_large" | "too_many" | "setup";

/** A failure with a known cause. Its message says what is wrong and what to do, and is shown without a stack. */
export class BelayError extends Error {
  readonly kind: ErrorKind;

  constructor(kind: ErrorKind, message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = "BelayError";
    this.kind = kind;
  }
}

export function messageOf(error: unknown): string {
  // Node reports a refused connection to a name with several addresses as an AggregateError with no message.
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or database error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === "string" ? code : undefined;
}
