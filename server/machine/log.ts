import { pino, type Logger } from "pino";
import { BelayError } from "@/server/base/errors";
import type { Environment } from "./settings";

const LEVELS = ["debug", "info", "warn", "error", "silent"];

let mask = (line: string): string => line;

/** JSON lines on stderr, because stdout belongs to a verb's result. */
export const log: Logger = pino(
  { base: undefined, level: "warn", hooks: { streamWrite: (line) => mask(line) } },
  process.stderr,
);

/** For a server or a worker. At a terminal it keeps to warnings, so that what it tells the person stays in view. */
export function logAsService(env: Environment): void {
  const level = env.BELAY_LOG_LEVEL?.trim().toLowerCase() || (process.stderr.isTTY ? "warn" : "info");
  if (!LEVELS.includes(level)) throw new BelayError("setup", `BELAY_LOG_LEVEL must be one of ${LEVELS.join(", ")}.`);
  log.level = level;
}

/** Every later line passes through `filter`. */
export function maskLogWith(filter: (line: string) => string): void {
  mask = filter;
}
