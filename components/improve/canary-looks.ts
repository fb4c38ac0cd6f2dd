import { Ban, Bird, CircleCheck, CircleDashed, Hand, Replace, ThumbsDown, Undo2 } from "lucide-react";
import type { Outputs } from "@/components/api/outputs";
import { TRIAL_STATE } from "@/components/evals/looks";
import type { Status } from "@/components/ui/badge";
import type { CanaryOutcome, CanaryStatus } from "@/server/run/canary";

export type CanaryView = Outputs["canaries"]["get"];

export const CANARY_STATUS: Record<CanaryStatus, Status> = {
  running: { label: "On trial", tone: "accent", icon: Bird },
  waiting: { label: "Waits for a person", tone: "warn", icon: Hand },
  promoted: { label: "Promoted", tone: "good", icon: CircleCheck },
  rolled_back: { label: "Rolled back", tone: "bad", icon: Undo2 },
  stopped: { label: "Stopped", tone: "neutral", icon: Ban },
  overtaken: { label: "Overtaken", tone: "neutral", icon: Replace },
};

export const CANARY_OUTCOME: Record<CanaryOutcome | "open", Status> = {
  passed: TRIAL_STATE.passed,
  failed: TRIAL_STATE.failed,
  rejected: { label: "Rejected", tone: "bad", icon: ThumbsDown },
  fault: TRIAL_STATE.fault,
  cancelled: { label: "Cancelled", tone: "neutral", icon: Ban },
  open: { label: "No result", tone: "neutral", icon: CircleDashed },
};
