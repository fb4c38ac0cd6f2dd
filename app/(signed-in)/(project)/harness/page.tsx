import type { Metadata } from "next";
import type { ReactNode } from "react";
import { HarnessScreen } from "@/components/harness/harness-screen";

export const metadata: Metadata = { title: "Harness" };

export default function Page(): ReactNode {
  return <HarnessScreen />;
}
