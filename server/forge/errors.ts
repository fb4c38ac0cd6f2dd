const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];
const MAX_BACK_OFF_MS = 15 * MINUTE;
const MAX_WAIT_MS = 24 * HOUR;

interface Facts {
  retry: boolean;
  status?: number | undefined;
  retryAfterMs?: number | undefined;
  isRateLimit?: boolean;
  mayHaveArrived?: boolean;
}

/** Its message is a whole sentence, and never holds the token. */
export class ForgeError extends Error {
  /** The same call may work later, with nobody doing anything. */
  readonly retry: boolean;
  readonly status: number | undefined;
  /** The wait that the forge asked for. */
  readonly retryAfterMs: number | undefined;
  readonly isRateLimit: boolean;
  /** The forge may have done it all the same, so look before asking again. */
  readonly mayHaveArrived: boolean;

  constructor(message: string, facts: Facts) {
    super(message);
    this.name = "ForgeError";
    this.retry = facts.retry;
    this.status = facts.status;
    this.retryAfterMs = facts.retryAfterMs;
    this.isRateLimit = facts.isRateLimit ?? false;
    this.mayHaveArrived = facts.mayHaveArrived ?? false;
  }
}

/** How long to wait after `failures` in a row: never less than the forge asked for, and twice as long each time. */
export function waitBeforeRetry({ retryAfterMs = 0 }: Pick<ForgeError, "retryAfterMs">, failures: number): number {
  const first = Math.min(Math.max(retryAfterMs, SECOND), MINUTE);
  const backOff = Math.min(first * 2 ** (failures - 1), MAX_BACK_OFF_MS);
  return Math.min(Math.max(backOff, retryAfterMs), MAX_WAIT_MS);
}
