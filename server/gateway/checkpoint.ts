import { BelayError } from "@/server/base/errors";
import { crashPoint } from "@/server/machine/crash-points";
import { violations } from "@/server/policy/paths";
import { pathHold } from "@/server/policy/rule";
import { listed } from "@/server/receipt/not-verified";
import { pathsOf, type Change } from "@/server/run/values";
import type { Workspace } from "@/server/workspace/workspace";
import { foreseenPaths } from "./own/foreseen";
import type { Gateway } from "./tool";

export const CHANGES_IN_EVENT = 100;

type Files = Pick<Gateway, "recorder" | "workspace" | "store">;

export type Saved = { ok: true; changes: Change[] } | { ok: false; error: string };

/** Journals the files as they are now. `written` is the one file that a file tool changed, with policy's leave. */
export async function saveCheckpoint(
  { recorder, workspace, store }: Files,
  written: string | undefined,
): Promise<Saved> {
  let saved: Awaited<ReturnType<Workspace["checkpoint"]>>;
  try {
    saved = await workspace.checkpoint(written === undefined ? undefined : [written]);
  } catch (error) {
    if (error instanceof BelayError && error.kind === "bad_input") return { ok: false, error: error.message };
    throw error;
  }
  if (!saved) return { ok: true, changes: [] };
  crashPoint("checkpoint.after_save");

  const { run } = recorder;
  const { checkpoint, changes } = saved;
  const foreseen = await foreseenPaths(run, store, checkpoint.tree, pathsOf(changes));
  const isUnapproved = (path: string): boolean => {
    const hold = pathHold(run, path);
    return hold === "end" || (hold === "each" && path !== written && !foreseen.includes(path));
  };
  // No file tool deletes, and a command's deletions show only in the tree.
  const isCounted = run.contract.budget.deletedFiles !== undefined && written === undefined;
  const sinceBase = isCounted ? await store.changes(run.base.tree, checkpoint.tree) : undefined;
  recorder.record({
    type: "workspace.changed",
    checkpoint,
    changes: changes.slice(0, CHANGES_IN_EVENT),
    total: changes.length,
    unapproved: pathsOf(changes).filter(isUnapproved),
    deleted: sinceBase?.filter(({ change }) => change === "deleted").length,
  });
  return { ok: true, changes };
}

/** Checkpoints what a call changed, and tells the agent at once what would otherwise cost it an attempt. */
export async function keepChanges(files: Files, written: string | undefined): Promise<string[]> {
  const saved = await saveCheckpoint(files, written);
  if (!saved.ok) return [saved.error];
  if (written !== undefined && saved.changes.length === 0 && (await files.workspace.isIgnored(written))) {
    return ["This path is ignored, so it will not be part of the result."];
  }
  const paths = violations(files.recorder.run.contract, saved.changes).map(({ path }) => path);
  if (paths.length === 0) return [];
  return [
    `This touched paths that are protected or outside the scope: ${listed(paths)}. Verification fails unless they end as they began.`,
  ];
}
