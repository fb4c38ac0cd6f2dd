import type { ReactNode } from "react";
import { Tabs } from "@/components/ui/tabs";

const TABS = [
  { label: "Sheet", href: "/harness" },
  { label: "Files", href: "/harness/files" },
  { label: "History", href: "/harness/history" },
  { label: "Diff", href: "/harness/diff" },
  { label: "Playbook", href: "/harness/playbook" },
];

export function HarnessTabs({ current }: { current: "Sheet" | "Files" | "History" | "Diff" | "Playbook" }): ReactNode {
  return <Tabs name="Harness" tabs={TABS} current={current} />;
}
