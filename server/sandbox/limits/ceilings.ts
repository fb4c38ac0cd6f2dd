import { totalmem } from "node:os";
import { BelayError } from "@/server/base/errors";
import { MIB, readSize, type Limits } from "@/server/contract/limits";
import { readCount } from "@/server/contract/quantities";
import { Refusal } from "@/server/contract/scalar";
import type { Environment } from "@/server/machine/settings";

const GIB = 1024 * MIB;
export const DEFAULT_LIMITS: Limits = { memory: 8 * GIB, disk: 20 * GIB, processes: 4096 };
/** The rest is for Belay and the system. */
const SHARE_OF_MEMORY = 0.75;

export interface Holding {
  ceilings: Limits;
  cgroupParent: string | undefined;
}

/** The most that the operator lets one sandbox use. */
export function readCeilings(env: Environment): Limits {
  const setting = (name: string, read: (text: string) => number | Refusal): number | undefined => {
    const text = env[name]?.trim();
    const value = text ? read(text) : undefined;
    if (value instanceof Refusal) throw new BelayError("bad_input", `${name}: ${value.message}`);
    return value;
  };
  const available = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return {
    memory:
      setting("BELAY_SANDBOX_MEMORY", readSize) ??
      Math.min(DEFAULT_LIMITS.memory, Math.floor(available * SHARE_OF_MEMORY)),
    disk: setting("BELAY_SANDBOX_DISK", readSize) ?? DEFAULT_LIMITS.disk,
    processes: setting("BELAY_SANDBOX_PROCESSES", readCount) ?? DEFAULT_LIMITS.processes,
  };
}

export function lowered(ceilings: Limits, asked: Partial<Limits> = {}): Limits {
  const lower = (name: keyof Limits): number => Math.min(ceilings[name], asked[name] ?? Infinity);
  return { memory: lower("memory"), disk: lower("disk"), processes: lower("processes") };
}
