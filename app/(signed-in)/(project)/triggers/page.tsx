import type { Metadata } from "next";
import type { ReactNode } from "react";
import { TriggersScreen } from "@/components/triggers/triggers-screen";

export const metadata: Metadata = { title: "Triggers" };

export default function Page(): ReactNode {
  return <TriggersScreen />;
}
