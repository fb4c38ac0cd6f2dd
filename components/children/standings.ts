import { Bot, CornerUpLeft, Trophy, Users } from "lucide-react";
import type { Status } from "@/components/ui/badge";
import { RUN_STATUS, VERDICT } from "@/components/ui/statuses";
import { STAGE } from "@/components/workflow/looks";
import type { Role } from "@/server/run/child-events";
import type { Verdict } from "@/server/run/records";
import type { RunStatus } from "@/server/run/summary";

export const WINNER: Status = { label: "Winner", tone: "accent", icon: Trophy };
const HANDED_BACK: Status = { label: "Handed back", tone: "neutral", icon: CornerUpLeft };

export const ROLE: Record<Role, Status> = {
  subagent: { label: "Subagent", tone: "neutral", icon: Bot },
  candidate: { label: "Candidate", tone: "neutral", icon: Users },
  stage: STAGE,
};

export function bestOfMark(count: number): Status {
  return { label: `Best of ${count}`, tone: "neutral", icon: Users };
}

/** No check runs on a subagent's work, so it has no verdict to speak of. */
export function endOf(role: Role | undefined, verdict: Verdict): Status {
  return role === "subagent" && verdict === "unverified" ? HANDED_BACK : VERDICT[verdict];
}

export function standingOf(role: Role | undefined, run: { status: RunStatus; verdict: Verdict | null }): Status {
  return run.verdict ? endOf(role, run.verdict) : RUN_STATUS[run.status];
}
