import { isUnmetered } from "@/server/run/handover";
import { beats, describeProgress, progressOf, type Progress } from "@/server/run/progress";
import type { Verdict } from "@/server/run/records";
import type { RunState } from "@/server/run/state";
import { standingVerification } from "@/server/run/verdict";
import { formatDuration, formatUsd } from "./figures";

/** What a finished candidate is ranked by. */
export interface Standing {
  runId: string;
  name: string;
  verdict: Verdict;
  /** Null when its last files were not verified. */
  progress: Progress | null;
  /** From the files that it began with. */
  hasChanges: boolean;
  /** With what was possibly spent. Null when it is unknown. */
  usd: number | null;
  activeMs: number;
}

export function standingOf(run: RunState): Standing {
  const verification = standingVerification(run);
  const { usd, possibleUsd = 0 } = run.cost;
  return {
    runId: run.runId,
    name: run.parent?.label ?? run.name,
    verdict: run.finished?.verdict ?? "stopped",
    progress: verification ? progressOf(run.contract, verification) : null,
    hasChanges: run.tree !== (run.parent?.checkpoints.at(-1) ?? run.base).tree,
    usd: usd === null || isUnmetered(run) ? null : usd + possibleUsd,
    activeMs: run.activeMs,
  };
}

interface Criterion {
  prefers(one: Standing, other: Standing): boolean;
  /** Why the winner is ahead of the runner-up, when this is the first criterion that tells them apart. */
  says(winner: Standing, next: Standing): string;
}

const BEST_FIRST: Verdict[] = ["verified", "unverified", "failed", "stopped"];

/** Where nothing failed, the number of tests says only who wrote more of them. */
function measured({ verdict, progress }: Standing): Progress | null {
  return progress && verdict !== "failed" ? { ...progress, tests: { passed: 0, failed: 0 } } : progress;
}

const equal = (next: Standing): string => `Its evidence equals that of ${next.name}`;
const evidence = ({ progress }: Standing): string => (progress ? describeProgress(progress) : "no verification");

/** With as many digits as it takes to tell them apart. */
function prices(one: number, other: number): [string, string] {
  const plain: [string, string] = [formatUsd(one), formatUsd(other)];
  return plain[0] === plain[1] ? [`$${one.toFixed(6)}`, `$${other.toFixed(6)}`] : plain;
}

const CRITERIA: Criterion[] = [
  {
    prefers: (one, other) => BEST_FIRST.indexOf(one.verdict) < BEST_FIRST.indexOf(other.verdict),
    says: (winner, next) => `It ended ${winner.verdict}, and the next best, ${next.name}, ended ${next.verdict}.`,
  },
  {
    prefers(one, other) {
      const [ours, theirs] = [measured(one), measured(other)];
      return ours !== null && (theirs === null || beats(ours, theirs));
    },
    says: (winner, next) => `It got further than ${next.name}: ${evidence(winner)}, against ${evidence(next)}.`,
  },
  {
    prefers: (one, other) => one.hasChanges && !other.hasChanges,
    says: (_, next) => `${equal(next)}, which changed no file.`,
  },
  {
    prefers: (one, other) => (one.usd ?? Infinity) < (other.usd ?? Infinity),
    says: (winner, next) =>
      next.usd === null
        ? `${equal(next)}, whose cost is unknown. It cost ${formatUsd(winner.usd)}.`
        : `${equal(next)}, and it cost less: ${prices(winner.usd ?? 0, next.usd).join(" against ")}.`,
  },
  {
    prefers: (one, other) => one.activeMs < other.activeMs,
    says: (winner, next) =>
      `${equal(next)}, and ${winner.usd === null ? "neither cost is known" : "so does its cost"}. It took less time: ${formatDuration(winner.activeMs)} against ${formatDuration(next.activeMs)}.`,
  },
];

function deciding(one: Standing, other: Standing): Criterion | undefined {
  return CRITERIA.find(({ prefers }) => prefers(one, other) || prefers(other, one));
}

/** The candidates' runs from best to worst, and why the first won. Equals keep the contract's order. */
export function rank(standings: Standing[]): { ranking: string[]; reason: string } {
  const ranked = standings.toSorted((one, other) => {
    const criterion = deciding(one, other);
    return criterion ? (criterion.prefers(one, other) ? -1 : 1) : 0;
  });
  const [winner, next] = ranked;
  if (!winner || !next) throw new Error("A ranking needs two candidates.");
  const reason =
    deciding(winner, next)?.says(winner, next) ?? `Nothing tells it from ${next.name}, and it is listed first.`;
  return { ranking: ranked.map(({ runId }) => runId), reason };
}
