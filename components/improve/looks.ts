import { Ban, Check, CircleCheck, CircleX, ShieldX, Sparkles, X } from "lucide-react";
import type { Outputs } from "@/components/api/outputs";
import type { Status } from "@/components/ui/badge";
import { Spinner } from "@/components/ui/spinner";
import { RUN_STATUS } from "@/components/ui/statuses";
import type { ProposalStatus } from "@/server/run/improvements";

export type LoopView = Outputs["improvements"]["get"];
export type LoopSummary = Outputs["improvements"]["list"]["items"][number];
export type ProposalView = Outputs["proposals"]["get"];
export type Standing = Outputs["proposals"]["standing"];

export const MODEL_WRITTEN: Status = { label: "Written by a model", tone: "neutral", icon: Sparkles };

export const PROPOSAL_STATUS: Record<ProposalStatus, Status> = {
  accepted: { label: "Accepted", tone: "good", icon: Check },
  evaluating: { label: "Being measured", tone: "accent", icon: Spinner },
  rejected: { label: "Rejected", tone: "bad", icon: X },
  refused: { label: "Refused", tone: "warn", icon: ShieldX },
};

export function courseOf({ status, stop }: Pick<LoopSummary, "status" | "stop">): Status {
  if (status === "running") return RUN_STATUS.running;
  switch (stop) {
    case "accepted":
      return { label: "Found a gain", tone: "good", icon: CircleCheck };
    case "failed":
      return { label: "Could not go on", tone: "bad", icon: CircleX };
    case "cancelled":
      return { label: "Cancelled", tone: "warn", icon: Ban };
    case "usd":
    case "trials":
      return { label: "Met its cap", tone: "warn", icon: Ban };
    default:
      return { ...RUN_STATUS.finished, label: "Found no gain" };
  }
}
