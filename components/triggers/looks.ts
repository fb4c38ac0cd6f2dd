import {
  CalendarClock,
  CircleDashed,
  CircleMinus,
  CirclePlay,
  CircleX,
  GitPullRequestArrow,
  Webhook,
  type LucideIcon,
} from "lucide-react";
import type { Outputs } from "@/components/api/outputs";
import type { Status } from "@/components/ui/badge";
import type { FiringStatus } from "@/server/run/firings";

export type Trigger = Outputs["triggers"]["get"];
export type Firing = Outputs["firings"]["list"]["items"][number];

export const ICONS: Record<Trigger["kind"], LucideIcon> = {
  schedule: CalendarClock,
  webhook: Webhook,
  forge: GitPullRequestArrow,
};

export const FIRING: Record<FiringStatus, Status> = {
  waiting: { label: "Waiting", tone: "warn", icon: CircleDashed },
  started: { label: "Started", tone: "accent", icon: CirclePlay },
  skipped: { label: "Skipped", tone: "neutral", icon: CircleMinus },
  failed: { label: "Not started", tone: "bad", icon: CircleX },
  dismissed: { label: "Dismissed", tone: "neutral", icon: CircleX },
};
