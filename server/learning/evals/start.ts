import { setImmediate as breathe } from "node:timers/promises";
import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { oneLine } from "@/server/base/visible";
import { audited } from "@/server/database/audit";
import type { EvalCase, EvalSuite, Prisma } from "@/server/database/generated/client";
import { pinModel, pinModels } from "@/server/engine/pin-models";
import { pinTools } from "@/server/engine/pin-tools";
import { validContract } from "@/server/engine/start";
import { resolveHarness } from "@/server/journal/harness";
import { CHANNELS } from "@/server/journal/presence";
import { DEFAULT_EVAL_CONCURRENCY, MAX_NAME_CHARACTERS, MAX_TRIALS } from "@/server/run/evals";
import type { Split } from "@/server/run/trial";
import { admit } from "@/server/secrets/admit";
import { rootsFor } from "@/server/workspace/roots";
import { casesOf, findSuite } from "./suites";
import { blobsOfScripts, pinnedIn, type Acting, type EvalTerms, type Variant } from "./terms";
import { refuseRemoteAgent, trialRequest } from "./trial-request";

export interface WantedVariant extends Partial<Omit<Variant, "harness" | "label">> {
  label?: string | undefined;
  /** By default the project's current version. */
  harness?: string | number | undefined;
}

export interface EvalRequest {
  suite: string;
  /** By default every case that the suite has now. */
  caseIds?: string[] | undefined;
  split?: Split | undefined;
  /** The first is the baseline, with which each other one is compared. */
  variants?: WantedVariant[] | undefined;
  /** In place of variants: tries each case untouched, and with its reference solution. */
  prove?: boolean | undefined;
  trials?: number | undefined;
  concurrency?: number | undefined;
  maxUsd?: number | undefined;
  judge?: string | undefined;
  secrets?: Record<string, string> | undefined;
}

/** Refuses what `startEval` would, as to cases, models and tools, and starts nothing. Gives the cases. */
export async function checkEval(acting: Acting, request: EvalRequest): Promise<EvalCase[]> {
  const suite = await findSuite({ database: acting.journal.database, projectId: acting.projectId }, request.suite);
  const cases = await chosenCases(acting, suite, request);
  const terms = await termsOf(acting, request);
  for (const row of cases) await requireRunnable(acting, row, terms);
  return cases;
}

/** Fixes what the eval measures and lists its trials, for any worker to start. Bad input is refused before any runs. */
export async function startEval(
  acting: Acting,
  request: EvalRequest,
  /** Writes what must exist exactly when the eval does. */
  alongside?: (tx: Prisma.TransactionClient, evalId: string) => Promise<void>,
): Promise<string> {
  const { settings, journal, organisationId, projectId, author } = acting;
  const { database } = journal;
  const suite = await findSuite({ database, projectId }, request.suite);
  const cases = await chosenCases(acting, suite, request);
  const admission = await admit({ settings, database, projectId }, { author, secrets: request.secrets });
  admission.refuseSecretsIn("The eval", [request.variants, request.judge]);
  const terms = await termsOf(acting, request);
  const planned = cases.length * terms.variants.length * terms.trials;
  if (planned > MAX_TRIALS) {
    throw new BelayError(
      "too_large",
      `This makes ${planned} trials, and an eval has ${MAX_TRIALS} at most. Ask for fewer.`,
    );
  }
  for (const row of cases) await requireRunnable(acting, row, terms);

  const id = newId("evl");
  // Round by round, so that an eval which ends early has tried every case and variant about as often.
  const round = cases.flatMap((row) => terms.variants.map((_variant, variant) => ({ caseId: row.id, variant })));
  const trials = Array.from({ length: planned }, (_none, place) => ({
    evalId: id,
    place,
    ...round[place % round.length]!,
  }));
  await audited(database, { target: id, suite: suite.name, trials: planned }, async (tx) => {
    const stored = { terms: JSON.stringify(terms), blobs: JSON.stringify(blobsOfScripts(terms.scripts)) };
    const { sealedSecrets } = admission;
    await tx.eval.create({ data: { id, organisationId, projectId, suiteId: suite.id, sealedSecrets, ...stored } });
    await tx.evalTrial.createMany({ data: trials });
    await alongside?.(tx, id);
    await tx.$executeRaw`UPDATE evals SET due_at = date_trunc('milliseconds', now()) WHERE id = ${id}`;
    await tx.$executeRaw`SELECT pg_notify(${CHANNELS.evals}, ${id})`;
  });
  return id;
}

