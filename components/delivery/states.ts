import {
  Check,
  CircleDashed,
  CircleMinus,
  GitMerge,
  GitPullRequestArrow,
  GitPullRequestClosed,
  Hand,
  Send,
  Undo2,
} from "lucide-react";
import type { Status } from "@/components/ui/badge";
import type { DeliveryState } from "@/server/run/delivery";

export const DELIVERY: Record<DeliveryState, Status> = {
  waiting: { label: "Waiting", tone: "neutral", icon: CircleDashed },
  working: { label: "On its way", tone: "accent", icon: Send },
  open: { label: "Open", tone: "accent", icon: GitPullRequestArrow },
  needs_person: { label: "Needs a person", tone: "warn", icon: Hand },
  delivered: { label: "Delivered", tone: "good", icon: Check },
  merged: { label: "Merged", tone: "good", icon: GitMerge },
  reverted: { label: "Reverted", tone: "bad", icon: Undo2 },
  closed: { label: "Closed", tone: "neutral", icon: GitPullRequestClosed },
  empty: { label: "Empty", tone: "neutral", icon: CircleMinus },
};

/** Marks a run that only verifies a rebased result. */
export const REBASED: Status = { label: "Checked again", tone: "neutral", icon: GitMerge };
