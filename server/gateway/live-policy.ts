import { isDeepStrictEqual } from "node:util";
import { outlastOutage } from "@/server/database/outlast";
import type { Journal } from "@/server/journal/journal";
import type { Recorder } from "@/server/journal/lease";
import { newlyHeld } from "@/server/policy/rule";
import { policyLayerSchema, type PolicyLayer } from "@/server/run/rights";
import { pathsOf } from "@/server/run/values";
import type { SnapshotStore } from "@/server/workspace/store";

const FRESH_FOR_MS = 1000;

const LATEST_LAYERS = `
  SELECT DISTINCT ON (owner_id = $2) layer FROM policy_versions
  WHERE owner_id IN ($1, $2) ORDER BY owner_id = $2, version DESC`;

export async function savedPolicy(
  { database }: Journal,
  { organisationId, projectId }: { organisationId: string; projectId: string },
): Promise<PolicyLayer[]> {
  const { rows } = await database.pool.query<{ layer: string }>(LATEST_LAYERS, [organisationId, projectId]);
  return rows.map(({ layer }) => policyLayerSchema.parse(JSON.parse(layer)));
}

/** Keeps a run under today's policy, so that a rule saved while it works or waits holds for its next call. */
export class LivePolicy {
  #readAt = -Infinity;

  constructor(
    private readonly journal: Journal,
    private readonly recorder: Recorder,
    private readonly store: () => Promise<SnapshotStore>,
  ) {}

  /** `exactly` is for calls that reach outside, and for the claim. The others may go by a policy that is a second old. */
  async refresh(exactly: boolean): Promise<void> {
    if (!exactly && performance.now() - this.#readAt < FRESH_FOR_MS) return;
    const { run } = this.recorder;
    const layers = await outlastOutage(() => savedPolicy(this.journal, run));
    this.#readAt = performance.now();
    if (isDeepStrictEqual(layers, run.policy)) return;
    const changes = run.tree === run.base.tree ? [] : await (await this.store()).changes(run.base.tree, run.tree);
    this.recorder.record({ type: "policy.loaded", layers, unapproved: newlyHeld(run, layers, pathsOf(changes)) });
  }
}
