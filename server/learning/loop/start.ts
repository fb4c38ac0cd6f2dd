import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { audited } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import type { EvalCase, Improvement, Prisma } from "@/server/database/generated/client";
import { pinModel } from "@/server/engine/pin-models";
import { resolveHarness } from "@/server/journal/harness";
import { CHANNELS } from "@/server/journal/presence";
import { counted } from "@/server/receipt/figures";
import { DEFAULT_EVAL_CONCURRENCY, MAX_TRIALS } from "@/server/run/evals";
import {
  DEFAULT_LOOP_TRIALS,
  DEFAULT_PROPOSALS,
  DEFAULT_ROUNDS,
  defaultLooks,
  heldOutNeeded,
} from "@/server/run/improvements";
import type { Split } from "@/server/run/trial";
import type { ModelFacts } from "@/server/run/values";
import { admit } from "@/server/secrets/admit";
import { rootsFor } from "@/server/workspace/roots";
import { wakeEval } from "../evals/advance";
import { checkEval, type EvalRequest } from "../evals/start";
import { pinnedIn, type Acting } from "../evals/terms";
import type { LoopBudget, LoopTerms } from "./terms";
import { refuseTwins } from "./twins";

/** For a proposer whose window is not listed. Those are often small local models. */
const ASSUMED_TOKENS = 8192;

export interface LoopRequest extends Omit<EvalRequest, "variants" | "prove" | "split"> {
  /** By default the agent's model, or else BELAY_MODEL. */
  proposer?: string | undefined;
  proposerTokens?: number | undefined;
  harness?: string | number | undefined;
  model?: string | undefined;
  agent?: string | undefined;
  rounds?: number | undefined;
  proposals?: number | undefined;
  looks?: number | undefined;
  maxTrials?: number | undefined;
}

/** Fixes the loop's terms, for any worker to go on from. What could never end in a decision is refused at no cost. */
export async function startLoop(acting: Acting, request: LoopRequest): Promise<string> {
  const { settings, journal, organisationId, projectId, author } = acting;
  const { database } = journal;
  const { suite, caseIds, model, agent, judge, maxUsd } = request;
  const { trials = DEFAULT_LOOP_TRIALS, concurrency = DEFAULT_EVAL_CONCURRENCY } = request;
  const admission = await admit({ settings, database, projectId }, { author, secrets: request.secrets });
  admission.refuseSecretsIn("The loop", [request.proposer, model, agent, judge]);
  const baseline = await resolveHarness({ database, projectId }, request.harness);
  const variants = [{ model, agent, harness: baseline }];
  const rows = await checkEval(acting, { suite, caseIds, variants, judge, maxUsd });
  refuseTwins(rows);
  const cases = bySplit(rows);
  const budget = budgetOf(request, cases, trials);
  const proposer = await pinProposer(acting, request.proposer ?? model ?? settings.defaultModel);
  if (!proposer.priced && maxUsd !== undefined) {
    const fix = "Give it one in BELAY_PRICES, or cap the trials instead.";
    throw new BelayError("bad_input", `${proposer.id} has no known price, so no cap on spend can hold. ${fix}`);
  }

  const id = newId("imp");
  const proposing = {
    proposer: proposer.id,
    proposerTokens: request.proposerTokens ?? proposer.window ?? ASSUMED_TOKENS,
  };
  const isReplayed = model?.startsWith("replay/") ?? rows.some((row) => pinnedIn(row).scripts.length > 0);
  const scripted = { proposer: proposer.scripted, trials: isReplayed };
  const terms: LoopTerms = { author, ...proposing, cases, trials, concurrency, model, agent, judge, budget, scripted };
  const stored = { suite, baseline, terms: JSON.stringify(terms), sealedSecrets: admission.sealedSecrets };
  await audited(database, { target: id, suite, baseline }, async (tx) => {
    await tx.improvement.create({ data: { id, organisationId, projectId, ...stored } });
    await tx.improvementRound.create({ data: { improvementId: id, number: 1 } });
    await makeDue(tx, id, false);
  });
  return id;
}

export async function pinProposer({ settings, journal, author }: Acting, id: string | undefined): Promise<ModelFacts> {
  if (id === undefined) throw new BelayError("bad_input", "Name the model that proposes changes, with --proposer.");
  return pinModel(id, { settings, blobs: journal.blobs, roots: await rootsFor(settings, author), author });
}

/** Has a worker look at it now. With `cancel`, its trials under way are cancelled and it starts nothing more. */
export async function wakeLoop(database: Database, { id, evalId }: Improvement, cancel: boolean): Promise<void> {
  await audited(database, { target: id }, async (tx) => {
    const isOpen = await makeDue(tx, id, cancel);
    if (cancel && !isOpen) throw new BelayError("conflict", `${id} has already finished, so nothing changed.`);
  });
  // A dead worker's claim on the eval would otherwise have to run out first.
  if (evalId) await wakeEval(database, evalId, false);
}

async function makeDue(tx: Prisma.TransactionClient, id: string, cancel: boolean): Promise<boolean> {
  const open = await tx.$executeRaw`
    UPDATE improvements SET due_at = date_trunc('milliseconds', now()), stop = CASE WHEN ${cancel} THEN 'cancelled' ELSE stop END
    WHERE id = ${id} AND finished_at IS NULL`;
  await tx.$executeRaw`SELECT pg_notify(${CHANNELS.improvements}, ${id})`;
  return open > 0;
}

function bySplit(rows: EvalCase[]): LoopTerms["cases"] {
  const of = (split: Split): LoopTerms["cases"][Split] =>
    rows.filter((row) => row.split === split).map(({ id, name }) => ({ id, name }));
  return { held_in: of("held_in"), held_out: of("held_out") };
}

function budgetOf(request: LoopRequest, cases: LoopTerms["cases"], trials: number): LoopBudget {
  const { suite, rounds = DEFAULT_ROUNDS, proposals = DEFAULT_PROPOSALS, maxUsd = null } = request;
  const looks = Math.min(request.looks ?? defaultLooks(rounds, proposals), rounds * proposals);
  const [heldIn, heldOut] = [cases.held_in.length, cases.held_out.length];
  const needed = heldOutNeeded(looks);
  if (heldOut < needed || heldIn === 0) {
    const fewer = looks > 1 && heldIn > 0 && heldOut >= heldOutNeeded(1) ? " Or allow fewer looks, with --looks." : "";
    throw new BelayError(
      "bad_input",
      `The suite "${suite}" is too small to decide. It has ${heldIn} held-in and ${heldOut} held-out cases, and a loop with ${counted(looks, "look")} at the held-out ones needs 1 and ${needed}. Add cases: more trials do not help.${fewer}`,
    );
  }
  const largest = (proposals + 1) * Math.max(heldIn, heldOut) * trials;
  if (largest > MAX_TRIALS) {
    const fix = "Ask for fewer trials or proposals.";
    throw new BelayError("too_large", `One eval would have ${largest} trials, and the most is ${MAX_TRIALS}. ${fix}`);
  }
  const least = (3 * heldIn + 2 * heldOut) * trials;
  const most = (heldIn * (1 + rounds * (proposals + 1)) + heldOut * (looks + Math.min(looks, rounds))) * trials;
  const { maxTrials = most } = request;
  if (maxTrials < least) {
    throw new BelayError(
      "bad_input",
      `It takes ${least} trials to decide on one proposal. Raise --max-trials to that.`,
    );
  }
  return { rounds, proposals, looks, maxTrials, maxUsd };
}