async function chosenCases(
  { journal: { database }, projectId }: Acting,
  suite: EvalSuite,
  { caseIds, split, prove }: EvalRequest,
): Promise<EvalCase[]> {
  // A version that was replaced a moment ago still has its files, so two branches can measure one suite at once.
  const recent = { OR: [{ retiredAt: null }, { retiredAt: { gt: new Date(Date.now() - 3_600_000) } }] };
  const named =
    caseIds &&
    (await database.prisma.evalCase.findMany({
      where: { suiteId: suite.id, id: { in: caseIds }, ...recent },
      orderBy: { name: "asc" },
    }));
  const missing = caseIds?.find((id) => !named?.some((row) => row.id === id));
  if (missing) throw new BelayError("not_found", `The suite "${suite.name}" has no case ${oneLine(missing)}.`);
  const cases = (named ?? (await casesOf({ database, projectId }, suite))).filter(
    (row) => !split || row.split === split,
  );
  if (cases.length === 0) {
    throw new BelayError("bad_input", `The suite "${suite.name}" has no case to try${split ? " in that split" : ""}.`);
  }
  const unsolved = prove ? cases.find((row) => pinnedIn(row).reference === undefined) : undefined;
  if (!unsolved) return cases;
  const fix = "Put a solution.sh beside its contract, or leave the case out.";
  throw new BelayError("bad_input", `The case "${unsolved.name}" has no reference solution. ${fix}`);
}

async function termsOf({ settings, journal, projectId, author }: Acting, request: EvalRequest): Promise<EvalTerms> {
  const { prove, judge, maxUsd, trials = 1, concurrency = DEFAULT_EVAL_CONCURRENCY } = request;
  if (prove && request.variants) throw new BelayError("bad_input", "A proof takes no variants. Leave them out.");
  const wanted = prove
    ? [
        { label: "untouched", harness: 0 },
        { label: "reference", harness: 0 },
      ]
    : (request.variants ?? [{}]);
  const resolved = await Promise.all(
    wanted.map(async (each: WantedVariant) => ({
      ...each,
      harness: await resolveHarness({ database: journal.database, projectId }, each.harness),
    })),
  );
  const pinning = { settings, blobs: journal.blobs, roots: await rootsFor(settings, author), author };
  const replays = new Set(
    [judge, ...resolved.map(({ model }) => model)].flatMap((id) => (id?.startsWith("replay/") ? id : [])),
  );
  return {
    purpose: prove ? "proof" : "measure",
    author,
    variants: labelled(resolved),
    trials,
    concurrency,
    maxUsd,
    judge,
    defaultModel: settings.defaultModel,
    scripts: await Promise.all([...replays].map((id) => pinModel(id, pinning))),
  };
}

/** By what each names, and by its place where that does not tell it from another. */
function labelled(variants: (WantedVariant & { harness: number })[]): Variant[] {
  const harnessesDiffer = new Set(variants.map(({ harness }) => harness)).size > 1;
  const labels = variants.map(({ label, agent, model, harness }) => {
    const parts = [agent, model?.replace(/^replay\/.*\//, "replay/"), harnessesDiffer && `harness ${harness}`];
    return oneLine(label ?? (parts.filter(Boolean).join(", ") || "as written"), MAX_NAME_CHARACTERS);
  });
  return variants.map((variant, place) => {
    const label = labels[place]!;
    return {
      ...variant,
      label: labels.filter((each) => each === label).length > 1 ? `${label} (${place + 1})` : label,
    };
  });
}

/** A missing key or tool would otherwise show only as one fault after another. */
async function requireRunnable(acting: Acting, row: EvalCase, terms: EvalTerms): Promise<void> {
  const { settings, journal, projectId, author } = acting;
  const roots = await rootsFor(settings, author);
  const pinned = pinnedIn(row);
  try {
    for (const place of terms.variants.keys()) {
      await breathe();
      const { contractText, parent } = trialRequest(pinned, terms, place, terms.maxUsd);
      const contract = validContract(contractText);
      refuseRemoteAgent(contract);
      await pinTools(journal.database, projectId, contract, settings.allowHosts);
      const models = await pinModels(contract, { settings, blobs: journal.blobs, roots, author, parent });
      const used = [models, ...(models.entrants ?? [])].flatMap((each) => [each.model, each.fallback, each.summariser]);
      const unpriced = [...used, models.judge].find((facts) => facts?.priced === false);
      if (unpriced && terms.maxUsd !== undefined) {
        const fix = "Give it one in BELAY_PRICES, or leave the cap out.";
        throw new BelayError("bad_input", `${unpriced.id} has no known price, so no cap on spend can hold. ${fix}`);
      }
    }
  } catch (error) {
    if (!(error instanceof BelayError)) throw error;
    throw new BelayError(error.kind, `The case "${row.name}" cannot start. ${error.message}`, { cause: error });
  }
}
