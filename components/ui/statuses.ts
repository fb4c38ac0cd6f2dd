import {
  Bot,
  Ban,
  Check,
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleQuestionMark,
  CircleStop,
  CircleX,
  EyeOff,
  GitBranch,
  Hand,
  Repeat,
  ScrollText,
  ShieldCheck,
  ShieldQuestionMark,
  ShieldX,
  TimerOff,
  TriangleAlert,
  X,
} from "lucide-react";
import type { ApprovalListItem } from "@/server/api/views";
import type { CheckResult, Ruling } from "@/server/run/evidence";
import type { Review, Verdict } from "@/server/run/records";
import type { RunStatus } from "@/server/run/summary";
import type { Status } from "./badge";
import { Spinner } from "./spinner";

export const VERDICT: Record<Verdict, Status> = {
  verified: { label: "Verified", tone: "good", icon: ShieldCheck },
  unverified: { label: "Unverified", tone: "warn", icon: ShieldQuestionMark },
  failed: { label: "Failed", tone: "bad", icon: ShieldX },
  stopped: { label: "Stopped", tone: "neutral", icon: CircleStop },
};

export const RUN_STATUS: Record<RunStatus, Status> = {
  queued: { label: "Queued", tone: "neutral", icon: CircleDashed },
  running: { label: "Running", tone: "accent", icon: Spinner },
  waiting: { label: "Waiting", tone: "warn", icon: Hand },
  paused: { label: "Paused", tone: "warn", icon: CirclePause },
  finished: { label: "Finished", tone: "neutral", icon: Check },
};

export const REVIEW: Record<Review["decision"], Status> = {
  accepted: { label: "Accepted", tone: "good", icon: Check },
  rejected: { label: "Rejected", tone: "bad", icon: X },
  changes_requested: { label: "Changes requested", tone: "warn", icon: Repeat },
};

export const APPROVAL: Record<ApprovalListItem["status"], Status> = {
  pending: { label: "Needs approval", tone: "warn", icon: Hand },
  approved: { label: "Approved", tone: "good", icon: Check },
  denied: { label: "Denied", tone: "bad", icon: X },
  expired: { label: "Expired", tone: "neutral", icon: TimerOff },
  withdrawn: { label: "Withdrawn", tone: "neutral", icon: Ban },
};

export const CHECK: Record<CheckResult["status"], Status> = {
  passed: { label: "Passed", tone: "good", icon: CircleCheck },
  failed: { label: "Failed", tone: "bad", icon: CircleX },
  flaky: { label: "Flaky", tone: "warn", icon: Repeat },
  no_evidence: { label: "No evidence", tone: "warn", icon: TriangleAlert },
};

export const RULING: Record<Ruling["decision"], Status> = {
  holds: { label: "Holds", tone: "good", icon: Check },
  rejected: { label: "Rejected", tone: "bad", icon: X },
  not_triggered: { label: "Not triggered", tone: "good", icon: Check },
  triggered: { label: "Triggered", tone: "warn", icon: Hand },
  undecided: { label: "Undecided", tone: "warn", icon: CircleQuestionMark },
};

export const NO_RULING: Status = { label: "No ruling", tone: "neutral", icon: CircleDashed };
export const HIDDEN: Status = { label: "Hidden from the agent", tone: "neutral", icon: EyeOff };
export const ATTESTED: Status = { label: "Attested", tone: "neutral", icon: GitBranch };
export const SCRIPTED: Status = { label: "Scripted model", tone: "neutral", icon: ScrollText };

export function agentMark(name: string): Status {
  return { label: name, tone: "neutral", icon: Bot };
}
