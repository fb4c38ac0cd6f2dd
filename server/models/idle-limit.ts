import { BelayError } from "@/server/base/errors";
import type { Settings } from "@/server/machine/settings";

/** Reasoning models can think for minutes without sending a byte. */
const DEFAULT_IDLE_SECONDS = 300;
const MAX_IDLE_SECONDS = 86_400;

/** How long a model's server may send nothing before its reply counts as lost. */
export function idleSecondsOf(settings: Settings): number {
  const text = settings.env.BELAY_MODEL_IDLE_SECONDS?.trim();
  if (!text) return DEFAULT_IDLE_SECONDS;
  const seconds = Number(text);
  if (seconds > 0 && seconds <= MAX_IDLE_SECONDS) return seconds;
  throw new BelayError(
    "bad_input",
    `BELAY_MODEL_IDLE_SECONDS is ${JSON.stringify(text)}. Set it to a number above 0 and at most ${MAX_IDLE_SECONDS}.`,
  );
}
