import type { Metadata } from "next";
import type { ReactNode } from "react";
import { HistoryScreen } from "@/components/harness/history-screen";

export const metadata: Metadata = { title: "Harness history" };

export default function Page(): ReactNode {
  return <HistoryScreen />;
}
