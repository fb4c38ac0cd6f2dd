import type { ReactNode } from "react";
import { Tabs } from "@/components/ui/tabs";

const TABS = [
  { label: "Sheet", href: "/harness" },
  { label: "Files", href: "/harness/files" },
  { label: "History", href: "/harness/history" },
  { label: "Diff", href: "/harness/diff" },
  { label: "Playbook", href: "/harness/playbook" },
  { label: "Lessons", href: "/harness/lessons" },
  { label: "Ablation", href: "/harness/ablation" },
] as const;

export function HarnessTabs({ current }: { current: (typeof TABS)[number]["label"] }): ReactNode {
  return <Tabs name="Harness" tabs={TABS} current={current} />;
}
