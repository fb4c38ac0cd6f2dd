import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { BelayError } from "@/server/base/errors";
import type { Run } from "@/server/database/generated/client";
import type { Journal } from "@/server/journal/journal";
import { refusePruned } from "@/server/journal/pruned";
import { readRun } from "@/server/journal/read";
import type { Settings } from "@/server/machine/settings";
import { compareEvidence, sideOf, type Comparison } from "@/server/receipt/comparison";
import type { Actor } from "@/server/run/records";
import type { RunState } from "@/server/run/state";
import type { RunStatus } from "@/server/run/summary";
import { teach, teachCurrent } from "@/server/secrets/known";
import { Redactor } from "@/server/secrets/redaction/redactor";
import { openRunSecrets } from "@/server/secrets/run-secrets";
import { shownPatch } from "@/server/secrets/shown-patch";
import { rootsFor } from "@/server/workspace/roots";
import { openSnapshotStore, SnapshotStore } from "@/server/workspace/store";
import { withSnapshots } from "./snapshots";

const MAX_PATCH_MB = 5;
const CONTRACT_DIFF_TIMEOUT_MS = 2000;

/** Any two runs side by side, finished or not. */
export async function compare(settings: Settings, journal: Journal, rows: [Run, Run], by: Actor): Promise<Comparison> {
  const [a, b] = await Promise.all([readRun(journal, rows[0]), readRun(journal, rows[1])]);
  let resultDiff: Comparison["resultDiff"];
  try {
    for (const row of rows) refusePruned(row, "its files cannot be compared");
    resultDiff = { patch: a.tree === b.tree ? "" : await patchBetween(settings, journal, [a, b], by) };
  } catch (error) {
    if (!(error instanceof BelayError)) throw error;
    resultDiff = { problem: error.message };
  }
  return {
    a: sideOf(a, rows[0].status as RunStatus),
    b: sideOf(b, rows[1].status as RunStatus),
    ...compareEvidence(a, b),
    contractDiff: await contractDiff(journal, rows),
    resultDiff,
  };
}

async function contractDiff({ database }: Journal, rows: [Run, Run]): Promise<string> {
  const [before = "", after = ""] = await Promise.all(
    rows.map(async ({ contractVersionId: id }) => {
      const { text } = await database.prisma.contractVersion.findUniqueOrThrow({ where: { id } });
      return `${text
        .replace(/^\uFEFF/, "")
        .replaceAll("\r\n", "\n")
        .trimEnd()}\n`;
    }),
  );
  if (before === after) return "";
  const options = { context: 3, timeout: CONTRACT_DIFF_TIMEOUT_MS, headerOptions: FILE_HEADERS_ONLY };
  const patch = createTwoFilesPatch("a/contract", "b/contract", before, after, undefined, undefined, options);
  if (patch !== undefined) return patch;
  const marked = (mark: string, text: string): string[] => text.split(/(?<=\n)/).map((line) => mark + line);
  const [removed, added] = [marked("-", before), marked("+", after)];
  const head = `--- a/contract\n+++ b/contract\n@@ -1,${removed.length} +1,${added.length} @@\n`;
  return head + removed.join("") + added.join("");
}

async function patchBetween(
  settings: Settings,
  journal: Journal,
  runs: [RunState, RunState],
  by: Actor,
): Promise<string> {
  const [a, b] = runs;
  const { database, blobs } = journal;
  if (a.tree.length !== b.tree.length) {
    throw new BelayError("conflict", "One source uses SHA-1 and the other SHA-256, so git cannot compare their files.");
  }
  const roots = await rootsFor(settings, by);
  const redactor = new Redactor();
  for (const { runId, projectId, base } of runs) {
    // A diff across two bases shows files that neither run changed.
    if (a.base.tree !== b.base.tree && base.source !== null && !base.uploaded) await roots.requireSource(base.source);
    teach(redactor, await openRunSecrets({ settings, database, projectId }, runId));
    await teachCurrent(redactor, { settings, database, projectId });
  }
  const { bytes } = await withSnapshots(settings, journal, a, async ({ objects }) => {
    await openSnapshotStore({ gitDir: objects.gitDir, base: b.base, checkpoints: b.checkpoints, blobs });
    return shownPatch(new SnapshotStore(objects, { ...a.base, tree: a.tree }, blobs, b.tree), b.tree, redactor);
  });
  if (bytes.length <= MAX_PATCH_MB * 1_000_000) return Buffer.from(bytes).toString();
  throw new BelayError(
    "conflict",
    `The files differ by more than ${MAX_PATCH_MB} MB. Read each run's own diff instead.`,
  );
}
