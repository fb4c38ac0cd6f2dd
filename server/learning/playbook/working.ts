import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import { audit } from "@/server/database/audit";
import type { Reflection } from "@/server/database/generated/client";
import { plainPath } from "@/server/harness/components";
import { curate, type Curated, type Edit, type Fate } from "@/server/harness/curate";
import { textOf } from "@/server/harness/files";
import { bulletsOf, parsePlaybook, PLAYBOOK_PATH, playbookText, type Playbook } from "@/server/harness/playbook";
import { harnessFiles, resolveHarness, type Harnesses } from "@/server/journal/harness";
import { counted } from "@/server/receipt/figures";
import { saveHarness, type Editing, type Saved } from "../harness/save";

export type WaitingEdit = Edit & {
  runId: string;
  /** Its place in that run's reflection, from 1. */
  number: number;
  fate: Fate;
  /** The bullet's words as the current version has them. */
  was: string | null;
  model: string | null;
  exposure: string | null;
};

/** The current version's playbook, with the reflections that came after its last one. */
export interface Working extends Omit<Curated, "fates"> {
  version: number;
  path: string;
  saved: Playbook;
  edits: WaitingEdit[];
  /** Of all that a person sees before saving. */
  digest: string;
}

export function editsOf({ edits }: Pick<Reflection, "edits">): Edit[] {
  return JSON.parse(edits) as Edit[];
}

/** Nothing marks an edit as saved but the file itself, so a rollback makes its edits wait again, and counts none twice. */
export async function workingPlaybook(harnesses: Harnesses): Promise<Working> {
  const { database, projectId } = harnesses;
  const { reflection } = database.prisma;
  const version = await resolveHarness(harnesses);
  const [file] = await harnessFiles(harnesses, version, (path) => plainPath(path) === PLAYBOOK_PATH);
  const saved = parsePlaybook(file && textOf(file));
  const last =
    saved.through === undefined ? null : await reflection.findFirst({ where: { projectId, runId: saved.through } });
  const rows = await reflection.findMany({
    where: { projectId, state: "done", edits: { not: "[]" }, number: { gt: last?.number } },
    orderBy: { number: "asc" },
  });
  const waiting = rows.flatMap((row) =>
    editsOf(row).map((edit, at) => ({
      ...edit,
      runId: row.runId,
      number: at + 1,
      model: row.model,
      exposure: row.exposure,
    })),
  );
  const { playbook, fates, pruned } = curate({ ...saved, through: rows.at(-1)?.runId ?? saved.through }, waiting);
  const words = new Map([playbook, saved].flatMap(bulletsOf).map(({ id, text }) => [id, text]));
  const edits = waiting.map((edit, at) => ({ ...edit, fate: fates[at]!, was: words.get(edit.id) ?? null }));
  const digest = sha256(`${version} ${playbookText(playbook)}`);
  return { version, path: file?.path ?? PLAYBOOK_PATH, saved, playbook, edits, pruned, digest };
}

/** Puts the waiting edits into a harness version. `seen` is the digest of the playbook that the person read. */
export async function savePlaybook(
  editing: Editing,
  { seen, draft, by }: { seen?: string | undefined; draft?: boolean | undefined; by: string },
): Promise<Saved> {
  const { version, path, playbook, edits, digest } = await workingPlaybook(editing);
  if (seen !== undefined && seen !== digest) {
    throw new BelayError("conflict", "The playbook has changed since you read it. Read it again, then save.");
  }
  if (edits.length === 0) throw new BelayError("conflict", "No edit of the playbook is waiting.");
  const runs = new Set(edits.map(({ runId }) => runId)).size;
  const message = `Playbook: model-made edits from ${counted(runs, "run")}`;
  const file = { path, bytes: Buffer.from(playbookText(playbook)) };
  return saveHarness(editing, { parent: version, edits: [file], message, by, draft });
}

export async function dismissEdit(harnesses: Harnesses, runId: string, number: number, by: string): Promise<void> {
  const { database } = harnesses;
  const { edits } = await workingPlaybook(harnesses);
  if (!edits.some((edit) => edit.runId === runId && edit.number === number)) {
    throw new BelayError("not_found", `No edit ${number} from ${runId} is waiting. "belay playbook" lists them.`);
  }
  await database.prisma.$transaction(async (tx) => {
    await tx.$executeRaw`
      UPDATE reflections SET edits = jsonb_set(edits::jsonb, ARRAY[${String(number - 1)}, 'dismissedBy'], to_jsonb(${by}::text))::text
      WHERE run_id = ${runId}`;
    await audit(database, tx, { target: runId, edit: number });
  });
}
