import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { Purse } from "@/server/drafting/purse";
import type { Edit } from "@/server/harness/curate";
import { bulletsOf, parsePlaybook, PLAYBOOK_NAME } from "@/server/harness/playbook";
import type { Journal } from "@/server/journal/journal";
import { refusePruned } from "@/server/journal/pruned";
import { crashPoint } from "@/server/machine/crash-points";
import type { Settings } from "@/server/machine/settings";
import { exposureOf } from "@/server/memory/trust";
import { openModel } from "@/server/models/open";
import { resolveModel } from "@/server/models/resolve";
import { hasAgent } from "@/server/run/outside";
import type { RunState } from "@/server/run/state";
import { openVault } from "@/server/secrets/vault";
import { accountOf } from "./account";
import { handBack, REFLECTION_MS, type Claim } from "./queue";
import { reflectOn } from "./reflector";
import { workingPlaybook } from "./working";

const MAX_WAITING_EDITS = 500;
const NOTE_CHARACTERS = 500;

export const NO_REFLECTOR = 'The project has no reflector. A lead names one with "belay playbook set --model MODEL".';

interface Result {
  state: "done" | "failed" | "skipped";
  edits?: Edit[];
  note?: string;
  exposure?: string | undefined;
  model?: string;
  usd?: number | null;
}

/** Reflects on a claimed run, and stores what came of it. With `cutOff`, the claim is handed back. */
export async function reflect(settings: Settings, journal: Journal, claim: Claim, cutOff?: AbortSignal): Promise<void> {
  const clock = AbortSignal.timeout(REFLECTION_MS);
  let result: Result;
  try {
    result = await resultOf(settings, journal, claim, cutOff ? AbortSignal.any([clock, cutOff]) : clock);
  } catch (error) {
    if (cutOff?.aborted) return handBack(journal.database, claim);
    if (!clock.aborted && !(error instanceof BelayError)) throw error;
    result = { state: "failed", note: error instanceof BelayError ? error.message : "The model took too long." };
  }
  crashPoint("reflection.before_store");
  await storeResult(journal, claim, result);
}

async function resultOf(settings: Settings, journal: Journal, claim: Claim, signal: AbortSignal): Promise<Result> {
  const { database, blobs } = journal;
  const { runId, projectId } = claim;
  const reflector = await database.prisma.reflector.findFirst({ where: { projectId } });
  if (!reflector) return { state: "skipped", note: NO_REFLECTOR };
  const row = await database.prisma.run.findUniqueOrThrow({ where: { id: runId } });
  if (row.evalId !== null)
    return { state: "skipped", note: "It is part of an eval, which the harness must not learn." };
  refusePruned(row, "it cannot be reflected on");
  const { run, account } = await accountOf(journal, runId);
  const { playbook, edits: waiting } = await workingPlaybook({ database, projectId });
  const note = whyNot(run, waiting.length);
  if (note) return { state: "skipped", note };

  const { redact } = await openVault(settings, database, run);
  const facts = await resolveModel({ id: reflector.model, directory: undefined, settings, blobs });
  const model = await openModel(facts, { settings, blobs });
  const purse = new Purse({ journal, projectId, model, limitUsd: reflector.usd });
  const pinned = bulletsOf(parsePlaybook(run.harnessVersion?.memory.find(({ name }) => name === PLAYBOOK_NAME)?.text));
  const bullets = bulletsOf(playbook);
  const had = bullets.filter(({ id, text }) => pinned.some((each) => each.id === id && each.text === text));
  const found = await reflectOn(
    { runId, account: redact(account), bullets, had: had.map(({ id }) => id) },
    purse,
    signal,
  );
  const paid = { model: facts.id, usd: purse.cost.usd };
  if ("cause" in found) return { state: "failed", note: redact(found.cause), ...paid };
  const edits = found.map((edit) => ("text" in edit ? { ...edit, text: redact(edit.text) } : edit));
  return { state: "done", edits, exposure: exposureOf(run), ...paid };
}

export function whyNot(run: RunState, waitingEdits: number): string | undefined {
  if (!run.finished) return "It was reopened, and has not finished.";
  if (!hasAgent(run) || run.contest || run.attempt === 0) return "No agent worked in this run itself.";
  if (waitingEdits >= MAX_WAITING_EDITS)
    return `${MAX_WAITING_EDITS} edits are waiting already. Save the playbook first.`;
  return undefined;
}

export async function storeResult(
  { database }: Journal,
  { runId, projectId, tries }: Claim,
  result: Result,
): Promise<void> {
  const { state, edits = [], note, exposure = null, model = null, usd = null } = result;
  const words = note === undefined ? null : oneLine(note, NOTE_CHARACTERS);
  await database.prisma.$transaction(async (tx) => {
    // Numbered under the lock, so that a saved playbook holds every reflection up to its last one.
    await tx.$executeRaw`SELECT 1 FROM projects WHERE id = ${projectId} FOR NO KEY UPDATE`;
    await tx.$executeRaw`
      UPDATE reflections SET number = DEFAULT, at = DEFAULT, due_at = NULL, state = ${state}, edits = ${JSON.stringify(edits)},
        note = ${words}, exposure = ${exposure}, model = ${model}, usd = ${usd}
      WHERE run_id = ${runId} AND tries = ${tries}`;
  });
}
