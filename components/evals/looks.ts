import {
  Ban,
  Check,
  CircleDashed,
  CircleQuestionMark,
  Equal,
  FlaskConical,
  TrendingDown,
  TrendingUp,
  Unplug,
  X,
} from "lucide-react";
import type { Outputs } from "@/components/api/outputs";
import type { Status } from "@/components/ui/badge";
import { Spinner } from "@/components/ui/spinner";
import { RUN_STATUS } from "@/components/ui/statuses";
import type { TrialState } from "@/server/run/evals";

export type EvalView = Outputs["evals"]["get"];
export type EvalSummary = Outputs["evals"]["list"]["items"][number];
export type Comparisons = Outputs["evals"]["compare"];

export const TRIAL: Status = { label: "Trial", tone: "neutral", icon: FlaskConical };

export const TRIAL_STATE: Record<TrialState, Status> = {
  waiting: { label: "Waiting", tone: "neutral", icon: CircleDashed },
  running: { label: "Running", tone: "accent", icon: Spinner },
  passed: { label: "Passed", tone: "good", icon: Check },
  failed: { label: "Failed", tone: "bad", icon: X },
  fault: { label: "Infrastructure fault", tone: "warn", icon: Unplug },
  skipped: { label: "Skipped", tone: "neutral", icon: Ban },
};

export const FINDING: Record<Comparisons["all"]["finding"], Status> = {
  better: { label: "Better", tone: "good", icon: TrendingUp },
  worse: { label: "Worse", tone: "bad", icon: TrendingDown },
  no_difference: { label: "No difference shown", tone: "neutral", icon: Equal },
  too_small: { label: "Too small to decide", tone: "warn", icon: CircleQuestionMark },
};

export function courseOf({ status, stop }: Pick<EvalSummary, "status" | "stop">): Status {
  if (status === "running" || !stop) return RUN_STATUS[status];
  return { label: stop === "usd" ? "Met its cap" : "Cancelled", tone: "warn", icon: Ban };
}

export function countsOf({ states }: Pick<EvalSummary, "states">): { all: number; ended: number } {
  const all = Object.values(states).reduce((total, count) => total + count, 0);
  return { all, ended: all - states.waiting - states.running };
}

export function suiteAddress(suite: string, project?: string): string {
  return `/evals?${new URLSearchParams({ suite, ...(project && { project }) })}`;
}
