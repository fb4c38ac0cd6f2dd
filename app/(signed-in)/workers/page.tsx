import type { Metadata } from "next";
import type { ReactNode } from "react";
import { WorkersScreen } from "@/components/workers/workers-screen";

export const metadata: Metadata = { title: "Workers" };

export default function Page(): ReactNode {
  return <WorkersScreen />;
}
