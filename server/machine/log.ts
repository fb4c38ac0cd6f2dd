import { pino, type Logger } from "pino";

/** JSON lines on stderr, because stdout belongs to a verb's result. */
export const log: Logger = pino({ base: undefined, level: "warn" }, process.stderr);
