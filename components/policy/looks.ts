import { Ban, Check, Eye, Hand, OctagonAlert, Send, Undo2 } from "lucide-react";
import type { Status } from "@/components/ui/badge";
import type { Rule } from "@/server/contract/rules";
import type { Risk } from "@/server/contract/tools";

export const OUTCOME: Record<Rule["outcome"], Status> = {
  allow: { label: "Allow", tone: "good", icon: Check },
  ask: { label: "Ask", tone: "warn", icon: Hand },
  deny: { label: "Deny", tone: "bad", icon: Ban },
};

export const RISK: Record<Risk, Status> = {
  read: { label: "read", tone: "neutral", icon: Eye },
  reversible: { label: "reversible", tone: "neutral", icon: Undo2 },
  external: { label: "external", tone: "warn", icon: Send },
  irreversible: { label: "irreversible", tone: "bad", icon: OctagonAlert },
};

/** What becomes of a call that no rule matches. */
export const BY_DEFAULT: Record<Risk, string> = {
  read: "runs",
  reversible: "runs",
  external: "waits for approval",
  irreversible: "is refused",
};
