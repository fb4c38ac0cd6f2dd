import {
  BookOpen,
  ChartLine,
  ClipboardList,
  Columns3,
  Compass,
  FlaskConical,
  FolderKanban,
  Gauge,
  GitFork,
  GitPullRequestArrow,
  Inbox,
  KeyRound,
  ListChecks,
  Plus,
  ReceiptText,
  Scale,
  ScrollText,
  Server,
  Stethoscope,
  Sprout,
  Ticket,
  Users,
  Webhook,
  Workflow,
  Wrench,
  Zap,
  type LucideIcon,
} from "lucide-react";
import type { Role } from "@/server/base/roles";

export interface NamedPage {
  href: string;
  label: string;
  icon: LucideIcon;
  /** The weakest role that is shown the way to it. The server decides again. */
  needs?: Role;
}

/** Feeds the navigation and the command palette, in this order. */
export const PAGES: Record<"Work" | "Project" | "Organisation", NamedPage[]> = {
  Work: [
    { href: "/inbox", label: "Inbox", icon: Inbox },
    { href: "/runs", label: "Runs", icon: ListChecks },
    { href: "/board", label: "Board", icon: Columns3 },
    { href: "/workflows", label: "Workflows", icon: Workflow },
    { href: "/receipts", label: "Receipts", icon: ReceiptText },
    { href: "/deliveries", label: "Deliveries", icon: GitPullRequestArrow },
    { href: "/metrics", label: "Metrics", icon: ChartLine },
    { href: "/contracts/new", label: "New run", icon: Plus, needs: "author" },
  ],
  Project: [
    { href: "/harness", label: "Harness", icon: ClipboardList },
    { href: "/diagnosis", label: "Diagnosis", icon: Stethoscope },
    { href: "/evals", label: "Evals", icon: FlaskConical },
    { href: "/improve", label: "Improve", icon: Sprout },
    { href: "/triggers", label: "Triggers", icon: Zap },
    { href: "/policy", label: "Policy", icon: Scale },
    { href: "/autonomy", label: "Autonomy", icon: Gauge },
    { href: "/tools", label: "Tools", icon: Wrench },
    { href: "/knowledge", label: "Knowledge", icon: Compass },
    { href: "/memory", label: "Memory", icon: BookOpen },
    { href: "/secrets", label: "Secrets", icon: KeyRound },
    { href: "/forges", label: "Forges", icon: GitFork },
  ],
  Organisation: [
    // One page a line.
    { href: "/projects", label: "Projects", icon: FolderKanban },
    { href: "/members", label: "Members", icon: Users },
    { href: "/tokens", label: "Tokens", icon: Ticket },
    { href: "/audit", label: "Audit log", icon: ScrollText, needs: "lead" },
    { href: "/workers", label: "Workers", icon: Server },
    { href: "/webhooks", label: "Webhooks", icon: Webhook, needs: "lead" },
  ],
};
