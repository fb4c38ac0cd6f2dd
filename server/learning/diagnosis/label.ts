import { BelayError } from "@/server/base/errors";
import type { Labeller } from "@/server/database/generated/client";
import { Purse } from "@/server/drafting/purse";
import type { Journal } from "@/server/journal/journal";
import { crashPoint } from "@/server/machine/crash-points";
import type { Settings } from "@/server/machine/settings";
import type { Model } from "@/server/models/model";
import { openModel } from "@/server/models/open";
import { replayModel } from "@/server/models/replay";
import { parseReplay } from "@/server/models/replay-file";
import { resolveModel } from "@/server/models/resolve";
import type { Diagnosis } from "@/server/run/diagnosis";
import { openVault } from "@/server/secrets/vault";
import { accountOf } from "./account";
import { diagnosisOf, SENTENCE_CHARACTERS } from "./diagnose";
import { askLabeller } from "./labeller";
import { columnsOf } from "./labels";
import { listPatterns } from "./patterns";
import { handBack, LABEL_MS, type LabelClaim } from "./queue";
import { plain } from "./signature";
import { lockDiagnosis, queueParent, readTrace } from "./store";

const KNOWN_SIGNATURES = 30;

export const NO_LABELLER = 'The project has no labeller. A lead names one with "belay labeller set --model MODEL".';

interface Result {
  label?: Diagnosis;
  /** Why there is none. */
  note?: string;
  usd?: number | null;
}

/** Has the project's labeller label a claimed run, and stores what came of it. With `cutOff`, the claim is handed back. */
export async function label(
  settings: Settings,
  journal: Journal,
  claim: LabelClaim,
  cutOff?: AbortSignal,
): Promise<void> {
  const clock = AbortSignal.timeout(LABEL_MS);
  let result: Result;
  try {
    result = await resultOf(settings, journal, claim, cutOff ? AbortSignal.any([clock, cutOff]) : clock);
  } catch (error) {
    if (cutOff?.aborted) return handBack(journal.database, claim);
    if (!clock.aborted && !(error instanceof BelayError)) throw error;
    result = { note: error instanceof BelayError ? error.message : "The model took too long." };
  }
  crashPoint("label.before_store");
  await storeLabel(journal, claim, result);
}

/** Throws when the model cannot be used. It sends no request. */
export async function openLabeller(
  settings: Settings,
  { blobs }: Journal,
  { model, script }: Pick<Labeller, "model" | "script">,
): Promise<Model> {
  if (script !== null) return replayModel(model, parseReplay(script, model));
  return openModel(await resolveModel({ id: model, directory: undefined, settings, blobs }), { settings, blobs });
}

async function resultOf(settings: Settings, journal: Journal, claim: LabelClaim, signal: AbortSignal): Promise<Result> {
  const { database } = journal;
  const { runId, projectId } = claim;
  const labeller = await database.prisma.labeller.findFirst({ where: { projectId } });
  if (!labeller) return { note: NO_LABELLER };
  const trace = await readTrace(journal, runId);
  const { redact } = await openVault(settings, database, trace.run);
  const { text, shown } = accountOf(trace);
  const known = await listPatterns(database, { projectId, cause: "agent" }, { take: KNOWN_SIGNATURES });
  const model = await openLabeller(settings, journal, labeller);
  const purse = new Purse({ journal, projectId, model, limitUsd: labeller.usd });
  const matter = { account: redact(text), shown, known: known.filter(({ cause }) => cause !== "too_thin") };
  const found = await askLabeller(matter, purse, signal);
  const { usd } = purse.cost;
  if ("isSetup" in found) return { note: redact(found.cause), usd };
  const redacted = {
    cause: found.cause,
    signature: redact(found.signature),
    summary: redact(found.summary),
    citations: found.citations.map(({ seq, why }) => ({ seq, why: redact(why) })),
  };
  const by = { kind: "model", model: labeller.model, scripted: labeller.script !== null } as const;
  return { label: diagnosisOf(redacted, by), usd };
}

export async function storeLabel({ database }: Journal, claim: LabelClaim, result: Result): Promise<void> {
  const { runId, basisSeq, tries } = claim;
  await database.prisma.$transaction(async (tx) => {
    const row = await lockDiagnosis(tx, runId);
    if (row?.basisSeq !== basisSeq || row.labelTries !== tries) return;
    const byRules = JSON.parse(row.byRules) as Diagnosis;
    // A model that cannot tell adds nothing, and takes away no cause that a rule has evidence for.
    const isThin = result.label?.cause === "too_thin";
    const note = isThin ? "The labeller found the journal too thin to tell." : result.note;
    const byModel = result.label && (isThin ? null : JSON.stringify({ ...result.label, subjects: byRules.subjects }));
    const data = {
      ...columnsOf({ ...row, byModel: byModel === undefined ? row.byModel : byModel }),
      labelDueAt: null,
      labelTries: 0,
      labelNote: note === undefined ? null : plain(note, SENTENCE_CHARACTERS),
      labelUsd: result.usd ?? null,
    };
    await tx.runDiagnosis.update({ where: { runId }, data });
    await queueParent(tx, runId);
  });
}
