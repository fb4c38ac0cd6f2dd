import type { Metadata } from "next";
import type { ReactNode } from "react";
import { ToolsScreen } from "@/components/tools/tools-screen";

export const metadata: Metadata = { title: "Tools" };

export default function Page(): ReactNode {
  return <ToolsScreen />;
}
