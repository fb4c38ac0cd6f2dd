import { Check, CircleCheckBig, Clock, Eye, Gauge, ScanSearch, UserRound, X, Zap } from "lucide-react";
import type { Outputs } from "@/components/api/outputs";
import type { Status } from "@/components/ui/badge";
import { LEVEL_WORDS, type DialLevel } from "@/server/run/dial";

export type Dial = Outputs["autonomy"]["get"];
export type DialDecision = Outputs["autonomy"]["decision"];

export const LEVEL: Record<DialLevel, Status> = {
  review: { label: LEVEL_WORDS.review, tone: "neutral", icon: Eye },
  accept: { label: LEVEL_WORDS.accept, tone: "accent", icon: Gauge },
  act: { label: LEVEL_WORDS.act, tone: "accent", icon: Zap },
};

const LEFT: Status = { label: "Left to a person", tone: "neutral", icon: UserRound };

export const DECISION: Record<DialDecision["state"], Status> = {
  not_asked: LEFT,
  pending: { label: "Waiting for the dial", tone: "neutral", icon: Clock },
  ineligible: LEFT,
  beyond_share: { ...LEFT, label: "Outside the share" },
  accepted: { label: "Auto-accepted", tone: "good", icon: CircleCheckBig },
};

export const AUDIT: Record<NonNullable<DialDecision["audit"]>, Status> = {
  open: { label: "Audit open", tone: "warn", icon: ScanSearch },
  upheld: { label: "Upheld", tone: "good", icon: Check },
  rejected: { label: "Rejected in audit", tone: "bad", icon: X },
};
