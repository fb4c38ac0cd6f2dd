import {
  Bird,
  BookOpen,
  CirclePause,
  CircleQuestionMark,
  GitPullRequestArrow,
  Hand,
  ListTodo,
  MessageCircleQuestionMark,
  ReceiptText,
  ScanSearch,
  Sprout,
  Wallet,
  ZapOff,
  type LucideIcon,
} from "lucide-react";
import type { InboxKind } from "@/server/run/inbox";

export const KINDS: Record<InboxKind, { one: string; many: string; icon: LucideIcon; opens: string }> = {
  effect: { one: "Unknown effect", many: "Unknown effects", icon: CircleQuestionMark, opens: "effect" },
  approval: { one: "Approval", many: "Approvals", icon: Hand, opens: "run" },
  plan: { one: "Plan", many: "Plans", icon: ListTodo, opens: "run" },
  question: { one: "Question", many: "Questions", icon: MessageCircleQuestionMark, opens: "run" },
  paused: { one: "Paused run", many: "Paused", icon: CirclePause, opens: "run" },
  cap: { one: "Run at a cap", many: "At a cap", icon: Wallet, opens: "run" },
  audit: { one: "Audit", many: "Audits", icon: ScanSearch, opens: "receipt" },
  delivery: { one: "Stuck delivery", many: "Deliveries", icon: GitPullRequestArrow, opens: "delivery" },
  firing: { one: "Failed trigger", many: "Failed triggers", icon: ZapOff, opens: "trigger" },
  canary: { one: "Canary", many: "Canaries", icon: Bird, opens: "canary" },
  receipt: { one: "Receipt", many: "Receipts", icon: ReceiptText, opens: "receipt" },
  memory: { one: "Memory", many: "Memories", icon: BookOpen, opens: "memory" },
  proposal: { one: "Proposal", many: "Proposals", icon: Sprout, opens: "proposal" },
};
