import { BelayError } from "@/server/base/errors";
import { readCount, readUsd } from "./quantities";
import { Refusal } from "./scalar";

/** A project's limits as a person writes them. */
export interface WrittenLimits {
  daily?: string | undefined;
  monthly?: string | undefined;
  concurrency?: string | undefined;
}

/** Amounts read as they do in a contract. `none` gives null, and a limit that is left out stays undefined. */
export function readLimits(
  written: WrittenLimits,
): Record<"dailyUsd" | "monthlyUsd" | "concurrency", number | null | undefined> {
  const read = (name: keyof WrittenLimits, reader: (text: string) => number | Refusal): number | null | undefined => {
    const text = written[name]?.trim();
    if (text === undefined) return undefined;
    const value = text.toLowerCase() === "none" ? null : reader(text);
    if (value instanceof Refusal) throw new BelayError("bad_input", `${name}: ${value.message}`);
    return value;
  };
  return {
    dailyUsd: read("daily", readUsd),
    monthlyUsd: read("monthly", readUsd),
    concurrency: read("concurrency", readCount),
  };
}
