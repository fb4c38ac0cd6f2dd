import { BelayError } from "@/server/base/errors";
import type { Settings } from "@/server/machine/settings";

const DEFAULT_SECONDS = 30;
const MAX_SECONDS = 3600;

/** How long a worker may be silent before others take its runs. */
export function leaseMsOf({ env }: Settings): number {
  const seconds = Number(env.BELAY_LEASE_SECONDS?.trim() || DEFAULT_SECONDS);
  if (seconds >= 1 && seconds <= MAX_SECONDS) return Math.round(seconds * 1000);
  throw new BelayError("setup", `BELAY_LEASE_SECONDS must be a number from 1 to ${MAX_SECONDS}. Correct or unset it.`);
}
