import type { Metadata } from "next";
import type { ReactNode } from "react";
import { WorkflowsScreen } from "@/components/workflow/workflows-screen";

export const metadata: Metadata = { title: "Workflows" };

export default function Page(): ReactNode {
  return <WorkflowsScreen />;
}
