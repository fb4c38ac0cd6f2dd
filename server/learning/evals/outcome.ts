import { oneLine } from "@/server/base/visible";
import { ladderOf } from "@/server/contract/ladder";
import { historyOf } from "@/server/journal/history";
import type { Journal } from "@/server/journal/journal";
import { isProviderFault } from "@/server/models/failures";
import { notVerifiedOf } from "@/server/receipt/not-verified";
import type { TrialState } from "@/server/run/evals";
import type { JournalEvent } from "@/server/run/events";
import type { Stop } from "@/server/run/records";
import type { RunState } from "@/server/run/state";
import { standingVerification } from "@/server/run/verdict";
import { JUDGE_FAILED } from "@/server/verify/judge/judge";
import { unservedAfter, type Unserved } from "../unserved";
import type { EvalTerms } from "./terms";

const DETAIL_CHARACTERS = 400;
const OF_THE_SET_UP: Stop["reason"][] = ["setup_failed", "agent_missing", "agent_login"];

export interface Outcome {
  state: Exclude<TrialState, "waiting" | "running">;
  /** Why it did not pass. */
  detail?: string | undefined;
  /** A fault that another run may not meet. */
  mayPass?: boolean;
  /** The eval's cap, and not the case's own budget, ended it. */
  isCapped?: boolean;
}

interface Ended {
  run: RunState;
  /** The event that stopped it, if one did. */
  cause: JournalEvent | undefined;
  unserved: Unserved;
}

/** By default the run as of its first finish: what a person does to a trial afterwards is no part of the measurement. */
export async function readEnded(journal: Journal, runId: string, finish: "first" | "last" = "first"): Promise<Ended> {
  let cause: JournalEvent | undefined;
  let unserved: Unserved;
  let ended: Ended | undefined;
  for await (const { event, run } of historyOf(journal, runId)) {
    if (run.stop) cause ??= event;
    else if (!run.finished) cause = undefined;
    unserved = unservedAfter(unserved, event, run);
    if (run.finished) ended = { run, cause, unserved };
    if (ended && finish === "first") break;
  }
  if (ended) return ended;
  throw new Error(`${runId} has not finished.`);
}

/** Says whether a finished trial tells anything about the agent, and what. `ownUsd` is the case's own budget. */
export function outcomeOf(
  { run, cause, unserved }: Ended,
  terms: Pick<EvalTerms, "purpose">,
  ownUsd: number | undefined,
): Outcome {
  const { verdict, stop, changes } = run.finished!;
  const verification = standingVerification(run);
  if (verdict === "verified") return { state: "passed" };
  const brief = (text: string): string => oneLine(text, DETAIL_CHARACTERS);
  const detail = stop ? brief(stop.detail) : undefined;
  if (stop?.reason === "cancelled") return { state: "skipped", detail };
  const undecided = verification?.rulings.filter(({ decision }) => decision === "undecided") ?? [];
  const ranOutOfUsd = stop?.reason === "usd" || undecided.some(({ reason }) => reason.startsWith('The budget "usd:'));
  if (ranOutOfUsd && run.contract.budget.usd !== ownUsd) {
    return { state: "skipped", detail: "It used up its part of the eval's cap on spend.", isCapped: true };
  }
  if (stop && OF_THE_SET_UP.includes(stop.reason)) {
    return { state: "fault", detail, mayPass: stop.reason === "setup_failed" };
  }
  const outage = stop?.reason === "model_error" ? providerFault(run, cause) : undefined;
  if (outage) return { state: "fault", detail, ...outage };
  if (unserved) return { state: "fault", detail: brief(unserved.failure.message), mayPass: true };
  const unheard = undecided.find(({ reason }) => reason.includes(JUDGE_FAILED));
  if (verdict === "unverified" && unheard) return { state: "fault", detail: brief(unheard.reason), mayPass: true };

  const ladder = ladderOf(run.contract);
  const passed = verification?.checks.filter(({ status }) => status === "passed") ?? [];
  const lacksOnlyRulings = verdict === "unverified" && ladder.length > 0 && passed.length === ladder.length;
  if (terms.purpose === "proof" && !run.judge && lacksOnlyRulings) {
    return { state: "passed", detail: "Its checks pass. No judge ruled on its sentences." };
  }
  const [gap] = verdict === "stopped" ? [] : notVerifiedOf(run, changes);
  // A stop's advice to raise a budget is not for a trial.
  return { state: "failed", detail: gap ? brief(`${gap.name}: ${gap.reason}`) : detail?.replace(/ Go on with .*/, "") };
}

/** A model that says nothing useful or never stops, a script that runs out and a context that will not fit are the agent's own failures. */
function providerFault(run: RunState, cause: JournalEvent | undefined): { mayPass: boolean } | undefined {
  if (run.model?.scripted) return undefined;
  if (cause?.type === "model.failed") {
    return isProviderFault(cause.failure) ? { mayPass: cause.failure.retryable } : undefined;
  }
  // The stop of an outside agent, or of a candidate, has only its words to go by.
  const isIdle = cause?.type === "model.replied" || run.finished?.stop?.detail.includes(" in a row");
  return isIdle ? undefined : { mayPass: false };
}
