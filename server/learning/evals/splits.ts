import { sha256 } from "@/server/base/digest";
import type { Split } from "@/server/run/trial";

const HELD_OUT_SHARE = 0.3;

/** By its name alone, so that no case changes sides when it is edited, or when others come and go. */
export function splitOf(name: string): Split {
  return Number.parseInt(sha256(name).slice(0, 8), 16) / 2 ** 32 < HELD_OUT_SHARE ? "held_out" : "held_in";
}
