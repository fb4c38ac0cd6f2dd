import {
  Ban,
  Bot,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleX,
  Clock,
  GitPullRequest,
  Hand,
  Layers,
  ListChecks,
  MessageSquare,
  Milestone,
  Repeat,
  SkipForward,
  Split,
  Undo2,
  UserCheck,
  Workflow,
} from "lucide-react";
import type { Status } from "@/components/ui/badge";
import { RUN_STATUS, VERDICT } from "@/components/ui/statuses";
import type { Verdict } from "@/server/run/records";
import type { StageKind } from "@/server/workflow/definition";
import type { StageStatus } from "@/server/workflow/view";

export const WORKFLOW: Status = { label: "Workflow", tone: "neutral", icon: Workflow };
export const STAGE: Status = { label: "Stage", tone: "neutral", icon: Milestone };
export const NEEDS_PERSON: Status = { label: "Needs a person", tone: "warn", icon: Hand };

export const KIND: Record<StageKind, Status> = {
  contract: { label: "Contract", tone: "neutral", icon: Bot },
  gate: { label: "Gate", tone: "neutral", icon: UserCheck },
  deliver: { label: "Deliver", tone: "neutral", icon: GitPullRequest },
  revert: { label: "Revert", tone: "neutral", icon: Undo2 },
  open_issue: { label: "Open an issue", tone: "neutral", icon: CircleDot },
  comment: { label: "Comment", tone: "neutral", icon: MessageSquare },
};
const CHECKS_ONLY: Status = { label: "Checks only", tone: "neutral", icon: ListChecks };

export function kindOf({ kind, checksOnly }: { kind: StageKind; checksOnly?: boolean }): Status {
  return checksOnly ? CHECKS_ONLY : KIND[kind];
}

const STAGE_STATUS: Record<StageStatus, Status> = {
  pending: { label: "Not begun", tone: "neutral", icon: CircleDashed },
  waiting: { label: "Waiting", tone: "accent", icon: Clock },
  running: RUN_STATUS.running,
  asking: NEEDS_PERSON,
  sent_back: { label: "Sent back", tone: "warn", icon: Repeat },
  done: { label: "Done", tone: "good", icon: CircleCheck },
  failed: { label: "Failed", tone: "bad", icon: CircleX },
  unverified: VERDICT.unverified,
  skipped: { label: "Skipped", tone: "neutral", icon: SkipForward },
  blocked: { label: "Not reached", tone: "neutral", icon: Ban },
};

/** A stage with checks goes by its verdict. */
export function standingOf({ status, verdict }: { status: StageStatus; verdict?: Verdict | null | undefined }): Status {
  return verdict && (status === "done" || status === "failed") ? VERDICT[verdict] : STAGE_STATUS[status];
}

export function marksOf(has: { when: unknown; forEach: unknown; wait: unknown }): Status[] {
  const mark = (label: string, icon: Status["icon"]): Status => ({ label, tone: "neutral", icon });
  return [
    ...(has.when ? [mark("Has a condition", Split)] : []),
    ...(has.forEach ? [mark("Runs for each item", Layers)] : []),
    ...(has.wait ? [mark("Waits first", Clock)] : []),
  ];
}
