import { sha256 } from "@/server/base/digest";
import type { CanaryMark } from "@/server/run/canary";
import type { Harnesses } from "./harness";

// A change of the current version ends the canary in the same commit, so an open canary's baseline is current.
const OPEN = "SELECT id, version, baseline, share FROM canaries WHERE project_id = $1 AND ended_at IS NULL";

/** The side that a new run gets, if its project has a canary. One canary always gives one key the same side. */
export async function drawCanary({ database, projectId }: Harnesses, key: string): Promise<CanaryMark | undefined> {
  const { rows } = await database.pool.query<{ id: string; version: number; baseline: number; share: number }>({
    name: "open-canary",
    text: OPEN,
    values: [projectId],
  });
  if (!rows[0]) return undefined;
  const { id, version, baseline, share } = rows[0];
  return lotOf(id, key) < share ? { id, side: "canary", version } : { id, side: "current", version: baseline };
}

/** From 0 to 99. */
export function lotOf(canaryId: string, key: string): number {
  return Number.parseInt(sha256(`${canaryId} ${key}`).slice(0, 12), 16) % 100;
}
