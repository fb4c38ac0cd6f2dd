import type { Metadata } from "next";
import type { ReactNode } from "react";
import { RunsBehindScreen } from "@/components/metrics/runs-behind-screen";

export const metadata: Metadata = { title: "Runs behind a metric" };

export default function Page(): ReactNode {
  return <RunsBehindScreen />;
}
