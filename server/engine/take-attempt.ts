import { BelayError } from "@/server/base/errors";
import type { Journal } from "@/server/journal/journal";
import type { Recorder } from "@/server/journal/lease";
import type { Settings } from "@/server/machine/settings";
import { attemptsOf, type Attempt } from "@/server/run/attempts";
import type { Actor } from "@/server/run/records";
import type { RunState } from "@/server/run/state";
import { standingVerification } from "@/server/run/verdict";
import { filesWithNewSecrets, shownPatch } from "@/server/secrets/shown-patch";
import { openVault } from "@/server/secrets/vault";
import { withSnapshots } from "./snapshots";

export function findAttempt(run: RunState, number: number): Attempt {
  const found = attemptsOf(run).find(({ attempt }) => attempt === number);
  if (found) return found;
  throw new BelayError("not_found", `${run.runId} has no attempt ${number}. "belay attempts ${run.runId}" lists them.`);
}

/** Makes an attempt's files the result of a finished run, with a new receipt. The caller commits it with the review. */
export async function takeAttempt(
  settings: Settings,
  journal: Journal,
  recorder: Recorder,
  { attempt, by }: { attempt: number; by: Actor },
): Promise<void> {
  const { run } = recorder;
  const { tree, verification } = findAttempt(run, attempt);
  // The receipt already describes it.
  if (!verification || verification === standingVerification(run)) return;
  const { redactor } = await openVault(settings, journal.database, run);
  const result = await withSnapshots(settings, journal, run, async (store) => {
    const changes = await store.changes(run.base.tree, tree);
    const { bytes, isRedacted } = await shownPatch(store, tree, redactor);
    const secretFiles = isRedacted ? await filesWithNewSecrets(store, { tree, changes }, redactor) : undefined;
    return { changes, secretFiles, patch: await journal.blobs.put(bytes) };
  });
  recorder.record({ type: "attempt.taken", attempt, by, tree, ...result });
}
