import { BelayError } from "@/server/base/errors";
import { visible } from "@/server/base/visible";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import type { RunState } from "@/server/run/state";
import { filesWithNewSecrets } from "@/server/secrets/shown-patch";
import { openVault } from "@/server/secrets/vault";
import { packResult, type PackedResult } from "@/server/workspace/upload/result";
import { withSnapshots } from "./snapshots";

export function commitMessageOf({ name, contract, runId, outcomes }: RunState): string {
  return `${name}\n\n${visible(contract.objective).trim()}\n\nBelay-Run: ${runId}\nBelay-Verdict: ${outcomes.at(-1)?.verdict}\n`;
}

/** What another machine needs to create the branch of an accepted run. */
export async function acceptedResult(settings: Settings, journal: Journal, run: RunState): Promise<PackedResult> {
  const { runId, base, tree } = run;
  if (run.review?.decision !== "accepted") {
    throw new BelayError("conflict", `${runId} is not accepted, so it has no branch. See "belay receipt ${runId}".`);
  }
  if (base.commit === null) {
    const instead = `Take the changes with "belay diff ${runId} | git apply".`;
    throw new BelayError("conflict", `${runId} did not start from a git commit, so it has no branch. ${instead}`);
  }
  const { redactor } = await openVault(settings, journal.database, run);
  const pack = await withSnapshots(settings, journal, run, async (store) => {
    const changes = redactor.isEmpty ? [] : await store.changes(base.tree, tree);
    const [found] = await filesWithNewSecrets(store, { tree, changes }, redactor);
    if (!found) return packResult(store, tree);
    throw new BelayError(
      "forbidden",
      `${found.path} holds the secret ${found.secret}, so the result does not leave the server. "belay diff ${runId}" has it redacted.`,
    );
  });
  return { base: { ...base, packs: [] }, tree, message: commitMessageOf(run), pack };
}
