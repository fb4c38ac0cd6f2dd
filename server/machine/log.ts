import { pino, type Logger } from "pino";

let mask = (line: string): string => line;

/** JSON lines on stderr, because stdout belongs to a verb's result. */
export const log: Logger = pino(
  { base: undefined, level: "warn", hooks: { streamWrite: (line) => mask(line) } },
  process.stderr,
);

/** Every later line passes through `filter`. */
export function maskLogWith(filter: (line: string) => string): void {
  mask = filter;
}
