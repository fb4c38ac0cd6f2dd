export const MAX_TRIGGERS = 100;
export const MAX_TRIGGER_CHARACTERS = 16_384;
export const MAX_WEBHOOK_BYTES: number = 256 * 1024;
export const MAX_FORGE_EVENT_BYTES: number = 5 * 1024 * 1024;
export const MAX_PAYLOAD_DEPTH = 64;
/** For one trigger. */
export const MAX_WAITING = 1000;
export const DEFAULT_PER_HOUR = 60;
/** Tries at a start that fails for a passing cause, such as a forge that is down. They span some five hours. */
export const MAX_TRIES = 30;
export const KEEP_FIRINGS_DAYS = 30;
/** A tick that is noticed later than this was missed. */
export const ON_TIME_MS: number = 5 * 60_000;
