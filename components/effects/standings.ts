import { Ban, Check, CircleCheck, CircleDashed, CircleQuestionMark, CircleX, Clock, Send, Undo2 } from "lucide-react";
import type { Status } from "@/components/ui/badge";
import type { EffectStep } from "@/server/run/effect-history";

export const EFFECT: Record<EffectStep["state"], Status> = {
  prepared: { label: "Prepared", tone: "neutral", icon: CircleDashed },
  validated: { label: "Validated", tone: "neutral", icon: Check },
  approved: { label: "Approved", tone: "neutral", icon: Check },
  executed: { label: "Executed", tone: "neutral", icon: Send },
  waiting: { label: "Waiting", tone: "neutral", icon: Clock },
  verified: { label: "Verified", tone: "good", icon: CircleCheck },
  refused: { label: "Not sent", tone: "neutral", icon: Ban },
  failed: { label: "Did not happen", tone: "bad", icon: CircleX },
  unknown: { label: "Unknown", tone: "warn", icon: CircleQuestionMark },
  unconfirmed: { label: "Unconfirmed", tone: "warn", icon: CircleQuestionMark },
};

export const ROLLBACK: Status = { label: "Rollback", tone: "neutral", icon: Undo2 };
