import { BelayError } from "@/server/base/errors";
import type { Recorder } from "@/server/journal/lease";
import { pathMatcher, violations } from "@/server/policy/paths";
import { listed } from "@/server/receipt/not-verified";
import { pathsOf, type Change } from "@/server/run/values";
import type { Workspace } from "@/server/workspace/workspace";

const CHANGES_IN_EVENT = 100;

export type Saved = { ok: true; changes: Change[] } | { ok: false; error: string };

/** Journals the files as they are now. `written` is the one file that a file tool changed, with policy's leave. */
export async function saveCheckpoint(recorder: Recorder, workspace: Workspace, written?: string): Promise<Saved> {
  let saved: Awaited<ReturnType<Workspace["checkpoint"]>>;
  try {
    saved = await workspace.checkpoint(written === undefined ? undefined : [written]);
  } catch (error) {
    if (error instanceof BelayError && error.kind === "bad_input") return { ok: false, error: error.message };
    throw error;
  }
  if (!saved) return { ok: true, changes: [] };

  const { checkpoint, changes } = saved;
  const gated = pathMatcher(recorder.run.contract.approvalRequired.paths);
  recorder.record({
    type: "workspace.changed",
    checkpoint,
    changes: changes.slice(0, CHANGES_IN_EVENT),
    total: changes.length,
    unapproved: pathsOf(changes).filter((path) => path !== written && gated(path)),
  });
  return { ok: true, changes };
}

/** Tells the agent at once what would otherwise cost it an attempt. */
export function scopeWarning(recorder: Recorder, changes: Change[]): string | undefined {
  const paths = violations(recorder.run.contract, changes).map(({ path }) => path);
  if (paths.length === 0) return undefined;
  return `This touched paths that are protected or outside the scope: ${listed(paths)}. Verification fails unless they end as they began.`;
}
