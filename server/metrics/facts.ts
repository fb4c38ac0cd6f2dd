import { oneLine } from "@/server/base/visible";
import { requestBehind } from "@/server/run/follow-up";
import { isUnmetered } from "@/server/run/handover";
import { outsideNameOf } from "@/server/run/outside";
import type { RunState, Verification } from "@/server/run/state";
import { unsupportedClaims, verdictOf } from "@/server/run/verdict";
import type { Activity } from "./activity";
import { totalOf, type Family } from "./family";
import { NO_MEASURES, type Dimension, type Measures } from "./measures";

/** Five of these make a key that a Postgres index can hold. */
const MAX_LABEL_CHARACTERS = 200;
const NONE = "none";

export function dimensionsOf(run: RunState): Record<Dimension, string> {
  const mostAsked = run.proxy.models.toSorted((a, b) => b.replies - a.replies)[0];
  return {
    project: run.projectId,
    contract: labelOf(run.name),
    agent: run.workflow ? "workflow" : run.attested ? "attested" : (outsideNameOf(run) ?? "built-in"),
    model: labelOf(run.model?.id ?? mostAsked?.id ?? NONE),
    harness: run.attested || run.workflow ? NONE : run.harness,
  };
}

function labelOf(text: string): string {
  return oneLine(text, MAX_LABEL_CHARACTERS).replace(/\p{Cs}/gu, "\ufffd");
}

/** Of a finished run. docs/metrics.md says what each metric makes of them. */
export function measure(family: Family): Measures {
  const { run } = family.root;
  const isTask = requestBehind(run.fork) === undefined;
  // Both were paid for elsewhere.
  const usd = run.attested || isUnmetered(run) ? null : run.cost.usd;
  return {
    ...NO_MEASURES,
    runs: 1,
    tasks: Number(isTask),
    ...reviewMeasures(run, isTask, usd),
    ...failureMeasures(family),
    ...(usd !== null && costMeasures(family)),
    ...timeMeasures(family),
    interventions: interventionsIn(family),
  };
}

function reviewMeasures(run: RunState, isTask: boolean, usd: number | null): Partial<Measures> {
  const { review } = run;
  // The dial's acceptance is no review. Its result counts as work that money bought, unless an audit threw it out.
  if (review?.dial) {
    return usd === null
      ? {}
      : { settledRuns: 1, settledAccepted: Number(run.audit?.decision !== "rejected"), settledUsd: usd };
  }
  const [reviews, accepted] = [Number(review !== null), Number(review?.decision === "accepted")];
  const [timedReviews, reviewMs] = [Number(review?.activeMs !== undefined), review?.activeMs ?? 0];
  const isSettled = review !== null || ["failed", "stopped"].includes(run.outcomes.at(-1)?.verdict ?? "");
  return {
    reviews,
    timedReviews,
    timedAccepted: timedReviews * accepted,
    reviewMs,
    ...(isTask && { firstReviews: reviews, firstAccepted: accepted }),
    ...(isSettled &&
      usd !== null && {
        settledRuns: 1,
        settledAccepted: accepted,
        settledReviews: reviews,
        settledTimedReviews: timedReviews,
        settledReviewMs: reviewMs,
        settledUsd: usd,
      }),
  };
}

function failureMeasures({ root: { run }, own }: Family): Partial<Measures> {
  const claims = run.attested ? [] : run.verifications;
  const refuted = claims.filter((each) => verdictOf(run.contract, each) === "failed");
  // Each agent has a conversation of its own, so one cannot repeat another.
  const lists = [...own.map(({ failedCalls }) => failedCalls), refuted.map(faultsIn)];
  const hasToolFailure = own.some(({ failedCalls }) => failedCalls.length > 0);
  return {
    toolFailureRuns: Number(hasToolFailure),
    recoveredRuns: Number(hasToolFailure && isVerified(run)),
    failures: totalOf(lists, ({ length }) => length),
    repeatedFailures: totalOf(lists, (keys) => keys.length - new Set(keys).size),
    claims: claims.length,
    unsupportedClaims: unsupportedClaims(run),
  };
}

function faultsIn({ checks, violations, rulings }: Verification): string {
  return JSON.stringify([
    checks.filter(({ status }) => status === "failed").map(({ name }) => name),
    violations,
    rulings.filter(({ decision }) => decision === "rejected").map(({ sentence }) => sentence),
  ]);
}

function costMeasures({ own, rivals }: Family): Partial<Measures> {
  const spentBy = (part: keyof Activity["usd"]): number => totalOf(own, ({ usd }) => usd[part]);
  return {
    pricedRuns: 1,
    agentUsd: spentBy("agent"),
    subagentUsd: spentBy("subagent"),
    summariserUsd: spentBy("summariser"),
    judgeUsd: spentBy("judge"),
    rivalUsd: totalOf(rivals, ({ usd }) => totalOf(Object.values(usd), (part) => part)),
  };
}

function timeMeasures({ root: { run }, own, rivals, approvals }: Family): Partial<Measures> {
  const spentIn = (part: keyof Activity["ms"]): number => totalOf([...own, ...rivals], ({ ms }) => ms[part]);
  const verified = isVerified(run) ? run.outcomes.find(({ verdict }) => verdict === "verified") : undefined;
  const waits = approvals.flatMap(({ requestedAt, answeredAt }) =>
    answeredAt ? [answeredAt.getTime() - requestedAt.getTime()] : [],
  );
  return {
    verifiedRuns: Number(verified !== undefined),
    // The clocks of two machines may differ.
    verifiedMs: verified ? Math.max(0, Date.parse(verified.head.at) - Date.parse(run.createdAt)) : 0,
    modelMs: spentIn("model"),
    toolMs: spentIn("tool"),
    setupMs: spentIn("setup"),
    checkMs: spentIn("check"),
    answeredApprovals: waits.length,
    approvalWaitMs: totalOf(waits, (ms) => Math.max(0, ms)),
    expiredApprovals: approvals.filter(({ status }) => status === "expired").length,
  };
}

/** What a person says to a run is copied to its children, and counts once. */
function interventionsIn({ root, own, rivals, approvals }: Family): number {
  const all = [...own, ...rivals];
  const ordersTo = new Map<string | undefined, string[]>(all.map(({ run, orders }) => [run.runId, orders]));
  const ownOrders = ({ run, orders }: Activity): number =>
    orders.filter((order) => !ordersTo.get(run.parent?.runId)?.includes(order)).length;
  return (
    approvals.filter(({ answeredAt }) => answeredAt !== null).length +
    root.raises +
    totalOf(all, ownOrders) +
    totalOf(all, ({ settledEffects }) => settledEffects) +
    Number(root.run.review?.decision === "changes_requested")
  );
}

function isVerified({ outcomes }: RunState): boolean {
  return outcomes.at(-1)?.verdict === "verified";
}
