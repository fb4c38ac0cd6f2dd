import { z } from "zod";
import { optional, QUANTITY } from "./fields";
import { quote } from "./findings";
import { readCount, readNumber } from "./quantities";
import { Refusal, scalar } from "./scalar";

export const MIB: number = 2 ** 20;
const UNITS = "kmgt";
const LARGEST_SIZE = 1024 * 2 ** 40;

/** Memory and disk are in bytes. Threads count as processes. */
export const limitsSchema = z.object({ memory: z.number(), disk: z.number(), processes: z.number() });
export type Limits = z.infer<typeof limitsSchema>;

export const writtenLimitsSchema = z.strictObject({
  memory: optional(scalar(readSize, QUANTITY), "The memory of all its processes together, such as `2GB`."),
  disk: optional(scalar(readSize, QUANTITY), "The workspace, `HOME` and temporary files together, such as `500MB`."),
  processes: optional(
    scalar(readCount, { type: "integer", minimum: 1 }),
    "How many processes and threads may run at once.",
  ),
});

/** `G`, `GB`, `Gi` and `GiB` all count in 1,024s, as Docker's do. A bare number could mean any of them. */
export function readSize(text: string): number | Refusal {
  const [, digits = "", unit = ""] = /^([\d.,]{1,20})\s*([kmgt])i?b?$/i.exec(text) ?? [];
  const amount = readNumber(digits);
  if (amount instanceof Refusal)
    return new Refusal(`${quote(text)} is not a size. Write it with a unit, like 512MB or 1.5GB.`);
  const bytes = Math.round(amount * 1024 ** (UNITS.indexOf(unit.toLowerCase()) + 1));
  return bytes >= MIB && bytes <= LARGEST_SIZE
    ? bytes
    : new Refusal(`${quote(text)} is out of range. Give 1MB to 1024TB.`);
}

export function describeBytes(bytes: number): string {
  const power = Math.min(UNITS.length, Math.max(1, Math.floor(Math.log2(bytes) / 10)));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${UNITS.charAt(power - 1).toUpperCase()}iB`;
}

export function describeLimits({ memory, disk, processes }: Partial<Limits> = {}): string[] {
  return [
    ...(memory === undefined ? [] : [`${describeBytes(memory)} of memory`]),
    ...(disk === undefined ? [] : [`${describeBytes(disk)} of disk`]),
    ...(processes === undefined ? [] : [`${processes} ${processes === 1 ? "process" : "processes"}`]),
  ];
}
